//! The values that an operand takes.

use crate::suite::random::Random;
use crate::test::{Scalar, Value};

#[derive(Clone, Copy)]
pub(super) enum Domain {
    /// Any bits, and often the extremes. For a float, [`Domain::ANY`].
    Bits,
    /// The type's non-negative numbers.
    Natural,
    /// Less than the type's width.
    Shift,
    Whole(i32, i32),
    /// Sixteenths, which every float type holds exactly.
    Real(f64, f64),
    /// Odd sixteenths, up to this far from 0. None is a step of a remainder.
    Fraction(i32),
    OneOf(&'static [f64]),
}

impl Domain {
    pub const ANY: Domain = Domain::Real(-8.0, 8.0);
    /// Integers whose products stay exact.
    pub const SMALL: Domain = Domain::OneOf(&[-5.0, -3.0, -2.0, -1.0, 1.0, 2.0, 4.0, 7.0]);

    pub fn draw(self, scalar: Scalar, random: &mut Random) -> Value {
        let width = scalar.size() as i32 * 8;
        scalar.round(match self {
            Domain::Bits if scalar.is_float() => Domain::ANY.draw(scalar, random),
            Domain::Bits => {
                let (top, any) = (1 << (width - 1), random.bits());
                scalar.decode([0, 1, top, top - 1, u64::MAX].get(random.index(12)).copied().unwrap_or(any))
            }
            Domain::Natural => {
                let mask = (1 << (width - i32::from(scalar.is_signed()))) - 1;
                Value::Int(Domain::Bits.draw(scalar, random).to_int() & mask)
            }
            Domain::Shift => random.within(0..=width - 1).into(),
            Domain::Whole(low, high) => random.within(low..=high).into(),
            Domain::Real(low, high) => {
                (f64::from(random.within((low * 16.0) as i32..=(high * 16.0) as i32)) / 16.0).into()
            }
            Domain::Fraction(limit) => (f64::from(2 * random.within(-8 * limit..=8 * limit - 1) + 1) / 16.0).into(),
            Domain::OneOf(numbers) => random.pick(numbers).into(),
        })
    }
}
