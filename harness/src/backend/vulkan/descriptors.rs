//! The layout and descriptor sets of a pipeline.

use ash::vk::{self, DescriptorType as Kind};

use super::execution::Run;
use super::heaps::Heaps;
use super::resources::LAYOUT;
use crate::Problem;
use crate::device::interface;
use crate::test::usage::Use;
use crate::test::{Binding, Descriptor, Pipeline, ResourceId};

/// What is bound before a pipeline runs. A pipeline with heaps has no layout.
#[derive(Default)]
pub struct Bindings {
    pub layout: vk::PipelineLayout,
    pub sets: Vec<vk::DescriptorSet>,
    pub dynamic_offsets: Vec<u32>,
    pub push_constant_size: u32,
    pub heaps: Option<Heaps>,
}

/// The type and length of the array that the bindings with one set and number make.
fn pool_size(group: &[Binding]) -> vk::DescriptorPoolSize {
    let ty = if group.len() == 1 { group[0].kind } else { Kind::MUTABLE_EXT };
    vk::DescriptorPoolSize { ty, descriptor_count: group.iter().map(Binding::length).max().unwrap_or(0) }
}

/// Empty unless the descriptors are mutable.
fn mutable_kinds(group: &[Binding]) -> Vec<Kind> {
    group.iter().map(|binding| binding.kind).filter(|_| group.len() > 1).collect()
}

