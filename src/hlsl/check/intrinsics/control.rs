//! Intrinsics that choose, discard or mark, and those that Vulkan lacks.

use super::table::Operation::{Check, Missing};
use super::table::Slot::Rest;
use super::table::{BOOLS, Domain, Intrinsic, OTHER, T, VOID, row};
use super::{Intrinsics, math};
use crate::base::List;
use crate::diag::Code;
use crate::hir::{BinaryOp, ExprFlags, ExprKind, Halt, StmtKind};
use crate::hlsl::check::{Call, Checked, TemplateArgument, Ty, Value};
use crate::hlsl::numeric::Shape;

#[rustfmt::skip]
pub const ROWS: &[Intrinsic] = &[
    row("select", &[BOOLS, T, T], T, Check(|it, call| it.select(call))).elementwise(),
    row("select", &[OTHER, OTHER, OTHER], OTHER, Check(|it, call| it.select(call))),
    row("clip", &[T], VOID, Check(|it, call| Ok(it.clip(call)))).over(Domain::Arithmetic),
    row("NonUniformResourceIndex", &[T], T, Check(|it, call| Ok(it.non_uniform(call)))),
    row("slice", &[OTHER], OTHER, Check(|it, call| it.slice(call))).templated().since(9),
    row("abort", &[Rest], OTHER, Missing),
    row("errorf", &[Rest], OTHER, Missing),
    row("noise", &[Rest], OTHER, Missing),
    row("GetRenderTargetSampleCount", &[Rest], OTHER, Missing),
    row("GetRenderTargetSamplePosition", &[Rest], OTHER, Missing),
    row("dx::IsDebuggingEnabled", &[Rest], OTHER, Missing).since(10),
];

impl Intrinsics<'_, '_> {
    fn select(&mut self, call: &Call) -> Checked<Value> {
        self.tree.select(call.arguments[0], call.arguments[1], call.arguments[2], call.span)
    }

    fn clip(&mut self, call: &Call) -> Value {
        let discard = self.halt(Halt::Discard, call);
        let code = self.tree.code(call.span);
        code.when(math::any(&code, code.with(BinaryOp::Less, call.arguments[0], 0.0)), discard)
    }

    fn non_uniform(&mut self, call: &Call) -> Value {
        let index = call.arguments[0];
        let copy = ExprKind::Construct(self.tree.cx.expr_lists.add([index.expr]));
        let marked = self.tree.node(copy, index.ty, call.span);
        self.tree.cx.exprs[marked.expr].flags |= ExprFlags::NONUNIFORM;
        marked
    }

    /// `slice<count>(vector)` or `slice<offset, count>(vector)`.
    fn slice(&mut self, call: &Call) -> Checked<Value> {
        let vector = self.tree.concrete(call.arguments[0]);
        let short = self.tree.numeric(vector.ty).filter(|numeric| matches!(numeric.shape, Shape::Vector(_)));
        let base = self.tree.long_vector(vector.ty).map(|long| long.0).or(short.map(|numeric| numeric.base));
        let range = match *call.template_arguments {
            [TemplateArgument::Integer(count)] => Some((0, count)),
            [TemplateArgument::Integer(offset), TemplateArgument::Integer(count)] => Some((offset, count)),
            _ => None,
        };
        let (Some(base), Some((offset @ 0.., count @ 1..))) = (base, range) else {
            return self.tree.fail(
                call.span,
                Code::BadArgument,
                "write slice<count>(vector) or slice<offset, count>(vector)",
            );
        };
        let components = self.tree.flatten(vector)?;
        let Some(kept) = components.get(offset as usize..offset.saturating_add(count) as usize) else {
            let message = format!("this slice goes past the end of `{}`", self.tree.type_name(vector.ty));
            return self.tree.fail(call.span, Code::IndexOutOfRange, message);
        };
        let ty = self.tree.any_vector(base, count as u16);
        self.tree.assemble(ty, kept, call.span)
    }

    /// An expression that ends the invocation: the call of a function that only does so.
    pub(super) fn halt(&mut self, halt: Halt, call: &Call) -> Value {
        let function = self.state.generated.get(&call.name).copied().unwrap_or_else(|| {
            let statement = self.tree.statement(StmtKind::Halt(halt), call.span);
            let body = self.tree.statement(StmtKind::Block(vec![statement]), call.span);
            let name = self.tree.text(call.name).to_owned();
            self.tree.add_function(&name, Ty::VOID, Vec::new(), Some(body), call.span)
        });
        self.state.generated.insert(call.name, function);
        self.tree.node(ExprKind::Call { function, arguments: List::EMPTY }, Ty::VOID, call.span)
    }
}
