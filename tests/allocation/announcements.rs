//! A length, a count or a range that a few bytes announce costs nothing until its data arrives,
//! and one past its limit is refused without waiting for that data.

use std::io::Write;
use std::net::TcpStream;
use std::time::{Duration, Instant};

use hawser::lockstep::{MatchEnd, MatchSettings, Replay};
use hawser::{
    ByteOrder, Config, Endpoint, EventKind, Events, Framing, LengthField, Reason, WireKind,
};

use crate::handmade::{Handmade, frame, varints};
use crate::support::*;

/// A quarter of the smallest thing that is announced here.
const CAP: u64 = 16 * KIB;
const HUGE: u64 = 1 << 55;

const ORDERED: u8 = 1;
const UNORDERED: u8 = 3;
const UNORDERED_PIECE: u8 = 4;
const UNRELIABLE: u8 = 5;
const UNRELIABLE_PIECE: u8 = 7;

/// Why the server ended the connection on getting these frames, if it did.
#[track_caller]
fn verdict(frames: &[u8]) -> Vec<Reason> {
    let served = Served::new(Config::default());
    let mut client = Handmade::connect(&served, &[]);
    client.send(&served, frames);
    capped(CAP, frames, || served.world.advance(ms(1)));
    assert_eq!(served.server.stats().unwrap().dropped_unauthenticated, 0);
    reasons(&served.server)
}

fn record_header(size: u64) -> Vec<u8> {
    varints(&[size + 8])
}

fn repair(id: u64, size: u64, number: u64) -> Vec<u8> {
    let bytes = [varints(&[0, id, size, number]), vec![0; 4 + 128]].concat();
    [varints(&[17, bytes.len() as u64]), bytes].concat()
}

#[test]
fn the_largest_messages_and_offsets_cost_only_what_has_arrived_of_them() {
    let (reliable, unreliable) = (4 * MIB, 64 * KIB);
    for frames in [
        frame(ORDERED, &[0], &record_header(reliable)),
        frame(ORDERED, &[reliable], &[1]),
        frame(ORDERED, &[HUGE], &[1]),
        frame(UNORDERED, &[reliable], &[9, 1]),
        frame(UNORDERED, &[HUGE], &[9, 1]),
        frame(UNORDERED_PIECE, &[0, reliable, 0], &record_header(reliable - 4)),
        frame(UNORDERED_PIECE, &[0, reliable, reliable - 1], &[1]),
        frame(UNRELIABLE_PIECE, &[2, unreliable, 0], &record_header(unreliable - 3)),
        frame(UNRELIABLE_PIECE, &[2, unreliable, unreliable - 1], &[1]),
        repair(2, unreliable, 500),
        repair(2, HUGE, 0),
    ] {
        assert_eq!(verdict(&frames), [], "{frames:?}");
    }
}

#[test]
fn unfinished_unreliable_messages_do_not_pile_up() {
    let served = Served::new(Config::default());
    let mut client = Handmade::connect(&served, &[]);
    capped(64 * KIB, "first pieces", || {
        for id in 1..10_000 {
            client.send(&served, &frame(UNRELIABLE_PIECE, &[id * 2, 64 * KIB, 500], &[1]));
            served.world.advance(Duration::from_micros(100));
            served.world.capture();
        }
    });
    assert_eq!(reasons(&served.server), []);
}

#[test]
fn the_buffers_of_large_messages_are_not_kept_by_tiny_pieces() {
    let served = Served::new(Config::default());
    let mut client = Handmade::connect(&served, &[]);
    let (record, mut events) = ([record_header(30_000), vec![0; 30_000]].concat(), Events::new());
    let size = record.len() as u64;
    // Kept, they would take over a megabyte. The packets and events in passing take a quarter of one.
    capped(512 * KIB, "a piece after each", || {
        for id in (1..40).map(|count| count * 4) {
            for (position, bytes) in (0..).step_by(1000).zip(record.chunks(1000)) {
                client.send(&served, &frame(UNRELIABLE_PIECE, &[id, size, position], bytes));
            }
            client.send(&served, &frame(UNRELIABLE_PIECE, &[id + 2, size, 500], &[1]));
            served.world.advance(ms(1));
            served.world.capture();
            assert_eq!(count(&served.server, &mut events, EventKind::Message), 1);
        }
    });
}

