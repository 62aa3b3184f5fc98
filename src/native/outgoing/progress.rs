//! How much of a large reliable message the peer has confirmed.

use std::collections::VecDeque;

use super::Outgoing;
use super::lane::Queue;
use crate::base::message::{Delivery, Message};
use crate::base::progress::Progress;
use crate::base::trim::Trim;

/// A lane's large messages that are not yet confirmed, each with the offset of its end. Their
/// headers leave the ring with the first ack, so they are noted here.
#[derive(Debug, Default)]
pub struct LargeMessages(VecDeque<(u64, Progress)>);

impl LargeMessages {
    #[inline]
    pub fn note(&mut self, message: &Message, length: usize, end: u64) {
        if length >= Progress::MIN_SIZE as usize {
            let Message { service, msg_id, tag, delivery, .. } = *message;
            let progress =
                Progress { done: 0, total: length as u32, service, msg_id, tag, delivery };
            self.0.push_back((end, progress));
        }
    }

    /// The lane's stream is confirmed up to `acked`.
    #[inline]
    pub fn handle_acked(&mut self, acked: u64) {
        while let Some((end, progress)) = self.0.front_mut() {
            if *end > acked {
                progress.done = u64::from(progress.total).saturating_sub(*end - acked) as u32;
                break;
            }
            self.0.pop_front();
        }
    }

    pub fn trim(&mut self) {
        self.0.trim();
    }
}

impl Outgoing {
    pub fn progress(&self, channel: u8) -> Option<Progress> {
        [Delivery::ReliableOrdered, Delivery::ReliableUnordered].into_iter().find_map(|delivery| {
            let mut lanes = self.lanes.iter();
            match &lanes.find(|lane| (lane.channel, lane.delivery) == (channel, delivery))?.queue {
                Queue::Reliable(queue) => queue.large.0.front().map(|&(_, progress)| progress),
                Queue::Unreliable(_) => None,
            }
        })
    }
}
