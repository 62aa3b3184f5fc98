//! When a connection sends, and what goes into each packet.

use std::time::Duration;

use super::{Client, Connection, Ending, Punch, Stage, outcome_handler};

use crate::base::IS_BROWSER;
use crate::base::admission::MAX_GUEST_MEMORY;
use crate::base::message::Message;
use crate::base::reason::{CloseReason, Reason};
use crate::base::report::Report;
use crate::base::time::{Time, millis};
use crate::base::wire::{Context, Notice, QueueUse};
use crate::native::frame;
use crate::native::outgoing::{Body, Clearance, Outgoing};
use crate::native::packet::AckHold;
use crate::native::session::{Liveness, SentFrame, Session};

/// One segmentation-offload send. Then the other connections get their turn.
const PACKETS_PER_VISIT: usize = 54;
/// What a packet usually holds besides one message.
const ALONE_OVERHEAD: usize = 56;
/// How long a closing endpoint waits at least for a peer that has answered. The path may have changed
/// since it was measured.
const LIVE_PEERS_STALL: Duration = millis(1000);
const SILENCE_TEXT: &str = "The other side is not answering. The connection may yet recover.";

impl Connection {
    /// Gives an unreliable message a packet at once if it may have one, and otherwise queues it in
    /// place of those that wait on its channel. Returns when it next needs a visit.
    pub fn send_alone(
        &mut self,
        cx: &mut Context,
        sent_frames: &mut Vec<SentFrame>,
        message: &Message,
        data: &[u8],
        measures: bool,
    ) -> Time {
        if let (Stage::Open(session), None) = (&mut self.stage, &self.ending)
            && data.len() + ALONE_OVERHEAD <= session.packet_size()
            && !self.outgoing.is_ready()
            && (session.is_settled() || session.release_time(cx.now) <= cx.now)
            && self.cap.release_time(cx) <= cx.now
        {
            // What a page has not read must all count as in flight.
            let measures = measures || session.is_page();
            if measures {
                session.prefetch_recovery();
            }
            let (mut is_sent, sent_before) = (false, self.stats.bytes_sent);
            session.send(cx.now, &mut cx.datagrams, &mut self.stats, sent_frames, |draft| {
                self.clock.write(cx.now, draft);
                is_sent = Outgoing::write_unqueued(draft, message, data);
                draft.want_ack(if measures { AckHold::Long } else { AckHold::Forever });
            });
            if is_sent {
                self.cap.handle_sent(cx, self.stats.bytes_sent - sent_before);
                self.stats.messages_sent += 1;
                session.handle_idle();
                let is_quiet = self.outgoing.is_empty() && !self.is_client;
                return if is_quiet { session.poll_deadline(&cx.config) } else { cx.now };
            }
        }
        // On a congested link, stale messages would use up what room there is.
        self.outgoing.drop_unstarted(message.channel, &mut cx.events);
        self.send(cx, message, Body::Copied(data));
        cx.now
    }

    /// When it next needs [`Connection::poll_transmit`]. After most packets only a timer has moved.
    #[inline]
    pub fn poll_deadline(&mut self, cx: &mut Context) -> Time {
        self.tidy(cx.now);
        let is_quiet = self.ending.is_none()
            && self.pauses.is_none()
            && !self.incoming.is_credit_due()
            && self.outgoing.held_bytes() == 0;
        let deadline = match &mut self.stage {
            Stage::Open(session) if is_quiet => {
                session.handle_idle();
                let client = if self.is_client { self.client.as_deref() } else { None };
                let punch = if self.is_client { self.punch.as_deref() } else { None };
                session
                    .poll_deadline(&cx.config)
                    .min(client.map_or(Time::NEVER, Client::poll_deadline))
                    .min(punch.map_or(Time::NEVER, Punch::poll_deadline))
            }
            _ => return cx.now,
        };
        let holding = (0, self.incoming.held_bytes());
        if deadline > cx.now && self.reported != Some(holding) {
            // A visit applies the limits that these are under.
            if self.peer.is_guest() || cx.is_short_of_memory() {
                return cx.now;
            }
            self.report_holding(cx, holding);
        }
        deadline
    }

