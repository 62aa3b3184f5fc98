//! The wires that anyone can speak: ack, command over UDP and TCP, datagram, and the lobby.

use super::puppet::{self, lockstep};
use super::rig::{self, ADDRESSES, Rig};
use super::script::Script;
use crate::lockstep::schema::lobby::Request;
use crate::lockstep::{Invitation, LobbyReply, LobbyRequest};
use crate::native::token::Envelope;
use crate::{ConnectOptions, WireKind};

const MAX_STEPS: usize = 600;
const COMMAND_HEADER_SIZE: usize = 10;

struct Scene {
    rig: Rig,
    /// The ack wire's last packet ids: ours, and the endpoint's.
    sent_id: u16,
    heard_id: u16,
    invitations: Vec<Invitation>,
}

pub fn run(mut script: Script<'_>) {
    use WireKind::*;
    let wire = script.pick(&[AckUdp, AckUdp, CommandTcp, CommandUdp, Datagram, Lockstep]);
    let (mut rig, is_abrupt) = (Rig::new(rig::config(wire, &mut script)), script.one_in(4));
    if wire != Lockstep && script.one_in(3) {
        rig.dial(&mut script, ConnectOptions::default());
    } else {
        rig.listen();
    }
    if wire == Lockstep {
        rig.endpoint.open_lobby("127.0.0.1", 2, "", 0).expect("the machine refuses nothing");
    }

    let mut scene = Scene { rig, sent_id: 0, heard_id: 0, invitations: Vec::new() };
    script.steps(MAX_STEPS, |script| match (script.below(32), wire) {
        (0..8, _) => scene.pass_time(script),
        (8..14, _) => scene.rig.play(script),
        (14 | 15, Lockstep) => scene.follow_invitation(script),
        (16, Lockstep) if script.one_in(8) => _ = scene.rig.endpoint.refuse_new_matches(),
        (14, _) => scene.rig.dial(script, ConnectOptions::default()),
        (_, CommandTcp | Lockstep) => scene.use_stream(script),
        (15..18, _) => scene.rig.deliver_again(script),
        _ => scene.send_datagram(script),
    });
    scene.rig.finish(is_abrupt);
}

impl Scene {
    fn pass_time(&mut self, script: &mut Script<'_>) {
        self.rig.run(script.span());
        let id = self.rig.sent.last().and_then(|sent| sent.bytes.first_chunk());
        self.heard_id = id.map_or(self.heard_id, |id| u16::from_le_bytes(*id));
        for stream in &mut self.rig.machine.lock().streams.open {
            while let Some(body) = take_command(&mut stream.written) {
                if self.rig.config.wire == WireKind::Lockstep
                    && let LobbyReply::Granted(invitation) =
                        LobbyReply::parse(&body).expect("the lobby's reply can be read")
                {
                    self.invitations.push(invitation);
                }
            }
        }
    }

    fn send_datagram(&mut self, script: &mut Script<'_>) {
        let header = match self.rig.config.wire {
            WireKind::AckUdp => self.ack_header(script),
            WireKind::CommandUdp => script.array::<8>().to_vec(),
            _ => Vec::new(),
        };
        let body = if script.one_in(4) { vec![0] } else { script.filler(2000) };
        let from = if script.one_in(3) { script.pick(&ADDRESSES) } else { ADDRESSES[0] };
        self.rig.deliver(from, script.garble([header, body].concat()));
    }

    fn ack_header(&mut self, script: &mut Script<'_>) -> Vec<u8> {
        self.sent_id = script.near(self.sent_id.wrapping_add(1)) as u16;
        let (ack_id, bits) = match script.below(8) {
            0..4 => (script.near(self.heard_id) as u16, [0xff; 4]),
            4..7 => (script.near(self.heard_id) as u16, script.array()),
            _ => (script.pick(&[0, u16::MAX]), [0; 4]),
        };
        let (msg_id, player) = (script.pick(&[1, 2, u16::MAX]), script.pick(&[1u32, 1, 0, 2]));
        let ids = [self.sent_id, ack_id].map(u16::to_le_bytes);
        [ids.as_flattened(), &bits, &msg_id.to_le_bytes(), &player.to_le_bytes()].concat()
    }

    fn use_stream(&mut self, script: &mut Script<'_>) {
        let command = self.command(script);
        let streams = &mut self.rig.machine.lock().streams;
        match (script.below(16), script.recent(&mut streams.open)) {
            (0..9, Some(stream)) => {
                let cut = script.number() as usize % (command.len() + 1);
                let parts = [&command[..cut], &command[cut..]];
                stream.unread.extend(parts.iter().filter(|p| !p.is_empty()).map(|p| p.to_vec()));
            }
            (9..15, Some(stream)) => stream.room += script.pick(&[100_000, 1000, 7]),
            (15, Some(stream)) => stream.is_ending = true,
            _ => streams.knocking.push(script.pick(&ADDRESSES)),
        }
    }

    fn command(&mut self, script: &mut Script<'_>) -> Vec<u8> {
        let body = match self.rig.config.wire {
            WireKind::Lockstep => self.lobby_request(script),
            _ => script.filler(8000),
        };
        let length = script.near((COMMAND_HEADER_SIZE + body.len()) as u64) as u16;
        let header = [length, LobbyRequest::SERVICE, LobbyRequest::MSG_ID, 0, 0];
        script.garble([header.map(u16::to_le_bytes).as_flattened(), &body].concat())
    }

    fn lobby_request(&mut self, script: &mut Script<'_>) -> Vec<u8> {
        let secret = script.recent(&mut self.invitations).map(|known| known.secret.to_vec());
        let request = Request {
            action: script.below(8) as u32,
            room_name: script.text(),
            settings: script.one_in(2).then(|| lockstep::settings(script)),
            secret: script.garble(secret.unwrap_or_default()),
        };
        script.encode(&request)
    }

    fn follow_invitation(&mut self, script: &mut Script<'_>) {
        if let Some(Invitation { token, .. }) = script.recent(&mut self.invitations)
            && let Ok(Envelope { sealed, .. }) = Envelope::parse(token)
        {
            puppet::call(&mut self.rig, script, sealed.to_vec(), Vec::new());
        }
    }
}

/// Takes a whole command off the front of what the endpoint wrote, and returns its body.
fn take_command(written: &mut Vec<u8>) -> Option<Vec<u8>> {
    let length = usize::from(u16::from_le_bytes(*written.first_chunk()?));
    assert!(length >= COMMAND_HEADER_SIZE, "the endpoint wrote an impossible length");
    let body = written.get(COMMAND_HEADER_SIZE..length)?.to_vec();
    written.drain(..length);
    Some(body)
}
