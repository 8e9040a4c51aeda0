//! Checks a syntax tree by HLSL's rules, and writes the outcome into the typed tree.

mod access;
mod assign;
mod bitfields;
mod build;
mod calls;
mod convert;
mod declarations;
mod entry;
mod expr;
mod flatten;
mod functions;
mod inline_spirv;
mod interfaces;
mod intrinsics;
mod lenient;
mod literals;
mod names;
mod operators;
mod overloads;
mod records;
mod resources;
mod scope;
mod specifiers;
mod stmt;
mod templates;
mod types;
mod variables;

use assign::Proxy;
use functions::{Function, FunctionRef, Parameter};
use types::{EnumId, Field, Normalization, RecordId, Ty, TyKind, TypeQualifiers};

use super::numeric::{Base, Numeric, Shape};
use super::syntax::File;
use super::syntax::ast::{self, Ident, Modifiers};
use super::{Checked, Reported};
use crate::base::{Arena, HashMap, HashSet, Name, limits};
use crate::diag::{Code, Diagnostic};
use crate::hir::{self, Context, ExprId};
use crate::source::Span;
use crate::target::{HlslFlavor, Settings, Stage};
use crate::types::MatrixOrder;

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

static NO_ANNOTATIONS: ast::Annotations =
    ast::Annotations { semantic: None, registers: Vec::new(), packoffset: None, layout: Vec::new() };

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

pub struct Checker<'a> {
    cx: &'a mut Context,
    settings: &'a Settings,
    /// `None` in a library.
    stage: Option<Stage>,
    /// The names in text that the parser skipped, which are not reported as undeclared.
    skipped_names: &'a HashSet<Name>,
    /// What is being made. Globals go to `unit.globals` and functions to `unit.items`.
    unit: hir::Unit,
    types: types::TypeTable,
    records: Arena<RecordId, types::Record<'a>>,
    enums: Arena<EnumId, types::Enum>,
    functions: Arena<FunctionRef, Function<'a>>,
    overloads: overloads::Overloads,
    templates: templates::Templates<'a>,
    scopes: scope::Scopes,
    body: stmt::Body,
    bodies: functions::Bodies,
    proxies: HashMap<ExprId, (Proxy, Ty)>,
    /// The one node that stands for each specialization constant in the length of an array.
    lengths: HashMap<hir::VariableId, ExprId>,
    /// The work so far that the length of the source does not bound; see [`Checker::spend`].
    expansion: usize,
    /// What `#pragma pack_matrix` last said.
    pack_matrix: Option<MatrixOrder>,
    resources: resources::State,
    entry: entry::State,
    inline_spirv: inline_spirv::State,
    implicit_lengths: lenient::ImplicitLengths,
}

pub fn check(cx: &mut Context, file: &File, unit: hir::Unit, stage: Option<Stage>, settings: &Settings) -> hir::Unit {
    check_with(cx, file, unit, stage, settings, Default::default())
}

fn check_with(
    cx: &mut Context,
    file: &File,
    unit: hir::Unit,
    stage: Option<Stage>,
    settings: &Settings,
    implicit_lengths: lenient::ImplicitLengths,
) -> hir::Unit {
    let (blank, earlier) = (unit.clone(), cx.diagnostics.clone());
    let mut checker = Checker {
        cx,
        settings,
        stage,
        skipped_names: &file.skipped_names,
        unit,
        types: Default::default(),
        records: Default::default(),
        enums: Default::default(),
        functions: Default::default(),
        overloads: Default::default(),
        templates: Default::default(),
        scopes: Default::default(),
        body: Default::default(),
        bodies: Default::default(),
        proxies: Default::default(),
        lengths: Default::default(),
        expansion: 0,
        pack_matrix: None,
        resources: Default::default(),
        entry: Default::default(),
        inline_spirv: Default::default(),
        implicit_lengths,
    };
    checker.intern_basic_types();
    checker.global_items(&file.items);
    if let Some(lengths) = checker.found_lengths() {
        cx.diagnostics = earlier;
        return check_with(cx, file, blank, stage, settings, lengths);
    }
    if file.skipped_names.is_empty() {
        checker.declare_entry_points();
        checker.check_pending_bodies();
        checker.finish_inline_spirv();
    }
    checker.unit
}

impl Checker<'_> {
    /// Reports an error, to which labels and help can be added.
    pub fn error(&mut self, span: Span, code: Code, message: impl Into<String>) -> &mut Diagnostic {
        let error = self.cx.diagnostics.error(span, code, message);
        if let Some(origin) = self.templates.origin {
            error.label(origin, "in the instance of a template that is needed here");
        }
        error
    }

    /// Reports an error and gives up.
    pub fn fail<T>(&mut self, span: Span, code: Code, message: impl Into<String>) -> Checked<T> {
        self.error(span, code, message);
        Err(Reported)
    }

    pub fn warn(&mut self, span: Span, code: Code, message: impl Into<String>) -> &mut Diagnostic {
        self.cx.diagnostics.warning(span, code, message)
    }

    /// Counts work that a short text can multiply: aggregates taken apart, instances and nested default arguments.
    fn spend(&mut self, steps: usize, span: Span) -> Checked<()> {
        self.expansion = self.expansion.saturating_add(steps);
        let errors = self.cx.diagnostics.error_count();
        if self.expansion <= limits::EXPANDED_INSTRUCTIONS && errors < limits::ERRORS {
            return Ok(());
        }
        if errors == 0 {
            let message = format!(
                "casts, lists, templates and default arguments expand past the limit of {} steps",
                limits::EXPANDED_INSTRUCTIONS
            );
            self.error(span, Code::Limit, message);
        }
        Err(Reported)
    }

    /// Tries something, and forgets its diagnostics.
    fn quietly<T>(&mut self, attempt: impl FnOnce(&mut Self) -> Checked<T>) -> Option<T> {
        let diagnostics = std::mem::take(&mut self.cx.diagnostics);
        let result = attempt(self);
        let failed = std::mem::replace(&mut self.cx.diagnostics, diagnostics).error_count() > 0;
        result.ok().filter(|_| !failed)
    }

    pub fn text(&self, name: Name) -> &str {
        &self.cx.names[name]
    }

    pub fn span_of(&self, value: Value) -> Span {
        self.cx.exprs[value.expr].span
    }

    /// Whether DXC's conventions hold, and not glslang's.
    pub fn is_dxc(&self) -> bool {
        self.settings.hlsl.flavor == HlslFlavor::Dxc
    }

    /// Whether the language is HLSL 2021 or later, where `&&`, `||` and `?:` take scalars and short-circuit.
    pub fn is_2021(&self) -> bool {
        self.settings.hlsl.language_version.map_or(self.is_dxc(), |year| year >= 2021)
    }

    /// The attribute of this lower-case name. `namespace` is empty for a plain `[name]`.
    pub fn attribute<'t>(
        &self,
        among: &'t [ast::Attribute],
        namespace: &str,
        name: &str,
    ) -> Option<&'t ast::Attribute> {
        among.iter().find(|attribute| {
            self.text(attribute.name) == name && self.text(attribute.namespace.unwrap_or(Name::EMPTY)) == namespace
        })
    }
}
