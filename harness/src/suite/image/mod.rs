//! The `image` family: texels in every format, storage images, multisampling, and queries.

mod attachments;
mod blocks;
mod compressed;
mod grid;
mod queries;
mod sampled;
mod storage;
pub(super) mod texels;

use super::variant::Variant;
use crate::Case;
use crate::test::Format;

const FAMILY: &str = "image";

pub fn cases() -> impl Iterator<Item = Case> {
    let groups = [storage::cases, sampled::cases, compressed::cases, attachments::cases, queries::cases];
    Variant::all().flat_map(move |variant| groups.into_iter().flat_map(move |cases| cases(variant)))
}

/// As in the names of tests.
fn format_name(format: Format) -> String {
    format.name().to_lowercase().replace('_', "-")
}

/// Whether a format is tested in this variant. Where only the device sees the format, the four take turns.
fn has_turn(variant: Variant, format: Format) -> bool {
    let number = format.raw().as_raw();
    variant.language as i32 == number % 2 && variant.optimized == (number / 2 % 2 == 1)
}
