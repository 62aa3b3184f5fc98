//! A relay, a host that echoes, and guests that count their echoes.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::time::Duration;

use hawser::testing::{Firewall, Nat, RouterId, World};
use hawser::{
    Carrier, Config, ConnectOptions, EventKind, LinkConfig, Message, PeerId, RelayConfig, SecretKey,
};

use crate::support::{Node, body, link, ms, with};

pub const RELAY: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::new(192, 0, 2, 1)), 7777);
pub const HOST_IP: IpAddr = IpAddr::V4(Ipv4Addr::new(198, 51, 100, 1));
pub const UNPLUGGED: Firewall = Firewall { drops_tcp: true, ..Firewall::NO_UDP };
const FRAME: Duration = Duration::from_millis(20);
/// The tag of the messages that the host echoes.
const CHAT: u32 = 1;

pub fn direct() -> Config {
    with(|config: &mut Config| config.allow_direct_paths = true)
}

pub fn relay_key() -> SecretKey {
    SecretKey::from_bytes([3; 32])
}

pub fn relay_address() -> String {
    format!("{RELAY}#{}", relay_key().public_key())
}

#[derive(Clone)]
pub struct Setup {
    pub seed: u64,
    /// What travels to the relay and to each router.
    pub link: LinkConfig,
    pub relay: Config,
    pub limits: RelayConfig,
    /// Of the host, and of the guests that bring none.
    pub game: Config,
    pub host_nat: Nat,
}

impl Default for Setup {
    fn default() -> Self {
        Self {
            seed: 1,
            link: link(40, 0.0),
            relay: with(|config: &mut Config| config.secret_key = Some(relay_key())),
            limits: with(|limits: &mut RelayConfig| limits.is_open = true),
            game: Config::default(),
            host_nat: Nat::HOME,
        }
    }
}

pub struct Guest {
    pub node: Node,
    pub peer: PeerId,
    pub router: RouterId,
    /// Each carrier that it has had, and since when.
    pub carriers: Vec<(Carrier, Duration)>,
    sent: u32,
}

impl Guest {
    pub fn route(&self) -> Vec<Carrier> {
        self.carriers.iter().map(|&(carrier, _)| carrier).collect()
    }

    /// The text of its last event.
    pub fn last_words(&self) -> String {
        String::from_utf8(self.node.seen.last().unwrap().data.clone()).unwrap()
    }
}

pub struct Party {
    pub world: World,
    pub setup: Setup,
    pub relay: Node,
    pub host: Node,
    pub host_router: RouterId,
    pub guests: Vec<Guest>,
    routers: u8,
}

fn start_relay(world: &mut World, setup: &Setup) -> Node {
    let relay = Node::relay(world, setup.relay.clone(), setup.limits);
    world.move_to(relay.address, RELAY);
    world.set_link_to(relay.address, crate::support::seeded(setup.seed, setup.link));
    relay
}

impl Party {
    /// The host has not gone to the relay yet.
    pub fn unregistered(setup: Setup) -> Self {
        let mut world = World::new(setup.seed);
        let relay = start_relay(&mut world, &setup);
        let host = Node::new(&mut world, setup.game.clone());
        let host_router = world.add_router(HOST_IP, setup.host_nat, setup.link);
        world.put_behind(host.address, host_router);
        Self { world, setup, relay, host, host_router, guests: Vec::new(), routers: 0 }
    }

    pub fn new(edit: impl FnOnce(&mut Setup)) -> Self {
        let mut party = Self::unregistered(with(edit));
        party.register(None);
        party
    }

    #[track_caller]
    pub fn register(&mut self, token: Option<&[u8]>) {
        let opened = self.host.count(EventKind::RelayOpened);
        self.host.listen_on_relay(&relay_address(), 0, token).unwrap();
        self.run_until(ms(5000), |party| party.host.count(EventKind::RelayOpened) > opened);
    }

    /// The host's latest.
    pub fn code(&self) -> String {
        let opened = self.host.all(EventKind::RelayOpened).last().expect("the host has a code");
        String::from_utf8(opened.data.clone()).unwrap()
    }

    pub fn add_router(&mut self, nat: Nat) -> RouterId {
        self.routers += 1;
        self.world.add_router([203, 0, 113, self.routers].into(), nat, self.setup.link)
    }

    /// Adds a guest that has not connected, and returns its index.
    pub fn add_guest(&mut self, config: Config, router: RouterId) -> usize {
        let node = Node::new(&mut self.world, config);
        self.world.put_behind(node.address, router);
        self.guests.push(Guest { node, peer: PeerId(0), router, carriers: Vec::new(), sent: 0 });
        self.guests.len() - 1
    }

    /// Like [`Party::add_guest`], in a home of its own.
    pub fn add_guest_behind(&mut self, nat: Nat) -> usize {
        let router = self.add_router(nat);
        self.add_guest(self.setup.game.clone(), router)
    }

    /// Connects, and waits for the first event, which it returns.
    #[track_caller]
    pub fn dial(&mut self, index: usize, address: &str, options: ConnectOptions) -> hawser::Event {
        let guest = &mut self.guests[index];
        guest.node.seen.clear();
        (guest.peer, guest.sent) = (guest.node.connect_with(address, 0, options).unwrap(), 0);
        self.run_until(ms(6000), |party| !party.guests[index].node.seen.is_empty());
        self.guests[index].node.seen[0].event
    }

