//! Each kind of wire: how it is made, and which requests it can honour.

use crate::base::config::{Config, WireKind};
use crate::base::error::Error;
use crate::base::key::{Entropy, SecretKey};
use crate::base::message::{CHANNELS, Delivery, Message};
use crate::base::peer::ConnectOptions;
use crate::base::wire::Wire;
use crate::native::NativeWire;
use crate::native::token::Envelope;

pub fn make(config: &Config, identity: SecretKey, entropy: Box<dyn Entropy>) -> Box<dyn Wire> {
    match config.wire {
        WireKind::Native => Box::new(NativeWire::new(identity, entropy)),
    }
}

/// The message with its default delivery spelled out, if the wire can keep its promises.
#[inline]
pub fn check_message(config: &Config, message: &Message) -> Result<Message, Error> {
    Error::check_range("channel", usize::from(message.channel), 0..=CHANNELS - 1)?;
    let delivery = match (config.wire, message.delivery) {
        (WireKind::Native, Delivery::Default) => Delivery::ReliableOrdered,
        (WireKind::Native, chosen) => chosen,
    };
    Ok(message.delivery(delivery))
}

pub fn check_options(options: &ConnectOptions) -> Result<(), Error> {
    Error::check_size("connect payload", options.payload.len(), ConnectOptions::MAX_PAYLOAD_SIZE)?;
    options.token.as_deref().map(Envelope::parse).transpose().map(drop)
}
