//! The server's addresses. A thread keeps them fresh, so that the loop never waits for a lookup.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs};
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError, SyncSender};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use parking_lot::Mutex;
use tracing::{info, warn};

use super::target::Target;
use crate::logging::untrusted;

const LONGEST_INTERVAL: Duration = Duration::from_secs(10);
/// However many connects fail.
const SHORTEST_INTERVAL: Duration = Duration::from_secs(1);
/// They share the time of one connect.
const MAX_ADDRESSES: usize = 8;

pub struct Resolver {
    addresses: Arc<Mutex<Vec<SocketAddr>>>,
    hurry: SyncSender<()>,
}

impl Resolver {
    /// Waits for the first lookup. That may fail, as the server's container may start later.
    pub fn start(target: &Target) -> Result<Self> {
        let (hurry, hurried) = mpsc::sync_channel(1);
        let addresses = Arc::default();
        let mut lookup =
            Lookup { target: target.clone(), addresses: Arc::clone(&addresses), has_failed: false };
        lookup.refresh();
        let keep_fresh = move || {
            while hurried.recv_timeout(LONGEST_INTERVAL) != Err(RecvTimeoutError::Disconnected) {
                lookup.refresh();
                thread::sleep(SHORTEST_INTERVAL);
            }
        };
        if target.address.host.parse::<IpAddr>().is_err() {
            let thread = thread::Builder::new().name("resolver".to_owned());
            thread.spawn(keep_fresh).context("cannot start a thread")?;
        }
        Ok(Self { addresses, hurry })
    }

    /// In the order in which to try them.
    pub fn addresses(&self) -> Vec<SocketAddr> {
        self.addresses.lock().clone()
    }

    /// Puts an address last, and looks the name up again in case the server has moved.
    pub fn note_failure(&self, address: Option<SocketAddr>) {
        self.addresses.lock().sort_by_key(|&known| Some(known) == address);
        let _ = self.hurry.try_send(());
    }
}

struct Lookup {
    target: Target,
    addresses: Arc<Mutex<Vec<SocketAddr>>>,
    has_failed: bool,
}

impl Lookup {
    /// A failure keeps the old addresses.
    fn refresh(&mut self) {
        let server = untrusted(self.target.to_string().as_bytes());
        let found = self.look_up();
        let had_failed = std::mem::replace(&mut self.has_failed, found.is_err());
        match found {
            Ok(found) if self.adopt(&found) => info!(server, addresses = ?found, "forwarding"),
            Err(error) if !had_failed => warn!(server, %error, "cannot resolve the server's name"),
            _ => {}
        }
    }

    /// Says whether they are news. If not, the order that failures have given them stays.
    fn adopt(&self, found: &[SocketAddr]) -> bool {
        let mut known = self.addresses.lock();
        let is_news = known.len() != found.len() || found.iter().any(|it| !known.contains(it));
        if is_news {
            *known = found.to_vec();
        }
        is_news
    }

    /// The families take turns. IPv4 leads, as many game servers listen on nothing else.
    fn look_up(&self) -> io::Result<Vec<SocketAddr>> {
        let address = &self.target.address;
        let found = (address.host.as_str(), address.port).to_socket_addrs()?.map(connectable);
        let (mut v4, mut v6): (Vec<_>, Vec<_>) = found.partition(SocketAddr::is_ipv4);
        for family in [&mut v4, &mut v6] {
            family.sort();
            family.dedup();
        }
        let turns = (0..MAX_ADDRESSES).flat_map(|index| [v4.get(index), v6.get(index)]);
        Ok(turns.flatten().copied().take(MAX_ADDRESSES).collect())
    }
}

/// People copy 0.0.0.0 from their server's settings, and Windows cannot connect to that.
fn connectable(mut address: SocketAddr) -> SocketAddr {
    match address.ip() {
        ip if !ip.is_unspecified() => {}
        IpAddr::V4(_) => address.set_ip(Ipv4Addr::LOCALHOST.into()),
        IpAddr::V6(_) => address.set_ip(Ipv6Addr::LOCALHOST.into()),
    }
    address
}
