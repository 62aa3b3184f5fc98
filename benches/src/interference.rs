//! How much CPU other programs used during the benchmark. A busy machine slows the peers unevenly,
//! so it can turn a verdict.

use std::fs;
use std::time::Instant;

use anyhow::{Context, Result};
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;

/// The unit of `/proc/stat`.
const TICKS_PER_SECOND: f64 = 100.0;

pub struct Interference {
    start: Instant,
    accounted_before: f64,
}

impl Interference {
    pub fn watch() -> Result<Self> {
        Ok(Self { start: Instant::now(), accounted_before: idle_and_own_seconds()? })
    }

    /// The average number of cores that were neither idle nor running the benchmark.
    pub fn cores(&self) -> Result<f64> {
        let stat = fs::read_to_string("/proc/stat")?;
        let cores = stat.lines().skip(1).take_while(|line| line.starts_with("cpu")).count();
        let accounted = idle_and_own_seconds()? - self.accounted_before;
        Ok((cores as f64 - accounted / self.start.elapsed().as_secs_f64()).max(0.0))
    }
}

fn idle_and_own_seconds() -> Result<f64> {
    let stat = fs::read_to_string("/proc/stat").context("cannot read /proc/stat")?;
    let mut seconds = 0.0;
    // The first line is `cpu user nice system idle iowait ...`.
    for ticks in stat.split_whitespace().skip(4).take(2) {
        seconds += ticks.parse::<f64>()? / TICKS_PER_SECOND;
    }
    for who in [UsageWho::RUSAGE_SELF, UsageWho::RUSAGE_CHILDREN] {
        let usage = getrusage(who)?;
        seconds += (usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e6;
    }
    Ok(seconds)
}
