//! One quantity measured for several peers, and how Hawser compares in it.

use serde::{Deserialize, Deserializer, Serialize};

use crate::peers::Peer;
use crate::statistics::percentile;

#[derive(Clone, Deserialize, Serialize)]
pub struct Measurement {
    pub peer: Peer,
    #[serde(deserialize_with = "number")]
    pub median: f64,
    #[serde(deserialize_with = "numbers")]
    pub runs: Vec<f64>,
    pub tuning: Option<String>,
    /// What an infinite run means, if it is a failure.
    pub failure: Option<String>,
}

impl Measurement {
    pub fn new(peer: Peer, runs: Vec<f64>) -> Self {
        let median = percentile(&runs, 50).expect("every scenario makes at least one run");
        Self { peer, median, runs, tuning: None, failure: None }
    }

    pub fn with_tuning(self, tuning: impl ToString) -> Self {
        Self { tuning: Some(tuning.to_string()), ..self }
    }

    /// A figure may hold several variants of one peer. A peer's only variant has an empty label.
    pub fn of_variant(self, label: &str) -> Self {
        if label.is_empty() { self } else { self.with_tuning(label) }
    }

    pub fn if_infinite(self, failure: &str) -> Self {
        Self { failure: Some(failure.to_owned()), ..self }
    }

    pub fn name(&self) -> String {
        self.peer.name_with(self.tuning.as_deref().unwrap_or_default())
    }

    /// The median, and any failure that it would hide.
    pub fn shown(&self) -> String {
        let (median, failed) = (three_digits(self.median), self.failed_runs());
        match &self.failure {
            Some(failure) if self.median.is_infinite() => failure.clone(),
            Some(failure) if failed > 0 => {
                format!("{median} ({failed} of {}: {failure})", self.runs.len())
            }
            _ => median,
        }
    }

    fn failed_runs(&self) -> usize {
        self.runs.iter().filter(|run| self.failure.is_some() && run.is_infinite()).count()
    }
}

fn three_digits(value: f64) -> String {
    let decimals = match value {
        100.0.. => 0,
        10.0.. => 1,
        _ => 2,
    };
    format!("{value:.decimals$}")
}

#[derive(Clone, Copy)]
pub enum Better {
    Higher,
    Lower,
}

impl Better {
    /// Makes the better of two values the greater.
    fn score(self, value: f64) -> f64 {
        match self {
            Self::Higher => value,
            Self::Lower => -value,
        }
    }
}

/// Hawser's median divided by that of the best rival, or of the floor.
#[derive(Deserialize, Serialize)]
pub struct Ratio {
    pub peer: Peer,
    #[serde(deserialize_with = "number")]
    pub value: f64,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Goal {
    TimesBest(f64),
    AtMost(f64),
    AtLeast(f64),
    AtMostTimesFloor(f64),
    /// Of the lowest figure among these peers.
    AtMostTimes {
        factor: f64,
        peers: Vec<Peer>,
    },
}

#[derive(Deserialize, Serialize)]
pub struct Target {
    #[serde(flatten)]
    pub goal: Goal,
    /// `None` if Hawser or a peer that the goal needs was left out.
    pub held: Option<bool>,
}

#[derive(Deserialize, Serialize)]
pub struct Figure {
    pub scenario: String,
    pub title: String,
    pub unit: String,
    pub measurements: Vec<Measurement>,
    pub ratio: Option<Ratio>,
    pub target: Option<Target>,
    /// Paragraphs of Markdown that go under the table.
    #[serde(default)]
    pub notes: Vec<String>,
}

impl Figure {
    pub fn new(
        scenario: &'static str,
        title: String,
        unit: &'static str,
        measurements: Vec<Measurement>,
    ) -> Self {
        let (scenario, unit) = (scenario.to_owned(), unit.to_owned());
        Self { scenario, title, unit, measurements, ratio: None, target: None, notes: Vec::new() }
    }

    pub fn with_notes(self, notes: impl IntoIterator<Item = String>) -> Self {
        Self { notes: notes.into_iter().collect(), ..self }
    }

    /// Compares Hawser with the best rival.
    pub fn ranked(self, better: Better) -> Self {
        Self { ratio: self.ratio_to_best(better, Peer::is_rival), ..self }
    }

    /// Hawser must reach the best rival's figure times `factor`.
    pub fn times_best(self, better: Better, factor: f64) -> Self {
        let figure = self.ranked(better);
        let held =
            figure.ratio.as_ref().map(|ratio| better.score(ratio.value) >= better.score(factor));
        Self { target: Some(Target { goal: Goal::TimesBest(factor), held }), ..figure }
    }

    pub fn at_most(self, limit: f64) -> Self {
        let held = self
            .measurement(Peer::Hawser)
            .map(|hawser| hawser.median <= limit && hawser.failed_runs() == 0);
        Self { target: Some(Target { goal: Goal::AtMost(limit), held }), ..self }
    }

    pub fn at_least(self, limit: f64) -> Self {
        let held = self.measurement(Peer::Hawser).map(|hawser| hawser.median >= limit);
        Self { target: Some(Target { goal: Goal::AtLeast(limit), held }), ..self }
    }

    pub fn beside_floor(self) -> Self {
        let pair = self.measurement(Peer::Hawser).zip(self.measurement(Peer::BareUdp));
        let ratio = pair
            .map(|(hawser, floor)| Ratio { peer: floor.peer, value: hawser.median / floor.median });
        Self { ratio, ..self }
    }

