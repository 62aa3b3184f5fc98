//! The real machine: its clock, its sockets and its resolver.

use std::io;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;
use std::time::{Duration, Instant};

use mio::{Poll, Registry, Token, Waker};
use parking_lot::Mutex;

use super::host::{Host, Received, Resolved};
use super::keys::unix_time;
use super::resolver::Resolver;
use super::socket::{ReceiveBuffers, UdpSocket};
use crate::base::datagrams::{Datagrams, Path};
use crate::base::peer::PeerId;
use crate::base::reason::{Farewell, Reason};
use crate::base::time::Time;

/// Besides these, there is one for connecting out in each address family.
const MAX_LISTENERS: usize = 8;
const WAKE_TOKEN: Token = Token(usize::MAX);

/// Waits for the sockets. It is apart from them, so that waiting holds no lock on the driver.
pub struct Sleeper {
    poll: Mutex<(Poll, mio::Events)>,
    waker: Waker,
}

impl Sleeper {
    pub fn sleep(&self, timeout: Option<Duration>) {
        let Some(mut guard) = self.poll.try_lock_for(timeout.unwrap_or(Duration::MAX)) else {
            return;
        };
        let (poll, events) = &mut *guard;
        // Every socket is read on every turn, so an interrupted wait is only an early one.
        let _ = poll.poll(events, timeout);
    }

    pub fn wake(&self) {
        // It fails only if the process has closed our descriptors, and then nothing can help.
        let _ = self.waker.wake();
    }
}

pub struct SystemHost {
    started: Instant,
    registry: Registry,
    /// Never removed, so an index names a socket for good.
    sockets: Vec<UdpSocket>,
    listeners: usize,
    buffers: ReceiveBuffers,
    resolver: Resolver,
}

impl SystemHost {
    pub fn new() -> io::Result<(Self, Arc<Sleeper>)> {
        let poll = Poll::new()?;
        let registry = poll.registry().try_clone()?;
        let waker = Waker::new(&registry, WAKE_TOKEN)?;
        let sleeper =
            Arc::new(Sleeper { poll: Mutex::new((poll, mio::Events::with_capacity(16))), waker });
        let host = Self {
            started: Instant::now(),
            registry,
            sockets: Vec::new(),
            listeners: 0,
            buffers: ReceiveBuffers::new(),
            resolver: Resolver::new(Arc::downgrade(&sleeper)),
        };
        Ok((host, sleeper))
    }

    fn open(&mut self, address: SocketAddr) -> io::Result<SocketAddr> {
        let socket = UdpSocket::bind(address, self.sockets.len() as u8, &self.registry)?;
        let bound = socket.local_address();
        self.sockets.push(socket);
        Ok(bound)
    }

    /// Keeps the addresses that a socket can be had for.
    fn prepare(&mut self, mut addresses: Vec<SocketAddr>) -> Result<Vec<SocketAddr>, Farewell> {
        let mut failure = Farewell::from(Reason::NameNotResolved);
        addresses.retain(|&remote| {
            let any = if remote.is_ipv4() {
                Ipv4Addr::UNSPECIFIED.into()
            } else {
                Ipv6Addr::UNSPECIFIED.into()
            };
            route(&self.sockets, &Path::to(remote)).is_some()
                || (self.open(SocketAddr::new(any, 0)))
                    .inspect_err(|error| failure = Farewell::because(Reason::SocketError, error))
                    .is_ok()
        });
        if addresses.is_empty() { Err(failure) } else { Ok(addresses) }
    }
}

/// The socket that a datagram leaves by. An endpoint that listens connects from that same port.
fn route(sockets: &[UdpSocket], path: &Path) -> Option<usize> {
    path.socket
        .map(usize::from)
        .or_else(|| sockets.iter().position(|socket| socket.can_reach(path.remote)))
}

impl Host for SystemHost {
    fn now(&self) -> Time {
        Time::START + self.started.elapsed()
    }

    fn unix_time(&self) -> Duration {
        unix_time()
    }

    fn listen(&mut self, address: SocketAddr) -> io::Result<SocketAddr> {
        if self.listeners == MAX_LISTENERS {
            return Err(io::Error::other(format!(
                "an endpoint listens on at most {MAX_LISTENERS} addresses"
            )));
        }
        let bound = self.open(address)?;
        self.listeners += 1;
        Ok(bound)
    }

    fn resolve(&mut self, peer: PeerId, name: &str, port: u16) {
        self.resolver.resolve(peer, name, port);
    }

    fn poll_resolved(&mut self) -> Option<Resolved> {
        let (peer, found) = self.resolver.poll()?;
        let found = found.map_err(|error| Farewell::because(Reason::NameNotResolved, error));
        Some((peer, found.and_then(|addresses| self.prepare(addresses))))
    }

    fn receive(&mut self, handle: &mut dyn FnMut(&Path, &mut [u8])) -> Received {
        let mut received = Received::default();
        for socket in &self.sockets {
            received.has_more |= socket.receive(&mut self.buffers, |path, datagram| {
                received.datagrams += 1;
                handle(path, datagram);
            });
        }
        received
    }

    fn send(&mut self, datagrams: &Datagrams) -> u64 {
        let sockets = &self.sockets;
        let send_by = |(index, socket): (usize, &UdpSocket)| {
            socket
                .send(datagrams.runs().filter(|(run, _)| route(sockets, &run.path) == Some(index)))
        };
        sockets.iter().enumerate().map(send_by).sum()
    }
}
