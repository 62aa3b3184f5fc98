//! A TCP server's bytes, and each way in which its connection can end.

use std::io::{ErrorKind, Read, Write};
use std::net::Shutdown;
use std::thread;
use std::time::Duration;

use hawser::gateway::{END_MSG_ID, TCP_PAYLOAD};
use hawser::{Config, Delivery, LinkConfig, Message, Reason};
use socket2::SockRef;

use super::support::{BOTH_KINDS, PLAIN, Site, noise, read_all};

#[test]
fn the_largest_message_comes_back_from_an_echo_server() {
    let site = Site::start(&[]);
    let data = noise(Config::default().max_reliable_size as usize);
    for payload in BOTH_KINDS {
        let (mut player, socket) = site.join(payload);
        thread::spawn(move || std::io::copy(&mut &socket, &mut &socket));
        player.send(&data);
        assert!(player.read(data.len()) == data);
    }
}

#[test]
fn a_server_can_speak_first_and_its_close_follows_its_bytes() {
    let site = Site::start(&[]);
    let (mut player, mut socket) = site.join(PLAIN);
    socket.write_all(b"220 ready").unwrap();
    drop(socket);
    assert_eq!(player.read(9), b"220 ready");
    let (end, _) = player.expect_end();
    assert_eq!((end.reason, end.tag), (Some(Reason::ClosedByPeer), 0));
}

#[test]
fn either_side_can_half_close_first() {
    let site = Site::start(&[]);
    let (mut player, mut socket) = site.join(TCP_PAYLOAD);
    player.send(b"question");
    player.send_fin();
    assert_eq!(read_all(&mut socket), (b"question".to_vec(), None));
    socket.write_all(b"answer").unwrap();
    drop(socket);
    assert_eq!(player.read(6), b"answer");
    player.expect_fin();
    assert_eq!(player.expect_end().0.tag, 0);

    let (mut player, mut socket) = site.join(TCP_PAYLOAD);
    socket.shutdown(Shutdown::Write).unwrap();
    player.expect_fin();
    player.send(b"still here");
    player.send_fin();
    assert_eq!(read_all(&mut socket), (b"still here".to_vec(), None));
    assert_eq!(player.expect_end().0.tag, 0);
}

#[test]
fn a_plain_clients_labels_and_empty_messages_mean_nothing() {
    let site = Site::start(&[]);
    let (player, mut socket) = site.join(b"version 1.4");
    player.send_fin();
    player.client.endpoint.send(&Message::to(player.peer).labels(7, END_MSG_ID, 9), b"on").unwrap();
    player.client.endpoint.disconnect_with(player.peer, 5, "bye").unwrap();
    assert_eq!(read_all(&mut socket), (b"on".to_vec(), None));
}

#[test]
fn a_client_that_shuts_down_ends_its_stream_with_a_fin() {
    let site = Site::start(&[]);
    let (player, mut socket) = site.join(PLAIN);
    player.send(b"last words");
    drop(player);
    assert_eq!(read_all(&mut socket), (b"last words".to_vec(), None));
}

// Other systems discard what a reset finds unread.
#[cfg(target_os = "linux")]
#[test]
fn a_servers_reset_follows_its_bytes() {
    let site = Site::start(&[]);
    for payload in BOTH_KINDS {
        let (mut player, mut socket) = site.join(payload);
        socket.write_all(b"crash").unwrap();
        SockRef::from(&socket).set_linger(Some(Duration::ZERO)).unwrap();
        drop(socket);
        assert_eq!(player.read(5), b"crash");
        assert_eq!(player.expect_end().0.tag, Reason::Reset as u32);
    }
}

#[test]
fn writing_to_a_server_that_has_closed_ends_in_a_reset() {
    let site = Site::start(&[]);
    let (mut player, socket) = site.join(TCP_PAYLOAD);
    drop(socket);
    player.expect_fin();
    player.send(b"anyone?");
    assert_eq!(player.expect_end().0.tag, Reason::Reset as u32);
}

#[test]
fn a_clients_reset_or_silence_resets_the_server() {
    let site = Site::start(&[]);
    let (player, mut socket) = site.join(TCP_PAYLOAD);
    player.client.endpoint.kick(player.peer, Reason::Reset as u32, "").unwrap();
    assert_eq!(read_all(&mut socket).1, Some(ErrorKind::ConnectionReset));

    let site = Site::start(&["--timeout=1s"]);
    let (player, mut socket) = site.join(PLAIN);
    let mut outage = LinkConfig::default();
    outage.loss = 1.0;
    player.client.endpoint.set_link(Some(outage)).unwrap();
    assert_eq!(read_all(&mut socket).1, Some(ErrorKind::ConnectionReset));
}

#[test]
fn a_message_that_could_overtake_others_ends_only_its_connection() {
    let site = Site::start(&[]);
    let (bystander, mut other_socket) = site.join(PLAIN);
    for (channel, delivery) in [
        (1, Delivery::ReliableOrdered),
        (0, Delivery::ReliableUnordered),
        (0, Delivery::Unreliable),
    ] {
        let (mut player, mut socket) = site.join(PLAIN);
        let message = Message::to(player.peer).channel(channel).delivery(delivery);
        player.client.endpoint.send(&message, b"stray").unwrap();
        assert!(player.expect_end().1.contains("reliable and ordered on channel 0"));
        assert_eq!(read_all(&mut socket), (Vec::new(), Some(ErrorKind::ConnectionReset)));
    }
    bystander.send(b"!");
    other_socket.read_exact(&mut [0]).unwrap();
}
