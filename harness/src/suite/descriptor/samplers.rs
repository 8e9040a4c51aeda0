//! Samplers, apart from their images and combined with them. A read outside an image shows which sampler was used.

use ash::vk::{DescriptorType, SamplerAddressMode as Address};

use super::routes::{Indexing, Route};
use super::{Builder, ELEMENTS};
use crate::program::indexing::HEAP_BINDING;
use crate::program::sampling::{Level, Lookup};
use crate::program::texture::{Shape, TextureType, Usage, sampler, sampler_type};
use crate::program::{Expr, Language};
use crate::suite::cells::format_of;
use crate::suite::table::Expected;
use crate::test::{Image, Resource, Sampler, Scalar, Test};

const SIDE: usize = 4;

/// Each with the texel that it takes for the sixth.
const MODES: [(Address, usize); 3] = [(Address::REPEAT, 1), (Address::MIRRORED_REPEAT, 2), (Address::CLAMP_TO_EDGE, 3)];

fn modes(sampler: usize) -> [(Address, usize); 2] {
    [MODES[sampler % 3], MODES[sampler / 3]]
}

fn texel(image: usize, at: usize) -> f32 {
    (100 * image + at) as f32
}

/// The route leads to a sampler, or for combined descriptors to the pair. Otherwise the image's index is direct.
pub(super) fn test(mut builder: Builder, is_combined: bool) -> Test {
    let usage = if is_combined { Usage::Combined } else { Usage::Sampled };
    let ty = TextureType { channels: 1, ..TextureType::new(Shape::Flat, Scalar::F32, usage) };
    let images = builder.array("images", &ty.handle(), "", |array| ty.declare("images", array, HEAP_BINDING));
    let binding = HEAP_BINDING + u32::from(!is_combined);
    let samplers = builder.array("samplers", &sampler_type(false), "", |array| sampler("samplers", array, binding));
    let is_one_variable = is_combined && builder.variant.language == Language::Glsl;
    let lookup = Lookup::new(Expr::join([5.5 / SIDE as f32; 2]), Level::Zero);

    for (nth, route) in builder.routes(true).into_iter().enumerate() {
        let (elements, index) = builder.draw(route);
        // With a constant image, only the sampler makes the pair divergent.
        let (others, other) = match (is_combined, nth % 2) {
            (true, _) => (elements.clone(), index.clone()),
            (_, 0) => builder.draw(Route::Constant),
            _ => builder.draw(Route::Direct),
        };
        let chosen = Expr::private("chosen", 0u32);
        builder.program.main.assign(&chosen, &other);
        let other = if is_combined || nth % 2 == 1 { builder.mark(&chosen) } else { other };
        builder.follow(route, if is_one_variable { &images } else { &samplers }, index, |builder, block, element| {
            let mut texture = match is_one_variable {
                true => ty.of(element.clone()),
                false => ty.of(builder.element(block, "image", &images, &other)).with_sampler(element.clone()),
            };
            texture.is_nonuniform = builder.indexing != Indexing::Uniform;
            builder.table.check(block, &format!("{route:?}"), texture.sample(&lookup), |row| {
                let [(_, x), (_, y)] = modes(elements[row]);
                Expected::value(texel(others[row], y * SIDE + x))
            });
        });
    }

    let pairs: [_; ELEMENTS] = std::array::from_fn(|element| {
        let texels: Vec<_> = (0..SIDE * SIDE).flat_map(|at| texel(element, at).to_le_bytes()).collect();
        let image = Resource::image(
            format!("image{element}"),
            format_of(Scalar::F32),
            Image::flat(SIDE as u32, SIDE as u32),
            texels,
        );
        let [(u, _), (v, _)] = modes(element);
        let sampler = Sampler { address_modes: [u, v, Address::REPEAT], ..Sampler::default() };
        (builder.test.add_resource(image), builder.test.add_sampler(sampler))
    });
    let bindings = match is_combined {
        true => vec![builder.binding(0, ty.descriptor_type(), pairs)],
        false => vec![
            builder.binding(0, ty.descriptor_type(), pairs.map(|pair| pair.0)),
            builder.binding(1, DescriptorType::SAMPLER, pairs.map(|pair| pair.1)),
        ],
    };
    builder.finish(bindings)
}
