//! Counters that travel as their low 16 bits.

/// The number nearest to `expected` whose low bits are `low`.
pub fn expand(low: u16, expected: u64) -> u64 {
    let distance = low.wrapping_sub(expected as u16) as i16;
    expected.checked_add_signed(distance.into()).unwrap_or(low.into())
}

/// Remembers which of the most recent numbers have been seen.
#[derive(Debug, Default)]
pub struct ReplayWindow {
    /// One past the highest number seen.
    next: u64,
    /// A ring, indexed by the number.
    seen: [u64; Self::WORDS],
}

impl ReplayWindow {
    const WORDS: usize = 16;
    /// A number this far behind the highest counts as seen.
    pub const SIZE: u64 = Self::WORDS as u64 * 64;

    /// The number that is due if nothing is lost or reordered.
    pub fn expected(&self) -> u64 {
        self.next
    }

    pub fn is_new(&self, number: u64) -> bool {
        let (word, bit) = Self::place(number);
        number >= self.next || (self.next - number <= Self::SIZE && self.seen[word] & bit == 0)
    }

    /// Whether the number is recent and has been seen.
    pub fn contains(&self, number: u64) -> bool {
        number + Self::SIZE >= self.next && !self.is_new(number)
    }

    /// Records a number for which [`ReplayWindow::is_new`] held.
    pub fn insert(&mut self, number: u64) {
        for skipped in self.next.max(number.saturating_sub(Self::SIZE))..number {
            let (word, bit) = Self::place(skipped);
            self.seen[word] &= !bit;
        }
        let (word, bit) = Self::place(number);
        self.seen[word] |= bit;
        self.next = self.next.max(number + 1);
    }

    fn place(number: u64) -> (usize, u64) {
        ((number / 64) as usize % Self::WORDS, 1 << (number % 64))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    proptest::proptest! {
        #[test]
        fn nearby_numbers_expand_to_themselves(expected in 0..1u64 << 40, distance in -32_768..32_768i64) {
            if let Some(number) = expected.checked_add_signed(distance) {
                assert_eq!(expand(number as u16, expected), number);
            }
        }

        #[test]
        fn the_window_admits_each_recent_number_once(
            steps in proptest::collection::vec(proptest::prop_oneof![-3..3i64, -1100..1100i64], 0..300),
        ) {
            let (mut window, mut seen) = (ReplayWindow::default(), HashSet::new());
            for step in steps {
                let number = window.expected().saturating_add_signed(step);
                let recent = number + ReplayWindow::SIZE >= window.expected();
                assert_eq!(window.is_new(number), recent && seen.insert(number));
                if window.is_new(number) {
                    window.insert(number);
                }
            }
        }
    }
}
