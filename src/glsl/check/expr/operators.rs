//! Unary, binary and conditional operators.

use super::conversions::is_storage_float;
use crate::diag::Code;
use crate::glsl::check::Checker;
use crate::glsl::check::decl::Contents;
use crate::glsl::syntax as ast;
use crate::hir::{BinaryOp, Expr, ExprId, ExprKind, UnaryOp};
use crate::sema;
use crate::source::Span;
use crate::target::Extension;
use crate::types::{Scalar, Type, TypeId};

/// An operator of the typed tree with operands that fit it.
pub(super) type Operation = (BinaryOp, ExprId, ExprId);

pub(super) fn spelling(op: BinaryOp) -> &'static str {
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
            self.require(span, "the operator `~`", 130, 300, &[]);
        }
        if op.writes() {
            self.check_write(operand, span);
        }
        self.check_read(operand, span);
        let fits = match op {
            UnaryOp::Not => self.cx.ty(operand) == TypeId::BOOL,
            UnaryOp::BitNot if matches!(self.cx.type_of(operand), Type::CooperativeMatrix { .. }) => false,
            UnaryOp::BitNot => self.number_scalar(operand).is_some_and(Scalar::is_integer),
            _ => self.number_scalar(operand).is_some(),
        };
        if !fits || self.is_only_stored(operand) {
            return self.wrong_operand(text, operand, span);
        }
        let value = sema::unary(self.cx, op, operand, span);
        self.place_constant_at(value, operand)
    }

    pub(super) fn unary_plus(&mut self, operand: ast::ExprId, span: Span) -> ExprId {
        let operand = self.expression(operand);
        match self.cx.scalar_of(operand) {
            None | Some(Scalar::Bool) => self.wrong_operand("+", operand, span),
            Some(_) => operand,
        }
    }

    fn wrong_operand(&mut self, operator: &str, operand: ExprId, span: Span) -> ExprId {
        if !self.any_untyped(&[operand]) {
            let message = format!("`{operator}` does not apply to {}", self.quoted_type(operand));
            let help = match self.cx.type_of(operand) {
                Type::Vector(Scalar::Bool, _) if operator == "!" => Some("use `not(...)` for a vector".into()),
                _ => self.arithmetic_help(operand),
            };
            self.fault(&[operand], span, Code::WrongOperands, message).help = help;
        }
        self.poisoned(operand)
    }

    /// The scalar of a value that arithmetic works on.
    fn number_scalar(&self, value: ExprId) -> Option<Scalar> {
        let scalar = self.cx.scalar_of(value)?;
        (scalar != Scalar::Bool && !is_storage_float(scalar)).then_some(scalar)
    }

    /// Whether the type of `value` has no operators, except in compound assignments.
    fn is_only_stored(&self, value: ExprId) -> bool {
        self.cx.scalar_of(value).is_some_and(|scalar| is_storage_float(scalar) || !self.has_arithmetic(scalar))
    }

    fn arithmetic_help(&self, value: ExprId) -> Option<String> {
        let scalar = self.cx.scalar_of(value)?;
        if is_storage_float(scalar) {
            return Some("convert it to `float` first".into());
        }
        let family = if scalar.is_float() { "float" } else { "int" };
        let extension = format_args!("GL_EXT_shader_explicit_arithmetic_types_{family}{}", scalar.bits());
        (!self.has_arithmetic(scalar)).then(|| format!("convert it to 32 bits first, or enable {extension}"))
    }

    /// A folded operation is where its first operand was.
    pub(super) fn place_constant_at(&mut self, value: ExprId, first: ExprId) -> ExprId {
        if self.cx.constant(value).is_some() {
            self.cx.exprs[value].span = self.cx.exprs[first].span;
        }
        value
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
            self.binary(op, left, right, span)
        })
    }

    fn binary(&mut self, op: BinaryOp, left: ExprId, right: ExprId, span: Span) -> ExprId {
        self.require_operator(op, span);
        self.check_read(left, span);
        self.check_read(right, span);
        if matches!(op, BinaryOp::Equal | BinaryOp::NotEqual) {
            self.check_whole_value(left, "compared", span);
        }
        if let Some(value) = self.reference_arithmetic(op, left, right, span) {
            return value;
        }
        let pair = if op.is_shift() { Some((left, right)) } else { self.convert_pair(left, right) };
        let pair = pair.filter(|_| !self.is_only_stored(left) && !self.is_only_stored(right));
        // What scales a cooperative matrix must already have the type of its components.
        let is_cooperative = |operand| matches!(self.cx.type_of(operand), Type::CooperativeMatrix { .. });
        let pair =
            pair.filter(|&converted| converted == (left, right) || !is_cooperative(left) && !is_cooperative(right));
        if let Some(operation) = pair.and_then(|(left, right)| self.operation(op, left, right)) {
            return self.binary_node(operation, span);
        }
        self.wrong_operands(op, "", left, right, span);
        let stand_in = if op.compares_components() || op.is_logical() { self.cx.bool(false, span) } else { left };
        self.poisoned(stand_in)
    }

    fn binary_node(&mut self, (op, left, right): Operation, span: Span) -> ExprId {
        let value = sema::binary(self.cx, op, left, right, span);
        self.share_precision(value);
        self.place_constant_at(value, left)
    }

    #[inline]
    pub(super) fn require_operator(&mut self, op: BinaryOp, span: Span) {
        if needs_integers(op) {
            self.require(span, format_args!("the operator `{}`", spelling(op)), 130, 300, &[]);
        }
    }

    /// What `op` means for operands whose scalars already agree, if anything.
    pub(super) fn operation(&mut self, op: BinaryOp, left: ExprId, right: ExprId) -> Option<Operation> {
        let (first, second) = (self.cx.ty(left), self.cx.ty(right));
        let op = match op {
            BinaryOp::Equal | BinaryOp::NotEqual => {
                let whole = if op == BinaryOp::Equal { BinaryOp::AllEqual } else { BinaryOp::AnyNotEqual };
                (self.same_type(first, second) && self.is_comparable(first)).then_some(whole)?
            }
            _ if op.is_logical() => (first == TypeId::BOOL && second == TypeId::BOOL).then_some(op)?,
            _ => {
                let integers = self.number_scalar(left)?.is_integer() & self.number_scalar(right)?.is_integer();
                shape_operator(op, self.cx.types[first], self.cx.types[second])
                    .filter(|_| integers || !needs_integers(op))?
            }
        };
        Some((op, left, right))
    }

    fn is_comparable(&self, ty: TypeId) -> bool {
        let types = &self.cx.types;
        let is_block = types.innermost_struct(ty).is_some_and(|id| types[id].block.is_some());
        let obstacle = |part| match part {
            Type::Scalar(scalar) | Type::Vector(scalar, _) | Type::Matrix { scalar, .. } => {
                is_storage_float(scalar) || !self.has_arithmetic(scalar)
            }
            Type::Array { length, .. } => types.length(length).is_none(),
            Type::Struct(_) | Type::LongVector { .. } => false,
            _ => true,
        };
        !is_block && !types.contains(ty, &obstacle)
    }

    /// The rules that assigning and comparing share. `verb` is a past participle.
    pub(super) fn check_whole_value(&mut self, value: ExprId, verb: &str, span: Span) {
        let contents = self.contents(self.cx.ty(value));
        if contents.contains(Contents::ARRAY) {
            self.require_array_values(span, format_args!("an array that is {verb}"));
        }
        if contents.contains(Contents::SPECIALIZED_SIZE) {
            let message = format!("an array whose size is a specialization constant cannot be {verb} as a whole");
            self.fault(&[value], span, Code::SpecializedArray, message).help("go through its elements in a loop");
        }
    }

    pub(super) fn require_array_values(&mut self, span: Span, feature: impl std::fmt::Display) {
        self.require(span, feature, 120, 300, if self.is_es() { &[] } else { &[Extension::GL_3DL_array_objects] });
    }

    /// `suffix` is `=` for a compound assignment.
    pub(super) fn wrong_operands(&mut self, op: BinaryOp, suffix: &str, left: ExprId, right: ExprId, span: Span) {
        if self.any_untyped(&[left, right]) {
            return;
        }
        let (first, second) = (self.quoted_type(left), self.quoted_type(right));
        let message = format!("`{}{suffix}` does not apply to {first} and {second}", spelling(op));
        let scalars = self.cx.scalar_of(left).zip(self.cx.scalar_of(right));
        let help = match (op, self.cx.type_of(left), scalars) {
            (BinaryOp::Modulo, _, Some((a, b))) if a.is_float() || b.is_float() => Some("use `mod(x, y)` for floats"),
            (
                BinaryOp::Less | BinaryOp::LessEqual | BinaryOp::Greater | BinaryOp::GreaterEqual,
                Type::Vector(..),
                _,
            ) => Some("compare vectors with `lessThan`, `greaterThan` and their kin"),
            (_, _, Some((a, b))) if a != b && !op.is_shift() && !self.converts(a, b) && !self.converts(b, a) => {
                Some("neither converts to the other implicitly: convert one with a constructor")
            }
            _ => None,
        };
        let help = self.arithmetic_help(left).or_else(|| self.arithmetic_help(right)).or(help.map(String::from));
        self.fault(&[left, right], span, Code::WrongOperands, message).help = help;
    }

    pub(super) fn conditional(
        &mut self,
        condition: ast::ExprId,
        accept: ast::ExprId,
        reject: ast::ExprId,
        span: Span,
    ) -> ExprId {
        let condition = self.expression(condition);
        self.body.nesting += 1;
        let sides = [self.expression(accept), self.expression(reject)];
        self.body.nesting -= 1;
        self.expect_bool(condition, span);
        for operand in [condition, sides[0], sides[1]] {
            self.check_read(operand, span);
        }
        let pair = self.convert_pair(sides[0], sides[1]);
        let pair = pair.filter(|&(accept, reject)| self.same_type(self.cx.ty(accept), self.cx.ty(reject)));
        let message = match pair {
            Some((accept, _)) if !self.is_selectable(self.cx.ty(accept)) => {
                format!("`?:` cannot choose between values of type {}", self.quoted_type(accept))
            }
            Some((accept, reject)) if self.cx.ty(condition) != TypeId::BOOL => {
                let kind = ExprKind::Conditional { condition, accept, reject };
                let value = self.cx.add_expr(Expr::new(kind, self.cx.ty(accept), span));
                return self.poisoned(value);
            }
            Some((accept, reject)) => {
                let value = sema::conditional(self.cx, condition, accept, reject, span);
                return self.share_precision(value);
            }
            None => format!("the sides of `?:` are {} and {}", self.quoted_type(sides[0]), self.quoted_type(sides[1])),
        };
        if !self.any_untyped(&sides) {
            self.fault(&sides, span, Code::WrongOperands, message);
        }
        self.poisoned(sides[1])
    }

    fn is_selectable(&mut self, ty: TypeId) -> bool {
        !self.is_fixed_opaque(ty) && !self.contents(ty).contains(Contents::UNSIZED) && self.cx.types[ty] != Type::String
    }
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
