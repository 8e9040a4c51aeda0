//! A test in progress: its memories, its decoded pipelines, and the commands on them.

use ash::vk::PrimitiveTopology as Topology;
use spirv::ExecutionMode as Mode;

use super::code::Code;
use super::compute::Compute;
use super::decode::{Setting, decode, unsupported};
use super::diagnosis::{Explainer, Listing, Stop};
use super::graphics::Renderer;
use super::machine::World;
use super::memory::{FIRST_RESOURCE, Memory, PUSH_CONSTANTS, SHARED, regions};
use super::texture::View;
use super::{Observations, Settings, info};
use crate::Problem;
use crate::backend::{Execution, Job};
use crate::device::interface;
use crate::test::{
    Attachment, ClearValue, Draw, Numeric, Pipeline, PipelineId, PipelineKind, Resource, ResourceId, Stage,
};

enum Decoded<'a> {
    Compute(Box<Compute>),
    Graphics(Box<Renderer<'a>>),
}

pub struct Run<'a> {
    job: Job<'a>,
    settings: Settings,
    observations: &'a mut Observations,
    memories: Vec<Memory>,
    pipelines: Vec<Decoded<'a>>,
}

impl<'a> Run<'a> {
    pub fn new(job: Job<'a>, settings: Settings, observations: &'a mut Observations) -> Result<Run<'a>, Problem> {
        let pipelines = job.test.pipelines.iter().map(|it| prepare(job, it, settings)).collect::<Result<_, _>>()?;
        let fixed = (0..FIRST_RESOURCE).map(|_| Ok(Memory::default()));
        let own = job.test.resources.iter().map(|resource| allocate(resource, settings));
        let memories = fixed.chain(own).collect::<Result<_, _>>()?;
        Ok(Run { job, settings, observations, memories, pipelines })
    }

    fn run(
        &mut self,
        id: PipelineId,
        work: impl FnOnce(&Decoded, &mut World) -> Result<(), Stop>,
    ) -> Result<(), Problem> {
        let (Job { test, modules, timeout, .. }, decoded) = (self.job, &self.pipelines[id.0]);
        let mut constants =
            test[id].push_constants.map_or(Vec::new(), |it| self.memories[FIRST_RESOURCE + it.0].bytes.clone());
        constants.resize(decoded.codes()[0].regions[regions::PUSH_CONSTANTS].size, 0);
        self.memories[PUSH_CONSTANTS] = Memory::new("the push constants", constants);
        self.memories[SHARED] = Memory::shadowed(decoded.codes()[0].regions[regions::SHARED].size);
        let mut world = World::new(&mut self.memories, self.settings.budget, timeout);
        world.trace = self.observations.trace.as_mut();
        let outcome = work(decoded, &mut world);
        self.observations.instructions += world.instructions;
        match outcome {
            Ok(()) => Ok(()),
            Err(Stop::Problem(problem)) => Err(*problem),
            Err(Stop::Fault(fault)) => {
                if let Some(trace) = &mut world.trace {
                    trace.culprit = trace.cause_of(fault.origin, &world.events);
                }
                let listings = test[id].stages.iter().map(|it| Listing::new(test, modules, it.shader)).collect();
                let undefined = Explainer { listings, events: &world.events }.explain(&fault);
                Err(Problem::fail(self.observations.undefined.insert(undefined).to_string()))
            }
        }
    }
}

impl Decoded<'_> {
    fn codes(&self) -> Vec<&Code> {
        match self {
            Decoded::Compute(compute) => vec![&compute.code],
            Decoded::Graphics(renderer) => renderer.codes().collect(),
        }
    }
}

impl Drop for Run<'_> {
    fn drop(&mut self) {
        for (decoded, pipeline) in self.pipelines.iter().zip(&self.job.test.pipelines) {
            for code in decoded.codes() {
                let shader = pipeline.stages[code.stage].shader;
                self.observations.coverage.add(shader, code);
                self.observations.trace.iter_mut().for_each(|trace| trace.add_decisions(shader, code));
            }
        }
    }
}

/// A multisampled image begins as zeros, as it does on a Vulkan device. Only a traced run gives each sample a value.
fn allocate(resource: &Resource, settings: Settings) -> Result<Memory, Problem> {
    let samples = resource.image.map_or(1, |image| image.samples);
    if !info::SAMPLE_COUNTS.contains(&samples) {
        return Err(unsupported(format_args!("images with {samples} samples")));
    }
    let mut bytes = if samples == 1 || settings.tracing.is_some() { resource.data.clone() } else { Vec::new() };
    bytes.resize(resource.device_size(), 0);
    Ok(Memory::new(&resource.name, bytes))
}

