//! The frames inside a sealed packet.

use std::ops::Range;
use std::time::Duration;

use super::codec::{Reader, Writer, varint_size};
use super::record::Record;
use crate::base::reason::{Farewell, Reason};

/// The top three bits of a frame's first byte. The low five are the channel, or the kind of
/// control frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Control,
    Ordered,
    OrderedToEnd,
    Unordered,
    UnorderedPiece,
    Unreliable,
    Sequenced,
    UnreliablePiece,
}

impl Kind {
    const ALL: [Self; 8] = [
        Self::Control,
        Self::Ordered,
        Self::OrderedToEnd,
        Self::Unordered,
        Self::UnorderedPiece,
        Self::Unreliable,
        Self::Sequenced,
        Self::UnreliablePiece,
    ];

    pub fn on(self, channel: u8) -> u8 {
        (self as u8) << 5 | channel
    }
}

const PING: u8 = 0;
const ACK: u8 = 1;
const ACK_WITH_GAPS: u8 = 2;
const CREDIT: u8 = 3;
const CLOSE: u8 = 4;
/// These carry their length, so a version that doesn't know one can skip it. Repair symbols
/// belong here; plain copies need no frame of their own, as reliable frames may overlap.
const EXTENSIONS: Range<u8> = 16..32;

const ACK_DELAY_UNIT_MICROS: u64 = 128;

#[derive(Debug)]
pub enum Frame<'a> {
    /// A ping or an unknown extension.
    Nothing,
    Ack(Ack<'a>),
    /// The total credit cost of the messages that the game has polled.
    Credit(u64),
    Close(Farewell),
    /// Any stretch of a channel's ordered stream.
    Ordered {
        channel: u8,
        offset: u64,
        bytes: &'a [u8],
    },
    /// Whole records of a channel's unordered stream.
    Unordered {
        channel: u8,
        offset: u64,
        records: &'a [u8],
    },
    /// The piece's id is its record's offset in the stream.
    UnorderedPiece {
        channel: u8,
        piece: Piece,
        bytes: &'a [u8],
    },
    Unreliable {
        channel: u8,
        sequenced: bool,
        record: Record<'a>,
    },
    /// The piece's id is a count of such records, doubled, plus one if it is sequenced.
    UnreliablePiece {
        channel: u8,
        piece: Piece,
        bytes: &'a [u8],
    },
}

impl<'a> Frame<'a> {
    #[inline]
    pub fn read(reader: &mut Reader<'a>) -> Option<Self> {
        let first = reader.byte()?;
        let channel = first & 0x1f;
        Some(match Kind::ALL[usize::from(first >> 5)] {
            Kind::Control => Self::read_control(first, reader)?,
            Kind::Ordered => {
                Self::Ordered { channel, offset: reader.varint()?, bytes: reader.counted()? }
            }
            Kind::OrderedToEnd => {
                Self::Ordered { channel, offset: reader.varint()?, bytes: reader.rest() }
            }
            Kind::Unordered => {
                Self::Unordered { channel, offset: reader.varint()?, records: reader.counted()? }
            }
            Kind::UnorderedPiece => {
                let (piece, bytes) = Piece::read(reader)?;
                Self::UnorderedPiece { channel, piece, bytes }
            }
            kind @ (Kind::Unreliable | Kind::Sequenced) => {
                let sequenced = kind == Kind::Sequenced;
                Self::Unreliable { channel, sequenced, record: Record::read(reader)? }
            }
            Kind::UnreliablePiece => {
                let (piece, bytes) = Piece::read(reader)?;
                Self::UnreliablePiece { channel, piece, bytes }
            }
        })
    }

    fn read_control(kind: u8, reader: &mut Reader<'a>) -> Option<Self> {
        Some(match kind {
            PING => Self::Nothing,
            ACK | ACK_WITH_GAPS => Self::Ack(Ack::read(reader, kind == ACK_WITH_GAPS)?),
            CREDIT => Self::Credit(reader.varint()?),
            CLOSE => Self::Close(Farewell {
                reason: Reason::from_code(reader.varint()?).unwrap_or(Reason::Closed),
                code: reader.varint_as()?,
                text: (reader.counted().filter(|text| text.len() <= Farewell::MAX_TEXT_SIZE))
                    .map(|text| String::from_utf8_lossy(text).into_owned())?,
            }),
            _ if EXTENSIONS.contains(&kind) => reader.counted().map(|_| Self::Nothing)?,
            _ => return None,
        })
    }
}

pub fn write_ping(writer: &mut Writer<'_>) {
    writer.byte(PING);
}

pub fn write_credit(writer: &mut Writer<'_>, polled: u64) {
    writer.byte(CREDIT);
    writer.varint(polled);
}

/// The caller has kept the text within [`Farewell::MAX_TEXT_SIZE`].
pub fn write_close(writer: &mut Writer<'_>, farewell: &Farewell) {
    writer.byte(CLOSE);
    writer.varint(farewell.reason as u64);
    writer.varint(farewell.code.into());
    writer.varint(farewell.text.len() as u64);
    writer.bytes(farewell.text.as_bytes());
}

