//! Submits each command of a test in a pass of its own.

use wgpu::{LoadOp, Operations, StoreOp};

use super::pipelines::{Prepared, Program, index_format};
use super::resources::{self, Mirrored};
use super::{Gpu, lacks};
use crate::Problem;
use crate::backend::{Execution, Job, Place};
use crate::test::usage::{self, Use};
use crate::test::{Attachment, ClearValue, Draw, Graphics, PipelineId, ResourceId};

pub struct Run<'a> {
    pub(super) gpu: &'a Gpu,
    pub(super) job: Job<'a>,
    pub(super) resources: Vec<Mirrored>,
    pub(super) samplers: Vec<wgpu::Sampler>,
    /// Bound where a pipeline leaves a gap.
    pub(super) filler: wgpu::Sampler,
    pipelines: Vec<Prepared>,
}

fn stored<T>(load: LoadOp<T>) -> Operations<T> {
    Operations { load, store: StoreOp::Store }
}

impl<'a> Run<'a> {
    pub fn new(gpu: &'a Gpu, job: Job<'a>) -> Result<Run<'a>, Problem> {
        let test = job.test;
        let resources = test.resources.iter().zip(usage::by_resource(test));
        let resources =
            resources.map(|(resource, uses)| Mirrored::new(gpu, resource, &uses)).collect::<Result<_, _>>()?;
        let samplers =
            test.samplers.iter().map(|sampler| resources::sampler(gpu, sampler)).collect::<Result<_, _>>()?;
        let filler = gpu.device.create_sampler(&Default::default());
        let mut run = Run { gpu, job, resources, samplers, filler, pipelines: Vec::new() };
        run.pipelines = test.pipelines.iter().map(|pipeline| run.pipeline(pipeline)).collect::<Result<_, _>>()?;
        Ok(run)
    }

    fn access(&mut self, resource: ResourceId, place: Place, writes: bool) -> Result<&mut Mirrored, Problem> {
        let resource = &mut self.resources[resource.0];
        resource.prepare(self.gpu, place, writes, self.job.timeout).map(|()| resource)
    }

    /// Brings a pipeline's resources up to date, and gives its push constants.
    fn prepare(&mut self, id: PipelineId) -> Result<Vec<u8>, Problem> {
        let pipeline = &self.job.test[id];
        let mut constants = pipeline.push_constants.map_or(Ok(Vec::new()), |resource| self.read(resource))?;
        constants.resize(self.pipelines[id.0].immediate_size as usize, 0);
        for (resource, usage) in usage::uses(pipeline) {
            self.access(resource, Place::of(usage), usage.writes())?;
        }
        Ok(constants)
    }

    fn view(&self, attachment: Attachment) -> Result<wgpu::TextureView, Problem> {
        self.resources[attachment.resource.0].texture()?.view(attachment.mip_level, Use::Attachment)
    }

    /// Records a pass over some attachments, which first clears them if there is a value for that.
    fn render(
        &self,
        graphics: &Graphics,
        clear: Option<ClearValue>,
        work: impl FnOnce(&mut wgpu::RenderPass),
    ) -> Result<(), Problem> {
        let views = graphics.attachments().map(|attachment| self.view(attachment)).collect::<Result<Vec<_>, _>>()?;
        let (colors, others) = views.split_at(graphics.colors.iter().flatten().count());
        let (mut colors, mut resolves) = (colors.iter(), others[..graphics.resolves.len()].iter());
        let (color, depth, stencil) = match clear {
            Some(ClearValue::Color([r, g, b, a])) => {
                (LoadOp::Clear(wgpu::Color { r, g, b, a }), LoadOp::Load, LoadOp::Load)
            }
            Some(ClearValue::DepthStencil(depth, stencil)) => {
                (LoadOp::Load, LoadOp::Clear(depth.clamp(0.0, 1.0)), LoadOp::Clear(stencil))
            }
            None => (LoadOp::Load, LoadOp::Load, LoadOp::Load),
        };
        let attachment = |slot: &Option<Attachment>| {
            let view = slot.and_then(|_| colors.next())?;
            Some(wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target: resolves.next(),
                ops: stored(color),
            })
        };
        let color_attachments = &graphics.colors.iter().map(attachment).collect::<Vec<_>>();
        let depth_stencil_attachment =
            graphics.depth_stencil.and(views.last()).map(|view| wgpu::RenderPassDepthStencilAttachment {
                view,
                depth_ops: Some(stored(depth)),
                stencil_ops: view.texture().format().has_stencil_aspect().then(|| stored(stencil)),
            });
        let descriptor =
            wgpu::RenderPassDescriptor { color_attachments, depth_stencil_attachment, ..Default::default() };
        self.gpu.submit(|encoder| work(&mut encoder.begin_render_pass(&descriptor)))
    }
}

