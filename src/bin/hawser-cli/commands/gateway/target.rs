//! The server behind the gateway, as people write it.

use std::fmt;

use anyhow::{Result, bail, ensure};

use crate::args::address::{self, Remote};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protocol {
    Tcp,
    Udp,
}

#[derive(Clone, Debug)]
pub struct Target {
    pub protocol: Protocol,
    pub address: Remote,
}

impl Target {
    pub fn parse(text: &str) -> Result<Self> {
        let (scheme, rest) = text.split_once(':').unwrap_or_default();
        let protocol = match scheme.trim().to_ascii_lowercase().as_str() {
            "tcp" => Protocol::Tcp,
            "udp" => Protocol::Udp,
            _ => bail!("say which protocol the server speaks: tcp://HOST:PORT or udp://HOST:PORT"),
        };
        let rest = rest.trim_matches(|it: char| it.is_whitespace() || it == '/' || it == '\\');
        ensure!(!rest.contains(['/', '?', '@']), "write only a host and a port after {scheme}://");
        ensure!(!rest.contains('#'), "the server has no key; the gateway's own is in --key-file");
        Ok(Self { protocol, address: address::parse_remote(rest)? })
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scheme = if self.protocol == Protocol::Tcp { "tcp" } else { "udp" };
        write!(f, "{scheme}://{}", self.address)
    }
}
