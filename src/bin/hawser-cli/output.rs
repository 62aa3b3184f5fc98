//! Results on stdout.

use std::fmt::Display;
use std::io::{self, Write};
use std::thread;

use anyhow::{Context, Result};
use tracing::{debug, warn};

use crate::logging;

/// Prints a line at once. Unlike `println!`, it does not panic when nobody is reading.
pub fn print(line: impl Display) -> Result<()> {
    let mut stdout = io::stdout().lock();
    writeln!(stdout, "{line}").and_then(|()| stdout.flush()).context("cannot write to stdout")
}

/// Prints a server's first line, from a thread that can wait. A server is of use even if nobody
/// reads its stdout.
pub fn announce(line: String) -> Result<()> {
    debug!("{line}");
    let announce = move || {
        // The warnings of the start come before the line that says it is over.
        logging::flush();
        if let Err(error) = print(&line) {
            warn!("{line} ({error:#})");
        }
    };
    thread::Builder::new().spawn(announce).map(drop).context("cannot start a thread")
}

/// It is no failure that the reader has gone, as `head` does once it has seen enough.
pub fn forgive_closed_pipe(outcome: Result<()>) -> Result<()> {
    let cause = outcome.as_ref().err().and_then(|error| error.downcast_ref::<io::Error>());
    if cause.is_some_and(|cause| cause.kind() == io::ErrorKind::BrokenPipe) {
        Ok(())
    } else {
        outcome
    }
}
