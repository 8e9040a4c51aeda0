//! The generated conformance tests. Each family has a folder, and a reference model that uses nothing of the compiler.

mod atomic;
mod cells;
mod derivative;
mod descriptor;
#[cfg(test)]
pub(crate) mod faults;
mod image;
mod language;
mod layout;
mod memory;
mod operands;
pub(crate) mod random;
mod ray;
mod scene;
mod sheet;
mod stage;
mod subgroup;
#[cfg(test)]
mod sweep;
mod table;
mod texture;
mod variant;

use crate::Case;
use crate::test::Dialect;

/// Every conformance test, by its stable name. A test is generated only when it runs.
pub fn cases() -> Vec<Case> {
    let parallel = subgroup::cases().chain(atomic::cases()).chain(memory::cases()).chain(descriptor::cases());
    let graphics = image::cases().chain(derivative::cases()).chain(stage::cases());
    texture::cases()
        .chain(layout::cases())
        .chain(language::cases())
        .chain(parallel)
        .chain(ray::cases())
        .chain(graphics)
        .collect()
}

/// How a test's name spells it.
fn dialect_name(dialect: Dialect) -> &'static str {
    match dialect {
        Dialect::Glsl => "glsl",
        Dialect::Hlsl => "hlsl",
        Dialect::GlslangHlsl => "glslang-hlsl",
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    #[test]
    fn there_are_five_thousand_tests_with_names_of_their_own() {
        let cases = super::cases();
        let names: HashSet<_> = cases.iter().map(|case| case.name()).collect();
        assert_eq!(names.len(), cases.len());
        assert!(names.len() >= 5000, "there are only {}", names.len());
    }
}
