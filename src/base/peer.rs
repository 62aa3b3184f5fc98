//! Who is at the other end.

use std::fmt;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use super::carrier::Carrier;
use super::config::{CarrierChoice, Config};
use super::key::PublicKey;

/// Names one connection of one endpoint. Ids count up from 1 and fit an `i32`, so a stale id
/// does not name a newer connection. Zero names nobody.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PeerId(pub u32);

impl PeerId {
    const GUEST: u32 = 1 << 31;

    /// A guest has come for one of the server's services. The game never learns of it, and its ids
    /// lie outside the game's.
    #[inline]
    pub(crate) fn is_guest(self) -> bool {
        self.0 & Self::GUEST != 0
    }

    pub(crate) fn to_guest(self) -> Self {
        Self(self.0 | Self::GUEST)
    }

    /// Whether it was handed out after `other`, also once the ids have wrapped.
    pub(crate) fn is_newer_than(self, other: Self) -> bool {
        (self.0.wrapping_sub(other.0) << 1) as i32 > 0
    }
}

impl fmt::Display for PeerId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Hands out ids to both the callers, who connect, and the wire, which accepts.
#[derive(Clone, Debug, Default)]
pub struct PeerIds(Arc<AtomicU32>);

impl PeerIds {
    pub fn next(&self, in_use: impl Fn(PeerId) -> bool) -> PeerId {
        loop {
            let id = PeerId(self.0.fetch_add(1, Ordering::Relaxed) & i32::MAX as u32);
            if id.0 != 0 && !in_use(id) {
                return id;
            }
        }
    }
}

/// What is known about a peer.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PeerInfo {
    /// `None` until the connection is made.
    pub address: Option<SocketAddr>,
    /// The id in the client's token, or else the `uuid` that the client claims.
    pub player_id: u64,
    /// The game's data from the client's token; `None` if the client showed no token.
    pub token_data: Option<Vec<u8>>,
    /// On a client, the key that the server proved it holds.
    pub server_key: Option<PublicKey>,
    /// The largest reliable message that both ends allow.
    pub max_reliable_size: u32,
    /// The largest unreliable message that both ends allow.
    pub max_unreliable_size: u32,
    /// What moves its packets now. On the native wire it can change during a connection.
    pub carrier: Carrier,
}

impl PeerInfo {
    /// What is known before the other end has said anything.
    pub(crate) fn new(config: &Config) -> Self {
        let max_reliable_size = config.max_reliable_size.min(config.max_body_size());
        let max_unreliable_size = config.max_unreliable_size.min(config.max_body_size());
        let carrier = if config.wire.is_tcp() { Carrier::Tcp } else { Carrier::Udp };
        Self { max_reliable_size, max_unreliable_size, carrier, ..Self::default() }
    }
}

/// What a client brings to the native wire's handshake.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct ConnectOptions {
    /// Refuse any server that does not hold this key.
    pub server_key: Option<PublicKey>,
    /// A token from [`TokenRequest::issue`](crate::TokenRequest::issue). It pins its server's key.
    pub token: Option<Vec<u8>>,
    /// Up to 512 bytes that the server gets with its `Connected` event.
    pub payload: Vec<u8>,
    /// The service to be a guest of, or 0.
    pub(crate) service: u32,
    /// Takes the place of the endpoint's setting.
    pub(crate) carrier: Option<CarrierChoice>,
}

impl ConnectOptions {
    /// The most that `payload` can hold.
    pub const MAX_PAYLOAD_SIZE: usize = 512;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_skip_zero_and_live_peers_when_they_wrap() {
        let ids = PeerIds(Arc::new(AtomicU32::new(i32::MAX as u32)));
        let next = || ids.next(|id| id == PeerId(1));
        assert_eq!([next(), next()], [PeerId(i32::MAX as u32), PeerId(2)]);
    }
}
