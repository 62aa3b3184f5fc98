//! A time limit that holds even if a library never returns from a call.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{process, thread};

use anyhow::{Context, Result};

/// Generous, so that a run's own deadlines come first with their better messages.
const RUN_LIMIT: Duration = Duration::from_secs(90);

/// Does one run and puts its name on any error. Ends the process if the run hangs.
pub fn bounded<T>(name: &str, run: impl FnOnce() -> Result<T>) -> Result<T> {
    let (running, finished) = mpsc::channel::<()>();
    thread::scope(|scope| {
        scope.spawn(move || {
            if finished.recv_timeout(RUN_LIMIT) == Err(RecvTimeoutError::Timeout) {
                eprintln!("Error: {name} did not finish within {RUN_LIMIT:?}");
                process::exit(1);
            }
        });
        let _running = running;
        run().with_context(|| format!("{name} failed"))
    })
}
