//! How fast to send. Figures are in bytes and seconds.
//!
//! The window is what the path holds plus a small allowance that waits in the bottleneck's queue.
//! A slower flow may queue for longer, so flows that see one queue settle on one rate whatever
//! their round trips. Loss alone says little on a wireless link, and does not slow the sender.
//!
//! Now and then the sender drains its part of the queue. If the rest stays, it is either a longer
//! route or a rival that yields only to loss, which is then met on its own terms for a while.

mod round;

use std::time::Duration;

use round::{HOST_DELAY, Reading, Round};

use super::delivery_rate::Mark;
use super::rtt::Rtt;
use crate::base::time::{Time, millis, seconds};

const INITIAL_PACKETS: f32 = 32.0;
const MINIMUM_PACKETS: f32 = 4.0;
/// The bandwidth is the best sample of this many rounds.
const REMEMBERED_ROUNDS: usize = 6;
/// Above the first figure a loss may be of our own making. Above the second, with a queue, it is.
const NOTABLE_LOSS: f32 = 0.05;
const OVERFLOW_LOSS: f32 = 0.25;
/// Well within the lifetime of the lowest round trip, which a drain renews.
const DRAIN_INTERVAL: Duration = millis(3000);
/// A rival that has just backed off looks gone, so this many drains come sooner after a contest.
const WARY_DRAINS: u8 = 6;
const WARY_DRAIN_INTERVAL: Duration = millis(700);
/// What a loss leaves of the window in a contest, as in Cubic.
const BACKOFF: f32 = 0.7;
/// Packets a round. It is more than Cubic adds, to make up for the rounds spent draining.
const CONTEST_GROWTH: f32 = 2.5;
/// No jitter excuses more delay than this, or than the next share of a long round trip.
const MAX_SLACK: f32 = 0.04;
const MAX_SLACK_SHARE: f32 = 0.25;
/// A longer round says more about jitter, and the next is further off.
const USUAL_ROUND: f32 = 0.1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Phase {
    /// Doubles the rate each round until a queue forms or the bandwidth stops growing.
    Startup { flat_rounds: u8 },
    /// Keeps its allowance in the queue, and speeds up the longer that it finds none.
    Steady { empty_rounds: u8 },
    /// Sends less than the path holds, until the queue is gone or proves to be foreign.
    Drain { rounds: u8 },
    /// Grows until a loss, as its rival does. For some rounds after a change, loss is old news.
    Contest { deaf_rounds: u8 },
}

/// What one ack says about the path.
pub struct Feedback<'a> {
    pub rate: f64,
    pub mark: &'a Mark,
    pub delivered: u64,
    pub in_flight: usize,
    pub loss: f32,
}

#[derive(Debug)]
pub struct Congestion {
    packet_size: f32,
    phase: Phase,
    round: Round,
    /// The best rates of the last rounds in which the path set the pace, newest first.
    rates: [f32; REMEMBERED_ROUNDS],
    /// The rate that startup has to beat, or that a drain returns to.
    baseline: f32,
    drain_at: Time,
    wary_drains: u8,
    /// The queue of the last round, and the one that began a drain or was the peak of a contest.
    last_queue: f32,
    reference_queue: f32,
    /// The window of a sender that heeds only loss.
    contest_window: f32,
    /// The figures of the last ack.
    last_loss: f32,
    last_rtt: f32,
    jitter: f32,
    /// What was in flight and the rate that it gave, when more last brought more.
    foothold: (f32, f32),
    pub window: usize,
    /// Bytes per second.
    pub pacing_rate: f64,
}

fn float(span: Duration) -> f32 {
    seconds(span) as f32
}

fn max_slack(rtt: &Rtt) -> f32 {
    MAX_SLACK.max(float(rtt.minimum()) * MAX_SLACK_SHARE)
}

