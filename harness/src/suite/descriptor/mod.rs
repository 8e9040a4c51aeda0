//! Arrays and heaps of descriptors, with indices that take many routes to the access.

mod counters;
mod routes;
mod samplers;
mod words;

use ash::vk::DescriptorType;

use super::random::Random;
use super::sheet::{Holder, WIDTH};
use super::table::{Table, workgroup_index};
use super::variant::Variant;
use crate::Case;
use crate::program::indexing::{HEAP_BINDING, heap};
use crate::program::{Expr, Language, Program, Type};
use crate::test::{Binding, Descriptor, Test};
use routes::{Indexing, Route};

const FAMILY: &str = "descriptor";

const ELEMENTS: usize = 5;
const WORKGROUPS: u32 = 2;
const ROWS: usize = WIDTH as usize;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
enum Container {
    Sized,
    Unsized,
    Heap,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
enum Element {
    Words(Holder),
    /// Only its size is asked for.
    Size(Holder),
    Sampler,
    Combined,
    /// HLSL's buffer with a counter.
    Counter,
}

pub fn cases() -> impl Iterator<Item = Case> {
    use Holder::*;
    let holders = [StorageBuffer, UniformBuffer, Bytes, UniformTexels, StorageTexels, SampledImage, StorageImage];
    let elements =
        holders.map(Element::Words).into_iter().chain([Element::Sampler, Element::Combined, Element::Counter]);
    // Whether an array has a size has little to do with its index, so not every pair is tried.
    let ways = [
        (Container::Sized, Indexing::Uniform),
        (Container::Sized, Indexing::Divergent),
        (Container::Unsized, Indexing::Carried),
        (Container::Heap, Indexing::Divergent),
        (Container::Heap, Indexing::Carried),
    ];
    let subjects = elements.flat_map(move |element| ways.map(|(container, indexing)| (element, container, indexing)));
    let sizes = holders.into_iter().filter(|&holder| holder != UniformBuffer).map(Element::Size);
    let sizes = sizes.flat_map(move |element| [0, 2, 3].map(|way| (element, ways[way].0, ways[way].1)));
    let subjects = subjects.chain(sizes);
    Variant::all().flat_map(move |variant| subjects.clone().filter_map(move |subject| case(variant, subject)))
}

fn case(variant: Variant, (element, container, indexing): (Element, Container, Indexing)) -> Option<Case> {
    let name = match element {
        Element::Words(Holder::Bytes) | Element::Size(Holder::Bytes) | Element::Counter
            if variant.language == Language::Glsl =>
        {
            return None;
        }
        Element::Combined if container == Container::Heap => return None,
        Element::Words(holder) => holder.name().to_owned(),
        Element::Size(holder) => format!("size.{}", holder.name()),
        _ => format!("{element:?}"),
    };
    let name = format!("{name}.{container:?}.{indexing:?}").to_lowercase();
    Some(variant.case(FAMILY, &name, move |variant, random| {
        let (mut table, program) = Table::compute(WORKGROUPS, WIDTH / WORKGROUPS);
        if container == Container::Heap && variant.language == Language::Glsl {
            table.move_to_heap();
        }
        let builder = Builder { variant, container, indexing, random, table, program, test: Test::default() };
        match element {
            Element::Words(holder) => words::accesses(builder, holder),
            Element::Size(holder) => words::sizes(builder, holder),
            Element::Sampler | Element::Combined => samplers::test(builder, element == Element::Combined),
            Element::Counter => counters::test(builder),
        }
    }))
}

struct Builder<'a> {
    variant: Variant,
    container: Container,
    indexing: Indexing,
    random: &'a mut Random,
    table: Table,
    program: Program,
    test: Test,
}

impl Builder<'_> {
    /// The array of `handle`s. `declare` makes the variable of a binding, and `format` is as for [`heap`].
    fn array(&self, name: &str, handle: &Type, format: &'static str, declare: impl FnOnce(Type) -> Expr) -> Expr {
        match self.container {
            Container::Sized => declare(handle.array(ELEMENTS)),
            Container::Unsized => declare(handle.runtime_array()),
            Container::Heap => heap(name, handle, format),
        }
    }

    /// Draws the element of each row. Gives those, and the index that the shader begins its route with.
    fn draw(&mut self, route: Route) -> (Vec<usize>, Expr) {
        let first = self.random.index(ELEMENTS);
        if route == Route::Constant {
            return (vec![first; ROWS], (first as u32).into());
        }
        if self.indexing == Indexing::Uniform {
            let elements = (0..ROWS).map(|row| (first + row / (ROWS / WORKGROUPS as usize)) % ELEMENTS).collect();
            return (elements, (workgroup_index() + self.table.uniform(first as u32)) % ELEMENTS as u32);
        }
        let count = if route == Route::Merge { 2 } else { ELEMENTS };
        let elements: Vec<_> = (0..ROWS).map(|_| self.random.index(count)).collect();
        let index = self.table.numbers(|row| elements[row] as u32);
        (elements, index)
    }

    /// `offset` is 0 for resources, 1 for samplers and 2 for counters, as with HLSL's heaps.
    fn binding(
        &self,
        offset: u32,
        kind: DescriptorType,
        items: impl IntoIterator<Item = impl Into<Descriptor>>,
    ) -> Binding {
        let is_real_heap = self.container == Container::Heap && self.variant.language == Language::Glsl;
        let binding = if is_real_heap { 0 } else { HEAP_BINDING + offset };
        Binding { set: 0, binding, kind, descriptors: items.into_iter().map(Into::into).collect() }
    }

    fn finish(mut self, bindings: impl IntoIterator<Item = Binding>) -> Test {
        self.table.dispatch(&mut self.test, self.variant.shader(&self.program), WORKGROUPS, bindings);
        self.test
    }
}
