//! Many connections at once.

use std::fs;
use std::io::{Read, Write};
use std::thread;
use std::time::Duration;

use hawser::{EventKind, Message, WireKind};

use super::support::Site;
use crate::program::{Server, field};
use crate::support::Counterpart;

fn resident_bytes(gateway: &Server) -> usize {
    let status = fs::read_to_string(format!("/proc/{}/status", gateway.program.id())).unwrap();
    let size = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap();
    size.trim_end_matches("kB").trim().parse::<usize>().unwrap() * 1024
}

#[test]
#[ignore = "takes a quarter of a minute"]
fn two_thousand_connections_take_at_most_30_kb_each() {
    const PLAYERS: usize = 2000;
    rlimit::increase_nofile_limit(2 * PLAYERS as u64).unwrap();
    let site = Site::start(&["--quiet"]);
    let before = resident_bytes(&site.gateway);
    let mut client = Counterpart::new(WireKind::Native);
    let join = |_| {
        let address = field(&site.gateway.announcement, "connect");
        let peer = client.endpoint.connect(address, 0).unwrap();
        client.expect(EventKind::Connected);
        (peer, site.accept())
    };
    let mut connections: Vec<_> = (0..PLAYERS).map(join).collect();

    let body = |peer: hawser::PeerId| peer.0.to_le_bytes().repeat(16);
    for _ in 0..60 {
        for &(peer, _) in &connections {
            client.endpoint.send(&Message::to(peer), &body(peer)).unwrap();
        }
        for (_, socket) in &mut connections {
            let mut echo = [0; 64];
            socket.read_exact(&mut echo).and_then(|()| socket.write_all(&echo)).unwrap();
        }
        for _ in 0..PLAYERS {
            let (event, echo) = client.expect(EventKind::Message);
            assert_eq!(echo, body(event.peer));
        }
        thread::sleep(Duration::from_millis(10));
    }
    let each = (resident_bytes(&site.gateway) - before) / PLAYERS;
    println!("{each} bytes for each connection");
    assert!(each <= 30_000);
}
