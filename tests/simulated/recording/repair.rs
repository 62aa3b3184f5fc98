//! Today's server against a client whose erasure code is written from docs/native-wire.md alone.

use hawser::testing::World;
use hawser::{Config, Delivery, EventKind, Message, Reason, Redundancy};
use prost::encoding::encode_varint;

use super::frames::{Frame, Repair};
use super::keys::{Handshake, Welcomed, schema};
use super::packets::{self, Exchange, SERVER};
use super::{Tape, VISIT};
use crate::support::{Node, body, ms, stranger, with};

const CLIENT_ID: u32 = 7;
const CHANNEL: u8 = 3;

fn multiply(left: u8, right: u8) -> u8 {
    let double = |value: u8| value << 1 ^ if value < 0x80 { 0 } else { 0x1d };
    (0..8).rev().fold(0, |product, bit| double(product) ^ ((right >> bit & 1) * left))
}

fn repair(record: &[u8], id: u64, symbol_size: usize, number: usize) -> Repair {
    let blocks = record.len().div_ceil(symbol_size).div_ceil(64);
    let (row, mut symbol) = ((number / blocks) as u8, vec![0; symbol_size]);
    let sources = record.chunks(symbol_size).skip(number % blocks).step_by(blocks);
    for (x, source) in (64..).zip(sources) {
        let factor = (0..=255).find(|&factor| multiply(factor, x ^ row) == x).unwrap();
        symbol.iter_mut().zip(source).for_each(|(sum, &byte)| *sum ^= multiply(factor, byte));
    }
    let (size, checksum) = (record.len() as u64, crc32fast::hash(record));
    Repair { id, size, number: number as u64, checksum, symbol }
}

fn varints(values: &[u64]) -> Vec<u8> {
    let mut bytes = Vec::new();
    values.iter().for_each(|&value| encode_varint(value, &mut bytes));
    bytes
}

fn record_of(body: &[u8]) -> Vec<u8> {
    [&varints(&[body.len() as u64 + 8]), body].concat()
}

struct Visit {
    world: World,
    server: Node,
    session: Welcomed,
    next_number: u64,
}

impl Visit {
    fn new(limits: schema::Limits) -> Self {
        let mut world = World::new(0);
        let config = with(|config: &mut Config| config.redundancy = Redundancy::Always);
        let mut server = Node::server(&mut world, config);
        let handshake = Handshake::new(CLIENT_ID, false, &[3; 32]);
        world.capture();
        world.inject(stranger(0), server.address, &handshake.hello);
        world.advance(ms(1));
        let session = handshake.read_welcome(&world.capture()[0].bytes);
        let join = schema::Join { limits: Some(limits), ..Default::default() };
        world.inject(stranger(0), server.address, &session.join_packet(&join));
        world.advance(ms(1));
        server.collect();
        Self { world, server, session, next_number: 0 }
    }

    /// Has the server send an unreliable message.
    fn ask_for(&self, body: &[u8]) {
        let message = Message::to(self.server.seen[0].event.peer).delivery(Delivery::Unreliable);
        self.server.send(&message.channel(CHANNEL), body).unwrap();
        self.world.advance(ms(10));
    }

    /// Acknowledges all that the server sends for a while, and returns its frames.
    fn hear(&mut self) -> Vec<Frame> {
        let (mut frames, mut largest) = (Vec::new(), 0);
        for _ in 0..200 {
            for datagram in self.world.capture() {
                let packet =
                    packets::open(&datagram.bytes, CLIENT_ID, &self.session.secrets[SERVER]);
                frames.extend(packet.frames.into_iter().map(|(frame, _)| frame));
                largest = packet.number;
            }
            self.tell(&varints(&[1, 0, largest, largest]));
        }
        frames
    }

    fn tell(&mut self, frame: &[u8]) {
        let packet = self.session.data_packet(1, self.next_number, frame);
        self.next_number += 1;
        self.world.inject(stranger(0), self.server.address, &packet);
        self.world.advance(ms(1));
        self.server.collect();
    }

