//! Blending and logical operations. A test cannot set the blend constants, so they are zero.

use ash::vk::{BlendFactor as Factor, BlendOp, LogicOp};

use crate::backend::reference::texture::{Codec, Texel};
use crate::test::{Blend, Graphics, Numeric};

fn has_factor(graphics: &Graphics, factors: &[Factor]) -> bool {
    graphics.blend
        && graphics.blend_equations.iter().any(|it| factors.contains(&it.source) || factors.contains(&it.destination))
}

pub fn uses_source_alpha(graphics: &Graphics) -> bool {
    has_factor(graphics, &[Factor::SRC_ALPHA, Factor::ONE_MINUS_SRC_ALPHA, Factor::SRC_ALPHA_SATURATE])
}

pub fn has_second_source(graphics: &Graphics) -> bool {
    has_factor(
        graphics,
        &[Factor::SRC1_COLOR, Factor::ONE_MINUS_SRC1_COLOR, Factor::SRC1_ALPHA, Factor::ONE_MINUS_SRC1_ALPHA],
    )
}

/// Changes the `channels` of one sample.
#[inline]
pub fn write(graphics: &Graphics, codec: &Codec, sources: [Texel; 2], channels: u32, bytes: &mut [u8]) {
    if graphics.logic_op_enable && !matches!(codec.numeric, Numeric::Sfloat | Numeric::Ufloat | Numeric::Srgb) {
        let mut combined = bytes.to_vec();
        codec.encode(sources[0], &mut combined);
        combined.iter_mut().zip(&*bytes).for_each(|(new, &old)| *new = logical(graphics.logic_op, *new, old));
        return codec.encode_channels(codec.decode(&combined), channels, bytes);
    }
    if !graphics.blend || graphics.logic_op_enable || codec.is_integer() {
        return codec.encode_channels(sources[0], channels, bytes);
    }
    let numbers =
        |texel: Texel| texel.map(f64::from_bits).map(|it| codec.range().map_or(it, |(low, high)| it.clamp(low, high)));
    let [source, second, destination] = [sources[0], sources[1], codec.decode(bytes)].map(numbers);
    let blended = |channel: usize| {
        let Blend { source: of_source, destination: of_destination, op } = graphics.blend_equations[channel / 3];
        let [a, b] = [of_source, of_destination].map(|it| factor(it, channel, source, second, destination));
        let (new, old) = (source[channel], destination[channel]);
        f64::to_bits(match op {
            BlendOp::SUBTRACT => new * a - old * b,
            BlendOp::REVERSE_SUBTRACT => old * b - new * a,
            BlendOp::MIN => new.min(old),
            BlendOp::MAX => new.max(old),
            _ => new * a + old * b,
        })
    };
    codec.encode_channels(std::array::from_fn(blended), channels, bytes);
}

fn factor(factor: Factor, channel: usize, source: [f64; 4], second: [f64; 4], destination: [f64; 4]) -> f64 {
    match factor {
        Factor::ONE | Factor::ONE_MINUS_CONSTANT_COLOR | Factor::ONE_MINUS_CONSTANT_ALPHA => 1.0,
        Factor::SRC_COLOR => source[channel],
        Factor::ONE_MINUS_SRC_COLOR => 1.0 - source[channel],
        Factor::DST_COLOR => destination[channel],
        Factor::ONE_MINUS_DST_COLOR => 1.0 - destination[channel],
        Factor::SRC_ALPHA => source[3],
        Factor::ONE_MINUS_SRC_ALPHA => 1.0 - source[3],
        Factor::DST_ALPHA => destination[3],
        Factor::ONE_MINUS_DST_ALPHA => 1.0 - destination[3],
        Factor::SRC_ALPHA_SATURATE if channel == 3 => 1.0,
        Factor::SRC_ALPHA_SATURATE => source[3].min(1.0 - destination[3]),
        Factor::SRC1_COLOR => second[channel],
        Factor::ONE_MINUS_SRC1_COLOR => 1.0 - second[channel],
        Factor::SRC1_ALPHA => second[3],
        Factor::ONE_MINUS_SRC1_ALPHA => 1.0 - second[3],
        _ => 0.0,
    }
}

/// The number of an operation is its truth table.
fn logical(op: LogicOp, source: u8, destination: u8) -> u8 {
    let terms = [source & destination, source & !destination, !source & destination, !source & !destination];
    terms.into_iter().enumerate().filter(|(row, _)| op.as_raw() >> row & 1 != 0).fold(0, |all, (_, term)| all | term)
}
