//! HLSL's buffers with counters. The counters are a second array, which the same index must select from.

use ash::vk::DescriptorType;

use super::{Builder, Container, ELEMENTS, ROWS};
use crate::program::Access;
use crate::program::buffer::{BufferType, Form, INCREMENT};
use crate::program::indexing::HEAP_BINDING;
use crate::test::{Check, Resource, Scalar, Test};

/// Each access appends a word that names its route and its row.
pub(super) fn test(mut builder: Builder) -> Test {
    let ty = BufferType::new("lists", Form::Counted("RW"), Access::ReadWrite);
    let array = builder.array("lists", &ty.handle(), "", |array| ty.declare("lists", array, HEAP_BINDING));
    let (routes, mut lists) = (builder.routes(false), [const { Vec::new() }; ELEMENTS]);
    for (nth, &route) in routes.iter().enumerate() {
        let ((elements, index), first) = (builder.draw(route), (1 + nth * ROWS) as u32);
        builder.follow(route, &array, index, |builder, block, list| {
            let place = block.local("place", INCREMENT.of([list]));
            block.assign(ty.elements(list).at(place), &builder.table.row + first);
        });
        (first..).zip(elements).for_each(|(word, element)| lists[element].push(word));
    }

    let resources: [_; ELEMENTS] = std::array::from_fn(|element| {
        let mut expected = lists[element].clone();
        expected.resize(routes.len() * ROWS, 0);
        [("list", &vec![0; expected.len()]), ("counter", &vec![0]), ("expected", &expected)]
            .map(|(name, words)| builder.test.add_resource(Resource::buffer(format!("{name}{element}"), words)))
    });
    let counters = if builder.container == Container::Heap { 2 } else { 1 };
    let bindings = [(0, 0), (counters, 1)].map(|(offset, which)| {
        builder.binding(offset, DescriptorType::STORAGE_BUFFER, resources.map(|all| all[which]))
    });
    let mut test = builder.finish(bindings);
    for ([list, counter, other], words) in resources.into_iter().zip(lists) {
        test.expect(counter, Check::equal(Scalar::U32, [words.len() as u32]));
        test.expect(list, Check::SameRecords { other, stride: 4 });
    }
    test
}
