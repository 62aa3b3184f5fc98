//! Finds a limit that drops packets and queues none: a token bucket, or a very short queue.
//!
//! Like BBR's long-term bandwidth, it takes two lossy intervals in a row, and then caps the pace at what
//! was delivered. Random loss looks the same, so the cap is an experiment: it stays only if the loss falls.

use std::time::Duration;

use super::float;
use crate::base::time::{Time, millis};
use crate::native::session::recovery::SentPacket;

/// An interval has at least this many packets, and lasts this long and a round trip.
const INTERVAL_PACKETS: u32 = 48;
const INTERVAL: Duration = millis(200);
/// The rest of a longer run of losses may be an outage, and does not count.
const LONGEST_RUN: u32 = 3;
/// The loss, over the link's own, that raises the suspicion, and that renews the cap.
const SUSPICIOUS_LOSS: f32 = 0.1;
const RENEWING_LOSS: f32 = 0.03;
/// Up to this much loss is taken for the link's own without an experiment.
const USUAL_LOSS: f32 = 0.05;
/// The cap leaves the bucket something to refill with.
const HEADROOM: f32 = 0.95;
/// Bytes per second. A game that sends less is not worth an experiment, which would delay its
/// messages, unless it loses this many packets and they are large.
const LIGHT_TRAFFIC: f32 = 32_000.0;
const CRIPPLING_LOSS: f32 = 0.3;
const SMALL_PACKET: f32 = 450.0;
/// It is far below what a throttled phone gets.
const LOWEST_CAP: f32 = 4000.0;
/// An experiment succeeds if it leaves at most this share of the loss, and is repeated at twice that.
const CURED: f32 = 1.0 / 3.0;
/// The cap then rises by this share, and by half as much again each time, until it is gone.
const FIRST_STEP: f32 = 0.1;
/// The same for a cap that has had to be renewed, and so was no false alarm.
const CAUTIOUS_STEP: f32 = 0.005;

#[derive(Clone, Copy, Debug)]
enum State {
    Clear,
    Suspected,
    Testing { loss: f32 },
    Found { step: f32 },
}

/// What became of the packets sent since `started_at`.
#[derive(Debug, Default)]
struct Interval {
    started_at: Time,
    last_sent_at: Time,
    /// The time that they took to send, without the pauses.
    length: Duration,
    packets: u32,
    lost: u32,
    run: u32,
    sent_bytes: f32,
    delivered_bytes: f32,
}

impl Interval {
    fn new(started_at: Time) -> Self {
        Self { started_at, last_sent_at: started_at, ..Self::default() }
    }
}

#[derive(Debug)]
pub struct Policer {
    state: State,
    interval: Interval,
    /// Bytes per second, or infinity.
    pub ceiling: f32,
    /// The loss that sending less does not cure.
    pub background_loss: f32,
}

impl Policer {
    pub fn new(now: Time) -> Self {
        let interval = Interval::new(now);
        Self { state: State::Clear, interval, ceiling: f32::INFINITY, background_loss: 0.0 }
    }

    pub fn is_capping(&self) -> bool {
        self.ceiling.is_finite()
    }

    pub fn is_found(&self) -> bool {
        matches!(self.state, State::Found { .. })
    }

    /// The losses so far had another cause, such as a queue, whose delay will set the rate.
    pub fn dismiss(&mut self, now: Time) {
        *self = Self { background_loss: self.background_loss, ..Self::new(now) };
    }

    /// Takes the packets' fates in the order of sending.
    #[inline]
    pub fn handle_outcome(&mut self, now: Time, packet: &SentPacket, is_lost: bool, rtt: Duration) {
        let &SentPacket { sent_at, size, has_copies, .. } = packet;
        if self.interval.packets >= INTERVAL_PACKETS && self.interval.length >= INTERVAL.max(rtt) {
            self.finish_interval(now);
        }
        let interval = &mut self.interval;
        interval.run = if is_lost { interval.run.saturating_add(1) } else { 0 };
        if sent_at >= interval.started_at && interval.run <= LONGEST_RUN {
            interval.length += (sent_at - interval.last_sent_at).min(INTERVAL);
            interval.last_sent_at = sent_at;
            interval.packets += 1;
            interval.lost += u32::from(is_lost);
            // Copies yield by themselves, and must not make a light game look worth capping.
            interval.sent_bytes += if has_copies { 0.0 } else { size.into() };
            interval.delivered_bytes += if is_lost { 0.0 } else { size.into() };
        }
    }

    fn finish_interval(&mut self, now: Time) {
        let Interval { last_sent_at, length, packets, lost, sent_bytes, delivered_bytes, .. } =
            self.interval;
        let (loss, background) = (lost as f32 / packets as f32, self.background_loss);
        // Two standard deviations are chance.
        let excess = loss - background - 2.0 * (background / packets as f32).sqrt();
        let delivery_rate = delivered_bytes / float(length);
        let cap = (delivery_rate / (1.0 - background) * HEADROOM).max(LOWEST_CAP);
        let is_light = sent_bytes < LIGHT_TRAFFIC * float(length)
            && (loss < CRIPPLING_LOSS || sent_bytes < packets as f32 * SMALL_PACKET);
        let is_suspicious = excess > SUSPICIOUS_LOSS && !is_light;
        // One renewal may fail because the bucket's savings were taken for its rate.
        let has_failed_twice = loss > SUSPICIOUS_LOSS && background > USUAL_LOSS;
        let is_uncured = matches!(self.state, State::Testing { .. }) || has_failed_twice;
        let ceiling = self.ceiling;
        (self.state, self.ceiling) = match self.state {
            State::Clear if is_suspicious => (State::Suspected, f32::INFINITY),
            State::Suspected if is_suspicious => (State::Testing { loss }, cap),
            State::Testing { loss: before } if loss < before * CURED => {
                (State::Found { step: FIRST_STEP }, ceiling)
            }
            State::Testing { loss: before } if loss < before * 2.0 * CURED => {
                (State::Testing { loss }, cap.min(ceiling))
            }
            // Sending less has not cured it, so it is the link's own.
            State::Testing { .. } | State::Found { step: CAUTIOUS_STEP } if is_uncured => {
                self.background_loss = loss;
                (State::Clear, f32::INFINITY)
            }
            State::Found { step } if excess > RENEWING_LOSS => {
                if step == CAUTIOUS_STEP {
                    self.background_loss = background.midpoint(loss);
                }
                (State::Found { step: CAUTIOUS_STEP }, cap.min(ceiling))
            }
            state => {
                self.background_loss += (loss.min(background.max(USUAL_LOSS)) - background) / 4.0;
                match state {
                    State::Found { step } if step < 1.0 => {
                        (State::Found { step: step * 1.5 }, ceiling * (1.0 + step))
                    }
                    _ => (State::Clear, f32::INFINITY),
                }
            }
        };
        // Only what is sent under a lower cap can test it.
        let started_at = if self.ceiling < ceiling { now } else { last_sent_at };
        self.interval = Interval::new(started_at);
    }
}
