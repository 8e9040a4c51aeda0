//! The `language` family: operators, built-in functions, conversions, control flow and indexing, from GLSL and HLSL,
//! with and without optimization.

mod bytes;
mod conversions;
mod descriptors;
mod domain;
mod evaluation;
mod geometry;
mod hlsl;
mod interface;
mod operations;
mod packing;
mod programs;
mod special;
mod variables;

use super::random::Random;
use super::variant::Variant;
use crate::Case;
use crate::program::Language;
use crate::test::{Scalar, Test};

/// The languages that have something.
type Languages = &'static [Language];
const BOTH: Languages = &Language::ALL;
const GLSL: Languages = &[Language::Glsl];
const HLSL: Languages = &[Language::Hlsl];

pub(super) fn cases() -> Vec<Case> {
    let groups = [
        operations::cases,
        geometry::cases,
        packing::cases,
        conversions::cases,
        special::cases,
        variables::cases,
        hlsl::cases,
        bytes::cases,
        programs::cases,
        interface::cases,
        descriptors::cases,
    ];
    Variant::all().flat_map(|variant| groups.into_iter().flat_map(move |cases| cases(variant))).collect()
}

fn case(
    variant: Variant,
    group: &str,
    name: &str,
    make: impl Fn(Variant, &mut Random) -> Test + Send + Sync + 'static,
) -> Case {
    variant.case_of(format!("language.{group}.{name}"), make)
}

/// HLSL has no 8-bit types.
fn has_type(variant: Variant, scalar: Scalar) -> bool {
    variant.language == Language::Glsl || scalar.size() > 1
}
