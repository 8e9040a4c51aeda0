//! One constant scalar.

use super::convert;
use crate::types::Scalar;

/// One scalar. Its width is in the type that goes with it; integers are kept wrapped to that width.
/// A 32-bit float may hold more digits than its type until it is encoded.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Value {
    Bool(bool),
    Int(i64),
    Uint(u64),
    Float(f64),
}

impl Value {
    pub fn zero(scalar: Scalar) -> Value {
        convert(Value::Int(0), scalar)
    }

    pub fn one(scalar: Scalar) -> Value {
        convert(Value::Int(1), scalar)
    }

    /// A float is cut toward zero, and saturates.
    pub fn as_i64(self) -> i64 {
        match self {
            Value::Bool(value) => value.into(),
            Value::Int(value) => value,
            Value::Uint(value) => value as i64,
            Value::Float(value) => value as i64,
        }
    }

    /// A negative number wraps.
    pub fn as_u64(self) -> u64 {
        match self {
            Value::Float(value) if value >= 0.0 => value as u64,
            other => other.as_i64() as u64,
        }
    }

    pub fn as_f64(self) -> f64 {
        match self {
            Value::Bool(value) => value.into(),
            Value::Int(value) => value as f64,
            Value::Uint(value) => value as f64,
            Value::Float(value) => value,
        }
    }

    pub fn as_bool(self) -> bool {
        self.as_f64() != 0.0
    }
}
