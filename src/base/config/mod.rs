//! An endpoint's settings.

mod compat;
mod framing;
mod lockstep;
mod reconnect;
mod relay;

use std::time::Duration;

pub use compat::{AckConfig, PingConfig};
pub use framing::{ByteOrder, Framing, LengthField};
pub use lockstep::LockstepConfig;
pub use reconnect::ReconnectConfig;
pub use relay::RelayConfig;

use super::error::Error;
use super::key::SecretKey;
use super::message::{CHANNELS, Delivery};
use super::time::millis;

const KIB: u32 = 1 << 10;
const MIB: u32 = 1 << 20;
const MAX_UDP_PAYLOAD: u32 = 65_507;
const MIN_SEND_RATE: u32 = 1000;
const HOUR: Duration = Duration::from_secs(3600);

/// The protocol that an endpoint speaks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum WireKind {
    /// Hawser's own encrypted wire.
    #[default]
    Native = 0,
    /// UDP with a 14-byte ack header. Neither encrypted nor authenticated.
    AckUdp = 1,
    /// Length-prefixed commands over TCP. Neither encrypted nor authenticated.
    CommandTcp = 2,
    /// One command in each datagram. Neither encrypted nor authenticated.
    CommandUdp = 3,
    /// Plain datagrams with a ping. Neither encrypted nor authenticated.
    Datagram = 4,
    /// The native wire with [frame sync](crate::lockstep) on top.
    Lockstep = 5,
    /// A TCP stream with the game's own [`Framing`]. Neither encrypted nor authenticated.
    Stream = 6,
}

impl WireKind {
    /// Whether its packets are those of the native wire.
    pub(crate) fn is_native(self) -> bool {
        matches!(self, Self::Native | Self::Lockstep)
    }

    pub(crate) fn is_tcp(self) -> bool {
        matches!(self, Self::CommandTcp | Self::Stream)
    }

    pub(crate) fn default_delivery(self) -> Delivery {
        let is_reliable = self.is_native() || self.is_tcp();
        if is_reliable { Delivery::ReliableOrdered } else { Delivery::Unreliable }
    }

    /// What the wire puts before a body in each packet. The others split bodies instead.
    fn header_size(self) -> Option<u32> {
        match self {
            Self::Native | Self::Lockstep | Self::Stream => None,
            Self::AckUdp => Some(14),
            Self::CommandTcp => Some(10),
            Self::CommandUdp => Some(8),
            Self::Datagram => Some(0),
        }
    }

    fn packet_sizes(self) -> std::ops::RangeInclusive<u32> {
        match self {
            Self::Native | Self::Lockstep => Config::MIN_PACKET_SIZE..=8952,
            Self::CommandTcp => 32..=u16::MAX.into(),
            _ => 32..=MAX_UDP_PAYLOAD,
        }
    }
}

impl std::fmt::Display for WireKind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Native => "the native wire",
            Self::Lockstep => "the lockstep wire",
            Self::AckUdp => "the ack wire",
            Self::CommandTcp => "the command wire over TCP",
            Self::CommandUdp => "the command wire over UDP",
            Self::Datagram => "the datagram wire",
            Self::Stream => "the stream wire",
        })
    }
}

/// What seals the native wire's packets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cipher {
    /// AES-256-GCM if both ends have it in hardware, else ChaCha20-Poly1305.
    #[default]
    Auto = 0,
    /// Always ChaCha20-Poly1305.
    ChaCha20Poly1305 = 1,
}

/// Whether the native wire spends bytes to hide loss. It repeats small reliable messages, and adds
/// repair packets to unreliable messages of several packets. Each end decides for what it sends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Redundancy {
    /// Copies and repair in step with the measured loss, and none on a clean link.
    #[default]
    Auto = 0,
    /// Never. A reliable message is sent again once its loss is noticed, and an unreliable one is lost
    /// with any of its packets.
    Off = 1,
    /// As `Auto`, but two copies and some repair even on a clean link, to cover the first loss too.
    Always = 2,
}

