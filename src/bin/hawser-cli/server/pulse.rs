//! Whether the server is doing its work.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use parking_lot::Mutex;

/// Asking holds up the I/O thread.
const BEAT_INTERVAL: Duration = Duration::from_millis(500);
/// Five of the longest ticks.
pub const STUCK_AFTER: Duration = Duration::from_secs(5);

pub struct Pulse(Mutex<State>);

#[derive(Clone, Copy)]
struct State {
    beat_at: Instant,
    /// When the matches were last seen to advance, or there were none.
    advanced_at: Instant,
    frames: Option<u64>,
    has_stopped: bool,
}

impl Pulse {
    pub fn new() -> Self {
        let now = Instant::now();
        Self(Mutex::new(State { beat_at: now, advanced_at: now, frames: None, has_stopped: false }))
    }

    /// For each turn of the main loop. `ask` gives the count of frames while matches are running, and
    /// does not return while the I/O thread is stuck in a turn.
    pub fn beat(&self, ask: impl FnOnce() -> Result<Option<u64>>) -> Result<()> {
        if self.0.lock().beat_at.elapsed() < BEAT_INTERVAL {
            return Ok(());
        }
        let frames = ask()?;
        let mut state = self.0.lock();
        state.beat_at = Instant::now();
        if frames.is_none() || frames != state.frames {
            (state.advanced_at, state.frames) = (state.beat_at, frames);
        }
        Ok(())
    }

    pub fn stop(&self) {
        self.0.lock().has_stopped = true;
    }

    pub fn check(&self) -> Result<()> {
        let State { beat_at, advanced_at, has_stopped, .. } = *self.0.lock();
        ensure!(!has_stopped, "stopping");
        ensure!(beat_at.elapsed() < STUCK_AFTER, "the main loop is stuck");
        ensure!(advanced_at.elapsed() < STUCK_AFTER, "the matches stand still");
        Ok(())
    }
}
