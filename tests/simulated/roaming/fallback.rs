//! Where UDP is blocked a connection runs over a WebSocket, and the game sees only a field change.

mod moves;
mod simulator;

use std::time::Duration;

use hawser::testing::{Firewall, World};
use hawser::{
    Carrier, CarrierChoice, Config, ConnectOptions, Delivery, EventKind, LinkConfig, PublicKey,
    Reason, SecretKey, TokenRequest,
};

use crate::support::*;

const NO_TCP: Firewall = Firewall { drops_udp_in: false, drops_udp_out: false, drops_tcp: true };
const CUTS: [Firewall; 3] = [
    Firewall::NO_UDP,
    Firewall { drops_udp_in: false, ..Firewall::NO_UDP },
    Firewall { drops_udp_out: false, ..Firewall::NO_UDP },
];

fn choosing(carrier: CarrierChoice) -> Config {
    with(|config: &mut Config| config.carrier = carrier)
}

fn behind(firewall: Firewall, client: Config, server: Config, link: LinkConfig) -> Pair {
    let pair = Pair::dialling(client, server, link);
    pair.world.set_firewall(pair.client.address, firewall);
    pair
}

fn connect(pair: &mut Pair, limit: Duration) -> Duration {
    pair.run_until(limit, |pair| pair.client.count(EventKind::Connected) == 1)
}

fn on_a_stream(link: LinkConfig) -> Pair {
    let mut pair = behind(Firewall::NO_UDP, Config::default(), Config::default(), link);
    connect(&mut pair, ms(5000));
    pair
}

fn carriers(pair: &Pair) -> [Carrier; 2] {
    [&pair.client, &pair.server].map(|node| node.peer_info(pair.peer).unwrap().carrier)
}

/// Numbered messages at 60 Hz, from the ends that talk.
struct Talk {
    talks: [bool; 2],
    sent: u32,
    /// The longest wait for a message at either end.
    longest_gap: Duration,
    heard: [(usize, Duration); 2],
}

impl Talk {
    fn new(pair: &Pair, talks: [bool; 2]) -> Self {
        let heard = [(0, pair.world.elapsed()); 2];
        Self { talks, sent: 0, longest_gap: Duration::ZERO, heard }
    }

    fn run(&mut self, pair: &mut Pair, span: Duration) {
        for _ in 0..span.as_millis() / 16 {
            for (node, _) in [&pair.client, &pair.server].iter().zip(self.talks).filter(|it| it.1) {
                node.send(&pair.message(self.sent), &body(self.sent, 100)).unwrap();
            }
            self.sent += 1;
            pair.run(ms(16));
            for (end, hearer) in [&pair.server, &pair.client].into_iter().enumerate() {
                let count = hearer.count(EventKind::Message);
                if self.talks[end] {
                    self.longest_gap =
                        self.longest_gap.max(pair.world.elapsed() - self.heard[end].1);
                }
                if count > self.heard[end].0 {
                    self.heard[end] = (count, pair.world.elapsed());
                }
            }
        }
    }

    #[track_caller]
    fn check_all_arrived(&self, pair: &mut Pair) {
        pair.run(ms(4000));
        for (hearer, talks) in [&pair.server, &pair.client].into_iter().zip(self.talks) {
            assert_eq!(hearer.tags(), Vec::from_iter(0..if talks { self.sent } else { 0 }));
            assert!(hearer.bodies().iter().zip(0..).all(|(got, tag)| *got == body(tag, 100)));
        }
    }
}

#[test]
fn with_udp_dropped_a_client_is_in_within_a_second() {
    for firewall in CUTS {
        let mut pair = behind(firewall, Config::default(), Config::default(), link(40, 0.0));
        connect(&mut pair, ms(1000));
        assert_eq!(carriers(&pair), [Carrier::WebSocket; 2]);
        let mut talk = Talk::new(&pair, [true; 2]);
        talk.run(&mut pair, ms(15_000));
        talk.check_all_arrived(&mut pair);
        assert!(talk.longest_gap < ms(50), "{:?}", talk.longest_gap);
        assert_eq!((carriers(&pair), pair.world.streams()), ([Carrier::WebSocket; 2], (1, 2)));
    }
}

