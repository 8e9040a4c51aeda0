//! Declarations: types, qualifiers, variables, blocks and functions, and the directives between them.

mod arrays;
mod blocks;
mod contents;
mod defaults;
mod directives;
mod extents;
mod functions;
mod generics;
mod heaps;
mod interface;
mod intrinsics;
mod layout_items;
mod layout_rules;
mod precision;
mod qualifiers;
mod redeclare;
mod relaxed;
mod slots;
mod spelling;
mod symbols;
mod types;
mod variables;

pub use contents::Contents;
pub use generics::MOST_TENSOR_DIMENSIONS;
pub use symbols::Symbol;

use super::{Checker, ast};
use crate::base::{HashMap, HashSet, Name};
use crate::hir::{ExprId, FunctionId, Item, StmtId, StmtKind, VariableId};
use crate::source::Span;
use crate::types::layout::Layouts;
use crate::types::{Storage, StructId, TypeId};

/// What the declarations so far have established.
#[derive(Default)]
pub struct Declarations {
    prototyped: HashSet<FunctionId>,
    extents: extents::Extents,
    defaults: defaults::Defaults,
    precisions: precision::Precisions,
    slots: slots::Slots,
    layouts: Layouts,
    gathered: relaxed::Gathered,
    redeclared: redeclare::Redeclared,
    summaries: HashMap<StructId, contents::Summary>,
    instructions: HashMap<FunctionId, intrinsics::Instruction>,
    block_names: HashMap<(Name, Storage), Span>,
    /// The built-in variables that are in the unit's globals.
    listed_builtins: HashSet<VariableId>,
    /// The first use of each built-in name, input and output.
    first_uses: HashMap<Name, Span>,
    /// Arrays of inputs or outputs whose length a layout gives.
    per_vertex_arrays: Vec<VariableId>,
    /// Inside a structure or block.
    in_members: bool,
    pub entry_point: Option<FunctionId>,
}

impl Checker<'_> {
    pub(super) fn item(&mut self, item: ast::Item) {
        match item {
            ast::Item::Directive(index) => self.directive(index),
            ast::Item::Semicolon(span) => {
                self.require(span, "a `;` that ends no declaration", 460, 0, &[]);
            }
            ast::Item::Declaration(id) => {
                if let Some(statement) = self.local_declaration(id) {
                    self.items.push(Item::Initialize(statement));
                }
            }
        }
    }

    /// Any declaration, in the current scope. Gives a statement if there are variables to declare or initialize.
    pub(super) fn local_declaration(&mut self, id: ast::DeclarationId) -> Option<StmtId> {
        let tree = self.tree;
        match &tree[id] {
            ast::Declaration::Variables(variables) => return self.variables(variables),
            ast::Declaration::Function(function) => self.function_declaration(function),
            ast::Declaration::Block(block) => self.block_declaration(block),
            &ast::Declaration::Precision { precision, ty, span } => self.precision_statement(precision, ty, span),
            ast::Declaration::Qualifiers { qualifiers, names } => self.qualifier_statement(*qualifiers, names),
            ast::Declaration::Error { names } => {
                for &name in names {
                    if self.lookup(name).is_none() && !self.is_builtin_function(name) {
                        self.scopes.declare(name, Symbol::Error);
                    }
                }
            }
        }
        None
    }

    /// Declares the `b` of `while (bool b = e)`, and gives `b = e`.
    pub(super) fn condition_declaration(&mut self, id: ast::DeclarationId) -> ExprId {
        let declared = self.local_declaration(id).and_then(|statement| match &self.cx.stmts[statement].kind {
            StmtKind::Declare(declarators) => declarators.first().copied(),
            _ => None,
        });
        match declared {
            Some(declarator) if let Some(value) = declarator.value => {
                let target = self.cx.variable_expr(declarator.variable, declarator.span);
                self.cx.assign(target, value, declarator.span)
            }
            _ => self.constant_condition(id),
        }
    }

    /// A `const` condition has a value but no statement.
    fn constant_condition(&mut self, id: ast::DeclarationId) -> ExprId {
        if let ast::Declaration::Variables(variables) = &self.tree[id]
            && let [declarator] = self.tree[variables.declarators]
            && let Some(&Symbol::Variable(variable)) = self.scopes.get(declarator.name.name)
            && let Some(value) = self.cx.variables[variable].initializer
        {
            return value;
        }
        self.cx.error_expr(TypeId::BOOL, Span::NONE)
    }

    /// The checks that wait for the end of the file.
    pub(super) fn finish_declarations(&mut self) {
        self.require_stage_support(self.tree.end);
        self.check_derivative_groups();
        self.imply_passthrough_modes();
    }
}
