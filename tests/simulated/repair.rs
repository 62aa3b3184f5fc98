//! Unreliable messages of several packets get repair in step with the loss, and none without it.

use hawser::testing::Firewall;
use hawser::{Config, Delivery, EventKind, LinkConfig, Redundancy};

use crate::support::*;

#[derive(Debug)]
struct Outcome {
    /// The shares of the messages that arrived, and that were reported delivered.
    arrived: f64,
    confirmed: f64,
    /// For each byte of the messages, with the headers of IP and UDP.
    bytes: f64,
}

/// What the client sends in each frame.
#[derive(Clone, Copy)]
struct Snapshots {
    size: usize,
    hertz: u64,
    per_frame: u32,
    has_receipts: bool,
}

fn snapshots(size: usize) -> Snapshots {
    Snapshots { size, hertz: 30, per_frame: 1, has_receipts: true }
}

impl Snapshots {
    fn play(self, pair: &mut Pair, frames: u32) -> Outcome {
        self.play_with(pair, frames, |_, _| {})
    }

    /// Also checks what must hold on any link: messages come whole, in order and once, and each gets
    /// one receipt, which says delivered only if it was.
    fn play_with(self, pair: &mut Pair, frames: u32, meddle: impl Fn(&Pair, u32)) -> Outcome {
        let wire_bytes = |pair: &Pair| {
            let stats = pair.client.stats().unwrap();
            stats.bytes_sent + 28 * stats.packets_sent
        };
        let (bytes_before, count) = (wire_bytes(pair), frames * self.per_frame);
        let (pattern, mut arrived) = (body(0, self.size + 256), Vec::new());
        let body_of = |tag: u32| &pattern[tag as usize % 256..][..self.size];
        let mut read = |pair: &mut Pair| {
            for Seen { event, data } in pair.server.seen.drain(..) {
                if event.kind == EventKind::Message {
                    assert!(data == body_of(event.tag), "message {} is damaged", event.tag);
                    arrived.push(event.tag);
                }
            }
        };
        pair.client.seen.clear();
        for frame in 0..frames {
            for tag in (1..=self.per_frame).map(|index| frame * self.per_frame + index) {
                let message = pair.message(tag).delivery(Delivery::UnreliableSequenced);
                let receipt = if self.has_receipts { tag } else { 0 };
                pair.client.send(&message.receipt(receipt), body_of(tag)).unwrap();
            }
            meddle(pair, frame);
            pair.world.advance(ms(1000) / self.hertz as u32);
            pair.run(ms(1));
            read(pair);
        }
        pair.world.advance(ms(4000));
        pair.run(ms(1));
        read(pair);

        assert!(arrived.is_sorted_by(|earlier, later| earlier < later));
        let receipts = |kind| pair.client.all(kind).map(|seen| seen.event.receipt);
        assert!(receipts(EventKind::Delivered).all(|tag| arrived.binary_search(&tag).is_ok()));
        let mut all =
            Vec::from_iter(receipts(EventKind::Delivered).chain(receipts(EventKind::Lost)));
        all.sort_unstable();
        assert!(all.into_iter().eq((1..=count).filter(|_| self.has_receipts)));
        Outcome {
            arrived: arrived.len() as f64 / f64::from(count),
            confirmed: pair.client.count(EventKind::Delivered) as f64 / f64::from(count),
            bytes: (wire_bytes(pair) - bytes_before) as f64 / (count as usize * self.size) as f64,
        }
    }
}

fn with_mode(redundancy: Redundancy, link: LinkConfig) -> Pair {
    let config = with(|config: &mut Config| {
        (config.redundancy, config.max_unreliable_size) = (redundancy, 1 << 20)
    });
    Pair::configured(&config, link)
}

