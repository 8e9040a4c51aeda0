//! Unary, binary and conditional operators.

use super::assign::{check_read, check_write, is_fixed_opaque};
use super::conversions::{convert_pair, converts, has_arithmetic, is_storage_float, same_type};
use super::precision::share_precision;
use super::references::reference_arithmetic;
use super::{any_untyped, expect_bool, poison, quoted_type};
use crate::diag::Code;
use crate::glsl::check::Checker;
use crate::glsl::check::env::Env;
use crate::glsl::check::env::contents::Contents;
use crate::glsl::check::state::flow::Construct;
use crate::glsl::syntax as ast;
use crate::hir::{BinaryOp, Context, Expr, ExprId, ExprKind, UnaryOp};
use crate::sema;
use crate::source::Span;
use crate::target::Extension;
use crate::types::{Scalar, Type, TypeId};

/// An operator of the typed tree with operands that fit it.
pub type Operation = (BinaryOp, ExprId, ExprId);

pub fn spelling(op: BinaryOp) -> &'static str {
    use BinaryOp::*;
    match op {
        Add => "+",
        Subtract => "-",
        Multiply | MatrixProduct => "*",
        Divide => "/",
        Modulo | Remainder => "%",
        ShiftLeft => "<<",
        ShiftRight => ">>",
        BitAnd => "&",
        BitOr => "|",
        BitXor => "^",
        Less => "<",
        LessEqual => "<=",
        Greater => ">",
        GreaterEqual => ">=",
        Equal | AllEqual => "==",
        NotEqual | AnyNotEqual => "!=",
        LogicalAnd => "&&",
        LogicalOr => "||",
        LogicalXor => "^^",
    }
}

fn needs_integers(op: BinaryOp) -> bool {
    op.is_shift() || matches!(op, BinaryOp::Modulo | BinaryOp::BitAnd | BinaryOp::BitOr | BinaryOp::BitXor)
}

impl Checker<'_> {
    pub(super) fn unary(&mut self, op: UnaryOp, operand: ast::ExprId, span: Span) -> ExprId {
        let operand = self.expression(operand);
        let text = match op {
            UnaryOp::Negate => "-",
            UnaryOp::Not => "!",
            UnaryOp::BitNot => "~",
            UnaryOp::PreIncrement | UnaryOp::PostIncrement => "++",
            UnaryOp::PreDecrement | UnaryOp::PostDecrement => "--",
        };
        if op == UnaryOp::BitNot {
            self.env.require(span, "the operator `~`", 130, 300, &[]);
        }
        if op.writes() {
            check_write(self.env, &self.modes, operand, span);
        }
        check_read(self.env, operand, span);
        let fits = match op {
            UnaryOp::Not => self.env.cx.ty(operand) == TypeId::BOOL,
            UnaryOp::BitNot if matches!(self.env.cx.type_of(operand), Type::CooperativeMatrix { .. }) => false,
            UnaryOp::BitNot => number_scalar(self.env.cx, operand).is_some_and(Scalar::is_integer),
            _ => number_scalar(self.env.cx, operand).is_some(),
        };
        if !fits || is_only_stored(self.env, operand) {
            return wrong_operand(self.env, text, operand, span);
        }
        let value = sema::unary(self.env.cx, op, operand, span);
        place_constant_at(self.env.cx, value, operand)
    }

    pub(super) fn unary_plus(&mut self, operand: ast::ExprId, span: Span) -> ExprId {
        let operand = self.expression(operand);
        match self.env.cx.scalar_of(operand) {
            None | Some(Scalar::Bool) => wrong_operand(self.env, "+", operand, span),
            Some(_) => operand,
        }
    }

    /// Checks `a + b + c + ...` without recursion along the chain.
    pub(super) fn binary_chain(&mut self, mut id: ast::ExprId) -> ExprId {
        let mut steps = smallvec::SmallVec::<[_; 4]>::new();
        while let ast::Expr { kind: ast::ExprKind::Binary { op, left, right }, span } = self.tree[id] {
            steps.push((op, right, span));
            id = left;
        }
        let first = self.expression(id);
        steps.iter().rfold(first, |left, &(op, right, span)| {
            let right = self.expression(right);
            binary(self.env, op, left, right, span)
        })
    }

    pub(super) fn conditional(
        &mut self,
        condition: ast::ExprId,
        accept: ast::ExprId,
        reject: ast::ExprId,
        span: Span,
    ) -> ExprId {
        let condition = self.expression(condition);
        self.flow.enter(Construct::Branch);
        let sides = [self.expression(accept), self.expression(reject)];
        self.flow.leave(Construct::Branch);
        expect_bool(self.env, condition, span);
        for operand in [condition, sides[0], sides[1]] {
            check_read(self.env, operand, span);
        }
        let pair = convert_pair(self.env, sides[0], sides[1]);
        let pair =
            pair.filter(|&(accept, reject)| same_type(self.env.cx, self.env.cx.ty(accept), self.env.cx.ty(reject)));
        let message = match pair {
            Some((accept, _)) if !is_selectable(self.env, self.env.cx.ty(accept)) => {
                format!("`?:` cannot choose between values of type {}", quoted_type(self.env.cx, accept))
            }
            Some((accept, reject)) if self.env.cx.ty(condition) != TypeId::BOOL => {
                let kind = ExprKind::Conditional { condition, accept, reject };
                let value = self.env.cx.add_expr(Expr::new(kind, self.env.cx.ty(accept), span));
                return poison(self.env.cx, value);
            }
            Some((accept, reject)) => {
                let value = sema::conditional(self.env.cx, condition, accept, reject, span);
                return share_precision(self.env.cx, value);
            }
            None => format!(
                "the sides of `?:` are {} and {}",
                quoted_type(self.env.cx, sides[0]),
                quoted_type(self.env.cx, sides[1])
            ),
        };
        if !any_untyped(self.env.cx, &sides) {
            self.env.fault(&sides, span, Code::WrongOperands, message);
        }
        poison(self.env.cx, sides[1])
    }
}

