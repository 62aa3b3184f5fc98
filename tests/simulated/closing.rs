//! An endpoint that closes goes on while that is of use, and owns up to the rest.

use std::time::Duration;

use hawser::{Config, Delivery, EventKind, Reason};

use crate::support::*;

/// Returns how long it took.
fn close_client(pair: &mut Pair) -> Duration {
    pair.world.close(&pair.client);
    pair.run_until(ms(6000), |pair| pair.client.stats().is_err())
}

#[test]
fn what_was_accepted_arrives_however_long_the_round_trip() {
    for (size, rtt, loss, disconnects) in [
        (500_000, 100, 0.0, false),
        (150_000, 200, 0.0, true),
        (10, 600, 0.0, false),
        (100_000, 100, 0.1, false),
    ] {
        for seed in 0..if loss > 0.0 { 30 } else { 1 } {
            let mut pair = Pair::connected(seeded(seed, link(rtt, loss)));
            pair.client.send(&pair.message(1), &body(1, size)).unwrap();
            if disconnects {
                pair.client.disconnect(pair.peer).unwrap();
            }
            close_client(&mut pair);
            assert!(pair.server.bodies() == [body(1, size)], "{size} bytes at {rtt} ms, {seed}");
            assert_eq!(pair.client.close().messages, 0);
        }
    }
}

#[test]
fn a_connect_that_is_being_answered_is_seen_through() {
    let mut pair = Pair::dialling(Config::default(), Config::default(), link(200, 0.0));
    pair.client.send(&pair.message(7), b"one shot").unwrap();
    close_client(&mut pair);
    assert_eq!(pair.server.tags(), [7]);
}

#[test]
fn a_silent_peer_costs_only_the_linger_and_the_loss_is_reported() {
    let mut pair = Pair::connected(link(60, 0.0));
    (0..500).for_each(|tag| pair.client.send(&pair.message(tag), &[0; 700]).unwrap());
    pair.run(ms(100));
    // The acks of all that arrived still get back.
    pair.world.set_link_to(pair.server.address, link(60, 1.0));
    pair.run(ms(150));
    pair.set_link(link(60, 1.0));
    pair.client.send(&pair.message(0).channel(1).receipt(9), b"last").unwrap();
    pair.client.send(&pair.message(0).delivery(Delivery::Unreliable), b"no promise").unwrap();
    assert!(close_client(&mut pair) <= Config::default().linger + ms(1));

    let (arrived, abandoned) = (pair.server.tags().len() as u64, pair.client.close());
    assert!(arrived > 0 && arrived + abandoned.messages == 501, "{abandoned:?}");
    assert!(abandoned.bytes > (abandoned.messages - 2) * 700);
    assert_eq!(pair.client.kinds()[1..], [EventKind::Lost, EventKind::Disconnected]);
}

#[test]
fn a_slow_peer_is_served_up_to_the_disconnect_timeout() {
    let mut pair = Pair::connected(narrow(40, 500));
    (0..100).for_each(|tag| pair.client.send(&pair.message(tag), &[0; 10_000]).unwrap());
    assert!(close_client(&mut pair) >= Config::default().disconnect_timeout);
    let (arrived, abandoned) = (pair.server.tags().len() as u64, pair.client.close());
    assert!(arrived > 20 && (100..=101).contains(&(arrived + abandoned.messages)));
    assert_eq!(pair.client.reasons(), [Reason::Undelivered]);
}

#[test]
fn a_closing_endpoint_confirms_nothing_that_its_game_will_never_see() {
    let mut pair = Pair::connected(link(100, 0.0));
    pair.client.send(&pair.message(1), &[0; 200_000]).unwrap();
    pair.server.send(&pair.message(2).receipt(2), b"too late").unwrap();
    close_client(&mut pair);
    pair.run(ms(100));
    assert_eq!((pair.server.tags(), pair.server.count(EventKind::Lost)), (vec![1], 1));
}

#[test]
fn a_link_that_has_just_become_slow_and_lossy_is_not_taken_for_silent() {
    for seed in 0..30 {
        let mut pair = Pair::connected(link(2, 0.0));
        pair.set_link(seeded(seed, link(200, 0.1)));
        pair.client.send(&pair.message(1), &[0; 100_000]).unwrap();
        close_client(&mut pair);
        assert_eq!((pair.server.tags(), pair.client.close().messages), (vec![1], 0), "seed {seed}");
    }
}
