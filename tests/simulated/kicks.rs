//! Once the game has sent a peer away, it hears no more of it.

use hawser::{Config, Delivery, EventKind, Reason, WireKind};

use crate::support::*;

#[test]
fn waiting_messages_are_not_polled_after_the_call() {
    for wire in [WireKind::Native, WireKind::AckUdp, WireKind::CommandUdp, WireKind::Datagram] {
        for is_kick in [false, true] {
            let mut pair = Pair::configured(&Config::new(wire), link(20, 0.0));
            let message = pair.message(0).labels(0, 100, 0);
            pair.client.send(&message, b"first").unwrap();
            pair.run_until_received(1, ms(100));
            (0..1000).for_each(|_| pair.client.send(&message, b"cheat").unwrap());
            pair.world.advance(ms(100));
            let end =
                if is_kick { hawser::Endpoint::kick } else { hawser::Endpoint::disconnect_with };
            end(&pair.server, pair.peer, 0, "").unwrap();
            pair.run(ms(100));
            assert_eq!(pair.server.bodies().len(), 1, "{wire}");
            assert_eq!(pair.server.reasons(), [Reason::Closed]);
        }
    }
}

#[test]
fn nothing_is_heard_or_confirmed_while_a_download_drains_or_a_downlink_is_dead() {
    for downlink in [narrow(40, 2000), link(40, 1.0)] {
        let mut pair = Pair::connected(link(40, 0.0));
        pair.world.set_link_to(pair.client.address, downlink);
        pair.server.send(&pair.message(1), &[0; 500_000]).unwrap();
        pair.server.disconnect(pair.peer).unwrap();
        for receipt in 1..=330 {
            let mode = [Delivery::ReliableOrdered, Delivery::Unreliable][receipt as usize % 2];
            let _ = pair.client.send(&pair.message(0).delivery(mode).receipt(receipt), b"cheat");
            pair.run(ms(16));
        }
        assert_eq!((pair.server.tags(), pair.client.count(EventKind::Delivered)), (vec![], 0));
        assert_eq!(pair.client.tags().len(), usize::from(downlink.loss == 0.0));
        assert_eq!(pair.server.reasons().len(), 1);
    }
}

#[test]
fn a_kick_skips_what_is_queued_and_says_why_at_once() {
    for disconnects_first in [false, true] {
        let mut pair = Pair::connected(narrow(40, 1000));
        pair.server.send(&pair.message(1).receipt(1), &[0; 3_000_000]).unwrap();
        if disconnects_first {
            pair.server.disconnect(pair.peer).unwrap();
        }
        pair.run(ms(1000));
        pair.server.kick(pair.peer, 42, "Cheating").unwrap();
        pair.run_until(ms(200), |pair| !pair.client.reasons().is_empty());
        let Seen { event, data } = pair.client.seen.last().unwrap();
        assert_eq!(
            (event.reason, event.tag, &data[..]),
            (Some(Reason::ClosedByPeer), 42, &b"Cheating"[..])
        );
        assert_eq!(pair.server.kinds()[1..], [EventKind::Lost, EventKind::Disconnected]);
    }
}

#[test]
fn two_ends_that_leave_at_once_do_not_wait_for_each_other() {
    let mut pair = Pair::connected(link(50, 0.0));
    for node in [&pair.client, &pair.server] {
        node.send(&pair.message(1).receipt(1), b"bye").unwrap();
        node.disconnect(pair.peer).unwrap();
    }
    pair.run(ms(150));
    for node in [&pair.client, &pair.server] {
        assert_eq!(node.kinds()[1..], [EventKind::Lost, EventKind::Disconnected]);
    }
}

#[test]
fn a_kick_during_an_outage_arrives_when_the_link_returns() {
    for (outage, moves) in [(500, false), (3000, false), (8000, false), (3000, true)] {
        let mut pair = Pair::connected(link(20, 0.0));
        pair.set_link(link(20, 1.0));
        pair.server.kick(pair.peer, 7, "cheating").unwrap();
        pair.client.send(&pair.message(1), &[0; 100]).unwrap();
        pair.run(ms(outage));
        if moves {
            pair.world.move_to(pair.client.address, stranger(0));
        }
        pair.set_link(link(20, 0.0));
        pair.run_until(ms(1500), |pair| pair.client.reasons() == [Reason::ClosedByPeer]);
    }
}
