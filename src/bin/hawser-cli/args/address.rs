//! Addresses as people type them.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use anyhow::{Context, Result, bail, ensure};

const LOOPBACK: IpAddr = IpAddr::V4(Ipv4Addr::LOCALHOST);

/// A server to connect to.
#[derive(Clone, Debug)]
pub struct Remote {
    pub host: String,
    pub port: u16,
}

impl fmt::Display for Remote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { host, port } = self;
        if host.contains(':') { write!(f, "[{host}]:{port}") } else { write!(f, "{host}:{port}") }
    }
}

pub fn parse_remote(text: &str) -> Result<Remote> {
    let (host, port) = split(text)?;
    ensure!(port != 0, "port 0 cannot be connected to; give the port that the server printed");
    Ok(Remote { host: host.unwrap_or_else(|| LOOPBACK.to_string()), port })
}

/// Where a server binds. That is loopback unless an IP address says otherwise.
pub fn parse_local(text: &str) -> Result<SocketAddr> {
    let (host, port) = split(text)?;
    let ip = match host.as_deref() {
        None | Some("localhost") => LOOPBACK,
        Some(host) => host.parse().ok().context(
            "a server listens on localhost or on an IP address of this machine; 0.0.0.0 means all of them",
        )?,
    };
    Ok((ip, port).into())
}

/// The host, if there is one, in lower case and without brackets, and the port.
fn split(text: &str) -> Result<(Option<String>, u16)> {
    let text = text.trim();
    ensure!(!text.is_empty(), "the address is empty; write it like localhost:7777");
    ensure!(!text.contains("://"), "an address is not a URL; write it like localhost:7777");
    let (host, port) = if let Some(bracketed) = text.strip_prefix('[') {
        let (host, rest) = bracketed.split_once(']').context("the closing ] is missing")?;
        let port = rest.trim().strip_prefix(':');
        (host, port.context("the port is missing; write it like [::1]:7777")?)
    } else {
        match text.split_once(':') {
            Some((_, rest)) if rest.contains(':') => {
                bail!("an IPv6 address needs brackets and then a port, like [::1]:7777")
            }
            Some(parts) => parts,
            None if text.bytes().all(|byte| byte.is_ascii_digit()) => ("", text),
            None => (text, ""),
        }
    };
    let (host, port) = (host.trim(), port.trim());
    ensure!(!port.is_empty(), "the port is missing; write it like localhost:7777");
    ensure!(!host.contains(char::is_whitespace), "the host has a space in it");
    let port = port.parse().ok().context("the port must be a number up to 65535")?;
    Ok(((!host.is_empty()).then(|| host.to_ascii_lowercase()), port))
}
