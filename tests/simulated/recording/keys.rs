//! The native wire's handshake and keys, written from docs/native-wire.md alone.

use prost::Message as _;
use ring::aead::{AES_256_GCM, Aad, CHACHA20_POLY1305, LessSafeKey, Nonce, UnboundKey};
use ring::hkdf::{HKDF_SHA256, Prk};
use snow::resolvers::{DefaultResolver, FallbackResolver, RingResolver};

pub mod schema {
    include!("../../../proto/generated/hawser.handshake.rs");
}

/// A client's side of the key exchange.
pub struct Handshake {
    noise: snow::HandshakeState,
    pub hello: Vec<u8>,
}

/// What a welcome gives a client.
pub struct Welcomed {
    pub welcome: schema::Welcome,
    pub ticket: Vec<u8>,
    pub server_key: Vec<u8>,
    /// The client's and the server's.
    pub secrets: [Secret; 2],
}

impl Handshake {
    pub fn new(client_id: u32, has_aes: bool, ephemeral_key: &[u8]) -> Self {
        let mut hello =
            [&b"\x80HWSR\x01\0"[..], &client_id.to_le_bytes(), &[has_aes.into()]].concat();
        let resolver = FallbackResolver::new(Box::new(RingResolver), Box::new(DefaultResolver));
        let protocol = "Noise_NX_25519_ChaChaPoly_SHA256".parse().unwrap();
        let mut noise = snow::Builder::with_resolver(protocol, Box::new(resolver))
            .fixed_ephemeral_key_for_testing_only(ephemeral_key)
            .prologue(&hello)
            .and_then(snow::Builder::build_initiator)
            .unwrap();
        hello.resize(320, 0);
        assert_eq!(noise.write_message(&[], &mut hello[12 + 16..]), Ok(32));
        Self { noise, hello }
    }

    pub fn read_welcome(mut self, packet: &[u8]) -> Welcomed {
        assert_eq!((packet[0], &packet[1..5]), (0x83, &self.hello[7..11]));
        let (message, ticket) = packet[6..].split_at(packet[5].into());
        let mut payload = [0; 256];
        let size = self.noise.read_message(message, &mut payload).unwrap();
        let welcome = schema::Welcome::decode(&payload[..size]).unwrap();
        let is_aes = welcome.use_aes && self.hello[11] & 1 == 1;
        let (client, server) = self.noise.dangerously_get_raw_split();
        Welcomed {
            welcome,
            ticket: ticket.to_vec(),
            server_key: self.noise.get_remote_static().unwrap().to_vec(),
            secrets: [client, server].map(|bytes| Secret { bytes, is_aes }),
        }
    }
}

impl Welcomed {
    pub fn join_packet(&self, join: &schema::Join) -> Vec<u8> {
        let sealed = self.secrets[0].handshake_key().seal(&self.ticket, &join.encode_to_vec());
        [&[0x84, self.ticket.len() as u8][..], &self.ticket, &sealed].concat()
    }

    pub fn data_packet(&self, flags: u8, number: u64, frames: &[u8]) -> Vec<u8> {
        let (id, low_bits) = (self.welcome.connection_id, number as u16);
        let header = [&[0x40 | flags][..], &id.to_le_bytes(), &low_bits.to_le_bytes()].concat();
        [header.clone(), self.secrets[0].packet_key(number).seal(&header, frames)].concat()
    }
}

/// One end's first secret.
pub struct Secret {
    bytes: [u8; 32],
    is_aes: bool,
}

impl Secret {
    pub fn handshake_key(&self) -> Key {
        Key::new(&expand(&self.bytes, "hawser handshake"), false, [0; 12])
    }

    pub fn packet_key(&self, number: u64) -> Key {
        let secret = (0..number / 65_536).fold(self.bytes, |old, _| expand(&old, "hawser next"));
        let mut nonce = [0; 12];
        nonce[4..].copy_from_slice(&number.to_le_bytes());
        Key::new(&expand(&secret, "hawser packet"), self.is_aes, nonce)
    }
}

fn expand(secret: &[u8; 32], label: &str) -> [u8; 32] {
    let (secret, info) = (Prk::new_less_safe(HKDF_SHA256, secret), [label.as_bytes()]);
    let mut key = [0; 32];
    secret.expand(&info, HKDF_SHA256).unwrap().fill(&mut key).unwrap();
    key
}

/// A key with its nonce.
pub struct Key(LessSafeKey, Nonce);

impl Key {
    pub fn new(key: &[u8], is_aes: bool, nonce: [u8; 12]) -> Self {
        let cipher = if is_aes { &AES_256_GCM } else { &CHACHA20_POLY1305 };
        let key = LessSafeKey::new(UnboundKey::new(cipher, key).unwrap());
        Self(key, Nonce::assume_unique_for_key(nonce))
    }

    pub fn seal(self, associated: &[u8], plain: &[u8]) -> Vec<u8> {
        let mut sealed = plain.to_vec();
        self.0.seal_in_place_append_tag(self.1, Aad::from(associated), &mut sealed).unwrap();
        sealed
    }

    #[track_caller]
    pub fn open(self, associated: &[u8], sealed: &[u8]) -> Vec<u8> {
        let mut sealed = sealed.to_vec();
        let plain = self.0.open_in_place(self.1, Aad::from(associated), &mut sealed);
        plain.expect("it opens").to_vec()
    }
}
