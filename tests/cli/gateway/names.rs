//! A server's name, in a hosts file that only the gateway sees.

use std::net::{TcpListener, UdpSocket};
use std::process::{Command, Stdio};

use super::support::{PLAIN, Player, Site, receive};
use crate::program::{PATIENCE, Server};
use crate::support::Folder;

const BOTH_FAMILIES: &str = "127.0.0.77 game\n::1 game\n";

fn gateway_with_hosts(hosts: &str, to: &str) -> Server {
    let setup = r#"mount --bind "$0" /etc/hosts && exec "$@""#;
    let mut unshare = Command::new("unshare");
    unshare.args(["--map-root-user", "--mount", "sh", "-c", setup, hosts]);
    unshare.args([env!("CARGO_BIN_EXE_hawser-cli"), "gateway", "-l0", "--to", to]);
    Server::watch(unshare.stdout(Stdio::piped()).stderr(Stdio::piped()))
}

#[test]
#[ignore = "needs IPv6 and the right to make a mount namespace"]
fn a_tcp_server_is_found_on_either_family_and_after_it_has_moved() {
    let folder = Folder::new();
    let listener = TcpListener::bind("[::1]:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    let hosts = folder.write("hosts", BOTH_FAMILIES);
    let gateway = gateway_with_hosts(&hosts, &format!("tcp://game:{port}"));
    let mut site = Site { gateway, listener };
    site.join(PLAIN);

    site.listener = TcpListener::bind(("127.0.0.78", port)).unwrap();
    folder.write("hosts", format!("127.0.0.78 game\n{BOTH_FAMILIES}"));
    site.gateway.logs("127.0.0.78");
    site.join(PLAIN);
}

#[test]
#[ignore = "needs IPv6 and the right to make a mount namespace"]
fn the_first_datagram_reaches_a_udp_server_on_the_second_address() {
    let folder = Folder::new();
    let server = UdpSocket::bind("[::1]:0").unwrap();
    server.set_read_timeout(Some(PATIENCE)).unwrap();
    let to = format!("udp://game:{}", server.local_addr().unwrap().port());
    let gateway = gateway_with_hosts(&folder.write("hosts", BOTH_FAMILIES), &to);
    let player = Player::join(&gateway, PLAIN);
    player.send(b"hello");
    assert_eq!(receive(&server).0, b"hello");
}

#[test]
#[ignore = "needs IPv6 and the right to make a mount namespace"]
fn a_udp_address_that_stays_silent_is_not_tried_first_again() {
    let folder = Folder::new();
    let silent = UdpSocket::bind("127.0.0.77:0").unwrap();
    let port = silent.local_addr().unwrap().port();
    let server = UdpSocket::bind(("::1", port)).unwrap();
    [&silent, &server].iter().for_each(|it| it.set_read_timeout(Some(PATIENCE)).unwrap());
    let hosts = folder.write("hosts", BOTH_FAMILIES);
    let mut gateway = gateway_with_hosts(&hosts, &format!("udp://game:{port}"));
    for socket in [silent, server] {
        let player = Player::join(&gateway, PLAIN);
        player.send(b"hello");
        assert_eq!(receive(&socket).0, b"hello");
        drop(player);
        gateway.logs("disconnected");
    }
}
