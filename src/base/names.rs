//! Interned identifiers and other short texts.

use std::hash::Hasher;
use std::ops::Index;

use hashbrown::HashTable;
use rustc_hash::FxHasher;

use super::{Id, define_id};

define_id! {
    /// An interned text. Indices are dense, so a `Vec` can serve as a map from names.
    Name
}

impl Name {
    pub const EMPTY: Name = Name::at(0);
}

/// The interner. `&names[name]` is the text.
#[derive(Clone, Debug)]
pub struct Names {
    text: String,
    /// Name `i` is `text[bounds[i]..bounds[i + 1]]`.
    bounds: Vec<u32>,
    table: HashTable<Name>,
}

impl Default for Names {
    fn default() -> Self {
        let mut names =
            Self { text: String::with_capacity(2048), bounds: vec![0], table: HashTable::with_capacity(200) };
        names.intern("");
        names
    }
}

impl Names {
    #[inline]
    pub fn intern(&mut self, text: &str) -> Name {
        let hash = hash(text.as_bytes());
        self.find_hashed(text, hash).unwrap_or_else(|| self.add(text, hash))
    }

    /// The text without the checks for character boundaries that slicing a string makes.
    #[inline]
    pub fn bytes(&self, name: Name) -> &[u8] {
        &self.text.as_bytes()[range(&self.bounds, name)]
    }

    fn add(&mut self, text: &str, hash: u64) -> Name {
        let name = self.append(text);
        self.table.insert_unique(hash, name, rehash(&self.text, &self.bounds));
        name
    }

    /// Makes room for what a source of this many bytes usually names.
    pub fn reserve(&mut self, bytes: usize) {
        self.text.reserve(bytes / 2);
        self.bounds.reserve(bytes / 16);
        self.table.reserve(bytes / 48, rehash(&self.text, &self.bounds));
    }

    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    /// A new name even for a text that has one: for what seldom repeats and is compared by its text.
    pub fn append(&mut self, text: &str) -> Name {
        self.text.push_str(text);
        self.bounds.push(self.text.len() as u32);
        Name::at(self.bounds.len() - 2)
    }

    /// The name of `text`, if anything has interned it.
    pub fn find(&self, text: &str) -> Option<Name> {
        self.find_hashed(text, hash(text.as_bytes()))
    }

    #[inline]
    fn find_hashed(&self, text: &str, hash: u64) -> Option<Name> {
        self.table.find(hash, |&name| self.bytes(name) == text.as_bytes()).copied()
    }
}

#[inline]
fn range(bounds: &[u32], name: Name) -> std::ops::Range<usize> {
    bounds[name.index()] as usize..bounds[name.index() + 1] as usize
}

fn rehash(text: &str, bounds: &[u32]) -> impl Fn(&Name) -> u64 {
    move |&name| hash(&text.as_bytes()[range(bounds, name)])
}

#[inline]
fn hash(text: &[u8]) -> u64 {
    let mut hasher = FxHasher::default();
    hasher.write(text);
    hasher.finish()
}

impl Index<Name> for Names {
    type Output = str;

    #[inline]
    fn index(&self, name: Name) -> &str {
        &self.text[range(&self.bounds, name)]
    }
}
