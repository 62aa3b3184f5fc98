//! The first round trip of a handshake, from the client's side.

use prost::Message as _;
use snow::HandshakeState;

use super::noise::{self, Secrets};
use super::offers_aes;
use super::schema::Welcome;
use crate::base::config::Config;
use crate::base::key::{Entropy, PublicKey};
use crate::native::codec::Reader;
use crate::native::packet::{ConnectionId, Hello};

/// A hello that waits for its welcome.
pub struct Greeting {
    noise: HandshakeState,
    pub hello: Hello,
}

/// A welcome from the holder of `server_key`, made for this very hello.
pub struct Welcomed<'a> {
    pub server_key: PublicKey,
    /// `None` if it does not parse.
    pub message: Option<Welcome>,
    pub secrets: Secrets,
    pub ticket: &'a [u8],
}

impl Greeting {
    pub fn new(config: &Config, entropy: &mut dyn Entropy, id: ConnectionId) -> Self {
        let hello = Hello::new(id, offers_aes(config));
        let mut noise = noise::start(&hello.prologue(), None, entropy);
        // snow wants room for a tag even where it writes none.
        let mut message = [0; 48];
        noise.write_message(&[], &mut message).expect("the first message is one public key");
        let ephemeral = std::array::from_fn(|index| message[index]);
        Self { noise, hello: Hello { ephemeral, ..hello } }
    }

    pub fn handle_cookie(&mut self, body: &[u8]) -> Option<()> {
        self.hello.cookie = body.try_into().ok()?;
        Some(())
    }

    /// Only one welcome can be read.
    pub fn read_welcome<'a>(&mut self, body: &'a [u8]) -> Option<Welcomed<'a>> {
        let mut reader = Reader(body);
        let length = reader.byte()?;
        let (message, ticket) = (reader.bytes(length.into())?, reader.rest());
        u8::try_from(ticket.len()).ok()?;
        let mut payload = [0; u8::MAX as usize];
        let length = self.noise.read_message(message, &mut payload).ok()?;
        Some(Welcomed {
            server_key: PublicKey(self.noise.get_remote_static()?.try_into().ok()?),
            message: Welcome::decode(&payload[..length]).ok(),
            secrets: Secrets::of(&mut self.noise),
            ticket,
        })
    }
}

impl Welcomed<'_> {
    pub fn run(&self) -> Option<ServerRun> {
        let &Welcome { server_id, run_id, .. } = self.message.as_ref()?;
        Some(ServerRun { key: self.server_key, server_id, run_id })
    }
}

/// One server, from its start to its end.
#[derive(Clone, Copy, Debug)]
pub struct ServerRun {
    pub key: PublicKey,
    server_id: u64,
    run_id: u64,
}

impl ServerRun {
    pub fn is_successor_of(&self, earlier: &Self) -> bool {
        (self.key, self.server_id) == (earlier.key, earlier.server_id)
            && self.run_id != earlier.run_id
    }
}
