//! The `Down` that a member gets each tick. It is written straight from the history: prost would want
//! a copy of the frames, and would go through all of `Down`'s fields twice.

use crate::lockstep::bulk::{COUNTED, VARINT};

/// The fields are those of `Down`.
#[derive(Clone, Copy, Debug, Default)]
pub struct TickMessage<'a> {
    pub first_frame: u32,
    pub frames: &'a [u8],
    pub inputs_taken: u32,
    pub checked_frame: u32,
    pub newest_frame: u32,
    pub inputs_waiting: u32,
}

impl TickMessage<'_> {
    pub fn encode(&self, buffer: &mut Vec<u8>) {
        write_field(buffer, 1 << 3 | VARINT, self.first_frame);
        write_field(buffer, 2 << 3 | COUNTED, self.frames.len() as u32);
        buffer.extend_from_slice(self.frames);
        write_field(buffer, 3 << 3 | VARINT, self.inputs_taken);
        write_field(buffer, 4 << 3 | VARINT, self.checked_frame);
        write_field(buffer, 5 << 3 | VARINT, self.newest_frame);
        write_field(buffer, 10 << 3 | VARINT, self.inputs_waiting);
    }
}

/// A key and a number or a length. Protobuf leaves out a zero.
#[inline]
fn write_field(buffer: &mut Vec<u8>, key: usize, value: u32) {
    if value != 0 {
        buffer.push(key as u8);
        prost::encode_length_delimiter(value as usize, buffer).expect("a Vec has room for it");
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use prost::Message;

    use super::*;
    use crate::lockstep::schema::Down;

    proptest! {
        #[test]
        fn its_bytes_are_those_that_prost_writes(
            numbers in prop::array::uniform5(prop_oneof![Just(0), 0..300u32, any::<u32>()]),
            frames in prop_oneof![Just(vec![]), vec(any::<u8>(), 0..300)],
        ) {
            let [first_frame, inputs_taken, checked_frame, newest_frame, inputs_waiting] = numbers;
            let mut bytes = Vec::new();
            TickMessage { first_frame, frames: &frames, inputs_taken, checked_frame, newest_frame, inputs_waiting }
                .encode(&mut bytes);
            let down = Down {
                first_frame, frames, inputs_taken, checked_frame, newest_frame, inputs_waiting, ..Down::default()
            };
            assert_eq!(bytes, down.encode_to_vec());
        }
    }
}
