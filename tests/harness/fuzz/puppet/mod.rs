//! The other end of the native wire. It holds the keys and seals properly, but says whatever the
//! script tells it to.

mod frames;
mod handshake;
pub mod lockstep;
mod token;

use std::net::SocketAddr;

use frames::Lanes;
pub use handshake::{answer, call, hello, identity, join, sent_hello, visit};
pub use token::{token, token_key};

use super::rig::{ADDRESSES, Datagram, Rig};
use super::script::Script;
use crate::base::range_set::RangeSet;
use crate::base::sequence;
use crate::lockstep::LobbyRequest;
use crate::native::codec::Reader;
use crate::native::crypto::{Opener, Sealer, Secret};
use crate::native::frame::{Frame, PathChallenge, RELAYED};
use crate::native::packet::{AckHold, ConnectionId, DataHeader, Packet, TAG_SIZE};
use crate::native::record::Record;

pub struct Puppet {
    pub address: SocketAddr,
    local_id: ConnectionId,
    pub remote_id: ConnectionId,
    sealer: Sealer,
    opener: Opener,
    next_number: u64,
    /// The packets that it has read.
    heard: RangeSet,
    /// The path to it loses larger packets, and one in so many of the rest.
    max_size: usize,
    loss_period: u64,
    credit: u64,
    /// A challenge that it has not answered, and where that was sent.
    challenge: Option<(SocketAddr, PathChallenge)>,
    lanes: Lanes,
    pub progress: lockstep::Progress,
    /// A lobby's replies that came whole in one frame.
    pub replies: Vec<Vec<u8>>,
    /// The same for a relay's notices.
    pub notices: Vec<Vec<u8>>,
    /// What has come in relayed frames.
    pub relayed: Vec<Vec<u8>>,
}

impl Puppet {
    fn new(
        script: &mut Script<'_>,
        address: SocketAddr,
        [local_id, remote_id]: [ConnectionId; 2],
        [local_secret, remote_secret]: [&Secret; 2],
        use_aes: bool,
    ) -> Self {
        Self {
            address,
            local_id,
            remote_id,
            sealer: Sealer::new(local_secret, use_aes),
            opener: Opener::new(remote_secret, use_aes),
            next_number: 0,
            heard: RangeSet::default(),
            max_size: script.pick(&[1200, 1200, 700]),
            loss_period: script.pick(&[u64::MAX, 50, 7, 3]),
            credit: 0,
            challenge: None,
            lanes: Lanes::default(),
            progress: lockstep::Progress::default(),
            replies: Vec::new(),
            notices: Vec::new(),
            relayed: Vec::new(),
        }
    }

    /// Reads its own packets among those that the endpoint has just sent.
    pub fn listen(&mut self, rig: &Rig) {
        for Datagram { remote, bytes } in &rig.sent {
            let packet = Packet::parse(bytes).expect("the endpoint sent a malformed packet");
            if let Packet::Data(header) = packet
                && header.connection == self.local_id
            {
                self.read(*remote, header.number, bytes.clone());
            }
        }
    }

    fn read(&mut self, at: SocketAddr, short_number: u16, mut packet: Vec<u8>) {
        let number = sequence::expand(short_number, self.heard_end());
        let is_lost = packet.len() > self.max_size || (number + 1).is_multiple_of(self.loss_period);
        let (header, sealed) = packet.split_at_mut(DataHeader::SIZE);
        let Some(frames) = self.opener.open(number, header, sealed).filter(|_| !is_lost) else {
            return;
        };
        self.heard.insert(number..number + 1);
        let mut reader = Reader(frames);
        while !reader.is_empty() {
            match Frame::read(&mut reader).expect("the endpoint sent a malformed frame") {
                Frame::Unreliable { channel: crate::lockstep::CHANNEL, record, .. } => {
                    self.progress.heard = record.body.to_vec();
                }
                Frame::Ordered { channel: 0, bytes, .. } => {
                    let reply = Record::read(&mut Reader(bytes));
                    let reply = reply.filter(|it| it.header.service == LobbyRequest::SERVICE);
                    self.replies.extend(reply.map(|it| it.body.to_vec()));
                }
                Frame::Ordered { channel: crate::lockstep::CHANNEL, bytes, .. } => {
                    self.notices
                        .extend(Record::read(&mut Reader(bytes)).map(|it| it.body.to_vec()));
                }
                Frame::Relayed(packet) => self.relayed.push(packet.to_vec()),
                Frame::Challenge(challenge) => self.challenge = Some((at, challenge)),
                _ => {}
            }
        }
    }

