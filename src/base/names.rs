//! Interned identifiers and other short texts.

use std::hash::BuildHasher;
use std::ops::Index;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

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
        let hash = FxBuildHasher.hash_one(text);
        if let Some(&name) = self.table.find(hash, |&name| self.bytes(name) == text.as_bytes()) {
            return name;
        }
        self.add(text, hash)
    }

    /// The text without the checks for character boundaries that slicing a string makes.
    #[inline]
    fn bytes(&self, name: Name) -> &[u8] {
        &self.text.as_bytes()[self.bounds[name.index()] as usize..self.bounds[name.index() + 1] as usize]
    }

    #[inline(never)]
    fn add(&mut self, text: &str, hash: u64) -> Name {
        let name = Name::at(self.bounds.len() - 1);
        self.text.push_str(text);
        self.bounds.push(self.text.len() as u32);
        let Self { text, bounds, table } = self;
        table.insert_unique(hash, name, |&other| FxBuildHasher.hash_one(slice(text, bounds, other)));
        name
    }

    /// The name of `text`, if anything has interned it.
    pub fn find(&self, text: &str) -> Option<Name> {
        self.table.find(FxBuildHasher.hash_one(text), |&name| &self[name] == text).copied()
    }
}

fn slice<'a>(text: &'a str, bounds: &[u32], name: Name) -> &'a str {
    &text[bounds[name.index()] as usize..bounds[name.index() + 1] as usize]
}

impl Index<Name> for Names {
    type Output = str;

    #[inline]
    fn index(&self, name: Name) -> &str {
        slice(&self.text, &self.bounds, name)
    }
}
