//! A gateway, the server behind it and the players before it.

use std::io::{self, ErrorKind, Read};
use std::net::{SocketAddr, TcpListener, TcpStream, UdpSocket};

use hawser::gateway::{END_MSG_ID, TCP_PAYLOAD};
use hawser::{Config, ConnectOptions, Endpoint, Event, EventKind, Message, PeerId};

use crate::program::{PATIENCE, Server, command, eventually, field};
use crate::support::Counterpart;

pub const PLAIN: &[u8] = b"";
/// The payloads of a client that knows nothing of half-close, and of one that does.
pub const BOTH_KINDS: [&[u8]; 2] = [PLAIN, TCP_PAYLOAD];

pub fn gateway(to: &str, flags: &[&str]) -> Server {
    Server::watch(command(&["gateway", "--listen=0", "--metrics=0", "--to", to]).args(flags))
}

/// Bytes in which a loss or a swap shows.
pub fn noise(size: usize) -> Vec<u8> {
    let mut bytes = vec![0; size];
    fastrand::Rng::with_seed(size as u64).fill(&mut bytes);
    bytes
}

/// All that comes, and the error if it does not end in a FIN.
pub fn read_all(socket: &mut TcpStream) -> (Vec<u8>, Option<ErrorKind>) {
    let mut bytes = Vec::new();
    let error = socket.read_to_end(&mut bytes).err();
    (bytes, error.as_ref().map(io::Error::kind))
}

/// A gateway before a TCP listener.
pub struct Site {
    pub gateway: Server,
    pub listener: TcpListener,
}

impl Site {
    pub fn start(flags: &[&str]) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let gateway = gateway(&format!("tcp://{}", listener.local_addr().unwrap()), flags);
        Self { gateway, listener }
    }

    pub fn accept(&self) -> TcpStream {
        self.listener.set_nonblocking(true).unwrap();
        let (socket, _) = eventually(|| self.listener.accept().ok());
        socket.set_nonblocking(false).unwrap();
        socket.set_read_timeout(Some(PATIENCE)).unwrap();
        socket.set_write_timeout(Some(PATIENCE)).unwrap();
        socket
    }

    /// Both ends of a new connection.
    pub fn join(&self, payload: &[u8]) -> (Player, TcpStream) {
        (Player::join(&self.gateway, payload), self.accept())
    }
}

pub struct Player {
    pub client: Counterpart,
    pub peer: PeerId,
}

impl Player {
    pub fn dial(gateway: &Server, payload: &[u8], token: Option<Vec<u8>>) -> Self {
        let mut config = Config::default();
        (config.timeout, config.connect_timeout) = (PATIENCE, PATIENCE);
        // So that a player who stalls soon holds the gateway back.
        config.receive_queue_size = 64 << 10;
        let client = Counterpart::around(Endpoint::new(config).unwrap());
        let mut options = ConnectOptions::default();
        (options.payload, options.token) = (payload.to_vec(), token);
        let address = field(&gateway.announcement, "connect");
        Self { peer: client.endpoint.connect_with(address, 0, options).unwrap(), client }
    }

    pub fn join(gateway: &Server, payload: &[u8]) -> Self {
        let mut player = Self::dial(gateway, payload, None);
        player.client.expect(EventKind::Connected);
        player
    }

    pub fn send(&self, data: &[u8]) {
        self.client.endpoint.send(&Message::to(self.peer), data).unwrap();
    }

    pub fn send_fin(&self) {
        self.client.endpoint.send(&Message::to(self.peer).labels(0, END_MSG_ID, 0), &[]).unwrap();
    }

    #[track_caller]
    pub fn read(&mut self, size: usize) -> Vec<u8> {
        let mut bytes = Vec::new();
        while bytes.len() < size {
            bytes.extend(self.client.expect(EventKind::Message).1);
        }
        bytes
    }

    #[track_caller]
    pub fn expect_fin(&mut self) {
        let (event, data) = self.client.expect(EventKind::Message);
        assert_eq!((event.msg_id, data.len()), (END_MSG_ID, 0));
    }

    #[track_caller]
    pub fn expect_end(&mut self) -> (Event, String) {
        let (event, text) = self.client.expect(EventKind::Disconnected);
        (event, String::from_utf8(text).unwrap())
    }
}

/// A UDP server, and a gateway before it.
pub fn udp_site(flags: &[&str]) -> (UdpSocket, Server) {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    socket.set_read_timeout(Some(PATIENCE)).unwrap();
    let gateway = gateway(&format!("udp://{}", socket.local_addr().unwrap()), flags);
    (socket, gateway)
}

pub fn receive(socket: &UdpSocket) -> (Vec<u8>, SocketAddr) {
    let mut buffer = vec![0; 1 << 16];
    let (size, from) = socket.recv_from(&mut buffer).unwrap();
    (buffer[..size].to_vec(), from)
}
