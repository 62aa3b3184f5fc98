//! Commands in a byte stream, each behind a length that counts itself.

use std::collections::VecDeque;

use crate::base::message::{Delivery, Message};
use crate::base::peer::PeerId;
use crate::base::queue::Queue;
use crate::base::time::Time;
use crate::base::trim::Trim;
use crate::compat::command;

const LENGTH_SIZE: usize = 2;
pub const HEADER_SIZE: usize = LENGTH_SIZE + command::HEADER_SIZE;

/// A length too small to cover its own header. The stream cannot be followed past it.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("a packet claims to be {0} bytes long")]
pub struct BadLength(usize);

/// Finds the packets in a stream that may be cut anywhere.
#[derive(Debug, Default)]
pub struct Splitter {
    /// The start of a packet whose end has not come.
    partial: Vec<u8>,
}

impl Splitter {
    pub fn held_bytes(&self) -> usize {
        self.partial.len()
    }

    /// The size of the body that the unfinished packet will have, once its length has come.
    pub fn announced_body_size(&self) -> Option<usize> {
        packet_size(&self.partial).ok()?.map(|size| size - HEADER_SIZE)
    }

    pub fn trim(&mut self) {
        self.partial.shrink_to(1024);
    }

    /// Passes on each command that `bytes` completes, without its length field.
    pub fn push(
        &mut self,
        mut bytes: &[u8],
        mut pass_on: impl FnMut(&[u8]),
    ) -> Result<(), BadLength> {
        while !bytes.is_empty() {
            if self.partial.is_empty()
                && let Some(packet) = packet_size(bytes)?.and_then(|size| bytes.split_off(..size))
            {
                pass_on(&packet[LENGTH_SIZE..]);
                continue;
            }
            let wanted = packet_size(&self.partial)?.unwrap_or(LENGTH_SIZE) - self.partial.len();
            let (head, tail) = bytes.split_at(wanted.min(bytes.len()));
            self.partial.extend_from_slice(head);
            bytes = tail;
            if packet_size(&self.partial)? == Some(self.partial.len()) {
                pass_on(&self.partial[LENGTH_SIZE..]);
                self.partial.clear();
            }
        }
        Ok(())
    }
}

fn packet_size(bytes: &[u8]) -> Result<Option<usize>, BadLength> {
    match bytes.first_chunk().map(|length| usize::from(u16::from_le_bytes(*length))) {
        Some(size) if size < HEADER_SIZE => Err(BadLength(size)),
        size => Ok(size),
    }
}

/// Packets waiting to be written. One stays until all of it has been, so that a new connection can
/// start at a packet's beginning.
#[derive(Debug, Default)]
pub struct Output {
    bytes: VecDeque<u8>,
    written: usize,
}

impl Output {
    pub fn held_bytes(&self) -> usize {
        self.bytes.len()
    }

    /// The runtime has checked that the packet's length fits its field.
    pub fn push(&mut self, message: &Message, body: &[u8]) {
        self.bytes.extend(&((HEADER_SIZE + body.len()) as u16).to_le_bytes());
        self.bytes.extend(&command::encode_header(message));
        self.bytes.extend(body);
    }

    /// The next bytes to write, though perhaps not all.
    pub fn unwritten(&self) -> &[u8] {
        let (front, back) = self.bytes.as_slices();
        if self.written < front.len() {
            &front[self.written..]
        } else {
            &back[self.written - front.len()..]
        }
    }

    /// Returns how many packets that has completed.
    pub fn advance(&mut self, count: usize) -> u64 {
        self.written += count;
        let (mut done, mut packets) = (0, 0);
        while done + LENGTH_SIZE <= self.written {
            let size = self.size_at(done);
            if done + size > self.written {
                break;
            }
            (done, packets) = (done + size, packets + 1);
        }
        self.bytes.drain(..done);
        self.written -= done;
        packets
    }

    /// How many packets are held.
    pub fn len(&self) -> usize {
        let mut start = 0;
        std::iter::from_fn(|| (start < self.bytes.len()).then(|| start += self.size_at(start)))
            .count()
    }

