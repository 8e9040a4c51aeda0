//! Records a test's commands, with a full barrier between any two, and submits them when the host must see a result.

use std::collections::HashMap;

use ash::vk;

use super::device::Device;
use super::objects::Objects;
use super::pipelines::DevicePipeline;
use super::rays::DeviceStructure;
use super::resources;
use super::transfer::DeviceResource;
use crate::Problem;
use crate::backend::{Execution, Job, Place};
use crate::test::usage;
use crate::test::{Attachment, ClearValue, Command, Draw, PipelineId, ResourceId};

/// Bounds the memory of the command buffer in a long loop.
const COMMANDS_PER_SUBMIT: u32 = 256;

pub struct Run<'a> {
    pub(super) device: &'a Device,
    pub(super) job: Job<'a>,
    pub(super) objects: Objects<'a>,
    pub(super) resources: Vec<DeviceResource>,
    pub(super) samplers: Vec<vk::Sampler>,
    pub(super) structures: Vec<DeviceStructure>,
    pub(super) shaders: Vec<vk::ShaderModule>,
    pub(super) pipelines: Vec<DevicePipeline>,
    /// Shader binding tables, kept so that a loop does not make them again.
    pub(super) tables: HashMap<(PipelineId, Vec<u32>), vk::StridedDeviceAddressRegionKHR>,
    /// The buffers whose addresses the test hands out, so that any pipeline may read and write them.
    addressed: Vec<ResourceId>,
    /// The number of commands in the command buffer, which is recording unless this is zero.
    pending: u32,
}

impl<'a> Run<'a> {
    pub fn new(device: &'a Device, job: Job<'a>) -> Result<Run<'a>, Problem> {
        let test = job.test;
        let (resources, samplers, structures, pipelines, tables) = Default::default();
        let address = |command: &Command| if let Command::WriteAddress { of, .. } = command { Some(*of) } else { None };
        let addressed = test.all_commands().into_iter().filter_map(address).collect();
        let (objects, shaders) = (Objects::new(device), vec![vk::ShaderModule::null(); test.shaders.len()]);
        let mut run = Run {
            device,
            job,
            objects,
            resources,
            samplers,
            structures,
            shaders,
            pipelines,
            tables,
            addressed,
            pending: 0,
        };
        run.record()?;
        for (resource, uses) in test.resources.iter().zip(usage::by_resource(test)) {
            run.resources.push(DeviceResource::new(&mut run.objects, resource, &uses)?);
        }
        for sampler in &test.samplers {
            run.samplers.push(resources::sampler(&mut run.objects, sampler)?);
        }
        for structure in &test.structures {
            let built = run.structure(structure)?;
            run.structures.push(built);
        }
        for pipeline in &test.pipelines {
            let made = run.pipeline(pipeline)?;
            run.pipelines.push(made);
        }
        Ok(run)
    }

    /// Makes the command buffer ready for one more command.
    fn record(&mut self) -> Result<(), Problem> {
        if self.pending >= COMMANDS_PER_SUBMIT {
            self.finish()?;
        }
        if self.pending == 0 {
            self.device.begin()?;
        }
        self.pending += 1;
        Ok(())
    }

    /// The buffer must have the usage for it.
    pub(super) fn address_of(&self, buffer: vk::Buffer) -> u64 {
        let info = vk::BufferDeviceAddressInfo::default().buffer(buffer);
        let (instance, device) = (&self.device.instance.raw, &self.device.raw);
        // SAFETY: the buffer is this device's. Before Vulkan 1.2, the command comes from the extension.
        unsafe {
            if self.device.is_vulkan_1_2() {
                device.get_buffer_device_address(&info)
            } else {
                ash::khr::buffer_device_address::Device::new(instance, device).get_buffer_device_address(&info)
            }
        }
    }

    /// The aligned address of a new buffer of `size` bytes that begins with `data`.
    pub(super) fn aligned_buffer(
        &mut self,
        data: &[u8],
        size: usize,
        alignment: usize,
        usage: vk::BufferUsageFlags,
    ) -> Result<u64, Problem> {
        let mut buffer =
            self.objects.host_buffer(&[], size + alignment, usage | vk::BufferUsageFlags::SHADER_DEVICE_ADDRESS)?;
        let start = self.address_of(buffer.raw);
        let address = start.next_multiple_of(alignment as u64);
        // SAFETY: the buffer is new, so the device is not using it.
        unsafe { buffer.bytes()[(address - start) as usize..][..data.len()].copy_from_slice(data) };
        Ok(address)
    }

    fn host_bytes(&mut self, resource: ResourceId, writes: bool) -> Result<&mut [u8], Problem> {
        if !self.resources[resource.0].is_current(Place::Host) {
            self.record()?;
        }
        self.resources[resource.0].prepare(self.device, Place::Host, writes);
        self.finish()?;
        // SAFETY: the device is idle, and the slice borrows the whole run.
        Ok(unsafe { self.resources[resource.0].host.bytes() })
    }

    /// Brings a pipeline's resources up to date, binds it, and records `work`, inside its render pass if it has one.
    fn with_pipeline(&mut self, id: PipelineId, work: impl FnOnce(&Run)) -> Result<(), Problem> {
        let description = &self.job.test[id];
        let mut constants = description.push_constants.map_or(Ok(Vec::new()), |resource| self.read(resource))?;
        constants.resize(self.pipelines[id.0].bindings.push_constant_size as usize, 0);
        self.record()?;
        for resource in &self.addressed {
            self.resources[resource.0].prepare(self.device, Place::Buffer, true);
        }
        for (resource, usage) in usage::uses(description) {
            self.resources[resource.0].prepare(self.device, Place::of(usage), usage.writes());
        }
        self.device.barrier();

        let (device, commands) = (&self.device.raw, self.device.commands);
        let DevicePipeline { raw, bind_point, ref bindings, target } = self.pipelines[id.0];
        // SAFETY: the command buffer is recording, and the sets and constants were made for this layout.
        unsafe {
            // First, since a multiview pass forgets what was bound before it.
            if let Some(target) = target {
                let begin = vk::RenderPassBeginInfo::default().render_pass(target.pass).framebuffer(target.framebuffer);
                device.cmd_begin_render_pass(commands, &begin.render_area(target.area), vk::SubpassContents::INLINE);
            }
            device.cmd_bind_pipeline(commands, bind_point, raw);
            if !bindings.sets.is_empty() {
                device.cmd_bind_descriptor_sets(
                    commands,
                    bind_point,
                    bindings.layout,
                    0,
                    &bindings.sets,
                    &bindings.dynamic_offsets,
                );
            }
            if let Some(heaps) = &bindings.heaps {
                heaps.bind(commands, &constants);
            } else if !constants.is_empty() {
                device.cmd_push_constants(commands, bindings.layout, vk::ShaderStageFlags::ALL, 0, &constants);
            }
            work(self);
            if target.is_some() {
                device.cmd_end_render_pass(commands);
            }
        }
        Ok(())
    }
}

