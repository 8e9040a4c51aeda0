//! Acceleration structures, ray-tracing pipelines and shader binding tables.

use ash::khr::{acceleration_structure, ray_tracing_pipeline};
use ash::vk;

use super::execution::Run;
use super::pipelines::Created;
use crate::Problem;
use crate::test::{AccelerationStructure, Geometry, Instance, PipelineId, PipelineKind, RayTracing, ShaderGroup};

/// No device asks for a stricter alignment of scratch memory, build input or shader binding tables.
const ALIGNMENT: usize = 256;

#[derive(Clone, Copy)]
pub struct DeviceStructure {
    pub raw: vk::AccelerationStructureKHR,
    pub address: u64,
}

/// A geometry and its number of primitives.
type Part = (vk::AccelerationStructureGeometryKHR<'static>, u32);

impl Run<'_> {
    fn addressed(&mut self, data: &[u8], usage: vk::BufferUsageFlags) -> Result<u64, Problem> {
        self.aligned_buffer(data, data.len(), ALIGNMENT, usage)
    }

    fn build_input(&mut self, data: &[u8]) -> Result<vk::DeviceOrHostAddressConstKHR, Problem> {
        let usage = vk::BufferUsageFlags::ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_KHR;
        Ok(vk::DeviceOrHostAddressConstKHR { device_address: self.addressed(data, usage)? })
    }

    fn geometry(&mut self, geometry: &Geometry) -> Result<Part, Problem> {
        let (points, input) = (geometry.points.len() as u32, self.build_input(bytemuck::cast_slice(&geometry.points))?);
        let (data, primitives) = if geometry.kind == vk::GeometryTypeKHR::TRIANGLES {
            let triangles = vk::AccelerationStructureGeometryTrianglesDataKHR::default()
                .vertex_format(vk::Format::R32G32B32_SFLOAT)
                .vertex_data(input)
                .vertex_stride(12)
                .max_vertex(points.saturating_sub(1))
                .index_type(vk::IndexType::NONE_KHR);
            (vk::AccelerationStructureGeometryDataKHR { triangles }, points / 3)
        } else {
            let aabbs = vk::AccelerationStructureGeometryAabbsDataKHR::default().data(input).stride(24);
            (vk::AccelerationStructureGeometryDataKHR { aabbs }, points / 2)
        };
        let part = vk::AccelerationStructureGeometryKHR::default().geometry_type(geometry.kind).geometry(data);
        Ok((part.flags(geometry.flags), primitives))
    }

    fn instances(&mut self, instances: &[Instance]) -> Result<Part, Problem> {
        // The words of `VkAccelerationStructureInstanceKHR`.
        let mut words: Vec<u32> = Vec::new();
        for instance in instances {
            let address = self.structures[instance.structure.0].address;
            words.extend(instance.transform.map(f32::to_bits));
            words.push(instance.index & 0xff_ffff | u32::from(instance.mask) << 24);
            words.push(instance.table_offset & 0xff_ffff | instance.flags.as_raw() << 24);
            words.extend([address as u32, (address >> 32) as u32]);
        }
        let input = self.build_input(bytemuck::cast_slice(&words))?;
        let data = vk::AccelerationStructureGeometryDataKHR {
            instances: vk::AccelerationStructureGeometryInstancesDataKHR::default().data(input),
        };
        let part = vk::AccelerationStructureGeometryKHR::default().geometry_type(vk::GeometryTypeKHR::INSTANCES);
        Ok((part.geometry(data), instances.len() as u32))
    }

    /// Records the build of a structure.
    pub(super) fn structure(&mut self, structure: &AccelerationStructure) -> Result<DeviceStructure, Problem> {
        let (kind, parts) = match structure {
            AccelerationStructure::Bottom(geometries) => {
                let parts = geometries.iter().map(|geometry| self.geometry(geometry)).collect::<Result<_, _>>()?;
                (vk::AccelerationStructureTypeKHR::BOTTOM_LEVEL, parts)
            }
            AccelerationStructure::Top(instances) => {
                (vk::AccelerationStructureTypeKHR::TOP_LEVEL, vec![self.instances(instances)?])
            }
        };
        let (geometries, counts): (Vec<_>, Vec<_>) = parts.into_iter().unzip();
        let ranges: Vec<_> = counts
            .iter()
            .map(|&count| vk::AccelerationStructureBuildRangeInfoKHR::default().primitive_count(count))
            .collect();
        let mut build = vk::AccelerationStructureBuildGeometryInfoKHR::default().ty(kind).geometries(&geometries);
        if self.job.enabled.contains("rayTracingPositionFetch") {
            build.flags = vk::BuildAccelerationStructureFlagsKHR::ALLOW_DATA_ACCESS;
        }
        let api = acceleration_structure::Device::new(&self.device.instance.raw, &self.device.raw);
        let mut sizes = vk::AccelerationStructureBuildSizesInfoKHR::default();
        // SAFETY: the storage and the scratch memory have the sizes that the driver asks for.
        unsafe {
            api.get_acceleration_structure_build_sizes(
                vk::AccelerationStructureBuildTypeKHR::DEVICE,
                &build,
                &counts,
                &mut sizes,
            );
            let usage =
                vk::BufferUsageFlags::ACCELERATION_STRUCTURE_STORAGE_KHR | vk::BufferUsageFlags::SHADER_DEVICE_ADDRESS;
            let size = sizes.acceleration_structure_size;
            let storage = self.objects.device_buffer(size, usage)?;
            let info = vk::AccelerationStructureCreateInfoKHR::default().ty(kind).buffer(storage).size(size);
            let raw = api.create_acceleration_structure(&info, None)?;
            let destroyer = api.clone();
            self.objects.defer(move |_| destroyer.destroy_acceleration_structure(raw, None));

            let usage = vk::BufferUsageFlags::STORAGE_BUFFER | vk::BufferUsageFlags::SHADER_DEVICE_ADDRESS;
            let scratch = self.objects.device_buffer(sizes.build_scratch_size + ALIGNMENT as u64, usage)?;
            let device_address = self.address_of(scratch).next_multiple_of(ALIGNMENT as u64);
            let build =
                build.dst_acceleration_structure(raw).scratch_data(vk::DeviceOrHostAddressKHR { device_address });
            self.device.barrier();
            api.cmd_build_acceleration_structures(self.device.commands, &[build], &[&ranges]);
            let info = vk::AccelerationStructureDeviceAddressInfoKHR::default().acceleration_structure(raw);
            Ok(DeviceStructure { raw, address: api.get_acceleration_structure_device_address(&info) })
        }
    }

    pub(super) fn ray_api(&self) -> ray_tracing_pipeline::Device {
        ray_tracing_pipeline::Device::new(&self.device.instance.raw, &self.device.raw)
    }

    fn ray_limits(&self) -> vk::PhysicalDeviceRayTracingPipelinePropertiesKHR<'static> {
        let mut limits = vk::PhysicalDeviceRayTracingPipelinePropertiesKHR::default();
        let mut all = vk::PhysicalDeviceProperties2::default().push_next(&mut limits);
        // SAFETY: the device has the extension.
        unsafe { self.device.instance.raw.get_physical_device_properties2(self.device.physical, &mut all) };
        limits
    }

    pub(super) fn ray_pipeline(
        &self,
        rays: &RayTracing,
        stages: &[vk::PipelineShaderStageCreateInfo],
        layout: vk::PipelineLayout,
    ) -> Result<Created, Problem> {
        let groups: Vec<_> = rays.groups.iter().map(|group| shader_group(group, stages)).collect();
        let libraries: Option<Vec<_>> = rays.libraries.iter().map(|id| Some(self.pipelines.get(id.0)?.raw)).collect();
        let libraries =
            libraries.ok_or_else(|| Problem::fail("a library must come before the pipeline that uses it"))?;
        let linked = vk::PipelineLibraryCreateInfoKHR::default().libraries(&libraries);
        let interface = vk::RayTracingPipelineInterfaceCreateInfoKHR::default()
            .max_pipeline_ray_payload_size(rays.max_payload_size)
            .max_pipeline_ray_hit_attribute_size(rays.max_hit_attribute_size);
        let mut info = vk::RayTracingPipelineCreateInfoKHR::default()
            .flags(rays.flags)
            .stages(stages)
            .groups(&groups)
            .max_pipeline_ray_recursion_depth(rays.max_recursion_depth)
            .layout(layout);
        if !libraries.is_empty() || rays.flags.contains(vk::PipelineCreateFlags::LIBRARY_KHR) {
            info = info.library_info(&linked).library_interface(&interface);
        }
        // SAFETY: `info` borrows all that it points to.
        Ok(unsafe {
            self.ray_api().create_ray_tracing_pipelines(Default::default(), Default::default(), &[info], None)
        })
    }

    /// The number of groups of a pipeline and its libraries.
    fn group_count(&self, pipeline: PipelineId) -> usize {
        let PipelineKind::RayTracing(rays) = &self.job.test[pipeline].kind else { return 0 };
        rays.groups.len() + rays.libraries.iter().map(|&library| self.group_count(library)).sum::<usize>()
    }

    pub(super) fn binding_table(
        &mut self,
        pipeline: PipelineId,
        groups: &[u32],
    ) -> Result<vk::StridedDeviceAddressRegionKHR, Problem> {
        if groups.is_empty() {
            return Ok(Default::default());
        }
        if let Some(&known) = self.tables.get(&(pipeline, groups.to_vec())) {
            return Ok(known);
        }
        let (limits, api) = (self.ray_limits(), self.ray_api());
        let handle_size = limits.shader_group_handle_size as usize;
        let stride = handle_size.next_multiple_of(limits.shader_group_handle_alignment as usize);
        let mut table = vec![0; stride * groups.len()];
        for (record, &group) in table.chunks_mut(stride).zip(groups) {
            if group as usize >= self.group_count(pipeline) {
                return Err(Problem::fail(format!("the pipeline has no shader group {group}")));
            }
            // SAFETY: the group exists.
            let handle = unsafe {
                api.get_ray_tracing_shader_group_handles(self.pipelines[pipeline.0].raw, group, 1, handle_size)
            }?;
            record[..handle_size].copy_from_slice(&handle);
        }
        let device_address = self.addressed(&table, vk::BufferUsageFlags::SHADER_BINDING_TABLE_KHR)?;
        let region =
            vk::StridedDeviceAddressRegionKHR { device_address, stride: stride as u64, size: table.len() as u64 };
        Ok(*self.tables.entry((pipeline, groups.to_vec())).or_insert(region))
    }
}

