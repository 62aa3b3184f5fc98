//! Frames put together into messages, written from docs/native-wire.md alone.

use std::collections::BTreeMap;

use super::frames::{Frame, Piece, Reader, Record};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mode {
    Ordered,
    Unordered,
    Unreliable,
    Sequenced,
}

/// The messages of each mode and channel, in the order in which they were sent.
pub type Messages = BTreeMap<(Mode, u8), Vec<Record>>;

pub fn assemble<'a>(frames: impl Iterator<Item = &'a Frame>) -> Messages {
    // Each stretch is a reliable stream or one unreliable record, and is numbered as it starts.
    let mut stretches = BTreeMap::<(Mode, u8, usize), Stretch>::new();
    let (mut starts, mut whole) = (BTreeMap::new(), BTreeMap::new());
    for (place, frame) in frames.enumerate() {
        let mut put = |key, offset, bytes| stretches.entry(key).or_default().put(offset, bytes);
        match frame {
            Frame::Ordered(channel, offset, bytes) => {
                put((Mode::Ordered, *channel, 0), *offset, bytes)
            }
            Frame::Unordered(channel, offset, bytes) => {
                put((Mode::Unordered, *channel, 0), *offset, bytes)
            }
            Frame::UnorderedPiece(channel, Piece { id, size, position, bytes }) => {
                assert!(position + bytes.len() as u64 <= *size);
                put((Mode::Unordered, *channel, 0), id + position, bytes)
            }
            Frame::UnreliablePiece(channel, Piece { id, size, position, bytes }) => {
                assert!(position + bytes.len() as u64 <= *size);
                let count = starts.len() as u64 + 1;
                let start = *starts.entry(*id).or_insert_with(|| {
                    assert_eq!(id / 2, count, "ids count from 1");
                    place
                });
                let mode = if id % 2 == 1 { Mode::Sequenced } else { Mode::Unreliable };
                put((mode, *channel, start), *position, bytes)
            }
            Frame::Unreliable(channel, record) => {
                whole.insert((Mode::Unreliable, *channel, place), vec![record.clone()]);
            }
            Frame::Sequenced(channel, record) => {
                whole.insert((Mode::Sequenced, *channel, place), vec![record.clone()]);
            }
            _ => {}
        }
    }
    whole.extend(stretches.into_iter().map(|(key, stretch)| (key, stretch.records())));
    let mut messages = Messages::new();
    for ((mode, channel, _), records) in whole {
        messages.entry((mode, channel)).or_default().extend(records);
    }
    messages
}

#[derive(Default)]
struct Stretch(Vec<Option<u8>>);

impl Stretch {
    fn put(&mut self, offset: u64, bytes: &[u8]) {
        self.0.resize(self.0.len().max(offset as usize + bytes.len()), None);
        for (slot, &byte) in self.0[offset as usize..].iter_mut().zip(bytes) {
            assert_eq!(*slot.get_or_insert(byte), byte, "frames that overlap agree");
        }
    }

    fn records(self) -> Vec<Record> {
        let bytes: Vec<u8> = self.0.into_iter().collect::<Option<_>>().expect("there is no gap");
        let mut reader = Reader(&bytes);
        std::iter::from_fn(|| (!reader.0.is_empty()).then(|| reader.record())).collect()
    }
}
