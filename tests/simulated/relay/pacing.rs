//! Hosts and guests hold their messages back for the relay's rate.

use hawser::testing::{Firewall, Nat};
use hawser::{EventKind, Message};

use super::party::{Guest, Party, direct};
use super::traffic::exchange;
use crate::support::{Node, body, link, ms};

#[test]
fn a_burst_of_more_than_the_relay_takes_at_once_is_paced_and_not_dropped() {
    for (rtt, firewall) in
        [(1, Firewall::default()), (40, Firewall::default()), (10, Firewall::NO_UDP)]
    {
        let mut party = Party::new(|setup| setup.link = link(rtt, 0.0));
        party.world.set_firewall(party.host.address, firewall);
        party.run(ms(3000));
        let peers = party.join_all(&[Nat::HOME; 12]);
        let count_large = |node: &Node| node.bodies().iter().filter(|it| it.len() > 135).count();
        for round in 1..=5 {
            // Each takes a quarter of a second at its sender's rate.
            let Guest { node, peer, .. } = &party.guests[0];
            node.send(&Message::to(*peer), &body(round, 60_000)).unwrap();
            for &peer in &peers {
                party.host.send(&Message::to(peer), &body(round, 20_000)).unwrap();
            }
            exchange(&mut party, 25, 135);
            for node in party.guests.iter().map(|guest| &guest.node).chain([&party.host]) {
                assert_eq!(count_large(node), round as usize, "at {rtt} ms");
            }
            exchange(&mut party, 50, 135);
        }
        for node in [&party.host, &party.guests[0].node] {
            assert_eq!(node.stats().unwrap().dropped_by_socket, 0);
        }
        assert_eq!(party.relay.relay_stats().unwrap().dropped_rate_limited, 0);
    }
}

#[test]
fn relayed_guests_share_the_rate_equally_and_hold_back_no_direct_one() {
    for (total, for_direct) in [(0, 2000..3001), (200_000, 650..750), (80_000, 90..110)] {
        let mut party = Party::new(|setup| {
            (setup.game, setup.limits.max_rate) = (direct(), 64 << 10);
            setup.game.max_total_send_rate = total;
        });
        let peers = party.join_all(&[Nat::HOME, Nat::RANDOM, Nat::RANDOM, Nat::RANDOM]);
        party.run(ms(2000));
        for &peer in &peers {
            (0..3000).for_each(|at| party.host.send(&Message::to(peer), &body(at, 1000)).unwrap());
        }
        party.run(ms(5000));
        let kilobytes = Vec::from_iter(party.guests.iter().map(|it| it.node.bodies().len()));
        assert!(for_direct.contains(&kilobytes[0]), "{kilobytes:?} under {total}");
        assert!(
            kilobytes[1..].iter().all(|it| (90..110).contains(it)),
            "{kilobytes:?} under {total}"
        );
    }
}

#[test]
fn acks_that_would_take_the_whole_rate_leave_room_for_messages() {
    let mut party = Party::new(|setup| setup.limits.max_rate = 16 << 10);
    let peers = party.join_all(&[Nat::HOME; 16]);
    for frame in 0..500 {
        if frame % 2 == 0 {
            for Guest { node, peer, .. } in &party.guests {
                node.send(&Message::to(*peer), &body(frame, 8)).unwrap();
            }
        }
        if frame == 100 {
            peers.iter().for_each(|&peer| party.host.send(&Message::to(peer), b"go").unwrap());
        }
        party.run(ms(20));
    }
    assert!(party.guests.iter().all(|guest| guest.node.bodies() == [b"go"]));
}

#[test]
fn a_host_that_closes_waits_for_each_guests_turn() {
    let mut party = Party::new(|setup| setup.limits.max_rate = 32 << 10);
    for peer in party.join_all(&[Nat::HOME; 20]) {
        party.host.send(&Message::to(peer), &body(0, 1000)).unwrap();
    }
    party.world.close(&party.host);
    party.run(ms(1000));
    assert!(party.guests.iter().all(|guest| guest.node.count(EventKind::Message) == 1));
}
