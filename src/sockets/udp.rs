//! A UDP socket. Each address that has a route gets a connection to its gateway, and the rest go plain.

use std::collections::VecDeque;
use std::io::Read;
use std::net::{Shutdown, SocketAddr};

use mio::net::UdpSocket;
use rustix::event::PollFlags;
use socket2::{SockRef, Type};

use super::error::{Result, SocketError};
use super::options::Options;
use super::system::{self, Readiness};
use super::tunnels::{Route, connect_error};
use super::{Context, SocketId};
use crate::base::backlog::footprint;
use crate::gateway::UDP_PAYLOAD;
use crate::{Delivery, Event, EventKind, Message, PeerId};

const MAX_ROUTES: usize = 64;
/// Datagrams from gateways are dropped while this much is unread.
const BUFFER_SIZE: usize = 1 << 20;
const MAX_DATAGRAM_SIZE: usize = 65_507;
/// How many unwanted datagrams one call discards, so that a flood cannot keep it.
const DISCARDS_PER_CALL: usize = 64;

struct Tunnel {
    route: Route,
    /// Dialled by the first send, and again by the first after it has ended.
    peer: Option<PeerId>,
}

pub struct Udp {
    id: SocketId,
    socket: UdpSocket,
    remote: Option<SocketAddr>,
    tunnels: Vec<Tunnel>,
    /// The senders and sizes of what is in `bytes`.
    arrived: VecDeque<(SocketAddr, usize)>,
    bytes: VecDeque<u8>,
    /// For the next send or receive.
    error: Option<SocketError>,
    is_read_shut: bool,
    is_write_shut: bool,
}

impl Udp {
    pub fn open(cx: &Context, id: SocketId, options: &Options) -> Result<Self> {
        let mut socket = UdpSocket::from_std(system::open(Type::DGRAM, options)?.into());
        cx.register(&mut socket, id)?;
        let (remote, tunnels, arrived, bytes, error, is_read_shut, is_write_shut) =
            Default::default();
        Ok(Self { id, socket, remote, tunnels, arrived, bytes, error, is_read_shut, is_write_shut })
    }

