//! A path that silently drops large packets, as some VPNs do.

use std::time::Duration;

use hawser::{Carrier, Config, Delivery, EventKind};

use crate::support::*;

/// The size of most of the client's packets while it sends 200 kB.
fn usual_size(pair: &mut Pair) -> usize {
    let before = pair.server.count(EventKind::Message);
    pair.world.capture();
    pair.client.send(&pair.message(0), &[0; 200_000]).unwrap();
    pair.run_until_received(before + 1, ms(5000));
    let packets = pair.world.capture().into_iter();
    let from_client = packets.filter(|packet| packet.from == pair.client.address);
    let mut sizes: Vec<_> = from_client.map(|packet| packet.bytes.len()).collect();
    sizes.sort();
    sizes[sizes.len() / 2]
}

#[test]
fn what_is_queued_gets_through_when_the_path_narrows_mid_stream() {
    for (seed, limit) in [508, 576, 700, 1000, 1150, 1199].into_iter().enumerate() {
        let mut narrow = link(60, 0.03 * (seed % 3) as f64);
        (narrow.seed, narrow.bits_per_second) = (seed as u64, Some(10_000_000));
        let mut pair = Pair::connected(narrow);
        for tag in 0..300 {
            let delivery = [Delivery::ReliableOrdered, Delivery::ReliableUnordered][tag % 2];
            let message = pair.message(tag as u32).delivery(delivery);
            pair.client.send(&message, &body(tag as u32, tag * 40)).unwrap();
        }
        pair.run(ms(400));
        assert!((1..250).contains(&pair.server.tags().len()));
        pair.world.set_largest_datagram(pair.client.address, limit);
        pair.run_until_received(300, ms(6000));
        assert_eq!(pair.client.peer_info(pair.peer).unwrap().carrier, Carrier::Udp);
        let mut seen: Vec<_> = pair.server.all(EventKind::Message).collect();
        seen.sort_by_key(|seen| seen.event.tag);
        assert!(seen.iter().zip(0..).all(|(seen, tag)| seen.data == body(tag, tag as usize * 40)));
    }
}

#[test]
fn a_lone_large_message_gets_through_a_path_that_was_always_narrow() {
    let mut pair = Pair::dialling(Config::default(), Config::default(), link(50, 0.0));
    pair.world.set_largest_datagram(pair.client.address, 600);
    pair.client.send(&pair.message(1), &[7; 1000]).unwrap();
    pair.run_until_received(1, ms(1000));
}

#[test]
fn a_stream_of_large_unreliable_messages_resumes_within_a_second() {
    // Small packets between them keep the acks coming, and without those there is silence.
    for has_small_ones in [false, true] {
        let mut pair = Pair::connected(link(50, 0.0));
        usual_size(&mut pair);
        pair.world.set_largest_datagram(pair.client.address, 900);
        for tag in 1..=120 {
            let message = pair.message(tag).delivery(Delivery::Unreliable);
            pair.client.send(&message, &[0; 1000]).unwrap();
            pair.run(ms(8));
            has_small_ones.then(|| pair.client.send(&message.labels(0, 0, 0), b"").unwrap());
            pair.run(ms(8));
        }
        pair.run(ms(50));
        let tags = pair.server.tags();
        assert!((40..=120).all(|tag| tags.contains(&tag)), "{tags:?}");
    }
}

#[test]
fn a_limit_between_two_nearly_equal_sizes_is_found() {
    let mut pair = Pair::connected(link(50, 0.0));
    pair.world.set_largest_datagram(pair.client.address, 900);
    for tag in 0..120 {
        let size = [850, 890][tag as usize % 2];
        pair.client
            .send(&pair.message(tag).delivery(Delivery::Unreliable), &vec![0; size])
            .unwrap();
        pair.run(ms(16));
    }
    pair.run(ms(50));
    let tags = pair.server.tags();
    assert!(!tags.contains(&1) && (60..120).all(|tag| tags.contains(&tag)), "{tags:?}");
}

#[test]
fn the_size_settles_near_the_limit_and_returns_when_the_limit_goes() {
    let mut pair = Pair::connected(link(20, 0.0));
    assert_eq!(usual_size(&mut pair), 1200);
    for limit in [1100, 800] {
        pair.world.set_largest_datagram(pair.client.address, limit);
        usual_size(&mut pair);
        pair.run(ms(1000));
        assert!((limit - 32..=limit).contains(&usual_size(&mut pair)));
    }
    pair.world.set_largest_datagram(pair.client.address, usize::MAX);
    pair.run(Duration::from_secs(31));
    assert_eq!(usual_size(&mut pair), 1200);
}

#[test]
fn neither_an_outage_nor_heavy_loss_leaves_the_packets_small() {
    let mut pair = Pair::connected(link(40, 0.0));
    pair.client.send(&pair.message(0), &[0; 300_000]).unwrap();
    pair.run(ms(50));
    pair.set_link(link(40, 1.0));
    pair.run(ms(5000));
    pair.set_link(link(40, 0.0));
    pair.run_until_received(1, ms(2000));
    assert_eq!(usual_size(&mut pair), 1200);
    pair.set_link(link(40, 0.2));
    assert_eq!(usual_size(&mut pair), 1200);
}
