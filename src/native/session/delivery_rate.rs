//! Measures how fast the path delivers, after draft-cheng-iccrg-delivery-rate-estimation.

use std::time::Duration;

use crate::base::time::{Time, seconds};

/// The state of delivery when a packet was sent.
#[derive(Clone, Copy, Debug)]
pub struct Mark {
    delivered: u32,
    /// The seconds over which it and the packets ahead of it were sent.
    sending_time: f32,
}

#[derive(Debug, Default)]
pub struct DeliveryRate {
    /// Bytes. It wraps.
    delivered: u32,
    /// When the packet that was delivered last had been sent.
    delivered_sent_at: Time,
}

impl DeliveryRate {
    pub fn mark(&mut self, now: Time, in_flight: usize) -> Mark {
        if in_flight == 0 {
            self.delivered_sent_at = now;
        }
        Mark {
            delivered: self.delivered,
            sending_time: seconds(now - self.delivered_sent_at) as f32,
        }
    }

    pub fn handle_acked(&mut self, size: u16) {
        self.delivered = self.delivered.wrapping_add(size.into());
    }

    /// Bytes per second while the newest packet of an ack was in flight.
    pub fn sample(&mut self, sent_at: Time, mark: Mark, rtt: Duration) -> f32 {
        self.delivered_sent_at = sent_at;
        // Acks can bunch up, but nothing is delivered faster than it was sent.
        let interval = (seconds(rtt) as f32).max(mark.sending_time).max(1e-4);
        self.delivered.wrapping_sub(mark.delivered) as f32 / interval
    }
}
