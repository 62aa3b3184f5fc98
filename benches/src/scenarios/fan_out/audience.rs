//! The clients that receive the snapshots: all on one thread, each with its own socket.

use std::mem;

use anyhow::{Result, ensure};

use super::{CLIENTS, Mode, SNAPSHOT_SIZE, settings, ticks};
use crate::payload::{self, Source};
use crate::peers::{Connection, Endpoint, Peer, Settings};
use crate::scenarios::load::Load;

const HELLO_SIZE: usize = 16;
/// The pace at which Hawser's server admits handshakes.
const JOINS_PER_STEP: u32 = 2;

struct Client {
    endpoint: Box<dyn Endpoint>,
    connection: Connection,
    stream: u32,
    hello: Source,
    newest_tick: Option<u64>,
}

#[derive(Default)]
pub struct Audience {
    clients: Vec<Client>,
    /// The tick of each snapshot that has arrived, and its age in ms.
    arrivals: Vec<(u64, f64)>,
}

impl Audience {
    /// Returns once every client has had a snapshot.
    pub fn join(peer: Peer, mode: Mode, port: u16) -> Result<Self> {
        let (mut audience, settings) =
            (Self::default(), Settings { load_generator: true, ..settings() });
        for id in 0..CLIENTS {
            let (endpoint, connection) = peer.transport().connect(port, settings)?;
            let stream = if mode == Mode::Broadcast { 0 } else { id };
            let hello = Source::new(stream, HELLO_SIZE);
            audience.clients.push(Client {
                endpoint,
                connection,
                stream,
                hello,
                newest_tick: None,
            });
            if id % JOINS_PER_STEP == 0 {
                audience.step(true)?;
            }
        }
        audience.run_until(true, Self::has_received_everything, "a client got no snapshot")?;
        Ok(audience)
    }

    /// Runs until just before that tick, when the work of the last one is over. Returns what has
    /// arrived since the last call.
    pub fn run_up_to(&mut self, tick: u64) -> Result<Vec<(u64, f64)>> {
        let margin = ticks::start_of(1) / 5;
        self.run_for((ticks::start_of(tick) - margin).saturating_sub(ticks::now()?))?;
        Ok(mem::take(&mut self.arrivals))
    }
}

impl Load for Audience {
    fn service(&mut self, _sending: bool) -> Result<()> {
        for Client { endpoint, connection, stream, hello, newest_tick } in &mut self.clients {
            endpoint.poll(&mut |_, snapshot| {
                let tick = payload::read(*stream, SNAPSHOT_SIZE, snapshot)?;
                ensure!(newest_tick.replace(tick) < Some(tick), "snapshot {tick} is out of order");
                let age = ticks::now()?.saturating_sub(ticks::start_of(tick));
                self.arrivals.push((tick, age.as_secs_f64() * 1e3));
                Ok(())
            })?;
            if hello.sent() == 0 {
                hello.offer(|message| endpoint.send(*connection, message))?;
            }
            endpoint.flush()?;
        }
        Ok(())
    }

    fn has_received_everything(&self) -> bool {
        self.clients.iter().all(|client| client.newest_tick.is_some())
    }
}
