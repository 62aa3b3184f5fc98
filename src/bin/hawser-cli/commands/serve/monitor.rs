//! What the server tells its monitoring: metrics and health.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use hawser::Endpoint;
use parking_lot::Mutex;

use super::http::{Response, Status};
use super::metrics::{self, Measurement, Tally};
use super::pulse::{self, Pulse};

/// Measuring holds up the I/O thread, so no number of requests makes it happen more often.
const MEASURE_INTERVAL: Duration = Duration::from_millis(250);

pub struct Monitor {
    pub pulse: Pulse,
    endpoint: Arc<Endpoint>,
    pub tally: Mutex<Tally>,
    measured: Mutex<Option<(Instant, Measurement)>>,
}

impl Monitor {
    pub fn new(endpoint: Arc<Endpoint>) -> Self {
        Self { pulse: Pulse::new(), endpoint, tally: Mutex::default(), measured: Mutex::default() }
    }

    pub fn answer(&self, path: &str) -> Response {
        let tally = *self.tally.lock();
        let answer = match path {
            "/metrics" => self.measure().and_then(|measurement| {
                let body = metrics::render(&measurement, &tally)?;
                Ok(Response { status: Status::OK, content_type: prometheus::TEXT_FORMAT, body })
            }),
            "/readyz" if tally.is_draining => Ok(Response::line(Status::UNAVAILABLE, "draining")),
            "/healthz" | "/readyz" => self.pulse.check().map(|()| Response::line(Status::OK, "ok")),
            _ => Ok(Response::line(Status::NOT_FOUND, "try /metrics, /healthz or /readyz")),
        };
        answer.unwrap_or_else(|error| Response::line(Status::UNAVAILABLE, error))
    }

    fn measure(&self) -> Result<Measurement> {
        self.pulse.check()?;
        // At most one client's thread can be left waiting for an I/O thread that is stuck.
        let measured = self.measured.try_lock_for(pulse::STUCK_AFTER);
        let mut measured = measured.context("the I/O thread is stuck")?;
        if let Some((at, measurement)) = &*measured
            && at.elapsed() < MEASURE_INTERVAL
        {
            return Ok(measurement.clone());
        }
        let measurement = Measurement {
            rooms: self.endpoint.lockstep_stats()?,
            wire: self.endpoint.stats()?,
            refusals: self.endpoint.refusals()?,
        };
        *measured = Some((Instant::now(), measurement.clone()));
        Ok(measurement)
    }
}
