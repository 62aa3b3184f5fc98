//! A fuzzer's bytes, read as choices.
//!
//! Most values of a byte make an ordinary choice, so that even random bytes get far before they
//! break a rule. Past its end a script reads as zeroes, the most ordinary choice of all.

use std::time::Duration;

use crate::base::time::millis;

#[derive(Clone)]
pub struct Script<'a>(&'a [u8]);

impl<'a> Script<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self(bytes)
    }

    /// Takes steps until the script ends, and at most `limit`. Some are repeated, to fill queues and
    /// reach limits. Others begin a calm stretch, to get deep into a connection's life.
    pub fn steps(mut self, mut limit: usize, mut step: impl FnMut(&mut Script<'_>)) {
        while !self.0.is_empty() && limit > 0 {
            let kind = self.below(32);
            let count = if kind < 30 { 1 } else { self.pick(&[10, 30, 70, 300]).min(limit) };
            limit -= count;
            if kind == 30 {
                let bytes = calm_bytes(self.byte().into(), 32 * count);
                let mut calm = Script(&bytes);
                (0..count).for_each(|_| step(&mut calm));
            } else {
                (1..count).for_each(|_| step(&mut self.clone()));
                step(&mut self);
            }
        }
    }

    pub fn byte(&mut self) -> u8 {
        self.0.split_off_first().copied().unwrap_or(0)
    }

    pub fn array<const N: usize>(&mut self) -> [u8; N] {
        std::array::from_fn(|_| self.byte())
    }

    /// `count` is from 1 to 256.
    pub fn below(&mut self, count: usize) -> usize {
        usize::from(self.byte()) % count
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == count - 1
    }

    pub fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())]
    }

    /// One of the last few, if there are any.
    pub fn recent<'b, T>(&mut self, items: &'b mut [T]) -> Option<&'b mut T> {
        let back = self.below(items.len().clamp(1, 4));
        items.iter_mut().nth_back(back)
    }

    /// Usually small, and otherwise often next to a power of two.
    pub fn number(&mut self) -> u64 {
        match self.byte() {
            small @ ..192 => u64::from(small % 24),
            192..216 => u16::from_le_bytes(self.array()).into(),
            216..248 => (1u64 << self.below(64)) - 1 + self.below(3) as u64,
            _ => u64::from_le_bytes(self.array()),
        }
    }

    /// Usually just what the other side expects.
    pub fn near(&mut self, expected: impl Into<u64>) -> u64 {
        let expected = expected.into();
        match self.byte() {
            ..244 => expected,
            244..248 => expected.wrapping_add(self.number()),
            248..252 => expected.wrapping_sub(self.number()),
            _ => self.number(),
        }
    }

    pub fn near32(&mut self, expected: u32) -> u32 {
        self.near(expected) as u32
    }

    /// A stretch of the script itself.
    pub fn bytes(&mut self) -> &'a [u8] {
        let length = if self.one_in(16) { self.below(256) } else { self.below(12) };
        self.0.split_off(..length.min(self.0.len())).unwrap_or_default()
    }

    /// Up to `limit` bytes whose values hardly matter, at little cost in script.
    pub fn filler(&mut self, limit: usize) -> Vec<u8> {
        vec![self.byte(); (self.number() % (limit as u64 + 1)) as usize]
    }

    pub fn text(&mut self) -> String {
        let word = self.pick(&["deck", " DECK ", "hold", "", "İß\u{200b}🦀", "0", "aF"]);
        match self.below(8) {
            7 => String::from_utf8_lossy(self.bytes()).into_owned(),
            6 => word.repeat(self.below(80)),
            _ => word.to_owned(),
        }
    }

    pub fn span(&mut self) -> Duration {
        match self.byte() {
            short @ ..224 => millis(u64::from(short % 56)),
            224..252 => millis(8 * u64::from(self.byte())),
            _ => millis(500 * u64::from(self.byte())),
        }
    }

    /// Usually leaves `bytes` as they are.
    pub fn garble(&mut self, bytes: Vec<u8>) -> Vec<u8> {
        if self.one_in(32) { self.damage(bytes) } else { bytes }
    }

    pub fn damage(&mut self, mut bytes: Vec<u8>) -> Vec<u8> {
        let at = usize::from(u16::from_le_bytes(self.array())) % (bytes.len() + 1);
        match self.below(4) {
            0 | 1 if at < bytes.len() => bytes[at] ^= self.byte(),
            2 => bytes.truncate(at),
            _ => _ = bytes.splice(at..at, self.bytes().iter().copied()),
        }
        bytes
    }

    /// A protobuf message, garbled now and then.
    pub fn encode(&mut self, message: &impl prost::Message) -> Vec<u8> {
        self.garble(message.encode_to_vec())
    }
}

/// Bytes that make only ordinary choices: small numbers, expected values, and nothing that is as
/// rare as one in eight.
pub fn calm_bytes(seed: u64, count: usize) -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(seed);
    std::iter::repeat_with(|| random.u8(..192)).filter(|byte| byte % 8 != 7).take(count).collect()
}
