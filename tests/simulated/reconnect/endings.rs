//! The game ends a client that has no connection.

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
