//! A set of integers kept as ranges.

use std::ops::Range;

use smallvec::SmallVec;

/// Sorted ranges that neither overlap nor touch. Most sets have one, which is kept in place.
#[derive(Debug, Default)]
pub struct RangeSet(SmallVec<[Range<u64>; 1]>);

impl RangeSet {
    #[inline]
    pub fn insert(&mut self, range: Range<u64>) {
        if range.is_empty() {
            return;
        }
        match self.0.last_mut() {
            Some(last) if last.end == range.start => last.end = range.end,
            Some(last) if last.end > range.start => self.merge(range),
            _ => self.0.push(range),
        }
    }

    fn merge(&mut self, range: Range<u64>) {
        let first = self.0.partition_point(|held| held.end < range.start);
        let after = self.0.partition_point(|held| held.start <= range.end);
        if first == after {
            return self.0.insert(first, range);
        }
        // Growing a range moves no others, which matters when a peer has left thousands of gaps.
        self.0[first] = range.start.min(self.0[first].start)..range.end.max(self.0[after - 1].end);
        self.0.drain(first + 1..after);
    }

    #[inline]
    pub fn remove(&mut self, range: Range<u64>) {
        match &mut self.0[..] {
            [] => {}
            [only] if range.start <= only.start && range.end < only.end => {
                only.start = only.start.max(range.end)
            }
            [only] if range.start <= only.start => self.0.clear(),
            _ => self.cut(range),
        }
    }

    fn cut(&mut self, range: Range<u64>) {
        let first = self.0.partition_point(|held| held.end <= range.start);
        let after = self.0.partition_point(|held| held.start < range.end);
        if range.is_empty() || first >= after {
            return;
        }
        let remains = [range.end..self.0[after - 1].end, self.0[first].start..range.start];
        self.0.drain(first..after);
        for part in remains.into_iter().filter(|part| !part.is_empty()) {
            self.0.insert(first, part);
        }
    }

    /// Moves a lone range back into place.
    pub fn shrink(&mut self) {
        if self.0.len() <= 1 {
            self.0.shrink_to_fit();
        }
    }

    pub fn contains(&self, value: u64) -> bool {
        self.overlapping(value..value + 1).next().is_some()
    }

    /// The ranges that share a value with `range`, whole.
    pub fn overlapping(&self, range: Range<u64>) -> impl Iterator<Item = Range<u64>> {
        let first = self.0.partition_point(|held| held.end <= range.start);
        self.0[first..].iter().take_while(move |held| held.start < range.end).cloned()
    }

    pub fn first(&self) -> Option<Range<u64>> {
        self.0.first().cloned()
    }

    pub fn pop_first(&mut self) -> Option<Range<u64>> {
        (!self.is_empty()).then(|| self.0.remove(0))
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Range<u64>> + Clone {
        self.0.iter().cloned()
    }

    /// The number of ranges, not of values.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    proptest::proptest! {
        #[test]
        fn behaves_like_a_set_of_its_values(
            steps in proptest::collection::vec((proptest::bool::ANY, 0..64u64, 0..12u64), 0..60),
        ) {
            let (mut set, mut model) = (RangeSet::default(), [false; 80]);
            for (insert, start, length) in steps {
                let range = start..start + length;
                model[range.start as usize..range.end as usize].fill(insert);
                if insert { set.insert(range) } else { set.remove(range) }
                assert!((0..80).all(|value| set.contains(value) == model[value as usize]));
                assert!(set.iter().zip(set.iter().skip(1)).all(|(low, high)| low.end < high.start));
            }
        }
    }
}