    /// Sends what is due. Returns when to call again, or `None` once the connection is over.
    pub fn poll_transmit(
        &mut self,
        cx: &mut Context,
        sent_frames: &mut Vec<SentFrame>,
    ) -> Option<Time> {
        let mut deadline = Time::NEVER;
        if !self.has_ended() {
            let has_pauses = self.pauses.is_some() || cx.is_short_of_memory();
            let resume_at = if has_pauses { self.poll_pauses(cx) } else { Ok(Time::NEVER) };
            match resume_at.and_then(|resume_at| Ok(self.transmit(cx, sent_frames)?.min(resume_at)))
            {
                Ok(next) => deadline = next.min(self.finish_draining(cx)),
                Err(reason) => {
                    let close = match &self.stage {
                        Stage::Dialling(dial) => dial.explain(reason),
                        Stage::Open(_) => reason.into(),
                    };
                    self.close_in_rounds(cx, close, 1)
                }
            }
        }
        if self.has_ended() {
            return self.transmit_close(cx, sent_frames);
        }
        self.tidy(cx.now);
        let (sending, receiving) = (self.outgoing.held_bytes(), self.incoming.held_bytes());
        if self.reported != Some((sending, receiving)) {
            if self.peer.is_guest() && sending + receiving > MAX_GUEST_MEMORY {
                self.close(cx, Reason::MemoryLimit.into());
                return Some(cx.now);
            }
            self.report_holding(cx, (sending, receiving));
        }
        Some(deadline)
    }

    /// Tells send accounting.
    fn report_holding(&mut self, cx: &mut Context, (sending, receiving): (usize, usize)) {
        self.reported = Some((sending, receiving));
        cx.notices.push(Notice::Holding { peer: self.peer, sending, receiving });
        let queue_use = (sending > 0).then(|| self.outgoing.queue_use(&cx.config));
        let queue_use = queue_use.filter(|queue_use| *queue_use != QueueUse::default());
        cx.notices.extend(queue_use.map(|queue_use| Notice::Queued(self.peer, queue_use)));
    }

    #[inline]
    fn tidy(&mut self, now: Time) {
        if self.trimmer.is_due(now) {
            self.prefetch_for_tidying();
            self.rates.update(now, &mut self.stats);
            self.outgoing.trim();
            self.incoming.tidy(now, &mut self.stats);
            self.stage.session().into_iter().for_each(Session::trim);
        }
    }

    fn transmit(
        &mut self,
        cx: &mut Context,
        sent_frames: &mut Vec<SentFrame>,
    ) -> Result<Time, Reason> {
        let Self { outgoing, incoming, clock, stats, pauses, .. } = self;
        let session = match &mut self.stage {
            Stage::Dialling(dial) => return dial.poll_transmit(cx, stats),
            Stage::Open(session) => session,
        };
        self.cap.set_relayed(self.peer, session.path().is_relayed());
        match session.check_liveness(cx.now, &cx.config) {
            Liveness::Dead => return Err(Reason::Timeout),
            Liveness::Silent if self.peer.is_guest() => {}
            // A game that does not poll must not be left with ever more of these.
            Liveness::Silent if !self.is_unavailable && !cx.is_backlogged => {
                self.is_unavailable = true;
                let silence =
                    CloseReason { text: SILENCE_TEXT.to_owned(), ..Reason::Timeout.into() };
                cx.events.raise(self.peer, Report::Unavailable(Some(&silence)));
            }
            _ => {}
        }
        let client_at = match if self.is_client { self.client.as_mut() } else { None } {
            Some(client) => {
                let punch = self.punch.as_mut().filter(|_| !IS_BROWSER);
                let punch_at = punch.map_or(Time::NEVER, |it| it.poll(cx, stats, session));
                client.poll(cx, stats, session)?.min(punch_at)
            }
            None => Time::NEVER,
        };
        if session.poll_ping(cx.now, &cx.config) {
            cx.ping_stream(session.path());
        }
        let mut forced = session.handle_timeout(
            cx.now,
            &cx.config,
            outcome_handler(outgoing, incoming, &mut cx.events),
        );

        if session.probe_size(cx.now, &mut cx.datagrams, stats) {
            forced = Some(AckHold::None);
        }

        let is_redundancy_active = !outgoing.is_empty()
            && session.is_redundancy_active(cx.now, &cx.config)
            && self.cap.has_room(cx);
        if is_redundancy_active {
            session.poll_late(cx.now, outcome_handler(outgoing, incoming, &mut cx.events));
            start_round(cx, session, outgoing);
        }
        for _ in 0..PACKETS_PER_VISIT {
            stats.dropped_expired += outgoing.expire(cx.now, &cx.config, session, &mut cx.events);
            let has_data = outgoing.is_ready();
            let capped_until = if has_data { self.cap.release_time(cx) } else { Time::NEVER };
            let (release, is_express) = match capped_until > cx.now {
                true if self.cap.may_overdraw(cx)
                    && outgoing.has_backlog()
                    && outgoing.has_express() =>
                {
                    (capped_until.min(session.express_time(cx.now, outgoing.fresh_bytes())), true)
                }
                true => (capped_until, false),
                false => release_time(cx.now, session, outgoing),
            };
            if !has_data {
                session.handle_idle();
            }
            if release > cx.now
                && forced.is_none()
                && !incoming.is_credit_due()
                && !pauses.as_ref().is_some_and(|pauses| pauses.is_due())
                && !session.is_ack_due(cx.now)
            {
                let deadline = release.min(session.poll_deadline(&cx.config)).min(client_at);
                return Ok(match is_redundancy_active {
                    true => deadline.min(next_repeat(cx, session, outgoing)),
                    false => deadline,
                });
            }
            let is_probe = forced == Some(AckHold::None)
                && capped_until <= cx.now
                && !session.is_page_full(session.packet_size());
            let clearance = (release <= cx.now || is_probe).then(|| Clearance {
                prompt_bytes: session.prompt_bytes(),
                is_express: is_express && !is_probe,
                repair: session.repair_policy(&cx.config),
            });
            let (sent_before, mut dropped) = (stats.bytes_sent, 0);
            session.send(cx.now, &mut cx.datagrams, stats, sent_frames, |draft| {
                clock.write(cx.now, draft);
                incoming.write_credit(draft);
                if let Some(intake) = pauses.as_mut().and_then(|pauses| pauses.take_due()) {
                    frame::write_intake(&mut draft.writer, intake);
                }
                if let Some(clearance) = clearance {
                    dropped = outgoing.write(cx.now, draft, clearance, &mut cx.events);
                }
                draft.want_ack(forced.take().unwrap_or(AckHold::Forever));
                if self.ending.is_some() && draft.ack_hold != AckHold::Forever {
                    draft.want_ack(AckHold::None);
                }
            });
            let size = stats.bytes_sent - sent_before;
            if let Some(Clearance { is_express, .. }) = clearance {
                stats.dropped_expired += dropped;
                self.cap.handle_sent(cx, size);
                if is_express {
                    session.handle_express_sent(size as usize);
                }
            } else {
                self.cap.handle_ack_sent(cx, size);
            }
        }
        Ok(cx.now)
    }