/// Which [carriers](crate::Carrier) the native wire uses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum CarrierChoice {
    /// A server listens on both, on one port number. A client uses UDP whenever that works, and a
    /// WebSocket while it does not.
    #[default]
    Auto = 0,
    /// UDP only.
    Udp = 1,
    /// A WebSocket only.
    WebSocket = 2,
    /// As `Auto`, but a client uses a WebSocket if it can, and changes carrier only if its own fails.
    WebSocketFirst = 3,
}

/// An endpoint's settings. Start from [`Config::new`] and change fields. Sizes are in bytes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Config {
    /// The protocol to speak.
    pub wire: WireKind,
    /// Start no thread, and do the I/O inside `poll`, `flush` and `wait`.
    pub threadless: bool,
    /// The player's id, which a client tells the server.
    pub uuid: u32,
    /// The server raises a `ConnectRequest` for each newcomer, and admits only those that the game
    /// accepts.
    pub requires_approval: bool,
    /// How long a request may go unanswered before it is refused. Keep it under the clients'
    /// `connect_timeout`.
    pub approval_timeout: Duration,
    /// A client of the native wire may connect to a public address with neither the server's key nor
    /// a token. Anyone on the path can then pose as the server.
    pub allow_unverified_server: bool,
    /// A connection through a relay moves to a direct path if it finds one, and if both ends have this
    /// set. That shows each player's IP address to the other.
    pub allow_direct_paths: bool,
    /// Which carriers the native wire uses.
    pub carrier: CarrierChoice,
    /// The web origins, such as `https://play.example.com`, whose pages may connect from a local
    /// address. `*` allows all. Pages that are themselves local need no entry.
    pub allowed_origins: Vec<String>,
    /// The reverse proxies whose `X-Forwarded-For` gives a WebSocket's real address: IP addresses,
    /// ranges such as `10.0.0.0/8`, or `localhost`.
    pub trusted_proxies: Vec<String>,

    /// The most connections at once.
    pub max_peers: u32,
    /// The most clients from one IPv4 address or IPv6 /64, or 0 for no limit. A /56 may have twice and
    /// a /48 four times as many, and no public origin more than three quarters of `max_peers`. Those
    /// from 127.0.0.1 and ::1 are not counted.
    pub max_peers_per_address: u32,
    /// The largest reliable message, sent or received.
    pub max_reliable_size: u32,
    /// The largest unreliable message, sent or received.
    pub max_unreliable_size: u32,
    /// The largest packet to send, without IP and UDP or TCP headers.
    pub max_packet_size: u32,
    /// How much may wait for one peer, unsent or unacknowledged. When it is full, a channel that holds
    /// less than a 32nd of it can still send.
    pub send_queue_size: u32,
    /// How much from one peer may wait to be polled.
    pub receive_queue_size: u32,
    /// How much all peers may hold together. Near it, large sends are refused and senders held back.
    pub memory_limit: u64,
    /// The most bytes a second to send to each peer, from 1,000 up, or 0 for no cap. Every packet with
    /// message data counts whole, without IP and UDP or TCP headers. Other packets, such as bare acks,
    /// neither count nor wait. Only the native and the lockstep wire have caps.
    pub max_send_rate: u32,
    /// The same for all peers together. Those that want more than there is get equal shares.
    pub max_total_send_rate: u32,
    /// How long a peer may be silent on the native wire, or acknowledge nothing on the ack wire, whose
    /// server then waits up to 9 s more. Over TCP, how long a client that has sent nothing is safe
    /// from losing its place to a newcomer of a full server.
    pub timeout: Duration,
    /// How long a connect may take, the name lookup included.
    pub connect_timeout: Duration,
    /// How often a quiet native connection is pinged, unless a quarter of `timeout` is shorter.
    /// Over TCP, the system's keepalive time.
    pub keepalive: Duration,
    /// How long a disconnect, or closing the endpoint, keeps trying to deliver what was accepted.
    pub disconnect_timeout: Duration,
    /// How long closing the endpoint waits for a peer that confirms nothing. With zero it waits for none.
    pub linger: Duration,
    /// How long an unreliable message may wait for a congested link before it is dropped.
    pub unreliable_expiry: Duration,
    /// How a message travels that chooses no delivery. `Default` leaves that to the wire: reliable
    /// and ordered on the native wire and over TCP, and unreliable on the rest.
    pub default_delivery: Delivery,
    /// Busy channels share the link in proportion to their priority plus one.
    pub channel_priorities: [u8; CHANNELS],
    /// Whether to send copies and repair packets, which hide loss.
    pub redundancy: Redundancy,
    /// What seals packets.
    pub cipher: Cipher,
    /// The server's identity. Without one, the endpoint makes a new one.
    pub secret_key: Option<SecretKey>,
    /// If set, the server admits only clients with a token sealed by this key.
    pub token_key: Option<SecretKey>,
    /// Tokens must name this number. It tells apart servers that share their keys.
    pub server_id: u64,
    /// A connection with a token ends any earlier one of the same player.
    pub replaces_players: bool,
    /// A server of a UDP wire without a handshake forgets a peer after this long without traffic.
    pub idle_timeout: Duration,
    /// How the stream wire finds messages in its bytes.
    pub framing: Framing,
    /// On the stream wire, a peer that ends its side raises `PeerFinished` and can still be sent to.
    /// Otherwise the connection ends, once what is queued has been written.
    pub half_open: bool,
    /// Settings of the ack wire.
    pub ack: AckConfig,
    /// Settings of the datagram wire.
    pub ping: PingConfig,
    /// How a client tries again.
    pub reconnect: ReconnectConfig,
    /// Settings of a lockstep host.
    pub lockstep: LockstepConfig,
    /// It is a relay.
    pub(crate) is_relay: bool,
}

