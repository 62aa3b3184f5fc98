//! What the acks of one round trip say about the path. Figures are in bytes and seconds.

use std::time::Duration;

use super::Feedback;
use crate::base::time::{Time, millis};

/// On a LAN a round trip is too brief to measure anything but the scheduler.
const SHORTEST_ROUND: Duration = millis(5);
/// The window covers this much delay at the two ends, on top of the path's.
pub const HOST_DELAY: f32 = 0.003;
/// The part of the allowance that grows with the root of the rate, and so makes flows converge.
const ALLOWANCE_GAIN: f32 = 6.0;

#[derive(Debug)]
pub struct Round {
    started_at: Time,
    /// It ends with the ack of a packet sent after this much had been delivered.
    delivered_before: u64,
    pub best_rate: f32,
    pub lowest_rtt: f32,
    /// The sums of the round trips, and of how far each was from the one before.
    rtts: f32,
    steps: f32,
    samples: f32,
    /// The most that was in flight ahead of any of its packets.
    pub flight: f32,
    pub was_path_limited: bool,
    pub has_loss: bool,
}

/// The path as a finished round saw it.
#[derive(Clone, Copy)]
pub struct Reading {
    /// The round trip with no queue.
    pub base: f32,
    /// How long packets waited: the least, and typically.
    pub queue: f32,
    pub mean_queue: f32,
    /// How fast this flow was sending.
    pub rate: f32,
    /// How much it may keep waiting, and how long that takes at its rate.
    pub allowance: f32,
    pub target: f32,
}

impl Round {
    pub fn new(now: Time, delivered: u64) -> Self {
        Self {
            started_at: now,
            delivered_before: delivered,
            best_rate: 0.0,
            lowest_rtt: f32::MAX,
            rtts: 0.0,
            steps: 0.0,
            samples: 0.0,
            flight: 0.0,
            was_path_limited: false,
            has_loss: false,
        }
    }

    pub fn handle_sample(&mut self, feedback: &Feedback<'_>, rtt: f32, previous_rtt: f32) {
        self.best_rate = self.best_rate.max(feedback.rate as f32);
        self.lowest_rtt = self.lowest_rtt.min(rtt);
        self.rtts += rtt;
        self.steps += (rtt - previous_rtt).abs();
        self.samples += 1.0;
        self.flight = self.flight.max(feedback.mark.in_flight as f32);
        self.was_path_limited |= !feedback.mark.app_limited;
    }

    pub fn is_over(&self, now: Time, feedback: &Feedback<'_>) -> bool {
        feedback.mark.delivered >= self.delivered_before && now - self.started_at >= SHORTEST_ROUND
    }

    /// A queue changes the round trip smoothly, and jitter from one ack to the next.
    pub fn jitter(&self) -> f32 {
        self.steps / self.samples
    }

    /// `slack` is the delay that jitter can explain.
    pub fn read(&self, min_rtt: f32, slack: f32, packet_size: f32) -> Reading {
        let base = (min_rtt + slack).min(self.lowest_rtt);
        // The fullest flight and the lowest round trip need not have come together.
        let rate = ((self.flight + packet_size) / self.lowest_rtt.max(1e-5))
            .min(1.5 * self.best_rate)
            .max(1.0);
        let allowance = rate * HOST_DELAY + ALLOWANCE_GAIN * rate.sqrt() + packet_size;
        let (queue, target) = (self.lowest_rtt - base, allowance / rate);
        // Bounded, so that one stall of a host does not pass for a queue.
        let spread = (self.rtts / self.samples - self.lowest_rtt - slack).max(0.0).min(target);
        Reading { base, queue, mean_queue: queue + spread, rate, allowance, target }
    }
}

impl Reading {
    /// How much of what was in flight was not waiting.
    pub fn pipe(&self) -> f32 {
        self.rate * self.base
    }

    pub fn is_empty(&self) -> bool {
        self.mean_queue < self.target / 3.0
    }

    /// A window that makes room for the allowances of two other flows to drain too.
    pub fn drained_window(&self) -> f32 {
        (self.pipe() - 2.0 * self.allowance).max(self.pipe() / 2.0)
    }
}
