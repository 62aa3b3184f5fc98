//! A connection's datagrams opened, written from docs/native-wire.md alone.

use prost::Message as _;

use super::frames::{Frame, Reader};
use super::keys::{Handshake, Key, Secret, Welcomed, schema};
use super::tape::Tape;

mod token_schema {
    include!("../../../proto/generated/hawser.token.rs");
}
pub use token_schema::Claims;

pub const CLIENT: usize = 0;
pub const SERVER: usize = 1;

pub struct Packet {
    pub flags: u8,
    pub number: u64,
    /// Each with the bytes that it was read from.
    pub frames: Vec<(Frame, Vec<u8>)>,
}

pub struct Exchange {
    pub session: Welcomed,
    pub had_cookie: bool,
    pub join: schema::Join,
    pub refusal: Option<u8>,
    /// The client's and the server's.
    pub packets: [Vec<Packet>; 2],
}

impl Exchange {
    pub fn decode(tape: &Tape) -> Self {
        let sent = |end: usize, first: u8| {
            tape.datagrams.iter().rfind(|(from, bytes)| (*from, bytes[0]) == (end, first))
        };
        let (_, hello) = sent(CLIENT, 0x80).expect("a hello");
        let client_id = &hello[7..11];
        let id = u32::from_le_bytes(client_id.try_into().unwrap());
        let mut handshake = Handshake::new(id, hello[11] == 1, &tape.ephemeral_key);
        let cookie = sent(SERVER, 0x82).map(|(_, packet)| {
            assert_eq!(&packet[1..5], client_id);
            handshake.hello[12..12 + 16].copy_from_slice(&packet[5..]);
        });
        assert_eq!(*hello, handshake.hello);
        let session = handshake.read_welcome(&sent(SERVER, 0x83).expect("a welcome").1);

        let (_, join) = sent(CLIENT, 0x84).expect("a join");
        let (ticket, sealed) = join[2..].split_at(join[1].into());
        assert_eq!(ticket, session.ticket);
        let join = session.secrets[CLIENT].handshake_key().open(ticket, sealed);

        let refusal = sent(SERVER, 0x85).map(|(_, packet)| {
            assert_eq!(&packet[1..5], client_id);
            let reason = session.secrets[SERVER].handshake_key().open(&packet[..5], &packet[5..]);
            u8::from_le_bytes(reason.try_into().unwrap())
        });
        let receivers = [session.welcome.connection_id, id];
        let packets = [CLIENT, SERVER].map(|end| {
            let data =
                tape.datagrams.iter().filter(|(from, bytes)| *from == end && bytes[0] < 0x80);
            data.map(|(_, bytes)| open(bytes, receivers[end], &session.secrets[end])).collect()
        });
        let join = schema::Join::decode(&join[..]).unwrap();
        Self { session, had_cookie: cookie.is_some(), join, refusal, packets }
    }

    pub fn frames(&self, end: usize) -> impl Iterator<Item = &Frame> {
        self.packets[end].iter().flat_map(|packet| &packet.frames).map(|(frame, _)| frame)
    }
}

/// No recording has so many packets that the low bits are not the whole number.
pub fn open(datagram: &[u8], receiver: u32, secret: &Secret) -> Packet {
    let (header, sealed) = datagram.split_at(7);
    assert_eq!((header[0] & 0xf0, &header[1..5]), (0x40, &receiver.to_le_bytes()[..]));
    let number = u16::from_le_bytes([header[5], header[6]]).into();
    let plain = secret.packet_key(number).open(header, sealed);
    let (mut reader, mut frames) = (Reader(&plain), Vec::new());
    while let rest @ [_, ..] = reader.0 {
        frames.push((reader.frame(), rest[..rest.len() - reader.0.len()].to_vec()));
    }
    Packet { flags: header[0] & 0x0f, number, frames }
}

/// The server's public key, and the claims.
pub fn open_token<'a>(token: &'a [u8], token_key: &[u8]) -> (&'a [u8], Claims) {
    assert_eq!(&token[..4], b"HWT\x01");
    let (server_key, rest) = token[4..].split_at(32);
    let (nonce, sealed) = rest.split_first_chunk().unwrap();
    let claims = Key::new(token_key, false, *nonce).open(&token[..4], sealed);
    (server_key, Claims::decode(&claims[..]).unwrap())
}
