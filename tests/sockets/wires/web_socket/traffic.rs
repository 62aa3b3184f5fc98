//! Messages large and small, and a reader that stalls.

use std::thread;

use hawser::{Carrier, CarrierChoice, Error, EventKind, Events, Message, PeerId, Reason};

use super::proxy::{self, Framing, Proxy};
use super::{Game, LOOPBACK, carrier_of, choosing};
use crate::support::*;

fn noise(seed: u64, size: usize) -> Vec<u8> {
    let mut bytes = vec![0; size];
    fastrand::Rng::with_seed(seed).fill(&mut bytes);
    bytes
}

/// Each end sends `size` bytes while it receives as many. Then the client leaves.
fn exchange(host: &'static str, threadless: bool, framing: Option<Framing>, size: usize) {
    let mut config = choosing(CarrierChoice::WebSocket);
    config.threadless = threadless;
    let (mut server, port) = Node::listening(config.clone(), host);
    let port = framing.map_or(port, |framing| Proxy::new(host, port, framing).port);
    let swap = |node: &mut Node, seed: u64| {
        let peer = node.expect(EventKind::Connected).0.peer;
        assert_eq!(carrier_of(node, peer), Carrier::WebSocket);
        node.send(&Message::to(peer), &noise(seed, size)).unwrap();
        assert!(node.expect(EventKind::Message).1 == noise(1 - seed, size));
        peer
    };
    thread::scope(|scope| {
        scope.spawn(|| {
            swap(&mut server, 0);
            let (event, data) = server.expect(EventKind::Message);
            server.send(&event.reply(), &data).unwrap();
            assert_eq!(server.expect(EventKind::Disconnected).0.reason, Some(Reason::ClosedByPeer));
            server.flush().unwrap();
        });
        let mut client = Node::new(config);
        client.connect(host, port).unwrap();
        let peer = swap(&mut client, 1);
        client.send(&Message::to(peer), b"ahoy").unwrap();
        assert_eq!(client.expect(EventKind::Message).1, b"ahoy");
        client.disconnect(peer).unwrap();
        client.expect(EventKind::Disconnected);
    });
}

#[test]
fn megabytes_cross_both_ways_at_once() {
    for (host, threadless) in [(LOOPBACK, false), (LOOPBACK, true), ("::1", false), ("::1", true)] {
        exchange(host, threadless, None, 3 << 20);
    }
}

#[test]
fn another_implementation_carries_both_roles() {
    exchange(LOOPBACK, false, Some(proxy::whole), 2 << 20);
    exchange("::1", true, Some(proxy::whole), 100_000);
}

#[test]
fn a_proxy_may_split_packets_and_ping_between_the_parts() {
    exchange(LOOPBACK, false, Some(proxy::split_around_a_ping), 100_000);
}

#[test]
fn a_reader_that_stalls_holds_back_only_itself_and_loses_nothing() {
    const QUEUE_SIZE: u32 = 500_000;
    let mut game = Game::new(|config| config.send_queue_size = QUEUE_SIZE);
    let proxy = Proxy::new(LOOPBACK, game.port, proxy::whole);
    let mut reader = Node::new(choosing(CarrierChoice::WebSocket));
    let (_, stalled) = greet(&mut reader, &mut game.server, LOOPBACK, proxy.port);
    let numbered = |peer: PeerId, number| Message::to(peer).labels(0, 0, number);

    let stall = proxy.downstream.lock();
    let mut accepted = 0;
    for _ in 0..50 {
        match game.server.send(&numbered(stalled, accepted), &[7; 50_000]) {
            Ok(()) => accepted += 1,
            Err(error) => assert!(matches!(error, Error::QueueFull { .. }), "{error}"),
        }
        game.play();
    }
    assert!((5..=QUEUE_SIZE / 50_000).contains(&accepted), "{accepted} were accepted");
    let mut events = Events::new();
    reader.poll(&mut events).unwrap();
    assert!(events.is_empty());

    drop(stall);
    for number in 0..accepted {
        let (event, data) = reader.expect(EventKind::Message);
        assert!(event.tag == number && data == [7; 50_000]);
    }
}

#[test]
fn a_simulated_link_that_drops_large_packets_does_not_stop_a_stream() {
    let mut game = Game::new(|_| {});
    for _ in 0..20 {
        game.player.send(&Message::to(game.peer), &[1; 5000]).unwrap();
        game.server.expect(EventKind::Message);
    }
    let mut link = hawser::LinkConfig::default();
    link.max_packet_size = Some(700);
    game.player.set_link(Some(link)).unwrap();
    game.player.send(&Message::to(game.peer), &[2; 5000]).unwrap();
    assert_eq!(game.server.expect(EventKind::Message).1, [2; 5000]);
}
