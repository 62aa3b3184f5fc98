//! D: bulk data over a link whose rate the sender does not know, and messages beside it.

use std::time::Duration;

use anyhow::Result;
use hawser::LinkConfig;

use super::bulk::{Bulk, BulkPlan};
use super::driver::Driver;
use super::latency::TRAFFIC;
use super::trial::{Outcome, Plan};
use super::{DELAY, ENTRANTS};
use crate::options::Options;
use crate::peers::{Peer, SecondChannel, Settings};
use crate::report::{Better, Figure, Measurement};
use crate::scenarios::flow;
use crate::scenarios::loss::Loss;

const BITS_PER_SECOND: u64 = 20_000_000;
const QUEUE: Duration = Duration::from_millis(100);
const BYTES: usize = 4_000_000;
const TIME_TO_CONNECT: Duration = Duration::from_millis(600);

/// In messages. The path holds 250, and its queue as many again.
const WINDOWS: [u16; 6] = [128, 256, 384, 512, 1024, 2048];
const TRYOUT: Duration = Duration::from_secs(3);
const TRYOUT_SEED: u64 = 0;
const TRYOUTS_AT_ONCE: usize = 8;
/// Among settings this close to the fastest, the one that sends the least wins.
const TIE: f64 = 0.97;

const D3_BYTES: usize = 20_000_000;
const D3_WARM_UP: Duration = Duration::from_secs(2);
/// About as long as the bulk data takes.
const D3_IDLE_RUN: Duration = Duration::from_secs(8);
const D3_LIMIT: Duration = Duration::from_secs(40);
const D3_TARGET_MS: f64 = 30.0;

pub const CLEAN: Transfer =
    Transfer { id: "D1", loss: Loss::Percent(0), target_seconds: 2.4, target_megabytes: 4.8 };
pub const LOSSY: Transfer =
    Transfer { id: "D2", loss: Loss::Percent(2), target_seconds: 2.6, target_megabytes: 4.9 };

struct Effort {
    seeds: u64,
    limit: Duration,
}

const FULL: Effort = Effort { seeds: 3, limit: Duration::from_secs(12) };
const QUICK: Effort = Effort { seeds: 1, limit: Duration::from_secs(8) };

#[derive(Clone)]
struct Candidate {
    peer: Peer,
    label: String,
    settings: Settings,
}

pub struct Transfer {
    id: &'static str,
    loss: Loss,
    target_seconds: f64,
    target_megabytes: f64,
}

impl Transfer {
    pub fn run(&self, options: &Options) -> Result<Vec<Figure>> {
        let Effort { seeds, limit } = if options.quick { QUICK } else { FULL };
        let best = self.best_candidates(&options.peers_among(ENTRANTS))?;
        let (mut runs, mut driver) = (vec![Vec::new(); best.len()], Driver::default());
        for seed in 1..=seeds {
            let plans: Vec<_> = best.iter().map(|best| self.plan(best, seed, limit)).collect();
            for (index, outcome) in driver.run(self.id, &plans)?.iter().enumerate() {
                let [seconds, megabytes] = seconds_and_megabytes(outcome);
                eprintln!(
                    "{} {seed}/{seeds}: {seconds:.2} s, {megabytes:.2} MB",
                    plans[index].name
                );
                runs[index].push([seconds, megabytes]);
            }
        }
        let figure = |quantity: usize, what, unit| {
            let measurements = best.iter().zip(&runs).map(|(best, runs)| {
                Measurement::new(best.peer, runs.iter().map(|run| run[quantity]).collect())
                    .of_variant(&best.label)
                    .if_infinite(&format!("not done in {limit:?}"))
            });
            let title = format!("4 MB over 20 Mbit/s, {}: {what}", self.loss);
            Figure::new(self.id, title, unit, measurements.collect()).ranked(Better::Lower)
        };
        Ok(vec![
            figure(0, "time", "s").at_most(self.target_seconds).with_notes(driver.warning(self.id)),
            figure(1, "sent", "MB").at_most(self.target_megabytes),
        ])
    }

    fn best_candidates(&self, peers: &[Peer]) -> Result<Vec<Candidate>> {
        let (unrivalled, contested): (Vec<_>, Vec<_>) =
            peers.iter().map(|&peer| candidates(peer)).partition(|all| all.len() == 1);
        let plans: Vec<_> =
            contested.iter().flatten().map(|each| self.plan(each, TRYOUT_SEED, TRYOUT)).collect();
        let mut scores = Vec::new();
        for batch in plans.chunks(TRYOUTS_AT_ONCE) {
            eprintln!("{}: {} of {} settings tried", self.id, scores.len(), plans.len());
            scores.extend(Driver::default().run(self.id, batch)?.iter().map(speed_and_cost));
        }

        let (mut best, mut scores) = (unrivalled.concat(), scores.into_iter());
        for candidates in contested {
            let scored: Vec<_> = candidates.into_iter().zip(&mut scores).collect();
            let fastest = scored.iter().map(|(_, (speed, _))| *speed).fold(0.0, f64::max);
            let tied = scored.into_iter().filter(|(_, (speed, _))| *speed >= TIE * fastest);
            let cheapest = tied.min_by(|(_, (_, left)), (_, (_, right))| left.total_cmp(right));
            best.extend(cheapest.map(|(candidate, _)| candidate));
        }
        Ok(best)
    }

