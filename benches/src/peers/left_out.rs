//! Takes the place of a peer that has no transport in this build.

use anyhow::{Result, bail};

use super::{Connection, Endpoint, Settings, Transport};

/// Holds the advice that its calls fail with.
pub struct LeftOut(pub &'static str);

impl Transport for LeftOut {
    fn listen(&self, _clients: u32, _: Settings) -> Result<(Box<dyn Endpoint>, u16)> {
        bail!(self.0)
    }

    fn connect(&self, _port: u16, _: Settings) -> Result<(Box<dyn Endpoint>, Connection)> {
        bail!(self.0)
    }
}
