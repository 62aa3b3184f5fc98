//! The sender finds the link's rate by itself, and keeps its queue short.

use std::time::Duration;

use hawser::{Delivery, Error, EventKind, LinkConfig};

use crate::support::*;

fn bottleneck(megabits: u64, rtt_ms: u64, loss: f64) -> LinkConfig {
    let mut link = link(rtt_ms, loss);
    link.bits_per_second = Some(megabits * 1_000_000);
    link
}

/// Returns how long `megabytes` took to arrive, and how many were sent for it.
fn transfer(pair: &mut Pair, megabytes: usize) -> (Duration, f64) {
    let (start, count) = (pair.world.elapsed(), megabytes * 10);
    let (received, sent) = (pair.server.tags().len(), pair.client.stats().unwrap().bytes_sent);
    for _ in 0..count {
        while let Err(Error::QueueFull { .. }) = pair.client.send(&pair.message(0), &[0; 100_000]) {
            pair.run(ms(10));
        }
    }
    pair.run_until_received(received + count, ms(60_000));
    let result = (
        pair.world.elapsed() - start,
        (pair.client.stats().unwrap().bytes_sent - sent) as f64 / 1e6,
    );
    println!("{megabytes} MB: {result:?}");
    result
}

#[test]
fn a_transfer_fills_the_link_without_flooding_it() {
    let (time, sent) = transfer(&mut Pair::connected(bottleneck(20, 100, 0.0)), 4);
    assert!(time < ms(2400) && sent < 4.6);
}

#[test]
fn random_loss_is_not_taken_for_congestion() {
    let (time, sent) = transfer(&mut Pair::connected(bottleneck(20, 100, 0.02)), 4);
    assert!(time < ms(2600) && sent < 4.7);
    let (time, _) = transfer(&mut Pair::connected(bottleneck(20, 100, 0.2)), 4);
    assert!(time < ms(4500));
}

#[test]
fn the_window_grows_with_a_long_path() {
    // The link alone needs 4.3 s.
    let (time, _) = transfer(&mut Pair::connected(bottleneck(20, 280, 0.0)), 10);
    assert!(time < ms(6500));
}

#[test]
fn a_deep_queue_is_not_kept_full() {
    let mut deep = bottleneck(5, 40, 0.0);
    deep.queue = ms(2000);
    let mut pair = Pair::connected(deep);
    (0..2).for_each(|_| pair.client.send(&pair.message(0), &vec![0; 4_000_000]).unwrap());
    pair.run(ms(1000));
    for _ in 0..110 {
        pair.run(ms(100));
        let stats = pair.client.peer_stats(pair.peer).unwrap();
        assert!(stats.rtt_us < 65_000 && stats.bandwidth > 550_000, "{stats:?}");
    }
}

#[test]
fn the_rate_follows_a_link_that_changes() {
    let mut pair = Pair::connected(bottleneck(10, 40, 0.0));
    transfer(&mut pair, 2);
    pair.set_link(bottleneck(1, 40, 0.0));
    let (time, sent) = transfer(&mut pair, 1);
    assert!(time < ms(10_000) && sent < 1.4);
    pair.set_link(bottleneck(10, 40, 0.0));
    let (time, _) = transfer(&mut pair, 5);
    assert!(time < ms(6000));
}

#[test]
fn a_longer_route_does_not_throttle_a_game() {
    for (before, after, messages_per_tick) in
        [(40, 120, 8), (20, 200, 4), (20, 60, 20), (100, 400, 2)]
    {
        let mut pair = Pair::connected(link(before, 0.0));
        let mut sent = 0;
        for tick in 0..600 {
            if tick == 200 {
                pair.set_link(link(after, 0.0));
            }
            let message = pair.message(0).delivery(Delivery::Unreliable);
            (0..messages_per_tick).for_each(|_| pair.client.send(&message, &[0; 1000]).unwrap());
            sent += messages_per_tick;
            pair.run(ms(16));
        }
        pair.run_until_received(sent, ms(after));
    }
}

#[test]
fn a_longer_route_does_not_throttle_a_transfer() {
    let mut pair = Pair::connected(bottleneck(20, 20, 0.0));
    transfer(&mut pair, 4);
    pair.set_link(bottleneck(20, 60, 0.0));
    // The link alone needs 3.3 s.
    assert!(transfer(&mut pair, 8).0 < ms(4000));
}

#[test]
fn jitter_and_outages_on_a_long_path_do_not_throttle_a_game() {
    for seed in [0, 1, 4, 7, 22, 45] {
        let mut rough = link(300, 0.0);
        (rough.seed, rough.jitter) = (seed, ms(60));
        (rough.outage, rough.outage_length) = (0.05, ms(67));
        let mut pair = Pair::connected(rough);
        let mut delays = Vec::new();
        for _ in 0..3000 {
            let now = pair.world.elapsed().as_millis() as u32;
            for node in [&pair.client, &pair.server] {
                node.send(&pair.message(now), &[0; 1000]).unwrap();
            }
            pair.run(ms(8));
            let arrived = pair.server.seen.drain(..).chain(pair.client.seen.drain(..));
            let messages = arrived.filter(|seen| seen.event.kind == EventKind::Message);
            delays.extend(messages.map(|seen| now + 8 - seen.event.tag));
        }
        delays.sort_unstable();
        let p99 = delays[delays.len() * 99 / 100];

        assert!(delays.len() > 5800 && p99 < 1100, "seed {seed}: {p99} ms");
    }
}
