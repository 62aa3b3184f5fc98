//! Ten times the work takes about ten times the allocations, memory and packets, or less.

use hawser::lockstep::{MatchSettings, Replay};
use hawser::{Config, Delivery, Endpoint, EventKind, Events, LinkConfig, Message, WireKind};

use crate::handmade::{Handmade, frame, varints};
use crate::support::*;

/// `work` takes a size, and returns how many packets it used. `--nocapture` shows the figures.
#[track_caller]
fn assert_linear(what: impl std::fmt::Debug, usual: usize, work: impl Fn(usize) -> u64) {
    let [small, large] = [usual, 10 * usual].map(|size| {
        let mut packets = 0;
        let heap = allocation_counter::measure(|| packets = work(size));
        let costs = [heap.count_total, heap.bytes_total, heap.bytes_max, packets];
        println!("{what:?} × {size}: {costs:?}");
        costs
    });
    // A buffer that doubles can be half empty at one size and full at the other.
    let limits = [("allocations", 12), ("bytes", 20), ("bytes at the peak", 20), ("packets", 12)];
    for ((name, factor), (small, large)) in limits.into_iter().zip(small.into_iter().zip(large)) {
        assert!(large <= small * factor, "{what:?}: {name} grew from {small} to {large}");
    }
}

fn packets(served: &Served) -> u64 {
    let stats = served.server.stats().unwrap();
    stats.packets_sent + stats.packets_received
}

#[track_caller]
fn run_until(served: &Served, endpoint: &Endpoint, kind: EventKind, total: usize) {
    let (mut events, mut seen, started) = (Events::new(), 0, served.world.elapsed());
    while seen < total {
        assert!(served.world.elapsed() - started < ms(600_000), "only {seen} of {total}");
        served.world.advance(ms(5));
        seen += count(endpoint, &mut events, kind);
    }
}

fn roomy(wire: WireKind) -> Config {
    config(wire, |config| (config.send_queue_size, config.max_peers) = (64 << 20, 1 << 16))
}

/// Queues them all at once.
fn burst(wire: WireKind, delivery: Delivery, loss: f64, messages: usize, size: usize) -> u64 {
    let mut served = Served::new(roomy(wire));
    let (client, peer) = served.add_client(roomy(wire));
    let mut link = LinkConfig::default();
    (link.delay, link.loss) = (ms(5), loss);
    served.world.set_link_to(served.address, link);
    let (message, data) = (Message::to(peer).delivery(delivery), vec![7; size]);
    (0..messages).for_each(|_| client.send(&message, &data).unwrap());
    run_until(&served, &served.server, EventKind::Message, messages);
    // Acks have a bound of their own, because a short burst arrives at once and shares them.
    let stats = served.server.stats().unwrap();
    assert!(stats.packets_sent <= stats.packets_received);
    stats.packets_received
}

#[test]
fn queued_messages() {
    for (wire, delivery, loss) in [
        (WireKind::Native, Delivery::ReliableOrdered, 0.05),
        (WireKind::Native, Delivery::ReliableUnordered, 0.05),
        (WireKind::Native, Delivery::Unreliable, 0.0),
        (WireKind::Native, Delivery::UnreliableSequenced, 0.0),
        (WireKind::AckUdp, Delivery::ReliableUnordered, 0.0),
        (WireKind::CommandUdp, Delivery::Default, 0.0),
        (WireKind::Datagram, Delivery::Default, 0.0),
    ] {
        assert_linear((wire, delivery), 5000, |count| burst(wire, delivery, loss, count, 64));
    }
}

#[test]
fn the_size_of_a_message() {
    for delivery in [Delivery::ReliableOrdered, Delivery::ReliableUnordered] {
        assert_linear(delivery, 400_000, |size| burst(WireKind::Native, delivery, 0.05, 1, size));
    }
}

#[test]
fn pieces_that_come_backwards_and_with_gaps() {
    for kind in [1, 4] {
        assert_linear(("pieces of kind", kind), 400, |pieces| {
            let served = Served::new(Config::default());
            let mut client = Handmade::connect(&served, &[]);
            let mut record = varints(&[500 * pieces as u64 + 8]);
            record.resize(record.len() + 500 * pieces, 7);
            let pieces: Vec<_> = record.chunks(500).enumerate().rev().collect();
            for &(index, piece) in pieces.iter().step_by(2).chain(pieces[1..].iter().step_by(2)) {
                let place = [0, record.len() as u64, 500 * index as u64];
                client.send(&served, &frame(kind, &place[if kind == 1 { 2 } else { 0 }..], piece));
                served.world.advance(ms(0));
            }
            run_until(&served, &served.server, EventKind::Message, 1);
            packets(&served)
        });
    }
}

#[test]
fn peers_that_shake_hands() {
    for wire in [WireKind::Native, WireKind::Lockstep] {
        assert_linear((wire, "peers"), 100, |peers| {
            let mut served = Served::new(roomy(wire));
            let (client, _) = served.world.add(roomy(wire));
            for room in 1..=peers {
                let peer = served.dial(&client, room as u64);
                client.send(&Message::to(peer), b"ahoy").unwrap();
            }
            served.world.advance(ms(2000));
            assert_eq!(count(&served.server, &mut Events::new(), EventKind::Message), peers);
            packets(&served)
        });
    }
}

#[test]
fn peers_that_just_send() {
    for wire in OLD_UDP_WIRES {
        assert_linear((wire, "peers"), 1000, |peers| {
            let served = Served::new(roomy(wire));
            let datagram = [old_header(wire, 1), vec![7; 20]].concat();
            for number in 0..peers as u32 {
                served.world.inject(stranger(number), served.address, &datagram);
                served.world.advance(ms(0));
            }
            run_until(&served, &served.server, EventKind::Message, peers);
            packets(&served)
        });
    }
}

#[test]
fn frames_that_are_played_caught_up_on_and_replayed() {
    assert_linear("frames", 2000, |frames| {
        let lockstep = Config::new(WireKind::Lockstep);
        let mut served = Served::new(lockstep.clone());
        served.server.record_matches("replays".as_ref()).unwrap();
        let mut settings = MatchSettings::new(1);
        settings.tick = ms(5);
        let join = |served: &mut Served| {
            let ((client, _), token) =
                (served.world.add(lockstep.clone()), served.token(ROOM, settings));
            let peer = client.join_match("127.0.0.1", served.address.port(), &token, 0).unwrap();
            run_until(served, &client, EventKind::MatchStarted, 1);
            (client, peer)
        };
        let (player, peer) = join(&mut served);
        let mut events = Events::new();
        for _ in 0..frames {
            player.send_input(peer, &[7; 16]).unwrap();
            served.world.advance(ms(5));
            player.poll(&mut events).unwrap();
        }
        let (rejoined, peer) = join(&mut served);
        rejoined.send_input(peer, &[1]).unwrap();
        served.server.end_match(ROOM).unwrap();
        run_until(&served, &rejoined, EventKind::MatchEnded, 1);

        let replay = Replay::parse(served.world.replay(ROOM)).unwrap();
        let (viewer, _) = served.world.add(lockstep.clone());
        viewer.play_replay(replay).unwrap();
        run_until(&served, &viewer, EventKind::Frame, frames);
        packets(&served)
    });
}
