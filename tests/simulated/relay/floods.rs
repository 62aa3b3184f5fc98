//! Clients of a relay that lie, or send too much.

use hawser::testing::{Captured, Nat};
use hawser::{EventKind, Reason};

use super::forger::messages::Request;
use super::forger::{Forger, RELAYED};
use super::party::{Party, RELAY, UNPLUGGED, news};
use crate::support::ms;

fn host_with_key(party: &mut Party, number: u8, host_key: [u8; 32]) -> Forger {
    Forger::join(party, number, Request { host_key: host_key.into(), ..Request::default() })
}

#[test]
fn a_flood_is_cut_off_and_costs_other_rooms_and_guests_nothing() {
    let mut party = Party::new(|_| {});
    party.join(Nat::HOME);
    let other_room = host_with_key(&mut party, 1, [5; 32]).code.unwrap();
    let mut flooders = [(2, other_room), (3, party.code())]
        .map(|(number, code)| Forger::guest(&mut party, number, &code));
    for _ in 0..75 {
        for flooder in &mut flooders {
            (0..100).for_each(|_| flooder.send(&party, &[RELAYED; 1100]));
        }
        party.chat(ms(20));
    }
    party.chat(ms(1000));
    party.check_chat();
    assert_eq!(party.relay.reasons(), [Reason::RateExceeded; 2]);
    // A quarter of the default rate each, for under two seconds.
    assert!(party.relay.relay_stats().unwrap().bytes_forwarded < 1 << 20);
    assert_eq!(party.guests[0].node.stats().unwrap().packets_lost, 0);
}

#[test]
fn a_host_reaches_no_guest_but_its_own() {
    let mut party = Party::new(|setup| setup.limits.max_rate = 32 << 20);
    party.join(Nat::HOME);
    let mut liar = host_with_key(&mut party, 1, [5; 32]);
    let own = Forger::guest(&mut party, 2, &liar.code.clone().unwrap());
    party.world.capture();
    for number in 0..=u16::MAX {
        liar.send(&party, &[&[RELAYED][..], &number.to_le_bytes(), &[0; 7]].concat());
        if number % 1024 == 1023 {
            party.run(ms(20));
        }
    }
    party.run(ms(100));
    // Its packets have a size of their own.
    let forwarded = party.world.capture().into_iter().filter(|it| it.bytes.len() == 7 + 1 + 7 + 16);
    let strangers = forwarded.filter(|it| it.to != own.address && it.from == RELAY);
    assert_eq!(strangers.count(), 0);
    assert_eq!(party.relay.relay_stats().unwrap().dropped_undeliverable, u64::from(u16::MAX));
}

/// Empty packets for so many circuits.
fn bundle(circuits: std::ops::RangeInclusive<u16>) -> Vec<u8> {
    let entries = circuits.map(u16::to_le_bytes).flat_map(|[low, high]| [0, low, high]);
    [0, 0].into_iter().chain(entries).collect()
}

#[test]
fn a_bundle_reaches_only_its_hosts_guests_and_a_guests_is_not_taken_apart() {
    let mut party = Party::new(|setup| setup.limits.max_rate = 32 << 20);
    party.join(Nat::HOME);
    let mut liar = host_with_key(&mut party, 1, [5; 32]);
    let mut own = Forger::guest(&mut party, 2, &liar.code.clone().unwrap());
    party.world.capture();
    for first in (0..=u16::MAX).step_by(16) {
        liar.relay(&party, &bundle(first..=first + 15));
        if first % 1024 == 0 {
            party.run(ms(20));
        }
    }
    own.relay(&party, &bundle(1..=16));
    party.run(ms(100));
    let packets = party.world.capture();
    let is_forwarded = |it: &&Captured| it.from == RELAY && it.bytes.len() == 7 + 1 + 16;
    assert!(packets.iter().filter(is_forwarded).any(|it| it.to == own.address));
    assert!(packets.iter().any(|it| it.to == liar.address && it.bytes.len() >= 30 + 2 + 16 * 3));
    assert_eq!(party.relay.relay_stats().unwrap().dropped_undeliverable, u64::from(u16::MAX));
}

#[test]
fn each_packet_of_a_bundle_counts_for_the_rate() {
    let mut party = Party::new(|setup| setup.limits.max_rate = 64 << 10);
    let mut host = host_with_key(&mut party, 1, [5; 32]);
    (0..50).for_each(|_| host.relay(&party, &bundle(1..=16)));
    party.run(ms(100));
    // The burst is a quarter of a second, and each counts 66 bytes.
    let allowed = (16u64 << 10).div_ceil(66);
    assert_eq!(party.relay.relay_stats().unwrap().dropped_rate_limited, 50 * 16 - allowed);
}

