//! A client whose server's TCP port belongs to something else.

use std::io::Write;
use std::time::Duration;

use hawser::testing::Faults;
use hawser::{CarrierChoice, EventKind, Reason};
use tungstenite::handshake::derive_accept_key;

use super::{LOOPBACK, choosing, expect_end, prepare, read_head, tcp_listener};
use crate::support::*;

fn accepting(key: &str) -> Vec<u8> {
    let (status, proof) = ("HTTP/1.1 101 Switching Protocols", derive_accept_key(key.as_bytes()));
    let upgrade = "Upgrade: websocket\r\nConnection: Upgrade";
    format!("{status}\r\n{upgrade}\r\nSec-WebSocket-Accept: {proof}\r\n\r\n").into_bytes()
}

/// The client must hang up on this answer to its key. Returns why its connect then fails.
fn failure_after(answer: impl Fn(&str) -> Vec<u8>) -> (Reason, String) {
    let (listener, port) = tcp_listener(LOOPBACK);
    let mut client = Node::new(choosing(CarrierChoice::WebSocket));
    client.connect(LOOPBACK, port).unwrap();
    let mut stream = prepare(listener.accept().unwrap().0);
    let request = read_head(&stream);
    let key = request.lines().find_map(|line| line.strip_prefix("Sec-WebSocket-Key: ")).unwrap();
    stream.write_all(&answer(key)).unwrap();
    expect_end(&stream);
    Faults::of(&client).sleep_machine(PATIENCE + Duration::from_secs(1));
    client.flush().unwrap();
    let (event, text) = client.expect(EventKind::Disconnected);
    (event.reason.unwrap(), String::from_utf8(text).unwrap())
}

#[test]
fn an_answer_that_is_no_upgrade_refuses_the_client() {
    for answer in [
        b"\0\xff\x07 junk".to_vec(),
        b"SSH-2.0-Example\r\n".to_vec(),
        b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nhi".to_vec(),
        b"HTTP/1.1 302 Found\r\nLocation: /login\r\n\r\n".to_vec(),
        format!("HTTP/1.1 101 Switching Protocols\r\nA: {}", "b".repeat(20_000)).into_bytes(),
        accepting("another key"),
    ] {
        assert_eq!(
            failure_after(|_| answer.clone()).0,
            Reason::Refused,
            "{:.80}",
            answer.escape_ascii()
        );
    }
}

#[test]
fn the_status_of_a_proxy_that_is_set_up_wrongly_is_named() {
    for status in [426, 502] {
        let (_, text) = failure_after(|_| format!("HTTP/1.1 {status} No\r\n\r\n").into_bytes());
        assert!(text.contains(&format!("its TCP port answered HTTP {status}")), "{text}");
    }
}

#[test]
fn a_client_hangs_up_on_a_frame_that_breaks_the_rules() {
    let (text, masked, oversize) = ([0x81, 0], [0x82, 0x80, 1, 2, 3, 4], [0x82, 126, 0xff, 0xff]);
    for frame in [&text[..], &masked, &oversize] {
        assert_eq!(failure_after(|key| [&accepting(key), frame].concat()).0, Reason::NoAnswer);
    }
}
