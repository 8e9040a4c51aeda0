//! Accesses out of bounds under `robustBufferAccess2` and `robustImageAccess2`: a read gives zero, and a write or an
//! atomic operation changes nothing. The weaker features leave the device too much choice to check a value.

use super::FAMILY;
use crate::Case;
use crate::program::atomic::Atomic;
use crate::program::{Language, Reduction};
use crate::suite::random::Random;
use crate::suite::sheet::{Holder, Sheet, WIDTH};
use crate::suite::table::{Expected, FREE_BINDING, Table, binding};
use crate::suite::variant::Variant;
use crate::test::{Check, Descriptor, Scalar, Test};

/// They fill 512 bytes, and no device rounds a range up to a multiple of more than 256.
const LINES: u32 = 4;

pub fn cases(variant: Variant) -> Vec<Case> {
    use Holder::*;
    let holders = [StorageBuffer, UniformBuffer, UniformTexels, StorageTexels, SampledImage, StorageImage];
    let case = |holder: Holder| {
        variant.case(FAMILY, &format!("robust.{}", holder.name()), move |variant, random| test(holder, variant, random))
    };
    holders.into_iter().chain((variant.language == Language::Hlsl).then_some(Bytes)).map(case).collect()
}

/// Each invocation has one column. A buffer goes on beyond its descriptor's range, so a stray access shows.
fn test(holder: Holder, variant: Variant, random: &mut Random) -> Test {
    let ((mut table, mut program), mut test) = (Table::compute(1, WIDTH), Test::default());
    let lines = if holder.is_buffer() { 2 * LINES } else { LINES };
    let mut words: Vec<_> = (0..lines * WIDTH).map(|_| random.below(1 << 20) + 1).collect();
    let resource = test.add_resource(holder.resource("sheet", &words));
    let sheet = Sheet::new(holder, "sheet", lines);
    let handle = sheet.declare(sheet.handle(), FREE_BINDING);

    // An index beyond a uniform buffer's array would be undefined in spite of the feature.
    let beyond = if holder == Holder::UniformBuffer { 2 * LINES - 1 } else { 1000 };
    for step in 0..if holder.is_writable() { 3 } else { 1 } {
        let choices = [step, LINES - 1, LINES, LINES + step, beyond];
        let picks: Vec<_> = (0..WIDTH).map(|_| random.pick(&choices)).collect();
        let place = |row: usize| (picks[row] < LINES).then(|| (picks[row] * WIDTH) as usize + row);
        let cell = sheet.cell(&handle, &table.numbers(|row| picks[row]), &table.row);
        match step {
            0 => table.check(&mut program.main, "a read", cell.load(), |row| {
                Expected::value(place(row).map_or(0, |at| words[at]))
            }),
            1 => cell.store(&mut program.main, &7u32.into()),
            _ => program.main.run(cell.atomic(Atomic::Combine(Reduction::Add), &[5u32.into()], None, None)),
        }
        (0..WIDTH as usize).filter_map(place).for_each(|at| words[at] = [words[at], 7, words[at] + 5][step as usize]);
    }

    let is_image = matches!(holder, Holder::SampledImage | Holder::StorageImage);
    test.requirements.features.push(if is_image { "robustImageAccess2" } else { "robustBufferAccess2" }.to_owned());
    let range = holder.is_buffer().then_some(u64::from(4 * LINES * WIDTH));
    let bound = binding(FREE_BINDING, sheet.descriptor_type(), Descriptor { range, ..resource.into() });
    table.dispatch(&mut test, variant.shader(&program), 1, [bound]);
    test.expect(resource, Check::equal(Scalar::U32, words));
    test
}
