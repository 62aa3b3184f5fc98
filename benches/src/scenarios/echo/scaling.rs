//! C3: what Hawser's server spends per echo when the same load comes from ever more connections.

use std::time::Instant;

use anyhow::{Context, Result, ensure};

use super::{FULL, QUICK, server};
use crate::options::Options;
use crate::payload::{Source, Verifier, stream_of};
use crate::peers::{Connection, Endpoint, Peer, Settings};
use crate::report::{Figure, Measurement};
use crate::scenarios::load::Load;
use crate::scenarios::warn_of_light_load;
use crate::watchdog;

const CONNECTIONS: [u32; 3] = [100, 1000, 10_000];
const MAX_GROWTH: f64 = 1.3;
const ECHOES_PER_SECOND: u32 = 20_000;
const MESSAGE_SIZE: usize = 64;
/// More than the messages of one step, so that neither side can merge packets.
const SOCKETS: usize = 25;

struct Client {
    connection: Connection,
    source: Source,
    verifier: Verifier,
}

/// Client *n* is on socket *n* modulo [`SOCKETS`].
#[derive(Default)]
struct Crowd {
    sockets: Vec<Box<dyn Endpoint>>,
    clients: Vec<Client>,
    started: Option<Instant>,
    sent: u64,
    echoes: u64,
}

impl Crowd {
    fn join(port: u16, count: u32) -> Result<Self> {
        let mut crowd = Self::default();
        for id in 0..count {
            let connection = match crowd.sockets.get_mut(id as usize % SOCKETS) {
                Some(socket) => socket.connect(port)?,
                None => {
                    let settings = Settings { load_generator: true, ..Settings::default() };
                    let (socket, connection) = Peer::Hawser.transport().connect(port, settings)?;
                    crowd.sockets.push(socket);
                    connection
                }
            };
            let (source, verifier) =
                (Source::new(id, MESSAGE_SIZE), Verifier::new(id, MESSAGE_SIZE));
            crowd.clients.push(Client { connection, source, verifier });
            // One a step is half the pace at which a server admits handshakes.
            crowd.step(false)?;
        }
        Ok(crowd)
    }

    fn send_next(&mut self) -> Result<()> {
        let index = self.sent as usize % self.clients.len();
        let (client, socket) = (&mut self.clients[index], &mut self.sockets[index % SOCKETS]);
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
            let due = (elapsed.as_secs_f64() * f64::from(ECHOES_PER_SECOND)) as u64;
            (self.sent..due).try_for_each(|_| self.send_next())?;
        }
        self.sockets.iter_mut().try_for_each(|socket| {
            socket.poll(&mut |_, echo| {
                let client = stream_of(echo).and_then(|id| self.clients.get_mut(id as usize));
                self.echoes += 1;
                client.context("an echo is for no client")?.verifier.verify(echo)
            })
        })
    }

    fn has_received_everything(&self) -> bool {
        self.echoes == self.sent
    }
}

pub fn run(options: &Options) -> Result<Vec<Figure>> {
    if options.peers_among(&[Peer::Hawser]).is_empty() {
        return Ok(Vec::new());
    }
    let figure = |title: String, unit, runs| {
        Figure::new("C3", title, unit, vec![Measurement::new(Peer::Hawser, runs)])
    };
    let (mut figures, mut medians) = (Vec::new(), Vec::new());
    for count in CONNECTIONS {
        let (cpu, kilobytes) =
            watchdog::bounded(&format!("C3 with {count}"), || measure(count, options))?;
        eprintln!("C3 {count} connections: {cpu:.2?} µs");
        medians.push(Measurement::new(Peer::Hawser, cpu.clone()).median);
        figures.push(figure(format!("Server CPU per echo, {count} connections"), "µs", cpu));
        figures.push(figure(
            format!("Server memory per connection, {count} connections"),
            "kB",
            vec![kilobytes],
        ));
    }
    let growth = figure(
        "CPU at 10000 connections ÷ at 1000".to_owned(),
        "ratio",
        vec![medians[2] / medians[1]],
    );
    figures.push(growth.at_most(MAX_GROWTH));
    Ok(figures)
}

/// The microseconds per echo of each run, and the kilobytes per connection after the last.
fn measure(count: u32, options: &Options) -> Result<(Vec<f64>, f64)> {
    let effort = if options.quick { QUICK } else { FULL };
    let server = server::start(Peer::Hawser, count, server::PROMPT_INTERVAL_MS)?;
    let mut crowd = Crowd::join(server.port(), count)?;
    crowd.run_for(effort.warm_up)?;
    let mut runs = Vec::new();
    for _ in 0..effort.runs {
        let (cpu_before, echoes_before) = (server.cpu_time()?, crowd.echoes);
        crowd.run_for(effort.run)?;
        let (cpu, echoes) =
            (server.cpu_time()? - cpu_before, (crowd.echoes - echoes_before) as f64);
        warn_of_light_load(echoes / effort.run.as_secs_f64() / f64::from(ECHOES_PER_SECOND));
        runs.push(cpu.as_secs_f64() * 1e6 / echoes);
    }
    let kilobytes = server.memory_growth()? as f64 / 1e3 / f64::from(count);
    crowd.finish().map(|()| (runs, kilobytes))
}
