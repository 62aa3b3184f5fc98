//! The caps on the sending rate: one for each peer, one that all peers share, and a relay's.
//!
//! Only packets with messages in them wait, so no cap can silence a connection.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::time::Duration;

use super::config::Config;
use super::peer::PeerId;
use super::relaying::PACKET_COST;
use super::stats::Stats;
use super::time::{Time, seconds};
use super::wire::Context;

/// One frame of a game that stays below the cap leaves without waiting, down to 20 frames a second.
const BURST_SECONDS: f64 = 0.05;
/// A peer that has used less than its share sends this many bytes ahead of those that have not.
const HEAD_START: u64 = 4096;
/// Small messages may pass a transfer that has used a cap up, until this much has left since the
/// cap's last release. That is two packets, so the transfer cannot be starved.
const OVERDRAFT: u64 = 2400;

/// A packet may leave while the balance is not negative.
#[derive(Debug)]
struct TokenBucket {
    /// Bytes a second, or 0 for no limit.
    rate: u32,
    balance: f64,
    updated_at: Time,
}

impl TokenBucket {
    fn new(rate: u32) -> Self {
        Self { rate, balance: f64::MAX, updated_at: Time::START }
    }

    fn refill(&mut self, now: Time) {
        let rate = f64::from(self.rate);
        let earned = rate * seconds(now - self.updated_at);
        (self.balance, self.updated_at) = ((self.balance + earned).min(rate * BURST_SECONDS), now);
    }

    fn release_time(&self) -> Time {
        if self.balance >= 0.0 {
            return Time::START;
        }
        let seconds = -self.balance / f64::from(self.rate);
        self.updated_at + Duration::from_micros((seconds * 1e6) as u64 + 1)
    }

    /// Says whether it is in debt by no more than `OVERDRAFT` and a burst.
    fn may_overdraw(&self, now: Time) -> bool {
        let earned = f64::from(self.rate) * (seconds(now - self.updated_at) + BURST_SECONDS);
        self.balance + earned >= -(OVERDRAFT as f64)
    }

    fn is_half_full(&self, now: Time) -> bool {
        let spare_seconds = seconds(now - self.updated_at) - BURST_SECONDS / 2.0;
        self.balance + f64::from(self.rate) * spare_seconds >= 0.0
    }

    fn spend(&mut self, now: Time, size: u64) {
        if self.rate != 0 {
            self.refill(now);
            self.balance -= size as f64;
        }
    }

    /// The balance stays, or a game that sets a rate in every frame would have no cap.
    fn set_rate(&mut self, now: Time, rate: u32) {
        if self.rate == 0 || rate == 0 {
            *self = Self::new(rate);
        } else {
            self.refill(now);
            self.rate = rate;
        }
    }
}

/// A cap that peers share by start-time fair queueing. Its virtual time counts bytes.
#[derive(Debug)]
struct SharedCap {
    bucket: TokenBucket,
    /// What a packet counts beyond its size.
    packet_cost: u64,
    /// The highest start tag that has been admitted.
    virtual_time: u64,
    /// The start tag and id of each peer that waits for a turn. A peer is here at most once.
    waiting: BinaryHeap<Reverse<(u64, u32)>>,
}

impl SharedCap {
    fn new(rate: u32, packet_cost: u64) -> Self {
        let bucket = TokenBucket::new(rate);
        Self { bucket, packet_cost, virtual_time: HEAD_START, waiting: BinaryHeap::new() }
    }

    fn next_turn(&self) -> Time {
        if self.waiting.is_empty() { Time::NEVER } else { self.bucket.release_time() }
    }

    /// Says whether a packet with this start tag may leave now.
    fn admits(&self, now: Time, tag: u64) -> bool {
        self.bucket.release_time() <= now
            && self.waiting.peek().is_none_or(|&Reverse((first, _))| tag <= first)
    }

    /// Says whether the peer may send now. If not, it waits for a turn.
    fn ask(&mut self, now: Time, peer: PeerId, standing: &mut Standing) -> bool {
        if !standing.is_waiting {
            standing.tag = standing.tag.max(self.virtual_time - HEAD_START);
            standing.is_waiting = !self.admits(now, standing.tag);
            match standing.is_waiting {
                true => self.waiting.push(Reverse((standing.tag, peer.0))),
                false => self.virtual_time = self.virtual_time.max(standing.tag),
            }
        }
        !standing.is_waiting
    }
}

/// A peer's standing under a [`SharedCap`].
#[derive(Clone, Copy, Debug, Default)]
struct Standing {
    applies: bool,
    is_waiting: bool,
    /// The start tag of its next packet.
    tag: u64,
}

const RELAY: usize = 0;
const TOTAL: usize = 1;

/// The relay's cap on the peers that are behind it, and the endpoint's own on all.
#[derive(Debug)]
pub struct SharedCaps([SharedCap; 2]);

/// Give it to that peer's [`PeerCap::handle_turn`], and visit the peer.
pub struct Turn {
    pub peer: PeerId,
    cap: usize,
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

    /// When the next turn is.
    pub fn poll_deadline(&self) -> Time {
        self.0[RELAY].next_turn().min(self.0[TOTAL].next_turn())
    }

    /// The relay's turns come first, in the order in which a peer asks. Otherwise two peers could each
    /// be ahead in one queue, and pass the turn back and forth.
    pub fn poll_turn(&mut self, now: Time) -> Option<Turn> {
        let cap = self.0.iter().position(|cap| cap.next_turn() <= now)?;
        self.0[cap].waiting.pop().map(|Reverse((_, id))| Turn { peer: PeerId(id), cap })
    }

