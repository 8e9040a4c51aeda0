//! Swizzles and indices.

use crate::hir::ExprKind;
use crate::hlsl::check::reachability::StrayIndex;
use smallvec::SmallVec;

use super::Tree;
use crate::diag::Code;
use crate::hlsl::check::{Base, Checked, Ident, Numeric, Shape, TyKind, Value};
use crate::source::Span;
use crate::types::{ArrayLength, Extent};
type Components = SmallVec<[u8; 4]>;

fn vector_components(text: &[u8], sets: &[&[u8; 4]]) -> Option<Components> {
    let set = sets.iter().find(|set| text.first().is_some_and(|first| set.iter().any(|letter| letter == first)))?;
    let mut components = Components::new();
    for letter in text {
        components.push(set.iter().position(|own| own == letter)? as u8);
    }
    Some(components)
}

/// The rows and columns of `_m00_m11` or `_11_22`, from 0. With `mixes`, one swizzle may have both forms.
fn matrix_cells(text: &str, mixes: bool) -> Option<Vec<(u8, u8)>> {
    let cell = |part: &str| match *part.as_bytes() {
        [b'm', row @ b'0'..=b'9', column @ b'0'..=b'9'] => Some((row - b'0', column - b'0')),
        [row @ b'1'..=b'9', column @ b'1'..=b'9'] => Some((row - b'1', column - b'1')),
        _ => None,
    };
    let parts = text.strip_prefix('_')?.split('_');
    let is_mixed = parts.clone().any(|part| part.starts_with('m') != text.starts_with("_m"));
    parts.map(cell).collect::<Option<_>>().filter(|_| mixes || !is_mixed)
}

impl Tree<'_> {
    pub fn named_components(&mut self, base: Value, numeric: Numeric, ident: Ident) -> Checked<Value> {
        let text = self.text(ident.name);
        let components = match numeric.shape {
            Shape::Matrix { rows, columns } => matrix_cells(text, !self.is_dxc()).map(|cells| {
                let position =
                    |(row, column)| if row < rows && column < columns { row * columns + column } else { u8::MAX };
                cells.into_iter().map(position).collect()
            }),
            _ => vector_components(
                text.as_bytes(),
                if self.is_dxc() { &[b"xyzw", b"rgba"] } else { &[b"xyzw", b"rgba", b"stpq"] },
            ),
        };
        let fault = match components {
            None if matches!(numeric.shape, Shape::Matrix { .. }) => {
                "must be made of cells such as _m00, or of cells such as _11"
            }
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
            TyKind::Array { length: ArrayLength::Sized(Extent::Fixed(length)), .. } => length,
            TyKind::Array { length: ArrayLength::Implicit(id), .. } => {
                self.note_index(id, index);
                u32::MAX
            }
            TyKind::Array { .. } => u32::MAX,
            TyKind::LongVector { length, .. } => length.into(),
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
        let (base, index) = (self.concrete(base), self.convert_argument(index, ty)?);
        if let Some(position) = self.integer_of(index).filter(|position| !(0..length.into()).contains(position)) {
            let message = format!("the index {position} is outside `{}`", self.type_name(base.ty));
            // With DXC, such an access to an array may stand in code that never runs.
            if !self.is_dxc() || self.numeric(base.ty).is_some() || position < 0 {
                return self.fail(self.span_of(index), Code::IndexOutOfRange, message);
            }
            let element = self.element(base, length - 1, span);
            let stray = StrayIndex { element: element.expr, span: self.span_of(index), message };
            // As in C, a member with one element may stand for a longer array.
            let is_open = length == 1 && matches!(self.cx.exprs[base.expr].kind, ExprKind::Member { .. });
            if is_open || self.frame.function.is_none() {
                self.report_stray_index(false, stray);
            } else {
                self.frame.stray_indices.push(stray);
            }
            return Ok(element);
        }
        Ok(self.element_at(base, index, span))
    }
}