fn wrong_operand(env: &mut Env, operator: &str, operand: ExprId, span: Span) -> ExprId {
    if !any_untyped(env.cx, &[operand]) {
        let message = format!("`{operator}` does not apply to {}", quoted_type(env.cx, operand));
        let help = match env.cx.type_of(operand) {
            Type::Vector(Scalar::Bool, _) if operator == "!" => Some("use `not(...)` for a vector".into()),
            _ => arithmetic_help(env, operand),
        };
        env.fault(&[operand], span, Code::WrongOperands, message).help = help;
    }
    poison(env.cx, operand)
}

/// The scalar of a value that arithmetic works on.
fn number_scalar(cx: &Context, value: ExprId) -> Option<Scalar> {
    let scalar = cx.scalar_of(value)?;
    (scalar != Scalar::Bool && !is_storage_float(scalar)).then_some(scalar)
}

/// Whether the type of `value` has no operators, except in compound assignments.
fn is_only_stored(env: &Env, value: ExprId) -> bool {
    env.cx.scalar_of(value).is_some_and(|scalar| is_storage_float(scalar) || !has_arithmetic(env, scalar))
}

fn arithmetic_help(env: &Env, value: ExprId) -> Option<String> {
    let scalar = env.cx.scalar_of(value)?;
    if is_storage_float(scalar) {
        return Some("convert it to `float` first".into());
    }
    let family = if scalar.is_float() { "float" } else { "int" };
    let extension = format_args!("GL_EXT_shader_explicit_arithmetic_types_{family}{}", scalar.bits());
    (!has_arithmetic(env, scalar)).then(|| format!("convert it to 32 bits first, or enable {extension}"))
}

/// A folded operation is where its first operand was.
pub fn place_constant_at(cx: &mut Context, value: ExprId, first: ExprId) -> ExprId {
    if cx.constant(value).is_some() {
        cx.exprs[value].span = cx.exprs[first].span;
    }
    value
}

fn binary(env: &mut Env, op: BinaryOp, left: ExprId, right: ExprId, span: Span) -> ExprId {
    require_operator(env, op, span);
    check_read(env, left, span);
    check_read(env, right, span);
    if matches!(op, BinaryOp::Equal | BinaryOp::NotEqual) {
        check_whole_value(env, left, "compared", span);
    }
    if let Some(value) = reference_arithmetic(env, op, left, right, span) {
        return value;
    }
    let pair = if op.is_shift() { Some((left, right)) } else { convert_pair(env, left, right) };
    let pair = pair.filter(|_| !is_only_stored(env, left) && !is_only_stored(env, right));
    // What scales a cooperative matrix must already have the type of its components.
    let is_cooperative = |operand| matches!(env.cx.type_of(operand), Type::CooperativeMatrix { .. });
    let pair = pair.filter(|&converted| converted == (left, right) || !is_cooperative(left) && !is_cooperative(right));
    if let Some(operation) = pair.and_then(|(left, right)| operation(env, op, left, right)) {
        return binary_node(env.cx, operation, span);
    }
    wrong_operands(env, op, "", left, right, span);
    let stand_in = if op.compares_components() || op.is_logical() { env.cx.bool(false, span) } else { left };
    poison(env.cx, stand_in)
}

fn binary_node(cx: &mut Context, (op, left, right): Operation, span: Span) -> ExprId {
    let value = sema::binary(cx, op, left, right, span);
    share_precision(cx, value);
    place_constant_at(cx, value, left)
}

#[inline]
pub fn require_operator(env: &mut Env, op: BinaryOp, span: Span) {
    if needs_integers(op) {
        env.require(span, format_args!("the operator `{}`", spelling(op)), 130, 300, &[]);
    }
}

/// What `op` means for operands whose scalars already agree, if anything.
pub fn operation(env: &mut Env, op: BinaryOp, left: ExprId, right: ExprId) -> Option<Operation> {
    let (first, second) = (env.cx.ty(left), env.cx.ty(right));
    let op = match op {
        BinaryOp::Equal | BinaryOp::NotEqual => {
            let whole = if op == BinaryOp::Equal { BinaryOp::AllEqual } else { BinaryOp::AnyNotEqual };
            (same_type(env.cx, first, second) && is_comparable(env, first)).then_some(whole)?
        }
        _ if op.is_logical() => (first == TypeId::BOOL && second == TypeId::BOOL).then_some(op)?,
        _ => {
            let integers = number_scalar(env.cx, left)?.is_integer() & number_scalar(env.cx, right)?.is_integer();
            shape_operator(op, env.cx.types[first], env.cx.types[second]).filter(|_| integers || !needs_integers(op))?
        }
    };
    Some((op, left, right))
}

