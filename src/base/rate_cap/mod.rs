//! The caps on the sending rate: one for each peer, one that all peers share, and a relay's.
//!
//! Only packets with messages in them wait, so no cap can silence a connection.

mod bucket;
mod shared;

use std::time::Duration;

use bucket::TokenBucket;
pub use shared::SharedCaps;
use shared::{RELAY, SharedCap, Standing, TOTAL, Turn};

use super::IS_BROWSER;
use super::peer::PeerId;
use super::relaying::PACKET_COST;
use super::time::{Time, millis};
use super::wire::Context;

/// Small messages may pass a transfer that has used a cap up, until this much has left since the
/// cap's last release. That is two packets, so the transfer cannot be starved.
const OVERDRAFT: u64 = 2400;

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

    /// Counts a packet without messages, as only a relay does.
    #[inline]
    pub fn handle_ack_sent(&self, cx: &mut Context, size: u64) {
        if self.is_relayed() {
            cx.shared_caps.0[RELAY].handle_ack_sent(cx.now, size);
        }
    }

    /// How long it may have to wait for the relay, if every peer has a full packet to send. That counts only
    /// when an endpoint closes, which a page cannot wait for.
    pub fn relay_round(&self, cx: &Context) -> Duration {
        let bytes = cx.peer_count as u64 * u64::from(cx.config.max_packet_size + PACKET_COST);
        match !IS_BROWSER && self.is_relayed() {
            true => millis(bytes * 1000 / cx.shared_caps.0[RELAY].bucket.limit()),
            false => Duration::ZERO,
        }
    }

    fn is_relayed(&self) -> bool {
        self.0.as_ref().is_some_and(|it| it.standings[RELAY].applies)
    }

    /// The peer's own cap, or `u64::MAX`.
    pub fn rate(&self) -> u64 {
        self.0.as_ref().map_or(u64::MAX, |it| it.bucket.limit())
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
        // Peers that the relay holds below their share of the total all tie there, and keep the relay's order.
        let mut earlier_tag = 0;
        for (cap, standing) in cx.shared_caps.0.iter_mut().zip(&mut self.standings) {
            if standing.applies && !cap.ask(cx.now, (self.peer, earlier_tag), standing) {
                return Time::NEVER;
            }
            earlier_tag = standing.tag;
        }
        self.sent_since_release = 0;
        cx.now
    }

    fn handle_sent(&mut self, cx: &mut Context, size: u64) {
        self.bucket.spend(cx.now, size);
        self.sent_since_release += size;
        for (cap, standing) in cx.shared_caps.0.iter_mut().zip(&mut self.standings) {
            if standing.applies {
                cap.handle_sent(cx.now, size, standing);
            }
        }
    }
}