#[test]
fn snapshots_meet_their_targets_at_five_percent_loss() {
    for (size, frames, bytes) in [(3000, 1500, 1.5), (20_000, 500, 1.35)] {
        let mut pair = Pair::connected(link(100, 0.05));
        let outcome = Snapshots { has_receipts: false, ..snapshots(size) }.play(&mut pair, frames);
        assert!(outcome.arrived >= 0.97 && outcome.bytes <= bytes, "{size}: {outcome:?}");
    }
}

#[test]
fn a_clean_link_gets_no_repair_and_one_that_has_recovered_gets_none_again() {
    let mut pair = Pair::connected(link(100, 0.0));
    let clean = snapshots(3000).play(&mut pair, 100);
    assert!(clean.arrived == 1.0 && clean.bytes < 1.07, "{clean:?}");

    pair.set_link(link(100, 0.1));
    assert!(snapshots(3000).play(&mut pair, 100).bytes > 1.4);
    pair.set_link(link(100, 0.0));
    snapshots(3000).play(&mut pair, 100);
    assert!(snapshots(3000).play(&mut pair, 100).bytes < 1.07);
}

#[test]
fn it_follows_the_setting() {
    let off = snapshots(3000).play(&mut with_mode(Redundancy::Off, link(100, 0.05)), 200);
    assert!(off.arrived < 0.92 && off.bytes < 1.07, "{off:?}");
    let always = snapshots(3000).play(&mut with_mode(Redundancy::Always, link(100, 0.0)), 50);
    assert!((1.4..1.45).contains(&always.bytes), "{always:?}");
}

#[test]
fn a_stream_gets_no_repair() {
    let config = with(|config: &mut Config| config.redundancy = Redundancy::Always);
    let mut pair = Pair::dialling(config.clone(), config, link(40, 0.0));
    pair.world.set_firewall(pair.client.address, Firewall::NO_UDP);
    pair.run_until(ms(5000), |pair| pair.client.count(EventKind::Connected) == 1);
    let outcome = snapshots(3000).play(&mut pair, 50);
    assert!(outcome.arrived == 1.0 && outcome.bytes < 1.1, "{outcome:?}");
}

#[test]
fn messages_of_any_size_are_repaired_and_reported_delivered() {
    for (size, hertz, frames, loss, arrived, bytes) in [
        (1300, 60, 500, 0.05, 0.97, 1.75),
        (3000, 30, 500, 0.01, 0.97, 1.45),
        (3000, 30, 500, 0.2, 0.95, 2.15),
        (64_000, 5, 40, 0.05, 0.9, 1.3),
        // The first leaves before any loss is known.
        (1 << 20, 1, 4, 0.05, 0.75, 1.4),
    ] {
        let mut pair = with_mode(Redundancy::Auto, link(20, loss));
        let outcome = Snapshots { hertz, ..snapshots(size) }.play(&mut pair, frames);
        assert!(outcome.arrived >= arrived && outcome.bytes < bytes, "{size}, {loss}: {outcome:?}");
        assert_eq!(outcome.confirmed, outcome.arrived, "{size}, {loss}");
    }
}

#[test]
fn each_message_of_a_frame_is_repaired() {
    let mut pair = Pair::connected(link(100, 0.05));
    let outcome = Snapshots { per_frame: 3, ..snapshots(3000) }.play(&mut pair, 300);
    assert!(outcome.arrived >= 0.97, "{outcome:?}");
}

#[test]
fn repair_symbols_that_were_not_needed_start_no_message_and_count_as_nothing() {
    let mut pair = with_mode(Redundancy::Always, link(40, 0.0));
    assert_eq!(snapshots(5000).play(&mut pair, 50).confirmed, 1.0);
    assert_eq!(pair.server.stats().unwrap().receive_queue_bytes, 0);
    pair.run(ms(3000));
    assert_eq!(pair.server.stats().unwrap().dropped_stale, 0);
}

