//! A token that does not fit its room costs only its bearer.

use hawser::Reason;
use hawser::lockstep::Pass;

use crate::support::*;

#[test]
fn each_bad_pass_is_refused_with_its_reason() {
    let mut arena = Arena::new(config(|config| config.lockstep.max_rooms = 1), settings(2, |_| {}));
    (0..2).for_each(|seat| arena.sit(seat, 0, link(0, 0, 0.0)).is_playing = true);
    arena.run(ms(200));
    arena.world.close(&arena.clients[1].endpoint);
    arena.run(ms(200));

    // A later field overrides an earlier one.
    let beyond_the_seats = [arena.pass(Some(0)), vec![0x10, 2]].concat();
    let cases = [
        (7, Vec::new(), 0, Reason::BadSeat),
        (7, b"the game's own data".to_vec(), 0, Reason::BadSeat),
        (7, beyond_the_seats, 0, Reason::BadSeat),
        (7, Pass::new(ROOM, Some(2), settings(3, |_| {})).encode().unwrap(), 0, Reason::BadSeat),
        (7, arena.pass(Some(0)), 0, Reason::SeatTaken),
        (7, arena.pass(Some(1)), 0, Reason::SeatTaken),
        (101, arena.pass(Some(1)), 5000, Reason::FutureFrame),
        (7, Pass::new(2, Some(0), arena.settings).encode().unwrap(), 0, Reason::ServerFull),
    ];
    for (player, pass, synced, reason) in cases {
        arena.enter(config(|_| {}), player, pass, synced);
        arena.run(ms(200));
        let intruder = arena.clients.last().unwrap();
        assert_eq!((&intruder.reasons[..], intruder.frames.len()), (&[reason][..], 0));
    }
    assert_eq!(
        (arena.clients[0].frames.last().unwrap().1, &arena.clients[0].reasons),
        (0b01, &vec![])
    );
    assert_eq!(arena.host.endpoint.lockstep_stats().unwrap().peers_expelled, 8);
}

#[test]
fn settings_out_of_range_are_named() {
    for (bad, name) in [
        (Pass::new(1, Some(2), settings(2, |_| {})), "seat is 2"),
        (Pass::new(1, None, settings(65, |_| {})), "seats is 65"),
        (Pass::new(1, None, settings(2, |settings| settings.tick = ms(1))), "tick is 1ms"),
        (
            Pass::new(1, None, settings(64, |settings| settings.max_input_size = 512)),
            "max_input_size is 131072",
        ),
    ] {
        assert!(bad.encode().unwrap_err().to_string().contains(name));
    }
}
