//! A match under a cap on the sending rate.

use crate::support::*;

#[test]
fn frames_keep_to_a_tight_cap_and_none_is_lost() {
    let mut arena = Arena::playing(settings(2, |_| {}), |seat| link(seat.into(), 40, 0.05));
    let host = arena.host.endpoint.clone();
    let rate_over = |arena: &mut Arena, seconds| {
        let before = host.stats().unwrap().bytes_sent;
        arena.run(ms(seconds * 1000));
        (host.stats().unwrap().bytes_sent - before) / seconds
    };
    assert!(rate_over(&mut arena, 3) > 2400);
    for peer in arena.host.peers_with(hawser::EventKind::Connected) {
        host.set_max_send_rate(peer, 1000).unwrap();
    }
    arena.run(ms(3000));
    // Two caps, and the bare acks that they do not count.
    let capped = rate_over(&mut arena, 10);
    assert!(capped < 2200, "{capped}");
    arena.finish();
    let [first, second] = &arena.clients[..] else { unreachable!() };
    assert!(first.frames == second.frames);
    assert_eq!(second.applied(0), Vec::from_iter(1..=first.inputs_sent));
}
