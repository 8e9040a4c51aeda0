//! Conversions and constructors.

use spirv::Op;

use super::Lowerer;
use crate::base::List;
use crate::hir::ExprId;
use crate::ir::{Value, Values};
use crate::target::SpirvVersion;
use crate::types::{Scalar, Type, TypeId};

impl Lowerer<'_> {
    /// `value` as a `ty` of the same shape.
    pub(super) fn convert_value(&mut self, value: Value, ty: Value) -> Value {
        let source = self.ir.type_of(value);
        if source == ty {
            return value;
        }
        if self.has_columns(ty) {
            return self.by_columns(ty, &[value], |this, ty, parts| this.convert_value(parts[0], ty));
        }
        let (Some(from), Some(to)) = (self.ir.scalar_of(source), self.ir.scalar_of(ty)) else {
            let op = match (self.ir.op_of(source), self.ir.op_of(ty)) {
                (_, Op::TypeAccelerationStructureKHR) => Op::ConvertUToAccelerationStructureKHR,
                (Op::TypeInt, _) => Op::ConvertUToPtr,
                (_, Op::TypeInt) => Op::ConvertPtrToU,
                _ => Op::Bitcast,
            };
            return self.ir.unary(op, ty, value);
        };
        if self.ir.op_of(ty) == Op::TypeCooperativeMatrixKHR && self.ir.id_at(ty, 4) != self.ir.id_at(source, 4) {
            self.ir.require(spirv::Capability::CooperativeMatrixConversionsNV);
            // A bit cast cannot change the use.
            if from != to && from.is_integer() && to.is_integer() && from.bits() == to.bits() {
                let component = self.ir.part_type(source, 0);
                let reused = self.ir.with_component(ty, component);
                let value = self.change_matrix_use(value, reused);
                return self.ir.unary(Op::Bitcast, ty, value);
            }
        }
        let op = match (from, to) {
            _ if from == to => return self.change_matrix_use(value, ty),
            (Scalar::Bool, _) if to.is_storage_float() => return self.through_float(value, ty),
            (_, Scalar::Bool) if from.is_storage_float() => return self.through_float(value, ty),
            (Scalar::Bool, _) => {
                let (one, zero) = (self.number(ty, 1), self.number(ty, 0));
                return self.ir.op(Op::Select, ty, &[value.into(), one.into(), zero.into()]);
            }
            (_, Scalar::Bool) => {
                let zero = self.number(source, 0);
                return self.ir.binary(
                    if from.is_float() { Op::FUnordNotEqual } else { Op::INotEqual },
                    ty,
                    value,
                    zero,
                );
            }
            _ if from.is_float() && to.is_float() => Op::FConvert,
            // A microscaling float converts only to another float.
            _ if from >= Scalar::FloatE2M1 => return self.through_float(value, ty),
            _ if from.is_float() && to.is_signed_integer() => Op::ConvertFToS,
            _ if from.is_float() => Op::ConvertFToU,
            _ if to.is_float() && from.is_signed_integer() => Op::ConvertSToF,
            _ if to.is_float() => Op::ConvertUToF,
            _ => return self.convert_integer(value, from, to, ty),
        };
        self.ir.unary(op, ty, value)
    }

    fn change_matrix_use(&mut self, value: Value, ty: Value) -> Value {
        let is_cooperative = self.ir.op_of(ty) == Op::TypeCooperativeMatrixKHR;
        self.ir.unary(if is_cooperative { Op::CooperativeMatrixConvertNV } else { Op::Bitcast }, ty, value)
    }

    fn through_float(&mut self, value: Value, ty: Value) -> Value {
        let float = self.ir.with_component(ty, Value::F32);
        let value = self.convert_value(value, float);
        self.convert_value(value, ty)
    }

    /// Changes the width by the source's signedness, then the signedness.
    fn convert_integer(&mut self, mut value: Value, from: Scalar, to: Scalar, ty: Value) -> Value {
        let specializing = self.ir.specializing && self.ir.is_any_constant(value);
        if from.bits() != to.bits() {
            let component = self.ir.scalar_type(to.to_integer(from.is_signed_integer()));
            let resized = self.ir.with_component(ty, component);
            // `OpSpecConstantOp` has `UConvert` only from SPIR-V 1.4 on.
            let by_mask = specializing && !from.is_signed_integer() && !self.spirv_at_least(SpirvVersion::V1_4);
            value = self.ir.unary(
                if from.is_signed_integer() || by_mask { Op::SConvert } else { Op::UConvert },
                resized,
                value,
            );
            if by_mask && from.bits() < to.bits() {
                let mask = self.number(resized, (1 << from.bits()) - 1);
                value = self.ir.binary(Op::BitwiseAnd, resized, value, mask);
            }
        }
        if self.ir.type_of(value) == ty {
            value
        } else if specializing {
            let zero = self.number(ty, 0);
            self.ir.binary(Op::IAdd, ty, value, zero)
        } else {
            self.ir.unary(Op::Bitcast, ty, value)
        }
    }

    pub(super) fn construct(&mut self, ty: TypeId, arguments: List<ExprId>) -> Value {
        let (values, lowered) = (self.values(arguments), self.ty(ty));
        let first = self.cx.expr_lists[arguments].first().map(|&first| self.cx.ty(first));
        match (self.cx.types[ty], first.map(|first| self.cx.types[first]), &values[..]) {
            (_, _, &[only]) if first == Some(ty) => only,
            // From SPIR-V 1.6 on, a texel buffer is never combined with a sampler.
            (Type::Image(_), _, &[texture, _]) if self.ir.op_of(lowered) == Op::TypeImage => texture,
            (Type::Image(_), _, &[texture, sampler]) => self.ir.binary(Op::SampledImage, lowered, texture, sampler),
            (Type::Struct(_) | Type::Array { .. } | Type::Spirv(_), ..) => self.composite(lowered, &values),
            (Type::Reference(_) | Type::AccelerationStructure, _, &[only])
            | (_, Some(Type::Reference(_) | Type::CooperativeMatrix { .. }), &[only]) => {
                self.convert_value(only, lowered)
            }
            (Type::Matrix { columns, rows, .. }, Some(Type::Scalar(_) | Type::Matrix { .. }), &[only]) => {
                self.resized_matrix(lowered, columns.into(), rows.into(), only)
            }
            (Type::Matrix { columns, rows, .. }, ..) => {
                self.matrix_of_components(lowered, columns.into(), rows.into(), &values)
            }
            (Type::Vector(_, size), Some(Type::Scalar(_)), &[only]) => {
                self.composite(lowered, &Values::from_elem(only, size.into()))
            }
            (Type::Scalar(_), ..) => {
                self.components(&values, 1).first().copied().unwrap_or_else(|| self.ir.null(lowered))
            }
            (_, Some(Type::Scalar(_)), &[only]) => self.ir.splat(lowered, only),
            (Type::Vector(_, size), Some(Type::Vector(..)), &[only]) => {
                self.ir.shuffle(only, &[0, 1, 2, 3][..size.into()])
            }
            _ => self.vector_of_components(lowered, self.cx.types.component_count(ty), &values),
        }
    }

    /// The first `count` scalars of `values`.
    pub(super) fn components(&mut self, values: &[Value], count: usize) -> Values {
        let mut scalars = Values::new();
        for &value in values {
            self.push_components(value, count, &mut scalars);
        }
        scalars
    }

    fn push_components(&mut self, value: Value, count: usize, scalars: &mut Values) {
        // A vector of specialized length gives as many as are still wanted.
        let (ty, wanted) = (self.ir.type_of(value), count.saturating_sub(scalars.len()));
        match self.ir.part_count(ty).or((self.ir.op_of(ty) == Op::TypeVectorIdEXT).then_some(wanted as u32)) {
            None if wanted > 0 => scalars.push(value),
            None => {}
            Some(parts) => {
                for index in 0..parts {
                    if scalars.len() < count {
                        let part = self.ir.extract(value, index);
                        self.push_components(part, count, scalars);
                    }
                }
            }
        }
    }

    fn vector_of_components(&mut self, ty: Value, size: usize, values: &[Value]) -> Value {
        let width = |&value: &Value| match self.ir.type_of(value) {
            ty if self.has_columns(ty) || self.ir.op_of(ty) == Op::TypeVectorIdEXT => None,
            ty => Some(self.ir.part_count(ty).unwrap_or(1) as usize),
        };
        let fits = values.len() > 1 && values.iter().map(width).sum::<Option<usize>>() == Some(size);
        if fits && !values.iter().all(|&value| self.ir.is_any_constant(value)) {
            return self.ir.construct(ty, values);
        }
        let scalars = self.components(values, size);
        self.composite(ty, &scalars)
    }

    fn matrix_of_components(&mut self, ty: Value, columns: usize, rows: usize, values: &[Value]) -> Value {
        let column = self.ir.part_type(ty, 0);
        if values.len() == columns && values.iter().all(|&value| self.ir.type_of(value) == column) {
            return self.composite(ty, values);
        }
        let scalars = self.components(values, columns * rows);
        let parts: Values = scalars.chunks(rows).map(|scalars| self.composite(column, scalars)).collect();
        self.composite(ty, &parts)
    }

    /// A matrix with a scalar on its diagonal, or with another matrix in its corner and the identity elsewhere.
    fn resized_matrix(&mut self, ty: Value, columns: u32, rows: u32, source: Value) -> Value {
        let (source_type, column_type) = (self.ir.type_of(source), self.ir.part_type(ty, 0));
        let scalar = self.ir.part_type(column_type, 0);
        let source_columns = self.ir.part_count(source_type).unwrap_or(0);
        let diagonal = if source_columns == 0 { source } else { self.number(scalar, 1) };
        let zero = self.number(scalar, 0);
        let column = |index| {
            let given = (index < source_columns).then(|| self.ir.extract(source, index));
            if let Some(given) = given.filter(|&given| self.ir.type_of(given) == column_type) {
                return given;
            }
            let mut scalars = self.components(given.as_slice(), rows as usize);
            scalars.extend((scalars.len() as u32..rows).map(|row| if row == index { diagonal } else { zero }));
            self.ir.construct(column_type, &scalars)
        };
        let parts: Values = (0..columns).map(column).collect();
        self.ir.construct(ty, &parts)
    }
}
