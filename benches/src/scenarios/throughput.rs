//! B1 and B2: how fast one connection carries reliable messages, each peer at its best tuning.

use std::time::Duration;

use anyhow::{Result, ensure};

use super::stream::{Stream, Tuning};
use crate::options::Options;
use crate::peers::Peer;
use crate::report::{Better, Figure, Measurement};
use crate::watchdog;

const ENTRANTS: &[Peer] = &[Peer::Hawser, Peer::Enet, Peer::Kcp, Peer::Quinn, Peer::Renet];

/// For a transport that has no window to sweep.
const UNTUNED: Tuning = Tuning { window: None, batch: 1024 };
const BATCHES_PER_WINDOW: [u16; 3] = [1, 2, 4];
/// Short trials are noisy, so the best few get a second, longer one.
const FINALISTS: usize = 3;

pub const SMALL_MESSAGES: Throughput = Throughput {
    id: "B1",
    message_size: 32,
    unit: "M/s",
    units_per_message: 1e-6,
    times_best: 3.0,
    batches_writes: false,
};
pub const LARGE_MESSAGES: Throughput = Throughput {
    id: "B2",
    message_size: 1000,
    unit: "MB/s",
    units_per_message: 1e-3,
    times_best: 1.1,
    batches_writes: true,
};

struct Effort {
    trial: Duration,
    run: Duration,
    runs: usize,
}

const FULL: Effort =
    Effort { trial: Duration::from_millis(150), run: Duration::from_millis(1500), runs: 5 };
const QUICK: Effort =
    Effort { trial: Duration::from_millis(60), run: Duration::from_millis(500), runs: 3 };

pub struct Throughput {
    id: &'static str,
    message_size: usize,
    unit: &'static str,
    units_per_message: f64,
    times_best: f64,
    /// quinn may gather the messages between two flushes into one write.
    batches_writes: bool,
}

impl Throughput {
    pub fn run(&self, options: &Options) -> Result<Vec<Figure>> {
        let effort = if options.quick { QUICK } else { FULL };
        let mut entrants = Vec::new();
        for peer in options.peers_among(ENTRANTS) {
            peer.transport().load()?;
            entrants.push((peer, self.best_tuning(peer, effort.trial)?, Vec::new()));
        }
        if entrants.is_empty() {
            return Ok(Vec::new());
        }

        // The peers take turns, so that a slow spell of the machine hits them all.
        for run in 1..=effort.runs {
            for (peer, tuning, rates) in &mut entrants {
                let rate = self.measure(*peer, *tuning, effort.run)?;
                ensure!(rate > 0.0, "{} {peer} accepted no message", self.id);
                eprintln!("{} {run}/{} {peer:8} {rate:.2} {}", self.id, effort.runs, self.unit);
                rates.push(rate);
            }
        }

        let measurements = entrants
            .into_iter()
            .map(|(peer, tuning, rates)| Measurement::new(peer, rates).with_tuning(tuning));
        let title = format!("One connection, {}-byte messages", self.message_size);
        let figure = Figure::new(self.id, title, self.unit, measurements.collect());
        Ok(vec![figure.times_best(Better::Higher, self.times_best)])
    }

    fn best_tuning(&self, peer: Peer, trial: Duration) -> Result<Tuning> {
        let mut tunings = Vec::new();
        for &window in peer.transport().windows() {
            let tuning = |batches| Tuning { window: Some(window), batch: window / batches };
            tunings.extend(BATCHES_PER_WINDOW.map(tuning));
        }
        if tunings.is_empty() {
            return Ok(UNTUNED);
        }
        eprintln!("{} {peer}: trying {} tunings", self.id, tunings.len());
        let ranked = self.fastest_first(peer, &tunings, trial)?;
        let best = self.fastest_first(peer, &ranked[..FINALISTS], 2 * trial)?[0];
        eprintln!("{} {peer}: {best}", self.id);
        Ok(best)
    }

    fn fastest_first(
        &self,
        peer: Peer,
        tunings: &[Tuning],
        trial: Duration,
    ) -> Result<Vec<Tuning>> {
        let mut trials = Vec::new();
        for &tuning in tunings {
            trials.push((self.measure(peer, tuning, trial)?, tuning));
        }
        trials.sort_by(|(left, _), (right, _)| right.total_cmp(left));
        Ok(trials.into_iter().map(|(_, tuning)| tuning).collect())
    }

    fn measure(&self, peer: Peer, tuning: Tuning, duration: Duration) -> Result<f64> {
        let stream = Stream {
            message_size: self.message_size,
            tuning,
            duration,
            batches_writes: self.batches_writes,
        };
        let name = format!("{} with {peer} ({tuning})", self.id);
        Ok(watchdog::bounded(&name, || stream.measure(peer.transport()))? * self.units_per_message)
    }
}
