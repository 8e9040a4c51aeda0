//! Constants and specialization constants.

use spirv::{Decoration, Op};

use super::{Form, Lowerer};
use crate::consts::{self, Constant};
use crate::diag::Code;
use crate::hir::{ExprId, VariableId};
use crate::ir::{InstFlags, Module, Value, Values};
use crate::types::{Scalar, Type, TypeId};

/// An aggregate of more zeros than this is written as `OpConstantNull`.
const SPELLED_ZEROS: usize = 16;

impl Lowerer<'_> {
    pub(super) fn constant(&mut self, expr: ExprId, constant: Constant) -> Value {
        let ty = self.cx.ty(expr);
        if constant.len() <= SPELLED_ZEROS {
            return self.constant_from(ty, &mut { constant });
        }
        if let Some(&known) = self.constants.get(&expr) {
            return known;
        }
        let is_zero = |value: &consts::Value| value.as_f64().to_bits() == 0;
        let value = if self.cx.constants[constant].iter().all(is_zero) {
            let ty = self.ty(ty);
            self.ir.null(ty)
        } else {
            self.constant_from(ty, &mut { constant })
        };
        self.constants.insert(expr, value);
        value
    }

    /// Takes one value of type `ty` off the front of `rest`.
    fn constant_from(&mut self, ty: TypeId, rest: &mut Constant) -> Value {
        let lowered = self.ty(ty);
        let parts: Values = match self.cx.types[ty] {
            Type::Scalar(scalar) => return self.next_scalar(scalar, rest),
            Type::Vector(scalar, size) => (0..size).map(|_| self.next_scalar(scalar, rest)).collect(),
            Type::LongVector { scalar, length } | Type::CooperativeVector { scalar, length } => {
                (0..length.value()).map(|_| self.next_scalar(scalar, rest)).collect()
            }
            Type::Reference(_) => {
                let address = self.next_scalar(Scalar::U64, rest);
                return self.ir.unary(Op::ConvertUToPtr, lowered, address);
            }
            _ => match self.parts(ty, Form::default()) {
                Some(parts) => parts.into_iter().map(|(part, _)| self.constant_from(part, rest)).collect(),
                None => {
                    *rest = rest.slice(self.cx.types.component_count(ty), usize::MAX);
                    let is_resource = self.ir.has(lowered, InstFlags::RESOURCE);
                    return if is_resource { self.ir.undefined(lowered) } else { self.ir.null(lowered) };
                }
            },
        };
        self.composite(lowered, &parts)
    }

    fn next_scalar(&mut self, scalar: Scalar, rest: &mut Constant) -> Value {
        let value = self.cx.constants[*rest].first().copied().unwrap_or(consts::Value::zero(scalar));
        *rest = rest.slice(1, usize::MAX);
        self.ir.scalar_constant(scalar, consts::to_bits(value, scalar))
    }

    /// A composite with one value for each part.
    pub(super) fn composite(&mut self, ty: Value, parts: &[Value]) -> Value {
        match parts {
            [] => self.ir.null(ty),
            [first, rest @ ..]
                if self.unit.requirements.replicated_composites
                    && !rest.is_empty()
                    && rest.iter().all(|part| part == first) =>
            {
                self.ir.replicate(ty, *first)
            }
            _ => self.ir.construct(ty, parts),
        }
    }

    /// A small whole number in every component of a numeric type.
    pub(super) fn number(&mut self, ty: Value, number: i64) -> Value {
        let scalar = self.ir.scalar_of(ty).unwrap_or(Scalar::I32);
        let bits = consts::to_bits(consts::convert(consts::Value::Int(number), scalar), scalar);
        let component = self.ir.scalar_constant(scalar, bits);
        self.ir.splat(ty, component)
    }

    /// An expression where SPIR-V takes only the id of a constant.
    pub(super) fn constant_operand(&mut self, expr: ExprId) -> Value {
        let value = self.value(expr);
        if self.ir.is_any_constant(value) {
            return value;
        }
        let message = "SPIR-V cannot compute this from specialization constants";
        self.cx.diagnostics.error(self.cx.exprs[expr].span, Code::NotExpressible, message);
        self.ir.uint(1)
    }

    /// What a `Storage::Const` variable stands for.
    pub(super) fn named_constant(&mut self, id: VariableId) -> Value {
        if let Some(known) = self.variables.get(id) {
            return known;
        }
        let variable = &self.cx.variables[id];
        let (name, ty, constant_id) = (variable.name, variable.ty, variable.qualifiers.layout().constant_id);
        let Some(initializer) = variable.initializer else { return self.undefined(ty) };
        let mut value = self.value(initializer);
        if let (Some(constant_id), Type::Scalar(scalar)) = (constant_id, self.cx.types[ty]) {
            let default = self.cx.default_value(initializer).and_then(|list| self.cx.constants[list].first().copied());
            value = self.spec_constant(scalar, default.map_or(0, |value| consts::to_bits(value, scalar)), constant_id);
        }
        if self.ir.is_any_constant(value) {
            self.variables.insert(id, value);
            if !self.ir.is_constant(value) {
                let first = self.ir.names.get(value).unwrap_or(name);
                self.ir.names.insert(value, first);
            }
        }
        value
    }

    pub(super) fn spec_constant(&mut self, scalar: Scalar, bits: u64, constant_id: u32) -> Value {
        let ty = Some(self.ir.scalar_type(scalar));
        let (op, words) = match (scalar, bits) {
            (Scalar::Bool, 0) => (Op::SpecConstantFalse, Default::default()),
            (Scalar::Bool, _) => (Op::SpecConstantTrue, Default::default()),
            _ => (Op::SpecConstant, Module::literal_words(scalar, bits)),
        };
        let value = self.ir.create(op.into(), ty, &words, InstFlags::GLOBAL);
        self.ir.decorate(value, Decoration::SpecId, &[constant_id]);
        value
    }
}
