//! Compiles a shader of a Cargo package, for `shaderproof-macros`. It is no part of the public API.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use super::arguments::Common;
use super::render::{LineFormat, Presenter};
use super::{Result, dxc, glslc};
use crate::base::IndexSet;
use crate::driver::Source;
use crate::driver::pipeline::{self, Request, Step};
use crate::driver::stack::Stack;
use crate::files::{find_include, read_file};
use crate::reflect::Reflection;
use crate::source::{Include, IncludeRequest};

pub struct Built {
    pub words: Vec<u32>,
    pub reflection: Reflection,
    /// The whole path of each file that was read.
    pub files: Vec<String>,
    pub warnings: Option<String>,
}

/// Paths start at `root`, and are named from there, so that a module does not depend on where the package lies.
pub fn compile(root: PathBuf, path: &str, flags: &[String]) -> Result<Built> {
    let common = parse(flags)?;
    let whole = root.join(path);
    let (bytes, _) = read_file(&whole).map_err(|error| format!("cannot read `{}`: {error}", whole.display()))?;
    let files = RefCell::new(IndexSet::from_iter([whole.display().to_string()]));
    let folders = Vec::from_iter(common.include_folders.iter().map(|folder| root.join(folder)));
    let include = |request: &IncludeRequest| {
        let includers = Vec::from_iter(request.includers.iter().map(|name| root.join(name).display().to_string()));
        let found = find_include(&IncludeRequest { includers: &includers, ..*request }, &folders, None)?;
        let name = Path::new(&found.file.name);
        let name = name.strip_prefix(&root).unwrap_or(name).display().to_string();
        files.borrow_mut().insert(found.file.name.clone());
        Ok(Include { file: found.file.renamed(name), ..found })
    };
    let request = Request { last_step: Step::Generate, reflection: true, ..Request::default() };
    let sources = vec![Source::new(path, bytes)];
    let mut outcome = pipeline::run_including(sources, &common.options, Some(&include), &request, Stack::Small);
    let messages = Presenter::RICH_TEXT.show(outcome.diagnostics(), &outcome.cx, LineFormat::default());
    let messages = messages.trim_end();
    match outcome.modules.pop().filter(|_| outcome.failed_in.is_none()) {
        Some(module) => Ok(Built {
            words: module.words,
            reflection: outcome.reflection.unwrap_or_default(),
            files: files.take().into_iter().collect(),
            warnings: (!messages.is_empty()).then(|| format!("`{path}` has warnings\n\n{messages}")),
        }),
        None => Err(format!("`{path}` does not compile\n\n{messages}")),
    }
}

fn parse(flags: &[String]) -> Result<Common> {
    if flags.iter().any(|flag| flag == "-flimit-file") {
        return Err("a macro does not read `-flimit-file`: give each limit with `-flimit`".into());
    }
    let is_dxc = flags.iter().any(|flag| flag.starts_with("-T"));
    let parse = if is_dxc { dxc::parse_for_module } else { glslc::parse_for_module };
    let (common, idle) = parse(flags)?;
    let shared = common.flag_needing_compilation().or(common.style.map(|_| "--diagnostics"));
    match idle.as_deref().or(shared) {
        Some(word) => Err(format!("`{word}` has no use in a macro, which takes one shader and gives its module")),
        None => Ok(common),
    }
}
