//! When the link cannot carry all unreliable state, the oldest is dropped. Otherwise none is.

use hawser::{Delivery, EventKind, LinkConfig};

use crate::bottleneck::Cases;
use crate::support::*;
use crate::traffic::*;

fn jittery(link: LinkConfig, jitter_ms: u64) -> LinkConfig {
    with(|jittery: &mut LinkConfig| (*jittery, jittery.jitter) = (link, ms(jitter_ms)))
}

fn policed(rtt_ms: u64, kilobits: u64) -> LinkConfig {
    with(|link: &mut LinkConfig| (*link, link.policer) = (narrow(rtt_ms, kilobits), Some(20_000)))
}

/// Returns the traffic of 12 s, and the share that arrived of the messages that fit the link.
fn overload(link: LinkConfig, stream: Option<Stream>) -> (Traffic, f64) {
    let mut traffic = Traffic::new(Pair::connected(link), [stream, None]);
    traffic.run(ms(3000));
    traffic.measure(ms(12_000));
    let Stream { size, .. } = stream.unwrap();
    let fit = link.bits_per_second.unwrap() as f64 / 8.0 * 12.0 / (size as f64 * 1.06 + 6.0);
    let share = traffic.arrivals[STATE].len() as f64 / fit;
    (traffic, share)
}

#[test]
fn snapshots_stay_whole_and_fresh_behind_a_queue_or_a_policer() {
    let mut cases = Cases::default();
    for (size, hertz, kilobits, rtt, oldest) in [
        (3000, 60, 1000, 40, 100),
        (1000, 60, 200, 40, 200),
        (3000, 20, 128, 60, 450),
        (8000, 30, 250, 50, 500),
        (8000, 30, 500, 120, 300),
        (20_000, 30, 4000, 80, 150),
    ] {
        for link in [narrow(rtt, kilobits), policed(rtt, kilobits)] {
            let (traffic, share) = overload(link, state(size, hertz));
            let (age, policer) = (traffic.age(STATE, 50), link.policer);
            cases.check(
                share >= if kilobits == 1000 { 0.8 } else { 0.65 } && age <= oldest,
                format!("{size} B, {kilobits} kbit/s, {policer:?}: {share:.2}, {age} ms"),
            );
        }
    }
    cases.finish();
}

#[test]
fn a_policer_is_kept_in_mind_whatever_its_rate() {
    let mut cases = Cases::default();
    for kilobits in (900..1100).step_by(20) {
        let (_, share) = overload(policed(40, kilobits), state(3000, 60));
        cases.check(share >= 0.85, format!("{kilobits} kbit/s: {share:.2}"));
    }
    cases.finish();
}

#[test]
fn every_message_of_a_frame_gets_its_share() {
    for delivery in [Delivery::UnreliableSequenced, Delivery::Unreliable] {
        let stream = Stream { size: 100, per_frame: 60, hertz: 30, delivery };
        let (traffic, share) = overload(narrow(40, 1000), Some(stream));
        let arrivals = &traffic.arrivals[STATE];
        let at = |position| arrivals.iter().filter(|it| it.position == position).count();
        let (fewest, age) = ((0..60).map(at).min().unwrap(), traffic.age(STATE, 50));
        println!("{share:.2}, {fewest} of {}, {age} ms", arrivals.len() / 60);
        assert!(share > 0.85 && fewest > arrivals.len() / 60 * 9 / 10 && age <= 180);
    }
}

#[test]
fn what_is_dropped_is_counted_and_reported_lost_and_never_sent() {
    let mut pair = Pair::connected(narrow(40, 1000));
    for tag in 1..=300 {
        let snapshot = pair.message(tag).delivery(Delivery::UnreliableSequenced).receipt(tag);
        pair.client.send(&snapshot, &[0; 3000]).unwrap();
        pair.run(ms(17));
    }
    pair.run(ms(1000));
    let (stats, arrived) = (pair.client.stats().unwrap(), pair.server.tags());
    let incomplete = 300 - arrived.len() as u64 - stats.dropped_expired;
    assert!(stats.dropped_expired > 60 && incomplete <= stats.packets_lost, "{stats:?}");
    assert_eq!(pair.client.count(EventKind::Lost), 300 - arrived.len());
    assert_eq!(arrived.last(), Some(&300));
}

