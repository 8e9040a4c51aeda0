//! Which implicit conversions there are, and what each costs when overloads are ranked.

use super::types::Conversion;
use crate::base::limits;
use crate::hlsl::check::{Base, RecordId, Shape, Tree, Ty, TyKind, Value};

/// A sum of the steps below. One step outweighs any number of those before it.
pub type Cost = u128;

const fn step(rank: u32) -> Cost {
    1 << (rank * 12)
}

const NUDGE: Cost = step(0);
const SPLAT: Cost = step(1);
const PROMOTION: Cost = step(2);
const SIGN_CHANGE: Cost = step(3);
const NARROWING: Cost = step(4);
const TO_FLOAT: Cost = step(5);
const CHANGE_OF_KIND: Cost = step(6);
const TO_BOOL: Cost = step(7);
const AGGREGATE: Cost = step(8);
pub(super) const TRUNCATION: Cost = step(9);

fn base_cost(from: Base, to: Base) -> Cost {
    let distance = NUDGE * Cost::from((from.concrete() as u8).abs_diff(to as u8));
    let same_kind = from.is_float() == to.is_float() && from != Base::Bool;
    distance
        + match (from, to) {
            _ if from.concrete() == to || from == to => return 0,
            (_, Base::Bool) => TO_BOOL,
            _ if same_kind && from.is_literal() => distance,
            _ if same_kind && from.unsigned().is_some() && from.unsigned() == to.unsigned() => {
                // Where both meet in an operation, the unsigned one wins too.
                SIGN_CHANGE + Cost::from(to < from) * SPLAT
            }
            _ if same_kind && from < to => PROMOTION,
            _ if same_kind => NARROWING,
            (Base::Bool, _) if to.is_integer() => NARROWING + Cost::from(to != Base::I32) * SPLAT,
            // Of the floats, `float` is the nearest to any integer.
            _ if to.is_float() => TO_FLOAT + Cost::from(to != Base::F32) * SPLAT,
            _ => CHANGE_OF_KIND + Cost::from(to != Base::I32) * SPLAT,
        }
}

/// As DXC ranks them. Many come out equal, which makes a call ambiguous.
fn dxc_base_cost(from: Base, to: Base) -> Cost {
    const TO_SIGNED: Cost = SIGN_CHANGE;
    const TO_UNSIGNED: Cost = NARROWING;
    const LOSS: Cost = TO_FLOAT;
    const OTHER_KIND: Cost = CHANGE_OF_KIND;
    let width = |base: Base| {
        if base.is_minimum_precision() { 8 + u32::from(base != Base::Min12Int) } else { base.scalar().bits() }
    };
    let (is_wider, is_narrower) = (width(to) > width(from), width(to) < width(from));
    let is_signed = |base: Base| base.scalar().is_signed_integer();
    match (from, to) {
        _ if from == to => 0,
        (Base::Bool, _) => OTHER_KIND,
        (_, Base::Bool) => LOSS,
        _ if from.is_literal() && from.is_float() == to.is_float() => {
            Cost::from(to.is_minimum_precision()) * OTHER_KIND
        }
        (Base::Half, Base::F32 | Base::F64) => PROMOTION,
        (Base::Half, _) | (Base::Min10Float | Base::Min16Float, Base::Half) => LOSS + PROMOTION,
        _ if from.is_float() => {
            if to > from {
                PROMOTION
            } else {
                LOSS
            }
        }
        _ if to.is_float() => OTHER_KIND + Cost::from(to == Base::Half && !from.is_literal()) * LOSS,
        _ if is_signed(from) == is_signed(to) => {
            if is_wider {
                PROMOTION
            } else {
                LOSS
            }
        }
        (Base::Min12Int | Base::Min16Int, _) => OTHER_KIND,
        _ if is_signed(from) && is_wider => PROMOTION,
        _ if is_signed(from) => TO_UNSIGNED + Cost::from(is_narrower) * LOSS,
        _ if is_narrower || to.is_minimum_precision() => LOSS,
        _ => TO_SIGNED + Cost::from(is_wider) * PROMOTION,
    }
}

pub(super) fn shape_cost(from: Shape, to: Shape) -> Option<Cost> {
    match (from, to) {
        _ if from == to => Some(0),
        _ if from.count() == 1 => Some(if to.count() == 1 { NUDGE } else { SPLAT }),
        (Shape::Matrix { rows, columns }, Shape::Matrix { rows: kept_rows, columns: kept_columns }) => {
            (kept_rows <= rows && kept_columns <= columns).then_some(truncation(from, to))
        }
        _ if from.count() == to.count() => Some(NUDGE),
        _ if to.count() == 1 => Some(truncation(from, to)),
        _ if from.is_true_matrix() || to.is_true_matrix() => None,
        _ => (to.count() < from.count()).then(|| truncation(from, to)),
    }
}

fn truncation(from: Shape, to: Shape) -> Cost {
    TRUNCATION + NUDGE * Cost::from(from.count().saturating_sub(to.count()))
}

