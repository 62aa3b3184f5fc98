//! One turn of an endpoint's work: commands in, datagrams in, datagrams out, events out.

mod commands;
mod relay;
mod responder;

use std::any::Any;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use relay::{LazyRelay, MakeRelay};
use responder::ResponderSlot;

use super::conditioner::Conditioner;
use super::inbox::Inbox;
use super::listening;
use super::outbox::{Batch, Outbox};
use super::platform::{Platform, Received};
use super::reconnect::Reconnector;
use super::sync::Mutex;
use super::system::Faults;
use crate::base::admission::Refusals;
use crate::base::carrier::StreamCarrier;
use crate::base::datagrams::Arrived;
use crate::base::error::Error;
use crate::base::lookup::Lookup;
use crate::base::peer::PeerId;
use crate::base::progress::{Direction, Progress};
use crate::base::reason::Reason;
use crate::base::stats::{Abandoned, Stats};
use crate::base::time::Time;
use crate::base::trim::Trimmer;
use crate::base::wire::{Context, Input, PeerInput, Wire};
use crate::link::LinkConfig;

/// Rounds of sending before the sockets and the callers are heard again.
const BATCHES_PER_TURN: usize = 4;

/// A caller that flushes after every send should not pay for an empty read each time.
const FLUSH_READ_INTERVAL: Duration = Duration::from_micros(250);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Everything,
    Flush,
}

/// How a turn went.
#[derive(Clone, Copy, Debug)]
pub struct Turn {
    pub took: Duration,
    /// How long until there is work again. `None` if no timer is running.
    pub idle_for: Option<Duration>,
    /// How long until a service next ticks, if it does.
    pub tick_in: Option<Duration>,
    /// It left work undone, as opposed to having a timer that has run out since.
    pub has_more: bool,
    pub took_sends: bool,
    pub datagrams_received: usize,
    pub peers: usize,
    /// The endpoint is closing and has nothing more to deliver.
    pub is_finished: bool,
}

/// What an endpoint speaks, and by which carriers.
pub struct Protocols {
    pub wire: Box<dyn Wire>,
    pub carrier: Option<Box<dyn StreamCarrier>>,
    pub make_relay: MakeRelay,
}

pub struct Driver {
    wire: Box<dyn Wire>,
    carrier: Option<Box<dyn StreamCarrier>>,
    relay: LazyRelay,
    responder: ResponderSlot,
    reconnector: Reconnector,
    platform: Box<dyn Platform>,
    cx: Context,
    batch: Batch,
    conditioner: Option<Box<Conditioner>>,
    first_address: Option<SocketAddr>,
    is_on_relay: bool,
    is_closing: bool,
    /// Set once a closing endpoint's last peer is gone.
    finish_by: Time,
    dropped_by_socket: u64,
    next_read_for_flush: Time,
    trimmer: Trimmer,
}

impl Driver {
    pub fn new(
        Protocols { wire, carrier, make_relay }: Protocols,
        platform: Box<dyn Platform>,
        cx: Context,
    ) -> Self {
        let batch = Batch::default();
        Self {
            wire,
            carrier,
            relay: LazyRelay::new(make_relay),
            responder: ResponderSlot::default(),
            reconnector: Reconnector::new(),
            platform,
            cx,
            batch,
            conditioner: None,
            first_address: None,
            is_on_relay: false,
            is_closing: false,
            finish_by: Time::NEVER,
            dropped_by_socket: 0,
            next_read_for_flush: Time::START,
            trimmer: Trimmer::default(),
        }
    }

    pub fn listen(&mut self, address: SocketAddr) -> Result<SocketAddr, Error> {
        let bound = listening::listen(&mut *self.platform, &mut self.cx, address)
            .map_err(Error::io(format!("listen on {address}")))?;
        self.wire.handle(&mut self.cx, Input::Listen);
        self.first_address.get_or_insert(bound);
        Ok(bound)
    }

    pub fn bind(&mut self, address: SocketAddr) -> Result<SocketAddr, Error> {
        self.platform.bind(address).map_err(Error::io(format!("bind to {address}")))
    }

    pub fn local_port(&self) -> Option<u16> {
        self.platform.local_port()
    }

    pub fn refusals(&self) -> Vec<Refusals> {
        self.cx.admissions.refusals().to_vec()
    }

    /// What a closing endpoint has given up on, and what it may yet have to.
    pub fn abandoned(&mut self) -> Abandoned {
        let mut total = self.cx.abandoned;
        self.wire.count_unconfirmed(&mut total);
        total
    }

    pub fn set_link(&mut self, config: Option<LinkConfig>) {
        let now = self.platform.now();
        match (&mut self.conditioner, config) {
            // It stays in place when switched off, for what is still in transit and for its counts.
            (Some(conditioner), _) => conditioner.reconfigure(config.unwrap_or_default(), now),
            (None, Some(config)) => {
                self.conditioner = Some(Box::new(Conditioner::new(config, now)))
            }
            (None, None) => {}
        }
    }

