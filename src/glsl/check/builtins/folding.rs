//! Calls of built-in functions whose arguments are constants.
//!
//! In a function's body, only the calls that the tables mark `fold` become constants at once, as in glslang's tree.
//! The others wait until [`fold_calls_in`] is told that a constant is required.

use smallvec::SmallVec;
use spirv::{GlslStd450Op, Op};

use crate::builtins::{FunctionId, Operand, Recipe, Words};
use crate::consts::{self, Argument, Value};
use crate::hir::{Context, Expr, ExprId, ExprKind, Opcode};
use crate::sema;
use crate::source::Span;
use crate::types::TypeId;

type Arguments = SmallVec<[ExprId; 4]>;

/// The constant that a call gives, if its arguments are constants and it depends on nothing else.
pub fn fold_call(
    cx: &mut Context,
    function: FunctionId,
    arguments: &[ExprId],
    ty: TypeId,
    span: Span,
) -> Option<ExprId> {
    let first = *arguments.first()?;
    let is_input = function.formals(arguments.len()).all(|formal| !formal.is(Words::OUT));
    if !is_input || arguments.iter().any(|&argument| cx.constant(argument).is_none()) {
        return None;
    }
    let number = function.opcode(cx.scalar_of(first));
    let opcode = match function.recipe() {
        Recipe::Core if number == Op::ExpectKHR as u32 => return Some(first),
        Recipe::Core | Recipe::Bits => Opcode::Core(number),
        Recipe::Glsl | Recipe::GlslBits => Opcode::Glsl(number),
        Recipe::AmdMinMax => return trinary(cx, number, arguments, ty, span),
        recipe => {
            let values = values_of(cx, recipe, arguments, ty)?;
            return Some(cx.constant_expr(values, ty, span));
        }
    };
    let operand = |operand: &Operand| match *operand {
        Operand::Argument(index) => arguments.get(usize::from(index)).copied(),
        _ => None,
    };
    let reordered = function.operands().iter().map(operand).collect::<Option<Arguments>>()?;
    sema::fold_operation(cx, opcode, if reordered.is_empty() { arguments } else { &reordered }, ty, span)
}

/// For the recipes that are more than one instruction.
fn values_of(cx: &Context, recipe: Recipe, arguments: &[ExprId], ty: TypeId) -> Option<Vec<Value>> {
    let argument = |&id: &ExprId| Some(Argument { scalar: cx.scalar_of(id)?, values: cx.constant_values(id)? });
    let (arguments, result) = (arguments.iter().map(argument).collect::<Option<Vec<_>>>()?, cx.types.scalar_of(ty)?);
    match (recipe, &arguments[..]) {
        (Recipe::Derivative, _) => Some(vec![Value::Float(0.0); cx.types.component_count(ty)]),
        (Recipe::IntegerDot, _) => Some(vec![consts::integer_dot(&arguments, result)?]),
        (Recipe::BitcastExtract, [bytes, offset]) => {
            let offset = offset.values.first()?.as_u64().min(8);
            Some(bytes.values.iter().map(|byte| consts::from_bits(byte.as_u64() >> offset, result)).collect())
        }
        _ => None,
    }
}

/// `min3`, `max3` and `mid3`, whose instructions are numbered from 1 in that order: float, unsigned, signed.
fn trinary(cx: &mut Context, number: u32, arguments: &[ExprId], ty: TypeId, span: Span) -> Option<ExprId> {
    use GlslStd450Op::*;
    let &[a, b, c] = arguments else { return None };
    let (min, max) = [(FMin, FMax), (UMin, UMax), (SMin, SMax)][(number as usize - 1) % 3];
    let mut apply = |op: GlslStd450Op, x, y| sema::fold_operation(cx, Opcode::Glsl(op as u32), &[x, y], ty, span);
    let (low, high) = (apply(min, a, b)?, apply(max, a, b)?);
    match (number - 1) / 3 {
        0 => apply(min, low, c),
        1 => apply(max, high, c),
        _ => {
            let capped = apply(min, high, c)?;
            apply(max, low, capped)
        }
    }
}

/// Turns `value` into a constant, if only calls that have not been folded keep it from being one.
pub fn fold_calls_in(cx: &mut Context, value: ExprId) {
    let (mut pending, mut nodes) = (SmallVec::<[ExprId; 8]>::from_elem(value, 1), Vec::new());
    while let Some(id) = pending.pop() {
        match cx.exprs[id].kind {
            _ if cx.is_constant_expression(id) => {}
            ExprKind::Variable(_) | ExprKind::Call { .. } => return,
            kind => {
                nodes.push(id);
                cx.each_operand(kind, |operand| pending.push(operand));
            }
        }
    }
    if !nodes.iter().any(|&id| matches!(cx.exprs[id].kind, ExprKind::Builtin { .. })) {
        return;
    }
    for &id in nodes.iter().rev() {
        let Some(folded) = rebuild(cx, id).filter(|&folded| cx.is_constant_expression(folded)) else { return };
        let Expr { precision, span, .. } = cx.exprs[id];
        cx.exprs[id] = Expr { precision, span, ..cx.exprs[folded] };
        if let Some(&default) = cx.defaults.get(&folded) {
            cx.defaults.insert(id, default);
        }
    }
}

/// The node once more, now that its operands are constants.
fn rebuild(cx: &mut Context, id: ExprId) -> Option<ExprId> {
    let Expr { kind, ty, span, .. } = cx.exprs[id];
    let mut operands = Arguments::new();
    cx.each_operand(kind, |operand| operands.push(operand));
    Some(match kind {
        ExprKind::Builtin { function, .. } => fold_call(cx, function, &operands, ty, span)?,
        ExprKind::Construct(_) => sema::construct(cx, ty, &operands, span),
        ExprKind::Convert(value) => sema::convert(cx, value, cx.types.scalar_of(ty)?, span),
        ExprKind::Unary { op, operand } => sema::unary(cx, op, operand, span),
        ExprKind::Binary { op, left, right } => sema::binary(cx, op, left, right, span),
        ExprKind::Conditional { condition, accept, reject } => sema::conditional(cx, condition, accept, reject, span),
        ExprKind::Index { base, index } => sema::index(cx, base, index, span),
        ExprKind::Member { base, index } => sema::member(cx, base, index, span),
        ExprKind::Swizzle { base, components } => sema::swizzle(cx, base, components, span),
        _ => return None,
    })
}
