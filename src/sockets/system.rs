//! What TCP and UDP sockets ask of the system alike.

use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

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

/// Gives a port to a socket whose traffic goes by a gateway, as a connect or a send would.
pub fn ensure_bound(socket: &Socket, options: &Options) -> Result<()> {
    if local_address(socket).is_none() {
        let any: IpAddr =
            if options.is_v6 { Ipv6Addr::UNSPECIFIED.into() } else { Ipv4Addr::UNSPECIFIED.into() };
        socket.bind(&SocketAddr::new(any, 0).into())?;
    }
    Ok(())
}

/// Fails with `WouldBlock` if none of `wanted` holds, which on Windows asks for word of when one does.
pub fn poll(socket: &Socket, wanted: PollFlags) -> io::Result<PollFlags> {
    let mut polled = [PollFd::new(socket, wanted)];
    rustix::event::poll(&mut polled, Some(&Timespec::default()))?;
    Some(polled[0].revents()).filter(|found| !found.is_empty()).ok_or(ErrorKind::WouldBlock.into())
}