    fn plan(&self, candidate: &Candidate, seed: u64, limit: Duration) -> Plan {
        Plan {
            name: format!("{}, {}", self.id, candidate.peer.name_with(&candidate.label)),
            peer: candidate.peer,
            settings: candidate.settings,
            link: narrow_link(self.loss, seed),
            traces: None,
            feed: None,
            steady: None,
            bulk: Some(BulkPlan::upload(BYTES, TIME_TO_CONNECT)),
            limit: TIME_TO_CONNECT + limit,
        }
    }
}

fn narrow_link(loss: Loss, seed: u64) -> LinkConfig {
    let mut link = loss.link(DELAY, seed);
    (link.bits_per_second, link.queue) = (Some(BITS_PER_SECOND), QUEUE);
    link
}

fn candidates(peer: Peer) -> Vec<Candidate> {
    let windows =
        if peer.transport().windows().is_empty() { vec![None] } else { WINDOWS.map(Some).to_vec() };
    let mut candidates = Vec::new();
    for variant in peer.variants() {
        for &window in &windows {
            let label = match window {
                Some(window) => format!("{} window {window}", variant.label).trim().to_owned(),
                None => variant.label.to_owned(),
            };
            let settings = Settings {
                window,
                quinn_batched_writes: true,
                renet_at_60_hz: true,
                ..variant.settings
            };
            candidates.push(Candidate { peer, label, settings });
        }
    }
    candidates
}

/// Transfers a second, and bytes a transfer, even for one that was cut short.
fn speed_and_cost(outcome: &Outcome) -> (f64, f64) {
    let share = outcome.bulk.as_ref().map_or(0.0, Bulk::share_arrived);
    let took = outcome.bulk.as_ref().and_then(Bulk::took).unwrap_or(TRYOUT);
    (share / took.as_secs_f64(), outcome.wire_bytes as f64 / share)
}

fn seconds_and_megabytes(outcome: &Outcome) -> [f64; 2] {
    match outcome.bulk.as_ref().and_then(Bulk::took) {
        Some(took) => [took.as_secs_f64(), outcome.wire_bytes as f64 / 1e6],
        None => [f64::INFINITY; 2],
    }
}

/// D3.
pub fn run_beside_messages(options: &Options) -> Result<Vec<Figure>> {
    if options.peers_among(&[Peer::Hawser]).is_empty() {
        return Ok(Vec::new());
    }
    let seeds = if options.quick { QUICK.seeds } else { FULL.seeds };
    let plans = [false, true].map(|busy| (1..=seeds).map(move |seed| d3_plan(seed, busy)));
    let plans: Vec<_> = plans.into_iter().flatten().collect();
    eprintln!("D3: {} pairs for about {:?}", plans.len(), D3_WARM_UP + D3_IDLE_RUN);
    let mut driver = Driver::default();
    let outcomes = driver.run("D3", &plans)?;
    let (idle, busy) = outcomes.split_at(seeds as usize);

    let p95 = |outcome: &Outcome| match outcome.is_complete() {
        true => flow::latency_ms(&outcome.flows, 95),
        false => f64::INFINITY,
    };
    let added = busy.iter().zip(idle).map(|(busy, idle)| match idle.is_complete() {
        true => p95(busy) - p95(idle),
        false => f64::INFINITY,
    });
    let figure = |title: &str, unit, runs| {
        let measurement = Measurement::new(Peer::Hawser, runs).if_infinite("not done");
        Figure::new("D3", title.to_owned(), unit, vec![measurement])
    };
    Ok(vec![
        figure("Messages' p95 on the idle link", "ms", idle.iter().map(p95).collect()),
        figure("Added to that by 20 MB on another channel", "ms", added.collect())
            .at_most(D3_TARGET_MS)
            .with_notes(driver.warning("D3")),
        figure(
            "Time for the 20 MB",
            "s",
            busy.iter().map(|run| seconds_and_megabytes(run)[0]).collect(),
        ),
    ])
}

fn d3_plan(seed: u64, busy: bool) -> Plan {
    let end = if busy { D3_LIMIT } else { D3_WARM_UP + D3_IDLE_RUN };
    Plan {
        name: format!("D3, seed {seed}"),
        peer: Peer::Hawser,
        settings: Settings { second_channel: Some(SecondChannel::Bulk), ..Settings::default() },
        link: narrow_link(Loss::Percent(0), seed),
        traces: None,
        feed: None,
        steady: Some((TRAFFIC, D3_WARM_UP..end)),
        bulk: busy.then_some(BulkPlan::upload(D3_BYTES, D3_WARM_UP)),
        limit: D3_LIMIT,
    }
}
