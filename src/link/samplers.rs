//! `--auto-sampled-textures` for GLSL: each texture carries its own sampler, and separate samplers go.

use super::usage;
use crate::hir::{Context, ExprKind, Unit};
use crate::types::{Image, ImageKind, Type, TypeId, Types};

pub fn combine(cx: &mut Context, stages: &mut [Unit]) {
    let Context { types, exprs, expr_lists, variables, .. } = &mut *cx;
    for expr in exprs.values_mut() {
        if let (ExprKind::Construct(parts), Type::Image(_)) = (expr.kind, types[expr.ty])
            && let [texture, _sampler] = expr_lists[parts]
        {
            expr.kind = ExprKind::Sequence(expr_lists.add([texture]));
        }
    }
    for ty in exprs.values_mut().map(|expr| &mut expr.ty).chain(variables.values_mut().map(|it| &mut it.ty)) {
        *ty = combined(types, *ty);
    }
    for unit in stages {
        // A sampler that is passed to a function still has to exist.
        let live = usage::live_variables(cx, unit, unit.entry_points.iter().filter_map(|entry| entry.function));
        let is_sampler = |ty: TypeId| matches!(cx.types[cx.types.innermost(ty)], Type::Sampler { .. });
        unit.globals.retain(|id| !is_sampler(cx.variables[*id].ty) || live.contains(id));
    }
}

fn combined(types: &mut Types, ty: TypeId) -> TypeId {
    match types[ty] {
        Type::Image(image) if image.kind == ImageKind::Texture => {
            types.intern(Type::Image(Image { kind: ImageKind::Combined, ..image }))
        }
        Type::Array { element, length } => {
            let element = combined(types, element);
            types.array(element, length)
        }
        _ => ty,
    }
}