#[test]
fn repair_symbols_do_not_pile_up() {
    let served = Served::new(Config::default());
    let mut client = Handmade::connect(&served, &[]);
    let mut send = |frame: Vec<u8>| {
        client.send(&served, &frame);
        served.world.advance(Duration::from_micros(100));
        served.world.capture();
    };
    capped(64 * KIB, "one each", || (1..2000).for_each(|id| send(repair(id * 2, 64 * KIB, 0))));
    capped(CAP, "the same", || (0..2000).for_each(|_| send(repair(4000, 64 * KIB, 0))));
    assert_eq!(reasons(&served.server), []);
}

#[test]
fn a_reliable_size_past_its_limit_ends_the_connection_at_the_first_packet() {
    for size in [4 * MIB + 64, u32::MAX.into(), HUGE] {
        for frames in [
            frame(ORDERED, &[0], &[record_header(size), vec![7; 32]].concat()),
            frame(UNORDERED_PIECE, &[0, size, 100], &[1]),
        ] {
            let verdict = verdict(&frames);
            let is_refused =
                matches!(verdict[..], [Reason::MessageTooLarge | Reason::ProtocolError]);
            assert!(is_refused, "{frames:?}: {verdict:?}");
        }
    }
}

#[test]
fn an_unreliable_size_past_its_limit_is_dropped_at_the_first_piece() {
    let served = Served::new(Config::default());
    let mut client = Handmade::connect(&served, &[]);
    for (id, size) in [(2, 64 * KIB + 64), (4, u32::MAX.into()), (6, HUGE)] {
        client.send(&served, &frame(UNRELIABLE_PIECE, &[id, size, 0], &[1]));
    }
    capped(CAP, "the pieces", || served.world.advance(ms(1)));
    let stats = served.server.stats().unwrap();
    assert_eq!((stats.dropped_too_large, stats.receive_queue_bytes, stats.peers), (3, 0, 1));
}

#[test]
fn lengths_offsets_and_ranges_that_cannot_be_true_are_protocol_errors() {
    let gaps = varints(&[HUGE / 1024; 2 * 60]);
    for frames in [
        frame(UNORDERED_PIECE, &[0, 100, HUGE], &[1]),
        frame(UNRELIABLE_PIECE, &[2, 100, HUGE], &[1]),
        repair(2, 100, 0),
        repair(2, 1000, 64),
        repair(2, 1000, HUGE),
        [vec![UNRELIABLE << 5], record_header(60 * KIB)].concat(),
        varints(&[1, 0, HUGE, HUGE]),
        [varints(&[2, 0, 60, HUGE, 0]), gaps].concat(),
        vec![2, 0, 255, 0, 0],
        varints(&[4, 1, 0, HUGE]),
        varints(&[31, HUGE]),
    ] {
        assert_eq!(verdict(&frames), [Reason::ProtocolError], "{frames:?}");
    }
}

#[test]
fn a_vast_range_of_discarded_packets_is_not_walked() {
    // The frame only qualifies the ack that follows, which is what must be true.
    let (discarded, ack_of_the_first_packet) = ([5, 0, HUGE, HUGE], [1, 0, 0, 0]);
    assert_eq!(verdict(&varints(&[discarded, ack_of_the_first_packet].concat())), []);
}

#[test]
fn the_largest_match_costs_little_until_it_is_played() {
    let mut served = Served::new(Config::new(WireKind::Lockstep));
    let mut settings = MatchSettings::new(64);
    (settings.max_frames, settings.max_input_size, settings.max_inputs_per_frame) =
        (1 << 24, 48, 16);
    let token = served.token(ROOM, settings);
    capped(64 * KIB, "the room", || {
        Handmade::connect(&served, &token);
        served.server.start_match(ROOM).unwrap();
        served.world.advance(ms(200));
    });
    assert_eq!(served.server.lockstep_stats().unwrap().frames, 3);
}

