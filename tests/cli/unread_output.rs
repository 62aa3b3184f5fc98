//! Output that goes to a pipe which is open and full.

use std::io::{self, PipeReader, PipeWriter, Write};
use std::thread;

use hawser::{EventKind, Message, WireKind};
use nix::sys::signal::Signal::SIGTERM;

use crate::lockstep::host::{ENDLESS, Host};
use crate::program::{Lines, Program, Server, command, eventually, field};
use crate::support::Counterpart;

fn full_pipe() -> (PipeReader, PipeWriter) {
    let (reader, writer) = io::pipe().unwrap();
    let mut filler = writer.try_clone().unwrap();
    thread::spawn(move || filler.write_all(format!("{:1023}\n", "").repeat(1024).as_bytes()));
    (reader, writer)
}

#[test]
fn serve_drops_and_counts_its_log_and_goes_on() {
    let (_reader, stderr) = full_pipe();
    let host = Host::watch(command(&["serve", "--verbose", "--drain-timeout=0"]).stderr(stderr));
    let (chatty, peer) = host.play("chatty", ENDLESS);
    eventually(|| {
        // Each is a line of the log.
        let _ = (0..1000).try_for_each(|_| chatty.endpoint.send(&Message::to(peer), b""));
        (host.server.metric("log_lines_dropped_total") > 0).then_some(())
    });
    drop(chatty);
    host.play("next", 5).0.expect(EventKind::MatchEnded);
    assert!(host.server.get("/healthz").starts_with("HTTP/1.1 200"));
    host.server.program.signal(SIGTERM);
    host.server.program.finish().succeeds();
}

#[test]
fn echo_goes_on_and_later_says_how_many_lines_it_dropped() {
    const MESSAGES: usize = 2000;
    let (reader, stderr) = full_pipe();
    let server = Server::watch(command(&["echo", "-l0", "--verbose"]).stderr(stderr));
    let (mut client, peer) = Counterpart::client(WireKind::Native, server.address);
    for _ in 0..MESSAGES {
        client.endpoint.send(&Message::to(peer), &[0x1b; 512]).unwrap();
    }
    for _ in 0..MESSAGES {
        client.expect(EventKind::Message);
    }
    let (mut log, mut written) = (Lines::read(Some(reader)), 0);
    let notice = loop {
        match log.expect("=") {
            line if line.contains("log lines dropped") => break line,
            line => written += usize::from(line.contains("body=")),
        }
    };
    assert_eq!(written + field(&notice, "count").parse::<usize>().unwrap(), MESSAGES);
}

#[test]
fn a_server_works_and_stops_while_its_first_line_waits() {
    for name in ["serve", "echo"] {
        let (_reader, stdout) = full_pipe();
        let mut server = Program::start(command(&[name, "-l0", "--verbose"]).stdout(stdout));
        let address = field(&server.stderr.expect("listening"), "address").to_owned();
        let client = Counterpart::new(WireKind::Native);
        client.endpoint.connect(&address, 0).unwrap();
        server.stderr.expect("127.0.0.1:");
        server.signal(SIGTERM);
        server.finish().succeeds();
    }
}

#[test]
fn a_failure_ends_a_server_that_cannot_tell_of_it() {
    let (_reader, stderr) = full_pipe();
    let mut serve = command(&["serve", "-l0", "--max-rooms=0"]);
    assert_eq!(Program::start(serve.stderr(stderr)).finish().code, Some(1));
}

#[test]
fn ping_can_be_stopped_while_its_results_wait() {
    let (mut server, (_reader, stdout)) = (Server::start(&[]), full_pipe());
    let address = server.address.to_string();
    let ping = Program::start(command(&["ping", &address, "-c0", "-t30s"]).stdout(stdout));
    server.program.stderr.expect("connected");
    ping.signal(SIGTERM);
    assert_eq!(ping.finish().code, Some(1));
}
