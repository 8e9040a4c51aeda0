//! Random operands for operations between invocations, chosen so that a similar operation gives another result.

use super::random::Random;
use crate::program::{Kind, Language, Reduction};
use crate::test::{Scalar, Value};

/// The kinds of component that a language has.
pub fn kinds(language: Language) -> impl Iterator<Item = Kind> {
    use Scalar::*;
    let scalars = [I8, U8, I16, U16, I32, U32, I64, U64, F16, F32, F64].into_iter();
    let scalars = scalars.filter(move |scalar| language == Language::Glsl || scalar.size() > 1);
    [Kind::Bool].into_iter().chain(scalars.map(Kind::Number))
}

/// A number all of whose bits matter. A float is normal, and of either sign.
pub fn any(kind: Kind, random: &mut Random) -> Value {
    let Kind::Number(scalar) = kind else { return random.one_in(2).into() };
    if !scalar.is_float() {
        return scalar.decode(random.bits());
    }
    let magnitude = 1.0 + (random.bits() >> 12) as f64 / (1u64 << 52) as f64;
    scalar.round((magnitude * random.pick(&[-64.0, -1.0, -0.125, 0.125, 1.0, 64.0])).into())
}

/// Up to 129 numbers, any of which combine exactly, in any order.
pub fn to_combine(reduction: Reduction, kind: Kind, count: usize, random: &mut Random) -> Vec<Value> {
    let scalar = kind.stored();
    // Only some bits ever change, or a long conjunction would always be 0.
    let pool = random.bits();
    let operand = |index: usize| match reduction {
        Reduction::Add if kind.is_float() => (f64::from(random.within(-15..=15)) / 4.0).into(),
        Reduction::Mul if kind.is_float() => {
            // Each of five factors appears once, so the product stays within the range of 16 bits.
            let factors = [3.0, 0.5, 2.0, 1.25, 4.0];
            let factor = factors.get((index + pool as usize % count) % count).unwrap_or(&1.0);
            (factor * random.pick(&[-1.0, 1.0])).into()
        }
        Reduction::Mul => scalar.decode(random.bits() | 1),
        Reduction::And | Reduction::Or => {
            let few = pool & random.bits() & random.bits();
            let bits = if reduction == Reduction::And { !few } else { few };
            if kind == Kind::Bool { (bits & 1).into() } else { scalar.decode(bits) }
        }
        _ => any(kind, random),
    };
    (0..count).map(operand).collect()
}
