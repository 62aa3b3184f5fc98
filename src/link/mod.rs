//! A seeded model of one direction of a bad link, for tests and for users.

mod config;
#[cfg(feature = "testing")]
pub mod trace;

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::time::Duration;

pub use config::LinkConfig;
use fastrand::Rng;

use crate::base::datagrams::Path;
use crate::base::time::Time;

/// What IPv4 and UDP add to each datagram on a real link.
const HEADER_SIZE: usize = 28;
/// A link that holds this much drops what else comes.
const MAX_HELD_BYTES: usize = 64 << 20;
/// What a datagram in transit takes besides its bytes.
const TRANSIT_OVERHEAD: usize = 128;

/// Datagrams go in, and come out later, twice or never.
#[derive(Debug)]
pub struct Link {
    config: LinkConfig,
    random: Rng,
    outages: Outages,
    configured_at: Time,
    /// When the rate limit has worked off its queue, or the policer's bucket is full again.
    idle_at: Time,
    /// Stands in for the rate limit.
    #[cfg(feature = "testing")]
    pub trace: Option<trace::Playback>,
    /// Jitter never lets a datagram arrive before this one.
    last_arrival: Time,
    /// Arrival, a tie-breaker that keeps the order, and a place in `slots`.
    arrivals: BinaryHeap<Reverse<(Time, u64, usize)>>,
    slots: Vec<(Path, Vec<u8>)>,
    free_slots: Vec<usize>,
    accepted: u64,
    held_bytes: usize,
    dropped: u64,
}

impl Link {
    /// `direction` tells apart the links that share a seed.
    pub fn new(config: LinkConfig, direction: u64, now: Time) -> Self {
        let mut random =
            Rng::with_seed(config.seed ^ direction.wrapping_mul(0x9e37_79b9_7f4a_7c15));
        Self {
            config,
            outages: Outages { random: random.fork(), start: now, end: now },
            random,
            configured_at: now,
            idle_at: now,
            #[cfg(feature = "testing")]
            trace: None,
            last_arrival: now,
            arrivals: BinaryHeap::new(),
            slots: Vec::new(),
            free_slots: Vec::new(),
            accepted: 0,
            held_bytes: 0,
            dropped: 0,
        }
    }

    /// Changes the conditions. What is in transit arrives as planned.
    pub fn reconfigure(&mut self, config: LinkConfig, direction: u64, now: Time) {
        let Self { config, random, outages, .. } = Self::new(config, direction, now);
        (self.config, self.random, self.outages) = (config, random, outages);
        self.configured_at = now;
    }

    pub fn send(&mut self, now: Time, path: &Path, datagram: &[u8]) {
        // TCP cuts its segments to fit.
        let largest = self.config.max_packet_size.filter(|_| path.stream.is_none());
        let fits = largest.is_none_or(|largest| datagram.len() <= largest);
        let Some(departure) = fits.then(|| self.admit(now, datagram.len())).flatten() else {
            self.dropped += 1;
            return;
        };
        let delay = self.config.delay + self.config.jitter.mul_f64(self.random.f64());
        self.last_arrival = self.last_arrival.max(self.after_stall(departure) + delay);
        let copies = if self.happens(self.config.duplicate) { 2 } else { 1 };
        for _ in 0..copies {
            let mut arrival = self.last_arrival;
            if self.happens(self.config.reorder) {
                arrival += self.config.reorder_delay.mul_f64(self.random.f64());
            }
            self.hold(arrival, path, datagram);
        }
    }

    /// The next datagram that has arrived by `now`.
    pub fn poll_arrived(&mut self, now: Time) -> Option<(&Path, &mut [u8])> {
        let &Reverse((_, _, slot)) = self.arrivals.peek().filter(|next| next.0.0 <= now)?;
        self.arrivals.pop();
        self.free_slots.push(slot);
        let (path, datagram) = &mut self.slots[slot];
        self.held_bytes -= datagram.len() + TRANSIT_OVERHEAD;
        Some((path, datagram))
    }

    pub fn poll_deadline(&self) -> Time {
        self.arrivals.peek().map_or(Time::NEVER, |next| next.0.0)
    }

    /// When all that is in transit will have arrived.
    pub fn clear_at(&self) -> Time {
        self.last_arrival + self.config.reorder_delay
    }

    pub fn dropped(&self) -> u64 {
        self.dropped
    }

    /// When a datagram gets past the bottleneck, if it does.
    fn admit(&mut self, now: Time, size: usize) -> Option<Time> {
        if self.held_bytes >= MAX_HELD_BYTES
            || self.outages.covers(now, &self.config)
            || self.happens(self.config.loss)
        {
            return None;
        }
        let size = size + HEADER_SIZE;
        #[cfg(feature = "testing")]
        if let Some(trace) = &mut self.trace {
            return trace.admit(now, size);
        }
        let Some(rate) = self.config.bits_per_second else { return Some(now) };
        let time_for = |bytes: usize| {
            Duration::try_from_secs_f64(bytes as f64 * 8.0 / rate as f64).unwrap_or(Duration::MAX)
        };
        let idle_at = self.idle_at.max(now) + time_for(size);
        let departure = match self.config.policer {
            Some(bucket) => (idle_at - now <= time_for(bucket)).then_some(now),
            None => (self.idle_at - now <= self.config.queue).then_some(idle_at),
        }?;
        self.idle_at = idle_at;
        Some(departure)
    }

    fn after_stall(&self, departure: Time) -> Time {
        let interval = self.config.stall_interval.as_nanos() as u64;
        let phase = (departure.as_nanos() - self.configured_at.as_nanos()) % interval;
        let left = Duration::from_nanos(interval - phase);
        if left <= self.config.stall_length { departure + left } else { departure }
    }

    fn hold(&mut self, arrival: Time, path: &Path, datagram: &[u8]) {
        let slot = self.free_slots.pop().unwrap_or_else(|| {
            self.slots.push((*path, Vec::new()));
            self.slots.len() - 1
        });
        self.slots[slot].0 = *path;
        datagram.clone_into(&mut self.slots[slot].1);
        self.held_bytes += datagram.len() + TRANSIT_OVERHEAD;
        self.accepted += 1;
        self.arrivals.push(Reverse((arrival, self.accepted, slot)));
    }

    fn happens(&mut self, chance: f64) -> bool {
        self.random.f64() < chance
    }
}

/// Spells in which nothing gets through. They depend on the seed alone, not on the traffic.
#[derive(Debug)]
struct Outages {
    random: Rng,
    start: Time,
    end: Time,
}

impl Outages {
    fn covers(&mut self, now: Time, config: &LinkConfig) -> bool {
        if config.outage <= 0.0 || config.outage >= 1.0 {
            return config.outage >= 1.0;
        }
        let length = config.outage_length.as_secs_f64();
        while self.end <= now {
            self.start =
                self.end + self.exponential(length * (1.0 - config.outage) / config.outage);
            self.end = self.start + self.exponential(length);
        }
        self.start <= now
    }

    fn exponential(&mut self, mean_seconds: f64) -> Duration {
        let seconds = mean_seconds * (1.0 - self.random.f64()).ln().abs();
        Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX)
    }
}

#[cfg(test)]
#[path = "../../tests/unit/link.rs"]
mod tests;
