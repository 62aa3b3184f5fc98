//! A generous limit costs nothing until it is used, and those whom a limit turns away leave little.

use hawser::lockstep::{MatchEnd, MatchInfo, MatchSettings, Pass};
use hawser::{Config, Endpoint, Error, EventKind, Events, Reason, WireKind};

use crate::support::*;

type Setting = (&'static str, fn(&mut Config) -> &mut u32, u32);

/// Each with the most that it may be.
const SETTINGS: [Setting; 11] = [
    ("max_peers", |config| &mut config.max_peers, 1 << 20),
    ("max_peers_per_address", |config| &mut config.max_peers_per_address, 1 << 20),
    ("max_reliable_size", |config| &mut config.max_reliable_size, 64 << 20),
    ("max_unreliable_size", |config| &mut config.max_unreliable_size, 1 << 20),
    ("max_packet_size", |config| &mut config.max_packet_size, 8952),
    ("send_queue_size", |config| &mut config.send_queue_size, 1 << 30),
    ("receive_queue_size", |config| &mut config.receive_queue_size, 1 << 30),
    ("max_rooms", |config| &mut config.lockstep.max_rooms, 1 << 20),
    ("max_spectators", |config| &mut config.lockstep.max_spectators, 4096),
    ("max_history_size", |config| &mut config.lockstep.max_history_size, 1 << 30),
    ("catch_up_rate", |config| &mut config.lockstep.catch_up_rate, 1 << 30),
];

#[test]
fn the_largest_settings_reserve_nothing_and_larger_ones_are_refused() {
    let largest = config(WireKind::Lockstep, |config| {
        SETTINGS.iter().for_each(|(_, field, most)| *field(config) = *most)
    });
    capped(512 * KIB, "a match", || {
        let (player, _) = Served::new(largest.clone()).add_client(largest.clone());
        assert_eq!(count(&player, &mut Events::new(), EventKind::MatchStarted), 1);
    });
    for (name, field, _) in SETTINGS {
        let mut config = largest.clone();
        *field(&mut config) += 1;
        let error = capped(4 * KIB, name, || Endpoint::new(config).err());
        assert!(matches!(error, Some(Error::InvalidArgument(text)) if text.starts_with(name)));
    }
}

/// After one player has a place, 200 more come with these passes, from one address.
#[track_caller]
fn assert_turned_away(limit: fn(&mut Config), pass: fn(u64) -> Pass, reason: Reason) {
    let mut served = Served::new(config(WireKind::Lockstep, limit));
    let (client, address) = served.world.add(Config::new(WireKind::Lockstep));
    served.world.move_to(address, stranger(0));
    served.dial(&client, ROOM);
    served.world.advance(ms(100));
    let mut come = |player| {
        let token = served.token_with(player, &pass(player));
        client.join_match("127.0.0.1", served.address.port(), &token, 0).unwrap();
        served.world.advance(ms(100));
        assert_eq!(reasons(&client), [reason]);
        reasons(&served.server);
    };
    come(1);
    // The server remembers each ticket and token until it expires.
    capped(200 * 256, reason, || (2..=200).for_each(come));
}

fn seat_in_own_room(player: u64) -> Pass {
    Pass::new(player, Some(0), MatchSettings::new(1))
}

#[test]
fn players_past_a_hosts_limits_leave_little_behind() {
    assert_turned_away(|config| config.max_peers = 1, seat_in_own_room, Reason::ServerFull);
    assert_turned_away(
        |config| config.lockstep.max_rooms = 1,
        seat_in_own_room,
        Reason::ServerFull,
    );
    assert_turned_away(
        |config| config.max_peers_per_address = 1,
        seat_in_own_room,
        Reason::TooManyFromAddress,
    );
    assert_turned_away(
        |config| config.lockstep.max_spectators = 0,
        |_| Pass::new(ROOM, None, MatchSettings::new(1)),
        Reason::ServerFull,
    );
}

#[test]
fn a_history_stops_at_its_limit() {
    let config = config(WireKind::Lockstep, |config| config.lockstep.max_history_size = 64 << 10);
    let mut served = Served::new(config.clone());
    let ((player, peer), mut events) = (served.add_client(config), Events::new());
    // Its buffers double as they grow, and hold both sizes while they move.
    let ending = capped(4 * 64 * KIB, "the history", || {
        (0..2000).find_map(|_| {
            player.send_input(peer, &[7; 64]).unwrap();
            served.world.advance(ms(66));
            player.poll(&mut events).unwrap();
            let (_, info) = events.iter().find(|(event, _)| event.kind == EventKind::MatchEnded)?;
            MatchInfo::parse(info).unwrap().end
        })
    });
    assert_eq!(ending, Some(MatchEnd::HistoryFull));
}
