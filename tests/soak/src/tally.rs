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
    OnlyWebSocket: "  forced to WebSocket",
    Firewalled: "  without UDP from the start",
    Disconnects: "  disconnected",
    SentAway: "  disconnected by the server",
    Kicks: "  kicked",
    Destroys: "  destroyed",
    Blackouts: "  cut off for good",
    AcceptedAtOnce: "requests accepted at once",
    AcceptedLate: "  accepted late",
    Refused: "  refused",
    Ignored: "  ignored",
    Broadcasts: "broadcasts",
    LargeBroadcasts: "  of over 250 kB",
    Restarts: "server restarts",
    Moves: "changes of address",
    Firewalls: "changes of firewall",
    FallBacks: "moves to a WebSocket",
    Returns: "  back to UDP",
    BadLinks: "bad links",
    Outages: "outages",
    Narrowings: "narrowed paths",
    SocketErrors: "spells of socket errors",
    Stalls: "stalled games",
    Reliable: "reliable messages",
    ReliableArrived: "  arrived",
    ReliableAbandoned: "  covered by Abandoned",
    ReliableLost: "  reported LOST",
    ReliableCutOff: "  ended with their connection",
    ReliableDeclined: "  unpolled when their end left",
    Abandoned: "reported as abandoned",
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
        self.add_many(wire, 1);
    }

    pub fn add_many(self, wire: WireKind, count: u64) {
        TALLY[self as usize][wire as usize].fetch_add(count, Ordering::Relaxed);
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
pub fn check_most_arrived(wire: WireKind) {
    use Count::{Reliable, ReliableArrived, Unreliable, UnreliableArrived};
    let sent = Reliable.on(wire) + Unreliable.on(wire);
    let arrived = ReliableArrived.on(wire) + UnreliableArrived.on(wire);
    assert!(2 * arrived > sent, "{wire:?}: only {arrived} of {sent} messages arrived");
}

/// Each accepted reliable message has exactly one fate.
pub fn check_balance() {
    use Count::{
        ReliableAbandoned, ReliableArrived, ReliableCutOff, ReliableDeclined, ReliableLost,
    };
    let fates =
        [ReliableArrived, ReliableAbandoned, ReliableLost, ReliableCutOff, ReliableDeclined];
    for wire in WIRES {
        let known: u64 = fates.iter().map(|fate| fate.on(wire)).sum();
        assert_eq!(known, Count::Reliable.on(wire), "{wire:?}: reliable messages are unaccounted");
    }
}

pub fn print() {
    let names = WIRES.map(|wire| format!("{:>11}", format!("{wire:?}")));
    println!("\n{:32}{}{:>11}", "", names.concat(), "All");
    for (index, label) in LABELS.iter().enumerate() {
        let (cells, total) = (row(index), row(index).iter().sum::<u64>());
        println!("{label:32}{}{total:11}", cells.map(|count| format!("{count:11}")).concat());
    }
    println!();
}
