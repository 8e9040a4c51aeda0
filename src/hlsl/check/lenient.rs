//! Forms that only glslang takes. Most get a warning, since neither DXC nor Direct3D's compiler accepts them.

use super::scope::{ScopeId, ScopeKind, Symbol};
use super::{Base, Call, Checked, Checker, Declaration, Ident, Numeric, Shape, Ty, TyKind, Value};
use crate::base::{HashMap, limits};
use crate::consts::{BinaryOp, UnaryOp};
use crate::diag::Code;
use crate::hir::{Expr, ExprKind};
use crate::source::Span;
use crate::types::{ArrayLength, ImplicitId};

/// Arrays without a length, which the highest constant index sizes. The file is checked once to find those indices,
/// and once more with the lengths known. Declarations go by the address of their syntax.
#[derive(Debug, Default)]
pub struct ImplicitLengths {
    open: Vec<(usize, ImplicitId)>,
    /// `None` in the first round.
    known: Option<HashMap<usize, Option<u32>>>,
}

impl<'a> Checker<'a> {
    /// Whether glslang's conventions hold. If so, warns that only they allow this.
    pub(super) fn tolerates(&mut self, span: Span, message: impl Into<String>) -> bool {
        if !self.is_dxc() {
            self.warn(span, Code::GlslangOnly, message).note("only glslang accepts this");
        }
        !self.is_dxc()
    }