fn is_comparable(env: &Env, ty: TypeId) -> bool {
    let types = &env.cx.types;
    let is_block = types.innermost_struct(ty).is_some_and(|id| types[id].block.is_some());
    let obstacle = |part| match part {
        Type::Scalar(scalar) | Type::Vector(scalar, _) | Type::Matrix { scalar, .. } => {
            is_storage_float(scalar) || !has_arithmetic(env, scalar)
        }
        Type::Array { length, .. } => types.length(length).is_none(),
        Type::Struct(_) | Type::LongVector { .. } => false,
        _ => true,
    };
    !is_block && !types.contains(ty, &obstacle)
}

/// The rules that assigning and comparing share. `verb` is a past participle.
pub fn check_whole_value(env: &mut Env, value: ExprId, verb: &str, span: Span) {
    let contents = env.contents(env.cx.ty(value));
    if contents.contains(Contents::ARRAY) {
        require_array_values(env, span, format_args!("an array that is {verb}"));
    }
    if contents.contains(Contents::SPECIALIZED_SIZE) {
        let message = format!("an array whose size is a specialization constant cannot be {verb} as a whole");
        env.fault(&[value], span, Code::SpecializedArray, message).help("go through its elements in a loop");
    }
}

pub fn require_array_values(env: &mut Env, span: Span, feature: impl std::fmt::Display) {
    env.require(span, feature, 120, 300, if env.is_es() { &[] } else { &[Extension::GL_3DL_array_objects] });
}

/// `suffix` is `=` for a compound assignment.
pub fn wrong_operands(env: &mut Env, op: BinaryOp, suffix: &str, left: ExprId, right: ExprId, span: Span) {
    if any_untyped(env.cx, &[left, right]) {
        return;
    }
    let (first, second) = (quoted_type(env.cx, left), quoted_type(env.cx, right));
    let message = format!("`{}{suffix}` does not apply to {first} and {second}", spelling(op));
    let scalars = env.cx.scalar_of(left).zip(env.cx.scalar_of(right));
    let help = match (op, env.cx.type_of(left), scalars) {
        (BinaryOp::Modulo, _, Some((a, b))) if a.is_float() || b.is_float() => Some("use `mod(x, y)` for floats"),
        (BinaryOp::Less | BinaryOp::LessEqual | BinaryOp::Greater | BinaryOp::GreaterEqual, Type::Vector(..), _) => {
            Some("compare vectors with `lessThan`, `greaterThan` and their kin")
        }
        (_, _, Some((a, b))) if a != b && !op.is_shift() && !converts(env, a, b) && !converts(env, b, a) => {
            Some("neither converts to the other implicitly: convert one with a constructor")
        }
        _ => None,
    };
    let help = arithmetic_help(env, left).or_else(|| arithmetic_help(env, right)).or(help.map(String::from));
    env.fault(&[left, right], span, Code::WrongOperands, message).help = help;
}

fn is_selectable(env: &mut Env, ty: TypeId) -> bool {
    !is_fixed_opaque(env, ty) && !env.contents(ty).contains(Contents::UNSIZED) && env.cx.types[ty] != Type::String
}

/// The operator that numbers of these shapes have.
fn shape_operator(op: BinaryOp, left: Type, right: Type) -> Option<BinaryOp> {
    use Type::{CooperativeMatrix, CooperativeVector, LongVector, Matrix, Scalar, Vector};
    let multiplies = op == BinaryOp::Multiply;
    let (op, fits) = match (left, right) {
        (Scalar(_), Scalar(_)) => (op, true),
        _ if op.compares_components() => (op, false),
        (Matrix { columns: inner, .. } | Vector(_, inner), Matrix { rows, .. })
        | (Matrix { columns: inner, .. }, Vector(_, rows))
            if multiplies =>
        {
            (BinaryOp::MatrixProduct, inner == rows)
        }
        (Vector(_, first), Vector(_, second)) => (op, first == second),
        (LongVector { length, .. }, LongVector { length: other, .. })
        | (CooperativeVector { length, .. }, CooperativeVector { length: other, .. }) => (op, length == other),
        (CooperativeMatrix { usage, .. }, CooperativeMatrix { .. }) => {
            (op, left == right && !needs_integers(op) && (usage.is_some() || !multiplies))
        }
        (CooperativeMatrix { .. } | CooperativeVector { .. }, Scalar(_))
        | (Scalar(_), CooperativeMatrix { .. } | CooperativeVector { .. }) => (op, multiplies),
        (Scalar(_), _) => (op, !op.is_shift()),
        (_, Scalar(_)) => (op, true),
        _ => (op, left == right),
    };
    fits.then_some(op)
}
