//! The balance of one cap.

use std::time::Duration;

use super::OVERDRAFT;
use crate::base::time::{Time, seconds};

/// One frame of a game that stays below the cap leaves without waiting, down to 20 frames a second.
const BURST_SECONDS: f64 = 0.05;

/// A packet may leave while the balance is not negative.
#[derive(Debug)]
pub struct TokenBucket {
    /// Bytes a second, or 0 for no limit.
    rate: u32,
    balance: f64,
    updated_at: Time,
    /// Nothing may leave, whatever the balance.
    pub is_blocked: bool,
}

impl TokenBucket {
    pub fn new(rate: u32) -> Self {
        Self { rate, balance: f64::MAX, updated_at: Time::START, is_blocked: false }
    }

    fn refill(&mut self, now: Time) {
        let rate = f64::from(self.rate);
        let earned = rate * seconds(now - self.updated_at);
        (self.balance, self.updated_at) = ((self.balance + earned).min(rate * BURST_SECONDS), now);
    }

    pub fn release_time(&self) -> Time {
        if self.is_blocked {
            return Time::NEVER;
        } else if self.balance >= 0.0 {
            return Time::START;
        }
        let seconds = -self.balance / f64::from(self.rate);
        self.updated_at + Duration::from_micros((seconds * 1e6) as u64 + 1)
    }

    /// Says whether it is in debt by no more than `OVERDRAFT` and a burst.
    pub fn may_overdraw(&self, now: Time) -> bool {
        let earned = f64::from(self.rate) * (seconds(now - self.updated_at) + BURST_SECONDS);
        !self.is_blocked && self.balance + earned >= -(OVERDRAFT as f64)
    }

    pub fn is_half_full(&self, now: Time) -> bool {
        let spare_seconds = seconds(now - self.updated_at) - BURST_SECONDS / 2.0;
        self.balance + f64::from(self.rate) * spare_seconds >= 0.0
    }

    pub fn spend(&mut self, now: Time, size: u64) {
        if self.rate != 0 {
            self.refill(now);
            self.balance -= size as f64;
        }
    }

    /// The balance stays, or a game that sets a rate in every frame would have no cap.
    pub fn set_rate(&mut self, now: Time, rate: u32) {
        if self.rate == 0 || rate == 0 {
            *self = Self::new(rate);
        } else {
            self.refill(now);
            self.rate = rate;
        }
    }

    /// The rate as an upper bound.
    pub fn limit(&self) -> u64 {
        if self.rate == 0 { u64::MAX } else { self.rate.into() }
    }
}
