//! Metrics and health.

use std::io::{Read, Write};
use std::net::TcpStream;

use super::host::{ENDLESS, Host};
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
        "# TYPE hawser_tick_lateness_seconds histogram",
        "hawser_tick_lateness_seconds_bucket{le=\"+Inf\"} 30",
        "hawser_tick_lateness_seconds_count 30",
    ] {
        assert!(metrics.lines().any(|it| it == line), "no {line:?} in {metrics}");
    }
    let buckets = metrics.lines().filter(|line| line.contains("_bucket{"));
    let counts: Vec<u32> =
        buckets.map(|it| it.split_once(' ').unwrap().1.parse().unwrap()).collect();
    assert!(counts.len() == 8 && counts.is_sorted(), "{metrics}");

    let _running = host.play("endless", ENDLESS);
    host.server.metrics_with("hawser_running_matches 1");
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
