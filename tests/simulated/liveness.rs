//! Quiet connections live, dead ones end, and a failure stays inside its endpoint.

mod restarts;

use hawser::{Config, Delivery, Error, EventKind, Events, Reason};

use crate::support::*;

#[test]
fn a_quiet_connection_lives_on_little_traffic() {
    let mut pair = Pair::connected(link(80, 0.1));
    pair.world.advance(ms(600_000));
    pair.run(ms(1));
    assert_eq!([pair.client.kinds(), pair.server.kinds()], [[EventKind::Connected]; 2]);
    assert!(pair.client.stats().unwrap().packets_sent < 600 * 3);
}

#[test]
fn each_end_keeps_to_its_own_timeout() {
    let impatient = with(|config: &mut Config| config.timeout = ms(100));
    let mut pair = Pair::dialling(Config::default(), impatient, link(20, 0.0));
    pair.run(ms(5000));
    pair.set_link(link(20, 1.0));
    let server_took = pair.run_until(ms(120), |pair| pair.server.reasons() == [Reason::Timeout]);
    let client_took = pair.run_until(ms(10_000), |pair| pair.client.reasons() == [Reason::Timeout]);
    assert!(server_took > ms(70) && client_took > ms(9000));
}

#[test]
fn traffic_resumes_promptly_after_a_long_outage() {
    let mut pair = Pair::connected(link(60, 1.0));
    for tag in 0..400 {
        pair.client.send(&pair.message(tag), &[0; 200]).unwrap();
        pair.run(ms(20));
    }
    pair.set_link(link(60, 0.0));
    pair.run_until_received(400, ms(1000));
    assert_eq!(pair.server.tags(), Vec::from_iter(0..400));
}

#[test]
fn a_lost_message_is_resent_within_a_round_trip_or_so() {
    for is_followed in [true, false] {
        let mut pair = Pair::connected(link(100, 0.0));
        pair.run(ms(5500));
        pair.set_link(link(100, 1.0));
        pair.client.send(&pair.message(1), b"lost at first").unwrap();
        pair.run(ms(1));
        pair.set_link(link(100, 0.0));
        if is_followed {
            pair.client.send(&pair.message(2), b"reveals the gap").unwrap();
        }
        pair.run_until_received(1, ms(if is_followed { 152 } else { 175 }));
    }
}

#[test]
fn a_panic_in_the_driver_becomes_events_and_then_errors() {
    let mut pair = Pair::connected(link(20, 0.0));
    pair.world.sabotage(pair.client.address);
    pair.run(ms(1));
    assert_eq!(pair.client.reasons(), [Reason::InternalError]);
    assert!(
        matches!(pair.client.poll(&mut Events::new()), Err(Error::Panicked(text)) if text.contains("sabotaged"))
    );
    assert!(matches!(pair.client.send(&pair.message(0), &[]), Err(Error::Panicked(_))));
    assert_eq!(pair.server.stats().unwrap().peers, 1);
}

#[test]
fn a_panic_ends_every_open_receipt_once() {
    let mut pair = Pair::connected(link(20, 0.0));
    let send = |pair: &Pair, receipt, delivery| {
        pair.client.send(&pair.message(7).delivery(delivery).receipt(receipt), b"").unwrap()
    };
    send(&pair, 1, Delivery::ReliableOrdered);
    pair.world.advance(ms(100));
    send(&pair, 2, Delivery::ReliableOrdered);
    send(&pair, 3, Delivery::Unreliable);
    pair.world.advance(ms(1));
    send(&pair, 3, Delivery::Unreliable);
    pair.world.sabotage(pair.client.address);
    pair.run(ms(1));
    let receipts = |kind| Vec::from_iter(pair.client.all(kind).map(|seen| seen.event.receipt));
    assert_eq!(
        (receipts(EventKind::Delivered), receipts(EventKind::Lost)),
        (vec![1], vec![2, 3, 3])
    );
    assert_eq!(pair.client.kinds().last(), Some(&EventKind::Disconnected));
}

#[test]
fn a_dead_link_shows_in_the_stats_and_then_in_events_at_both_ends() {
    for is_busy in [true, false] {
        let mut pair = Pair::connected(link(50, 0.0));
        let play = |pair: &mut Pair, frames| {
            for _ in 0..frames {
                for node in [&pair.client, &pair.server].into_iter().filter(|_| is_busy) {
                    node.send(&pair.message(0).delivery(Delivery::Unreliable), b"state").unwrap();
                }
                pair.run(ms(20));
            }
            pair.client.peer_stats(pair.peer).unwrap()
        };
        let notices = |pair: &Pair| {
            [&pair.client, &pair.server].map(|node| {
                [EventKind::Unavailable, EventKind::Available].map(|kind| node.count(kind))
            })
        };
        play(&mut pair, 100);
        pair.set_link(link(50, 1.0));
        let stats = play(&mut pair, 45);
        assert!(!is_busy || (stats.loss_ppm > 500_000 && stats.rtt_us > 700_000), "{stats:?}");
        assert_eq!(notices(&pair), [[0, 0]; 2]);
        let stats = play(&mut pair, 60);
        assert_eq!(notices(&pair), [[1, 0]; 2]);
        assert!(stats.loss_ppm > 800_000 && stats.rtt_us > 900_000, "{stats:?}");

        pair.set_link(link(50, 0.0));
        play(&mut pair, 50);
        assert_eq!(notices(&pair), [[1, 1]; 2]);
        let stats = play(&mut pair, 500);
        assert!(stats.loss_ppm < 30_000 && stats.rtt_us < 60_000, "{stats:?}");
    }
}

#[test]
fn a_pause_of_both_ends_is_no_silence_but_old_packets_do_not_revive_a_dead_peer() {
    let mut pair = Pair::connected(link(40, 0.0));
    pair.world.freeze(ms(60_000));
    pair.run(ms(15_000));
    assert_eq!((pair.client.reasons(), pair.server.reasons()), (vec![], vec![]));

    pair.server.send(&pair.message(1), b"waits in the socket").unwrap();
    pair.server.flush().unwrap();
    pair.world.set_link_to(pair.server.address, link(40, 1.0));
    pair.world.freeze(ms(60_000));
    pair.run_until(ms(1200), |pair| pair.client.reasons() == [Reason::Timeout]);
    assert_eq!(pair.client.tags(), [1]);
}

#[test]
fn stepping_in_a_debugger_is_no_silence_but_a_rarely_run_end_still_times_out() {
    for step in [700, 3000, 60_000] {
        let mut pair = Pair::connected(link(40, 0.0));
        for pause in [60_000, step, step, step, step] {
            pair.world.freeze(ms(pause));
            pair.run(ms(1));
        }
        pair.run(ms(2000));
        assert_eq!((pair.client.reasons(), pair.server.reasons()), (vec![], vec![]), "{step}");
    }
    let mut pair = Pair::connected(link(40, 1.0));
    for _ in 0..20 {
        pair.world.freeze(ms(15_000));
        pair.run(ms(1));
    }
    assert_eq!(pair.client.reasons(), [Reason::Timeout]);
}
