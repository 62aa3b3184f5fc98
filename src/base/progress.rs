//! How far a large reliable message has got.

use super::message::Delivery;

/// How far a large reliable message has got, for a loading bar.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// The bytes from the body's start that have arrived with no gap, as far as this end knows.
    pub done: u32,
    /// The size of the body.
    pub total: u32,
    /// The message's label.
    pub service: u16,
    /// The message's label.
    pub msg_id: u16,
    /// The message's label.
    pub tag: u32,
    /// Which of the reliable modes it travels in.
    pub delivery: Delivery,
}

impl Progress {
    /// Smaller messages have no progress, so that they do not disturb a bar on their channel.
    pub const MIN_SIZE: u32 = 4096;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Sending,
    Receiving,
}
