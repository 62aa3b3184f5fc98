//! F1: what a host spends on its rooms, beside a bare UDP echo of as many packets.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use super::bots::Bots;
use super::floor_bots::{DATAGRAM_SIZE, FloorBots};
use super::host::Counters;
use super::shape::{PacketCount, SEATS, TICK, inputs_per_second};
use super::{Effort, host};
use crate::options::Options;
use crate::peers::Peer;
use crate::report::{Figure, Measurement};
use crate::scenarios::load::Load;
use crate::scenarios::{echo, warn_of_light_load};
use crate::watchdog;

const ENTRANTS: &[Peer] = &[Peer::Hawser, Peer::BareUdp];
const MAX_CPU_TIMES_FLOOR: f64 = 1.6;
/// How often a busy host wakes.
const HOST_INTERVAL_MS: u64 = 4;
const MAX_LATENESS_MS: f64 = 10.0;

struct Sample {
    elapsed: Duration,
    cpu: Duration,
    inputs: u64,
    /// Both ways together.
    traffic: PacketCount,
    /// The floor has none.
    rooms: Option<RoomFigures>,
}

#[derive(Clone, Copy)]
struct RoomFigures {
    lateness_p99_ms: f64,
    kilobytes_each: f64,
    mean_age_seconds: f64,
}

impl Sample {
    fn cpu_us_per_input(&self) -> f64 {
        self.cpu.as_secs_f64() * 1e6 / self.inputs as f64
    }

    fn inputs_per_second(&self) -> f64 {
        self.inputs as f64 / self.elapsed.as_secs_f64()
    }
}

pub fn run(options: &Options) -> Result<Vec<Figure>> {
    let effort = Effort::chosen(options);
    let mut all_figures = Vec::new();
    for &rooms in &options.rooms {
        let mut entrants: Vec<_> =
            options.peers_among(ENTRANTS).into_iter().map(|peer| (peer, Vec::new())).collect();
        let mut patient_floor = Vec::new();
        for run in 1..=effort.runs {
            for (peer, samples) in &mut entrants {
                let name = format!("F1 with {peer} and {rooms} rooms");
                let sample = watchdog::bounded(&name, || measure(*peer, rooms, &effort))?;
                let cpu = sample.cpu_us_per_input();
                eprintln!("F1 {run}/{} {peer:8} {cpu:.2} µs, {rooms} rooms", effort.runs);
                warn_of_light_load(sample.inputs_per_second() / inputs_per_second(rooms));
                samples.push(sample);
                if *peer == Peer::BareUdp {
                    let measure = || measure_floor(rooms, &effort, HOST_INTERVAL_MS);
                    patient_floor.push(watchdog::bounded(&name, measure)?.cpu_us_per_input());
                }
            }
        }
        all_figures.extend(figures(rooms, &entrants, patient_floor));
    }
    Ok(all_figures)
}

fn figures(rooms: u32, entrants: &[(Peer, Vec<Sample>)], patient_floor: Vec<f64>) -> Vec<Figure> {
    let figure = |title: &str, unit, value: fn(&Sample) -> Option<f64>| {
        let measurements = entrants.iter().filter_map(|(peer, samples)| {
            Some(Measurement::new(*peer, samples.iter().map(value).collect::<Option<_>>()?))
        });
        Figure::new("F1", format!("{title}, {rooms} rooms"), unit, measurements.collect())
    };
    let mut figures = vec![
        figure("Host CPU per input", "µs", |sample| Some(sample.cpu_us_per_input()))
            .at_most_times_floor(MAX_CPU_TIMES_FLOOR),
        figure("Tick lateness p99", "ms, upper bound", |sample| {
            Some(sample.rooms?.lateness_p99_ms)
        })
        .at_most(MAX_LATENESS_MS),
        figure("Load reached", "inputs/s", |sample| Some(sample.inputs_per_second())),
        figure("Packets per input", "in and out", |sample| {
            Some(sample.traffic.packets as f64 / sample.inputs as f64)
        }),
        figure("Mean packet", "bytes", |sample| {
            Some(sample.traffic.bytes as f64 / sample.traffic.packets as f64)
        }),
    ];
    if !patient_floor.is_empty() {
        let title = format!("The same with a floor that wakes every {HOST_INTERVAL_MS} ms");
        let mut patient =
            figure(&title, "µs", |sample| sample.rooms.map(|_| sample.cpu_us_per_input()));
        patient.measurements.push(Measurement::new(Peer::BareUdp, patient_floor));
        figures.insert(1, patient.beside_floor());
    }
    let ages = figure("Age", "s", |sample| Some(sample.rooms?.mean_age_seconds));
    if let Some(age) = ages.measurement(Peer::Hawser) {
        let title = format!("Host memory per room {:.0} s into its match", age.median);
        figures.push(figure(&title, "kB", |sample| Some(sample.rooms?.kilobytes_each)));
    }
    figures
}

