//! Real endpoints on a virtual clock and a virtual network, so that tests are seeded and fast, and
//! faults for those on real sockets.

mod browser;
mod cubic;
mod faults;
pub mod fuzz;
mod lan;
mod nat;
mod network;
mod one_way_link;
mod routing;
mod tcp;

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use cubic::Cubic;
pub use faults::Faults;
pub use nat::{Nat, Ports, RouterId};
use network::{Network, VirtualPlatform};
pub use one_way_link::OneWayLink;
use parking_lot::Mutex;

use crate::base::datagrams::Path;
use crate::base::key::Entropy;
use crate::base::time::Time;
use crate::link::trace::Playback;
pub use crate::link::trace::Trace;
pub use crate::runtime::system::seam::Call;
use crate::{Config, Endpoint, LinkConfig, RelayConfig, SecretKey, TokenRequest};

/// A datagram as it was handed to the network.
#[derive(Clone, Debug)]
pub struct Captured {
    /// Its source.
    pub from: SocketAddr,
    /// Its destination.
    pub to: SocketAddr,
    /// Its payload.
    pub bytes: Vec<u8>,
}

/// What a machine's network drops without a word.
#[derive(Clone, Copy, Debug, Default)]
pub struct Firewall {
    /// UDP to it.
    pub drops_udp_in: bool,
    /// UDP from it.
    pub drops_udp_out: bool,
    /// TCP both ways.
    pub drops_tcp: bool,
}

impl Firewall {
    /// That of an office or a hotel.
    pub const NO_UDP: Self = Self { drops_udp_in: true, drops_udp_out: true, drops_tcp: false };
}

/// Endpoints that can reach each other. Nothing happens outside [`World::advance`] and their own
/// polls and flushes.
pub struct World {
    network: Arc<Mutex<Network>>,
    endpoints: Vec<Arc<Endpoint>>,
    random: fastrand::Rng,
    timer_step: Duration,
    ids: Option<u32>,
}

impl Entropy for fastrand::Rng {
    fn fill(&mut self, bytes: &mut [u8]) {
        fastrand::Rng::fill(self, bytes);
    }

    fn split(&mut self) -> Box<dyn Entropy> {
        Box::new(self.fork())
    }
}

/// Randomness whose 32-bit numbers are all below `ids`.
struct FewIds {
    random: fastrand::Rng,
    ids: u32,
}

impl Entropy for FewIds {
    fn fill(&mut self, bytes: &mut [u8]) {
        match <&mut [u8; 4]>::try_from(&mut *bytes) {
            Ok(id) => *id = self.random.u32(..self.ids).to_le_bytes(),
            Err(_) => self.random.fill(bytes),
        }
    }

    fn split(&mut self) -> Box<dyn Entropy> {
        Box::new(Self { random: self.random.fork(), ids: self.ids })
    }
}

impl World {
    /// An empty world in which `seed` decides every key and id.
    pub fn new(seed: u64) -> Self {
        Self {
            network: Arc::default(),
            endpoints: Vec::new(),
            random: fastrand::Rng::with_seed(seed),
            timer_step: Duration::from_nanos(1),
            ids: None,
        }
    }

    /// Adds an endpoint at an address of its own, behind a perfect link.
    pub fn add(&mut self, config: Config) -> (Arc<Endpoint>, SocketAddr) {
        self.start(config, None)
    }

    /// Like [`World::add`], for a relay.
    pub fn add_relay(&mut self, config: Config, relay: RelayConfig) -> (Arc<Endpoint>, SocketAddr) {
        self.start(config, Some(relay))
    }

    fn start(&mut self, config: Config, relay: Option<RelayConfig>) -> (Arc<Endpoint>, SocketAddr) {
        let platform = Box::new(VirtualPlatform::new(&self.network));
        let (address, random) = (platform.address(), self.random.fork());
        let entropy: Box<dyn Entropy> = match self.ids {
            Some(ids) => Box::new(FewIds { random, ids }),
            None => Box::new(random),
        };
        let config = Config { threadless: true, ..config };
        let endpoint = match relay {
            Some(relay) => Endpoint::relay_on(config, relay, platform, entropy),
            None => Endpoint::on(config, platform, None, entropy),
        };
        let endpoint = Arc::new(endpoint.expect("the config is valid"));
        self.endpoints.push(Arc::clone(&endpoint));
        (endpoint, address)
    }

    /// Sets the conditions of everything that travels to `address`.
    pub fn set_link_to(&self, address: SocketAddr, config: LinkConfig) {
        self.network.lock().set_link_to(address, config);
    }

    /// From now on, the capacity of the link to `address` follows `trace`.
    pub fn follow_trace_to(&self, address: SocketAddr, trace: Trace) {
        let network = &mut *self.network.lock();
        network.machine(address).link.trace = Some(Playback::new(trace, network.now));
    }

    /// Silently drops what travels to or from `address` and is larger than `size`.
    pub fn set_largest_datagram(&self, address: SocketAddr, size: usize) {
        self.network.lock().machine(address).largest_datagram = size;
    }

    /// Sets what is dropped on the way to and from `address`.
    pub fn set_firewall(&self, address: SocketAddr, firewall: Firewall) {
        self.network.lock().machine(address).firewall = firewall;
    }

