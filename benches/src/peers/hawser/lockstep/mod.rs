//! Hawser's frame sync through its C ABI.

mod api;
mod host;
mod players;

pub use host::{Host, Keys};
pub use players::{Frame, Players};
