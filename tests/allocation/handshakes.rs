//! Connections that are started and never finished cost a bounded amount.

use std::time::Duration;

use hawser::{Config, EventKind, Events, WireKind};

use crate::keys::Handshake;
use crate::support::*;

const WELCOME: u8 = 0x83;

#[test]
fn unfinished_handshakes_leave_memory_flat_and_lock_nobody_out() {
    for wire in [WireKind::Native, WireKind::Lockstep] {
        let mut served = Served::new(config(wire, |config| config.max_peers = 1));
        let hello = Handshake::new(7, false, &[1; 32]).hello;
        served.world.capture();
        // Returns how many were welcomed. The rest get a cookie, or nothing.
        let flood = |served: &Served, numbers: std::ops::Range<u32>| {
            let answers = numbers.flat_map(|number| {
                served.world.inject(stranger(number), served.address, &hello);
                served.world.advance(Duration::from_micros(100));
                served.world.capture()
            });
            answers.filter(|answer| answer.bytes[0] == WELCOME).count()
        };
        flood(&served, 0..1000);
        let welcomed = capped(4 * KIB, wire, || flood(&served, 1000..101_000));
        assert!(welcomed >= 1000, "{wire}: only {welcomed} handshakes began");

        let (client, _) = served.world.add(Config::new(wire));
        served.dial(&client, ROOM);
        flood(&served, 101_000..102_000);
        assert_eq!(count(&client, &mut Events::new(), EventKind::Connected), 1, "{wire}");
    }
}

#[test]
fn without_a_handshake_senders_past_max_peers_cost_nothing() {
    for wire in OLD_UDP_WIRES {
        let served = Served::new(config(wire, |config| config.max_peers = 16));
        let datagram = [old_header(wire, 1), vec![7; 20]].concat();
        let flood = |numbers: std::ops::Range<u32>| {
            for number in numbers {
                served.world.inject(stranger(number), served.address, &datagram);
                served.world.advance(Duration::ZERO);
            }
        };
        flood(0..1000);
        capped(4 * KIB, wire, || flood(1000..101_000));
        let stats = served.server.stats().unwrap();
        assert_eq!((stats.peers, stats.dropped_server_full), (16, 101_000 - 16), "{wire}");
    }
}
