//! A command client over TCP, facing plain sockets.

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::time::Duration;

use hawser::{Config, EventKind, Message, PeerId, Reason, WireKind};
use socket2::{Domain, Socket, Type};

use crate::support::*;

/// A port that is ours, and refuses connections until it is told to listen.
fn closed_port() -> (Socket, SocketAddr) {
    let socket = Socket::new(Domain::IPV4, Type::STREAM, None).unwrap();
    socket.bind(&SocketAddr::from(([127, 0, 0, 1], 0)).into()).unwrap();
    let address = socket.local_addr().unwrap().as_socket().unwrap();
    (socket, address)
}

fn client(address: SocketAddr, edit: impl FnOnce(&mut Config)) -> (Node, PeerId) {
    let mut config = patient(WireKind::CommandTcp);
    (config.reconnect.delay, config.reconnect.max_delay) = (Duration::from_millis(2), PATIENCE);
    edit(&mut config);
    let client = Node::new(config);
    let peer = client.connect("127.0.0.1", address.port()).unwrap();
    (client, peer)
}

#[test]
fn a_refusal_is_final_once_the_attempts_are_spent() {
    let (_port, address) = closed_port();
    for attempts in [0, 3] {
        let (mut client, _) = client(address, |config| config.reconnect.attempts = attempts);
        assert_eq!(client.expect(EventKind::Disconnected).0.reason, Some(Reason::Refused));
    }
}

/// Linux leaves a connect unanswered when the listener's queue is full.
#[cfg(target_os = "linux")]
#[test]
fn a_connect_that_gets_no_answer_times_out() {
    let (port, address) = closed_port();
    port.listen(0).unwrap();
    let _queued = TcpStream::connect(address).unwrap();
    let (mut client, _) =
        client(address, |config| config.connect_timeout = Duration::from_millis(100));
    assert_eq!(client.expect(EventKind::Disconnected).0.reason, Some(Reason::NoAnswer));
}

#[test]
fn a_client_waits_for_its_server_and_comes_back_after_a_reset() {
    let (port, address) = closed_port();
    let (mut client, peer) = client(address, |config| config.reconnect.attempts = 30);
    client.send(&Message::to(peer), b"early").unwrap();
    std::thread::sleep(Duration::from_millis(20));
    port.listen(8).unwrap();
    let listener = TcpListener::from(port);

    let (mut stream, _) = listener.accept().unwrap();
    client.expect(EventKind::Connected);
    stream.read_exact(&mut [0; 15]).unwrap();
    stream.write_all(&command(1, b"half a packet")[..12]).unwrap();
    reset(stream);
    assert_eq!(client.expect(EventKind::Unavailable).0.reason, Some(Reason::Reset));

    client.send(&Message::to(peer), b"meanwhile").unwrap();
    let (mut stream, _) = listener.accept().unwrap();
    assert_eq!(client.expect(EventKind::Available).0.peer, peer);
    stream.write_all(&command(2, b"whole")).unwrap();
    assert_eq!(client.expect(EventKind::Message).1, b"whole");
    drop(client);
    let mut all = Vec::new();
    stream.read_to_end(&mut all).unwrap();
    assert_eq!(all, command(0, b"meanwhile"));
}

#[test]
fn what_a_lost_stream_had_not_taken_goes_out_whole_on_the_next() {
    const COUNT: u16 = 800;
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (mut client, peer) = client(listener.local_addr().unwrap(), |config| {
        (config.reconnect.attempts, config.send_queue_size) = (1, 64 << 20)
    });
    let (stream, _) = listener.accept().unwrap();
    client.expect(EventKind::Connected);
    // Far more than the system's buffers hold.
    let body = vec![7; 50_000];
    (0..COUNT).for_each(|id| client.send(&Message::to(peer).labels(0, id, 0), &body).unwrap());
    wait_until(|| client.peer_stats(peer).unwrap().messages_sent == COUNT.into());
    reset(stream);
    assert!(client.expect(EventKind::Unavailable).0.is_reconnect());

    let (mut stream, _) = listener.accept().unwrap();
    assert!(client.expect(EventKind::Available).0.is_reconnect());
    let mut packet = command(0, &body);
    stream.read_exact(&mut packet).unwrap();
    let first = u16::from_le_bytes([packet[4], packet[5]]);
    assert!(first > 0 && packet == command(first, &body));
    for id in first + 1..COUNT {
        stream.read_exact(&mut packet).unwrap();
        assert!(packet == command(id, &body));
    }
    let stats = client.peer_stats(peer).unwrap();
    assert_eq!((stats.messages_sent, stats.packets_sent), (COUNT.into(), COUNT.into()));
}

#[test]
fn a_server_that_accepts_and_hangs_up_uses_up_the_attempts() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (mut client, _) =
        client(listener.local_addr().unwrap(), |config| config.reconnect.attempts = 1);
    (0..2).for_each(|_| drop(listener.accept().unwrap()));
    for kind in [EventKind::Connected, EventKind::Unavailable, EventKind::Available] {
        client.expect(kind);
    }
    assert_eq!(client.expect(EventKind::Disconnected).0.reason, Some(Reason::ClosedByPeer));
}

#[test]
fn a_failed_lookup_is_tried_again() {
    let mut config = patient(WireKind::CommandTcp);
    (config.reconnect.attempts, config.reconnect.delay) = (2, Duration::from_millis(40));
    let (mut client, start) = (Node::new(config), std::time::Instant::now());
    // The resolver rejects a label this long without asking anyone.
    client.connect(&"x".repeat(70), 7777).unwrap();
    assert_eq!(client.expect(EventKind::Disconnected).0.reason, Some(Reason::NameNotResolved));
    assert!(start.elapsed() >= Duration::from_millis(30 + 60), "it gave up without backing off");
}