fn measure(peer: Peer, rooms: u32, effort: &Effort) -> Result<Sample> {
    let sample = match peer {
        Peer::Hawser => measure_host(rooms, effort)?,
        _ => measure_floor(rooms, effort, echo::server::PROMPT_INTERVAL_MS)?,
    };
    ensure!(sample.inputs > 0, "no input was served");
    ensure!(!sample.cpu.is_zero(), "the server's CPU clock did not advance");
    Ok(sample)
}

fn measure_host(rooms: u32, effort: &Effort) -> Result<Sample> {
    let (mut host, keys) = host::start()?;
    let mut bots = Bots::join(host.port(), &keys, rooms, 0)?;
    super::offload::forbid_segmenting()?;
    bots.run_for(effort.warm_up)?;

    let traffic_before = traffic(&bots)?;
    let before: Counters = host.ask()?;
    let (start, cpu_before) = (Instant::now(), host.cpu_time()?);
    bots.run_for(effort.run)?;
    let after: Counters = host.ask()?;
    let (elapsed, cpu) = (start.elapsed(), host.cpu_time()? - cpu_before);
    let traffic = traffic(&bots)?.since(traffic_before);
    let memory = host.memory_growth()?;
    bots.finish()?;

    let rooms = Some(RoomFigures {
        lateness_p99_ms: after.lateness_p99_ms(&before).context("no frame was closed")?,
        kilobytes_each: memory as f64 / 1e3 / f64::from(rooms),
        mean_age_seconds: after.frames as f64 * TICK.as_secs_f64() / f64::from(rooms),
    });
    Ok(Sample { elapsed, cpu, inputs: after.inputs - before.inputs, traffic, rooms })
}

fn traffic(bots: &Bots) -> Result<PacketCount> {
    let mut traffic = PacketCount::default();
    for stats in bots.stats()? {
        traffic.add(stats.packets_sent, stats.bytes_sent);
        traffic.add(stats.packets_received, stats.bytes_received);
    }
    Ok(traffic)
}

fn measure_floor(rooms: u32, effort: &Effort, interval_ms: u64) -> Result<Sample> {
    let server = echo::server::start(Peer::BareUdp, rooms * SEATS, interval_ms, false)?;
    let mut bots = FloorBots::open(server.port(), rooms)?;
    bots.run_for(effort.warm_up)?;

    let (start, cpu_before, echoes_before) = (Instant::now(), server.cpu_time()?, bots.echoes());
    bots.run_for(effort.run)?;
    let (elapsed, cpu) = (start.elapsed(), server.cpu_time()? - cpu_before);
    let inputs = bots.echoes() - echoes_before;
    bots.finish()?;

    let traffic = PacketCount { packets: 2 * inputs, bytes: 2 * inputs * DATAGRAM_SIZE as u64 };
    Ok(Sample { elapsed, cpu, inputs, traffic, rooms: None })
}
