//! Metrics and health.

use std::io::{Read, Write};
use std::net::TcpStream;

use hawser::{EventKind, Message};

use super::host::{ENDLESS, Host, quick_match};
use crate::program::PATIENCE;

#[test]
fn the_metrics_count_matches_and_every_tick() {
    let mut host = Host::start(&[]);
    let _finished = host.play("brief", 30);
    host.server.logs("recording saved");
    let metrics = host.server.metrics_with("hawser_frames_total 30");
    for line in [
        "Content-Type: text/plain; version=0.0.4",
        "hawser_matches_started_total 1",
        "hawser_running_matches 0",
        "hawser_recordings_saved_total 1",
        "hawser_draining 0",
        "hawser_delayed_messages_dropped_total 0",
        "# TYPE hawser_tick_lateness_seconds histogram",
        "hawser_tick_lateness_seconds_bucket{le=\"+Inf\"} 30",
        "hawser_tick_lateness_seconds_count 30",
    ] {
        assert!(metrics.lines().any(|it| it == line), "no {line:?} in {metrics}");
    }
    let buckets = metrics.lines().filter(|line| line.contains("lateness_seconds_bucket{"));
    let counts: Vec<u32> =
        buckets.map(|it| it.split_once(' ').unwrap().1.parse().unwrap()).collect();
    assert!(counts.len() == 8 && counts.is_sorted(), "{metrics}");

    let _running = host.play("endless", ENDLESS);
    host.server.metrics_with("hawser_running_matches 1");
}

#[test]
fn the_metrics_count_round_trips_ends_and_free_rooms() {
    let host = Host::start(&["--max-rooms=5"]);
    host.server.metrics_with("hawser_free_rooms 5");
    let _player = host.play("room", 130);
    host.invite("promised", quick_match(2, 1));
    host.server.metrics_with(r#"hawser_matches_ended_total{end="finished"} 1"#);
    for (name, value) in [
        (r#"matches_ended_total{end="abandoned"}"#, 0),
        ("round_trip_seconds_count", 2),
        (r#"round_trip_seconds_bucket{le="+Inf"}"#, 2),
        ("free_rooms", 4),
    ] {
        assert_eq!(host.server.metric(name), value, "{name}");
    }
}

#[test]
fn ordinary_messages_are_counted_and_warned_of_once() {
    let host = Host::start(&[]);
    let (mut client, peer) = host.play("room", ENDLESS);
    (0..50).for_each(|_| client.endpoint.send(&Message::to(peer), b"gg").unwrap());
    client.endpoint.send_to_room(peer, None, b"gg").unwrap();
    client.expect(EventKind::RoomMessage);
    host.server.metrics_with("hawser_messages_ignored_total 50");
    host.server.metrics_with("hawser_room_messages_total 1");
    let log = host.server.program.kill().stderr;
    assert_eq!(log.matches("use SendToRoom").count(), 1, "{log}");
}

#[test]
fn each_request_gets_its_status() {
    let host = Host::start(&[]);
    for (request, status) in [
        ("GET /healthz?probe=1 HTTP/1.0", "200"),
        ("GET /readyz HTTP/1.1", "200"),
        ("GET / HTTP/1.1", "404"),
        ("POST /metrics HTTP/1.1", "405"),
        ("\u{16}\u{3}\u{1}", "400"),
    ] {
        let response = host.server.http(&format!("{request}\r\n\r\n"));
        assert!(response.starts_with(&format!("HTTP/1.1 {status} ")), "{request}: {response}");
    }
    assert!(host.server.http("HEAD /metrics HTTP/1.1\r\n\r\n").ends_with("\r\n\r\n"));
}

#[test]
fn silent_and_slow_clients_keep_nobody_out() {
    let host = Host::start(&[]);
    let connect = || TcpStream::connect(host.server.port("metrics")).unwrap();
    let _silent: Vec<_> = (0..100).map(|_| connect()).collect();
    let mut slow = connect();
    slow.write_all(b"GET /hea").unwrap();
    assert!(host.server.get("/healthz").ends_with("\r\n\r\nok\n"));

    slow.write_all(b"lthz HTTP/1.1\r\n\r\n").unwrap();
    slow.set_read_timeout(Some(PATIENCE)).unwrap();
    let mut response = String::new();
    slow.read_to_string(&mut response).unwrap();
    assert!(response.ends_with("\r\n\r\nok\n"), "{response}");
}