impl Run<'_> {
    pub(super) fn bindings(&mut self, pipeline: &Pipeline) -> Result<Bindings, Problem> {
        let push_constant_size = interface::push_constant_size(self.job.test, pipeline, self.job.modules);
        if !pipeline.heap.is_empty() {
            return Ok(Bindings {
                heaps: Some(self.heaps(&pipeline.heap)?),
                push_constant_size,
                ..Bindings::default()
            });
        }
        let device = &self.device.raw;
        let (bindings, groups) = (&pipeline.bindings, &pipeline.binding_groups().collect::<Vec<_>>());
        let set_count = bindings.last().map_or(0, |binding| binding.set + 1);
        let set_layouts = (0..set_count).map(|set| self.set_layout(groups, set)).collect::<Result<Vec<_>, _>>()?;
        let range = |size| vk::PushConstantRange { stage_flags: vk::ShaderStageFlags::ALL, offset: 0, size };
        let ranges: Vec<_> = (push_constant_size > 0).then(|| range(push_constant_size)).into_iter().collect();
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&set_layouts).push_constant_ranges(&ranges);
        // SAFETY: `info` borrows all that it points to.
        let layout = unsafe { device.create_pipeline_layout(&info, None) };
        let layout = self.objects.own(layout, ash::Device::destroy_pipeline_layout)?;

        let sets = if bindings.is_empty() { Vec::new() } else { self.allocate_sets(groups, &set_layouts)? };
        let mut dynamic_offsets = Vec::new();
        for binding in bindings {
            for (element, descriptor) in binding.elements() {
                let write = vk::WriteDescriptorSet::default()
                    .dst_set(sets[binding.set as usize])
                    .dst_binding(binding.binding)
                    .dst_array_element(element)
                    .descriptor_type(binding.kind)
                    .descriptor_count(1);
                self.write_descriptor(write, descriptor)?;
                if matches!(binding.kind, Kind::UNIFORM_BUFFER_DYNAMIC | Kind::STORAGE_BUFFER_DYNAMIC) {
                    dynamic_offsets.push(descriptor.dynamic_offset);
                }
            }
        }
        Ok(Bindings { layout, sets, dynamic_offsets, push_constant_size, heaps: None })
    }

    fn set_layout(&mut self, groups: &[&[Binding]], set: u32) -> Result<vk::DescriptorSetLayout, Problem> {
        use vk::{DescriptorBindingFlags as Flags, ShaderStageFlags as Stages};
        let (mut entries, mut flags, mut kinds) = (Vec::new(), Vec::new(), Vec::new());
        for group in groups.iter().filter(|group| group[0].set == set) {
            let vk::DescriptorPoolSize { ty, descriptor_count } = pool_size(group);
            let entry = vk::DescriptorSetLayoutBinding::default().binding(group[0].binding).descriptor_type(ty);
            let stages = if ty == Kind::INPUT_ATTACHMENT { Stages::FRAGMENT } else { Stages::ALL };
            entries.push(entry.descriptor_count(descriptor_count).stage_flags(stages));
            flags.push(if group.iter().any(Binding::is_sparse) { Flags::PARTIALLY_BOUND } else { Flags::empty() });
            kinds.push(mutable_kinds(group));
        }
        let lists: Vec<_> =
            kinds.iter().map(|kinds| vk::MutableDescriptorTypeListEXT::default().descriptor_types(kinds)).collect();
        let mut mutable = vk::MutableDescriptorTypeCreateInfoEXT::default().mutable_descriptor_type_lists(&lists);
        let mut sparse = vk::DescriptorSetLayoutBindingFlagsCreateInfo::default().binding_flags(&flags);
        let mut info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&entries);
        if flags.contains(&Flags::PARTIALLY_BOUND) {
            info = info.push_next(&mut sparse);
        }
        if kinds.iter().any(|kinds| !kinds.is_empty()) {
            info = info.push_next(&mut mutable);
        }
        // SAFETY: `info` borrows all that it points to.
        let layout = unsafe { self.device.raw.create_descriptor_set_layout(&info, None) };
        self.objects.own(layout, ash::Device::destroy_descriptor_set_layout)
    }

    fn allocate_sets(
        &mut self,
        groups: &[&[Binding]],
        layouts: &[vk::DescriptorSetLayout],
    ) -> Result<Vec<vk::DescriptorSet>, Problem> {
        // Without a list of kinds, the pool makes room in each mutable descriptor for any kind.
        let sizes: Vec<_> = groups.iter().map(|group| pool_size(group)).collect();
        let info = vk::DescriptorPoolCreateInfo::default().max_sets(layouts.len() as u32).pool_sizes(&sizes);
        let device = &self.device.raw;
        // SAFETY: the pool has room for exactly these sets.
        unsafe {
            let pool =
                self.objects.own(device.create_descriptor_pool(&info, None), ash::Device::destroy_descriptor_pool)?;
            let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(layouts);
            Ok(device.allocate_descriptor_sets(&info)?)
        }
    }

    fn write_descriptor(&mut self, write: vk::WriteDescriptorSet, descriptor: &Descriptor) -> Result<(), Problem> {
        let device = &self.device.raw;
        // SAFETY: each write borrows what it points to, and the set is not yet in use.
        let update = |write: vk::WriteDescriptorSet| unsafe { device.update_descriptor_sets(&[write], &[]) };
        match (write.descriptor_type, descriptor.resource) {
            (Kind::ACCELERATION_STRUCTURE_KHR, _) => {
                let structures: Vec<_> = descriptor.structure.iter().map(|id| self.structures[id.0].raw).collect();
                let mut list =
                    vk::WriteDescriptorSetAccelerationStructureKHR::default().acceleration_structures(&structures);
                update(write.push_next(&mut list));
            }
            (Kind::UNIFORM_TEXEL_BUFFER | Kind::STORAGE_TEXEL_BUFFER, Some(resource)) => {
                update(write.texel_buffer_view(&[self.texel_view(resource, descriptor)?]));
            }
            (kind, Some(resource)) if kind != Kind::SAMPLER && !Use::Descriptor(kind).is_image() => {
                let (buffer, range) = (self.resources[resource.0].buffer, self.job.test.range_of(descriptor));
                update(write.buffer_info(&[vk::DescriptorBufferInfo { buffer, offset: descriptor.offset, range }]));
            }
            (kind, _) => update(write.image_info(&[self.image_info(kind, descriptor)?])),
        }
        Ok(())
    }

    fn image_info(&mut self, kind: Kind, descriptor: &Descriptor) -> Result<vk::DescriptorImageInfo, Problem> {
        let mut info = vk::DescriptorImageInfo::default().image_layout(LAYOUT);
        info.sampler = descriptor.sampler.map(|id| self.samplers[id.0]).unwrap_or_default();
        if let Some(resource) = descriptor.resource.filter(|_| kind != Kind::SAMPLER) {
            let image = self.resources[resource.0].image()?;
            info.image_view = image.view(&mut self.objects, descriptor.base_mip_level, Use::Descriptor(kind))?;
        }
        Ok(info)
    }

    pub(super) fn texel_format(&self, resource: ResourceId) -> Result<vk::Format, Problem> {
        Ok(self.job.test[resource].format.ok_or_else(|| Problem::fail("a texel buffer has no format"))?.raw())
    }

    fn texel_view(&mut self, resource: ResourceId, descriptor: &Descriptor) -> Result<vk::BufferView, Problem> {
        let info = vk::BufferViewCreateInfo::default()
            .buffer(self.resources[resource.0].buffer)
            .format(self.texel_format(resource)?)
            .offset(descriptor.offset)
            .range(descriptor.range.unwrap_or(vk::WHOLE_SIZE));
        // SAFETY: the range lies inside the buffer.
        self.objects.own(unsafe { self.device.raw.create_buffer_view(&info, None) }, ash::Device::destroy_buffer_view)
    }
}