    fn tell_piece(&mut self, record: &[u8], symbol_size: usize, source: usize) {
        let bytes = record.chunks(symbol_size).nth(source).unwrap();
        let fields = [2, record.len(), source * symbol_size, bytes.len()].map(|it| it as u64);
        self.tell(&[&[7 << 5 | CHANNEL], &varints(&fields)[..], bytes].concat());
    }

    fn tell_repair(&mut self, Repair { id, size, number, checksum, symbol }: &Repair) {
        let fields = varints(&[CHANNEL.into(), *id, *size, *number]);
        let bytes = [&fields[..], &checksum.to_le_bytes(), symbol].concat();
        self.tell(&[varints(&[17, bytes.len() as u64]), bytes].concat());
    }
}

fn recorded_limits() -> schema::Limits {
    Exchange::decode(&Tape::parse(VISIT)).join.limits.unwrap()
}

fn todays_limits() -> schema::Limits {
    schema::Limits { takes_repair: true, ..recorded_limits() }
}

#[test]
fn the_recorded_client_is_sent_no_repair() {
    let mut visit = Visit::new(recorded_limits());
    visit.ask_for(&[1; 5000]);
    let frames = visit.hear();
    assert!(frames.iter().any(|frame| matches!(frame, Frame::UnreliablePiece(..))));
    assert!(!frames.iter().any(|frame| matches!(frame, Frame::Repair(..) | Frame::Extension)));
}

#[test]
fn the_servers_repair_symbols_are_those_of_the_specification() {
    let (mut visit, body) = (Visit::new(todays_limits()), body(1, 15_000));
    assert!(visit.session.welcome.limits.unwrap().takes_repair);
    visit.ask_for(&body);
    let mut count = 0;
    for frame in visit.hear() {
        if let Frame::Repair(CHANNEL, sent) = frame {
            assert_eq!(sent, repair(&record_of(&body), 2, sent.symbol.len(), count));
            count += 1;
        }
    }
    assert!(count >= 2);
}

#[test]
fn repair_gives_way_to_a_later_snapshot_but_not_to_a_small_message() {
    for (later_size, is_repaired) in [(60_000, false), (100, true)] {
        let mut visit = Visit::new(todays_limits());
        // It is larger than the first window, so it is still under way when the next comes.
        visit.ask_for(&[1; 60_000]);
        visit.ask_for(&vec![2; later_size]);
        let is_of_first = |frame: &Frame| matches!(frame, Frame::Repair(_, Repair { id: 2, .. }));
        assert_eq!(visit.hear().iter().any(is_of_first), is_repaired);
    }
}

#[test]
fn the_server_repairs_a_record_of_several_blocks_and_delivers_it_once() {
    let (mut visit, body) = (Visit::new(todays_limits()), body(1, 20_000));
    let (record, lost) = (record_of(&body), [0, 2, 7, 100]);
    let sources = 0..record.len().div_ceil(200);
    for source in sources.clone().filter(|source| !lost.contains(source)) {
        visit.tell_piece(&record, 200, source);
    }
    for number in [126, 4, 9, 0] {
        assert_eq!(visit.server.count(EventKind::Message), 0);
        visit.tell_repair(&repair(&record, 2, 200, number));
    }
    assert_eq!(visit.server.bodies(), [&body]);

    sources.for_each(|source| visit.tell_piece(&record, 200, source));
    assert_eq!(visit.server.count(EventKind::Message), 1);
}

#[test]
fn a_false_repair_symbol_ends_the_connection_and_yields_no_message() {
    let (mut visit, record) = (Visit::new(todays_limits()), record_of(&body(1, 390)));
    visit.tell_piece(&record, 200, 0);
    let mut repair = repair(&record, 2, 200, 0);
    repair.symbol[100] ^= 1;
    visit.tell_repair(&repair);
    assert_eq!(visit.server.count(EventKind::Message), 0);
    assert_eq!(visit.server.reasons(), [Reason::ProtocolError]);
}
