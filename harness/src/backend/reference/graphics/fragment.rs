//! Gathers quads into subgroups, interpolates their inputs, runs the fragment shader, and hands on its outputs.
//! As on a GPU, one subgroup may hold quads of several primitives.

use spirv::BuiltIn;

use super::framebuffer::{ColorTarget, Framebuffer, Sample};
use super::interpolation::Interpolator;
use super::raster::Quad;
use super::vertex::Vertices;
use crate::backend::reference::code::{Code, Meaning, Port};
use crate::backend::reference::diagnosis::{Fault, Kind, Stop};
use crate::backend::reference::info::MAX_COLORS;
use crate::backend::reference::machine::{Subgroup, World};
use crate::backend::reference::number::{float, signed};
use crate::backend::reference::texture::Texel;
use crate::backend::reference::value::{Mask, Registers, has_lane, lanes};

/// The outputs for the four channels of one location.
type Color = [Option<Port>; 4];

pub struct FragmentStage {
    pub code: Code,
    /// For each input, the index of the vertex shader's output that feeds it.
    pub sources: Vec<Option<usize>>,
    /// By location, with the second source of blending.
    colors: Vec<[Color; 2]>,
    depth: Option<Port>,
    stencil: Option<Port>,
    sample_mask: Option<Port>,
    has_early_tests: bool,
    runs_per_sample: bool,
}

impl FragmentStage {
    pub fn new(code: Code, vertex: &Code, has_early_tests: bool) -> FragmentStage {
        let sources =
            code.inputs.iter().map(|input| vertex.outputs.iter().position(|it| it.meaning == input.meaning)).collect();
        let output = |meaning| code.outputs.iter().copied().find(|port| port.meaning == meaning);
        let color = |location, index| {
            std::array::from_fn(|at| output(Meaning::Location { location, component: at as u32, index }))
        };
        let colors = (0..MAX_COLORS).map(|location| [0, 1].map(|index| color(location, index))).collect();
        let [depth, stencil, sample_mask] = [BuiltIn::FragDepth, BuiltIn::FragStencilRefEXT, BuiltIn::SampleMask]
            .map(|it| output(Meaning::BuiltIn(it, 0)));
        let runs_per_sample = code.inputs.iter().any(|port| {
            port.interpolation.at_sample
                || matches!(port.meaning, Meaning::BuiltIn(BuiltIn::SampleId | BuiltIn::SamplePosition, _))
        });
        FragmentStage { code, sources, colors, depth, stencil, sample_mask, has_early_tests, runs_per_sample }
    }
}

/// The fragment stage during one draw.
pub struct Shading<'a, 'w> {
    stage: Option<(&'a FragmentStage, Subgroup)>,
    framebuffer: &'a Framebuffer<'a>,
    vertices: &'a Vertices<'a>,
    world: &'a mut World<'w>,
    quads: Vec<Quad>,
    /// The events before these are the vertex shader's, and must stay.
    first_event: usize,
}

impl<'a, 'w> Shading<'a, 'w> {
    pub fn new(
        stage: Option<&'a FragmentStage>,
        framebuffer: &'a Framebuffer,
        vertices: &'a Vertices,
        world: &'a mut World<'w>,
    ) -> Result<Shading<'a, 'w>, Stop> {
        let subgroups =
            stage.map(|it| Subgroup::several(&it.code, it.code.subgroup_size, it.code.subgroup_size)).transpose()?;
        let (stage, first_event) = (stage.zip(subgroups.and_then(|mut all| all.pop())), world.events.count());
        Ok(Shading { stage, framebuffer, vertices, world, quads: Vec::new(), first_event })
    }

    pub fn add(&mut self, mut quad: Quad) -> Result<(), Stop> {
        let stage = self.stage.as_ref().map(|it| it.0);
        if stage.is_none_or(|stage| stage.has_early_tests) {
            quad.coverage = std::array::from_fn(|corner| {
                self.framebuffer.test(self.world.memories, &quad, corner, quad.coverage[corner], None, None)
            });
        }
        let Some(stage) = stage else { return self.world.check_time() };
        if !stage.runs_per_sample {
            return self.push(quad, stage);
        }
        (0..self.framebuffer.sample_positions().len()).try_for_each(|sample| {
            self.push(
                Quad { coverage: quad.coverage.map(|it| it & 1 << sample), sample: Some(sample), ..quad.clone() },
                stage,
            )
        })
    }

    fn push(&mut self, quad: Quad, stage: &FragmentStage) -> Result<(), Stop> {
        self.quads.extend(Some(quad).filter(|quad| quad.coverage != [0; 4]));
        if 4 * self.quads.len() == stage.code.subgroup_size { self.flush() } else { Ok(()) }
    }

    pub fn flush(&mut self) -> Result<(), Stop> {
        self.world.begin(1)?;
        self.world.events.truncate(self.first_event);
        let id = self.world.workgroup.start;
        let outcome = self.shade(id).map_err(|stop| {
            stop.named(id, |subgroup, lane| {
                match self.quads.get(lane / 4).filter(|_| subgroup == id).map(|it| it.pixel(lane)) {
                    Some([x, y]) => format!("the fragment at ({x}, {y})"),
                    None => "an earlier fragment".to_owned(),
                }
            })
        });
        self.quads.clear();
        outcome
    }