    pub fn watch_sockets(&mut self, is_on: bool) {
        self.platform.watch_sockets(is_on);
    }

    pub fn faults(&self) -> Arc<Faults> {
        self.platform.faults()
    }

    pub fn first_address(&self) -> Option<SocketAddr> {
        self.first_address
    }

    /// What a call that works on a wire of one type needs, if this is one.
    pub fn wire<W: Wire>(&mut self) -> Option<(&mut W, &mut Context, &mut dyn Platform)> {
        self.cx.now = self.platform.now();
        let wire = (&mut *self.wire as &mut dyn Any).downcast_mut()?;
        Some((wire, &mut self.cx, &mut *self.platform))
    }

    /// The wire's name for a peer of the game.
    pub fn connection(&self, peer: PeerId) -> PeerId {
        self.reconnector.connection(peer)
    }

    pub fn clock(&self) -> Duration {
        self.platform.now() - Time::START
    }

    pub fn peer_clock(&self, peer: PeerId) -> Option<Duration> {
        let connection = self.reconnector.connection(peer);
        self.wire.peer_clock(self.platform.now(), connection).map(|time| time - Time::START)
    }

    pub fn peer_stats(&mut self, peer: PeerId) -> Option<Stats> {
        let stats = self.reconnector.peer_stats(&mut *self.wire, self.platform.now(), peer)?;
        Some(self.cx.shared_caps.limit_bandwidth(stats, self.cx.peer_count))
    }

    pub fn peer_progress(&self, peer: PeerId, channel: u8, way: Direction) -> Option<Progress> {
        self.wire.peer_progress(self.reconnector.connection(peer), channel, way)
    }

    pub fn stats(&mut self) -> Stats {
        let stats = self.reconnector.stats(&mut *self.wire, self.platform.now());
        Stats {
            dropped_by_socket: self.dropped_by_socket,
            dropped_by_link: self
                .conditioner
                .as_ref()
                .map_or(0, |conditioner| conditioner.dropped()),
            ..self.cx.shared_caps.limit_bandwidth(stats, 1)
        }
    }

    pub fn turn(&mut self, outbox: &Mutex<Outbox>, inbox: &Inbox, purpose: Purpose) -> Turn {
        self.platform.start_turn();
        (self.cx.now, self.cx.unix_time) = (self.platform.now(), self.platform.unix_time());
        let started = self.cx.now;
        let took_sends = self.run_commands(outbox, inbox);
        for Lookup { peer, host, port, .. } in self.cx.lookups.drain(..) {
            self.platform.resolve(peer, &host, port);
        }
        while let Some((peer, resolved)) = self.platform.poll_resolved() {
            let resolved = PeerInput::Resolved(resolved, &*self.platform);
            match self.relay.get().filter(|relay| relay.owns(peer)) {
                Some(relay) => relay.handle_resolved(&self.cx, peer, resolved),
                None => self.wire.handle_peer(&mut self.cx, peer, resolved),
            }
        }
        let has_just_read = self.cx.now < self.next_read_for_flush;
        let received = if purpose == Purpose::Flush && has_just_read {
            Received::default()
        } else {
            self.receive()
        };
        if !self.cx.events.is_empty() {
            // Before the acks leave, so that a receipt never overtakes the message that it is for.
            self.publish(outbox, inbox);
        }
        self.reconnector.poll(&mut *self.wire, &mut self.cx);
        for _ in 0..BATCHES_PER_TURN {
            self.cx.now = self.platform.now();
            self.poll_relay();
            self.wire.poll_transmit(&mut self.cx);
            if let Some(streams) = self.wire.as_streams() {
                self.platform.serve_streams(streams, &mut self.cx);
            }
            if self.cx.datagrams.is_full()
                || self.cx.datagrams.has_stream_packets()
                || self.wire.poll_deadline() > self.cx.now
            {
                self.transmit();
            }
            if self.wire.poll_deadline() > self.cx.now {
                break;
            }
        }
        self.transmit();
        self.write_files();
        self.enforce_memory_limit(outbox, inbox);
        self.publish(outbox, inbox);

        let link_deadline =
            self.conditioner.as_ref().map_or(Time::NEVER, |link| link.poll_deadline());
        let carrier_deadline = self.carrier.as_ref().map_or(Time::NEVER, |it| it.poll_deadline());
        let has_queued = !self.cx.lookups.is_empty() || !self.cx.stream_paths.is_empty();
        let deadline = if received.has_more || has_queued {
            Time::START
        } else {
            (self.wire.poll_deadline().min(link_deadline).min(carrier_deadline))
                .min(self.relay.poll_deadline())
                .min(self.platform.poll_deadline())
                .min(self.reconnector.poll_deadline())
                .min(self.cx.admissions.poll_deadline())
                .min(self.finish_by)
        };
        let now = self.platform.now();
        let time_until = |moment| (moment != Time::NEVER).then(|| moment - now);
        Turn {
            took: now - started,
            idle_for: time_until(deadline),
            tick_in: time_until(self.wire.next_tick()),
            has_more: deadline <= self.cx.now,
            took_sends,
            datagrams_received: received.datagrams,
            peers: self.cx.peer_count,
            is_finished: self.is_finished(),
        }
    }

