//! Forged, altered and replayed packets change nothing, and are counted.

use hawser::testing::{Captured, Firewall};
use hawser::{Config, ConnectOptions, Delivery, EventKind, Reason, Stats};

use crate::support::*;

const COOKIE: u8 = 0x82;
const WELCOME: u8 = 0x83;

fn drops(stats: &Stats) -> u64 {
    stats.dropped_malformed
        + stats.dropped_unauthenticated
        + stats.dropped_duplicate
        + stats.dropped_unknown_peer
}

/// A connected pair, and all that the client sent on the way and for one message.
fn recorded() -> (Pair, Vec<Captured>) {
    let mut pair = Pair::dialling(Config::default(), Config::default(), link(10, 0.0));
    pair.world.capture();
    // Unlike a reliable one, this message has only its packet's number to tell it from a copy.
    pair.client.send(&pair.message(1).delivery(Delivery::Unreliable), b"genuine").unwrap();
    pair.run(ms(200));
    let mut sent = pair.world.capture();
    sent.retain(|packet| packet.from == pair.client.address);
    (pair, sent)
}

fn assert_unharmed(pair: &mut Pair) {
    pair.client.send(&pair.message(2), b"still here").unwrap();
    pair.server.send(&pair.message(3), b"so am I").unwrap();
    pair.run(ms(20));
    assert_eq!((pair.server.tags(), pair.client.tags()), (vec![1, 2], vec![3]));
    assert_eq!((pair.server.seen.len(), pair.client.seen.len()), (3, 2));
}

#[test]
fn every_flipped_bit_and_every_cut_is_dropped_and_counted() {
    let (mut pair, sent) = recorded();
    let mut injected = 0;
    // The hello is left out: altered, it is just another hello.
    for Captured { from, to, bytes } in &sent[1..] {
        for bit in 0..bytes.len() * 8 {
            let mut altered = bytes.clone();
            altered[bit / 8] ^= 1 << (bit % 8);
            pair.world.inject(*from, *to, &altered);
            pair.world.inject(*from, *to, &bytes[..bit / 8]);
            injected += 2;
        }
    }
    pair.run(ms(10));
    assert_eq!(drops(&pair.server.stats().unwrap()), injected);
    assert_unharmed(&mut pair);
}

#[test]
fn altered_copies_that_arrive_first_do_not_take_the_originals_place() {
    let (mut pair, _) = recorded();
    pair.world.set_link_to(pair.server.address, link(0, 1.0));
    pair.client.send(&pair.message(2), b"genuine").unwrap();
    pair.client.flush().unwrap();
    let Captured { from, to, bytes } = pair.world.capture().remove(0);
    pair.world.set_link_to(to, link(0, 0.0));
    for bit in 0..bytes.len() * 8 {
        let mut altered = bytes.clone();
        altered[bit / 8] ^= 1 << (bit % 8);
        pair.world.inject(from, to, &altered);
    }
    pair.run(ms(1));
    assert_eq!(pair.server.tags(), [1]);
    pair.world.inject(from, to, &bytes);
    pair.run(ms(1));
    assert_eq!(pair.server.tags(), [1, 2]);
}

#[test]
fn random_bytes_are_dropped_and_counted() {
    let (mut pair, _) = recorded();
    let mut random = fastrand::Rng::with_seed(0);
    for _ in 0..20_000 {
        let mut bytes = vec![0; random.usize(1..400)];
        random.fill(&mut bytes);
        bytes[0] = [bytes[0], 0x40 + bytes[0] % 8, 0x80 + bytes[0] % 6][random.usize(..3)];
        pair.world.inject(stranger(0), pair.server.address, &bytes);
        pair.world.inject(pair.server.address, pair.client.address, &bytes);
    }
    pair.run(ms(10));
    assert_eq!([&pair.server, &pair.client].map(|node| drops(&node.stats().unwrap())), [20_000; 2]);
    assert_unharmed(&mut pair);
}

#[test]
fn a_replay_from_anywhere_neither_repeats_nor_moves_the_connection() {
    let (mut pair, sent) = recorded();
    for from in [pair.client.address, stranger(0)] {
        sent.iter().for_each(|packet| pair.world.inject(from, packet.to, &packet.bytes));
    }
    pair.run(ms(100));
    assert_unharmed(&mut pair);
}

