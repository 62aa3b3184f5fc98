//! An endpoint with monitoring, which drains at the first signal and stops at the second.

use std::cell::{Cell, RefCell};
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use anyhow::{Context, Result};
use hawser::{Config, Endpoint};

use super::{Monitor, RefusalLog, Tally, http};
use crate::stop::Stop;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    Serving,
    Draining,
    Stopping,
}

pub struct Daemon<T: Tally> {
    pub endpoint: Arc<Endpoint>,
    pub monitor: Arc<Monitor<T>>,
    stop: Stop,
    refusals: RefCell<RefusalLog>,
    interrupts: Cell<u32>,
}

impl<T: Tally> Daemon<T> {
    /// `descriptors` is how many the caller needs for sockets of its own.
    pub fn new(config: Config, descriptors: u64) -> Result<Self> {
        let endpoint = Arc::new(Endpoint::new(config.clone())?);
        let stop = Stop::on_signals()?;
        let monitor = Arc::new(Monitor::new(Arc::clone(&endpoint)));
        super::reserve_descriptors(&config, descriptors + http::MAX_CLIENTS as u64);
        let refusals = RefCell::new(RefusalLog::new());
        Ok(Self { endpoint, monitor, stop, refusals, interrupts: Cell::new(0) })
    }

    pub fn listen(&self, address: SocketAddr) -> Result<SocketAddr> {
        Ok(self.endpoint.listen(&address.ip().to_string(), address.port())?)
    }

    /// Returns what that adds to the `listening` line.
    pub fn serve_metrics(&self, address: Option<SocketAddr>) -> Result<String> {
        let Some(address) = address else { return Ok(String::new()) };
        let monitor = Arc::clone(&self.monitor);
        let address = http::serve(address, move |path| monitor.answer(path))
            .with_context(|| format!("cannot serve metrics on {address}"))?;
        Ok(format!(" metrics={address}"))
    }

    /// For each turn of the main loop, and at least every [`Stop::CHECK_INTERVAL`].
    pub fn check(&self) -> Result<Phase> {
        self.refusals.borrow_mut().check(&self.endpoint)?;
        self.monitor.pulse.beat(|| T::frames(&self.endpoint))?;
        // SIGHUP does not count: a terminal that closes can send two, and systemd one with SIGTERM.
        self.interrupts.set(self.interrupts.get() + u32::from(self.stop.take_interrupt()));
        if !self.stop.is_requested() {
            return Ok(Phase::Serving);
        }
        self.monitor.is_draining.store(true, Ordering::Relaxed);
        Ok(if self.interrupts.get() > 1 { Phase::Stopping } else { Phase::Draining })
    }

    pub fn close(&self) {
        self.monitor.pulse.stop();
        super::close(&self.endpoint, &self.stop, self.refusals.replace(RefusalLog::new()));
    }
}