#[test]
fn a_lockstep_client_that_claims_vast_numbers_is_expelled_at_no_cost() {
    let most = u64::from(u32::MAX);
    for (what, up) in [
        ("a confirmation", varints(&[1 << 3, most])),
        ("an input's size", varints(&[3 << 3, most])),
        ("the length of input data", varints(&[4 << 3 | 2, most])),
        ("a checksum's frame", [varints(&[6 << 3, most, 7 << 3 | 1]), vec![0; 8]].concat()),
    ] {
        let mut served = Served::new(Config::new(WireKind::Lockstep));
        let token = served.token(ROOM, MatchSettings::new(1));
        let mut client = Handmade::connect(&served, &token);
        let channel = UNRELIABLE << 5 | hawser::lockstep::CHANNEL;
        client.send(&served, &[vec![channel], record_header(up.len() as u64), up].concat());
        capped(CAP, what, || served.world.advance(ms(1)));
        assert_eq!(served.server.lockstep_stats().unwrap().peers_expelled, 1, "{what}");
    }
}

#[test]
fn a_replay_record_that_announces_sixteen_megabytes_costs_nothing() {
    let whole = include_bytes!("../lockstep/fixtures/version-1.replay");
    let start_size = u32::from_le_bytes([whole[13], whole[14], whole[15], 0]) as usize;
    let header = [2, 0xff, 0xff, 0xff];
    let checksum = crc32fast::hash(&[1u32.to_le_bytes(), header].concat()).to_le_bytes();
    let file = [&whole[..12 + 8 + start_size + 4], &header, &checksum, &[1]].concat();
    let replay = capped(CAP, "the replay", || Replay::parse(file).unwrap());
    assert_eq!(replay.info().end, Some(MatchEnd::CutShort));
}

/// A TCP server, and clients that it has accepted.
fn tcp_server(config: Config, clients: usize) -> (Endpoint, Vec<TcpStream>) {
    let server = Endpoint::new(config).unwrap();
    let address = server.listen("127.0.0.1", 0).unwrap();
    let streams = (0..clients).map(|_| TcpStream::connect(address).unwrap()).collect();
    serve_until(&server, || server.stats().unwrap().peers as usize == clients);
    assert_eq!(count(&server, &mut Events::new(), EventKind::Connected), clients);
    (server, streams)
}

#[track_caller]
fn serve_until(server: &Endpoint, is_done: impl Fn() -> bool) {
    let started = Instant::now();
    while !is_done() {
        assert!(started.elapsed() < Duration::from_secs(30), "gave up waiting");
        server.wait(ms(5));
    }
}

#[test]
fn a_tcp_packet_costs_only_what_has_arrived_of_it() {
    let (server, streams) = tcp_server(config(WireKind::CommandTcp, |_| {}), 20);
    streams.iter().for_each(|mut stream| stream.write_all(&[0xff, 0xff, 1]).unwrap());
    capped(CAP, "twenty lengths", || {
        serve_until(&server, || server.stats().unwrap().bytes_received == 20 * 3)
    });
    assert_eq!(reasons(&server), []);
}

#[test]
fn a_frame_of_megabytes_costs_only_what_has_arrived_of_it() {
    let framing = Framing::LengthField(LengthField::new(4, ByteOrder::BigEndian));
    let (server, streams) = tcp_server(config(WireKind::Stream, |it| it.framing = framing), 20);
    streams.iter().for_each(|mut stream| stream.write_all(&[0, 0x40, 0, 0, 1]).unwrap());
    capped(CAP, "twenty lengths", || {
        serve_until(&server, || server.stats().unwrap().bytes_received == 20 * 5)
    });
    assert_eq!(reasons(&server), []);
}

#[test]
fn a_tcp_length_past_the_limit_is_refused_without_its_body() {
    let config = config(WireKind::CommandTcp, |config| config.max_reliable_size = 100);
    let (server, mut streams) = tcp_server(config, 1);
    streams[0].write_all(&(10 + 101u16).to_le_bytes()).unwrap();
    capped(CAP, "the length", || {
        serve_until(&server, || server.stats().unwrap().bytes_received == 2)
    });
    assert_eq!(reasons(&server), [Reason::MessageTooLarge]);
}
