//! The caps that several peers are under, and whose turn it is.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::OVERDRAFT;
use super::bucket::TokenBucket;
use crate::base::config::Config;
use crate::base::peer::PeerId;
use crate::base::relaying::PACKET_COST;
use crate::base::stats::Stats;
use crate::base::time::Time;

/// A peer that has used less than its share sends this many bytes ahead of those that have not.
const HEAD_START: u64 = 4096;

/// A cap that peers share by start-time fair queueing. Its virtual time counts bytes.
#[derive(Debug)]
pub struct SharedCap {
    pub bucket: TokenBucket,
    /// What a packet counts beyond its size.
    packet_cost: u64,
    /// How much acks may still count.
    ack_budget: u64,
    /// The highest start tag that has been admitted.
    virtual_time: u64,
    /// The start tag, tie-breaker and id of each peer that waits for a turn. A peer is here at most once.
    waiting: BinaryHeap<Reverse<(u64, u64, u32)>>,
}

impl SharedCap {
    fn new(rate: u32, packet_cost: u64) -> Self {
        let bucket = TokenBucket::new(rate);
        Self {
            bucket,
            packet_cost,
            ack_budget: 0,
            virtual_time: HEAD_START,
            waiting: BinaryHeap::new(),
        }
    }

    fn next_turn(&self) -> Time {
        if self.waiting.is_empty() { Time::NEVER } else { self.bucket.release_time() }
    }

    /// Says whether a packet with this start tag may leave now.
    pub fn admits(&self, now: Time, tag: u64) -> bool {
        self.bucket.release_time() <= now
            && self.waiting.peek().is_none_or(|&Reverse((first, ..))| tag <= first)
    }

    /// Says whether the peer may send now. If not, it waits for a turn.
    pub fn ask(
        &mut self,
        now: Time,
        (peer, tie_breaker): (PeerId, u64),
        standing: &mut Standing,
    ) -> bool {
        if !standing.is_waiting {
            standing.tag = standing.tag.max(self.virtual_time - HEAD_START);
            standing.is_waiting = !self.admits(now, standing.tag);
            match standing.is_waiting {
                true => self.waiting.push(Reverse((standing.tag, tie_breaker, peer.0))),
                false => self.virtual_time = self.virtual_time.max(standing.tag),
            }
        }
        !standing.is_waiting
    }

    pub fn handle_sent(&mut self, now: Time, size: u64, standing: &mut Standing) {
        let cost = size + self.packet_cost;
        self.bucket.spend(now, cost);
        self.ack_budget = (self.ack_budget + cost).min(OVERDRAFT);
        standing.tag += cost;
    }

    /// Acks never wait, so they count for no more than the messages have, or they could take the whole rate.
    pub fn handle_ack_sent(&mut self, now: Time, size: u64) {
        let cost = self.ack_budget.min(size + self.packet_cost);
        self.ack_budget -= cost;
        self.bucket.spend(now, cost);
    }
}

/// A peer's standing under a [`SharedCap`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Standing {
    pub applies: bool,
    pub is_waiting: bool,
    /// The start tag of its next packet.
    pub tag: u64,
}

pub const RELAY: usize = 0;
pub const TOTAL: usize = 1;

/// The relay's cap on the peers that are behind it, and the endpoint's own on all.
#[derive(Debug)]
pub struct SharedCaps(pub(super) [SharedCap; 2]);

/// Give it to that peer's [`PeerCap::handle_turn`](super::PeerCap::handle_turn), and visit the peer.
pub struct Turn {
    pub peer: PeerId,
    pub(super) cap: usize,
}

impl SharedCaps {
    pub fn new(config: &Config) -> Self {
        // A host's packets have their circuit's number too.
        let relayed_cost = u64::from(PACKET_COST) + 2;
        Self([SharedCap::new(0, relayed_cost), SharedCap::new(config.max_total_send_rate, 0)])
    }

    /// Takes what the relay allows, or 0. A little is left for the handshakes and probes that no cap counts.
    pub fn set_relay_rate(&mut self, now: Time, rate: u32) {
        self.0[RELAY].bucket.set_rate(now, rate - rate / 32);
    }

    /// While the way to the relay has no room, what is sent would only be dropped.
    pub fn set_relay_blocked(&mut self, is_blocked: bool) {
        self.0[RELAY].bucket.is_blocked = is_blocked;
    }

    /// When the next turn is.
    pub fn poll_deadline(&self) -> Time {
        self.0[RELAY].next_turn().min(self.0[TOTAL].next_turn())
    }

    /// The relay's turns come first, in the order in which a peer asks. Otherwise two peers could each
    /// be ahead in one queue, and pass the turn back and forth.
    pub fn poll_turn(&mut self, now: Time) -> Option<Turn> {
        let cap = self.0.iter().position(|cap| cap.next_turn() <= now)?;
        self.0[cap].waiting.pop().map(|Reverse((.., id))| Turn { peer: PeerId(id), cap })
    }

    /// Lowers the bandwidth in the figures of one of so many peers to its equal share of the total, or
    /// to what it gets if the others leave it more.
    pub fn limit_bandwidth(&self, mut stats: Stats, peers: usize) -> Stats {
        let total = self.0[TOTAL].bucket.limit();
        let share = (total / peers.max(1) as u64).max(stats.send_rate);
        stats.bandwidth = stats.bandwidth.min(share).min(total);
        stats
    }
}
