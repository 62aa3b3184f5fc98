//! A UDP wire with no handshake, in any dialect.

mod admission;
mod connection;
mod dialect;
mod directory;
mod pings;
mod remote;

use std::net::SocketAddr;

use connection::Connection;
pub use dialect::{Dialect, Epoch, Sender, Session};
use directory::{Directory, Found};
use pings::Pings;
pub use remote::{PACKETS_PER_VISIT, Remote};

use crate::base::datagrams::{Arrived, Path};
use crate::base::event::EventKind;
use crate::base::message::Message;
use crate::base::peer::PeerId;
use crate::base::stats::Stats;
use crate::base::time::Time;
use crate::base::wire::{Context, Input, PeerInput, Wire};

/// Requests and ended connections may outnumber `max_peers` by this. Beyond it, one that ends is
/// forgotten at once.
const SPARE_PLACES: usize = 2048;

pub struct UdpWire {
    dialect: &'static Dialect,
    peers: Directory,
    is_listening: bool,
    is_closing: bool,
    pings: Pings,
    /// What belongs to no peer, or to one that is gone.
    stats: Stats,
}

impl UdpWire {
    pub fn new(dialect: &'static Dialect) -> Self {
        let (peers, pings, stats) = Default::default();
        Self { dialect, peers, is_listening: false, is_closing: false, pings, stats }
    }

    fn handle_datagram(&mut self, cx: &mut Context, path: &Path, datagram: &[u8]) {
        let Some(body_size) = datagram.len().checked_sub(self.dialect.header_size) else {
            self.stats.dropped_malformed += 1;
            return;
        };
        let sender = (self.dialect.sender)(&cx.config, datagram);
        let (id, is_open) = (sender.player_id(), self.is_listening && path.is_listening);
        let found = match self.peers.find(cx, path, id, datagram) {
            Found::Newcomer if self.peers.waits_elsewhere(cx, path, id, datagram) => Found::Refused,
            found => found,
        };
        if sender == Sender::Ping && is_open && self.screen_ping(cx, path, found, datagram) {
            return;
        }
        let peer = match found {
            Found::Peer(peer) => Some(peer),
            Found::Newcomer if is_open && body_size > cx.config.max_unreliable_size as usize => {
                self.stats.dropped_too_large += 1;
                None
            }
            Found::Newcomer if is_open => self.add_newcomer(cx, path, id),
            Found::Newcomer | Found::Refused => {
                let server = self
                    .peers
                    .server_beside(cx, path.remote)
                    .filter(|_| self.dialect.server_has_many_ports);
                self.stats.dropped_unknown_peer += u64::from(server.is_none());
                server
            }
        };
        if let Some(connection) = peer.and_then(|peer| self.peers.table.touch(peer)) {
            connection.handle_datagram(cx, path, datagram);
        }
    }

    /// Drops a ping that may be part of a loop, and answers one that is no peer's. Says whether it
    /// did either.
    fn screen_ping(&mut self, cx: &mut Context, path: &Path, found: Found, ping: &[u8]) -> bool {
        let peer = match found {
            Found::Peer(peer) => self.peers.table.get(peer).filter(|peer| peer.is_open()),
            _ => None,
        };
        if peer.is_some_and(|peer| peer.remote.is_server) {
            return false;
        }
        let interval = cx.config.ping.interval.unwrap_or_default();
        if !self.pings.should_answer(cx.now, path.remote, interval) {
            self.stats.dropped_rate_limited += 1;
            return true;
        }
        if peer.is_none() {
            self.stats.count_received(ping.len());
            self.stats.count_sent(cx.datagrams.push(path, &[ping]));
        }
        peer.is_none()
    }
}

impl Wire for UdpWire {
    fn handle(&mut self, cx: &mut Context, input: Input<'_>) {
        match input {
            Input::Listen => self.is_listening = true,
            Input::NetworkChanged(routes) => {
                for Connection { remote, .. } in self.peers.table.values_mut() {
                    if remote.is_server
                        && remote.path.is_some_and(|path| !routes.has_route(path.remote))
                    {
                        cx.look_up(remote.peer);
                    }
                }
            }
            Input::SettingsChanged => self.peers.table.touch_all().for_each(drop),
            Input::ShutDown => {
                (self.is_listening, self.is_closing) = (false, true);
                self.peers.table.touch_all().for_each(|connection| connection.shut_down(cx));
            }
            Input::Written(_) => {}
        }
    }

    fn handle_peer(&mut self, cx: &mut Context, peer: PeerId, input: PeerInput<'_>) {
        match (input, self.peers.table.touch(peer)) {
            (PeerInput::Connect(_), _) => {
                self.peers.table.insert(peer, Connection::new(cx, self.dialect, peer, None));
            }
            (PeerInput::Open(address), _) => self.add_named(cx, peer, address),
            (PeerInput::Answer(verdict), _) => self.settle(cx, peer, verdict),
            (PeerInput::Resolved(Ok(addresses), routes), Some(it)) => {
                let server = match it.address() {
                    Some(current) => routes.detour(current, &addresses),
                    // Nothing will say which address works, and servers of these wires rarely listen on IPv6.
                    None => addresses.into_iter().min_by_key(SocketAddr::is_ipv6),
                };
                server.into_iter().for_each(|server| self.peers.dial(cx, peer, server));
            }
            (PeerInput::Resolved(Err(close), _), Some(it)) if it.address().is_none() => {
                it.close(cx, &close)
            }
            (PeerInput::Polled(amount), Some(it)) => it.remote.backlog.handle_polled(amount),
            (PeerInput::Disconnect(close, deadline), Some(it)) => it.disconnect(close, deadline),
            (PeerInput::Abort(close), Some(it)) => it.close(cx, &close),
            _ => {}
        }
    }

    fn send(&mut self, cx: &mut Context, message: &Message, data: &[u8]) {
        match self.peers.table.touch(message.peer).filter(|connection| !connection.has_ended()) {
            Some(Connection { remote, session, .. }) => {
                remote.enqueue(cx, session.stamp(&cx.config, remote, message), data)
            }
            None => cx.events.push_receipt(EventKind::Lost, message),
        }
    }

    fn has_peers(&self) -> bool {
        self.peers.table.len() > 0
    }

    fn handle_datagrams(&mut self, cx: &mut Context, batch: &mut [Arrived<'_>]) {
        batch.iter().for_each(|datagram| self.handle_datagram(cx, &datagram.path, datagram.bytes));
    }

    fn poll_transmit(&mut self, cx: &mut Context) {
        for _ in 0..self.peers.table.wake_due(cx.now) {
            if cx.datagrams.is_full() {
                break;
            }
            let others = self.peers.table.len().saturating_sub(cx.peer_count);
            let keeps_ended =
                !self.is_closing && others <= cx.config.max_peers as usize + SPARE_PLACES;
            let visit = |connection: &mut Connection| connection.poll_transmit(cx, keeps_ended);
            if let Some(ended) = self.peers.table.visit_next(visit) {
                self.stats.add_counters(&ended.remote.stats);
                self.peers.forget(&ended);
            }
        }
    }

    fn poll_deadline(&self) -> Time {
        self.peers.table.next_deadline()
    }

    fn peer_stats(&mut self, now: Time, peer: PeerId) -> Option<Stats> {
        let connection = self.peers.table.get_mut(peer)?;
        (!connection.has_ended()).then(|| connection.stats(now))
    }

    fn stats(&mut self, now: Time) -> Stats {
        self.stats.with_peers(self.peers.table.values_mut().map(|connection| connection.stats(now)))
    }
}
