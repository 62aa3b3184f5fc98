//! All the native connections of one endpoint, and the way from a datagram to the right one.

use std::time::Duration;

use super::connection::{Connection, Sending};
use super::connections::Connections;
use super::handshake::{Acceptor, AdmissionPolicy, Dial, Screen};
use super::listener::Listener;
use super::outgoing::Body;
use super::packet::{ConnectionId, DataHeader, LEG_ID, Packet, Reply};
use super::prefetch::Lookahead;
use super::session::SentFrame;
use crate::base::IS_BROWSER;
use crate::base::datagrams::{Arrived, Path};
use crate::base::event::EventKind;
use crate::base::key::{Entropy, SecretKey};
use crate::base::memory::SharedBody;
use crate::base::message::{Delivery, Message};
use crate::base::peer::{ConnectOptions, PeerId};
use crate::base::peer_table::Place;
use crate::base::progress::{Direction, Progress};
use crate::base::reason::CloseReason;
use crate::base::stats::{Abandoned, Stats};
use crate::base::time::Time;
use crate::base::wire::{Context, Input, PeerInput, Wire};

/// A peer that has been looked up, for one that is sent to again and again. It may outlast the peer.
#[derive(Clone, Copy, Debug, Default)]
pub struct Recipient {
    pub peer: PeerId,
    pub(super) place: Option<Place>,
}

pub struct NativeWire {
    identity: SecretKey,
    entropy: Box<dyn Entropy>,
    /// [`LEG_ID`], or zero.
    id_bit: ConnectionId,
    /// Set while listening.
    listener: Option<Box<dyn Listener>>,
    pub(super) connections: Connections,
    /// What belongs to no connection, or to one that is gone.
    stats: Stats,
    /// Lent to each packet as it is built.
    sent_frames: Vec<SentFrame>,
    /// When a shared cap next gives a peer its turn.
    next_turn: Time,
}

impl NativeWire {
    pub fn new(identity: SecretKey, entropy: Box<dyn Entropy>) -> Self {
        let (connections, stats, sent_frames) = Default::default();
        Self {
            identity,
            entropy,
            id_bit: 0,
            listener: None,
            connections,
            stats,
            sent_frames,
            next_turn: Time::NEVER,
        }
    }

    /// For an endpoint's connections to relays. They only dial, so they need no identity.
    pub fn for_legs(entropy: Box<dyn Entropy>) -> Self {
        Self { id_bit: LEG_ID, ..Self::new(SecretKey::from_bytes(Default::default()), entropy) }
    }

    /// Starts to accept peers.
    pub fn listen(&mut self) {
        let Self { identity, entropy, listener, .. } = self;
        listener.get_or_insert_with(|| Box::new(Acceptor::new(identity.clone(), &mut **entropy)));
    }

    #[inline(always)]
    fn queue(&mut self, cx: &mut Context, message: &Message, body: Body<'_>) {
        match self.connections.table.touch(message.peer) {
            Some(connection) => connection.send(cx, message, body),
            None => cx.events.push_receipt(EventKind::Lost, message),
        }
    }

    #[cold]
    fn connect(&mut self, cx: &mut Context, peer: PeerId, options: ConnectOptions) {
        let id = loop {
            let id = (u32::from_le_bytes(self.entropy.bytes()) & !LEG_ID) | self.id_bit;
            if self.connections.is_id_free(id) {
                break id;
            }
        };
        let dial = Dial::new(cx, &mut *self.entropy, (peer, id), options);
        self.connections.insert(Connection::dial(cx, peer, id, dial));
    }

    /// Settles a request. An acceptance must pass `screen` once more.
    pub fn answer_screened(
        &mut self,
        cx: &mut Context,
        peer: PeerId,
        verdict: Result<(), CloseReason>,
        screen: &mut Screen<'_>,
    ) {
        if let Some(listener) = &mut self.listener {
            listener.answer(cx, (&mut self.connections, &mut self.stats), (peer, verdict), screen);
        }
    }