impl Congestion {
    pub fn new(now: Time, packet_size: usize, rtt: &Rtt) -> Self {
        let mut congestion = Self {
            packet_size: packet_size as f32,
            phase: Phase::Startup { flat_rounds: 0 },
            round: Round::new(now, 0),
            rates: [0.0; REMEMBERED_ROUNDS],
            baseline: 0.0,
            drain_at: now,
            wary_drains: 0,
            last_queue: 0.0,
            reference_queue: 0.0,
            contest_window: 0.0,
            last_loss: 0.0,
            last_rtt: float(rtt.latest),
            jitter: 0.0,
            foothold: (0.0, 0.0),
            window: INITIAL_PACKETS as usize * packet_size,
            pacing_rate: 0.0,
        };
        congestion.set_limits(rtt);
        congestion
    }

    /// Bytes per second.
    pub fn bandwidth(&self) -> f64 {
        self.best_rate().into()
    }

    fn best_rate(&self) -> f32 {
        self.rates.into_iter().fold(self.round.best_rate, f32::max)
    }

    pub fn handle_feedback(&mut self, now: Time, rtt: &mut Rtt, feedback: &Feedback<'_>) {
        let latest = float(rtt.latest);
        self.round.handle_sample(feedback, latest, self.last_rtt);
        self.round.has_loss |= feedback.loss > self.last_loss;
        (self.last_rtt, self.last_loss) = (latest, feedback.loss);
        if self.round.is_over(now, feedback) {
            let round = std::mem::replace(&mut self.round, Round::new(now, feedback.delivered));
            self.finish_round(now, &round, rtt, feedback);
        }
        self.set_limits(rtt);
    }

    fn set_limits(&mut self, rtt: &Rtt) {
        let smoothed = float(rtt.smoothed);
        if self.last_loss > 2.0 * OVERFLOW_LOSS && smoothed > float(rtt.minimum()) + max_slack(rtt)
        {
            // Lost packets leave the window as fast as delivered ones, so only the pace can hold.
            self.pacing_rate = f64::from(self.best_rate().max(self.packet_size / smoothed));
            return;
        }
        if !matches!(self.phase, Phase::Startup { .. }) {
            self.pacing_rate = f64::from(1.15 * self.window as f32 / smoothed.max(1e-4));
            return;
        }
        let (rate, base) = (self.best_rate(), float(rtt.minimum()) + HOST_DELAY);
        // Waiting for the round's end to notice a queue would double it.
        if self.last_rtt <= base * 1.125 + self.slack(rtt) {
            self.window = self.window.max((2.0 * (rate * base + self.packet_size)) as usize);
        }
        let first_rate = INITIAL_PACKETS * self.packet_size / (smoothed + HOST_DELAY);
        self.pacing_rate = f64::from(2.5 * rate.max(first_rate));
    }

    /// How much delay jitter can explain. Steps of a packet's own length are not jitter.
    fn slack(&self, rtt: &Rtt) -> f32 {
        let packet_time = self.packet_size / self.best_rate().max(1.0);
        (4.5 * self.jitter - 0.004 - packet_time).max(0.0).min(max_slack(rtt))
    }

