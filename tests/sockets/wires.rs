//! Every wire behind the same calls, on real sockets.

mod pushed_frames;
mod web_socket;

use hawser::Delivery::{ReliableOrdered, ReliableUnordered, Unreliable, UnreliableSequenced};
use hawser::WireKind::{AckUdp, CommandTcp, CommandUdp, Datagram, Native};
use hawser::{
    Config, ConnectOptions, Error, EventKind, LinkConfig, Message, Reason, SecretKey, WireKind,
};

use crate::support::*;

const WIRES: [WireKind; 5] = [Native, AckUdp, CommandTcp, CommandUdp, Datagram];

#[test]
fn every_wire_works_on_both_families_by_name_and_without_a_thread() {
    for wire in WIRES {
        for (listen, dial) in
            [("127.0.0.1", "127.0.0.1"), ("::1", "::1"), ("127.0.0.1", "localhost")]
        {
            for threadless in [false, true] {
                let (mut server, port) = Node::listening(patient(wire), listen);
                let mut config = patient(wire);
                config.threadless = threadless;
                let mut client = Node::new(config);
                let (peer, _) = greet(&mut client, &mut server, dial, port);
                let stats = client.peer_stats(peer).unwrap();
                assert_eq!(
                    (stats.peers, stats.messages_sent, stats.messages_received),
                    (1, 1, 1),
                    "{wire}"
                );
                client.disconnect(peer).unwrap();
                assert_eq!(client.expect(EventKind::Disconnected).0.reason, Some(Reason::Closed));
            }
        }
    }
}

#[test]
fn every_wire_carries_its_largest_message_and_refuses_a_byte_more() {
    for (wire, largest) in
        [(AckUdp, 1010), (CommandTcp, 65_525), (CommandUdp, 65_499), (Datagram, 512)]
    {
        let (mut server, port) = Node::listening(patient(wire), "127.0.0.1");
        let mut client = Node::new(patient(wire));
        let message = Message::to(greet(&mut client, &mut server, "127.0.0.1", port).0);
        let too_large = client.send(&message, &vec![7; largest + 1]);
        assert!(matches!(too_large, Err(Error::TooLarge { limit, .. }) if limit == largest));
        client.send(&message, &vec![7; largest]).unwrap();
        assert_eq!(server.expect(EventKind::Message).1, vec![7; largest]);
    }
}

#[test]
fn a_promise_that_a_wire_cannot_keep_is_unsupported() {
    let modes = [ReliableOrdered, ReliableUnordered, Unreliable, UnreliableSequenced];
    for (wire, supported, has_receipts) in [
        (AckUdp, [false, true, true, false], true),
        (CommandTcp, [true; 4], false),
        (CommandUdp, [false, false, true, false], false),
        (Datagram, [false, false, true, false], false),
    ] {
        let (client, port) =
            (Node::new(patient(wire)), Node::listening(patient(wire), "127.0.0.1"));
        let message = Message::to(client.connect("127.0.0.1", port.1).unwrap());
        let works = |result: Result<(), Error>| {
            result.inspect_err(|error| assert!(matches!(error, Error::Unsupported(_)))).is_ok()
        };
        assert_eq!(modes.map(|mode| works(client.send(&message.delivery(mode), b"x"))), supported);
        assert_eq!(works(client.send(&message.receipt(1), b"x")), has_receipts);
        assert_eq!(works(client.set_link(Some(LinkConfig::default()))), wire != CommandTcp);

        let mut pinned = ConnectOptions::default();
        pinned.server_key = Some(client.public_key());
        assert!(!works(client.connect_with("127.0.0.1", port.1, pinned).map(drop)));
        let mut guarded = Config::new(wire);
        guarded.token_key = Some(SecretKey::from_bytes([1; 32]));
        assert!(!works(hawser::Endpoint::new(guarded).map(drop)));
    }
}

#[test]
fn a_closed_port_makes_a_datagram_server_unavailable_until_it_answers() {
    let server = std::net::UdpSocket::bind("127.0.0.1:0").unwrap();
    let address = server.local_addr().unwrap();
    // While it is connected to itself, the system answers everyone else as if the port were closed.
    server.connect(address).unwrap();
    let mut config = Config::new(Datagram);
    let brief = std::time::Duration::from_millis(20);
    (config.ping.interval, config.ping.timeout) = (Some(brief), brief);
    let (mut client, port) = Node::listening(config, "127.0.0.1");
    client.connect("127.0.0.1", address.port()).unwrap();
    client.expect(EventKind::Connected);
    client.expect(EventKind::Unavailable);
    server.connect(("127.0.0.1", port)).unwrap();
    server.send(&[0]).unwrap();
    client.expect(EventKind::Available);
}

#[test]
fn a_socket_that_was_opened_to_connect_out_admits_nobody() {
    for wire in [Native, Datagram] {
        let (mut hub, _) = Node::listening(patient(wire), "::1");
        let (mut other, port) = Node::listening(patient(wire), "127.0.0.1");
        let (_, peer) = greet(&mut hub, &mut other, "127.0.0.1", port);
        let intruder = Node::new(patient(wire));
        let outgoing_port = other.peer_info(peer).unwrap().address.unwrap().port();
        intruder
            .send(&Message::to(intruder.connect("127.0.0.1", outgoing_port).unwrap()), b"let me in")
            .unwrap();
        while hub.stats().unwrap().dropped_unknown_peer == 0 {
            assert_eq!(hub.stats().unwrap().peers, 1);
            std::thread::yield_now();
        }
    }
}
