//! The stream wire, and the command wire over TCP, which is one framing of it. The runtime owns the
//! streams, and does what this asks of them.

mod activity;
mod admission;
mod connection;
mod dialler;
mod frame;
mod output;
mod splitter;
#[cfg(test)]
#[path = "../../../tests/unit/framing.rs"]
mod tests;

use admission::Waiting;
use connection::{Connection, Requests, is_turn_full};
pub use frame::check as check_frame;

use crate::base::config::Framing;
use crate::base::datagrams::Path;
use crate::base::message::Message;
use crate::base::peer::PeerId;
use crate::base::peer_table::PeerTable;
use crate::base::stats::Stats;
use crate::base::stream::{Request, StreamEvent, StreamId, StreamWire};
use crate::base::time::Time;
use crate::base::wire::{Context, Input, PeerInput, Wire};

/// A peer with nothing waiting always gets one read, and tiny frames take many times their size as
/// events. So while memory is short, a read has room for no more than this many.
const FRAMES_PER_SHORT_READ: usize = 512;

#[derive(Default)]
pub struct TcpWire {
    table: PeerTable<Connection>,
    /// The runtime empties this after every round of visits.
    requests: Requests,
    waiting: Waiting,
    is_shutting_down: bool,
    /// What belongs to no peer, or to one that is gone.
    stats: Stats,
}

impl Wire for TcpWire {
    fn handle(&mut self, cx: &mut Context, input: Input<'_>) {
        if let Input::ShutDown = input {
            self.is_shutting_down = true;
            self.table.touch_all().for_each(|connection| connection.shut_down(cx));
        }
    }

    fn handle_peer(&mut self, cx: &mut Context, peer: PeerId, input: PeerInput<'_>) {
        match (input, self.table.touch(peer)) {
            (PeerInput::Connect(_), _) => _ = self.table.insert(peer, Connection::dial(cx, peer)),
            (PeerInput::Answer(verdict), _) => self.settle(cx, peer, verdict),
            (PeerInput::Resolved(found, _), Some(it)) => {
                it.handle_resolved(cx, &mut self.requests, found)
            }
            (PeerInput::Polled(amount), Some(it)) => it.backlog.handle_polled(amount),
            (PeerInput::Disconnect(close, deadline), Some(it)) => it.disconnect(close, deadline),
            (PeerInput::Abort(close), Some(it)) => it.abort(cx, &close),
            (PeerInput::Finish, Some(it)) => it.finish(),
            _ => {}
        }
    }

    fn send(&mut self, cx: &mut Context, message: &Message, data: &[u8]) {
        if let Some(connection) = self.table.touch(message.peer) {
            connection.send(cx, message, data);
        }
    }

    fn has_peers(&self) -> bool {
        self.table.len() > 0
    }

    fn poll_transmit(&mut self, cx: &mut Context) {
        for _ in 0..self.table.wake_due(cx.now) {
            let visit = |connection: &mut Connection| {
                connection.poll(cx, &mut self.requests, self.is_shutting_down)
            };
            if let Some(mut ended) = self.table.visit_next(visit) {
                self.stats.add_counters(&ended.stats(cx.now));
                self.waiting.forget(ended.peer);
                self.requests.push_back((ended.peer, ended.last_request()));
            }
        }
    }

    fn poll_deadline(&self) -> Time {
        if self.requests.is_empty() { self.table.next_deadline() } else { Time::START }
    }

    fn peer_stats(&mut self, now: Time, peer: PeerId) -> Option<Stats> {
        let connection = self.table.get_mut(peer)?;
        (!connection.has_ended()).then(|| connection.stats(now))
    }

    fn stats(&mut self, now: Time) -> Stats {
        self.stats.with_peers(self.table.values_mut().map(|connection| connection.stats(now)))
    }

    fn as_streams(&mut self) -> Option<&mut dyn StreamWire> {
        Some(self)
    }
}

/// A stream has its peer's number.
impl StreamWire for TcpWire {
    fn handle_accepted(&mut self, cx: &mut Context, path: Path) -> Option<StreamId> {
        self.add_newcomer(cx, path.remote).map(|peer| StreamId(peer.0))
    }

    fn make_room(&mut self, cx: &mut Context) {
        let oldest = self.idlers(cx).next();
        self.evict(cx, oldest);
    }

    fn handle_event(&mut self, cx: &mut Context, id: StreamId, event: StreamEvent<'_>) {
        let Some(connection) = self.table.touch(PeerId(id.0)) else { return };
        match event {
            StreamEvent::Connected(address) => connection.handle_connected(cx, address),
            StreamEvent::Received(bytes) => {
                let was_mute = connection.is_mute();
                connection.handle_received(cx, bytes);
                if was_mute && !connection.is_mute() {
                    self.waiting.forget(PeerId(id.0));
                }
            }
            StreamEvent::Sent(count) => connection.handle_sent(cx.now, count),
            StreamEvent::DialFailed(failure) => {
                connection.handle_dial_failed(cx, &mut self.requests, &failure)
            }
            StreamEvent::Closed(close) => connection.close(cx, &close),
        }
    }

    fn handle_input_ended(&mut self, cx: &mut Context, id: StreamId) -> bool {
        self.table.touch(PeerId(id.0)).is_some_and(|it| it.handle_input_ended(cx))
    }

    fn poll_request(&mut self) -> Option<(StreamId, Request)> {
        self.requests.pop_front().map(|(peer, request)| (StreamId(peer.0), request))
    }

    fn wants_input(&mut self, id: StreamId) -> bool {
        self.table.get(PeerId(id.0)).is_some_and(Connection::wants_input)
    }

    fn read_limit(&self, cx: &Context) -> usize {
        let is_short = cx.is_short_of_memory() || is_turn_full(cx);
        match &cx.config.framing {
            Framing::LengthField(it) if is_short => FRAMES_PER_SHORT_READ * it.shortest_frame(),
            Framing::Delimiter(it) if is_short => FRAMES_PER_SHORT_READ * it.len(),
            _ => usize::MAX,
        }
    }

    fn output(&mut self, id: StreamId) -> &[u8] {
        self.table.get(PeerId(id.0)).map_or(&[], Connection::output)
    }
}
