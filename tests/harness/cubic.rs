//! A bulk sender with the window of RFC 9438, as a rival for a link.
//!
//! Every segment is acknowledged and the first gap counts as a loss, so the link must not reorder.
//! There is no pacing and no HyStart.

use std::collections::VecDeque;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::time::Duration;

use crate::base::time::{Time, seconds};

/// No machine has this address.
pub const SOURCE: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::LOCALHOST), 1);
const SEGMENT_SIZE: usize = 1460;
const C: f64 = 0.4;
const BETA: f64 = 0.7;
const ALPHA: f64 = 3.0 * (1.0 - BETA) / (1.0 + BETA);
const TIMEOUT: Duration = Duration::from_secs(1);

pub fn number_of(segment: &[u8]) -> u64 {
    u64::from_le_bytes(*segment.first_chunk().expect("a segment starts with its number"))
}

/// Windows count segments.
pub struct Cubic {
    to: SocketAddr,
    return_delay: Duration,
    /// When each ack reaches the sender, and its segment.
    acks: VecDeque<(Time, u64)>,
    /// When each segment in flight was sent. The last is `next_number - 1`.
    flight: VecDeque<Time>,
    next_number: u64,
    /// Losses below this number belong to the last congestion event.
    recovery_end: u64,
    timeout_at: Time,
    window: f64,
    threshold: f64,
    prior_window: f64,
    plateau: f64,
    reno_window: f64,
    /// The start of congestion avoidance, and the seconds from there to the plateau.
    epoch: Option<(Time, f64)>,
    pub delivered: u64,
}

impl Cubic {
    pub fn new(to: SocketAddr, return_delay: Duration) -> Self {
        Self {
            to,
            return_delay,
            acks: VecDeque::new(),
            flight: VecDeque::new(),
            next_number: 0,
            recovery_end: 0,
            timeout_at: Time::NEVER,
            window: 10.0,
            threshold: f64::MAX,
            prior_window: 0.0,
            plateau: 0.0,
            reno_window: 0.0,
            epoch: None,
            delivered: 0,
        }
    }

    pub fn handle_arrival(&mut self, now: Time, number: u64) {
        self.delivered += SEGMENT_SIZE as u64;
        self.acks.push_back((now + self.return_delay, number));
    }

    pub fn poll_deadline(&self) -> Time {
        self.acks.front().map_or(Time::NEVER, |ack| ack.0).min(self.timeout_at)
    }

    pub fn poll_transmit(&mut self, now: Time) -> Option<(SocketAddr, [u8; SEGMENT_SIZE])> {
        while let Some(&(_, number)) = self.acks.front().filter(|ack| ack.0 <= now) {
            self.acks.pop_front();
            self.handle_ack(now, number);
        }
        if now >= self.timeout_at {
            self.reduce();
            self.flight.clear();
            (self.window, self.plateau) = (1.0, 0.0);
        }
        if self.flight.len() >= self.window as usize {
            return None;
        }
        let mut segment = [0; SEGMENT_SIZE];
        segment[..8].copy_from_slice(&self.next_number.to_le_bytes());
        self.flight.push_back(now);
        self.next_number += 1;
        self.timeout_at = now + TIMEOUT;
        Some((self.to, segment))
    }

    fn handle_ack(&mut self, now: Time, number: u64) {
        let oldest = self.next_number - self.flight.len() as u64;
        let Some(lost) = number.checked_sub(oldest) else { return };
        let Some(sent_at) = self.flight.drain(..=lost as usize).next_back() else { return };
        self.timeout_at = now + TIMEOUT;
        if lost > 0 && number > self.recovery_end {
            self.reduce();
        } else if number >= self.recovery_end {
            self.grow(now, seconds(now - sent_at));
        }
    }

    /// Sections 4.6 and 4.7.
    fn reduce(&mut self) {
        let convergence = if self.window < self.plateau { (1.0 + BETA) / 2.0 } else { 1.0 };
        (self.plateau, self.prior_window) = (self.window * convergence, self.window);
        self.threshold = (self.window * BETA).max(2.0);
        (self.window, self.epoch, self.recovery_end) = (self.threshold, None, self.next_number);
    }

    /// Sections 4.2 to 4.5.
    fn grow(&mut self, now: Time, rtt: f64) {
        if self.window < self.threshold {
            self.window += 1.0;
            return;
        }
        let (start, k) = *self.epoch.get_or_insert_with(|| {
            (self.reno_window, self.plateau) = (self.window, self.plateau.max(self.window));
            (now, ((self.plateau - self.window) / C).cbrt())
        });
        let curve = |ahead: f64| C * (seconds(now - start) + ahead - k).powi(3) + self.plateau;
        let alpha = if self.reno_window < self.prior_window { ALPHA } else { 1.0 };
        self.reno_window += alpha / self.window;
        self.window = if curve(0.0) < self.reno_window {
            self.reno_window.max(self.window)
        } else {
            self.window + curve(rtt).clamp(self.window, 1.5 * self.window) / self.window - 1.0
        };
    }
}
