//! How often to send small reliable messages again before anything is known to be lost.
//!
//! Sending goes in rounds, and each round repeats what the last few brought. A round starts when
//! there is data to send, so that copies share its packet, or when none has come for a while.

use std::time::Duration;

use super::loss_pattern::LossPattern;
use super::rtt::Rtt;
use crate::base::config::Redundancy as Mode;
use crate::base::time::{Time, millis, seconds};
use crate::native::packet::AckHold;

pub const MAX_COPIES: usize = 4;
const FEWEST_WHEN_ALWAYS: usize = 2;
/// The share of messages that may be left to wait for a resend.
const STALL_BUDGET: f32 = 0.004;
/// Losses come in clumps, so rounds that were closer would share their fate.
const SHORTEST_SPACING: Duration = millis(4);
const LONGEST_SPACING: Duration = millis(10);
/// Copies wait for the game's next send if it sends at least this often.
const LONGEST_RIDE: Duration = millis(35);
const COPY_BYTES_PER_SECOND: f64 = 128_000.0;
const MAX_ROUND_BYTES: usize = 4800;
/// After this long without a loss there is nothing left to watch for.
const MEMORY: Duration = millis(30_000);

/// The lowest round trip of this long, and of this many samples, shows a queue that stays.
const QUEUE_WATCH: Duration = millis(200);
const QUEUE_SAMPLES: u8 = 8;
const SMALLEST_QUEUE: Duration = millis(20);
/// A link that drops what exceeds its rate, and queues nothing, shows only by this much loss.
const OVERFLOW_LOSS: f32 = 0.3;
const OVERFLOW_COPIES: usize = 2;
const FIRST_RESPITE: Duration = millis(4000);
const LONGEST_RESPITE: Duration = millis(32_000);

/// What the lanes are to repeat.
#[derive(Clone, Copy, Debug)]
pub struct Round {
    /// The data of this many rounds before.
    pub copies: usize,
    pub bytes: usize,
    /// A lane that misses an ack may repeat all that is unacknowledged.
    pub trusts_lateness: bool,
}

#[derive(Debug)]
pub struct Redundancy {
    pub pattern: LossPattern,
    /// The usual time between the game's sends.
    interval: Duration,
    data_at: Time,
    round_at: Time,
    /// How many bytes of copies may still be sent. It refills with time.
    pub allowance: usize,
    /// The usual time between the peer's acks.
    ack_interval: Duration,
    ack_at: Time,
    /// Lowered while the copies seem to be what fills the link.
    ceiling: usize,
    raise_at: Time,
    respite: Duration,
    lowest_rtt: Duration,
    watched_samples: u8,
    watch_ends_at: Time,
}

impl Redundancy {
    pub fn new(now: Time) -> Self {
        Self {
            pattern: LossPattern::new(now),
            interval: millis(16),
            data_at: now,
            round_at: Time::START,
            allowance: 0,
            ack_interval: AckHold::Short.duration(),
            ack_at: now,
            ceiling: MAX_COPIES,
            raise_at: Time::NEVER,
            respite: FIRST_RESPITE,
            lowest_rtt: Duration::MAX,
            watched_samples: 0,
            watch_ends_at: now + QUEUE_WATCH,
        }
    }

    pub fn has_faded(&self, now: Time) -> bool {
        now - self.pattern.last_loss_at >= MEMORY
    }

    /// The fewest that keep stalls within their budget. A message whose every copy is lost holds
    /// up all that follow it until it has been resent.
    pub fn copies(&self, mode: Mode, rtt: &Rtt) -> usize {
        let repair_time = rtt.smoothed + AckHold::Short.duration();
        let held_up = (seconds(repair_time) / seconds(self.interval)).max(1.0) as f32;
        let loss = self.pattern.mendable();
        let stalls = std::iter::successors(Some(loss * held_up), |stalls| Some(stalls * loss));
        let needed = stalls.take(MAX_COPIES).take_while(|&stalls| stalls > STALL_BUDGET).count();
        needed.max(if mode == Mode::Always { FEWEST_WHEN_ALWAYS } else { 0 }).min(self.ceiling)
    }

    /// How far apart to send copies that have no other data to travel with.
    pub fn spacing(rtt: &Rtt) -> Duration {
        (rtt.smoothed / 4).clamp(SHORTEST_SPACING, LONGEST_SPACING)
    }