#[test]
fn where_udp_works_no_stream_is_dialled() {
    let mut pair = Pair::connected(link(200, 0.0));
    Talk::new(&pair, [true; 2]).run(&mut pair, ms(3000));
    pair.run(ms(5000));
    assert_eq!((carriers(&pair), pair.world.streams()), ([Carrier::Udp; 2], (0, 0)));
}

#[test]
fn on_a_long_path_udp_wins_the_race_and_the_stream_is_closed() {
    for rtt in [260, 600, 1200] {
        let mut pair = Pair::connected(link(rtt, 0.0));
        pair.run(ms(4000));
        let (dialled, open) = pair.world.streams();
        assert_eq!((carriers(&pair), dialled > 0, open), ([Carrier::Udp; 2], true, 0));
    }
}

#[test]
fn when_udp_is_cut_delivery_resumes_within_two_seconds_and_later_returns() {
    let talks = [[true, true], [true, false], [false, true]];
    for (seed, (firewall, talks)) in
        (0..).zip(CUTS.iter().flat_map(|&cut| talks.map(|it| (cut, it))))
    {
        for phase in [0, 330, 660, 980] {
            let mut pair = Pair::connected(seeded(seed, link(40, 0.0)));
            let mut talk = Talk::new(&pair, talks);
            talk.run(&mut pair, ms(1000 + phase));
            pair.world.set_firewall(pair.client.address, firewall);
            talk.run(&mut pair, ms(3000));
            assert_eq!(carriers(&pair), [Carrier::WebSocket; 2]);
            assert!(talk.longest_gap < ms(2000), "{firewall:?} {talks:?} {:?}", talk.longest_gap);

            talk.longest_gap = Duration::ZERO;
            pair.world.set_firewall(pair.client.address, Firewall::default());
            talk.run(&mut pair, ms(3000));
            assert_eq!(carriers(&pair), [Carrier::Udp; 2]);
            assert!(talk.longest_gap < ms(100), "the return took {:?}", talk.longest_gap);
            talk.check_all_arrived(&mut pair);
            assert_eq!(pair.world.streams(), (1, 0));
            for node in [&pair.client, &pair.server] {
                assert_eq!(
                    node.seen.len() - node.count(EventKind::Message),
                    1,
                    "{:?}",
                    node.kinds()
                );
            }
        }
    }
}

#[test]
fn at_a_fifth_lost_it_never_leaves_udp() {
    for seed in 0..40 {
        let lossy = seeded(seed, link([10, 40, 100, 300][seed as usize % 4], 0.2));
        let mut pair = Pair::dialling(Config::default(), Config::default(), lossy);
        connect(&mut pair, ms(5000));
        let period = [1, 6, 100][seed as usize % 3];
        for tick in 0..3000 {
            if tick % period == 0 {
                pair.client.send(&pair.message(tick), b"up").unwrap();
                pair.server.send(&pair.message(tick), b"down").unwrap();
            }
            pair.world.advance(ms(20));
            assert_eq!(carriers(&pair), [Carrier::Udp; 2], "seed {seed}");
        }
    }
}

#[test]
fn an_outage_of_the_whole_link_does_not_drive_it_off_udp() {
    for length in [400, 1300, 3000] {
        let mut pair = Pair::connected(link(40, 0.0));
        let mut talk = Talk::new(&pair, [true; 2]);
        pair.set_link(link(40, 1.0));
        talk.run(&mut pair, ms(length));
        pair.set_link(link(40, 0.0));
        for _ in 0..100 {
            talk.run(&mut pair, ms(16));
            assert_eq!(carriers(&pair), [Carrier::Udp; 2]);
        }
        talk.check_all_arrived(&mut pair);
    }
}

