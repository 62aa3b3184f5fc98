//! Messages from player to player.

use hawser::testing::Firewall;
use hawser::{Error, Reason};

use crate::support::*;

#[test]
fn a_message_reaches_all_or_the_chosen_seats_before_during_and_after_the_match() {
    let mut arena = Arena::new(config(|_| {}), settings(4, |_| {}));
    (0..3).for_each(|seat| _ = arena.sit(seat, 0, link(seat.into(), 100, 0.1)));
    arena.enter(config(|_| {}), 7, arena.pass(None), 0);
    let steps: [fn(&Arena); 3] = [
        |_| {},
        |it| it.host.endpoint.start_match(ROOM).unwrap(),
        |it| it.host.endpoint.end_match(ROOM).unwrap(),
    ];
    for step in steps {
        step(&arena);
        arena.run(ms(2000));
        arena.say(1, None, b"all").unwrap();
        arena.say(1, Some(0b1100), &[2; 1024]).unwrap();
        assert!(matches!(arena.say(3, None, b"boo"), Err(Error::NotAllowed(_))));
        arena.run(ms(2000));
        let (public, private) = ((1, false, b"all".to_vec()), (1, true, vec![2; 1024]));
        for (seat, client) in arena.clients.iter_mut().enumerate() {
            let expected = [public.clone(), private.clone()];
            assert_eq!(std::mem::take(&mut client.chat), expected[..if seat == 2 { 2 } else { 1 }]);
        }
    }
}

#[test]
fn the_sender_is_held_to_the_rate_and_loses_nothing_that_was_accepted_even_through_a_stall() {
    let mut arena = Arena::playing(settings(2, |_| {}), |seat| link(seat.into(), 60, 0.0));
    let mut accepted = Vec::new();
    for step in 0..2000u32 {
        let is_stalled = (500..1300).contains(&step);
        let firewall =
            Firewall { drops_tcp: is_stalled, drops_udp_out: is_stalled, ..Firewall::default() };
        arena.world.set_firewall(arena.address_of(0), firewall);
        match arena.say(0, Some(0b10), &step.to_le_bytes()) {
            Ok(()) => accepted.push(step),
            Err(error) => assert!(matches!(error, Error::QueueFull { .. }), "{error}"),
        }
        arena.step(ms(10));
    }
    arena.clients[0].endpoint.report_result(arena.clients[0].peer, 1, b"").unwrap();
    arena.run(ms(2000));
    assert!((225..=235).contains(&accepted.len()), "{}", accepted.len());
    assert!(arena.clients[1].chat.iter().map(|it| number(&it.2)).eq(accepted));
    assert_eq!(arena.host.reasons, []);
}

#[test]
fn a_game_that_never_polls_is_disconnected_before_messages_fill_its_memory() {
    let mut arena = Arena::new(config(|_| {}), settings(17, |_| {}));
    (0..16).for_each(|seat| _ = arena.sit(seat, 0, link(0, 10, 0.0)));
    arena.run(ms(500));
    arena.clients[0].is_polling = false;
    for _ in 0..1200 {
        (1..16).for_each(|client| arena.say(client, Some(1), &[0; 1024]).unwrap());
        arena.step(ms(100));
    }
    arena.clients[0].is_polling = true;
    arena.run(ms(10));
    assert_eq!(arena.clients[0].reasons, [Reason::MemoryLimit]);
}
