//! Hints to the CPU's cache. Among thousands of connections each one is cold when its turn comes,
//! and fetching its parts side by side costs a fraction of fetching them one after another.

use std::collections::VecDeque;

use prefetch_index::prefetch_index;

const CACHE_LINE: usize = 64;

/// Starts to fetch `size` bytes from where `start` is. It reads nothing, so any size is safe.
#[inline]
fn prefetch_bytes<T>(start: &[T], size: usize) {
    // The crate takes a slice and an index, so the address is given as an index into no bytes.
    let origin: &[u8] = &[];
    let index = start.as_ptr().addr().wrapping_sub(origin.as_ptr().addr());
    for line in (0..size + CACHE_LINE).step_by(CACHE_LINE) {
        prefetch_index(origin, index.wrapping_add(line));
    }
}

#[inline]
pub fn prefetch<T>(value: &T) {
    prefetch_bytes(std::slice::from_ref(value), size_of::<T>());
}

/// The front of a short queue, and the place of its next item.
#[inline]
pub fn prefetch_queue<T>(queue: &VecDeque<T>) {
    prefetch_bytes(queue.as_slices().0, (queue.len().min(3) + 1) * size_of::<T>());
}