    /// Lowers the bandwidth in the figures of one of so many peers to its equal share of the total, or
    /// to what it gets if the others leave it more.
    pub fn limit_bandwidth(&self, mut stats: Stats, peers: usize) -> Stats {
        let total = limit(self.0[TOTAL].bucket.rate);
        let share = (total / peers.max(1) as u64).max(stats.send_rate);
        stats.bandwidth = stats.bandwidth.min(share).min(total);
        stats
    }
}

/// One peer's cap, and its standing under the shared ones. With none of them, it is a null pointer.
#[derive(Debug, Default)]
pub struct PeerCap(Option<Box<Capped>>);

#[derive(Debug)]
struct Capped {
    bucket: TokenBucket,
    peer: PeerId,
    standings: [Standing; 2],
    sent_since_release: u64,
}

impl PeerCap {
    pub fn new(cx: &Context, peer: PeerId) -> Self {
        let mut cap = Self::default();
        if cx.config.max_send_rate != 0 || cx.config.max_total_send_rate != 0 {
            cap.set_rate(cx.now, peer, cx.config.max_send_rate);
            cap.capped(peer).standings[TOTAL].applies = cx.config.max_total_send_rate != 0;
        }
        cap
    }

    fn capped(&mut self, peer: PeerId) -> &mut Capped {
        let (bucket, standings) = (TokenBucket::new(0), Default::default());
        self.0.get_or_insert_with(|| {
            Box::new(Capped { bucket, peer, standings, sent_since_release: 0 })
        })
    }

    pub fn set_rate(&mut self, now: Time, peer: PeerId, rate: u32) {
        self.capped(peer).bucket.set_rate(now, rate);
    }

    #[inline]
    pub fn set_relayed(&mut self, peer: PeerId, is_relayed: bool) {
        if is_relayed || self.0.is_some() {
            self.capped(peer).standings[RELAY].applies = is_relayed;
        }
    }

    /// Lifts the game's caps. The relay's is not ours to lift.
    pub fn lift(&mut self) {
        if let Some(capped) = &mut self.0 {
            (capped.bucket, capped.standings[TOTAL].applies) = (TokenBucket::new(0), false);
        }
    }

    /// When the caps let the next packet of messages leave. Ask only with one to send: `NEVER` means
    /// that the peer has joined the queue for a turn.
    #[inline]
    pub fn release_time(&mut self, cx: &mut Context) -> Time {
        self.0.as_mut().map_or(Time::START, |capped| capped.release_time(cx))
    }

    /// Whether a packet of small messages may leave before [`PeerCap::release_time`].
    pub fn may_overdraw(&self, cx: &Context) -> bool {
        self.0.as_ref().is_some_and(|it| {
            it.sent_since_release < OVERDRAFT
                && it.shared(cx).all(|(cap, _)| cap.bucket.may_overdraw(cx.now))
        })
    }

    /// Whether the caps have anything to spare. Copies must not make new data wait.
    #[inline]
    pub fn has_room(&self, cx: &Context) -> bool {
        self.0.as_ref().is_none_or(|it| {
            it.bucket.is_half_full(cx.now)
                && it.shared(cx).all(|(cap, standing)| {
                    cap.bucket.is_half_full(cx.now) && cap.admits(cx.now, standing.tag)
                })
        })
    }

    pub fn handle_turn(&mut self, turn: &Turn) {
        self.0.iter_mut().for_each(|it| it.standings[turn.cap].is_waiting = false);
    }

    /// Counts a packet of messages.
    #[inline]
    pub fn handle_sent(&mut self, cx: &mut Context, size: u64) {
        self.0.iter_mut().for_each(|it| it.handle_sent(cx, size));
    }

    /// Counts a packet without messages, as only a relay does. Those never wait, so their debt is bounded.
    #[inline]
    pub fn handle_ack_sent(&self, cx: &mut Context, size: u64) {
        let SharedCap { bucket, packet_cost, .. } = &mut cx.shared_caps.0[RELAY];
        if self.0.as_ref().is_some_and(|it| it.standings[RELAY].applies)
            && bucket.may_overdraw(cx.now)
        {
            bucket.spend(cx.now, size + *packet_cost);
        }
    }

    /// The peer's own cap, or `u64::MAX`.
    pub fn rate(&self) -> u64 {
        self.0.as_ref().map_or(u64::MAX, |it| limit(it.bucket.rate))
    }
}

impl Capped {
    /// The shared caps that it is under.
    fn shared<'a>(
        &'a self,
        cx: &'a Context,
    ) -> impl Iterator<Item = (&'a SharedCap, &'a Standing)> {
        cx.shared_caps.0.iter().zip(&self.standings).filter(|(_, standing)| standing.applies)
    }

    fn release_time(&mut self, cx: &mut Context) -> Time {
        let own = self.bucket.release_time();
        if own > cx.now {
            return own;
        }
        for (cap, standing) in cx.shared_caps.0.iter_mut().zip(&mut self.standings) {
            if standing.applies && !cap.ask(cx.now, self.peer, standing) {
                return Time::NEVER;
            }
        }
        self.sent_since_release = 0;
        cx.now
    }

    fn handle_sent(&mut self, cx: &mut Context, size: u64) {
        self.bucket.spend(cx.now, size);
        self.sent_since_release += size;
        for (cap, standing) in cx.shared_caps.0.iter_mut().zip(&mut self.standings) {
            if standing.applies {
                cap.bucket.spend(cx.now, size + cap.packet_cost);
                standing.tag += size + cap.packet_cost;
            }
        }
    }
}

/// A cap as an upper bound.
fn limit(rate: u32) -> u64 {
    if rate == 0 { u64::MAX } else { rate.into() }
}
