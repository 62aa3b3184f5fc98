//! A: how late the slowest messages are on a lossy link, and what that costs in bytes.

use std::time::Duration;

use anyhow::Result;

use super::driver::Driver;
use super::trial::{Outcome, Plan};
use super::{DELAY, ENTRANTS};
use crate::options::Options;
use crate::peers::{Peer, Settings, Variant};
use crate::report::{Better, Figure, Measurement};
use crate::scenarios::flow::{self, Traffic};
use crate::scenarios::loss::Loss;

pub const TRAFFIC: Traffic = Traffic { rate_hz: 60, message_size: 64 };
pub const WARM_UP: Duration = Duration::from_secs(5);
/// A peer that is this far behind at the end has collapsed.
pub const DRAIN_LIMIT: Duration = Duration::from_secs(5);

/// Each with Hawser's targets at 60 Hz: the p99 in ms, and the bytes per message.
const LINKS: [(Loss, [f64; 2]); 4] = [
    (Loss::Percent(0), [53.0, 130.0]),
    (Loss::Percent(5), [70.0, 280.0]),
    (Loss::Percent(20), [105.0, 420.0]),
    (Loss::Outages, [230.0, 300.0]),
];

struct Pace {
    id: &'static str,
    traffic: Traffic,
    entrants: &'static [Peer],
    has_targets: bool,
}

const PACES: [Pace; 2] = [
    Pace { id: "A", traffic: TRAFFIC, entrants: ENTRANTS, has_targets: true },
    Pace {
        id: "A5",
        traffic: Traffic { rate_hz: 5, ..TRAFFIC },
        entrants: &[Peer::Hawser, Peer::Kcp],
        has_targets: false,
    },
];

pub struct Effort {
    pub run: Duration,
    pub seeds: u64,
}

pub const FULL: Effort = Effort { run: Duration::from_secs(45), seeds: 3 };
pub const QUICK: Effort = Effort { run: Duration::from_secs(10), seeds: 1 };

/// One variant of one peer in one cell.
struct Entry {
    pace: &'static Pace,
    loss: Loss,
    peer: Peer,
    variant: Variant,
    /// The p99 and the bytes of each seed. Both are infinite after a collapse.
    runs: Vec<[f64; 2]>,
}

impl Entry {
    fn plan(&self, seed: u64, run: Duration) -> Plan {
        let Self { pace, loss, peer, variant, .. } = self;
        Plan {
            name: format!("{}, {loss}, {}", pace.id, peer.name_with(variant.label)),
            peer: *peer,
            settings: Settings { renet_at_60_hz: true, ..variant.settings },
            link: loss.link(DELAY, seed),
            traces: None,
            feed: None,
            steady: Some((pace.traffic, WARM_UP..WARM_UP + run)),
            bulk: None,
            limit: WARM_UP + run + DRAIN_LIMIT,
        }
    }

    fn measurement(&self, quantity: usize) -> Measurement {
        let runs = self.runs.iter().map(|run| run[quantity]).collect();
        Measurement::new(self.peer, runs).of_variant(self.variant.label).if_infinite("collapses")
    }
}

pub fn run(options: &Options) -> Result<Vec<Figure>> {
    let Effort { run, seeds } = if options.quick { QUICK } else { FULL };
    let (mut entries, mut driver) = (entries(options), Driver::default());
    if entries.is_empty() {
        return Ok(Vec::new());
    }
    for seed in 1..=seeds {
        eprintln!("A {seed}/{seeds}: {} pairs for {:?}", entries.len(), WARM_UP + run);
        let plans: Vec<_> = entries.iter().map(|entry| entry.plan(seed, run)).collect();
        let outcomes = driver.run("A", &plans)?;
        for ((entry, plan), outcome) in entries.iter_mut().zip(&plans).zip(&outcomes) {
            let [p99, bytes] = p99_and_bytes(outcome);
            eprintln!("{}: {p99:.1} ms, {bytes:.0} B", plan.name);
            entry.runs.push([p99, bytes]);
        }
    }
    let mut figures: Vec<_> = PACES.iter().flat_map(|pace| figures(pace, &entries)).collect();
    figures[0].notes.extend(driver.warning("A"));
    Ok(figures)
}

fn entries(options: &Options) -> Vec<Entry> {
    let mut entries = Vec::new();
    for pace in &PACES {
        for peer in options.peers_among(pace.entrants) {
            for variant in peer.variants() {
                let entry = |(loss, _)| Entry { pace, loss, peer, variant, runs: Vec::new() };
                entries.extend(LINKS.map(entry));
            }
        }
    }
    entries
}

fn p99_and_bytes(outcome: &Outcome) -> [f64; 2] {
    if !outcome.is_complete() {
        return [f64::INFINITY; 2];
    }
    let messages = flow::timed_messages(&outcome.flows) as f64;
    [flow::latency_ms(&outcome.flows, 99), outcome.wire_bytes as f64 / messages]
}

fn figures(pace: &Pace, entries: &[Entry]) -> Vec<Figure> {
    let mut figures = Vec::new();
    for (loss, targets) in LINKS {
        let cell = entries.iter().filter(|entry| entry.pace.id == pace.id && entry.loss == loss);
        for (quantity, (what, unit)) in [("p99", "ms"), ("per message", "B")].iter().enumerate() {
            let measurements = cell.clone().map(|entry| entry.measurement(quantity)).collect();
            let title = format!("{} Hz, {loss}: {what}", pace.traffic.rate_hz);
            let figure = Figure::new(pace.id, title, unit, measurements).ranked(Better::Lower);
            figures.push(if pace.has_targets { figure.at_most(targets[quantity]) } else { figure });
        }
    }
    figures.retain(|figure| !figure.measurements.is_empty());
    figures
}
