//! One peer from first packet to last: dialling, open, draining, closing.

mod client;
mod closing;
mod fallback;
mod intake;
mod prefetch;
mod punch;
mod receive;
mod restart;
mod roaming;
mod transmit;

use std::net::SocketAddr;
use std::time::Duration;

use client::Client;
use closing::Closing;
use intake::Pauses;
pub use prefetch::Sending;
use punch::Punch;
use roaming::Candidates;

use super::clock::Clock;
use super::handshake::{Admission, Dial};
use super::incoming::Incoming;
use super::outgoing::{Body, Outgoing};
use super::packet::ConnectionId;
use super::session::{AckOutcome, SentFrame, Session};
use crate::base::backlog::Amount;
use crate::base::datagrams::Path;
use crate::base::drain::Drain;
use crate::base::event::{EventKind, Events};
use crate::base::message::Message;
use crate::base::peer::PeerId;
use crate::base::progress::{Direction, Progress};
use crate::base::rate_cap::PeerCap;
use crate::base::reason::{CloseReason, Reason};
use crate::base::routes::Routes;
use crate::base::stats::{Abandoned, RateMeter, Stats};
use crate::base::time::Time;
use crate::base::trim::Trimmer;
use crate::base::wire::Context;

// Nearly every connection is open, so boxing the session would only add a pointer to follow.
#[allow(clippy::large_enum_variant)]
#[repr(u8)]
enum Stage {
    Dialling(Box<Dial>),
    Open(Session),
}

enum Ending {
    /// Delivering what was accepted before a disconnect.
    Draining(Drain),
    /// The game has been told. Only the peer may not know yet.
    Closing(Closing),
}

/// What every packet needs lies together, to be fetched together.
#[repr(C)]
pub struct Connection {
    outgoing: Outgoing,
    ending: Option<Box<Ending>>,
    is_client: bool,
    /// The game has been told that the peer is silent.
    is_unavailable: bool,
    pub cap: PeerCap,
    clock: Clock,
    stats: Stats,
    rates: RateMeter,
    /// The player that a token vouched for.
    pub player_id: Option<u64>,
    pub local_id: ConnectionId,
    /// The endpoint is going away, so it cannot wait for a close to be answered.
    is_shutting_down: bool,
    pub peer: PeerId,
    incoming: Incoming,
    trimmer: Trimmer,
    /// What send accounting was last told that this holds, unless a send has come since.
    reported: Option<(usize, usize)>,
    pauses: Option<Box<Pauses>>,
    /// Set once a client is connected.
    client: Option<Box<Client>>,
    /// Set if it began on a relay, and may leave it.
    punch: Option<Box<Punch>>,
    stage: Stage,
    /// Set while a server tests a new path.
    candidates: Option<Box<Candidates>>,
}

impl Connection {
    pub fn dial(cx: &Context, peer: PeerId, local_id: ConnectionId, dial: Dial) -> Self {
        Self::new(cx, peer, local_id, Stage::Dialling(Box::new(dial)))
    }

    pub fn accept(cx: &mut Context, peer: PeerId, admission: Admission) -> Self {
        let player_id = admission.sole_player;
        let Admission { local_id, mut session, info, payload, .. } = admission;
        session.restart_timeout(cx.now);
        cx.keep_stream(session.path(), peer);
        let (window, punch) = (session.limits.receive_window, Punch::new(cx.now, &session));
        let mut connection = Self::new(cx, peer, local_id, Stage::Open(session));
        (connection.player_id, connection.punch) = (player_id, punch);
        connection.outgoing.open(cx.now, window);
        cx.report_accepted(peer, info, &payload);
        connection
    }

    fn new(cx: &Context, peer: PeerId, local_id: ConnectionId, stage: Stage) -> Self {
        let is_client = matches!(stage, Stage::Dialling(_));
        Self {
            peer,
            local_id,
            is_client,
            is_unavailable: false,
            pauses: None,
            candidates: None,
            client: None,
            punch: None,
            player_id: None,
            clock: if is_client { Clock::CLIENT } else { Clock::SERVER },
            stage,
            ending: None,
            cap: PeerCap::new(cx, peer),
            is_shutting_down: false,
            outgoing: Outgoing::default(),
            incoming: Incoming::new(peer, &cx.config),
            stats: Stats::default(),
            rates: RateMeter::new(cx.now),
            trimmer: Trimmer::default(),
            reported: None,
        }
    }

    /// Whether the game has had its `Disconnected`.
    pub fn has_ended(&self) -> bool {
        matches!(self.ending.as_deref(), Some(Ending::Closing(_)))
    }

    #[inline]
    pub fn send(&mut self, cx: &mut Context, message: &Message, body: Body<'_>) {
        if self.has_ended() {
            return cx.events.push_receipt(EventKind::Lost, message);
        }
        self.stats.messages_sent += 1;
        self.reported = None;
        self.outgoing.push(cx.now, &cx.config, message, body);
    }