    /// Closes a draining connection that is done or out of time. Returns when to look again.
    fn finish_draining(&mut self, cx: &mut Context) -> Time {
        let Some(Ending::Draining(drain)) = self.ending.as_deref_mut() else {
            return Time::NEVER;
        };
        let unacked = self.outgoing.unacked_reliable_bytes();
        drain.handle_unconfirmed(cx.now, unacked);
        if let Some(session) = self.stage.session() {
            drain.allow_live_peer(|| session.repair_time().max(LIVE_PEERS_STALL));
        }
        let is_undelivered = unacked > 0;
        let is_done = match self.stage {
            Stage::Open(_) if !self.is_shutting_down => self.outgoing.is_drained(),
            _ => !is_undelivered,
        };
        let Some(close) = drain.outcome(cx.now, is_done, !is_undelivered) else {
            return drain.deadline();
        };
        self.close(cx, close);
        Time::NEVER
    }
}

/// When congestion control lets data leave, and whether that is only the small messages.
fn release_time(now: Time, session: &mut Session, outgoing: &mut Outgoing) -> (Time, bool) {
    let release = session.release_time(now);
    // A policer would drop what passes the pacer, so that is worth it only to pass a backlog.
    if release > now && outgoing.has_express() && (outgoing.has_backlog() || !session.is_policed())
    {
        (release.min(session.express_time(now, outgoing.fresh_bytes())), true)
    } else {
        (release, false)
    }
}

/// Queues the copies that are due.
fn start_round(cx: &Context, session: &mut Session, outgoing: &mut Outgoing) {
    let has_fresh_data = outgoing.fresh_bytes() > 0;
    if (has_fresh_data || outgoing.has_repeats(session.copies(&cx.config).0))
        && let Some(round) = session.poll_round(cx.now, &cx.config, has_fresh_data)
    {
        session.handle_copied(outgoing.start_round(round));
    }
}

/// When an ack will be late, or copies must leave that have found no data to travel with.
fn next_repeat(cx: &Context, session: &Session, outgoing: &mut Outgoing) -> Time {
    let is_owed = outgoing.fresh_bytes() == 0 && outgoing.has_repeats(session.copies(&cx.config).0);
    session.next_late().min(if is_owed { session.next_round() } else { Time::NEVER })
}
