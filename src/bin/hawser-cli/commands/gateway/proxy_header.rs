//! The PROXY protocol, which tells a server where a player is.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

use ppp::{v1, v2};

use super::target::Protocol;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum ProxyVersion {
    /// A line of text, for TCP only
    #[value(alias = "1")]
    V1,
    /// Binary. Over UDP it comes before every datagram
    #[value(alias = "2")]
    V2,
}

impl ProxyVersion {
    pub fn header(
        self,
        protocol: Protocol,
        player: SocketAddr,
        gateway: SocketAddr,
    ) -> io::Result<Vec<u8>> {
        let addresses = of_one_family(player, gateway);
        let transport = match protocol {
            Protocol::Tcp => v2::Protocol::Stream,
            Protocol::Udp => v2::Protocol::Datagram,
        };
        let command = v2::Version::Two | v2::Command::Proxy;
        match self {
            Self::V1 => Ok(v1::Addresses::from(addresses).to_string().into_bytes()),
            Self::V2 => v2::Builder::with_addresses(command, transport, addresses).build(),
        }
    }
}

/// A header has one family, and a gateway on `[::]` has players of both.
fn of_one_family(player: SocketAddr, gateway: SocketAddr) -> (SocketAddr, SocketAddr) {
    let source = player.ip().to_canonical();
    let destination = match (source, gateway.ip().to_canonical()) {
        (IpAddr::V4(_), IpAddr::V6(_)) => Ipv4Addr::UNSPECIFIED.into(),
        (IpAddr::V6(_), IpAddr::V4(_)) => Ipv6Addr::UNSPECIFIED.into(),
        (_, destination) => destination,
    };
    ((source, player.port()).into(), (destination, gateway.port()).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_header_has_the_players_family() {
        for (player, gateway, line) in [
            ("[::ffff:192.0.2.7]:5", "[::]:9", "PROXY TCP4 192.0.2.7 0.0.0.0 5 9\r\n"),
            ("[2001:db8::7]:5", "[::1]:9", "PROXY TCP6 2001:db8::7 ::1 5 9\r\n"),
            ("[2001:db8::7]:5", "0.0.0.0:9", "PROXY TCP6 2001:db8::7 :: 5 9\r\n"),
        ] {
            let (player, gateway) = (player.parse().unwrap(), gateway.parse().unwrap());
            let header = ProxyVersion::V1.header(Protocol::Tcp, player, gateway).unwrap();
            assert_eq!(String::from_utf8(header).unwrap(), line);
        }
    }
}