#[test]
fn order_and_receipts_hold_when_packets_are_reordered_repeated_and_lost_in_bursts() {
    for seed in 0..4 {
        let mut link = seeded(seed, link(60, 0.1));
        (link.reorder, link.reorder_delay, link.duplicate) = (0.2, ms(60), 0.1);
        (link.outage, link.outage_length) = (0.03, ms(20));
        let mut pair = with_mode(Redundancy::Always, link);
        let outcome = Snapshots { hertz: 60, ..snapshots(2500) }.play(&mut pair, 200);
        assert!(outcome.confirmed > 0.5, "seed {seed}: {outcome:?}");
        assert!(pair.server.stats().unwrap().dropped_stale > 0);
    }
}

#[test]
fn a_repaired_message_that_the_receiver_has_no_room_for_is_reported_lost() {
    let config = with(|config: &mut Config| config.receive_queue_size = 20_000);
    let mut pair = Pair::configured(&config, link(40, 0.15));
    snapshots(3000).play(&mut pair, 50);
    pair.client.seen.clear();
    for tag in 1..=200 {
        let message = pair.message(tag).delivery(Delivery::Unreliable).receipt(tag);
        pair.client.send(&message, &[0; 3000]).unwrap();
        pair.world.advance(ms(33));
    }
    pair.run(ms(2000));
    assert!(pair.server.stats().unwrap().dropped_queue_full > 150);
    let arrived = pair.server.tags();
    assert!(pair.client.all(EventKind::Delivered).all(|it| arrived.contains(&it.event.receipt)));
    assert_eq!(pair.client.count(EventKind::Delivered) + pair.client.count(EventKind::Lost), 200);
}

#[test]
fn repair_goes_on_in_smaller_packets_when_the_path_narrows() {
    let mut pair = Pair::connected(link(40, 0.05));
    // Large enough for the change to come in the middle of one.
    Snapshots { hertz: 10, ..snapshots(60_000) }.play_with(&mut pair, 20, |pair, frame| {
        if frame == 5 {
            pair.world.set_largest_datagram(pair.server.address, 600);
        }
    });
    let outcome = snapshots(3000).play(&mut pair, 400);
    assert!(outcome.arrived >= 0.96 && outcome.bytes < 1.7, "{outcome:?}");
}

#[test]
fn repair_takes_no_room_from_snapshots_on_a_full_link() {
    let [off, always] = [Redundancy::Off, Redundancy::Always].map(|mode| {
        let mut link = narrow(40, 1000);
        link.loss = 0.01;
        Snapshots { hertz: 60, ..snapshots(3000) }.play(&mut with_mode(mode, link), 400)
    });
    assert!(always.arrived > off.arrived * 0.95, "{always:?} against {off:?}");
}

#[test]
fn repair_stops_when_it_is_what_overfills_the_link() {
    // The snapshots take 85% of it.
    let mut link = narrow(40, 900);
    link.loss = 0.02;
    let outcome = snapshots(3000).play(&mut Pair::connected(link), 900);
    assert!(outcome.arrived > 0.91 && outcome.bytes < 1.15, "{outcome:?}");
}

#[test]
fn repair_does_not_feed_on_the_loss_that_it_causes_at_a_policer() {
    for (kilobits, loss, least) in [(700, 0.0, 0.8), (900, 0.02, 0.85)] {
        let mut link = narrow(40, kilobits);
        (link.loss, link.policer) = (loss, Some(20_000));
        let outcome = snapshots(3000).play(&mut Pair::connected(link), 900);
        assert!(outcome.arrived > least && outcome.bytes < 1.3, "{kilobits}: {outcome:?}");
    }
}

#[test]
fn large_snapshots_are_still_repaired_under_overload() {
    let [off, auto] = [Redundancy::Off, Redundancy::Auto].map(|mode| {
        let mut link = narrow(40, 4000);
        link.loss = 0.03;
        snapshots(30_000).play(&mut with_mode(mode, link), 400)
    });
    assert!(auto.arrived > off.arrived * 1.5, "{auto:?} against {off:?}");
}
