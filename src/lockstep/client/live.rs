//! A client of a room on a server.

use std::time::Duration;

use prost::Message as _;

use super::playout::Playout;
use super::uplink::Uplink;
use crate::base::event::EventKind;
use crate::base::message::Delivery;
use crate::base::peer::PeerId;
use crate::base::reason::Reason;
use crate::base::time::{Time, millis};
use crate::base::wire::Notice;
use crate::lockstep::bulk::{Bulky, split_counted};
use crate::lockstep::info::MatchInfo;
use crate::lockstep::outlet::Outlet;
use crate::lockstep::room::{CATCH_UP_WINDOW, MESSAGES_PER_TICK};
use crate::lockstep::schema::{self, Down, Up};
use crate::lockstep::settings::{LatePolicy, MatchSettings};

/// Covers the timers and threads of both ends.
const HOST_MARGIN: Duration = millis(5);
/// More input than this is a backlog, whose copies would crowd a link that is in trouble already.
const LARGEST_COPIED: usize = 256;
/// Inputs have confirmations of their own, so on a clean link only some packets need an ack.
const MESSAGES_PER_MEASUREMENT: u8 = 4;
/// Frames that will be sent again are not kept beyond this.
const MAX_SPARE_AHEAD: usize = 4 * CATCH_UP_WINDOW;
/// A window of the smallest frames, as they are held in memory, with room to spare.
const MAX_AHEAD: usize = 128 * CATCH_UP_WINDOW;

/// A game whose queue of frames is full is told of this many drops and desyncs, and no more.
const MAX_UNPOLLED_REPORTS: usize = 1 << 16;

pub struct Live {
    unpolled_reports: usize,
    peer: PeerId,
    pub playout: Playout,
    uplink: Uplink,
    /// The rules, and when the match began on the server's clock.
    clock: Option<(MatchSettings, Time)>,
    send_at: Time,
    /// How often the newest input has been sent.
    times_sent: usize,
    unmeasured_messages: u8,
    /// When the messages sent so far have been paid for, at the rate that the server allows.
    settled_at: Time,
    reported: Option<(Option<u32>, u32)>,
}

impl Live {
    pub fn new(peer: PeerId, synced: u32) -> Self {
        let (playout, uplink) = (Playout::new(peer, synced), Uplink::default());
        Self {
            peer,
            playout,
            uplink,
            clock: None,
            send_at: Time::NEVER,
            times_sent: 0,
            unmeasured_messages: 0,
            settled_at: Time::START,
            reported: None,
            unpolled_reports: 0,
        }
    }

    pub fn handle_message(
        &mut self,
        out: &mut Outlet<'_>,
        (message, event): &mut (Down, schema::FrameEvent),
        delivery: Delivery,
        data: &[u8],
    ) -> Result<(), Reason> {
        message.refill(data).ok_or(Reason::ProtocolError)?;
        if let Some(start) = message.start.take() {
            let started_at = Time::START + Duration::from_micros(start.started_at_us);
            self.clock = Some((self.playout.start(out.cx, start, false)?, started_at));
        }
        self.take_frames(out, delivery, message, event)?;
        if !self.uplink.handle_taken(message.inputs_taken) {
            return Err(Reason::ProtocolError);
        }
        self.uplink.forget_checksums(message.checked_frame);
        message.end.into_iter().for_each(|end| self.playout.set_end(end));
        self.playout.advance(out.cx)?;
        // The game may see the start, and send an input, before the next poll.
        self.report_inputs(out);

        let reports = message.dropped_inputs.len() + message.desync.iter().len();
        self.unpolled_reports =
            if self.playout.has_room(out.cx) { reports } else { self.unpolled_reports + reports };
        if let Some(info) =
            self.playout.info.as_ref().filter(|_| self.unpolled_reports <= MAX_UNPOLLED_REPORTS)
        {
            for &number in &message.dropped_inputs {
                out.cx.events.push_state(EventKind::InputDropped, self.peer, number);
            }
            if let Some(schema::Desync { frame, seats }) = message.desync {
                MatchInfo { frame, seats, ..info.clone() }.report(
                    &mut out.cx.events,
                    EventKind::Desync,
                    self.peer,
                );
            }
        }
        if !message.frames.is_empty() || message.newest_frame > self.playout.synced {
            self.send_at = self.send_at.min(out.cx.now + self.ack_hold(out));
        }
        Ok(())
    }

    fn take_frames(
        &mut self,
        out: &mut Outlet<'_>,
        delivery: Delivery,
        message: &Down,
        event: &mut schema::FrameEvent,
    ) -> Result<(), Reason> {
        let (first, frames, newest) =
            (message.first_frame, &message.frames[..], message.newest_frame);
        let mut rest = frames;
        let count = std::iter::from_fn(|| split_counted(&mut rest)).count() as u32;
        let after_last =
            first.checked_add(count).filter(|_| rest.is_empty()).ok_or(Reason::ProtocolError)?;
        self.playout.newest = self.playout.newest.max(newest).max(after_last.saturating_sub(1));

        let mut rest = frames;
        for (number, bytes) in
            (first..after_last).zip(std::iter::from_fn(|| split_counted(&mut rest)))
        {
            let is_spare = !delivery.is_reliable() && number != self.playout.synced + 1;
            if self.playout.wants(number)
                && !(is_spare && self.playout.ahead_bytes > MAX_SPARE_AHEAD)
            {
                event.frame.get_or_insert_default().refill(bytes).ok_or(Reason::ProtocolError)?;
                self.playout.push(out.cx, number, event)?;
            }
        }
        if self.playout.ahead_bytes > MAX_AHEAD { Err(Reason::ProtocolError) } else { Ok(()) }
    }

