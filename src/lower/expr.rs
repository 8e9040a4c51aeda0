//! Expressions.

use spirv::Op;

use super::place::Access;
use super::{Lowerer, Place};
use crate::base::List;
use crate::hir::{BinaryOp, ExprFlags, ExprId, ExprKind, UnaryOp};
use crate::ir::{Block, Exit, InstFlags, Value, Values};
use crate::target::SpirvVersion;
use crate::types::{ArrayLength, Scalar, Type, TypeId};

impl Lowerer<'_> {
    /// Runs `lower` with the place, precision and constness of `expr` in force for new instructions.
    #[inline]
    pub(super) fn at_expr<T>(&mut self, expr: ExprId, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (self.ir.span, self.ir.flags, self.ir.specializing);
        let node = self.cx.exprs[expr];
        self.locate(node.span);
        self.ir.flags = if node.precision.is_relaxed() { InstFlags::RELAXED } else { InstFlags::empty() };
        self.ir.flags.set(InstFlags::PRECISE, self.settings.hlsl.ieee_strict);
        self.ir.specializing = node.flags.contains(ExprFlags::SPECIALIZED);
        let result = lower(self);
        (self.ir.span, self.ir.flags, self.ir.specializing) = outer;
        result
    }

    /// The value of an expression, in plain form.
    pub(super) fn value(&mut self, expr: ExprId) -> Value {
        self.at_expr(expr, |this| {
            let (value, node) = (this.compute(expr), this.cx.exprs[expr]);
            // The passes carry the mark through all other operations, but not from a condition to its result.
            let states = match node.kind {
                ExprKind::Construct(arguments) => arguments.len() == 1,
                kind => matches!(kind, ExprKind::Conditional { .. }),
            };
            if states && node.flags.contains(ExprFlags::NONUNIFORM) { this.ir.nonuniform(value) } else { value }
        })
    }

    pub(super) fn values(&mut self, list: List<ExprId>) -> Values {
        (0..list.len()).map(|index| self.value(self.cx.expr_lists[list][index])).collect()
    }

    /// Lowers an expression for its effects.
    pub(super) fn evaluate(&mut self, expr: ExprId) {
        let node = self.cx.exprs[expr];
        // An operation on plain data is kept though unused, since the source asks for it.
        let is_data = matches!(self.cx.types[node.ty], Type::Scalar(_) | Type::Vector(..) | Type::Matrix { .. });
        if is_data && !matches!(node.kind, ExprKind::OncePlace(_) | ExprKind::Sequence(_)) {
            let value = self.value(expr);
            if self.ir.op_of(value) == Op::SpecConstantOp {
                self.ir.kept.push(value);
            }
        } else {
            self.access(expr);
        }
    }

    fn compute(&mut self, expr: ExprId) -> Value {
        let ty = self.cx.ty(expr);
        let kind = self.cx.exprs[expr].kind;
        match kind {
            ExprKind::Error => self.undefined(ty),
            ExprKind::Constant(constant) => self.constant(expr, constant),
            ExprKind::String(text) => self.ir.string(&self.cx.names[text]),
            ExprKind::Sequence(steps) if steps.is_empty() => self.undefined(ty),
            ExprKind::Variable(_)
            | ExprKind::Index { .. }
            | ExprKind::Member { .. }
            | ExprKind::Swizzle { .. }
            | ExprKind::Deref(_)
            | ExprKind::Sequence(_)
            | ExprKind::Once(_)
            | ExprKind::OncePlace(_) => match self.access(expr) {
                Access::Place(mut place) => self.load(&mut place),
                Access::Value(value) => value,
            },
            ExprKind::Unary { op, operand } if op.writes() => self.step(op, operand),
            ExprKind::Unary { op, operand } => {
                let operand = self.value(operand);
                self.unary(op, operand)
            }
            ExprKind::Binary { op: op @ (BinaryOp::LogicalAnd | BinaryOp::LogicalOr), left, right } => {
                self.short_circuit(op, left, right)
            }
            ExprKind::Binary { op, left, right } => {
                let left = self.chain(left);
                self.apply(op, left, right, ty)
            }
            ExprKind::Assign { op, target, value } => self.assign(op, target, value),
            ExprKind::Convert(operand) => {
                let (operand, ty) = (self.value(operand), self.ty(ty));
                self.convert_value(operand, ty)
            }
            ExprKind::Construct(arguments) => self.construct(ty, arguments),
            ExprKind::Conditional { condition, accept, reject } => self.conditional(ty, condition, [accept, reject]),
            ExprKind::Call { function, arguments } => self.call(function, arguments),
            ExprKind::Builtin { function, arguments } => {
                let arguments = smallvec::SmallVec::<[ExprId; 4]>::from_slice(&self.cx.expr_lists[arguments]);
                self.builtin(function, &arguments, expr)
            }
            ExprKind::Operation(operation) => self.operation(self.cx.operations[operation], ty),
            ExprKind::Instruction(instruction) => self.instruction(instruction, ty),
            ExprKind::Length(operand) => {
                let (length, ty) = (self.length(operand, ty), self.ty(ty));
                self.convert_value(length, ty)
            }
            ExprKind::AddressOf(block) => {
                let mut place = self.place(block);
                self.pointer(&mut place)
            }
        }
    }

    /// The value of a left operand. `a + b + c + ...` leans left, and is taken in a loop to spare the stack.
    fn chain(&mut self, mut expr: ExprId) -> Value {
        if !matches!(self.cx.exprs[expr].kind, ExprKind::Binary { .. }) {
            return self.value(expr);
        }
        let mut links = smallvec::SmallVec::<[_; 4]>::new();
        while let ExprKind::Binary { op, left, right } = self.cx.exprs[expr].kind
            && !op.is_logical()
        {
            links.push((expr, op, right));
            expr = left;
        }
        let first = self.value(expr);
        links.iter().rev().fold(first, |left, &(link, op, right)| {
            self.at_expr(link, |this| this.apply(op, left, right, this.cx.ty(link)))
        })
    }

    fn apply(&mut self, op: BinaryOp, left: Value, right: ExprId, ty: TypeId) -> Value {
        let (right, ty) = (self.value(right), self.ty(ty));
        self.binary(op, left, right, ty)
    }

    fn assign(&mut self, op: Option<BinaryOp>, target: ExprId, source: ExprId) -> Value {
        let early = self.unit.requirements.assigns_right_to_left.then(|| self.value(source));
        let mut place = self.place(target);
        let mut value = early.unwrap_or_else(|| self.value(source));
        if let Some(op) = op {
            let old = self.load(&mut place);
            value = self.binary(op, old, value, self.ir.type_of(old));
        }
        self.store(&mut place, value);
        value
    }

    fn step(&mut self, op: UnaryOp, target: ExprId) -> Value {
        let mut place = self.place(target);
        let old = self.load(&mut place);
        let ty = self.ir.type_of(old);
        let scalar = self.ir.scalar_of(ty).map_or(Value::I32, |scalar| self.ir.scalar_type(scalar));
        let one = self.number(scalar, 1);
        let increments = matches!(op, UnaryOp::PreIncrement | UnaryOp::PostIncrement);
        let new = self.binary(if increments { BinaryOp::Add } else { BinaryOp::Subtract }, old, one, ty);
        self.store(&mut place, new);
        if matches!(op, UnaryOp::PreIncrement | UnaryOp::PreDecrement) { new } else { old }
    }

    /// Whether evaluating an expression is so cheap and safe that no branch needs to guard it.
    fn is_trivial(&self, expr: ExprId, depth: u8) -> bool {
        let node = self.cx.exprs[expr];
        match node.kind {
            _ if node.flags.contains(ExprFlags::SPECIALIZED) => true,
            ExprKind::Constant(_) | ExprKind::Variable(_) => true,
            ExprKind::Swizzle { base: inner, .. } | ExprKind::Unary { op: UnaryOp::Not, operand: inner } => {
                depth > 0 && self.is_trivial(inner, depth - 1)
            }
            ExprKind::Binary { op, left, right } if op.compares_components() || op.compares_whole_values() => {
                depth > 0 && self.is_trivial(left, depth - 1) && self.is_trivial(right, depth - 1)
            }
            _ => false,
        }
    }

    fn short_circuit(&mut self, op: BinaryOp, left: ExprId, right: ExprId) -> Value {
        let first = self.value(left);
        if self.is_trivial(right, 2) {
            let second = self.value(right);
            return self.binary(op, first, second, Value::BOOL);
        }
        let result = self.ir.local(Value::BOOL);
        self.ir.store(result, first);
        let (evaluated, skipped) = (self.side(right, Some(result)), self.ir.empty_block(Exit::Next));
        let (accept, reject) = if op == BinaryOp::LogicalAnd { (evaluated, skipped) } else { (skipped, evaluated) };
        self.ir.push_if(first, accept, reject);
        self.ir.load(result)
    }

    fn conditional(&mut self, ty: TypeId, condition: ExprId, sides: [ExprId; 2]) -> Value {
        let condition = self.value(condition);
        let is_selectable = matches!(self.cx.types[ty], Type::Scalar(_) | Type::Vector(..));
        if is_selectable && sides.iter().all(|&side| self.is_trivial(side, 1)) {
            let [accept, reject] = sides.map(|side| self.value(side));
            return self.select(condition, accept, reject);
        }
        let result = (ty != TypeId::VOID).then(|| self.temporary(ty));
        let [accept, reject] = sides.map(|side| self.side(side, result));
        self.ir.push_if(condition, accept, reject);
        match result {
            Some(result) => self.load(&mut Place::new(result, ty, Default::default())),
            None => self.undefined(ty),
        }
    }

    pub(super) fn select(&mut self, mut condition: Value, accept: Value, reject: Value) -> Value {
        let ty = self.ir.type_of(accept);
        if !self.spirv_at_least(SpirvVersion::V1_4) && self.ir.op_of(ty) == Op::TypeVector {
            condition = self.ir.splat(ty, condition);
        }
        self.ir.op(Op::Select, ty, &[condition.into(), accept.into(), reject.into()])
    }

    /// A block that evaluates `expr` into `result`.
    fn side(&mut self, expr: ExprId, result: Option<Value>) -> Block {
        if !self.may_nest(1) {
            return self.ir.empty_block(Exit::Next);
        }
        let (outer, shared) = (self.ir.open(), self.body.shared.len());
        match result {
            Some(result) => {
                let value = self.value(expr);
                self.ir.store(result, value);
            }
            None => self.evaluate(expr),
        }
        self.body.shared.truncate(shared);
        self.ir.close(outer)
    }

    fn length(&mut self, operand: ExprId, result: TypeId) -> Value {
        let ty = self.cx.ty(operand);
        let lowered = self.ty(ty);
        match self.cx.types[ty] {
            Type::CooperativeMatrix { usage, .. } => {
                let op = if usage.is_some() { Op::CooperativeMatrixLengthKHR } else { Op::CooperativeMatrixLengthNV };
                let specializing = std::mem::take(&mut self.ir.specializing);
                let operands = [lowered.into()];
                let length = match specializing {
                    true => self.ir.global(Op::SpecConstantOp, Value::U32, &[(op as u32).into(), operands[0]]),
                    false => self.ir.op(op, Value::U32, &operands),
                };
                self.ir.specializing = specializing;
                length
            }
            Type::CooperativeVector { length, .. }
            | Type::LongVector { length, .. }
            | Type::Array { length: ArrayLength::Sized(length), .. } => self.extent(length),
            Type::Array { length, .. } => match self.cx.types.length(length) {
                Some(length) => self.ir.uint(length),
                None => self.runtime_length(operand, result),
            },
            _ => self.ir.uint(self.cx.types.vector_size(ty).into()),
        }
    }

    fn runtime_length(&mut self, array: ExprId, result: TypeId) -> Value {
        let is_long = self.cx.types[result] == Type::Scalar(Scalar::I64);
        let count = self.cx.types.scalar(if is_long { Scalar::U64 } else { Scalar::U32 });
        let count = self.ty(count);
        let mut place = self.place(array);
        let member = place.indices.pop().and_then(|index| self.ir.constant_u32(index));
        let block = self.pointer(&mut place);
        match member.filter(|_| self.ir.op_of(self.ir.pointee(block)) == Op::TypeStruct) {
            Some(member) => self.ir.op(Op::ArrayLength, count, &[block.into(), member.into()]),
            None => {
                self.unsupported("only the last member of a buffer has a length at run time");
                self.ir.uint(0)
            }
        }
    }
}
