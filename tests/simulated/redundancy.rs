//! Small reliable messages are repeated in step with the loss, and not at all without it.

use std::time::Duration;

use hawser::{Config, Delivery, EventKind, LinkConfig, Redundancy};

use crate::support::*;
use crate::traffic::{COMMANDS, Stream, Traffic, commands};

#[derive(Debug)]
struct Outcome {
    /// One way, in whole milliseconds.
    p99: u64,
    /// For each message, with acks and the headers of IP and UDP.
    bytes: u64,
}

/// Both ends send 64 bytes at this rate. A second's worth may still be under way at the end.
fn play_as(pair: &mut Pair, delivery: Delivery, hertz: u64, seconds: u64) -> Outcome {
    let wire_bytes = |pair: &Pair| -> u64 {
        let stats = [&pair.client, &pair.server].map(|node| node.stats().unwrap());
        stats.iter().map(|stats| stats.bytes_sent + 28 * stats.packets_sent).sum()
    };
    let (bytes_before, start) = (wire_bytes(pair), pair.world.elapsed().as_millis() as u64);
    let (mut sent, mut delays) = (0, Vec::new());
    for now in start..start + seconds * 1000 {
        for (node, phase) in [(&pair.client, 0), (&pair.server, 7)] {
            if (now + phase) * hertz % 1000 < hertz {
                node.send(&pair.message(now as u32).delivery(delivery), &[0; 64]).unwrap();
                sent += 1;
            }
        }
        pair.run(ms(1));
        for seen in pair.client.seen.drain(..).chain(pair.server.seen.drain(..)) {
            assert_ne!(seen.event.kind, EventKind::Disconnected);
            if seen.event.kind == EventKind::Message && u64::from(seen.event.tag) >= start {
                delays.push(now + 1 - u64::from(seen.event.tag));
            }
        }
    }
    assert!(delays.len() as u64 >= sent - 2 * hertz, "{} of {sent} arrived", delays.len());
    delays.sort_unstable();
    Outcome {
        p99: delays[delays.len() * 99 / 100],
        bytes: (wire_bytes(pair) - bytes_before) / sent,
    }
}

fn play(pair: &mut Pair, hertz: u64, seconds: u64) -> Outcome {
    play_as(pair, Delivery::ReliableOrdered, hertz, seconds)
}

fn with_outages() -> LinkConfig {
    let mut link = link(100, 0.0);
    (link.outage, link.outage_length) = (0.05, Duration::from_micros(66_667));
    link
}

fn with_mode(redundancy: Redundancy, link: LinkConfig) -> Pair {
    Pair::configured(&with(|config: &mut Config| config.redundancy = redundancy), link)
}

#[test]
fn latency_and_bytes_meet_their_targets_on_every_link() {
    let cells = [
        (link(100, 0.0), 53, 130),
        (link(100, 0.05), 70, 280),
        (link(100, 0.2), 105, 420),
        (with_outages(), 230, 300),
    ];
    for (mut link, p99, bytes) in cells {
        for seed in 1..=3 {
            link.seed = seed;
            let mut pair = Pair::connected(link);
            play(&mut pair, 60, 5);
            let outcome = play(&mut pair, 60, 45);
            println!("{outcome:?}");
            assert!(outcome.p99 <= p99 && outcome.bytes <= bytes, "{outcome:?} on {link:?}");
        }
    }
}

#[test]
fn unordered_messages_are_covered_too() {
    let mut pair = Pair::connected(link(100, 0.05));
    play(&mut pair, 60, 2);
    let outcome = play_as(&mut pair, Delivery::ReliableUnordered, 60, 20);
    assert!(outcome.p99 <= 70 && outcome.bytes <= 280, "{outcome:?}");
}

#[test]
fn a_message_that_nothing_follows_is_covered() {
    let mut pair = Pair::connected(link(100, 0.05));
    play(&mut pair, 5, 20);
    let outcome = play(&mut pair, 5, 120);
    assert!(outcome.p99 <= 71, "{outcome:?}");
}

