//! Framings against literal bytes, with the stream cut at every position.

use proptest::collection::vec;
use proptest::prelude::*;

use super::check_frame;
use super::output::Output;
use super::splitter::Splitter;
use crate::ByteOrder::{BigEndian, LittleEndian};
use crate::base::reason::CloseReason;
use crate::{ByteOrder, Config, Framing, LengthField, Message, Reason, WireKind};

const MAX_SIZE: usize = 300;

type Labels = (u16, u16, u32);
type Item = (Labels, Vec<u8>);

const PLAIN: Labels = (0, 0, 0);

fn length(width: u32, order: ByteOrder, offset: u32, adjustment: i32, strip: u32) -> Framing {
    Framing::LengthField(LengthField {
        offset,
        adjustment,
        strip,
        ..LengthField::new(width, order)
    })
}

fn after_magic(strip: u32) -> Framing {
    let magic = b"GAME".to_vec();
    Framing::LengthField(LengthField { offset: 4, strip, magic, ..LengthField::new(4, BigEndian) })
}

fn delimiter(text: &str) -> Framing {
    Framing::Delimiter(text.into())
}

fn command() -> Framing {
    Config::new(WireKind::CommandTcp).tcp_framing().clone()
}

fn message((service, msg_id, tag): Labels) -> Message {
    Message::default().labels(service, msg_id, tag)
}

fn queued(framing: &Framing, items: &[Item]) -> Output {
    let mut output = Output::default();
    items.iter().for_each(|(labels, body)| output.push(framing, &message(*labels), body));
    output
}

fn encode(framing: &Framing, items: &[Item]) -> Vec<u8> {
    queued(framing, items).unwritten().to_vec()
}

/// The messages, and then how many bytes are left over or why the stream was refused.
fn decode<'a>(
    framing: &Framing,
    parts: impl IntoIterator<Item = &'a [u8]>,
) -> (Vec<Item>, Result<usize, CloseReason>) {
    let (mut splitter, mut items) = (Splitter::default(), Vec::new());
    let result = parts.into_iter().try_for_each(|part| {
        splitter.push(framing, MAX_SIZE, part, &mut |it, body| {
            items.push(((it.service, it.msg_id, it.tag), body.to_vec()))
        })
    });
    (items, result.map(|()| splitter.held_bytes()))
}

/// Decodes it whole, byte by byte and cut at every pair of positions, which must all agree.
#[track_caller]
fn decode_every_way(framing: &Framing, stream: &[u8]) -> (Vec<Item>, Result<usize, CloseReason>) {
    let whole = decode(framing, [stream]);
    assert_eq!(decode(framing, stream.chunks(1)), whole);
    for end in 0..=stream.len() {
        for start in end.saturating_sub(40)..=end {
            let parts = [&stream[..start], &stream[start..end], &stream[end..]];
            assert_eq!(decode(framing, parts), whole, "cut at {start} and {end}");
        }
    }
    whole
}

/// The frames of the bodies "hey" and "".
#[track_caller]
fn assert_frames(framing: &Framing, labels: Labels, hey: &[u8], empty: &[u8]) {
    let items = ["hey", "", "hey", ""].map(|body| (labels, body.into())).to_vec();
    let stream = [hey, empty, hey, empty].concat();
    assert_eq!(encode(framing, &items), stream);
    assert_eq!(decode_every_way(framing, &stream), (items, Ok(0)));
}

#[test]
fn a_length_at_the_start_has_either_width_and_order_and_may_count_itself() {
    for (width, order, adjustment, hey, empty) in [
        (1, BigEndian, 0, &b"\x03hey"[..], &b"\0"[..]),
        (2, LittleEndian, 0, b"\x03\0hey", b"\0\0"),
        (2, BigEndian, 0, b"\0\x03hey", b"\0\0"),
        (2, LittleEndian, -2, b"\x05\0hey", b"\x02\0"),
        (2, BigEndian, -2, b"\0\x05hey", b"\0\x02"),
        (4, LittleEndian, 0, b"\x03\0\0\0hey", b"\0\0\0\0"),
        (4, BigEndian, 0, b"\0\0\0\x03hey", b"\0\0\0\0"),
        (4, LittleEndian, -4, b"\x07\0\0\0hey", b"\x04\0\0\0"),
        (4, BigEndian, -4, b"\0\0\0\x07hey", b"\0\0\0\x04"),
    ] {
        assert_frames(&length(width, order, 0, adjustment, width), PLAIN, hey, empty);
    }
}

