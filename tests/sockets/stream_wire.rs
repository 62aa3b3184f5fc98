//! The stream wire in both roles, against a plain TCP socket.

use std::io::{ErrorKind, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};

use hawser::{
    ByteOrder, Config, Error, EventKind, Framing, LengthField, Message, PeerId, Reason, WireKind,
};

use crate::support::*;

/// More than the system's buffers hold.
const FLOOD_SIZE: usize = 24 << 20;

fn settings(framing: Framing) -> Config {
    let mut config = patient(WireKind::Stream);
    (config.framing, config.disconnect_timeout) = (framing, PATIENCE);
    config.send_queue_size = 2 * FLOOD_SIZE as u32;
    config
}

fn prefixed() -> Config {
    settings(Framing::LengthField(LengthField::new(4, ByteOrder::BigEndian)))
}

fn half_open() -> Config {
    let mut config = prefixed();
    config.half_open = true;
    config
}

/// Runs `test` on a client and on a server, each connected to a plain socket.
fn in_both_roles(config: &Config, test: impl Fn(Node, PeerId, TcpStream)) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let client = Node::new(config.clone());
    client.connect("127.0.0.1", listener.local_addr().unwrap().port()).unwrap();
    let accepted = listener.accept().unwrap().0;
    let (server, port) = Node::listening(config.clone(), "127.0.0.1");
    let dialled = TcpStream::connect(("127.0.0.1", port)).unwrap();
    for (mut node, socket) in [(client, accepted), (server, dialled)] {
        socket.set_read_timeout(Some(PATIENCE)).unwrap();
        let peer = node.expect(EventKind::Connected).0.peer;
        test(node, peer, socket);
    }
}

fn read_all(socket: &mut TcpStream) -> Vec<u8> {
    let mut bytes = Vec::new();
    socket.read_to_end(&mut bytes).unwrap();
    bytes
}

/// Queues a flood on a wire without framing, and returns its bytes.
fn flood(node: &Node, peer: PeerId) -> Vec<u8> {
    let bytes = Vec::from_iter(0..251).repeat(FLOOD_SIZE / 251);
    bytes.chunks(1 << 20).for_each(|chunk| node.send(&Message::to(peer), chunk).unwrap());
    bytes
}

#[track_caller]
fn expect_end(node: &mut Node, reason: Reason) -> String {
    let (event, text) = node.expect(EventKind::Disconnected);
    assert_eq!(event.reason, Some(reason));
    String::from_utf8(text).unwrap()
}

#[test]
fn frames_go_both_ways_and_the_peers_close_is_a_disconnect() {
    let lines = settings(Framing::Delimiter(b"\r\n".into()));
    for (config, frame) in [(prefixed(), &b"\0\0\0\x04ahoy"[..]), (lines, b"ahoy\r\n")] {
        in_both_roles(&config, |mut node, peer, mut socket| {
            node.send(&Message::to(peer), b"ahoy").unwrap();
            let mut read = vec![0; frame.len()];
            socket.read_exact(&mut read).unwrap();
            assert_eq!(read, frame);
            socket.write_all(&frame.repeat(2)).unwrap();
            drop(socket);
            (0..2).for_each(|_| assert_eq!(node.expect(EventKind::Message).1, b"ahoy"));
            expect_end(&mut node, Reason::ClosedByPeer);
        });
    }
}

#[test]
fn finishing_ends_our_side_and_keeps_theirs() {
    in_both_roles(&prefixed(), |mut node, peer, mut socket| {
        node.send(&Message::to(peer), b"q").unwrap();
        (0..2).for_each(|_| node.finish(peer).unwrap());
        assert!(matches!(node.send(&Message::to(peer), b"q"), Err(Error::UnknownPeer(_))));
        assert_eq!(read_all(&mut socket), b"\0\0\0\x01q");
        socket.write_all(b"\0\0\0\x01a").unwrap();
        assert_eq!(node.expect(EventKind::Message).1, b"a");
        drop(socket);
        expect_end(&mut node, Reason::ClosedByPeer);
    });
}

