//! Records the library as it is today.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use hawser::testing::World;
use hawser::{
    Cipher, Config, ConnectOptions, Delivery, Endpoint, EventKind, Events, LinkConfig, Message,
    PeerId, SecretKey, TokenRequest,
};

use super::keys::Handshake;
use super::messages::Mode;
use super::packets::{CLIENT, SERVER};
use super::script::{self, Line};
use super::tape::Tape;

const SEED: u64 = 1;
pub const STRANGER: SocketAddr = SocketAddr::new(std::net::IpAddr::V4(Ipv4Addr::LOCALHOST), 9);
pub const DELIVERIES: [(Mode, Delivery); 4] = [
    (Mode::Ordered, Delivery::ReliableOrdered),
    (Mode::Unordered, Delivery::ReliableUnordered),
    (Mode::Unreliable, Delivery::Unreliable),
    (Mode::Sequenced, Delivery::UnreliableSequenced),
];

pub fn server_config() -> Config {
    let mut config = Config::default();
    config.secret_key = Some(SecretKey::from_bytes(script::SERVER_SECRET));
    config.token_key = Some(SecretKey::from_bytes(script::TOKEN_KEY));
    (config.server_id, config.receive_queue_size) = (script::SERVER_ID, script::SERVER_WINDOW);
    config
}

pub struct Studio {
    world: World,
    ends: [(Arc<Endpoint>, SocketAddr); 2],
    token: Vec<u8>,
}

impl Studio {
    pub fn new(cipher: Cipher) -> Self {
        let (mut world, mut config) = (World::new(SEED), Config::default());
        (config.cipher, config.uuid, config.receive_queue_size) =
            (cipher, script::CLAIMED_ID, 1024);
        let ends = [world.add(config), world.add(server_config())];
        ends[SERVER].0.listen("", 0).unwrap();
        let mut request = TokenRequest::new(ends[SERVER].0.public_key(), script::PLAYER_ID);
        (request.server_id, request.data) = (script::SERVER_ID, script::TOKEN_DATA.to_vec());
        let token = world.issue(&request, &SecretKey::from_bytes(script::TOKEN_KEY));
        world.capture();
        let studio = Self { world, ends, token };
        studio.set_loss(CLIENT, 0.0);
        studio.set_loss(SERVER, 0.0);
        studio
    }

    /// A whole connection, with each kind of frame.
    pub fn record_visit(&self) -> Tape {
        let to_server = self.connect();
        let to_client = self.poll_server().expect("the client is let in");
        script::opening().iter().for_each(|line| self.say(CLIENT, to_server, line));
        self.poll_server();
        script::replies().iter().for_each(|line| self.say(SERVER, to_client, line));

        self.set_loss(SERVER, 0.25);
        script::chatter().iter().for_each(|line| self.say(CLIENT, to_server, line));
        self.set_loss(SERVER, 0.0);
        self.pass(300);

        // The next ping shows the server that the client has moved.
        self.world.move_to(self.ends[CLIENT].1, (Ipv4Addr::new(127, 0, 0, 2), 2000).into());
        self.pass(1500);

        let (client, _) = &self.ends[CLIENT];
        client.disconnect_with(to_server, script::CLOSE_CODE, script::CLOSE_TEXT).unwrap();
        self.pass(200);
        self.cut()
    }

    /// Another connect with the same token, to a server that is busy enough to want a cookie.
    pub fn record_refusal(&self) -> Tape {
        let hello = Handshake::new(7, false, &[1; 32]).hello;
        for number in 0..100 {
            let stranger = (Ipv4Addr::new(127, 0, 1, number), 9).into();
            self.world.inject(stranger, self.ends[SERVER].1, &hello);
        }
        self.connect();
        self.cut()
    }

    fn connect(&self) -> PeerId {
        let mut options = ConnectOptions::default();
        (options.token, options.payload) = (Some(self.token.clone()), script::PAYLOAD.to_vec());
        let peer =
            self.ends[CLIENT].0.connect_with("127.0.0.1", self.ends[SERVER].1.port(), options);
        self.pass(100);
        peer.unwrap()
    }

    fn say(&self, end: usize, peer: PeerId, (mode, channel, record): &Line) {
        let [service, msg_id, tag] = record.labels;
        let (_, delivery) = DELIVERIES.into_iter().find(|(each, _)| each == mode).unwrap();
        let message = Message::to(peer).channel(*channel).delivery(delivery).receipt(1);
        let message = message.labels(service as u16, msg_id as u16, tag as u32);
        self.ends[end].0.send(&message, &record.body).unwrap();
        self.pass(16);
    }

    /// Returns the peer that has connected, if one has.
    fn poll_server(&self) -> Option<PeerId> {
        let mut events = Events::new();
        self.ends[SERVER].0.poll(&mut events).unwrap();
        let mut events = events.iter().map(|(event, _)| event);
        events.find(|event| event.kind == EventKind::Connected).map(|event| event.peer)
    }

    fn set_loss(&self, receiver: usize, loss: f64) {
        let mut link = LinkConfig::default();
        (link.delay, link.loss) = (Duration::from_millis(10), loss);
        self.world.set_link_to(self.ends[receiver].1, link);
    }

    fn pass(&self, milliseconds: u64) {
        self.world.advance(Duration::from_millis(milliseconds));
    }

    fn cut(&self) -> Tape {
        let sent =
            self.world.capture().into_iter().filter(|sent| sent.to.port() != STRANGER.port());
        let end = |from| if from == self.ends[SERVER].1 { SERVER } else { CLIENT };
        let datagrams: Vec<_> = sent.map(|sent| (end(sent.from), sent.bytes)).collect();
        let ephemeral_key = ephemeral_key(&datagrams[0].1[12 + 16..][..32]);
        Tape { ephemeral_key, token: self.token.clone(), datagrams }
    }
}

/// No call reveals it, but it is among the first random bytes of the world's first endpoint.
fn ephemeral_key(public_key: &[u8]) -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(SEED).fork();
    let mut candidates = (0..1000).map(|_| {
        let mut key = [0; 32];
        random.clone().fill(&mut key);
        random.u64(..);
        key
    });
    let found = candidates.find(|&key| SecretKey::from_bytes(key).public_key().0 == public_key);
    found.expect("the client drew its key from the seeded stream").to_vec()
}
