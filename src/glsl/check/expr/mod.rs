//! Expressions.
//!
//! After an error, checking goes on with a poisoned stand-in: the left operand, `false` for a test, or else `0.0`.
//! An error about a poisoned operand is marked as following from the first one.

pub mod access;
pub mod assign;
pub mod calls;
pub mod constructors;
pub mod conversions;
pub mod indexing;
pub mod initializers;
pub mod literals;
pub mod operators;
pub mod overloads;
pub mod precision;
pub mod references;
pub mod symbols;

use smallvec::SmallVec;

use self::constructors::{constructor, forbid_sampler_constructor};
use self::conversions::converts;
use self::literals::{number, string};
use super::Checker;
use super::builtins::folding::fold_calls_in;
use super::env::Env;
use crate::base::{List, limits};
use crate::consts::Value;
use crate::diag::Code;
use crate::glsl::check::spelling::type_name;
use crate::glsl::syntax as ast;
use crate::hir::{Context, Expr, ExprFlags, ExprId, ExprKind};
use crate::source::Span;
use crate::target::Extension;
use crate::types::{Scalar, Type, TypeId};

pub type Arguments = SmallVec<[ExprId; 4]>;

impl Checker<'_> {
    #[inline]
    pub fn expression(&mut self, id: ast::ExprId) -> ExprId {
        let ast::Expr { kind, span } = self.tree[id];
        match kind {
            ast::ExprKind::Name(name) => self.name(name, span),
            ast::ExprKind::Number(text) => number(self.env, text, span),
            _ => self.nested_expression(id),
        }
    }

    fn nested_expression(&mut self, id: ast::ExprId) -> ExprId {
        // The parser builds chains such as `a = b = c` in loops, so its limit on nesting does not bound them.
        if self.depth > limits::EXPRESSION_HEIGHT {
            return self.env.cx.too_tall(TypeId::ERROR, self.tree[id].span);
        }
        self.depth += 1;
        let value = self.expression_node(id);
        self.depth -= 1;
        value
    }

    fn expression_node(&mut self, id: ast::ExprId) -> ExprId {
        let ast::Expr { kind, span } = self.tree[id];
        match kind {
            ast::ExprKind::Error => self.env.cx.error_expr(TypeId::ERROR, span),
            ast::ExprKind::Name(name) => self.name(name, span),
            ast::ExprKind::Number(text) => number(self.env, text, span),
            ast::ExprKind::Bool(value) => self.env.cx.bool(value, span),
            ast::ExprKind::String(text) => string(self.env, text, span),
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
                self.env
                    .error(span, Code::MisplacedList, "a list in braces can only initialize a variable")
                    .help("use a constructor, such as `vec2(1.0, 2.0)`");
                stand_in(self.env.cx, span)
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
                let arguments = self.arguments(arguments);
                constructor(self.env, ty, &arguments, span)
            }
        };
        extend_to(self.env.cx, call, span, end)
    }

    /// An expression where the language requires a constant. The caller reports it if it is none.
    pub fn constant_expression(&mut self, id: ast::ExprId) -> ExprId {
        let value = self.expression(id);
        fold_calls_in(self.env.cx, value);
        value
    }

    /// The size of an array. Here alone, the length of a cooperative matrix counts as a specialization constant.
    pub fn size_expression(&mut self, id: ast::ExprId) -> ExprId {
        let outer = std::mem::replace(&mut self.sizing, true);
        let size = self.constant_expression(id);
        self.sizing = outer;
        size
    }

    /// The test of a branch or a loop.
    pub fn condition(&mut self, id: ast::ExprId) -> ExprId {
        let condition = self.expression(id);
        expect_bool(self.env, condition, self.tree[id].span);
        condition
    }

    /// An index or a case label: an integer scalar that fits 32 bits, unless an extension allows more.
    pub fn integer_expression(&mut self, id: ast::ExprId) -> ExprId {
        let value = self.expression(id);
        let fits = match self.env.cx.type_of(value) {
            Type::Scalar(Scalar::I32 | Scalar::U32) => true,
            Type::Scalar(Scalar::I64 | Scalar::U64) => self.env.has(Extension::GL_EXT_shader_64bit_indexing),
            Type::Scalar(scalar) => scalar.is_integer() && converts(self.env, scalar, Scalar::U32),
            _ => false,
        };
        if fits {
            return value;
        }
        let message = format!("an `int` or a `uint` is needed here, but this is {}", quoted_type(self.env.cx, value));
        self.env.fault(&[value], self.tree[id].span, Code::TypeMismatch, message);
        poison(self.env.cx, value)
    }

    pub fn arguments(&mut self, list: List<ast::ExprId>) -> Arguments {
        let tree = self.tree;
        tree[list].iter().map(|&argument| self.expression(argument)).collect()
    }

    fn cast(&mut self, ty: ast::TypeSpecId, operand: ast::ExprId, span: Span) -> ExprId {
        self.env.require_extension(span, "a cast", &[Extension::GL_NV_explicit_typecast]);
        let (ty, operand) = (self.resolve_type(ty), self.expression(operand));
        if matches!(self.env.cx.types[ty], Type::Struct(_) | Type::Array { .. }) {
            self.env
                .error(span, Code::BadConstructor, "a cast cannot give a structure or an array")
                .help("use a constructor");
            return self.env.cx.error_expr(ty, span);
        }
        constructor(self.env, ty, &[operand], span)
    }

    fn comma(&mut self, left: ast::ExprId, right: ast::ExprId, span: Span) -> ExprId {
        let (left, right) = (self.expression(left), self.expression(right));
        forbid_sampler_constructor(self.env, right, span);
        self.env.cx.sequence(&[left, right], span)
    }

    fn nonuniform(&mut self, arguments: List<ast::ExprId>, span: Span) -> ExprId {
        self.env.require_extension(span, "`nonuniformEXT`", &[Extension::GL_EXT_nonuniform_qualifier]);
        let arguments = self.arguments(arguments);
        let [value] = *arguments else {
            self.env.fault(&arguments, span, Code::ArgumentCount, "`nonuniformEXT` takes one argument");
            return stand_in(self.env.cx, span);
        };
        let kind = ExprKind::Construct(self.env.cx.expr_lists.add([value]));
        self.env.cx.add_expr(Expr { kind, span, flags: ExprFlags::NONUNIFORM, height: 0, ..self.env.cx.exprs[value] })
    }
}

