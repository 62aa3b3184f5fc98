//! Putting stretches of bytes back in order. Memory follows the bytes that have arrived, never a
//! size that was announced.

use std::collections::BTreeMap;

use crate::native::frame::Piece;

/// What a stored stretch or a record in the making takes besides its bytes.
const OVERHEAD: usize = 64;

/// Holds what has come early until the gap before it is filled.
#[derive(Debug, Default)]
pub struct Reorder {
    next: u64,
    /// Stretches that do not overlap, by their offset.
    early: BTreeMap<u64, Vec<u8>>,
    held_bytes: usize,
}

impl Reorder {
    pub fn held_bytes(&self) -> usize {
        self.held_bytes
    }

    /// Takes a stretch that may overlap anything, and passes on each byte once, in order.
    #[inline]
    pub fn insert<E>(
        &mut self,
        offset: u64,
        bytes: &[u8],
        mut pass_on: impl FnMut(&[u8]) -> Result<(), E>,
    ) -> Result<(), E> {
        if offset > self.next {
            self.store(offset, bytes);
            return Ok(());
        }
        pass_on(self.advance(offset, bytes))?;
        while let Some(first) = self.early.first_entry().filter(|first| *first.key() <= self.next) {
            let (offset, bytes) = first.remove_entry();
            self.held_bytes -= bytes.len() + OVERHEAD;
            pass_on(self.advance(offset, &bytes))?;
        }
        Ok(())
    }

    fn advance<'a>(&mut self, offset: u64, bytes: &'a [u8]) -> &'a [u8] {
        let fresh = after(bytes, self.next - offset);
        self.next += fresh.len() as u64;
        fresh
    }

    fn store(&mut self, mut offset: u64, mut bytes: &[u8]) {
        while !bytes.is_empty() {
            let gap_end =
                self.early.range(offset + 1..).next().map_or(u64::MAX, |(&start, _)| start);
            let (head, tail) = bytes.split_at((bytes.len() as u64).min(gap_end - offset) as usize);
            match self.early.range_mut(..=offset).next_back() {
                Some((start, before)) if start + before.len() as u64 >= offset => {
                    let fresh = after(head, start + before.len() as u64 - offset);
                    before.extend_from_slice(fresh);
                    self.held_bytes += fresh.len();
                }
                _ => {
                    self.early.insert(offset, head.to_vec());
                    self.held_bytes += head.len() + OVERHEAD;
                }
            }
            (offset, bytes) = (offset + head.len() as u64, tail);
        }
    }
}

fn after(bytes: &[u8], count: u64) -> &[u8] {
    &bytes[count.min(bytes.len() as u64) as usize..]
}

/// One record, from its pieces.
#[derive(Debug)]
pub struct Assembly {
    total: u64,
    pub bytes: Vec<u8>,
    reorder: Reorder,
}

impl Assembly {
    pub fn new(total: u64) -> Self {
        Self { total, bytes: Vec::new(), reorder: Reorder::default() }
    }

    pub fn held_bytes(&self) -> usize {
        2 * OVERHEAD + self.bytes.len() + self.reorder.held_bytes()
    }

    /// Says whether the record is now whole, or `None` if the piece belongs to another.
    pub fn add(&mut self, piece: &Piece, bytes: &[u8]) -> Option<bool> {
        if piece.total != self.total {
            return None;
        }
        let Ok(()) =
            self.reorder.insert::<std::convert::Infallible>(piece.position, bytes, |fresh| {
                self.bytes.extend_from_slice(fresh);
                Ok(())
            });
        Some(self.bytes.len() as u64 == self.total)
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;

    use super::*;

    proptest::proptest! {
        #[test]
        fn overlapping_pieces_in_any_order_make_the_record(cuts in vec((0..200usize, 0..40usize), 0..40)) {
            let record: Vec<u8> = (0..200).collect();
            let mut assembly = Assembly::new(200);
            let mut seen = [false; 200];
            for (start, length) in cuts.into_iter().chain((0..10).rev().map(|index| (index * 20, 20))) {
                let range = start..(start + length).min(200);
                seen[range.clone()].fill(true);
                let piece = Piece { id: 0, total: 200, position: start as u64 };
                assert_eq!(assembly.add(&piece, &record[range]), Some(!seen.contains(&false)));
            }
            assert_eq!(assembly.bytes, record);
            assert_eq!(assembly.reorder.held_bytes(), 0);
        }
    }
}
