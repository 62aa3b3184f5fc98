//! The other end of a connection, and a place for files.

use std::collections::VecDeque;
use std::net::{SocketAddr, TcpListener, UdpSocket};
use std::time::{Duration, Instant};

use hawser::{Config, ConnectOptions, Endpoint, Event, EventKind, Events, PeerId, WireKind};
use tempfile::TempDir;

use crate::program::{PATIENCE, run};

pub const WIRES: [(&str, WireKind); 5] = [
    ("native", WireKind::Native),
    ("ack-udp", WireKind::AckUdp),
    ("command-tcp", WireKind::CommandTcp),
    ("command-udp", WireKind::CommandUdp),
    ("datagram", WireKind::Datagram),
];

/// An endpoint of the library, whose events are taken one at a time.
pub struct Counterpart {
    pub endpoint: Endpoint,
    polled: VecDeque<(Event, Vec<u8>)>,
}

impl Counterpart {
    pub fn new(wire: WireKind) -> Self {
        let mut config = Config::new(wire);
        (config.timeout, config.connect_timeout) = (PATIENCE, PATIENCE);
        Self::around(Endpoint::new(config).unwrap())
    }

    pub fn around(endpoint: Endpoint) -> Self {
        Self { endpoint, polled: VecDeque::new() }
    }

    pub fn server(wire: WireKind) -> (Self, String) {
        let server = Self::new(wire);
        let address = server.endpoint.listen("127.0.0.1", 0).unwrap();
        (server, address.to_string())
    }

    pub fn client(wire: WireKind, server: SocketAddr) -> (Self, PeerId) {
        Self::client_with(wire, server, ConnectOptions::default())
    }

    pub fn client_with(
        wire: WireKind,
        server: SocketAddr,
        options: ConnectOptions,
    ) -> (Self, PeerId) {
        let mut client = Self::new(wire);
        let host = server.ip().to_string();
        let peer = client.endpoint.connect_with(&host, server.port(), options).unwrap();
        client.expect(EventKind::Connected);
        (client, peer)
    }

    /// Waits for the next event of a kind, passing over the others.
    #[track_caller]
    pub fn expect(&mut self, kind: EventKind) -> (Event, Vec<u8>) {
        let (started, mut events) = (Instant::now(), Events::new());
        loop {
            while let Some((event, data)) = self.polled.pop_front() {
                if event.kind == kind {
                    return (event, data);
                }
                assert_ne!(event.kind, EventKind::Disconnected, "{event:?}");
            }
            assert!(started.elapsed() < PATIENCE, "no {kind:?} came");
            self.endpoint.wait(Duration::from_millis(100));
            self.endpoint.poll(&mut events).unwrap();
            self.polled.extend(events.iter().map(|(event, data)| (*event, data.to_vec())));
        }
    }
}

/// A port that stays ours on UDP and TCP, and answers nothing.
pub fn silent_port() -> ((UdpSocket, TcpListener), String) {
    loop {
        let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
        let address = socket.local_addr().unwrap();
        if let Ok(listener) = TcpListener::bind(address) {
            return ((socket, listener), address.to_string());
        }
    }
}

pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> String {
        self.0.path().join(name).to_str().unwrap().to_owned()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> String {
        std::fs::write(self.path(name), contents).unwrap();
        self.path(name)
    }

    /// The path of a new key, and its public key.
    pub fn keygen(&self, name: &str) -> (String, String) {
        let public_key = run(&["keygen", &self.path(name)]).succeeds();
        (self.path(name), public_key.trim_end().to_owned())
    }
}

/// A text as editors and shells save it.
pub fn saved_forms(text: &str) -> Vec<Vec<u8>> {
    let (front, back) = text.split_at(31);
    let marked = format!("\u{feff}{text}\r\n");
    vec![
        text.into(),
        format!("  {front}\r\n\t{back}\u{a0}\u{200b}\n\n").into(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.into(),
    ]
}
