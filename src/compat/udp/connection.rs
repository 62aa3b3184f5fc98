//! One peer of a wire without a handshake, from its first datagram to its last.

use std::net::SocketAddr;

use super::{Dialect, Epoch, Remote, Session};
use crate::base::datagrams::Path;
use crate::base::drain::Drain;
use crate::base::peer::{PeerId, PeerInfo};
use crate::base::reason::{CloseReason, Reason};
use crate::base::stats::{RateMeter, Stats};
use crate::base::time::Time;
use crate::base::trim::Trimmer;
use crate::base::wire::{Context, Notice};

/// The most that is kept of what a newcomer sends while the game decides.
const MAX_HELD_DATAGRAMS: usize = 64;
const MAX_HELD_BYTES: usize = 16 << 10;

enum Stage {
    Resolving {
        deadline: Time,
    },
    /// A newcomer that has not been admitted.
    Requested {
        held: Vec<Vec<u8>>,
    },
    Open,
    /// The game has been told. It is remembered, so that it is not mixed up with the next one.
    Ended {
        until: Time,
        /// Its datagrams do not start a new connection.
        is_shut_out: bool,
    },
}

pub struct Connection {
    pub remote: Remote,
    pub session: Box<dyn Session>,
    dialect: &'static Dialect,
    /// The game asked for it, so it is never dropped for being idle.
    pub is_wanted: bool,
    /// It is open, but counts as made only once its server has been heard.
    is_unconfirmed: bool,
    stage: Stage,
    /// A disconnect that waits, until a deadline, for what was accepted before it.
    draining: Option<Box<Drain>>,
    /// When the endpoint began to close.
    closing_since: Time,
    rates: RateMeter,
    trimmer: Trimmer,
}

impl Connection {
    /// A server that we are dialling if `path` is `None`, else a newcomer from there.
    pub fn new(cx: &Context, dialect: &'static Dialect, peer: PeerId, path: Option<Path>) -> Self {
        let stage = match path {
            Some(_) => Stage::Requested { held: Vec::new() },
            None => Stage::Resolving { deadline: cx.now + cx.config.connect_timeout },
        };
        Self {
            remote: Remote::new(cx, peer, path),
            session: (dialect.new_session)(cx),
            dialect,
            is_wanted: path.is_none(),
            is_unconfirmed: false,
            stage,
            draining: None,
            closing_since: Time::NEVER,
            rates: RateMeter::new(cx.now),
            trimmer: Trimmer::default(),
        }
    }

    pub fn address(&self) -> Option<SocketAddr> {
        self.remote.path.map(|path| path.remote)
    }

    pub fn info(&self, cx: &Context) -> PeerInfo {
        PeerInfo {
            address: self.address(),
            player_id: self.remote.player_id.into(),
            ..PeerInfo::new(&cx.config)
        }
    }

    pub fn is_requested(&self) -> bool {
        matches!(self.stage, Stage::Requested { .. })
    }

    pub fn is_open(&self) -> bool {
        matches!(self.stage, Stage::Open)
    }

    pub fn has_ended(&self) -> bool {
        matches!(self.stage, Stage::Ended { .. })
    }

    /// Whether it has been heard too recently for its player to be believed elsewhere.
    pub fn holds_its_address(&self, cx: &Context) -> bool {
        cx.now - self.remote.last_heard < cx.config.ack.address_hold
    }

    pub fn epoch(&self, cx: &Context, path: &Path, datagram: &[u8]) -> Epoch {
        self.session.epoch(cx.now, datagram, self.address() != Some(path.remote))
    }

    /// Whether this connection has ended, and the datagram must not start another.
    pub fn shuts_out(&mut self, cx: &Context, path: &Path, datagram: &[u8]) -> bool {
        let Stage::Ended { until, is_shut_out: true } = self.stage else { return false };
        if cx.now >= until || self.epoch(cx, path, datagram) == Epoch::Next {
            return false;
        }
        // A sender that can show a fresh start stays out for as long as it goes on without one.
        if self.session.has_epochs() {
            self.session.handle_unadmitted(cx.now, datagram);
            self.end(cx, true);
        }
        true
    }

    /// Opens it, and returns what was held for this moment.
    pub fn open(&mut self, cx: &Context, session: Option<Box<dyn Session>>) -> Vec<Vec<u8>> {
        self.session = session.unwrap_or_else(|| (self.dialect.new_session)(cx));
        (self.remote.last_heard, self.remote.last_sent) = (cx.now, cx.now);
        match std::mem::replace(&mut self.stage, Stage::Open) {
            Stage::Requested { held } => held,
            _ => Vec::new(),
        }
    }

    /// With no handshake, a first connect is taken on trust. A server that has been lost is back
    /// only when it answers, if the dialect can make it.
    pub fn report_dialled(&mut self, cx: &mut Context) {
        let is_redial = cx.handover(self.remote.peer).is_some_and(|handover| handover.is_redial);
        self.is_unconfirmed = is_redial && self.session.elicits_answers(&cx.config);
        if !self.is_unconfirmed {
            cx.report_connected(self.remote.peer, self.info(cx));
        }
    }

    pub fn handle_datagram(&mut self, cx: &mut Context, path: &Path, datagram: &[u8]) {
        let Stage::Requested { held } = &mut self.stage else {
            if std::mem::take(&mut self.is_unconfirmed) {
                cx.report_connected(self.remote.peer, self.info(cx));
            }
            self.remote.handle_arrival(cx.now, path, datagram.len());
            return self.session.handle_datagram(cx, &mut self.remote, datagram);
        };
        self.session.handle_unadmitted(cx.now, datagram);
        let size = held.iter().map(Vec::len).sum::<usize>() + datagram.len();
        if held.len() < MAX_HELD_DATAGRAMS && size <= MAX_HELD_BYTES {
            held.push(datagram.to_vec());
        } else {
            self.remote.stats.dropped_queue_full += 1;
        }
    }

