//! Failures by their Winsock numbers, which .NET uses on every system.

use std::io;

/// A Winsock error number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("socket error {0}")]
pub struct SocketError(pub i32);

pub type Result<T> = std::result::Result<T, SocketError>;

impl SocketError {
    pub const ACCESS_DENIED: Self = Self(10013);
    pub const INVALID_ARGUMENT: Self = Self(10022);
    pub const TOO_MANY_SOCKETS: Self = Self(10024);
    pub const WOULD_BLOCK: Self = Self(10035);
    pub const ALREADY_IN_PROGRESS: Self = Self(10037);
    pub const NOT_SOCKET: Self = Self(10038);
    pub const DESTINATION_REQUIRED: Self = Self(10039);
    pub const MESSAGE_SIZE: Self = Self(10040);
    pub const NOT_SUPPORTED: Self = Self(10045);
    pub const NETWORK_DOWN: Self = Self(10050);
    pub const NETWORK_UNREACHABLE: Self = Self(10051);
    pub const CONNECTION_ABORTED: Self = Self(10053);
    pub const CONNECTION_RESET: Self = Self(10054);
    pub const NO_BUFFER_SPACE: Self = Self(10055);
    pub const IS_CONNECTED: Self = Self(10056);
    pub const NOT_CONNECTED: Self = Self(10057);
    pub const SHUTDOWN: Self = Self(10058);
    pub const TIMED_OUT: Self = Self(10060);
    pub const CONNECTION_REFUSED: Self = Self(10061);
    /// `WSAESTALE`, which no socket call of a system gives.
    pub const TOKEN_NEEDED: Self = Self(10070);
    /// `WSASYSCALLFAILURE`, for what has no number of its own.
    pub const SYSTEM_CALL: Self = Self(10107);
    pub const HOST_NOT_FOUND: Self = Self(11001);
}

impl From<io::Error> for SocketError {
    fn from(error: io::Error) -> Self {
        match error.raw_os_error() {
            _ if error.kind() == io::ErrorKind::WouldBlock => Self::WOULD_BLOCK,
            Some(code) => Self::from_system(code),
            None => Self::SYSTEM_CALL,
        }
    }
}

impl SocketError {
    #[cfg(windows)]
    fn from_system(code: i32) -> Self {
        if code >= 10_000 { Self(code) } else { Self::SYSTEM_CALL }
    }

    #[cfg(unix)]
    fn from_system(errno: i32) -> Self {
        match errno {
            libc::EACCES | libc::EPERM => Self::ACCESS_DENIED,
            libc::EINVAL => Self::INVALID_ARGUMENT,
            libc::EMFILE | libc::ENFILE => Self::TOO_MANY_SOCKETS,
            libc::EINPROGRESS => Self::WOULD_BLOCK,
            libc::EALREADY => Self::ALREADY_IN_PROGRESS,
            libc::ENOTSOCK | libc::EBADF => Self::NOT_SOCKET,
            libc::EDESTADDRREQ => Self::DESTINATION_REQUIRED,
            libc::EMSGSIZE => Self::MESSAGE_SIZE,
            libc::ENOPROTOOPT => Self(10042),
            libc::EPROTONOSUPPORT => Self(10043),
            libc::EOPNOTSUPP => Self::NOT_SUPPORTED,
            libc::EAFNOSUPPORT => Self(10047),
            libc::EADDRINUSE => Self(10048),
            libc::EADDRNOTAVAIL | libc::ENODEV => Self(10049),
            libc::ENETDOWN => Self::NETWORK_DOWN,
            libc::ENETUNREACH => Self::NETWORK_UNREACHABLE,
            libc::ENETRESET => Self(10052),
            libc::ECONNABORTED => Self::CONNECTION_ABORTED,
            libc::ECONNRESET => Self::CONNECTION_RESET,
            libc::ENOBUFS | libc::ENOMEM => Self::NO_BUFFER_SPACE,
            libc::EISCONN => Self::IS_CONNECTED,
            libc::ENOTCONN => Self::NOT_CONNECTED,
            libc::EPIPE | libc::ESHUTDOWN => Self::SHUTDOWN,
            libc::ETIMEDOUT => Self::TIMED_OUT,
            libc::ECONNREFUSED => Self::CONNECTION_REFUSED,
            libc::EHOSTDOWN => Self(10064),
            libc::EHOSTUNREACH => Self(10065),
            _ => Self::SYSTEM_CALL,
        }
    }
}
