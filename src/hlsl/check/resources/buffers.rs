//! The methods of structured, append and consume buffers.

use super::{Buffers, Object, ObjectKind, Usage};
use crate::diag::Code;
use crate::hir::{AtomicOp, AtomicTarget, BinaryOp, ExprId, ExprKind};
use crate::hlsl::check::{Access, Call, Checked, Ty, Value};
use crate::hlsl::numeric::Base;
use crate::sema;
use crate::source::Span;
use crate::types::Storage;
use crate::types::layout::{Layouts, Rules};

impl Buffers<'_, '_> {
    /// The run-time array in a buffer's block.
    pub(super) fn buffer_data(&mut self, buffer: Value, span: Span) -> ExprId {
        let block = self.tree.views().block_of(buffer, 0);
        sema::member(self.tree.cx, block, 0, span)
    }

    pub(super) fn data_length(&mut self, data: ExprId, span: Span) -> Value {
        let length = self.tree.node(ExprKind::Length(data), Ty::INT, span);
        self.tree.with_base(length, Base::U32)
    }

    pub fn structured_element(&mut self, buffer: Value, object: Object, index: Value, span: Span) -> Checked<Value> {
        let index = self.tree.convert_argument(index, Ty::UINT)?;
        let data = self.buffer_data(buffer, span);
        let access = if object.kind.usage() == Usage::Read { Access::ReadOnly } else { Access::Writable };
        Ok(Value {
            expr: sema::index(self.tree.cx, data, index.expr, span),
            ty: self.tree.plain(object.element),
            access,
        })
    }

    pub fn structured_method(
        &mut self,
        buffer: Value,
        object: Object,
        name: &str,
        call: &Call,
    ) -> Checked<Option<Value>> {
        let span = call.span;
        Ok(Some(match (name, object.kind) {
            ("GetDimensions", _) => {
                let [count, stride] = self.tree.arguments(call)?;
                let data = self.buffer_data(buffer, span);
                let rules = Rules::of_block(&self.tree.block_qualifiers(Storage::Buffer, false));
                let rules =
                    Rules { order: self.tree.type_qualifiers(object.element).order.unwrap_or(rules.order), ..rules };
                let bytes = Layouts::default().of_type(&self.tree.cx.types, self.tree.cx.ty(data), rules).stride;
                let length = self.data_length(data, span);
                let code = self.tree.code(span);
                code.sequence(&[
                    code.assign(count, length),
                    code.assign(stride, code.uint(bytes as u32)),
                    code.sequence(&[]),
                ])
            }
            ("Load", ObjectKind::StructuredBuffer(_)) => {
                let index = self.buffer_load_argument(call)?;
                Value { access: Access::ReadOnly, ..self.structured_element(buffer, object, index, span)? }
            }
            ("IncrementCounter" | "DecrementCounter", ObjectKind::StructuredBuffer(usage)) if usage != Usage::Read => {
                let [] = self.tree.arguments(call)?;
                self.count(buffer, name == "IncrementCounter", span)
            }
            ("Append", ObjectKind::AppendBuffer) => {
                let [value] = self.tree.arguments(call)?;
                let buffer = self.tree.views().buffer_once(buffer);
                let index = self.count(buffer, true, span);
                let element = self.structured_element(buffer, object, index, span)?;
                let steps = [self.tree.assign(element, value, span)?, self.tree.sequence(&[], span)];
                self.tree.sequence(&steps, span)
            }
            ("Consume", ObjectKind::ConsumeBuffer) => {
                let [] = self.tree.arguments(call)?;
                let buffer = self.tree.views().buffer_once(buffer);
                let index = self.count(buffer, false, span);
                let element = self.structured_element(buffer, object, index, span)?;
                self.tree.once(element)
            }
            _ => return Ok(None),
        }))
    }

    /// The one argument of a buffer's `Load`.
    pub(super) fn buffer_load_argument(&mut self, call: &Call) -> Checked<Value> {
        if call.arguments.len() == 2 {
            return self.tree.fail(
                call.span,
                Code::Unsupported,
                "Vulkan gives no residency status for this kind of buffer",
            );
        }
        self.tree.arguments(call).map(|[only]| only)
    }

    /// Steps a buffer's counter, and gives the lower of its old and new values.
    fn count(&mut self, buffer: Value, up: bool, span: Span) -> Value {
        let block = self.tree.views().block_of(buffer, 1);
        let target = AtomicTarget::Place(sema::member(self.tree.cx, block, 0, span));
        let ty = if self.tree.is_dxc() { Ty::INT } else { Ty::UINT };
        let code = self.tree.code(span);
        let op = if up { AtomicOp::Add } else { AtomicOp::Subtract };
        let old = code.to(code.atomic(op, target, Base::U32, code.number(ty, 1.0), None), Base::U32);
        if up { old } else { code.with(BinaryOp::Subtract, old, 1.0) }
    }
}
