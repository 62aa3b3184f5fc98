//! A player or a server that stops reading.

use std::io::{ErrorKind, Read, Write};
use std::net::TcpStream;
use std::thread;
use std::time::Duration;

use hawser::gateway::TCP_PAYLOAD;
use hawser::{Config, Reason};

use super::support::{PLAIN, Player, Site, noise, read_all};
use crate::program::eventually;

const WINDOW: u64 = 256 << 10;
const PIECE: usize = 16 << 10;

fn check_that_others_are_served(site: &Site) {
    let (mut player, mut socket) = site.join(PLAIN);
    player.send(b"?");
    socket.read_exact(&mut [0]).unwrap();
    socket.write_all(b"!").unwrap();
    assert_eq!(player.read(1), b"!");
}

/// Sends until the system's buffers are full and the gateway holds the rest. Returns what it sent.
fn fill_backlog(site: &Site, player: &Player) -> Vec<u8> {
    let mut sent = Vec::new();
    eventually(|| {
        if !player.client.endpoint.watch_queue(player.peer, 0).unwrap() {
            return None;
        } else if site.gateway.metric("backlog_bytes") > 0 {
            return Some(());
        }
        let piece = noise(100_000 + sent.len() % 997);
        piece.chunks(PIECE).for_each(|piece| player.send(piece));
        sent.extend(piece);
        None
    });
    sent
}

/// Writes until nothing more is taken. Returns what it wrote.
fn fill_window(socket: &mut TcpStream) -> Vec<u8> {
    let mut data = noise(32 << 20);
    socket.set_write_timeout(Some(Duration::from_millis(300))).unwrap();
    let mut size = 0;
    while let Ok(count) = socket.write(&data[size..]) {
        size += count;
        assert!(size < data.len(), "the server was never held back");
    }
    data.truncate(size);
    data
}

#[test]
fn a_stalled_server_holds_back_only_its_own_player() {
    let site = Site::start(&[]);
    let (player, mut socket) = site.join(TCP_PAYLOAD);
    let mut sent = fill_backlog(&site, &player);
    let more = noise(3 << 20);
    more.chunks(PIECE).for_each(|piece| player.send(piece));
    player.send_fin();
    sent.extend(more);

    check_that_others_are_served(&site);
    thread::sleep(Duration::from_millis(300));
    assert!(site.gateway.metric("backlog_bytes") <= WINDOW);
    assert!(read_all(&mut socket) == (sent, None));
}

#[test]
fn a_stalled_player_holds_back_only_its_own_server() {
    let site = Site::start(&[]);
    let (mut player, mut socket) = site.join(PLAIN);
    let written = fill_window(&mut socket);
    drop(socket);

    check_that_others_are_served(&site);
    assert!(site.gateway.metric("send_queue_bytes") <= WINDOW + 2 * PIECE as u64);
    assert!(player.read(written.len()) == written);
    assert_eq!(player.expect_end().0.reason, Some(Reason::ClosedByPeer));
}

#[test]
fn a_close_waits_for_a_player_who_stalls_past_the_disconnect_timeout() {
    let site = Site::start(&[]);
    let (mut player, mut socket) = site.join(PLAIN);
    let data = noise(200_000);
    socket.write_all(&data).unwrap();
    drop(socket);
    thread::sleep(Config::default().disconnect_timeout + Duration::from_millis(500));
    assert!(player.read(data.len()) == data);
    let (end, _) = player.expect_end();
    assert_eq!((end.reason, end.tag), (Some(Reason::ClosedByPeer), 0));
}

#[test]
fn a_server_gets_every_byte_of_a_player_who_has_left_even_if_it_goes_on_talking() {
    let mut site = Site::start(&[]);
    let (player, mut socket) = site.join(PLAIN);
    let sent = fill_backlog(&site, &player);
    drop(player);
    site.gateway.logs("disconnected");

    socket.write_all(&noise(1 << 20)).unwrap();
    assert!(read_all(&mut socket) == (sent, None));
    socket.write_all(&noise(1 << 20)).unwrap();
    drop(socket);
    site.gateway.metrics_with("hawser_open_connections 0");
    assert_eq!(site.gateway.metric("abandoned_bytes_total"), 0);
}