impl Tree<'_> {
    /// `None` if the value does not convert implicitly.
    pub fn conversion_cost(&mut self, value: Value, to: Ty) -> Option<Cost> {
        let to = self.plain(to);
        match self.kind(value.ty) {
            _ if value.ty == to => Some(0),
            TyKind::Object(_) => match self.views().convert_object(value, to) {
                Some(_) => Some(PROMOTION),
                None => self.views().object_contents(value).and_then(|contents| self.conversion_cost(contents, to)),
            },
            TyKind::Record(_) if self.object(to).is_some() && self.views().convert_object(value, to).is_some() => {
                Some(PROMOTION)
            }
            TyKind::Record(id) if self.conversion_operator(id, to).is_some() => Some(AGGREGATE),
            _ => self.type_cost(value.ty, to),
        }
    }

    pub fn type_cost(&mut self, from: Ty, to: Ty) -> Option<Cost> {
        match (self.kind(from), self.kind(to)) {
            _ if from == to => Some(0),
            (TyKind::Numeric(from), TyKind::Numeric(to)) => {
                Some(self.rank(shape_cost(from.shape, to.shape)?, from.base, to.base))
            }
            (TyKind::LongVector { base: from, length }, TyKind::LongVector { base: to, length: kept }) => {
                (kept <= length).then(|| self.rank(Cost::from(kept < length) * TRUNCATION, from, to))
            }
            (TyKind::LongVector { base, .. }, TyKind::Numeric(to)) => {
                (!matches!(to.shape, Shape::Matrix { .. })).then(|| self.rank(TRUNCATION, base, to.base))
            }
            (TyKind::Numeric(from), TyKind::LongVector { base, .. }) => {
                (from.shape.count() == 1).then(|| self.rank(SPLAT, from.base, base))
            }
            (TyKind::Enum(_), TyKind::Numeric(to)) if self.is_dxc() => Some(
                shape_cost(Shape::Scalar, to.shape)?
                    + dxc_base_cost(Base::Bool, Base::I32)
                    + Cost::from(to.base == Base::Bool) * NARROWING,
            ),
            (TyKind::Enum(id), TyKind::Numeric(_)) => {
                let underlying = self.scalar(self.enums[id].underlying);
                Some(self.type_cost(underlying, to)? + PROMOTION)
            }
            (TyKind::Record(source), TyKind::Record(target)) if self.records[target].is_interface => {
                self.implements(source, target).then_some(PROMOTION)
            }
            (TyKind::Record(source), TyKind::Record(target)) => {
                match self.path_to_base(source, target) {
                    Some(path) => Some(PROMOTION * path.len() as Cost),
                    // HLSL 2021 made this an error.
                    None => (self.is_dxc()
                        && !self.is_2021()
                        && self.part_count(from) <= limits::CONSTANT_COMPONENTS
                        && self.laid_out_alike(from, to))
                    .then_some(AGGREGATE),
                }
            }
            // DXC converts no scalar of an array, but it sees any array as one row of them.
            (TyKind::Array { .. }, TyKind::Array { .. })
                if self.is_dxc() && self.object(self.innermost(from)).is_none() =>
            {
                let elements = [from, to].map(|ty| self.innermost(ty));
                let alike = match elements.map(|element| self.numeric(element)) {
                    [Some(from), Some(to)] => from.base.scalar() == to.base.scalar(),
                    _ => self.shared(elements[0]) == self.shared(elements[1]),
                };
                let is_sized = self.part_count(from) > 0 && self.part_count(to) > 0;
                (alike && is_sized && self.leaf_count(from) == self.leaf_count(to)).then_some(AGGREGATE)
            }
            (TyKind::Array { element: from, length }, TyKind::Array { element: to, length: wanted }) => {
                let alike = length == wanted && self.leaf_count(from) == self.leaf_count(to);
                let same_object = self.object(from).is_some() && self.shared(from) == self.shared(to);
                alike
                    .then(|| if same_object { Some(0) } else { self.type_cost(from, to) })?
                    .map(|cost| cost + AGGREGATE)
            }
            _ => None,
        }
    }

    /// The cost of a change of shape that costs `shape`, with one of base.
    fn rank(&self, shape: Cost, from: Base, to: Base) -> Cost {
        // DXC does not tell near misses apart.
        if self.is_dxc() { shape - shape % SPLAT + dxc_base_cost(from, to) } else { shape + base_cost(from, to) }
    }

    /// Whether two types differ only in the names of structures and their members.
    fn laid_out_alike(&self, left: Ty, right: Ty) -> bool {
        match (self.kind(left), self.kind(right)) {
            (TyKind::Record(left), TyKind::Record(right)) if left != right => {
                let (left, right) = (&self.records[left].fields, &self.records[right].fields);
                left.len() == right.len()
                    && left
                        .iter()
                        .zip(right)
                        .all(|(left, right)| self.laid_out_alike(left.declaration.ty, right.declaration.ty))
            }
            (TyKind::Array { element, length }, TyKind::Array { element: other, length: other_length }) => {
                length == other_length && self.laid_out_alike(element, other)
            }
            _ => self.plain(left) == self.plain(right),
        }
    }

    /// The `operator T()` whose `T` is nearest to `to`, with the structure or the nearest base that declares any.
    pub(super) fn conversion_operator(&mut self, record: RecordId, to: Ty) -> Option<(RecordId, Conversion)> {
        let owner = self.records[record].converts_as?;
        let ranked = self.records[owner]
            .conversions
            .clone()
            .into_iter()
            .filter_map(|conversion| Some((self.type_cost(conversion.result, to)?, conversion)));
        ranked.min_by_key(|ranked| ranked.0).map(|best| (owner, best.1))
    }
}
