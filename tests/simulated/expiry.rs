//! An unreliable message that cannot leave in time does not leave.

use hawser::{Config, Delivery, EventKind};

use crate::support::*;

#[test]
fn unreliable_messages_expire_rather_than_queue_for_ever() {
    let mut narrow = link(20, 0.0);
    narrow.bits_per_second = Some(200_000);
    let mut pair = Pair::connected(narrow);
    for tag in 0..1000 {
        pair.client.send(&pair.message(tag).delivery(Delivery::Unreliable), &[0; 1000]).unwrap();
        pair.run(ms(10));
    }
    assert!(*pair.server.tags().last().unwrap() > 750, "what arrives is at most 2.5 s old");
    let stats = pair.client.stats().unwrap();
    assert!(stats.dropped_expired > 400, "{stats:?}");
}

#[test]
fn snapshots_of_many_packets_stay_fresh_and_keep_coming_on_a_slow_link() {
    for (size, expiry) in [(20_000, 100), (20_000, 2000), (5000, 100)] {
        let config = with(|config: &mut Config| config.unreliable_expiry = ms(expiry));
        let mut pair = Pair::configured(&config, narrow(40, 2000));
        let mut oldest = 0;
        for frame in 0..750 {
            let snapshot = pair.message(frame).delivery(Delivery::UnreliableSequenced);
            pair.client.send(&snapshot, &vec![0; size]).unwrap();
            let before = pair.server.seen.len();
            pair.run(ms(16));
            let ages = pair.server.seen[before..].iter().map(|seen| frame - seen.event.tag);
            oldest = ages.fold(oldest, u32::max);
        }
        let share = (pair.server.tags().len() * size) as f64 / (12.0 * 250_000.0);
        assert!(ms(16) * oldest < ms(expiry + 150), "{size}, {expiry}: {oldest} frames old");
        assert!(share > 0.6, "{size}, {expiry}: whole snapshots fill {share} of the link");
    }
}

#[test]
fn a_half_sent_message_expires_and_is_reported_lost_once() {
    let mut pair = Pair::connected(link(20, 1.0));
    for receipt in 1..=2 {
        let message = pair.message(0).delivery(Delivery::Unreliable).receipt(receipt);
        pair.client.send(&message, &[0; 65_000]).unwrap();
    }
    pair.run(Config::default().unreliable_expiry + ms(500));
    pair.set_link(link(20, 0.0));
    let stats = pair.client.stats().unwrap();
    assert_eq!((stats.dropped_expired, stats.send_queue_bytes), (2, 0));
    pair.client.disconnect(pair.peer).unwrap();
    pair.run(ms(2000));
    assert_eq!((pair.client.count(EventKind::Lost), pair.server.tags()), (2, vec![]));
}

#[test]
fn a_message_that_has_waited_still_gets_its_time_to_leave() {
    let config = with(|config: &mut Config| config.unreliable_expiry = ms(100));
    let mut pair = Pair::configured(&config, narrow(40, 1000));
    for _ in 0..150 {
        let snapshot = pair.message(0).delivery(Delivery::UnreliableSequenced);
        pair.client.send(&snapshot, &[0; 10_000]).unwrap();
        pair.run(ms(67));
    }
    // About 118 fit.
    assert!(pair.server.tags().len() > 90, "{}", pair.server.tags().len());
}
