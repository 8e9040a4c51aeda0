//! The `gather`, `sample`, `load` and `sparse` families: one texture operation, asked 64 questions in one pipeline.

mod catalog;
mod model;
mod queries;
mod source;
mod storage;
#[cfg(test)]
mod tests;

use ash::vk;

use super::random::Random;
use crate::Case;
use crate::program::Language;
use crate::program::texture::Shape;
use crate::test::{
    Check, Dialect, Format, Image, Pipeline, Probe, Resource, Rule, Sampler, Scalar, Shader, Stage, Test,
};
use model::Texture;
use queries::Query;

/// The queries of a test form a square of this side. A fragment shader answers each in a quad of its own.
const SIDE: usize = 8;

/// The precision of a filter's weights that its tolerance is made for. Before version 1.4, Vulkan demands only 4 bits.
const SUB_TEXEL_BITS: u8 = 8;
/// Filtering may round to the format's precision along each axis.
const FILTER_TOLERANCE: f64 = 3.0 / 255.0;

pub fn cases() -> impl Iterator<Item = Case> {
    let case = |spec: Spec| Case::with_body(spec.name(), move |session| session.play(&spec.test()));
    catalog::all().into_iter().map(case).chain(storage::cases())
}

/// Everything that tells one test from another.
#[derive(Clone, Copy, Debug)]
struct Spec {
    dialect: Dialect,
    stage: Stage,
    operation: Operation,
    texels: Texels,
    shape: Shape,
    offsets: Offsets,
    address: Address,
    /// The read also asks whether its texels have memory, which all do.
    is_sparse: bool,
}

#[derive(Clone, Copy, PartialEq, Debug)]
enum Operation {
    /// Of the channel with this number.
    Gather(usize),
    GatherCompare,
    Implicit,
    Bias,
    Projected,
    Level,
    /// As `Level`, with a linear filter.
    Linear,
    Gradient,
    Compare,
    CompareLevelZero,
    Load,
}

#[derive(Clone, Copy, PartialEq, Debug)]
enum Texels {
    Float,
    Int,
    Uint,
    Unorm,
    Snorm,
    Depth32,
    Depth16,
}

#[derive(Clone, Copy, PartialEq, Debug)]
struct Offsets {
    /// 0, 1 or 4.
    count: usize,
    constant: bool,
    /// From -32 to 31, and not only within the -8 to 7 of every device.
    far: bool,
}

#[derive(Clone, Copy, PartialEq, Debug)]
enum Address {
    Repeat,
    Mirror,
    Clamp,
    Border,
    MirrorOnce,
}

impl Operation {
    fn gathers(self) -> bool {
        matches!(self, Operation::Gather(_) | Operation::GatherCompare)
    }

    fn compares(self) -> bool {
        matches!(self, Operation::GatherCompare | Operation::Compare | Operation::CompareLevelZero)
    }

    fn needs_derivatives(self) -> bool {
        matches!(self, Operation::Implicit | Operation::Bias | Operation::Projected | Operation::Compare)
    }
}

impl Texels {
    fn format(self) -> Format {
        Format::named(match self {
            Texels::Float => "R32G32B32A32_SFLOAT",
            Texels::Int => "R32G32B32A32_SINT",
            Texels::Uint => "R32G32B32A32_UINT",
            Texels::Unorm => "R8G8B8A8_UNORM",
            Texels::Snorm => "R8G8B8A8_SNORM",
            Texels::Depth32 => "D32_SFLOAT",
            Texels::Depth16 => "D16_UNORM",
        })
    }

    /// The texels that hold what a shader reads from these.
    fn read_as(self) -> Texels {
        if matches!(self, Texels::Int | Texels::Uint) { self } else { Texels::Float }
    }

    fn scalar(self) -> Scalar {
        self.read_as().format().components()[0].scalar()
    }
}