pub fn expect_bool(env: &mut Env, condition: ExprId, span: Span) {
    if env.cx.ty(condition) == TypeId::BOOL || any_untyped(env.cx, &[condition]) {
        return;
    }
    let message = format!("a condition must be a `bool`, but this is {}", quoted_type(env.cx, condition));
    let help = match env.cx.type_of(condition) {
        Type::Vector(Scalar::Bool, _) => Some("reduce it with `any(...)` or `all(...)`"),
        Type::Scalar(_) => Some("compare it with zero"),
        _ => None,
    };
    env.fault(&[condition], span, Code::TypeMismatch, message).help = help.map(String::from);
}

/// The first scalar of a constant, or of a specialization expression before any specialization.
pub fn first_default(cx: &Context, value: ExprId) -> Option<Value> {
    cx.constants[cx.default_value(value)?].first().copied()
}

/// The type of `value`, for a message.
pub fn quoted_type(cx: &Context, value: ExprId) -> String {
    format!("`{}`", type_name(cx, cx.ty(value)))
}

/// Whether an operand is so broken that nothing more can be said about it.
pub fn any_untyped(cx: &Context, operands: &[ExprId]) -> bool {
    operands.iter().any(|&operand| cx.types.innermost(cx.ty(operand)) == TypeId::ERROR)
}

pub fn stand_in(cx: &mut Context, span: Span) -> ExprId {
    let zero = cx.float(0.0, span);
    poison(cx, zero)
}

pub fn poison(cx: &mut Context, value: ExprId) -> ExprId {
    let expr = cx.exprs[value];
    cx.exprs.push(Expr { flags: expr.flags | ExprFlags::POISONED, ..expr })
}

/// Makes the node of a call reach from its name to its closing parenthesis.
fn extend_to(cx: &mut Context, call: ExprId, name: Span, end: Span) -> ExprId {
    let expr = &mut cx.exprs[call];
    if expr.span == name {
        expr.span = name.to(end);
    }
    call
}