#[test]
fn a_half_open_peer_gets_its_answer() {
    in_both_roles(&half_open(), |mut node, peer, mut socket| {
        socket.write_all(b"\0\0\0\x01q").unwrap();
        socket.shutdown(Shutdown::Write).unwrap();
        assert_eq!(node.expect(EventKind::Message).1, b"q");
        node.expect(EventKind::PeerFinished);
        node.send(&Message::to(peer), b"a").unwrap();
        node.finish(peer).unwrap();
        assert_eq!(read_all(&mut socket), b"\0\0\0\x01a");
        expect_end(&mut node, Reason::ClosedByPeer);
    });
}

#[test]
fn a_half_open_peer_that_resets_is_noticed_without_a_send() {
    in_both_roles(&half_open(), |mut node, _, socket| {
        socket.shutdown(Shutdown::Write).unwrap();
        node.expect(EventKind::PeerFinished);
        reset(socket);
        expect_end(&mut node, Reason::Reset);
    });
}

#[test]
fn what_is_queued_is_written_whoever_ends_first() {
    for (finishes, disconnects) in [(false, false), (true, false), (false, true)] {
        in_both_roles(&settings(Framing::None), |mut node, peer, mut socket| {
            let bytes = flood(&node, peer);
            if finishes {
                node.finish(peer).unwrap();
            } else if disconnects {
                node.disconnect(peer).unwrap();
            }
            // This waits for the I/O thread's turn to end, and its next one starts with the calls above.
            node.stats().unwrap();
            socket.shutdown(Shutdown::Write).unwrap();
            assert!(read_all(&mut socket) == bytes);
            expect_end(&mut node, if disconnects { Reason::Closed } else { Reason::ClosedByPeer });
        });
    }
}

#[test]
fn a_stream_that_ends_inside_a_message_says_so() {
    for config in [prefixed(), half_open(), settings(Framing::Delimiter(b";".into()))] {
        in_both_roles(&config, |mut node, _, mut socket| {
            socket.write_all(b"\0\0\0\x04ah").unwrap();
            drop(socket);
            assert!(expect_end(&mut node, Reason::Reset).contains("ended inside a message"));
        });
    }
}

#[test]
fn a_length_that_is_too_large_closes_the_connection() {
    in_both_roles(&prefixed(), |mut node, _, mut socket| {
        socket.write_all(b"\0\0\0\x01a\xff\xff\xff\xff").unwrap();
        assert_eq!(node.expect(EventKind::Message).1, b"a");
        expect_end(&mut node, Reason::MessageTooLarge);
        assert_eq!(read_all(&mut socket), b"");
    });
}

#[test]
fn a_kick_resets() {
    in_both_roles(&prefixed(), |mut node, peer, mut socket| {
        node.kick(peer, 0, "").unwrap();
        expect_end(&mut node, Reason::Closed);
        assert_eq!(socket.read(&mut [0]).unwrap_err().kind(), ErrorKind::ConnectionReset);
    });
}

#[test]
fn drained_comes_when_the_peer_has_read() {
    in_both_roles(&settings(Framing::None), |mut node, peer, mut socket| {
        let mut bytes = flood(&node, peer);
        assert!(!node.watch_queue(peer, 0).unwrap());
        socket.read_exact(&mut bytes).unwrap();
        node.expect(EventKind::Drained);
    });
}

#[test]
fn many_peers_with_empty_messages_stay_within_the_memory_limit() {
    let (peers, lines) = (16, [b'\n'; 16 << 10]);
    let mut config = settings(Framing::Delimiter(b"\n".into()));
    // Without a thread, one turn finds all the bytes. As events they would take twice the limit.
    (config.threadless, config.memory_limit) = (true, 4 << 20);
    let (mut server, port) = Node::listening(config, "127.0.0.1");
    let sockets = Vec::from_iter((0..peers).map(|_| {
        let socket = TcpStream::connect(("127.0.0.1", port)).unwrap();
        server.expect(EventKind::Connected);
        socket
    }));
    sockets.iter().for_each(|mut socket| socket.write_all(&lines).unwrap());
    (0..peers * lines.len()).for_each(|_| _ = server.expect(EventKind::Message));
    assert_eq!(server.stats().unwrap().peers, peers as u32);
}
