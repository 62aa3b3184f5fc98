//! The lockstep host, which runs in a child process so that its CPU and memory are its own.

use std::sync::mpsc;
use std::time::Duration;
use std::{io, process, thread};

use anyhow::Result;
use clap::Args;
use hawser::lockstep::LockstepStats;
use serde::{Deserialize, Serialize};

use super::offload;
use crate::peers::Peer;
use crate::peers::lockstep::{Host, Keys};
use crate::procfs;
use crate::scenarios::server_process::{Ready, ServerProcess, die_with_parent, tell_parent};

const POLL_INTERVAL: Duration = Duration::from_millis(16);

#[derive(Args)]
pub struct HostOptions {
    parent_pid: u32,
}

/// The host's answer to [`ServerProcess::ask`].
#[derive(Default, Deserialize, Serialize)]
pub struct Counters {
    pub frames: u64,
    pub inputs: u64,
    tick_lateness: [u64; 8],
}

impl Counters {
    /// The upper bound of the bucket that holds the 99th percentile of the frames since `before`.
    /// `None` if there were none.
    pub fn lateness_p99_ms(&self, before: &Self) -> Option<f64> {
        let rank = ((self.frames - before.frames) * 99).div_ceil(100).max(1);
        let mut counted = 0;
        let bucket =
            self.tick_lateness.iter().zip(before.tick_lateness).position(|(now, then)| {
                counted += now - then;
                counted >= rank
            })?;
        let bound = LockstepStats::TICK_LATENESS_BOUNDS_US.get(bucket);
        Some(bound.map_or(f64::INFINITY, |&bound| f64::from(bound) / 1e3))
    }
}

pub fn start() -> Result<(ServerProcess, Keys)> {
    let mut process = ServerProcess::start(&["lockstep-host"])?;
    let keys = process.read()?;
    Ok((process, keys))
}

/// Serves until the parent kills this process or dies.
pub fn serve(options: &HostOptions) -> Result<()> {
    die_with_parent(options.parent_pid)?;
    let (prompt, prompts) = mpsc::channel();
    thread::spawn(move || io::stdin().lines().try_for_each(|_| prompt.send(())));

    Peer::Hawser.transport().load()?;
    let baseline_resident_bytes = procfs::resident_bytes(process::id())?;
    let mut host = Host::listen()?;
    offload::forbid_merging()?;
    tell_parent(&Ready { port: host.port, baseline_resident_bytes })?;
    tell_parent(&host.keys)?;
    loop {
        match prompts.recv_timeout(POLL_INTERVAL) {
            Ok(()) => {
                let LockstepStats { frames, inputs, tick_lateness, .. } = host.stats()?;
                tell_parent(&Counters { frames, inputs, tick_lateness })?;
            }
            Err(mpsc::RecvTimeoutError::Timeout) => host.poll()?,
            Err(mpsc::RecvTimeoutError::Disconnected) => return Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn counters(tick_lateness: [u64; 8]) -> Counters {
        Counters { frames: tick_lateness.iter().sum(), tick_lateness, ..Counters::default() }
    }

    #[test]
    fn lateness_is_a_bucket_bound_of_the_window_alone() {
        let before = counters([0, 0, 0, 0, 0, 0, 0, 50]);
        let p99 = |buckets| counters(buckets).lateness_p99_ms(&before);
        assert_eq!(p99([99, 0, 0, 0, 0, 1, 0, 50]), Some(0.5));
        assert_eq!(p99([98, 0, 0, 0, 0, 2, 0, 50]), Some(20.0));
        assert_eq!(p99([98, 0, 0, 0, 0, 0, 0, 52]), Some(f64::INFINITY));
        assert_eq!(p99([0, 0, 0, 0, 0, 0, 0, 50]), None);
    }
}
