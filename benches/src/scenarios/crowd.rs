//! Many of Hawser's connections on few sockets, which is the most load that one core can make.

use std::mem;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use super::load::Load;
use crate::payload::{Source, Verifier, stream_of};
use crate::peers::{Connection, Endpoint, Peer, Settings, byte_stream};

const MESSAGE_SIZE: usize = 64;
/// Under one message in each step of a millisecond, so that neither side can merge packets.
const ECHOES_PER_SECOND_PER_SOCKET: u32 = 800;

#[derive(Clone, Copy)]
pub struct Shape {
    pub connections: u32,
    /// Of all the connections together.
    pub echoes_per_second: u32,
    /// The server may merge and split the messages.
    pub is_byte_stream: bool,
}

impl Shape {
    fn sockets(self) -> usize {
        self.echoes_per_second.div_ceil(ECHOES_PER_SECOND_PER_SOCKET) as usize
    }

    /// When a client's message is due. The clients take turns.
    fn due(self, client: u32, message: u64) -> Duration {
        let turn = message * u64::from(self.connections) + u64::from(client);
        Duration::from_secs(turn) / self.echoes_per_second
    }
}

struct Client {
    connection: Connection,
    source: Source,
    verifier: Verifier,
}

/// Client *n* is on socket *n* modulo their number.
pub struct Crowd {
    shape: Shape,
    sockets: Vec<Box<dyn Endpoint>>,
    clients: Vec<Client>,
    started: Option<Instant>,
    sent: u64,
    round_trips_ms: Vec<f64>,
}

impl Crowd {
    pub fn join(port: u16, shape: Shape) -> Result<Self> {
        let (sockets, clients, round_trips_ms) = Default::default();
        let mut crowd = Self { shape, sockets, clients, started: None, sent: 0, round_trips_ms };
        for id in 0..shape.connections {
            let connection = match crowd.sockets.get_mut(id as usize % shape.sockets()) {
                Some(socket) => socket.connect(port)?,
                None => crowd.connect_from_new_socket(port)?,
            };
            let (source, verifier) =
                (Source::new(id, MESSAGE_SIZE), Verifier::new(id, MESSAGE_SIZE));
            crowd.clients.push(Client { connection, source, verifier });
            // One a step is half the pace at which a server admits handshakes.
            crowd.step(false)?;
        }
        Ok(crowd)
    }

    /// Returns the round trip of each echo that arrives meanwhile, from when its message was due.
    pub fn time_echoes(&mut self, duration: Duration) -> Result<Vec<f64>> {
        self.round_trips_ms.clear();
        self.run_for(duration)?;
        Ok(mem::take(&mut self.round_trips_ms))
    }

    fn connect_from_new_socket(&mut self, port: u16) -> Result<Connection> {
        let settings = Settings { load_generator: true, ..Settings::default() };
        let mut client = Peer::Hawser.transport().connect(port, settings)?;
        if self.shape.is_byte_stream {
            client = byte_stream::reassembling(client, MESSAGE_SIZE);
        }
        let (socket, connection) = client;
        self.sockets.push(socket);
        Ok(connection)
    }

    fn send_next(&mut self) -> Result<()> {
        let index = self.sent as usize % self.clients.len();
        let client = &mut self.clients[index];
        let socket = &mut self.sockets[index % self.shape.sockets()];
        let is_sent = client.source.offer(|message| socket.send(client.connection, message))?;
        ensure!(is_sent, "client {index} had no room to send");
        self.sent += 1;
        socket.flush()
    }
}

impl Load for Crowd {
    fn service(&mut self, sending: bool) -> Result<()> {
        if sending {
            let elapsed = self.started.get_or_insert_with(Instant::now).elapsed();
            let due = (elapsed.as_secs_f64() * f64::from(self.shape.echoes_per_second)) as u64;
            (self.sent..due).try_for_each(|_| self.send_next())?;
        }
        self.sockets.iter_mut().try_for_each(|socket| {
            socket.poll(&mut |_, echo| {
                let started = self.started.context("an echo came before any message")?;
                let id = stream_of(echo).filter(|&id| (id as usize) < self.clients.len());
                let id = id.context("an echo is for no client")?;
                let verifier = &mut self.clients[id as usize].verifier;
                let due = started + self.shape.due(id, verifier.verified());
                self.round_trips_ms.push(due.elapsed().as_secs_f64() * 1e3);
                verifier.verify(echo)
            })
        })
    }

    fn has_received_everything(&self) -> bool {
        self.clients.iter().all(|client| client.verifier.verified() == client.source.sent())
    }
}
