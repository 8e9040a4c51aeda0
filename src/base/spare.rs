//! Hands the memory of one step's long vectors to later steps.
//!
//! On a long input, the kernel's work for fresh pages is a third of the time, and the allocator returns large blocks
//! to it at once. Collecting a vector's own iterator keeps its block where the items are as aligned and no larger.
//! Where the standard library does not do that, the block is merely freed.

use bytemuck::Pod;

/// The allocator itself reuses blocks below this size.
const LEAST_BYTES: usize = 1 << 17;

/// Empty blocks whose pages have been touched, by alignment.
#[derive(Default, Debug)]
pub struct Spare {
    narrow: Blocks<u32>,
    wide: Blocks<u64>,
}

impl Spare {
    #[inline]
    pub fn keep<T>(&mut self, used: Vec<T>) {
        let touched = size_of_val(&used[..]);
        match align_of::<T>() {
            4 if touched >= LEAST_BYTES => self.narrow.keep(emptied(used), touched),
            8 if touched >= LEAST_BYTES => self.wide.keep(emptied(used), touched),
            _ => {}
        }
    }

    /// As [`Vec::reserve`], but first moves `items` into a spare block, unless that would mean a long copy.
    #[inline]
    pub fn reserve<T>(&mut self, items: &mut Vec<T>, more: usize) {
        if more * size_of::<T>() >= LEAST_BYTES && more > items.capacity() * 4 {
            self.rehouse(items, more * size_of::<T>());
        }
        items.reserve(more);
    }

    /// As `vec![item; len]`.
    pub fn filled<T: Clone>(&mut self, item: T, len: usize) -> Vec<T> {
        let mut items = Vec::new();
        self.reserve(&mut items, len);
        items.resize(len, item);
        items
    }

    #[cold]
    fn rehouse<T>(&mut self, items: &mut Vec<T>, bytes: usize) {
        let room = match align_of::<T>() {
            4 => self.narrow.take(bytes).map(emptied),
            8 => self.wide.take(bytes).map(emptied),
            _ => None,
        };
        if let Some(mut room) = room {
            room.append(items);
            *items = room;
        }
    }
}

/// So many words are no smaller than any item.
const UNIT: usize = 16;

/// Each with the number of bytes that its last owner used.
#[derive(Default, Debug)]
struct Blocks<Word>(Vec<(Vec<[Word; UNIT]>, usize)>);

impl<Word: Pod> Blocks<Word> {
    fn keep(&mut self, mut words: Vec<Word>, touched: usize) {
        words.shrink_to(words.capacity() / UNIT * UNIT);
        self.0.extend(bytemuck::try_cast_vec(words).map(|block| (block, touched)));
    }

    /// The block that is nearest in size.
    fn take(&mut self, bytes: usize) -> Option<Vec<[Word; UNIT]>> {
        let nearest = (0..self.0.len()).min_by_key(|&index| self.0[index].1.abs_diff(bytes))?;
        Some(self.0.swap_remove(nearest).0)
    }
}

fn emptied<Old, New>(mut items: Vec<Old>) -> Vec<New> {
    items.clear();
    items.into_iter().filter_map(|_| None).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_nearest_block_serves_items_of_another_size() {
        let mut spare = Spare::default();
        [7_000, 70_000, 700_000].into_iter().for_each(|len| spare.keep(vec![[1u32; 5]; len]));
        spare.keep(vec![1u64; 140_000]);
        let mut items = vec![[2u32; 7]];
        spare.reserve(&mut items, 40_000);
        assert_eq!((&items[..], items.capacity()), (&[[2; 7]][..], 50_000));

        let mut wide: Vec<[u64; 2]> = Vec::new();
        spare.reserve(&mut wide, 10_000);
        assert_eq!(wide.capacity(), 70_000);
    }
}
