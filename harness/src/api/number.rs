use crate::test::{Rule, Scalar};

/// A type of the numbers in a resource: an integer of 8 to 64 bits, `f32` or `f64`. Halves are given as their bits.
#[expect(private_bounds, reason = "this seals the trait")]
pub trait Number: Stored {}

pub(super) trait Stored: Copy {
    const SCALAR: Scalar;

    fn bytes(numbers: &[Self]) -> Vec<u8>;
    fn numbers(bytes: &[u8]) -> Vec<Self>;
    fn value(self) -> crate::test::Value;
}

macro_rules! numbers {
    ($($number:ty: $scalar:ident),*) => {$(
        impl Number for $number {}

        impl Stored for $number {
            const SCALAR: Scalar = Scalar::$scalar;

            fn bytes(numbers: &[Self]) -> Vec<u8> {
                numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
            }

            fn numbers(bytes: &[u8]) -> Vec<Self> {
                bytes.as_chunks().0.iter().map(|&bytes| Self::from_le_bytes(bytes)).collect()
            }

            fn value(self) -> crate::test::Value {
                self.into()
            }
        }
    )*};
}

numbers!(i8: I8, i16: I16, i32: I32, i64: I64, u8: U8, u16: U16, u32: U32, u64: U64, f32: F32, f64: F64);

/// How far a number may be from the expected one.
#[derive(Clone, Copy, Debug)]
pub struct Tolerance(Distance);

#[derive(Clone, Copy, Debug)]
enum Distance {
    Absolute(f64),
    Ulps(u64),
}

impl Tolerance {
    /// At most this much.
    pub fn absolute(amount: f64) -> Tolerance {
        Tolerance(Distance::Absolute(amount))
    }

    /// At most this many units in the last place of the number's type.
    pub fn ulps(count: u64) -> Tolerance {
        Tolerance(Distance::Ulps(count))
    }

    pub(super) fn around(self, value: f64) -> Rule {
        match self.0 {
            Distance::Absolute(tolerance) => Rule::Near { value, tolerance },
            Distance::Ulps(ulps) => Rule::Ulps { value, ulps },
        }
    }
}
