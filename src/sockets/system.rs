//! What TCP and UDP sockets ask of the system alike.

use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};

use rustix::event::{PollFd, PollFlags, Timespec};
use socket2::{Domain, SockAddr, Socket, Type};

use super::error::{Result, SocketError};
use super::options::Options;

/// What a call would find now.
#[derive(Clone, Copy, Debug, Default)]
pub struct Readiness {
    /// A receive or an accept would not block.
    pub is_readable: bool,
    pub is_writable: bool,
    pub has_error: bool,
    /// The bytes that have arrived, or the size of the next datagram.
    pub available: usize,
}

pub fn open(kind: Type, options: &Options) -> Result<Socket> {
    let socket = Socket::new(if options.is_v6 { Domain::IPV6 } else { Domain::IPV4 }, kind, None)?;
    socket.set_nonblocking(true)?;
    options.apply_all(&socket)?;
    Ok(socket)
}

pub fn address(address: io::Result<SockAddr>) -> Result<SocketAddr> {
    address?.as_socket().ok_or(SocketError::INVALID_ARGUMENT)
}

/// `None` until it has a port.
pub fn local_address(socket: &Socket) -> Option<SocketAddr> {
    address(socket.local_addr()).ok().filter(|local| local.port() != 0)
}

fn any_address(is_v6: bool) -> SocketAddr {
    let any: IpAddr =
        if is_v6 { Ipv6Addr::UNSPECIFIED.into() } else { Ipv4Addr::UNSPECIFIED.into() };
    (any, 0).into()
}

/// The local address that the system would choose. Asking sends nothing.
pub fn source_toward(remote: SocketAddr) -> Option<IpAddr> {
    let remote = SocketAddr::new(remote.ip().to_canonical(), remote.port());
    let probe = UdpSocket::bind(any_address(remote.is_ipv6())).ok()?;
    probe.connect(remote).and_then(|()| probe.local_addr()).ok().map(|local| local.ip())
}

/// Gives a port to a socket whose traffic for `server` goes by a gateway, as a connect or a send would.
/// Fails if it has been asked for what the gateway's connection cannot do.
pub fn prepare_route(socket: &Socket, options: &Options, server: SocketAddr) -> Result<()> {
    let is_usual = |ip: IpAddr| ip.is_unspecified() || source_toward(server) == Some(ip);
    match local_address(socket) {
        _ if options.shapes_packets() => Err(SocketError::NOT_SUPPORTED),
        Some(local) if is_usual(local.ip().to_canonical()) => Ok(()),
        Some(_) => Err(SocketError::NOT_SUPPORTED),
        None => Ok(socket.bind(&any_address(options.is_v6).into())?),
    }
}

/// Fails with `WouldBlock` if none of `wanted` holds, which on Windows asks for word of when one does.
pub fn poll(socket: &Socket, wanted: PollFlags) -> io::Result<PollFlags> {
    let mut polled = [PollFd::new(socket, wanted)];
    rustix::event::poll(&mut polled, Some(&Timespec::default()))?;
    Some(polled[0].revents()).filter(|found| !found.is_empty()).ok_or(ErrorKind::WouldBlock.into())
}