impl Execution for Run<'_> {
    fn dispatch(&mut self, pipeline: PipelineId, [x, y, z]: [u32; 3]) -> Result<(), Problem> {
        let constants = self.prepare(pipeline)?;
        let Prepared { program: Program::Compute(program), groups, .. } = &self.pipelines[pipeline.0] else {
            return Err(lacks("mesh pipelines"));
        };
        self.gpu.submit(|encoder| {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(program);
            (0..).zip(groups).for_each(|(set, (group, offsets))| pass.set_bind_group(set, group, offsets));
            if !constants.is_empty() {
                pass.set_immediates(0, &constants);
            }
            pass.dispatch_workgroups(x, y, z);
        })
    }

    fn draw(&mut self, pipeline: PipelineId, draw: Draw) -> Result<(), Problem> {
        let constants = self.prepare(pipeline)?;
        let (Prepared { program: Program::Render(program), groups, .. }, Some(graphics)) =
            (&self.pipelines[pipeline.0], self.job.test[pipeline].as_graphics())
        else {
            return Err(Problem::fail("not a graphics pipeline"));
        };
        let [x, y, width, height, least, greatest] = graphics.effective_viewports()[0];
        if width < 0.0 || height < 0.0 || least > greatest {
            return Err(lacks("reversed viewports"));
        }
        let slice = |id: ResourceId| self.resources[id.0].buffer.slice(..);
        let instances = draw.first_instance..draw.first_instance.saturating_add(draw.instances);
        self.render(graphics, None, |pass| {
            pass.set_pipeline(program);
            (0..).zip(groups).for_each(|(set, (group, offsets))| pass.set_bind_group(set, group, offsets));
            if !constants.is_empty() {
                pass.set_immediates(0, &constants);
            }
            pass.set_viewport(x, y, width, height, least, greatest);
            let scissor = graphics.scissor(0);
            pass.set_scissor_rect(scissor.x, scissor.y, scissor.width, scissor.height);
            pass.set_stencil_reference(graphics.stencil[0].reference);
            (0..)
                .zip(&graphics.vertex_inputs)
                .for_each(|(slot, input)| pass.set_vertex_buffer(slot, slice(input.resource)));
            match graphics.indices.zip(index_format(graphics)) {
                Some(((indices, _), format)) => {
                    pass.set_index_buffer(slice(indices), format);
                    pass.draw_indexed(0..draw.count, draw.first as i32, instances);
                }
                None => pass.draw(draw.first..draw.first.saturating_add(draw.count), instances),
            }
        })
    }

    fn trace_rays(&mut self, _: PipelineId, _: &[Vec<u32>; 4], _: [u32; 3]) -> Result<(), Problem> {
        Err(lacks("ray-tracing pipelines"))
    }

    fn clear(&mut self, target: Attachment, value: ClearValue) -> Result<(), Problem> {
        self.access(target.resource, Place::Image, true)?;
        let mut graphics = Graphics::new([1, 1]);
        match value {
            ClearValue::Color(_) => graphics.colors.push(Some(target)),
            ClearValue::DepthStencil(..) if target.mip_level > 0 => {
                return Err(lacks("clearing a later mip level of depths"));
            }
            ClearValue::DepthStencil(..) => graphics.depth_stencil = Some(target.resource),
        }
        self.render(&graphics, Some(value), |_| ())
    }

    fn write(&mut self, resource: ResourceId, offset: usize, bytes: &[u8]) -> Result<(), Problem> {
        self.access(resource, Place::Host, true)?.bytes[offset..][..bytes.len()].copy_from_slice(bytes);
        Ok(())
    }

    fn read(&mut self, resource: ResourceId) -> Result<Vec<u8>, Problem> {
        Ok(self.access(resource, Place::Host, false)?.bytes.clone())
    }

    fn finish(&mut self) -> Result<(), Problem> {
        self.gpu.wait(self.job.timeout)
    }
}