    /// The round trip, and what it may be exceeded by.
    fn timing(&self, out: &mut Outlet<'_>) -> (Duration, Duration) {
        let (rtt, deviation) = out.wire.peer_timing(self.peer).unwrap_or_default();
        (rtt, HOST_MARGIN + deviation * 3)
    }

    /// The server acts only at its ticks, so a confirmation can wait for an input to travel with,
    /// as long as it still makes the same tick.
    fn ack_hold(&self, out: &mut Outlet<'_>) -> Duration {
        let Some((MatchSettings { tick, .. }, _)) = self.clock else { return Duration::MAX };
        let (rtt, margin) = self.timing(out);
        tick - Duration::from_nanos((rtt + margin).as_nanos() as u64 % tick.as_nanos() as u64)
    }

    pub fn push_input(&mut self, out: &mut Outlet<'_>, data: &[u8]) {
        let Some((settings, started_at)) = self.clock.filter(|_| !self.playout.has_ended) else {
            return;
        };
        let target = (settings.late_policy == LatePolicy::Drop).then(|| {
            let (rtt, margin) = self.timing(out);
            let server_now = out.wire.peer_clock(out.cx.now, self.peer).unwrap_or(started_at);
            let arrival = server_now + (rtt / 2 + margin) - started_at;
            let earliest = u32::try_from(arrival.as_nanos() / settings.tick.as_nanos() + 1)
                .unwrap_or(u32::MAX);
            self.uplink.aim(earliest, settings.max_inputs_per_frame)
        });
        self.uplink.push_input(target, data);
        (self.send_at, self.times_sent) = (out.cx.now, 0);
    }

    /// It leaves with the next input or confirmation.
    pub fn push_checksum(&mut self, now: Time, frame: u32, checksum: u64) {
        if let Some((settings, _)) =
            self.clock.filter(|_| self.is_seated() && frame <= self.playout.synced)
        {
            self.uplink.push_checksum(frame, checksum, self.playout.newest);
            self.send_at = self.send_at.min(now + settings.tick);
        }
    }

    fn is_seated(&self) -> bool {
        self.playout.info.as_ref().is_some_and(|info| info.seat.is_some())
    }

    /// Tells the runtime which inputs to accept, when that has changed.
    fn report_inputs(&mut self, out: &mut Outlet<'_>) {
        let Some((MatchSettings { max_input_size, .. }, _)) = self.clock else { return };
        let max_size = (self.is_seated() && !self.playout.has_ended).then_some(max_input_size);
        let state = (max_size, self.uplink.inputs_taken);
        if self.reported.replace(state) != Some(state) {
            out.cx.notices.push(Notice::Inputs { peer: self.peer, max_size, taken: state.1 });
        }
    }

    /// Sends what is due, and returns when to call again. `message` is only a buffer.
    pub fn poll(&mut self, out: &mut Outlet<'_>, message: &mut Up) -> Result<Time, Reason> {
        self.playout.advance(out.cx)?;
        self.report_inputs(out);
        let Some((MatchSettings { tick, late_policy, .. }, _)) = self.clock else {
            return Ok(Time::NEVER);
        };

        let now = out.cx.now;
        let spacing = tick / (MESSAGES_PER_TICK / 2);
        if now < self.send_at {
            return Ok(self.send_at);
        } else if self.settled_at - now > tick / 2 {
            return Ok(now + spacing);
        }
        self.settled_at = self.settled_at.max(now) + spacing;
        message.clear();
        message.synced_frame = self.playout.synced;
        self.uplink.write(message, out.budget());
        let copies = out.wire.peer_copies(out.cx, self.peer);
        // Copies follow the measured loss, and an input that must not be late the round trip.
        let measures =
            self.unmeasured_messages == 0 || copies.is_some() || late_policy == LatePolicy::Drop;
        self.unmeasured_messages = (self.unmeasured_messages + 1) % MESSAGES_PER_MEASUREMENT;
        out.send_once(self.peer, message, measures);
        self.times_sent = self.times_sent.saturating_add(1);
        let is_worth_copies =
            !message.input_sizes.is_empty() && message.input_data.len() <= LARGEST_COPIED;
        self.send_at = match copies {
            _ if self.uplink.is_empty() => Time::NEVER,
            Some((copies, gap)) if self.times_sent <= copies && is_worth_copies => {
                now + gap.max(spacing)
            }
            // Usually the next frame brings a confirmation before this.
            _ => now + tick * 3 / 2,
        };
        Ok(self.send_at)
    }
}
