//! Reading a value from its input variables, and writing one to its outputs.

use super::interface::{Form, Interface, Slot, Varying, VaryingId, VaryingKind};
use crate::hir::{BinaryOp, ExprId, ExprKind};
use crate::hlsl::check::{Access, Checked, Checker, Ty, TyKind, Value};
use crate::sema;
use crate::source::Span;

impl Checker<'_> {
    /// A slot's variable, or its element for `vertex`.
    pub(super) fn slot_place(&mut self, slot: Slot, vertex: Option<Value>, span: Span) -> Value {
        let mut expr = self.cx.variable_expr(slot.variable, span);
        let vertex =
            if slot.form == Form::FirstVertex { Some(self.uint(0, span)) } else { vertex.filter(|_| slot.arrayed) };
        if let Some(vertex) = vertex {
            expr = sema::index(self.cx, expr, vertex.expr, span);
        }
        Value { expr, ty: slot.stored, access: Access::Writable }
    }

    /// Where a slot that is an array of scalars keeps the one at `position` among the `count` of its value.
    pub(super) fn slot_element(&mut self, slot: Slot, vertex: Option<Value>, count: usize, position: Value) -> Value {
        let span = self.span_of(position);
        let place = self.slot_place(slot, vertex, span);
        let code = self.code(span);
        let first = match (slot.form, vertex) {
            (Form::Elements(first), _) => code.uint(first),
            (_, Some(primitive)) => code.with(BinaryOp::Multiply, primitive, count as f64),
            _ => code.uint(0),
        };
        code.index(place, code.add(first, position))
    }

    /// The scalars of a slot that hold the `count` scalars of its value, as far as it has them.
    fn slot_elements(&mut self, slot: Slot, vertex: Option<Value>, count: usize, span: Span) -> Vec<Value> {
        let first = if let Form::Elements(first) = slot.form { first as usize } else { 0 };
        let positions = 0..count.min(self.leaf_count(slot.stored).saturating_sub(first)) as u32;
        let element = |position| {
            let position = self.uint(position, span);
            self.slot_element(slot, vertex, count, position)
        };
        positions.map(element).collect()
    }

    /// The varying that one step of an access path leads to from `varying`.
    pub(super) fn varying_after(&self, interface: &Interface, varying: VaryingId, step: ExprId) -> Option<VaryingId> {
        let at = match self.cx.exprs[step].kind {
            ExprKind::OncePlace(_) => return Some(varying),
            ExprKind::Member { index, .. } => index as usize,
            ExprKind::Index { index, .. } => self.cx.constant_integer(index)?.try_into().ok()?,
            _ => return None,
        };
        if let VaryingKind::Parts(parts) = &interface.varyings[varying].kind { parts.get(at).copied() } else { None }
    }

    /// Repeats the index or swizzle `step` on another base.
    pub(super) fn follow(&mut self, base: ExprId, step: ExprId) -> ExprId {
        let span = self.cx.exprs[step].span;
        match self.cx.exprs[step].kind {
            ExprKind::Index { index, .. } => sema::index(self.cx, base, index, span),
            ExprKind::Swizzle { components, .. } => sema::swizzle(self.cx, base, components, span),
            _ => base,
        }
    }

    /// `scalars` as a `ty`, cut short or filled up with zeros.
    fn fit_scalars(&mut self, mut scalars: Vec<Value>, ty: Ty, span: Span) -> Checked<Value> {
        scalars.resize(self.leaf_count(ty), self.uint(0, span));
        self.assemble(ty, &scalars, span)
    }

    fn fit(&mut self, value: Value, ty: Ty, span: Span) -> Checked<Value> {
        if self.shared(value.ty) == self.shared(ty) {
            return Ok(Value::computed(value.expr, ty));
        }
        if self.numeric(value.ty).zip(self.numeric(ty)).is_some_and(|(from, to)| from.shape.count() >= to.shape.count())
        {
            return self.cast(value, ty, span);
        }
        let scalars = self.flatten(value)?;
        self.fit_scalars(scalars, ty, span)
    }

    pub(super) fn read_varying(
        &mut self,
        interface: &Interface,
        varying: VaryingId,
        vertex: Option<Value>,
        span: Span,
    ) -> Checked<Value> {
        let Varying { ty, ref kind } = interface.varyings[varying];
        let parts: Checked<Vec<_>> = match *kind {
            VaryingKind::Slot(slot) => return self.read_slot(slot, ty, vertex, span),
            VaryingKind::Nothing => return self.fit_scalars(Vec::new(), ty, span),
            VaryingKind::Parts(ref parts) => {
                parts.iter().map(|&part| self.read_varying(interface, part, vertex, span)).collect()
            }
            VaryingKind::Vertices(each) => {
                let TyKind::Array { length, .. } = self.kind(ty) else {
                    return self.read_varying(interface, each, vertex, span);
                };
                let vertices = 0..self.cx.types.length(length).unwrap_or(0);
                let read = |at| {
                    let vertex = self.uint(at, span);
                    self.read_varying(interface, each, Some(vertex), span)
                };
                vertices.map(read).collect()
            }
        };
        Ok(self.construct(ty, &parts?, span))
    }

    fn read_slot(&mut self, slot: Slot, ty: Ty, vertex: Option<Value>, span: Span) -> Checked<Value> {
        let place = self.slot_place(slot, vertex, span);
        let value = match slot.form {
            Form::Whole | Form::FirstVertex => place,
            Form::Elements(_) | Form::Packed => {
                let scalars = self.slot_elements(slot, vertex, self.leaf_count(ty), span);
                return self.fit_scalars(scalars, ty, span);
            }
            Form::HelperLane => self.is_helper_lane(span),
            Form::RelativeTo(first) => {
                let first = self.builtin_input(first, Ty::UINT, span);
                self.code(span).subtract(place, first)
            }
            Form::Facing => {
                let code = self.code(span);
                code.select(place, code.number(Ty::FLOAT, 1.0), code.number(Ty::FLOAT, -1.0))
            }
            Form::ReciprocalW => {
                let code = self.code(span);
                code.join(&[
                    code.slice(place, 0..3),
                    code.binary(BinaryOp::Divide, code.number(Ty::FLOAT, 1.0), code.element(place, 3)),
                ])
            }
        };
        self.fit(value, ty, span)
    }

    /// Adds the stores of `value` to `steps`. It and `vertex` must be fit to be read many times.
    pub(super) fn write_varying(
        &mut self,
        interface: &Interface,
        varying: VaryingId,
        vertex: Option<Value>,
        value: Value,
        steps: &mut Vec<Value>,
    ) -> Checked<()> {
        let span = self.span_of(value);
        match interface.varyings[varying].kind {
            VaryingKind::Slot(slot @ Slot { form: Form::Elements(_) | Form::Packed, .. }) => {
                let scalars = self.flatten(value)?;
                let places = self.slot_elements(slot, vertex, scalars.len(), span);
                let code = self.code(span);
                let stores: Vec<_> =
                    places.into_iter().zip(scalars).map(|(place, scalar)| code.assign(place, scalar)).collect();
                steps.push(code.sequence(&stores));
            }
            VaryingKind::Slot(slot) => {
                let (place, value) = (self.slot_place(slot, vertex, span), self.fit(value, slot.stored, span)?);
                steps.push(self.assign(place, value, span)?);
            }
            VaryingKind::Parts(ref parts) => {
                for (at, &part) in (0..).zip(parts) {
                    let value = match self.record_of(value.ty) {
                        Some(_) => self.member(value, at, interface.varyings[part].ty, span),
                        None => self.element(value, at, span),
                    };
                    self.write_varying(interface, part, vertex, value, steps)?;
                }
            }
            VaryingKind::Vertices(_) | VaryingKind::Nothing => {}
        }
        Ok(())
    }
}
