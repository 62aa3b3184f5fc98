//! What is not a Hawser client costs only its own connection.

use std::io::Write;
use std::net::TcpStream;
use std::thread;
use std::time::Duration;

use hawser::testing::Faults;
use hawser::{CarrierChoice, Events};
use tungstenite::Message;
use tungstenite::protocol::frame::coding::CloseCode;

use super::{Game, LOOPBACK, REQUEST, choosing, dial, expect_end, has_ended, hello, status};
use super::{proxy, upgrade};
use crate::support::*;

const FINAL: u8 = 0x80;
const CONTINUATION: u8 = 0;
const TEXT: u8 = 1;
const BINARY: u8 = 2;
const PING: u8 = 9;

/// A client's frame of zeros, under a mask of zeros.
fn frame(first_byte: u8, size: u16) -> Vec<u8> {
    let length = match u8::try_from(size) {
        Ok(short @ ..126) => vec![0x80 | short],
        _ => [&[0x80 | 126], &size.to_be_bytes()[..]].concat(),
    };
    [vec![first_byte], length, vec![0; 4 + usize::from(size)]].concat()
}

#[test]
fn what_is_no_upgrade_gets_a_status_that_says_why() {
    let mut game = Game::new(|_| {});
    let changed = |from, to| format!("{}\r\n", REQUEST.replace(from, to)).into_bytes();
    for (request, expected) in [
        (b"\0\xff\x07 junk".to_vec(), 400),
        (b"\x16\x03\x01\x02\x00\x01\x00\x01\xfc\x03\x03".to_vec(), 400),
        (b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n".to_vec(), 400),
        (b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n".to_vec(), 426),
        (changed("GET", "POST"), 426),
        (changed("Version: 13", "Version: 8"), 426),
        (changed("Sec-WebSocket-Key", "Key"), 426),
        (format!("{REQUEST}Cookie: {}", "a".repeat(20_000)).into_bytes(), 431),
        (format!("{REQUEST}{}\r\n", "A: b\r\n".repeat(100)).into_bytes(), 431),
    ] {
        let stream = dial(game.port);
        assert_eq!(status(&stream, &request), expected, "{:.80}", request.escape_ascii());
        expect_end(&stream);
        game.play();
    }
}

#[test]
fn a_frame_that_breaks_the_rules_gets_a_close_code_that_says_why() {
    let mut game = Game::new(|_| {});
    let fragments = [frame(BINARY, 1000), frame(CONTINUATION, 1000).repeat(3)].concat();
    for (name, bytes, code) in [
        ("oversize", frame(FINAL | BINARY, 10_000), CloseCode::Size),
        ("vast", [&[FINAL | BINARY, 0xff, 0x7f][..], &[0xff; 11]].concat(), CloseCode::Size),
        ("oversize in fragments", fragments, CloseCode::Size),
        ("a long ping", frame(FINAL | PING, 126), CloseCode::Size),
        ("text", frame(FINAL | TEXT, 5), CloseCode::Unsupported),
        ("unmasked", vec![FINAL | BINARY, 1, 0], CloseCode::Protocol),
        ("compressed", frame(FINAL | 0x40 | BINARY, 5), CloseCode::Protocol),
        ("an unknown opcode", frame(FINAL | 3, 5), CloseCode::Protocol),
        ("an end without a start", frame(FINAL | CONTINUATION, 5), CloseCode::Protocol),
        ("two starts", frame(BINARY, 5).repeat(2), CloseCode::Protocol),
        ("a split ping", frame(PING, 5), CloseCode::Protocol),
    ] {
        let mut socket = upgrade(dial(game.port));
        socket.get_mut().write_all(&bytes).unwrap();
        let answer = socket.read().unwrap();
        assert!(matches!(&answer, Message::Close(Some(close)) if close.code == code), "{name}");
        expect_end(socket.get_ref());
        game.play();
    }
}

#[test]
fn pings_and_a_close_are_answered_and_junk_packets_are_not() {
    let mut game = Game::new(|_| {});
    let mut socket = upgrade(dial(game.port));
    for size in [0, 1, 30, 1200] {
        socket.send(Message::binary(vec![0; size])).unwrap();
        socket.send(Message::Ping(size.to_string().into())).unwrap();
        assert_eq!(socket.read().unwrap(), Message::Pong(size.to_string().into()));
    }
    socket.close(None).unwrap();
    assert!(socket.read().unwrap().is_close());
    expect_end(socket.get_ref());
    game.play();
}

#[test]
fn a_request_and_a_hello_may_come_a_byte_at_a_time() {
    let (_server, port) = Node::listening(choosing(CarrierChoice::WebSocket), LOOPBACK);
    let trickle = |mut stream: &TcpStream, bytes: &[u8]| {
        bytes.iter().for_each(|&byte| stream.write_all(&[byte]).unwrap())
    };
    let stream = dial(port);
    trickle(&stream, REQUEST.as_bytes());
    assert_eq!(status(&stream, b"\r\n"), 101);

    let role = tungstenite::protocol::Role::Client;
    let mut frames =
        tungstenite::WebSocket::from_raw_socket(std::io::Cursor::new(vec![]), role, None);
    proxy::split_around_a_ping(hello()).into_iter().for_each(|part| frames.send(part).unwrap());
    trickle(&stream, frames.get_ref().get_ref());
    let mut socket = tungstenite::WebSocket::from_raw_socket(stream, role, None);
    assert!(socket.read().unwrap().is_pong());
    assert!(socket.read().unwrap().is_binary());
}

#[test]
fn silence_a_trickle_and_pings_get_ten_seconds() {
    let (mut game, hello) = (Game::new(|_| {}), hello());
    let [silent, mut trickling] = [(); 2].map(|()| dial(game.port));
    let [mute, mut pinging, mut greeting] = [(); 3].map(|()| upgrade(dial(game.port)));
    for byte in REQUEST.bytes().take(4) {
        game.skip(1);
        trickling.write_all(&[byte]).unwrap();
        pinging.send(Message::Ping("alive".into())).unwrap();
        greeting.send(Message::Binary(hello.clone())).unwrap();
    }
    let streams = [&silent, &trickling, mute.get_ref(), pinging.get_ref(), greeting.get_ref()];
    assert_eq!(streams.map(has_ended), [false; 5]);
    game.skip(6);
    streams.into_iter().for_each(expect_end);
}

/// The server has no thread, so that all its memory is counted on this one. Nobody reads its answers.
#[test]
fn a_flood_takes_bounded_memory_and_is_cut_off() {
    const FLOOD_SIZE: usize = 4 << 20;
    // A batch of 256 KiB and one more stream's reads, in buffers that grow by doubling.
    const MOST_MEMORY: u64 = 2 << 20;
    let upgraded = format!("{REQUEST}\r\n").into_bytes();
    let mut config = choosing(CarrierChoice::WebSocket);
    config.threadless = true;
    for (name, start, piece) in [
        ("junk", vec![], vec![0xff]),
        ("a header", format!("{REQUEST}Cookie: ").into_bytes(), vec![b'a']),
        ("empty lines", vec![], b"\r\n".to_vec()),
        ("pings", upgraded.clone(), frame(FINAL | PING, 125)),
        ("packets", upgraded.clone(), frame(FINAL | BINARY, 200)),
        ("crumbs", upgraded.clone(), [1, 2].map(|size| frame(FINAL | BINARY, size)).concat()),
        ("fragments", [upgraded, frame(BINARY, 1)].concat(), frame(CONTINUATION, 100)),
    ] {
        let ((server, port), mut events) =
            (Node::listening(config.clone(), LOOPBACK), Events::new());
        let mut stream = dial(port);
        let flood = [start, piece.repeat(FLOOD_SIZE / piece.len())].concat();
        let mut serve_until = |is_done: &dyn Fn() -> bool| {
            wait_until(|| {
                (0..10).for_each(|_| server.poll(&mut events).unwrap());
                is_done()
            })
        };
        let memory = allocation_counter::measure(|| {
            thread::scope(|scope| {
                // The server may hang up first.
                let writer = scope.spawn(|| _ = stream.write_all(&flood));
                serve_until(&|| writer.is_finished());
            })
        });
        assert!(memory.bytes_max < MOST_MEMORY, "{name}: {memory:?}");
        Faults::of(&server).sleep_machine(Duration::from_secs(10));
        serve_until(&|| (&stream).write(&piece).is_err());
    }
}
