//! Every client gets the same frames, on time, whatever the link does.

use hawser::lockstep::MatchEnd;
use hawser::{EventKind, Events, Message};

use crate::support::*;

#[test]
fn every_client_sees_identical_frames_and_every_input_once_under_any_loss() {
    for seed in 0..24 {
        let loss = [0.0, 0.05, 0.2, 0.5][seed as usize % 4];
        let tick = ms([16, 33, 66, 100, 66, 16][seed as usize % 6]);
        let mut arena = Arena::playing(settings(5, |settings| settings.tick = tick), |seat| {
            let mut bad = link(seed * 100 + u64::from(seat), 20 + 70 * u64::from(seat), loss);
            (bad.jitter, bad.duplicate, bad.reorder, bad.reorder_delay) =
                (ms(seed), 0.1, 0.1, ms(150));
            (bad.outage, bad.outage_length) = (f64::from(seat % 2) * 0.1, ms(400));
            bad
        });
        arena.run_in_steps(ms(20_000), ms(5));
        arena.finish();

        let [end] = arena.host.all(EventKind::MatchEnded)[..] else { panic!("one end") };
        let first = &arena.clients[0];
        assert!(first.frames.iter().map(|frame| frame.0).eq(1..=end.frame));
        for (seat, client) in arena.clients.iter().enumerate() {
            assert!(client.frames == first.frames, "seed {seed}: seat {seat} differs");
            assert!(client.inputs_sent > 150);
            assert_eq!(
                first.applied(seat as u32),
                Vec::from_iter(1..=client.inputs_sent),
                "seed {seed}, seat {seat}"
            );
            assert_eq!(
                client.infos.last().map(|(_, info)| (info.frame, info.end)),
                Some((end.frame, Some(MatchEnd::EndedByHost)))
            );
        }
    }
}

#[test]
fn everyone_starts_with_the_same_seats_tick_and_seed() {
    let arena = Arena::playing(settings(3, |_| {}), |seat| link(0, 50 * u64::from(seat), 0.0));
    let hosts = arena.host.all(EventKind::MatchStarted)[0];
    assert_eq!(
        (&hosts.players, hosts.seats, hosts.settings.tick),
        (&vec![100, 101, 102], 0b111, TICK)
    );
    assert_ne!(hosts.settings.seed, 0);
    for (seat, client) in arena.clients.iter().enumerate() {
        let mut expected = hosts.clone();
        expected.seat = Some(seat as u32);
        assert_eq!(client.all(EventKind::MatchStarted), [&expected]);
    }
}

#[test]
fn a_lost_packet_is_made_good_by_the_next_tick() {
    let mut arena = Arena::playing(settings(2, |_| {}), |_| link(0, 200, 0.0));
    arena.run(ms(1000));
    let client = Clone::clone(&arena.clients[0].endpoint);
    client.set_link(Some(link(0, 200, 1.0))).unwrap();
    arena.run(TICK);
    client.set_link(Some(link(0, 200, 0.0))).unwrap();
    arena.run(ms(1000));
    let gaps = arena.clients[0].arrivals[5..].windows(2).map(|pair| pair[1] - pair[0]);
    assert_eq!(gaps.max(), Some(2 * TICK));
}

#[test]
fn ticks_do_not_drift_over_an_hour() {
    let sixtieth = std::time::Duration::from_micros(16_667);
    let mut arena =
        Arena::playing(settings(1, |settings| settings.tick = sixtieth), |_| link(0, 0, 0.0));
    arena.clients[0].is_playing = false;
    arena.run_in_steps(ms(3_600_000), ms(1000));
    arena.run(ms(100));
    let client = &arena.clients[0];
    let elapsed = *client.arrivals.last().unwrap() - client.arrivals[0];
    assert!(elapsed.abs_diff(sixtieth * (client.frames.len() as u32 - 1)) <= ms(1));
    assert_eq!(client.frames.len(), 216_002);
}