    pub fn system(&self) -> SockRef<'_> {
        SockRef::from(&self.socket)
    }

    pub fn has_routes(&self) -> bool {
        !self.tunnels.is_empty()
    }

    fn tunnel_to(&self, address: SocketAddr) -> Option<usize> {
        self.tunnels.iter().position(|tunnel| tunnel.route.leads_to(address))
    }

    /// Replaces any route to that server, from its next connection on.
    pub fn add_route(&mut self, route: Route) -> Result<()> {
        match self.tunnel_to(route.server) {
            Some(index) => self.tunnels[index].route = route,
            None if self.tunnels.len() == MAX_ROUTES => return Err(SocketError::NO_BUFFER_SPACE),
            None => self.tunnels.push(Tunnel { route, peer: None }),
        }
        Ok(())
    }

    pub fn connect(&mut self, cx: &mut Context, options: &Options, to: SocketAddr) -> Result<()> {
        match self.tunnel_to(to) {
            Some(index) => self.peer_of(cx, options, index).map(drop)?,
            None => self.socket.connect(to)?,
        }
        self.remote = Some(to);
        Ok(())
    }

    fn peer_of(&mut self, cx: &mut Context, options: &Options, index: usize) -> Result<PeerId> {
        if let Some(peer) = self.tunnels[index].peer {
            return Ok(peer);
        } else if options.shapes_packets() {
            return Err(SocketError::NOT_SUPPORTED);
        }
        system::ensure_bound(&self.system(), options)?;
        let tunnel = &mut self.tunnels[index];
        Ok(*tunnel.peer.insert(cx.tunnels.dial(self.id, &tunnel.route, UDP_PAYLOAD)?))
    }

    pub fn remote_address(&self) -> Result<SocketAddr> {
        self.remote.ok_or(SocketError::NOT_CONNECTED)
    }

    pub fn send(
        &mut self,
        cx: &mut Context,
        options: &Options,
        data: &[u8],
        to: Option<SocketAddr>,
    ) -> Result<usize> {
        self.error
            .take()
            .or(self.is_write_shut.then_some(SocketError::SHUTDOWN))
            .map_or(Ok(()), Err)?;
        let target = to.or(self.remote).ok_or(SocketError::DESTINATION_REQUIRED)?;
        let Some(index) = self.tunnel_to(target) else {
            return Ok(
                to.map_or_else(|| self.socket.send(data), |to| self.socket.send_to(data, to))?
            );
        };
        if data.len() > MAX_DATAGRAM_SIZE {
            return Err(SocketError::MESSAGE_SIZE);
        }
        let message = Message::to(self.peer_of(cx, options, index)?).delivery(Delivery::Unreliable);
        match cx.tunnels.endpoint()?.send(&message, data).map_err(SocketError::from) {
            // The network drops a datagram without a word, too.
            Ok(()) | Err(SocketError::WOULD_BLOCK | SocketError::NO_BUFFER_SPACE) => Ok(data.len()),
            Err(error) => Err(error),
        }
    }

    pub fn handle_event(&mut self, event: &Event, data: &[u8]) {
        let tunnel = self.tunnels.iter_mut().find(|tunnel| tunnel.peer == Some(event.peer));
        let Some(Tunnel { route: Route { server, .. }, peer }) = tunnel else { return };
        let server = *server;
        if event.kind == EventKind::Disconnected {
            *peer = None;
            // Only a connected socket hears that its server is down. A wrong key must always be heard.
            let is_heard =
                |error: &_| self.remote.is_some() || *error == SocketError::ACCESS_DENIED;
            self.error = Some(connect_error(event)).filter(is_heard).or(self.error);
        } else if event.kind == EventKind::Message
            && self.bytes.len() + self.arrived.len() * footprint(0) < BUFFER_SIZE
        {
            self.take_in(server, data);
        }
    }

    fn take_in(&mut self, from: SocketAddr, data: &[u8]) {
        let is_from = |remote: SocketAddr| self.tunnel_to(remote) == self.tunnel_to(from);
        if self.remote.is_none_or(is_from) {
            self.arrived.push_back((from, data.len()));
            self.bytes.extend(data);
        }
    }

    /// Fetches the system's next datagram, unless one is waiting.
    fn fill(&mut self, cx: &mut Context) {
        for _ in 0..DISCARDS_PER_CALL {
            if !self.arrived.is_empty() || self.error.is_some() {
                return;
            }
            cx.scratch.resize(1 << 16, 0);
            match self.socket.recv_from(&mut cx.scratch).map_err(SocketError::from) {
                // Anyone could send in the name of a server that has a route.
                Ok((_, from)) if self.tunnel_to(from).is_some() => {}
                Ok((size, from)) => self.take_in(from, &cx.scratch[..size]),
                // On Windows, a socket with no port yet fails with the second.
                Err(SocketError::WOULD_BLOCK | SocketError::INVALID_ARGUMENT) => return,
                Err(error) => self.error = Some(error),
            }
        }
        cx.note_change(self.id);
    }

    /// Returns the datagram's whole size, and its sender. What does not fit is lost.
    pub fn receive(
        &mut self,
        cx: &mut Context,
        buffer: &mut [u8],
        peeks: bool,
    ) -> Result<(usize, SocketAddr)> {
        self.fill(cx);
        let Some(&(from, size)) = self.arrived.front() else {
            let end = self.remote.filter(|_| self.is_read_shut).map(|remote| (0, remote));
            return self.error.take().map_or(end.ok_or(SocketError::WOULD_BLOCK), Err);
        };
        let (front, back) = self.bytes.as_slices();
        let count = size.min(buffer.len());
        front.chain(back).read_exact(&mut buffer[..count])?;
        if !peeks {
            self.arrived.pop_front();
            self.bytes.drain(..size);
        }
        Ok((size, from))
    }

    pub fn shut_down(&mut self, how: Shutdown) -> Result<()> {
        self.remote_address()?;
        self.is_read_shut |= how != Shutdown::Write;
        self.is_write_shut |= how != Shutdown::Read;
        Ok(())
    }

    pub fn readiness(&mut self, cx: &mut Context) -> Readiness {
        self.fill(cx);
        Readiness {
            is_readable: !self.arrived.is_empty() || self.error.is_some() || self.is_read_shut,
            is_writable: self
                .socket
                .try_io(|| system::poll(&self.system(), PollFlags::OUT))
                .is_ok(),
            has_error: self.error.is_some(),
            available: self.arrived.front().map_or(0, |&(_, size)| size),
        }
    }

    pub fn close(self, cx: &mut Context) {
        self.tunnels.iter().filter_map(|it| it.peer).for_each(|peer| cx.tunnels.release(peer));
    }
}
