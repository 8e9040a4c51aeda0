//! Calls whose parameters stand for many types: cooperative matrices and vectors, and array conversions.

use spirv::{ComponentType, CooperativeMatrixOperands, CooperativeMatrixReduce, CooperativeMatrixUse};

use super::tensors::{check_decoders, check_per_dimension, check_tensor_access, check_tensor_size};
use super::{Call, bad_call, require_argument};
use crate::builtins::{Check, Recipe};
use crate::diag::Code;
use crate::glsl::check::env::Env;
use crate::hir::{Context, ExprId, ExprKind};
use crate::target::Extension::{GL_EXT_cooperative_matrix_maintenance1, GL_NV_cooperative_matrix2};
use crate::types::{ArrayLength, Extent, Flags, Scalar, Storage, Type, TypeId};

const A: Extent = Extent::Fixed(CooperativeMatrixUse::MatrixAKHR as u32);
const B: Extent = Extent::Fixed(CooperativeMatrixUse::MatrixBKHR as u32);
const ACCUMULATOR: Extent = Extent::Fixed(CooperativeMatrixUse::MatrixAccumulatorKHR as u32);

#[derive(Clone, Copy)]
struct Matrix {
    scalar: Scalar,
    scope: Extent,
    rows: Extent,
    columns: Extent,
    usage: Option<Extent>,
}

impl Matrix {
    /// SPIR-V must know the use before specialization. NVIDIA's first matrices have none.
    fn is_used_as(self, usage: Extent) -> bool {
        self.usage.is_none_or(|own| own == usage)
    }
}

/// Whether two numbers are equal, or may be once they are specialized.
fn may_equal(a: Extent, b: Extent) -> bool {
    !matches!((a, b), (Extent::Fixed(a), Extent::Fixed(b)) if a != b)
}

pub fn check_cooperative_call(env: &mut Env, call: Call) {
    match call.function.check() {
        Check::MatrixMulAdd => check_matrix_product(env, call),
        Check::MatrixTranspose => check_transpose(env, call),
        Check::MatrixReduce => check_reduce(env, call),
        Check::PerElement => check_per_element(env, call),
        Check::TensorAddressing => check_decoders(env, call),
        Check::PerDimension => check_per_dimension(env, call),
        Check::ArrayBitcast | Check::SubArray => check_array_conversion(env, call),
        Check::MatrixArray => check_matrix_array(env, call),
        Check::VectorProduct => check_vector_product(env, call),
        Check::OuterProduct => require_same_scalar(env, call),
        Check::TensorAccess => check_tensor_access(env, call),
        Check::TensorSize => check_tensor_size(env, call),
        Check::SaturatedConvert => check_saturated_conversion(env, call),
        _ => None,
    };
}

fn matrix_of(cx: &Context, expr: ExprId) -> Option<Matrix> {
    let Type::CooperativeMatrix { scalar, scope, rows, columns, usage } = cx.type_of(expr) else {
        return None;
    };
    Some(Matrix { scalar, scope, rows, columns, usage })
}

fn check_vector_product(env: &mut Env, call: Call) -> Option<()> {
    let fits = matches!(env.cx.scalar_of(call.arguments[0])?, Scalar::I32 | Scalar::U32 | Scalar::F16 | Scalar::F32);
    require_argument(env, call, fits, "needs a result of 32-bit integers, or of 16 or 32-bit floats");
    let &[result, input, interpretation, .., rows, columns, _, _, _] = call.arguments else { return None };
    let has_length = |vector, length| match (env.cx.type_of(vector), env.cx.constant_integer(length)) {
        (Type::CooperativeVector { length: own, .. } | Type::LongVector { length: own, .. }, Some(length)) => {
            may_equal(own, Extent::Fixed(length as u32))
        }
        (Type::Vector(_, own), Some(length)) => i64::from(own) == length,
        _ => true,
    };
    let first_packed = ComponentType::SignedInt8PackedNV as i64;
    let may_be_packed =
        env.cx.constant_integer(interpretation).is_none_or(|it| (first_packed..=first_packed + 1).contains(&it));
    let fits = has_length(result, rows) && (may_be_packed || has_length(input, columns));
    require_argument(env, call, fits, "multiplies an M×K matrix by K components, and gives M");
    Some(())
}

fn require_same_scalar(env: &mut Env, call: Call) -> Option<()> {
    let same = env.cx.scalar_of(call.arguments[0])? == env.cx.scalar_of(call.arguments[1])?;
    require_argument(env, call, same, "needs the same component type in its first two arguments");
    Some(())
}

fn constant_id(cx: &Context, extent: Extent) -> Option<u32> {
    let Extent::Specialized { expr, .. } = extent else { return None };
    let ExprKind::Variable(variable) = cx.exprs[expr].kind else { return None };
    cx.variables[variable].qualifiers.layout().constant_id
}

