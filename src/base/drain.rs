//! A disconnect that first delivers what was accepted.

use std::time::Duration;

use super::reason::{CloseReason, Reason};
use super::time::Time;
use super::wire::Context;

#[derive(Debug)]
pub struct Drain {
    close: CloseReason,
    /// The latest that it may go on.
    pub limit: Time,
    /// Set on an endpoint that is closing, whose caller is waiting.
    watch: Option<ProgressWatch>,
}

#[derive(Debug)]
struct ProgressWatch {
    longest_stall: Duration,
    progressed_at: Time,
    has_progressed: bool,
    unconfirmed: usize,
}

impl Drain {
    pub fn new(close: CloseReason, limit: Time) -> Self {
        Self { close, limit, watch: None }
    }

    /// A second disconnect keeps the first one's reason, and can only bring the end nearer.
    pub fn begin(slot: &mut Option<Box<Self>>, close: CloseReason, limit: Time) -> &mut Self {
        let drain = slot.get_or_insert_with(|| Box::new(Self::new(close, limit)));
        drain.hasten(limit);
        drain
    }

    pub fn hasten(&mut self, limit: Time) {
        self.limit = self.limit.min(limit);
    }

    /// The latest that a closing endpoint waits for anything.
    pub fn closing_limit(cx: &Context) -> Time {
        let linger = cx.config.linger;
        cx.now + if linger.is_zero() { linger } else { cx.config.disconnect_timeout.max(linger) }
    }

    /// The endpoint is closing, so this goes on only while it makes progress. It may stall for the
    /// linger, or for `repair_time`, which a live peer needs to make good a lost packet.
    pub fn linger(&mut self, cx: &Context, repair_time: Duration) {
        self.hasten(Self::closing_limit(cx));
        self.watch = Some(ProgressWatch {
            longest_stall: cx.config.linger.max(repair_time),
            progressed_at: cx.now,
            has_progressed: false,
            unconfirmed: usize::MAX,
        });
    }

    /// Takes a measure of what is left to do. Any change in it is progress.
    pub fn handle_unconfirmed(&mut self, now: Time, unconfirmed: usize) {
        if let Some(watch) = self.watch.as_mut().filter(|watch| watch.unconfirmed != unconfirmed) {
            watch.has_progressed = watch.unconfirmed != usize::MAX;
            (watch.progressed_at, watch.unconfirmed) = (now, unconfirmed);
        }
    }

    /// A peer that has confirmed anything since the endpoint began to close is not a silent one, and
    /// may stall for `span` instead.
    pub fn allow_live_peer(&mut self, span: impl FnOnce() -> Duration) {
        if let Some(watch) = self.watch.as_mut().filter(|watch| watch.has_progressed) {
            watch.longest_stall = watch.longest_stall.max(span());
        }
    }

    pub fn deadline(&self) -> Time {
        let stalled_at = |watch: &ProgressWatch| watch.progressed_at + watch.longest_stall;
        self.watch.as_ref().map_or(Time::NEVER, stalled_at).min(self.limit)
    }

    /// Why the connection ends now, if it does.
    pub fn outcome(&self, now: Time, is_done: bool, is_delivered: bool) -> Option<CloseReason> {
        let reason = if is_delivered { self.close.reason } else { Reason::Undelivered };
        (is_done || now >= self.deadline()).then(|| CloseReason { reason, ..self.close.clone() })
    }
}
