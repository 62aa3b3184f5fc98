use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use hawser::lockstep::{MatchSettings, Pass};
use hawser::testing::World;
use hawser::{
    Config, Endpoint, EventKind, Events, PeerId, Reason, SecretKey, TokenRequest, WireKind,
};

pub const KIB: u64 = 1 << 10;
pub const MIB: u64 = 1 << 20;
pub const ROOM: u64 = 0xfeed;
pub const OLD_UDP_WIRES: [WireKind; 3] =
    [WireKind::AckUdp, WireKind::CommandUdp, WireKind::Datagram];

pub fn ms(count: u64) -> Duration {
    Duration::from_millis(count)
}

pub fn config(wire: WireKind, edit: impl FnOnce(&mut Config)) -> Config {
    let mut config = Config::new(wire);
    (config.threadless, config.linger) = (true, Duration::ZERO);
    edit(&mut config);
    config
}

/// Fails if `work` ever holds `cap` bytes more than there were before it.
#[track_caller]
pub fn capped<T>(cap: u64, what: impl std::fmt::Debug, work: impl FnOnce() -> T) -> T {
    let mut result = None;
    let peak = allocation_counter::measure(|| result = Some(work())).bytes_max;
    assert!(peak < cap, "{what:?} took {peak} bytes");
    result.unwrap()
}

/// An address at which no endpoint lives.
pub fn stranger(number: u32) -> SocketAddr {
    (Ipv4Addr::from(0x7f00_0100 + number), 9).into()
}

/// Polls, and counts the events of one kind.
pub fn count(endpoint: &Endpoint, events: &mut Events, kind: EventKind) -> usize {
    endpoint.poll(events).unwrap();
    events.iter().filter(|(event, _)| event.kind == kind).count()
}

pub fn reasons(endpoint: &Endpoint) -> Vec<Reason> {
    let mut events = Events::new();
    endpoint.poll(&mut events).unwrap();
    events.iter().filter_map(|(event, _)| event.reason).collect()
}

/// What an old client puts before a body.
pub fn old_header(wire: WireKind, packet_id: u16) -> Vec<u8> {
    match wire {
        WireKind::AckUdp => [&packet_id.to_le_bytes()[..], &[0xff; 2], &[0; 10]].concat(),
        WireKind::CommandUdp => vec![0; 8],
        _ => Vec::new(),
    }
}

/// A server in a world of its own.
pub struct Served {
    pub world: World,
    pub server: Arc<Endpoint>,
    pub address: SocketAddr,
    wire: WireKind,
}

fn token_key() -> SecretKey {
    SecretKey::from_bytes([9; 32])
}

impl Served {
    pub fn new(mut config: Config) -> Self {
        let (mut world, wire) = (World::new(0), config.wire);
        config.token_key = (wire == WireKind::Lockstep).then(token_key);
        let (server, address) = world.add(config);
        server.listen("", 0).unwrap();
        Self { world, server, address, wire }
    }

    /// A token for the first seat of a room. The player's id is the room's.
    pub fn token(&mut self, room: u64, settings: MatchSettings) -> Vec<u8> {
        self.token_with(room, &Pass::new(room, Some(0), settings))
    }

    pub fn token_with(&mut self, player: u64, pass: &Pass) -> Vec<u8> {
        let mut request = TokenRequest::new(self.server.public_key(), player);
        request.data = pass.encode().unwrap();
        self.world.issue(&request, &token_key())
    }

    /// Starts a connect. On the lockstep wire it is to a room of one seat.
    pub fn dial(&mut self, client: &Endpoint, room: u64) -> PeerId {
        let port = self.address.port();
        match self.wire {
            WireKind::Lockstep => {
                client.join_match("127.0.0.1", port, &self.token(room, MatchSettings::new(1)), 0)
            }
            _ => client.connect("127.0.0.1", port),
        }
        .unwrap()
    }

    pub fn add_client(&mut self, config: Config) -> (Arc<Endpoint>, PeerId) {
        let (client, _) = self.world.add(config);
        let peer = self.dial(&client, ROOM);
        // A world carries no TCP, so that client stays connecting, and its sends wait.
        if self.wire != WireKind::CommandTcp {
            self.world.advance(ms(10));
        }
        (client, peer)
    }
}
