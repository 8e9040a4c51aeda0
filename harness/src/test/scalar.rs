//! Numbers, and how they are stored in memory.

use std::fmt;

use half::f16;

/// The type of one number in memory.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Scalar {
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    F16,
    F32,
    F64,
}

/// A number of any [`Scalar`] type, held exactly.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Value {
    Int(i128),
    Float(f64),
}

impl Scalar {
    /// The size in bytes.
    pub fn size(self) -> usize {
        match self {
            Scalar::I8 | Scalar::U8 => 1,
            Scalar::I16 | Scalar::U16 | Scalar::F16 => 2,
            Scalar::I32 | Scalar::U32 | Scalar::F32 => 4,
            Scalar::I64 | Scalar::U64 | Scalar::F64 => 8,
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Scalar::F16 | Scalar::F32 | Scalar::F64)
    }

    pub fn is_signed(self) -> bool {
        !matches!(self, Scalar::U8 | Scalar::U16 | Scalar::U32 | Scalar::U64)
    }

    /// The value that the low bits of `bits` stand for.
    pub fn decode(self, bits: u64) -> Value {
        let unused = 64 - 8 * self.size() as u32;
        match self {
            Scalar::F16 => Value::Float(f16::from_bits(bits as u16).to_f64()),
            Scalar::F32 => Value::Float(f32::from_bits(bits as u32).into()),
            Scalar::F64 => Value::Float(f64::from_bits(bits)),
            _ if self.is_signed() => Value::Int((((bits << unused) as i64) >> unused).into()),
            _ => Value::Int(((bits << unused) >> unused).into()),
        }
    }

    /// The bits of `value` in this type: integers wrap, and floats round to nearest.
    pub fn to_bits(self, value: Value) -> u64 {
        match self {
            Scalar::F16 => f16::from_f64(value.to_f64()).to_bits().into(),
            Scalar::F32 => (value.to_f64() as f32).to_bits().into(),
            Scalar::F64 => value.to_f64().to_bits(),
            _ => self.to_int_bits(value.to_int()),
        }
    }

    /// `value` as it would be read back after being stored in this type.
    pub fn round(self, value: Value) -> Value {
        self.decode(self.to_bits(value))
    }

    /// A number's place among all of this type. Both zeros have the same.
    pub fn rank(self, bits: u64) -> i128 {
        if !self.is_float() {
            return self.decode(bits).to_int();
        }
        if bits & self.sign_bit() == 0 { bits.into() } else { -i128::from(bits ^ self.sign_bit()) }
    }

    /// The finite number at a place, if the type has one.
    pub fn at_rank(self, rank: i128) -> Option<Value> {
        let bits = if self.is_float() && rank < 0 { -rank as u64 | self.sign_bit() } else { self.to_int_bits(rank) };
        Some(self.decode(bits)).filter(|value| self.rank(bits) == rank && value.to_f64().is_finite())
    }

    fn sign_bit(self) -> u64 {
        1 << (8 * self.size() - 1)
    }

    fn to_int_bits(self, number: i128) -> u64 {
        number as u64 & (u64::MAX >> (64 - 8 * self.size()))
    }

    /// The value at byte `offset`, if `bytes` reaches that far.
    pub fn read(self, bytes: &[u8], offset: usize) -> Option<Value> {
        let mut bits = [0; 8];
        bits[..self.size()].copy_from_slice(bytes.get(offset..)?.get(..self.size())?);
        Some(self.decode(u64::from_le_bytes(bits)))
    }

    /// Stores `value` at byte `offset`, and first grows `bytes` with zeros where it is too short.
    pub fn write(self, bytes: &mut Vec<u8>, offset: usize, value: Value) {
        let end = offset + self.size();
        if bytes.len() < end {
            bytes.resize(end, 0);
        }
        bytes[offset..end].copy_from_slice(&self.to_bits(value).to_le_bytes()[..self.size()]);
    }

    /// The shortest text that reads back as `value` in this type.
    pub fn show(self, value: Value) -> String {
        match (self, value) {
            (Scalar::F16 | Scalar::F32, Value::Float(number)) => format!("{:?}", number as f32),
            _ => value.to_string(),
        }
    }
}

impl Value {
    pub fn to_f64(self) -> f64 {
        match self {
            Value::Int(number) => number as f64,
            Value::Float(number) => number,
        }
    }

    /// Infinite between a finite number and another kind. All NaNs are the same.
    pub fn distance(self, other: Value) -> f64 {
        match (self, other) {
            (Value::Int(a), Value::Int(b)) => a.abs_diff(b) as f64,
            (Value::Float(a), Value::Float(b)) if a == b || (a.is_nan() && b.is_nan()) => 0.0,
            (Value::Float(a), Value::Float(b)) if a.is_finite() && b.is_finite() => (a - b).abs(),
            _ => f64::INFINITY,
        }
    }

    /// The value without its fraction.
    pub fn to_int(self) -> i128 {
        match self {
            Value::Int(number) => number,
            Value::Float(number) => number as i128,
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Value::Int(number) => write!(out, "{number}"),
            Value::Float(number) => write!(out, "{number:?}"),
        }
    }
}

macro_rules! value_from {
    ($variant:ident: $($number:ty),*) => {$(
        impl From<$number> for Value {
            fn from(number: $number) -> Value {
                Value::$variant(number.into())
            }
        }
    )*};
}
value_from!(Int: i8, i16, i32, i64, u8, u16, u32, u64, bool);
value_from!(Float: f16, f32, f64);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_wrap_and_round_to_their_type() {
        assert_eq!(Scalar::I8.round(Value::Int(200)), Value::Int(-56));
        assert_eq!(Scalar::U64.round(Value::Int(-1)), Value::Int(u64::MAX.into()));
        assert_eq!(Scalar::F16.round(Value::Float(0.1)), Value::Float(0.0999755859375));
    }

    #[test]
    fn a_read_past_the_end_gives_nothing() {
        assert_eq!(Scalar::U16.read(&[1, 2, 3], 1), Some(Value::Int(0x0302)));
        assert_eq!(Scalar::U16.read(&[1, 2, 3], 2), None);
        assert_eq!(Scalar::U16.read(&[1, 2, 3], usize::MAX), None);
    }
}
