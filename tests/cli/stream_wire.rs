//! `echo` and `ping` on plain TCP.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::time::Duration;

use crate::program::{Program, Server, command};

const PATIENCE: Option<Duration> = Some(Duration::from_secs(60));

#[test]
fn a_client_that_ends_its_side_before_it_reads_gets_every_byte_back() {
    let server = Server::start(&["--wire", "stream"]);
    let mut socket = TcpStream::connect(server.address).unwrap();
    socket.set_read_timeout(PATIENCE).unwrap();
    // More than the send queue and the system's buffers hold.
    let (sent, mut echoed) = (Vec::from_iter(0..251).repeat(100_000), Vec::new());
    socket.write_all(&sent).unwrap();
    socket.shutdown(Shutdown::Write).unwrap();
    socket.read_to_end(&mut echoed).unwrap();
    assert!(echoed == sent);
}

#[test]
fn replies_that_come_in_one_read_are_told_apart() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    let flags = ["ping", &address, "-wstream", "-c3", "-i10ms", "-s20", "-t60s"];
    let ping = Program::start(&mut command(&flags));
    let (mut socket, mut pings) = (listener.accept().unwrap().0, [0; 60]);
    socket.set_read_timeout(PATIENCE).unwrap();
    socket.read_exact(&mut pings).unwrap();
    pings.chunks(50).for_each(|part| socket.write_all(part).unwrap());
    assert!(ping.finish().succeeds().contains("summary sent=3 received=3 lost=0"));
}
