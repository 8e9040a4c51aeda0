//! Implicit conversions and casts, and the type that operands have in common.

use super::Loan;
use super::costs::{TRUNCATION, shape_cost};
use crate::base::Name;

use crate::consts;
use crate::diag::Code;
use crate::hir::ExprKind;
use crate::hlsl::check::{Access, Base, Checked, Ident, Numeric, Reported, Shape, Tree, Ty, TyKind, Value};
use crate::source::Span;
use crate::types::{Flags, Qualifiers};

impl Tree<'_> {
    /// The implicit conversion.
    #[inline]
    pub fn convert(&mut self, value: Value, to: Ty) -> Checked<Value> {
        let to = self.plain(to);
        if value.ty == to { Ok(value) } else { self.convert_to_other(value, to) }
    }

    fn convert_to_other(&mut self, value: Value, to: Ty) -> Checked<Value> {
        let span = self.span_of(value);
        let Some(cost) = self.conversion_cost(value, to) else {
            let castable = self.numeric(value.ty).is_some() && self.leaf_count(value.ty) >= self.leaf_count(to);
            let (from, to) = (self.type_name(value.ty), self.type_name(to));
            let error = self.error(span, Code::TypeMismatch, format!("a value of type `{from}` cannot become `{to}`"));
            if castable && to != "void" {
                error.help(format!("if that is meant, cast it: `({to})`"));
            }
            return Err(Reported);
        };
        if cost >= TRUNCATION {
            let (from, to) = (self.type_name(value.ty), self.type_name(to));
            self.warn(span, Code::Truncation, format!("`{from}` is cut down to `{to}`"))
                .help("say so with a swizzle or a cast");
        }
        self.cast(value, to, span)
    }

    /// The explicit conversion, which also goes between any types with enough scalars.
    pub fn cast(&mut self, value: Value, to: Ty, span: Span) -> Checked<Value> {
        let (is_coherent, to) = (self.type_qualifiers(to).coherent, self.plain(to));
        if is_coherent {
            // Only a declaration can carry the qualifier to the resource.
            let mut qualifiers = Qualifiers::default();
            qualifiers.flags |= Flags::COHERENT;
            let holder = self.add_variable(Ident { name: Name::EMPTY, span }, to, qualifiers);
            let (holder, value) = (self.variable(holder, to, Access::Writable, span), self.cast(value, to, span)?);
            return Ok(self.store(holder, value, span));
        }
        if value.ty == to {
            return Ok(value);
        }
        if to == Ty::VOID {
            let steps = [self.concrete(value), self.sequence(&[], span)];
            return Ok(self.sequence(&steps, span));
        }
        if let (Some(from), Some(wanted)) = (self.numeric(value.ty), self.numeric(to))
            && shape_cost(from.shape, wanted.shape).is_some()
        {
            let converted = self.convert_numeric(value, wanted, span);
            return Ok(self.retyped(converted, to));
        }
        match (self.kind(value.ty), self.kind(to)) {
            (TyKind::Object(_), _) | (TyKind::Numeric(_), TyKind::Object(_)) => {
                if let Some(converted) = self.views().convert_object(value, to) {
                    return Ok(converted);
                } else if let Some(contents) = self.views().object_contents(value) {
                    return self.cast(contents, to, span);
                }
            }
            (TyKind::Record(_), TyKind::Object(_)) if let Some(buffer) = self.views().convert_object(value, to) => {
                return Ok(buffer);
            }
            (TyKind::Record(id), kind) => {
                if let Some((owner, conversion)) = self.conversion_operator(id, to)
                    && let Some(object) = self.as_base(value, owner, span)
                {
                    self.called_conversions.push((conversion.function, span));
                    let Loan { before, place, after } = self.pass_object(object, conversion.writes_this, span)?;
                    let arguments = self.cx.expr_lists.add([place.expr]);
                    let call =
                        self.node(ExprKind::Call { function: conversion.id, arguments }, conversion.result, span);
                    let result = self.between(before, call, after, span);
                    return self.cast(result, to, span);
                } else if let TyKind::Record(base) = kind
                    && let Some(part) = self.as_base(value, base, span)
                {
                    return Ok(part);
                }
            }
            (TyKind::Array { .. }, _) if self.shared(value.ty) == self.shared(to) => return Ok(self.retyped(value, to)),
            _ => {}
        }
        self.enlarged_matrix(value, to, span).map_or_else(|| self.flat_cast(value, to, span), Ok)
    }

    /// Splats, truncates or reshapes, and changes the base. The shapes are known to allow it.
    pub fn convert_numeric(&mut self, value: Value, to: Numeric, span: Span) -> Value {
        if self.numeric(value.ty).is_some_and(|from| from.shape == to.shape) {
            return self.with_base(value, to.base);
        }
        let splats = self.leaf_count(value.ty) == 1;
        let value = if splats { self.with_base(value, to.base) } else { value };
        let value = self.reshape(value, to.shape, span);
        self.with_base(value, to.base)
    }

    fn reshape(&mut self, value: Value, to: Shape, span: Span) -> Value {
        let Some(Numeric { base, shape: from }) = self.numeric(value.ty) else { return value };
        let ty = self.numeric_type(base, to);
        let reshaped = match (from, to) {
            _ if self.shared(ty) == self.shared(value.ty) => value,
            (_, Shape::Matrix { rows, columns }) if from.count() == 1 && to.is_true_matrix() => {
                let row = self.reshape(value, Shape::Vector(columns), span);
                let row = self.once(row);
                self.construct(ty, &[row; 4][..rows.into()], span)
            }
            _ if from.count() == 1 || to.is_true_matrix() => self.construct(ty, &[value], span),
            (Shape::Matrix { columns: stride, .. }, Shape::Matrix { rows: 2.., .. }) => {
                let column = [0, stride, 2 * stride, 3 * stride];
                self.swizzle(value, &column[..to.count().into()], span)
            }
            _ => self.swizzle(value, &[0, 1, 2, 3][..to.count().into()], span),
        };
        self.retyped(reshaped, ty)
    }

    /// The value of a condition.
    pub fn truth(&mut self, value: Value) -> Checked<Value> {
        let is_numeric = self.numeric(value.ty).is_some() || self.long_vector(value.ty).is_some();
        if !is_numeric || self.leaf_count(value.ty) == 1 {
            return Ok(Value { access: Access::Computed, ..self.convert(value, Ty::BOOL)? });
        }
        if let Some(whole) = self.whole_comparison(value) {
            return Ok(whole);
        }
        let message = format!("a condition must be a scalar, not `{}`", self.type_name(value.ty));
        self.error(self.span_of(value), Code::ConditionNotScalar, message).help("use `any()` or `all()`");
        Err(Reported)
    }

    #[inline]
    pub fn common_base(&self, left: Base, right: Base) -> Base {
        let (lower, higher) = (left.min(right), left.max(right));
        match higher {
            _ if !self.is_dxc() || lower == higher => higher,
            Base::Half if lower != Base::Bool && !lower.is_literal() => Base::F32,
            // Unlike C, a narrower unsigned operand also makes the result unsigned.
            _ if lower.unsigned() == Some(lower) => higher.unsigned().unwrap_or(higher),
            _ => higher,
        }
    }

    /// The type that the operands of an operation are all converted to. Its base may be a literal's.
    pub fn common_type(&mut self, values: &[Value], span: Span) -> Checked<Numeric> {
        let mut common = Numeric { base: Base::Bool, shape: Shape::Scalar };
        for &value in values {
            let Some(Numeric { base, shape }) = self.numeric(value.ty) else {
                let message = format!("a scalar, vector or matrix is needed here, not `{}`", self.type_name(value.ty));
                return self.fail(self.span_of(value), Code::TypeMismatch, message);
            };
            let Some(shape) = common_shape(common.shape, shape) else {
                let names = values
                    .iter()
                    .map(|value| format!("`{}`", self.type_name(value.ty)))
                    .collect::<Vec<_>>()
                    .join(" and ");
                return self.fail(span, Code::TypeMismatch, format!("the shapes of {names} do not go together"));
            };
            common = Numeric { base: self.common_base(common.base, base), shape };
        }
        Ok(common)
    }

    pub fn convert_to_vector(&mut self, value: Value, base: Base, size: u8) -> Checked<Value> {
        let ty = self.vector(base, size);
        self.convert(value, ty)
    }

    /// The type that a literal takes when nothing else decides. Any other value keeps its type.
    pub fn concrete_type(&mut self, value: Value) -> Ty {
        let Some(numeric) = self.numeric(value.ty).filter(|numeric| numeric.base.is_literal()) else { return value.ty };
        let base =
            match self.constant_of(value).and_then(<[_]>::first) {
                Some(&consts::Value::Int(number)) if i32::try_from(number).is_err() => {
                    if u32::try_from(number).is_ok() { Base::U32 } else { Base::I64 }
                }
                _ => numeric.base.concrete(),
            };
        self.numeric_type(base, numeric.shape)
    }

    pub fn concrete(&mut self, value: Value) -> Value {
        let ty = self.concrete_type(value);
        match self.numeric(ty) {
            Some(numeric) if ty != value.ty => self.with_base(value, numeric.base),
            _ => value,
        }
    }

    /// As [`Self::concrete`], except that a constant may stay a literal.
    pub(super) fn concrete_unless_constant(&mut self, value: Value) -> Value {
        if self.constant_of(value).is_some() { value } else { self.concrete(value) }
    }
}

#[inline]
pub fn common_shape(left: Shape, right: Shape) -> Option<Shape> {
    match (left, right) {
        (Shape::Scalar, _) => Some(right),
        _ if right.count() == 1 => Some(left),
        _ if left.count() == 1 => Some(right),
        (Shape::Vector(_), Shape::Matrix { .. }) if left.count() == right.count() => Some(right),
        _ if shape_cost(right, left).is_some() => Some(left),
        _ => shape_cost(left, right).map(|_| right),
    }
}
