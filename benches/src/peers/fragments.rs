//! Messages in several datagrams, as a game cuts them when its transport does not.

use anyhow::{Context, Result};

/// The message's number, the fragment's index and the number of fragments.
const HEADER_SIZE: usize = 4;

#[derive(Default)]
pub struct Splitter {
    number: u16,
    fragment: Vec<u8>,
}

impl Splitter {
    pub fn split(
        &mut self,
        message: &[u8],
        max_datagram_size: usize,
        mut send: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        self.number = self.number.wrapping_add(1);
        let chunks = message.chunks(max_datagram_size - HEADER_SIZE);
        let count = u8::try_from(chunks.len())?;
        for (index, chunk) in (0..count).zip(chunks) {
            self.fragment.clear();
            self.fragment.extend(self.number.to_le_bytes().into_iter().chain([index, count]));
            self.fragment.extend_from_slice(chunk);
            send(&self.fragment)?;
        }
        Ok(())
    }
}

/// Holds one message at a time, which loses nothing on links that keep the order, as ours do.
#[derive(Default)]
pub struct Joiner {
    /// The message's number and the fragment's index.
    expected: (u16, u8),
    message: Vec<u8>,
}

impl Joiner {
    /// Returns the message that this fragment completes.
    pub fn join<'a>(&'a mut self, fragment: &'a [u8]) -> Result<Option<&'a [u8]>> {
        let (&[low, high, index, count], chunk) =
            fragment.split_first_chunk::<HEADER_SIZE>().context("a fragment has no header")?;
        let number = u16::from_le_bytes([low, high]);
        if count == 1 {
            return Ok(Some(chunk));
        } else if index == 0 {
            self.message.clear();
        } else if (number, index) != self.expected {
            return Ok(None);
        }
        self.message.extend_from_slice(chunk);
        self.expected = (number, index + 1);
        Ok((index + 1 == count).then_some(&self.message))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_message_with_all_its_fragments_arrives() {
        let (mut splitter, mut fragments) = (Splitter::default(), Vec::new());
        for message in ["lacks its end", "has no start!", "whole message", "tiny"] {
            let keep = |fragment: &[u8]| {
                fragments.push(fragment.to_vec());
                Ok(())
            };
            splitter.split(message.as_bytes(), HEADER_SIZE + 5, keep).unwrap();
        }
        fragments.drain(2..5);
        let mut joiner = Joiner::default();
        let join = |fragment: &Vec<u8>| joiner.join(fragment).unwrap().map(<[u8]>::to_vec);
        let arrived: Vec<_> = fragments.iter().filter_map(join).collect();
        assert_eq!(arrived, [&b"whole message"[..], b"tiny"]);
    }
}
