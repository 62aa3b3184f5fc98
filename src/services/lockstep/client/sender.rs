//! When a client's inputs, checksums and confirmations leave, and for which frames.

use std::time::Duration;

use prost::Message as _;

use super::state::{Dropped, HeldState};
use super::uplink::Uplink;
use crate::base::peer::PeerId;
use crate::base::time::{Time, millis};
use crate::lockstep::repeats::RepeatBudget;
use crate::lockstep::room::MESSAGES_PER_TICK;
use crate::lockstep::schema::Up;
use crate::lockstep::settings::{LatePolicy, MatchSettings};
use crate::services::Outlet;

/// Covers the timers and threads of both ends.
const HOST_MARGIN: Duration = millis(5);
/// More input than this is a backlog, whose copies would crowd a link that is in trouble already.
const LARGEST_COPIED: usize = 256;
/// Inputs have confirmations of their own, so on a clean link only some packets need an ack.
const MESSAGES_PER_MEASUREMENT: u8 = 4;
/// A message this small costs little more than its headers, so it never holds back the next.
const SMALL_MESSAGE: usize = 64;
/// Any link carries 32 kbit/s, so each byte above that holds back the next for at most this long.
const TIME_PER_BYTE: Duration = Duration::from_micros(250);
const LONGEST_PAUSE: Duration = millis(250);
/// An input is aimed at most this much beyond the trip on an idle path. The RTT is slow to forget a
/// stall, and no later input could be aimed at an earlier frame.
const LONGEST_ALLOWANCE: Duration = millis(300);
/// Messages a second with none of the repeat budget, and with nearly all of it.
const THROTTLED_RATES: (f32, f32) = (15.0, 60.0);
/// Held state leaves this long before it must, for a coarse timer or a copy to be in time too.
const STATE_LEAD: Duration = millis(20);

/// The sending side of a client whose match has started.
#[derive(Default)]
pub struct Sender {
    peer: PeerId,
    pub settings: MatchSettings,
    /// When the match began, on the server's clock.
    started_at: Time,
    pub uplink: Uplink,
    state: HeldState,
    /// How many inputs the server has taken and kept for a later frame.
    pub inputs_waiting: u32,
    budget: RepeatBudget,
    /// When the uplink has something to send, and when a confirmation must leave even alone.
    send_at: Time,
    confirm_at: Time,
    /// When the uplink was last sent, and how long it then pauses.
    sent_at: Time,
    pause: Duration,
    /// How often the newest input has been sent.
    times_sent: usize,
    unmeasured_messages: u8,
    /// When the messages sent so far have been paid for, at the rate that the server allows.
    settled_at: Time,
}

impl Sender {
    pub fn new(peer: PeerId, settings: MatchSettings, started_at: Time) -> Self {
        let (send_at, confirm_at) = (Time::NEVER, Time::NEVER);
        Self { peer, settings, started_at, send_at, confirm_at, ..Self::default() }
    }

    /// How many inputs and states are in no frame yet, as far as is known.
    pub fn backlog(&self) -> u32 {
        let unsent = self.uplink.unconfirmed() + u32::from(self.state.due.is_some());
        unsent.saturating_add(self.inputs_waiting)
    }

    /// The round trip, and what it may be exceeded by.
    fn timing(&self, out: &Outlet<'_>) -> (Duration, Duration) {
        let (rtt, deviation) = out.timing(self.peer).unwrap_or_default();
        (rtt, HOST_MARGIN + deviation * 3)
    }

    /// How long a message may take to the server.
    fn trip(&self, out: &Outlet<'_>) -> Duration {
        let (rtt, margin) = self.timing(out);
        (rtt / 2 + margin).min(self.budget.base_rtt() / 2 + LONGEST_ALLOWANCE)
    }

    /// How many ticks into the match a message that leaves now will have arrived.
    pub fn input_clock(&self, out: &Outlet<'_>) -> Option<f64> {
        let arrival = out.server_clock(self.peer)? + self.trip(out) - self.started_at;
        Some(arrival.div_duration_f64(self.settings.tick))
    }