#[test]
fn a_link_with_room_drops_nothing() {
    let mut cases = Cases::default();
    let frames = |size, per_frame, hertz| Stream { per_frame, ..state(size, hertz).unwrap() };
    for (stream, link) in [
        (frames(64_000, 1, 30), link(200, 0.0)),
        (frames(100, 1500, 20), narrow(100, 50_000)),
        (frames(100, 800, 1), narrow(40, 1000)),
        (frames(60_000, 1, 1), narrow(40, 600)),
        (frames(3000, 1, 30), narrow(40, 850)),
        (frames(20_000, 1, 30), link(100, 0.05)),
        (frames(20_000, 1, 30), jittery(link(40, 0.0), 30)),
        (frames(8000, 1, 30), jittery(link(40, 0.0), 60)),
    ] {
        let mut traffic = Traffic::new(Pair::connected(link), [Some(stream), None]);
        traffic.run(ms(6000));
        let dropped = traffic.stats().dropped_expired;
        cases.check(dropped == 0, format!("{stream:?}: {dropped} dropped"));
    }
    cases.finish();
}

#[test]
fn deltas_behind_a_slow_keyframe_are_not_dropped_even_after_an_overload() {
    let mut pair = Pair::connected(narrow(40, 1000));
    let mut play = |kilobits, frames| {
        pair.set_link(with(|deep: &mut LinkConfig| {
            (*deep, deep.queue) = (narrow(40, kilobits), ms(1000))
        }));
        let before = pair.client.stats().unwrap().dropped_expired;
        for frame in 0..frames {
            let size = if frame % 30 == 0 { 50_000 } else { 300 };
            let message = pair.message(0).delivery(Delivery::UnreliableSequenced);
            pair.client.send(&message, &vec![0; size]).unwrap();
            pair.run(ms(33));
        }
        pair.client.stats().unwrap().dropped_expired - before
    };
    assert_eq!(play(1000, 120), 0);
    assert!(play(100, 150) > 0);
    play(1000, 90);
    assert_eq!(play(1000, 120), 0);
}

#[test]
fn a_burst_that_is_larger_than_the_queue_is_paced() {
    let mut traffic = Traffic::new(Pair::connected(narrow(40, 300)), [state(10_000, 2), None]);
    traffic.run(ms(5000));
    traffic.measure(ms(20_000));
    assert!(traffic.arrivals[STATE].len() > 26, "{} of 40", traffic.arrivals[STATE].len());
}

#[test]
fn two_sends_of_one_frame_share_the_link() {
    let mut pair = Pair::connected(narrow(40, 500));
    for (tag, pause) in [(0, 6), (1, 27)].repeat(300) {
        pair.client.send(&pair.message(tag).delivery(Delivery::Unreliable), &[0; 3000]).unwrap();
        pair.run(ms(pause));
    }
    let tags = pair.server.tags();
    let firsts = tags.iter().filter(|&&tag| tag == 0).count();
    assert!(firsts > tags.len() * 2 / 5, "{firsts} of {}", tags.len());
}

#[test]
fn dropping_ends_with_the_overload() {
    for link in [narrow(40, 1000), policed(40, 1000)] {
        let (mut traffic, _) = overload(link, state(3000, 60));
        traffic.pair.set_link(narrow(40, 10_000));
        traffic.run(ms(8000));
        let dropped = traffic.stats().dropped_expired;
        traffic.measure(ms(3000));
        assert_eq!(traffic.stats().dropped_expired, dropped);
        assert!(traffic.age(STATE, 99) < 30, "{} ms", traffic.age(STATE, 99));
    }
}

#[test]
fn the_bandwidth_is_true_under_overload() {
    let mut cases = Cases::default();
    for kilobits in [300, 1000, 5000] {
        for link in [narrow(40, kilobits), policed(40, kilobits)] {
            let (mut traffic, _) = overload(link, state(kilobits as usize * 4, 60));
            let mut readings = Vec::from_iter((0..50).map(|_| {
                traffic.run(ms(100));
                traffic.stats().bandwidth as f64 / (kilobits * 125) as f64
            }));
            readings.sort_by(f64::total_cmp);
            let (low, high) = (readings[5], readings[44]);
            cases.check(
                low > 0.8 && high < 1.15,
                format!("{kilobits} kbit/s, {:?}: {low:.2} to {high:.2}", link.policer),
            );
        }
    }
    cases.finish();
}

#[test]
fn small_messages_that_are_the_load_do_not_fill_the_queue() {
    let mut slow = narrow(40, 64);
    slow.queue = ms(10_000);
    let mut traffic = Traffic::new(Pair::connected(slow), [state(200, 60), None]);
    traffic.run(ms(8000));
    traffic.measure(ms(10_000));
    assert!(traffic.age(STATE, 95) < 700, "{} ms", traffic.age(STATE, 95));
}