    fn finish_round(&mut self, now: Time, round: &Round, rtt: &mut Rtt, feedback: &Feedback<'_>) {
        // It rises slowly, so that only lasting jitter counts.
        let change = round.jitter() - self.jitter;
        let length = (float(rtt.minimum()) / USUAL_ROUND).clamp(1.0, 8.0);
        self.jitter +=
            if change < 0.0 { change / 2.0 } else { change.min(0.008 * length) * length / 8.0 };
        let mut path = round.read(float(rtt.minimum()), self.slack(rtt), self.packet_size);
        // Unreliable data can overflow a short queue without ever filling the window.
        let is_delayed = path.queue > path.target.max(path.base * MAX_SLACK_SHARE)
            || round.lowest_rtt > float(rtt.minimum()) + max_slack(rtt);
        let is_overflowing = is_delayed
            && feedback.loss > OVERFLOW_LOSS
            && feedback.in_flight as f32 > MINIMUM_PACKETS * self.packet_size;
        if !round.was_path_limited && !is_overflowing {
            return self.finish_light_round(round, &path);
        }
        self.rates.rotate_right(1);
        self.rates[0] = round.best_rate;

        let is_saturated = self.is_saturated(round, feedback.loss) || is_overflowing;
        if is_saturated || matches!(self.phase, Phase::Startup { .. }) {
            // Packets that a full queue drops were in flight, but the path does not hold them.
            path.rate = path.rate.min(round.best_rate);
        }
        if round.has_loss && feedback.loss > OVERFLOW_LOSS && !path.is_empty() {
            self.contest_window = self.contest_window.min(round.best_rate * round.lowest_rtt);
            self.baseline = self.baseline.min(round.best_rate);
        }
        let window = match self.phase {
            Phase::Startup { .. } if is_overflowing => self.start_drain(&path),
            Phase::Startup { flat_rounds } => self.start_up(flat_rounds, &path),
            Phase::Steady { empty_rounds } => self.hold(now, empty_rounds, &path, is_saturated),
            Phase::Drain { .. } | Phase::Contest { .. } if path.is_empty() => {
                self.resume(now, &path)
            }
            Phase::Drain { .. } if self.has_drained(&path) => self.resume(now, &path),
            Phase::Drain { rounds: 1.. } if self.is_route_longer(&path) => {
                rtt.raise_minimum(now, Duration::from_secs_f32(round.lowest_rtt));
                (self.phase, self.baseline) = (Phase::Startup { flat_rounds: 0 }, 0.0);
                self.window as f32
            }
            Phase::Drain { rounds } => self.drain(now, rounds, &path),
            Phase::Contest { deaf_rounds } => self.contest(now, deaf_rounds, &path, round.has_loss),
        };
        self.last_queue = path.queue;
        // On the slowest links even the usual minimum is a queue.
        let spared = if matches!(self.phase, Phase::Drain { .. }) { 1.0 } else { 0.0 };
        self.window = window.max((MINIMUM_PACKETS - spared) * self.packet_size) as usize;
    }

    /// The game sent less than it could have, so a queue is not of its making and nothing shrinks.
    fn finish_light_round(&mut self, round: &Round, path: &Reading) {
        self.rates[0] = self.rates[0].max(round.best_rate);
        let is_flooding = self.last_loss > OVERFLOW_LOSS && round.has_loss && path.queue > 0.0;
        if !matches!(self.phase, Phase::Startup { .. }) && !is_flooding {
            self.phase = Phase::Steady { empty_rounds: 0 };
            let most = if path.is_empty() { f32::MAX } else { INITIAL_PACKETS * self.packet_size };
            let room = 2.0 * (round.flight + self.packet_size);
            self.window = self.window.max(room.min(most) as usize);
        }
    }

    /// A queue too short to show as delay shows as more in flight bringing only more loss.
    fn is_saturated(&mut self, round: &Round, loss: f32) -> bool {
        let (flight, rate) = self.foothold;
        if round.flight < flight || round.best_rate > rate * 1.08 || loss < NOTABLE_LOSS / 5.0 {
            self.foothold = (round.flight, round.best_rate);
        }
        round.flight > self.foothold.0 * 1.1 + 2.0 * self.packet_size && loss > NOTABLE_LOSS
    }

    // Each of the following takes one phase through a round, and returns the next window.

    fn start_up(&mut self, flat_rounds: u8, path: &Reading) -> f32 {
        let (window, rate) = (self.window as f32, self.best_rate());
        let has_grown = rate >= self.baseline * 1.15;
        // On a long path jitter is not known yet, and stopping too soon costs many slow rounds.
        let tolerated = path.base * (0.125 * path.base / USUAL_ROUND).clamp(0.125, MAX_SLACK_SHARE);
        if path.mean_queue > path.target.max(tolerated) {
            self.contest_window = window;
            return self.start_drain(path);
        }
        match flat_rounds {
            _ if has_grown => {
                (self.phase, self.baseline) = (Phase::Startup { flat_rounds: 0 }, rate)
            }
            2.. => return self.start_drain(path),
            _ => self.phase = Phase::Startup { flat_rounds: flat_rounds + 1 },
        }
        window
    }

