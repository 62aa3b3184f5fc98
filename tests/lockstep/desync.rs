//! The host names the first frame that differs, and who differs.

use hawser::EventKind;

use crate::support::*;

fn verdicts(node: &Node) -> Vec<(u32, u64)> {
    node.all(EventKind::Desync).iter().map(|info| (info.frame, info.seats)).collect()
}

/// Half a minute of play at 20% loss, in which each seat has the given checksums.
fn play(seed: u64, checksums: &[Checksum]) -> Arena {
    let rules = settings(checksums.len() as u32, |_| {});
    let mut arena = Arena::playing(rules, |seat| {
        link(seed * 10 + u64::from(seat), 20 + 60 * u64::from(seat), 0.2)
    });
    arena
        .clients
        .iter_mut()
        .zip(checksums)
        .for_each(|(client, checksum)| client.checksum = *checksum);
    arena.run_in_steps(ms(30_000), ms(10));
    arena
}

const TRUE: Checksum = Some(|frame| u64::from(frame) * 7);
const OFF_FROM_200: Checksum = Some(|frame| u64::from(frame) * 7 + u64::from(frame >= 200));
const OFF_FROM_201: Checksum = Some(|frame| u64::from(frame) * 7 + 2 * u64::from(frame >= 201));

#[test]
fn a_planted_desync_is_named_with_its_frame_and_seat_to_everyone_once() {
    for seed in 0..10 {
        let mut checksums = [TRUE; 5];
        checksums[seed as usize % 5] = OFF_FROM_200;
        let arena = play(seed, &checksums);
        for node in arena.clients.iter().chain([&arena.host]) {
            assert_eq!(verdicts(node), [(200, 1 << (seed % 5))]);
        }
    }
}

#[test]
fn an_earlier_difference_from_a_slower_seat_is_named_first() {
    let mut arena = play(0, &[OFF_FROM_201, TRUE, TRUE, TRUE, OFF_FROM_200]);
    let found = verdicts(&arena.host);
    arena.enter(config(|_| {}), 1, arena.pass(None), 0);
    arena.run(ms(10));
    assert_eq!(verdicts(&arena.clients[5]), found[..1], "a latecomer is told of the first");
    assert_eq!(found[0], (200, 0b10000));
    assert_eq!(found[1..], [(201, 0b00001)]);
}

#[test]
fn agreement_is_silent_a_tie_names_both_and_a_silent_seat_delays_nothing_for_long() {
    assert_eq!(verdicts(&play(0, &[TRUE; 4]).host), []);
    assert_eq!(verdicts(&play(0, &[TRUE, OFF_FROM_200]).host), [(200, 0b11)]);
    assert_eq!(verdicts(&play(0, &[TRUE, None, OFF_FROM_200, TRUE]).host), [(200, 0b100)]);
}