    /// Says whether the packet has left, and whether the connection now needs a visit.
    #[inline]
    pub fn send_relayed(&mut self, cx: &mut Context, parts: [&[u8]; 2]) -> (bool, bool) {
        match (&mut self.stage, &self.ending) {
            // A client holds its messages back by itself, and its acks must still pass.
            (Stage::Open(session), _) if session.is_blocked && !self.is_client => (false, false),
            (Stage::Open(session), None) => session.send_relayed(cx, &mut self.stats, parts),
            _ => (false, false),
        }
    }

    pub fn is_blocked(&self) -> bool {
        matches!(&self.stage, Stage::Open(session) if session.is_blocked)
    }

    pub fn path(&self) -> Option<&Path> {
        let Stage::Open(session) = &self.stage else { return None };
        Some(session.path())
    }

    pub fn disconnect(&mut self, close: CloseReason, deadline: Time) {
        self.ending.get_or_insert_with(|| Box::new(Ending::Draining(Drain::new(close, deadline))));
    }

    pub fn shut_down(&mut self, cx: &Context) {
        self.is_shutting_down = true;
        // The caller is waiting, and would take a wait for the cap for a peer that confirms nothing.
        self.cap.lift();
        self.disconnect(Reason::PeerShutDown.into(), Time::NEVER);
        self.renew_linger(cx);
        if let Some(Ending::Closing(closing)) = self.ending.as_deref_mut() {
            closing.send_at = Time::START;
        }
    }

    /// On an endpoint that is closing, gives the peer its time from now.
    fn renew_linger(&mut self, cx: &Context) {
        if let (true, Some(Ending::Draining(drain))) =
            (self.is_shutting_down, self.ending.as_deref_mut())
        {
            let session = self.stage.session().filter(|_| !self.is_unavailable);
            let round = self.cap.relay_round(cx);
            drain.linger(cx, session.map_or(Duration::ZERO, |it| it.repair_time() + round));
        }
    }

    pub fn handle_polled(&mut self, cx: &Context, polled: Amount) {
        self.incoming.handle_polled(polled, &cx.config);
    }

    #[cold]
    pub fn handle_resolved(
        &mut self,
        cx: &mut Context,
        found: Result<Vec<SocketAddr>, CloseReason>,
        routes: &dyn Routes,
    ) {
        match (&mut self.stage, found) {
            (Stage::Dialling(dial), Ok(addresses)) => {
                if let Err(reason) = dial.handle_addresses(cx, addresses, routes) {
                    let close = dial.explain(reason);
                    self.close(cx, close);
                }
            }
            (Stage::Open(session), Ok(addresses)) => {
                if let Some(server) = routes.detour(session.path().remote, &addresses) {
                    self.approach(cx, server);
                }
            }
            (Stage::Dialling(dial), Err(close)) if !dial.has_addresses() => self.close(cx, close),
            // It keeps to the address that it has, whose route may return.
            (_, Err(_)) => {}
        }
    }

    /// The id by which a client's server knows it.
    pub fn id_at_server(&mut self) -> Option<ConnectionId> {
        self.stage.session().filter(|_| self.is_client).map(|session| session.remote_id)
    }

    pub fn timing(&self) -> Option<(Duration, Duration)> {
        let Stage::Open(session) = &self.stage else { return None };
        Some(session.timing())
    }

    pub fn copies(&mut self, cx: &Context) -> Option<(usize, Duration)> {
        let Stage::Open(session) = &mut self.stage else { return None };
        (session.is_redundancy_active(cx.now, &cx.config) && session.has_room_for_copies())
            .then(|| session.copies(&cx.config))
    }

    pub fn server_clock(&self, now: Time) -> Option<Time> {
        let Stage::Open(session) = &self.stage else { return None };
        self.clock.estimate(now, session.min_rtt())
    }

    pub fn progress(&self, channel: u8, way: Direction) -> Option<Progress> {
        match way {
            Direction::Sending => self.outgoing.progress(channel),
            Direction::Receiving => self.incoming.progress(channel),
        }
    }

    pub fn count_unconfirmed(&self, total: &mut Abandoned) {
        self.outgoing.count_unconfirmed(total);
    }

    pub fn stats(&mut self, now: Time) -> Stats {
        self.rates.update(now, &mut self.stats);
        let mut stats = self.stats;
        stats.send_queue_bytes = self.outgoing.held_bytes() as u64;
        stats.receive_queue_bytes = self.incoming.held_bytes() as u64;
        if let Stage::Open(session) = &self.stage {
            session.measure(now, &mut stats);
            stats.bandwidth = stats.bandwidth.min(self.cap.rate());
            stats.peers = (!self.has_ended() && !self.peer.is_guest()).into();
        }
        stats
    }
}

impl Stage {
    fn session(&mut self) -> Option<&mut Session> {
        match self {
            Self::Dialling(dial) => dial.session(),
            Self::Open(session) => Some(session),
        }
    }
}

fn outcome_handler(
    outgoing: &mut Outgoing,
    incoming: &mut Incoming,
    events: &mut Events,
) -> impl FnMut(SentFrame, AckOutcome) {
    move |frame, outcome| match (frame, outcome) {
        (SentFrame::Credit, AckOutcome::Lost | AckOutcome::Overdue) => incoming.resend_credit(),
        _ => outgoing.handle_outcome(frame, outcome, events),
    }
}

#[cfg(test)]
#[path = "../../../tests/unit/connection.rs"]
mod tests;
