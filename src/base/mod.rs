//! Index arenas, interned names and the compiler's limits.

mod arena;
mod json;
pub mod limits;
mod names;
mod order;
mod spare;

pub(crate) use arena::define_id;
pub use arena::{Arena, Id, IdMap, List, Lists};
pub use json::Json;
pub use names::{Name, Names};
pub use order::Order;
pub use rustc_hash::{FxHashMap as HashMap, FxHashSet as HashSet};
pub use spare::Spare;

/// A map that iterates in insertion order, for anything that reaches the output.
pub type IndexMap<K, V> = indexmap::IndexMap<K, V, rustc_hash::FxBuildHasher>;
/// A set that iterates in insertion order.
pub type IndexSet<K> = indexmap::IndexSet<K, rustc_hash::FxBuildHasher>;

/// As `items.iter().map(map).collect()`, which for a short list takes several times as long.
#[inline]
pub fn mapped<'a, T, A: smallvec::Array>(
    items: &'a [T],
    mut map: impl FnMut(&'a T) -> A::Item,
) -> smallvec::SmallVec<A> {
    let mut list = smallvec::SmallVec::new();
    for item in items {
        list.push(map(item));
    }
    list
}