    fn hold(&mut self, now: Time, empty_rounds: u8, path: &Reading, is_saturated: bool) -> f32 {
        let window = self.window as f32;
        if now >= self.drain_at && !path.is_empty() || path.queue > 2.0 * path.target {
            let delivered = self.rates[0] * (path.base + path.queue);
            self.contest_window = self.contest_window.max(window.min(delivered));
            return self.start_drain(path);
        }
        self.phase = Phase::Steady { empty_rounds: 0 };
        if is_saturated {
            return path.pipe();
        }
        if path.is_empty() {
            self.phase = Phase::Steady { empty_rounds: empty_rounds.saturating_add(1) };
            let boost = f32::from(1_u16 << empty_rounds.saturating_sub(1).min(10));
            let steepest = if self.last_loss > NOTABLE_LOSS { 0.03 } else { 0.5 };
            let step = (path.allowance / 2.0 * boost).min(window * steepest);
            return (window + step).min(window.max(1.5 * (path.pipe() + path.allowance)));
        }
        // A recent loss may mean a short queue, in which others need room too.
        let share = if self.last_loss > 0.002 { 0.8 } else { 1.0 };
        let pipe = path.pipe() * (path.base + path.queue) / (path.base + path.mean_queue);
        // The allowance is a sliver of a long path's window, and alone would move it too slowly.
        let error = (1.0 - path.mean_queue / (path.target * share)).clamp(-0.5, 0.5);
        let drift = window * error * 0.2 * path.base.min(0.3);
        (window + pipe + path.allowance * share) / 2.0 + drift
    }

    fn start_drain(&mut self, path: &Reading) -> f32 {
        self.phase = Phase::Drain { rounds: 0 };
        (self.baseline, self.reference_queue) = (self.rates[0], path.queue);
        path.drained_window()
    }

    fn drain(&mut self, now: Time, rounds: u8, path: &Reading) -> f32 {
        let patience = if self.wary_drains > 0 { 1 } else { 3 };
        if rounds < patience || path.queue < self.last_queue * 0.8 {
            self.phase = Phase::Drain { rounds: rounds.saturating_add(1) };
            return path.drained_window().min(self.window as f32);
        }
        (self.phase, self.drain_at) = (Phase::Contest { deaf_rounds: 3 }, now + DRAIN_INTERVAL);
        (self.reference_queue, self.wary_drains) = (0.0, WARY_DRAINS);
        self.contest_window
    }

    fn resume(&mut self, now: Time, path: &Reading) -> f32 {
        let interval = if self.wary_drains > 0 { WARY_DRAIN_INTERVAL } else { DRAIN_INTERVAL };
        (self.phase, self.drain_at) = (Phase::Steady { empty_rounds: 0 }, now + interval);
        self.wary_drains = self.wary_drains.saturating_sub(1);
        let full = self.rates[0].max(self.baseline) * path.base + path.allowance;
        let window = full.max(self.window as f32);
        self.contest_window = (self.contest_window * 0.9).min(4.0 * window);
        window
    }

    fn contest(&mut self, now: Time, deaf_rounds: u8, path: &Reading, has_loss: bool) -> f32 {
        self.contest_window += CONTEST_GROWTH * self.packet_size;
        self.phase = Phase::Contest { deaf_rounds: deaf_rounds.saturating_sub(1) };
        if has_loss && deaf_rounds == 0 {
            self.contest_window *= BACKOFF;
            self.phase = Phase::Contest { deaf_rounds: 2 };
        }
        self.reference_queue = self.reference_queue.max(path.queue);
        // A falling queue may be another of our kind that drains, and needs us to join in.
        if now >= self.drain_at || path.queue < self.reference_queue * 0.7 {
            return self.start_drain(path);
        }
        self.contest_window
    }

    /// On a slow link, the time that a packet takes to cross it looks like a queue.
    fn has_drained(&self, path: &Reading) -> bool {
        path.queue < path.target / 3.0 + 0.5 * self.packet_size / self.best_rate()
    }

    /// A queue shrinks when we take our packets out of it. Here the rate fell and the delay stayed.
    fn is_route_longer(&self, path: &Reading) -> bool {
        let is_near = |queue: f32| (path.queue - queue).abs() < path.queue / 8.0;
        is_near(self.reference_queue)
            && is_near(self.last_queue)
            && self.rates[0] < (self.baseline * 0.8).min(self.rates[1] * 0.9)
    }
}