    fn heard_end(&self) -> u64 {
        self.heard.iter().next_back().map_or(0, |newest| newest.end)
    }

    /// Sends a few frames of any kind.
    pub fn babble(&mut self, rig: &mut Rig, script: &mut Script<'_>) {
        let frames = (0..=script.below(3)).flat_map(|_| self.frame(script)).collect();
        self.send(rig, script, frames);
    }

    /// Sends an ack, and moves to where it was last challenged.
    pub fn acknowledge(&mut self, rig: &mut Rig, script: &mut Script<'_>) {
        if let Some((address, challenge)) = self.challenge.take() {
            self.address = address;
            self.send(rig, script, frames::response(challenge));
        }
        let ack = if script.one_in(8) { self.invented_ack(script) } else { self.true_ack() };
        self.send(rig, script, ack);
    }

    /// Sends a whole message on the lockstep channel.
    pub fn tell(&mut self, rig: &mut Rig, script: &mut Script<'_>, message: &[u8]) {
        let frame = self.lanes.whole_message(script, crate::lockstep::CHANNEL, message);
        self.send(rig, script, frame);
    }

    /// Sends a lobby's request.
    pub fn ask(&mut self, rig: &mut Rig, script: &mut Script<'_>, request: &[u8]) {
        let frame = self.lanes.request(script, request);
        self.send(rig, script, frame);
    }

    /// Offers addresses for a direct path.
    pub fn offer(&mut self, rig: &mut Rig, script: &mut Script<'_>, addresses: &[u8]) {
        self.send(rig, script, frames::offer(addresses));
    }

    /// A faultless packet that holds another connection's.
    pub fn wrap(&mut self, parts: [&[u8]; 2]) -> Datagram {
        let number = self.next_number;
        self.next_number += 1;
        let header = DataHeader {
            ack_hold: AckHold::Forever,
            watched: false,
            has_copies: false,
            connection: self.remote_id,
            number: number as u16,
        };
        let bytes = self.seal(number, &header, [&[RELAYED], parts[0], parts[1]].concat());
        Datagram { remote: self.address, bytes }
    }

    fn seal(&mut self, number: u64, header: &DataHeader, mut frames: Vec<u8>) -> Vec<u8> {
        let header = header.encode();
        frames.extend([0; TAG_SIZE]);
        self.sealer.seal(number, &header, &mut frames);
        [&header[..], &frames].concat()
    }

    fn send(&mut self, rig: &mut Rig, script: &mut Script<'_>, frames: Vec<u8>) {
        // Skipped numbers look like loss, and a few long skips reach the next key.
        self.next_number += if script.one_in(8) { script.pick(&[1, 2, 3, 70, 30_000]) } else { 0 };
        let number = self.next_number.saturating_sub(if script.one_in(16) { 2 } else { 0 });
        self.next_number += 1;
        let holds = [AckHold::None, AckHold::Short, AckHold::Long, AckHold::Forever];
        let header = DataHeader {
            ack_hold: script.pick(&holds),
            watched: script.one_in(2),
            has_copies: script.one_in(4),
            connection: self.remote_id,
            number: number as u16,
        };
        let packet = self.seal(number, &header, script.garble(frames));
        let from = if script.one_in(16) { script.pick(&ADDRESSES) } else { self.address };
        rig.deliver(from, packet);
    }
}