#[test]
fn a_player_who_is_gone_or_not_polling_stalls_nobody_and_misses_nothing() {
    let mut arena = Arena::new(config(|_| {}), settings(3, |_| {}));
    arena.sit(0, 0, link(0, 40, 0.0)).is_playing = true;
    arena.sit(1, 0, link(0, 40, 0.0));
    let pass = arena.pass(Some(2));
    arena.enter(config(|config| config.receive_queue_size = 4096), 102, pass, 0).is_polling = false;
    arena.run(ms(1000));
    arena.clients[1].endpoint.set_link(Some(link(0, 40, 1.0))).unwrap();
    arena.run_in_steps(ms(60_000), ms(2));
    assert!(
        arena.clients[0].arrivals[3..]
            .windows(2)
            .all(|pair| (pair[1] - pair[0]).abs_diff(TICK) <= ms(2))
    );
    assert_eq!(
        arena.clients[0]
            .frames
            .iter()
            .map(|frame| frame.3)
            .filter(|&left| left != 0)
            .collect::<Vec<_>>(),
        [0b010]
    );

    arena.clients[2].is_polling = true;
    arena.run(ms(1));
    assert!(arena.clients[2].frames.len() < 100, "what waited for it was bounded");
    arena.finish();
    assert!(arena.clients[2].frames == arena.clients[0].frames);
}

#[test]
fn frames_larger_than_a_packet_get_through() {
    let rules = settings(6, |settings| settings.max_input_size = 512);
    let mut arena = Arena::playing(rules, |seat| link(seat.into(), 80, 0.1));
    for number in 1..=100u32 {
        for client in &mut arena.clients {
            client.is_playing = false;
            client.endpoint.send_input(client.peer, &number.to_le_bytes().repeat(128)).unwrap();
        }
        arena.run(ms(33));
    }
    arena.finish();
    assert!(arena.clients.iter().all(|client| client.frames == arena.clients[0].frames));
    assert!(arena.clients[0].applied(5).ends_with(&Vec::from_iter(1..=100)));
}

#[test]
fn a_room_of_ten_costs_a_player_few_bytes_and_one_packet_each_way_per_tick() {
    let mut arena = Arena::playing(settings(10, |_| {}), |_| link(0, 40, 0.0));
    arena.run(ms(3000));
    let before = arena.clients[0].endpoint.stats().unwrap();
    arena.run(TICK * 150);
    let after = arena.clients[0].endpoint.stats().unwrap();
    let packets = after.packets_received - before.packets_received;
    assert_eq!((packets, after.packets_sent - before.packets_sent), (150, 150));
    let per_second = (after.bytes_received - before.bytes_received + 28 * packets) as f64 / 9.9;
    assert!(per_second < 3700.0, "{per_second} bytes a second, IP and UDP headers included");
}

#[test]
fn a_short_keepalive_costs_no_packets_besides_the_frames() {
    for keepalive in [100, 150, 300, 528] {
        let host = config(|config| config.keepalive = ms(keepalive));
        let mut arena = Arena::new(host, settings(1, |_| {}));
        arena.sit(0, 0, link(0, 40, 0.0));
        arena.run(ms(3000));
        let received = |arena: &Arena| arena.clients[0].endpoint.stats().unwrap().packets_received;
        let before = received(&arena);
        arena.run(TICK * 150);
        assert_eq!(received(&arena) - before, 150, "with a keepalive of {keepalive} ms");
    }
}

#[test]
fn the_game_keeps_the_other_channels() {
    let mut arena = Arena::playing(settings(1, |_| {}), |_| link(0, 10, 0.0));
    let Node { endpoint, peer, .. } = &arena.clients[0];
    assert!(endpoint.send(&Message::to(*peer).channel(31), b"ours").is_err());
    endpoint.send(&Message::to(*peer).channel(30), b"good game").unwrap();
    arena.host.is_polling = false;
    arena.run(ms(200));
    let mut events = Events::new();
    arena.host.endpoint.poll(&mut events).unwrap();
    assert_eq!(events.iter().map(|(_, data)| data).collect::<Vec<_>>(), [b"good game"]);
}
