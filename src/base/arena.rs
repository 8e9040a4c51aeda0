//! Vectors indexed by typed 32-bit handles.

use std::marker::PhantomData;
use std::num::NonZeroU32;
use std::ops::{Index, IndexMut, Range};

/// A handle into an [`Arena`].
pub trait Id: Copy {
    fn new(index: usize) -> Self;
    fn index(self) -> usize;
}

/// Declares a handle type. `Option` of it is four bytes too.
macro_rules! define_id {
    ($(#[$meta:meta])* $name:ident) => {
        $(#[$meta])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
        pub struct $name(std::num::NonZeroU32);

        impl $name {
            pub const fn at(index: usize) -> Self {
                Self(std::num::NonZeroU32::MIN.saturating_add(index as u32))
            }
        }

        impl $crate::base::Id for $name {
            fn new(index: usize) -> Self {
                Self::at(index)
            }

            #[inline]
            fn index(self) -> usize {
                self.0.get() as usize - 1
            }
        }
    };
}
pub(crate) use define_id;

#[derive(Clone, Debug)]
pub struct Arena<I, T> {
    items: Vec<T>,
    id: PhantomData<I>,
}

impl<I, T> Default for Arena<I, T> {
    fn default() -> Self {
        Self { items: Vec::new(), id: PhantomData }
    }
}

impl<I: Id, T> Arena<I, T> {
    #[inline]
    pub fn push(&mut self, item: T) -> I {
        let id = I::new(self.items.len());
        self.items.push(item);
        id
    }

    /// Takes back the newest item, whose handle the next one gets.
    pub fn pop(&mut self) -> Option<T> {
        self.items.pop()
    }

    pub fn reserve(&mut self, more: usize) {
        self.items.reserve(more);
    }

    pub fn len(&self) -> usize {
        self.items.len()
    }

    /// The handles so far. The iterator does not borrow the arena.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = I> + use<I, T> {
        (0..self.items.len()).map(I::new)
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (I, &T)> {
        self.items.iter().enumerate().map(|(index, item)| (I::new(index), item))
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.items.iter_mut()
    }
}

impl<I: Id, T> Index<I> for Arena<I, T> {
    type Output = T;

    fn index(&self, id: I) -> &T {
        &self.items[id.index()]
    }
}

impl<I: Id, T> IndexMut<I> for Arena<I, T> {
    fn index_mut(&mut self, id: I) -> &mut T {
        &mut self.items[id.index()]
    }
}

/// A map between handles, which are dense, so that it needs no hash.
#[derive(Clone, Debug)]
pub struct IdMap<I, T> {
    /// The index plus one, or zero.
    slots: Vec<u32>,
    ids: PhantomData<(I, T)>,
}

impl<I, T> Default for IdMap<I, T> {
    fn default() -> Self {
        Self { slots: Vec::new(), ids: PhantomData }
    }
}

impl<I: Id, T: Id> IdMap<I, T> {
    #[inline]
    pub fn get(&self, id: I) -> Option<T> {
        Some(T::new(self.slots.get(id.index())?.checked_sub(1)? as usize))
    }

    #[inline]
    pub fn set(&mut self, id: I, item: Option<T>) {
        if self.slots.len() <= id.index() {
            self.slots.resize((id.index() + 1).next_multiple_of(64), 0);
        }
        self.slots[id.index()] = item.map_or(0, |item| item.index() as u32 + 1);
    }

    #[inline]
    pub fn insert(&mut self, id: I, item: T) {
        self.set(id, Some(item));
    }
}

/// A run of items in a [`Lists`] pool. It is `Copy`, so nodes that hold one are too.
#[derive(Debug)]
pub struct List<T> {
    start_plus_one: NonZeroU32,
    len: u32,
    item: PhantomData<T>,
}

impl<T> Clone for List<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for List<T> {}

impl<T> List<T> {
    pub const EMPTY: Self = Self::new(0, 0);

    const fn new(start: usize, len: usize) -> Self {
        Self { start_plus_one: NonZeroU32::MIN.saturating_add(start as u32), len: len as u32, item: PhantomData }
    }

    pub fn len(self) -> usize {
        self.len as usize
    }

    pub fn is_empty(self) -> bool {
        self.len == 0
    }

    /// `len` items from `offset` on, cut short at the list's end. Nothing is copied.
    pub fn slice(self, offset: usize, len: usize) -> Self {
        let offset = offset.min(self.len());
        Self::new(self.range().start + offset, len.min(self.len() - offset))
    }

    /// One list of all the items, if each of `parts` starts where the one before it ends.
    pub fn joined(parts: &[Self]) -> Option<Self> {
        let join = |whole: Self, part: &Self| {
            (whole.range().end == part.range().start).then_some(Self { len: whole.len + part.len, ..whole })
        };
        let (&first, rest) = parts.split_first()?;
        rest.iter().try_fold(first, join)
    }

    fn range(self) -> Range<usize> {
        let start = self.start_plus_one.get() as usize - 1;
        start..start + self.len()
    }
}

/// Many short lists in one allocation. Index it with a [`List`] to get a slice.
#[derive(Clone, Debug)]
pub struct Lists<T> {
    items: Vec<T>,
}

impl<T> Default for Lists<T> {
    fn default() -> Self {
        Self { items: Vec::new() }
    }
}

impl<T> Lists<T> {
    #[inline]
    pub fn add(&mut self, items: impl IntoIterator<Item = T>) -> List<T> {
        let start = self.items.len();
        self.items.extend(items);
        List::new(start, self.items.len() - start)
    }

    #[inline]
    pub fn add_slice(&mut self, items: &[T]) -> List<T>
    where
        T: Copy,
    {
        self.add(items.iter().copied())
    }

    /// A new list with the same items.
    #[inline]
    pub fn duplicate(&mut self, list: List<T>) -> List<T>
    where
        T: Copy,
    {
        let start = self.items.len();
        self.items.extend_from_within(list.range());
        List::new(start, list.len())
    }

    /// Appends an item to the list that was added last.
    #[inline]
    pub fn lengthen(&mut self, newest: &mut List<T>, item: T) {
        debug_assert_eq!(newest.range().end, self.items.len());
        self.items.push(item);
        newest.len += 1;
    }

    pub fn reserve(&mut self, more: usize) {
        self.items.reserve(more);
    }

    /// The number of items in all lists together.
    pub fn total(&self) -> usize {
        self.items.len()
    }
}

impl<T> Index<List<T>> for Lists<T> {
    type Output = [T];

    fn index(&self, list: List<T>) -> &[T] {
        &self.items[list.range()]
    }
}

impl<T> IndexMut<List<T>> for Lists<T> {
    fn index_mut(&mut self, list: List<T>) -> &mut [T] {
        &mut self.items[list.range()]
    }
}