#[test]
fn a_copy_holds_the_whole_of_a_large_message_even_on_a_short_path() {
    let mut pair = with_mode(Redundancy::Always, link(20, 0.0));
    play(&mut pair, 5, 5);
    pair.run(ms(100));
    pair.server.seen.clear();
    pair.set_link(link(20, 1.0));
    pair.client.send(&pair.message(1), &[0; 1000]).unwrap();
    pair.run(ms(1));
    pair.set_link(link(20, 0.0));
    pair.run_until_received(1, ms(16));
}

#[test]
fn it_rises_within_a_second_and_fades_on_a_clean_link() {
    let mut pair = Pair::connected(link(100, 0.0));
    play(&mut pair, 60, 10);
    pair.set_link(link(100, 0.2));
    play(&mut pair, 60, 1);
    let risen = play(&mut pair, 60, 1);
    assert!(risen.bytes > 300, "{risen:?}");

    pair.set_link(link(100, 0.0));
    play(&mut pair, 60, 6);
    let faded = play(&mut pair, 60, 2);
    assert!(faded.bytes <= 130, "{faded:?}");
}

#[test]
fn it_backs_off_when_the_copies_would_fill_the_link() {
    // The messages take 60 kbit/s, and two copies would make that 122.
    for queue in [ms(1000), ms(100)] {
        let mut narrow = link(100, 0.05);
        (narrow.bits_per_second, narrow.queue) = (Some(85_000), queue);
        let [off, auto] = [Redundancy::Off, Redundancy::Auto].map(|mode| {
            let mut pair = with_mode(mode, narrow);
            play(&mut pair, 60, 10);
            play(&mut pair, 60, 60)
        });
        println!("{auto:?} against {off:?}");
        assert!(auto.bytes < 160 && auto.p99 < off.p99 * 5 / 4, "{auto:?} against {off:?}");
    }
}

#[test]
fn after_backing_off_it_returns_even_under_the_heaviest_loss() {
    let [off, auto] = [Redundancy::Off, Redundancy::Auto].map(|mode| {
        let mut narrow = link(100, 0.05);
        narrow.bits_per_second = Some(85_000);
        let mut pair = with_mode(mode, narrow);
        play(&mut pair, 60, 3);
        pair.set_link(link(100, 0.45));
        play(&mut pair, 60, 20);
        play(&mut pair, 60, 20)
    });
    println!("{auto:?} against {off:?}");
    assert!(auto.p99 < off.p99 / 2, "{auto:?} against {off:?}");
}

#[test]
fn off_sends_no_copies_and_always_covers_the_first_loss() {
    let off = play(&mut with_mode(Redundancy::Off, link(100, 0.05)), 60, 20);
    assert!(off.bytes < 145 && off.p99 > 150, "{off:?}");

    let mut pair = with_mode(Redundancy::Always, link(100, 0.0));
    assert!((245..265).contains(&play(&mut pair, 60, 5).bytes));
    pair.run(ms(1000));
    pair.server.seen.clear();
    pair.set_link(link(100, 1.0));
    pair.client.send(&pair.message(1), b"lost at first").unwrap();
    pair.run(ms(1));
    pair.set_link(link(100, 0.0));
    pair.run_until_received(1, ms(100));
}

#[test]
fn a_transfer_gets_no_copies() {
    let mut narrow = link(100, 0.05);
    narrow.bits_per_second = Some(1_000_000);
    let mut pair = with_mode(Redundancy::Always, narrow);
    pair.client.send(&pair.message(0), &[0; 1_000_000]).unwrap();
    pair.run_until_received(1, ms(20_000));
    let sent = pair.client.stats().unwrap().bytes_sent;
    assert!(sent < 1_200_000, "{sent}");
}

#[test]
fn heavy_random_loss_is_not_taken_for_a_policer_for_long() {
    for (seed, (size, hertz)) in (0..24).zip([(128, 60), (1000, 20)].into_iter().cycle()) {
        let stream = commands(size).map(|stream| Stream { hertz, ..stream });
        let mut traffic =
            Traffic::new(Pair::connected(seeded(seed, link(60, 0.2))), [None, stream]);
        traffic.run(ms(40_000));
        let (arrived, worst) = (traffic.arrivals[COMMANDS].len(), traffic.age(COMMANDS, 100));
        assert!(arrived + 30 > traffic.sent[COMMANDS] && worst < 1500, "seed {seed}: {worst} ms");
    }
}
