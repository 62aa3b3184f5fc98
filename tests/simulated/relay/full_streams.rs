//! A WebSocket to the relay that is slower than the relay's rate.

use hawser::testing::{Firewall, Nat};
use hawser::{EventKind, Message, PeerId};

use super::party::{Guest, Party};
use super::traffic::exchange;
use crate::support::{Node, body, link, ms};

/// On this link a window of TCP carries less than a host's default rate.
fn far_party(max_rate: u32) -> Party {
    Party::new(|setup| (setup.link, setup.limits.max_rate) = (link(300, 0.0), max_rate))
}

fn far_party_with_host_on_tcp(max_rate: u32) -> Party {
    let mut party = far_party(max_rate);
    party.world.set_firewall(party.host.address, Firewall::NO_UDP);
    party.run(ms(10_000));
    party
}

fn send_large(node: &Node, peer: PeerId) {
    (0..4).for_each(|at| node.send(&Message::to(peer).channel(1), &body(at, 1 << 20)).unwrap());
}

/// Every unreliable message arrives, in both directions.
#[track_caller]
fn check_exchange(party: &mut Party) {
    exchange(party, 400, 60);
    party.run(ms(1500));
    let count = |node: &Node| node.bodies().iter().filter(|it| it.len() == 60).count();
    let counts = Vec::from_iter(party.guests.iter().map(|guest| count(&guest.node)));
    assert_eq!(counts, vec![400; counts.len()], "at {}", party.setup.limits.max_rate);
    assert_eq!(count(&party.host), 400 * counts.len());
    for node in party.guests.iter().map(|guest| &guest.node).chain([&party.host]) {
        assert_eq!(node.stats().unwrap().dropped_by_socket, 0);
    }
}

#[test]
fn a_hosts_messages_wait_while_downloads_fill_its_websocket() {
    for (guests, rate) in [(2, 32 << 20), (12, 1 << 20), (12, 32 << 20)] {
        let mut party = far_party_with_host_on_tcp(rate);
        let peers = party.join_all(&vec![Nat::HOME; guests]);
        peers[1..].iter().for_each(|&peer| send_large(&party.host, peer));
        check_exchange(&mut party);
    }
}

#[test]
fn a_guests_messages_wait_while_an_upload_fills_its_websocket() {
    let mut party = far_party(32 << 20);
    let index = party.add_guest_behind(Nat::HOME);
    party.world.set_firewall(party.guests[index].node.address, Firewall::NO_UDP);
    party.connect(index);
    send_large(&party.guests[index].node, party.guests[index].peer);
    check_exchange(&mut party);
}

#[test]
fn a_relay_queues_a_burst_that_the_hosts_websocket_cannot_take_at_once() {
    let mut party = far_party_with_host_on_tcp(1 << 20);
    party.join_all(&[Nat::HOME; 8]);
    let dropped_before = party.relay.stats().unwrap().dropped_by_socket;
    for round in 0..4 {
        for Guest { node, peer, .. } in &party.guests {
            node.send(&Message::to(*peer), &body(round, 20_000)).unwrap();
        }
        exchange(&mut party, 100, 60);
    }
    assert_eq!(party.host.bodies().iter().filter(|it| it.len() == 20_000).count(), 4 * 8);
    assert_eq!(party.relay.relay_stats().unwrap().dropped_undeliverable, 0);
    assert_eq!(party.relay.stats().unwrap().dropped_by_socket, dropped_before);
}

#[test]
fn a_relay_drops_what_the_hosts_websocket_cannot_keep_up_with() {
    let mut party = far_party_with_host_on_tcp(1 << 20);
    party.join_all(&[Nat::HOME; 6]);
    party.guests.iter().for_each(|guest| send_large(&guest.node, guest.peer));
    party.run_until(ms(60_000), |party| party.host.count(EventKind::Message) == 4 * 6);
    assert!(party.relay.relay_stats().unwrap().dropped_undeliverable > 0);
    assert_eq!(party.relay.reasons(), []);
}

#[test]
fn held_messages_leave_once_the_full_websocket_is_replaced() {
    let breaks: [fn(&Party); 2] = [
        |party| party.world.reset_streams(),
        |party| {
            let no_tcp = Firewall { drops_tcp: true, ..Firewall::default() };
            party.world.set_firewall(party.host.address, no_tcp)
        },
    ];
    for break_stream in breaks {
        let mut party = far_party_with_host_on_tcp(1 << 20);
        for peer in party.join_all(&[Nat::HOME; 2]) {
            send_large(&party.host, peer);
        }
        party.run(ms(6000));
        break_stream(&party);
        party.run_until(ms(30_000), |party| {
            party.guests.iter().all(|guest| guest.node.count(EventKind::Message) == 4)
        });
    }
}

#[test]
fn a_host_that_closes_behind_a_download_delivers_its_last_words() {
    let mut party = far_party_with_host_on_tcp(1 << 20);
    let peers = party.join_all(&[Nat::HOME; 8]);
    send_large(&party.host, peers[0]);
    party.run(ms(5000));
    peers[1..].iter().for_each(|&peer| party.host.send(&Message::to(peer), b"bye").unwrap());
    party.world.close(&party.host);
    party.run(ms(1000));
    assert!(party.guests[1..].iter().all(|guest| guest.node.bodies() == [b"bye"]));
}
