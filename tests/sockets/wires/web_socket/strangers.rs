//! The limits on streams that no player uses.

use std::net::TcpStream;

use hawser::CarrierChoice;

use super::{Game, LOOPBACK, REQUEST, choosing, dial, expect_end, has_ended, status};
use crate::support::*;

fn is_served(stream: &TcpStream) -> bool {
    status(stream, format!("{REQUEST}\r\n").as_bytes()) == 101
}

#[cfg(target_os = "linux")]
fn socket_at(host: &str) -> socket2::Socket {
    let socket = socket2::Socket::new(socket2::Domain::IPV4, socket2::Type::STREAM, None).unwrap();
    socket.bind(&std::net::SocketAddr::new(host.parse().unwrap(), 0).into()).unwrap();
    socket
}

#[cfg(target_os = "linux")]
fn connect(socket: socket2::Socket, port: u16) -> TcpStream {
    socket.connect(&std::net::SocketAddr::new(LOOPBACK.parse().unwrap(), port).into()).unwrap();
    super::prepare(socket.into())
}

#[cfg(target_os = "linux")]
#[test]
fn one_address_gets_32() {
    let mut game = Game::new(|_| {});
    let dial_from = |host| connect(socket_at(host), game.port);
    let mut crowd = Vec::from_iter((0..32).map(|_| dial_from("127.0.0.9")));
    expect_end(&dial_from("127.0.0.9"));
    assert_eq!(game.refusals(), [(hawser::Reason::TooManyFromAddress, 1)]);
    assert!(crowd.iter().all(is_served) && is_served(&dial_from("127.0.0.10")));

    crowd.pop();
    game.play();
    game.play();
    assert!(is_served(&connect(socket_at("127.0.0.9"), game.port)));
}

#[test]
fn of_512_the_oldest_gives_way_to_a_player() {
    rlimit::increase_nofile_limit(4096).unwrap();
    let mut game = Game::new(|_| {});
    let crowd = Vec::from_iter((0..512).map(|_| dial(game.port)));
    assert!(is_served(&crowd[511]));
    game.skip(1);
    let mut newcomer = Node::new(choosing(CarrierChoice::WebSocket));
    greet(&mut newcomer, &mut game.server, LOOPBACK, game.port);
    expect_end(&crowd[0]);
    assert!(!has_ended(&crowd[511]));
    game.play();
}

/// It runs again in a process of its own, whose descriptors it uses up. An emulator could not start that.
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
#[test]
fn when_descriptors_run_out_players_go_on_and_the_oldest_gives_way() {
    const IS_ALONE: &str = "HAWSER_TEST_IS_ALONE";
    if std::env::var_os(IS_ALONE).is_none() {
        let mut command = std::process::Command::new(std::env::current_exe().unwrap());
        command.args(["--exact", std::thread::current().name().unwrap()]).env(IS_ALONE, "1");
        let report = String::from_utf8(command.output().unwrap().stdout).unwrap();
        return assert!(report.contains("ok. 1 passed"), "{report}");
    }
    rlimit::Resource::NOFILE.set(64, 64).unwrap();
    let mut game = Game::new(|_| {});
    let [oldest, younger] = [(); 2].map(|()| dial(game.port));
    assert!(is_served(&oldest) && is_served(&younger));
    let newcomer = socket_at(LOOPBACK);
    let _the_rest = Vec::from_iter(std::iter::from_fn(|| std::fs::File::open("/dev/null").ok()));
    let newcomer = connect(newcomer, game.port);
    game.play();
    game.skip(1);
    expect_end(&oldest);
    assert!(is_served(&newcomer));
    game.play();
}
