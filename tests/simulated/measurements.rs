//! The stats say what the link is like, and the wire is lean.

use hawser::{LinkConfig, Message};

use crate::support::*;

/// Sends 64 bytes each way about 60 times a second.
fn play(pair: &mut Pair, ticks: u32) {
    for tick in 0..ticks {
        pair.client.send(&Message::to(pair.peer), &[0; 64]).unwrap();
        pair.run(ms(7));
        pair.server.send(&Message::to(pair.peer), &[0; 64]).unwrap();
        pair.run(ms(if tick % 3 == 0 { 9 } else { 10 }));
    }
}

#[test]
fn round_trip_and_rates_are_measured() {
    let mut pair = Pair::connected(link(100, 0.0));
    play(&mut pair, 600);
    let stats = pair.client.peer_stats(pair.peer).unwrap();
    assert!((100_000..100_300).contains(&stats.rtt_us) && stats.jitter_us < 200, "{stats:?}");
    assert!(
        (59..=61).contains(&stats.send_packet_rate)
            && (59..=61).contains(&stats.receive_packet_rate)
    );
    assert!((60 * 87..60 * 102).contains(&stats.send_rate), "{stats:?}");
    assert_eq!(
        (stats.loss_ppm, stats.packets_lost, stats.resends, stats.messages_sent),
        (0, 0, 0, 600)
    );
    assert_eq!(pair.client.stats().unwrap(), stats);
}

#[test]
fn loss_and_jitter_are_measured() {
    let mut pair =
        Pair::connected(with(|bad: &mut LinkConfig| (*bad, bad.jitter) = (link(100, 0.1), ms(20))));
    play(&mut pair, 3000);
    let stats = pair.client.peer_stats(pair.peer).unwrap();
    assert!((50_000..160_000).contains(&stats.loss_ppm), "{stats:?}");
    assert!((2000..15_000).contains(&stats.jitter_us), "{stats:?}");
    assert!((250..450).contains(&stats.packets_lost) && stats.resends > 250, "{stats:?}");
}

#[test]
fn a_small_message_costs_few_bytes_on_a_clean_link() {
    let mut pair = Pair::connected(link(100, 0.0));
    play(&mut pair, 2700);
    let stats = pair.client.stats().unwrap();
    let per_message = (stats.bytes_sent + 28 * stats.packets_sent) as f64 / 2700.0;
    assert!(per_message < 127.0, "{per_message} bytes, IP and UDP headers included");
}

#[test]
fn an_endpoints_counters_outlive_its_peers() {
    let mut pair = Pair::connected(link(10, 0.0));
    play(&mut pair, 10);
    pair.client.disconnect(pair.peer).unwrap();
    pair.run(ms(1000));
    let stats = pair.server.stats().unwrap();
    assert_eq!((stats.peers, stats.messages_received, stats.messages_sent), (0, 10, 10));
    assert_eq!(stats.bytes_received, pair.client.stats().unwrap().bytes_sent);
}

#[test]
fn an_endpoints_own_simulator_affects_both_directions() {
    let mut pair = Pair::connected(link(0, 0.0));
    pair.client.set_link(Some(link(80, 0.1))).unwrap();
    play(&mut pair, 600);
    let (client, server) = (pair.client.stats().unwrap(), pair.server.stats().unwrap());
    assert!((80_000..81_000).contains(&server.rtt_us) && client.dropped_by_link > 80, "{client:?}");
    assert!(client.packets_lost > 30 && server.packets_lost > 30);

    pair.client.set_link(None).unwrap();
    play(&mut pair, 200);
    assert!(pair.server.stats().unwrap().rtt_us < 1000);
}
