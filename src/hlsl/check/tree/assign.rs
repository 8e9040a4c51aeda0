//! Stores: assignments, increments, and the places that have no address.

use super::types::BitRange;
use crate::consts::{BinaryOp, UnaryOp};
use crate::diag::Code;
use crate::hir::{Expr, ExprId, ExprKind};
use crate::hlsl::check::resources::Texel;
use crate::hlsl::check::{Access, Base, Checked, Reported, Tree, Ty, TyKind, Value};
use crate::sema::{self, Root, WriteFault};
use crate::source::Span;
use crate::types::Storage;

/// Something that is read and written like a place, but by instructions.
#[derive(Clone, Copy, Debug)]
pub enum Proxy {
    Texel(Texel),
    BitField { storage: Value, range: BitRange },
}

/// A true place that stands for a target while it is changed.
pub struct Loan {
    pub before: Vec<Value>,
    pub place: Value,
    pub after: Vec<Value>,
}

impl Tree<'_> {
    /// Makes the node that reads a proxy assignable.
    pub fn proxy(&mut self, read: Value, proxy: Proxy) -> Value {
        self.proxies.insert(read.expr, (proxy, read.ty));
        Value { access: Access::Writable, ..read }
    }

    pub fn proxy_of(&self, value: Value) -> Option<Proxy> {
        self.proxies.get(&value.expr).map(|entry| entry.0)
    }

    /// The proxy that a value is, or is a part of, and the value that reads it.
    pub fn proxy_root(&self, value: Value) -> Option<(Proxy, Value)> {
        let expr = sema::access_path(self.cx, value.expr).find(|step| self.proxies.contains_key(step))?;
        let (proxy, ty) = self.proxies[&expr];
        Some((proxy, Value { expr, ty, access: Access::Writable }))
    }

    pub fn require_writable(&mut self, target: Value) -> Checked<()> {
        let (span, root) = (self.span_of(target), sema::place_root(self.cx, target.expr));
        let repeats = |step| match self.cx.exprs[step].kind {
            ExprKind::Swizzle { components, .. } => {
                let components = components.as_slice();
                (1..components.len()).any(|at| components[..at].contains(&components[at]))
            }
            _ => false,
        };
        let repeats = sema::access_path(self.cx, target.expr).any(repeats)
            && !self.tolerates(span, "this swizzle names a component twice, so the last value stays");
        let reason = match (target.access, sema::write_fault(self.cx, target.expr)) {
            _ if repeats => "its swizzle names a component twice",
            (Access::Writable, _) if self.is_place(target) || self.proxy_root(target).is_some() => {
                self.frame.writes_this |= self.frame.this.is_some_and(|(this, _)| root == Some(Root::Variable(this)));
                return Ok(());
            }
            (_, Some(WriteFault::Storage(Storage::Uniform | Storage::PushConstant))) => {
                "it is a uniform, as is every global variable that is not `static` or `groupshared`"
            }
            (_, Some(WriteFault::Const)) => "it is constant",
            (Access::ReadOnly, _) => "it is read-only",
            _ => "it is not a variable or a part of one",
        };
        let declared = if let Some(Root::Variable(id)) = root { self.cx.variables[id].span } else { Span::NONE };
        let error = self.error(span, Code::NotWritable, format!("this cannot be changed: {reason}"));
        if !declared.is_none() {
            error.label(declared, "declared here");
        }
        Err(Reported)
    }

    /// With `reads`, the place starts with the target's value.
    pub fn lend(&mut self, target: Value, reads: bool, span: Span) -> Checked<Loan> {
        let mut before = Vec::new();
        let target = self.stored_place(target, &mut before);
        self.require_writable(target)?;
        let Some((proxy, read)) = self.proxy_root(target) else {
            return Ok(Loan { before, place: target, after: Vec::new() });
        };
        let copy = self.temporary(read.ty, span);
        if reads || read.expr != target.expr {
            before.push(self.store(copy, read, span));
        }
        let place = Value { expr: self.rebased(target.expr, read.expr, copy.expr), ..target };
        Ok(Loan { before, place, after: vec![self.store_proxy(proxy, copy, span)?] })
    }

    /// A method that changes nothing, or whose object cannot be changed, works on a copy of any object that is not
    /// the invocation's own. So nothing is ever written back to a buffer without need.
    pub fn pass_object(&mut self, object: Value, writes_this: bool, span: Span) -> Checked<Loan> {
        let is_own = match sema::place_root(self.cx, object.expr) {
            Some(Root::Variable(id)) => {
                !matches!(self.cx.variables[id].qualifiers.storage, Storage::Buffer | Storage::Shared)
            }
            _ => false,
        };
        match (object.access, writes_this) {
            (Access::Writable, true) => self.lend(object, true, span),
            (Access::Writable, false) if is_own => Ok(Loan { before: Vec::new(), place: object, after: Vec::new() }),
            _ => {
                let place = self.temporary(object.ty, span);
                Ok(Loan { before: vec![self.store(place, object, span)], place, after: Vec::new() })
            }
        }
    }

    /// `a = b`, `++a` and `(b, a)` stand for `a` once they have run, and so a part of one for that part of `a`.
    fn stored_place(&mut self, value: Value, before: &mut Vec<Value>) -> Value {
        let root = sema::access_path(self.cx, value.expr).last().unwrap_or(value.expr);
        let mut node = self.cx.exprs[root];
        if matches!(node.kind, ExprKind::Variable(_)) || self.proxy_root(value).is_some() {
            return value;
        }
        if let ExprKind::Sequence(steps) = node.kind
            && let Some((&last, earlier)) = self.cx.expr_lists[steps].split_last()
        {
            before.extend(earlier.iter().map(|&expr| Value { expr, ..value }));
            let expr = self.rebased(value.expr, root, last);
            return self.stored_place(Value { expr, ..value }, before);
        }
        let (ExprKind::Assign { target, .. }
        | ExprKind::Unary { op: UnaryOp::PreIncrement | UnaryOp::PreDecrement, operand: target }) = &mut node.kind
        else {
            return value;
        };
        *target = self.cx.once_place(*target);
        let place = Value { expr: self.rebased(value.expr, root, *target), access: Access::Writable, ..value };
        before.push(Value { expr: self.cx.add_expr(node), ..value });
        place
    }

    /// The access path `expr`, from `new` on instead of `old`.
    fn rebased(&mut self, expr: ExprId, old: ExprId, new: ExprId) -> ExprId {
        let mut node = self.cx.exprs[expr];
        match &mut node.kind {
            ExprKind::Index { base, .. }
            | ExprKind::Member { base, .. }
            | ExprKind::Swizzle { base, .. }
            | ExprKind::OncePlace(base)
                if expr != old =>
            {
                *base = self.rebased(*base, old, new);
                self.cx.add_expr(node)
            }
            _ => new,
        }
    }

    /// Runs `action` between `before` and `after`, and gives its value.
    pub fn between(&mut self, mut before: Vec<Value>, action: Value, after: Vec<Value>, span: Span) -> Value {
        if before.is_empty() && after.is_empty() {
            return action;
        } else if after.is_empty() {
            before.push(action);
        } else {
            let gives = action.ty != Ty::VOID;
            let action = if gives { self.once(action) } else { action };
            before.push(action);
            before.extend(after);
            before.push(if gives { action } else { self.sequence(&[], span) });
        }
        self.sequence(&before, span)
    }

    /// `place = value`, where nothing is left to check.
    pub fn store(&mut self, place: Value, value: Value, span: Span) -> Value {
        let expr = self.cx.assign(place.expr, value.expr, span);
        self.made(expr, place.ty)
    }

    fn store_proxy(&mut self, proxy: Proxy, value: Value, span: Span) -> Checked<Value> {
        match proxy {
            Proxy::Texel(texel) => self.textures().store_texel(texel, value, span),
            Proxy::BitField { storage, range } => {
                let merged = self.insert_bits(storage, value, range, span)?;
                self.assign(storage, merged, span)
            }
        }
    }

    pub fn assign(&mut self, target: Value, value: Value, span: Span) -> Checked<Value> {
        if let TyKind::Array { .. } = self.kind(target.ty) {
            self.require_complete(target.ty, span)?;
        }
        let value = self.convert(value, target.ty)?;
        if self.is_hit_object(target.ty) {
            self.require_writable(target)?;
            return self.record_hit_object(target, value, span);
        }
        if let Some(proxy @ Proxy::Texel(_)) = self.proxy_of(target) {
            let value = self.once(value);
            let stored = self.store_proxy(proxy, value, span)?;
            return Ok(self.sequence(&[value, stored, value], span));
        }
        let (value, Loan { before, place, after }) = self.lend_for(value, target, false, span)?;
        let stored = self.store(place, value, span);
        let stored = self.between(before, stored, after, span);
        Ok(self.as_held_by(target, stored, span))
    }

    /// Lends the target of an assignment. Under DXC's conventions, the value is evaluated first.
    fn lend_for(&mut self, value: Value, target: Value, reads: bool, span: Span) -> Checked<(Value, Loan)> {
        let mut loan = self.lend(target, reads, span)?;
        if !self.is_dxc() || loan.before.is_empty() && loan.after.is_empty() {
            return Ok((value, loan));
        }
        Ok((self.evaluated_first(value, &mut loan.before), loan))
    }

    fn evaluated_first(&mut self, value: Value, before: &mut Vec<Value>) -> Value {
        if self.numeric(value.ty).is_some_and(|numeric| numeric.base.is_literal()) {
            return value;
        }
        *before.insert_mut(0, self.once(value))
    }

    /// The value of an assignment is what its target holds afterwards.
    fn as_held_by(&mut self, target: Value, stored: Value, span: Span) -> Value {
        match self.proxy_of(target) {
            Some(Proxy::BitField { range, .. }) => self.cut_to_width(stored, range.width, span),
            _ => stored,
        }
    }

    /// `target op= value`.
    pub fn compound_assign(&mut self, op: BinaryOp, written: Value, value: Value, span: Span) -> Checked<Value> {
        let (value, Loan { mut before, place: target, after }) = self.lend_for(value, written, true, span)?;
        // Where the target is converted and back, no single node keeps the order.
        let converts = self.numeric(value.ty).map(|own| own.base) != self.numeric(target.ty).map(|own| own.base);
        let value = if converts && self.is_dxc() { self.evaluated_first(value, &mut before) } else { value };
        let place = self.once_place(target);
        let result = self.binary(op, place, value, span)?;
        let result = self.convert_back(result, place.ty, span)?;
        let stored = match self.cx.exprs[result.expr] {
            Expr { kind: ExprKind::Binary { op, left, right }, .. } if left == place.expr => {
                self.node(ExprKind::Assign { op: Some(op), target: target.expr, value: right }, place.ty, span)
            }
            _ => self.store(place, result, span),
        };
        let stored = self.between(before, stored, after, span);
        Ok(self.as_held_by(written, stored, span))
    }

    /// Arithmetic on an enumeration gives an integer, which goes back without a cast.
    fn convert_back(&mut self, result: Value, ty: Ty, span: Span) -> Checked<Value> {
        if let TyKind::Enum(_) = self.kind(ty) { self.cast(result, ty, span) } else { self.convert(result, ty) }
    }

    /// `++` or `--`.
    pub fn increment(&mut self, op: UnaryOp, target: Value, span: Span) -> Checked<Value> {
        if self.long_vector(target.ty).is_some() {
            return self.step_long_vector(op, target, span);
        }
        let is_boolean = self.common_type(&[target], span)?.base == Base::Bool;
        if is_boolean && !self.tolerates(span, "this counts with a boolean") {
            return self.fail(span, Code::WrongOperands, "a boolean cannot be incremented or decremented");
        }
        let Loan { before, place, after } = self.lend(target, true, span)?;
        let changed = match is_boolean {
            true => self.step_boolean(op, place, span)?,
            false => self.node(ExprKind::Unary { op, operand: place.expr }, place.ty, span),
        };
        let changed = self.between(before, changed, after, span);
        Ok(self.as_held_by(target, changed, span))
    }
}
