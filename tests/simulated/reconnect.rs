//! Clients that connect again by themselves.

mod endings;
mod held;
mod matches;
mod tokens;
mod wires;

use hawser::EventKind::{Available, Connected, Delivered, Disconnected, Lost, Unavailable};
use hawser::{
    Carrier, CarrierChoice, Config, Delivery, Error, EventKind, Message, Reason, SecretKey,
    WireKind,
};

use crate::support::*;

fn patient(wire: WireKind, attempts: u32) -> Config {
    let mut config = Config::new(wire);
    config.reconnect.attempts = attempts;
    config
}

fn token_key() -> SecretKey {
    SecretKey::from_bytes([9; 32])
}

fn connected(client: Config) -> Pair {
    let server = Config::new(client.wire);
    let mut pair = Pair::dialling(client, server, link(20, 0.0));
    pair.run(ms(200));
    assert_eq!(pair.client.kinds(), [Connected]);
    pair
}

/// A client that waits a minute for its next attempt, since its server has shut down.
fn backing_off(edit: impl FnOnce(&mut Config)) -> Pair {
    let mut config = patient(WireKind::Native, 5);
    (config.reconnect.delay, config.reconnect.max_delay) = (ms(60_000), ms(60_000));
    edit(&mut config);
    let mut pair = connected(config);
    pair.stop_server();
    pair
}

impl Pair {
    fn stop_server(&mut self) {
        self.world.close(&self.server);
        self.run(ms(100));
    }

    /// Puts a new server at the address of the first, whose place it takes here too.
    fn replace_server(&mut self, config: Config) {
        let address = self.server.address;
        self.world.move_to(address, stranger(99));
        self.server = Node::server(&mut self.world, config);
        self.world.move_to(self.server.address, address);
    }

    /// The client's `Unavailable` and `Available`, with the reason and whether each is of a reconnect.
    fn outages(&self) -> Vec<(EventKind, Option<Reason>, bool)> {
        let events = self.client.seen.iter().map(|seen| &seen.event);
        let outages = events.filter(|event| matches!(event.kind, Available | Unavailable));
        outages.map(|event| (event.kind, event.reason, event.is_reconnect())).collect()
    }

    fn receipts(&self, kind: EventKind) -> Vec<u32> {
        self.client.all(kind).map(|seen| seen.event.receipt).collect()
    }

    fn send(&self, number: u32, delivery: Delivery) {
        self.client
            .send(&self.message(number).delivery(delivery).receipt(number), b"ahoy")
            .unwrap();
    }
}

#[test]
fn a_client_outlasts_a_restart_as_the_same_peer_and_sends_what_waited() {
    let mut pair = connected(patient(WireKind::Native, 10));
    pair.stop_server();
    pair.send(1, Delivery::ReliableOrdered);
    pair.send(2, Delivery::Unreliable);
    // Long enough for an attempt to fail with the messages waiting.
    pair.run(ms(7000));
    pair.send(3, Delivery::ReliableOrdered);
    pair.replace_server(Config::default());
    pair.run_until(ms(1000), |pair| pair.client.count(Available) == 1);
    pair.send(4, Delivery::ReliableOrdered);
    pair.server.send(&Message::to(pair.server.seen[0].event.peer), b"welcome").unwrap();
    pair.run(ms(200));

    let shut_down = Some(Reason::PeerShutDown);
    assert_eq!(pair.outages(), [(Unavailable, shut_down, true), (Available, None, true)]);
    assert_eq!(pair.server.tags(), [1, 3, 4]);
    assert_eq!((pair.receipts(Delivered), pair.receipts(Lost)), (vec![1, 3, 4], vec![2]));
    assert_eq!(pair.client.bodies(), [b"welcome"]);
    assert!(pair.client.seen.iter().all(|seen| seen.event.peer == pair.peer));
    assert_eq!(
        pair.client.peer_info(pair.peer).unwrap().server_key,
        Some(pair.server.public_key())
    );
    assert!(pair.client.server_clock(pair.peer).is_ok());
    let stats = pair.client.peer_stats(pair.peer).unwrap();
    assert_eq!((stats.peers, stats.dropped_expired, stats.send_queue_bytes), (1, 1, 0));
    // All but the answer to the first server's close, which left after that connection's end.
    assert_eq!(stats.packets_sent + 1, pair.client.stats().unwrap().packets_sent);
}

