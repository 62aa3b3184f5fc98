//! Runs many trials side by side, on a thread for each core.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{panic, thread};

use anyhow::{Context, Result};

use super::relay::{Punctuality, Relay, TOLERATED_LATENESS};
use super::trial::{End, Outcome, Plan, Trial};
use crate::scenarios::threads;
use crate::watchdog;

const STEP: Duration = Duration::from_micros(500);
/// Half of what would move a p99.
const TOLERATED_LATE_SHARE: f64 = 0.005;

#[derive(Default)]
pub struct Driver {
    stagger: Duration,
    worst_late_share: f64,
}

impl Driver {
    /// Spreads the trials' starts over that time, so that their links' bursts do not coincide.
    pub fn staggered(stagger: Duration) -> Self {
        Self { stagger, ..Self::default() }
    }

    /// Returns the outcomes in the order of the plans.
    pub fn run(&mut self, name: &str, plans: &[Plan]) -> Result<Vec<Outcome>> {
        plans.iter().try_for_each(|plan| plan.peer.transport().load())?;
        let count = threads::cores().min(plans.len());
        let shares: Vec<Vec<_>> =
            (0..count).map(|first| plans.iter().skip(first).step_by(count).collect()).collect();
        let done = watchdog::bounded(name, || {
            threads::map(&shares, count, |share| drive(share, self.stagger))
        })?;

        let late: u64 = done.iter().flatten().map(|(_, relay)| relay.late).sum();
        let released: u64 = done.iter().flatten().map(|(_, relay)| relay.released).sum();
        self.worst_late_share = self.worst_late_share.max(late as f64 / released.max(1) as f64);

        let mut done: Vec<_> = done.into_iter().map(Vec::into_iter).collect();
        let outcomes = (0..plans.len()).filter_map(|index| done[index % count].next());
        let outcomes: Vec<_> = outcomes.map(|(outcome, _)| outcome).collect();
        for (plan, outcome) in plans.iter().zip(&outcomes) {
            if let Some(End::GaveUp(reason)) = &outcome.end {
                eprintln!("{} gave up: {reason}", plan.name);
            }
        }
        Ok(outcomes)
    }

    pub fn warning(&self, scenario: &str) -> Option<String> {
        (self.worst_late_share > TOLERATED_LATE_SHARE).then(|| {
            format!(
                "**{scenario}'s driver ran late: in one run, {:.1}% of the packets left the relay \
                 over {TOLERATED_LATENESS:?} after their time.**",
                self.worst_late_share * 100.0
            )
        })
    }
}

fn drive(plans: &[&Plan], stagger: Duration) -> Result<Vec<(Outcome, Punctuality)>> {
    let (epoch, spacing, mut trials) = (Instant::now(), stagger / plans.len() as u32, Vec::new());
    while trials.len() < plans.len() || trials.iter().any(Trial::is_running) {
        let pass = Instant::now();
        while let Some(plan) = plans.get(trials.len())
            && pass - epoch >= spacing * trials.len() as u32
        {
            trials.push(Trial::start(plan).with_context(|| format!("cannot start {}", plan.name))?);
        }
        trials.iter_mut().filter(|trial| trial.is_running()).try_for_each(Trial::step)?;
        thread::sleep(STEP.saturating_sub(pass.elapsed()));
    }

    let (outcomes, (mut relays, endpoints)): (Vec<_>, (Vec<_>, Vec<_>)) =
        trials.into_iter().map(Trial::into_parts).unzip();
    // The end of a stall lets seconds of packets go at one instant, which nothing could keep to.
    let punctuality = relays.iter().zip(plans).map(|(relay, plan)| {
        if plan.link.stall_length.is_zero() { relay.punctuality() } else { Punctuality::default() }
    });
    let done = outcomes.into_iter().zip(punctuality).collect();
    close(endpoints, &mut relays)?;
    Ok(done)
}

/// An endpoint may wait for its goodbye to be answered, so the relays work on meanwhile.
fn close<T>(endpoints: T, relays: &mut [Relay]) -> Result<()> {
    let (closing, closed) = mpsc::channel::<()>();
    relays.iter_mut().for_each(Relay::make_perfect);
    thread::scope(|scope| {
        let relaying = scope.spawn(move || {
            while closed.recv_timeout(STEP) == Err(RecvTimeoutError::Timeout) {
                relays.iter_mut().try_for_each(Relay::serve)?;
            }
            Ok(())
        });
        drop((endpoints, closing));
        relaying.join().unwrap_or_else(|error| panic::resume_unwind(error))
    })
}
