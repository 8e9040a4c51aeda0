//! Hands the memory of one step's largest vector to the next step.
//!
//! On a long input, the kernel's work for fresh pages is a third of the time, and the allocator returns large blocks
//! to it at once. Collecting a vector's own iterator keeps its block where the items are as aligned and no larger.
//! Where the standard library does not do that, the block is merely freed.

type Unit = [u32; 8];

/// An empty block whose pages have been touched.
#[derive(Default, Debug)]
pub struct Spare(Vec<Unit>);

impl Spare {
    /// The allocator itself reuses blocks below this size.
    const LEAST_BYTES: usize = 1 << 17;

    pub fn of<T>(used: Vec<T>) -> Self {
        if size_of_val(&used[..]) < Self::LEAST_BYTES {
            return Self::default();
        }
        let mut words: Vec<u32> = emptied(used);
        words.shrink_to(words.capacity() / 8 * 8);
        Self(bytemuck::try_cast_vec(words).unwrap_or_default())
    }

    pub fn take<T>(&mut self) -> Vec<T> {
        emptied(std::mem::take(&mut self.0))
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
    fn a_large_block_serves_items_of_another_size() {
        let reused: Vec<[u32; 7]> = Spare::of(vec![[1u32; 5]; 70_000]).take();
        assert_eq!((reused.len(), reused.capacity()), (0, 50_000));
    }
}
