//! Recording to a disk, on real sockets.

use std::sync::Arc;
use std::time::{Duration, Instant};

use hawser::lockstep::{Pass, Replay};
use hawser::{Endpoint, EventKind, PeerId, SecretKey, TokenRequest};

use crate::support::*;

/// Only a hang takes this long.
const PATIENCE: Duration = Duration::from_secs(60);

#[track_caller]
fn wait_for(node: &mut Node, is_done: impl Fn(&Node) -> bool) {
    let start = Instant::now();
    while !is_done(node) {
        assert!(start.elapsed() < PATIENCE, "ended by {:?}", node.reasons);
        node.endpoint.wait(PATIENCE);
        node.poll(start.elapsed());
    }
}

#[test]
fn a_recording_is_saved_and_one_that_fails_does_not_stop_its_match() {
    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR"))
        .join(format!("replays-{}", std::process::id()));
    let token_key = SecretKey::generate().unwrap();
    let host = Endpoint::new(config(|config| config.token_key = Some(token_key.clone()))).unwrap();
    let port = host.listen("127.0.0.1", 0).unwrap().port();
    let mut host = Node::new(Arc::new(host), PeerId(0));
    host.endpoint.record_matches(&folder).unwrap();
    for (room, outcome) in [(1, EventKind::RecordingSaved), (2, EventKind::RecordingFailed)] {
        let mut request = TokenRequest::new(host.endpoint.public_key(), room);
        request.data =
            Pass::new(room, Some(0), settings(1, |it| it.tick = ms(5))).encode().unwrap();
        let token = request.issue(&token_key).unwrap();
        let player = Endpoint::new(config(|config| config.connect_timeout = PATIENCE)).unwrap();
        let peer = player.join_match("127.0.0.1", port, &token, 0).unwrap();
        let mut player = Node::new(Arc::new(player), peer);
        if outcome == EventKind::RecordingFailed {
            wait_for(&mut host, |host| !host.all(outcome).is_empty());
            player.poll(Duration::ZERO);
        }
        let so_far = player.frames.len();
        wait_for(&mut player, |node| node.frames.len() > so_far + 5);
        host.endpoint.end_match(room).unwrap();
        wait_for(&mut player, |node| !node.all(EventKind::MatchEnded).is_empty());
        wait_for(&mut host, |host| !host.all(outcome).is_empty());

        let report = host.all(outcome)[0];
        assert!(
            report.room == room && report.text.contains(&format!("{:016x}.replay", report.room))
        );
        if outcome == EventKind::RecordingSaved {
            let replay = Replay::parse(std::fs::read(&report.text).unwrap()).unwrap();
            assert_eq!(replay.frame_count() as usize, player.frames.len());
            std::fs::remove_dir_all(&folder).unwrap();
        }
    }
}
