//! A game's state, sent every frame, and what arrives of it. It reads no clock.

use std::ops::Range;
use std::time::Duration;

use anyhow::{Result, ensure};

use crate::payload;
use crate::peers::MAX_DATAGRAM_SIZE;
use crate::scenarios::flow::HEADER_SIZE;
use crate::statistics::percentile;

pub const STREAM: u32 = 3;
/// How often the age of the newest snapshot is sampled.
const SAMPLE_INTERVAL: Duration = Duration::from_millis(1);

#[derive(Clone, Copy)]
pub struct Frames {
    pub rate_hz: u32,
    pub messages: u16,
    pub message_size: usize,
}

impl Frames {
    pub const fn snapshots(rate_hz: u32, message_size: usize) -> Self {
        Self { rate_hz, messages: 1, message_size }
    }

    pub fn period(self) -> Duration {
        Duration::from_secs(1) / self.rate_hz
    }

    /// How many messages a second a link can carry at best, in full datagrams with no protocol.
    pub fn that_fit(self, bits_per_second: u64) -> f64 {
        let payload = usize::from(self.messages) * self.message_size;
        let frame = payload + payload.div_ceil(MAX_DATAGRAM_SIZE) * HEADER_SIZE;
        bits_per_second as f64 / 8.0 / frame as f64 * f64::from(self.messages)
    }

    fn made_at(self, sequence: u64) -> Duration {
        Duration::from_secs(sequence / u64::from(self.messages)) / self.rate_hz
    }
}

struct Arrival {
    sequence: u64,
    made_at: Duration,
    at: Duration,
}

pub struct Feed {
    frames: Frames,
    made: u64,
    message: Vec<u8>,
    /// In order, by sequence and by time.
    arrivals: Vec<Arrival>,
}

impl Feed {
    pub fn new(frames: Frames) -> Self {
        Self { frames, made: 0, message: vec![0; frames.message_size], arrivals: Vec::new() }
    }

    /// Offers each message once. One that is refused is lost, because a newer one is coming.
    pub fn send_due(
        &mut self,
        now: Duration,
        mut send: impl FnMut(&[u8]) -> Result<bool>,
    ) -> Result<()> {
        while self.frames.made_at(self.made) <= now {
            payload::write(STREAM, self.made, &mut self.message);
            self.made += 1;
            send(&self.message)?;
        }
        Ok(())
    }

    pub fn receive(&mut self, now: Duration, message: &[u8]) -> Result<()> {
        let sequence = payload::read(STREAM, self.frames.message_size, message)?;
        ensure!(sequence < self.made, "snapshot {sequence} arrived, but nobody sent it");
        let newest = self.arrivals.last().map(|arrival| arrival.sequence);
        ensure!(newest < Some(sequence), "snapshot {sequence} is repeated or out of order");
        self.arrivals.push(Arrival { sequence, made_at: self.frames.made_at(sequence), at: now });
        Ok(())
    }

    /// The messages that were due in the span, even if the connection had ended by then.
    pub fn due_in(&self, span: &Range<Duration>) -> usize {
        let made = (0..).map(|sequence| self.frames.made_at(sequence));
        made.take_while(|&at| at < span.end).filter(|at| span.contains(at)).count()
    }

    /// How many of those have arrived.
    pub fn arrived_of(&self, span: &Range<Duration>) -> usize {
        self.arrivals.iter().filter(|arrival| span.contains(&arrival.made_at)).count()
    }

    /// The age of each message that arrived during the span, whenever it was made.
    pub fn ages_ms(&self, span: &Range<Duration>) -> Vec<f64> {
        self.arrivals_in(span).map(|arrival| ms(arrival.at - arrival.made_at)).collect()
    }

    /// The arrivals at the position in the frame that had the fewest, as a share of the mean.
    pub fn least_position_share(&self, span: &Range<Duration>) -> f64 {
        let mut counts = vec![0; self.frames.messages.into()];
        for arrival in self.arrivals_in(span) {
            counts[(arrival.sequence % u64::from(self.frames.messages)) as usize] += 1;
        }
        let (least, total) = (counts.iter().min().unwrap_or(&0), counts.iter().sum::<usize>());
        (least * counts.len()) as f64 / total.max(1) as f64
    }