#[test]
fn knowing_a_hosts_code_and_key_does_not_take_its_room() {
    let mut party = Party::new(|_| {});
    party.join(Nat::HOME);
    let (code, host_key) = (party.code(), party.host.public_key().0.to_vec());
    let ticket = [u64::MAX.to_le_bytes(), [0; 8], [0; 8]].concat();
    let liar = Forger::join(&mut party, 1, Request { code: code.clone().into(), host_key, ticket });
    assert_ne!(liar.code, Some(code));
    party.chat(ms(1000));
    party.check_chat();
    assert_eq!(party.host.count(EventKind::RelayLost), 0);
}

#[test]
fn a_guests_own_pin_counts_whatever_key_the_relay_names() {
    let mut party = Party::new(|_| {});
    let guest = party.add_guest_behind(Nat::HOME);
    let pinned = crate::support::with(|options: &mut hawser::ConnectOptions| {
        options.server_key = Some(party.relay.public_key())
    });
    let address = format!("{}@{}", party.code(), super::party::relay_address());
    assert_eq!(party.dial(guest, &address, pinned).reason, Some(Reason::ServerKeyMismatch));
    assert_eq!(news(&party.host), [EventKind::RelayOpened]);
}

#[test]
fn those_whom_the_host_never_admits_keep_nobody_out_and_soon_go() {
    let mut party = Party::new(|setup| setup.limits.max_guests = 2);
    let code = party.code();
    let mut squatters = Vec::from_iter((0..20).map(|at| Forger::guest(&mut party, at, &code)));
    assert_eq!(party.relay.relay_stats().unwrap().guests, 12);
    party.join(Nat::HOME);
    party.join(Nat::HOME);
    for _ in 0..31 {
        squatters.iter_mut().for_each(|squatter| squatter.send(&party, &[RELAYED, 0]));
        party.chat(ms(1000));
    }
    party.check_chat();
    assert_eq!(party.relay.relay_stats().unwrap().guests, 2);
    assert!(party.relay.reasons().ends_with(&[Reason::Idle; 10]));
}

#[test]
fn a_host_gets_few_packets_from_those_whom_it_has_not_admitted() {
    let mut party = Party::new(|_| {});
    let code = party.code();
    // They come from one address, one after the other.
    for number in 0..10 {
        let mut knocker = Forger::join_from(&mut party, (1, number), Request::of_guest(&code));
        for _ in 0..6 {
            (0..50).for_each(|_| knocker.send(&party, &[RELAYED, 0]));
            party.run(ms(20));
        }
    }
    assert!((300..=400).contains(&party.relay.relay_stats().unwrap().packets_forwarded));
}

#[test]
fn the_largest_crowd_makes_way_first() {
    let mut party = Party::new(|setup| setup.limits.max_guests = 1);
    let code = party.code();
    Forger::guest(&mut party, 1, &code);
    let first = party.relay.all(EventKind::Connected).last().unwrap().event.peer;
    (0..30).for_each(|at| _ = Forger::join_from(&mut party, (2, at), Request::of_guest(&code)));
    assert_eq!(party.relay.reasons(), [Reason::RoomFull; 21]);
    assert!(party.relay.peer_info(first).is_ok());
}

#[test]
fn neither_a_request_nor_a_kicked_guest_holds_a_place() {
    for asks_first in [true, false] {
        let mut party = Party::new(|setup| {
            (setup.limits.max_guests, setup.game.requires_approval) = (1, asks_first)
        });
        Forger::player(&mut party, 1);
        if !asks_first {
            party.host.kick(party.newest_peer(), 0, "").unwrap();
            party.run(ms(2000));
        }
        let code = party.code();
        assert_eq!(Forger::guest(&mut party, 2, &code).code, Some(code));
    }
}

#[test]
fn a_host_that_returns_keeps_only_the_guests_that_it_still_has() {
    let mut party = Party::new(|setup| setup.game.timeout = ms(3000));
    let (mut lingerer, _) = Forger::player(&mut party, 1);
    party.world.set_firewall(party.host.address, UNPLUGGED);
    for second in 0..60 {
        if second == 15 {
            party.world.set_firewall(party.host.address, Default::default());
        }
        lingerer.send(&party, &[RELAYED, 0]);
        party.run(ms(1000));
    }
    assert_eq!(party.relay.reasons(), [Reason::Timeout, Reason::Idle]);
}

#[test]
fn messages_to_the_relay_itself_count_for_the_rate() {
    let mut party = Party::new(|setup| setup.limits.max_rate = 16 << 10);
    let mut talker = host_with_key(&mut party, 1, [5; 32]);
    let unreliable_message = [&[5 << 5, 200][..], &[0; 100]].concat();
    for _ in 0..100 {
        (0..10).for_each(|_| talker.send(&party, &unreliable_message.repeat(10)));
        party.run(ms(20));
    }
    assert_eq!(party.relay.reasons(), [Reason::RateExceeded]);
}
