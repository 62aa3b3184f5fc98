//! How a client that reconnects comes to its end.

use hawser::testing::World;
use hawser::{ConnectOptions, PeerId, TokenRequest};

use super::*;

fn dialling() -> Pair {
    let mut pair = backing_off(|_| {});
    pair.client.network_changed().unwrap();
    pair.run(ms(100));
    pair
}

#[test]
fn a_disconnect_with_nothing_to_deliver_ends_at_once() {
    for mut pair in [backing_off(|_| {}), dialling()] {
        pair.send(1, Delivery::Unreliable);
        pair.client.disconnect_with(pair.peer, 3, "Bye.").unwrap();
        pair.run(ms(1));
        assert_eq!(pair.client.kinds(), [Connected, Unavailable, Lost, Disconnected]);
        let Seen { event, data } = &pair.client.seen[3];
        assert_eq!((event.reason, event.tag, &data[..]), (Some(Reason::Closed), 3, &b"Bye."[..]));
    }
}

#[test]
fn a_kick_drops_what_waited_and_nothing_follows() {
    for mut pair in [backing_off(|_| {}), dialling()] {
        pair.send(1, Delivery::ReliableOrdered);
        pair.client.kick(pair.peer, 0, "").unwrap();
        pair.run(ms(1));
        assert_eq!(pair.client.kinds(), [Connected, Unavailable, Lost, Disconnected]);
        pair.replace_server(Config::default());
        pair.client.network_changed().unwrap();
        pair.run(ms(1000));
        assert_eq!((pair.client.seen.len(), pair.server.seen.len()), (4, 0));
        assert!(matches!(pair.client.peer_info(pair.peer), Err(Error::UnknownPeer(_))));
    }
}

#[test]
fn a_disconnect_delivers_what_waited_if_the_server_is_back_in_time() {
    let mut pair =
        backing_off(|config| (config.reconnect.delay, config.connect_timeout) = (ms(250), ms(500)));
    pair.send(1, Delivery::ReliableOrdered);
    pair.client.disconnect(pair.peer).unwrap();
    pair.run(ms(1500));
    pair.replace_server(Config::default());
    pair.run(ms(3000));
    assert_eq!((pair.server.tags(), pair.server.reasons()), (vec![1], vec![Reason::ClosedByPeer]));
    assert_eq!((pair.receipts(Delivered), pair.client.reasons()), (vec![1], vec![Reason::Closed]));
}

#[test]
fn a_disconnect_waits_no_longer_than_its_timeout_or_than_is_of_use() {
    for (mut pair, limit) in [(backing_off(|_| {}), ms(2)), (dialling(), ms(5002))] {
        pair.send(1, Delivery::ReliableOrdered);
        pair.client.disconnect(pair.peer).unwrap();
        pair.run_until(limit, |pair| pair.client.count(Disconnected) == 1);
        assert_eq!(pair.receipts(Lost), [1]);
        assert_eq!(pair.client.reasons(), [Reason::Undelivered]);
    }
}

#[test]
fn a_close_counts_what_waited_as_abandoned() {
    for mut pair in [backing_off(|_| {}), dialling()] {
        (1..=2).for_each(|number| pair.send(number, Delivery::ReliableOrdered));
        pair.world.close(&pair.client);
        pair.run_until(ms(300), |pair| pair.client.count(Disconnected) == 1);
        assert_eq!((pair.receipts(Lost), pair.client.close().messages), (vec![1, 2], 2));
    }
}

#[test]
fn a_panic_between_attempts_ends_the_peer_and_its_receipts() {
    let mut pair = backing_off(|_| {});
    pair.send(1, Delivery::ReliableOrdered);
    pair.run(ms(1));
    pair.world.sabotage(pair.client.address);
    pair.run(ms(1));
    assert_eq!(
        (pair.receipts(Lost), pair.client.reasons()),
        (vec![1], vec![Reason::InternalError])
    );
}

#[test]
fn a_connect_that_was_given_up_does_not_throw_out_the_next() {
    for gap in [1000, 3000, 5100, 7000, 12_000, 20_000] {
        let mut world = World::new(0);
        let client = Node::new(&mut world, patient(WireKind::Native, 10));
        let guarded = with(|config: &mut Config| config.token_key = Some(token_key()));
        let server = Node::server(&mut world, guarded);
        let mut pair = Pair { world, client, server, peer: PeerId(0) };
        let dial = |pair: &mut Pair| {
            let request = TokenRequest::new(pair.server.public_key(), 42);
            let mut options = ConnectOptions::default();
            options.token = Some(pair.world.issue(&request, &token_key()));
            pair.peer = pair.client.dial(&pair.server, options);
        };
        pair.set_link(link(20, 1.0));
        dial(&mut pair);
        pair.send(1, Delivery::ReliableOrdered);
        pair.run(ms(gap));
        pair.client.disconnect(pair.peer).unwrap();
        pair.set_link(link(20, 0.0));
        dial(&mut pair);
        pair.run(ms(10_000));
        let ended = Vec::from_iter(pair.client.all(Disconnected).map(|seen| seen.event.peer));
        assert!(ended.len() == 1 && ended != [pair.peer], "{gap}: {:?}", pair.client.reasons());
    }
}

#[test]
fn an_ack_connect_that_was_given_up_does_not_throw_out_the_next() {
    let mut config = patient(WireKind::AckUdp, 10);
    config.reconnect.delay = ms(2000);
    let mut pair = connected(config);
    pair.set_link(link(20, 1.0));
    pair.run_until(ms(30_000), |pair| pair.outages().iter().any(|outage| outage.2));
    pair.send(1, Delivery::ReliableUnordered);
    pair.client.disconnect(pair.peer).unwrap();
    pair.set_link(link(20, 0.0));
    pair.client.dial(&pair.server, ConnectOptions::default());
    pair.run(ms(10_000));
    assert_eq!((pair.client.reasons(), pair.receipts(Lost)), (vec![Reason::Undelivered], vec![1]));
}

#[test]
fn a_first_attempt_delivers_its_messages_though_the_game_has_connected_again() {
    let config = patient(WireKind::Native, 10);
    let mut pair = Pair::dialling(config, Config::default(), link(20, 0.0));
    pair.send(1, Delivery::ReliableOrdered);
    pair.client.disconnect(pair.peer).unwrap();
    pair.client.dial(&pair.server, ConnectOptions::default());
    pair.run(ms(1000));
    assert_eq!((pair.server.tags(), pair.client.reasons()), (vec![1], vec![Reason::Closed]));
}

#[test]
fn a_client_that_the_server_disconnects_with_messages_pending_stays_out() {
    let mut pair = connected(patient(WireKind::Native, 5));
    let player = pair.server.seen[0].event.peer;
    // The client's game is loading a scene, and does not poll.
    for _ in 0..200 {
        while pair.server.send(&Message::to(player), &[0; 10_000]).is_ok() {}
        pair.world.advance(ms(10));
    }
    pair.server.disconnect(player).unwrap();
    pair.world.advance(ms(15_000));
    pair.run(ms(3000));
    assert_eq!(pair.client.reasons(), [Reason::Undelivered]);
    assert_eq!(pair.server.count(Connected), 1);
}
