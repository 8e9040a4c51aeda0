//! Index arenas, interned names and the compiler's limits.

mod arena;
pub mod limits;
mod names;

pub(crate) use arena::define_id;
pub use arena::{Arena, Id, IdMap, List, Lists};
pub use names::{Name, Names};
pub use rustc_hash::{FxHashMap as HashMap, FxHashSet as HashSet};

/// A map that iterates in insertion order, for anything that reaches the output.
pub type IndexMap<K, V> = indexmap::IndexMap<K, V, rustc_hash::FxBuildHasher>;
/// A set that iterates in insertion order.
pub type IndexSet<K> = indexmap::IndexSet<K, rustc_hash::FxBuildHasher>;
