//! A client's connections pace their messages to its relay's rate. What exceeds that all the same, such as
//! a crowd's acks, is dropped here, so that the client is never taken for a flood.

use std::time::Duration;

use crate::base::bucket::Bucket;
use crate::base::relaying::PACKET_COST;
use crate::base::time::{Time, millis};

/// Acks, inputs and the like, which a download must not crowd out.
const SMALL_SIZE: usize = 256;
/// The half of the burst that only small packets may use.
const RESERVE: Duration = millis(100);

/// Without a rate it allows everything.
#[derive(Default)]
pub struct Allowance {
    pub rate: u32,
    bucket: Option<Bucket>,
}

impl Allowance {
    /// Its burst is less than the relay's, as packets bunch on their way.
    pub fn new(rate: u32) -> Self {
        Self { rate, bucket: (rate > 0).then(|| Bucket::new(rate, rate / 5)) }
    }

    /// Says whether a packet may leave.
    pub fn take(&mut self, now: Time, size: usize) -> bool {
        self.bucket.as_mut().is_none_or(|bucket| {
            let earlier = Time::START + (now - Time::START).saturating_sub(RESERVE);
            (size <= SMALL_SIZE || bucket.has_room(earlier))
                && bucket.take_many(now, size as u32 + PACKET_COST)
        })
    }
}
