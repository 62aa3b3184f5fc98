//! When a client tries which address.

use std::net::SocketAddr;
use std::time::Duration;

use crate::base::time::Time;

/// How long an address has to itself before the next is tried beside it, as in RFC 8305.
const STAGGER: Duration = Duration::from_millis(250);

/// A connect tries every address, within one `connect_timeout`.
#[derive(Debug, Default)]
pub struct Dialler {
    pub addresses: Vec<SocketAddr>,
    tried: usize,
    failed: usize,
    deadline: Time,
    dialled_at: Time,
    /// How long the connect took, which is the only round trip that we can see.
    rtt: Duration,
}

impl Dialler {
    pub fn new(deadline: Time) -> Self {
        Self { deadline, ..Self::default() }
    }

    pub fn handle_connected(&mut self, now: Time) {
        self.rtt = now - self.dialled_at;
    }

    /// How long a live server may take to make room for another write.
    pub fn repair_time(&self) -> Duration {
        self.rtt * 3
    }

    pub fn handle_failed(&mut self) {
        self.failed += 1;
    }

    /// The address to dial now if one is left, and when to ask again. `None` ends the connect.
    pub fn next_step(&mut self, now: Time) -> Option<(Option<SocketAddr>, Time)> {
        if now >= self.deadline || self.failed == self.addresses.len() {
            return None;
        }
        let address = self.addresses.get(self.tried).copied();
        if address.is_some() {
            (self.tried, self.dialled_at) = (self.tried + 1, now);
        }
        let wait = match (self.addresses.len() - self.tried) as u32 {
            0 => self.deadline - now,
            untried => STAGGER.min((self.deadline - now) / (untried + 1)),
        };
        Some((address, now + wait))
    }
}
