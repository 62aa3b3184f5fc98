//! The unencrypted outside of each kind of packet.

use std::time::Duration;

use super::codec::Reader;
use crate::base::time::millis;

pub const VERSION: u16 = 1;
pub const TAG_SIZE: usize = 16;
/// No reply to a hello is larger, so a forged one gains its sender nothing.
pub const HELLO_SIZE: usize = 320;
pub const COOKIE_SIZE: usize = 16;
const MAGIC: [u8; 4] = *b"HWSR";

const DATA: u8 = 0x40;
const DATA_ACK_HOLD: u8 = 0b011;
const DATA_WATCHED: u8 = 0b100;
const DATA_COPIES: u8 = 0b1000;
const DATA_LAST: u8 = DATA | DATA_ACK_HOLD | DATA_WATCHED | DATA_COPIES;
const HELLO: u8 = 0x80;
const JOIN: u8 = 0x84;
const HELLO_HAS_AES: u8 = 1;

/// Names a connection to the end that chose the id.
pub type ConnectionId = u32;

/// Set in the ids of an endpoint's connections to relays, and in no others. Both kinds share a socket.
pub const LEG_ID: ConnectionId = 1 << 31;

/// How long the receiver may keep a packet's ack, hoping to send it along with data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum AckHold {
    /// No ack is wanted.
    Forever = 0,
    Long = 1,
    Short = 2,
    None = 3,
}

impl AckHold {
    pub fn duration(self) -> Duration {
        match self {
            Self::Forever => Duration::MAX,
            Self::Long => millis(120),
            Self::Short => millis(40),
            Self::None => Duration::ZERO,
        }
    }
}

/// The header of a packet of sealed frames.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DataHeader {
    pub ack_hold: AckHold,
    /// An unreliable message in here has a receipt, so dropping any must be reported.
    pub watched: bool,
    /// It repeats what the packets before it held, so a gap before it is no urgent news.
    pub has_copies: bool,
    pub connection: ConnectionId,
    /// The low bits of the packet number.
    pub number: u16,
}

impl DataHeader {
    pub const SIZE: usize = 7;

    /// The connection that a datagram names, if it is a data packet.
    pub fn peek_id(datagram: &[u8]) -> Option<ConnectionId> {
        Reader(datagram.get(1..)?).array().map(u32::from_le_bytes)
    }

    pub fn encode(&self) -> [u8; Self::SIZE] {
        let flags = DATA
            | self.ack_hold as u8
            | if self.watched { DATA_WATCHED } else { 0 }
            | if self.has_copies { DATA_COPIES } else { 0 };
        let ([a, b, c, d], [low, high]) =
            (self.connection.to_le_bytes(), self.number.to_le_bytes());
        [flags, a, b, c, d, low, high]
    }
}

/// The client's first packet.
#[derive(Clone, Copy, Debug)]
pub struct Hello {
    pub connection: ConnectionId,
    /// Bits that we don't know are authenticated with the rest, and otherwise ignored.
    pub flags: u8,
    /// Zero until the server has given one.
    pub cookie: [u8; COOKIE_SIZE],
    /// The first Noise message.
    pub ephemeral: [u8; 32],
}

impl Hello {
    pub fn new(connection: ConnectionId, has_aes: bool) -> Self {
        let flags = if has_aes { HELLO_HAS_AES } else { 0 };
        Self { connection, flags, cookie: [0; COOKIE_SIZE], ephemeral: [0; 32] }
    }

    pub fn has_aes(&self) -> bool {
        self.flags & HELLO_HAS_AES != 0
    }

    /// The start of the packet, which the Noise handshake authenticates.
    pub fn prologue(&self) -> Vec<u8> {
        let Self { connection, flags, .. } = *self;
        [&[HELLO][..], &MAGIC, &VERSION.to_le_bytes(), &connection.to_le_bytes(), &[flags]].concat()
    }

    pub fn encode(&self) -> Vec<u8> {
        let mut packet = [&self.prologue()[..], &self.cookie, &self.ephemeral].concat();
        packet.resize(HELLO_SIZE, 0);
        packet
    }
}

/// What a server says outside a session.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reply {
    Version = 0x81,
    Cookie = 0x82,
    Welcome = 0x83,
    Refusal = 0x85,
    /// To a data packet of no known connection, whose id it repeats.
    Unknown = 0x86,
    /// To a join that waits for approval.
    Pending = 0x87,
}

impl Reply {
    pub const HEADER_SIZE: usize = 5;

    pub fn header(self, connection: ConnectionId) -> [u8; Self::HEADER_SIZE] {
        let [a, b, c, d] = connection.to_le_bytes();
        [self as u8, a, b, c, d]
    }
}

/// What precedes the sealed part of a join packet. A ticket has at most 255 bytes.
pub fn join_header(ticket: &[u8]) -> Vec<u8> {
    [&[JOIN, ticket.len() as u8], ticket].concat()
}

#[derive(Debug)]
pub enum Packet<'a> {
    Data(DataHeader),
    Hello(Hello),
    /// A hello in a version that we don't speak.
    ForeignHello(ConnectionId),
    Join {
        ticket: &'a [u8],
        sealed: &'a [u8],
    },
    Reply {
        kind: Reply,
        connection: ConnectionId,
        body: &'a [u8],
    },
}

impl<'a> Packet<'a> {
    pub fn parse(datagram: &'a [u8]) -> Option<Self> {
        let mut reader = Reader(datagram);
        match reader.byte()? {
            flags @ DATA..=DATA_LAST if datagram.len() >= DataHeader::SIZE + TAG_SIZE => {
                let holds = [AckHold::Forever, AckHold::Long, AckHold::Short, AckHold::None];
                Some(Self::Data(DataHeader {
                    ack_hold: holds[usize::from(flags & DATA_ACK_HOLD)],
                    watched: flags & DATA_WATCHED != 0,
                    has_copies: flags & DATA_COPIES != 0,
                    connection: u32::from_le_bytes(reader.array()?),
                    number: u16::from_le_bytes(reader.array()?),
                }))
            }
            HELLO if reader.array()? == MAGIC => {
                let version = u16::from_le_bytes(reader.array()?);
                let connection = u32::from_le_bytes(reader.array()?);
                if version != VERSION {
                    return Some(Self::ForeignHello(connection));
                }
                let (flags, cookie, ephemeral) = (reader.byte()?, reader.array()?, reader.array()?);
                let hello = Hello { connection, flags, cookie, ephemeral };
                (datagram.len() >= HELLO_SIZE).then_some(Self::Hello(hello))
            }
            JOIN => {
                let length = reader.byte()?;
                Some(Self::Join { ticket: reader.bytes(length.into())?, sealed: reader.rest() })
            }
            first => {
                let kinds = [
                    Reply::Version,
                    Reply::Cookie,
                    Reply::Welcome,
                    Reply::Refusal,
                    Reply::Unknown,
                    Reply::Pending,
                ];
                let kind = kinds.into_iter().find(|&kind| kind as u8 == first)?;
                let connection = u32::from_le_bytes(reader.array()?);
                Some(Self::Reply { kind, connection, body: reader.rest() })
            }
        }
    }
}
