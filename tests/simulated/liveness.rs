//! Quiet connections live, dead ones end, and a failure stays inside its endpoint.

use hawser::{Config, Error, Events, Reason};

use crate::support::*;

#[test]
fn a_quiet_connection_lives_on_little_traffic() {
    let mut pair = Pair::connected(link(80, 0.1));
    pair.world.advance(ms(600_000));
    pair.run(ms(1));
    assert_eq!((pair.client.reasons(), pair.server.reasons()), (vec![], vec![]));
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
