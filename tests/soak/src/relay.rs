//! A NAT for one client: it passes datagrams and streams on, from an address that can change.

use std::net::{Ipv4Addr, SocketAddr, TcpListener, UdpSocket};

use crate::pipe::Pipe;

/// Each part of the soak has loopback addresses of its own, so that a datagram for a port that has
/// been closed cannot reach whoever is given that port next.
const INWARD: Ipv4Addr = Ipv4Addr::new(127, 0, 0, 2);
pub const SERVERS: Ipv4Addr = Ipv4Addr::new(127, 0, 0, 3);

pub struct Relay {
    visit: u16,
    inward: UdpSocket,
    /// On the same port number, where a client of the native wire looks for WebSockets.
    listener: TcpListener,
    pipes: Vec<Pipe>,
    outward: UdpSocket,
    /// Kept open, so that what the server still sends there cannot reach a stranger.
    former: Vec<UdpSocket>,
    client: Option<SocketAddr>,
    server: SocketAddr,
    network: u8,
    pub is_cut: bool,
    pub drops_udp: bool,
}

impl Relay {
    pub fn new(visit: u16, server: SocketAddr) -> Self {
        let ((inward, listener), outward) = (bind_inward(), bind(outward_ip(visit, 1)));
        Self {
            visit,
            inward,
            listener,
            pipes: Vec::new(),
            outward,
            former: Vec::new(),
            client: None,
            server,
            network: 1,
            is_cut: false,
            drops_udp: false,
        }
    }

    /// What the client dials.
    pub fn address(&self) -> SocketAddr {
        self.inward.local_addr().unwrap()
    }

    /// Takes a new port, and with `is_new_network` a new IP address too. Its streams end.
    pub fn rebind(&mut self, is_new_network: bool) {
        if is_new_network {
            self.network = self.network % 250 + 1;
        }
        let fresh = bind(outward_ip(self.visit, self.network));
        self.former.push(std::mem::replace(&mut self.outward, fresh));
        self.pipes.clear();
    }

    pub fn pump(&mut self, buffer: &mut [u8]) {
        self.pump_streams(buffer);
        let is_open = !self.is_cut && !self.drops_udp;
        // A send that fails is one more lost datagram.
        while let Ok((size, from)) = self.inward.recv_from(buffer) {
            self.client = Some(from);
            if is_open {
                let _ = self.outward.send_to(&buffer[..size], self.server);
            }
        }
        while let Ok((size, from)) = self.outward.recv_from(buffer) {
            if let Some(client) = self.client.filter(|_| is_open && from == self.server) {
                let _ = self.inward.send_to(&buffer[..size], client);
            }
        }
    }

    pub fn pump_streams(&mut self, buffer: &mut [u8]) {
        if self.is_cut {
            return;
        }
        while let Ok((client, _)) = self.listener.accept() {
            self.pipes.extend(Pipe::open(
                client,
                outward_ip(self.visit, self.network),
                self.server,
            ));
        }
        self.pipes.retain_mut(|pipe| pipe.pump(buffer));
    }
}

fn bind_inward() -> (UdpSocket, TcpListener) {
    let mut draws = std::iter::repeat_with(|| bind(INWARD)).take(100);
    let pair = draws.find_map(|udp| {
        TcpListener::bind(udp.local_addr().unwrap()).ok().map(|listener| (udp, listener))
    });
    let (udp, listener) = pair.expect("no port is free for both UDP and TCP");
    listener.set_nonblocking(true).unwrap();
    (udp, listener)
}

fn bind(ip: Ipv4Addr) -> UdpSocket {
    let socket = UdpSocket::bind((ip, 0)).unwrap();
    socket.set_nonblocking(true).unwrap();
    socket
}

fn outward_ip(visit: u16, network: u8) -> Ipv4Addr {
    let [high, low] = visit.to_be_bytes();
    Ipv4Addr::new(127, network, high, low)
}

/// The visit whose relay a server sees at `address`. The command wire over TCP has none.
pub fn visit_at(address: SocketAddr) -> Option<u16> {
    let SocketAddr::V4(address) = address else { return None };
    let [_, network, high, low] = address.ip().octets();
    (network > 0).then(|| u16::from_be_bytes([high, low]))
}
