//! The values that the evaluator computes with.

use std::fmt;

use super::{Kind, Type};
use crate::test::Value;

/// A value of any [`Type`]. A Boolean is the integer 0 or 1.
#[derive(Clone, PartialEq, Debug)]
pub enum Data {
    /// A scalar that has not been assigned.
    Unset,
    Scalar(Value),
    Parts(Vec<Data>),
}

/// Why a program has no single result: it has undefined behaviour, or devices may round differently.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Undefined(pub &'static str);

impl fmt::Display for Undefined {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.0)
    }
}

impl<T: Into<Value>> From<T> for Data {
    fn from(value: T) -> Data {
        Data::Scalar(value.into())
    }
}

impl FromIterator<Data> for Data {
    fn from_iter<I: IntoIterator<Item = Data>>(parts: I) -> Data {
        Data::Parts(parts.into_iter().collect())
    }
}

impl Data {
    /// Takes each scalar in turn from `scalar`.
    pub fn build(ty: &Type, scalar: &mut dyn FnMut(Kind) -> Data) -> Data {
        match *ty {
            Type::Scalar(kind) => scalar(kind),
            _ => ty.parts().map(|part| Data::build(&part, scalar)).collect(),
        }
    }

    /// The value of type `ty` with these exact scalars. Integers wrap, and a float must need no rounding.
    pub fn exact(ty: &Type, values: impl IntoIterator<Item = Value>) -> Result<Data, Undefined> {
        let (mut values, mut outcome) = (values.into_iter(), Ok(()));
        let data = Data::build(ty, &mut |kind| {
            let value = values.next().expect("there is a value for each component");
            let Kind::Number(scalar) = kind else { return (value.to_f64() != 0.0).into() };
            let stored = scalar.round(value);
            let is_exact = match value {
                Value::Int(number) => stored.to_int() == number,
                Value::Float(number) => stored.to_f64() == number,
            };
            if scalar.is_float() && !(is_exact && stored.to_f64().is_finite()) {
                outcome = Err(Undefined("a float is rounded"));
            }
            Data::Scalar(stored)
        });
        outcome.map(|()| data)
    }

    pub fn parts(&self) -> &[Data] {
        if let Data::Parts(parts) = self { parts } else { &[] }
    }

    /// Every scalar, in order.
    pub fn values(&self) -> Result<Vec<Value>, Undefined> {
        let mut values = Vec::new();
        self.collect_values(&mut values).map(|()| values)
    }

    fn collect_values(&self, values: &mut Vec<Value>) -> Result<(), Undefined> {
        match self {
            Data::Unset => return Err(Undefined("a value is used before it is set")),
            Data::Scalar(value) => values.push(*value),
            Data::Parts(parts) => parts.iter().try_for_each(|part| part.collect_values(values))?,
        }
        Ok(())
    }

    /// Of a scalar.
    pub fn to_int(&self) -> Result<i128, Undefined> {
        Ok(self.values()?[0].to_int())
    }
}

/// Applies `operation` to each component of `operands` in turn. A scalar operand serves for every component.
pub fn componentwise(
    result: &Type,
    operands: &[Data],
    operation: impl Fn(&[Value]) -> Result<Value, Undefined>,
) -> Result<Data, Undefined> {
    let operands = operands.iter().map(Data::values).collect::<Result<Vec<_>, _>>()?;
    let component =
        |index: usize| operation(&operands.iter().map(|values| values[index % values.len()]).collect::<Vec<_>>());
    Data::exact(result, (0..result.components()).map(component).collect::<Result<Vec<_>, _>>()?)
}
