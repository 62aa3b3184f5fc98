//! Giving back the memory of a burst.

use std::collections::VecDeque;

/// How often buffers are trimmed.
pub const PERIOD: std::time::Duration = std::time::Duration::from_secs(1);
/// Buffers up to this size are kept, so that steady traffic never allocates.
const KEPT_BYTES: usize = 64 << 10;

/// Called every [`PERIOD`], this shrinks a mostly empty buffer step by step.
pub trait Trim {
    fn trim(&mut self);
}

fn smaller_capacity<T>(length: usize, capacity: usize) -> usize {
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
