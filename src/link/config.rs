//! The conditions of a simulated link.

use std::time::Duration;

use crate::base::error::Error;
use crate::base::time::millis;

/// A bad network to simulate. Each figure applies to each direction separately, so the round trip
/// grows by twice `delay`. Chances run from 0 to 1. The default is a perfect link.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LinkConfig {
    /// The same seed makes the same choices for the same packets.
    pub seed: u64,
    /// Delay added to every packet.
    pub delay: Duration,
    /// Up to this much more delay, at random. It does not reorder packets.
    pub jitter: Duration,
    /// The chance that a packet is lost.
    pub loss: f64,
    /// The chance that a packet arrives twice.
    pub duplicate: f64,
    /// The chance that a packet is held back and overtaken.
    pub reorder: f64,
    /// The longest that such a packet is held back.
    pub reorder_delay: Duration,
    /// The share of the time in which nothing gets through.
    pub outage: f64,
    /// The mean length of one outage.
    pub outage_length: Duration,
    /// The link's rate, counting 28 bytes of IP and UDP headers for each packet.
    pub bits_per_second: Option<u64>,
    /// How long a packet may queue for that rate before it is dropped.
    pub queue: Duration,
    /// Enforces the rate by a token bucket of this many bytes, which drops and never queues.
    pub policer: Option<usize>,
    /// How long the link holds every packet, before it lets them all go.
    pub stall_length: Duration,
    /// The time from the end of one stall to the end of the next. The first ends this long from now.
    pub stall_interval: Duration,
    /// Larger UDP payloads vanish.
    pub max_packet_size: Option<usize>,
}

impl Default for LinkConfig {
    fn default() -> Self {
        Self {
            seed: 0,
            delay: Duration::ZERO,
            jitter: Duration::ZERO,
            loss: 0.0,
            duplicate: 0.0,
            reorder: 0.0,
            reorder_delay: millis(20),
            outage: 0.0,
            outage_length: millis(100),
            bits_per_second: None,
            queue: millis(100),
            policer: None,
            stall_length: Duration::ZERO,
            stall_interval: millis(10_000),
            max_packet_size: None,
        }
    }
}

impl LinkConfig {
    pub(crate) fn validate(&self) -> Result<(), Error> {
        for (name, chance) in [
            ("the chance of loss", self.loss),
            ("the chance of duplication", self.duplicate),
            ("the chance of reordering", self.reorder),
            ("the share of outages", self.outage),
        ] {
            Error::check_share(name, chance)?;
        }
        for (name, span, shortest) in [
            ("delay", self.delay, Duration::ZERO),
            ("jitter", self.jitter, Duration::ZERO),
            ("reorder_delay", self.reorder_delay, Duration::ZERO),
            ("the length of an outage", self.outage_length, millis(1)),
            ("queue", self.queue, Duration::ZERO),
            ("the length of a stall", self.stall_length, Duration::ZERO),
            ("the interval between stalls", self.stall_interval, self.stall_length + millis(1)),
        ] {
            Error::check_range(name, span, shortest..=millis(60_000))?;
        }
        // A smaller bucket would drop even a handshake, and is a size in the wrong unit.
        Error::check_range("the policer's bytes", self.policer.unwrap_or(1000), 1000..=usize::MAX)?;
        if self.policer.is_some() && self.bits_per_second.is_none() {
            return Err(Error::InvalidArgument("a policer needs a rate".into()));
        }
        Error::check_range("bits_per_second", self.bits_per_second.unwrap_or(1), 1..=u64::MAX)
    }
}