fn check_matrix_product(env: &mut Env, call: Call) -> Option<()> {
    let [a, b, c] = [0, 1, 2].map(|at| matrix_of(env.cx, call.arguments[at]));
    let (a, b, c) = (a?, b?, c?);
    // Two specialization constants are set apart, so sizes that must agree have to be the same one.
    let id = |extent| constant_id(env.cx, extent);
    let fits = |(x, y)| may_equal(x, y) && id(x).zip(id(y)).is_none_or(|(x, y)| x == y);
    let sizes = [(a.columns, b.rows), (a.rows, c.rows), (b.columns, c.columns)];
    require_argument(env, call, sizes.into_iter().all(fits), "multiplies an M×K by a K×N matrix and adds an M×N one");
    require_argument(env, call, may_equal(a.scope, b.scope) && may_equal(a.scope, c.scope), "needs one scope");
    let uses = a.is_used_as(A) && b.is_used_as(B) && c.is_used_as(ACCUMULATOR);
    require_argument(env, call, uses, "takes an A matrix, a B matrix and an accumulator, in that order");
    let operands = env.cx.constant_integer(*call.arguments.get(3)?)?;
    let known = CooperativeMatrixOperands::from_bits(operands as u32).is_some();
    require_argument(env, call, known, "takes only the `gl_MatrixOperands` flags");
    Some(())
}

/// Whether a constructor may give a matrix this other use.
pub fn may_change_use(env: &Env, from: Option<Extent>, to: Option<Extent>) -> bool {
    let maintenance = env.has(GL_EXT_cooperative_matrix_maintenance1);
    match from.zip(to) {
        Some((ACCUMULATOR, A | B)) => maintenance || env.has(GL_NV_cooperative_matrix2),
        Some((A | B, ACCUMULATOR)) => maintenance,
        _ => false,
    }
}

fn check_transpose(env: &mut Env, call: Call) -> Option<()> {
    let (result, source) = (matrix_of(env.cx, call.arguments[0])?, matrix_of(env.cx, call.arguments[1])?);
    let fits = may_equal(result.rows, source.columns) && may_equal(result.columns, source.rows);
    require_argument(env, call, fits, "needs a result with the rows and columns swapped");
    require_argument(env, call, may_equal(result.scope, source.scope), "needs one scope");
    let may_give_a = call.function.recipe() == Recipe::MatrixTranspose;
    let uses = source.is_used_as(ACCUMULATOR) && (result.is_used_as(B) || may_give_a && result.is_used_as(A));
    let gives = if may_give_a { "an A or a B" } else { "a B" };
    require_argument(env, call, uses, format_args!("turns an accumulator into {gives} matrix"));
    Some(())
}

/// The result and parameter types of a function that is passed by name. The parameters must be `const in`.
pub fn callback(env: &mut Env, call: Call, argument: ExprId) -> Option<(TypeId, Vec<TypeId>)> {
    let function = match env.cx.exprs[argument].kind {
        ExprKind::Call { function, arguments } if arguments.is_empty() => &env.cx.functions[function],
        _ => {
            bad_call(env, call, Code::BadArgument, "needs the name of a function");
            return None;
        }
    };
    let parameters = function.parameters.iter().map(|&parameter| &env.cx.variables[parameter]);
    let by_value = parameters
        .clone()
        .all(|it| it.qualifiers.storage == Storage::ParamIn && it.qualifiers.flags.contains(Flags::CONST));
    let signature = (function.result, parameters.map(|parameter| parameter.ty).collect());
    require_argument(env, call, by_value, "needs a function whose parameters are all `const in`");
    Some(signature)
}

fn check_reduce(env: &mut Env, call: Call) -> Option<()> {
    require_same_scalar(env, call);
    let component = env.cx.types.element(env.cx.ty(call.arguments[1]))?;
    let fits = callback(env, call, call.arguments[3])? == (component, vec![component; 2]);
    require_argument(env, call, fits, "needs a function that combines two components into one");
    let (result, source) = (matrix_of(env.cx, call.arguments[0])?, matrix_of(env.cx, call.arguments[1])?);
    let are_accumulators = result.is_used_as(ACCUMULATOR) && source.is_used_as(ACCUMULATOR);
    require_argument(env, call, are_accumulators, "works on accumulators");
    require_argument(env, call, may_equal(result.scope, source.scope), "needs one scope");
    let is_half = |half, whole| match half {
        Extent::Fixed(half) => may_equal(Extent::Fixed(half.saturating_mul(2)), whole),
        Extent::Specialized { .. } => true,
    };
    let (fits, rule) =
        match CooperativeMatrixReduce::from_bits_retain(env.cx.constant_integer(call.arguments[2])? as u32) {
            CooperativeMatrixReduce::ROW => (may_equal(result.rows, source.rows), "needs a result with as many rows"),
            CooperativeMatrixReduce::COLUMN => {
                (may_equal(result.columns, source.columns), "needs a result with as many columns")
            }
            CooperativeMatrixReduce::_2X2 => (
                is_half(result.rows, source.rows) && is_half(result.columns, source.columns),
                "needs a result with half the rows and half the columns",
            ),
            mask => (
                mask == CooperativeMatrixReduce::ROW | CooperativeMatrixReduce::COLUMN,
                "reduces rows, columns, both, or 2×2 squares",
            ),
        };
    require_argument(env, call, fits, rule);
    Some(())
}

