//! Today's server is told what the recorded client said, sealed under the keys of a new handshake.

use std::time::Duration;

use hawser::testing::World;
use hawser::{EventKind, Events, Reason};

use super::frames::{Frame, Record};
use super::keys::Handshake;
use super::packets::{CLIENT, Exchange};
use super::studio::{DELIVERIES, STRANGER, server_config};
use super::tape::Tape;
use super::{VISIT, script};

/// Numbers this far apart soon wrap their low bits and renew the key.
const STRIDE: u64 = 5000;

#[test]
fn todays_server_understands_the_recorded_client() {
    let recorded = Exchange::decode(&Tape::parse(VISIT));
    let mut world = World::new(0);
    let (server, address) = world.add(server_config());
    server.listen("", 0).unwrap();
    world.capture();
    let tell = |datagram: &[u8]| {
        world.inject(STRANGER, address, datagram);
        world.advance(Duration::from_millis(1));
    };

    let handshake = Handshake::new(7, true, &[3; 32]);
    tell(&handshake.hello);
    let session = handshake.read_welcome(&world.capture()[0].bytes);
    tell(&session.join_packet(&recorded.join));
    for packet in &recorded.packets[CLIENT] {
        // Answers to the recorded server's packets would be lies to this one.
        let frames = packet.frames.iter().filter(|(frame, _)| !is_answer(frame));
        let frames: Vec<u8> = frames.flat_map(|(_, bytes)| bytes.clone()).collect();
        tell(&session.data_packet(packet.flags, packet.number * STRIDE, &frames));
    }
    assert_eq!(server.stats().unwrap().dropped_unauthenticated, 0);

    let mut events = Events::new();
    server.poll(&mut events).unwrap();
    let events: Vec<_> = events.iter().collect();
    let [(arrival, payload), messages @ .., (departure, text)] = &events[..] else {
        panic!("{events:?}")
    };
    assert_eq!((arrival.kind, *payload), (EventKind::Connected, script::PAYLOAD));
    assert_eq!((departure.reason, departure.tag), (Some(Reason::ClosedByPeer), script::CLOSE_CODE));
    assert_eq!(*text, script::CLOSE_TEXT.as_bytes());
    let lines = messages.iter().map(|(event, body)| {
        let (mode, _) = DELIVERIES.into_iter().find(|(_, each)| *each == event.delivery).unwrap();
        let labels = [event.service.into(), event.msg_id.into(), event.tag.into()];
        (mode, event.channel, Record { labels, body: body.to_vec() })
    });
    assert_eq!(script::by_lane(lines), script::from_client());
}

fn is_answer(frame: &Frame) -> bool {
    matches!(frame, Frame::Ack(_) | Frame::Discarded(_) | Frame::Response(_))
}

#[test]
fn a_hello_of_another_version_gets_the_version_packet() {
    let mut world = World::new(0);
    let (server, address) = world.add(server_config());
    server.listen("", 0).unwrap();
    world.capture();
    let mut hello = Handshake::new(7, false, &[3; 32]).hello;
    hello[5..7].copy_from_slice(&u16::MAX.to_le_bytes());
    world.inject(STRANGER, address, &hello);
    world.advance(Duration::from_millis(1));
    assert_eq!(world.capture()[0].bytes, [0x81, 7, 0, 0, 0, 1, 0]);
}
