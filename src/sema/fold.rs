//! The step that every constructor of nodes ends with: a constant, a specialization expression, or neither.

use smallvec::SmallVec;

use crate::base::limits;
use crate::consts::{self, Argument, Constant, Value};
use crate::diag::Code;
use crate::hir::{Context, Expr, ExprFlags, ExprId, ExprKind, Opcode};
use crate::source::Span;
use crate::types::{Extent, Precision, Scalar, Type, TypeId};

/// Adds `expr`, or the constant that `evaluate` computes from the values of its operands. `specializable` says that
/// `OpSpecConstantOp` can compute it.
#[inline]
pub(super) fn finish<const N: usize>(
    cx: &mut Context,
    mut expr: Expr,
    operands: [ExprId; N],
    specializable: bool,
    evaluate: impl FnOnce(&mut Context, &[Constant]) -> Option<Constant>,
) -> ExprId {
    if !inherit(cx, &mut expr, &operands) {
        return cx.add_measured(expr);
    }
    finish_constant(cx, expr, &operands, specializable, evaluate)
}

/// Gives a node the height and flags that follow from its operands, and tells whether they are all constant expressions.
#[inline]
pub(super) fn inherit(cx: &Context, expr: &mut Expr, operands: &[ExprId]) -> bool {
    let mut constant = true;
    for &operand in operands {
        let operand = &cx.exprs[operand];
        expr.flags |= operand.flags & (ExprFlags::POISONED | ExprFlags::NONUNIFORM);
        expr.height = expr.height.max(operand.height + 1);
        constant &= matches!(operand.kind, ExprKind::Constant(_)) || operand.flags.contains(ExprFlags::SPECIALIZED);
    }
    constant
}

/// For a node whose operands are all constants, some of them perhaps specialized.
pub(super) fn finish_constant(
    cx: &mut Context,
    mut expr: Expr,
    operands: &[ExprId],
    specializable: bool,
    evaluate: impl FnOnce(&mut Context, &[Constant]) -> Option<Constant>,
) -> ExprId {
    let (mut values, mut specialized) = (SmallVec::<[Constant; 4]>::new(), false);
    for &operand in operands {
        specialized |= cx.is_specialized(operand);
        if let Some(value) = cx.default_value(operand) {
            values.push(value);
        }
    }
    let known = values.len() == operands.len();
    let value = if known && (specializable || !specialized) { evaluate(cx, &values) } else { None };
    if let (Some(value), false) = (value, specialized) {
        expr.flags.remove(ExprFlags::NONUNIFORM);
        return cx.exprs.push(Expr { kind: ExprKind::Constant(value), height: 0, ..expr });
    }
    // Constants that do not fold, as those of a type with a specialized size, can still be built before run time.
    expr.flags.set(ExprFlags::SPECIALIZED, specializable);
    let id = cx.add_measured(expr);
    if let Some(value) = value {
        cx.defaults.insert(id, value);
    }
    id
}

/// Whether `count` more scalars fit in the pool. If not, the first time, that is reported.
#[inline]
pub(super) fn has_room(cx: &mut Context, count: usize, span: Span) -> bool {
    let fits = count <= limits::CONSTANT_COMPONENTS && cx.constants.total() + count <= limits::CONSTANT_POOL;
    if !fits {
        report_no_room(cx, count, span);
    }
    fits
}

#[cold]
fn report_no_room(cx: &mut Context, count: usize, span: Span) {
    let message = if count > limits::CONSTANT_COMPONENTS {
        format!("this constant is larger than the limit of {} components", limits::CONSTANT_COMPONENTS)
    } else {
        format!("the shader's constants together pass the limit of {} components", limits::CONSTANT_POOL)
    };
    if cx.diagnostics.error_count() == 0 {
        cx.diagnostics.error(span, Code::Limit, message).help("keep large tables in a buffer");
    }
}

/// Stores the scalar that `compute` gives for each position, unless it fails for one.
#[inline]
pub(super) fn store_each(
    cx: &mut Context,
    count: usize,
    span: Span,
    compute: impl Fn(&Context, usize) -> Option<Value>,
) -> Option<Constant> {
    let mut result = has_room(cx, count, span).then(|| cx.constants.add([]))?;
    for at in 0..count {
        let value = compute(cx, at)?;
        cx.constants.lengthen(&mut result, value);
    }
    Some(result)
}

pub(super) fn store(cx: &mut Context, values: &[Value], span: Span) -> Option<Constant> {
    has_room(cx, values.len(), span).then(|| cx.constants.add_slice(values))
}

/// Whether a flat list of scalars can hold a value of this type, whatever is specialized.
pub fn has_flat_values(cx: &Context, ty: TypeId) -> bool {
    let is_flat = |ty| match ty {
        Type::Scalar(_) | Type::Vector(..) | Type::Matrix { .. } | Type::Struct(_) => true,
        Type::Array { length, .. } => {
            !matches!(length, crate::types::ArrayLength::Sized(Extent::Specialized { .. }))
                && cx.types.length(length).is_some()
        }
        Type::LongVector { length, .. } => matches!(length, Extent::Fixed(_)),
        _ => false,
    };
    matches!(cx.types[ty], Type::Scalar(_) | Type::Vector(..)) || !cx.types.contains(ty, &|ty| !is_flat(ty))
}

/// The highest precision among `operands`, if a `ty` has one.
#[inline]
pub(super) fn highest_precision(cx: &Context, ty: TypeId, operands: &[ExprId]) -> Precision {
    match cx.types.scalar_of(cx.types.innermost(ty)) {
        Some(Scalar::I32 | Scalar::U32 | Scalar::F32) => {
            operands.iter().map(|&operand| cx.exprs[operand].precision).max().unwrap_or_default()
        }
        _ => Precision::None,
    }
}

/// The constant that an instruction gives, if its arguments are constants and it is one that can be folded.
pub fn fold_operation(
    cx: &mut Context,
    opcode: Opcode,
    arguments: &[ExprId],
    ty: TypeId,
    span: Span,
) -> Option<ExprId> {
    if !arguments.iter().all(|&id| cx.constant(id).is_some()) {
        return None;
    }
    let argument = |&id: &ExprId| Some(Argument { scalar: cx.scalar_of(id)?, values: cx.constant_values(id)? });
    let inputs = arguments.iter().map(argument).collect::<Option<SmallVec<[_; 4]>>>()?;
    let result = cx.types.scalar_of(ty)?;
    let values = match opcode {
        Opcode::Glsl(number) => consts::glsl_function(spirv::GlslStd450Op::from_u32(number)?, &inputs, result)?,
        Opcode::Core(number) => match (spirv::Op::from_u32(number)?, cx.types[ty], inputs.as_slice()) {
            (spirv::Op::Transpose, Type::Matrix { columns, .. }, [matrix]) => {
                let columns = usize::from(columns);
                (0..columns).flat_map(|row| matrix.values.iter().skip(row).step_by(columns).copied()).collect()
            }
            (op, ..) => consts::core_operation(op, &inputs, result)?,
        },
        Opcode::Extended { .. } => return None,
    };
    drop(inputs);
    if values.len() != cx.types.component_count(ty) {
        return None;
    }
    let mut expr = Expr::new(ExprKind::Constant(store(cx, &values, span)?), ty, span);
    expr.precision = highest_precision(cx, ty, arguments);
    expr.flags.set(ExprFlags::POISONED, arguments.iter().any(|&argument| cx.is_poisoned(argument)));
    Some(cx.exprs.push(expr))
}
