//! The caps on the sending rate: one for each peer, and one that all peers share.
//!
//! Only packets with messages in them count and wait, so no cap can silence a connection.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::time::Duration;

use super::config::Config;
use super::peer::PeerId;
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

/// The endpoint's cap, shared out by start-time fair queueing. Its virtual time counts bytes.
#[derive(Debug)]
pub struct TotalCap {
    bucket: TokenBucket,
    /// The highest start tag that has been admitted.
    virtual_time: u64,
    /// The start tag and id of each peer that waits for a turn. A peer is here at most once.
    waiting: BinaryHeap<Reverse<(u64, u32)>>,
}

impl TotalCap {
    pub fn new(config: &Config) -> Self {
        let bucket = TokenBucket::new(config.max_total_send_rate);
        Self { bucket, virtual_time: HEAD_START, waiting: BinaryHeap::new() }
    }

    /// When the next turn is.
    pub fn poll_deadline(&self) -> Time {
        if self.waiting.is_empty() { Time::NEVER } else { self.bucket.release_time() }
    }

    /// Whose turn has come. Tell its [`PeerCap::handle_turn`], and visit it.
    pub fn poll_turn(&mut self, now: Time) -> Option<PeerId> {
        let is_due = self.poll_deadline() <= now;
        is_due.then(|| self.waiting.pop()).flatten().map(|Reverse((_, id))| PeerId(id))
    }

    /// Lowers the bandwidth in the figures of one of so many peers to its equal share, or to what it
    /// gets if the others leave it more.
    pub fn limit_bandwidth(&self, mut stats: Stats, peers: usize) -> Stats {
        let total = limit(self.bucket.rate);
        let share = (total / peers.max(1) as u64).max(stats.send_rate);
        stats.bandwidth = stats.bandwidth.min(share).min(total);
        stats
    }

    /// Says whether a packet with this start tag may leave now.
    fn admits(&self, now: Time, tag: u64) -> bool {
        self.bucket.release_time() <= now
            && self.waiting.peek().is_none_or(|&Reverse((first, _))| tag <= first)
    }
}

/// One peer's cap, and its standing under the endpoint's. With neither, it is a null pointer.
#[derive(Debug, Default)]
pub struct PeerCap(Option<Box<Capped>>);

#[derive(Debug)]
struct Capped {
    bucket: TokenBucket,
    peer: PeerId,
    /// The start tag of its next packet.
    tag: u64,
    is_waiting: bool,
    sent_since_release: u64,
}

impl PeerCap {
    pub fn new(cx: &Context, peer: PeerId) -> Self {
        let mut cap = Self::default();
        if cx.config.max_send_rate != 0 || cx.config.max_total_send_rate != 0 {
            cap.set_rate(cx.now, peer, cx.config.max_send_rate);
        }
        cap
    }

    pub fn set_rate(&mut self, now: Time, peer: PeerId, rate: u32) {
        let fresh = || Capped {
            bucket: TokenBucket::new(0),
            peer,
            tag: 0,
            is_waiting: false,
            sent_since_release: 0,
        };
        self.0.get_or_insert_with(|| Box::new(fresh())).bucket.set_rate(now, rate);
    }

    /// When the caps let the next packet of messages leave. Ask only with one to send: `NEVER` means
    /// that the peer has joined the queue for a turn.
    #[inline]
    pub fn release_time(&mut self, cx: &mut Context) -> Time {
        let Some(capped) = &mut self.0 else { return Time::START };
        let release = capped.release_time(cx.now, &mut cx.total_cap);
        if release <= cx.now {
            capped.sent_since_release = 0;
        }
        release
    }

    /// Whether a packet of small messages may leave before [`PeerCap::release_time`].
    pub fn may_overdraw(&self, cx: &Context) -> bool {
        self.0.as_ref().is_some_and(|it| it.sent_since_release < OVERDRAFT)
            && cx.total_cap.bucket.may_overdraw(cx.now)
    }

    /// Whether the caps have anything to spare. Copies must not make new data wait.
    #[inline]
    pub fn has_room(&self, cx: &Context) -> bool {
        self.0.as_ref().is_none_or(|it| {
            it.bucket.is_half_full(cx.now)
                && cx.total_cap.bucket.is_half_full(cx.now)
                && cx.total_cap.admits(cx.now, it.tag)
        })
    }

    pub fn handle_turn(&mut self) {
        self.0.iter_mut().for_each(|it| it.is_waiting = false);
    }

    /// Counts a packet of messages.
    #[inline]
    pub fn handle_sent(&mut self, cx: &mut Context, size: u64) {
        self.0.iter_mut().for_each(|it| it.handle_sent(cx.now, &mut cx.total_cap, size));
    }

    /// The peer's own cap, or `u64::MAX`.
    pub fn rate(&self) -> u64 {
        self.0.as_ref().map_or(u64::MAX, |it| limit(it.bucket.rate))
    }
}

impl Capped {
    fn release_time(&mut self, now: Time, total: &mut TotalCap) -> Time {
        let own = self.bucket.release_time();
        if own > now || total.bucket.rate == 0 {
            return own;
        }
        if !self.is_waiting {
            self.tag = self.tag.max(total.virtual_time - HEAD_START);
            if total.admits(now, self.tag) {
                total.virtual_time = total.virtual_time.max(self.tag);
                return now;
            }
            total.waiting.push(Reverse((self.tag, self.peer.0)));
            self.is_waiting = true;
        }
        Time::NEVER
    }

    fn handle_sent(&mut self, now: Time, total: &mut TotalCap, size: u64) {
        self.bucket.spend(now, size);
        total.bucket.spend(now, size);
        self.tag += size;
        self.sent_since_release += size;
    }
}

/// A cap as an upper bound.
fn limit(rate: u32) -> u64 {
    if rate == 0 { u64::MAX } else { rate.into() }
}
