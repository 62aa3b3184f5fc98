//! Ctrl-C and SIGTERM, as a request that a command's loop can honour.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, Result};
use signal_hook::consts::{SIGINT, SIGTERM};

pub struct Stop(Arc<AtomicBool>);

impl Stop {
    /// The longest that a loop should wait between looks, because a signal does not end a wait.
    pub const CHECK_INTERVAL: Duration = Duration::from_millis(100);

    pub fn on_signals() -> Result<Self> {
        let flag = Arc::default();
        for signal in [SIGINT, SIGTERM] {
            signal_hook::flag::register(signal, Arc::clone(&flag))
                .context("cannot listen for Ctrl-C")?;
        }
        Ok(Self(flag))
    }

    pub fn is_requested(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    /// Whether a signal has come since the last call.
    pub fn take_request(&self) -> bool {
        self.0.swap(false, Ordering::Relaxed)
    }
}
