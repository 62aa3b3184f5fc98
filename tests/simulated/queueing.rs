//! A lone transfer fills its link, and leaves the queue short for the game beside it.

use crate::bottleneck::*;
use crate::support::*;

#[test]
fn a_running_transfer_follows_steps_in_the_rate() {
    let mut cases = Cases::default();
    let paths = [20, 50, 100, 200].into_iter().flat_map(|rtt| [(rtt, 100), (rtt, 500)]);
    for (seed, (rtt, queue)) in (0..).zip(paths) {
        let mut net = Bottleneck::new(seed, 10, queue, &[rtt]);
        net.senders[0].plays = true;
        net.senders[0].transfer(1000);
        for megabits in [10, 1, 10] {
            net.set_rate(megabits);
            net.run(ms(4000));
            let (share, wait) = (net.shares(ms(3000))[0], net.wait(95));
            // At 1 Mbit/s one packet takes 10 ms, and the longest path is still settling.
            let longest = match (megabits, rtt) {
                (1, 200) => 100,
                (1, _) => 60,
                _ => 30,
            };
            cases.check(
                share >= 0.8 && wait <= longest,
                format!("{rtt} ms, queue {queue}, {megabits} Mbit/s: {share:.2}, {wait} ms"),
            );
        }
    }
    cases.finish();
}

#[test]
fn small_messages_barely_wait_for_a_transfer() {
    let mut cases = Cases::default();
    for (seed, rtt) in (0..).zip([100, 100, 100, 20, 50]) {
        let mut net = Bottleneck::new(seed, 20, 100, &[rtt]);
        net.senders[0].plays = true;
        net.shares(ms(1000));
        let idle = net.wait(95);
        net.senders[0].transfer(20);
        net.shares(ms(9500));
        let (added, received) = (net.wait(95) - idle, net.senders[0].received);
        cases.check(
            added <= 30 && received == 20_000_000,
            format!("{rtt} ms: +{added} ms, {received}"),
        );
    }
    cases.finish();
}

#[test]
fn four_megabytes_arrive_soon_and_with_little_waste() {
    let mut cases = Cases::default();
    for (loss, longest, most) in [(0.0, 2400, 4_800_000), (0.02, 2600, 4_900_000)] {
        for seed in 0..5 {
            let mut link = link(100, loss);
            (link.seed, link.bits_per_second) = (seed, Some(20_000_000));
            let mut pair = Pair::connected(link);
            (0..40).for_each(|_| pair.client.send(&pair.message(0), &[0; 100_000]).unwrap());
            let time = pair.run_until_received(40, ms(10_000));
            let both = [&pair.client, &pair.server].map(|node| node.stats().unwrap());
            let bytes: u64 = both.iter().map(|s| s.bytes_sent + 28 * s.packets_sent).sum();
            cases.check(
                time <= ms(longest) && bytes <= most,
                format!("{loss}: {time:?}, {bytes} B"),
            );
        }
    }
    cases.finish();
}

#[test]
fn jitter_is_not_taken_for_a_queue() {
    let mut cases = Cases::default();
    for (seed, (jitter, loss)) in
        (0..).zip([(10, 0.0), (10, 0.05), (30, 0.0), (30, 0.05), (80, 0.0)])
    {
        let mut net = Bottleneck::new(seed, 10, 100, &[60]);
        net.edit_link(|link| (link.jitter, link.loss) = (ms(jitter), loss));
        net.senders[0].transfer(1000);
        let share = net.shares(ms(12_000))[0];
        cases.check(share > 0.7, format!("{jitter} ms, loss {loss}: {share:.2}"));
    }
    cases.finish();
}

#[test]
fn a_shallow_queue_is_not_flooded() {
    let mut cases = Cases::default();
    for (seed, (rtt, queue)) in (0..).zip([(20, 3), (60, 5), (150, 5)]) {
        let mut net = Bottleneck::new(seed, 10, queue, &[rtt]);
        net.senders[0].transfer(1000);
        let share = net.shares(ms(12_000))[0];
        let stats = net.senders[0].node.stats().unwrap();
        let excess = stats.bytes_sent as f64 / net.senders[0].received as f64;
        cases
            .check(share > 0.7 && excess < 1.25, format!("{rtt} ms: {share:.2}, sent {excess:.2}"));
    }
    cases.finish();
}

#[test]
fn a_fast_local_link_is_filled() {
    let mut lan = link(1, 0.0);
    (lan.bits_per_second, lan.queue) = (Some(400_000_000), ms(20));
    let mut pair = Pair::connected(lan);
    let start = pair.world.elapsed();
    for sent in (50..=300).step_by(50) {
        (0..50).for_each(|_| pair.client.send(&pair.message(0), &[0; 100_000]).unwrap());
        pair.run_until_received(sent - 10, ms(1000));
    }
    // The link alone needs 0.62 s.
    let time = pair.world.elapsed() - start;
    assert!(time < ms(700), "{time:?}");
}
