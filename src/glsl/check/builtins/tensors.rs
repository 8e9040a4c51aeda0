//! Calls on tensors, and on the layouts and views through which cooperative matrices address them.

use spirv::{Op, TensorOperands};

use super::Call;
use crate::builtins::{Check, Recipe};
use crate::diag::Code;
use crate::glsl::check::Checker;
use crate::glsl::check::decl::MOST_TENSOR_DIMENSIONS;
use crate::hir::ExprId;
use crate::target::Extension;
use crate::types::{ArrayLength, Extent, Type, TypeId, TypeOperand};

impl Checker<'_> {
    fn type_operand(&self, expr: ExprId, index: usize) -> Option<TypeOperand> {
        let Type::Spirv(id) = self.cx.type_of(expr) else { return None };
        self.cx.types[id].operands.get(index).copied()
    }

    fn type_number(&self, expr: ExprId, index: usize) -> Option<u32> {
        if let TypeOperand::Number(Extent::Fixed(number)) = self.type_operand(expr, index)? {
            Some(number)
        } else {
            None
        }
    }

    pub(super) fn check_decoders(&mut self, call: Call) -> Option<()> {
        let scalar = self.cx.scalar_of(call.arguments[0])?;
        let dimensions = self.type_number(call.arguments[3], 0)?;
        let coordinate = self.cx.types.array(TypeId::U32, ArrayLength::fixed(dimensions));
        let decoders: Vec<_> = call.arguments.iter().filter(|&&it| self.cx.ty(it) == TypeId::VOID).collect();
        for (index, &decoder) in decoders.into_iter().enumerate() {
            let (result, parameters) = self.callback(call, decoder)?;
            let takes = matches!(parameters[..], [block, a, b]
                if matches!(self.cx.types[block], Type::Reference(_)) && a == coordinate && b == coordinate);
            let rule = format_args!("needs a function that takes a buffer reference and two `uint[{dimensions}]`");
            self.require_argument(call, takes, rule);
            if index == 0 {
                let returns = self.cx.types[result] == Type::Scalar(scalar);
                self.require_argument(call, returns, "needs a function that returns a component of the matrix");
                continue;
            }
            let extension = Extension::GL_NV_cooperative_matrix_decode_vector;
            self.require_extension(call.span, "a function that decodes a vector", &[extension]);
            let is_vector = self.cx.types.scalar_of(result) == Some(scalar)
                && matches!(self.cx.types.component_count(result), 2 | 4 | 8);
            self.require_argument(call, is_vector, "needs a second function that returns 2, 4 or 8 components");
        }
        Some(())
    }

    pub(super) fn check_per_dimension(&mut self, call: Call) -> Option<()> {
        let each = if call.function.opcode(None) == Op::TensorLayoutSliceNV as u32 { 2 } else { 1 };
        let wanted = self.type_number(call.arguments[0], 0)? as usize * each;
        self.require_argument(
            call,
            call.arguments.len() == 1 + wanted,
            format_args!("needs {wanted} numbers for this tensor"),
        );
        Some(())
    }

    /// The tensor layout or view whose parameters are the call's arguments.
    pub(super) fn created_type(&mut self, call: Call) -> TypeId {
        let Some(dimensions) = self
            .cx
            .constant_integer(call.arguments[0])
            .filter(|count| (1..=MOST_TENSOR_DIMENSIONS.into()).contains(count))
        else {
            self.bad_call(call, Code::BadArgument, format_args!("takes from 1 to {MOST_TENSOR_DIMENSIONS} dimensions"));
            return TypeId::ERROR;
        };
        let is_view = call.function.check() == Check::CreateTensorView;
        let mut operands = vec![TypeOperand::Number(Extent::Fixed(dimensions as u32))];
        if is_view {
            operands.push(TypeOperand::Bool(false));
            operands.extend((0..dimensions as u32).map(|axis| TypeOperand::Number(Extent::Fixed(axis))));
        } else {
            operands.push(TypeOperand::Number(Extent::Fixed(0)));
        }
        self.require_argument(call, call.arguments.len() <= operands.len(), "takes one axis for each dimension");
        for (operand, &argument) in operands.iter_mut().zip(call.arguments) {
            let Some(value) = self.cx.default_value(argument) else { continue };
            *operand = match operand {
                TypeOperand::Bool(_) if self.cx.is_specialized(argument) => {
                    TypeOperand::Constant(self.canonical(argument))
                }
                TypeOperand::Bool(_) => TypeOperand::Bool(self.cx.constants[value][0].as_bool()),
                _ => TypeOperand::Number(self.extent_of(argument, self.cx.constants[value][0].as_u64() as u32)),
            };
        }
        let opcode = if is_view { Op::TypeTensorViewNV } else { Op::TypeTensorLayoutNV };
        self.addressing_type(opcode, operands, call.span)
    }

    pub(super) fn check_tensor_access(&mut self, call: Call) -> Option<()> {
        let &[tensor, coordinates, data, ref rest @ ..] = call.arguments else { return None };
        let TypeOperand::Type(element) = self.type_operand(tensor, 0)? else { return None };
        let rank = self.type_number(tensor, 1)?;
        let has_rank = self.array_shape(coordinates)?.1 == Some(rank);
        self.require_argument(call, has_rank, format_args!("needs {rank} coordinates for this tensor"));
        let holds_elements = self.cx.ty(data) == element
            || matches!(self.cx.type_of(data), Type::Array { element: own, .. } if own == element);
        self.require_argument(call, holds_elements, "needs one of the tensor's elements, or an array of them");
        let (&operands, further) = rest.split_first()?;
        let operands = TensorOperands::from_bits_retain(self.cx.constant_integer(operands)? as u32);
        let known = TensorOperands::NONTEMPORAL_ARM | TensorOperands::OUT_OF_BOUNDS_VALUE_ARM;
        self.require_argument(call, known.contains(operands), "takes only the `gl_TensorOperands` flags");
        if operands.contains(TensorOperands::OUT_OF_BOUNDS_VALUE_ARM) {
            self.require_argument(call, call.function.recipe() == Recipe::TensorRead, "takes no out-of-bounds value");
            let fits =
                matches!(*further, [value] if self.cx.ty(value) == element && self.cx.is_constant_expression(value));
            self.require_argument(call, fits, "needs a constant of the element type as the out-of-bounds value");
        }
        Some(())
    }

    pub(super) fn check_tensor_size(&mut self, call: Call) -> Option<()> {
        let (rank, axis) = (self.type_number(call.arguments[0], 1)?, self.cx.constant_integer(call.arguments[1])?);
        self.require_argument(call, axis < rank.into(), format_args!("is given axis {axis}, but the rank is {rank}"));
        Some(())
    }
}
