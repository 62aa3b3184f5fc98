//! Which servers a socket reaches by way of a gateway.

use std::net::SocketAddr;

use super::error::{Result, SocketError};
use crate::PeerId;

const MAX_ROUTES: usize = 64;

/// Traffic for `server` goes to a gateway instead.
pub struct Route {
    pub server: SocketAddr,
    pub gateway: String,
    pub token: Option<Vec<u8>>,
    pub is_used: bool,
    /// Over UDP, the connection that the first send has dialled, until it ends.
    pub peer: Option<PeerId>,
}

#[derive(Default)]
pub struct Routes(pub Vec<Route>);

impl Routes {
    pub fn find(&self, server: SocketAddr) -> Option<usize> {
        let plain = |address: SocketAddr| (address.ip().to_canonical(), address.port());
        self.0.iter().position(|route| plain(route.server) == plain(server))
    }

    /// Replaces any route to that server, from its next connection on.
    pub fn add(&mut self, route: Route) -> Result<()> {
        match self.find(route.server) {
            Some(index) => self.0[index] = Route { peer: self.0[index].peer, ..route },
            None if self.0.len() == MAX_ROUTES => return Err(SocketError::NO_BUFFER_SPACE),
            None => self.0.push(route),
        }
        Ok(())
    }
}
