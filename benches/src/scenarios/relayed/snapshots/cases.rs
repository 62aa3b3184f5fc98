//! The traffic, the link and Hawser's targets in each of S1 to S7.

use std::time::Duration;

use hawser::LinkConfig;

use crate::peers::Peer;
use crate::scenarios::Scenario;
use crate::scenarios::loss::Loss;
use crate::scenarios::relayed::DELAY;
use crate::scenarios::relayed::feed::Frames;

/// Each way, in S4 to S7.
pub const SHORT_DELAY: Duration = Duration::from_millis(20);
pub const NARROW_BITS_PER_SECOND: u64 = 1_000_000;
const QUEUE: Duration = Duration::from_millis(100);
const STALL: Duration = Duration::from_secs(3);
/// How long the link works before the first stall, and after each, at least.
pub const RECOVERY: Duration = Duration::from_secs(4);
/// Each seed's stalls come this much later, so that they meet the frames at another phase.
const STALL_STEP: Duration = Duration::from_millis(23);

const ALL: &[Peer] =
    &[Peer::Hawser, Peer::Enet, Peer::Kcp, Peer::Quinn, Peer::Renet, Peer::BareUdp];
const UNRELIABLE: &[Peer] = &[Peer::Hawser, Peer::Enet, Peer::Quinn, Peer::Renet, Peer::BareUdp];

#[derive(Clone, Copy)]
pub enum Kind {
    /// The link has room for everything.
    Lossy {
        percent: u8,
        least_share: Option<f64>,
        most_bytes: f64,
    },
    /// It has not. A policer's bucket is in bytes.
    Narrow {
        policer: Option<usize>,
        least_share: Option<f64>,
        most_age_ms: f64,
    },
    Stalling {
        most_lag_ms: f64,
    },
}

pub struct Case {
    pub scenario: Scenario,
    pub id: &'static str,
    pub title: &'static str,
    pub frames: Frames,
    pub kind: Kind,
}

pub const CASES: [Case; 7] = [
    Case {
        scenario: Scenario::S1,
        id: "S1",
        title: "3 kB at 30 Hz, 5% loss",
        frames: Frames::snapshots(30, 3000),
        kind: Kind::Lossy { percent: 5, least_share: Some(97.0), most_bytes: 1.5 },
    },
    Case {
        scenario: Scenario::S2,
        id: "S2",
        title: "20 kB at 30 Hz, 5% loss",
        frames: Frames::snapshots(30, 20_000),
        kind: Kind::Lossy { percent: 5, least_share: Some(97.0), most_bytes: 1.35 },
    },
    Case {
        scenario: Scenario::S3,
        id: "S3",
        title: "3 kB at 30 Hz, no loss",
        frames: Frames::snapshots(30, 3000),
        kind: Kind::Lossy { percent: 0, least_share: None, most_bytes: 1.1 },
    },
    Case {
        scenario: Scenario::S4,
        id: "S4",
        title: "3 kB at 60 Hz into 1 Mbit/s with a queue",
        frames: Frames::snapshots(60, 3000),
        kind: Kind::Narrow { policer: None, least_share: Some(80.0), most_age_ms: 150.0 },
    },
    Case {
        scenario: Scenario::S5,
        id: "S5",
        title: "3 kB at 60 Hz into a policer of 1 Mbit/s",
        frames: Frames::snapshots(60, 3000),
        kind: Kind::Narrow { policer: Some(20_000), least_share: Some(80.0), most_age_ms: 150.0 },
    },
    Case {
        scenario: Scenario::S6,
        id: "S6",
        title: "60 × 100 B at 30 Hz into 1 Mbit/s",
        frames: Frames { rate_hz: 30, messages: 60, message_size: 100 },
        kind: Kind::Narrow { policer: None, least_share: None, most_age_ms: 180.0 },
    },
    Case {
        scenario: Scenario::S7,
        id: "S7",
        title: "1 kB at 60 Hz, stalls of 3 s",
        frames: Frames::snapshots(60, 1000),
        kind: Kind::Stalling { most_lag_ms: 300.0 },
    },
];

impl Kind {
    pub fn peers(self) -> &'static [Peer] {
        if matches!(self, Self::Lossy { .. }) { ALL } else { UNRELIABLE }
    }

    /// How many connections each entrant has in a round.
    pub fn copies(self) -> u32 {
        if matches!(self, Self::Stalling { .. }) { 4 } else { 1 }
    }

    pub fn link(self, seed: u32) -> LinkConfig {
        let mut link = Loss::Percent(0).link(SHORT_DELAY, seed.into());
        match self {
            Self::Lossy { percent, .. } => link = Loss::Percent(percent).link(DELAY, seed.into()),
            Self::Narrow { policer, .. } => {
                link.bits_per_second = Some(NARROW_BITS_PER_SECOND);
                (link.queue, link.policer) = (QUEUE, policer);
            }
            Self::Stalling { .. } => {
                link.stall_length = STALL;
                link.stall_interval = RECOVERY + STALL + STALL_STEP * seed;
            }
        }
        link
    }
}
