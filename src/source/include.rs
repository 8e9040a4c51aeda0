//! How the compiler asks its caller for the files that `#include` names.

use std::sync::Arc;

use super::File;

/// The two spellings of `#include`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum IncludeKind {
    /// `#include "name"`
    Quoted,
    /// `#include <name>`
    Angled,
}

/// One `#include` line, as given to an include callback.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct IncludeRequest<'a> {
    /// The name between the quotes or brackets, with each `\` turned into `/`.
    pub name: &'a str,
    /// The name as the line has it.
    pub written_name: &'a str,
    /// Which spelling the line used.
    pub kind: IncludeKind,
    /// The names of the files being read, from the shader itself to the one that holds the line.
    pub includers: &'a [String],
}

impl IncludeRequest<'_> {
    /// The name of the file that holds the line.
    pub fn includer(&self) -> &str {
        self.includers.last().map_or("", String::as_str)
    }
}

/// An include callback's answer.
#[derive(Clone, Debug)]
pub struct Include {
    /// Shared, so that a cache of answers copies no text.
    pub(crate) file: Arc<File>,
    pub(crate) identity: Identity,
}

/// What tells that two answers are the same file.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum Identity {
    Name(String),
    /// A device and an inode.
    #[cfg(unix)]
    Inode(u64, u64),
}

impl Include {
    /// `name` appears in messages, and is the file's identity for `#pragma once`.
    /// `content` is UTF-8, or UTF-16 with a byte-order mark.
    pub fn new(name: impl Into<String>, content: impl Into<Vec<u8>>) -> Self {
        let name = name.into();
        Self { identity: Identity::Name(name.clone()), file: File::new(name, &content.into()) }
    }
}

/// Finds an included file, or says why it cannot. It stays on one thread.
pub type Includer<'a> = &'a dyn Fn(&IncludeRequest) -> Result<Include, String>;

/// An [`Includer`] that options can keep and share.
pub type IncludeCallback = Arc<dyn Fn(&IncludeRequest) -> Result<Include, String> + Send + Sync>;