    /// Ends a request, and returns what its sender had sent.
    pub fn refuse(&mut self, cx: &mut Context, close: &CloseReason) -> Vec<Vec<u8>> {
        let Stage::Requested { held } = &mut self.stage else { return Vec::new() };
        let held = std::mem::take(held);
        cx.report_request_ended(self.remote.peer, close);
        self.end(cx, true);
        held
    }

    pub fn disconnect(&mut self, close: CloseReason, limit: Time) {
        self.remote.is_ignored = true;
        Drain::begin(&mut self.draining, close, limit);
    }

    pub fn shut_down(&mut self, cx: &Context) {
        self.closing_since = cx.now;
        let repair_time = self.session.repair_time(&cx.config);
        Drain::begin(&mut self.draining, Reason::Closed.into(), Time::NEVER)
            .linger(cx, repair_time);
    }

    /// Ends the connection at once. The peer cannot be told.
    pub fn close(&mut self, cx: &mut Context, close: &CloseReason) {
        if self.has_ended() || self.is_requested() {
            return;
        }
        // Its successor could take these acks for its own.
        if close.reason != Reason::Replaced && self.is_open() {
            self.session.send_last_acks(cx, &mut self.remote);
        }
        self.session.abandon(cx);
        std::mem::take(&mut self.remote.queue).abandon(cx, self.dialect.header_size);
        cx.leave_counters(self.remote.peer, &self.remote.stats);
        cx.report_disconnected(self.remote.peer, close);
        let has_lapsed = matches!(close.reason, Reason::Timeout | Reason::NoAnswer | Reason::Idle);
        let is_turned_out = self.remote.is_ignored || !has_lapsed;
        self.end(cx, if self.remote.is_server { self.session.has_epochs() } else { is_turned_out });
    }

    fn end(&mut self, cx: &Context, is_shut_out: bool) {
        self.stage =
            Stage::Ended { until: cx.now + self.session.quarantine(&cx.config), is_shut_out };
    }

    /// Sends what is due. Returns when to call again, or `None` once it can be forgotten.
    pub fn poll_transmit(&mut self, cx: &mut Context, keeps_ended: bool) -> Option<Time> {
        let next = match self.stage {
            Stage::Ended { until, .. } => return (keeps_ended && cx.now < until).then_some(until),
            Stage::Requested { .. } => return Some(Time::NEVER),
            Stage::Resolving { deadline } if cx.now >= deadline => Err(Reason::NameNotResolved),
            Stage::Resolving { deadline } => Ok(deadline),
            Stage::Open => self.transmit(cx),
        };
        let next = match next.map_err(CloseReason::from).and_then(|next| self.poll_drain(cx, next))
        {
            Ok(next) => next,
            Err(close) => {
                self.close(cx, &close);
                return self.poll_transmit(cx, keeps_ended);
            }
        };
        self.rates.update(cx.now, &mut self.remote.stats);
        if self.trimmer.is_due(cx.now) {
            self.remote.queue.trim();
        }
        let (sending, receiving) = (self.sending(), self.remote.backlog.unpolled().bytes);
        cx.notices.push(Notice::Holding { peer: self.remote.peer, sending, receiving });
        Some(next)
    }

    /// The earlier of `next` and the drain's deadline, or how the drain has ended.
    fn poll_drain(&mut self, cx: &Context, next: Time) -> Result<Time, CloseReason> {
        let sending = self.sending();
        let Some(drain) = &mut self.draining else { return Ok(next) };
        drain.handle_unconfirmed(cx.now, sending);
        // The time for repairs is for a peer that is still heard.
        let longest_silence = cx.config.linger.max(self.session.response_time(&cx.config));
        let silent_at = match self.session.held_bytes() {
            0 => Time::NEVER,
            _ => self.closing_since.max(self.remote.last_heard) + longest_silence,
        };
        if cx.now >= silent_at {
            drain.hasten(cx.now);
        }
        let next = next.min(silent_at).min(drain.deadline());
        drain.outcome(cx.now, sending == 0, sending == 0).map_or(Ok(next), Err)
    }

    fn sending(&self) -> usize {
        self.remote.queue.held_bytes() + self.session.held_bytes()
    }

    fn transmit(&mut self, cx: &mut Context) -> Result<Time, Reason> {
        let next = self.session.poll_transmit(cx, &mut self.remote)?;
        if self.is_wanted {
            return Ok(next);
        }
        let idle_at = self.remote.last_heard.max(self.remote.last_sent) + cx.config.idle_timeout;
        if cx.now >= idle_at { Err(Reason::Idle) } else { Ok(next.min(idle_at)) }
    }

    pub fn stats(&mut self, now: Time) -> Stats {
        if self.has_ended() {
            let mut counters = Stats::default();
            counters.add_counters(&self.remote.stats);
            return counters;
        }
        self.rates.update(now, &mut self.remote.stats);
        Stats {
            peers: (self.is_open() && !self.is_unconfirmed).into(),
            send_queue_bytes: self.sending() as u64,
            receive_queue_bytes: self.remote.backlog.unpolled().bytes as u64,
            ..self.remote.stats
        }
    }
}
