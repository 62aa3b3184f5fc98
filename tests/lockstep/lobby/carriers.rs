//! What carries a visit, how long it takes, and what can be read on its way.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::thread;
use std::time::Instant;

use hawser::lockstep::LobbyAction::{Create, Rejoin};
use hawser::lockstep::{LobbyReply, LobbyRequest};
use hawser::testing::Firewall;
use hawser::{Carrier, CarrierChoice, Endpoint, EventKind, Events};

use super::venue::{NO_SECRET, Venue};
use crate::support::*;

const NAME: &str = "the secret harbour";
/// A token's first bytes are its format and the server's public key.
const SEALED: std::ops::RangeFrom<usize> = 36..;

#[test]
fn a_visit_prefers_the_websocket_and_takes_a_few_round_trips() {
    const RTT: u64 = 40;
    let open = Firewall::default();
    let no_tcp = Firewall { drops_tcp: true, ..open };
    for (host_has, choice, firewall, carrier, most) in [
        (CarrierChoice::Auto, CarrierChoice::Auto, open, Carrier::WebSocket, 5 * RTT),
        (CarrierChoice::Auto, CarrierChoice::Auto, Firewall::NO_UDP, Carrier::WebSocket, 5 * RTT),
        (CarrierChoice::Auto, CarrierChoice::Udp, open, Carrier::Udp, 3 * RTT),
        (CarrierChoice::Udp, CarrierChoice::Auto, open, Carrier::Udp, 4 * RTT),
        (CarrierChoice::Auto, CarrierChoice::Auto, no_tcp, Carrier::Udp, 250 + 3 * RTT),
    ] {
        let mut venue = Venue::new(config(|config| config.carrier = host_has));
        let visitor = venue.visit(config(|config| config.carrier = choice));
        let world = &venue.arena.world;
        world.set_firewall(visitor.address, firewall);
        for to in [visitor.address, venue.arena.address] {
            world.set_link_to(to, link(1, RTT, 0.0));
        }
        visitor.send(&LobbyRequest::new(Create, "a").encode().unwrap());
        venue.reply(&visitor).unwrap();

        let (case, taken) = ((host_has, choice, firewall), venue.arena.world.elapsed());
        assert_eq!(visitor.endpoint.peer_info(visitor.lobby).unwrap().carrier, carrier, "{case:?}");
        assert!(taken <= ms(most + 10), "{case:?}: {taken:?}");
        venue.arena.world.close(&visitor.endpoint);
        venue.arena.run_in_steps(ms(2000), ms(100));
        assert_eq!(venue.arena.world.streams().1, 0, "{case:?}");
    }
}

#[test]
fn a_player_without_udp_gets_from_the_lobby_into_a_match() {
    let mut venue = Venue::new(config(|_| {}));
    venue.arena.world.set_firewall(venue.arena.address, Firewall::NO_UDP);
    let invitation = venue.ask(Create, "a", NO_SECRET).unwrap();
    let player = venue.enter(&invitation);
    venue.arena.host.endpoint.start_match(invitation.room).unwrap();
    venue.arena.run_until(ms(1000), |arena| arena.clients[player].frames.len() > 3);
}

#[track_caller]
fn assert_hidden(traffic: &[u8], secrets: &[&[u8]]) {
    assert!(traffic.len() > secrets.concat().len());
    for piece in secrets.iter().flat_map(|secret| secret.windows(8)) {
        assert!(!traffic.windows(8).any(|seen| seen == piece));
    }
}

#[test]
fn no_token_seat_secret_or_room_name_can_be_read_on_udp() {
    let mut venue = Venue::new(config(|config| config.carrier = CarrierChoice::Udp));
    venue.arena.world.capture();
    let first = venue.ask(Create, NAME, NO_SECRET).unwrap();
    let again = venue.ask(Rejoin, NAME, first.secret).unwrap();
    venue.enter(&again);

    let traffic: Vec<_> = venue.arena.world.capture().into_iter().flat_map(|it| it.bytes).collect();
    assert_hidden(
        &traffic,
        &[NAME.as_bytes(), &first.secret, &first.token[SEALED], &again.token[SEALED]],
    );
}