    /// Returns why it could not join, if it could not.
    #[track_caller]
    pub fn try_code(&mut self, index: usize, code: &str) -> Option<hawser::Reason> {
        self.dial(index, &format!("{code}@{}", relay_address()), ConnectOptions::default()).reason
    }

    #[track_caller]
    pub fn connect(&mut self, index: usize) {
        assert_eq!(self.try_code(index, &self.code()), None);
    }

    #[track_caller]
    pub fn join(&mut self, nat: Nat) -> usize {
        let index = self.add_guest_behind(nat);
        self.connect(index);
        index
    }

    /// Returns the host's names for them.
    #[track_caller]
    pub fn join_all(&mut self, nats: &[Nat]) -> Vec<PeerId> {
        Vec::from_iter(nats.iter().map(|&nat| {
            self.join(nat);
            self.newest_peer()
        }))
    }

    /// Its address behind its router.
    pub fn host_at_home(&self) -> SocketAddr {
        self.world.put_behind(self.host.address, self.host_router)
    }

    /// The host's name for its latest guest.
    pub fn newest_peer(&self) -> PeerId {
        self.host.all(EventKind::Connected).last().expect("a guest has come").event.peer
    }

    /// It vanishes without a word.
    pub fn kill_relay(&self) {
        self.world.set_firewall(self.relay.address, UNPLUGGED);
        self.world.set_frozen(self.relay.address, true);
    }

    pub fn replace_relay(&mut self) {
        self.kill_relay();
        self.relay = start_relay(&mut self.world, &self.setup);
    }

    fn step(&mut self) {
        self.world.advance(FRAME);
        self.relay.collect();
        let known = self.host.seen.len();
        self.host.collect();
        for seen in &self.host.seen[known..] {
            if (seen.event.kind, seen.event.tag) == (EventKind::Message, CHAT) {
                _ = self.host.send(&seen.event.reply(), &seen.data);
            }
        }
        for Guest { node, peer, carriers, .. } in &mut self.guests {
            node.collect();
            if let Ok(info) = node.peer_info(*peer)
                && info.address.is_some()
                && carriers.last().is_none_or(|&(last, _)| last != info.carrier)
            {
                carriers.push((info.carrier, self.world.elapsed()));
            }
        }
    }

    pub fn run(&mut self, span: Duration) {
        (0..span.as_millis() / FRAME.as_millis()).for_each(|_| self.step());
    }

    /// Returns how long it took.
    #[track_caller]
    pub fn run_until(&mut self, limit: Duration, is_done: impl Fn(&Self) -> bool) -> Duration {
        let start = self.world.elapsed();
        while !is_done(self) {
            assert!(self.world.elapsed() - start < limit, "not in {limit:?}: {}", self.describe());
            self.step();
        }
        self.world.elapsed() - start
    }

    /// Each guest sends a message in every frame.
    #[track_caller]
    pub fn chat(&mut self, span: Duration) {
        for _ in 0..span.as_millis() / FRAME.as_millis() {
            for index in 0..self.guests.len() {
                let Guest { node, peer, sent, .. } = &mut self.guests[index];
                let result = node.send(&Message::to(*peer).labels(0, 0, CHAT), &body(*sent, 60));
                *sent += 1;
                assert!(result.is_ok(), "{result:?}: {}", self.describe());
            }
            self.step();
        }
    }

    /// Like [`Party::check_chat`], after a silence that is long enough to be reported.
    #[track_caller]
    pub fn check_chat_after_silence(&mut self) {
        let nodes = self.guests.iter_mut().map(|guest| &mut guest.node);
        for node in nodes.chain([&mut self.host]) {
            let kinds = [EventKind::Unavailable, EventKind::Available];
            assert_eq!(node.count(kinds[0]), node.count(kinds[1]));
            node.seen.retain(|seen| !kinds.contains(&seen.event.kind));
        }
        self.check_chat();
    }

    /// Every message comes back once and in order, and no guest has had any other event.
    #[track_caller]
    pub fn check_chat(&mut self) {
        let has_all = |guest: &Guest| guest.node.count(EventKind::Message) >= guest.sent as usize;
        self.run_until(ms(8000), |party| party.guests.iter().all(has_all));
        for Guest { node, sent, .. } in &self.guests {
            assert!(node.bodies().into_iter().eq((0..*sent).map(|number| body(number, 60))));
            assert_eq!(news(node), [EventKind::Connected]);
        }
        assert_eq!(self.host.count(EventKind::Disconnected), 0);
    }

    pub fn describe(&self) -> String {
        let guests = self.guests.iter().map(|guest| (guest.node.reasons(), &guest.carriers));
        let (guests, Setup { seed, link, host_nat, .. }) = (Vec::from_iter(guests), &self.setup);
        let (host, now) = (self.host.reasons(), self.world.elapsed());
        format!("at {now:?} host {host:?}, guests {guests:?}; seed {seed}, {host_nat:?}, {link:?}")
    }
}

/// Its events, but for messages.
pub fn news(node: &Node) -> Vec<EventKind> {
    node.kinds().into_iter().filter(|&kind| kind != EventKind::Message).collect()
}
