//! A disconnect delivers what was accepted, and then says why.

use hawser::{Config, Error, EventKind, LinkConfig, Reason};

use crate::support::*;

#[test]
fn the_last_messages_and_the_reason_survive_heavy_loss() {
    for seed in 0..100 {
        let mut pair =
            Pair::connected(with(|bad: &mut LinkConfig| (*bad, bad.seed) = (link(100, 0.2), seed)));
        (0..20).for_each(|tag| pair.server.send(&pair.message(tag), &[0; 700]).unwrap());
        pair.server.disconnect_with(pair.peer, 42, "Kicked: 不正").unwrap();
        assert!(matches!(pair.server.send(&pair.message(0), &[]), Err(Error::UnknownPeer(_))));
        pair.run_until(ms(8000), |pair| !pair.client.reasons().is_empty());

        assert_eq!(pair.client.tags(), Vec::from_iter(0..20));
        for (node, reason) in [(&pair.client, Reason::ClosedByPeer), (&pair.server, Reason::Closed)]
        {
            let Seen { event, data, .. } = node.seen.last().unwrap();
            assert_eq!(
                (event.reason, event.tag, &data[..]),
                (Some(reason), 42, "Kicked: 不正".as_bytes())
            );
        }
    }
}

#[test]
fn connect_send_and_disconnect_can_be_called_in_a_row() {
    let mut pair = Pair::dialling(Config::default(), Config::default(), link(100, 0.0));
    pair.client.send(&pair.message(7), b"one shot").unwrap();
    pair.client.disconnect(pair.peer).unwrap();
    pair.run(ms(500));
    assert_eq!((pair.server.tags(), pair.server.reasons()), (vec![7], vec![Reason::ClosedByPeer]));
}

#[test]
fn a_connect_cancelled_at_any_moment_leaves_nothing_on_the_server() {
    for wait in (0..250).step_by(10) {
        let mut pair = Pair::dialling(Config::default(), Config::default(), link(100, 0.0));
        pair.run(ms(wait));
        pair.client.disconnect(pair.peer).unwrap();
        pair.run(ms(1000));
        assert_eq!(pair.client.reasons(), [Reason::Closed]);
        assert_eq!(
            pair.server.count(EventKind::Connected),
            pair.server.count(EventKind::Disconnected)
        );
    }
}

#[test]
fn a_disconnect_that_cannot_deliver_ends_in_time_and_says_so() {
    let mut pair = Pair::configured(
        &with(|config: &mut Config| config.receive_queue_size = 2000),
        link(20, 0.0),
    );
    (0..100).for_each(|tag| pair.client.send(&pair.message(tag), &[0; 100]).unwrap());
    pair.client.disconnect(pair.peer).unwrap();
    pair.world.advance(ms(5100));
    pair.run(ms(1));
    assert_eq!(
        (pair.client.reasons(), pair.server.reasons()),
        (vec![Reason::Undelivered], vec![Reason::Undelivered])
    );
}

#[test]
fn both_ends_may_disconnect_at_once_and_then_fall_silent() {
    let mut pair = Pair::connected(link(50, 0.0));
    for node in [&pair.client, &pair.server] {
        node.disconnect(pair.peer).unwrap();
        node.disconnect(pair.peer).unwrap();
    }
    pair.run(ms(200));
    pair.world.capture();
    pair.run(ms(3000));
    assert_eq!(
        (pair.client.reasons(), pair.server.reasons()),
        (vec![Reason::Closed], vec![Reason::Closed])
    );
    assert_eq!(pair.world.capture().len(), 0);
    assert!(matches!(pair.client.disconnect(pair.peer), Err(Error::UnknownPeer(_))));
}

#[test]
fn closing_an_endpoint_lingers_for_reliable_messages() {
    let mut pair = Pair::connected(link(40, 1.0));
    pair.client.send(&pair.message(1), b"lost at first").unwrap();
    pair.world.close(&pair.client);
    pair.run(ms(5));
    pair.set_link(link(40, 0.0));
    pair.run(ms(280));
    assert_eq!((pair.server.tags(), pair.server.reasons()), (vec![1], vec![Reason::PeerShutDown]));
    assert!(matches!(pair.client.stats(), Err(Error::Closed)));
}

#[test]
fn a_peer_can_be_described_until_the_poll_after_its_departure() {
    let mut pair = Pair::connected(link(2, 0.0));
    pair.client.disconnect(pair.peer).unwrap();
    pair.run_until(ms(100), |pair| !pair.server.reasons().is_empty());
    assert_eq!(pair.server.peer_info(pair.peer).unwrap().address, Some(pair.client.address));
    pair.run(ms(1));
    assert!(matches!(pair.server.peer_info(pair.peer), Err(Error::UnknownPeer(_))));
}