/// Passes on one direction of a stream, and returns all that it saw.
fn tap(mut from: &TcpStream, mut to: &TcpStream) -> Vec<u8> {
    let (mut seen, mut buffer) = (Vec::new(), [0; 4096]);
    while let Ok(count @ 1..) = from.read(&mut buffer) {
        seen.extend(&buffer[..count]);
        _ = to.write_all(&buffer[..count]);
    }
    _ = to.shutdown(Shutdown::Write);
    seen
}

/// The payloads of a client's frames, whose masks are no secret.
fn unmask(stream: &[u8]) -> Vec<u8> {
    let head = stream.windows(4).position(|it| it == b"\r\n\r\n").unwrap();
    let (mut rest, mut payloads) = (&stream[head + 4..], Vec::new());
    while !rest.is_empty() {
        let (length, start) = match rest[1] & 127 {
            126 => (usize::from(u16::from_be_bytes([rest[2], rest[3]])), 8),
            short => (usize::from(short), 6),
        };
        let mask = rest[start - 4..start].iter().cycle();
        payloads.extend(rest[start..][..length].iter().zip(mask).map(|(byte, mask)| byte ^ mask));
        rest = &rest[start + length..];
    }
    payloads
}

#[test]
fn no_token_seat_secret_or_room_name_can_be_read_on_the_websocket() {
    const PATIENCE: u64 = 60_000;
    let host = Endpoint::new(config(|_| {})).unwrap();
    host.listen("127.0.0.1", 0).unwrap();
    let lobby = host.open_lobby("", 0, "", 0).unwrap();
    let proxy = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = proxy.local_addr().unwrap().port();
    let tapping = thread::spawn(move || {
        let (client, server) = (proxy.accept().unwrap().0, TcpStream::connect(lobby).unwrap());
        thread::scope(|scope| {
            let down = scope.spawn(|| tap(&server, &client));
            [unmask(&tap(&client, &server)), down.join().unwrap()].concat()
        })
    });

    let visitor = Endpoint::new(config(|config| {
        (config.carrier, config.connect_timeout) = (CarrierChoice::WebSocket, ms(PATIENCE))
    }));
    let visitor = visitor.unwrap();
    let peer = visitor.connect_to_lobby("127.0.0.1", port).unwrap();
    let ask = |action, secret| {
        let mut request = LobbyRequest::new(action, NAME);
        request.secret = secret;
        visitor.send(&LobbyRequest::message(peer, 0), &request.encode().unwrap()).unwrap();
        let (start, mut events) = (Instant::now(), Events::new());
        loop {
            assert!(start.elapsed() < ms(PATIENCE));
            visitor.wait(ms(100));
            visitor.poll(&mut events).unwrap();
            let reply = events.iter().find(|(event, _)| event.kind == EventKind::Message);
            match reply.map(|(_, data)| LobbyReply::parse(data).unwrap()) {
                Some(LobbyReply::Granted(invitation)) => return invitation,
                Some(LobbyReply::Refused(_, text)) => panic!("{text}"),
                None => {}
            }
        }
    };
    let first = ask(Create, NO_SECRET);
    let again = ask(Rejoin, first.secret);
    drop(visitor);

    let traffic = tapping.join().unwrap();
    assert_hidden(
        &traffic,
        &[NAME.as_bytes(), &first.secret, &first.token[SEALED], &again.token[SEALED]],
    );
}

#[test]
fn a_visitor_that_closes_without_lingering_frees_its_place_at_once() {
    for choice in [CarrierChoice::Udp, CarrierChoice::WebSocket] {
        let mut venue = Venue::new(config(|config| config.max_peers_per_address = 1));
        for name in ["a", "b", "c"] {
            let visitor =
                venue.visit(config(|config| (config.carrier, config.linger) = (choice, ms(0))));
            let elsewhere = ([203, 0, 113, 5], visitor.address.port()).into();
            venue.arena.world.move_to(visitor.address, elsewhere);
            visitor.send(&LobbyRequest::new(Create, name).encode().unwrap());
            venue.reply(&visitor).unwrap();
            visitor.endpoint.close();
            venue.arena.run(ms(1));
        }
    }
}
