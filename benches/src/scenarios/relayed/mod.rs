//! A, D, G and S: pairs of endpoints on real sockets, with a bad link between them.

mod bulk;
pub mod cellular;
mod driver;
mod feed;
pub mod latency;
mod relay;
pub mod snapshots;
pub mod transfer;
mod trial;

use std::time::Duration;

use crate::peers::Peer;

const ENTRANTS: &[Peer] = &[Peer::Hawser, Peer::Enet, Peer::Kcp, Peer::Quinn, Peer::Renet];
/// Each way, in A and D.
pub const DELAY: Duration = Duration::from_millis(50);
