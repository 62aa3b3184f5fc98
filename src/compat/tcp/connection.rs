//! One peer over TCP.

use std::collections::VecDeque;
use std::net::SocketAddr;

use super::activity::Activity;
use super::dialler::Dialler;
use super::output::Output;
use super::splitter::Splitter;
use crate::base::backlog::Backlog;
use crate::base::config::WireKind;
use crate::base::drain::Drain;
use crate::base::message::Message;
use crate::base::peer::{PeerId, PeerInfo};
use crate::base::reason::{CloseReason, Reason};
use crate::base::report::Report;
use crate::base::stats::{RateMeter, Stats};
use crate::base::stream::Request;
use crate::base::time::Time;
use crate::base::trim::Trimmer;
use crate::base::wire::{Context, Notice};

pub type Requests = VecDeque<(PeerId, Request)>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Stage {
    #[default]
    Resolving,
    Dialling,
    /// A newcomer waits for the game's answer. Its stream is not read, so TCP holds what it sends.
    Requested(SocketAddr),
    Open,
    /// The game has been told, and the stream is half closed. Closing it while the peer is still
    /// sending would reset it, and could destroy what the peer has not read yet.
    Lingering,
    Over,
}

/// How far our own direction of an open stream is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Sending {
    #[default]
    Open,
    /// It ends once the output has been written.
    Finishing,
    Finished,
}

#[derive(Default)]
pub struct Connection {
    pub peer: PeerId,
    stage: Stage,
    /// When the stage has lasted too long.
    deadline: Time,
    /// `None` on a server.
    dialler: Option<Box<Dialler>>,
    activity: Activity,
    /// The game has disconnected it, and takes no more of its messages.
    is_ignored: bool,
    /// The game's backlog has to shrink before it is read again.
    is_held_back: bool,
    sending: Sending,
    has_input_ended: bool,
    /// The other end must not take the close for the end of a whole stream.
    is_cut_short: bool,
    /// A disconnect that waits for what was accepted before it. Its limit includes lingering.
    draining: Option<Box<Drain>>,
    splitter: Splitter,
    output: Output,
    pub backlog: Backlog,
    stats: Stats,
    rates: RateMeter,
    trimmer: Trimmer,
}

impl Connection {
    pub fn dial(cx: &Context, peer: PeerId) -> Self {
        let deadline = cx.now + cx.config.connect_timeout;
        let dialler = Some(Box::new(Dialler::new(deadline)));
        Self { deadline, dialler, ..Self::new(cx, peer, Stage::Resolving) }
    }

    pub fn newcomer(cx: &Context, peer: PeerId, address: SocketAddr) -> Self {
        Self::new(cx, peer, Stage::Requested(address))
    }

    fn new(cx: &Context, peer: PeerId, stage: Stage) -> Self {
        let (backlog, rates) = (Backlog::new(cx.config.receive_queue_size), RateMeter::new(cx.now));
        Self { peer, stage, deadline: Time::NEVER, backlog, rates, ..Self::default() }
    }

    pub fn has_ended(&self) -> bool {
        matches!(self.stage, Stage::Lingering | Stage::Over)
    }

    /// Where it comes from, while it has not been admitted.
    pub fn request(&self) -> Option<SocketAddr> {
        if let Stage::Requested(address) = self.stage { Some(address) } else { None }
    }

    pub fn admit(&mut self) {
        self.stage = Stage::Open;
    }

    /// Whether it is open, and has yet to send a whole packet.
    pub fn is_mute(&self) -> bool {
        self.stage == Stage::Open && self.stats.packets_received == 0
    }

    pub fn send(&mut self, cx: &Context, message: &Message, body: &[u8]) {
        if !self.has_ended() {
            self.stats.messages_sent += 1;
            self.output.push(cx.config.tcp_framing(), message, body);
        }
    }

    pub fn finish(&mut self) {
        self.sending = Sending::Finishing;
    }

    pub fn disconnect(&mut self, close: CloseReason, limit: Time) {
        self.is_ignored = true;
        Drain::begin(&mut self.draining, close, limit);
    }

    pub fn shut_down(&mut self, cx: &Context) {
        let repair_time = self.dialler.as_ref().map(|dialler| dialler.repair_time());
        let drain = Drain::begin(&mut self.draining, Reason::Closed.into(), Time::NEVER);
        drain.linger(cx, repair_time.unwrap_or_default());
    }

    pub fn abort(&mut self, cx: &mut Context, close: &CloseReason) {
        self.is_cut_short = cx.config.wire == WireKind::Stream;
        self.close(cx, close);
    }

    pub fn last_request(&self) -> Request {
        if self.is_cut_short { Request::Reset } else { Request::Close }
    }

