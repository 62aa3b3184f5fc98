//! A link whose capacity follows a recording, in the model of the Mahimahi emulator.

use std::sync::Arc;
use std::time::Duration;

use crate::base::time::{Time, millis};

/// What may leave the queue at each of a recording's moments.
const CHANCE_BYTES: u64 = 1500;

/// The moments at which 1,500 bytes may leave a queue. It starts again after the last.
#[derive(Clone, Debug)]
pub struct Trace {
    /// In milliseconds.
    chances: Arc<[u32]>,
    queue_bytes: u64,
    start: Duration,
}

impl Trace {
    /// Plays from `start` into the recording. `None` unless the milliseconds are in order, and the
    /// last is above zero.
    pub fn new(milliseconds: &[u32], queue_bytes: u64, start: Duration) -> Option<Self> {
        let is_valid = milliseconds.is_sorted() && *milliseconds.last()? > 0;
        is_valid.then(|| Self { chances: milliseconds.into(), queue_bytes, start })
    }

    /// How many bytes can leave in the first `span` of playing.
    pub fn capacity(&self, span: Duration) -> u64 {
        (self.first_chance_at(span) - self.first_chance_at(Duration::ZERO)) * CHANCE_BYTES
    }

    fn length_ms(&self) -> u64 {
        self.chances[self.chances.len() - 1].into()
    }

    /// Chances are numbered through all laps.
    fn first_chance_at(&self, played: Duration) -> u64 {
        let ms = (self.start + played).as_nanos().div_ceil(1_000_000) as u64;
        // A lap's last millisecond is also the next lap's first.
        let laps = ms.saturating_sub(1) / self.length_ms();
        let rest = ms - laps * self.length_ms();
        let within = self.chances.partition_point(|&chance| u64::from(chance) < rest);
        laps * self.chances.len() as u64 + within as u64
    }

    fn time_of(&self, chance: u64) -> Duration {
        let count = self.chances.len() as u64;
        let within = u64::from(self.chances[(chance % count) as usize]);
        millis(chance / count * self.length_ms() + within) - self.start
    }
}

#[derive(Debug)]
pub struct Playback {
    trace: Trace,
    started_at: Time,
    /// How many bytes of all the chances have been taken or missed.
    spent: u64,
}

impl Playback {
    pub fn new(trace: Trace, now: Time) -> Self {
        Self { trace, started_at: now, spent: 0 }
    }

    /// When the last of `size` bytes leaves, unless the queue is full.
    pub fn admit(&mut self, now: Time, size: usize) -> Option<Time> {
        let missed = self.trace.first_chance_at(now - self.started_at) * CHANCE_BYTES;
        let spent = self.spent.max(missed) + size as u64;
        (spent - missed <= self.trace.queue_bytes).then(|| {
            self.spent = spent;
            self.started_at + self.trace.time_of((spent - 1) / CHANCE_BYTES)
        })
    }
}
