//! A UDP socket to the server. What cannot be passed on at once is dropped, as a router would.

use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::vec;

use hawser::{Delivery, Event, EventKind, Message, PeerId};
use mio::Interest;
use mio::net::UdpSocket;

use super::connection::{Context, Next, READS_PER_TURN, check_not_itself};

/// The most datagrams that are kept for the server's next address, and the largest.
const MAX_UNANSWERED: usize = 4;
const MAX_UNANSWERED_SIZE: usize = 1500;

pub struct Datagrams {
    peer: PeerId,
    /// `None` once it is over.
    socket: Option<UdpSocket>,
    /// Goes before each datagram.
    header: Vec<u8>,
    /// Only a datagram shows whether an address is the right one. Both are empty after an answer.
    untried: vec::IntoIter<SocketAddr>,
    unanswered: Vec<Vec<u8>>,
    is_readable: bool,
}

impl Datagrams {
    /// Lets the player in, or refuses it.
    pub fn open(cx: &mut Context, peer: PeerId, header: Vec<u8>) -> Self {
        let untried = cx.resolver.addresses().into_iter();
        let mut datagrams = Self {
            peer,
            socket: None,
            header,
            untried,
            unanswered: Vec::new(),
            is_readable: false,
        };
        datagrams.try_next_address(cx, None);
        if let Some(socket) = &datagrams.socket {
            cx.accept(peer, socket.local_addr().ok());
        }
        datagrams
    }

    fn try_next_address(&mut self, cx: &mut Context, mut error: Option<io::Error>) {
        if let Some(socket) = self.socket.take() {
            cx.resolver.note_failure(socket.peer_addr().ok());
        }
        while let Some(address) = self.untried.next() {
            match connect(cx, self.peer, address) {
                Ok(socket) => {
                    self.socket = Some(socket);
                    let unanswered = std::mem::take(&mut self.unanswered);
                    return unanswered.iter().for_each(|data| self.send(cx, data));
                }
                Err(failure) => error = error.or(Some(failure)),
            }
        }
        cx.report_unreachable(self.peer, error);
    }

    pub fn handle_readiness(&mut self) {
        self.is_readable = true;
    }

    pub fn handle_event(&mut self, cx: &mut Context, event: &Event, data: &[u8]) {
        match event.kind {
            EventKind::Message => self.send(cx, data),
            EventKind::Disconnected | EventKind::RequestEnded => self.close(cx),
            _ => {}
        }
    }

    /// If the address has stayed silent, the next player tries another first.
    fn close(&mut self, cx: &Context) {
        if let Some(socket) = self.socket.take().filter(|_| !self.unanswered.is_empty()) {
            cx.resolver.note_failure(socket.peer_addr().ok());
        }
    }

    fn send(&mut self, cx: &mut Context, data: &[u8]) {
        let Some(socket) = &self.socket else { return };
        let has_room = self.unanswered.len() < MAX_UNANSWERED && data.len() <= MAX_UNANSWERED_SIZE;
        if self.untried.len() > 0 && has_room {
            self.unanswered.push(data.to_vec());
        }
        let sent = match self.header.as_slice() {
            [] => socket.send(data),
            header => socket.send(&[header, data].concat()),
        };
        match sent {
            Ok(count) => cx.traffic.to_server_bytes += count as u64,
            Err(error) if is_refusal(&error) => self.try_next_address(cx, Some(error)),
            Err(_) => cx.traffic.datagrams_dropped += 1,
        }
    }

    pub fn advance(&mut self, cx: &mut Context) -> Next {
        for _ in 0..READS_PER_TURN {
            let Some(socket) = &self.socket else { return Next::Never };
            if !self.is_readable {
                return Next::OnEvent;
            }
            match socket.recv(&mut cx.scratch) {
                Ok(size) => self.pass_on(cx, size),
                Err(error) if error.kind() == ErrorKind::WouldBlock => self.is_readable = false,
                Err(error) if is_refusal(&error) => self.try_next_address(cx, Some(error)),
                // The network's complaint about one datagram.
                Err(_) => cx.traffic.datagrams_dropped += 1,
            }
        }
        Next::Now
    }

    fn pass_on(&mut self, cx: &mut Context, size: usize) {
        (self.untried, self.unanswered) = Default::default();
        cx.traffic.from_server_bytes += size as u64;
        let message = Message::to(self.peer).delivery(Delivery::Unreliable);
        match cx.endpoint.send(&message, &cx.scratch[..size]) {
            Ok(()) => cx.needs_flush = true,
            Err(_) => cx.traffic.datagrams_dropped += 1,
        }
    }
}

/// A connected socket hears nobody but the server.
fn connect(cx: &Context, peer: PeerId, server: SocketAddr) -> io::Result<UdpSocket> {
    let any: IpAddr =
        if server.is_ipv4() { Ipv4Addr::UNSPECIFIED.into() } else { Ipv6Addr::UNSPECIFIED.into() };
    let mut socket = UdpSocket::bind((any, 0).into())?;
    socket.connect(server)?;
    check_not_itself(socket.local_addr()?, server)?;
    cx.register(&mut socket, peer, Interest::READABLE)?;
    Ok(socket)
}

/// Windows reports a closed port as a reset.
fn is_refusal(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::ConnectionRefused | ErrorKind::ConnectionReset)
}
