//! How much delay is jitter. A queue changes the RTT smoothly, and jitter from one ack to the next.

use std::time::Duration;

use super::float;
use crate::base::time::{Time, millis};
use crate::native::session::rtt::Rtt;

/// The mean step follows this many acks. Packets keep their order, so their delay is many steps.
const MEMORY: f32 = 32.0;
const GAIN: f32 = 10.0;
/// On a link whose rate keeps falling, most of the variation is a queue. For this long after a fall,
/// jitter excuses only the next figure, or a third of a long round trip.
const WARY_SPAN: Duration = millis(5000);
const WARY_DELAY: f32 = 0.015;
/// A fall delays packets by at least this much beyond all jitter.
const FALL: f32 = 0.1;

#[derive(Debug)]
pub struct Jitter {
    /// The mean step from one RTT to the next, as in RFC 3550.
    step: f32,
    samples: f32,
    last_rtt: f32,
    wary_until: Time,
    /// The delay that it excuses.
    pub delay: f32,
}

impl Jitter {
    pub fn new(last_rtt: f32) -> Self {
        Self { step: 0.0, samples: 0.0, last_rtt, wary_until: Time::START, delay: 0.0 }
    }

    /// A delay that is `bloat` beyond all jitter shows that the link's rate has fallen.
    pub fn handle_sample(&mut self, now: Time, rtt: &Rtt, packet_time: f32, bloat: f32) {
        let (latest, min_rtt) = (float(rtt.latest), float(rtt.minimum()));
        let step = (latest - std::mem::replace(&mut self.last_rtt, latest)).abs();
        self.samples = (self.samples + 1.0).min(MEMORY);
        self.step += (step - self.step) / self.samples;
        // Steps of a packet's own length are not jitter. The link may be faster than this flow, though.
        let beyond = |packet_time: f32| GAIN * (self.step - packet_time).max(0.0);
        let own_step =
            if packet_time < FALL { packet_time.min(WARY_DELAY / 2.0) } else { f32::MAX };
        let modest = beyond(own_step).min(WARY_DELAY.max(min_rtt / 3.0 - packet_time));
        let full = beyond(packet_time).max(modest);
        if latest - min_rtt - full > bloat.max(FALL) {
            self.wary_until = now + WARY_SPAN;
        }
        self.delay = if now < self.wary_until { modest } else { full };
    }
}
