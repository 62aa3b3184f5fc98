//! Every frame of a match, kept in the form in which it is sent.

use std::ops::Range;

use prost::Message as _;

use crate::base::prefetch::prefetch_ends;
use crate::lockstep::schema;

/// What is kept for a frame besides its bytes.
const FRAME_OVERHEAD: usize = size_of::<u32>();

#[derive(Debug)]
pub struct History {
    /// The frames, each behind its length.
    bytes: Vec<u8>,
    /// Where each frame ends. Frame 0 is the empty start.
    ends: Vec<u32>,
    /// The frames at which the occupied seats changed, and to what.
    presence: Vec<(u32, u64)>,
    /// The last of `presence`, kept here so that a tick leaves that memory cold.
    present: u64,
}

impl History {
    pub fn new(present: u64) -> Self {
        Self { bytes: Vec::new(), ends: vec![0], presence: vec![(0, present)], present }
    }

    /// Starts to fetch the newest frames, and the room for the next.
    pub fn prefetch(&self) {
        prefetch_ends(&self.bytes[self.bytes.len().saturating_sub(128)..]);
        prefetch_ends(&self.ends[self.ends.len().saturating_sub(16)..]);
    }

    pub fn newest(&self) -> u32 {
        self.ends.len() as u32 - 1
    }

    pub fn size(&self) -> usize {
        self.bytes.len() + self.ends.len() * FRAME_OVERHEAD + size_of_val(&self.presence[..])
    }

    pub fn push(&mut self, frame: &mut schema::Frame, present: u64) {
        frame.present =
            (present != std::mem::replace(&mut self.present, present)).then_some(present);
        self.presence.extend(frame.present.map(|present| (self.ends.len() as u32, present)));
        frame.encode_length_delimited(&mut self.bytes).expect("a Vec has room for anything");
        self.ends.push(self.bytes.len() as u32);
    }

    pub fn present_at(&self, frame: u32) -> u64 {
        self.presence[self.presence.partition_point(|&(changed_at, _)| changed_at <= frame) - 1].1
    }

    /// The frames after `frames.start`, up to and including `frames.end`.
    pub fn after(&self, frames: Range<u32>) -> &[u8] {
        &self.bytes
            [self.ends[frames.start as usize] as usize..self.ends[frames.end as usize] as usize]
    }

    /// The last frame such that those after `start` fit `budget`. It is at least the next one.
    pub fn reach_from(&self, start: u32, budget: usize) -> u32 {
        let limit = self.ends[start as usize] as usize + budget;
        let fitting =
            self.ends[start as usize + 1..].iter().take_while(|&&end| end as usize <= limit);
        start + fitting.count().max(1) as u32
    }

    /// The first frame such that those after it, up to and including `end`, fit `budget`.
    pub fn reach_back(&self, end: u32, budget: usize) -> u32 {
        let fits = |&&start: &&u32| (self.ends[end as usize] - start) as usize <= budget;
        end - self.ends[..end as usize].iter().rev().take_while(fits).count() as u32
    }
}
