//! Decoding without allocating. prost makes a new buffer for every `bytes` field that it meets,
//! even when it merges into a message that has room.

use prost::Message;

use super::schema::{Down, Frame, Up};

/// Protobuf's wire types, which are the low three bits of a field's key.
pub const VARINT: usize = 0;
const FIXED_64: usize = 1;
pub const COUNTED: usize = 2;
const FIXED_32: usize = 5;

/// A message with one `bytes` field.
pub trait Bulky: Message + Sized {
    const TAG: usize;

    fn bulk(&mut self) -> &mut Vec<u8>;

    /// Replaces this message with the one in `bytes`, and keeps its buffers.
    fn refill(&mut self, mut bytes: &[u8]) -> Option<()> {
        self.clear();
        // prost gets the stretches between the bulk fields.
        let mut unmerged = bytes;
        while !bytes.is_empty() {
            let before = &unmerged[..unmerged.len() - bytes.len()];
            let key = split_varint(&mut bytes)?;
            let value = match key & 7 {
                VARINT => bytes.split_off(..=bytes.iter().position(|&byte| byte < 0x80)?)?,
                FIXED_64 => bytes.split_off(..8)?,
                COUNTED => split_counted(&mut bytes)?,
                FIXED_32 => bytes.split_off(..4)?,
                _ => return None,
            };
            if key == Self::TAG << 3 | COUNTED {
                self.merge(before).ok()?;
                self.bulk().clear();
                self.bulk().extend_from_slice(value);
                unmerged = bytes;
            }
        }
        self.merge(unmerged).ok()
    }
}

impl Bulky for Up {
    const TAG: usize = 4;

    fn bulk(&mut self) -> &mut Vec<u8> {
        &mut self.input_data
    }
}

impl Bulky for Down {
    const TAG: usize = 2;

    fn bulk(&mut self) -> &mut Vec<u8> {
        &mut self.frames
    }
}

impl Bulky for Frame {
    const TAG: usize = 4;

    fn bulk(&mut self) -> &mut Vec<u8> {
        &mut self.data
    }
}

/// Takes some bytes from behind their length.
pub fn split_counted<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let mut rest = *bytes;
    let length = split_varint(&mut rest)?;
    let counted = rest.split_off(..length)?;
    *bytes = rest;
    Some(counted)
}

/// Most are one byte, for which prost's call is not inlined.
#[inline]
fn split_varint(bytes: &mut &[u8]) -> Option<usize> {
    match bytes.first()? {
        ..0x80 => bytes.split_off_first().map(|&byte| byte.into()),
        _ => prost::decode_length_delimiter(bytes).ok(),
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    fn agrees_with_prost<M: Bulky + Default + PartialEq + std::fmt::Debug>(bytes: &[u8]) {
        let mut message = M::default();
        message.bulk().push(7);
        assert_eq!(message.refill(bytes).map(|()| message), M::decode(bytes).ok());
    }

    proptest! {
        #[test]
        fn refilling_gives_what_decoding_does(
            fields in vec((1..10u8, prop_oneof![Just(0u8), Just(1), Just(2), Just(5)], vec(0..4u8, 0..4)), 0..5),
        ) {
            let bytes: Vec<u8> = (fields.into_iter())
                .flat_map(|(tag, kind, body)| match kind {
                    0 => vec![tag << 3, body.len() as u8],
                    1 => [vec![tag << 3 | kind], vec![0x80; 8]].concat(),
                    5 => [vec![tag << 3 | kind], vec![0x80; 4]].concat(),
                    _ => [vec![tag << 3 | kind, body.len() as u8], body].concat(),
                })
                .collect();
            agrees_with_prost::<Up>(&bytes);
            agrees_with_prost::<Down>(&bytes);
            agrees_with_prost::<Frame>(&bytes);
        }
    }
}
