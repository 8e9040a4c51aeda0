//! A numbering in which ranges are taken, and free ones are found.

use std::collections::BTreeMap;

/// The end of each taken range by its start. Ranges that touch are joined, so dense use stays one entry.
#[derive(Default)]
pub struct Slots(BTreeMap<u32, u32>);

impl Slots {
    pub fn take(&mut self, mut start: u32, count: u32) {
        let mut end = start.saturating_add(count);
        while let Some((&from, &to)) = self.0.range(..=end).next_back().filter(|&(_, &to)| to >= start) {
            self.0.remove(&from);
            (start, end) = (start.min(from), end.max(to));
        }
        self.0.insert(start, end);
    }

    pub fn overlaps(&self, range: std::ops::Range<u32>) -> bool {
        self.0.range(..range.end).next_back().is_some_and(|(_, &end)| end > range.start)
    }

    /// Takes the first `count` free slots in a row, from `start` on.
    pub fn take_free(&mut self, mut start: u32, count: u32) -> u32 {
        while let Some((_, &end)) =
            self.0.range(..start.saturating_add(count)).next_back().filter(|&(_, &end)| end > start)
        {
            start = end;
        }
        self.take(start, count);
        start
    }
}

#[cfg(test)]
mod tests {
    use super::Slots;

    #[test]
    fn a_range_goes_into_the_first_gap_that_holds_it() {
        let mut slots = Slots::default();
        slots.take(1, 2);
        slots.take(5, 1);
        let taken = [(0, 2), (0, 1), (0, 1), (10, 3), (9, 2)].map(|(start, count)| slots.take_free(start, count));
        assert_eq!(taken, [3, 0, 6, 10, 13]);
    }
}
