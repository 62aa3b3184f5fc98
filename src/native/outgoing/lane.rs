//! One channel's messages of one mode.

use std::ops::Range;

use super::credit::Credit;
use super::reliable::ReliableLane;
use super::ring::Ring;
use super::unreliable::UnreliableLane;
use crate::base::config::Config;
use crate::base::message::Delivery;

/// A lane with no more than this to send is a sparse flow, in the sense of RFC 8290.
const SPARSE_BYTES: u64 = 1200;
/// Reliable messages cannot be dropped, so a brief delay must not cost their lane its standing.
const SPARSE_RELIABLE_BYTES: u64 = 4800;

#[derive(Debug)]
pub enum Queue {
    Reliable(ReliableLane),
    Unreliable(UnreliableLane),
}

#[derive(Debug)]
pub struct Lane {
    pub channel: u8,
    /// Both unreliable modes share a lane, as `Unreliable`.
    pub delivery: Delivery,
    pub weight: u16,
    /// Where this lane's service has got to, on the clock of start-time fair queueing.
    pub served_until: u64,
    pub queue: Queue,
}

impl Lane {
    pub fn new(config: &Config, channel: u8, delivery: Delivery) -> Self {
        let queue = match delivery {
            Delivery::ReliableOrdered => Queue::Reliable(ReliableLane::default()),
            Delivery::ReliableUnordered => Queue::Reliable(ReliableLane::unordered()),
            _ => Queue::Unreliable(UnreliableLane::default()),
        };
        let weight = u16::from(config.channel_priorities[usize::from(channel)]) + 1;
        Self { channel, delivery, weight, served_until: 0, queue }
    }

    #[inline(always)]
    pub fn is_ready(&mut self, credit: &mut Credit) -> bool {
        match &mut self.queue {
            Queue::Reliable(queue) => queue.is_ready(credit),
            Queue::Unreliable(queue) => queue.is_ready(),
        }
    }

    pub fn is_sparse(&self) -> bool {
        let fresh = self.fresh().end - self.fresh().start;
        match &self.queue {
            Queue::Reliable(_) => fresh <= SPARSE_RELIABLE_BYTES,
            Queue::Unreliable(queue) => fresh + queue.unsent_repair() as u64 <= SPARSE_BYTES,
        }
    }

    pub fn is_repairing(&self) -> bool {
        matches!(&self.queue, Queue::Reliable(queue) if queue.is_repairing())
    }

    /// The part of its stream that has never been sent.
    pub fn fresh(&self) -> Range<u64> {
        match &self.queue {
            Queue::Reliable(queue) => queue.fresh(),
            Queue::Unreliable(queue) => queue.fresh(),
        }
    }

    pub fn ring(&self) -> &Ring {
        match &self.queue {
            Queue::Reliable(queue) => queue.ring(),
            Queue::Unreliable(queue) => queue.ring(),
        }
    }

    #[inline(always)]
    pub fn held_bytes(&self) -> usize {
        match &self.queue {
            Queue::Reliable(queue) => queue.ring().len(),
            Queue::Unreliable(queue) => queue.held_bytes(),
        }
    }
}
