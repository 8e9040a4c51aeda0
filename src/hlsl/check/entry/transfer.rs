//! Reading a value from its input variables, and writing one to its outputs.

use super::EntryPoints;
use super::interface::{Form, Interface, Slot, Varying, VaryingId, VaryingKind};
use crate::hir::{BinaryOp, ExprId, ExprKind};
use crate::hlsl::check::{Access, Checked, Ty, TyKind, Value};
use crate::sema;
use crate::source::Span;

impl EntryPoints<'_, '_> {
    /// A slot's variable, or its element for `vertex`.
    pub(super) fn slot_place(&mut self, slot: Slot, vertex: Option<Value>, span: Span) -> Value {
        let mut expr = self.checker.tree.cx.variable_expr(slot.variable, span);
        let vertex = if slot.form == Form::FirstVertex {
            Some(self.checker.tree.uint(0, span))
        } else {
            vertex.filter(|_| slot.arrayed)
        };
        if let Some(vertex) = vertex {
            expr = sema::index(self.checker.tree.cx, expr, vertex.expr, span);
        }
        Value { expr, ty: slot.stored, access: Access::Writable }
    }

    /// Where a slot that is an array of scalars keeps the one at `position` among the `count` of its value.
    pub(super) fn slot_element(&mut self, slot: Slot, vertex: Option<Value>, count: usize, position: Value) -> Value {
        let span = self.checker.tree.span_of(position);
        let place = self.slot_place(slot, vertex, span);
        let code = self.checker.tree.code(span);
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
        let positions = 0..count.min(self.checker.tree.leaf_count(slot.stored).saturating_sub(first)) as u32;
        let element = |position| {
            let position = self.checker.tree.uint(position, span);
            self.slot_element(slot, vertex, count, position)
        };
        positions.map(element).collect()
    }

    /// The varying that one step of an access path leads to from `varying`.
    pub(super) fn varying_after(&self, interface: &Interface, varying: VaryingId, step: ExprId) -> Option<VaryingId> {
        let at = match self.checker.tree.cx.exprs[step].kind {
            ExprKind::OncePlace(_) => return Some(varying),
            ExprKind::Member { index, .. } => index as usize,
            ExprKind::Index { index, .. } => self.checker.tree.cx.constant_integer(index)?.try_into().ok()?,
            _ => return None,
        };
        if let VaryingKind::Parts(parts) = &interface.varyings[varying].kind { parts.get(at).copied() } else { None }
    }

    /// `scalars` as a `ty`, cut short or filled up with zeros.
    fn fit_scalars(&mut self, mut scalars: Vec<Value>, ty: Ty, span: Span) -> Checked<Value> {
        scalars.resize(self.checker.tree.leaf_count(ty), self.checker.tree.uint(0, span));
        self.checker.tree.assemble(ty, &scalars, span)
    }

    fn fit(&mut self, value: Value, ty: Ty, span: Span) -> Checked<Value> {
        if self.checker.tree.shared(value.ty) == self.checker.tree.shared(ty) {
            return Ok(Value::computed(value.expr, ty));
        }
        if self
            .checker
            .tree
            .numeric(value.ty)
            .zip(self.checker.tree.numeric(ty))
            .is_some_and(|(from, to)| from.shape.count() >= to.shape.count())
        {
            return self.checker.tree.cast(value, ty, span);
        }
        let scalars = self.checker.tree.flatten(value)?;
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
                let TyKind::Array { length, .. } = self.checker.tree.kind(ty) else {
                    return self.read_varying(interface, each, vertex, span);
                };
                let vertices = 0..self.checker.tree.cx.types.length(length).unwrap_or(0);
                let read = |at| {
                    let vertex = self.checker.tree.uint(at, span);
                    self.read_varying(interface, each, Some(vertex), span)
                };
                vertices.map(read).collect()
            }
        };
        Ok(self.checker.tree.construct(ty, &parts?, span))
    }

    fn read_slot(&mut self, slot: Slot, ty: Ty, vertex: Option<Value>, span: Span) -> Checked<Value> {
        let place = self.slot_place(slot, vertex, span);
        let value = match slot.form {
            Form::Whole | Form::FirstVertex => place,
            Form::Elements(_) | Form::Packed => {
                let scalars = self.slot_elements(slot, vertex, self.checker.tree.leaf_count(ty), span);
                return self.fit_scalars(scalars, ty, span);
            }
            Form::HelperLane => self.checker.stage_io().is_helper_lane(span),
            Form::RelativeTo(first) => {
                let first = self.checker.stage_io().builtin_input(first, Ty::UINT, span);
                self.checker.tree.code(span).subtract(place, first)
            }
            Form::Facing => {
                let code = self.checker.tree.code(span);
                code.select(place, code.number(Ty::FLOAT, 1.0), code.number(Ty::FLOAT, -1.0))
            }
            Form::ReciprocalW => {
                let code = self.checker.tree.code(span);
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
        let span = self.checker.tree.span_of(value);
        match interface.varyings[varying].kind {
            VaryingKind::Slot(slot @ Slot { form: Form::Elements(_) | Form::Packed, .. }) => {
                let scalars = self.checker.tree.flatten(value)?;
                let places = self.slot_elements(slot, vertex, scalars.len(), span);
                let code = self.checker.tree.code(span);
                let stores: Vec<_> =
                    places.into_iter().zip(scalars).map(|(place, scalar)| code.assign(place, scalar)).collect();
                steps.push(code.sequence(&stores));
            }
            VaryingKind::Slot(slot) => {
                let (place, value) = (self.slot_place(slot, vertex, span), self.fit(value, slot.stored, span)?);
                steps.push(self.checker.tree.assign(place, value, span)?);
            }
            VaryingKind::Parts(ref parts) => {
                for (at, &part) in (0..).zip(parts) {
                    let value = match self.checker.tree.record_of(value.ty) {
                        Some(_) => self.checker.tree.member(value, at, interface.varyings[part].ty, span),
                        None => self.checker.tree.element(value, at, span),
                    };
                    self.write_varying(interface, part, vertex, value, steps)?;
                }
            }
            VaryingKind::Vertices(_) | VaryingKind::Nothing => {}
        }
        Ok(())
    }
}