impl Spec {
    fn test(&self) -> Test {
        let mut random = Random::new(&self.name());
        let texture = Texture::new(self);
        let constants = queries::offsets(self, &mut random, true);
        let queries: Vec<_> =
            (0..SIDE * SIDE).map(|index| Query::new(self, &texture, constants, index, &mut random)).collect();
        let compare = self.operation.compares().then(|| random.pick(&model::COMPARISONS));

        let mut test = Test::default();
        self.require(&mut test);
        let words: Vec<u32> = queries.iter().flat_map(Query::words).collect();
        let inputs = test.add_resource(Resource::buffer("queries", &words));
        let image = test.add_resource(Resource::image("image", self.texels.format(), texture.image, texture.bytes()));
        let sampler = test.add_sampler(self.sampler(compare));
        let language = if self.dialect == Dialect::Glsl { Language::Glsl } else { Language::Hlsl };
        let text = source::program(self, constants).text(language);
        let shader = test.add_shader(Shader::source(self.dialect, self.stage, text));
        let bind = |pipeline: Pipeline| {
            (pipeline.bind(0, 0, vk::DescriptorType::UNIFORM_BUFFER, inputs))
                .bind(0, 1, vk::DescriptorType::SAMPLED_IMAGE, image)
                .bind(0, 2, vk::DescriptorType::SAMPLER, sampler)
        };
        let results = if self.stage == Stage::Compute {
            let results = test.add_resource(Resource::buffer("results", &[[0xcdcd_cdcd_u32; 4]; SIDE * SIDE]));
            test.dispatch(
                bind(Pipeline::compute(shader)).bind(0, 3, vk::DescriptorType::STORAGE_BUFFER, results),
                [1; 3],
            );
            results
        } else {
            let (side, format) = (2 * SIDE as u32, self.texels.read_as().format());
            let results = test.add_resource(Resource::image("results", format, Image::flat(side, side), Vec::new()));
            let corners = test.add_shader(Shader::passthrough());
            test.draw_full_screen(bind(Pipeline::graphics(corners, shader, [side; 2], &[results])));
            results
        };
        let answers = queries.iter().map(|query| texture.answer(query, compare));
        let probes =
            answers.zip(&queries).enumerate().flat_map(|(index, (answer, query))| self.probes(index, query, answer));
        test.expect(results, Check::Values(probes.collect()));
        test
    }

    fn require(&self, test: &mut Test) {
        if self.offsets.far {
            test.requirements.limits = vec![("minTexelGatherOffset".into(), -32), ("maxTexelGatherOffset".into(), 31)];
        }
        if self.operation == Operation::Linear {
            test.requirements.limits.push(("subTexelPrecisionBits".into(), SUB_TEXEL_BITS.into()));
        }
        if self.address == Address::MirrorOnce {
            test.requirements.extensions.push("VK_KHR_sampler_mirror_clamp_to_edge".into());
        }
    }

    fn sampler(&self, compare: Option<vk::CompareOp>) -> Sampler {
        let filter = if self.operation == Operation::Linear { vk::Filter::LINEAR } else { vk::Filter::NEAREST };
        let address = match self.address {
            Address::Repeat => vk::SamplerAddressMode::REPEAT,
            Address::Mirror => vk::SamplerAddressMode::MIRRORED_REPEAT,
            Address::Clamp => vk::SamplerAddressMode::CLAMP_TO_EDGE,
            Address::Border => vk::SamplerAddressMode::CLAMP_TO_BORDER,
            Address::MirrorOnce => vk::SamplerAddressMode::MIRROR_CLAMP_TO_EDGE,
        };
        let is_float = self.texels.scalar().is_float();
        Sampler {
            mag_filter: filter,
            min_filter: filter,
            address_modes: [address; 3],
            border_color: if is_float {
                vk::BorderColor::FLOAT_OPAQUE_BLACK
            } else {
                vk::BorderColor::INT_OPAQUE_BLACK
            },
            compare,
            ..Sampler::default()
        }
    }

    fn probes(&self, index: usize, query: &Query, answer: [Option<f64>; 4]) -> Vec<Probe> {
        let scalar = self.texels.scalar();
        let texel = if self.stage == Stage::Compute { index } else { index / SIDE * 4 * SIDE + index % SIDE * 2 };
        let rule = |value: f64| match self.texels {
            _ if self.operation == Operation::Linear => Rule::Near { value, tolerance: FILTER_TOLERANCE },
            Texels::Unorm | Texels::Snorm => Rule::Near { value, tolerance: 0.25 / 255.0 },
            Texels::Int | Texels::Uint => Rule::equal(value as i64),
            _ => Rule::equal(value),
        };
        let place = query.describe(self);
        let defined =
            "xyzw".chars().zip(answer).enumerate().filter_map(|(lane, (letter, value))| Some((lane, letter, value?)));
        let probe = |(lane, letter, value)| {
            Probe::new(16 * texel + 4 * lane, scalar, rule(value))
                .with_label(format!("query {index} .{letter}, {place}"))
        };
        defined.map(probe).collect()
    }
}
