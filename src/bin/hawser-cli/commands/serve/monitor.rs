//! What the server tells its monitoring: metrics and health.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use hawser::lockstep::LockstepStats;
use hawser::{Endpoint, Stats};
use parking_lot::Mutex;

use super::http::{Response, Status};
use super::metrics::{self, Tally};

/// Measuring holds up the I/O thread, so no number of requests makes it happen more often.
const MEASURE_INTERVAL: Duration = Duration::from_millis(250);

pub struct Monitor {
    endpoint: Arc<Endpoint>,
    tally: Mutex<Tally>,
    measured: Mutex<Option<(Instant, LockstepStats, Stats)>>,
}

impl Monitor {
    pub fn new(endpoint: Arc<Endpoint>) -> Self {
        Self { endpoint, tally: Mutex::default(), measured: Mutex::default() }
    }

    pub fn count(&self, change: impl FnOnce(&mut Tally)) {
        change(&mut self.tally.lock());
    }

    pub fn set_draining(&self) {
        self.tally.lock().is_draining = true;
    }

    pub fn answer(&self, path: &str) -> Response {
        let tally = *self.tally.lock();
        let answer = match path {
            "/metrics" => self.measure().and_then(|(rooms, wire)| {
                let body = metrics::render(&rooms, &wire, &tally)?;
                Ok(Response { status: Status::Ok, content_type: prometheus::TEXT_FORMAT, body })
            }),
            "/readyz" if tally.is_draining => Ok(Response::line(Status::Unavailable, "draining")),
            // An endpoint that has failed cannot be measured.
            "/healthz" | "/readyz" => self.measure().map(|_| Response::line(Status::Ok, "ok")),
            _ => Ok(Response::line(Status::NotFound, "try /metrics, /healthz or /readyz")),
        };
        answer.unwrap_or_else(|error| Response::line(Status::Unavailable, error))
    }

    fn measure(&self) -> Result<(LockstepStats, Stats)> {
        let mut measured = self.measured.lock();
        if let Some((_, rooms, wire)) = measured.filter(|(at, ..)| at.elapsed() < MEASURE_INTERVAL)
        {
            return Ok((rooms, wire));
        }
        let (rooms, wire) = (self.endpoint.lockstep_stats()?, self.endpoint.stats()?);
        *measured = Some((Instant::now(), rooms, wire));
        Ok((rooms, wire))
    }
}
