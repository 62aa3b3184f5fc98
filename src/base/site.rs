//! Counting peers by where they come from.

use std::collections::HashMap;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

use rustc_hash::FxHashMap;

use super::peer::PeerId;

/// What one household or machine has to itself: an IPv4 address, or an IPv6 /64.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Site(IpAddr);

impl Site {
    /// `None` for `localhost`, from which a proxy or a load test brings everybody.
    pub fn of(address: SocketAddr) -> Option<Self> {
        match address.ip() {
            IpAddr::V4(Ipv4Addr::LOCALHOST) | IpAddr::V6(Ipv6Addr::LOCALHOST) => None,
            IpAddr::V6(ip) => Some(Self(Ipv6Addr::from_bits(ip.to_bits() >> 64 << 64).into())),
            ip => Some(Self(ip)),
        }
    }
}

/// The sites of the peers that came to us.
#[derive(Debug, Default)]
pub struct Census {
    sites: FxHashMap<PeerId, Site>,
    /// The keys come from the network, so this has the standard keyed hash.
    counts: HashMap<Site, u32>,
}

impl Census {
    /// How many peers share the site of `address`, not counting `except`.
    pub fn count(&self, address: SocketAddr, except: Option<PeerId>) -> u32 {
        let Some(site) = Site::of(address) else { return 0 };
        let is_excepted = except.is_some_and(|peer| self.sites.get(&peer) == Some(&site));
        self.counts.get(&site).map_or(0, |count| count - u32::from(is_excepted))
    }

    pub fn place(&mut self, peer: PeerId, address: SocketAddr) {
        self.remove(peer);
        if let Some(site) = Site::of(address) {
            self.sites.insert(peer, site);
            *self.counts.entry(site).or_default() += 1;
        }
    }

    pub fn remove(&mut self, peer: PeerId) {
        let Some(site) = self.sites.remove(&peer) else { return };
        if let Some(count @ 2..) = self.counts.remove(&site) {
            self.counts.insert(site, count - 1);
        }
    }
}
