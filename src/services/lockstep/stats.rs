//! A host's figures.

use std::time::Duration;

use super::info::MatchEnd;
use crate::base::stats::micros;

/// The figures of a lockstep host. Counters run from the making of the endpoint.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
#[non_exhaustive]
pub struct LockstepStats {
    /// Rooms in any state.
    pub rooms: u32,
    /// Rooms whose match is under way.
    pub running_matches: u32,
    /// Connected players.
    pub players: u32,
    /// Connected spectators.
    pub spectators: u32,
    /// The bytes of all rooms' histories.
    pub history_bytes: u64,
    /// Matches started.
    pub matches_started: u64,
    /// Frames closed.
    pub frames: u64,
    /// Inputs put into frames.
    pub inputs: u64,
    /// Inputs discarded for being late.
    pub inputs_dropped: u64,
    /// Desyncs found.
    pub desyncs: u64,
    /// Peers refused a place, or disconnected for what they sent.
    pub peers_expelled: u64,
    /// The sum of how late frames were closed, in microseconds.
    pub tick_lateness_total_us: u64,
    /// Frames by how late they were closed: up to 0.5, 1, 2, 5, 10, 20 and 50 ms, and more. Each is
    /// counted once.
    pub tick_lateness: [u64; 8],
    /// Matches ended, by their cause's number less one.
    pub matches_ended: [u64; 8],
    /// Messages that players have sent within their rooms.
    pub room_messages: u64,
    /// The sum of `round_trips`, in microseconds.
    pub round_trip_total_us: u64,
    /// Each player's round trip, once in 64 frames: up to 10, 25, 50, 75, 100, 150 and 250 ms, and
    /// more. Each is counted once.
    pub round_trips: [u64; 8],
    /// How many more rooms it would open. Those that its lobby has promised count as open.
    pub free_rooms: u64,
    /// Room messages that reached only the players, because too many were held for delayed spectators.
    pub delayed_messages_dropped: u64,
}

impl LockstepStats {
    /// The upper bounds of all but the last of `tick_lateness`, in microseconds.
    pub const TICK_LATENESS_BOUNDS_US: [u32; 7] = [500, 1000, 2000, 5000, 10_000, 20_000, 50_000];

    /// The upper bounds of all but the last of `round_trips`, in microseconds.
    pub const ROUND_TRIP_BOUNDS_US: [u32; 7] =
        [10_000, 25_000, 50_000, 75_000, 100_000, 150_000, 250_000];

    /// How many matches have ended for this cause.
    pub fn ended_by(&self, cause: MatchEnd) -> u64 {
        self.matches_ended[cause as usize - 1]
    }

    pub(super) fn count_round_trip(&mut self, rtt: Duration) {
        let rtt = micros(rtt);
        self.round_trip_total_us += u64::from(rtt);
        self.round_trips[Self::ROUND_TRIP_BOUNDS_US.partition_point(|&bound| bound < rtt)] += 1;
    }

    pub(super) fn count_frame(&mut self, lateness: Duration) {
        let lateness = micros(lateness);
        self.frames += 1;
        self.tick_lateness_total_us += u64::from(lateness);
        self.tick_lateness
            [Self::TICK_LATENESS_BOUNDS_US.partition_point(|&bound| bound < lateness)] += 1;
    }
}
