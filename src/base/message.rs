//! How a message is addressed.

use super::peer::PeerId;

/// The number of channels on a native connection.
pub const CHANNELS: usize = 32;

/// What is promised about a message's arrival.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Delivery {
    /// The wire's usual mode: reliable and ordered on the native wire and TCP, else unreliable.
    #[default]
    Default = 0,
    /// Exactly once, in the order sent on its channel.
    ReliableOrdered = 1,
    /// Exactly once, as soon as it is whole.
    ReliableUnordered = 2,
    /// At most once, in any order.
    Unreliable = 3,
    /// At most once, and never after a newer sequenced message on its channel.
    UnreliableSequenced = 4,
}

impl Delivery {
    pub(crate) fn is_reliable(self) -> bool {
        matches!(self, Self::ReliableOrdered | Self::ReliableUnordered)
    }
}

/// Where a message goes and how. Start from [`Message::to`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Message {
    /// The receiver.
    pub peer: PeerId,
    /// A label for the game's own routing.
    pub service: u16,
    /// A label for the game's own routing.
    pub msg_id: u16,
    /// A label for the game's own routing.
    pub tag: u32,
    /// Below [`CHANNELS`]. Channels do not hold each other up.
    pub channel: u8,
    /// What is promised about its arrival.
    pub delivery: Delivery,
    /// If not zero, exactly one `Delivered` or `Lost` event will carry this value.
    pub receipt: u32,
    /// See [`Message::greeting`].
    pub is_greeting: bool,
}

impl Message {
    /// A message on channel 0 with the wire's default delivery.
    pub fn to(peer: PeerId) -> Self {
        Self { peer, ..Self::default() }
    }

    /// Tells apart, in 0 to 63, the reliable and the unreliable traffic of each channel.
    pub(crate) fn lane(&self) -> u8 {
        self.channel * 2 + u8::from(self.delivery.is_reliable())
    }

    /// Sets the channel.
    #[must_use]
    pub fn channel(self, channel: u8) -> Self {
        Self { channel, ..self }
    }

    /// Sets the delivery mode.
    #[must_use]
    pub fn delivery(self, delivery: Delivery) -> Self {
        Self { delivery, ..self }
    }

    /// Sets the three labels.
    #[must_use]
    pub fn labels(self, service: u16, msg_id: u16, tag: u32) -> Self {
        Self { service, msg_id, tag, ..self }
    }

    /// Asks for a receipt.
    #[must_use]
    pub fn receipt(self, receipt: u32) -> Self {
        Self { receipt, ..self }
    }

    /// Makes it pass the messages that [wait for a greeting](crate::Endpoint::set_greeting). It is
    /// lost if its client is between connections.
    #[must_use]
    pub fn greeting(self) -> Self {
        Self { is_greeting: true, ..self }
    }
}