    /// Ends the connection, or the request, at once.
    pub fn close(&mut self, cx: &mut Context, close: &CloseReason) {
        if self.request().is_some() {
            cx.report_request_ended(self.peer, close);
        } else if !self.has_ended() {
            self.is_cut_short |= cx.config.wire == WireKind::Stream && !self.output.is_empty();
            match cx.handovers.get_mut(&self.peer) {
                Some(handover) => {
                    // The next connection counts them.
                    self.stats.messages_sent -= self.output.len() as u64;
                    handover.unsent = self.output.take_unsent(cx.config.tcp_framing());
                    handover.is_finished = self.sending != Sending::Open;
                }
                None => cx.abandoned.add(self.output.len(), self.output.frame_bytes()),
            }
            cx.leave_counters(self.peer, &self.stats);
            cx.report_disconnected(self.peer, close);
        }
        self.stage = Stage::Over;
    }

    pub fn handle_resolved(
        &mut self,
        cx: &mut Context,
        requests: &mut Requests,
        found: Result<Vec<SocketAddr>, CloseReason>,
    ) {
        let (Stage::Resolving, Some(dialler)) = (self.stage, &mut self.dialler) else { return };
        match found {
            Ok(addresses) => {
                dialler.addresses = addresses;
                self.dial_next(cx, requests, &Reason::NameNotResolved.into());
            }
            Err(failure) => self.close(cx, &failure),
        }
    }

    pub fn handle_connected(&mut self, cx: &mut Context, address: SocketAddr) {
        let (Stage::Dialling, Some(dialler)) = (self.stage, &mut self.dialler) else { return };
        dialler.handle_connected(cx.now);
        (self.stage, self.deadline) = (Stage::Open, Time::NEVER);
        cx.report_connected(self.peer, describe(cx, address));
    }

    pub fn wants_input(&self) -> bool {
        match self.stage {
            Stage::Requested(_) => false,
            _ if self.has_ended() || self.is_ignored => true,
            _ => self.backlog.has_room_for(0) && !self.is_held_back,
        }
    }

    /// The allowance is worked out once a turn, so what this turn has read counts too. Either way
    /// the peer has messages waiting, and is visited again when they are polled.
    fn check_backlog(&mut self, cx: &Context) {
        self.is_held_back =
            self.backlog.is_over(if is_turn_full(cx) { 0 } else { cx.receive_allowance });
    }

    pub fn handle_received(&mut self, cx: &mut Context, bytes: &[u8]) {
        self.activity.handle_read(cx.now);
        if self.stage != Stage::Open || self.is_ignored {
            return;
        }
        self.stats.bytes_received += bytes.len() as u64;
        let (framing, max_size) = (cx.config.tcp_framing(), cx.config.max_reliable_size as usize);
        let split = self.splitter.push(framing, max_size, bytes, &mut |message, body| {
            let message = Message { peer: self.peer, ..message };
            self.stats.packets_received += 1;
            self.backlog.deliver(&mut cx.events, &mut self.stats, &message, body);
        });
        self.check_backlog(cx);
        if let Err(close) = split {
            self.stats.dropped_malformed += u64::from(close.reason == Reason::ProtocolError);
            self.close(cx, &close);
        }
    }

    /// Says whether the stream is still wanted, for writing.
    pub fn handle_input_ended(&mut self, cx: &mut Context) -> bool {
        if cx.config.wire != WireKind::Stream || self.stage != Stage::Open {
            return false;
        }
        self.has_input_ended = true;
        let close = if self.splitter.held_bytes() > 0 {
            CloseReason::because(Reason::Reset, "the stream ended inside a message")
        } else if cx.config.half_open && !self.is_ignored {
            cx.events.raise(self.peer, Report::PeerFinished);
            return true;
        } else if self.sending != Sending::Open {
            return true;
        } else {
            Reason::ClosedByPeer.into()
        };
        let is_ending = self.draining.is_some() || self.sending != Sending::Open;
        if !is_ending && cx.handover(self.peer).is_some() {
            // What is queued has a better chance on the next connection.
            self.close(cx, &close);
        } else {
            Drain::begin(&mut self.draining, close, cx.now + cx.config.disconnect_timeout);
        }
        true
    }

    pub fn output(&self) -> &[u8] {
        if self.stage == Stage::Open { self.output.unwritten() } else { &[] }
    }

    pub fn handle_sent(&mut self, now: Time, count: usize) {
        self.stats.bytes_sent += count as u64;
        self.stats.packets_sent += self.output.advance(count);
        self.activity.handle_written(now, count);
    }

    pub fn handle_dial_failed(
        &mut self,
        cx: &mut Context,
        requests: &mut Requests,
        failure: &CloseReason,
    ) {
        if let (Stage::Dialling, Some(dialler)) = (self.stage, &mut self.dialler) {
            dialler.handle_failed();
            self.dial_next(cx, requests, failure);
        }
    }

