//! The ways in which subgroup and atomic operations combine numbers.

use super::{Binary, Kind};
use crate::test::Value;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Reduction {
    Add,
    Mul,
    Min,
    Max,
    And,
    Or,
    Xor,
}

impl Reduction {
    /// Those that a kind of number has.
    pub fn all(kind: Kind) -> &'static [Reduction] {
        use Reduction::*;
        let all = &[Add, Mul, Min, Max, And, Or, Xor];
        match kind {
            Kind::Bool => &all[4..],
            _ if kind.is_float() => &all[..4],
            _ => all,
        }
    }

    /// Panics if a sum or a product of floats is not exact, since it then depends on the order.
    pub fn apply(self, kind: Kind, left: Value, right: Value) -> Value {
        let compute = |operator: Binary| operator.apply(kind, left, right).expect("the result is exact");
        let pick = |operator| if compute(operator) == true.into() { left } else { right };
        let exact = match self {
            Reduction::Add => compute(Binary::Add),
            Reduction::Mul => compute(Binary::Multiply),
            Reduction::Min => pick(Binary::Less),
            Reduction::Max => pick(Binary::Greater),
            Reduction::And => compute(Binary::BitAnd),
            Reduction::Or => compute(Binary::BitOr),
            Reduction::Xor => compute(Binary::BitXor),
        };
        let result = kind.stored().round(exact);
        assert!(!kind.is_float() || result == exact, "{exact} is rounded");
        result
    }

    /// The result for no operands. The least and greatest of no floats are infinite, and a driver may assume that no
    /// float is.
    pub fn identity(self, kind: Kind) -> Option<Value> {
        let scalar = kind.stored();
        let greatest = (1 << (8 * scalar.size() - usize::from(scalar.is_signed()))) - 1;
        let number = match self {
            Reduction::Min | Reduction::Max if kind.is_float() => return None,
            Reduction::Add | Reduction::Or | Reduction::Xor => 0,
            Reduction::Mul => 1,
            Reduction::And if kind == Kind::Bool => 1,
            Reduction::And => -1,
            Reduction::Min => greatest,
            Reduction::Max => greatest + 1,
        };
        Some(scalar.round(Value::Int(number)))
    }
}
