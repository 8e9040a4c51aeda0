//! Fetches attributes, runs the vertex shader, and keeps its outputs.

use ash::vk::VertexInputRate;
use spirv::BuiltIn;

use crate::Problem;
use crate::backend::reference::built_ins;
use crate::backend::reference::code::{Code, Meaning, Port};
use crate::backend::reference::diagnosis::{Fault, Kind, Stop};
use crate::backend::reference::machine::{Subgroup, World};
use crate::backend::reference::memory::{FIRST_RESOURCE, Memory};
use crate::backend::reference::number::{float_bits, ones};
use crate::backend::reference::texture::Codec;
use crate::backend::reference::trace::Input;
use crate::backend::reference::value::{Source, Value, first_lanes};
use crate::test::{Draw, Graphics, VertexInput};

/// The most outputs of a draw, which is a gigabyte.
const MAX_OUTPUTS: usize = 1 << 26;

/// The vertices of a draw, instance by instance.
pub struct Vertices<'a> {
    pub code: &'a Code,
    pub view: u32,
    draw: Draw,
    /// Of one instance.
    indices: Vec<u32>,
    /// For each vertex, a value for each of the code's outputs.
    outputs: Vec<Value>,
}

/// Where one scalar of an input comes from.
struct Attribute<'a> {
    input: &'a VertexInput,
    codec: Codec,
    channel: usize,
}

impl<'a> Vertices<'a> {
    pub fn shade(
        code: &'a Code,
        graphics: &Graphics,
        draw: Draw,
        indices: &[Option<u32>],
        view: u32,
        world: &mut World,
    ) -> Result<Vertices<'a>, Stop> {
        let mut vertices =
            Vertices { code, view, draw, indices: indices.iter().flatten().copied().collect(), outputs: Vec::new() };
        let (count, size) = (vertices.indices.len() * draw.instances as usize, code.subgroup_size);
        if count.saturating_mul(code.outputs.len()) > MAX_OUTPUTS {
            return Err(Problem::out_of_memory().into());
        }
        let attributes: Vec<_> = code.inputs.iter().map(|port| Attribute::of(port, graphics)).collect();
        let (mut subgroups, first_id) = (Subgroup::several(code, size, size.min(count))?, world.workgroup.end);
        for first in (0..count).step_by(size) {
            let (subgroup, lanes) = (&mut subgroups[0], size.min(count - first));
            world.begin(1)?;
            subgroup.launch(world.workgroup.start, first_lanes(lanes), 0);
            let mut run = || {
                for lane in 0..lanes {
                    for (port, attribute) in code.inputs.iter().zip(&attributes) {
                        let mut value = vertices.input(port, attribute.as_ref(), first + lane, world.memories)?;
                        if let (Some(trace), Some(Attribute { input, channel, .. })) = (&mut world.trace, attribute) {
                            let offset = input.offset as usize + channel * usize::from(port.width / 8);
                            value.origin = trace.read(Input::Resource(input.resource, offset), true);
                        }
                        subgroup.registers.set(port.slot, lane, value);
                    }
                }
                subgroup.finish(code, world, None)
            };
            let name = |id: u32, lane: usize| vertices.name((id - first_id) as usize * size + lane);
            run().map_err(|stop| stop.named(first_id + (first / size) as u32, name))?;
            let registers = &subgroup.registers;
            vertices
                .outputs
                .extend((0..lanes).flat_map(|lane| code.outputs.iter().map(move |it| registers.get(it.slot, lane))));
        }
        Ok(vertices)
    }

    /// The first vertex of each instance.
    pub fn instances(&self) -> impl Iterator<Item = usize> {
        (0..self.indices.len() * self.draw.instances as usize).step_by(self.indices.len().max(1))
    }

    /// `output` is an index into the code's outputs.
    #[inline]
    pub fn get(&self, vertex: usize, output: usize) -> Value {
        self.outputs[vertex * self.code.outputs.len() + output]
    }

    pub fn name(&self, vertex: usize) -> String {
        let [index, instance] = self.numbers(vertex);
        format!("vertex {index} of instance {instance}")
    }

    /// `VertexIndex` and `InstanceIndex`.
    fn numbers(&self, vertex: usize) -> [u32; 2] {
        let instance = self.draw.first_instance.wrapping_add((vertex / self.indices.len()) as u32);
        [self.indices[vertex % self.indices.len()], instance]
    }

    fn input(
        &self,
        port: &Port,
        attribute: Option<&Attribute>,
        vertex: usize,
        memories: &[Memory],
    ) -> Result<Value, Stop> {
        let ([index, instance], size) = (self.numbers(vertex), self.code.subgroup_size);
        let number = match (port.meaning, attribute) {
            (Meaning::BuiltIn(BuiltIn::VertexIndex, _), _) => index,
            (Meaning::BuiltIn(BuiltIn::InstanceIndex, _), _) => instance,
            (Meaning::BuiltIn(BuiltIn::BaseVertex, _), _) => self.draw.first,
            (Meaning::BuiltIn(BuiltIn::BaseInstance, _), _) => self.draw.first_instance,
            (Meaning::BuiltIn(BuiltIn::ViewIndex, _), _) => self.view,
            (Meaning::BuiltIn(other, at), _) => built_ins::of_any_stage(other, at, size, vertex % size),
            (_, None) => return Ok(Value::undefined(Source::Declared(port.site).into())),
            (_, Some(Attribute { input, codec, channel })) => {
                let element = if input.rate == VertexInputRate::INSTANCE { instance } else { index };
                let (memory, start) =
                    (&memories[FIRST_RESOURCE + input.resource.0], element as usize * input.stride as usize);
                let texel = match memory.bytes.get(start + input.offset as usize..).and_then(|it| it.get(..codec.size))
                {
                    Some(bytes) => codec.decode(bytes),
                    None if self.code.has_robust_buffers => codec.zero(),
                    None => {
                        let what = format!(
                            "the attribute at location {} is out of bounds of '{}'",
                            input.location, memory.name
                        );
                        return Err(Fault::new(Kind::OutOfBounds, what, port.site, vertex % size).into());
                    }
                };
                let bits = texel[*channel];
                return Ok(Value::new(if codec.is_integer() {
                    bits & ones(port.width)
                } else {
                    float_bits(f64::from_bits(bits), port.width)
                }));
            }
        };
        Ok(Value::new(number.into()))
    }
}

impl<'a> Attribute<'a> {
    /// An attribute with more than two 64-bit components also fills the next location.
    fn of(port: &Port, graphics: &'a Graphics) -> Option<Attribute<'a>> {
        let Meaning::Location { location, component, .. } = port.meaning else { return None };
        let at = |location| graphics.vertex_inputs.iter().find(|input| input.location == location);
        let spilled =
            || at(location.checked_sub(1)?).filter(|input| port.width == 64 && input.format.texel_size() > 16);
        let input = at(location).or_else(spilled)?;
        let channel = (4 * (location - input.location) + component) / u32::from(port.width.div_ceil(32));
        Some(Attribute { input, codec: Codec::new(input.format), channel: channel as usize })
    }
}