    pub fn at_most_times_floor(self, factor: f64) -> Self {
        let figure = self.beside_floor();
        let held = figure.ratio.as_ref().map(|ratio| ratio.value <= factor);
        Self { target: Some(Target { goal: Goal::AtMostTimesFloor(factor), held }), ..figure }
    }

    /// Hawser may reach `factor` times the lowest figure among `peers`, which must all have run.
    pub fn at_most_times(self, factor: f64, peers: &[Peer]) -> Self {
        let ratio = self.ratio_to_best(Better::Lower, |peer| peers.contains(&peer));
        let have_all_run = peers.iter().all(|&peer| self.measurement(peer).is_some());
        let held = ratio.as_ref().filter(|_| have_all_run).map(|ratio| ratio.value <= factor);
        let goal = Goal::AtMostTimes { factor, peers: peers.to_vec() };
        Self { ratio, target: Some(Target { goal, held }), ..self }
    }

    pub fn measurement(&self, peer: Peer) -> Option<&Measurement> {
        self.measurements.iter().find(|measurement| measurement.peer == peer)
    }

    fn ratio_to_best(&self, better: Better, counts: impl Fn(Peer) -> bool) -> Option<Ratio> {
        let rivals = self.measurements.iter().filter(|measurement| counts(measurement.peer));
        let best = rivals.max_by(|left, right| {
            better.score(left.median).total_cmp(&better.score(right.median))
        })?;
        let value = self.measurement(Peer::Hawser)?.median / best.median;
        (value.is_finite() && best.median.is_finite()).then_some(Ratio { peer: best.peer, value })
    }
}

/// JSON has no infinity, so that is written as `null`.
fn number<'de, D: Deserializer<'de>>(input: D) -> Result<f64, D::Error> {
    Ok(Option::deserialize(input)?.unwrap_or(f64::INFINITY))
}

fn numbers<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<f64>, D::Error> {
    let numbers = Vec::<Option<f64>>::deserialize(input)?;
    Ok(numbers.into_iter().map(|number| number.unwrap_or(f64::INFINITY)).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn figure(values: &[(Peer, f64)]) -> Figure {
        let measurements = values.iter().map(|&(peer, value)| Measurement::new(peer, vec![value]));
        Figure::new("T", String::new(), "", measurements.collect())
    }

    const ALL: &[(Peer, f64)] =
        &[(Peer::Hawser, 4.0), (Peer::Enet, 8.0), (Peer::Kcp, 2.0), (Peer::BareUdp, 1.0)];

    #[test]
    fn the_ratio_is_to_the_best_rival_and_never_to_the_floor() {
        let ratio = |better| figure(ALL).ranked(better).ratio.map(|r| (r.peer, r.value));
        assert_eq!(ratio(Better::Higher), Some((Peer::Enet, 0.5)));
        assert_eq!(ratio(Better::Lower), Some((Peer::Kcp, 2.0)));
    }

    #[test]
    fn a_factor_applies_to_the_best_rival() {
        let held =
            |better, factor, values| figure(values).times_best(better, factor).target.unwrap().held;
        assert_eq!(held(Better::Lower, 2.0, ALL), Some(true));
        assert_eq!(held(Better::Lower, 1.9, ALL), Some(false));
        assert_eq!(held(Better::Higher, 0.5, ALL), Some(true));
        assert_eq!(held(Better::Higher, 0.6, ALL), Some(false));
        assert_eq!(held(Better::Lower, 2.0, &ALL[..1]), None);
    }

    #[test]
    fn a_target_that_names_peers_needs_them_all_and_takes_the_lowest() {
        let held = |factor, peers| {
            let json = serde_json::to_string(&figure(ALL).at_most_times(factor, peers)).unwrap();
            serde_json::from_str::<Figure>(&json).unwrap().target.unwrap().held
        };
        assert_eq!(held(0.5, &[Peer::Enet]), Some(true));
        assert_eq!(held(1.9, &[Peer::Enet, Peer::Kcp]), Some(false));
        assert_eq!(held(9.0, &[Peer::Enet, Peer::Quinn]), None);
    }

    #[test]
    fn a_failed_run_shows_and_misses_the_target_even_after_a_trip_through_json() {
        let runs = Measurement::new(Peer::Hawser, vec![1.0, f64::INFINITY, 2.0]);
        let figure = Figure::new("T", String::new(), "", vec![runs.if_infinite("collapses")]);
        let json = serde_json::to_string(&figure.at_most(3.0)).unwrap();
        let figure: Figure = serde_json::from_str(&json).unwrap();
        assert_eq!(figure.measurements[0].shown(), "2.00 (1 of 3: collapses)");
        assert_eq!(figure.target.unwrap().held, Some(false));
    }

    #[test]
    fn a_limit_holds_up_to_its_value() {
        let held = |figure: Figure| figure.target.unwrap().held;
        assert_eq!(held(figure(ALL).at_most(4.0)), Some(true));
        assert_eq!(held(figure(ALL).at_most(3.9)), Some(false));
        assert_eq!(held(figure(ALL).at_least(4.0)), Some(true));
        assert_eq!(held(figure(ALL).at_least(4.1)), Some(false));
        assert_eq!(held(figure(ALL).at_most_times_floor(4.0)), Some(true));
        assert_eq!(held(figure(ALL).at_most_times_floor(3.9)), Some(false));
        assert_eq!(held(figure(&ALL[..3]).at_most_times_floor(4.0)), None);
    }
}
