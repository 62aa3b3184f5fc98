//! A host keeps its code.

use hawser::EventKind::{Connected, RelayLost, RelayOpened};
use hawser::testing::{Firewall, Nat};
use hawser::{Carrier, Config, Reason, SecretKey, TokenRequest};

use super::party::{Party, Setup, UNPLUGGED, direct, news, relay_address, relay_key};
use crate::support::{Node, ms, run, with};

fn token(party: &mut Party, player: u64) -> Vec<u8> {
    let token_key = party.setup.relay.token_key.as_ref().unwrap();
    party.world.issue(&TokenRequest::new(relay_key().public_key(), player), token_key)
}

/// On a relay that takes hosts by token.
fn closed(edit: impl FnOnce(&mut Setup)) -> Party {
    let mut setup = with(edit);
    (setup.limits.is_open, setup.relay.token_key) = (false, Some(SecretKey::from_bytes([9; 32])));
    let mut party = Party::unregistered(setup);
    let token = token(&mut party, 1);
    party.register(Some(&token));
    party
}

#[test]
fn a_host_never_takes_a_direct_player_for_its_relay() {
    let mut party = Party::unregistered(Setup::default());
    party.world.limit_ids(1);
    party.host = Node::server(&mut party.world, Config::default());
    party.register(None);
    let mut player = Node::new(&mut party.world, Config::default());
    player.dial(&party.host, Default::default());
    run(&party.world, &mut [&mut player, &mut party.host], ms(20_000));
    assert_eq!(player.kinds(), [Connected]);
    assert_eq!(party.host.kinds(), [RelayOpened, Connected]);
}

#[test]
fn play_goes_on_when_the_host_or_a_guest_gets_a_new_address() {
    for firewall in [Firewall::default(), Firewall::NO_UDP] {
        let mut party = closed(|_| {});
        party.join(Nat::RANDOM);
        for (router, machine, ip) in [
            (party.host_router, party.host.address, [198, 51, 100, 2]),
            (party.guests[0].router, party.guests[0].node.address, [203, 0, 113, 99]),
        ] {
            party.world.set_firewall(machine, firewall);
            party.chat(ms(3000));
            party.world.restart_router(router, ip.into());
            party.chat(ms(12_000));
        }
        // A stream takes longer to be given up.
        if firewall.drops_udp_in {
            party.check_chat_after_silence()
        } else {
            party.check_chat()
        }
        assert_eq!(news(&party.host), [RelayOpened, Connected]);
    }
}

#[test]
fn a_host_at_a_new_address_offers_that_one() {
    let mut party = closed(|setup| setup.game = direct());
    party.world.restart_router(party.host_router, [198, 51, 100, 2].into());
    party.run(ms(3000));
    party.join(Nat::HOME);
    party.chat(ms(2000));
    assert_eq!(party.guests[0].route().pop(), Some(Carrier::Udp));
}

#[test]
fn play_goes_on_after_an_outage_of_five_seconds() {
    for victim in 0..3 {
        let mut party = closed(|_| {});
        party.join(Nat::HOME);
        let victim = [&party.host, &party.relay, &party.guests[0].node][victim].address;
        party.world.set_firewall(victim, UNPLUGGED);
        party.chat(ms(5000));
        party.world.set_firewall(victim, Firewall::default());
        party.chat(ms(8000));
        party.check_chat_after_silence();
        assert_eq!(news(&party.host), [RelayOpened, Connected]);
    }
}

#[test]
fn the_code_outlasts_long_outages_with_no_fresh_token() {
    for seconds in [30, 300] {
        let mut party = closed(|_| {});
        let code = party.code();
        // Past the first ticket's life.
        party.world.advance(ms(1_000_000));
        party.world.set_firewall(party.host.address, UNPLUGGED);
        party.world.advance(ms(seconds * 1000));
        party.world.set_firewall(party.host.address, Firewall::default());
        party.run_until(ms(10_000), |party| party.host.count(RelayOpened) == 2);
        assert_eq!(news(&party.host), [RelayOpened, RelayLost, RelayOpened]);
        assert_eq!((party.host.seen[1].event.tag, party.code()), (1, code));
        party.join(Nat::HOME);
    }
}

#[test]
fn a_host_gives_up_once_its_ticket_is_too_old() {
    let mut party = closed(|_| {});
    party.world.set_firewall(party.host.address, UNPLUGGED);
    party.world.advance(ms(16 * 60_000));
    party.world.set_firewall(party.host.address, Firewall::default());
    party.run(ms(10_000));
    assert_eq!(party.host.reasons(), [Reason::RelayUnreachable, Reason::TokenRequired]);
    assert_eq!(party.relay.relay_stats().unwrap().rooms, 0);
}

