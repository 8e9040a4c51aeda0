//! The operators, and what they compute. All but `&&` and `||` work on each component of vectors and matrices.

use super::{Kind, Undefined};
use crate::test::Value;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Unary {
    Negate,
    /// Of Booleans, or of each bit of integers.
    Not,
    /// The operand is a place. The result is its old value if `postfix` is set.
    Step {
        by: i8,
        postfix: bool,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    BitAnd,
    BitOr,
    BitXor,
    ShiftLeft,
    ShiftRight,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    Equal,
    NotEqual,
    And,
    Or,
}

impl Binary {
    pub const COMPARISONS: [Binary; 6] =
        [Binary::Less, Binary::LessEqual, Binary::Greater, Binary::GreaterEqual, Binary::Equal, Binary::NotEqual];

    pub fn symbol(self) -> &'static str {
        ["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>", "<", "<=", ">", ">=", "==", "!=", "&&", "||"]
            [self as usize]
    }

    /// GLSL's function for a comparison of vectors.
    pub fn comparison_name(self) -> Option<&'static str> {
        let names = ["lessThan", "lessThanEqual", "greaterThan", "greaterThanEqual", "equal", "notEqual"];
        Binary::COMPARISONS.iter().position(|&other| other == self).map(|index| names[index])
    }

    /// The exact result, where both languages define it. `kind` is the left operand's.
    pub fn apply(self, kind: Kind, left: Value, right: Value) -> Result<Value, Undefined> {
        if self.comparison_name().is_some() {
            let order = match (left, right) {
                (Value::Int(left), Value::Int(right)) => left.cmp(&right),
                _ => left.to_f64().partial_cmp(&right.to_f64()).ok_or(Undefined("a NaN is compared"))?,
            };
            let holds = [order.is_lt(), order.is_le(), order.is_gt(), order.is_ge(), order.is_eq(), order.is_ne()];
            return Ok(holds[self as usize - Binary::Less as usize].into());
        }
        if kind.is_float() {
            self.on_floats(left.to_f64(), right.to_f64()).map(Value::Float)
        } else {
            self.on_integers(kind.stored().size() as u32 * 8, left.to_int(), right.to_int()).map(Value::Int)
        }
    }

    fn on_floats(self, left: f64, right: f64) -> Result<f64, Undefined> {
        // A double's own rounding shows in what the inverse operation leaves over.
        let (result, is_exact) = match self {
            Binary::Add => (left + right, left + right - left == right && left + right - right == left),
            Binary::Subtract => return Binary::Add.on_floats(left, -right),
            Binary::Multiply => (left * right, left.mul_add(right, -(left * right)) == 0.0),
            _ => (0.0, false),
        };
        if is_exact { Ok(result) } else { Err(Undefined("a float is rounded")) }
    }

    fn on_integers(self, width: u32, left: i128, right: i128) -> Result<i128, Undefined> {
        Ok(match self {
            Binary::Divide | Binary::Remainder if right == 0 => return Err(Undefined("a division by zero")),
            Binary::Divide if right == -1 && left == -(1 << (width - 1)) => {
                return Err(Undefined("a division overflows"));
            }
            Binary::Remainder if left < 0 || right < 0 => return Err(Undefined("a remainder of a negative number")),
            Binary::ShiftLeft | Binary::ShiftRight if !(0..width.into()).contains(&right) => {
                return Err(Undefined("a shift is too long"));
            }
            Binary::Add => left + right,
            Binary::Subtract => left - right,
            Binary::Multiply => left.wrapping_mul(right),
            Binary::Divide => left / right,
            Binary::Remainder => left % right,
            Binary::BitAnd | Binary::And => left & right,
            Binary::BitOr | Binary::Or => left | right,
            Binary::BitXor => left ^ right,
            Binary::ShiftLeft => left << right,
            Binary::ShiftRight => left >> right,
            _ => unreachable!("comparisons do not come here"),
        })
    }
}

impl Unary {
    pub fn apply(self, kind: Kind, value: Value) -> Result<Value, Undefined> {
        match (self, value) {
            (Unary::Step { by, .. }, _) => Binary::Add.apply(kind, value, by.into()),
            (Unary::Negate, Value::Float(number)) => Ok(Value::Float(-number)),
            (Unary::Negate, _) => Ok(Value::Int(-value.to_int())),
            (Unary::Not, _) if kind == Kind::Bool => Ok((value.to_int() == 0).into()),
            (Unary::Not, _) => Ok(Value::Int(!value.to_int())),
        }
    }
}

/// A conversion to `kind`, before any wrapping.
pub fn convert(kind: Kind, value: Value) -> Result<Value, Undefined> {
    match (kind, value) {
        (Kind::Number(scalar), Value::Float(number)) if !scalar.is_float() => {
            let whole = Value::Int(value.to_int());
            let fits = scalar.round(whole) == whole && (scalar.is_signed() || number >= 0.0);
            if fits { Ok(whole) } else { Err(Undefined("a conversion is out of range")) }
        }
        _ => Ok(value),
    }
}
