//! The wires that existing Unity clients speak, as pure protocol code. `docs/existing-wires.md`
//! gives their bytes. None of them is encrypted or authenticated.
//!
//! The three UDP wires are dialects of one [`UdpWire`], which keeps their peers.

mod ack;
mod command;
mod datagram;
mod tcp;
mod udp;

use std::net::SocketAddr;

pub use ack::ACK;
pub use command::COMMAND_UDP;
pub use datagram::{DATAGRAM, PING};
pub use tcp::{TcpWire, check_frame};
pub use udp::UdpWire;

use crate::base::reason::Reason;
use crate::base::stats::Stats;
use crate::base::wire::Context;

/// These wires cannot tell a newcomer that there is no room, so that also counts as a drop.
fn count_refusal(cx: &mut Context, stats: &mut Stats, reason: Reason, address: SocketAddr) {
    cx.count_refusal(reason, address);
    stats.dropped_server_full +=
        u64::from(matches!(reason, Reason::ServerFull | Reason::TooManyFromAddress));
}
