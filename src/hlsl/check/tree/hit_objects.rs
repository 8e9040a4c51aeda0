//! Hit objects as values. SPIR-V records one in a variable and cannot copy it, so a new one is the sequence that records
//! it in a temporary, and storing it puts the target in that temporary's place.

use super::Tree;
use crate::base::Name;
use crate::diag::Code;
use crate::hir::{ExprKind, Operand};
use crate::hlsl::check::resources::ObjectKind;
use crate::hlsl::check::{Checked, Reported, Ty, Value};
use crate::source::Span;

impl Tree<'_> {
    pub fn is_hit_object(&self, ty: Ty) -> bool {
        self.object(ty).is_some_and(|object| object.kind == ObjectKind::HitObject)
    }

    /// The temporary to record in.
    pub fn new_hit_object(&mut self, span: Span) -> Value {
        let ty = self.plain_object(ObjectKind::HitObject);
        self.temporary(ty, span)
    }

    pub fn empty_hit_object(&mut self, span: Span) -> Value {
        let hit = self.new_hit_object(span);
        let code = self.code(span);
        let record = code.instruction(spirv::Op::HitObjectRecordEmptyEXT, vec![Operand::Pointer(hit.expr)], Ty::VOID);
        code.sequence(&[record, hit])
    }

    /// The steps that record a hit object, if it is new, and the place that it is in.
    pub fn hit_object_place(&mut self, value: Value) -> Checked<(Vec<Value>, Value)> {
        let ty = self.plain_object(ObjectKind::HitObject);
        let (mut steps, mut place) = (Vec::new(), self.convert(value, ty)?);
        while let ExprKind::Sequence(list) = self.cx.exprs[place.expr].kind
            && let Some((&last, earlier)) = self.cx.expr_lists[list].split_last()
        {
            steps.extend(earlier.iter().map(|&expr| Value::computed(expr, Ty::VOID)));
            place.expr = last;
        }
        if self.is_place(place) { Ok((steps, place)) } else { self.refuse_copy(value) }
    }

    /// `target = value`, which gives nothing.
    pub fn record_hit_object(&mut self, target: Value, value: Value, span: Span) -> Checked<Value> {
        let (mut steps, place) = self.hit_object_place(value)?;
        let node = self.cx.exprs[place.expr];
        if !matches!(node.kind, ExprKind::Variable(id) if self.cx.variables[id].name == Name::EMPTY) {
            return self.refuse_copy(value);
        }
        self.cx.exprs[place.expr] = self.cx.exprs[target.expr];
        steps.push(self.sequence(&[], span));
        Ok(self.sequence(&steps, span))
    }

    fn refuse_copy<T>(&mut self, value: Value) -> Checked<T> {
        self.error(self.span_of(value), Code::NotExpressible, "SPIR-V cannot copy a hit object")
            .help("assign `TraceRay`, `FromRayQuery`, `MakeMiss` or `MakeNop` directly, and pass it on as an argument");
        Err(Reported)
    }
}