#[test]
fn a_server_that_crashes_and_returns_with_its_key_is_rejoined_within_seconds() {
    let server =
        with(|config: &mut Config| config.secret_key = Some(SecretKey::from_bytes([1; 32])));
    let mut pair = Pair::dialling(patient(WireKind::Native, 3), server.clone(), link(20, 0.0));
    pair.run(ms(200));
    pair.replace_server(server);
    pair.send(1, Delivery::ReliableOrdered);
    pair.run_until(ms(2000), |pair| pair.client.count(Available) == 1);
    assert_eq!(pair.outages()[0], (Unavailable, Some(Reason::ServerRestarted), true));
    assert_eq!(pair.receipts(Lost), [1]);
}

#[test]
fn a_client_on_a_websocket_comes_back_on_another() {
    let mut config = patient(WireKind::Native, 3);
    (config.carrier, config.reconnect.after_kick) = (CarrierChoice::WebSocket, true);
    let mut pair = connected(config);
    pair.server.kick(pair.server.seen[0].event.peer, 0, "").unwrap();
    pair.run_until(ms(100), |pair| pair.client.count(Unavailable) == 1);
    pair.send(1, Delivery::ReliableOrdered);
    pair.run(ms(1000));
    assert_eq!((pair.server.tags(), pair.client.count(Available)), (vec![1], 1));
    assert_eq!(pair.client.peer_info(pair.peer).unwrap().carrier, Carrier::WebSocket);
}

#[test]
fn a_silence_that_ends_is_told_from_a_new_connection() {
    let mut pair = connected(patient(WireKind::Native, 10));
    for (silence, receipt) in [(3000, 1), (12_000, 2)] {
        pair.set_link(link(20, 1.0));
        pair.send(receipt, Delivery::ReliableOrdered);
        pair.run(ms(silence));
        pair.set_link(link(20, 0.0));
        pair.run(ms(2000));
    }
    let timeout = Some(Reason::Timeout);
    let silence = [(Unavailable, timeout, false), (Available, None, false)];
    let loss =
        [(Unavailable, timeout, false), (Unavailable, timeout, true), (Available, None, true)];
    assert_eq!(pair.outages(), [&silence[..], &loss].concat());
    assert_eq!((pair.receipts(Delivered), pair.receipts(Lost)), (vec![1], vec![2]));
    assert_eq!(pair.server.count(Connected), 2);
}

#[test]
fn the_waits_double_up_to_the_longest_and_then_the_attempts_are_spent() {
    let mut config = patient(WireKind::Native, 5);
    (config.reconnect.delay, config.reconnect.max_delay) = (ms(400), ms(2000));
    // One hello in each attempt.
    (config.connect_timeout, config.carrier) = (ms(100), CarrierChoice::Udp);
    let mut facing = Facing::client(config);
    let mut hellos = Vec::new();
    while facing.node.seen.is_empty() {
        hellos.extend(facing.sent(0).iter().map(|_| facing.world.elapsed()));
        facing.run(ms(1));
    }
    let waits: Vec<_> = hellos.windows(2).map(|pair| pair[1] - pair[0] - ms(100)).collect();
    assert_eq!(waits.len(), 5);
    for (wait, longest) in waits.iter().zip([400, 800, 1600, 2000, 2000].map(ms)) {
        assert!((longest * 3 / 4 - ms(1)..=longest + ms(1)).contains(wait), "{waits:?}");
    }
    assert_ne!(waits[3], waits[4], "there is no jitter");
    assert_eq!(
        (facing.node.kinds(), facing.node.reasons()),
        (vec![Disconnected], vec![Reason::NoAnswer])
    );
}

#[test]
fn a_kick_is_final_unless_the_client_is_told_otherwise_and_then_uses_up_the_attempts() {
    for (after_kick, connections) in [(false, 1), (true, 4)] {
        let mut config = patient(WireKind::Native, 3);
        config.reconnect.after_kick = after_kick;
        let mut pair = connected(config);
        for _ in 0..100 {
            pair.server
                .all(Connected)
                .for_each(|seen| _ = pair.server.kick(seen.event.peer, 7, "Out."));
            pair.run(ms(100));
        }
        assert_eq!(pair.server.count(Connected), connections);
        let Seen { event, data } = pair.client.seen.last().unwrap();
        assert_eq!((event.kind, event.tag, &data[..]), (Disconnected, 7, &b"Out."[..]));
    }
}

