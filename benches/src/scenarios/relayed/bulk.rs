//! Data that is sent as fast as the transport takes it. It reads no clock.

use std::time::Duration;

use anyhow::Result;

use super::relay::{CLIENT, SERVER};
use crate::payload::{Source, Verifier};

pub const STREAM: u32 = 2;
const MESSAGE_SIZE: usize = 1000;
/// So that one pair does not hold up the others on its thread.
const MAX_SENDS_AT_ONCE: u64 = 256;

#[derive(Clone, Copy)]
pub struct BulkPlan {
    pub bytes: usize,
    pub not_before: Duration,
    /// The client or the server.
    pub sender: usize,
    /// What arrives later does not count, and the trial does not wait for it.
    pub deadline: Duration,
}

impl BulkPlan {
    pub fn upload(bytes: usize, not_before: Duration) -> Self {
        Self { bytes, not_before, sender: CLIENT, deadline: Duration::MAX }
    }

    pub fn endless_download(deadline: Duration) -> Self {
        Self { bytes: usize::MAX, not_before: Duration::ZERO, sender: SERVER, deadline }
    }
}

/// One extra message goes ahead, and the clock starts only once that has shown a connection.
pub struct Bulk {
    plan: BulkPlan,
    source: Source,
    verifier: Verifier,
    started: Option<Duration>,
    took: Option<Duration>,
    bytes_in_time: usize,
}

impl Bulk {
    pub fn new(plan: BulkPlan) -> Self {
        let source = Source::new(STREAM, MESSAGE_SIZE);
        let verifier = Verifier::new(STREAM, MESSAGE_SIZE);
        Self { plan, source, verifier, started: None, took: None, bytes_in_time: 0 }
    }

    pub fn send_due(
        &mut self,
        now: Duration,
        mut send: impl FnMut(&[u8]) -> Result<bool>,
    ) -> Result<()> {
        if self.verifier.verified() > 0 && now >= self.plan.not_before {
            self.started.get_or_insert(now);
        }
        let due = if self.started.is_some() { self.messages() } else { 1 };
        let until = due.min(self.source.sent() + MAX_SENDS_AT_ONCE);
        while self.source.sent() < until && self.source.offer(&mut send)? {}
        Ok(())
    }

    pub fn receive(&mut self, now: Duration, message: &[u8]) -> Result<()> {
        self.verifier.verify(message)?;
        if now < self.plan.deadline {
            self.bytes_in_time += message.len();
        }
        if self.verifier.verified() == self.messages() {
            self.took = self.started.map(|started| now - started);
        }
        Ok(())
    }

    pub fn sender(&self) -> usize {
        self.plan.sender
    }

    pub fn is_over(&self, now: Duration) -> bool {
        self.took.is_some() || now >= self.plan.deadline
    }

    pub fn bytes_in_time(&self) -> usize {
        self.bytes_in_time
    }

    pub fn is_under_way(&self) -> bool {
        self.started.is_some() && self.took.is_none()
    }

    pub fn took(&self) -> Option<Duration> {
        self.took
    }

    pub fn share_arrived(&self) -> f64 {
        self.verifier.verified() as f64 / self.messages() as f64
    }

    fn messages(&self) -> u64 {
        1 + (self.plan.bytes / MESSAGE_SIZE) as u64
    }
}