impl Config {
    /// The smallest `max_packet_size` of the native wire: what every IPv4 path must carry.
    pub(crate) const MIN_PACKET_SIZE: u32 = 508;
    pub(crate) const MIN_QUEUE_SIZE: u32 = KIB;

    pub(crate) const SERVICE_CHANNEL: u8 = 31;

    /// Whether services stand between the protocol and the game.
    #[inline]
    pub(crate) fn has_services(&self) -> bool {
        self.wire == WireKind::Lockstep || self.is_relay
    }

    /// Whether a channel's messages are for a service, which takes them at once, and not the game.
    #[inline]
    pub(crate) fn is_own_channel(&self, channel: u8) -> bool {
        self.is_relay || (self.has_services() && channel == Self::SERVICE_CHANNEL)
    }

    /// What each lane may hold, however full the others have made the send queue.
    pub(crate) fn lane_reserve(&self) -> usize {
        if self.wire.is_native() { self.send_queue_size as usize / CHANNELS } else { 0 }
    }

    /// The longest that a native connection goes without asking for an ack.
    #[inline]
    pub(crate) fn keepalive_interval(&self) -> Duration {
        self.keepalive.min(self.timeout / 4)
    }

    /// The defaults of a wire.
    pub fn new(wire: WireKind) -> Self {
        let native = Self {
            wire,
            threadless: false,
            uuid: 0,
            requires_approval: false,
            approval_timeout: millis(4000),
            allow_unverified_server: false,
            allow_direct_paths: false,
            carrier: CarrierChoice::Auto,
            allowed_origins: Vec::new(),
            trusted_proxies: Vec::new(),

            max_peers: 4096,
            max_peers_per_address: 256,
            max_reliable_size: 4 * MIB,
            max_unreliable_size: 64 * KIB,
            max_packet_size: 1200,
            send_queue_size: 8 * MIB,
            receive_queue_size: 8 * MIB,
            memory_limit: 256 * u64::from(MIB),
            max_send_rate: 0,
            max_total_send_rate: 0,
            timeout: millis(10_000),
            connect_timeout: millis(5000),
            keepalive: millis(1000),
            disconnect_timeout: millis(5000),
            linger: millis(250),
            unreliable_expiry: millis(2000),
            default_delivery: Delivery::Default,
            channel_priorities: [0; CHANNELS],
            redundancy: Redundancy::Auto,
            cipher: Cipher::Auto,
            secret_key: None,
            token_key: None,
            server_id: 0,
            replaces_players: true,
            idle_timeout: millis(300_000),
            framing: Framing::None,
            half_open: false,
            ack: AckConfig::default(),
            ping: PingConfig::default(),
            reconnect: ReconnectConfig::default(),
            lockstep: LockstepConfig::default(),
            is_relay: false,
        };
        let max_packet_size = *wire.packet_sizes().end();
        match wire {
            WireKind::Native => native,
            WireKind::Lockstep => Self { max_peers: 16_384, ..native },
            WireKind::AckUdp => Self { max_packet_size: 1024, timeout: millis(1000), ..native },
            WireKind::CommandTcp | WireKind::Stream => Self {
                max_packet_size,
                timeout: millis(60_000),
                keepalive: millis(15_000),
                ..native
            },
            WireKind::CommandUdp => Self { max_packet_size, ..native },
            WireKind::Datagram => Self { max_packet_size, max_unreliable_size: 512, ..native },
        }
    }