#[test]
fn an_id_after_the_length_is_a_label() {
    let (id, tag) = ((0, 0x0102, 0), (0, 0, 0x0102_0304));
    assert_frames(&length(2, BigEndian, 0, 0, 4), id, b"\0\x05\x01\x02hey", b"\0\x02\x01\x02");
    assert_frames(&length(2, LittleEndian, 0, 2, 4), id, b"\x03\0\x02\x01hey", b"\0\0\x02\x01");
    let (hey, empty) = (b"\x0b\0\0\0\x04\x03\x02\x01hey", b"\x08\0\0\0\x04\x03\x02\x01");
    assert_frames(&length(4, LittleEndian, 0, -4, 8), tag, hey, empty);
}

#[test]
fn a_length_may_follow_a_magic_number_an_id_or_a_type_byte() {
    assert_frames(&after_magic(8), PLAIN, b"GAME\0\0\0\x03hey", b"GAME\0\0\0\0");
    assert_frames(&after_magic(10), (0, 7, 0), b"GAME\0\0\0\x05\0\x07hey", b"GAME\0\0\0\x02\0\x07");
    let (hey, empty) = (b"\x04\x03\x02\x01\x03\0\0\0hey", b"\x04\x03\x02\x01\0\0\0\0");
    assert_frames(&length(4, LittleEndian, 4, 0, 8), (0, 0, 0x0102_0304), hey, empty);
    assert_frames(&length(3, BigEndian, 1, 0, 4), (0, 4, 0), b"\x04\0\0\x03hey", b"\x04\0\0\0");
}

#[test]
fn a_length_that_is_not_stripped_is_filled_in() {
    let (framing, frame) = (length(3, BigEndian, 1, 0, 0), b"\x04\0\0\x03hey");
    assert_eq!(encode(&framing, &[(PLAIN, b"\x04???hey".into())]), frame);
    assert_eq!(decode_every_way(&framing, frame), (vec![(PLAIN, frame.into())], Ok(0)));
}

#[test]
fn a_delimiter_ends_each_message() {
    assert_frames(&delimiter(";"), PLAIN, b"hey;", b";");
    assert_frames(&delimiter("\r\n"), PLAIN, b"hey\r\n", b"\r\n");
    assert_frames(&delimiter("\0\0"), PLAIN, b"hey\0\0", b"\0\0");
    assert_frames(&delimiter("<<EOF>>\n"), PLAIN, b"hey<<EOF>>\n", b"<<EOF>>\n");
    let near_misses = decode_every_way(&delimiter("\r\n"), b"\n\ra\n\r\r\nb\r");
    assert_eq!(near_misses, (vec![(PLAIN, b"\n\ra\n\r".into())], Ok(2)));
}

#[test]
fn without_a_framing_each_read_is_a_message_within_the_limit() {
    let stream = Vec::from_iter((0..700).map(|at| at as u8));
    assert_eq!(encode(&Framing::None, &[(PLAIN, stream.clone())]), stream);
    for cut in 0..=stream.len() {
        let (first, second) = stream.split_at(cut);
        let reads = first.chunks(MAX_SIZE).chain(second.chunks(MAX_SIZE));
        let expected = reads.map(|read| (PLAIN, read.to_vec())).collect();
        assert_eq!(decode(&Framing::None, [first, second]), (expected, Ok(0)));
    }
}

#[test]
fn commands_are_those_observed_from_old_clients() {
    for (service, id, body, bytes) in [
        (1, 2, &b"{}"[..], &b"\x0c\0\x01\0\x02\0\0\0\0\0\x7b\x7d"[..]),
        (3, 289, b"\x08\x96\x01", b"\x0d\0\x03\0\x21\x01\0\0\0\0\x08\x96\x01"),
        (2, 13, b"", b"\x0a\0\x02\0\x0d\0\0\0\0\0"),
        (1, 2, "\"你\"".as_bytes(), b"\x0f\0\x01\0\x02\0\0\0\0\0\x22\xe4\xbd\xa0\x22"),
    ] {
        let items = vec![((service, id, 0), body.to_vec())];
        assert_eq!(encode(&command(), &items), bytes);
        assert_eq!(decode_every_way(&command(), bytes), (items, Ok(0)));
    }
}

