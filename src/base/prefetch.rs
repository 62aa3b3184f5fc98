//! Hints to the CPU's cache. Among thousands of connections each one is cold when its turn comes,
//! and fetching its parts side by side costs a fraction of fetching them one after another.

use std::ops::Range;

const CACHE_LINE: usize = 64;
/// About as many lines as a core can fetch at once.
const BURST: usize = 16 * CACHE_LINE;
const FIRST_LEVEL: i32 = 0;

#[inline(always)]
fn prefetch_bytes(start: *const u8, size: usize) {
    for line in 0..size.div_ceil(CACHE_LINE) {
        branches::prefetch_read_data::<u8, FIRST_LEVEL>(start.wrapping_add(line * CACHE_LINE));
    }
    branches::prefetch_read_data::<u8, FIRST_LEVEL>(start.wrapping_add(size - 1));
}

#[inline(always)]
pub fn prefetch<T>(value: &T) {
    prefetch_part(value, 0..size_of::<T>());
}

/// The first item, and where the next would be pushed.
#[inline(always)]
pub fn prefetch_ends<T>(items: &[T]) {
    let Range { start, end } = items.as_ptr_range();
    [start, end].into_iter().for_each(|place| prefetch_bytes(place.cast(), CACHE_LINE));
}

/// The bytes at these offsets from the start of `value`.
#[inline(always)]
pub fn prefetch_part<T>(value: &T, offsets: Range<usize>) {
    let start = std::ptr::from_ref(value).cast::<u8>().wrapping_add(offsets.start);
    prefetch_bytes(start, offsets.len());
}

#[inline(always)]
pub fn prefetch_slice(bytes: &[u8]) {
    if !bytes.is_empty() {
        prefetch_bytes(bytes.as_ptr(), bytes.len());
    }
}

/// Claims the room that a long stream of pushes will soon reach, after one of `count` items. That room
/// is cold, or another core has read it last, and the CPU would stall at each of its lines in turn.
#[inline(always)]
pub fn prefetch_room<T>(items: &[T], count: usize) {
    let end = items.as_ptr_range().end.cast::<u8>();
    if end.addr() % BURST < count * size_of::<T>() && size_of_val(items) >= BURST {
        claim_burst(end.wrapping_add(BURST));
    }
}

/// Claims the room for the push after the next, if a push takes about `SIZE` bytes.
#[inline(always)]
pub fn prefetch_beyond<T, const SIZE: usize>(items: &[T]) {
    claim(items.as_ptr_range().end.cast::<u8>().wrapping_add(SIZE), SIZE);
}

#[inline(never)]
fn claim_burst(start: *const u8) {
    claim(start, BURST);
}

#[inline(always)]
fn claim(start: *const u8, size: usize) {
    for offset in (0..size).step_by(CACHE_LINE) {
        branches::prefetch_write_data::<u8, FIRST_LEVEL>(start.wrapping_add(offset));
    }
}
