//! Keeping spectators behind the players.

use hawser::{EventKind, Reason};

use crate::support::*;

const DELAY_MS: u64 = 45_000;

fn watched(loss: f64) -> Arena {
    let host = config(|config| config.lockstep.spectator_delay = ms(DELAY_MS));
    let mut arena = Arena::new(host, settings(1, |_| {}));
    arena.sit(0, 0, link(0, 40, 0.0)).is_playing = true;
    let spectator = arena.enter(config(|_| {}), 7, arena.pass(None), 0);
    spectator.endpoint.set_link(Some(link(1, 40, loss))).unwrap();
    arena
}

#[test]
fn spectators_get_every_frame_late_and_at_its_pace_also_after_the_players_have_gone() {
    for loss in [0.0, 0.1] {
        let mut arena = watched(loss);
        arena.run_in_steps(ms(50_000), ms(10));
        arena.say(0, None, b"a spoiler").unwrap();
        let Node { endpoint, peer, .. } = &arena.clients[0];
        endpoint.report_result(*peer, 1, b"won").unwrap();
        arena.enter(config(|_| {}), 8, arena.pass(None), 0);
        arena.run(ms(500));
        arena.world.close(&arena.clients[0].endpoint);
        arena.run_in_steps(ms(DELAY_MS - 1000), ms(10));
        assert!(arena.clients[1..].iter().all(|it| it.ending().is_none() && it.reasons.is_empty()));
        assert!(arena.clients[1..].iter().all(|it| it.chat.is_empty()));
        arena.run_in_steps(ms(2000), ms(10));

        let [player, early, late] = &arena.clients[..] else { panic!() };
        for spectator in [early, late] {
            assert_eq!(spectator.frames, player.frames);
            assert_eq!(spectator.ending().unwrap().claims, player.ending().unwrap().claims);
            assert_eq!(spectator.all(EventKind::MatchStarted)[0].delay, ms(DELAY_MS));
            assert_eq!(spectator.chat, [(0, false, b"a spoiler".to_vec())]);
            let mut lags =
                spectator.arrivals.iter().zip(&player.arrivals).map(|(its, live)| *its - *live);
            assert!(lags.all(|lag| lag >= ms(DELAY_MS - 30)));
        }
        let lags = early.arrivals.iter().zip(&player.arrivals).map(|(its, live)| *its - *live);
        assert!(lags.max().unwrap() < ms(DELAY_MS + 600));
    }
}

#[test]
fn a_spectator_cannot_resume_its_way_to_the_present() {
    let mut arena = watched(0.0);
    arena.run(ms(2000));
    arena.enter(config(|_| {}), 8, arena.pass(None), 10);
    arena.run(ms(100));
    assert_eq!(arena.clients[2].reasons, [Reason::FutureFrame]);
}

#[test]
fn a_match_that_its_players_abandon_is_shown_to_its_end_at_its_pace() {
    let mut arena = watched(0.0);
    arena.run_in_steps(ms(5000), ms(10));
    arena.world.close(&arena.clients[0].endpoint);
    arena.run_in_steps(ms(29_000 + DELAY_MS), ms(10));
    assert!(arena.host.ending().is_some() && arena.clients[1].ending().is_none());
    arena.run_in_steps(ms(2000), ms(10));
    assert_eq!(arena.clients[1].ending().unwrap().frame, arena.host.ending().unwrap().frame);
}

/// Two players, and a spectator who is client 2. Any other seats stay empty.
fn watched_duel(seats: u32) -> Arena {
    let host = config(|config| config.lockstep.spectator_delay = ms(DELAY_MS));
    let mut arena = Arena::new(host, settings(seats, |_| {}));
    (0..2).for_each(|seat| _ = arena.sit(seat, 0, link(seat.into(), 40, 0.0)));
    arena.enter(config(|_| {}), 7, arena.pass(None), 0);
    arena.run(ms(500));
    if seats > 2 {
        arena.host.endpoint.start_match(ROOM).unwrap();
    }
    arena.run(ms(500));
    arena
}

#[test]
fn a_message_to_all_comes_after_the_delay_and_one_to_seats_never() {
    let mut arena = watched_duel(2);
    arena.say(0, Some(0b11), b"go left").unwrap();
    arena.say(1, None, b"good luck").unwrap();
    arena.run_in_steps(ms(DELAY_MS), ms(10));
    assert_eq!((arena.clients[0].chat.len(), arena.clients[2].chat.len()), (2, 0));
    arena.run(ms(200));
    assert_eq!(arena.clients[0].chat.len(), 2, "a player is not told twice");
    assert_eq!(arena.clients[2].chat, [(1, false, b"good luck".to_vec())]);
}

#[test]
fn a_flood_costs_spectators_only_that_seats_messages_and_only_while_it_is_held() {
    let mut arena = watched_duel(64);
    for count in 0..200u8 {
        arena.say(0, None, &[count; 1024]).unwrap();
        arena.run_in_steps(ms(100), ms(10));
    }
    arena.say(1, None, &[200; 1024]).unwrap();
    arena.run_in_steps(ms(DELAY_MS), ms(10));
    arena.say(0, None, &[201; 1024]).unwrap();
    arena.run_in_steps(ms(DELAY_MS + 200), ms(10));

    let heard = |client: usize| arena.clients[client].chat.iter().map(|it| it.2[0]);
    assert!(heard(1).eq(0..=201));
    let share = (128 << 10) / (1024 + 64);
    assert_eq!(heard(2).collect::<Vec<_>>(), Vec::from_iter((0..share as u8).chain([200, 201])));
    assert_eq!(arena.host.endpoint.lockstep_stats().unwrap().delayed_messages_dropped, 200 - share);
}

#[test]
fn a_room_that_closes_first_hands_over_the_messages_that_it_holds() {
    let mut arena = watched_duel(2);
    arena.host.endpoint.end_match(ROOM).unwrap();
    arena.run_in_steps(ms(DELAY_MS), ms(10));
    arena.say(0, None, b"again?").unwrap();
    arena.run_in_steps(ms(31_000), ms(10));
    assert_eq!(arena.clients[2].reasons, [Reason::MatchOver]);
    assert_eq!(arena.clients[2].chat, [(0, false, b"again?".to_vec())]);
}

#[test]
fn the_last_words_of_a_match_come_before_its_end() {
    for pause in (0..70).step_by(10) {
        let mut arena = watched_duel(2);
        arena.run(ms(pause));
        arena.say(0, None, b"gg").unwrap();
        for Node { endpoint, peer, .. } in &arena.clients[..2] {
            endpoint.report_result(*peer, 1, b"won").unwrap();
        }
        arena.run_in_steps(ms(DELAY_MS - 500), ms(10));
        for _ in 0..100 {
            arena.step(ms(10));
            let spectator = &arena.clients[2];
            assert!(spectator.ending().is_none() || spectator.chat.len() == 1, "{pause} ms");
        }
        assert!(arena.clients[2].ending().is_some());
    }
}
