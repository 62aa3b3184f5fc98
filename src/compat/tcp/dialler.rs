//! When a client tries which address, and how long it waits to try again.

use std::net::SocketAddr;
use std::time::Duration;

use crate::base::config::{Config, ReconnectConfig};
use crate::base::time::Time;
use crate::base::wire::Lookup;

/// One attempt tries every address in turn, within one `connect_timeout`.
#[derive(Debug)]
pub struct Dialler {
    pub target: Lookup,
    pub addresses: Vec<SocketAddr>,
    tried: usize,
    attempt_ends_at: Time,
    /// Failed attempts and short-lived connections in a row.
    failures: u32,
    random: fastrand::Rng,
}

impl Dialler {
    pub fn new(now: Time, config: &Config, random: fastrand::Rng) -> Self {
        Self {
            target: Lookup::default(),
            addresses: Vec::new(),
            tried: 0,
            attempt_ends_at: now + config.connect_timeout,
            failures: 0,
            random,
        }
    }

    pub fn start_attempt(&mut self, now: Time, config: &Config) {
        (self.tried, self.attempt_ends_at) = (0, now + config.connect_timeout);
    }

    /// The next address of this attempt, and when its share of the time is up.
    pub fn next_address(&mut self, now: Time) -> Option<(SocketAddr, Time)> {
        let address = *self.addresses.get(self.tried)?;
        let share = (self.attempt_ends_at - now) / (self.addresses.len() - self.tried) as u32;
        self.tried += 1;
        Some((address, now + share))
    }

    /// The connection has shown that it is not one of a server that accepts and hangs up.
    pub fn handle_healthy(&mut self) {
        self.failures = 0;
    }

    /// How long to wait before another attempt, if one is left.
    pub fn back_off(&mut self, config: &ReconnectConfig) -> Option<Duration> {
        let doublings = self.failures.min(24);
        self.failures = self.failures.saturating_add(1);
        let longest = (config.delay * (1 << doublings)).min(config.max_delay);
        // Spread out, so that the clients of a restarted server don't all return at one instant.
        (self.failures <= config.attempts).then(|| longest.mul_f64(1.0 - self.random.f64() / 4.0))
    }
}
