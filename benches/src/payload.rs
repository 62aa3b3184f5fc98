//! Messages that prove their order, their sender and their content, for the cost of a copy.

use std::sync::LazyLock;

use anyhow::{Result, ensure};

/// The sequence number and the stream's id.
const HEADER_SIZE: usize = 12;
pub const MAX_MESSAGE_SIZE: usize = 32 << 10;
/// A prime, so that bodies don't repeat in step with any window.
const BODY_OFFSETS: u64 = 4093;

static NOISE: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let mut noise = vec![0; BODY_OFFSETS as usize + MAX_MESSAGE_SIZE];
    fastrand::Rng::with_seed(1).fill(&mut noise);
    noise
});

fn body(stream: u32, sequence: u64, size: usize) -> &'static [u8] {
    let offset = sequence.wrapping_add(stream.into()) % BODY_OFFSETS;
    &NOISE[offset as usize..][..size - HEADER_SIZE]
}

/// The stream that a message claims to be of.
pub fn stream_of(message: &[u8]) -> Option<u32> {
    Some(u32::from_le_bytes(message.get(8..HEADER_SIZE)?.try_into().ok()?))
}

/// Makes `message` the one with that sequence number in that stream.
pub fn write(stream: u32, sequence: u64, message: &mut [u8]) {
    let body = body(stream, sequence, message.len());
    message[..8].copy_from_slice(&sequence.to_le_bytes());
    message[8..HEADER_SIZE].copy_from_slice(&stream.to_le_bytes());
    message[HEADER_SIZE..].copy_from_slice(body);
}

/// Checks every byte of a message of that stream and size, and returns its sequence number.
pub fn read(stream: u32, size: usize, message: &[u8]) -> Result<u64> {
    ensure!(message.len() == size, "a message has {} bytes instead of {size}", message.len());
    let sequence = u64::from_le_bytes(message[..8].try_into()?);
    let sender = u32::from_le_bytes(message[8..HEADER_SIZE].try_into()?);
    ensure!(sender == stream, "stream {stream} received a message of stream {sender}");
    let is_intact = message[HEADER_SIZE..] == *body(stream, sequence, size);
    ensure!(is_intact, "message {sequence} is damaged");
    Ok(sequence)
}

/// Makes one stream's messages.
pub struct Source {
    stream: u32,
    sent: u64,
    message: Vec<u8>,
}

impl Source {
    pub fn new(stream: u32, size: usize) -> Self {
        Self { stream, sent: 0, message: vec![0; size] }
    }

    /// Offers the next message to `send`, and moves on only if that accepts it.
    pub fn offer(&mut self, send: impl FnOnce(&[u8]) -> Result<bool>) -> Result<bool> {
        write(self.stream, self.sent, &mut self.message);
        let accepted = send(&self.message)?;
        self.sent += u64::from(accepted);
        Ok(accepted)
    }

    pub fn sent(&self) -> u64 {
        self.sent
    }
}

/// Accepts exactly what the [`Source`] with the same arguments makes, in order.
pub struct Verifier {
    stream: u32,
    size: usize,
    verified: u64,
}

impl Verifier {
    pub fn new(stream: u32, size: usize) -> Self {
        Self { stream, size, verified: 0 }
    }

    pub fn verify(&mut self, message: &[u8]) -> Result<()> {
        let (sequence, due) = (read(self.stream, self.size, message)?, self.verified);
        ensure!(sequence == due, "message {sequence} arrived when {due} was due");
        self.verified += 1;
        Ok(())
    }

    pub fn verified(&self) -> u64 {
        self.verified
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn messages<const COUNT: usize>(stream: u32) -> [Vec<u8>; COUNT] {
        let mut source = Source::new(stream, 32);
        std::array::from_fn(|_| {
            assert!(!source.offer(|_| Ok(false)).unwrap());
            source.offer(|_| Ok(true)).unwrap();
            source.message.clone()
        })
    }

    #[test]
    fn only_the_next_message_of_the_stream_passes() {
        let [first, second, third] = messages(7);
        let [_, foreign] = messages(8);
        let mut verifier = Verifier::new(7, 32);
        verifier.verify(&first).unwrap();
        for wrong in [&first[..], &third, &foreign, &second[..31]] {
            assert!(verifier.verify(wrong).is_err());
        }
        verifier.verify(&second).unwrap();
        assert_eq!(verifier.verified(), 2);
    }

    #[test]
    fn damage_to_any_byte_is_found() {
        let [message] = messages(7);
        for index in 0..message.len() {
            let mut damaged = message.clone();
            damaged[index] ^= 1;
            assert!(Verifier::new(7, 32).verify(&damaged).is_err(), "byte {index}");
        }
    }
}
