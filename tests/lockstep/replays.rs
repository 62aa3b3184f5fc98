//! Recorded matches: whole, cut short, damaged, and from the first format.

use std::time::{Duration, SystemTime};

use hawser::lockstep::{MatchEnd, Replay, ReplayError};
use hawser::{EventKind, Reason};

use crate::support::*;

/// Written by the first release. It must open for ever, and is never made again.
const VERSION_1: &[u8] = include_bytes!("fixtures/version-1.replay");

fn frames_of(replay: &Replay) -> Vec<Content> {
    replay.frames().map(|frame| content(&frame)).collect()
}

#[test]
fn a_replay_feeds_a_client_what_the_players_saw() {
    let mut arena = Arena::playing(settings(3, |_| {}), |seat| link(seat.into(), 100, 0.1));
    arena.run(ms(5000));
    let cut_short = Replay::parse(arena.world.replay(ROOM)).unwrap();
    assert!(cut_short.frame_count() as usize + 4 >= arena.clients[0].frames.len());
    assert_eq!(cut_short.info().end, Some(MatchEnd::CutShort));
    arena.world.close(&arena.clients[2].endpoint);
    arena.finish();

    let replay = Replay::parse(arena.world.replay(ROOM)).unwrap();
    assert!(frames_of(&replay) == arena.clients[0].frames);
    let (viewer, _) = arena.world.add(config(|config| config.receive_queue_size = 1024));
    let peer = viewer.play_replay(replay).unwrap();
    arena.clients.push(Node::new(viewer, peer));
    arena.run(ms(100));
    let (viewer, player) = (&arena.clients[3], &arena.clients[0]);
    assert!(viewer.frames == player.frames && viewer.reasons == [Reason::MatchOver]);
    for kind in [EventKind::MatchStarted, EventKind::MatchEnded] {
        let mut expected = player.all(kind)[0].clone();
        (expected.seat, expected.is_replay) = (None, true);
        assert_eq!(viewer.all(kind), [&expected]);
    }
}

#[test]
fn the_first_format_still_opens() {
    let replay = Replay::parse(VERSION_1.to_vec()).unwrap();
    let info = replay.info();
    assert_eq!((info.room, &info.players[..], info.seats), (ROOM, &[100, 101][..], 0b11));
    assert_eq!(
        (info.frame, info.end, info.settings.tick, info.settings.seed),
        (6, Some(MatchEnd::Finished), TICK, 42)
    );
    assert_eq!(replay.started_at(), SystemTime::UNIX_EPOCH + Duration::from_secs(1_800_000_000));
    let input = |seat, text: &str| (seat, text.as_bytes().to_vec());
    assert_eq!(
        frames_of(&replay),
        [
            (1, 0b11, 0, 0, vec![]),
            (2, 0b11, 0, 0, vec![input(0, "up"), input(1, "on")]),
            (3, 0b11, 0, 0, vec![input(0, "left"), input(0, ""), input(1, "fire")]),
            (4, 0b01, 0, 0b10, vec![]),
            (5, 0b11, 0b10, 0, vec![]),
            (6, 0b11, 0, 0, vec![]),
        ]
    );
}

#[test]
fn a_file_cut_anywhere_opens_up_to_its_last_whole_frame() {
    let whole = frames_of(&Replay::parse(VERSION_1.to_vec()).unwrap());
    let mut counts = Vec::new();
    for length in 0..VERSION_1.len() {
        match Replay::parse(VERSION_1[..length].to_vec()) {
            Ok(replay) => {
                assert!(
                    whole.starts_with(&frames_of(&replay))
                        && replay.info().end == Some(MatchEnd::CutShort)
                );
                counts.push(replay.frame_count());
                let zero_filled =
                    Replay::parse([&VERSION_1[..length], &[0; 4096]].concat()).unwrap();
                // Zeroes can happen to be just what a record was missing.
                assert!(
                    whole.starts_with(&frames_of(&zero_filled))
                        && zero_filled.frame_count() >= replay.frame_count()
                );
            }
            Err(error) => assert_eq!((error, counts.len()), (ReplayError::Empty, 0)),
        }
    }
    counts.dedup();
    assert_eq!(counts, [0, 1, 2, 3, 4, 5, 6]);
}

#[test]
fn any_flipped_bit_is_reported_as_what_it_looks_like() {
    for bit in 0..VERSION_1.len() * 8 {
        let mut file = VERSION_1.to_vec();
        file[bit / 8] ^= 1 << (bit % 8);
        match (bit, Replay::parse(file).unwrap_err()) {
            (..64, ReplayError::NotAReplay) | (65..96, ReplayError::Newer { supported: 1, .. }) => {
            }
            (64 | 96.., ReplayError::Damaged { offset, .. }) => assert!(offset <= bit / 8),
            (_, error) => panic!("bit {bit}: {error}"),
        }
    }
    let trailing = Replay::parse([VERSION_1, b"junk"].concat());
    assert!(matches!(trailing, Err(ReplayError::Damaged { whole_frames: 6, .. })));
}
