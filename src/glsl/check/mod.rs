//! The GLSL checker: one pass over the syntax tree that builds the typed tree.

mod builtins;
mod decl;
mod expr;
mod gates;
mod stmt;

use self::decl::Symbol;
use super::syntax as ast;
use crate::base::Name;
use crate::diag::{Code, Diagnostic};
use crate::hir::{Context, EntryPoint, Item, Modes, Requirements, Unit, VariableId};
use crate::pp::Preprocessed;
use crate::sema::Scopes;
use crate::source::Span;
use crate::target::{ExtensionStates, Language, Settings, Stage, Version};
use crate::types::Storage;

struct Checker<'a> {
    cx: &'a mut Context,
    /// Copy the reference out (`let tree = self.tree;`) to walk it while checking.
    tree: &'a ast::Tree,
    settings: &'a Settings,
    version: Version,
    stage: Stage,
    extensions: ExtensionStates,
    modes: Modes,
    requirements: Requirements,
    items: Vec<Item>,
    globals: Vec<VariableId>,
    scopes: Scopes<Symbol>,
    overloads: expr::Overloads,
    declarations: decl::Declarations,
    builtins: builtins::Builtins,
    body: stmt::BodyState,
}

/// Parses and checks one unit. Its errors go to `cx.diagnostics`.
pub fn check(cx: &mut Context, source: Preprocessed, stage: Stage, settings: &Settings) -> Unit {
    let (version, tokens) = (source.version, source.tokens.len());
    let tree = ast::parse(source, stage, settings.client.is_vulkan(), &cx.names, &mut cx.diagnostics);
    cx.reserve(tokens);
    let mut checker = Checker::new(cx, &tree, version, stage, settings);
    tree.items.iter().for_each(|&item| checker.item(item));
    checker.finish_declarations();
    let unit = checker.into_unit();
    crate::lint::run(cx, &unit, settings.flow_warnings);
    unit
}

/// The built-in symbols of a version and stage, as text.
pub fn list_builtins(cx: &mut Context, version: Version, stage: Stage, settings: &Settings) -> String {
    Checker::new(cx, &ast::Tree::default(), version, stage, settings).list_builtins()
}

impl<'a> Checker<'a> {
    fn new(cx: &'a mut Context, tree: &'a ast::Tree, version: Version, stage: Stage, settings: &'a Settings) -> Self {
        Self {
            cx,
            tree,
            settings,
            version,
            stage,
            extensions: Default::default(),
            modes: Default::default(),
            requirements: Default::default(),
            items: Vec::new(),
            globals: Vec::new(),
            scopes: Default::default(),
            overloads: Default::default(),
            declarations: Default::default(),
            builtins: Default::default(),
            body: Default::default(),
        }
    }

    fn into_unit(self) -> Unit {
        let is_io =
            |&id: &VariableId| matches!(self.cx.variables[id].qualifiers.storage, Storage::Input | Storage::Output);
        let interface = self.globals.iter().copied().filter(is_io).collect();
        let name = self.cx.names.intern(self.settings.entry_point.as_deref().unwrap_or("main"));
        let function = self.declarations.entry_point;
        Unit {
            language: Language::Glsl,
            version: self.version,
            extensions: self.extensions.requested,
            items: self.items,
            globals: self.globals,
            entry_points: vec![EntryPoint { stage: self.stage, name, function, modes: self.modes, interface }],
            requirements: self.requirements,
        }
    }

    fn error(&mut self, span: Span, code: Code, message: impl Into<String>) -> &mut Diagnostic {
        self.cx.diagnostics.error(span, code, message)
    }

    fn warning(&mut self, span: Span, code: Code, message: impl Into<String>) -> &mut Diagnostic {
        self.cx.diagnostics.warning(span, code, message)
    }

    /// An error, or with `-r` a warning.
    fn relaxable_error(&mut self, span: Span, code: Code, message: impl Into<String>) -> &mut Diagnostic {
        if self.settings.glsl.relaxed_errors {
            self.warning(span, code, message)
        } else {
            self.error(span, code, message)
        }
    }

    fn text(&self, name: Name) -> &str {
        &self.cx.names[name]
    }
}
