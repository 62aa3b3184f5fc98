//! The figures of the rooms and their replays.

use anyhow::Result;
use hawser::Endpoint;
use hawser::lockstep::{LockstepStats, MatchEnd};
use prometheus::proto::{Bucket, Histogram, Metric, MetricFamily, MetricType};

use crate::names;
use crate::server::Tally;
use crate::server::metrics::Report;

/// What the journal has seen.
#[derive(Clone, Copy, Default)]
pub struct Counts {
    pub rooms_opened: u64,
    pub recordings_saved: u64,
    pub recordings_failed: u64,
    pub messages_ignored: u64,
}

impl Tally for Counts {
    type Measured = LockstepStats;

    fn measure(endpoint: &Endpoint) -> Result<LockstepStats> {
        Ok(endpoint.lockstep_stats()?)
    }

    fn frames(endpoint: &Endpoint) -> Result<Option<u64>> {
        Self::measure(endpoint).map(|rooms| (rooms.running_matches > 0).then_some(rooms.frames))
    }

    fn report(&self, rooms: &LockstepStats, report: &mut Report) -> prometheus::Result<()> {
        report.others.push(histogram(
            ("hawser_tick_lateness_seconds", "How late frames were closed."),
            &LockstepStats::TICK_LATENESS_BOUNDS_US,
            &rooms.tick_lateness,
            rooms.tick_lateness_total_us,
        ));
        report.others.push(histogram(
            ("hawser_round_trip_seconds", "Each player's round trip, once in 64 frames."),
            &LockstepStats::ROUND_TRIP_BOUNDS_US,
            &rooms.round_trips,
            rooms.round_trip_total_us,
        ));
        report.add_labelled(("matches_ended_total", "Matches ended."), "end", &ends(rooms))?;
        report.add_gauges(&[
            ("rooms", "Rooms in any state.", rooms.rooms.into()),
            ("free_rooms", "How many more rooms it would open.", rooms.free_rooms),
            ("running_matches", "Rooms whose match is under way.", rooms.running_matches.into()),
            ("players", "Connected players.", rooms.players.into()),
            ("spectators", "Connected spectators.", rooms.spectators.into()),
            ("history_bytes", "The size of all rooms' histories.", rooms.history_bytes),
        ])?;
        report.add_counters(&[
            ("matches_started_total", "Matches started.", rooms.matches_started),
            ("frames_total", "Frames closed.", rooms.frames),
            ("inputs_total", "Inputs put into frames.", rooms.inputs),
            ("inputs_dropped_total", "Inputs discarded for being late.", rooms.inputs_dropped),
            ("room_messages_total", "Messages sent within rooms.", rooms.room_messages),
            (
                "delayed_messages_dropped_total",
                "Room messages that were too many to hold for delayed spectators.",
                rooms.delayed_messages_dropped,
            ),
            ("messages_ignored_total", "Messages that reached nobody.", self.messages_ignored),
            ("desyncs_total", "Desyncs found.", rooms.desyncs),
            ("peers_expelled_total", "Peers refused a place or expelled.", rooms.peers_expelled),
            ("recordings_saved_total", "Replays completed.", self.recordings_saved),
            (
                "recordings_failed_total",
                "Replays that could not be written.",
                self.recordings_failed,
            ),
        ])
    }
}

fn ends(rooms: &LockstepStats) -> [(&'static str, u64); 7] {
    use MatchEnd::*;
    [Agreed, Disputed, Finished, EndedByHost, Abandoned, HistoryFull, ShutDown]
        .map(|cause| (names::end(Some(cause)), rooms.ended_by(cause)))
}

/// The library has done the counting, so there are no samples to give to a `prometheus::Histogram`.
fn histogram(
    (name, help): (&str, &str),
    bounds_us: &[u32],
    counts: &[u64],
    total_us: u64,
) -> MetricFamily {
    let buckets = bounds_us.iter().enumerate().map(|(index, &bound_us)| {
        let mut bucket = Bucket::default();
        bucket.set_upper_bound(f64::from(bound_us) / 1e6);
        bucket.set_cumulative_count(counts[..=index].iter().sum());
        bucket
    });
    let mut histogram = Histogram::default();
    histogram.set_bucket(buckets.collect());
    histogram.set_sample_count(counts.iter().sum());
    histogram.set_sample_sum(total_us as f64 / 1e6);
    let mut metric = Metric::default();
    metric.set_histogram(histogram);

    let mut family = MetricFamily::default();
    family.set_name(name.to_owned());
    family.set_help(help.to_owned());
    family.set_field_type(MetricType::HISTOGRAM);
    family.set_metric(vec![metric]);
    family
}