fn prepare<'a>(job: Job<'a>, pipeline: &'a Pipeline, settings: Settings) -> Result<Decoded<'a>, Problem> {
    let stage = |wanted: Stage| {
        let stage = pipeline.stages.iter().position(|it| it.stage == wanted)?;
        let program = interface::program(&pipeline.stages[stage], job.modules)?;
        let setting =
            Setting { job, pipeline, stage, subgroup_size: settings.subgroup_size, tracing: settings.tracing };
        Some(decode(&program, setting).map(|code| (code, program)))
    };
    let missing = || unsupported("pipelines without a compute or a vertex shader");
    match &pipeline.kind {
        PipelineKind::Compute => {
            let (code, program) = stage(Stage::Compute).ok_or_else(missing)??;
            let size = program.workgroup_size().filter(|size| !size.contains(&0));
            let size = size.ok_or_else(|| Problem::fail("a compute shader has no workgroup size"))?.map(|it| it as u32);
            let has_quads = program.mode(Mode::DerivativeGroupQuadsKHR).is_some();
            Ok(Decoded::Compute(Box::new(Compute { code, size, has_quads })))
        }
        PipelineKind::Graphics(graphics) if graphics.topology.as_raw() <= Topology::TRIANGLE_FAN.as_raw() => {
            let (vertex, _) = stage(Stage::Vertex).ok_or_else(missing)??;
            let fragment = stage(Stage::Fragment).transpose()?;
            let fragment = fragment.map(|(code, program)| (code, program.mode(Mode::EarlyFragmentTests).is_some()));
            Ok(Decoded::Graphics(Box::new(Renderer::new(job.test, graphics, vertex, fragment))))
        }
        _ => Err(missing()),
    }
}

impl Execution for Run<'_> {
    fn dispatch(&mut self, pipeline: PipelineId, groups: [u32; 3]) -> Result<(), Problem> {
        self.run(pipeline, |decoded, world| match decoded {
            Decoded::Compute(compute) => compute.dispatch(world, groups),
            Decoded::Graphics(_) => Err(unsupported("mesh shaders").into()),
        })
    }

    fn draw(&mut self, pipeline: PipelineId, draw: Draw) -> Result<(), Problem> {
        self.run(pipeline, |decoded, world| match decoded {
            Decoded::Graphics(renderer) => renderer.draw(world, draw),
            Decoded::Compute(_) => Err(Problem::fail("not a graphics pipeline").into()),
        })
    }

    fn trace_rays(&mut self, _: PipelineId, _: &[Vec<u32>; 4], _: [u32; 3]) -> Result<(), Problem> {
        Err(unsupported("ray tracing"))
    }

    fn clear(&mut self, Attachment { resource, mip_level }: Attachment, value: ClearValue) -> Result<(), Problem> {
        let (format, image) =
            self.job.test[resource].as_image().ok_or_else(|| Problem::fail("a buffer is used as an image"))?;
        let (view, bytes) =
            (View::new(format, image, mip_level..mip_level + 1), &mut self.memories[FIRST_RESOURCE + resource.0].bytes);
        match value {
            ClearValue::Color(color) => {
                let channel = |number: f64| match format.numeric() {
                    Numeric::Uint => (number as u32).into(),
                    Numeric::Sint => i64::from(number as i32).cast_unsigned(),
                    _ => f64::from(number as f32).to_bits(),
                };
                view.fill(bytes, color.map(channel));
            }
            ClearValue::DepthStencil(depth, stencil) => {
                if format.has_depth() {
                    view.fill(bytes, [f64::from(depth.clamp(0.0, 1.0)).to_bits(); 4]);
                }
                if format.has_stencil() {
                    View::stencil(format, image, mip_level).fill(bytes, [u64::from(stencil as u8); 4]);
                }
            }
        }
        Ok(())
    }

    fn write(&mut self, resource: ResourceId, offset: usize, bytes: &[u8]) -> Result<(), Problem> {
        self.memories[FIRST_RESOURCE + resource.0].bytes[offset..][..bytes.len()].copy_from_slice(bytes);
        Ok(())
    }

    fn read(&mut self, resource: ResourceId) -> Result<Vec<u8>, Problem> {
        Ok(self.memories[FIRST_RESOURCE + resource.0].bytes[..self.job.test[resource].size()].to_vec())
    }

    fn address(&mut self, resource: ResourceId) -> Result<u64, Problem> {
        Ok(regions::address_of(resource))
    }

    fn printed(&mut self) -> Result<Vec<String>, Problem> {
        Err(unsupported("debugPrintfEXT"))
    }

    fn finish(&mut self) -> Result<(), Problem> {
        Ok(())
    }
}
