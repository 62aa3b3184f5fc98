//! Output that nobody reads, as after `| head -1`.

use std::io::{self, PipeWriter, Write};

use crate::program::{Program, Server, command, field, ping};
use crate::support::Folder;

fn closed_pipe() -> PipeWriter {
    let (reader, mut writer) = io::pipe().unwrap();
    drop(reader);
    // A program that another test is just starting can hold the reader for a moment.
    while writer.write_all(b"\n").is_ok() {}
    writer
}

#[test]
fn ping_stops_quietly() {
    let server = Server::start(&[]);
    let mut endless = command(&["ping", &server.address.to_string(), "--count=0", "-t30s"]);
    let outcome = Program::start(endless.stdout(closed_pipe())).finish();
    assert_eq!((outcome.code, &*outcome.stderr), (Some(0), ""));
}

#[test]
fn a_result_that_nobody_got_is_a_failure() {
    let folder = Folder::new();
    let mut keygen = command(&["keygen", &folder.path("server.key")]);
    Program::start(keygen.stdout(closed_pipe())).finish().fails_with("cannot write to stdout");
}

#[test]
fn echo_serves_without_stdout() {
    let mut echo = Program::start(command(&["echo", "-l0"]).stdout(closed_pipe()));
    ping(field(&echo.stderr.expect("listening"), "address"), &[]).succeeds();
}

#[test]
fn echo_serves_without_stderr() {
    Server::watch(command(&["echo", "-l0", "--verbose"]).stderr(closed_pipe()))
        .ping(&[])
        .succeeds();
}
