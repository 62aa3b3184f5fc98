//! A connection follows its client to a new address, and nobody else anywhere.

mod fallback;

use std::net::SocketAddr;

use hawser::testing::{Captured, Firewall, World};
use hawser::{
    Config, ConnectOptions, Delivery, EventKind, LinkConfig, Reason, SecretKey, TokenRequest,
    WireKind,
};

use crate::support::*;

fn seen_at(pair: &Pair) -> SocketAddr {
    pair.server.peer_info(pair.peer).unwrap().address.unwrap()
}

fn bytes(packets: &[Captured], is_counted: impl Fn(&Captured) -> bool) -> usize {
    packets.iter().filter(|packet| is_counted(packet)).map(|packet| packet.bytes.len()).sum()
}

#[test]
fn delivery_stays_exactly_once_while_the_address_keeps_changing() {
    for seed in 0..12 {
        let mut pair = Pair::connected(with(|bad: &mut LinkConfig| {
            *bad = link(20 + seed * 20, 0.1);
            (bad.seed, bad.duplicate, bad.jitter) = (seed, 0.05, ms(10));
        }));
        for tag in 0..600 {
            if tag % 100 == 50 {
                pair.world.move_to(pair.client.address, stranger(tag));
                (seed % 2 == 0).then(|| pair.client.network_changed().unwrap());
            }
            let data = body(tag, 10 + tag as usize * 5);
            pair.client.send(&pair.message(tag), &data).unwrap();
            pair.server.send(&pair.message(tag), &data).unwrap();
            pair.run(ms(16));
        }
        pair.run(ms(5000));
        for node in [&pair.client, &pair.server] {
            assert_eq!(node.tags(), Vec::from_iter(0..600), "seed {seed}");
            assert_eq!(node.seen.len(), 601, "the game sees one connection");
        }
        assert_eq!(seen_at(&pair), stranger(550));
    }
}

#[test]
fn a_silent_client_is_found_by_its_keepalives() {
    let mut pair = Pair::connected(link(40, 0.0));
    pair.run(ms(1000));
    pair.world.move_to(pair.client.address, stranger(0));
    pair.server.send(&pair.message(1), b"there you are").unwrap();
    pair.run_until(ms(1600), |pair| pair.client.tags() == [1]);
}

#[test]
fn saying_that_the_network_changed_moves_a_silent_client_in_two_round_trips() {
    let mut pair = Pair::connected(link(40, 0.0));
    pair.run(ms(1100));
    pair.world.move_to(pair.client.address, stranger(0));
    pair.server.send(&pair.message(1), b"there you are").unwrap();
    pair.client.network_changed().unwrap();
    pair.run_until(ms(83), |pair| pair.client.tags() == [1]);
}

#[test]
fn a_slow_new_path_is_not_sent_at_the_old_ones_rate() {
    let rated = |rtt_ms, bits_per_second| {
        with(|rated: &mut LinkConfig| {
            *rated = link(rtt_ms, 0.0);
            rated.bits_per_second = Some(bits_per_second);
        })
    };
    let mut pair = Pair::connected(rated(60, 50_000_000));
    for node in [&pair.client, &pair.server] {
        (0..2).for_each(|tag| node.send(&pair.message(tag), &[0; 4_000_000]).unwrap());
    }
    pair.run(ms(800));
    assert!(pair.server.stats().unwrap().bandwidth > 4_000_000);

    pair.world.move_to(pair.client.address, stranger(0));
    pair.set_link(rated(200, 1_000_000));
    pair.run_until(ms(5000), |pair| seen_at(pair) == stranger(0));
    pair.run(ms(100));
    for node in [&pair.client, &pair.server] {
        let stats = node.stats().unwrap();
        assert!(stats.bytes_in_flight < 80_000 && stats.bandwidth < 250_000, "{stats:?}");
    }
}