    /// Like [`Wire::handle_datagrams`], with a `screen` that may refuse newcomers before the game is
    /// asked. It stops after one that passes, and returns how many datagrams it has taken.
    pub fn handle_screened(
        &mut self,
        cx: &mut Context,
        batch: &mut [Arrived<'_>],
        screen: &mut Screen<'_>,
    ) -> usize {
        let lookahead = Lookahead::start(&self.connections, batch);
        for (index, Arrived { path, bytes }) in batch.iter_mut().enumerate() {
            lookahead.fetch_after(&self.connections, index);
            if self.handle_datagram(cx, path, bytes, screen) {
                return index + 1;
            }
        }
        batch.len()
    }

    /// Sends an unreliable message with no receipt, for which no neighbour is coming to share a packet.
    /// It outdates the channel's earlier ones. The packet asks for an ack only if it `measures` the path.
    pub fn send_alone(
        &mut self,
        cx: &mut Context,
        to: Recipient,
        channel: u8,
        data: &[u8],
        measures: bool,
    ) {
        let Some(place) = to.place.filter(|&place| self.connections.table.holds(place, to.peer))
        else {
            return;
        };
        let message = Message::to(to.peer).channel(channel).delivery(Delivery::Unreliable);
        self.connections.table.update(cx.now, place, |connection| {
            connection.send_alone(cx, &mut self.sent_frames, &message, data, measures)
        });
    }

    /// Sends a packet of another connection, made of `parts`. Says whether it has left.
    #[inline]
    pub fn send_relayed(&mut self, cx: &mut Context, peer: PeerId, parts: [&[u8]; 2]) -> bool {
        let Some(connection) = self.connections.table.get_mut(peer) else { return false };
        let (is_sent, needs_visit) = connection.send_relayed(cx, parts);
        if needs_visit {
            self.connections.table.touch(peer);
        }
        is_sent
    }

    /// Whether a datagram names one of its connections.
    pub fn knows(&self, datagram: &[u8]) -> bool {
        let Connections { by_id, by_id_at_server, .. } = &self.connections;
        let is_hint = datagram.first() == Some(&(Reply::Unknown as u8));
        let ids = if is_hint { by_id_at_server } else { by_id };
        DataHeader::peek_id(datagram).is_some_and(|id| ids.contains_key(&id))
    }

    pub fn has_peer(&self, peer: PeerId) -> bool {
        self.connections.table.place(peer).is_some()
    }

    /// Whether it has connections, and each is on a stream that has no room.
    pub fn is_blocked(&mut self) -> bool {
        self.has_peers() && self.connections.table.values_mut().all(|it| it.is_blocked())
    }

    pub fn peer_path(&self, peer: PeerId) -> Option<&Path> {
        self.connections.table.get(peer)?.path()
    }

    pub fn recipient(&self, peer: PeerId) -> Recipient {
        Recipient { peer, place: self.connections.table.place(peer) }
    }

    pub fn peer_timing(&self, peer: PeerId) -> Option<(Duration, Duration)> {
        self.connections.table.get(peer)?.timing()
    }

    pub fn peer_copies(&mut self, cx: &Context, peer: PeerId) -> Option<(usize, Duration)> {
        self.connections.table.get_mut(peer)?.copies(cx)
    }

    fn visit_due(&mut self, cx: &mut Context) {
        for _ in 0..self.connections.table.wake_due(cx.now) {
            if cx.datagrams.is_full() {
                break;
            }
            let table = &mut self.connections.table;
            // Those who wait for an answer to their close must not crowd out newcomers.
            let has_room = table.len() <= cx.config.max_peers as usize + 32;
            if let Some(mut ended) = table.visit_next(|connection| {
                let next = connection.poll_transmit(cx, &mut self.sent_frames);
                next.or_else(|| connection.answers_until(cx.now).filter(|_| has_room))
            }) {
                self.stats.add_counters(&ended.stats(cx.now));
                ended.close_streams(cx);
                self.connections.forget(&mut ended);
            }
        }
    }

    /// Says whether the datagram has brought a newcomer.
    fn handle_datagram(
        &mut self,
        cx: &mut Context,
        path: &Path,
        datagram: &mut [u8],
        screen: &mut Screen<'_>,
    ) -> bool {
        let Self { listener, connections, stats, entropy, .. } = self;
        let Some(packet) = Packet::parse(datagram) else {
            stats.dropped_malformed += 1;
            return false;
        };
        match (packet, listener) {
            (Packet::Data(header), listener) => {
                match (connections.by_id.get(&header.connection), listener) {
                    (Some(&place), _) => connections.table.update(cx.now, place, |connection| {
                        connection.handle_data(cx, &mut **entropy, path, &header, datagram);
                        connection.poll_deadline(cx)
                    }),
                    (None, Some(listener)) => listener.handle_stranger(
                        cx,
                        (connections, stats),
                        path,
                        (&header, datagram),
                    ),
                    (None, None) => stats.dropped_unknown_peer += 1,
                }
            }
            (Packet::Reply { kind, connection, body }, _) => {
                self.handle_reply(cx, path, (kind, connection), body)
            }
            (packet, Some(listener)) if path.is_listening => {
                let inside = (connections, stats);
                return listener.handle_handshake(
                    cx,
                    inside,
                    &mut **entropy,
                    (path, packet),
                    screen,
                );
            }
            _ => stats.dropped_unknown_peer += 1,
        }
        false
    }

    #[cold]
    fn handle_reply(
        &mut self,
        cx: &mut Context,
        path: &Path,
        (kind, id): (Reply, ConnectionId),
        body: &[u8],
    ) {
        let Connections { table, by_id, by_id_at_server, .. } = &mut self.connections;
        let place = if kind == Reply::Unknown { by_id_at_server.get(&id) } else { by_id.get(&id) };
        match place.and_then(|&place| Some((place, table.touch_at(place)?))) {
            None => self.stats.dropped_unknown_peer += 1,
            Some((_, connection)) if kind == Reply::Unknown => {
                connection.handle_hint(cx, &mut *self.entropy, path)
            }
            Some((place, connection)) => {
                connection.handle_reply(cx, path, kind, body);
                by_id_at_server.extend(connection.id_at_server().map(|id| (id, place)));
            }
        }
    }
}

impl Wire for NativeWire {
    fn handle(&mut self, cx: &mut Context, input: Input<'_>) {
        let Self { listener, connections, .. } = self;
        match input {
            // A page gets there by the call that hosts.
            Input::Listen if IS_BROWSER => {}
            Input::Listen => self.listen(),
            Input::NetworkChanged(routes) => {
                connections.table.touch_all().for_each(|it| it.handle_network_changed(cx, routes))
            }
            Input::ShutDown => {
                *listener = None;
                connections.table.touch_all().for_each(|connection| connection.shut_down(cx));
            }
            Input::SettingsChanged | Input::Written(_) => {}
        }
    }