#[test]
fn a_server_that_outlasts_the_linger_is_reset_and_not_told_that_the_stream_is_whole() {
    let mut site = Site::start(&["--linger=200ms"]);
    let (player, mut socket) = site.join(PLAIN);
    fill_backlog(&site, &player);
    // The system may yet find room for a little.
    player.send(&noise(3 << 20));
    eventually(|| player.client.endpoint.watch_queue(player.peer, 0).unwrap().then_some(()));
    drop(player);
    site.gateway.logs("has not closed");
    site.gateway.metrics_with("hawser_open_connections 0");
    assert_eq!(read_all(&mut socket).1, Some(ErrorKind::ConnectionReset));
    assert!(site.gateway.metric("abandoned_bytes_total") > 0);
    assert_eq!(site.gateway.metric("backlog_bytes"), 0);
}

#[test]
fn a_client_that_gives_up_on_a_stalled_server_resets_it() {
    let mut site = Site::start(&[]);
    let (player, mut socket) = site.join(PLAIN);
    fill_backlog(&site, &player);
    noise(6 << 20).chunks(PIECE).for_each(|piece| player.send(piece));
    assert!(player.client.endpoint.close().bytes > 0);
    site.gateway.logs("disconnected");
    site.gateway.metrics_with("hawser_open_connections 0");
    assert_eq!(read_all(&mut socket).1, Some(ErrorKind::ConnectionReset));
}

#[test]
fn a_server_that_floods_a_player_who_has_left_is_stopped() {
    let site = Site::start(&["--linger=1h"]);
    let (player, mut socket) = site.join(PLAIN);
    drop(player);
    let megabyte = vec![0; 1 << 20];
    let error = (0..256).find_map(|_| socket.write_all(&megabyte).err()).unwrap();
    assert!(!matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut), "{error}");
}

#[test]
fn short_memory_slows_a_stream_and_loses_none_of_it() {
    let site = Site::start(&["--memory-limit=128KiB"]);
    let (mut player, mut socket) = site.join(TCP_PAYLOAD);
    let data = noise(400_000);
    let copy = data.clone();
    thread::spawn(move || socket.write_all(&copy));
    eventually(|| (site.gateway.metric("send_queue_bytes") > 64 << 10).then_some(()));
    assert!(player.read(data.len()) == data);
    player.expect_fin();
}

#[test]
fn a_reset_follows_what_a_stalled_player_has_yet_to_read() {
    let site = Site::start(&[]);
    let (mut player, mut socket) = site.join(TCP_PAYLOAD);
    let data = noise(200_000);
    socket.write_all(&data).unwrap();
    site.gateway.metrics_with("hawser_from_server_bytes_total 200000");
    // Closing with this unread is a reset.
    player.send(b"unread");
    socket.peek(&mut [0]).unwrap();
    drop(socket);
    player.send(b"more");
    assert!(player.read(data.len()) == data);
    assert_eq!(player.expect_end().0.tag, Reason::Reset as u32);
    site.gateway.metrics_with("hawser_server_resets_total 1");
}

#[test]
fn a_whole_stream_reaches_a_slow_server_though_its_player_then_times_out() {
    let mut site = Site::start(&["--timeout=2s"]);
    let (player, mut socket) = site.join(TCP_PAYLOAD);
    let sent = fill_backlog(&site, &player);
    player.send_fin();
    eventually(|| player.client.endpoint.watch_queue(player.peer, 0).unwrap().then_some(()));
    let mut outage = hawser::LinkConfig::default();
    outage.loss = 1.0;
    player.client.endpoint.set_link(Some(outage)).unwrap();
    site.gateway.logs("disconnected");
    assert!(read_all(&mut socket) == (sent, None));
}

#[test]
fn a_player_who_only_sends_hears_of_a_reset_in_the_end() {
    let site = Site::start(&["--linger=200ms"]);
    let (player, mut socket) = site.join(TCP_PAYLOAD);
    fill_window(&mut socket);
    player.send(b"unread");
    socket.peek(&mut [0]).unwrap();
    drop(socket);
    let message = hawser::Message::to(player.peer);
    eventually(|| player.client.endpoint.send(&message, b"more").err());
}
