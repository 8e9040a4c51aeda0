//! Ray queries and ray-tracing pipelines, against a model of traversal.

mod bundle;
mod pipelines;
mod queries;
mod scene;

use super::random::Random;
use super::variant::Variant;
use crate::Case;
use crate::test::Test;

type Make = fn(Variant, &mut Random) -> Test;

const TESTS: [(&str, Make); 7] = [
    ("query.committed", queries::committed),
    ("query.candidate", queries::candidate),
    ("query.flags", queries::flags),
    ("query.culling", queries::culling),
    ("query.terminate", queries::terminate),
    ("pipeline.stages", pipelines::stages),
    ("pipeline.calls", pipelines::calls),
];

pub fn cases() -> impl Iterator<Item = Case> {
    Variant::all().flat_map(|variant| TESTS.map(|(name, make)| variant.case("ray", name, make)))
}
