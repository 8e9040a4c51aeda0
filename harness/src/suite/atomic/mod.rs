//! Atomic operations, of every type and in every kind of memory.

mod counters;
mod operations;

use super::cells::Place;
use super::variant::Variant;
use crate::Case;
use crate::program::atomic::Atomic::{self, Combine, CompareExchange, Exchange, Load, Store};
use crate::program::texture::Shape;
use crate::program::{Language, Reduction};
use crate::test::Scalar;
use operations::Subject;

const FAMILY: &str = "atomic";

const INTEGER: &[Atomic] = &[
    Combine(Reduction::Add),
    Combine(Reduction::Min),
    Combine(Reduction::Max),
    Combine(Reduction::And),
    Combine(Reduction::Or),
    Combine(Reduction::Xor),
    Exchange,
    CompareExchange,
    Load,
    Store,
];

pub fn cases() -> impl Iterator<Item = Case> {
    Variant::all().flat_map(|variant| {
        let case = move |(group, subject): (&str, Subject)| {
            let name = format!("{}.{:?}.{group}", subject.place.name(), subject.scalar).to_lowercase();
            variant.case(FAMILY, &name, move |variant, random| operations::test(subject, variant, random))
        };
        subjects(variant.language).into_iter().map(case).chain(counters::case(variant))
    })
}

/// Each with the name of its group of operations.
fn subjects(language: Language) -> Vec<(&'static str, Subject)> {
    use Scalar::*;
    use Shape::*;
    let (every, wide, narrow) = (&[I32, U32, I64, U64, F16, F32, F64][..], &[I32, U32, I64, U64, F32][..], &[I32][..]);
    let mut places = vec![(Place::Buffer, every), (Place::Shared, every), (Place::FLAT, wide), (Place::TEXELS, wide)];
    places.extend([(Place::Member, &[I32, U64, F32][..]), (Place::Address, &[U32, I64, F32])]);
    places.extend([Line, LineArray, FlatArray, Volume].map(|shape| (Place::Image(shape), narrow)));
    match language {
        Language::Glsl => {
            places
                .extend([Cube, CubeArray, Multisampled, MultisampledArray].map(|shape| (Place::Image(shape), narrow)));
        }
        Language::Hlsl => places.push((Place::Bytes, wide)),
    }
    let pairs = places.into_iter().flat_map(|(place, scalars)| scalars.iter().map(move |&scalar| (place, scalar)));
    let with_groups = |(place, scalar)| {
        let subject = move |(name, atomics, is_scoped)| (name, Subject { place, scalar, atomics, is_scoped });
        groups(language, place, scalar).into_iter().map(subject)
    };
    pairs.flat_map(with_groups).collect()
}

/// The operations that need the same features: a name, the operations, and whether they state their scope.
fn groups(language: Language, place: Place, scalar: Scalar) -> Vec<(&'static str, &'static [Atomic], bool)> {
    let basic = ("basic", &INTEGER[..8], false);
    match (language, scalar) {
        (Language::Glsl, Scalar::I32 | Scalar::U64) => vec![basic, ("scoped", INTEGER, true)],
        _ if !scalar.is_float() => vec![basic],
        (Language::Glsl, _) => vec![
            ("exchange", &[Exchange], false),
            ("scoped", &[Exchange, Load, Store], true),
            ("add", &INTEGER[..1], false),
            ("extremes", &INTEGER[1..3], false),
        ],
        // Vulkan compares only integers, and a texel's type is its format's.
        (_, Scalar::F32) if matches!(place, Place::Image(_) | Place::Address) => vec![("exchange", &[Exchange], false)],
        (_, Scalar::F32) => vec![("exchange", &[Exchange], false), ("compare", &[CompareExchange], false)],
        _ => Vec::new(),
    }
}
