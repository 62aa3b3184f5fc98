//! The settings of the wires that existing clients speak. The defaults are those clients' own.

use std::time::Duration;

use super::{Config, HOUR};
use crate::base::error::Error;
use crate::base::time::millis;

/// Settings of the ack wire.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct AckConfig {
    /// The message id of our heartbeats.
    pub heartbeat_msg_id: u16,
    /// The message id of the other end's heartbeats, which the game does not see.
    pub peer_heartbeat_msg_id: u16,
    /// Whether heartbeats are sent from the start. They carry the acks on a quiet link.
    pub heartbeats: bool,
    /// A heartbeat goes out after this long with nothing sent.
    pub heartbeat_interval: Duration,
    /// The same while the link is bad.
    pub slow_heartbeat_interval: Duration,
    /// How often a sweep runs, and how old an unacknowledged packet must be for it to be lost.
    pub loss_timeout: Duration,
    /// How often a reliable message is sent again before it is reported lost.
    pub max_resends: u32,
    /// The connection ends above this round trip.
    pub max_rtt: Duration,
    /// If set, the connection ends above this share of lost packets.
    pub max_loss: Option<f64>,
    /// The link is bad above this round trip.
    pub bad_rtt: Duration,
    /// The link is bad above this share of lost packets.
    pub bad_loss: f64,
    /// A server follows a player to a new address once the old one has been quiet for this long.
    pub address_hold: Duration,
}

impl Default for AckConfig {
    fn default() -> Self {
        Self {
            heartbeat_msg_id: u16::MAX,
            peer_heartbeat_msg_id: u16::MAX,
            heartbeats: true,
            heartbeat_interval: millis(66),
            slow_heartbeat_interval: millis(66),
            loss_timeout: millis(198),
            max_resends: 10,
            max_rtt: millis(396),
            max_loss: None,
            bad_rtt: millis(250),
            bad_loss: 0.2,
            address_hold: millis(100),
        }
    }
}

/// How a client of the datagram wire watches its server.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PingConfig {
    /// It pings after this long with nothing received, and again at this interval. With `None`
    /// there are no pings at either end, and the single byte 0 is the game's like any other.
    pub interval: Option<Duration>,
    /// The server is unavailable once a ping has gone unanswered for this long.
    pub timeout: Duration,
}

impl Default for PingConfig {
    fn default() -> Self {
        Self { interval: Some(millis(4000)), timeout: millis(4000) }
    }
}

pub(super) fn validate(Config { ack, ping, .. }: &Config) -> Result<(), Error> {
    for (name, span) in [
        ("heartbeat_interval", ack.heartbeat_interval),
        ("slow_heartbeat_interval", ack.slow_heartbeat_interval),
        ("loss_timeout", ack.loss_timeout),
        ("max_rtt", ack.max_rtt),
        ("bad_rtt", ack.bad_rtt),
        ("address_hold", ack.address_hold),
        ("ping_interval", ping.interval.unwrap_or(HOUR)),
        ("ping_timeout", ping.timeout),
    ] {
        Error::check_range(name, span, millis(1)..=HOUR)?;
    }
    Error::check_range("max_resends", ack.max_resends, 0..=1000)?;
    Error::check_share("max_loss", ack.max_loss.unwrap_or(0.0))?;
    Error::check_share("bad_loss", ack.bad_loss)
}
