//! Reaching a host through a relay. `docs/relay-protocol.md` is the specification.
//!
//! The host and each guest have a *leg*: a native connection of their own to the relay. The game's
//! connection runs from end to end, and each of its packets rides in a frame of each leg. A guest's way
//! to its host is a *circuit*.

mod allowance;
mod bundle;
mod carrier;
mod guesses;
mod meter;
mod registration;
mod room;
mod secrets;
mod server;

use std::net::{Ipv6Addr, SocketAddr};

pub use carrier::RelayCarrier;
pub use server::{Relay, RelayStats};

pub mod schema {
    include!("../../../proto/generated/hawser.relay.rs");
}

/// What a leg asks for in its handshake.
pub const SERVICE: u32 = 2;
/// The most that a leg adds to a large packet. With the default size, that fills what every IPv6 path carries.
pub const OVERHEAD: u32 = 32;
/// A leg's own messages are few and small.
pub const MAX_MESSAGE_SIZE: u32 = 256;

/// What goes before a guest's packet on its host's leg: the circuit's number, and a pseudonym for the
/// guest's origin. A host's packet has only the number before it.
#[derive(Clone, Copy)]
struct Label([u8; 6]);

impl Label {
    fn new(circuit: u16, [a, b, c, d]: [u8; 4]) -> Self {
        let [low, high] = circuit.to_le_bytes();
        Self([low, high, a, b, c, d])
    }

    fn circuit(self) -> u16 {
        u16::from_le_bytes([self.0[0], self.0[1]])
    }

    fn origin(self) -> [u8; 4] {
        let [_, _, origin @ ..] = self.0;
        origin
    }

    /// A made-up private address. Each origin has its own /48, so limits and bans by address work. Like
    /// any private one, it may take all of a host's places: a party often shares one router.
    fn address(self) -> SocketAddr {
        let [a, b, c, d] = self.origin();
        let [high, low] = [[a, b], [c, d]].map(u16::from_be_bytes);
        SocketAddr::new(Ipv6Addr::new(0xfd68, high, low, 0, 0, 0, 0, 1).into(), self.circuit())
    }
}
