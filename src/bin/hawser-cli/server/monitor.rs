//! What the server tells its monitoring: metrics and health.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use hawser::{Endpoint, Refusals, Stats};
use parking_lot::Mutex;

use super::http::{Response, Status};
use super::metrics::Report;
use super::pulse::{self, Pulse};

/// Measuring holds up the I/O thread, so no number of requests makes it happen more often.
const MEASURE_INTERVAL: Duration = Duration::from_millis(250);

/// What one kind of server counts, beside the figures that all have.
pub trait Tally: Copy + Default + Send + 'static {
    /// What the library counts for it.
    type Measured: Clone + Send;

    fn measure(endpoint: &Endpoint) -> Result<Self::Measured>;

    /// Asks the I/O thread for the count of frames, if there are matches that should raise it.
    fn frames(endpoint: &Endpoint) -> Result<Option<u64>> {
        endpoint.clock()?;
        Ok(None)
    }

    fn report(&self, measured: &Self::Measured, report: &mut Report) -> prometheus::Result<()>;
}

#[derive(Clone)]
struct Measurement<T: Tally> {
    own: T::Measured,
    wire: Stats,
    refusals: Vec<Refusals>,
}

impl<T: Tally> Measurement<T> {
    fn take(endpoint: &Endpoint) -> Result<Self> {
        Ok(Self {
            own: T::measure(endpoint)?,
            wire: endpoint.stats()?,
            refusals: endpoint.refusals()?,
        })
    }
}

pub struct Monitor<T: Tally> {
    pub tally: Mutex<T>,
    pub(super) pulse: Pulse,
    is_draining: AtomicBool,
    endpoint: Arc<Endpoint>,
    measured: Mutex<Option<(Instant, Measurement<T>)>>,
}

impl<T: Tally> Monitor<T> {
    pub(super) fn new(endpoint: Arc<Endpoint>) -> Self {
        let (tally, is_draining, measured) = Default::default();
        Self { tally, pulse: Pulse::new(), is_draining, endpoint, measured }
    }

    /// Does what a first signal does.
    pub fn start_draining(&self) {
        self.is_draining.store(true, Ordering::Relaxed);
    }

    pub fn is_draining(&self) -> bool {
        self.is_draining.load(Ordering::Relaxed)
    }

    /// The library's figures, unless the server is unhealthy.
    pub fn measured(&self) -> Result<T::Measured> {
        self.measure().map(|measurement| measurement.own)
    }

    pub(super) fn answer(&self, path: &str) -> Response {
        let is_draining = self.is_draining();
        let answer = match path {
            "/metrics" => self.measure().and_then(|Measurement { own, wire, refusals }| {
                let mut report = Report::new(&wire, &refusals, is_draining)?;
                let tally = *self.tally.lock();
                tally.report(&own, &mut report)?;
                let body = report.render()?;
                Ok(Response { status: Status::OK, content_type: prometheus::TEXT_FORMAT, body })
            }),
            "/readyz" if is_draining => Ok(Response::line(Status::UNAVAILABLE, "draining")),
            "/healthz" | "/readyz" => self.pulse.check().map(|()| Response::line(Status::OK, "ok")),
            _ => Ok(Response::line(Status::NOT_FOUND, "try /metrics, /healthz or /readyz")),
        };
        answer.unwrap_or_else(|error| Response::line(Status::UNAVAILABLE, error))
    }

    fn measure(&self) -> Result<Measurement<T>> {
        let mut measured = self.measured.lock();
        self.pulse.check()?;
        if let Some((at, measurement)) = &*measured
            && at.elapsed() < MEASURE_INTERVAL
        {
            return Ok(measurement.clone());
        }
        // An I/O thread that is stuck in a turn holds whoever asks it, so another thread asks. Only
        // one is left waiting, because by then the pulse has stopped.
        let (endpoint, (sender, answer)) = (Arc::clone(&self.endpoint), mpsc::channel());
        thread::Builder::new().spawn(move || _ = sender.send(Measurement::take(&endpoint)))?;
        let measurement =
            answer.recv_timeout(pulse::STUCK_AFTER).ok().context("the I/O thread is stuck")??;
        *measured = Some((Instant::now(), measurement.clone()));
        Ok(measurement)
    }
}