    /// Gives a length to a variable or member that is declared with `[]` and without an initializer.
    pub(super) fn sized_by_use(&mut self, mut declaration: Declaration<'a>, key: usize) -> Declaration<'a> {
        let TyKind::Array { element, length: ArrayLength::Runtime } = self.kind(declaration.ty) else {
            return declaration;
        };
        if self.is_dxc() || declaration.initializer.is_some() || self.holds_opaque(element) {
            return declaration;
        }
        let length = match &self.implicit_lengths.known {
            Some(known) => match known.get(&key) {
                Some(&Some(length)) => ArrayLength::fixed(length),
                _ => return declaration,
            },
            None => {
                let id = self.cx.types.add_implicit();
                self.cx.types[id].length = Some(1);
                self.implicit_lengths.open.push((key, id));
                ArrayLength::Implicit(id)
            }
        };
        self.tolerates(declaration.ident.span, "this array has no length, so its highest index gives it one");
        declaration.ty = self.array(element, length);
        declaration
    }

    pub(super) fn note_index(&mut self, id: ImplicitId, index: Value) {
        match self.integer_of(index).map(i32::try_from) {
            Some(Ok(at)) if (0..i32::MAX).contains(&at) => {
                self.cx.types[id].used = self.cx.types[id].used.max(at.cast_unsigned() + 1)
            }
            _ => self.cx.types[id].dynamically_indexed = true,
        }
    }

    /// What the second round needs, if there must be one. An array with another index than a constant gets no length.
    pub(super) fn found_lengths(&self) -> Option<ImplicitLengths> {
        let mut known = HashMap::default();
        for &(key, id) in &self.implicit_lengths.open {
            let (implicit, length) = (self.cx.types[id], known.entry(key).or_insert(Some(1)));
            *length = length.filter(|_| !implicit.dynamically_indexed).map(|length: u32| length.max(implicit.used));
        }
        (!known.is_empty()).then(|| ImplicitLengths { open: Vec::new(), known: Some(known) })
    }

    /// Makes a structure, or a member of a buffer, that is declared in a namespace or structure visible outside it too.
    /// Any other declaration of the name takes precedence.
    pub(super) fn leak(&mut self, ident: Ident, symbol: Symbol) {
        let is_inside_function = self
            .scopes
            .outward(self.scopes.current)
            .any(|scope| matches!(self.scopes.all[scope].kind, ScopeKind::Block | ScopeKind::Auxiliary));
        if !self.is_dxc()
            && !is_inside_function
            && self.scopes.find_in(ScopeId::GLOBAL, ident.name, Symbol::is_any).is_empty()
        {
            self.scopes.bind(ScopeId::GLOBAL, ident.name, symbol, Span::NONE);
        }
    }

    /// The operand of a bitwise operator, with floats cut to integers.
    pub(super) fn bitwise_operand(&mut self, value: Value, span: Span) -> Value {
        let is_float = self.numeric(value.ty).is_some_and(|numeric| numeric.base.is_float());
        if is_float && self.tolerates(span, "this operator takes integers, so the float is converted to one") {
            return self.with_base(value, Base::I32);
        }
        value
    }

    /// `*` between shapes that do not go together component by component is GLSL's product, which is `mul(right, left)`.
    pub(super) fn glsl_product(&mut self, left: Value, right: Value, span: Span) -> Option<Value> {
        let (first, second) = (self.numeric(left.ty)?, self.numeric(right.ty)?);
        let shape = match (first.shape, second.shape) {
            _ if self.is_dxc() || super::convert::common_shape(first.shape, second.shape).is_some() => return None,
            (Shape::Vector(size), Shape::Matrix { rows: rows @ 2.., columns }) if size == columns => {
                Shape::Vector(rows)
            }
            (Shape::Matrix { rows, columns: columns @ 2.. }, Shape::Vector(size)) if size == rows => {
                Shape::Vector(columns)
            }
            (
                Shape::Matrix { rows: inner @ 2.., columns: columns @ 2.. },
                Shape::Matrix { rows: rows @ 2.., columns: size },
            ) if inner == size => Shape::Matrix { rows, columns },
            _ => return None,
        };
        let base = Some(first.base.max(second.base).concrete()).filter(|base| base.is_float())?;
        self.tolerates(span, "these shapes differ, so `a * b` stands for `mul(b, a)`");
        let (left, right, ty) =
            (self.with_base(left, base), self.with_base(right, base), self.numeric_type(base, shape));
        Some(self.apply(BinaryOp::MatrixProduct, left, right, ty, span))
    }

    /// The cast of a matrix to one with more rows or columns, which come from the identity.
    pub(super) fn enlarged_matrix(&mut self, value: Value, to: Ty, span: Span) -> Option<Value> {
        let (from, Numeric { base, shape }) = (self.numeric(value.ty)?, self.numeric(to)?);
        let grows = from.shape.is_true_matrix() && shape.is_true_matrix() && from.shape.count() < shape.count();
        (grows && self.tolerates(span, "this matrix is enlarged with parts of the identity")).then(|| {
            let value = self.with_base(value, base);
            self.construct(to, &[value], span)
        })
    }

    /// A comparison of matrices as a condition, where it compares them as wholes.
    pub(super) fn whole_comparison(&mut self, value: Value) -> Option<Value> {
        let Expr { kind: ExprKind::Binary { op, .. }, span, .. } = self.cx.exprs[value.expr] else { return None };
        let (whole, shape) = (if op == BinaryOp::Equal { "all" } else { "any" }, self.numeric(value.ty)?.shape);
        let applies = matches!(op, BinaryOp::Equal | BinaryOp::NotEqual) && shape.is_true_matrix();
        if !(applies
            && self.tolerates(span, format!("this compares matrices, so it stands for `{whole}()` of the result")))
        {
            return None;
        }
        let name = self.cx.names.intern(whole);
        self.call_intrinsic(&Call { name, template_arguments: &[], arguments: &[value], span })?.ok()
    }

    /// `++` makes a boolean true, and `--` inverts it.
    pub(super) fn step_boolean(&mut self, op: UnaryOp, place: Value, span: Span) -> Checked<Value> {
        let place = self.once_place(place);
        let old = self.once(place);
        let new = match op {
            UnaryOp::PreIncrement | UnaryOp::PostIncrement => self.number(place.ty, 1.0, span),
            _ => self.unary(UnaryOp::Not, old, span)?,
        };
        let stored = self.store(place, new, span);
        let is_prefix = matches!(op, UnaryOp::PreIncrement | UnaryOp::PreDecrement);
        Ok(if is_prefix { stored } else { self.sequence(&[old, stored, old], span) })
    }

    /// The values of a list or constructor without what is too much for `ty`. An array drops whole values; anything
    /// else only the end of the last one.
    pub(super) fn without_excess(&mut self, ty: Ty, mut values: Vec<Value>, span: Span) -> Vec<Value> {
        let (needed, given) = (self.leaf_count(ty), self.total_leaves(&values));
        let last = values.last().map_or(0, |last| self.leaf_count(last.ty));
        let may_drop =
            matches!(self.kind(ty), TyKind::Array { .. }) || self.numeric(ty).is_some() && given - last < needed;
        if given <= needed || given > limits::CONSTANT_COMPONENTS || !may_drop || self.is_dxc() {
            return values;
        }
        self.tolerates(
            span,
            format!("`{}` takes {needed} components, so the last {} are dropped", self.type_name(ty), given - needed),
        );
        let mut excess = given - needed;
        while let Some(last) = values.pop_if(|_| excess > 0) {
            let size = self.leaf_count(last.ty);
            if size > excess {
                values.extend(self.components(last).into_iter().take(size - excess));
            }
            excess = excess.saturating_sub(size);
        }
        values
    }
}
