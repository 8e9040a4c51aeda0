//! `IDxcIncludeHandler`: the default one, and the search that asks any of them for one path after another.

use std::collections::HashMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use shaderproof::{Include, IncludeKind, IncludeRequest};

use super::blob::{self, Blob};
use super::com::{Class, Guid, HResult, Out, This, Unknown, Vtable, call, give, vtable};
use super::ids;
use super::text::{self, Wide};

pub struct DefaultHandler;

impl Class for DefaultHandler {
    const INTERFACES: &[(&[Guid], Vtable)] = &[(&[ids::INCLUDE_HANDLER], vtable![DefaultHandler: load_source])];
}

unsafe extern "system" fn load_source(_: This<DefaultHandler>, path: *const Wide, out: Out) -> HResult {
    unsafe { give(out, || Blob::load(&text::from_wide(path).ok_or(HResult::POINTER)?, None)) }
}

pub struct Search<'a> {
    handler: Option<&'a Unknown>,
    folders: &'a [PathBuf],
    /// The handler is asked for each path once.
    answers: HashMap<String, Option<String>>,
    /// What `-H` prints.
    pub listing: String,
}

impl<'a> Search<'a> {
    /// `handler` must be an `IDxcIncludeHandler`.
    pub unsafe fn new(handler: Option<&'a Unknown>, folders: &'a [PathBuf]) -> Self {
        Self { handler, folders, answers: HashMap::new(), listing: String::new() }
    }

    /// Looks beside each open file from the innermost outward (for `"name"` only), then in the folders.
    pub fn find(&mut self, request: &IncludeRequest) -> Result<Include, String> {
        let handler = self.handler.ok_or("the call has no include handler")?;
        let beside = request.includers.iter().rev().filter(|_| request.kind == IncludeKind::Quoted);
        let beside = beside.map(|includer| Path::new(includer).parent().unwrap_or(Path::new("")));
        let mut tried = Vec::new();
        for folder in beside.chain(self.folders.iter().map(PathBuf::as_path)).chain(absolute(request.name)) {
            let path = spell(&folder.join(request.name));
            if let Some(text) = self.answers.entry(path.clone()).or_insert_with(|| ask(handler, &path)) {
                _ = writeln!(self.listing, "Opening file [{path}], stack top [{}]", request.includers.len() - 1);
                return Ok(Include::new(path, text.as_str()));
            }
            if !tried.contains(&path) {
                tried.push(path);
            }
        }
        if tried.is_empty() {
            return Err("<name> is looked for only in include folders, and none is given".into());
        }
        Err(format!("the include handler did not give `{}`", tried.join("`, `")))
    }
}

/// An absolute name needs no folder.
fn absolute(name: &str) -> Option<&Path> {
    Path::new(name).has_root().then_some(Path::new(""))
}

/// Handlers compare and cut these paths, so they have DXC's form: a relative one starts with `./`.
fn spell(path: &Path) -> String {
    let text = path.to_string_lossy().replace('\\', "/");
    let text = if Path::new(&text).has_root() || text.starts_with("./") { text } else { format!("./{text}") };
    text.replace('/', std::path::MAIN_SEPARATOR_STR)
}

fn ask(handler: &Unknown, path: &str) -> Option<String> {
    let path = text::to_wide(path);
    unsafe {
        let blob = Unknown::receive(|out| call!(handler, 3, fn(path.as_ptr() => *const Wide, out => Out) -> HResult));
        blob.ok().map(|blob| blob::text_of(&blob))
    }
}