    fn is_finished(&self) -> bool {
        // Dropping a stream now could reset it, and take the goodbye with it.
        let is_seeing_off = || {
            self.relay.has_connections()
                || self.carrier.as_ref().is_some_and(|carrier| carrier.is_closing())
        };
        self.finish_by != Time::NEVER && (self.cx.now >= self.finish_by || !is_seeing_off())
    }

    fn receive(&mut self) -> Received {
        let Self { wire, carrier, relay, responder, platform, cx, conditioner, .. } = self;
        cx.now = platform.now();
        self.next_read_for_flush = cx.now + FLUSH_READ_INTERVAL;
        if let Some(carrier) = carrier {
            platform.serve_streams(&mut **carrier, cx);
        }
        let mut deliver = |cx: &mut Context, batch: &mut [Arrived<'_>]| {
            let batch = responder.filter(cx, batch);
            relay.deliver(cx, &mut **wire, batch)
        };
        let mut handle = |batch: &mut [Arrived<'_>]| match conditioner {
            None => deliver(cx, batch),
            Some(conditioner) => batch.iter().for_each(|datagram| {
                conditioner.inbound.send(cx.now, &datagram.path, datagram.bytes)
            }),
        };
        let received = platform.receive(&mut handle);
        if let Some(carrier) = carrier {
            carrier.arrived().drain(|datagram| handle(&mut [datagram]));
        }
        let Some(conditioner) = conditioner else { return received };
        while let Some((path, datagram)) = conditioner.inbound.poll_arrived(cx.now) {
            deliver(cx, &mut [Arrived { path: *path, bytes: datagram }]);
        }
        received
    }

    fn transmit(&mut self) {
        let is_over = self.is_closing && !self.wire.has_peers();
        if let Some(relay) = self.relay.get() {
            self.dropped_by_socket += relay.send(&mut self.cx);
            // The game's goodbyes have just left by it.
            if is_over && self.finish_by == Time::NEVER {
                relay.shut_down(&mut self.cx);
                relay.send(&mut self.cx);
            }
        }
        if is_over {
            self.finish_by = self.finish_by.min(self.cx.now + self.cx.config.linger);
        }
        if let Some(conditioner) = &mut self.conditioner {
            // The last goodbyes must not be left behind in the simulated link.
            conditioner.delay(if is_over { Time::NEVER } else { self.cx.now }, &mut self.cx);
        }
        self.dropped_by_socket += self.platform.send(&self.cx.datagrams);
        if let Some(carrier) = &mut self.carrier {
            self.dropped_by_socket += carrier.send(&mut self.cx);
            self.platform.serve_streams(&mut **carrier, &mut self.cx);
        }
        self.platform.serve_paths(&mut self.cx.stream_paths);
        self.cx.datagrams.clear();
    }

    fn write_files(&mut self) {
        self.platform.write_files(&mut self.cx.pieces);
        while let Some(written) = self.platform.poll_written() {
            self.wire.handle(&mut self.cx, Input::Written(written));
        }
    }

    /// Send accounting goes first, so that a peer can be sent to as soon as its event can be seen.
    fn publish(&mut self, outbox: &Mutex<Outbox>, inbox: &Inbox) {
        self.reconnector.rename(&mut self.cx);
        if !self.cx.notices.is_empty() {
            outbox.lock().accounting.handle_notices(&mut self.cx.notices, &mut self.cx.events);
        }
        if self.cx.events.receipts().next().is_some() {
            let accounting = &mut outbox.lock().accounting;
            self.cx.events.receipts().for_each(|event| accounting.receipts.close(event));
        }
        inbox.publish(&mut self.cx.events);
    }

    fn enforce_memory_limit(&mut self, outbox: &Mutex<Outbox>, inbox: &Inbox) {
        let Self { wire, reconnector, cx, .. } = self;
        while !cx.notices.is_empty() {
            reconnector.rename(cx);
            let accounting = &mut outbox.lock().accounting;
            accounting.handle_notices(&mut cx.notices, &mut cx.events);
            if let Some(peer) = accounting.find_excess(&cx.config, inbox.size()) {
                reconnector.handle_peer(
                    &mut **wire,
                    cx,
                    peer,
                    PeerInput::Abort(Reason::MemoryLimit.into()),
                );
            }
        }
    }
}
