//! What a wire may ask about the machine's network.

use std::net::SocketAddr;

pub trait Routes {
    fn has_route(&self, _remote: SocketAddr) -> bool {
        true
    }

    /// Where a connection to `current` should go instead, if anywhere. Nothing has shown that the
    /// server answers at its other `addresses`, so they are a last resort.
    fn detour(&self, current: SocketAddr, addresses: &[SocketAddr]) -> Option<SocketAddr> {
        let reachable = addresses.iter().copied().find(|&address| self.has_route(address));
        reachable.filter(|_| !self.has_route(current))
    }
}
