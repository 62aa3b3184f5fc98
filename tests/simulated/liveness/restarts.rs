//! A client learns at once that its server has restarted, and believes nobody else who says so.

use hawser::testing::Firewall;
use hawser::{Config, EventKind, Reason, SecretKey};

use crate::support::*;

fn keyed(key: u8, server_id: u64) -> Config {
    with(|config: &mut Config| {
        (config.secret_key, config.server_id) = (Some(SecretKey::from_bytes([key; 32])), server_id)
    })
}

fn connected(firewall: Firewall, loss: f64, seed: u64) -> Pair {
    let mut pair = Pair::dialling(Config::default(), keyed(1, 0), seeded(seed, link(40, 0.0)));
    pair.world.set_firewall(pair.client.address, firewall);
    pair.run_until(ms(1000), |pair| pair.client.count(EventKind::Connected) == 1);
    pair.run(ms(500));
    pair.set_link(seeded(seed, link(40, loss)));
    pair
}

fn crash(pair: &mut Pair) {
    pair.world.sabotage(pair.server.address);
    pair.run(ms(1));
}

fn restart(pair: &mut Pair, config: Config, loss: f64) {
    let successor = Node::server(&mut pair.world, config);
    pair.world.move_to(successor.address, pair.server.address);
    pair.world.set_link_to(successor.address, link(40, loss));
}

/// Sends at 60 Hz until the connection ends, and returns how many milliseconds that took.
fn talk_until_ended(pair: &mut Pair) -> u128 {
    let start = pair.world.elapsed();
    while pair.client.reasons().is_empty() {
        pair.client.send(&pair.message(0), b"input").unwrap();
        pair.run(ms(16));
    }
    (pair.world.elapsed() - start).as_millis()
}

#[test]
fn a_restart_is_known_within_a_few_round_trips() {
    for (firewall, limit) in [(Firewall::default(), 4 * 40), (Firewall::NO_UDP, 7 * 40)] {
        let mut pair = connected(firewall, 0.0, 0);
        crash(&mut pair);
        restart(&mut pair, keyed(1, 0), 0.0);
        let took = talk_until_ended(&mut pair);
        assert_eq!(pair.client.reasons(), [Reason::ServerRestarted]);
        assert!(took <= limit, "{firewall:?}: {took} ms");
    }
}

#[test]
fn a_silent_client_learns_of_a_late_restart_on_a_lossy_link() {
    for seed in 0..10 {
        let mut pair = connected(Firewall::default(), 0.1, seed);
        crash(&mut pair);
        pair.run(ms(3000));
        restart(&mut pair, keyed(1, 0), 0.1);
        pair.run_until(ms(2000), |pair| pair.client.reasons() == [Reason::ServerRestarted]);
    }
}

#[test]
fn a_server_that_demands_a_cookie_can_still_prove_its_restart() {
    let mut pair = connected(Firewall::default(), 0.0, 0);
    let hello = {
        let facing = Facing::client(Config::default());
        facing.sent(0).remove(0)
    };
    crash(&mut pair);
    restart(&mut pair, keyed(1, 0), 0.0);
    (0..70).for_each(|_| pair.world.inject(stranger(0), pair.server.address, &hello));
    pair.world.capture();
    for _ in 0..250 {
        pair.world.inject(stranger(0), pair.server.address, &hello);
        let _ = pair.client.send(&pair.message(0), b"");
        pair.run(ms(1));
    }
    let packets = pair.world.capture();
    assert!(
        packets.iter().any(|packet| packet.to == pair.client.address && packet.bytes[0] == 0x82)
    );
    assert_eq!(pair.client.reasons(), [Reason::ServerRestarted]);
}

#[test]
fn a_server_with_another_key_or_id_is_not_believed() {
    for impostor in [keyed(2, 0), keyed(1, 5)] {
        let mut pair = connected(Firewall::default(), 0.0, 0);
        crash(&mut pair);
        restart(&mut pair, impostor, 0.0);
        pair.world.capture();
        talk_until_ended(&mut pair);
        assert_eq!(pair.client.reasons(), [Reason::Timeout]);
        let hellos = pair.world.capture().iter().filter(|packet| packet.bytes[0] == 0x80).count();
        assert!((1..=12).contains(&hellos), "{hellos}");
    }
}

/// An observer shows all the client's packets to a second server, and passes its answers on.
#[test]
fn answers_relayed_from_a_twin_with_the_same_key_end_no_live_connection() {
    let lossy = (0..10).map(|seed| (0.2, seed));
    for (loss, seed) in [(0.0, 0)].into_iter().chain(lossy) {
        let mut pair = connected(Firewall::default(), 0.0, seed);
        pair.world.set_link_to(pair.server.address, seeded(seed, link(40, loss)));
        relay_from_twin(&mut pair);
        assert_eq!(pair.client.reasons(), []);
        assert!(loss > 0.0 || pair.client.kinds() == [EventKind::Connected]);
    }
}

fn relay_from_twin(pair: &mut Pair) {
    let twin = Node::server(&mut pair.world, keyed(1, 0));
    let (client, server, mut welcomes) = (pair.client.address, pair.server.address, 0);
    pair.world.capture();
    for _ in 0..15_000 {
        for packet in pair.world.capture() {
            if packet.from == client {
                pair.world.inject(stranger(0), twin.address, &packet.bytes);
            } else if packet.from == twin.address {
                welcomes += usize::from(packet.bytes[0] == 0x83);
                pair.world.set_link_to(client, link(0, 0.0));
                pair.world.inject(server, client, &packet.bytes);
                pair.world.set_link_to(client, link(40, 0.0));
            }
        }
        pair.run(ms(1));
    }
    assert!(welcomes > 0, "the client took the hints");
}