fn check_per_element(env: &mut Env, call: Call) -> Option<()> {
    let ty = env.cx.ty(call.arguments[0]);
    let same = call.arguments.iter().all(|&it| matrix_of(env.cx, it).is_none() || env.cx.ty(it) == ty);
    require_argument(env, call, same, "needs matrices of one type");
    let component = env.cx.types.element(env.cx.ty(call.arguments[1]))?;
    let mut wanted = vec![TypeId::U32, TypeId::U32, component];
    for &further in &call.arguments[3..] {
        let ty = env.cx.ty(further);
        wanted.push(matrix_of(env.cx, further).map_or(ty, |matrix| env.cx.types.scalar(matrix.scalar)));
    }
    let fits = callback(env, call, call.arguments[2])? == (component, wanted);
    let rule = "needs a function that takes the row, the column, a component and each further argument, and returns a component";
    require_argument(env, call, fits, rule);
    Some(())
}

/// An array's scalar, and its length where that is fixed.
pub fn array_shape(cx: &Context, expr: ExprId) -> Option<(Scalar, Option<u32>)> {
    let Type::Array { element, length } = cx.type_of(expr) else { return None };
    let Type::Scalar(scalar) = cx.types[element] else { return None };
    let is_specialized = matches!(length, ArrayLength::Sized(Extent::Specialized { .. }));
    Some((scalar, cx.types.length(length).filter(|_| !is_specialized)))
}

fn check_array_conversion(env: &mut Env, call: Call) -> Option<()> {
    let shapes = array_shape(env.cx, call.arguments[0]).zip(array_shape(env.cx, *call.arguments.last()?));
    require_argument(env, call, shapes.is_some(), "needs arrays of scalars");
    let ((from, from_length), (to, to_length)) = shapes?;
    let fits = [from, to].iter().all(|it| matches!(it, Scalar::I32 | Scalar::U32 | Scalar::F32 | Scalar::F16));
    require_argument(env, call, fits, "needs arrays of `int`, `uint`, `float` or `float16_t`");
    let [from_bits, to_bits] =
        [(from, from_length?), (to, to_length?)].map(|(it, n)| i64::from(it.bits()) * i64::from(n));
    if call.function.check() == Check::ArrayBitcast {
        require_argument(env, call, from_bits == to_bits, "needs arrays of the same size in bytes");
    } else {
        let skipped = env.cx.constant_integer(call.arguments[1]).unwrap_or(0) * i64::from(from.bits());
        require_argument(
            env,
            call,
            from == to && skipped + to_bits <= from_bits,
            "needs a result that is a part of the source",
        );
    }
    Some(())
}

/// Each invocation's array is a row of the matrix, or a column of a B matrix, perhaps packed into `uint`s.
fn check_matrix_array(env: &mut Env, call: Call) -> Option<()> {
    let matrix = call.arguments.iter().find_map(|&argument| matrix_of(env.cx, argument))?;
    let shape = call.arguments.iter().find_map(|&argument| array_shape(env.cx, argument));
    let fits = shape.is_some_and(|(scalar, _)| scalar == matrix.scalar || scalar == Scalar::U32);
    require_argument(env, call, fits, "needs an array of the matrix's components, or of `uint`");
    let (scalar, length) = shape.filter(|_| fits)?;
    let Extent::Fixed(count) = (if matrix.usage == Some(B) { matrix.rows } else { matrix.columns }) else {
        return None;
    };
    let wanted = u64::from(count) * u64::from(matrix.scalar.bits()) / u64::from(scalar.bits());
    require_argument(env, call, u64::from(length?) == wanted, format_args!("needs an array of {wanted} elements"));
    Some(())
}

fn check_saturated_conversion(env: &mut Env, call: Call) -> Option<()> {
    let [result, source] = [0, 1].map(|at| env.cx.ty(call.arguments[at]));
    let to = env.cx.types.scalar_of(result).filter(|it| matches!(it, Scalar::FloatE5M2 | Scalar::FloatE4M3));
    require_argument(env, call, to.is_some(), "converts to an 8-bit float");
    let fits = match matrix_of(env.cx, call.arguments[0]).zip(matrix_of(env.cx, call.arguments[1])) {
        Some((to, from)) => {
            let extents = [(from.scope, to.scope), (from.rows, to.rows), (from.columns, to.columns)];
            from.scalar != to.scalar
                && extents.into_iter().all(|(from, to)| may_equal(from, to))
                && (from.usage == to.usage || may_change_use(env, from.usage, to.usage))
        }
        None => source != result && env.cx.types.with_scalar(source, to?) == result,
    };
    require_argument(env, call, fits, "needs a source of the same shape and another component type");
    Some(())
}