    /// The first frame that an input can reach, and for how much longer that holds.
    fn reach(&self, out: &Outlet<'_>) -> (u32, Duration) {
        let tick = self.settings.tick.as_nanos();
        let server_now = out.server_clock(self.peer).unwrap_or(self.started_at);
        let wait = self.sent_at + self.pause - out.cx.now;
        let arrival = (server_now + (wait + self.trip(out)) - self.started_at).as_nanos();
        let frame = u32::try_from(arrival / tick + 1).unwrap_or(u32::MAX);
        (frame, Duration::from_nanos((tick - arrival % tick) as u64))
    }

    /// By how much the oldest input's confirmation is later than an idle path would bring it.
    fn overdue(&self, now: Time) -> Duration {
        let usual = self.budget.base_rtt() + self.settings.tick + HOST_MARGIN;
        (now - self.uplink.oldest_sent_at()).saturating_sub(usual)
    }

    /// The server acts only at its ticks, so a confirmation can wait for an input to travel with,
    /// as long as it still makes the same tick.
    pub fn confirm_soon(&mut self, out: &Outlet<'_>) {
        let ((rtt, margin), tick) = (self.timing(out), self.settings.tick);
        let hold =
            tick - Duration::from_nanos(((rtt + margin).as_nanos() % tick.as_nanos()) as u64);
        self.confirm_at = self.confirm_at.min(out.cx.now + hold);
    }

    /// False if the server claims more than it was sent.
    #[must_use]
    pub fn handle_taken(&mut self, now: Time, total: u32) -> bool {
        let is_plausible = self.uplink.handle_taken(total);
        let needed =
            if self.uplink.is_answered() { Duration::ZERO } else { self.longest_pause(now) };
        self.pause = self.pause.min(needed);
        is_plausible
    }

    /// Returns the input's number for the game, unless it was a state. The newest of those is sent again.
    pub fn handle_dropped(&mut self, out: &Outlet<'_>, number: u32) -> Option<u32> {
        match self.state.identify(number) {
            Dropped::Input(number) => return Some(number),
            Dropped::NewestState => self.schedule_state(out),
            Dropped::OutdatedState => {}
        }
        None
    }

    /// A state that is being held goes first, so that the order of the calls is kept.
    pub fn push_input(&mut self, out: &Outlet<'_>, data: &[u8]) {
        self.release_state(out);
        let target = self.aim(out);
        self.uplink.push_input(target, data);
    }

    pub fn push_state(&mut self, out: &Outlet<'_>, data: &[u8]) {
        data.clone_into(&mut self.state.data);
        self.schedule_state(out);
    }

    /// Sends an input or a state at once, for a frame that the game has chosen.
    pub fn push_aimed(&mut self, out: &Outlet<'_>, (frame, data): (u32, &[u8]), is_state: bool) {
        if is_state {
            data.clone_into(&mut self.state.data);
            self.state.due = None;
        }
        self.release_state(out);
        (self.send_at, self.times_sent) = (out.cx.now, 0);
        // A state that is sent again may have filled the frame. An input then takes the next, but a
        // state does not, as each one after it would be a frame late too.
        let quota = if is_state { u32::MAX } else { self.settings.max_inputs_per_frame };
        let target = self.uplink.aim(frame, quota);
        self.uplink.push_input(Some(target), data);
        if is_state {
            self.remember_state();
        }
    }

    /// The newest input is a state, which matters only if it can be dropped.
    fn remember_state(&mut self) {
        if self.settings.late_policy == LatePolicy::Drop {
            self.state.remember(self.uplink.inputs_taken + self.uplink.unconfirmed());
        }
    }

    /// Has the next input leave now, and returns its frame if it must name one.
    fn aim(&mut self, out: &Outlet<'_>) -> Option<u32> {
        (self.send_at, self.times_sent) = (out.cx.now, 0);
        let earliest =
            (self.settings.late_policy == LatePolicy::Drop).then(|| self.reach(out).0)?;
        Some(self.uplink.aim(earliest, self.settings.max_inputs_per_frame))
    }

    /// A frame gets one state, which leaves as late as it can, so as to be the newest.
    fn schedule_state(&mut self, out: &Outlet<'_>) {
        if self.state.due.is_none() {
            let ((frame, slack), tick) = (self.reach(out), self.settings.tick);
            let slack = if frame > self.state.last_sent.1 { slack } else { slack + tick };
            self.state.due = Some(out.cx.now + slack.saturating_sub(STATE_LEAD.min(tick / 2)));
        }
    }