    /// How long an ack may be held before it counts as late. Where no copies cover a loss, it pays
    /// to take one missing ack for an outage.
    pub fn expected_hold(&self) -> Duration {
        if self.pattern.is_mostly_outages() { self.ack_interval } else { Duration::MAX }
    }

    /// Whether an ack is worth a packet of its own, to learn of a loss sooner.
    pub fn wants_prompt_acks(&self) -> bool {
        self.pattern.is_mostly_outages() || self.interval > AckHold::Short.duration()
    }

    /// When a round is due even without data.
    pub fn poll_deadline(&self, rtt: &Rtt) -> Time {
        let next_send = self.data_at + self.interval * 3 / 2;
        let can_ride = self.interval <= LONGEST_RIDE.min(rtt.smoothed / 2);
        (self.round_at + Self::spacing(rtt)).max(if can_ride { next_send } else { Time::START })
    }

    /// Starts a round if one is due, and returns how many bytes it may repeat.
    pub fn poll_round(&mut self, now: Time, rtt: &Rtt, has_fresh_data: bool) -> Option<usize> {
        let gap = now - self.data_at;
        if has_fresh_data && gap >= SHORTEST_SPACING {
            (self.interval, self.data_at) = ((self.interval * 7 + gap.min(millis(500))) / 8, now);
        }
        let elapsed = now - self.round_at;
        let is_due = if has_fresh_data {
            elapsed >= SHORTEST_SPACING
        } else {
            now >= self.poll_deadline(rtt)
        };
        is_due.then(|| {
            self.round_at = now;
            let earned = (seconds(elapsed) * COPY_BYTES_PER_SECOND) as usize;
            self.allowance = self.allowance.saturating_add(earned).min(MAX_ROUND_BYTES);
            // Savings are for the quick rounds after a send. Steady traffic must not burst on them.
            if has_fresh_data { self.allowance.min(earned) } else { self.allowance }
        })
    }

    /// Backs off when the link fills, and tries more again after ever longer respites.
    pub fn handle_rtt_sample(&mut self, now: Time, rtt: &Rtt) {
        let gap = (now - self.ack_at).min(AckHold::Short.duration());
        (self.ack_interval, self.ack_at) = ((self.ack_interval * 7 + gap) / 8, now);
        self.lowest_rtt = self.lowest_rtt.min(rtt.latest);
        self.watched_samples = self.watched_samples.saturating_add(1);
        if now < self.watch_ends_at || self.watched_samples < QUEUE_SAMPLES {
            return;
        }
        let lowest = std::mem::replace(&mut self.lowest_rtt, Duration::MAX);
        (self.watch_ends_at, self.watched_samples) = (now + QUEUE_WATCH, 0);
        if is_queued(lowest, rtt) {
            self.back_off(now, 0);
        } else if self.pattern.total() > OVERFLOW_LOSS && self.ceiling >= OVERFLOW_COPIES {
            self.back_off(now, OVERFLOW_COPIES);
        } else if now >= self.raise_at {
            self.ceiling += 1;
            (self.raise_at, self.respite) = match self.ceiling {
                MAX_COPIES => (Time::NEVER, FIRST_RESPITE),
                // An attempt that does no harm is soon followed by the next.
                _ => (now + FIRST_RESPITE / 2, self.respite),
            };
        }
    }

    /// Whether a queue has lately stayed, which copies and repair would only lengthen.
    pub fn has_backed_off(&self) -> bool {
        self.ceiling == 0
    }

    fn back_off(&mut self, now: Time, ceiling: usize) {
        if ceiling < self.ceiling {
            if self.raise_at != Time::NEVER {
                self.respite = (self.respite * 2).min(LONGEST_RESPITE);
            }
            (self.ceiling, self.raise_at) = (ceiling, now + self.respite);
        }
    }

    /// On a link that may be full, an ack is late because of the queue, which repeating all that is
    /// unacknowledged would only lengthen.
    pub fn trusts_lateness(&self, rtt: &Rtt) -> bool {
        self.ceiling >= OVERFLOW_COPIES && !is_queued(rtt.latest, rtt)
    }
}

fn is_queued(round_trip: Duration, rtt: &Rtt) -> bool {
    let tolerated = SMALLEST_QUEUE.max(rtt.minimum() / 4) + rtt.deviation.min(SMALLEST_QUEUE);
    round_trip > rtt.minimum() + tolerated
}