    fn handle_peer(&mut self, cx: &mut Context, peer: PeerId, input: PeerInput<'_>) {
        match (input, self.connections.table.touch(peer)) {
            (PeerInput::Connect(options), _) => self.connect(cx, peer, options),
            (PeerInput::Answer(verdict), _) => {
                self.answer_screened(cx, peer, verdict, &mut |cx, it| it.check_is_player(cx))
            }
            (PeerInput::Resolved(found, routes), Some(it)) => it.handle_resolved(cx, found, routes),
            (PeerInput::Polled(amount), Some(it)) => it.handle_polled(cx, amount),
            (PeerInput::MaxSendRate(rate), Some(it)) => it.cap.set_rate(cx.now, peer, rate),
            (PeerInput::Disconnect(close, deadline), Some(it)) => it.disconnect(close, deadline),
            (PeerInput::Abort(close), Some(it)) => it.close(cx, close),
            _ => {}
        }
    }

    fn send(&mut self, cx: &mut Context, message: &Message, data: &[u8]) {
        self.queue(cx, message, Body::Copied(data));
    }

    fn send_shared(&mut self, cx: &mut Context, message: &Message, body: &SharedBody) {
        self.queue(cx, message, Body::Shared(body));
    }

    fn prepare(&self, peers: &[PeerId]) {
        self.prefetch(peers, Sending::Queued);
    }

    fn has_peers(&self) -> bool {
        self.connections.table.len() > 0
    }

    fn handle_datagrams(&mut self, cx: &mut Context, batch: &mut [Arrived<'_>]) {
        let mut taken = 0;
        while taken < batch.len() {
            taken +=
                self.handle_screened(cx, &mut batch[taken..], &mut |cx, it| it.check_is_player(cx));
        }
    }

    fn poll_transmit(&mut self, cx: &mut Context) {
        if let Some(listener) = &mut self.listener {
            listener.poll(cx.now, &mut *self.entropy);
        }
        if !cx.stream_paths.events.is_empty() {
            for (peer, id, event) in std::mem::take(&mut cx.stream_paths.events) {
                if let Some(connection) = self.connections.table.touch(peer) {
                    connection.handle_path_event(cx, id, event);
                }
            }
        }
        self.visit_due(cx);
        while !cx.datagrams.is_full()
            && let Some(turn) = cx.shared_caps.poll_turn(cx.now)
        {
            self.connections
                .table
                .touch(turn.peer)
                .into_iter()
                .for_each(|it| it.cap.handle_turn(&turn));
            self.visit_due(cx);
        }
        self.next_turn = cx.shared_caps.poll_deadline();
    }

    fn poll_deadline(&self) -> Time {
        let listener = self.listener.as_ref().map_or(Time::NEVER, |it| it.poll_deadline());
        self.connections.table.next_deadline().min(listener).min(self.next_turn)
    }

    fn peer_stats(&mut self, now: Time, peer: PeerId) -> Option<Stats> {
        let connection = self.connections.table.get_mut(peer)?;
        (!connection.has_ended()).then(|| connection.stats(now))
    }

    fn peer_clock(&self, now: Time, peer: PeerId) -> Option<Time> {
        self.connections.table.get(peer)?.server_clock(now)
    }

    fn peer_progress(&self, peer: PeerId, channel: u8, way: Direction) -> Option<Progress> {
        self.connections.table.get(peer)?.progress(channel, way)
    }

    fn split_entropy(&mut self) -> Option<Box<dyn Entropy>> {
        Some(self.entropy.split())
    }

    fn count_unconfirmed(&mut self, total: &mut Abandoned) {
        self.connections.table.values_mut().for_each(|it| it.count_unconfirmed(total));
    }

    fn stats(&mut self, now: Time) -> Stats {
        self.stats
            .with_peers(self.connections.table.values_mut().map(|connection| connection.stats(now)))
    }
}
