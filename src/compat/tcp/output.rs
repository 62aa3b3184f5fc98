//! The frames that wait to be written to one stream.

use std::collections::VecDeque;

use super::frame;
use crate::base::config::Framing;
use crate::base::message::Message;
use crate::base::queue::Queue;
use crate::base::time::Time;
use crate::base::trim::Trim;

/// A frame stays until all of it has been written, so that a new connection can start at a frame's
/// beginning.
#[derive(Debug, Default)]
pub struct Output {
    bytes: VecDeque<u8>,
    frame_sizes: VecDeque<u32>,
    written: usize,
}

impl Output {
    /// How many frames are held.
    pub fn len(&self) -> usize {
        self.frame_sizes.len()
    }

    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    pub fn frame_bytes(&self) -> usize {
        self.bytes.len()
    }

    pub fn held_bytes(&self) -> usize {
        self.bytes.len() + self.frame_sizes.len() * size_of::<u32>()
    }

    /// The runtime has checked that the message suits the framing.
    pub fn push(&mut self, framing: &Framing, message: &Message, body: &[u8]) {
        let start = self.bytes.len();
        frame::write(framing, message, body, &mut self.bytes);
        self.frame_sizes.push_back((self.bytes.len() - start) as u32);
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

    /// Returns how many frames that has completed.
    pub fn advance(&mut self, count: usize) -> u64 {
        self.written += count;
        let (mut done, mut frames) = (0, 0);
        while let Some(&size) = self.frame_sizes.front()
            && done + size as usize <= self.written
        {
            self.frame_sizes.pop_front();
            (done, frames) = (done + size as usize, frames + 1);
        }
        self.bytes.drain(..done);
        self.written -= done;
        frames
    }

    /// Empties it of the messages that have not been written whole.
    pub fn take_unsent(&mut self, framing: &Framing) -> Queue {
        let Self { mut bytes, frame_sizes, .. } = std::mem::take(self);
        let (mut unsent, mut bytes) = (Queue::default(), &*bytes.make_contiguous());
        for size in frame_sizes {
            let frame = bytes.split_off(..size as usize).unwrap_or_default();
            let (message, body) = frame::read(framing, frame);
            unsent.push(message, body, Time::NEVER);
        }
        unsent
    }

    pub fn trim(&mut self) {
        self.bytes.trim();
        self.frame_sizes.trim();
    }
}