    /// `failure` is why the address before did not work.
    fn dial_next(&mut self, cx: &mut Context, requests: &mut Requests, failure: &CloseReason) {
        match self.dialler.as_mut().and_then(|dialler| dialler.next_step(cx.now)) {
            Some((address, deadline)) => {
                (self.stage, self.deadline) = (Stage::Dialling, deadline);
                requests.extend(address.map(|address| (self.peer, Request::Dial(address))));
            }
            None => self.close(cx, failure),
        }
    }

    /// Asks for what is due. Returns when to call again, or `None` once the connection is over.
    pub fn poll(
        &mut self,
        cx: &mut Context,
        requests: &mut Requests,
        is_shutting_down: bool,
    ) -> Option<Time> {
        if cx.now >= self.deadline {
            self.handle_deadline(cx, requests);
        }
        self.finish_sending(requests);
        let drain_deadline = self.finish_draining(cx, requests);
        if let (Stage::Lingering, Some(drain), true) =
            (self.stage, &self.draining, is_shutting_down)
        {
            let settled_at = self.activity.settled_at(cx.config.linger);
            return Some(drain.limit.min(settled_at)).filter(|&deadline| cx.now < deadline);
        }
        self.check_backlog(cx);
        match self.stage {
            Stage::Over => return None,
            Stage::Lingering | Stage::Requested(_) => return Some(self.deadline),
            Stage::Open => requests.push_back((self.peer, Request::Serve)),
            _ => {}
        }
        self.rates.update(cx.now, &mut self.stats);
        if self.trimmer.is_due(cx.now) {
            self.output.trim();
            self.splitter.trim();
        }
        let (sending, receiving) = self.holding();
        cx.notices.push(Notice::Holding { peer: self.peer, sending, receiving });
        Some(self.deadline.min(drain_deadline))
    }

    fn handle_deadline(&mut self, cx: &mut Context, requests: &mut Requests) {
        match self.stage {
            Stage::Resolving => self.close(cx, &Reason::NameNotResolved.into()),
            Stage::Dialling => self.dial_next(cx, requests, &Reason::NoAnswer.into()),
            _ => self.close(cx, &Reason::Closed.into()),
        }
    }

    /// Does the half-close that the game has asked for. The connection ends with its second direction.
    fn finish_sending(&mut self, requests: &mut Requests) {
        if self.sending != Sending::Open && self.has_input_ended {
            Drain::begin(&mut self.draining, Reason::ClosedByPeer.into(), Time::NEVER);
        } else if (self.stage, self.sending) == (Stage::Open, Sending::Finishing)
            && self.output.is_empty()
        {
            self.sending = Sending::Finished;
            requests.push_back((self.peer, Request::Finish));
        }
    }

    /// Ends a draining connection that is done or out of time. Returns the drain's deadline.
    fn finish_draining(&mut self, cx: &mut Context, requests: &mut Requests) -> Time {
        let has_ended = self.has_ended();
        let Some(drain) = self.draining.as_mut().filter(|_| !has_ended) else {
            return Time::NEVER;
        };
        let (is_open, is_done) = (self.stage == Stage::Open, self.output.is_empty());
        // Every write is progress, and so is getting connected.
        drain.handle_unconfirmed(cx.now, self.stats.bytes_sent as usize + usize::from(is_open));
        let (deadline, limit) = (drain.deadline(), drain.limit);
        if let Some(close) = drain.outcome(cx.now, is_done, is_done) {
            self.close(cx, &close);
            if is_open && is_done && !self.has_input_ended {
                (self.stage, self.deadline) = (Stage::Lingering, limit);
                requests.push_back((self.peer, Request::Finish));
            }
        }
        deadline
    }

    fn holding(&self) -> (usize, usize) {
        (self.output.held_bytes(), self.splitter.held_bytes() + self.backlog.unpolled().bytes)
    }

    pub fn stats(&mut self, now: Time) -> Stats {
        self.rates.update(now, &mut self.stats);
        let (sending, receiving) = (self.output.frame_bytes(), self.holding().1);
        let peers = (self.stage == Stage::Open).into();
        Stats {
            peers,
            send_queue_bytes: sending as u64,
            receive_queue_bytes: receiving as u64,
            ..self.stats
        }
    }
}

pub fn is_turn_full(cx: &Context) -> bool {
    cx.events.size() as u64 > cx.config.memory_limit / 8
}

pub fn describe(cx: &Context, address: SocketAddr) -> PeerInfo {
    PeerInfo { address: Some(address), ..PeerInfo::new(&cx.config) }
}