#[test]
fn a_replay_cannot_bring_back_a_connection_that_has_ended() {
    let (mut pair, sent) = recorded();
    pair.client.disconnect(pair.peer).unwrap();
    for _ in 0..20 {
        pair.run(ms(5000));
        sent.iter().for_each(|packet| pair.world.inject(packet.from, packet.to, &packet.bytes));
    }
    assert_eq!((pair.server.count(EventKind::Connected), pair.server.tags()), (1, vec![1]));
}

#[test]
fn a_replay_cannot_keep_a_connection_alive() {
    let (mut pair, sent) = recorded();
    pair.world.set_firewall(pair.client.address, Firewall { drops_tcp: true, ..Firewall::NO_UDP });
    for _ in 0..=Config::default().timeout.as_secs() {
        sent.iter().for_each(|packet| pair.world.inject(packet.from, packet.to, &packet.bytes));
        pair.world.advance(ms(1000));
    }
    pair.server.collect();
    assert_eq!(pair.server.reasons(), [Reason::Timeout]);
}

#[test]
fn a_copy_of_a_join_that_arrives_first_does_not_take_the_connection() {
    let mut pair = Pair::dialling(Config::default(), Config::default(), link(10, 0.0));
    pair.run(ms(6));
    pair.world.set_link_to(pair.server.address, link(10, 1.0));
    pair.world.capture();
    pair.run(ms(5));
    let join = pair.world.capture().remove(0);
    pair.world.set_link_to(pair.server.address, link(10, 0.0));
    for from in [stranger(0), join.from] {
        pair.world.inject(from, join.to, &join.bytes);
    }
    pair.run(ms(6));
    assert_eq!(pair.server.peer_info(pair.peer).unwrap().address, Some(pair.client.address));
}

#[test]
fn an_unproven_address_gets_no_more_than_it_sent() {
    let (mut pair, sent) = recorded();
    let hello = &sent[0].bytes;
    let foreign = [&hello[..5], &[9], &hello[6..]].concat();
    for probe in [hello, &foreign, &sent[1].bytes] {
        for length in 0..=probe.len() {
            pair.world.capture();
            pair.world.inject(stranger(0), pair.server.address, &probe[..length]);
            pair.run(ms(6));
            let answers =
                pair.world.capture().into_iter().filter(|packet| packet.to == stranger(0));
            assert!(answers.map(|packet| packet.bytes.len()).sum::<usize>() <= length);
        }
    }
}

#[test]
fn under_a_flood_of_hellos_a_real_client_joins_by_cookie() {
    let (mut pair, sent) = recorded();
    let mut late = Node::new(&mut pair.world, Config::default());
    for number in 0..100_000 {
        pair.world.inject(stranger(number), pair.server.address, &sent[0].bytes);
        if number % 100 == 0 {
            pair.run(ms(1));
        }
        if number == 50_050 {
            late.dial(&pair.server, ConnectOptions::default());
        }
    }
    late.collect();
    assert_eq!(late.count(EventKind::Connected), 1);

    let answers = pair.world.capture();
    let count = |first, to_late| {
        answers
            .iter()
            .filter(|packet| packet.bytes[0] == first && (packet.to == late.address) == to_late)
            .count()
    };
    assert_eq!((count(COOKIE, true), count(WELCOME, true)), (1, 1), "one cookie, then one welcome");
    assert!(count(WELCOME, false) < 300, "forged hellos cost few key exchanges");
}

#[test]
fn a_cookie_is_good_only_at_the_address_that_it_was_sent_to() {
    let (mut pair, sent) = recorded();
    let flood = |pair: &Pair, hello: &[u8]| {
        (0..100).for_each(|number| pair.world.inject(stranger(number), pair.server.address, hello));
    };
    let late = Node::new(&mut pair.world, Config::default());
    flood(&pair, &sent[0].bytes);
    late.dial(&pair.server, ConnectOptions::default());
    pair.run(ms(6));
    let with_cookie = pair.world.capture().pop().unwrap();
    assert_eq!((with_cookie.from, with_cookie.bytes[0]), (late.address, sent[0].bytes[0]));

    flood(&pair, &with_cookie.bytes);
    pair.run(ms(6));
    let cookies = pair.world.capture().into_iter().filter(|packet| packet.bytes[0] == COOKIE);
    assert!(cookies.count() > 90, "nearly all must prove their own address");
}
