//! S: unreliable snapshots on links that lose, are too slow, or stall.

mod cases;
pub mod entrants;
mod figures;

use std::ops::Range;
use std::time::Duration;

use anyhow::{Context, Result};

use super::driver::Driver;
use super::feed::Feed;
use super::trial::{End, Outcome, Plan};
use crate::options::Options;
use crate::peers::{Peer, Variant};
use crate::report::Figure;
use cases::{CASES, Case};

const WARM_UP: Duration = Duration::from_secs(3);
/// A snapshot that has not arrived this long after the end is lost.
const DRAIN: Duration = Duration::from_secs(1);

struct Effort {
    run: Duration,
    rounds: u32,
}

/// Long enough for two stalls, and for one.
const FULL: Effort = Effort { run: Duration::from_secs(15), rounds: 3 };
const QUICK: Effort = Effort { run: Duration::from_millis(7500), rounds: 1 };

/// One variant of one peer in one case.
struct Entry {
    case: &'static Case,
    peer: Peer,
    variant: Variant,
    runs: Vec<Run>,
}

struct Run {
    feed: Feed,
    timed: Range<Duration>,
    stall_interval: Duration,
    wire_bytes: usize,
    gave_up: bool,
}

impl Entry {
    fn plans(&self, round: u32, timed: &Range<Duration>) -> Vec<Plan> {
        let Self { case, peer, variant, .. } = self;
        let plan = |copy| Plan {
            name: format!("{}, {}", case.id, peer.name_with(variant.label)),
            peer: *peer,
            settings: variant.settings,
            link: case.kind.link(round * case.kind.copies() + copy),
            traces: None,
            feed: Some((case.frames, timed.clone())),
            steady: None,
            bulk: None,
            limit: timed.end + DRAIN,
        };
        (1..=case.kind.copies()).map(plan).collect()
    }
}

pub fn run(options: &Options) -> Result<Vec<Figure>> {
    let Effort { run, rounds } = if options.quick { QUICK } else { FULL };
    let mut entries = Vec::new();
    for case in CASES.iter().filter(|case| options.includes(case.scenario)) {
        let entrants = entrants::entrants(options, case.kind.peers(), case.frames);
        let entry = |(peer, variant)| Entry { case, peer, variant, runs: Vec::new() };
        entries.extend(entrants.into_iter().map(entry));
    }
    if entries.is_empty() {
        return Ok(Vec::new());
    }

    let (timed, mut driver) = (WARM_UP..WARM_UP + run, Driver::default());
    for round in 0..rounds {
        let mut plans = Vec::new();
        let mut owners = Vec::new();
        for (index, entry) in entries.iter().enumerate() {
            plans.extend(entry.plans(round, &timed));
            owners.resize(plans.len(), index);
        }
        eprintln!("S {}/{rounds}: {} pairs for {:?}", round + 1, plans.len(), timed.end + DRAIN);
        for ((outcome, plan), owner) in driver.run("S", &plans)?.into_iter().zip(&plans).zip(owners)
        {
            let Outcome { feed, wire_bytes, end, .. } = outcome;
            entries[owner].runs.push(Run {
                feed: feed.context("a trial has no snapshots")?,
                timed: timed.clone(),
                stall_interval: plan.link.stall_interval,
                wire_bytes,
                gave_up: matches!(end, Some(End::GaveUp(_))),
            });
        }
    }
    let by_case = entries.chunk_by(|left, right| left.case.id == right.case.id);
    let mut figures: Vec<_> = by_case.flat_map(figures::of_case).collect();
    figures[0].notes.extend(driver.warning("S"));
    Ok(figures)
}
