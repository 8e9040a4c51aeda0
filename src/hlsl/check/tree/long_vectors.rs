//! Vectors of more than four components. They are arrays in the typed tree, which every device takes, and an operation
//! on them is the same operation on each run of four components.

use super::Tree;
use crate::diag::Code;
use crate::hir::{BinaryOp, UnaryOp};
use crate::hlsl::check::intrinsics::Values;
use crate::hlsl::check::{Base, Checked, Shape, Ty, TyKind, Value};
use crate::source::Span;

impl Tree<'_> {
    /// The scalar and the length.
    pub fn long_vector(&self, ty: Ty) -> Option<(Base, u16)> {
        if let TyKind::LongVector { base, length } = self.kind(ty) { Some((base, length)) } else { None }
    }

    /// `vector<base, length>`, short or long.
    pub fn any_vector(&mut self, base: Base, length: u16) -> Ty {
        match u8::try_from(length) {
            Ok(size @ ..=4) => self.numeric_type(base, Shape::Vector(size)),
            _ => self.intern(TyKind::LongVector { base, length }),
        }
    }

    pub fn holds_long_vector(&self, ty: Ty) -> bool {
        let ty = self.innermost(ty);
        self.long_vector(ty).is_some() || self.record_of(ty).is_some_and(|id| self.records[id].has_long_vector)
    }

    pub fn refuse_long_vector(&mut self, ty: Ty, place: &str, span: Span) -> Checked<()> {
        if !self.holds_long_vector(ty) {
            return Ok(());
        }
        self.fail(span, Code::MisplacedType, format!("a vector of more than four components cannot be in {place}"))
    }

    /// The operands for each run of components. A scalar, and an operand that is `whole`, is in every run.
    pub fn pieces(&mut self, operands: &[Value], whole: &[bool], span: Span) -> Checked<Vec<Values>> {
        let lengths = operands.iter().filter_map(|operand| self.long_vector(operand.ty)).map(|long| long.1);
        let length = lengths.min().unwrap_or(0);
        let mut pieces = vec![Values::new(); usize::from(length).div_ceil(4)];
        for (at, &operand) in operands.iter().enumerate() {
            let Some((base, _)) = self.long_vector(operand.ty).filter(|_| whole.get(at) != Some(&true)) else {
                if self.leaf_count(operand.ty) != 1 && whole.get(at) != Some(&true) {
                    let message = format!("`{}` does not go together with a long vector", self.type_name(operand.ty));
                    return self.fail(self.span_of(operand), Code::TypeMismatch, message);
                }
                let operand = if self.constant_of(operand).is_some() { operand } else { self.once(operand) };
                pieces.iter_mut().for_each(|piece| piece.push(operand));
                continue;
            };
            let ty = self.any_vector(base, length);
            let operand = self.convert(operand, ty)?;
            let operand = self.once(operand);
            for (piece, run) in pieces.iter_mut().zip(self.flatten(operand)?.chunks(4)) {
                let ty = self.vector(base, run.len() as u8);
                piece.push(self.construct(ty, run, span));
            }
        }
        Ok(pieces)
    }

    pub fn join_pieces(&mut self, pieces: &[Value], span: Span) -> Checked<Value> {
        let base = pieces.first().and_then(|piece| self.numeric(piece.ty)).map_or(Base::F32, |numeric| numeric.base);
        let ty = self.any_vector(base.concrete(), self.total_leaves(pieces) as u16);
        self.assemble(ty, pieces, span)
    }

    /// `++` or `--`.
    pub(super) fn step_long_vector(&mut self, op: UnaryOp, target: Value, span: Span) -> Checked<Value> {
        let is_up = matches!(op, UnaryOp::PreIncrement | UnaryOp::PostIncrement);
        let (place, literal) = (self.once_place(target), self.scalar(Base::LiteralInt));
        let (old, one) = (self.once(place), self.number(literal, 1.0, span));
        let new = self.binary(if is_up { BinaryOp::Add } else { BinaryOp::Subtract }, old, one, span)?;
        let stored = self.assign(place, new, span)?;
        let is_prefix = matches!(op, UnaryOp::PreIncrement | UnaryOp::PreDecrement);
        Ok(if is_prefix { stored } else { self.sequence(&[old, stored, old], span) })
    }

    /// Applies an operator piece by piece; `None` if no operand is a long vector.
    pub(super) fn by_pieces(
        &mut self,
        operands: &[Value],
        span: Span,
        apply: impl Fn(&mut Self, &[Value]) -> Checked<Value>,
    ) -> Option<Checked<Value>> {
        operands.iter().any(|operand| self.long_vector(operand.ty).is_some()).then(|| {
            let pieces = self.pieces(operands, &[], span)?;
            let results = pieces.iter().map(|piece| apply(self, piece)).collect::<Checked<Vec<_>>>()?;
            self.join_pieces(&results, span)
        })
    }
}
