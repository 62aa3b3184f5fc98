//! Stopping.

use std::io::{ErrorKind, Write};

use hawser::Reason;
use nix::sys::signal::Signal::SIGTERM;

use super::support::{PLAIN, Player, Site, read_all};

#[test]
fn a_signal_refuses_newcomers_and_waits_for_the_rest() {
    let mut site = Site::start(&[]);
    let (mut player, mut socket) = site.join(PLAIN);
    assert!(site.gateway.get("/readyz").starts_with("HTTP/1.1 200"));
    site.gateway.program.signal(SIGTERM);
    site.gateway.logs("draining");
    assert!(site.gateway.get("/readyz").starts_with("HTTP/1.1 503"));
    assert!(site.gateway.get("/healthz").starts_with("HTTP/1.1 200"));

    let (end, text) = Player::dial(&site.gateway, PLAIN, None).expect_end();
    assert_eq!((end.tag, text.as_str()), (Reason::Refused as u32, "The gateway is shutting down."));
    socket.write_all(b"game over").unwrap();
    drop(socket);
    assert_eq!(player.read(9), b"game over");
    assert_eq!(player.expect_end().0.reason, Some(Reason::ClosedByPeer));
    site.gateway.program.finish().succeeds();
}

#[test]
fn the_timeout_or_a_second_signal_resets_what_is_left() {
    for (timeout, signals) in [("--drain-timeout=50ms", 0), ("--drain-timeout=1h", 1)] {
        let mut site = Site::start(&[timeout]);
        let (mut player, mut socket) = site.join(PLAIN);
        site.gateway.program.signal(SIGTERM);
        site.gateway.logs("draining");
        (0..signals).for_each(|_| site.gateway.program.signal(SIGTERM));
        assert_eq!(read_all(&mut socket).1, Some(ErrorKind::ConnectionReset));
        assert_eq!(player.expect_end().0.reason, Some(Reason::PeerShutDown));
        site.gateway.program.finish().succeeds();
    }
}