    /// The largest body that a packet or a frame can carry.
    pub(crate) fn max_body_size(&self) -> u32 {
        let framed = u32::try_from(*self.framing.body_sizes().end()).unwrap_or(u32::MAX);
        self.wire.header_size().map_or(framed, |header| self.max_packet_size - header)
    }

    pub(crate) fn check_send_rate(&self, name: &str, rate: u32) -> Result<(), Error> {
        match rate {
            0 => Ok(()),
            _ if !self.wire.is_native() => Err(Error::Unsupported(format!(
                "{} does not pace its packets, so it cannot keep to {name}",
                self.wire
            ))),
            MIN_SEND_RATE.. => Ok(()),
            _ => Err(Error::InvalidArgument(format!(
                "{name} is {rate} bytes a second, but must be at least {MIN_SEND_RATE}, or 0 for no cap"
            ))),
        }
    }

    pub(crate) fn validate(&self) -> Result<(), Error> {
        let queue_sizes = Self::MIN_QUEUE_SIZE..=1024 * MIB;
        let packet_sizes = self.wire.packet_sizes();
        Error::check_range("max_peers", self.max_peers, 1..=1 << 20)?;
        Error::check_range("max_peers_per_address", self.max_peers_per_address, 0..=1 << 20)?;
        Error::check_range("max_reliable_size", self.max_reliable_size, 1..=64 * MIB)?;
        Error::check_range("max_unreliable_size", self.max_unreliable_size, 1..=MIB)?;
        Error::check_range("max_packet_size", self.max_packet_size, packet_sizes)?;
        Error::check_range("send_queue_size", self.send_queue_size, queue_sizes.clone())?;
        Error::check_range("receive_queue_size", self.receive_queue_size, queue_sizes)?;
        Error::check_range("memory_limit", self.memory_limit, 64 * u64::from(KIB)..=1 << 40)?;
        self.check_send_rate("max_send_rate", self.max_send_rate)?;
        self.check_send_rate("max_total_send_rate", self.max_total_send_rate)?;
        for (name, span, shortest) in [
            ("timeout", self.timeout, millis(10)),
            ("connect_timeout", self.connect_timeout, millis(10)),
            ("keepalive", self.keepalive, millis(1)),
            ("disconnect_timeout", self.disconnect_timeout, Duration::ZERO),
            ("linger", self.linger, Duration::ZERO),
            ("unreliable_expiry", self.unreliable_expiry, millis(1)),
            ("idle_timeout", self.idle_timeout, millis(10)),
        ] {
            Error::check_range(name, span, shortest..=HOUR)?;
        }
        // A refusal can be repeated only while the client's ticket lasts.
        Error::check_range("approval_timeout", self.approval_timeout, millis(10)..=millis(25_000))?;
        if !self.wire.is_native() && self.token_key.is_some() {
            return Err(Error::Unsupported(format!(
                "{} has no tokens, so token_key would keep nobody out",
                self.wire
            )));
        }
        if !self.wire.is_native() && self.carrier != CarrierChoice::Auto {
            return Err(Error::Unsupported(format!("{} has no choice of carrier", self.wire)));
        }
        if let (Some(secret), Some(token_key)) = (&self.secret_key, &self.token_key) {
            token_key.check_token_key(secret.public_key())?;
        }
        self.reconnect.validate()?;
        framing::validate(self)?;
        compat::validate(self).and(lockstep::validate(self))
    }
}

impl Default for Config {
    fn default() -> Self {
        Self::new(WireKind::Native)
    }
}
