//! C4: what a server spends to send a snapshot to each of many peers, every tick.

mod audience;
pub mod server;
mod ticks;

use anyhow::{Context, Result};
use clap::ValueEnum;

use super::echo::raise_descriptor_limit;
use super::warn_of_light_load;
use crate::options::Options;
use crate::peers::{Peer, SecondChannel, Settings};
use crate::report::{Better, Figure, Measurement};
use crate::statistics::percentile;
use crate::watchdog;
use audience::Audience;

const CLIENTS: u32 = 500;
const SNAPSHOT_SIZE: usize = 1000;
const WARM_UP_TICKS: u64 = 10;

const ENTRANTS: &[(Peer, Mode)] = &[
    (Peer::Hawser, Mode::Separate),
    (Peer::Hawser, Mode::Threadless),
    (Peer::Hawser, Mode::Broadcast),
    (Peer::Enet, Mode::Separate),
    (Peer::Enet, Mode::Broadcast),
    (Peer::Kcp, Mode::Separate),
    (Peer::Quinn, Mode::Separate),
    (Peer::Renet, Mode::Separate),
    (Peer::BareUdp, Mode::Separate),
];

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Mode {
    /// Each peer gets a snapshot of its own, in a call of its own.
    Separate,
    /// The same, from a Hawser server with no I/O thread.
    Threadless,
    /// All get the same snapshot, in one call.
    Broadcast,
}

impl Mode {
    fn label(self) -> &'static str {
        match self {
            Self::Separate => "",
            Self::Threadless => "threadless",
            Self::Broadcast => "broadcast",
        }
    }
}

struct Effort {
    ticks: u64,
    runs: usize,
}

const FULL: Effort = Effort { ticks: 30, runs: 3 };
const QUICK: Effort = Effort { ticks: 15, runs: 1 };

struct Sample {
    cpu_us_per_snapshot: f64,
    share_arrived: f64,
    age_p99_ms: f64,
}

type Entrant = (Peer, Mode, Vec<Sample>);

fn settings() -> Settings {
    Settings { second_channel: Some(SecondChannel::Snapshots), ..Settings::default() }
}

pub fn run(options: &Options) -> Result<Vec<Figure>> {
    let effort = if options.quick { QUICK } else { FULL };
    let chosen = ENTRANTS.iter().filter(|(peer, _)| !options.peers_among(&[*peer]).is_empty());
    let mut entrants: Vec<Entrant> = chosen.map(|&(peer, mode)| (peer, mode, Vec::new())).collect();
    raise_descriptor_limit()?;

    // The peers take turns, so that a slow spell of the machine hits them all.
    for run in 1..=effort.runs {
        for (peer, mode, samples) in &mut entrants {
            let name = peer.name_with(mode.label());
            let sample = watchdog::bounded(&format!("C4 with {name}"), || {
                measure(*peer, *mode, effort.ticks)
            })?;
            eprintln!("C4 {run}/{} {name:17} {:.2} µs", effort.runs, sample.cpu_us_per_snapshot);
            warn_of_light_load(sample.share_arrived);
            samples.push(sample);
        }
    }
    Ok(figures(&entrants))
}

fn measure(peer: Peer, mode: Mode, tick_count: u64) -> Result<Sample> {
    peer.transport().load()?;
    let server = server::start(peer, mode)?;
    let mut audience = Audience::join(peer, mode, server.port())?;
    let first = ticks::next()? + WARM_UP_TICKS;
    let timed = first..first + tick_count;
    audience.run_up_to(timed.start)?;

    let cpu_before = server.cpu_time()?;
    let mut arrivals = audience.run_up_to(timed.end)?;
    let cpu = server.cpu_time()? - cpu_before;
    arrivals.extend(audience.run_up_to(timed.end + 1)?);
    // First, or it would report each client that leaves.
    drop(server);

    arrivals.retain(|(tick, _)| timed.contains(tick));
    let (arrived, due) = (arrivals.len() as f64, tick_count as usize * CLIENTS as usize);
    let mut ages_ms: Vec<_> = arrivals.into_iter().map(|(_, age)| age).collect();
    ages_ms.resize(due, f64::INFINITY);
    Ok(Sample {
        cpu_us_per_snapshot: cpu.as_secs_f64() * 1e6 / arrived,
        share_arrived: arrived / due as f64,
        age_p99_ms: percentile(&ages_ms, 99).context("no snapshot was due")?,
    })
}

fn figures(entrants: &[Entrant]) -> Vec<Figure> {
    let figure = |title: &str, unit, modes: &[Mode], value: fn(&Sample) -> f64| {
        let shown = entrants.iter().filter(|(_, mode, _)| modes.contains(mode));
        let measurements = shown.map(|(peer, mode, samples)| {
            Measurement::new(*peer, samples.iter().map(value).collect()).of_variant(mode.label())
        });
        Figure::new("C4", title.to_owned(), unit, measurements.collect())
    };
    let cpu = |title, modes| figure(title, "µs", modes, |sample| sample.cpu_us_per_snapshot);
    let (title, all) =
        (format!("Server CPU per snapshot, {CLIENTS} peers"), Mode::value_variants());
    let mut figures = vec![
        cpu(&title, &[Mode::Separate, Mode::Threadless])
            .at_most_times(1.0, &[Peer::Enet, Peer::Kcp]),
        cpu("The same, as one broadcast", &[Mode::Broadcast]).ranked(Better::Lower),
        figure("Snapshots that arrive", "%", all, |sample| sample.share_arrived * 100.0),
        figure("Age on arrival, p99", "ms", all, |sample| sample.age_p99_ms).ranked(Better::Lower),
    ];
    figures.retain(|figure| !figure.measurements.is_empty());
    figures
}
