//! The shape and pace of the load, which Hawser's bots and the floor's share.

use std::time::Duration;

pub const SEATS: u32 = 10;
/// A match's default.
pub const TICK: Duration = Duration::from_millis(66);
/// Few enough to service in one core, and no fewer than [`SEATS`].
const MAX_SOCKETS: u32 = 20;

/// Bots are numbered room by room and dealt out to the sockets, so that no two of a room share one.
pub fn socket_count(rooms: u32) -> u32 {
    (rooms * SEATS).min(MAX_SOCKETS)
}

pub fn inputs_per_second(rooms: u32) -> f64 {
    f64::from(rooms * SEATS) / TICK.as_secs_f64()
}

/// A count of UDP packets and their payloads.
#[derive(Clone, Copy, Default)]
pub struct PacketCount {
    pub packets: u64,
    pub bytes: u64,
}

impl PacketCount {
    pub fn add(&mut self, packets: u64, bytes: u64) {
        self.packets += packets;
        self.bytes += bytes;
    }

    pub fn since(self, before: Self) -> Self {
        Self { packets: self.packets - before.packets, bytes: self.bytes - before.bytes }
    }
}
