//! Checks a syntax tree by HLSL's rules, and writes the outcome into the typed tree.
//!
//! There are two layers. [`Tree`] makes types and nodes, and knows no syntax and no scopes. [`Checker`] walks the
//! syntax above it. Each further job is a component: a short-lived handle on one layer, whose state only its own module
//! can read. `docs/architecture.md` lists them.

mod access;
mod associated;
mod attributes;
mod bindings;
mod calls;
mod declarations;
mod entry;
mod expr;
mod functions;
mod implicit_lengths;
mod initializers;
mod inline_spirv;
mod interfaces;
mod intrinsics;
mod literals;
mod names;
mod nesting;
mod overloads;
mod placement;
mod reachability;
mod records;
mod resources;
mod scope;
mod specifiers;
mod stmt;
mod templates;
mod tree;
mod variables;

use functions::{Function, FunctionRef, Parameter};
use tree::{Proxy, Tree, types};
use types::{EnumId, Field, Normalization, RecordId, Ty, TyKind, TypeQualifiers};

use super::numeric::{Base, Numeric, Shape};

use super::syntax::ast::{self, Ident, Modifiers};
use super::{Checked, Reported};
use crate::base::{Arena, HashMap, IdMap, Name};
use crate::hir::{self, Context, ExprId};
use crate::source::Span;
use crate::target::{Settings, Stage};

/// Whether a built-in type that is no scalar, vector or matrix has this name.
pub fn is_object_name(name: &str) -> bool {
    resources::is_object_name(name) || inline_spirv::is_type_name(name)
}

/// An expression of the typed tree, with what HLSL knows about it.
#[derive(Clone, Copy, Debug)]
pub struct Value {
    pub expr: ExprId,
    pub ty: Ty,
    pub access: Access,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Access {
    /// The result of an operation.
    Computed,
    /// A place that cannot be assigned to.
    ReadOnly,
    /// A place, or a part of a [`Proxy`], that can be assigned to.
    Writable,
}

/// A variable, member, parameter or function result, with its type resolved.
#[derive(Clone, Copy, Debug)]
pub struct Declaration<'a> {
    pub ident: Ident,
    /// With its qualifiers.
    pub ty: Ty,
    pub modifiers: Modifiers,
    pub attributes: &'a [ast::Attribute],
    pub annotations: &'a ast::Annotations,
    /// Not yet checked. For a parameter, its default.
    pub initializer: Option<&'a ast::Expr>,
}

static NO_ANNOTATIONS: ast::Annotations = ast::Annotations {
    semantic: None,
    registers: Vec::new(),
    subscripts: Vec::new(),
    packoffset: None,
    layout: Vec::new(),
};

impl Declaration<'_> {
    /// One with nothing but a name and a type.
    pub fn bare(ident: Ident, ty: Ty) -> Self {
        let modifiers = Modifiers::empty();
        Self { ident, ty, modifiers, attributes: &[], annotations: &NO_ANNOTATIONS, initializer: None }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum TemplateArgument {
    Type(Ty),
    Integer(i64),
    Template(templates::TemplateName),
}

/// A call whose arguments are checked but not yet converted.
#[derive(Clone, Copy, Debug)]
pub struct Call<'c> {
    /// With its qualifiers, as in `vk::RawBufferLoad`.
    pub name: Name,
    pub template_arguments: &'c [TemplateArgument],
    pub arguments: &'c [Value],
    pub span: Span,
}

/// Walks the syntax: declarations, names, calls and expressions. All else is left to a component.
pub struct Checker<'a> {
    tree: Tree<'a>,
    syntax: &'a ast::Tree,
    /// Inside [`Checker::quietly`], where no time goes into the help for errors.
    is_quiet: bool,
    nesting: nesting::Nesting,
    scopes: scope::Scopes,
    functions: Arena<FunctionRef, Function<'a>>,
    bodies: functions::Bodies,
    /// What the names of scalars, vectors and matrices have been read as.
    numeric_names: IdMap<Name, Ty>,
    literals: literals::Literals,
    /// The one node that stands for each specialization constant in the length of an array.
    lengths: HashMap<hir::VariableId, ExprId>,
    implicit_lengths: implicit_lengths::ImplicitLengths,

    body: stmt::Body,
    overloads: overloads::State,
    templates: templates::State<'a>,
    globals: resources::globals::State,
    inline_spirv: inline_spirv::State,
    intrinsics: intrinsics::State,
    stage_io: entry::State,
}

pub fn check(
    cx: &mut Context,
    syntax: &ast::Tree,
    unit: hir::Unit,
    stage: Option<Stage>,
    settings: &Settings,
) -> hir::Unit {
    check_with(cx, syntax, unit, stage, settings, Default::default())
}

fn check_with(
    cx: &mut Context,
    syntax: &ast::Tree,
    unit: hir::Unit,
    stage: Option<Stage>,
    settings: &Settings,
    implicit_lengths: implicit_lengths::ImplicitLengths,
) -> hir::Unit {
    let (blank, earlier) = (unit.clone(), cx.diagnostics.clone());
    let mut checker = Checker {
        tree: Tree::new(cx, settings, stage, unit),
        syntax,
        is_quiet: false,
        nesting: Default::default(),
        functions: Default::default(),
        overloads: Default::default(),
        templates: Default::default(),
        scopes: Default::default(),
        body: Default::default(),
        bodies: Default::default(),
        numeric_names: Default::default(),
        literals: Default::default(),
        lengths: Default::default(),
        globals: Default::default(),
        intrinsics: Default::default(),
        stage_io: Default::default(),
        inline_spirv: Default::default(),
        implicit_lengths,
    };

    checker.functions.reserve(syntax.function_count());
    checker.tree.cx.functions.reserve(syntax.function_count());
    checker.global_items(&syntax.top_level);
    if let Some(lengths) = checker.found_lengths() {
        cx.diagnostics = earlier;
        return check_with(cx, syntax, blank, stage, settings, lengths);
    }
    if syntax.skipped_names.is_empty() {
        entry::declare_entry_points(&mut checker);
        checker.check_pending_bodies();
        checker.inline_spirv().finish_inline_spirv();
    }
    // Past the limit a quiet attempt fails, and another overload or specialization may have been chosen.
    checker.tree.spend(0, Span::NONE).ok();
    checker.nested(Span::NONE, |_| Ok(())).ok();
    checker.tree.unit
}

impl Checker<'_> {
    /// Tries something, and forgets its diagnostics.
    fn quietly<T>(&mut self, attempt: impl FnOnce(&mut Self) -> Checked<T>) -> Option<T> {
        let diagnostics = std::mem::take(&mut self.tree.cx.diagnostics);
        let was_quiet = std::mem::replace(&mut self.is_quiet, true);
        let was_too_deep = self.templates.too_deep.is_some();
        let result = attempt(self);
        self.is_quiet = was_quiet;
        let failed = std::mem::replace(&mut self.tree.cx.diagnostics, diagnostics).error_count() > 0;
        // A limit is no reason to try something else.
        if let Some(span) = self.templates.too_deep.take_if(|_| !was_too_deep) {
            self.require_template_depth(usize::MAX, span).ok();
        }
        result.ok().filter(|_| !failed)
    }

    /// Fails if `action` reports any error, though it may have gone on after it.
    fn flawless(&mut self, action: impl FnOnce(&mut Self) -> Checked<()>) -> Checked<()> {
        let errors = self.tree.cx.diagnostics.error_count();
        action(self).and_then(|()| if self.tree.cx.diagnostics.error_count() > errors { Err(Reported) } else { Ok(()) })
    }
}