#[test]
fn play_goes_on_through_a_restart_of_the_relay() {
    for (seed, downtime) in (0..6).zip([0, 1000, 3000].into_iter().cycle()) {
        let mut party = closed(|setup| setup.seed = seed);
        let code = party.code();
        party.join(Nat::HOME);
        party.join(Nat::RANDOM);
        party.chat(ms(1000));
        if seed % 2 == 0 {
            party.world.close(&party.relay);
            party.chat(ms(300));
        }
        party.kill_relay();
        party.chat(ms(downtime));
        party.replace_relay();
        party.chat(ms(12_000));
        party.check_chat_after_silence();
        assert_eq!((party.host.count(RelayOpened), party.code()), (2, code));
    }
}

#[test]
fn a_draining_relay_serves_its_games_to_the_end_and_hosts_move_to_the_next() {
    let mut party = closed(|_| {});
    let code = party.code();
    party.join(Nat::HOME);
    party.relay.refuse_new_rooms().unwrap();
    party.chat(ms(3000));
    party.check_chat();
    party.world.close(&party.guests[0].node);
    party.run(ms(10_000));
    assert_eq!(party.relay.stats().unwrap().peers, 0);
    party.replace_relay();
    party.run_until(ms(6000), |party| party.host.count(RelayOpened) == 2);
    assert_eq!(party.code(), code);
}

#[test]
fn registering_again_keeps_the_code_and_the_guests() {
    for (player, is_draining) in [(1, false), (2, false), (1, true)] {
        let mut party = closed(|_| {});
        let code = party.code();
        party.join(Nat::HOME);
        if is_draining {
            party.relay.refuse_new_rooms().unwrap();
        }
        let token = token(&mut party, player);
        party.host.listen_on_relay(&relay_address(), 0, Some(&token)).unwrap();
        // The relay has taken that one, and its answer is on its way.
        party.run(ms(60));
        party.register(None);
        party.chat(ms(35_000));
        party.check_chat();
        assert_eq!((party.code(), party.relay.relay_stats().unwrap().rooms), (code, 1));
        assert_eq!(party.relay.count(Connected), 3, "the guest has kept its circuit");
    }
}

#[test]
fn a_host_whose_player_hosts_elsewhere_gives_up() {
    let mut party = closed(|_| {});
    let (other, token) = (party.add_guest_behind(Nat::HOME), token(&mut party, 1));
    party.guests[other].node.listen_on_relay(&relay_address(), 0, Some(&token)).unwrap();
    party.run(ms(10_000));
    assert_eq!(party.host.reasons(), [Reason::Replaced]);
    assert_eq!(news(&party.guests[other].node), [RelayOpened]);
    assert_eq!(party.relay.relay_stats().unwrap().rooms, 1);
}

#[test]
fn a_ticket_remembers_whether_a_token_earned_it() {
    for has_token in [true, false] {
        let mut party = Party::unregistered(with(|setup: &mut Setup| {
            setup.relay.token_key = Some(SecretKey::from_bytes([9; 32]))
        }));
        let token = has_token.then(|| token(&mut party, 1));
        party.register(token.as_deref());
        party.setup.limits.is_open = false;
        party.replace_relay();
        party.run(ms(15_000));
        assert_eq!(party.host.count(RelayOpened) == 2, has_token);
        assert_eq!(party.host.reasons().contains(&Reason::TokenRequired), !has_token);
    }
}

#[test]
fn a_host_whose_address_has_filled_meanwhile_waits_for_its_turn() {
    let mut party = Party::new(|setup| setup.limits.max_rooms_per_address = 1);
    let (code, housemate) = (party.code(), party.add_guest(Default::default(), party.host_router));
    party.world.set_firewall(party.host.address, UNPLUGGED);
    party.run(ms(80_000));
    party.guests[housemate].node.listen_on_relay(&relay_address(), 0, None).unwrap();
    party.run(ms(1000));
    party.world.set_firewall(party.host.address, Firewall::default());
    party.run(ms(20_000));
    assert_eq!(party.host.count(RelayOpened), 1);
    party.world.close(&party.guests[housemate].node);
    party.run_until(ms(6000), |party| party.host.count(RelayOpened) == 2);
    assert_eq!(party.code(), code);
}

#[test]
fn many_games_behind_one_router_outlast_a_restart_of_the_relay() {
    let mut party = Party::new(|_| {});
    let school = party.add_router(Nat::HOME);
    let mut players = Vec::new();
    for _ in 0..14 {
        let (host, guest) = (party.add_guest_behind(Nat::HOME), party.add_guest(direct(), school));
        party.guests[host].node.listen_on_relay(&relay_address(), 0, None).unwrap();
        party.run(ms(400));
        assert_eq!(party.try_code(guest, &party.guests[host].last_words()), None);
        players.push(guest);
    }
    party.run(ms(400));
    party.world.close(&party.relay);
    party.run(ms(2000));
    party.replace_relay();
    party.run(ms(15_000));
    assert!(players.into_iter().all(|guest| party.guests[guest].node.reasons().is_empty()));
}
