//! Numbers the pings, matches their echoes and keeps the score. It is given the time.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

/// From the sequence number alone to the largest unreliable message of any wire.
pub const SIZES: RangeInclusive<u32> = size_of::<u64>() as u32..=64 * 1024;

#[derive(Default)]
pub struct Probes {
    size: usize,
    timeout: Duration,
    /// When each unanswered ping left, by its number.
    pending: BTreeMap<u64, Instant>,
    pub sent: u64,
    pub received: u64,
    pub lost: u64,
    shortest: Duration,
    longest: Duration,
    total: Duration,
}

impl Probes {
    pub fn new(size: usize, timeout: Duration) -> Self {
        Self { size, timeout, shortest: Duration::MAX, ..Self::default() }
    }

    /// The number is in the body because the datagram wire has no labels.
    fn body(&self, sequence: u64) -> impl Iterator<Item = u8> {
        sequence.to_le_bytes().into_iter().chain((b'a'..=b'z').cycle()).take(self.size)
    }

    pub fn next_body(&self) -> Vec<u8> {
        self.body(self.sent + 1).collect()
    }

    pub fn handle_sent(&mut self, now: Instant) {
        self.sent += 1;
        self.pending.insert(self.sent, now);
    }

    /// The number of the ping that `body` is an exact copy of.
    pub fn identify(&self, body: &[u8]) -> Option<u64> {
        let sequence = u64::from_le_bytes(*body.first_chunk()?);
        let was_sent = (1..=self.sent).contains(&sequence);
        (was_sent && self.body(sequence).eq(body.iter().copied())).then_some(sequence)
    }

    /// The round trip, unless the ping has already been answered or counted as lost.
    pub fn handle_echo(&mut self, now: Instant, sequence: u64) -> Option<Duration> {
        let rtt = now - self.pending.remove(&sequence)?;
        self.received += 1;
        self.total += rtt;
        (self.shortest, self.longest) = (self.shortest.min(rtt), self.longest.max(rtt));
        Some(rtt)
    }

    /// When the oldest unanswered ping will count as lost.
    pub fn deadline(&self) -> Option<Instant> {
        self.pending.first_key_value().map(|(_, &sent_at)| sent_at + self.timeout)
    }

    pub fn poll_lost(&mut self, now: Instant) -> Option<u64> {
        self.deadline().filter(|&deadline| deadline <= now)?;
        self.lost += 1;
        self.pending.pop_first().map(|(sequence, _)| sequence)
    }

    /// Pings that are still on their way count as neither received nor lost.
    pub fn summary(&self) -> String {
        let Self { sent, received, lost, .. } = *self;
        let mut line = format!("summary sent={sent} received={received} lost={lost}");
        if received + lost > 0 {
            line += &format!(" loss_percent={:.1}", 100.0 * lost as f64 / (received + lost) as f64);
        }
        if received > 0 {
            let mean = self.total.div_f64(received as f64);
            let [min, mean, max] = [self.shortest, mean, self.longest].map(Millis);
            line += &format!(" rtt_min_ms={min} rtt_mean_ms={mean} rtt_max_ms={max}");
        }
        line
    }
}

/// Displays as a number of milliseconds.
pub struct Millis(pub Duration);

impl fmt::Display for Millis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.3}", self.0.as_secs_f64() * 1000.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_summary_leaves_out_repeats_latecomers_and_pings_on_their_way() {
        let start = Instant::now();
        let at = |millis| start + Duration::from_millis(millis);
        let mut probes = Probes::new(8, Duration::from_millis(100));
        for millis in [0, 10, 20, 30] {
            probes.handle_sent(at(millis));
        }
        assert_eq!(probes.handle_echo(at(30), 3), Some(Duration::from_millis(10)));
        assert_eq!(probes.handle_echo(at(40), 1), Some(Duration::from_millis(40)));
        assert_eq!(probes.handle_echo(at(50), 1), None);
        assert_eq!(
            [109, 110, 111].map(|millis| probes.poll_lost(at(millis))),
            [None, Some(2), None]
        );
        assert_eq!(probes.handle_echo(at(120), 2), None);
        assert_eq!(
            probes.summary(),
            "summary sent=4 received=2 lost=1 loss_percent=33.3 \
             rtt_min_ms=10.000 rtt_mean_ms=25.000 rtt_max_ms=40.000"
        );
    }
}
