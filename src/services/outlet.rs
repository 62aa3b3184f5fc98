//! All that a service sees of the protocol beneath it.

use std::time::Duration;

use crate::base::backlog::Amount;
use crate::base::config::Config;
use crate::base::datagrams::Path;
use crate::base::event::Event;
use crate::base::message::{Delivery, Message};
use crate::base::peer::PeerId;
use crate::base::reason::CloseReason;
use crate::base::time::Time;
use crate::base::wire::{Context, PeerInput, Wire};
use crate::native::{NativeWire, Recipient, Sending};

const CHANNEL: u8 = Config::SERVICE_CHANNEL;

pub struct Outlet<'a> {
    pub cx: &'a mut Context,
    pub(super) wire: &'a mut NativeWire,
    /// For encoding into, so that a message allocates nothing.
    pub(super) buffer: &'a mut Vec<u8>,
}

impl Outlet<'_> {
    /// A service takes each message at once, so its sender need not wait for the game to poll.
    #[inline]
    pub(super) fn return_credit(&mut self, message: &Event, data: &[u8]) {
        if message.delivery.is_reliable() {
            let mut polled = Amount::default();
            polled.add(message, data.len(), self.cx.config.receive_queue_size);
            self.wire.handle_peer(self.cx, message.peer, PeerInput::Polled(polled));
        }
    }

    /// The smoothed round trip, and its mean deviation.
    pub fn timing(&self, peer: PeerId) -> Option<(Duration, Duration)> {
        self.wire.peer_timing(peer)
    }

    /// How many copies an urgent message to this peer should get, and how far apart.
    pub fn copies(&mut self, peer: PeerId) -> Option<(usize, Duration)> {
        self.wire.peer_copies(self.cx, peer)
    }

    /// An estimate of a server's own `now`.
    pub fn server_clock(&self, peer: PeerId) -> Option<Time> {
        self.wire.peer_clock(self.cx.now, peer)
    }

    /// How much waits for this peer, unsent or unacknowledged.
    pub fn queued_bytes(&mut self, peer: PeerId) -> u64 {
        self.wire.peer_stats(self.cx.now, peer).map_or(0, |stats| stats.send_queue_bytes)
    }

    pub fn path(&self, peer: PeerId) -> Option<&Path> {
        self.wire.peer_path(peer)
    }

    /// Sends a packet of another connection, made of `parts`. Says whether it has left.
    #[inline]
    pub fn send_relayed(&mut self, peer: PeerId, parts: [&[u8]; 2]) -> bool {
        self.wire.send_relayed(self.cx, peer, parts)
    }

    /// A hint that [`Outlet::send_relayed`] is about to be called for these peers.
    pub fn prepare(&self, peers: &[PeerId]) {
        self.wire.prefetch(peers, Sending::Alone);
    }

    pub fn recipient(&self, peer: PeerId) -> Recipient {
        self.wire.recipient(peer)
    }

    /// A hint that [`Outlet::send_once`] is about to be called for these.
    pub fn prepare_all(&self, recipients: impl Iterator<Item = Recipient> + Clone) {
        self.wire.prefetch_all(recipients);
    }

    /// A second hint for one of them, best given a packet ahead of its turn.
    pub fn prepare_next(&self, recipient: Recipient) {
        self.wire.prefetch_next(recipient);
    }

    /// How many bytes of its bulk leave a message room in one packet for all else.
    pub fn budget(&self) -> usize {
        self.cx.config.max_packet_size as usize - 100
    }

    /// For a guest, whose every channel is the service's.
    pub fn send(&mut self, message: &Message, data: &[u8]) {
        self.wire.send(self.cx, message, data);
    }

    pub fn send_reliably(&mut self, peer: PeerId, message: &impl prost::Message) {
        self.buffer.clear();
        message.encode(self.buffer).expect("a Vec has room for any message");
        let header = Message::to(peer).channel(CHANNEL).delivery(Delivery::ReliableOrdered);
        self.wire.send(self.cx, &header, self.buffer);
    }

    /// For a message that the next one repeats. Its packet is acknowledged only if it `measures`
    /// the path.
    pub fn send_once(&mut self, to: Recipient, measures: bool, encode: impl FnOnce(&mut Vec<u8>)) {
        self.buffer.clear();
        encode(self.buffer);
        self.wire.send_alone(self.cx, to, CHANNEL, self.buffer, measures);
    }

    /// Ends a connection now, and drops what is queued for it.
    pub fn abort(&mut self, peer: PeerId, close: CloseReason) {
        self.wire.handle_peer(self.cx, peer, PeerInput::Abort(close));
    }

    /// The peer's `Disconnected` follows in a later turn.
    pub fn disconnect(&mut self, peer: PeerId, close: CloseReason) {
        let deadline = self.cx.now + self.cx.config.disconnect_timeout;
        self.wire.handle_peer(self.cx, peer, PeerInput::Disconnect(close, deadline));
    }
}
