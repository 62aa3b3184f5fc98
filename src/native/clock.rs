//! A server stamps a packet with its clock now and then, and its client estimates that clock.

use std::time::Duration;

use super::frame;
use super::session::Draft;
use crate::base::time::{Time, millis};

/// The first packets are all stamped, so that a client has an estimate once it is connected.
const EAGER_STAMPS: u8 = 32;
const STAMP_INTERVAL: Duration = millis(1000);
/// Half of how long a stamp is believed. Crystals drift apart by well under a millisecond in it.
const PERIOD: Duration = millis(5000);

#[derive(Debug)]
pub enum Clock {
    Server {
        stamps: u8,
        stamp_at: Time,
    },
    /// The server's clock less ours in microseconds, from the least delayed stamp of this period
    /// and of the one before.
    Client {
        offsets: [Option<i64>; 2],
        period_ends_at: Time,
        /// They came by another path, and serve only until the next stamp.
        are_outdated: bool,
    },
}

impl Clock {
    pub const SERVER: Self = Self::Server { stamps: 0, stamp_at: Time::START };
    pub const CLIENT: Self =
        Self::Client { offsets: [None; 2], period_ends_at: Time::START, are_outdated: false };

    pub fn write(&mut self, now: Time, draft: &mut Draft<'_>) {
        if let Self::Server { stamps, stamp_at } = self
            && (*stamps < EAGER_STAMPS || now >= *stamp_at)
        {
            (*stamps, *stamp_at) = (stamps.saturating_add(1), now + STAMP_INTERVAL);
            frame::write_clock(&mut draft.writer, micros(now) as u64);
        }
    }

    pub fn handle_moved(&mut self) {
        match self {
            Self::Server { stamps, .. } => *stamps = 0,
            Self::Client { are_outdated, .. } => *are_outdated = true,
        }
    }

    pub fn handle_stamp(&mut self, now: Time, stamp: u64) {
        let Self::Client { offsets, period_ends_at, are_outdated } = self else { return };
        if std::mem::take(are_outdated) {
            *offsets = [None; 2];
        }
        if now >= *period_ends_at {
            (*offsets, *period_ends_at) = ([None, offsets[0]], now + PERIOD);
        }
        offsets[0] = offsets[0].max(Some(stamp as i64 - micros(now)));
    }

    /// The quickest stamp is taken to have needed half of the quickest round trip.
    pub fn estimate(&self, now: Time, min_rtt: Duration) -> Option<Time> {
        let Self::Client { offsets, .. } = self else { return None };
        let stamped = (micros(now) + offsets[0].max(offsets[1])?).max(0);
        Some(Time::START + Duration::from_micros(stamped as u64) + min_rtt / 2)
    }
}

fn micros(time: Time) -> i64 {
    (time.as_nanos() / 1000) as i64
}