#[test]
fn udp_that_dies_after_each_return_is_tried_ever_less_often() {
    let mut pair = on_a_stream(link(40, 0.0));
    let (mut talk, mut returns) = (Talk::new(&pair, [true, false]), 0);
    for _ in 0..600 {
        let is_on_udp = carriers(&pair) == [Carrier::Udp; 2];
        let firewall = if is_on_udp { Firewall::NO_UDP } else { Firewall::default() };
        pair.world.set_firewall(pair.client.address, firewall);
        talk.run(&mut pair, ms(112));
        returns += usize::from(is_on_udp && carriers(&pair) != [Carrier::Udp; 2]);
    }
    assert!((3..=6).contains(&returns), "{returns}");
    talk.check_all_arrived(&mut pair);
}

#[test]
fn a_stream_that_is_reset_or_stranded_is_replaced() {
    let mut pair = on_a_stream(link(40, 0.0));
    let mut talk = Talk::new(&pair, [true; 2]);
    talk.run(&mut pair, ms(500));
    pair.world.reset_streams();
    talk.run(&mut pair, ms(1000));
    assert!(talk.longest_gap < ms(300), "{:?}", talk.longest_gap);
    pair.world.move_to(pair.client.address, stranger(0));
    talk.run(&mut pair, ms(3000));
    assert!(talk.longest_gap < ms(2200), "{:?}", talk.longest_gap);
    talk.check_all_arrived(&mut pair);
    assert_eq!(pair.server.peer_info(pair.peer).unwrap().address.unwrap().ip(), stranger(0).ip());
    assert_eq!(pair.world.streams(), (3, 2));
}

#[test]
fn a_client_on_a_dead_stream_returns_to_udp_at_once() {
    let client = choosing(CarrierChoice::WebSocketFirst);
    let mut pair = Pair::dialling(client, Config::default(), link(40, 0.0));
    connect(&mut pair, ms(200));
    let mut talk = Talk::new(&pair, [true; 2]);
    talk.run(&mut pair, ms(5000));
    assert_eq!(carriers(&pair), [Carrier::WebSocket; 2]);
    pair.world.set_firewall(pair.client.address, NO_TCP);
    talk.run(&mut pair, ms(1000));
    assert!(talk.longest_gap < ms(500), "{:?}", talk.longest_gap);
    talk.check_all_arrived(&mut pair);
}

#[test]
fn delivery_stays_exactly_once_while_carriers_come_and_go_on_a_bad_link() {
    for seed in 0..16 {
        let mut bad = seeded(seed, link(20 + seed * 10, 0.03));
        (bad.jitter, bad.duplicate) = (ms(10), 0.02);
        let (mut pair, mut random) = (Pair::connected(bad), fastrand::Rng::with_seed(seed));
        let mut talk = Talk::new(&pair, [true; 2]);
        for round in 0..8 {
            match random.usize(..7) {
                0 => pair.world.reset_streams(),
                1 => pair.world.move_to(pair.client.address, stranger(round)),
                2 => pair.client.network_changed().unwrap(),
                3 => pair.world.set_firewall(pair.client.address, Firewall::default()),
                cut => pair.world.set_firewall(pair.client.address, CUTS[cut - 4]),
            }
            talk.run(&mut pair, ms(random.u64(50..3000)));
        }
        pair.run(ms(3000));
        talk.check_all_arrived(&mut pair);
    }
}

#[test]
fn a_setting_forces_either_carrier() {
    use CarrierChoice::*;
    let open = Firewall::default();
    for (client, server, firewall, outcome) in [
        (WebSocket, Auto, open, Ok(Carrier::WebSocket)),
        (WebSocket, Udp, open, Err(Reason::Refused)),
        (WebSocket, Auto, NO_TCP, Err(Reason::NoAnswer)),
        (Udp, Auto, open, Ok(Carrier::Udp)),
        (Udp, Auto, Firewall::NO_UDP, Err(Reason::NoAnswer)),
        (Auto, Udp, Firewall::NO_UDP, Err(Reason::NoAnswer)),
        (WebSocketFirst, Udp, open, Ok(Carrier::Udp)),
        (WebSocketFirst, Auto, NO_TCP, Ok(Carrier::Udp)),
    ] {
        let mut pair = behind(firewall, choosing(client), choosing(server), link(40, 0.0));
        pair.world.capture();
        pair.run(ms(8000));
        let reason = pair.client.reasons().first().copied();
        assert_eq!(
            reason.map_or_else(|| Ok(carriers(&pair)[0]), Err),
            outcome,
            "{client:?} {server:?}"
        );
        assert!(client != WebSocket || pair.world.capture().is_empty());
        assert!(client != Udp || pair.world.streams().0 == 0);
    }
}

