//! The GLSL checker: one pass over the syntax tree that builds the typed tree.
//!
//! [`Checker`] walks the syntax, and holds the components of [`state`]. A rule that needs no syntax is a free function
//! whose parameters name what it depends on: the typed tree alone, the [`Env`], or the `Env` and a component or two.

mod builtins;
mod decl;
mod env;
mod expr;
mod spelling;
mod state;
mod stmt;

use self::builtins::listing::builtin_listing;
use self::decl::redeclare::Redeclared;
use self::decl::relaxed::Gathered;
use self::env::Env;
use self::state::builtins::Builtins;
use self::state::defaults::Defaults;
use self::state::extents::Extents;
use self::state::flow::Flow;
use self::state::functions::Functions;
use self::state::globals::Globals;
use self::state::modes::StageModes;
use self::state::precisions::Precisions;
use self::state::slots::Slots;
use self::state::symbols::Symbols;
use self::stmt::minimal::LoopCounters;
use crate::glsl::syntax as ast;
use crate::hir::{Context, EntryPoint, Item, Unit, VariableId};
use crate::pp::Preprocessed;
use crate::target::{Language, Settings, Stage, Version};
use crate::types::Storage;

struct Checker<'a> {
    env: &'a mut Env<'a>,
    /// Copy the reference out (`let tree = self.tree;`) to walk it while checking.
    tree: &'a ast::Tree,
    items: Vec<Item>,

    symbols: Symbols,
    precisions: Precisions,
    builtins: Builtins,
    functions: Functions,
    globals: Globals,
    defaults: Defaults,
    modes: StageModes,
    slots: Slots,
    extents: Extents,
    flow: Flow,
    counters: LoopCounters,
    redeclared: Redeclared,
    gathered: Gathered,

    /// The expressions around the current one.
    depth: usize,
    /// Whether the current expression is the size of an array.
    sizing: bool,
    /// Inside a structure or block.
    in_members: bool,
    /// `#pragma promote_uint32_indices`: SPIR-V reads an index as signed, so a `uint` is widened first.
    widens_indices: bool,
}

/// Parses and checks one unit. Its errors go to `cx.diagnostics`.
pub fn check(cx: &mut Context, source: Preprocessed, stage: Stage, settings: &Settings) -> Unit {
    let (version, tokens) = (source.version, source.tokens.len());
    let tree = ast::parse(source, stage, settings.client.is_vulkan(), &cx.names, &mut cx.diagnostics);
    cx.reserve(tokens);
    let unit = Checker::new(&mut Env::new(cx, version, stage, settings), &tree).run();
    crate::lint::run(cx, &unit, settings.flow_warnings);
    unit
}

/// The built-in symbols of a version and stage, as text.
pub fn list_builtins(cx: &mut Context, version: Version, stage: Stage, settings: &Settings) -> String {
    builtin_listing(&mut Env::new(cx, version, stage, settings), &mut Builtins::default())
}

impl<'a> Checker<'a> {
    fn new(env: &'a mut Env<'a>, tree: &'a ast::Tree) -> Self {
        Self {
            env,
            tree,
            items: Vec::new(),
            symbols: Default::default(),
            precisions: Default::default(),
            builtins: Default::default(),
            functions: Default::default(),
            globals: Default::default(),
            defaults: Default::default(),
            modes: Default::default(),
            slots: Default::default(),
            extents: Default::default(),
            flow: Default::default(),
            counters: Default::default(),
            redeclared: Default::default(),
            gathered: Default::default(),
            depth: 0,
            sizing: false,
            in_members: false,
            widens_indices: false,
        }
    }

    fn run(mut self) -> Unit {
        self.tree.items.iter().for_each(|&item| self.item(item));
        self.finish_declarations();
        let (env, globals, function) = (self.env, self.globals.finish(), self.functions.entry_point());
        let is_io =
            |&id: &VariableId| matches!(env.cx.variables[id].qualifiers.storage, Storage::Input | Storage::Output);
        let interface = globals.iter().copied().filter(is_io).collect();
        let name = env.cx.names.intern(env.settings.entry_point.as_deref().unwrap_or("main"));
        Unit {
            language: Language::Glsl,
            version: env.version,
            extensions: std::mem::take(&mut env.extensions.requested),
            items: self.items,
            globals,
            entry_points: vec![EntryPoint { stage: env.stage, name, function, modes: self.modes.finish(), interface }],
            requirements: std::mem::take(&mut env.requirements),
        }
    }

    fn push_scope(&mut self) {
        self.symbols.push();
        self.precisions.push();
    }

    fn pop_scope(&mut self) {
        self.symbols.pop();
        self.precisions.pop();
    }
}
