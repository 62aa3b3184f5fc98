//! A and D: pairs of endpoints on real sockets, with a bad link between them.

mod bulk;
mod driver;
pub mod latency;
mod relay;
pub mod transfer;
mod trial;

use std::time::Duration;

use crate::peers::Peer;

const ENTRANTS: &[Peer] = &[Peer::Hawser, Peer::Enet, Peer::Kcp, Peer::Quinn, Peer::Renet];
/// Each way.
pub const DELAY: Duration = Duration::from_millis(50);
