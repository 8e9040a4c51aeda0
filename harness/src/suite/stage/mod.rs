//! The `stage` family: arithmetic, built-in variables and interfaces in each stage of the graphics pipeline.

mod arithmetic;
mod figures;
mod fragment;
mod geometry;
mod interfaces;
mod mesh;
mod outputs;
mod route;
mod tessellation;
mod vertex;

use super::variant::Variant;
use crate::Case;
use crate::test::Stage;

const FAMILY: &str = "stage";

pub fn cases() -> impl Iterator<Item = Case> {
    let shared = [arithmetic::cases, interfaces::cases, outputs::cases];
    let own = [vertex::cases, tessellation::cases, geometry::cases, mesh::cases, fragment::cases];
    Variant::all().flat_map(move |variant| shared.into_iter().chain(own).flat_map(move |cases| cases(variant)))
}

/// As in the names of tests.
fn stage_name(stage: Stage) -> &'static str {
    stage.name().trim_start_matches("tessellation ")
}
