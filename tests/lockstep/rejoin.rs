//! Players come back, and spectators come late.

use hawser::{Error, EventKind, Reason};

use crate::support::*;

#[test]
fn a_rejoin_half_an_hour_in_catches_up_without_delaying_the_others() {
    let mut arena = Arena::playing(settings(10, |_| {}), |_| link(0, 0, 0.0));
    arena.run_in_steps(ms(1_800_000), TICK);
    arena.world.close(&arena.clients[9].endpoint);
    // From here on, all that the host sends shares one modest uplink.
    let mut uplink = link(0, 20, 0.0);
    uplink.bits_per_second = Some(20_000_000);
    arena.host.endpoint.set_link(Some(uplink)).unwrap();
    arena.run(ms(1000));

    let undisturbed = arena.clients[0].arrivals.len();
    arena.sit(9, 0, link(1, 100, 0.05));
    let took = arena.run_until(ms(20_000), |arena| {
        arena.clients[10].frames.len() + 2 >= arena.clients[0].frames.len()
    });
    println!("{} frames were caught up in {took:?}", arena.clients[10].frames.len());
    for other in &arena.clients[..9] {
        let lateness = other.arrivals[undisturbed..]
            .windows(2)
            .map(|pair| (pair[1] - pair[0]).abs_diff(TICK))
            .max();
        assert!(lateness.is_some_and(|late| late <= ms(5)), "{lateness:?}");
    }

    arena.clients[10].is_playing = true;
    arena.run(ms(1000));
    arena.finish();
    let (returned, stayed) = (&arena.clients[10], &arena.clients[0]);
    assert!(returned.frames.len() > 27_000 && returned.frames == stayed.frames);
    assert!(stayed.applied(9).ends_with(&Vec::from_iter(1..=returned.inputs_sent)));
    let changes: Vec<_> = stayed
        .frames
        .iter()
        .filter(|frame| frame.2 | frame.3 != 0)
        .map(|frame| (frame.2, frame.3))
        .collect();
    assert_eq!(changes, [(0, 1 << 9), (1 << 9, 0)]);
}

#[test]
fn a_player_resumes_from_the_frame_it_has_and_replaces_its_old_connection() {
    let mut arena = Arena::playing(settings(3, |_| {}), |seat| link(seat.into(), 60, 0.1));
    arena.world.close(&arena.clients[2].endpoint);
    arena.run(ms(12_000));
    arena.sit(1, 170, link(7, 60, 0.1));
    arena.finish();
    assert_eq!(arena.clients[1].reasons, [Reason::Replaced]);
    assert!(arena.clients[3].frames == arena.clients[0].frames[170..]);
    let start = arena.clients[3].all(EventKind::MatchStarted)[0];
    assert_eq!((start.seat, start.frame, start.seats), (Some(1), 170, 0b011));
}

#[test]
fn a_spectator_can_come_at_any_time_and_cannot_play() {
    let mut arena =
        Arena::new(config(|config| config.lockstep.max_spectators = 2), settings(1, |_| {}));
    let pass = arena.pass(None);
    arena.enter(config(|_| {}), 1, pass.clone(), 0);
    arena.run(ms(1000));
    arena.sit(0, 0, link(0, 30, 0.0)).is_playing = true;
    arena.run_in_steps(ms(30_000), ms(10));
    (2..4).for_each(|player| _ = arena.enter(config(|_| {}), player, pass.clone(), 0));
    arena.run(ms(100));
    assert!(matches!(arena.clients[2].send_input(), Err(Error::NotPlaying(_))));
    arena.finish();
    assert!(
        arena.clients[..3]
            .iter()
            .all(|client| client.frames.len() > 450 && client.frames == arena.clients[1].frames)
    );
    assert_eq!(arena.clients[3].reasons, [Reason::ServerFull]);
}