#[test]
fn a_bad_frame_is_refused_before_its_body_and_after_the_messages_before_it() {
    use Reason::{MessageTooLarge, ProtocolError};
    for (framing, bad, reason) in [
        (length(2, BigEndian, 0, -2, 2), &b"\0\x01"[..], ProtocolError),
        (length(1, BigEndian, 0, -9, 1), b"\0", ProtocolError),
        (length(2, BigEndian, 0, 0, 4), b"\0\x01", ProtocolError),
        (after_magic(8), b"GAT", ProtocolError),
        (length(2, BigEndian, 0, 0, 2), b"\x01\x2d", MessageTooLarge),
        (length(4, BigEndian, 0, 4, 8), b"\xff\xff\xff\xff", MessageTooLarge),
        (delimiter("\r\n"), &[b'a'; MAX_SIZE + 2], MessageTooLarge),
    ] {
        let good = vec![(PLAIN, b"hey".to_vec())];
        let stream = [&encode(&framing, &good), bad].concat();
        let (items, result) = decode_every_way(&framing, &stream);
        assert_eq!((items, result.unwrap_err().reason), (good, reason));
        let largest = vec![(PLAIN, vec![b'a'; MAX_SIZE])];
        if framing.body_sizes().contains(&(MAX_SIZE as i64)) {
            assert_eq!(decode(&framing, encode(&framing, &largest).chunks(1)), (largest, Ok(0)));
        }
    }
}

fn framings() -> impl Strategy<Value = Framing> {
    let order = prop_oneof![Just(BigEndian), Just(LittleEndian)];
    let field = (1..=4u32, order, 0..6u32, -8..4, 0..12u32, vec(0..2u8, 0..3)).prop_map(
        |(width, order, offset, adjustment, strip, magic)| {
            Framing::LengthField(LengthField { offset, width, order, adjustment, strip, magic })
        },
    );
    let is_valid = |framing: &Framing| {
        Config { framing: framing.clone(), ..Config::new(WireKind::Stream) }.validate().is_ok()
    };
    prop_oneof![8 => field, 1 => vec(0..3u8, 1..4).prop_map(Framing::Delimiter)]
        .prop_filter("refused", is_valid)
}

fn commands() -> impl Strategy<Value = Vec<Item>> {
    vec((any::<Labels>(), prop_oneof![vec(any::<u8>(), 0..4), vec(any::<u8>(), 240..270)]), 0..5)
}

proptest! {
    #[test]
    fn what_a_send_accepts_is_what_is_received(
        framing in framings(),
        labels in (Just(0), prop_oneof![3 => Just(0), 1 => 0..400u16], prop_oneof![3 => Just(0), 1 => any::<u32>()]),
        body in vec(0..3u8, 0..12),
    ) {
        if check_frame(&framing, &message(labels), &body).is_ok() {
            let stream = encode(&framing, &[(labels, body.clone()), (labels, body.clone())]);
            let mut body = body;
            if let Framing::LengthField(field) = &framing && field.strip <= field.offset {
                let start = (field.offset - field.strip) as usize;
                body[start..][..field.width as usize].copy_from_slice(&stream[field.place()]);
            }
            assert_eq!(decode(&framing, [&stream[..]]), (vec![(labels, body); 2], Ok(0)));
        }
    }

    #[test]
    fn arbitrary_bytes_give_the_same_result_however_they_are_cut(
        framing in prop_oneof![3 => framings(), 1 => Just(command())],
        stream in vec(prop_oneof![4 => Just(0), 2 => 1..14u8, 1 => any::<u8>()], 0..200),
        size in 1..40usize,
    ) {
        assert_eq!(decode(&framing, stream.chunks(size)), decode(&framing, [&stream[..]]));
    }

    #[test]
    fn commands_cut_at_every_position_are_the_same_commands(commands in commands()) {
        let (stream, expected) = (encode(&command(), &commands), (commands, Ok(0)));
        for cut in 0..=stream.len() {
            assert_eq!(decode(&command(), [&stream[..cut], &stream[cut..]]), expected);
        }
        for size in 1..16 {
            assert_eq!(decode(&command(), stream.chunks(size)), expected);
        }
    }

    #[test]
    fn a_write_cut_at_every_position_starts_again_at_a_frame(commands in commands()) {
        let (framing, stream) = (command(), encode(&command(), &commands));
        for cut in 0..=stream.len() {
            let mut output = queued(&framing, &commands);
            let done = (output.advance(cut / 2) + output.advance(cut - cut / 2)) as usize;
            assert_eq!(decode(&framing, [&stream[..cut]]).0, commands[..done]);
            let mut next = Output::default();
            output.take_unsent(&framing).drain(|message, body| next.push(&framing, &message, body));
            assert_eq!(next.unwritten(), encode(&framing, &commands[done..]));
        }
    }
}