    fn size_at(&self, start: usize) -> usize {
        u16::from_le_bytes([self.bytes[start], self.bytes[start + 1]]).into()
    }

    /// Empties it of the packets that have not been written whole.
    pub fn take_unsent(&mut self) -> Queue {
        let (mut unsent, mut bytes) = (Queue::default(), std::mem::take(self).bytes);
        // It holds only whole packets of our own.
        let _ = Splitter::default().push(bytes.make_contiguous(), |packet| {
            if let Some((message, body)) =
                command::parse(PeerId(0), Delivery::ReliableOrdered, packet)
            {
                unsent.push(message, body, Time::NEVER);
            }
        });
        unsent
    }

    pub fn trim(&mut self) {
        self.bytes.trim();
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    type Command = (Message, Vec<u8>);

    fn encode(commands: &[Command]) -> Vec<u8> {
        let mut output = Output::default();
        commands.iter().for_each(|(message, body)| output.push(message, body));
        output.bytes.into()
    }

    fn decode<'a>(
        parts: impl IntoIterator<Item = &'a [u8]>,
    ) -> (Vec<Command>, Result<(), BadLength>) {
        let (mut splitter, mut commands) = (Splitter::default(), Vec::new());
        let result = parts.into_iter().try_for_each(|part| {
            splitter.push(part, |bytes| {
                let (message, body) = command::parse(PeerId(0), Delivery::Default, bytes).unwrap();
                commands.push((message, body.to_vec()));
            })
        });
        (commands, result)
    }

    fn commands() -> impl Strategy<Value = Vec<Command>> {
        let message = any::<(u16, u16, u32)>()
            .prop_map(|(service, id, tag)| Message::default().labels(service, id, tag));
        vec((message, prop_oneof![vec(any::<u8>(), 0..4), vec(any::<u8>(), 240..270)]), 0..5)
    }

    #[test]
    fn packets_are_those_observed_from_old_clients() {
        for (service, id, body, bytes) in [
            (1, 2, &b"{}"[..], &b"\x0c\0\x01\0\x02\0\0\0\0\0\x7b\x7d"[..]),
            (3, 289, b"\x08\x96\x01", b"\x0d\0\x03\0\x21\x01\0\0\0\0\x08\x96\x01"),
            (2, 13, b"", b"\x0a\0\x02\0\x0d\0\0\0\0\0"),
            (1, 2, "\"你\"".as_bytes(), b"\x0f\0\x01\0\x02\0\0\0\0\0\x22\xe4\xbd\xa0\x22"),
        ] {
            let commands = vec![(Message::default().labels(service, id, 0), body.to_vec())];
            assert_eq!(encode(&commands), bytes);
            assert_eq!(decode([bytes]), (commands, Ok(())));
        }
    }

    proptest! {
        #[test]
        fn a_stream_cut_at_every_position_gives_the_same_commands(commands in commands()) {
            let (stream, expected) = (encode(&commands), (commands, Ok(())));
            for cut in 0..=stream.len() {
                assert_eq!(decode([&stream[..cut], &stream[cut..]]), expected);
            }
            for size in 1..16 {
                assert_eq!(decode(stream.chunks(size)), expected);
            }
        }

        #[test]
        fn arbitrary_bytes_give_the_same_result_however_they_are_cut(
            stream in vec(prop_oneof![4 => Just(0), 2 => 8..14u8, 1 => any::<u8>()], 0..200),
            size in 1..40usize,
        ) {
            assert_eq!(decode(stream.chunks(size)), decode([&stream[..]]));
        }

        #[test]
        fn a_write_cut_at_every_position_starts_again_at_a_packet(commands in commands()) {
            for cut in 0..=encode(&commands).len() {
                let mut output = Output { bytes: encode(&commands).into(), written: 0 };
                let done = output.advance(cut / 2) + output.advance(cut - cut / 2);
                assert_eq!(decode([&encode(&commands)[..cut]]).0, commands[..done as usize]);
                let mut next = Output::default();
                output.take_unsent().drain(|message, body| next.push(&message, body));
                assert_eq!(Vec::from(next.bytes), encode(&commands[done as usize..]));
            }
        }
    }
}
