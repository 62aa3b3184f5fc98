//! The load generator: many clients on one thread, each with its own socket.
//!
//! A client is serviced when it is due to send, and then at short intervals until its echo is
//! back. Servicing all of them all the time would not fit in one core.

use std::collections::VecDeque;
use std::time::{Duration, Instant};
use std::{mem, thread};

use anyhow::{Context, Result, ensure};

use crate::payload::{Source, Verifier};
use crate::peers::{Connection, Endpoint, Settings, Transport};

pub const SEND_RATE_HZ: u32 = 30;
const MESSAGE_SIZE: usize = 64;
/// Also the resolution of the round-trip times.
const RECHECK_INTERVAL: Duration = Duration::from_micros(500);
/// So that neither sends nor rechecks can starve the other.
const RECHECKS_PER_SEND: usize = 4;
/// A sleep overshoots by about this much, which would bunch the sends.
const SLEEP_ERROR: Duration = Duration::from_micros(150);
/// Few enough that joining is not a flood of handshakes.
const JOINING_AT_ONCE: usize = 50;
const PATIENCE: Duration = Duration::from_secs(10);

struct Client {
    endpoint: Box<dyn Endpoint>,
    connection: Connection,
    source: Source,
    verifier: Verifier,
    /// When each message that awaits its echo was sent.
    in_flight: VecDeque<Instant>,
    has_recheck: bool,
}

impl Client {
    fn connect(transport: &dyn Transport, port: u16, id: u32) -> Result<Self> {
        let settings = Settings { load_generator: true, ..Settings::default() };
        let (endpoint, connection) = transport.connect(port, settings)?;
        Ok(Self {
            endpoint,
            connection,
            source: Source::new(id, MESSAGE_SIZE),
            verifier: Verifier::new(id, MESSAGE_SIZE),
            in_flight: VecDeque::new(),
            has_recheck: false,
        })
    }

    fn send(&mut self) -> Result<bool> {
        let accepted = self.source.offer(|message| self.endpoint.send(self.connection, message))?;
        if accepted {
            self.in_flight.push_back(Instant::now());
        }
        self.endpoint.flush()?;
        Ok(accepted)
    }

    fn service(&mut self, round_trips_ms: &mut Vec<f64>) -> Result<()> {
        self.endpoint.poll(&mut |_, echo| {
            self.verifier.verify(echo)?;
            let sent = self.in_flight.pop_front().context("an echo came before its message")?;
            round_trips_ms.push(sent.elapsed().as_secs_f64() * 1e3);
            Ok(())
        })?;
        self.endpoint.flush()
    }

    fn has_joined(&self) -> bool {
        self.verifier.verified() > 0
    }
}

pub struct Clients {
    clients: Vec<Client>,
    next_sender: usize,
    next_send: Instant,
    /// When to look at which client, earliest first.
    rechecks: VecDeque<(Instant, usize)>,
    round_trips_ms: Vec<f64>,
}

impl Clients {
    /// Returns once every client has had one echo.
    pub fn connect(transport: &dyn Transport, port: u16, count: u32) -> Result<Self> {
        let mut clients = Vec::new();
        for first in (0..count).step_by(JOINING_AT_ONCE) {
            for id in (first..count).take(JOINING_AT_ONCE) {
                let client = Client::connect(transport, port, id);
                clients.push(client.with_context(|| format!("cannot open client {id}"))?);
            }
            join(&mut clients)?;
        }
        Ok(Self {
            clients,
            next_sender: 0,
            next_send: Instant::now(),
            rechecks: VecDeque::new(),
            round_trips_ms: Vec::new(),
        })
    }

    /// Returns the round-trip time of every echo that arrived meanwhile.
    pub fn run_for(&mut self, duration: Duration) -> Result<Vec<f64>> {
        let spacing = Duration::from_secs(1) / (SEND_RATE_HZ * self.clients.len() as u32);
        // A backlog from before must not add to this spell's load.
        self.next_send = Instant::now();
        let stop = self.next_send + duration;
        loop {
            let now = Instant::now();
            if now >= stop {
                return Ok(mem::take(&mut self.round_trips_ms));
            }
            if now >= self.next_send {
                self.send_next()?;
                self.next_send += spacing;
            }
            self.recheck_due(now)?;
            let next_recheck = self.rechecks.front().map_or(stop, |&(due, _)| due);
            sleep_until_nearly(self.next_send.min(next_recheck));
        }
    }

    /// Fails unless every message that was sent has its echo.
    pub fn await_last_echoes(&mut self) -> Result<()> {
        let deadline = Instant::now() + PATIENCE;
        while let Some(&(due, _)) = self.rechecks.front() {
            let waiting = self.rechecks.len();
            ensure!(due < deadline, "{waiting} clients never got all their echoes");
            sleep_until_nearly(due);
            self.recheck_due(Instant::now())?;
        }
        Ok(())
    }

    fn send_next(&mut self) -> Result<()> {
        let index = self.next_sender;
        self.next_sender = (index + 1) % self.clients.len();
        let client = &mut self.clients[index];
        // An ack whose timer has run out leaves in a packet of its own, as on a real client,
        // instead of getting a free ride on this message.
        client.service(&mut self.round_trips_ms)?;
        ensure!(client.send()?, "client {index} had no room to send");
        self.schedule_recheck(index);
        Ok(())
    }

    fn recheck_due(&mut self, now: Instant) -> Result<()> {
        for _ in 0..RECHECKS_PER_SEND {
            let Some(&(_, index)) = self.rechecks.front().filter(|(due, _)| *due <= now) else {
                break;
            };
            self.rechecks.pop_front();
            self.clients[index].has_recheck = false;
            self.clients[index].service(&mut self.round_trips_ms)?;
            self.schedule_recheck(index);
        }
        Ok(())
    }

    fn schedule_recheck(&mut self, index: usize) {
        let client = &mut self.clients[index];
        if !client.has_recheck && !client.in_flight.is_empty() {
            client.has_recheck = true;
            self.rechecks.push_back((Instant::now() + RECHECK_INTERVAL, index));
        }
    }
}

/// Gets the newest clients their first echo. The others are serviced too, so that the server
/// does not take them for lost.
fn join(clients: &mut [Client]) -> Result<()> {
    let deadline = Instant::now() + PATIENCE;
    while !clients.iter().all(Client::has_joined) {
        ensure!(Instant::now() < deadline, "a client got no first echo within {PATIENCE:?}");
        for client in &mut *clients {
            client.service(&mut Vec::new())?;
            if client.source.sent() == 0 {
                client.send()?;
            }
        }
        thread::sleep(RECHECK_INTERVAL);
    }
    Ok(())
}

fn sleep_until_nearly(due: Instant) {
    if let Some(span) = due.checked_duration_since(Instant::now() + SLEEP_ERROR) {
        thread::sleep(span);
    }
}
