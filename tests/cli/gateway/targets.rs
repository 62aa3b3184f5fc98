//! `--to`: how it is read, and a server that is not there.

use std::net::{SocketAddr, TcpListener};

use hawser::Reason;
use socket2::{Domain, Socket, Type};

use super::support::{PLAIN, Player, Site, gateway};
use crate::program::run;
use crate::support::silent_port;

/// It has a port, and does not listen yet.
fn bound_socket() -> (Socket, SocketAddr) {
    let socket = Socket::new(Domain::IPV4, Type::STREAM, None).unwrap();
    socket.bind(&SocketAddr::from(([127, 0, 0, 1], 0)).into()).unwrap();
    let address = socket.local_addr().unwrap().as_socket().unwrap();
    (socket, address)
}

#[test]
fn it_is_read_as_people_type_it() {
    for typed in ["tcp://localhost:PORT", " TCP://127.0.0.1 : PORT/\r", "tcp:PORT", "'tcp://:PORT'"]
    {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port().to_string();
        let site = Site { gateway: gateway(&typed.replace("PORT", &port), &[]), listener };
        site.join(PLAIN);
    }
}

#[test]
fn a_mistake_is_explained() {
    let (_port, address) = silent_port();
    for (typed, cause) in [
        ("ADDRESS", "say which protocol"),
        ("http://ADDRESS", "say which protocol"),
        ("tcp://localhost", "the port is missing"),
        ("udp://localhost:70000", "1 to 65535"),
        ("tcp://", "the host is empty"),
        ("tcp://ADDRESS/game", "only a host and a port"),
        ("tcp://ADDRESS#key", "the server has no key"),
        ("tcp://ADDRESS", "give --listen another port"),
        ("udp://ADDRESS", "give --listen another port"),
    ] {
        let to = typed.replace("ADDRESS", &address);
        run(&["gateway", "--listen", &address, "--to", &to]).fails_with(cause);
    }
}

// macOS leaves a connect to such a socket unanswered.
#[cfg(not(target_os = "macos"))]
#[test]
fn a_server_that_is_down_refuses_until_it_is_up() {
    let (socket, address) = bound_socket();
    let mut gateway = gateway(&format!("tcp://{address}"), &[]);
    let (end, text) = Player::dial(&gateway, PLAIN, None).expect_end();
    assert_eq!((end.reason, end.tag), (Some(Reason::Denied), Reason::Refused as u32));
    assert_eq!(text, Reason::Refused.to_string());
    gateway.logs("cannot reach the server");
    gateway.metrics_with("hawser_server_unreachable_total 1");

    socket.listen(1).unwrap();
    Site { gateway, listener: socket.into() }.join(PLAIN);
}

// Linux drops the SYNs that a full backlog has no room for.
#[cfg(target_os = "linux")]
#[test]
fn a_server_that_never_answers_is_reported_as_such() {
    use std::net::TcpStream;
    use std::time::Duration;

    let (socket, address) = bound_socket();
    socket.listen(0).unwrap();
    let connect = |_| TcpStream::connect_timeout(&address, Duration::from_millis(200)).ok();
    let _waiting: Vec<_> = (0..16).map_while(connect).collect();
    let gateway = gateway(&format!("tcp://{address}"), &[]);
    let (end, _) = Player::dial(&gateway, PLAIN, None).expect_end();
    assert_eq!((end.reason, end.tag), (Some(Reason::Denied), Reason::NoAnswer as u32));
}
