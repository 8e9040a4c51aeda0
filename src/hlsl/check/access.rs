//! `a.b` and `a[i]`.

use smallvec::SmallVec;

use super::scope::Symbol;
use super::{Base, Checked, Checker, Ident, Numeric, RecordId, Reported, Shape, Ty, TyKind, Value, ast};
use crate::diag::Code;
use crate::sema;
use crate::source::Span;
use crate::types::{ArrayLength, Extent};

type Components = SmallVec<[u8; 4]>;

fn vector_components(text: &str, sets: &[&str]) -> Option<Components> {
    sets.iter().find_map(|set| text.chars().map(|letter| set.find(letter).map(|at| at as u8)).collect())
}

/// The rows and columns of `_m00_m11` or `_11_22`, from 0.
fn matrix_cells(text: &str) -> Option<Vec<(u8, u8)>> {
    let cell = |part: &str| match *part.as_bytes() {
        [b'm', row @ b'0'..=b'9', column @ b'0'..=b'9'] => Some((row - b'0', column - b'0')),
        [row @ b'1'..=b'9', column @ b'1'..=b'9'] => Some((row - b'1', column - b'1')),
        _ => None,
    };
    text.strip_prefix('_')?.split('_').map(cell).collect()
}

impl<'a> Checker<'a> {
    pub(super) fn member_access(&mut self, base: Value, path: &'a ast::Path) -> Checked<Value> {
        let (base, ident) = (self.object_contents(base).unwrap_or(base), path.last.ident);
        match self.kind(base.ty) {
            TyKind::Record(id) => match self.find_member(id, path)?[0] {
                Symbol::Field(owner, index) => self.inherited_field(base, owner, index, ident),
                symbol => self.symbol_value(symbol, ident),
            },
            TyKind::Object(_) => self.object_member(base, ident),
            TyKind::Array { length, .. } if self.text(ident.name) == "Length" && length != ArrayLength::Runtime => {
                Ok(self.uint(self.cx.types.length(length).unwrap_or(0), ident.span))
            }
            _ => match self.numeric(base.ty) {
                Some(numeric) => self.named_components(base, numeric, ident),
                None => self.no_member(base.ty, ident, None),
            },
        }
    }

    /// What `path` names after a `.`; never empty.
    pub(super) fn find_member(&mut self, record: RecordId, path: &'a ast::Path) -> Checked<super::scope::Found> {
        let (ident, own) = (path.last.ident, self.records[record].scope);
        let scope = if path.is_qualified() { self.within(own, |checker| checker.qualifier_scope(path))? } else { None };
        let found = self.scopes.find_in(scope.unwrap_or(own), ident.name, Symbol::is_any);
        if found.is_empty() {
            let names = self.records[record].fields.iter().map(|field| self.text(field.declaration.ident.name));
            let nearest = sema::nearest(self.text(ident.name), names).map(str::to_owned);
            let ty = self.intern(TyKind::Record(record));
            return self.no_member(ty, ident, nearest);
        }
        Ok(found)
    }

    pub(super) fn no_member<T>(&mut self, ty: Ty, ident: Ident, nearest: Option<String>) -> Checked<T> {
        let message = format!("`{}` has no member named `{}`", self.type_name(ty), self.text(ident.name));
        let follows = self.skipped_names.contains(&ident.name);
        let error = self.error(ident.span, Code::UnknownMember, message).follow_on(follows);
        if let Some(nearest) = nearest {
            error.help(format!("did you mean `{nearest}`?"));
        }
        Err(Reported)
    }

    pub(super) fn inherited_field(
        &mut self,
        object: Value,
        owner: RecordId,
        index: usize,
        ident: Ident,
    ) -> Checked<Value> {
        match self.as_base(object, owner, ident.span) {
            Some(part) => Ok(self.field(part, index, ident.span)),
            None => self.no_member(object.ty, ident, None),
        }
    }

    fn named_components(&mut self, base: Value, numeric: Numeric, ident: Ident) -> Checked<Value> {
        let text = self.text(ident.name);
        let components = match numeric.shape {
            Shape::Matrix { rows, columns } => matrix_cells(text).map(|cells| {
                let position =
                    |(row, column)| if row < rows && column < columns { row * columns + column } else { u8::MAX };
                cells.into_iter().map(position).collect()
            }),
            _ => vector_components(text, if self.is_dxc() { &["xyzw", "rgba"] } else { &["xyzw", "rgba", "stpq"] }),
        };
        let fault = match components {
            None if matches!(numeric.shape, Shape::Matrix { .. }) => "must be made of cells such as _m00 or _11",
            None => "must be made of the letters xyzw, or of rgba",
            Some(components) if components.len() > 4 => "has more than four components",
            Some(components) if components.iter().any(|&at| at >= numeric.shape.count()) => "goes past its end",
            Some(components) => {
                let base = self.concrete_unless_constant(base);
                return Ok(self.swizzle(base, &components, ident.span));
            }
        };
        self.fail(ident.span, Code::BadSwizzle, format!("the swizzle `{text}` of `{numeric}` {fault}"))
    }

    pub fn index(&mut self, base: Value, index: Value, span: Span) -> Checked<Value> {
        let length = match self.kind(base.ty) {
            TyKind::Object(_) => return self.index_object(base, index, span),
            TyKind::Array { length: ArrayLength::Sized(Extent::Fixed(length)), .. } => length,
            TyKind::Array { length: ArrayLength::Implicit(id), .. } => {
                self.note_index(id, index);
                u32::MAX
            }
            TyKind::Array { .. } => u32::MAX,
            TyKind::Numeric(Numeric { shape: Shape::Vector(count) | Shape::Matrix { rows: count, .. }, .. }) => {
                count.into()
            }
            _ => {
                return self.fail(span, Code::NotIndexable, format!("`{}` cannot be indexed", self.type_name(base.ty)));
            }
        };
        let index = self.concrete(index);
        let ty = match self.numeric(index.ty) {
            Some(Numeric { base, .. }) if base.is_integer() => self.scalar(base),
            _ => self.scalar(Base::U32),
        };
        let (base, mut index) = (self.concrete(base), self.convert(index, ty)?);
        if let Some(position) = self.integer_of(index).filter(|position| !(0..length.into()).contains(position)) {
            let message = format!("the index {position} is outside `{}`", self.type_name(base.ty));
            // With DXC, such an access to an array may stand in code that never runs.
            if !self.is_dxc() || self.numeric(base.ty).is_some() || position < 0 {
                return self.fail(self.span_of(index), Code::IndexOutOfRange, message);
            }
            self.warn(self.span_of(index), Code::IndexOutOfRange, message).note("the last element is used instead");
            index = self.uint(length - 1, span);
        }
        Ok(self.element_at(base, index, span))
    }
}