#[test]
fn a_connection_that_lasts_starts_the_count_afresh() {
    let mut pair = connected(patient(WireKind::Native, 1));
    for round in 1..=3 {
        pair.set_link(link(20, 1.0));
        pair.run(ms(11_000));
        pair.set_link(link(20, 0.0));
        pair.run_until(ms(1000), |pair| pair.client.count(Available) == round);
    }
}

#[test]
fn a_change_of_network_or_its_return_ends_the_wait() {
    for is_change in [true, false] {
        let mut pair = backing_off(|_| {});
        pair.replace_server(Config::default());
        pair.client.set_reachable(is_change).unwrap();
        pair.run(ms(1000));
        assert_eq!(pair.client.count(Available), 0);
        if is_change { pair.client.network_changed() } else { pair.client.set_reachable(true) }
            .unwrap();
        pair.run_until(ms(100), |pair| pair.client.count(Available) == 1);
    }
}

#[test]
fn what_waits_is_within_the_send_queue_and_all_arrives() {
    let mut pair = backing_off(|config| config.send_queue_size = 64 << 10);
    let mut accepted = 0;
    while accepted < 1000 {
        match pair.client.send(&pair.message(accepted), &body(accepted, 1000)) {
            Ok(()) => accepted += 1,
            Err(Error::QueueFull { .. }) => break,
            Err(error) => panic!("{error}"),
        }
        pair.run(ms(2));
    }
    assert!((60..=65).contains(&accepted), "{accepted}");
    assert!(pair.client.stats().unwrap().send_queue_bytes >= 60_000);
    pair.replace_server(Config::default());
    pair.client.network_changed().unwrap();
    pair.run(ms(2000));
    assert!(pair.server.bodies() == Vec::from_iter((0..accepted).map(|number| body(number, 1000))));
    pair.client.send(&pair.message(0), &[0; 60_000]).unwrap();
}

#[test]
fn a_game_that_does_not_poll_is_not_sent_a_full_queue_on_each_connection() {
    let mut config = patient(WireKind::Native, u32::MAX);
    (config.reconnect.after_kick, config.receive_queue_size) = (true, 16 << 10);
    let mut pair = connected(config);
    for _ in 0..20 {
        let player = pair.server.all(Connected).last().unwrap().event.peer;
        (0..12).for_each(|_| _ = pair.server.send(&Message::to(player), &[0; 1000]));
        run(&pair.world, &mut [&mut pair.server], ms(200));
        _ = pair.server.kick(player, 0, "");
        run(&pair.world, &mut [&mut pair.server], ms(1000));
    }
    assert_eq!(pair.server.count(Connected), 2);

    pair.run_until(ms(1000), |pair| pair.client.count(Available) == 2);
    let player = pair.server.all(Connected).last().unwrap().event.peer;
    (0..100).for_each(|_| pair.server.send(&Message::to(player), &[0; 1000]).unwrap());
    pair.run_until(ms(2000), |pair| pair.client.count(EventKind::Message) == 124);
}

#[test]
fn an_optimistic_client_starts_out_connected_and_follows_its_network() {
    let mut config = patient(WireKind::Native, u32::MAX);
    config.reconnect.optimistic = true;
    let mut pair = Pair::dialling(config, Config::default(), link(20, 1.0));
    pair.run(ms(1));
    assert_eq!(pair.client.kinds(), [Connected]);
    pair.run(ms(20_000));
    pair.set_link(link(20, 0.0));
    pair.run(ms(3000));
    for is_reachable in [false, true] {
        pair.client.set_reachable(is_reachable).unwrap();
        pair.run(ms(1));
    }
    let late = [(Unavailable, Some(Reason::NoAnswer), true), (Available, None, true)];
    let network = [(Unavailable, None, false), (Available, None, false)];
    assert_eq!(pair.outages(), [late, network].concat());
    assert_eq!(pair.client.count(Connected), 1);
}
