//! How often each thing has happened, on each wire.

use std::sync::atomic::{AtomicU64, Ordering};

use hawser::WireKind;

use crate::wires::WIRES;

macro_rules! counts {
    ($($name:ident: $label:literal,)*) => {
        #[derive(Clone, Copy, Debug)]
        pub enum Count { $($name,)* }

        const LABELS: &[&str] = &[$($label,)*];
    };
}

counts! {
    Visits: "clients",
    Threadless: "  threadless",
    Disconnects: "  disconnected",
    Kicks: "  kicked",
    Destroys: "  destroyed",
    Blackouts: "  cut off for good",
    Restarts: "server restarts",
    Moves: "changes of address",
    BadLinks: "bad links",
    Outages: "outages",
    Narrowings: "narrowed paths",
    SocketErrors: "spells of socket errors",
    Stalls: "stalled games",
    Reliable: "reliable messages",
    ReliableArrived: "  arrived",
    ReliableCutOff: "  ended with their connection",
    Unreliable: "unreliable messages",
    UnreliableArrived: "  arrived",
    Delivered: "DELIVERED receipts",
    Lost: "LOST receipts",
    QueueFull: "sends refused as QUEUE_FULL",
    Frames: "frames compared",
    Inputs: "inputs applied",
}

/// Static and relaxed, so that counting neither grows the heap nor hides a race.
static TALLY: [[AtomicU64; WIRES.len()]; LABELS.len()] =
    [const { [const { AtomicU64::new(0) }; WIRES.len()] }; LABELS.len()];

impl Count {
    pub fn add(self, wire: WireKind) {
        TALLY[self as usize][wire as usize].fetch_add(1, Ordering::Relaxed);
    }

    fn on(self, wire: WireKind) -> u64 {
        TALLY[self as usize][wire as usize].load(Ordering::Relaxed)
    }

    fn total(self) -> u64 {
        row(self as usize).iter().sum()
    }
}

fn row(index: usize) -> [u64; WIRES.len()] {
    WIRES.map(|wire| TALLY[index][wire as usize].load(Ordering::Relaxed))
}

pub fn progress() -> String {
    format!("{} clients, {} reliable messages", Count::Visits.total(), Count::Reliable.total())
}

/// Any one unreliable message may be lost, so only their number shows a wire that has gone quiet.
pub fn check_most_arrived() {
    use Count::{Reliable, ReliableArrived, Unreliable, UnreliableArrived};
    for wire in WIRES {
        let sent = Reliable.on(wire) + Unreliable.on(wire);
        let arrived = ReliableArrived.on(wire) + UnreliableArrived.on(wire);
        assert!(2 * arrived > sent, "{wire:?}: only {arrived} of {sent} messages arrived");
    }
}

pub fn print() {
    let names = WIRES.map(|wire| format!("{:>11}", format!("{wire:?}")));
    println!("\n{:30}{}{:>11}", "", names.concat(), "All");
    for (index, label) in LABELS.iter().enumerate() {
        let (cells, total) = (row(index), row(index).iter().sum::<u64>());
        println!("{label:30}{}{total:11}", cells.map(|count| format!("{count:11}")).concat());
    }
    println!();
}
