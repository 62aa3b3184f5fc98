//! Each delivery mode keeps its promise, whatever the link does.

use std::collections::HashMap;

use hawser::Delivery::{ReliableOrdered, ReliableUnordered, Unreliable, UnreliableSequenced};
use hawser::{Cipher, Config, Delivery, EventKind, LinkConfig, Message};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::*;

const MODES: [Delivery; 4] = [ReliableOrdered, ReliableUnordered, Unreliable, UnreliableSequenced];

/// What one side sent. A message's tag is its place in here, and its receipt is that plus one.
#[derive(Default)]
struct Sent(Vec<(Message, usize)>);

impl Sent {
    fn send(&mut self, node: &Node, message: Message, size: usize) {
        let tag = self.0.len() as u32;
        let message = message.labels(message.service, message.msg_id, tag).receipt(tag + 1);
        node.send(&message, &body(tag, size)).unwrap();
        self.0.push((message, size));
    }

    fn is_settled(&self, sender: &Node) -> bool {
        sender.count(EventKind::Delivered) + sender.count(EventKind::Lost) >= self.0.len()
    }

    /// Checks every promise, and returns how many messages arrived.
    fn check(&self, sender: &Node, receiver: &Node) -> usize {
        let mut arrivals = vec![0; self.0.len()];
        let mut newest = HashMap::new();
        for Seen { event, data, .. } in receiver.all(EventKind::Message) {
            let (message, size) = self.0[event.tag as usize];
            assert_eq!(event.reply(), message.receipt(0));
            assert!(*data == body(event.tag, size), "message {} is damaged", event.tag);
            arrivals[event.tag as usize] += 1;
            if matches!(event.delivery, ReliableOrdered | UnreliableSequenced) {
                let before = newest.insert((event.channel, event.delivery), event.tag);
                assert!(before < Some(event.tag), "{event:?} came after {before:?}");
            }
        }
        let mut receipts = vec![Vec::new(); self.0.len()];
        for seen in sender.seen.iter().filter(|seen| seen.event.receipt != 0) {
            receipts[seen.event.receipt as usize - 1].push(seen.event.kind);
        }
        for ((message, _), (arrivals, receipts)) in
            self.0.iter().zip(arrivals.iter().zip(&receipts))
        {
            let is_reliable = matches!(message.delivery, ReliableOrdered | ReliableUnordered);
            match (arrivals, &receipts[..]) {
                (1, [EventKind::Delivered]) => {}
                (0 | 1, [EventKind::Lost]) if !is_reliable => {}
                _ => panic!("{message:?} arrived {arrivals} times with receipts {receipts:?}"),
            }
        }
        arrivals.iter().sum()
    }
}

fn settle(pair: &mut Pair, up: &Sent, down: &Sent) {
    for _ in 0..2000 {
        pair.run(ms(200));
        assert_eq!((pair.client.reasons(), pair.server.reasons()), (vec![], vec![]));
        if up.is_settled(&pair.client) && down.is_settled(&pair.server) {
            return pair.run(ms(500));
        }
    }
    panic!("some messages were never settled");
}

prop_compose! {
    fn bad_links()(
        seed in any::<u64>(),
        (delay, jitter) in (0..150u64, prop_oneof![Just(0), 0..40u64]),
        loss in prop_oneof![Just(0.0), 0.0..0.1, 0.1..0.35],
        (duplicate, reorder) in (prop_oneof![Just(0.0), 0.0..0.3], prop_oneof![Just(0.0), 0.0..0.3]),
        reorder_delay in 1..300u64,
        (outage, outage_length) in (prop_oneof![Just(0.0), 0.0..0.2], 10..300u64),
        (rate, queue) in (prop::option::of(500_000..50_000_000u64), 5..300u64),
    ) -> LinkConfig {
        with(|link: &mut LinkConfig| {
            (link.seed, link.delay, link.jitter, link.loss) = (seed, ms(delay), ms(jitter), loss);
            (link.duplicate, link.reorder, link.reorder_delay) = (duplicate, reorder, ms(reorder_delay));
            (link.outage, link.outage_length) = (outage, ms(outage_length));
            (link.bits_per_second, link.queue) = (rate, ms(queue));
        })
    }
}

prop_compose! {
    fn configs()(
        max_packet_size in prop_oneof![Just(1200), 508..1500u32],
        receive_queue_size in prop_oneof![Just(8 << 20), 8192..200_000u32],
        cipher in prop_oneof![Just(Cipher::Auto), Just(Cipher::ChaCha20Poly1305)],
        channel_priorities in any::<[u8; 32]>(),
    ) -> Config {
        with(|config: &mut Config| {
            (config.max_packet_size, config.receive_queue_size) = (max_packet_size, receive_queue_size);
            (config.cipher, config.channel_priorities) = (cipher, channel_priorities);
        })
    }
}

