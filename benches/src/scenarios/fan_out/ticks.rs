//! The server's ticks, on a clock that all processes share. A snapshot carries its tick's number,
//! so a client knows its age.

use std::time::Duration;

use anyhow::Result;
use nix::time::ClockId;

pub const RATE_HZ: u32 = 30;

pub fn now() -> Result<Duration> {
    Ok(ClockId::CLOCK_MONOTONIC.now()?.into())
}

/// The first tick that has not begun.
pub fn next() -> Result<u64> {
    Ok((now()? * RATE_HZ).as_secs() + 1)
}

pub fn start_of(tick: u64) -> Duration {
    Duration::from_secs(tick) / RATE_HZ
}