    fn shade(&mut self, id: u32) -> Result<(), Stop> {
        let Some((stage, subgroup)) = self.stage.as_mut().filter(|_| !self.quads.is_empty()) else { return Ok(()) };
        let (quads, framebuffer) = (&self.quads[..], self.framebuffer);
        let all = (0..4 * quads.len()).rev();
        let covered = all.fold(0, |mask: Mask, lane| mask << 1 | Mask::from(quads[lane / 4].coverage[lane % 4] != 0));
        let launched = if stage.code.needs_helpers { Mask::MAX >> (128 - 4 * quads.len()) } else { covered };
        subgroup.launch(id, launched, launched & !covered);
        let interpolator =
            Interpolator { stage, vertices: self.vertices, quads, samples: framebuffer.sample_positions() };
        lanes(launched).for_each(|lane| interpolator.set_inputs(&mut subgroup.registers, lane));
        subgroup.finish(&stage.code, self.world, Some(&interpolator))?;
        for lane in lanes(subgroup.alive & !subgroup.helpers) {
            let outputs = Outputs { registers: &subgroup.registers, lane };
            outputs.merge(stage, framebuffer, self.world, &quads[lane / 4])?;
        }
        Ok(())
    }
}

/// What one invocation has left.
struct Outputs<'a> {
    registers: &'a Registers,
    lane: usize,
}

impl Outputs<'_> {
    fn merge(
        &self,
        stage: &FragmentStage,
        framebuffer: &Framebuffer,
        world: &mut World,
        quad: &Quad,
    ) -> Result<(), Stop> {
        let (corner, get) = (self.lane % 4, |port: Option<Port>| port.map(|port| self.get(&port)).transpose());
        let mut coverage = quad.coverage[corner] & get(stage.sample_mask)?.map_or(u32::MAX, |mask| mask as u32);
        if !stage.has_early_tests {
            let depth = get(stage.depth.filter(|_| framebuffer.tests_depth()))?.map(f64::from_bits);
            let stencil = get(stage.stencil.filter(|_| framebuffer.tests_stencil()))?.map(|it| it as u32);
            coverage = framebuffer.test(world.memories, quad, corner, coverage, depth, stencil);
        }
        for target in framebuffer.colors.iter().filter(|_| coverage != 0) {
            let [first, second] = &stage.colors[target.location];
            if let Some(port) = first
                .iter()
                .flatten()
                .find(|it| it.is_float == target.codec().is_integer() && target.used_channels != 0)
            {
                let [given, held] = if port.is_float { ["floats", "integers"] } else { ["integers", "floats"] };
                let what = format!("the output at location {} has {given}, and its attachment {held}", target.location);
                return Err(Fault::new(Kind::UndefinedValue, what, port.site, self.lane).into());
            }
            let used = target.used_channels & !self.spoil(first, target, world, quad);
            let (color, declared) = self.color(first, used, target.codec().is_signed())?;
            let second = if target.has_second_source { self.color(second, 0xf, false)?.0 } else { color };
            for index in (0..framebuffer.sample_positions().len()).filter(|&it| has_lane(coverage.into(), it)) {
                let sample = Sample { pixel: quad.pixel(corner), layer: quad.primitive.layer, index };
                framebuffer.write(world.memories, target, sample, [color, second], declared);
            }
        }
        Ok(())
    }

    /// In a traced run, marks the undefined channels of a colour in its attachment, and gives their mask.
    fn spoil(&self, ports: &Color, target: &ColorTarget, world: &mut World, quad: &Quad) -> u32 {
        let Some(trace) = &mut world.trace else { return 0 };
        let sample = Sample { pixel: quad.pixel(self.lane % 4), layer: quad.primitive.layer, index: 0 };
        let Some((memory, offset)) = target.place(sample) else { return 0 };
        let values =
            ports.iter().zip(0..).filter_map(|(port, at)| Some((self.registers.get((*port)?.slot, self.lane), at)));
        values.filter(|(value, _)| !value.is_defined()).fold(0, |mask, (value, channel)| {
            trace.spoil(memory, offset, 1 << channel, value.origin, &world.events);
            mask | 1 << channel
        })
    }

    /// Those of the `used` channels that the shader declares, with their mask.
    fn color(&self, ports: &Color, used: u32, is_signed: bool) -> Result<(Texel, u32), Stop> {
        let (mut texel, mut declared) = ([0, 0, 0, 1f64.to_bits()], 0);
        for (channel, port) in ports.iter().enumerate().filter(|(channel, _)| used >> channel & 1 != 0) {
            if let Some(port) = port {
                let bits = self.get(port)?;
                texel[channel] = if is_signed { signed(bits, port.width).cast_unsigned() } else { bits };
                declared |= 1 << channel;
            }
        }
        Ok((texel, declared))
    }

    /// An integer's bits, or those of a double.
    #[inline]
    fn get(&self, port: &Port) -> Result<u64, Stop> {
        let value = self.registers.get(port.slot, self.lane);
        if !value.is_defined() {
            let name = match port.meaning {
                Meaning::BuiltIn(built_in, _) => format!("the output {built_in:?}"),
                Meaning::Location { location, component, .. } => {
                    format!("component {component} of the output at location {location}")
                }
            };
            return Err(Fault::value(value.origin, &format!("reaches {name}"), port.site, self.lane).into());
        }
        Ok(if port.is_float { float(value.bits, port.width).to_bits() } else { value.bits })
    }
}
