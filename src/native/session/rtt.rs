//! The round-trip time (RTT) and its variation.

use std::time::Duration;

use crate::base::time::{Time, millis};

/// How long the lowest sample is believed. After that the route may have changed.
const MINIMUM_LIFETIME: Duration = Duration::from_secs(10);
/// Timers and threads are not more punctual than this.
const TIMER_SLACK: Duration = millis(3);
/// An average that is this far above twice a new sample remembers a stall, which is over.
const STALL: Duration = millis(50);

/// The estimator of RFC 6298, fed with samples that exclude the peer's ack delay.
#[derive(Debug)]
pub struct Rtt {
    pub latest: Duration,
    pub smoothed: Duration,
    pub deviation: Duration,
    /// The lowest samples of this half of [`MINIMUM_LIFETIME`] and of the half before.
    minima: [Duration; 2],
    /// `None` while the figures are only the handshake's guess.
    half_ends_at: Option<Time>,
}

impl Rtt {
    pub fn new(guess: Duration) -> Self {
        // A handshake that needed retries overstates the round trip.
        let guess = guess.min(millis(400));
        Self {
            latest: guess,
            smoothed: guess,
            deviation: guess / 4,
            minima: [guess; 2],
            half_ends_at: None,
        }
    }

    pub fn handle_sample(&mut self, now: Time, sample: Duration) {
        let next_half = Some(now + MINIMUM_LIFETIME / 2);
        match self.half_ends_at {
            None => {
                (self.smoothed, self.deviation) = (sample, sample / 4);
                (self.minima, self.half_ends_at) = ([sample; 2], next_half);
            }
            Some(end) if now >= end => {
                (self.minima, self.half_ends_at) = ([sample, self.minima[0]], next_half);
            }
            Some(_) => self.minima[0] = self.minima[0].min(sample),
        }
        self.latest = sample;
        if self.smoothed > sample * 2 + STALL {
            (self.smoothed, self.deviation) = (sample, sample / 4);
        }
        self.deviation = (self.deviation * 3 + self.smoothed.abs_diff(sample)) / 4;
        self.smoothed = (self.smoothed * 7 + sample) / 8;
    }

    /// Forgets the samples below `floor`, which the path no longer gives.
    pub fn raise_minimum(&mut self, now: Time, floor: Duration) {
        (self.minima, self.half_ends_at) = ([floor; 2], Some(now + MINIMUM_LIFETIME / 2));
    }

    /// The round trip with no queue.
    pub fn minimum(&self) -> Duration {
        self.minima[0].min(self.minima[1])
    }

    /// The probe timeout (PTO): how long an ack that is not held back may take.
    pub fn timeout(&self) -> Duration {
        self.smoothed + (self.deviation * 4).max(TIMER_SLACK)
    }
}