/// Where some bytes belong in a record that did not fit one packet.
#[derive(Clone, Copy, Debug)]
pub struct Piece {
    pub id: u64,
    /// The size of the whole record.
    pub total: u64,
    pub position: u64,
}

impl Piece {
    fn read<'a>(reader: &mut Reader<'a>) -> Option<(Self, &'a [u8])> {
        let piece =
            Self { id: reader.varint()?, total: reader.varint()?, position: reader.varint()? };
        let bytes = reader.counted()?;
        (piece.position + bytes.len() as u64 <= piece.total).then_some((piece, bytes))
    }

    /// Writes all of the frame but its bytes, and returns how many of those `available` must follow.
    pub fn write_header(&self, writer: &mut Writer<'_>, first: u8, available: usize) -> usize {
        writer.byte(first);
        [self.id, self.total, self.position].into_iter().for_each(|value| writer.varint(value));
        let length = available.min(writer.room() - varint_size(writer.room() as u64));
        writer.varint(length as u64);
        length
    }
}

/// The packets that the peer has received.
#[derive(Clone, Copy, Debug)]
pub struct Ack<'a> {
    /// How long the peer kept the ack of the highest packet that wanted one.
    pub delay: Duration,
    pub largest: u64,
    /// The first range's length, then a gap and a length for each further one.
    lengths: &'a [u8],
}

impl<'a> Ack<'a> {
    fn read(reader: &mut Reader<'a>, has_gaps: bool) -> Option<Self> {
        let largest = reader.varint()?;
        let delay = Duration::from_micros(reader.varint()? * ACK_DELAY_UNIT_MICROS);
        let gaps = if has_gaps { reader.byte()? } else { 0 };
        let start = reader.0;
        let mut remaining = largest + 1;
        for _ in 0..=2 * usize::from(gaps) {
            remaining = remaining.checked_sub(reader.varint()? + 1)?;
        }
        Some(Self { delay, largest, lengths: &start[..start.len() - reader.0.len()] })
    }

    /// Highest first.
    pub fn ranges(&self) -> impl Iterator<Item = Range<u64>> {
        let (mut reader, mut end) = (Reader(self.lengths), self.largest + 1);
        std::iter::from_fn(move || {
            let range = end - (reader.varint()? + 1)..end;
            end = range.start - reader.varint().map_or(0, |gap| gap + 1);
            Some(range)
        })
    }

    /// Writes as many of `ranges`, highest first, as fit in about `budget` bytes.
    pub fn write(
        writer: &mut Writer<'_>,
        delay: Duration,
        mut ranges: impl Iterator<Item = Range<u64>> + Clone,
        budget: usize,
    ) {
        let Some(first) = ranges.next() else { return };
        let further = ranges.scan(first.start, |above, range| {
            let gap = std::mem::replace(above, range.start) - range.end;
            Some([gap - 1, range.end - range.start - 1])
        });
        let sizes = further.clone().scan(0, |size, pair| {
            *size += pair.map(varint_size).iter().sum::<usize>();
            Some(*size)
        });
        let gaps = sizes.take_while(|&size| size <= budget).take(u8::MAX.into()).count();

        writer.byte(if gaps == 0 { ACK } else { ACK_WITH_GAPS });
        writer.varint(first.end - 1);
        writer.varint(delay.as_micros() as u64 / ACK_DELAY_UNIT_MICROS);
        if gaps > 0 {
            writer.byte(gaps as u8);
        }
        writer.varint(first.end - first.start - 1);
        further.take(gaps).flatten().for_each(|value| writer.varint(value));
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;
    use crate::base::range_set::RangeSet;

    proptest! {
        #[test]
        fn acks_round_trip(numbers in vec(0..400u64, 1..100)) {
            let mut set = RangeSet::default();
            numbers.into_iter().for_each(|number| set.insert(number..number + 1));
            let mut buffer = [0; 1000];
            let mut writer = Writer::new(&mut buffer);
            Ack::write(&mut writer, Duration::from_micros(1280), set.iter().rev(), 900);
            let length = writer.len();

            let mut reader = Reader(&buffer[..length]);
            let Some(Frame::Ack(ack)) = Frame::read(&mut reader) else { panic!("not an ack") };
            assert!(reader.is_empty());
            assert_eq!(ack.delay, Duration::from_micros(1280));
            assert!(ack.ranges().eq(set.iter().rev()));
        }

        #[test]
        fn whatever_parses_is_consistent(bytes in vec(prop_oneof![0..6u8, any::<u8>()], 0..64)) {
            let mut reader = Reader(&bytes);
            while let Some(frame) = Frame::read(&mut reader) {
                if let Frame::Ack(ack) = frame {
                    assert!(ack.ranges().all(|range| !range.is_empty() && range.end <= ack.largest + 1));
                }
            }
        }
    }

    #[test]
    fn an_unknown_extension_is_skipped() {
        let mut reader = Reader(&[20, 3, 9, 9, 9, CREDIT, 7]);
        assert!(matches!(Frame::read(&mut reader), Some(Frame::Nothing)));
        assert!(matches!(Frame::read(&mut reader), Some(Frame::Credit(7))));
    }
}
