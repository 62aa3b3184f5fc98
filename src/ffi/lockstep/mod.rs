//! Frame sync.

mod client;
mod events;
mod host;
mod lobby;
mod settings;

pub use client::*;
pub use events::*;
pub use host::*;
pub use lobby::*;
pub use settings::*;
