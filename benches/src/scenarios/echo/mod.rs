//! C1 and C2: what a server spends on many clients that each send a little.

mod clients;
pub mod scaling;
pub mod server;

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use nix::sys::resource::{Resource, getrlimit, setrlimit};

use super::warn_of_light_load;
use crate::options::Options;
use crate::peers::Peer;
use crate::report::{Better, Figure, Measurement};
use crate::statistics::percentile;
use crate::watchdog;
use clients::{Clients, SEND_RATE_HZ};

const ENTRANTS: &[Peer] =
    &[Peer::Hawser, Peer::Enet, Peer::Kcp, Peer::Quinn, Peer::Renet, Peer::BareUdp];
const CPU_TIMES_KCP: f64 = 1.15;
const THREADLESS_CPU_TIMES_KCP: f64 = 1.0;
const MAX_KILOBYTES: f64 = 5.0;

pub struct Effort {
    pub warm_up: Duration,
    pub run: Duration,
    pub runs: usize,
}

pub const FULL: Effort =
    Effort { warm_up: Duration::from_secs(1), run: Duration::from_secs(3), runs: 3 };
pub const QUICK: Effort =
    Effort { warm_up: Duration::from_millis(500), run: Duration::from_secs(2), runs: 1 };

struct Entrant {
    peer: Peer,
    threadless: bool,
    samples: Vec<Sample>,
}

impl Entrant {
    fn label(&self) -> &'static str {
        if self.threadless { "threadless" } else { "" }
    }
}

struct Sample {
    cpu_us_per_echo: f64,
    echoes_per_second: f64,
    round_trip_p50_ms: f64,
    round_trip_p99_ms: f64,
    kilobytes_per_connection: f64,
}

pub fn run(options: &Options) -> Result<Vec<Figure>> {
    let (effort, clients) = (if options.quick { QUICK } else { FULL }, options.clients);
    let mut entrants = Vec::new();
    for peer in options.peers_among(ENTRANTS) {
        let entrant = |threadless| Entrant { peer, threadless, samples: Vec::new() };
        entrants.push(entrant(false));
        entrants.extend((peer == Peer::Hawser).then(|| entrant(true)));
    }
    raise_descriptor_limit()?;

    // The peers take turns, so that a slow spell of the machine hits them all.
    for run in 1..=effort.runs {
        for entrant in &mut entrants {
            let name = entrant.peer.name_with(entrant.label());
            let sample = watchdog::bounded(&format!("C1 with {name}"), || {
                measure(entrant, clients, &effort)
            })?;
            eprintln!("C1 {run}/{} {name:17} {:.2} µs", effort.runs, sample.cpu_us_per_echo);
            warn_of_light_load(sample.echoes_per_second / f64::from(clients * SEND_RATE_HZ));
            entrant.samples.push(sample);
        }
    }
    Ok(figures(clients, &entrants))
}

fn figures(clients: u32, entrants: &[Entrant]) -> Vec<Figure> {
    let figure = |id, title: &str, unit, value: fn(&Sample) -> f64| {
        let measurements = entrants.iter().map(|entrant| {
            Measurement::new(entrant.peer, entrant.samples.iter().map(value).collect())
                .of_variant(entrant.label())
        });
        Figure::new(id, title.to_owned(), unit, measurements.collect())
    };
    let cpu = |title: &str, threadless: bool, factor| {
        let mut cpu = figure("C1", title, "µs", |sample| sample.cpu_us_per_echo);
        cpu.measurements
            .retain(|each| each.peer != Peer::Hawser || each.tuning.is_some() == threadless);
        cpu.at_most_times(factor, &[Peer::Kcp])
    };
    vec![
        cpu(&format!("Server CPU per echo, {clients} clients"), false, CPU_TIMES_KCP),
        cpu("The same, with Hawser threadless", true, THREADLESS_CPU_TIMES_KCP),
        figure("C1", "Round trip p50", "ms", |sample| sample.round_trip_p50_ms)
            .ranked(Better::Lower),
        figure("C1", "Round trip p99", "ms", |sample| sample.round_trip_p99_ms)
            .ranked(Better::Lower),
        figure("C1", "Load reached", "echoes/s", |sample| sample.echoes_per_second),
        figure("C2", "Server memory per connection", "kB", |sample| {
            sample.kilobytes_per_connection
        })
        .ranked(Better::Lower)
        .at_most(MAX_KILOBYTES),
    ]
}

fn measure(entrant: &Entrant, client_count: u32, effort: &Effort) -> Result<Sample> {
    let &Entrant { peer, threadless, .. } = entrant;
    peer.transport().load()?;
    let server = server::start(peer, client_count, server::PROMPT_INTERVAL_MS, threadless)?;
    let mut clients = Clients::connect(peer.transport(), server.port(), client_count)?;
    clients.run_for(effort.warm_up)?;

    let (start, cpu_before) = (Instant::now(), server.cpu_time()?);
    let round_trips_ms = clients.run_for(effort.run)?;
    let (elapsed, cpu) = (start.elapsed(), server.cpu_time()? - cpu_before);
    let memory = server.memory_growth()?;
    clients.await_last_echoes()?;
    // First, or it would report each client that leaves.
    drop(server);

    let echoes = round_trips_ms.len() as f64;
    let round_trip = |percent| percentile(&round_trips_ms, percent).context("no echo came back");
    ensure!(!cpu.is_zero(), "the server's CPU clock did not advance");
    Ok(Sample {
        cpu_us_per_echo: cpu.as_secs_f64() * 1e6 / echoes,
        echoes_per_second: echoes / elapsed.as_secs_f64(),
        round_trip_p50_ms: round_trip(50)?,
        round_trip_p99_ms: round_trip(99)?,
        kilobytes_per_connection: memory as f64 / 1e3 / f64::from(client_count),
    })
}

pub fn raise_descriptor_limit() -> Result<()> {
    let (_, hard) = getrlimit(Resource::RLIMIT_NOFILE)?;
    setrlimit(Resource::RLIMIT_NOFILE, hard, hard).context("cannot raise the descriptor limit")
}
