//! Initializer lists, constructors and flat casts, which all see a value as a row of scalars.

use crate::base::limits;
use crate::diag::Code;
use crate::hlsl::check::intrinsics::Values;
use crate::hlsl::check::{Checked, Numeric, RecordId, Shape, Tree, Ty, TyKind, Value};
use crate::source::Span;

struct Supply {
    /// Those that are still to be used, the next one last. Each is taken apart only as far as needed.
    values: Values,
    bit_fields: BitFields,
}

/// What a bit-field stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum BitFields {
    Values,
    /// The whole integer that it lies in, as in a cast. The first field of an integer sets it.
    Words,
}

impl Tree<'_> {
    /// An array's elements, a structure's fields, a matrix's rows or a vector's components; `None` for a leaf.
    fn parts(&mut self, value: Value, bit_fields: BitFields) -> Option<Vec<Value>> {
        let span = self.span_of(value);
        let count = match self.kind(value.ty) {
            TyKind::Record(id) => {
                let whole = self.once_place(value);
                let fields = self.named_fields(id).into_iter();
                let part = |index| match bit_fields {
                    BitFields::Values => self.field(whole, index, span),
                    BitFields::Words => self.member_with_field(whole, index, span),
                };
                return Some(fields.map(part).collect());
            }
            TyKind::Array { length, .. } => self.cx.types.length(length)?,
            TyKind::LongVector { length, .. } => length.into(),
            TyKind::Numeric(Numeric { shape: Shape::Vector(count) | Shape::Matrix { rows: count, .. }, .. }) => {
                count.into()
            }
            _ => return None,
        };
        let whole = self.once_place(value);
        Some((0..count).map(|index| self.element(whole, index, span)).collect())
    }

    /// The scalars and objects of a value, in order.
    pub fn components(&mut self, value: Value) -> Vec<Value> {
        let (mut leaves, mut supply) = (Vec::new(), vec![value]);
        while let Some(next) = supply.pop() {
            match self.parts(next, BitFields::Values) {
                Some(parts) => supply.extend(parts.into_iter().rev()),
                None => leaves.push(next),
            }
        }
        leaves
    }

    /// As [`Self::components`], for a value that may be too large.
    pub fn flatten(&mut self, value: Value) -> Checked<Vec<Value>> {
        self.require_flat(value.ty, self.span_of(value))?;
        Ok(self.components(value))
    }

    pub fn require_flat(&mut self, ty: Ty, span: Span) -> Checked<()> {
        let limit = limits::CONSTANT_COMPONENTS;
        if self.part_count(ty) > limit {
            let message = format!("`{}` has more parts than the limit of {limit} for one value", self.type_name(ty));
            return self.fail(span, Code::Limit, message);
        }
        if let parts @ 2.. = self.part_count(ty) {
            self.spend(parts, span)?;
        }
        self.require_complete(ty, span)
    }

    /// A value of `ty` from the scalars of `values`, of which there must be just enough.
    pub fn assemble(&mut self, ty: Ty, values: &[Value], span: Span) -> Checked<Value> {
        let ty = self.plain(ty);
        let (needed, given) = (self.leaf_count(ty), self.total_leaves(values));
        if given != needed {
            let message = format!("`{}` takes {needed} components, but is given {given}", self.type_name(ty));
            return self.fail(span, Code::BadConstructor, message);
        }
        self.require_flat(ty, span)?;
        for value in values {
            self.require_flat(value.ty, self.span_of(*value))?;
        }
        self.take(
            ty,
            &mut Supply { values: values.iter().rev().copied().collect(), bit_fields: BitFields::Values },
            span,
        )
    }

    pub fn total_leaves(&self, values: &[Value]) -> usize {
        values.iter().fold(0, |sum, value| sum.saturating_add(self.leaf_count(value.ty)))
    }

    fn take(&mut self, ty: Ty, supply: &mut Supply, span: Span) -> Checked<Value> {
        let ty = self.plain(ty);
        if let Some(&whole) = supply.values.last().filter(|next| next.ty == ty) {
            supply.values.pop();
            return Ok(whole);
        }
        match self.kind(ty) {
            TyKind::Array { element, length } => {
                let length = self.cx.types.length(length).unwrap_or(0);
                let elements = (0..length).map(|_| self.take(element, supply, span)).collect::<Checked<Vec<_>>>()?;
                Ok(self.construct(ty, &elements, span))
            }
            TyKind::Record(id) if supply.bit_fields == BitFields::Words => self.take_members(ty, id, supply, span),
            TyKind::Record(id) => {
                let mut fields = Vec::new();
                for index in self.named_fields(id) {
                    fields.push((index, self.take(self.records[id].fields[index].declaration.ty, supply, span)?));
                }
                self.record_from_fields(id, &fields, span)
            }
            TyKind::LongVector { base, length } => {
                let scalar = self.scalar(base);
                let components = (0..length).map(|_| self.take(scalar, supply, span)).collect::<Checked<Vec<_>>>()?;
                Ok(self.construct(ty, &components, span))
            }
            TyKind::Numeric(numeric) => self.take_numeric(ty, numeric, supply, span),
            _ => {
                let leaf = self.take_piece(supply, 1, span)?;
                self.cast(leaf, ty, span)
            }
        }
    }

    fn take_members(&mut self, ty: Ty, id: RecordId, supply: &mut Supply, span: Span) -> Checked<Value> {
        let types = self.member_types(id);
        let mut members = vec![None; types.len()];
        for index in self.named_fields(id) {
            let member = self.records[id].fields[index].member as usize;
            members[member].get_or_insert(self.take(types[member], supply, span)?);
        }
        let members = members.into_iter().zip(types).map(|(member, ty)| member.unwrap_or_else(|| self.zero(ty, span)));
        let members: Vec<_> = members.collect();
        Ok(self.construct(ty, &members, span))
    }

    fn take_numeric(&mut self, ty: Ty, numeric: Numeric, supply: &mut Supply, span: Span) -> Checked<Value> {
        let (mut pieces, mut missing) = (Values::new(), numeric.shape.count());
        while missing > 0 {
            let piece = self.take_piece(supply, missing, span)?;
            let Some(Numeric { shape, .. }) = self.numeric(piece.ty) else {
                let message = format!("a value of type `{}` cannot be part of `{numeric}`", self.type_name(piece.ty));
                return self.fail(self.span_of(piece), Code::TypeMismatch, message);
            };
            missing -= shape.count();
            pieces.push(self.with_base(piece, numeric.base));
        }
        Ok(self.construct(ty, &pieces, span))
    }

    /// The next leaf, or the next vector if it has at most `room` components.
    fn take_piece(&mut self, supply: &mut Supply, room: u8, span: Span) -> Checked<Value> {
        while let Some(next) = supply.values.pop() {
            let fits = |numeric: Numeric| !numeric.shape.is_true_matrix() && numeric.shape.count() <= room;
            match (!self.numeric(next.ty).is_some_and(fits)).then(|| self.parts(next, supply.bit_fields)).flatten() {
                Some(parts) => supply.values.extend(parts.into_iter().rev()),
                None => return Ok(next),
            }
        }
        self.fail(span, Code::BadConstructor, "there are too few components")
    }

    pub(super) fn flat_cast(&mut self, value: Value, to: Ty, span: Span) -> Checked<Value> {
        let is_data = |ty| {
            matches!(
                self.kind(ty),
                TyKind::Numeric(_)
                    | TyKind::LongVector { .. }
                    | TyKind::Enum(_)
                    | TyKind::Array { .. }
                    | TyKind::Record(_)
            )
        };
        let (given, needed) = (self.leaf_count(value.ty), self.leaf_count(to));
        let splats = given == 1 && self.numeric(value.ty).is_some();
        let is_wrapped = self.object(value.ty).is_some() && needed == 1 && self.numeric(to).is_none();
        if !(is_data(value.ty) || is_wrapped) || !is_data(to) || given < needed && !splats {
            let (from, to) = (self.type_name(value.ty), self.type_name(to));
            return self.fail(span, Code::InvalidCast, format!("a value of type `{from}` cannot be cast to `{to}`"));
        }
        self.require_complete(to, span)?;
        let is_zero = splats && self.constant_of(value).is_some_and(|values| values[0].as_f64().to_bits() == 0);
        if !is_zero || self.holds_opaque(to) {
            self.require_flat(to, span)?;
        }
        if is_zero {
            return Ok(self.zero(to, span));
        }
        self.require_flat(value.ty, span)?;
        let value = self.concrete_unless_constant(value);
        let values = if splats { Values::from_elem(self.once(value), needed) } else { Values::from_elem(value, 1) };
        self.take(to, &mut Supply { values, bit_fields: BitFields::Words }, span)
    }
}
