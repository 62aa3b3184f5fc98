//! G: how much a download or snapshots delay small messages, on recorded cellular links.

use std::time::Duration;

use anyhow::{Context, Result};
use hawser::testing::Trace;

use super::bulk::{Bulk, BulkPlan};
use super::driver::Driver;
use super::feed::Frames;
use super::latency::{DRAIN_LIMIT, TRAFFIC};
use super::relay::SERVER;
use super::trial::{Outcome, Plan};
use super::{ENTRANTS, snapshots};
use crate::options::{Options, Traces};
use crate::peers::{Peer, SecondChannel, Settings, Variant};
use crate::recordings::Recording;
use crate::report::{Better, Figure, Measurement};
use crate::scenarios::loss::Loss;
use crate::scenarios::{Scenario, flow};

const RUN: Duration = Duration::from_secs(22);
const STAGGER: Duration = Duration::from_secs(3);
const DELAY: Duration = Duration::from_millis(20);
const QUEUE_BYTES: u64 = 1_000_000;
const SNAPSHOTS: Frames = Frames::snapshots(30, 4000);
const SNAPSHOT_ENTRANTS: &[Peer] = &[Peer::Hawser, Peer::Enet, Peer::Quinn, Peer::Renet];
/// renet's default. These links lose nothing, so an earlier resend only adds to the queue.
const RENET_RESEND_MS: u16 = 300;
/// The link is the same every time, so seeds move only the phase of the messages.
const SEEDS: u64 = 3;

const MOST_ADDED_MS: f64 = 150.0;
/// The download's least share of these recordings, when they play from their start.
const LEAST_SHARES: [(&str, f64); 2] =
    [("ATT-LTE-driving-2016", 30.0), ("Verizon-LTE-short", 75.0)];

struct Entry {
    scenario: Scenario,
    peer: Peer,
    variant: Variant,
}

/// One recording, from the chosen start.
struct Link<'a> {
    name: &'a str,
    start: Duration,
    traces: [Trace; 2],
}

pub fn run(options: &Options) -> Result<Vec<Figure>> {
    let Some(Traces(recordings)) = &options.traces else {
        let note = "G was skipped, because it needs a folder of recorded links: --traces DIR.";
        return Ok(vec![Figure::new("G", String::new(), "", Vec::new()).with_notes([note.into()])]);
    };
    let links = recordings.iter().map(|recording| Link::new(recording, options.trace_start));
    let (links, entries) = (links.collect::<Result<Vec<_>>>()?, entries(options));
    if entries.is_empty() {
        return Ok(Vec::new());
    }

    // A full run has three times the pairs for each link, so it takes the links one by one.
    let (seeds, links_at_once) = if options.quick { (1, 2) } else { (SEEDS, 1) };
    let (mut figures, mut driver) = (Vec::new(), Driver::staggered(STAGGER));
    for batch in links.chunks(links_at_once) {
        let plans: Vec<_> = batch.iter().flat_map(|link| link.plans(&entries, seeds)).collect();
        eprintln!("G: {} pairs for {RUN:?}", plans.len());
        let outcomes = driver.run("G", &plans)?;
        for (link, outcomes) in batch.iter().zip(outcomes.chunks(plans.len() / batch.len())) {
            figures.extend(link.figures(&entries, outcomes));
        }
    }
    figures.sort_by(|left, right| left.scenario.cmp(&right.scenario));
    figures[0].notes.extend(driver.warning("G"));
    if let Some(figure) = figures.iter_mut().find(|figure| figure.scenario == "G2") {
        figure.notes.push("G2 has no KCP, which cannot drop old state.".to_owned());
    }
    figures[0]
        .notes
        .push("Bare UDP has no reliable messages, so in G it is only the baseline.".to_owned());
    Ok(figures)
}

fn entries(options: &Options) -> Vec<Entry> {
    let mut entries = Vec::new();
    for peer in options.peers_among(ENTRANTS) {
        let entry = |variant| Entry { scenario: Scenario::G1, peer, variant };
        entries.extend(download_variants(peer).into_iter().map(entry));
    }
    let entry = |(peer, variant)| Entry { scenario: Scenario::G2, peer, variant };
    entries.extend(
        snapshots::entrants::entrants(options, SNAPSHOT_ENTRANTS, SNAPSHOTS).into_iter().map(entry),
    );
    entries.retain(|entry| options.includes(entry.scenario));
    entries
}

/// A fixed window trades the download's share against the delay, so both sides of that are shown.
fn download_variants(peer: Peer) -> Vec<Variant> {
    let runs_without_window = matches!(peer, Peer::Hawser | Peer::Quinn);
    let mut variants = if runs_without_window { peer.variants() } else { Vec::new() };
    if peer != Peer::Hawser {
        variants.push(Variant::new("window 16", |settings| settings.window = Some(16)));
        variants.push(Variant::new("window 64", |settings| settings.window = Some(64)));
    }
    for Variant { settings, .. } in &mut variants {
        settings.second_channel = Some(SecondChannel::Bulk);
    }
    variants
}