#[test]
fn a_copy_that_wins_the_race_moves_nothing_and_is_not_amplified() {
    let mut pair = Pair::connected(link(100, 0.0));
    // The copies arrive at once, and the originals never.
    pair.world.set_link_to(pair.server.address, link(0, 0.0));
    let (mut copied, mut answered) = (0, 0);
    pair.server.send(&pair.message(1), &[0; 500_000]).unwrap();
    pair.world.capture();
    for _ in 0..3000 {
        let packets = pair.world.capture();
        for packet in packets.iter().filter(|packet| packet.from == pair.client.address) {
            pair.world.inject(stranger(0), packet.to, &packet.bytes);
        }
        copied += bytes(&packets, |packet| packet.from == pair.client.address);
        answered += bytes(&packets, |packet| packet.to == stranger(0));
        assert!(answered <= copied);
        pair.server.collect();
        pair.world.advance(ms(0));
        pair.world.set_link_to(pair.server.address, link(0, 1.0));
        pair.run(ms(1));
        pair.world.set_link_to(pair.server.address, link(0, 0.0));
    }
    assert!(answered > 0, "the copies were taken for a move");
    assert_eq!((seen_at(&pair), pair.client.tags()), (pair.client.address, vec![1]));
}

#[test]
fn an_address_that_only_sends_small_packets_gets_no_more_than_that() {
    let mut pair = Pair::connected(link(20, 0.0));
    pair.run(ms(1000));
    pair.world.move_to(pair.client.address, stranger(0));
    pair.world.set_link_to(pair.client.address, link(20, 1.0));
    pair.server.send(&pair.message(1), &[0; 100_000]).unwrap();
    pair.world.capture();
    for _ in 0..100 {
        pair.client.send(&pair.message(0).delivery(Delivery::Unreliable), b"").unwrap();
        pair.run(ms(30));
    }
    let packets = pair.world.capture();
    let answered = bytes(&packets, |packet| packet.to == stranger(0));
    assert!((1..=bytes(&packets, |packet| packet.from == stranger(0))).contains(&answered));
    assert_eq!(seen_at(&pair), pair.client.address);
}

#[test]
fn a_response_from_elsewhere_proves_nothing() {
    let mut pair = Pair::connected(link(20, 0.0));
    pair.run(ms(1000));
    pair.world.move_to(pair.client.address, stranger(0));
    pair.client.network_changed().unwrap();
    // The challenge is on its way, and will be answered from the next address.
    pair.run(ms(15));
    pair.world.move_to(pair.client.address, stranger(1));
    pair.run(ms(20));
    assert_eq!(seen_at(&pair), pair.client.address);
    pair.run_until(ms(200), |pair| seen_at(pair) == stranger(1));
}

#[test]
fn a_response_to_an_earlier_challenge_proves_nothing() {
    let mut pair = Pair::connected(link(20, 0.0));
    pair.run(ms(1000));
    pair.world.move_to(pair.client.address, stranger(0));
    pair.client.network_changed().unwrap();
    pair.run(ms(15));
    // The challenge is on its way. From here on the client's packets are held back.
    pair.world.set_link_to(pair.server.address, link(0, 1.0));
    pair.world.capture();
    pair.run(ms(6));
    let response = pair.world.capture().remove(0);
    // Being seen elsewhere and then here again makes for a new challenge.
    let later = [stranger(1), stranger(0)].map(|from| {
        pair.client.send(&pair.message(0), b"").unwrap();
        pair.run(ms(1));
        Captured { from, ..pair.world.capture().remove(0) }
    });

    pair.world.set_link_to(pair.server.address, link(0, 0.0));
    for Captured { from, to, bytes } in later.into_iter().chain([response]) {
        pair.world.inject(from, to, &bytes);
    }
    pair.run(ms(1));
    assert_eq!(seen_at(&pair), pair.client.address);
    pair.run_until(ms(200), |pair| seen_at(pair) == stranger(0));
}

#[test]
fn the_estimate_of_the_servers_clock_follows_the_new_path() {
    let mut pair = Pair::connected(link(20, 0.0));
    pair.run(ms(2000));
    pair.world.move_to(pair.client.address, stranger(0));
    pair.set_link(link(200, 0.0));
    pair.client.network_changed().unwrap();
    pair.run(ms(1000));
    let estimate = pair.client.server_clock(pair.peer).unwrap();
    assert!(estimate.abs_diff(pair.server.clock().unwrap()) < ms(2));
}

