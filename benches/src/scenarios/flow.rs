//! Messages at a steady rate in one direction, and how long each takes. It reads no clock.

use std::collections::VecDeque;
use std::ops::Range;
use std::time::Duration;

use anyhow::{Context, Result};

use crate::payload::{Source, Verifier};
use crate::statistics::percentile;

/// What IPv4 and UDP add to each datagram.
pub const HEADER_SIZE: usize = 28;

#[derive(Clone, Copy)]
pub struct Traffic {
    pub rate_hz: u32,
    pub message_size: usize,
}

pub struct Flow {
    source: Source,
    verifier: Verifier,
    period: Duration,
    next_due: Duration,
    /// When each message that has not arrived was made. A wait for room to send it counts too.
    made_at: VecDeque<Duration>,
    /// Only messages made in this span are timed. More follow, so that its last are not special.
    timed_span: Range<Duration>,
    timed: usize,
    latencies_ms: Vec<f64>,
}

impl Flow {
    /// The seed sets the phase, which decides how soon an ack finds a message to ride on.
    pub fn new(stream: u32, traffic: Traffic, timed_span: Range<Duration>, seed: u64) -> Self {
        let period = Duration::from_secs(1) / traffic.rate_hz;
        let phase = fastrand::Rng::with_seed(seed << 8 | u64::from(stream)).f64();
        Self {
            source: Source::new(stream, traffic.message_size),
            verifier: Verifier::new(stream, traffic.message_size),
            period,
            next_due: period.mul_f64(phase),
            made_at: VecDeque::new(),
            timed_span,
            timed: 0,
            latencies_ms: Vec::new(),
        }
    }

    pub fn next_due(&self) -> Duration {
        self.next_due
    }

    /// Offers what is due to `send`, until that refuses. Returns whether it took any.
    pub fn send_due(
        &mut self,
        now: Duration,
        mut send: impl FnMut(&[u8]) -> Result<bool>,
    ) -> Result<bool> {
        while self.next_due <= now {
            self.next_due += self.period;
            self.made_at.push_back(now);
            self.timed += usize::from(self.timed_span.contains(&now));
        }
        let (made, before) =
            (self.verifier.verified() + self.made_at.len() as u64, self.source.sent());
        while self.source.sent() < made && self.source.offer(&mut send)? {}
        Ok(self.source.sent() > before)
    }

    pub fn receive(&mut self, now: Duration, message: &[u8]) -> Result<()> {
        self.verifier.verify(message)?;
        let made_at = self.made_at.pop_front().context("a message arrived that nobody sent")?;
        if self.timed_span.contains(&made_at) {
            self.latencies_ms.push((now - made_at).as_secs_f64() * 1e3);
        }
        Ok(())
    }

    pub fn stop_timing(&mut self, now: Duration) {
        self.timed_span.end = self.timed_span.end.min(now);
    }

    /// Whether all the messages that were to be timed have been made.
    pub fn has_run_its_span(&self) -> bool {
        self.next_due >= self.timed_span.end
    }

    pub fn is_complete(&self, now: Duration) -> bool {
        now >= self.timed_span.end && self.latencies_ms.len() == self.timed
    }
}

pub fn timed_messages(flows: &[Flow]) -> usize {
    flows.iter().map(|flow| flow.timed).sum()
}

/// Over all the flows together. A message that never arrived took for ever.
pub fn latency_ms(flows: &[Flow], percent: usize) -> f64 {
    let mut all: Vec<_> = flows.iter().flat_map(|flow| &flow.latencies_ms).copied().collect();
    all.resize(timed_messages(flows), f64::INFINITY);
    percentile(&all, percent).unwrap_or(f64::INFINITY)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wait_for_room_counts_and_a_missing_message_takes_for_ever() {
        let at = Duration::from_millis;
        let traffic = Traffic { rate_hz: 1, message_size: 16 };
        let (mut flow, mut sent) = (Flow::new(0, traffic, at(0)..at(2500), 1), Vec::new());
        assert!(!flow.send_due(at(1000), |_| Ok(false)).unwrap());
        let accept = |message: &[u8]| {
            sent.push(message.to_vec());
            Ok(true)
        };
        assert!(flow.send_due(at(2000), accept).unwrap());
        flow.receive(at(2250), &sent[0]).unwrap();
        assert!(!flow.is_complete(at(3000)));
        let flows = [flow];
        assert_eq!((latency_ms(&flows, 50), latency_ms(&flows, 99)), (1250.0, f64::INFINITY));
    }
}
