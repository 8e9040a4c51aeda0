//! The `derivative` family: what the invocations of a quad compute together, and how inputs are interpolated.

mod differences;
mod helpers;
mod interpolation;
mod levels;

use super::scene::SIDE;
use super::variant::Variant;
use crate::Case;

const FAMILY: &str = "derivative";

pub fn cases() -> impl Iterator<Item = Case> {
    let groups = [differences::cases, levels::cases, helpers::cases, interpolation::cases];
    Variant::all().flat_map(move |variant| groups.into_iter().flat_map(move |cases| cases(variant)))
}

/// The pixels of the quad that holds `pixel`, row by row. Every known device starts its quads at even coordinates.
fn quad_of(pixel: usize) -> [usize; 4] {
    let first = pixel & !(SIDE | 1);
    [first, first + 1, first + SIDE, first + SIDE + 1]
}

#[cfg(test)]
mod tests {
    use spirv::{Decoration, Op};

    use crate::module::{Editor, Instruction};
    use crate::suite::faults::assert_caught;

    #[test]
    fn a_derivative_along_the_wrong_axis_is_caught() {
        fn fault(module: &mut Editor) -> bool {
            let turn =
                |it: &mut Instruction| *it = Instruction::new(Op::DPdyFine, it.result_type, it.result, &it.operands);
            module.code.iter_mut().filter(|it| it.op() == Op::DPdxFine).map(turn).count() > 0
        }
        assert_caught(fault, &["derivative.", "difference.fragment"]);
    }

    #[test]
    fn a_lost_centroid_is_caught() {
        fn fault(module: &mut Editor) -> bool {
            let count = module.annotations.len();
            module.annotations.retain(|it| it.op() != Op::Decorate || it.operands[1] != Decoration::Centroid as u32);
            module.annotations.len() < count
        }
        assert_caught(fault, &["derivative.", "qualifiers.4x"]);
    }
}
