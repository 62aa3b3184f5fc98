//! Each kind of wire: how it is made, and which requests it can honour.

use crate::base::config::{Config, WireKind};
use crate::base::error::Error;
use crate::base::key::{Entropy, SecretKey};
use crate::base::message::{CHANNELS, Delivery, Message};
use crate::base::peer::ConnectOptions;
use crate::base::wire::Wire;
use crate::compat::{ACK, COMMAND_UDP, DATAGRAM, PING, TcpWire, UdpWire};
use crate::link::LinkConfig;
use crate::lockstep::{self, Lockstep};
use crate::native::NativeWire;
use crate::native::token::Envelope;
use crate::services::Layer;

pub fn make(config: &Config, identity: SecretKey, mut entropy: Box<dyn Entropy>) -> Box<dyn Wire> {
    match config.wire {
        WireKind::Native => Box::new(NativeWire::new(identity, entropy)),
        WireKind::Lockstep => {
            Box::new(Layer::new(NativeWire::new(identity, entropy.split()), Lockstep::new(entropy)))
        }
        WireKind::AckUdp => Box::new(UdpWire::new(&ACK)),
        WireKind::CommandTcp => Box::new(TcpWire::new(&mut *entropy)),
        WireKind::CommandUdp => Box::new(UdpWire::new(&COMMAND_UDP)),
        WireKind::Datagram => Box::new(UdpWire::new(&DATAGRAM)),
    }
}

/// The message with the delivery that it will get, if that keeps every promise it asks for.
#[inline(always)]
pub fn check_message(config: &Config, message: &Message, data: &[u8]) -> Result<Message, Error> {
    let wire = config.wire;
    let last_channel =
        if wire == WireKind::Lockstep { usize::from(lockstep::CHANNEL) } else { CHANNELS } - 1;
    Error::check_range("channel", usize::from(message.channel), 0..=last_channel)?;
    let delivery = match (wire, message.delivery) {
        (WireKind::Native | WireKind::Lockstep, Delivery::Default) | (WireKind::CommandTcp, _) => {
            Delivery::ReliableOrdered
        }
        (WireKind::Native | WireKind::Lockstep, chosen)
        | (WireKind::AckUdp, chosen @ Delivery::ReliableUnordered) => chosen,
        (_, Delivery::Default | Delivery::Unreliable) => Delivery::Unreliable,
        (_, chosen) => return Err(Error::Unsupported(format!("{wire} cannot deliver {chosen:?}"))),
    };
    if message.receipt != 0 && !wire.is_native() && wire != WireKind::AckUdp {
        return Err(Error::Unsupported(format!("{wire} has no acks, so it cannot give a receipt")));
    }
    let is_heartbeat = wire == WireKind::AckUdp && message.msg_id == config.ack.heartbeat_msg_id;
    if is_heartbeat && (delivery.is_reliable() || message.receipt != 0) {
        let text =
            format!("msg_id {} is that of heartbeats, which never reach the game", message.msg_id);
        return Err(Error::InvalidArgument(text));
    }
    if wire == WireKind::Datagram && config.ping.interval.is_some() && data == PING {
        let text = "the single byte 0 is the datagram wire's ping, and would never reach the game";
        return Err(Error::InvalidArgument(text.to_owned()));
    }
    Ok(message.delivery(delivery))
}

pub fn check_options(config: &Config, options: &ConnectOptions) -> Result<(), Error> {
    let ConnectOptions { server_key, token, payload, .. } = options;
    if config.wire == WireKind::Lockstep && !payload.is_empty() {
        return Err(Error::Unsupported(
            "the lockstep wire has its own use for the connect payload".to_owned(),
        ));
    }
    if !config.wire.is_native() && (server_key.is_some() || token.is_some() || !payload.is_empty())
    {
        return Err(Error::Unsupported(format!(
            "{} has no handshake for a key, a token or a payload",
            config.wire
        )));
    }
    Error::check_size("connect payload", payload.len(), ConnectOptions::MAX_PAYLOAD_SIZE)?;
    token.as_deref().map(Envelope::parse).transpose().map(drop)
}

pub fn check_link(config: &Config, link: &LinkConfig) -> Result<(), Error> {
    if config.wire == WireKind::CommandTcp {
        return Err(Error::Unsupported(
            "the link simulator works on datagrams, not on TCP".to_owned(),
        ));
    }
    link.validate()
}
