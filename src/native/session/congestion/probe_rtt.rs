//! BBR's ProbeRTT: the sender halves its flight, to learn how much of the delay is its own queue.
//!
//! What stays is a longer route, or the queue of a rival that yields only to loss. Either way it becomes
//! the base RTT. As in Copa, the sender then competes, and half as hard after each probe that finds no more.

use std::time::Duration;

use super::{HOST_DELAY, float};
use crate::base::time::{Time, millis};
use crate::native::session::rtt::Rtt;

/// Well within the lifetime of the lowest RTT. Flows that see the queue empty together probe together.
const INTERVAL: Duration = millis(3000);
/// The queue has drained once a round leaves this much of the RTT.
const LEVEL: f32 = 0.9;

#[derive(Debug)]
struct Drain {
    first_rtt: f32,
    rate: f32,
    /// `None` until a round has been sent at the low flight.
    last_rtt: Option<f32>,
}

#[derive(Debug)]
pub struct ProbeRtt {
    drain: Option<Drain>,
    empty_at: Time,
    /// Packets sent before this have measured the last probe, and not the path.
    resumed_at: Time,
    /// While competing, the lowest RTT from before the rival came.
    own_rtt: Option<f32>,
}

impl ProbeRtt {
    pub fn new(now: Time) -> Self {
        Self { drain: None, empty_at: now, resumed_at: now, own_rtt: None }
    }

    pub fn is_under_way(&self) -> bool {
        self.drain.is_some()
    }

    pub fn is_competing(&self) -> bool {
        self.own_rtt.is_some() && !self.is_under_way()
    }

    /// A rival's queue rises and falls, and the window must not give way at each rise.
    pub fn rival_margin(&self, min_rtt: f32) -> f32 {
        self.own_rtt
            .filter(|_| self.is_competing())
            .map_or(0.0, |own| (min_rtt - own).max(0.0) * 0.75)
    }

    /// Whether a low delivery rate is the probe's own doing.
    pub fn has_slowed(&self, sent_at: Time) -> bool {
        self.is_under_way() || sent_at < self.resumed_at
    }

    pub fn is_due(&self, now: Time) -> bool {
        now - self.empty_at > INTERVAL
    }

    pub fn start(&mut self, first_rtt: f32, rate: f32) {
        self.drain = Some(Drain { first_rtt, rate, last_rtt: None });
    }

    pub fn handle_empty_queue(&mut self, now: Time, rtt: &Rtt) {
        self.empty_at = now;
        if self.drain.take().is_some() {
            let min_rtt = float(rtt.minimum());
            self.resumed_at = now + rtt.latest;
            self.own_rtt =
                self.own_rtt.map(|own| own.midpoint(min_rtt)).filter(|own| *own < min_rtt * LEVEL);
        }
    }

    /// If the delay proves not to be ours, returns the rate from before, which still holds.
    pub fn finish_round(
        &mut self,
        now: Time,
        rtt: &mut Rtt,
        standing_rtt: f32,
        packet_size: f32,
    ) -> Option<f32> {
        let drain = self.drain.as_mut()?;
        let (latest, min_rtt) = (float(rtt.latest), float(rtt.minimum()));
        if drain.last_rtt.replace(latest).is_none_or(|last| latest < last * LEVEL) {
            return None;
        }
        let Drain { first_rtt, rate, .. } = *drain;
        // The time that one packet takes to cross the link stays too.
        let own_delay = packet_size / rate + HOST_DELAY;
        let is_foreign = standing_rtt - own_delay > min_rtt + (first_rtt - min_rtt) / 4.0;
        let own_rtt = self.own_rtt.unwrap_or(min_rtt);
        self.handle_empty_queue(now, rtt);
        if !is_foreign {
            return None;
        }
        self.own_rtt = Some(own_rtt);
        rtt.raise_minimum(now, Duration::from_micros((standing_rtt * 1e6) as u64));
        Some(rate)
    }
}
