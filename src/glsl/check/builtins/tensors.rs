//! Calls on tensors, and on the layouts and views through which cooperative matrices address them.

use spirv::{Op, TensorOperands};

use super::cooperative::{array_shape, callback};
use super::{Call, bad_call, require_argument};
use crate::builtins::{Check, Recipe};
use crate::diag::Code;
use crate::glsl::check::decl::generics::{MOST_TENSOR_DIMENSIONS, addressing_type};
use crate::glsl::check::env::Env;
use crate::glsl::check::state::extents::Extents;
use crate::hir::{Context, ExprId};
use crate::target::Extension;
use crate::types::{ArrayLength, Extent, Type, TypeId, TypeOperand};

fn type_operand(cx: &Context, expr: ExprId, index: usize) -> Option<TypeOperand> {
    let Type::Spirv(id) = cx.type_of(expr) else { return None };
    cx.types[id].operands.get(index).copied()
}

fn type_number(cx: &Context, expr: ExprId, index: usize) -> Option<u32> {
    if let TypeOperand::Number(Extent::Fixed(number)) = type_operand(cx, expr, index)? { Some(number) } else { None }
}

pub fn check_decoders(env: &mut Env, call: Call) -> Option<()> {
    let scalar = env.cx.scalar_of(call.arguments[0])?;
    let dimensions = type_number(env.cx, call.arguments[3], 0)?;
    let coordinate = env.cx.types.array(TypeId::U32, ArrayLength::fixed(dimensions));
    let decoders: Vec<_> = call.arguments.iter().filter(|&&it| env.cx.ty(it) == TypeId::VOID).collect();
    for (index, &decoder) in decoders.into_iter().enumerate() {
        let (result, parameters) = callback(env, call, decoder)?;
        let takes = matches!(parameters[..], [block, a, b]
                if matches!(env.cx.types[block], Type::Reference(_)) && a == coordinate && b == coordinate);
        let rule = format_args!("needs a function that takes a buffer reference and two `uint[{dimensions}]`");
        require_argument(env, call, takes, rule);
        if index == 0 {
            let returns = env.cx.types[result] == Type::Scalar(scalar);
            require_argument(env, call, returns, "needs a function that returns a component of the matrix");
            continue;
        }
        let extension = Extension::GL_NV_cooperative_matrix_decode_vector;
        env.require_extension(call.span, "a function that decodes a vector", &[extension]);
        let is_vector =
            env.cx.types.scalar_of(result) == Some(scalar) && matches!(env.cx.types.component_count(result), 2 | 4 | 8);
        require_argument(env, call, is_vector, "needs a second function that returns 2, 4 or 8 components");
    }
    Some(())
}

pub fn check_per_dimension(env: &mut Env, call: Call) -> Option<()> {
    let each = if call.function.opcode(None) == Op::TensorLayoutSliceNV as u32 { 2 } else { 1 };
    let wanted = type_number(env.cx, call.arguments[0], 0)? as usize * each;
    require_argument(
        env,
        call,
        call.arguments.len() == 1 + wanted,
        format_args!("needs {wanted} numbers for this tensor"),
    );
    Some(())
}

/// The tensor layout or view whose parameters are the call's arguments.
pub fn created_type(env: &mut Env, extents: &mut Extents, call: Call) -> TypeId {
    let Some(dimensions) =
        env.cx.constant_integer(call.arguments[0]).filter(|count| (1..=MOST_TENSOR_DIMENSIONS.into()).contains(count))
    else {
        bad_call(env, call, Code::BadArgument, format_args!("takes from 1 to {MOST_TENSOR_DIMENSIONS} dimensions"));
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
    require_argument(env, call, call.arguments.len() <= operands.len(), "takes one axis for each dimension");
    for (operand, &argument) in operands.iter_mut().zip(call.arguments) {
        let Some(value) = env.cx.default_value(argument) else { continue };
        *operand = match operand {
            TypeOperand::Bool(_) if env.cx.is_specialized(argument) => {
                TypeOperand::Constant(extents.canonical(env.cx, argument))
            }
            TypeOperand::Bool(_) => TypeOperand::Bool(env.cx.constants[value][0].as_bool()),
            _ => TypeOperand::Number(extents.extent_of(env.cx, argument, env.cx.constants[value][0].as_u64() as u32)),
        };
    }
    let opcode = if is_view { Op::TypeTensorViewNV } else { Op::TypeTensorLayoutNV };
    addressing_type(env, opcode, operands, call.span)
}

pub fn check_tensor_access(env: &mut Env, call: Call) -> Option<()> {
    let &[tensor, coordinates, data, ref rest @ ..] = call.arguments else { return None };
    let TypeOperand::Type(element) = type_operand(env.cx, tensor, 0)? else { return None };
    let rank = type_number(env.cx, tensor, 1)?;
    let has_rank = array_shape(env.cx, coordinates)?.1 == Some(rank);
    require_argument(env, call, has_rank, format_args!("needs {rank} coordinates for this tensor"));
    let holds_elements = env.cx.ty(data) == element
        || matches!(env.cx.type_of(data), Type::Array { element: own, .. } if own == element);
    require_argument(env, call, holds_elements, "needs one of the tensor's elements, or an array of them");
    let (&operands, further) = rest.split_first()?;
    let operands = TensorOperands::from_bits_retain(env.cx.constant_integer(operands)? as u32);
    let known = TensorOperands::NONTEMPORAL_ARM | TensorOperands::OUT_OF_BOUNDS_VALUE_ARM;
    require_argument(env, call, known.contains(operands), "takes only the `gl_TensorOperands` flags");
    if operands.contains(TensorOperands::OUT_OF_BOUNDS_VALUE_ARM) {
        require_argument(env, call, call.function.recipe() == Recipe::TensorRead, "takes no out-of-bounds value");
        let fits = matches!(*further, [value] if env.cx.ty(value) == element && env.cx.is_constant_expression(value));
        require_argument(env, call, fits, "needs a constant of the element type as the out-of-bounds value");
    }
    Some(())
}

pub fn check_tensor_size(env: &mut Env, call: Call) -> Option<()> {
    let (rank, axis) = (type_number(env.cx, call.arguments[0], 1)?, env.cx.constant_integer(call.arguments[1])?);
    require_argument(env, call, axis < rank.into(), format_args!("is given axis {axis}, but the rank is {rank}"));
    Some(())
}