#[test]
fn on_the_ack_wire_a_player_with_an_id_moves_without_losing_a_message() {
    let config = with(|config: &mut Config| {
        *config = Config::new(WireKind::AckUdp);
        config.uuid = 7;
    });
    let mut pair = Pair::configured(&config, link(40, 0.0));
    for tag in 0..200_u8 {
        if tag == 100 {
            pair.world.move_to(pair.client.address, stranger(0));
        }
        let message = pair.message(0).labels(0, 100, 0).delivery(Delivery::ReliableUnordered);
        pair.client.send(&message, &[tag]).unwrap();
        (tag == 100).then(|| pair.server.send(&message, &[0; 900]).unwrap());
        pair.run(ms(16));
    }
    pair.run(ms(5000));
    let mut bodies = pair.server.bodies().concat();
    bodies.sort();
    assert_eq!((bodies, pair.client.bodies()), (Vec::from_iter(0..200), vec![&[0; 900][..]]));
    assert_eq!((pair.server.count(EventKind::Connected), seen_at(&pair)), (1, stranger(0)));
}

/// A client with a token, which is told nothing, at each moment of its connect.
#[test]
fn a_connect_survives_a_change_of_address() {
    for (moves_at, requires_approval) in
        (5..200).step_by(10).flat_map(|at| [(at, false), (at, true)])
    {
        let (mut world, token_key) = (World::new(moves_at), SecretKey::from_bytes([1; 32]));
        let client = Node::new(&mut world, Config::default());
        let config = with(|config: &mut Config| {
            (config.token_key, config.requires_approval) =
                (Some(token_key.clone()), requires_approval)
        });
        let server = Node::server(&mut world, config);
        let token = world.issue(&TokenRequest::new(server.public_key(), 7), &token_key);
        let peer =
            client.dial(&server, with(|options: &mut ConnectOptions| options.token = Some(token)));
        let mut pair = Pair { world, client, server, peer };
        pair.set_link(link(40, 0.0));
        pair.client.send(&pair.message(1), b"early").unwrap();
        pair.run(ms(moves_at));
        pair.world.move_to(pair.client.address, stranger(0));
        pair.run(ms(300));
        requires_approval.then(|| pair.server.accept(peer).unwrap());
        pair.run_until(ms(1500), |pair| seen_at(pair) == stranger(0) && pair.server.tags() == [1]);
        assert_eq!(pair.client.kinds(), [EventKind::Connected], "at {moves_at} ms");
        assert_eq!((pair.server.count(EventKind::Connected), pair.world.streams().0), (1, 0));
    }
}

#[test]
fn a_long_refusal_finds_a_client_that_has_moved() {
    let asking = with(|config: &mut Config| config.requires_approval = true);
    let mut pair = Pair::dialling(Config::default(), asking, link(40, 0.0));
    pair.run(ms(100));
    pair.world.move_to(pair.client.address, stranger(0));
    pair.server.refuse(pair.peer, u32::MAX, &"x".repeat(256)).unwrap();
    pair.run_until(ms(200), |pair| pair.client.reasons() == [Reason::Denied]);
}

#[test]
fn a_join_from_a_forged_address_brings_it_no_more_than_it_sent() {
    let mut pair = Pair::dialling(Config::default(), Config::default(), link(40, 0.0));
    pair.run(ms(30));
    pair.world.set_firewall(
        pair.client.address,
        Firewall { drops_udp_out: true, drops_tcp: true, ..Firewall::default() },
    );
    pair.world.capture();
    pair.run(ms(15));
    let join = pair.world.capture().remove(0).bytes;
    (0..3).for_each(|_| pair.world.inject(stranger(0), pair.server.address, &join));
    pair.run(ms(30));
    pair.server.send(&pair.message(1), &[0; 100_000]).unwrap();
    pair.run(ms(5000));
    assert!(bytes(&pair.world.capture(), |packet| packet.to == stranger(0)) <= join.len());
    assert_eq!(seen_at(&pair), pair.client.address);
}
