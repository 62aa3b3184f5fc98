//! Hawser's own wire, as pure protocol code. `docs/native-wire.md` is its specification.
//!
//! [`NativeWire`] routes datagrams to a `Connection` for each peer. A connection turns messages
//! into frames (`outgoing`), frames into sealed packets (`session`), and frames back into messages
//! (`incoming`). `handshake` makes the session.

mod clock;
pub mod codec;
mod connection;
mod connections;
pub mod crypto;
pub mod erasure;
pub mod frame;
pub mod handshake;
mod incoming;
mod listener;
mod outgoing;
pub mod packet;
mod prefetch;
mod race;
pub(crate) mod record;
mod session;
pub mod token;
mod wire;

pub use connection::Sending;
pub use session::SAFE_RELAYED_SIZE;
pub use wire::{NativeWire, Recipient};