    /// Adds a header to each request for a WebSocket from `address`, as a proxy or a browser does.
    pub fn add_header(&self, address: SocketAddr, header: &str) {
        let headers = &mut self.network.lock().tcp.headers;
        *headers.entry(Network::index(address)).or_default() += &format!("{header}\r\n");
    }

    /// Stops or resumes the endpoint at `address`, which must not be called meanwhile. If it has sent an
    /// `Origin` header it is a page, and its browser goes on answering pings.
    pub fn set_frozen(&self, address: SocketAddr, is_frozen: bool) {
        let frozen = &mut self.network.lock().tcp.frozen;
        frozen.retain(|&machine| machine != Network::index(address));
        frozen.extend(is_frozen.then(|| Network::index(address)));
    }

    /// Resets every TCP stream, as a proxy does that restarts.
    pub fn reset_streams(&self) {
        self.network.lock().tcp.reset_all();
    }

    /// How many TCP streams have been dialled, and how many of their ends are still open.
    pub fn streams(&self) -> (usize, usize) {
        let tcp = &self.network.lock().tcp;
        (tcp.dials(), tcp.open_ends())
    }

    /// Puts an endpoint at `new`, where alone it is reached from now on. This world's other calls go
    /// on knowing it by `address`, its first.
    pub fn move_to(&self, address: SocketAddr, new: SocketAddr) {
        self.network.lock().move_to(address, new);
    }

    /// Endpoints that are added from now on draw their connection ids from so few, and so often draw one twice.
    pub fn limit_ids(&mut self, ids: u32) {
        self.ids = Some(ids);
    }

    /// Makes every timer wait for the next multiple of `step`. Datagrams still wake their receiver.
    pub fn coarsen_timers(&mut self, step: Duration) {
        self.timer_step = step;
    }

    /// Sets every machine's time of day back. Timers take no notice.
    pub fn set_calendar_back(&self, span: Duration) {
        self.network.lock().calendar_lag += span;
    }

    /// Starts an endless Cubic transfer over the link to `address`, whose endpoint sees none of it.
    /// Its acks take `return_delay` and are never lost.
    pub fn start_cubic(&self, address: SocketAddr, return_delay: Duration) {
        self.network.lock().cubic = Some(Cubic::new(address, return_delay));
    }

    /// Ends the Cubic transfer.
    pub fn stop_cubic(&self) {
        self.network.lock().cubic = None;
    }

    /// How many bytes of the Cubic transfer have arrived.
    pub fn cubic_delivered(&self) -> u64 {
        self.network.lock().cubic.as_ref().map_or(0, |flow| flow.delivered)
    }

    /// The time since the world began.
    pub fn elapsed(&self) -> Duration {
        self.network.lock().now - Time::START
    }

    /// When the next datagram in transit arrives, by [`World::elapsed`].
    pub fn next_arrival(&self) -> Duration {
        self.network.lock().next_arrival() - Time::START
    }

    /// Lets time pass, as if every endpoint had a punctual I/O thread.
    pub fn advance(&self, span: Duration) {
        let end = self.network.lock().now + span;
        loop {
            let frozen = self.network.lock().tcp.frozen.clone();
            let running = self.endpoints.iter().enumerate().filter(|(at, _)| !frozen.contains(at));
            let turns = running.filter_map(|(_, endpoint)| endpoint.turn()?.idle_for);
            let idle_for = turns.min().unwrap_or(Duration::MAX);
            let mut network = self.network.lock();
            network.run_routers();
            network.run_frozen();
            network.run_cubic();
            network.run_tcp();
            let idle_for =
                if std::mem::take(&mut network.tcp.has_news) { Duration::ZERO } else { idle_for };
            let due = (network.now + idle_for).as_nanos();
            let woken = due.checked_next_multiple_of(self.timer_step.as_nanos() as u64);
            let woken = woken.map_or(Time::NEVER, |at| Time::START + Duration::from_nanos(at));
            let next = woken.min(network.next_arrival());
            network.now = next.clamp(network.now, end);
            if next > end {
                return;
            }
        }
    }

    /// Lets time pass while no endpoint runs, as under a debugger or in a machine's sleep.
    pub fn freeze(&self, span: Duration) {
        self.network.lock().now += span;
    }

    /// Starts to close an endpoint. Its linger passes in [`World::advance`].
    pub fn close(&self, endpoint: &Endpoint) {
        endpoint.start_closing();
    }

    /// Issues a token by this world's clock.
    pub fn issue(&mut self, request: &TokenRequest, token_key: &SecretKey) -> Vec<u8> {
        let unix_time = self.network.lock().unix_time();
        request.seal(token_key, unix_time, &mut self.random).expect("the request is valid")
    }

    /// Delivers a datagram that no endpoint sent.
    pub fn inject(&self, from: SocketAddr, to: SocketAddr, bytes: &[u8]) {
        self.network.lock().carry(&Path::to(from), to, bytes);
    }

    /// Returns what endpoints have sent since the last call. Recording starts with the first.
    pub fn capture(&self) -> Vec<Captured> {
        self.network.lock().captured.replace(Vec::new()).unwrap_or_default()
    }

    /// What has been recorded of a room's match so far.
    pub fn replay(&self, room: u64) -> Vec<u8> {
        self.network.lock().replays.get(&room).cloned().unwrap_or_default()
    }

    /// Makes the endpoint at `address` panic on its next turn.
    pub fn sabotage(&self, address: SocketAddr) {
        self.network.lock().sabotaged = Some(address);
    }
}
