//! Who is let through, and that the server never hears of the rest.

use std::io::ErrorKind;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use hawser::gateway::{TCP_PAYLOAD, UDP_PAYLOAD};
use hawser::{EventKind, Reason};

use super::support::{PLAIN, Player, Site, udp_site};
use crate::program::{field, run};
use crate::support::Folder;

fn check_that_nobody_came(site: &Site) {
    site.listener.set_nonblocking(true).unwrap();
    assert_eq!(site.listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}

#[test]
fn a_token_key_keeps_strangers_from_the_server() {
    let folder = Folder::new();
    let ((key, public_key), (token_key, _)) =
        (folder.keygen("own.key"), folder.keygen("token.key"));
    let keys = ["--key-file", &key, "--token-key-file", &token_key];
    let mut site = Site::start(&keys);
    let address = site.gateway.address;
    assert_eq!(field(&site.gateway.announcement, "connect"), format!("{address}#{public_key}"));

    let (end, _) = Player::dial(&site.gateway, PLAIN, None).expect_end();
    assert_eq!(end.reason, Some(Reason::TokenRequired));
    site.gateway.metrics_with(r#"hawser_refusals_total{reason="TokenRequired"} 1"#);
    check_that_nobody_came(&site);

    let token = run(&[&["token", "--player-id=42"], &keys[..]].concat()).succeeds();
    let mut player = Player::dial(&site.gateway, PLAIN, STANDARD.decode(token.trim()).ok());
    player.client.expect(EventKind::Connected);
    let line = site.gateway.logs(" connected");
    assert_eq!(field(&line, "player_id"), "42");
    let mut first = site.accept();
    assert_eq!(field(&line, "via"), first.peer_addr().unwrap().to_string());

    let token = run(&[&["token", "--player-id=42"], &keys[..]].concat()).succeeds();
    let mut second = Player::dial(&site.gateway, PLAIN, STANDARD.decode(token.trim()).ok());
    second.client.expect(EventKind::Connected);
    std::io::Write::write_all(&mut first, b"still here").unwrap();
    assert_eq!(player.client.expect(EventKind::Message).1, b"still here");
}

#[test]
fn a_full_gateway_refuses_a_newcomer() {
    let site = Site::start(&["--max-peers=1"]);
    let _first = site.join(PLAIN);
    let (end, _) = Player::dial(&site.gateway, PLAIN, None).expect_end();
    assert_eq!(end.reason, Some(Reason::ServerFull));
    check_that_nobody_came(&site);
}

#[test]
fn a_client_of_the_other_protocol_is_told_so() {
    let site = Site::start(&[]);
    let (_, text) = Player::dial(&site.gateway, UDP_PAYLOAD, None).expect_end();
    assert!(text.contains("leads to a TCP server"), "{text}");
    check_that_nobody_came(&site);

    let (_server, gateway) = udp_site(&[]);
    let (_, text) = Player::dial(&gateway, TCP_PAYLOAD, None).expect_end();
    assert!(text.contains("leads to a UDP server"), "{text}");
}
