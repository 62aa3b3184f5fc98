//! What passes between the native protocol and those that use it for a relay.

use std::net::SocketAddr;

use arrayvec::ArrayVec;

use super::bodies::Bodies;
use super::bucket::Bucket;
use super::peer::PeerId;

/// The most addresses that one end offers for a direct path.
pub const MAX_OFFERED: usize = 4;

/// What a packet counts for a relay's rate beyond its size, so that tiny ones are limited too.
pub const PACKET_COST: u32 = 64;

pub type Addresses = ArrayVec<SocketAddr, MAX_OFFERED>;

/// What has come on the connections between a relay and its clients. It is emptied after each batch.
#[derive(Debug, Default)]
pub struct Relayed {
    pub senders: Vec<PeerId>,
    pub packets: Bodies,
    /// The peers that have a new address.
    pub moved: Vec<PeerId>,
}

impl Relayed {
    pub fn push(&mut self, sender: PeerId, packet: &[u8]) {
        self.senders.push(sender);
        self.packets.push(packet);
    }

    pub fn iter(&self) -> impl Iterator<Item = (PeerId, &[u8])> {
        self.senders.iter().copied().zip(self.packets.iter())
    }

    pub fn clear(&mut self) {
        self.senders.clear();
        self.packets.clear();
        self.moved.clear();
    }
}

/// Where this endpoint may be reached without its relay.
#[derive(Debug)]
pub struct Whereabouts {
    /// Its UDP socket as the relay sees it, from beyond any NAT.
    pub public: Option<SocketAddr>,
    /// Its sockets on its own networks.
    pub local: Addresses,
    /// The relay's address. The runtime takes it, and renews `local`.
    pub stale_towards: Option<SocketAddr>,
    /// Spent by every probe of an address that a peer has offered.
    pub probes: Bucket,
}

impl Default for Whereabouts {
    fn default() -> Self {
        let (public, local, stale_towards) = Default::default();
        Self { public, local, stale_towards, probes: Bucket::new(100, 400) }
    }
}

impl Whereabouts {
    /// Those nearest to a peer on the same network come first.
    pub fn addresses(&self) -> impl Iterator<Item = SocketAddr> {
        let public = self.public.filter(|public| !self.local.contains(public));
        self.local.iter().copied().take(MAX_OFFERED - 1).chain(public)
    }
}
