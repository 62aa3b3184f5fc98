//! What the runs of S1 to S7 come to. The chart shows each case's first three figures.

use std::time::Duration;

use super::cases::{Kind, NARROW_BITS_PER_SECOND, RECOVERY, SHORT_DELAY};
use super::{DRAIN, Entry, Run};
use crate::report::{Better, Figure, Measurement};
use crate::scenarios::relayed::feed::{Frames, ms};
use crate::statistics::percentile;

const LEAST_POSITION_PERCENT: f64 = 50.0;

/// The entries are all of one case.
pub fn of_case(entries: &[Entry]) -> Vec<Figure> {
    let mut figures = match entries[0].case.kind {
        Kind::Lossy { least_share, most_bytes, .. } => {
            return lossy(entries, least_share, most_bytes);
        }
        Kind::Narrow { least_share, most_age_ms, .. } => narrow(entries, least_share, most_age_ms),
        Kind::Stalling { most_lag_ms } => stalling(entries, most_lag_ms),
    };
    figures[0].notes.push("S4 to S7 have no KCP, which cannot drop old state.".to_owned());
    figures
}

fn lossy(entries: &[Entry], least_share: Option<f64>, most_bytes: f64) -> Vec<Figure> {
    let size = entries[0].case.frames.message_size as f64;
    let due = |run: &Run| run.feed.due_in(&run.timed) as f64;
    let arrived = |run: &Run| run.feed.arrived_of(&run.timed) as f64;
    let share = of_runs(entries, "share that arrives", "%", |run| 100.0 * arrived(run) / due(run));
    vec![
        least_share.into_iter().fold(share.ranked(Better::Higher), Figure::at_least),
        of_runs(entries, "sent per byte that arrives", "B", |run| {
            run.bytes_per(arrived(run) * size)
        })
        .ranked(Better::Lower),
        staleness(entries),
        // Not ranked or charted, because sending less than was asked for lowers it.
        of_runs(entries, "sent per byte", "B", |run| run.bytes_per(due(run) * size))
            .at_most(most_bytes),
    ]
}

fn narrow(entries: &[Entry], least_share: Option<f64>, most_age_ms: f64) -> Vec<Figure> {
    let frames = entries[0].case.frames;
    let arrived = |run: &Run| run.feed.ages_ms(&run.timed).len() as f64;
    let share = of_runs(entries, "share of those that fit", "%", |run| {
        let seconds = (run.timed.end - run.timed.start).as_secs_f64();
        100.0 * arrived(run) / (frames.that_fit(NARROW_BITS_PER_SECOND) * seconds)
    });
    let age = of_runs(entries, "median age", "ms", |run| {
        let median = percentile(&run.feed.ages_ms(&run.timed), 50);
        median.filter(|_| !run.gave_up).unwrap_or(f64::INFINITY)
    });
    let share = least_share.into_iter().fold(share.ranked(Better::Higher), Figure::at_least);
    let age = age.ranked(Better::Lower).at_most(most_age_ms);
    if frames.messages > 1 {
        let least = |run: &Run| 100.0 * run.feed.least_position_share(&run.timed);
        let least = of_runs(entries, "worst position's share", "%", least);
        return vec![share, least.at_least(LEAST_POSITION_PERCENT), age];
    }
    let bytes = |run: &Run| run.bytes_per(arrived(run) * frames.message_size as f64);
    let bytes = of_runs(entries, "sent per byte that arrives", "B", bytes).ranked(Better::Lower);
    vec![share, bytes, age, staleness(entries)]
}

fn stalling(entries: &[Entry], most_lag_ms: f64) -> Vec<Figure> {
    let lags = |entry: &Entry| -> Vec<f64> {
        entry.runs.iter().flat_map(|run| run.lags_ms(entry.case.frames)).collect()
    };
    let stalls = lags(&entries[0]).len();
    let worst = |entry: &Entry| vec![lags(entry).into_iter().fold(0.0, f64::max)];
    let over =
        |entry: &Entry| vec![lags(entry).iter().filter(|&&lag| lag > most_lag_ms).count() as f64];
    vec![
        figure(entries, &format!("extra lag, worst of {stalls}"), "ms", worst).at_most(most_lag_ms),
        figure(entries, "extra lag, median", "ms", lags),
        figure(entries, &format!("extra lag over {most_lag_ms} ms"), "stalls", over),
    ]
}

fn staleness(entries: &[Entry]) -> Figure {
    let p99 = |run: &Run| run.feed.staleness_ms(&run.timed, Duration::ZERO, 99);
    of_runs(entries, "staleness, p99", "ms", p99).ranked(Better::Lower)
}

fn of_runs(
    entries: &[Entry],
    what: &str,
    unit: &'static str,
    value: impl Fn(&Run) -> f64,
) -> Figure {
    figure(entries, what, unit, |entry| entry.runs.iter().map(&value).collect())
}

fn figure(
    entries: &[Entry],
    what: &str,
    unit: &'static str,
    values: impl Fn(&Entry) -> Vec<f64>,
) -> Figure {
    let measurements = entries.iter().map(|entry| {
        Measurement::new(entry.peer, values(entry))
            .of_variant(entry.variant.label)
            .if_infinite("fails")
    });
    let case = entries[0].case;
    Figure::new(case.id, format!("{}: {what}", case.title), unit, measurements.collect())
}

impl Run {
    fn bytes_per(&self, payload: f64) -> f64 {
        if self.gave_up || payload == 0.0 {
            f64::INFINITY
        } else {
            self.wire_bytes as f64 / payload
        }
    }

    /// For each stall, the worst staleness after it, beyond that of a link that never stalls.
    fn lags_ms(&self, frames: Frames) -> Vec<f64> {
        let ends = (1..).map(|stall| self.stall_interval * stall);
        let watched = ends.take_while(|&end| end + RECOVERY <= self.timed.end + DRAIN);
        let worst = watched.map(|end| self.feed.staleness_ms(&(end..end + RECOVERY), end, 100));
        worst.map(|worst| (worst - ms(SHORT_DELAY + frames.period())).max(0.0)).collect()
    }
}
