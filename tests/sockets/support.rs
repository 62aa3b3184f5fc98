use std::collections::VecDeque;
use std::ops::Deref;
use std::time::{Duration, Instant};

use hawser::{Config, Endpoint, Event, EventKind, Events, Message, PeerId, WireKind};

/// Only a hang takes this long.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// An endpoint whose events are taken one by one.
pub struct Node {
    endpoint: Endpoint,
    pending: VecDeque<(Event, Vec<u8>)>,
}

impl Deref for Node {
    type Target = Endpoint;

    fn deref(&self) -> &Endpoint {
        &self.endpoint
    }
}

impl Node {
    pub fn new(config: Config) -> Self {
        Self { endpoint: Endpoint::new(config).unwrap(), pending: VecDeque::new() }
    }

    pub fn listening(config: Config, host: &str) -> (Self, u16) {
        let node = Self::new(config);
        let port = node.listen(host, 0).unwrap().port();
        (node, port)
    }

    /// The next event, which must be of this kind.
    #[track_caller]
    pub fn expect(&mut self, kind: EventKind) -> (Event, Vec<u8>) {
        let (start, mut events) = (Instant::now(), Events::new());
        while self.pending.is_empty() {
            assert!(start.elapsed() < PATIENCE, "no {kind:?} came");
            self.endpoint.wait(PATIENCE);
            self.endpoint.poll(&mut events).unwrap();
            self.pending.extend(events.iter().map(|(&event, data)| (event, data.to_vec())));
        }
        let (event, data) = self.pending.pop_front().unwrap();
        assert_eq!(event.kind, kind, "{event:?}: {}", String::from_utf8_lossy(&data));
        (event, data)
    }
}

/// Connects, and has one message echoed. Returns the client's and the server's id for the other.
#[track_caller]
pub fn greet(client: &mut Node, server: &mut Node, host: &str, port: u16) -> (PeerId, PeerId) {
    let peer = client.connect(host, port).unwrap();
    client.send(&Message::to(peer), b"ahoy").unwrap();
    client.expect(EventKind::Connected);
    server.expect(EventKind::Connected);
    let (event, data) = server.expect(EventKind::Message);
    server.send(&event.reply(), &data).unwrap();
    assert_eq!(client.expect(EventKind::Message).1, b"ahoy");
    (peer, event.peer)
}

/// A wire's defaults, but for the timeouts that a busy machine could trip.
pub fn patient(wire: WireKind) -> Config {
    let mut config = Config::new(wire);
    (config.timeout, config.connect_timeout) = (PATIENCE, PATIENCE);
    (config.ack.loss_timeout, config.ack.max_rtt) = (PATIENCE, PATIENCE);
    config
}

/// A command with a zero tag, as it travels over TCP.
pub fn command(msg_id: u16, body: &[u8]) -> Vec<u8> {
    [&(10 + body.len() as u16).to_le_bytes()[..], &[0, 0], &msg_id.to_le_bytes(), &[0; 4], body]
        .concat()
}

/// Closes a stream so that its peer sees a reset.
pub fn reset(stream: std::net::TcpStream) {
    socket2::SockRef::from(&stream).set_linger(Some(Duration::ZERO)).unwrap();
}

/// Has one more message echoed on a connection.
#[track_caller]
pub fn echo(client: &mut Node, server: &mut Node, message: &Message) {
    client.send(message, b"again").unwrap();
    let (event, data) = server.expect(EventKind::Message);
    server.send(&event.reply(), &data).unwrap();
    assert_eq!(client.expect(EventKind::Message).1, b"again");
}

#[track_caller]
pub fn wait_until(mut is_done: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_done() {
        assert!(start.elapsed() < PATIENCE, "it never happened");
        std::thread::sleep(Duration::from_millis(1));
    }
}

pub const UDP_WIRES: [WireKind; 4] =
    [WireKind::Native, WireKind::AckUdp, WireKind::CommandUdp, WireKind::Datagram];

/// A client and a server that have exchanged a message, and their ids for each other.
pub fn greeted(config: &Config) -> (Node, Node, (PeerId, PeerId)) {
    let (mut server, port) = Node::listening(config.clone(), "127.0.0.1");
    let mut client = Node::new(config.clone());
    let peers = greet(&mut client, &mut server, "127.0.0.1", port);
    (client, server, peers)
}
