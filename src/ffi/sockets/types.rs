//! The structs and constants of the socket calls.

use std::net::{IpAddr, Ipv4Addr, SocketAddr, SocketAddrV6};

use crate::ffi::args;
use crate::ffi::guard::Failure;
use crate::sockets::SocketOption;

/// Names a socket of one set. Sockets count up from 1 and fit an `int32_t`.
pub type HawserSocket = u32;
/// `HAWSER_OK`, a negative `HAWSER_ERR_` value for a mistake in the call, or a positive Winsock error
/// number on every system, such as 10061 for a refused connection.
pub type HawserSocketStatus = i32;

/// The call cannot be done yet. `hawser_sockets_wait` names the socket when it is worth another try.
pub const HAWSER_SOCKET_WOULD_BLOCK: HawserSocketStatus = 10035;
/// The route's token has been used. Call `hawser_socket_route` with a new one, and repeat the call.
pub const HAWSER_SOCKET_TOKEN_NEEDED: HawserSocketStatus = 10070;

/// 1 to send small writes at once. A gateway's connection always does.
pub const HAWSER_SOCKET_OPTION_NO_DELAY: u32 = 0;
/// 1 to probe a quiet connection. A gateway's connection always does, by its endpoint's settings.
pub const HAWSER_SOCKET_OPTION_KEEP_ALIVE: u32 = 1;
/// The seconds of quiet before the first probe.
pub const HAWSER_SOCKET_OPTION_KEEP_ALIVE_TIME: u32 = 2;
/// The seconds between probes.
pub const HAWSER_SOCKET_OPTION_KEEP_ALIVE_INTERVAL: u32 = 3;
/// How many probes may go unanswered.
pub const HAWSER_SOCKET_OPTION_KEEP_ALIVE_RETRIES: u32 = 4;
/// 1 to share a port with other sockets that set this.
pub const HAWSER_SOCKET_OPTION_REUSE_ADDRESS: u32 = 5;
/// 1 to allow sends to a broadcast address.
pub const HAWSER_SOCKET_OPTION_BROADCAST: u32 = 6;
/// 0 to make a close reset the connection. With -1 or any more, what was sent is delivered after it.
pub const HAWSER_SOCKET_OPTION_LINGER: u32 = 7;
/// The system's send buffer, in bytes.
pub const HAWSER_SOCKET_OPTION_SEND_BUFFER: u32 = 8;
/// The system's receive buffer, in bytes.
pub const HAWSER_SOCKET_OPTION_RECEIVE_BUFFER: u32 = 9;
/// The time to live of packets. It cannot be combined with a route.
pub const HAWSER_SOCKET_OPTION_TTL: u32 = 10;
/// IPv4's type of service. It cannot be combined with a route.
pub const HAWSER_SOCKET_OPTION_TYPE_OF_SERVICE: u32 = 11;
/// 0 to let an IPv6 socket use IPv4 too. It starts at 1.
pub const HAWSER_SOCKET_OPTION_V6_ONLY: u32 = 12;
/// The time to live of multicast packets.
pub const HAWSER_SOCKET_OPTION_MULTICAST_TTL: u32 = 13;
/// 1 to receive this machine's own multicast packets.
pub const HAWSER_SOCKET_OPTION_MULTICAST_LOOPBACK: u32 = 14;

pub(super) fn option_from(value: u32) -> Result<SocketOption, Failure> {
    use SocketOption::*;
    Ok(match value {
        HAWSER_SOCKET_OPTION_NO_DELAY => NoDelay,
        HAWSER_SOCKET_OPTION_KEEP_ALIVE => KeepAlive,
        HAWSER_SOCKET_OPTION_KEEP_ALIVE_TIME => KeepAliveTime,
        HAWSER_SOCKET_OPTION_KEEP_ALIVE_INTERVAL => KeepAliveInterval,
        HAWSER_SOCKET_OPTION_KEEP_ALIVE_RETRIES => KeepAliveRetries,
        HAWSER_SOCKET_OPTION_REUSE_ADDRESS => ReuseAddress,
        HAWSER_SOCKET_OPTION_BROADCAST => Broadcast,
        HAWSER_SOCKET_OPTION_LINGER => Linger,
        HAWSER_SOCKET_OPTION_SEND_BUFFER => SendBuffer,
        HAWSER_SOCKET_OPTION_RECEIVE_BUFFER => ReceiveBuffer,
        HAWSER_SOCKET_OPTION_TTL => Ttl,
        HAWSER_SOCKET_OPTION_TYPE_OF_SERVICE => TypeOfService,
        HAWSER_SOCKET_OPTION_V6_ONLY => V6Only,
        HAWSER_SOCKET_OPTION_MULTICAST_TTL => MulticastTtl,
        HAWSER_SOCKET_OPTION_MULTICAST_LOOPBACK => MulticastLoopback,
        other => return Err(Failure::UnknownConstant("option", other.into())),
    })
}

/// An IP address and a port.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct HawserSocketAddress {
    /// In network order. IPv4 takes the first four bytes.
    pub ip: [u8; 16],
    /// IPv6: the index of the interface, for an address that needs one.
    pub scope: u32,
    /// In the machine's own byte order.
    pub port: u16,
    /// 4 or 6, or 0 in a result that has no address.
    pub version: u16,
}

impl HawserSocketAddress {
    /// # Safety
    /// The header's pointer rules.
    pub(super) unsafe fn read(
        name: &'static str,
        pointer: *const Self,
    ) -> Result<SocketAddr, Failure> {
        // SAFETY: by this function's contract.
        let Self { ip, scope, port, version } = unsafe { args::read(name, pointer) }?;
        match version {
            4 => Ok((Ipv4Addr::new(ip[0], ip[1], ip[2], ip[3]), port).into()),
            6 => Ok(SocketAddrV6::new(ip.into(), port, 0, scope).into()),
            other => Err(Failure::UnknownConstant("version", other.into())),
        }
    }
}

impl From<SocketAddr> for HawserSocketAddress {
    fn from(address: SocketAddr) -> Self {
        let (ip, version) = match address.ip() {
            IpAddr::V4(ip) => (args::padded(&ip.octets()), 4),
            IpAddr::V6(ip) => (ip.octets(), 6),
        };
        let scope = if let SocketAddr::V6(address) = address { address.scope_id() } else { 0 };
        Self { ip, scope, port: address.port(), version }
    }
}

/// What a call on a socket would find now.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct HawserSocketState {
    /// The bytes that have arrived, or the size of the next datagram.
    pub available: u32,
    /// How the last connect has ended: `HAWSER_OK`, `HAWSER_SOCKET_WOULD_BLOCK` while it is under
    /// way, 10057 if there has been none, or its error.
    pub connection: HawserSocketStatus,
    /// 1 if a receive or an accept would not block.
    pub is_readable: u16,
    /// 1 if a send would not block.
    pub is_writable: u16,
    /// 1 if an error waits to be reported.
    pub has_error: u16,
    /// Always 0.
    pub reserved: u16,
}
