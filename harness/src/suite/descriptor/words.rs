//! Buffers and images that are read, written and measured without a sampler. Each route has a line of its own in them.

use super::routes::Route;
use super::{Builder, ELEMENTS, ROWS};
use crate::program::atomic::Atomic;
use crate::program::indexing::HEAP_BINDING;
use crate::program::{Expr, Reduction};
use crate::suite::sheet::{Holder, Sheet};
use crate::suite::table::Expected;
use crate::test::{Check, ResourceId, Scalar, Test};

/// The words that the elements begin with. No two are equally long.
type Contents = [Vec<u32>; ELEMENTS];

fn begin(builder: &mut Builder, holder: Holder) -> (Vec<Route>, Sheet, Expr, Contents) {
    let routes = builder.routes(matches!(holder, Holder::SampledImage | Holder::UniformTexels));
    let sheet = Sheet::new(holder, "sheets", routes.len() as u32);
    let format = if holder.is_writable() && !holder.is_buffer() { "r32ui" } else { "" };
    let array = builder.array("sheets", &sheet.handle(), format, |ty| sheet.declare(ty, HEAP_BINDING));
    let draw = |element| Vec::from_iter((0..(routes.len() + element) * ROWS).map(|_| builder.random.below(1 << 30)));
    let contents = std::array::from_fn(draw);
    (routes, sheet, array, contents)
}

fn finish(mut builder: Builder, holder: Holder, sheet: &Sheet, contents: &Contents) -> (Test, [ResourceId; ELEMENTS]) {
    let add =
        |element: usize| builder.test.add_resource(holder.resource(&format!("sheet{element}"), &contents[element]));
    let resources = std::array::from_fn(add);
    let binding = builder.binding(0, sheet.descriptor_type(), resources);
    (builder.finish([binding]), resources)
}

pub(super) fn sizes(mut builder: Builder, holder: Holder) -> Test {
    let (routes, sheet, array, contents) = begin(&mut builder, holder);
    for route in routes {
        let (elements, index) = builder.draw(route);
        builder.follow(route, &array, index, |Builder { table, .. }, block, element| {
            let size = sheet.measure(block, element);
            table.check(
                block,
                &format!("{route:?}"),
                size,
                |row| Expected::value(contents[elements[row]].len() as u32),
            );
        });
    }
    finish(builder, holder, &sheet, &contents).0
}

pub(super) fn accesses(mut builder: Builder, holder: Holder) -> Test {
    let (routes, sheet, array, firsts) = begin(&mut builder, holder);
    let mut lasts = firsts.clone();

    for (line, &route) in routes.iter().enumerate() {
        let (elements, index) = builder.draw(route);
        builder.follow(route, &array, index, |Builder { table, .. }, block, element| {
            let cell = sheet.cell(element, &(line as u32).into(), &table.row);
            let word = |row: usize| Expected::value(firsts[elements[row]][line * ROWS + row]);
            table.check(block, &format!("{route:?}"), cell.load(), word);
            match (holder.is_writable(), line % 2) {
                (true, 0) => cell.store(block, &table.row),
                (true, _) => block.run(cell.atomic(
                    Atomic::Combine(Reduction::Min),
                    std::slice::from_ref(&table.row),
                    None,
                    None,
                )),
                _ => {}
            }
        });
        for (row, &element) in elements.iter().enumerate() {
            let word = &mut lasts[element][line * ROWS + row];
            *word = if line % 2 == 0 { row as u32 } else { (row as u32).min(*word) };
        }
    }

    let (mut test, resources) = finish(builder, holder, &sheet, &firsts);
    for (resource, words) in resources.into_iter().zip(lasts).filter(|_| holder.is_writable()) {
        test.expect(resource, Check::equal(Scalar::U32, words));
    }
    test
}
