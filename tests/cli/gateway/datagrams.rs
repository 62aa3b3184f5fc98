//! A UDP server.

use std::net::UdpSocket;

use hawser::gateway::UDP_PAYLOAD;
use hawser::{Delivery, EventKind, Reason};

use super::support::{PLAIN, Player, noise, receive, udp_site};

#[test]
fn each_message_is_one_datagram_and_each_player_has_a_port() {
    let (server, gateway) = udp_site(&[]);
    let mut players = [UDP_PAYLOAD, PLAIN].map(|payload| Player::join(&gateway, payload));
    for size in [0, 1, 1200, 9000] {
        let ports = players.each_mut().map(|player| {
            player.send(&noise(size));
            let (datagram, from) = receive(&server);
            assert_eq!(datagram, noise(size));
            server.send_to(&datagram, from).unwrap();
            let (event, reply) = player.client.expect(EventKind::Message);
            assert_eq!((event.delivery, reply), (Delivery::Unreliable, datagram));
            from.port()
        });
        assert_ne!(ports[0], ports[1]);
    }
    drop(players);
    gateway.metrics_with("hawser_open_connections 0");
}

#[test]
fn only_the_server_can_answer() {
    let (server, gateway) = udp_site(&[]);
    let mut player = Player::join(&gateway, UDP_PAYLOAD);
    player.send(b"hello");
    let (_, from) = receive(&server);
    UdpSocket::bind("127.0.0.1:0").unwrap().send_to(b"stranger", from).unwrap();
    server.send_to(b"server", from).unwrap();
    assert_eq!(player.client.expect(EventKind::Message).1, b"server");
}

#[test]
fn a_message_too_large_for_a_datagram_is_dropped_and_counted() {
    let (server, gateway) = udp_site(&[]);
    let player = Player::join(&gateway, UDP_PAYLOAD);
    player.send(&noise(70_000));
    player.send(b"next");
    assert_eq!(receive(&server).0, b"next");
    gateway.metrics_with("hawser_datagrams_dropped_total 1");
}

#[test]
fn a_closed_port_ends_the_connection_as_refused() {
    let (server, gateway) = udp_site(&[]);
    let mut player = Player::join(&gateway, UDP_PAYLOAD);
    // It keeps the port from other tests, and takes nothing from the gateway.
    server.connect(server.local_addr().unwrap()).unwrap();
    player.send(b"anyone?");
    assert_eq!(player.expect_end().0.tag, Reason::Refused as u32);
}
