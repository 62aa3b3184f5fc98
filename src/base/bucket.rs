//! A limit on how often something may happen.

use std::time::Duration;

use super::time::Time;

/// Allows a steady rate and a burst.
#[derive(Clone, Debug)]
pub struct Bucket {
    interval: Duration,
    burst: u32,
    /// When everything allowed so far will have been paid for.
    settled_at: Time,
}

impl Bucket {
    pub fn new(per_second: u32, burst: u32) -> Self {
        Self { interval: Duration::from_secs(1) / per_second, burst, settled_at: Time::START }
    }

    pub fn take(&mut self, now: Time) -> bool {
        let allowed = self.settled_at - now < self.interval * self.burst;
        if allowed {
            self.settled_at = self.settled_at.max(now) + self.interval;
        }
        allowed
    }
}
