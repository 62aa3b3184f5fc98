//! What can go wrong in the middle of a move from one carrier to another.

use super::*;

#[test]
fn a_stream_that_is_stranded_as_it_wins_is_replaced() {
    for moves_at in (200..1000).step_by(40) {
        let mut pair = Pair::connected(link(40, 0.0));
        let mut talk = Talk::new(&pair, [true; 2]);
        talk.run(&mut pair, ms(500));
        pair.world.set_firewall(pair.client.address, Firewall::NO_UDP);
        talk.run(&mut pair, ms(moves_at));
        pair.world.move_to(pair.client.address, stranger(0));
        talk.check_all_arrived(&mut pair);
    }
}

#[test]
fn a_replacement_that_is_stranded_is_replaced_in_turn() {
    for moves_at in (0..400).step_by(32) {
        let mut pair = on_a_stream(link(100, 0.0));
        let mut talk = Talk::new(&pair, [true; 2]);
        talk.run(&mut pair, ms(500));
        pair.world.reset_streams();
        talk.run(&mut pair, ms(moves_at));
        pair.world.move_to(pair.client.address, stranger(0));
        talk.check_all_arrived(&mut pair);
    }
}

#[test]
fn a_path_that_drops_only_large_packets_is_kept() {
    for (rtt, jitter) in [(200, 20), (300, 0), (300, 20)] {
        let mut slow = link(rtt, 0.0);
        slow.jitter = ms(jitter);
        let mut pair = Pair::connected(slow);
        pair.world.set_largest_datagram(pair.client.address, 900);
        for tag in 0..1000 {
            pair.client.send(&pair.message(tag), &[0; 1000]).unwrap();
            pair.server.send(&pair.message(tag), &[0; 20]).unwrap();
            pair.run(ms(16));
            assert_eq!(carriers(&pair), [Carrier::Udp; 2], "{rtt} {jitter}");
        }
    }
}

#[test]
fn the_return_to_udp_loses_no_unreliable_message() {
    let mut pair = on_a_stream(link(200, 0.0));
    pair.world.set_firewall(pair.client.address, Firewall::default());
    for tag in 0..400 {
        pair.server.send(&pair.message(tag).delivery(Delivery::Unreliable), b"state").unwrap();
        pair.run(ms(16));
    }
    pair.run(ms(500));
    assert_eq!((carriers(&pair), pair.client.tags().len()), ([Carrier::Udp; 2], 400));
}

#[test]
fn a_goodbye_that_crosses_the_return_to_udp_arrives() {
    let mut pair = on_a_stream(link(100, 0.0));
    pair.world.set_firewall(pair.client.address, Firewall::default());
    pair.run_until(ms(6000), |pair| carriers(pair)[0] == Carrier::Udp);
    pair.server.disconnect(pair.peer).unwrap();
    pair.run_until(ms(200), |pair| pair.client.reasons() == [Reason::ClosedByPeer]);
}

#[test]
fn loss_on_the_stream_does_not_undo_the_hold_down() {
    let mut pair = on_a_stream(link(40, 0.0));
    pair.set_link(link(40, 0.02));
    let (mut returns, mut was_on_udp) = (0, false);
    for tag in 0..4000 {
        let is_on_udp = carriers(&pair) == [Carrier::Udp; 2];
        returns += usize::from(is_on_udp && !was_on_udp);
        was_on_udp = is_on_udp;
        let firewall = if is_on_udp { Firewall::NO_UDP } else { Firewall::default() };
        pair.world.set_firewall(pair.client.address, firewall);
        pair.client.send(&pair.message(tag), b"input").unwrap();
        pair.run(ms(16));
    }
    assert!((3..=7).contains(&returns), "{returns}");
}

#[test]
fn a_handshake_by_stream_proves_no_udp_address() {
    for moves_at in (80..160).step_by(10) {
        let client = choosing(CarrierChoice::WebSocket);
        let mut pair = Pair::dialling(client, Config::default(), link(40, 0.0));
        pair.world.capture();
        pair.run(ms(moves_at));
        pair.world.move_to(pair.client.address, stranger(0));
        connect(&mut pair, ms(4000));
        assert!(pair.world.capture().is_empty());
    }
}

#[test]
fn a_client_reconnects_by_stream_and_later_returns_to_udp() {
    let keyed = || with(|it: &mut Config| it.secret_key = Some(SecretKey::from_bytes([1; 32])));
    let client = with(|config: &mut Config| config.reconnect.attempts = 20);
    let mut pair = behind(Firewall::NO_UDP, client, keyed(), link(40, 0.0));
    connect(&mut pair, ms(2000));
    pair.world.sabotage(pair.server.address);
    pair.run(ms(1500));
    let mut next = Node::server(&mut pair.world, keyed());
    pair.world.move_to(next.address, pair.server.address);
    run(&pair.world, &mut [&mut pair.client, &mut next], ms(6000));
    assert_eq!((next.count(EventKind::Connected), pair.world.streams().1), (1, 2));
    pair.world.set_firewall(pair.client.address, Firewall::default());
    run(&pair.world, &mut [&mut pair.client, &mut next], ms(6000));
    let carrier = pair.client.peer_info(pair.peer).unwrap().carrier;
    assert_eq!((carrier, pair.world.streams().1), (Carrier::Udp, 0));
}

#[test]
fn a_closing_endpoint_stays_to_resend_a_goodbye_that_the_stream_has_lost() {
    let patient = with(|config: &mut Config| config.linger = ms(900));
    let mut pair = behind(Firewall::NO_UDP, Config::default(), patient, link(40, 0.0));
    connect(&mut pair, ms(1000));
    pair.set_link(link(40, 1.0));
    pair.world.close(&pair.server);
    pair.run(ms(30));
    assert_eq!(pair.world.streams().1, 2, "the stream was dropped with the goodbye unconfirmed");
    pair.set_link(link(40, 0.0));
    pair.run_until(ms(900), |pair| pair.client.reasons() == [Reason::PeerShutDown]);
}
