//! A server's TCP port, beside its UDP port.

use std::io::ErrorKind;
use std::net::UdpSocket;

use hawser::testing::{Call, Faults};
use hawser::{Carrier, CarrierChoice, Error, EventKind, Message};

use super::{Game, LOOPBACK, carrier_of, choosing, tcp_listener};
use crate::support::*;

/// Has `server` listen on a port whose number `take` holds. Other tests may have that number's twin.
fn listen_beside<T>(server: &Node, take: impl Fn() -> (T, u16)) -> (T, u16) {
    let mut draws = std::iter::repeat_with(take).take(20);
    draws.find(|&(_, port)| server.listen(LOOPBACK, port).is_ok()).unwrap()
}

#[test]
fn port_zero_gives_one_number_for_both_carriers_and_both_families() {
    let (mut server, port) = Node::listening(choosing(CarrierChoice::Auto), "");
    let mut clients = Vec::new();
    for host in [LOOPBACK, "::1"] {
        for (choice, carrier) in
            [(CarrierChoice::Udp, Carrier::Udp), (CarrierChoice::WebSocket, Carrier::WebSocket)]
        {
            let mut client = Node::new(choosing(choice));
            let (peer, back) = greet(&mut client, &mut server, host, port);
            assert_eq!([carrier_of(&client, peer), carrier_of(&server, back)], [carrier; 2]);
            assert_eq!(server.peer_info(back).unwrap().address.unwrap().ip().to_string(), host);
            clients.push(client);
        }
    }
}

#[test]
fn a_default_client_reaches_a_server_that_has_only_websockets() {
    let mut server = Node::new(choosing(CarrierChoice::WebSocket));
    let (deaf, port) = listen_beside(&server, || {
        let socket = UdpSocket::bind((LOOPBACK, 0)).unwrap();
        let port = socket.local_addr().unwrap().port();
        (socket, port)
    });
    let mut client = Node::new(choosing(CarrierChoice::Auto));
    let (peer, _) = greet(&mut client, &mut server, LOOPBACK, port);
    assert_eq!(carrier_of(&client, peer), Carrier::WebSocket);
    deaf.set_nonblocking(true).unwrap();
    assert!(deaf.recv(&mut [0; 2048]).is_ok(), "UDP was not tried first");
}

#[test]
fn a_server_whose_tcp_port_is_taken_says_so_and_goes_on_with_udp() {
    let mut server = Node::new(choosing(CarrierChoice::Auto));
    let (squatter, port) = listen_beside(&server, || tcp_listener(LOOPBACK));
    let text = String::from_utf8(server.expect(EventKind::UdpOnly).1).unwrap();
    assert!(text.contains(&format!("TCP port {port}")), "{text}");
    let mut client = Node::new(choosing(CarrierChoice::Auto));
    let (peer, _) = greet(&mut client, &mut server, LOOPBACK, port);
    assert_eq!(carrier_of(&client, peer), Carrier::Udp);

    let mut dead = hawser::LinkConfig::default();
    dead.loss = 1.0;
    client.set_link(Some(dead)).unwrap();
    client.expect(EventKind::Unavailable);
    squatter.set_nonblocking(true).unwrap();
    assert!(squatter.accept().is_err(), "the client dialled another program");

    let result = Node::new(choosing(CarrierChoice::WebSocket)).listen(LOOPBACK, port);
    assert!(matches!(result, Err(Error::Io { cause, .. }) if cause.kind() == ErrorKind::AddrInUse));
}

#[test]
fn a_server_that_has_only_udp_leaves_the_tcp_port_free() {
    let mut server = Node::new(choosing(CarrierChoice::Udp));
    let (_squatter, port) = listen_beside(&server, || tcp_listener(LOOPBACK));
    // `UdpOnly` would come first.
    greet(&mut Node::new(choosing(CarrierChoice::Udp)), &mut server, LOOPBACK, port);
}

#[test]
fn a_listener_that_the_system_reclaims_is_replaced_on_its_port() {
    let mut game = Game::new(|_| {});
    let faults = Faults::of(&game.server);
    let opened = faults.count(Call::Open);
    faults.reclaim_sockets();
    wait_until(|| faults.count(Call::Open) >= opened + 2);
    // The new sockets are in place once the turn that made them is over.
    game.server.stats().unwrap();
    let _newcomers = [CarrierChoice::WebSocket, CarrierChoice::Udp].map(|choice| {
        let mut newcomer = Node::new(choosing(choice));
        let (peer, _) = greet(&mut newcomer, &mut game.server, LOOPBACK, game.port);
        echo(&mut newcomer, &mut game.server, &Message::to(peer));
        newcomer
    });
    game.play();
}