#[test]
fn a_server_without_websockets_is_not_dialled_in_mid_game() {
    let mut pair = Pair::dialling(Config::default(), choosing(CarrierChoice::Udp), link(40, 0.0));
    connect(&mut pair, ms(200));
    pair.world.set_firewall(pair.client.address, Firewall::NO_UDP);
    pair.run(ms(11_000));
    assert_eq!((pair.client.reasons(), pair.world.streams().0), (vec![Reason::Timeout], 0));
}

#[test]
fn udp_that_dies_during_the_handshake_spends_the_token_once() {
    for cut_at in [25, 45, 65] {
        let (mut world, token_key) = (World::new(cut_at), SecretKey::from_bytes([1; 32]));
        let guarded = with(|config: &mut Config| config.token_key = Some(token_key.clone()));
        let (client, server) =
            (Node::new(&mut world, Config::default()), Node::server(&mut world, guarded));
        let token = world.issue(&TokenRequest::new(server.public_key(), 7), &token_key);
        let peer =
            client.dial(&server, with(|options: &mut ConnectOptions| options.token = Some(token)));
        let mut pair = Pair { world, client, server, peer };
        pair.set_link(link(40, 0.0));
        pair.run(ms(cut_at - 15));
        pair.world.set_firewall(pair.client.address, Firewall::NO_UDP);
        connect(&mut pair, ms(2000));
        let mut talk = Talk::new(&pair, [true; 2]);
        talk.run(&mut pair, ms(200));
        talk.check_all_arrived(&mut pair);
        assert_eq!(pair.server.peer_info(peer).unwrap().player_id, 7);
    }
}

#[test]
fn pins_tokens_and_limits_hold_on_a_stream() {
    let pinned = with(|options: &mut ConnectOptions| options.server_key = Some(PublicKey([9; 32])));
    let guarded =
        with(|config: &mut Config| config.token_key = Some(SecretKey::from_bytes([1; 32])));
    let small = with(|config: &mut Config| config.max_peers = 1);
    let one_each = with(|config: &mut Config| config.max_peers_per_address = 1);
    for (server, options, reason) in [
        (Config::default(), pinned, Reason::ServerKeyMismatch),
        (guarded, ConnectOptions::default(), Reason::TokenRequired),
        (small, ConnectOptions::default(), Reason::ServerFull),
        (one_each, ConnectOptions::default(), Reason::TooManyFromAddress),
    ] {
        let mut pair = Pair::dialling(choosing(CarrierChoice::WebSocket), server, link(40, 0.0));
        pair.world.move_to(pair.client.address, stranger(0));
        pair.run(ms(500));
        pair.client.dial(&pair.server, options);
        pair.run(ms(1500));
        assert_eq!(pair.client.reasons().last(), Some(&reason));
        assert_eq!(pair.world.streams().1, 2 * pair.server.count(EventKind::Connected));
    }
}

#[test]
fn a_slow_approval_keeps_its_carrier() {
    for (firewall, carrier, dials) in
        [(Firewall::default(), Carrier::Udp, 0), (Firewall::NO_UDP, Carrier::WebSocket, 1)]
    {
        let patient = with(|config: &mut Config| {
            (config.approval_timeout, config.connect_timeout) = (ms(20_000), ms(30_000));
            config.requires_approval = true;
        });
        let mut pair = behind(firewall, patient.clone(), patient, link(40, 0.0));
        pair.run(ms(15_000));
        pair.server.accept(pair.peer).unwrap();
        connect(&mut pair, ms(30));
        assert_eq!((carriers(&pair), pair.world.streams().0), ([carrier; 2], dials));
    }
}

