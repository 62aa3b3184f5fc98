//! Giving back the memory of a burst.

use std::collections::VecDeque;

use super::time::{Time, millis};

/// Buffers up to this size are kept, so that steady traffic never allocates.
const KEPT_BYTES: usize = 64 << 10;

/// Says when it is time to trim: once a second.
#[derive(Debug, Default)]
pub struct Trimmer {
    next: Time,
}

impl Trimmer {
    pub fn is_due(&mut self, now: Time) -> bool {
        let is_due = now >= self.next;
        if is_due {
            self.next = now + millis(1000);
        }
        is_due
    }
}

/// Called when a [`Trimmer`] says, this shrinks a mostly empty buffer step by step.
pub trait Trim {
    fn trim(&mut self);
}

pub fn smaller_capacity<T>(length: usize, capacity: usize) -> usize {
    let is_wasteful = capacity * size_of::<T>() > KEPT_BYTES && length < capacity / 8;
    if is_wasteful { capacity / 2 } else { capacity }
}

impl<T> Trim for Vec<T> {
    fn trim(&mut self) {
        self.shrink_to(smaller_capacity::<T>(self.len(), self.capacity()));
    }
}

impl<T> Trim for VecDeque<T> {
    fn trim(&mut self) {
        self.shrink_to(smaller_capacity::<T>(self.len(), self.capacity()));
    }
}