fn shader_group(
    group: &ShaderGroup,
    stages: &[vk::PipelineShaderStageCreateInfo],
) -> vk::RayTracingShaderGroupCreateInfoKHR<'static> {
    use vk::{RayTracingShaderGroupTypeKHR as Kind, ShaderStageFlags as Stages};
    let find = |wanted: Stages| {
        let index = group.0.iter().find(|&&index| stages.get(index).is_some_and(|stage| wanted.contains(stage.stage)));
        index.map_or(vk::SHADER_UNUSED_KHR, |&index| index as u32)
    };
    let general = find(Stages::RAYGEN_KHR | Stages::MISS_KHR | Stages::CALLABLE_KHR);
    let intersection = find(Stages::INTERSECTION_KHR);
    let kind = match (general, intersection) {
        (vk::SHADER_UNUSED_KHR, vk::SHADER_UNUSED_KHR) => Kind::TRIANGLES_HIT_GROUP,
        (vk::SHADER_UNUSED_KHR, _) => Kind::PROCEDURAL_HIT_GROUP,
        _ => Kind::GENERAL,
    };
    vk::RayTracingShaderGroupCreateInfoKHR::default()
        .ty(kind)
        .general_shader(general)
        .closest_hit_shader(find(Stages::CLOSEST_HIT_KHR))
        .any_hit_shader(find(Stages::ANY_HIT_KHR))
        .intersection_shader(intersection)
}
