//! A client, its network's router with the firewall, and a server 20 ms beyond that.

use std::fmt;
use std::fs::File;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use hawser::LinkConfig;

use crate::link::Link;
use crate::machine::{Machine, TUN};

pub const SERVER: &str = "203.0.113.2";
const ROUTER: &str = "198.51.100.1";
const CLIENT: [&str; 2] = ["198.51.100.2", "198.51.100.3"];

/// What the firewall does, in words and as nftables has it.
#[derive(Clone, Copy, PartialEq)]
pub struct Rule(&'static str, &'static str);

pub mod rules {
    use super::Rule;

    pub const OPEN: Rule = Rule("UDP open", "accept");
    pub const DROP: Rule = Rule("UDP dropped", "meta l4proto udp drop");
    pub const DROP_UP: Rule = Rule("UDP up dropped", "iifname lan meta l4proto udp drop");
    pub const DROP_DOWN: Rule = Rule("UDP down dropped", "oifname lan meta l4proto udp drop");
    pub const REJECT: Rule = Rule("UDP rejected", "meta l4proto udp reject");
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}

pub struct Network {
    pub client: Arc<Machine>,
    pub server: Arc<Machine>,
    router: Machine,
    router_tun: File,
    link: Link,
    config: LinkConfig,
}

impl Network {
    pub fn new(edit: impl FnOnce(&mut LinkConfig)) -> Self {
        let mut config = LinkConfig::default();
        // Real threads never repeat a run, so each may as well lose other packets.
        config.seed = std::time::UNIX_EPOCH.elapsed().unwrap().subsec_nanos().into();
        config.delay = Duration::from_millis(20);
        edit(&mut config);

        let (client, router) = (Arc::new(Machine::new()), Machine::new());
        let router_tun = router.open_tun();
        std::fs::write("/proc/sys/net/ipv4/ip_forward", "1").unwrap();
        router.ip(&[
            &format!("link add lan up type veth peer name lan netns {}", client.path()),
            &format!("address add {ROUTER}/24 dev lan"),
            &format!("link set {TUN} up"),
            &format!("route add default dev {TUN}"),
        ]);
        client.ip(&["link set lan up"]);
        set_address(&client, CLIENT[0]);
        let (server, link) = attach_server(&router_tun, config);
        Self { client, server, router, router_tun, link, config }
    }

    pub fn set_firewall(&self, Rule(_, rule): Rule) {
        let chain = format!("chain pass {{ type filter hook forward priority 0; {rule}; }}");
        self.router.nft(&format!("flush ruleset\ntable ip firewall {{\n{chain}\n}}"));
    }

    /// As after a power cut, the old machine sends nothing more, and the new one knows no connection.
    pub fn replace_server(&mut self) {
        self.link.stop();
        (self.server, self.link) = attach_server(&self.router_tun, self.config);
    }

    /// Returns the client's new address.
    pub fn renumber_client(&self) -> IpAddr {
        self.client.ip(&[&format!("address delete {}/24 dev lan", CLIENT[0])]);
        set_address(&self.client, CLIENT[1]);
        CLIENT[1].parse().unwrap()
    }
}

fn set_address(client: &Machine, address: &str) {
    let route = format!("route add default via {ROUTER}");
    client.ip(&[&format!("address add {address}/24 dev lan"), &route]);
}

fn attach_server(router_tun: &File, config: LinkConfig) -> (Arc<Machine>, Link) {
    let server = Machine::new();
    let tun = server.plug_in(SERVER);
    (Arc::new(server), Link::new([router_tun.try_clone().unwrap(), tun], config))
}
