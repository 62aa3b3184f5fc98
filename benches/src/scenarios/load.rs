//! Many clients in one thread, served a step at a time.

use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

const SERVICE_INTERVAL: Duration = Duration::from_millis(1);
const PATIENCE: Duration = Duration::from_secs(10);

pub trait Load {
    /// Visits every socket once, to check what has arrived and, if `sending`, to send what is due.
    fn service(&mut self, sending: bool) -> Result<()>;

    fn has_received_everything(&self) -> bool;

    fn step(&mut self, sending: bool) -> Result<()> {
        let start = Instant::now();
        self.service(sending)?;
        thread::sleep(SERVICE_INTERVAL.saturating_sub(start.elapsed()));
        Ok(())
    }

    fn run_for(&mut self, duration: Duration) -> Result<()> {
        let start = Instant::now();
        while start.elapsed() < duration {
            self.step(true)?;
        }
        Ok(())
    }

    /// Fails with `complaint` if that takes too long.
    fn run_until(&mut self, sending: bool, done: fn(&Self) -> bool, complaint: &str) -> Result<()> {
        let start = Instant::now();
        while !done(self) {
            ensure!(start.elapsed() < PATIENCE, "{complaint} within {PATIENCE:?}");
            self.step(sending)?;
        }
        Ok(())
    }

    /// Stops sending, and fails unless all that was sent arrives.
    fn finish(&mut self) -> Result<()> {
        self.run_until(false, Self::has_received_everything, "some messages did not come back")
    }
}
