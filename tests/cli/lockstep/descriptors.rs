//! A server that runs out of descriptors.

use std::fs;
use std::io::{Read, Write};
use std::net::TcpStream;

use hawser::EventKind;

use super::host::{ENDLESS, Host, quick_match, replays};
use crate::program::{PATIENCE, command_after, eventually, run};

const LIMIT: usize = 32;
const FRAMES: u32 = 200;

/// The CPU that the server has used, in hundredths of a second. Other work does not add to it.
fn cpu_used(host: &Host) -> u64 {
    let stat = fs::read_to_string(format!("/proc/{}/stat", host.server.program.id())).unwrap();
    stat.split(' ').skip(13).take(2).map(|ticks| ticks.parse::<u64>().unwrap()).sum()
}

fn crowd(host: &Host, port: &str) -> Vec<TcpStream> {
    (0..2 * LIMIT).map(|_| TcpStream::connect(host.server.port(port)).unwrap()).collect()
}

fn survives_a_crowd_on(port: &str) {
    let mut host = Host::watch(&mut command_after(&format!("ulimit -n {LIMIT}"), &["serve"]));
    let (mut player, _) = host.play("long", ENDLESS);
    let invitation = host.invite("brief", quick_match(1, FRAMES));
    eventually(|| replays(&host.folder).pop());

    let idlers = crowd(&host, port);
    let descriptors = format!("/proc/{}/fd", host.server.program.id());
    // The HTTP thread's wait for a client holds one that is not listed.
    eventually(|| (fs::read_dir(&descriptors).unwrap().count() >= LIMIT - 1).then_some(()));
    let [mut probe, _second] =
        [(); 2].map(|()| TcpStream::connect(host.server.port("metrics")).unwrap());
    let _at_the_lobby = TcpStream::connect(host.server.port("lobby")).unwrap();
    host.server.logs("cannot take an HTTP client");

    // A player on UDP needs no descriptor. The match lasts a second, in which a thread that
    // spins would take all 100.
    let before = cpu_used(&host);
    let (mut newcomer, _) = host.join(&invitation.token);
    newcomer.expect(EventKind::MatchEnded);
    let used = cpu_used(&host) - before;
    assert!(used < 25, "it used {used}");
    while player.expect(EventKind::Frame).0.tag < FRAMES {}

    drop(idlers);
    probe.set_read_timeout(Some(PATIENCE)).unwrap();
    probe.write_all(b"GET /healthz HTTP/1.1\r\n\r\n").unwrap();
    let mut response = String::new();
    probe.read_to_string(&mut response).unwrap();
    assert!(response.ends_with("ok\n"), "{response}");

    // The match that was played meanwhile is recorded whole, and so is the next.
    let _next = host.play("next", 20);
    for _ in 0..2 {
        let line = host.server.logs("recording ");
        assert!(line.contains("recording saved"), "{line}");
    }
    let files = replays(&host.folder);
    let verdicts = files.iter().map(|file| run(&["replay", "verify", file]).succeeds());
    assert_eq!(verdicts.filter(|it| it.starts_with("complete ")).count(), 2);
}

#[test]
fn a_crowd_at_the_games_tcp_port_is_survived() {
    survives_a_crowd_on("address");
}

#[test]
fn a_crowd_at_the_metrics_port_is_survived() {
    survives_a_crowd_on("metrics");
}
