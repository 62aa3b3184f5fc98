//! Every connect ends, and says how.

use hawser::testing::World;
use hawser::{Config, ConnectOptions, Error, EventKind, LinkConfig, PeerId, Reason};

use crate::support::*;

#[test]
fn a_connect_takes_two_round_trips() {
    let mut pair = Pair::dialling(Config::default(), Config::default(), link(100, 0.0));
    assert_eq!(
        pair.run_until(ms(1000), |pair| pair.client.count(EventKind::Connected) == 1),
        ms(200)
    );
}

#[test]
fn a_connect_gets_through_a_bad_link_exactly_once() {
    for seed in 0..200 {
        let mut bad = link(100, 0.2);
        (bad.seed, bad.duplicate, bad.reorder, bad.reorder_delay) = (seed, 0.3, 0.3, ms(300));
        let mut pair = Pair::dialling(Config::default(), Config::default(), bad);
        pair.client.send(&pair.message(1), b"sent while connecting").unwrap();
        pair.run_until_received(1, ms(6000));
        pair.run(ms(500));
        assert_eq!((pair.client.seen.len(), pair.server.seen.len()), (1, 2));
    }
}

#[test]
fn the_server_sees_the_payload_and_the_network_does_not() {
    let mut world = World::new(0);
    let mut server = Node::server(&mut world, Config::default());
    let client = Node::new(&mut world, with(|config: &mut Config| config.uuid = 77));
    world.capture();
    let peer = client.dial(
        &server,
        with(|options: &mut ConnectOptions| options.payload = b"password".repeat(64)),
    );
    client.send(&hawser::Message::to(peer), b"password").unwrap();
    run(&world, &mut [&mut server], ms(10));

    assert_eq!((server.seen[0].event.tag, &server.seen[0].data), (77, &b"password".repeat(64)));
    assert_eq!(server.seen[1].data, b"password");
    assert!(
        world
            .capture()
            .iter()
            .all(|packet| !packet.bytes.windows(8).any(|part| part == b"password"))
    );
    let info = server.peer_info(PeerId(1)).unwrap();
    assert_eq!((info.player_id, info.token_data), (77, None));
    assert_eq!(client.peer_info(peer).unwrap().server_key, Some(server.public_key()));
}

#[test]
fn silence_and_a_half_finished_handshake_have_their_own_reasons() {
    let mut pair = Pair::dialling(Config::default(), Config::default(), link(20, 1.0));
    assert_eq!(
        pair.run_until(ms(6000), |pair| pair.client.reasons() == [Reason::NoAnswer]),
        ms(5000)
    );

    let mut pair = Pair::dialling(Config::default(), Config::default(), link(20, 0.0));
    pair.run(ms(15));
    pair.set_link(with(|dead: &mut LinkConfig| dead.loss = 1.0));
    pair.run_until(ms(6000), |pair| pair.client.reasons() == [Reason::HandshakeTimeout]);
}

#[test]
fn a_full_server_says_so_and_admits_again_when_someone_leaves() {
    let mut pair =
        Pair::configured(&with(|config: &mut Config| config.max_peers = 1), link(20, 0.0));
    assert!(matches!(pair.client.connect("127.0.0.1", 1), Err(Error::Limit { limit: 1, .. })));
    let mut late = Node::new(&mut pair.world, Config::default());
    late.dial(&pair.server, ConnectOptions::default());
    run(&pair.world, &mut [&mut late], ms(25));
    assert_eq!(late.reasons(), [Reason::ServerFull]);

    pair.client.disconnect(pair.peer).unwrap();
    late.dial(&pair.server, ConnectOptions::default());
    run(&pair.world, &mut [&mut late], ms(25));
    assert_eq!(late.count(EventKind::Connected), 1);
}

#[test]
fn a_refusal_that_is_lost_is_given_again() {
    let mut pair =
        Pair::configured(&with(|config: &mut Config| config.max_peers = 1), link(20, 0.0));
    let mut late = Node::new(&mut pair.world, Config::default());
    late.dial(&pair.server, ConnectOptions::default());
    // The welcome gets through, and the first refusal does not.
    for (loss, span) in [(0.0, ms(15)), (1.0, ms(10)), (0.0, ms(25))] {
        assert_eq!(late.reasons(), []);
        pair.world.set_link_to(late.address, link(0, loss));
        run(&pair.world, &mut [&mut late], span);
    }
    assert_eq!(late.reasons(), [Reason::ServerFull]);
}

#[test]
fn another_version_is_a_named_reason() {
    let mut pair = Pair::dialling(Config::default(), Config::default(), link(20, 1.0));
    pair.world.capture();
    pair.run(ms(1));
    let mut hello = pair.world.capture().remove(0);
    hello.bytes[5] += 1;
    pair.set_link(link(20, 0.0));
    pair.world.inject(hello.from, hello.to, &hello.bytes);
    pair.run(ms(25));
    assert_eq!(pair.client.reasons(), [Reason::VersionMismatch]);
}

#[test]
fn a_second_connect_from_the_same_address_is_admitted_at_once() {
    let mut pair = Pair::connected(link(20, 0.0));
    pair.client.dial(&pair.server, ConnectOptions::default());
    pair.run(ms(41));
    assert_eq!(pair.client.count(EventKind::Connected), 2);
}

#[test]
fn a_ticket_outlives_the_change_of_its_key() {
    let mut pair = Pair::connected(link(100, 0.0));
    for count in 2..200 {
        pair.client.dial(&pair.server, ConnectOptions::default());
        pair.world.advance(ms(199));
        pair.run(ms(1));
        assert_eq!(pair.client.count(EventKind::Connected), count);
    }
}
