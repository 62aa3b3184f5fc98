//! The recent share of lost packets.

use std::time::Duration;

use crate::base::time::Time;

/// The share follows about this many packets.
const MEMORY: u32 = 128;
/// With no loss for this long the reported share starts to fade, and after twice as long it is zero.
const FADE_AFTER: Duration = Duration::from_secs(5);

#[derive(Debug, Default)]
pub struct LossRate {
    pub total: f32,
    outcomes_seen: u32,
    last_lost_at: Time,
}

impl LossRate {
    pub fn handle_acked(&mut self) {
        self.count(0.0);
    }

    pub fn handle_lost(&mut self, now: Time) {
        self.last_lost_at = now;
        self.count(1.0);
    }

    /// A packet that counted as lost was only late.
    pub fn take_back(&mut self) {
        self.total = (self.total - 1.0 / self.outcomes_seen as f32).max(0.0);
    }

    /// On a quiet link 128 packets take minutes, so for the game a loss also fades with time.
    pub fn recent(&self, now: Time) -> f32 {
        let faded_for = now - (self.last_lost_at + FADE_AFTER);
        self.total * (1.0 - faded_for.div_duration_f32(FADE_AFTER)).max(0.0)
    }

    fn count(&mut self, lost: f32) {
        self.outcomes_seen = (self.outcomes_seen + 1).min(MEMORY);
        self.total += (lost - self.total) / self.outcomes_seen as f32;
    }
}
