//! The step that every constructor of nodes ends with: a constant, a specialization expression, or neither.

use smallvec::SmallVec;

use crate::base::limits;
use crate::consts::{self, Argument, Constant, Value};
use crate::diag::Code;
use crate::hir::{Context, Expr, ExprFlags, ExprId, ExprKind, Opcode};
use crate::source::Span;
use crate::types::{Extent, Precision, Scalar, Type, TypeId};

/// Computes a node's value from the values of its operands.
pub(super) type Evaluate<'a> = &'a dyn Fn(&mut Context, &[Constant]) -> Option<Constant>;

/// Adds `expr`, or the constant that it comes to. `specializable` says that `OpSpecConstantOp` can compute it.
#[inline]
pub(super) fn finish(cx: &mut Context, mut expr: Expr, specializable: bool, evaluate: Evaluate) -> ExprId {
    let (mut inherited, mut height, mut constant) = (ExprFlags::empty(), 0, true);
    cx.each_operand(expr.kind, |operand| {
        let operand = &cx.exprs[operand];
        inherited |= operand.flags;
        height = height.max(operand.height + 1);
        constant &= matches!(operand.kind, ExprKind::Constant(_)) || operand.flags.contains(ExprFlags::SPECIALIZED);
    });
    expr.flags |= inherited & (ExprFlags::POISONED | ExprFlags::NONUNIFORM);
    if constant {
        return finish_constant(cx, expr, specializable, inherited.contains(ExprFlags::SPECIALIZED), evaluate);
    }
    cx.add_measured(Expr { height, ..expr })
}

/// For a node whose operands are all constants, some of them perhaps `specialized`.
fn finish_constant(
    cx: &mut Context,
    mut expr: Expr,
    specializable: bool,
    specialized: bool,
    evaluate: Evaluate,
) -> ExprId {
    let (mut values, mut known) = (SmallVec::<[Constant; 4]>::new(), true);
    cx.each_operand(expr.kind, |operand| match cx.default_value(operand) {
        Some(value) => values.push(value),
        None => known = false,
    });
    let value = if known && (specializable || !specialized) { evaluate(cx, &values) } else { None };
    if let (Some(value), false) = (value, specialized) {
        expr.flags.remove(ExprFlags::NONUNIFORM);
        return cx.exprs.push(Expr { kind: ExprKind::Constant(value), ..expr });
    }
    // Constants that do not fold, as those of a type with a specialized size, can still be built before run time.
    expr.flags.set(ExprFlags::SPECIALIZED, specializable);
    let id = cx.add_expr(expr);
    if let Some(value) = value {
        cx.defaults.insert(id, value);
    }
    id
}

/// Whether `count` more scalars fit in the pool. If not, the first time, that is reported.
pub(super) fn has_room(cx: &mut Context, count: usize, span: Span) -> bool {
    let message = if count > limits::CONSTANT_COMPONENTS {
        format!("this constant is larger than the limit of {} components", limits::CONSTANT_COMPONENTS)
    } else if cx.constants.total() + count > limits::CONSTANT_POOL {
        format!("the shader's constants together pass the limit of {} components", limits::CONSTANT_POOL)
    } else {
        return true;
    };
    if cx.diagnostics.error_count() == 0 {
        cx.diagnostics.error(span, Code::Limit, message).help("keep large tables in a buffer");
    }
    false
}

/// The scalars of a result, on their way to the pool.
pub(super) type Values = SmallVec<[Value; 4]>;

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
