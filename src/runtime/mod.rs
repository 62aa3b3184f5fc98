//! Threads, clocks and sockets: everything that the protocols leave out.
//!
//! Callers use an [`Endpoint`], which puts commands into the `Outbox` and takes events from the
//! `Inbox`. The `Driver` does one turn of work between those two, a wire and a `Platform`. It is turned
//! by the I/O thread or, on a threadless endpoint, by the callers.

mod accounting;
mod conditioner;
mod driver;
mod endpoint;
pub mod fork;
mod inbox;
mod io_thread;
pub mod keys;
mod listening;
#[cfg(all(test, hawser_loom))]
#[path = "../../tests/harness/model/mod.rs"]
mod model;
pub mod outbox;
pub mod platform;
mod reconnect;
mod recorder;
pub mod resolver;
pub mod seam;
mod shared;
pub mod sleeper;
mod socket;
mod streams;
mod sync;
pub mod system;
mod wires;

pub use endpoint::Endpoint;