fn mixed_traffic(pair: &mut Pair, seed: u64) -> (Sent, Sent) {
    let mut random = fastrand::Rng::with_seed(seed);
    let (mut up, mut down) = (Sent::default(), Sent::default());
    let channels = [1, 3, 32][random.usize(..3)];
    for _ in 0..600 {
        let size = match random.u8(..100) {
            0 => random.usize(..=65_536),
            1..10 => random.usize(1100..1250),
            10..20 => random.usize(..3000),
            _ => random.usize(..130),
        };
        let message = Message::to(pair.peer)
            .channel(random.u8(..channels))
            .delivery(MODES[random.usize(..4)]);
        let message = message.labels(random.u16(..2) * 999, random.u16(..3), 0);
        if random.bool() {
            up.send(&pair.client, message, size)
        } else {
            down.send(&pair.server, message, size)
        }
        pair.run(ms(random.u64(..12).saturating_sub(6)));
    }
    settle(pair, &up, &down);
    (up, down)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200,
        rng_seed: RngSeed::Fixed(1),
        max_shrink_iters: 0,
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_mode_keeps_its_promise_on_any_link(link in bad_links(), config in configs()) {
        let mut pair = Pair::configured(&config, link);
        let (up, down) = mixed_traffic(&mut pair, link.seed);
        up.check(&pair.client, &pair.server);
        down.check(&pair.server, &pair.client);
    }
}

#[test]
fn on_a_clean_link_everything_arrives_without_a_resend() {
    for seed in 0..10 {
        let mut pair = Pair::connected(link(40, 0.0));
        let (up, down) = mixed_traffic(&mut pair, seed);
        assert_eq!(
            up.check(&pair.client, &pair.server) + down.check(&pair.server, &pair.client),
            600
        );
        assert_eq!(pair.client.stats().unwrap().resends, 0);
    }
}

#[test]
fn every_size_around_a_packet_arrives_in_every_mode() {
    let mut pair = Pair::connected(link(10, 0.0));
    let mut sent = Sent::default();
    for size in (0..140).chain(1100..1250).chain(2290..2400).chain(65_530..=65_536) {
        MODES
            .into_iter()
            .for_each(|mode| sent.send(&pair.client, Message::to(pair.peer).delivery(mode), size));
        pair.run(ms(size as u64 % 3));
    }
    settle(&mut pair, &sent, &Sent::default());
    assert_eq!(sent.check(&pair.client, &pair.server), sent.0.len());
}

/// Packet numbers are the only counter that travels cut short, and keys change as it wraps.
/// Offsets and ids grow a byte at a time, and each mode passes 65,536 messages.
#[test]
fn promises_hold_across_wraps_of_every_counter() {
    let mut bad = link(20, 0.05);
    (bad.duplicate, bad.reorder, bad.reorder_delay) = (0.05, 0.05, ms(400));
    let mut pair = Pair::connected(bad);
    let (mut up, mut down) = (Sent::default(), Sent::default());
    for round in 0..70_000 {
        for (node, sent) in [(&pair.client, &mut up), (&pair.server, &mut down)] {
            for mode in MODES {
                let size = if round % 16 == 0 { 1300 } else { 20 };
                sent.send(node, Message::to(pair.peer).delivery(mode), size);
                node.flush().unwrap();
            }
        }
        pair.run(ms(1));
    }
    settle(&mut pair, &up, &down);
    for (sent, sender, receiver) in
        [(&up, &pair.client, &pair.server), (&down, &pair.server, &pair.client)]
    {
        assert!(sent.check(sender, receiver) > 240_000);
        let packets = sender.stats().unwrap().packets_sent;
        assert!(packets > 3 << 16, "{packets} packets make too few wraps");
    }
}

#[test]
fn an_unordered_message_does_not_wait_for_a_lost_one() {
    for (mode, expected) in [(ReliableUnordered, [2, 3, 1]), (ReliableOrdered, [1, 2, 3])] {
        let mut pair = Pair::connected(link(100, 1.0));
        pair.client.send(&pair.message(1).delivery(mode), b"lost at first").unwrap();
        pair.run(ms(1));
        pair.set_link(link(100, 0.0));
        pair.client.send(&pair.message(2).delivery(mode), b"small").unwrap();
        pair.client.send(&pair.message(3).delivery(mode), &[0; 5000]).unwrap();
        pair.run(ms(1000));
        assert_eq!(pair.server.tags(), expected);
    }
}

#[test]
fn small_messages_share_a_packet() {
    let mut pair = Pair::connected(link(10, 0.0));
    pair.run(ms(300));
    let before = pair.client.stats().unwrap().packets_sent;
    (0..40).for_each(|index| {
        pair.client.send(&pair.message(0).delivery(MODES[index % 4]), &[1; 16]).unwrap()
    });
    pair.run_until_received(40, ms(10));
    assert_eq!(pair.client.stats().unwrap().packets_sent - before, 1);
}
