//! What is queued for one peer does not hold up another.

use hawser::WireKind::{AckUdp, CommandUdp, Datagram, Native};
use hawser::{Config, ConnectOptions, Delivery, Error, Message, PeerId, WireKind};

use crate::support::*;

const RTT_MS: u64 = 4;
const BURDENED: PeerId = PeerId(1);
const OTHER: PeerId = PeerId(2);
/// The most that any wire sends to one peer before it turns to the next.
const PACKETS_PER_VISIT: usize = 64;

fn to(peer: PeerId) -> Message {
    Message::to(peer).labels(0, 100, 0)
}

/// A pair whose client is `BURDENED`, and the `OTHER` client of its server.
fn two_clients(wire: WireKind) -> (Pair, Node) {
    let mut pair = Pair::configured(&Config::new(wire), link(RTT_MS, 0.0));
    pair.client.send(&to(pair.peer), b"ahoy").unwrap();
    pair.run_until_received(1, ms(100));
    let other = Node::new(&mut pair.world, Config::new(wire));
    pair.world.set_link_to(other.address, link(RTT_MS, 0.0));
    other.send(&to(other.dial(&pair.server, ConnectOptions::default())), b"ahoy").unwrap();
    pair.run_until_received(2, ms(100));
    (pair, other)
}

#[track_caller]
fn assert_arrives_after_the_links_delay(pair: &Pair, other: &mut Node, data: &[u8]) {
    pair.server.send(&to(OTHER), data).unwrap();
    pair.world.advance(ms(RTT_MS) / 2);
    other.collect();
    assert_eq!(other.bodies().last(), Some(&data));
}

#[test]
fn a_full_queue_to_a_slow_peer_leaves_anothers_latency_unchanged() {
    for wire in [Native, AckUdp] {
        let (pair, mut other) = two_clients(wire);
        let mut slow = link(RTT_MS, 0.0);
        slow.bits_per_second = Some(1_000_000);
        pair.world.set_link_to(pair.client.address, slow);
        let bulk = to(BURDENED).delivery(Delivery::ReliableUnordered);
        for number in 0..50 {
            let refusal = (0..).find_map(|_| pair.server.send(&bulk, &[0; 1000]).err());
            assert!(matches!(refusal, Some(Error::QueueFull { peer: BURDENED, .. })), "{wire}");
            assert_arrives_after_the_links_delay(&pair, &mut other, &body(number, 1000));
        }
        assert!(pair.server.peer_stats(BURDENED).unwrap().send_queue_bytes > 4_000_000);
    }
}

#[test]
fn a_message_leaves_within_one_visit_of_a_burst_to_another_peer() {
    for wire in [Native, AckUdp, CommandUdp, Datagram] {
        let (mut pair, mut other) = two_clients(wire);
        let burst = |server: &Node| {
            (0..4000).for_each(|_| server.send(&to(BURDENED), &[0; 500]).unwrap());
        };
        // The first burst opens the congestion window, which would otherwise hold the second back.
        burst(&pair.server);
        pair.run(ms(100));
        burst(&pair.server);
        pair.world.capture();
        assert_arrives_after_the_links_delay(&pair, &mut other, b"my turn");

        let mut packets = pair.world.capture();
        packets.retain(|packet| packet.from == pair.server.address);
        let ahead = packets.iter().take_while(|packet| packet.to != other.address).count();
        assert!(ahead <= PACKETS_PER_VISIT, "{wire}: {ahead} packets went first");
        assert!(packets.len() > 4 * PACKETS_PER_VISIT, "{wire}: the burst was held back");
    }
}
