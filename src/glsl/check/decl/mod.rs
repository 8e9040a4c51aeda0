//! Declarations: types, qualifiers, variables, blocks and functions, and the directives between them.

pub mod arrays;
pub mod blocks;
pub mod defaults;
pub mod directives;
pub mod functions;
pub mod generics;
pub mod heaps;
pub mod interface;
pub mod intrinsics;
pub mod layout_items;
pub mod layout_rules;
pub mod qualifiers;
pub mod redeclare;
pub mod relaxed;
pub mod stage_items;
pub mod types;
pub mod variables;

use self::directives::require_stage_support;
use super::Checker;
use super::builtins::calls::is_builtin_function;
use super::state::symbols::{Symbol, lookup};
use crate::glsl::syntax as ast;
use crate::hir::{ExprId, Item, StmtId, StmtKind};
use crate::source::Span;
use crate::types::TypeId;

impl Checker<'_> {
    pub fn item(&mut self, item: ast::Item) {
        match item {
            ast::Item::Directive(index) => self.directive(index),
            ast::Item::Semicolon(span) => {
                self.env.require(span, "a `;` that ends no declaration", 460, 0, &[]);
            }
            ast::Item::Declaration(id) => {
                if let Some(statement) = self.local_declaration(id) {
                    self.items.push(Item::Initialize(statement));
                }
            }
        }
    }

    /// Any declaration, in the current scope. Gives a statement if there are variables to declare or initialize.
    pub fn local_declaration(&mut self, id: ast::DeclarationId) -> Option<StmtId> {
        let tree = self.tree;
        match &tree[id] {
            ast::Declaration::Variables(variables) => return self.variables(variables),
            ast::Declaration::Function(function) => self.function_declaration(function),
            ast::Declaration::Block(block) => self.block_declaration(block),
            &ast::Declaration::Precision { precision, ty, span } => self.precision_statement(precision, ty, span),
            ast::Declaration::Qualifiers { qualifiers, names } => self.qualifier_statement(*qualifiers, names),
            ast::Declaration::Error { names } => {
                for &name in names {
                    if lookup(self.env, &self.symbols, &mut self.builtins, name).is_none()
                        && !is_builtin_function(self.env, name)
                    {
                        self.symbols.bind(name, Symbol::Error);
                    }
                }
            }
        }
        None
    }

    /// Declares the `b` of `while (bool b = e)`, and gives `b = e`.
    pub fn condition_declaration(&mut self, id: ast::DeclarationId) -> ExprId {
        let declared = self.local_declaration(id).and_then(|statement| match &self.env.cx.stmts[statement].kind {
            StmtKind::Declare(declarators) => declarators.first().copied(),
            _ => None,
        });
        match declared {
            Some(declarator) if let Some(value) = declarator.value => {
                let target = self.env.cx.variable_expr(declarator.variable, declarator.span);
                self.env.cx.assign(target, value, declarator.span)
            }
            _ => self.constant_condition(id),
        }
    }

    /// A `const` condition has a value but no statement.
    fn constant_condition(&mut self, id: ast::DeclarationId) -> ExprId {
        if let ast::Declaration::Variables(variables) = &self.tree[id]
            && let [declarator] = self.tree[variables.declarators]
            && let Some(&Symbol::Variable(variable)) = self.symbols.get(declarator.name.name)
            && let Some(value) = self.env.cx.variables[variable].initializer
        {
            return value;
        }
        self.env.cx.error_expr(TypeId::BOOL, Span::NONE)
    }

    /// The checks that wait for the end of the file.
    pub fn finish_declarations(&mut self) {
        require_stage_support(self.env, self.tree.end);
        self.modes.check_derivative_groups(self.env, self.tree.end);
        self.modes.imply_passthrough_modes();
    }
}
