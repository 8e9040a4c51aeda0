//! The hidden counters of HLSL's buffers.

use ash::vk::DescriptorType;

use super::FAMILY;
use crate::Case;
use crate::program::buffer::{APPEND, BufferType, CONSUME, DECREMENT, Form, INCREMENT};
use crate::program::{Access, Language};
use crate::suite::random::Random;
use crate::suite::table::{FREE_BINDING, Table, binding};
use crate::suite::variant::Variant;
use crate::test::{Check, Resource, Scalar, Test};

const WORKGROUPS: u32 = 4;
const ROWS: u32 = 128;

pub fn case(variant: Variant) -> Option<Case> {
    (variant.language == Language::Hlsl).then(|| variant.case(FAMILY, "counters", test))
}

/// Each invocation consumes a word, and puts it into three lists. Each list must end with all words, in any order.
fn test(variant: Variant, random: &mut Random) -> Test {
    let (table, mut program) = Table::compute(WORKGROUPS, ROWS / WORKGROUPS);
    // A name, the kind, and the counter's first and last value.
    let lists = [
        ("source", "Consume", ROWS, 0),
        ("appended", "Append", 0, ROWS),
        ("rising", "RW", 0, ROWS),
        ("falling", "RW", ROWS, 0),
    ];
    let [(_, source), (_, appended), rising, falling] = std::array::from_fn(|list| {
        let (name, kind, ..) = lists[list];
        let ty = BufferType::new(name, Form::Counted(kind), Access::ReadWrite);
        (ty.clone(), ty.declare(name, ty.handle(), FREE_BINDING + 2 * list as u32))
    });
    let word = program.main.local("word", CONSUME.of([source]));
    program.main.run(APPEND.of([&appended, &word]));
    for ((ty, list), step) in [(rising, INCREMENT), (falling, DECREMENT)] {
        program.main.assign(ty.elements(&list).at(step.of([&list])), &word);
    }

    let mut test = Test::default();
    let words: Vec<_> = (0..ROWS).map(|_| random.bits() as u32).collect();
    let expected = test.add_resource(Resource::buffer("expected", &words));
    let resources = lists.map(|(name, kind, first, _)| {
        let list = Resource::buffer(name, &if kind == "Consume" { words.clone() } else { vec![0; words.len()] });
        [list, Resource::buffer(format!("{name}_counter"), &[first])].map(|resource| test.add_resource(resource))
    });
    let bind = |(index, &resource)| binding(index, DescriptorType::STORAGE_BUFFER, resource);
    table.dispatch(
        &mut test,
        variant.shader(&program),
        WORKGROUPS,
        (FREE_BINDING..).zip(resources.as_flattened()).map(bind),
    );
    for ([list, counter], (.., last)) in resources.into_iter().zip(lists) {
        test.expect(list, Check::SameRecords { other: expected, stride: 4 });
        test.expect(counter, Check::equal(Scalar::U32, [last]));
    }
    test
}
