//! Unary, binary and conditional operators on scalars, vectors and matrices.

use crate::consts::{self, BinaryOp, UnaryOp};
use crate::diag::Code;
use crate::hlsl::check::{Base, Checked, Numeric, Reported, Shape, Tree, Ty, TyKind, Value};
use crate::hlsl::syntax::spelling;
use crate::sema;
use crate::source::Span;

fn is_bitwise(op: BinaryOp) -> bool {
    op.is_shift() || matches!(op, BinaryOp::BitAnd | BinaryOp::BitOr | BinaryOp::BitXor)
}

impl Tree<'_> {
    /// `op` does not store to its operand.
    pub fn unary(&mut self, op: UnaryOp, operand: Value, span: Span) -> Checked<Value> {
        if let Some(result) = self.by_pieces(&[operand], span, |tree, x| tree.unary(op, x[0], span)) {
            return result;
        }
        let operand = self.concrete_unless_constant(operand);
        let base = match (op, self.common_type(&[operand], span)?.base) {
            (UnaryOp::Not, _) => Base::Bool,
            (_, Base::Bool) => Base::I32,
            (UnaryOp::BitNot, base) if base.is_float() => {
                return self.fail(
                    span,
                    Code::WrongOperands,
                    format!("`~` takes integers, not `{}`", self.type_name(operand.ty)),
                );
            }
            (_, base) => base,
        };
        let kept = Some(operand.ty).filter(|&ty| op != UnaryOp::Not && self.keeps_enumeration(ty));
        let operand = self.with_base(operand, base);
        let expr = sema::unary(self.cx, op, operand.expr, span);
        Ok(self.made(expr, kept.unwrap_or(operand.ty)))
    }

    /// In DXC, arithmetic on the values of one enumeration stays in it.
    fn keeps_enumeration(&self, ty: Ty) -> bool {
        self.is_dxc() && matches!(self.kind(ty), TyKind::Enum(_))
    }

    /// In DXC, an enumeration takes the type of the integer that it meets, as a literal does.
    fn enumeration_beside(&mut self, value: Value, other: Value) -> Value {
        match (self.kind(value.ty), self.kind(other.ty)) {
            (TyKind::Enum(id), _) if value.ty == other.ty && self.enums[id].is_natural => {
                self.with_base(value, Base::U32)
            }
            (TyKind::Enum(_), TyKind::Numeric(Numeric { base, .. })) if !base.is_float() => {
                self.with_base(value, if base == Base::Bool { Base::I32 } else { base.concrete() })
            }
            _ => value,
        }
    }

    pub fn binary(&mut self, op: BinaryOp, left: Value, right: Value, span: Span) -> Checked<Value> {
        if let Some(result) = self.by_pieces(&[left, right], span, |tree, x| tree.binary(op, x[0], x[1], span)) {
            return result;
        }
        if !self.keeps_enumeration(left.ty) && !self.keeps_enumeration(right.ty) || op.is_logical() {
            return self.numeric_binary(op, left, right, span);
        }
        let operands = [self.enumeration_beside(left, right), self.enumeration_beside(right, left)];
        let result = self.numeric_binary(op, operands[0], operands[1], span)?;
        if left.ty == right.ty && !op.compares_components() { self.cast(result, left.ty, span) } else { Ok(result) }
    }

    fn numeric_binary(&mut self, op: BinaryOp, left: Value, right: Value, span: Span) -> Checked<Value> {
        let (left, right) = match is_bitwise(op) {
            true => (self.bitwise_operand(left, span), self.bitwise_operand(right, span)),
            false => (left, right),
        };
        if op == BinaryOp::Multiply
            && let Some(product) = self.glsl_product(left, right, span)
        {
            return Ok(product);
        }
        let numerics = self.numeric(left.ty).zip(self.numeric(right.ty));
        // Only glslang compares whole structures and arrays.
        if numerics.is_none()
            && matches!(op, BinaryOp::Equal | BinaryOp::NotEqual)
            && left.ty == right.ty
            && !self.is_dxc()
            && matches!(self.kind(left.ty), TyKind::Record(_) | TyKind::Array { .. })
            && !self.holds_opaque(left.ty)
        {
            self.require_complete(left.ty, span)?;
            let op = if op == BinaryOp::Equal { BinaryOp::AllEqual } else { BinaryOp::AnyNotEqual };
            return Ok(self.apply(op, left, right, Ty::BOOL, span));
        }
        if !numerics.is_some_and(|(left, right)| !is_bitwise(op) || !(left.base.is_float() || right.base.is_float())) {
            let (symbol, left, right) = (spelling(op), self.type_name(left.ty), self.type_name(right.ty));
            let takes = if is_bitwise(op) { "integers" } else { "scalars, vectors and matrices" };
            return self.fail(
                span,
                Code::WrongOperands,
                format!("`{symbol}` takes {takes}, not `{left}` and `{right}`"),
            );
        }
        let Numeric { base, shape } = self.common_type(&[left, right], span)?;
        if op.is_logical() {
            return self.logical(op, left, right, shape, span);
        }
        let base = self.operation_base(op, base, left, right);
        let left = self.operand(left, base, shape)?;
        let mut right = self.operand(right, base, shape)?;
        if op.is_shift() {
            // Direct3D uses only the low bits of a count, where SPIR-V leaves a large one undefined.
            let scalar = self.scalar(base);
            let mask = self.filled(scalar, consts::Value::Uint((base.scalar().bits() - 1).into()), span);
            right = self.apply(BinaryOp::BitAnd, right, mask, right.ty, span);
        }
        let divides = matches!(op, BinaryOp::Divide | BinaryOp::Remainder) && base.is_integer();
        if divides && self.is_dxc() && matches!(base, Base::Min12Int | Base::Min16Int) {
            return self.fail(
                span,
                Code::WrongOperands,
                "signed integers of minimum precision cannot be divided; cast to `int`",
            );
        }
        if divides && self.constant_of(right).is_some_and(|values| values.iter().any(|value| !value.as_bool())) {
            self.warn(span, Code::DivisionByZero, "this divides an integer by zero");
        }
        let ty = self.numeric_type(if op.compares_components() { Base::Bool } else { base }, shape);
        Ok(self.apply(op, left, right, ty, span))
    }

    pub(super) fn apply(&mut self, op: BinaryOp, left: Value, right: Value, ty: Ty, span: Span) -> Value {
        let expr = sema::binary(self.cx, op, left.expr, right.expr, span);
        self.made(expr, ty)
    }

    /// The base that an operation is done in, where `common` is the higher of its operands'.
    fn operation_base(&mut self, op: BinaryOp, common: Base, left: Value, right: Value) -> Base {
        let constant = self.constant_of(left).is_some() && self.constant_of(right).is_some();
        let own = |tree: &Self, ty| tree.numeric(ty).map_or(common, |numeric| numeric.base);
        let base = match own(self, left.ty) {
            // In DXC the count decides whether a literal is shifted as an `int` or a `uint`.
            Base::LiteralInt if op.is_shift() && self.is_dxc() && !common.is_literal() => {
                return if common == Base::U32 { Base::U32 } else { Base::I32 };
            }
            Base::LiteralInt if op.is_shift() && common.scalar().bits() == 64 => common,
            base if op.is_shift() => base,
            _ => common,
        };
        match base {
            Base::Bool if matches!(op, BinaryOp::Equal | BinaryOp::NotEqual) => base,
            Base::Bool => Base::I32,
            Base::LiteralInt if !constant => {
                let types = [left, if op.is_shift() { left } else { right }].map(|value| self.concrete_type(value));
                own(self, types[0]).max(own(self, types[1]))
            }
            _ if !constant => base.concrete(),
            _ => base,
        }
    }

    /// One component stays a scalar, which the typed tree applies to every component.
    fn operand(&mut self, value: Value, base: Base, shape: Shape) -> Checked<Value> {
        let ty = self.numeric_type(base, if self.leaf_count(value.ty) == 1 { Shape::Scalar } else { shape });
        self.convert(value, ty)
    }

    fn logical(&mut self, op: BinaryOp, left: Value, right: Value, shape: Shape, span: Span) -> Checked<Value> {
        let is_and = op == BinaryOp::LogicalAnd;
        if self.is_2021() && shape.count() > 1 {
            self.error(span, Code::WrongOperands, format!("in HLSL 2021, `{}` takes only scalars", spelling(op)))
                .help(if is_and { "use `and(a, b)`" } else { "use `or(a, b)`" });
            return Err(Reported);
        }
        let (left, right) = (self.operand(left, Base::Bool, shape)?, self.operand(right, Base::Bool, shape)?);
        let op = match is_and {
            _ if op == BinaryOp::LogicalXor => BinaryOp::NotEqual,
            _ if self.is_2021() => op,
            true => BinaryOp::BitAnd,
            false => BinaryOp::BitOr,
        };
        let ty = self.numeric_type(Base::Bool, shape);
        Ok(self.apply(op, left, right, ty, span))
    }

    /// `?:`, by the rules of the language version.
    pub fn ternary(&mut self, condition: Value, accept: Value, reject: Value, span: Span) -> Checked<Value> {
        if !self.is_2021() {
            return self.select(condition, accept, reject, span);
        }
        if self.numeric(condition.ty).is_some_and(|numeric| numeric.shape.count() > 1) {
            self.error(span, Code::ConditionNotScalar, "in HLSL 2021, the condition of `?:` must be a scalar")
                .help("use `select(condition, a, b)`");
            return Err(Reported);
        }
        self.conditional(condition, accept, reject, span)
    }

    /// Evaluates only the side that a scalar condition chooses.
    pub fn conditional(&mut self, condition: Value, accept: Value, reject: Value, span: Span) -> Checked<Value> {
        let condition = self.truth(condition)?;
        let (accept, reject) = self.same_type(accept, reject, span)?;
        let expr = sema::conditional(self.cx, condition.expr, accept.expr, reject.expr, span);
        Ok(self.made(expr, accept.ty))
    }

    fn same_type(&mut self, accept: Value, reject: Value, span: Span) -> Checked<(Value, Value)> {
        if accept.ty == Ty::STRING {
            self.require_complete(accept.ty, span)?;
        }
        let ty = if accept.ty == reject.ty {
            accept.ty
        } else if self.numeric(accept.ty).is_some() && self.numeric(reject.ty).is_some() {
            let Numeric { base, shape } = self.common_type(&[accept, reject], span)?;
            let is_literal = |value: Value| self.numeric(value.ty).is_some_and(|numeric| numeric.base.is_literal());
            self.numeric_type(if is_literal(accept) && is_literal(reject) { base } else { base.concrete() }, shape)
        } else if self.conversion_cost(reject, accept.ty).is_some() {
            accept.ty
        } else {
            reject.ty
        };
        Ok((self.convert(accept, ty)?, self.convert(reject, ty)?))
    }

    /// Evaluates both sides, and chooses for each component of the condition.
    pub fn select(&mut self, condition: Value, accept: Value, reject: Value, span: Span) -> Checked<Value> {
        if self.leaf_count(condition.ty) == 1 {
            let condition = self.truth(condition)?;
            let (accept, reject) = self.same_type(accept, reject, span)?;
            let is_fixed = |value: Value| self.cx.is_constant_expression(value.expr);
            let is_literal = self.numeric(accept.ty).is_some_and(|numeric| numeric.base.is_literal());
            if is_literal || is_fixed(accept) && is_fixed(reject) {
                return self.conditional(condition, accept, reject, span);
            } else if accept.ty == Ty::VOID {
                return Ok(self.sequence(&[condition, accept, reject], span));
            } else if self.numeric(accept.ty).is_none_or(|numeric| numeric.shape.is_true_matrix()) {
                let [condition, accept, reject] = [condition, accept, reject].map(|value| self.once(value));
                let chosen = self.conditional(condition, accept, reject, span)?;
                return Ok(self.sequence(&[condition, accept, reject, chosen], span));
            }
            let chosen = self.select_components(condition, accept, reject, span)?;
            return Ok(self.retyped(chosen, accept.ty));
        }
        self.select_components(condition, accept, reject, span)
    }

    fn select_components(&mut self, condition: Value, accept: Value, reject: Value, span: Span) -> Checked<Value> {
        let base = self.common_type(&[accept, reject], span)?.base.concrete();
        let shape = self.common_type(&[accept, reject, condition], span)?.shape;
        let (ty, mask) = (self.numeric_type(base, shape), self.numeric_type(Base::Bool, shape));
        let operands = [self.convert(condition, mask)?, self.convert(accept, ty)?, self.convert(reject, ty)?];
        let (Shape::Matrix { rows, .. }, true) = (shape, shape.is_true_matrix()) else {
            return Ok(self.core(spirv::Op::Select, &operands, ty, span));
        };
        let operands = operands.map(|operand| self.once(operand));
        let mut chosen = Vec::new();
        for row in 0..rows {
            let operands = operands.map(|operand| self.element(operand, row.into(), span));
            chosen.push(self.core(spirv::Op::Select, &operands, operands[1].ty, span));
        }
        Ok(self.construct(ty, &chosen, span))
    }
}
