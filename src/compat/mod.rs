//! The wires that existing Unity clients speak, as pure protocol code. `docs/existing-wires.md`
//! gives their bytes. None of them is encrypted or authenticated.
//!
//! The three UDP wires are dialects of one [`UdpWire`], which keeps their peers.

mod ack;
mod command;
mod datagram;
mod tcp;
mod udp;

pub use ack::Ack;
pub use command::CommandUdp;
pub use datagram::{Datagram, PING};
pub use tcp::TcpWire;
pub use udp::UdpWire;