impl<'a> Link<'a> {
    fn new(recording: &'a Recording, start: Duration) -> Result<Self> {
        let Recording { name, milliseconds } = recording;
        let [down, up] = milliseconds.each_ref().map(|times| Trace::new(times, QUEUE_BYTES, start));
        let (down, up) = down.zip(up).with_context(|| format!("{name} is not a trace"))?;
        let rate = |trace: &Trace| trace.capacity(RUN) as f64 * 8e-6 / RUN.as_secs_f64();
        eprintln!("G: {name:?} has {:.3} Mbit/s down and {:.3} up", rate(&down), rate(&up));
        Ok(Self { name, start, traces: [down, up] })
    }

    /// For each seed, the baseline and then the entries.
    fn plans(&self, entries: &[Entry], seeds: u64) -> Vec<Plan> {
        let mut plans = Vec::new();
        for seed in 1..=seeds {
            let baseline = Plan {
                name: format!("G's baseline on {:?}", self.name),
                peer: Peer::BareUdp,
                settings: Settings::default(),
                link: Loss::Percent(0).link(DELAY, seed),
                traces: Some(self.traces.clone()),
                feed: None,
                steady: Some((TRAFFIC, Duration::ZERO..RUN)),
                bulk: None,
                limit: RUN + DRAIN_LIMIT,
            };
            plans.push(baseline.clone());
            plans.extend(entries.iter().map(|&Entry { scenario, peer, variant }| Plan {
                name: format!("{scenario:?} on {:?}, {}", self.name, peer.name_with(variant.label)),
                peer,
                settings: Settings {
                    renet_at_60_hz: true,
                    renet_resend_ms: Some(RENET_RESEND_MS),
                    ..variant.settings
                },
                feed: (scenario == Scenario::G2).then_some((SNAPSHOTS, Duration::ZERO..RUN)),
                bulk: (scenario == Scenario::G1).then_some(BulkPlan::endless_download(RUN)),
                ..baseline.clone()
            }));
        }
        plans
    }

    /// The outcomes are in the order of the plans.
    fn figures(&self, entries: &[Entry], outcomes: &[Outcome]) -> Vec<Figure> {
        let seeds = outcomes.chunks(1 + entries.len());
        let title = |what: &str| match self.start {
            Duration::ZERO => format!("{}: {what}", self.name),
            start => format!("{} from {start:?}: {what}", self.name),
        };
        let figure = |scenario, what, unit, value: &dyn Fn(&Outcome, &Outcome) -> f64| {
            let shown = (1..).zip(entries).filter(|(_, entry)| entry.scenario == scenario);
            let measurements = shown.map(|(index, entry): (usize, _)| {
                let runs = seeds.clone().map(|seed| value(&seed[index], &seed[0])).collect();
                Measurement::new(entry.peer, runs)
                    .of_variant(entry.variant.label)
                    .if_infinite("collapses")
            });
            let id = if scenario == Scenario::G1 { "G1" } else { "G2" };
            Figure::new(id, title(what), unit, measurements.collect())
        };
        let added = |scenario| {
            figure(scenario, "added p95", "ms", &added_p95_ms)
                .ranked(Better::Lower)
                .at_most(MOST_ADDED_MS)
        };
        let capacity = self.traces[0].capacity(RUN).max(1) as f64;
        let download = figure(Scenario::G1, "download's share", "%", &|outcome, _| {
            100.0 * outcome.bulk.as_ref().map_or(0, Bulk::bytes_in_time) as f64 / capacity
        });
        let least_share =
            LEAST_SHARES.iter().find(|(name, _)| *name == self.name && self.start.is_zero());
        let snapshots = figure(Scenario::G2, "snapshots that arrive", "%", &|outcome, _| {
            let (feed, span) = (outcome.feed.as_ref(), Duration::ZERO..RUN);
            feed.map_or(0.0, |feed| {
                100.0 * feed.arrived_of(&span) as f64 / feed.due_in(&span) as f64
            })
        });
        let baseline =
            Measurement::new(Peer::BareUdp, seeds.clone().map(|seed| p95_ms(&seed[0])).collect());
        let mut figures = vec![
            Figure::new(
                "G",
                title("p95 of bare datagrams alone"),
                "ms",
                vec![baseline.if_infinite("collapses")],
            ),
            added(Scenario::G1),
            least_share.iter().fold(download.ranked(Better::Higher), |figure, (_, least)| {
                figure.at_least(*least)
            }),
            added(Scenario::G2),
            snapshots.ranked(Better::Higher),
        ];
        figures.retain(|figure| !figure.measurements.is_empty());
        figures
    }
}

/// Of the server's small messages. One that never arrives takes for ever.
fn p95_ms(outcome: &Outcome) -> f64 {
    match outcome.flows[SERVER].has_run_its_span() {
        true => flow::latency_ms(&outcome.flows[SERVER..], 95),
        false => f64::INFINITY,
    }
}

fn added_p95_ms(outcome: &Outcome, baseline: &Outcome) -> f64 {
    let added = p95_ms(outcome) - p95_ms(baseline);
    if added.is_finite() { added } else { f64::INFINITY }
}
