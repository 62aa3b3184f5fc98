//! Faults that pass, and that a connection must outlive.

use std::io::ErrorKind::{NetworkUnreachable, NotConnected, OutOfMemory, Unsupported};
use std::time::{Duration, Instant};

use fastrand::Rng;
use hawser::Endpoint;
use hawser::testing::{Call, Faults};

use crate::diary::note;

pub const LONGEST: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trouble {
    /// The game neither polls nor sends.
    Stall,
    SocketErrors,
    /// Delay, loss, reordering, duplicates and short outages.
    BadLink,
    Outage,
    /// Large packets vanish, from now on.
    Narrowing,
    /// A NAT gives the client a new address behind its back.
    Rebinding,
    /// The client moves to another network, and its game says so.
    Handover,
    /// A firewall starts to drop UDP, or stops. Either lasts until the next one.
    Firewall,
}

/// One trouble at a time, with a calm after each.
pub struct Schedule {
    current: Option<Trouble>,
    changes_at: Instant,
    longest_calm: Duration,
    /// When the last trouble ended, or the current one will.
    pub troubled_until: Option<Instant>,
}

pub enum Change {
    Start(Trouble),
    Stop(Trouble),
}

impl Schedule {
    pub fn new(longest_calm: Duration, random: &mut Rng) -> Self {
        let changes_at = Instant::now() + up_to(longest_calm, random);
        Self { current: None, changes_at, longest_calm, troubled_until: None }
    }

    pub fn is_stalled(&self) -> bool {
        self.current == Some(Trouble::Stall)
    }

    pub fn poll(&mut self, choices: &[Trouble], random: &mut Rng) -> Option<Change> {
        let now = Instant::now();
        if now < self.changes_at {
            return None;
        }
        if let Some(trouble) = self.current.take() {
            self.changes_at = now + LONGEST + up_to(self.longest_calm, random);
            self.troubled_until = Some(now);
            return Some(Change::Stop(trouble));
        }
        self.current = Some(*random.choice(choices)?);
        self.changes_at = now + up_to(LONGEST, random);
        self.troubled_until = Some(self.changes_at);
        self.current.map(Change::Start)
    }
}

/// Makes sockets fail until [`heal_sockets`], or kills them so that they must be replaced.
pub fn break_sockets(endpoint: &Endpoint, random: &mut Rng) {
    let (faults, way) = (Faults::of(endpoint), random.u8(..6));
    note(format_args!("sockets break in way {way}"));
    match way {
        0 => faults.fail(Call::Send, NetworkUnreachable),
        1 => faults.fail(Call::Receive, OutOfMemory),
        2 => faults.fail(Call::Batch, Unsupported),
        3 => faults.kill_sockets(Call::Send, NotConnected),
        4 => faults.kill_sockets(Call::Receive, NotConnected),
        _ => {
            // Only once, as another socket could be given the port meanwhile.
            faults.fail_times(Call::Open, OutOfMemory, 1);
            faults.kill_sockets(Call::Receive, NotConnected);
        }
    }
}

pub fn heal_sockets(endpoint: &Endpoint) {
    Faults::of(endpoint).heal();
}

pub fn up_to(longest: Duration, random: &mut Rng) -> Duration {
    longest.mul_f64(random.f64())
}
