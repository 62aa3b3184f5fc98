//! Signals to `echo`, `ping` and `load`, and to the servers that they talk to.

use hawser::{EventKind, Reason, WireKind};
use nix::sys::signal::Signal::{SIGCONT, SIGHUP, SIGINT, SIGSTOP, SIGTERM};

use crate::lockstep::host::Host;
use crate::program::{Program, Server, command, eventually, field};
use crate::support::{Counterpart, silent_port};

#[test]
fn echo_tells_its_peers_and_succeeds() {
    for signal in [SIGINT, SIGTERM, SIGHUP] {
        for (name, wire, reason) in [
            ("native", WireKind::Native, Reason::PeerShutDown),
            ("command-tcp", WireKind::CommandTcp, Reason::ClosedByPeer),
        ] {
            let mut server = Server::start(&["--wire", name]);
            let (mut client, _) = Counterpart::client(wire, server.address);
            server.program.stderr.expect("connected");
            server.program.signal(signal);
            assert_eq!(client.expect(EventKind::Disconnected).0.reason, Some(reason));
            server.program.finish().succeeds();
        }
    }
}

fn start_pinging(server: &Server) -> Program {
    let address = server.address.to_string();
    let mut ping = Program::start(&mut command(&["ping", &address, "-c0", "-i10ms", "-t30s"]));
    ping.stdout.expect("reply seq=2");
    ping
}

#[test]
fn ping_ends_with_a_summary() {
    let server = Server::start(&[]);
    for signal in [SIGINT, SIGTERM] {
        let ping = start_pinging(&server);
        ping.signal(signal);
        let report = ping.finish().succeeds();
        let summary = report.lines().last().unwrap();
        assert_eq!(field(summary, "received"), report.matches("reply").count().to_string());
        assert_eq!(field(summary, "lost"), "0");
    }
}

#[test]
fn ping_that_is_stopped_before_any_answer_fails() {
    let (_socket, address) = silent_port();
    let mut ping = Program::start(&mut command(&["ping", &address, "--wire=datagram", "-t1h"]));
    ping.stdout.expect("pinging");
    ping.signal(SIGINT);
    ping.finish().fails_with("stopped before");
}

#[test]
fn ping_fails_with_a_summary_when_its_server_stops() {
    let server = Server::start(&[]);
    let ping = start_pinging(&server);
    server.program.signal(SIGTERM);
    let outcome = ping.finish().fails_with("ended: The other side shut down.");
    assert!(outcome.stdout.contains("summary sent="), "{outcome:#?}");
}

#[test]
fn a_server_that_is_silent_for_a_while_ends_neither_ping_nor_load() {
    let (server, host) = (Server::start(&[]), Host::start(&[]));
    let lobby = host.server.port("lobby").to_string();
    let load = Program::start(&mut command(&["load", &lobby, "-r1", "--seats=1", "-d1m", "-t30s"]));
    let mut ping = start_pinging(&server);
    eventually(|| (host.server.metric("inputs_total") > 0).then_some(()));
    let signal_both =
        |signal| [&server, &host.server].iter().for_each(|it| it.program.signal(signal));
    signal_both(SIGSTOP);
    // Clients call a server unavailable after 2 s.
    std::thread::sleep(std::time::Duration::from_millis(2500));
    signal_both(SIGCONT);
    ping.stdout.expect("reply seq=300");
    for client in [ping, load] {
        client.signal(SIGINT);
        client.finish().succeeds();
    }
}