impl Execution for Run<'_> {
    fn dispatch(&mut self, pipeline: PipelineId, [x, y, z]: [u32; 3]) -> Result<(), Problem> {
        let meshes = self.pipelines[pipeline.0].target.is_some();
        // SAFETY: the pipeline is bound, and the counts are within the device's limits.
        self.with_pipeline(pipeline, |Run { device, .. }| unsafe {
            if meshes {
                ash::ext::mesh_shader::Device::new(&device.instance.raw, &device.raw).cmd_draw_mesh_tasks(
                    device.commands,
                    x,
                    y,
                    z,
                );
            } else {
                device.raw.cmd_dispatch(device.commands, x, y, z);
            }
        })
    }

    fn draw(&mut self, pipeline: PipelineId, draw: Draw) -> Result<(), Problem> {
        let graphics = self.job.test[pipeline].as_graphics().ok_or_else(|| Problem::fail("not a graphics pipeline"))?;
        let Draw { first, count, first_instance, instances } = draw;
        // SAFETY: the pipeline is bound inside its render pass, and the buffers have these usages.
        self.with_pipeline(pipeline, |run| unsafe {
            let (device, commands) = (&run.device.raw, run.device.commands);
            for (binding, input) in (0..).zip(&graphics.vertex_inputs) {
                device.cmd_bind_vertex_buffers(commands, binding, &[run.resources[input.resource.0].buffer], &[0]);
            }
            let Some((indices, scalar)) = graphics.indices else {
                return run
                    .with_feedback(graphics, || device.cmd_draw(commands, count, instances, first, first_instance));
            };
            let kind = match scalar.size() {
                1 => vk::IndexType::UINT8_EXT,
                2 => vk::IndexType::UINT16,
                _ => vk::IndexType::UINT32,
            };
            device.cmd_bind_index_buffer(commands, run.resources[indices.0].buffer, 0, kind);
            let draw = || device.cmd_draw_indexed(commands, count, instances, 0, first as i32, first_instance);
            run.with_feedback(graphics, draw);
        })
    }

    fn trace_rays(&mut self, pipeline: PipelineId, tables: &[Vec<u32>; 4], [x, y, z]: [u32; 3]) -> Result<(), Problem> {
        let generation = self.binding_table(pipeline, &tables[0][..1])?;
        let miss = self.binding_table(pipeline, &tables[1])?;
        let hit = self.binding_table(pipeline, &tables[2])?;
        let callable = self.binding_table(pipeline, &tables[3])?;
        // SAFETY: the pipeline is bound, and the tables hold its handles.
        self.with_pipeline(pipeline, |run| unsafe {
            run.ray_api().cmd_trace_rays(run.device.commands, &generation, &miss, &hit, &callable, x, y, z);
        })
    }

    fn clear(&mut self, target: Attachment, value: ClearValue) -> Result<(), Problem> {
        self.record()?;
        let resource = &mut self.resources[target.resource.0];
        resource.prepare(self.device, Place::Image, true);
        self.device.barrier();
        resource.image()?.clear(self.device, target.mip_level, value);
        Ok(())
    }

    fn write(&mut self, resource: ResourceId, offset: usize, bytes: &[u8]) -> Result<(), Problem> {
        self.host_bytes(resource, true)?[offset..][..bytes.len()].copy_from_slice(bytes);
        Ok(())
    }

    fn read(&mut self, resource: ResourceId) -> Result<Vec<u8>, Problem> {
        Ok(self.host_bytes(resource, false)?.to_vec())
    }

    fn address(&mut self, resource: ResourceId) -> Result<u64, Problem> {
        Ok(self.address_of(self.resources[resource.0].buffer))
    }

    fn printed(&mut self) -> Result<Vec<String>, Problem> {
        self.finish()?;
        self.device.wait_idle()?;
        Ok(self.device.instance.take_printed())
    }

    fn finish(&mut self) -> Result<(), Problem> {
        if std::mem::take(&mut self.pending) == 0 { Ok(()) } else { self.device.submit(self.job.timeout) }
    }
}