#[test]
fn a_goodbye_arrives_and_frees_the_stream() {
    for closes_endpoint in [false, true] {
        let mut pair = on_a_stream(link(40, 0.0));
        pair.server.send(&pair.message(1), &body(1, 300_000)).unwrap();
        match closes_endpoint {
            true => pair.world.close(&pair.server),
            false => pair.server.disconnect(pair.peer).unwrap(),
        }
        pair.run(ms(2500));
        let reason = if closes_endpoint { Reason::PeerShutDown } else { Reason::ClosedByPeer };
        assert_eq!((pair.client.tags(), pair.client.reasons()), (vec![1], vec![reason]));
        assert_eq!(pair.world.streams(), (1, 0));
    }
}

#[test]
fn a_stream_gets_no_copies_and_no_resends() {
    let mut pair = on_a_stream(link(40, 0.0));
    pair.set_link(link(40, 0.05));
    let mut talk = Talk::new(&pair, [false, true]);
    talk.run(&mut pair, ms(10_000));
    talk.check_all_arrived(&mut pair);
    let stats = pair.server.stats().unwrap();
    assert_eq!((stats.resends, stats.packets_lost), (0, 0));
    assert!(stats.bytes_sent < u64::from(talk.sent) * 170, "{stats:?}");
}

#[test]
fn on_a_stream_small_messages_overtake_a_transfer() {
    let mut pair = on_a_stream(narrow(40, 4000));
    pair.server.send(&pair.message(u32::MAX).channel(1), &body(0, 3_000_000)).unwrap();
    let mut delays = Vec::new();
    for tag in 0..40 {
        pair.run(ms(50));
        pair.server.send(&pair.message(tag).delivery(Delivery::Unreliable), b"state").unwrap();
        delays.push(pair.run_until(ms(1000), |pair| pair.client.tags().last() == Some(&tag)));
    }
    delays.sort();
    assert!(delays[36] < ms(80), "{delays:?}");
    pair.run_until(ms(5000), |pair| pair.client.tags().last() == Some(&u32::MAX));
    assert_eq!(pair.server.stats().unwrap().dropped_by_socket, 0);
}

#[test]
fn a_stream_that_takes_nothing_holds_the_sender_back() {
    let mut pair = on_a_stream(link(100, 0.0));
    (0..2).for_each(|tag| pair.server.send(&pair.message(tag), &body(tag, 4_000_000)).unwrap());
    pair.run(ms(1000));
    pair.set_link(link(100, 1.0));
    pair.run(ms(500));
    pair.set_link(link(100, 0.0));
    pair.run_until(ms(20_000), |pair| pair.client.tags() == [0, 1]);
    let stats = pair.server.stats().unwrap();
    assert_eq!((stats.dropped_by_socket, stats.resends), (0, 0));
}

#[test]
fn a_crowd_that_must_wait_for_its_handshakes_dials_no_streams() {
    let server = with(|config: &mut Config| config.max_peers_per_address = 800);
    let mut pair = Pair::dialling(Config::default(), server, link(40, 0.0));
    pair.world.move_to(pair.client.address, stranger(0));
    (0..700).for_each(|_| _ = pair.client.dial(&pair.server, ConnectOptions::default()));
    let took = pair.run_until(ms(5000), |pair| pair.client.seen.len() == 701);
    assert!(took > ms(1000), "nobody had to wait");
    assert_eq!((pair.client.reasons(), pair.world.streams().0), (vec![], 0));
}

#[test]
fn a_connect_by_stream_survives_a_change_of_address() {
    for moves_at in (10..660).step_by(20) {
        let mut pair =
            behind(Firewall::NO_UDP, Config::default(), Config::default(), link(40, 0.0));
        pair.client.send(&pair.message(1), b"early").unwrap();
        pair.run(ms(moves_at));
        pair.world.move_to(pair.client.address, stranger(0));
        pair.run_until(ms(2500), |pair| pair.server.tags() == [1]);
        assert_eq!((pair.server.count(EventKind::Connected), pair.client.reasons()), (1, vec![]));
    }
}
