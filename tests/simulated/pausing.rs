//! The game's own flow control: pausing one peer, and waiting for a send queue to shrink.

use hawser::{
    ByteOrder, Config, ConnectOptions, Error, EventKind, Framing, LengthField, Message, PeerId,
    WireKind,
};

use crate::support::*;

const QUEUE_SIZE: usize = 20_000;
const BODY_SIZE: usize = 1000;

/// The native wire and the stream wire, with and without reconnecting.
fn configs() -> impl Iterator<Item = Config> {
    let mut stream = Config::new(WireKind::Stream);
    stream.framing = Framing::LengthField(LengthField::new(2, ByteOrder::BigEndian));
    [Config::default(), stream].into_iter().flat_map(|mut config| {
        (config.send_queue_size, config.receive_queue_size) =
            (QUEUE_SIZE as u32, QUEUE_SIZE as u32);
        [0, 3].map(|attempts| {
            config.reconnect.attempts = attempts;
            config.clone()
        })
    })
}

fn connected(config: &Config) -> Pair {
    let mut pair = Pair::configured(config, link(10, 0.0));
    pair.run_until(ms(1000), |pair| pair.server.count(EventKind::Connected) == 1);
    pair
}

/// Sends numbered messages until the queue is full, and returns the next number.
fn fill(sender: &Node, peer: PeerId, mut number: u32) -> u32 {
    loop {
        match sender.send(&Message::to(peer), &body(number, BODY_SIZE)) {
            Ok(()) => number += 1,
            Err(Error::QueueFull { .. }) => return number,
            Err(error) => panic!("{error}"),
        }
    }
}

/// Pauses the server, which then sends all that it can. Returns how many messages that was.
fn stall(pair: &mut Pair) -> u32 {
    pair.client.pause(pair.peer).unwrap();
    (0..30).fold(0, |sent, _| {
        pair.run(ms(30));
        fill(&pair.server, pair.peer, sent)
    })
}

#[test]
fn a_paused_peer_is_held_back_and_loses_nothing() {
    for config in configs() {
        let mut pair = connected(&config);
        let sent = stall(&mut pair);
        pair.world.advance(ms(30_000));
        pair.run(ms(50));
        assert_eq!(fill(&pair.server, pair.peer, sent), sent);
        let received = pair.client.bodies().len() * BODY_SIZE;
        assert!((QUEUE_SIZE / 2..QUEUE_SIZE + 3000).contains(&received), "{received}");

        pair.client.resume(pair.peer).unwrap();
        pair.run_until(ms(2000), |pair| pair.client.count(EventKind::Message) == sent as usize);
        assert!(pair.client.bodies().into_iter().eq((0..sent).map(|it| body(it, BODY_SIZE))));
    }
}

#[test]
fn a_pause_holds_back_neither_another_peer_nor_the_other_direction() {
    for config in configs() {
        let mut pair = connected(&config);
        stall(&mut pair);
        let mut other = Node::server(&mut pair.world, config);
        pair.client.dial(&other, ConnectOptions::default());
        let before = pair.client.count(EventKind::Message);
        pair.client.send(&Message::to(pair.peer), b"still here").unwrap();
        let mut sent = 0;
        for _ in 0..10 {
            run(&pair.world, &mut [&mut pair.client, &mut pair.server, &mut other], ms(30));
            sent = fill(&other, PeerId(1), sent);
        }
        pair.run(ms(100));
        assert!(sent as usize * BODY_SIZE > 4 * QUEUE_SIZE);
        assert_eq!(pair.client.count(EventKind::Message) - before, sent as usize);
        assert_eq!(pair.server.bodies(), [b"still here"]);
    }
}

#[test]
fn drained_comes_once_when_the_queue_has_shrunk() {
    for config in configs() {
        let mut pair = connected(&config);
        assert!(pair.server.watch_queue(pair.peer, 0).unwrap());
        stall(&mut pair);
        assert!(pair.server.watch_queue(pair.peer, 2 * QUEUE_SIZE).unwrap());
        assert!(!pair.server.watch_queue(pair.peer, 5000).unwrap());
        assert!(!pair.server.watch_queue(pair.peer, 0).unwrap());
        pair.run(ms(300));
        assert_eq!(pair.server.count(EventKind::Drained), 0);

        pair.client.resume(pair.peer).unwrap();
        pair.run_until(ms(2000), |pair| pair.server.count(EventKind::Drained) == 1);
        assert_eq!(pair.server.peer_stats(pair.peer).unwrap().send_queue_bytes, 0);
        fill(&pair.server, pair.peer, 0);
        pair.run(ms(500));
        assert_eq!(pair.server.count(EventKind::Drained), 1);
    }
}

#[test]
fn a_queue_that_was_filled_while_connecting_drains() {
    for config in configs() {
        let mut pair = Pair::dialling(config.clone(), config, link(10, 0.0));
        fill(&pair.client, pair.peer, 0);
        assert!(!pair.client.watch_queue(pair.peer, 0).unwrap());
        pair.run(ms(500));
        assert_eq!(pair.client.kinds(), [EventKind::Connected, EventKind::Drained]);
    }
}

#[test]
fn a_paused_peer_can_be_disconnected_and_is_then_unknown() {
    for config in configs() {
        let mut pair = connected(&config);
        stall(&mut pair);
        pair.client.disconnect(pair.peer).unwrap();
        pair.run_until(ms(4000), |pair| pair.server.count(EventKind::Disconnected) == 1);
        assert_eq!(pair.client.count(EventKind::Disconnected), 1);
        assert!(matches!(pair.client.pause(pair.peer), Err(Error::UnknownPeer(_))));
        assert!(matches!(pair.client.watch_queue(pair.peer, 0), Err(Error::UnknownPeer(_))));
        pair.client.resume(pair.peer).unwrap();
    }
}

#[test]
fn drained_does_not_come_while_a_queue_is_being_filled() {
    for config in configs() {
        let mut pair = Pair::dialling(config.clone(), config, link(10, 0.0));
        fill(&pair.client, pair.peer, 0);
        assert!(!pair.client.watch_queue(pair.peer, QUEUE_SIZE / 2).unwrap());
        pair.run(ms(5));
        assert_eq!(pair.client.count(EventKind::Drained), 0);
        pair.run(ms(500));
        assert_eq!(pair.client.count(EventKind::Drained), 1);
    }
}
