//! Two network namespaces with a bad link between them. Unlike the relay, it can lose TCP's packets.

#[path = "../../../../tests/firewall/link.rs"]
mod link;
#[path = "../../../../tests/firewall/machine.rs"]
#[allow(dead_code, reason = "there is no firewall here")]
mod machine;

use std::net::{IpAddr, Ipv4Addr};
use std::process::Command;
use std::{panic, thread};

use anyhow::{Context, Result, ensure};
use hawser::LinkConfig;

use link::Link;
use machine::Machine;

pub const SERVER: IpAddr = IpAddr::V4(Ipv4Addr::new(203, 0, 113, 2));
const CLIENT: &str = "203.0.113.1";

pub struct Network {
    pub client: Machine,
    pub server: Machine,
}

/// Fails with the cause if this user cannot make a network here.
pub fn check_allowed() -> Result<()> {
    let probe = ["--net", "ip", "tuntap", "add", "mode", "tun"];
    let output = Command::new("unshare").args(probe).output().context("cannot run unshare")?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(())
}

/// Does `work` on a thread of its own, because a thread cannot return to the real network.
pub fn with<T: Send>(link: LinkConfig, work: impl FnOnce(&Network) -> T + Send) -> T {
    let inside = || {
        let (client, server) = (Machine::new(), Machine::new());
        // The gateway reaches the server by it.
        server.ip(&["link set lo up"]);
        let _link = Link::new([client.plug_in(CLIENT), server.plug_in(&SERVER.to_string())], link);
        work(&Network { client, server })
    };
    thread::scope(|scope| scope.spawn(inside).join().unwrap_or_else(|it| panic::resume_unwind(it)))
}
