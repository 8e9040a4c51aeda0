//! Expressions.
//!
//! After an error, checking goes on with a poisoned stand-in: the left operand, `false` for a test, or else `0.0`.
//! An error about a poisoned operand is marked as following from the first one.

mod access;
mod assign;
mod calls;
mod constructors;
mod conversions;
mod indexing;
mod initializers;
mod literals;
mod operators;
mod overloads;
mod precision;
mod references;
mod symbols;

pub use overloads::{ArgumentTypes, Overloads};

use crate::glsl::check::builtins::fold_calls_in;
use smallvec::SmallVec;

use super::{Checker, Symbol};
use crate::base::{List, limits};
use crate::consts::Value;
use crate::diag::{Code, Diagnostic};
use crate::glsl::syntax as ast;
use crate::hir::{Expr, ExprFlags, ExprId, ExprKind};
use crate::source::Span;
use crate::target::Extension;
use crate::types::{Scalar, Type, TypeId};

type Arguments = SmallVec<[ExprId; 4]>;

impl Checker<'_> {
    #[inline]
    pub fn expression(&mut self, id: ast::ExprId) -> ExprId {
        let ast::Expr { kind, span } = self.tree[id];
        match kind {
            ast::ExprKind::Name(name) => self.name(name, span),
            ast::ExprKind::Number(text) => self.number(text, span),
            _ => self.nested_expression(id),
        }
    }

    fn nested_expression(&mut self, id: ast::ExprId) -> ExprId {
        // The parser builds chains such as `a = b = c` in loops, so its limit on nesting does not bound them.
        if self.body.depth > limits::EXPRESSION_HEIGHT {
            return self.cx.too_tall(TypeId::ERROR, self.tree[id].span);
        }
        self.body.depth += 1;
        let value = self.expression_node(id);
        self.body.depth -= 1;
        value
    }

    fn expression_node(&mut self, id: ast::ExprId) -> ExprId {
        let ast::Expr { kind, span } = self.tree[id];
        match kind {
            ast::ExprKind::Error => self.cx.error_expr(TypeId::ERROR, span),
            ast::ExprKind::Name(name) => self.name(name, span),
            ast::ExprKind::Number(text) => self.number(text, span),
            ast::ExprKind::Bool(value) => self.cx.bool(value, span),
            ast::ExprKind::String(text) => self.string(text, span),
            ast::ExprKind::Unary { op, operand } => self.unary(op, operand, span),
            ast::ExprKind::Plus(operand) => self.unary_plus(operand, span),
            ast::ExprKind::Binary { .. } => self.binary_chain(id),
            ast::ExprKind::Assign { op, target, value } => self.assignment(op, target, value, span),
            ast::ExprKind::Comma { left, right } => self.comma(left, right, span),
            ast::ExprKind::Conditional(parts) => {
                let ast::Conditional { condition, accept, reject } = self.tree[parts];
                self.conditional(condition, accept, reject, span)
            }
            ast::ExprKind::Index { base, index } => self.index(base, index, span),
            ast::ExprKind::Field { base, name } => self.field(base, name, span),
            ast::ExprKind::Call(call) => self.any_call(self.tree[call], span),
            ast::ExprKind::Cast { ty, operand } => self.cast(ty, operand, span),
            ast::ExprKind::List(_) => {
                self.error(span, Code::MisplacedList, "a list in braces can only initialize a variable")
                    .help("use a constructor, such as `vec2(1.0, 2.0)`");
                self.stand_in(span)
            }
        }
    }

    fn any_call(&mut self, ast::Call { callee, arguments, end }: ast::Call, span: Span) -> ExprId {
        let call = match callee {
            ast::Callee::Method { base, name } => return self.method(base, name, arguments, span),
            ast::Callee::NonUniform => return self.nonuniform(arguments, span.to(end)),
            ast::Callee::Name(name) => self.call(name, arguments, span),
            ast::Callee::Type(ty) => {
                let ty = self.resolve_type(ty);
                self.literal_vector(ty, arguments, span).unwrap_or_else(|| {
                    let arguments = self.arguments(arguments);
                    self.constructor(ty, &arguments, span)
                })
            }
        };
        self.extend_to(call, span, end)
    }

    /// An expression where the language requires a constant. The caller reports it if it is none.
    pub fn constant_expression(&mut self, id: ast::ExprId) -> ExprId {
        let value = self.expression(id);
        fold_calls_in(self.cx, value);
        value
    }

    /// The size of an array. Here alone, the length of a cooperative matrix counts as a specialization constant.
    pub fn size_expression(&mut self, id: ast::ExprId) -> ExprId {
        let outer = std::mem::replace(&mut self.body.sizing, true);
        let size = self.constant_expression(id);
        self.body.sizing = outer;
        size
    }

    /// The test of a branch or a loop.
    pub fn condition(&mut self, id: ast::ExprId) -> ExprId {
        let condition = self.expression(id);
        self.expect_bool(condition, self.tree[id].span);
        condition
    }

    pub fn expect_bool(&mut self, condition: ExprId, span: Span) {
        if self.cx.ty(condition) == TypeId::BOOL || self.any_untyped(&[condition]) {
            return;
        }
        let message = format!("a condition must be a `bool`, but this is {}", self.quoted_type(condition));
        let help = match self.cx.type_of(condition) {
            Type::Vector(Scalar::Bool, _) => Some("reduce it with `any(...)` or `all(...)`"),
            Type::Scalar(_) => Some("compare it with zero"),
            _ => None,
        };
        self.fault(&[condition], span, Code::TypeMismatch, message).help = help.map(String::from);
    }

    /// An index or a case label: an integer scalar that fits 32 bits, unless an extension allows more.
    pub fn integer_expression(&mut self, id: ast::ExprId) -> ExprId {
        let value = self.expression(id);
        let fits = match self.cx.type_of(value) {
            Type::Scalar(Scalar::I32 | Scalar::U32) => true,
            Type::Scalar(Scalar::I64 | Scalar::U64) => self.has(Extension::GL_EXT_shader_64bit_indexing),
            Type::Scalar(scalar) => scalar.is_integer() && self.converts(scalar, Scalar::U32),
            _ => false,
        };
        if fits {
            return value;
        }
        let message = format!("an `int` or a `uint` is needed here, but this is {}", self.quoted_type(value));
        self.fault(&[value], self.tree[id].span, Code::TypeMismatch, message);
        self.poisoned(value)
    }

    /// The first scalar of a constant, or of a specialization expression before any specialization.
    pub fn first_default(&self, value: ExprId) -> Option<Value> {
        self.cx.constants[self.cx.default_value(value)?].first().copied()
    }

    /// An error about `operands`.
    pub fn fault(
        &mut self,
        operands: &[ExprId],
        span: Span,
        code: Code,
        message: impl Into<String>,
    ) -> &mut Diagnostic {
        let follows = operands.iter().any(|&operand| self.cx.is_poisoned(operand));
        self.error(span, code, message).follow_on(follows)
    }

    /// The type of `value`, for a message.
    pub fn quoted_type(&self, value: ExprId) -> String {
        format!("`{}`", self.type_name(self.cx.ty(value)))
    }

    fn arguments(&mut self, list: List<ast::ExprId>) -> Arguments {
        let tree = self.tree;
        tree[list].iter().map(|&argument| self.expression(argument)).collect()
    }

    /// Whether an operand is so broken that nothing more can be said about it.
    fn any_untyped(&self, operands: &[ExprId]) -> bool {
        operands.iter().any(|&operand| self.cx.types.innermost(self.cx.ty(operand)) == TypeId::ERROR)
    }

    fn stand_in(&mut self, span: Span) -> ExprId {
        let zero = self.cx.float(0.0, span);
        self.poisoned(zero)
    }

    fn poisoned(&mut self, value: ExprId) -> ExprId {
        let expr = self.cx.exprs[value];
        self.cx.exprs.push(Expr { flags: expr.flags | ExprFlags::POISONED, ..expr })
    }

    /// Makes the node of a call reach from its name to its closing parenthesis.
    fn extend_to(&mut self, call: ExprId, name: Span, end: Span) -> ExprId {
        let expr = &mut self.cx.exprs[call];
        if expr.span == name {
            expr.span = name.to(end);
        }
        call
    }

    fn cast(&mut self, ty: ast::TypeSpecId, operand: ast::ExprId, span: Span) -> ExprId {
        self.require_extension(span, "a cast", &[Extension::GL_NV_explicit_typecast]);
        let (ty, operand) = (self.resolve_type(ty), self.expression(operand));
        if matches!(self.cx.types[ty], Type::Struct(_) | Type::Array { .. }) {
            self.error(span, Code::BadConstructor, "a cast cannot give a structure or an array")
                .help("use a constructor");
            return self.cx.error_expr(ty, span);
        }
        self.constructor(ty, &[operand], span)
    }

    fn comma(&mut self, left: ast::ExprId, right: ast::ExprId, span: Span) -> ExprId {
        let (left, right) = (self.expression(left), self.expression(right));
        self.forbid_sampler_constructor(right, span);
        self.cx.sequence(&[left, right], span)
    }

    fn nonuniform(&mut self, arguments: List<ast::ExprId>, span: Span) -> ExprId {
        self.require_extension(span, "`nonuniformEXT`", &[Extension::GL_EXT_nonuniform_qualifier]);
        let arguments = self.arguments(arguments);
        let [value] = *arguments else {
            self.fault(&arguments, span, Code::ArgumentCount, "`nonuniformEXT` takes one argument");
            return self.stand_in(span);
        };
        let kind = ExprKind::Construct(self.cx.expr_lists.add([value]));
        self.cx.add_expr(Expr { kind, span, flags: ExprFlags::NONUNIFORM, height: 0, ..self.cx.exprs[value] })
    }
}
