//! Large messages, snapshots and small packets through a relay.

use hawser::testing::{Firewall, Nat};
use hawser::{Carrier, CarrierChoice, Config, ConnectOptions, Delivery, EventKind, Message};

use super::party::{Party, RELAY, direct, relay_address};
use crate::support::{body, link, ms, with};

const FULL_SIZE: usize = 4 << 20;

#[test]
fn downloads_get_most_of_the_rate_and_are_never_taken_for_a_flood() {
    let (udp, tcp) = (Firewall::default(), Firewall::NO_UDP);
    // A crowd's acks and pings take much of a low rate.
    for (guests, rtt, rate, size, firewall, least) in [
        (1, 40, 1 << 20, FULL_SIZE, udp, 0.85),
        (1, 20, 256 << 10, 1 << 20, tcp, 0.85),
        (8, 10, 16 << 10, 20_000, udp, 0.5),
    ] {
        let mut party =
            Party::new(|setup| (setup.link, setup.limits.max_rate) = (link(rtt, 0.0), rate));
        party.world.set_firewall(party.host.address, firewall);
        let peers = party.join_all(&vec![Nat::HOME; guests]);
        let sent = body(0, size);
        peers.iter().for_each(|&peer| party.host.send(&Message::to(peer), &sent).unwrap());
        let taken = party.run_until(ms(60_000), |party| {
            party.guests.iter().all(|guest| guest.node.count(EventKind::Message) == 1)
        });
        assert!(party.guests.iter().all(|guest| guest.node.bodies() == [&sent]));
        let share = (guests * size) as f64 / taken.as_secs_f64() / f64::from(rate);
        assert!((least..1.1).contains(&share), "{share} for {guests} guests at {rtt} ms");
        assert_eq!(party.relay.reasons(), []);
    }
}

#[test]
fn a_large_upload_arrives_on_a_lossy_link() {
    let mut party = Party::new(|setup| setup.link = link(40, 0.01));
    party.join(Nat::HOME);
    let (guest, sent) = (&party.guests[0], body(0, 1 << 20));
    guest.node.send(&Message::to(guest.peer), &sent).unwrap();
    party.run_until(ms(6500), |party| party.host.count(EventKind::Message) == 1);
    assert!(party.host.bodies() == [&sent] && party.relay.reasons().is_empty());
}

#[test]
fn snapshots_are_repaired_through_a_relay() {
    let mut party = Party::new(|setup| setup.link = link(50, 0.025));
    party.join(Nat::HOME);
    let message = Message::to(party.newest_peer()).delivery(Delivery::UnreliableSequenced);
    for number in 0..500 {
        party.host.send(&message, &body(number, 3000)).unwrap();
        party.run(ms(40));
    }
    let arrived = party.guests[0].node.count(EventKind::Message);
    assert!(arrived >= 475, "{arrived}");
}

#[test]
fn the_move_to_a_direct_path_loses_no_unreliable_message() {
    for rtt in [10, 40, 150] {
        let mut party = Party::new(|setup| (setup.link, setup.game) = (link(rtt, 0.0), direct()));
        party.join(Nat::HOME);
        for number in 0..150 {
            let guest = &party.guests[0];
            for (node, peer) in [(&party.host, party.newest_peer()), (&guest.node, guest.peer)] {
                let message = Message::to(peer).delivery(Delivery::Unreliable);
                node.send(&message, &body(number, 100)).unwrap();
            }
            party.run(ms(20));
        }
        party.run(ms(500));
        assert_eq!(party.guests[0].route(), [Carrier::Relay, Carrier::Udp]);
        assert_eq!([&party.host, &party.guests[0].node].map(|it| it.bodies().len()), [150; 2]);
    }
}

#[test]
fn packets_fit_a_narrow_path_and_a_game_with_larger_ones() {
    for (path, game) in [(1232, 1200), (700, 1200), (1500, 1452), (1500, 8952)] {
        let mut party = Party::new(|setup| setup.game.max_packet_size = game);
        let router = party.add_router(Nat::HOME);
        let config = crate::support::with(|config: &mut Config| config.max_packet_size = game);
        party.add_guest(config, router);
        party.connect(0);
        party.world.set_largest_datagram(party.guests[0].node.address, path);
        party.host.send(&Message::to(party.newest_peer()), &body(0, 100_000)).unwrap();
        party.run_until(ms(8000), |party| party.guests[0].node.count(EventKind::Message) == 1);
    }
}