    /// How old the newest message that has arrived is, over the span. Losses and delays both raise
    /// it. Time before `counted_from` is left out.
    pub fn staleness_ms(
        &self,
        span: &Range<Duration>,
        counted_from: Duration,
        percent: usize,
    ) -> f64 {
        let moments = (0..).map(|sample| span.start + SAMPLE_INTERVAL * sample);
        let samples = moments.take_while(|&now| now < span.end).map(|now| {
            let arrived = &self.arrivals[..self.arrivals.partition_point(|each| each.at <= now)];
            arrived
                .last()
                .map_or(f64::INFINITY, |newest| ms(now - newest.made_at.max(counted_from)))
        });
        percentile(&samples.collect::<Vec<_>>(), percent).unwrap_or(f64::INFINITY)
    }

    fn arrivals_in(&self, span: &Range<Duration>) -> impl Iterator<Item = &Arrival> {
        self.arrivals.iter().filter(|arrival| span.contains(&arrival.at))
    }
}

pub fn ms(duration: Duration) -> f64 {
    duration.as_nanos() as f64 / 1e6
}

#[cfg(test)]
mod tests {
    use super::*;

    const fn at(ms: u64) -> Duration {
        Duration::from_millis(ms)
    }

    /// Ten frames a second for a second. `arrivals` are sequence numbers, each with its time.
    fn feed(messages: u16, arrivals: &[(usize, u64)]) -> (Feed, Vec<Vec<u8>>) {
        let mut feed = Feed::new(Frames { rate_hz: 10, messages, message_size: 3000 });
        let mut sent = Vec::new();
        let keep = |message: &[u8]| {
            sent.push(message.to_vec());
            Ok(true)
        };
        feed.send_due(at(999), keep).unwrap();
        for &(sequence, time) in arrivals {
            feed.receive(at(time), &sent[sequence]).unwrap();
        }
        (feed, sent)
    }

    #[test]
    fn what_never_arrives_lowers_the_share_and_raises_the_staleness() {
        let (feed, _) = feed(1, &[(0, 20), (1, 120), (4, 430)]);
        let span = at(100)..at(2000);
        assert_eq!((feed.arrived_of(&span), feed.due_in(&span)), (2, 19));
        assert_eq!(feed.ages_ms(&span), [20.0, 30.0]);
        assert_eq!(feed.staleness_ms(&(at(100)..at(500)), at(0), 100), 329.0);
        assert_eq!(feed.staleness_ms(&span, at(0), 100), 1599.0);
        assert_eq!(feed.staleness_ms(&(at(0)..at(500)), at(0), 100), f64::INFINITY);
    }

    #[test]
    fn the_lag_after_a_stall_leaves_out_the_stall_but_not_a_relapse() {
        let (feed, _) = feed(1, &[(0, 20), (1, 520), (5, 520), (9, 920)]);
        assert_eq!(feed.staleness_ms(&(at(500)..at(600)), at(500), 100), 99.0);
        assert_eq!(feed.staleness_ms(&(at(500)..at(1000)), at(500), 100), 419.0);
    }

    #[test]
    fn a_position_that_starves_shows() {
        let share = |arrivals| feed(2, arrivals).0.least_position_share(&(at(0)..at(1000)));
        assert_eq!(share(&[(0, 500), (1, 500), (2, 500), (4, 500)]), 0.5);
        assert_eq!(share(&[(0, 500), (2, 500)]), 0.0);
        assert_eq!(share(&[]), 0.0);
    }

    #[test]
    fn an_old_repeated_or_damaged_snapshot_is_an_error() {
        let (mut feed, mut sent) = feed(1, &[(3, 400)]);
        sent[4][2999] ^= 1;
        assert!(sent[2..=4].iter().all(|wrong| feed.receive(at(500), wrong).is_err()));
    }

    #[test]
    fn what_fits_allows_for_the_headers_of_full_datagrams() {
        assert_eq!(Frames::snapshots(60, 3000).that_fit(3084 * 8), 1.0);
        assert_eq!(
            Frames { rate_hz: 30, messages: 60, message_size: 100 }.that_fit(6140 * 8),
            60.0
        );
    }
}
