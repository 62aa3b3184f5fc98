//! Spreads packets over time, so that they don't arrive at a bottleneck all at once.

use std::time::Duration;

use crate::base::time::{Time, seconds};

/// A thread's sleep overshoots by a millisecond or two, which must not cost throughput.
const BURST_SECONDS: f32 = 0.003;

/// A token bucket. A packet may leave while the balance is not negative.
#[derive(Debug)]
pub struct Pacer {
    balance: f32,
    updated_at: Time,
}

impl Pacer {
    pub fn new(now: Time) -> Self {
        Self { balance: f32::MAX, updated_at: now }
    }

    /// When the next packet may leave, at `rate` bytes a second after a burst of `burst` bytes.
    pub fn release_time(&mut self, now: Time, rate: f32, burst: usize) -> Time {
        let earned = rate * seconds(now - self.updated_at) as f32;
        self.balance = (self.balance + earned).min((rate * BURST_SECONDS).max(burst as f32));
        self.updated_at = now;
        if self.balance >= 0.0 {
            return now;
        }
        now + Duration::from_micros((-self.balance / rate * 1e6) as u64 + 1)
    }

    pub fn handle_sent(&mut self, size: usize) {
        self.balance -= size as f32;
    }
}
