//! How a relay holds each client to its rate.

use crate::base::bucket::Bucket;
use crate::base::relaying::PACKET_COST;
use crate::base::time::Time;

/// A client keeps to the limit by itself. One that sends this many times more, for two seconds, is a flood.
const FLOOD_FACTOR: u32 = 8;

pub struct Meter {
    rate: Bucket,
    flood: Bucket,
}

pub enum Verdict {
    Forward,
    Drop,
    Flood,
}

impl Meter {
    /// It allows `rate` bytes a second, and a quarter of a second's worth at once.
    pub fn new(rate: u32) -> Self {
        let flood = Bucket::new(rate * FLOOD_FACTOR, rate * FLOOD_FACTOR * 2);
        Self { rate: Bucket::new(rate, rate / 4), flood }
    }

    #[inline]
    pub fn police(&mut self, now: Time, size: usize) -> Verdict {
        let cost = size as u32 + PACKET_COST;
        if self.rate.take_many(now, cost) {
            Verdict::Forward
        } else if self.flood.take_many(now, cost) {
            Verdict::Drop
        } else {
            Verdict::Flood
        }
    }
}
