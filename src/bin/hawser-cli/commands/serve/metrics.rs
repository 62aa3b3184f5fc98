//! The figures of the rooms and their replays.

use anyhow::Result;
use hawser::Endpoint;
use hawser::lockstep::LockstepStats;
use prometheus::proto::{Bucket, Histogram, Metric, MetricFamily, MetricType};

use crate::server::Tally;
use crate::server::metrics::Report;

#[derive(Clone, Copy, Default)]
pub struct Recordings {
    pub saved: u64,
    pub failed: u64,
}

impl Tally for Recordings {
    type Measured = LockstepStats;

    fn measure(endpoint: &Endpoint) -> Result<LockstepStats> {
        Ok(endpoint.lockstep_stats()?)
    }

    fn frames(endpoint: &Endpoint) -> Result<Option<u64>> {
        Self::measure(endpoint).map(|rooms| (rooms.running_matches > 0).then_some(rooms.frames))
    }

    fn report(&self, rooms: &LockstepStats, report: &mut Report) -> prometheus::Result<()> {
        report.others.push(tick_lateness(rooms));
        report.add_gauges(&[
            ("rooms", "Rooms in any state.", rooms.rooms.into()),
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
            ("desyncs_total", "Desyncs found.", rooms.desyncs),
            ("peers_expelled_total", "Peers refused a place or expelled.", rooms.peers_expelled),
            ("recordings_saved_total", "Replays completed.", self.saved),
            ("recordings_failed_total", "Replays that could not be written.", self.failed),
        ])
    }
}

/// The library has done the counting, so there are no samples to give to a `prometheus::Histogram`.
fn tick_lateness(rooms: &LockstepStats) -> MetricFamily {
    let bounds = LockstepStats::TICK_LATENESS_BOUNDS_US.into_iter().enumerate();
    let buckets = bounds.map(|(index, bound_us)| {
        let mut bucket = Bucket::default();
        bucket.set_upper_bound(f64::from(bound_us) / 1e6);
        bucket.set_cumulative_count(rooms.tick_lateness[..=index].iter().sum());
        bucket
    });
    let mut histogram = Histogram::default();
    histogram.set_bucket(buckets.collect());
    histogram.set_sample_count(rooms.tick_lateness.iter().sum());
    histogram.set_sample_sum(rooms.tick_lateness_total_us as f64 / 1e6);
    let mut metric = Metric::default();
    metric.set_histogram(histogram);

    let mut family = MetricFamily::default();
    family.set_name("hawser_tick_lateness_seconds".to_owned());
    family.set_help("How late frames were closed.".to_owned());
    family.set_field_type(MetricType::HISTOGRAM);
    family.set_metric(vec![metric]);
    family
}