#[test]
fn a_download_at_the_rate_limit_leaves_room_for_the_other_guests() {
    let mut party = Party::new(|setup| setup.link = link(10, 0.0));
    party.join(Nat::HOME);
    let player = Message::to(party.newest_peer()).delivery(Delivery::Unreliable);
    party.join(Nat::HOME);
    party.host.send(&Message::to(party.newest_peer()), &body(0, FULL_SIZE)).unwrap();
    for number in 0..150 {
        party.host.send(&player, &body(number, 100)).unwrap();
        party.run(ms(20));
    }
    party.run(ms(100));
    assert_eq!(party.guests[0].node.bodies().len(), 150);
    assert_eq!(party.relay.relay_stats().unwrap().dropped_rate_limited, 0);
}

#[test]
fn the_largest_join_passes_with_the_smallest_packets() {
    let mut party = Party::new(|setup| setup.game.max_packet_size = 508);
    let guest = party.add_guest_behind(Nat::HOME);
    let payload = body(1, ConnectOptions::MAX_PAYLOAD_SIZE);
    let options = with(|options: &mut ConnectOptions| options.payload = payload);
    let address = format!("{}@{}", party.code(), relay_address());
    assert_eq!(party.dial(guest, &address, options).kind, EventKind::Connected);
}

/// The host and each of its guests send each other an unreliable message in every frame.
pub fn exchange(party: &mut Party, frames: u32, size: usize) {
    for number in 0..frames {
        let peers = party.host.all(EventKind::Connected).map(|seen| seen.event.peer);
        let down = peers.map(|peer| (&party.host, peer));
        for (node, peer) in down.chain(party.guests.iter().map(|it| (&it.node, it.peer))) {
            let message = Message::to(peer).delivery(Delivery::Unreliable);
            node.send(&message, &body(number, size)).unwrap();
        }
        party.run(ms(20));
    }
}

#[test]
fn a_hosts_small_packets_share_a_datagram_and_keepalives_go_along() {
    let mut party = Party::new(|_| {});
    (0..3).for_each(|_| _ = party.join(Nat::HOME));
    exchange(&mut party, 100, 60);
    let before = party.relay.relay_stats().unwrap().packets_forwarded;
    party.world.capture();
    exchange(&mut party, 500, 60);
    let forwarded = (party.relay.relay_stats().unwrap().packets_forwarded - before) as usize;
    let packets = party.world.capture();
    // The 1,024th packet to the host brings a ping, and its ack.
    assert_eq!(packets.iter().filter(|it| it.from == RELAY).count(), forwarded + 1);
    // In each frame three packets have come as one.
    assert_eq!(packets.iter().filter(|it| it.to == RELAY).count(), forwarded + 1 - 2 * 500);
    party.run(ms(200));
    assert!(party.guests.iter().all(|guest| guest.node.bodies().len() == 600));
}

#[test]
fn many_guests_get_every_packet_in_order_on_the_narrowest_path() {
    for size in [4, 200, 230, 400] {
        let mut party = Party::new(|_| {});
        (0..20).for_each(|_| _ = party.join(Nat::HOME));
        party.world.set_largest_datagram(party.relay.address, 508);
        exchange(&mut party, 150, size);
        party.run(ms(200));
        for guest in &party.guests {
            assert!(guest.node.bodies().into_iter().eq((0..150).map(|number| body(number, size))));
        }
    }
}

#[test]
fn a_busy_host_on_a_slow_link_dials_a_stream_when_its_udp_is_blocked() {
    for rtt in [40, 600, 900, 1200] {
        let mut party = Party::new(|_| {});
        // So that any stream is the host's.
        party.setup.game.carrier = CarrierChoice::Udp;
        party.join(Nat::HOME);
        party.world.set_link_to(party.relay.address, link(2 * rtt, 0.0));
        exchange(&mut party, 1500, 60);
        party.world.set_firewall(party.host.address, Firewall::NO_UDP);
        let dials = party.world.streams().0;
        exchange(&mut party, 150, 60);
        assert!(party.world.streams().0 > dials, "no stream within 3 s at {rtt} ms");
    }
}