    /// Sends the state if it is due. Behind a backlog it waits a tick, as it would only add to that.
    fn poll_state(&mut self, out: &Outlet<'_>) {
        let (now, tick) = (out.cx.now, self.settings.tick);
        if self.state.due.is_none_or(|due| now < due) {
            return;
        }
        let mut backlog = self.overdue(now) / 2;
        if self.settings.late_policy == LatePolicy::Next && self.inputs_waiting > 0 {
            backlog = backlog.max(tick * 2);
        }
        if now - self.state.last_sent.0 < backlog {
            self.state.due = Some(now + tick);
        } else {
            self.release_state(out);
        }
    }

    fn release_state(&mut self, out: &Outlet<'_>) {
        if self.state.due.take().is_some() {
            self.state.last_sent = (out.cx.now, self.reach(out).0);
            let target = self.aim(out);
            self.uplink.push_input(target, &self.state.data);
            self.remember_state();
        }
    }

    /// It leaves with the next input or confirmation.
    pub fn push_checksum(&mut self, now: Time, frame: u32, checksum: u64, newest: u32) {
        self.uplink.push_checksum(frame, checksum, newest);
        self.send_at = self.send_at.min(now + self.settings.tick);
    }

    /// Each message repeats all that is unconfirmed, so a path in trouble is sent fewer.
    fn longest_pause(&self, now: Time) -> Duration {
        let ((least, most), share) = (THROTTLED_RATES, self.budget.share(now));
        let throttle = if share < 1.0 { 1.0 / (least + (most - least) * share) } else { 0.0 };
        self.overdue(now).max(Duration::from_secs_f32(throttle)).min(LONGEST_PAUSE)
    }

    /// Sends what is due, and returns when to call again. `message` is only a buffer.
    pub fn poll(&mut self, out: &mut Outlet<'_>, synced: u32, message: &mut Up) -> Time {
        self.poll_state(out);
        let (now, tick) = (out.cx.now, self.settings.tick);
        let spacing = tick / (MESSAGES_PER_TICK / 2);
        if now >= self.next_message() {
            if self.settled_at - now > tick / 2 {
                return now + spacing;
            }
            self.settled_at = self.settled_at.max(now) + spacing;
            message.clear();
            message.synced_frame = synced;
            self.send(out, message, spacing);
        }
        self.next_message().min(self.state.due.unwrap_or(Time::NEVER))
    }

    fn next_message(&self) -> Time {
        self.confirm_at.min(self.send_at.max(self.sent_at + self.pause))
    }

    fn send(&mut self, out: &mut Outlet<'_>, message: &mut Up, spacing: Duration) {
        let MatchSettings { tick, late_policy, .. } = self.settings;
        let now = out.cx.now;
        self.confirm_at = Time::NEVER;
        self.budget.handle_rtt(now, self.timing(out).0);
        if now < self.sent_at + self.pause {
            return self.send_once(out, message, true);
        }
        self.uplink.write(now, message, out.budget(), self.overdue(now) > tick);
        let excess = message.encoded_len().saturating_sub(SMALL_MESSAGE);
        self.sent_at = now;
        self.pause = self.longest_pause(now).min(TIME_PER_BYTE * excess as u32);

        let copies = out.copies(self.peer);
        // Congestion control counts only what asks for an ack. Copies follow the measured loss, and
        // an input that must not be late the round trip.
        let measures = self.unmeasured_messages == 0
            || excess > 0
            || copies.is_some()
            || late_policy == LatePolicy::Drop
            || !message.input_targets.is_empty();
        self.unmeasured_messages = (self.unmeasured_messages + 1) % MESSAGES_PER_MEASUREMENT;
        self.send_once(out, message, measures);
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
    }

    fn send_once(&self, out: &mut Outlet<'_>, message: &Up, measures: bool) {
        out.send_once(out.recipient(self.peer), measures, |buffer| {
            message.encode(buffer).expect("a Vec has room for any message")
        });
    }
}
