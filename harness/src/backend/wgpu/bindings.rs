//! Bind groups.

use std::num::{NonZeroU32, NonZeroU64};

use ash::vk::DescriptorType as Kind;
use wgpu::{BindingResource, BindingType, ShaderStages};

use super::execution::Run;
use super::{convert, lacks};
use crate::Problem;
use crate::test::usage::Use;
use crate::test::{Binding, Descriptor, Numeric, Pipeline};

/// One descriptor.
enum Bound<'a> {
    Buffer(wgpu::BufferBinding<'a>),
    Sampler(&'a wgpu::Sampler),
    View(wgpu::TextureView),
}

/// The descriptors of one entry, as the slices that wgpu borrows. Only one list is not empty.
#[derive(Default)]
struct Elements<'a> {
    buffers: Vec<wgpu::BufferBinding<'a>>,
    samplers: Vec<&'a wgpu::Sampler>,
    views: Vec<&'a wgpu::TextureView>,
}

impl<'a> Elements<'a> {
    fn of(descriptors: &'a [Bound]) -> Elements<'a> {
        let mut elements = Elements::default();
        for descriptor in descriptors {
            match descriptor {
                Bound::Buffer(buffer) => elements.buffers.push(buffer.clone()),
                Bound::Sampler(sampler) => elements.samplers.push(sampler),
                Bound::View(view) => elements.views.push(view),
            }
        }
        elements
    }

    fn resource(&self) -> BindingResource<'_> {
        match (&self.buffers[..], &self.samplers[..], &self.views[..]) {
            ([buffer], ..) => BindingResource::Buffer(buffer.clone()),
            (_, [sampler], _) => BindingResource::Sampler(sampler),
            (.., [view]) => BindingResource::TextureView(view),
            ([], [], views) => BindingResource::TextureViewArray(views),
            ([], samplers, _) => BindingResource::SamplerArray(samplers),
            (buffers, ..) => BindingResource::BufferArray(buffers),
        }
    }
}

impl Run<'_> {
    /// wgpu numbers the entries of a group from 0 up, whatever their bindings. Filling each gap with a sampler that no
    /// stage sees keeps those numbers equal to the module's.
    pub(super) fn group(
        &self,
        pipeline: &Pipeline,
        set: u32,
        visibility: ShaderStages,
    ) -> Result<(wgpu::BindGroupLayout, wgpu::BindGroup, Vec<u32>), Problem> {
        let (device, in_set) =
            (&self.gpu.device, || pipeline.bindings.iter().filter(move |binding| binding.set == set));
        let (mut layout, mut bound, mut offsets) = (Vec::new(), Vec::new(), Vec::new());
        for binding in 0..in_set().map(|binding| binding.binding + 1).max().unwrap_or(0) {
            let filler =
                (BindingType::Sampler(wgpu::SamplerBindingType::Filtering), vec![Bound::Sampler(&self.filler)]);
            let used = in_set().find(|known| known.binding == binding);
            let (ty, descriptors) = used.map_or(Ok(filler), |used| self.entry(used))?;
            offsets.extend(used.filter(|_| ty.has_dynamic_offset()).map(|used| used.descriptors[0].dynamic_offset));
            let visibility = if used.is_some() { visibility } else { ShaderStages::NONE };
            let count = NonZeroU32::new(descriptors.len() as u32).filter(|count| count.get() > 1);
            layout.push(wgpu::BindGroupLayoutEntry { binding, visibility, ty, count });
            bound.push(descriptors);
        }
        let layout =
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &layout });
        let elements: Vec<_> = bound.iter().map(|descriptors| Elements::of(descriptors)).collect();
        let entries: Vec<_> = (0..)
            .zip(&elements)
            .map(|(binding, it)| wgpu::BindGroupEntry { binding, resource: it.resource() })
            .collect();
        let group =
            device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout: &layout, entries: &entries });
        Ok((layout, group, offsets))
    }

    /// An array has the type of its first element, and wgpu refuses any other that does not fit it.
    fn entry(&self, binding: &Binding) -> Result<(BindingType, Vec<Bound<'_>>), Problem> {
        if binding.descriptors.len() > 1 && !self.gpu.device.features().contains(super::device::ARRAYS) {
            return Err(lacks("arrays of descriptors on this device"));
        }
        // wgpu accepts these, and then makes an invalid layout.
        if binding.kind == Kind::UNIFORM_BUFFER && binding.descriptors.len() > 1 {
            return Err(lacks("arrays of uniform buffers"));
        }
        let described = binding.descriptors.iter().map(|descriptor| self.descriptor(binding.kind, descriptor));
        let (types, descriptors): (Vec<_>, Vec<_>) = described.collect::<Result<_, _>>()?;
        let ty =
            types.first().filter(|_| !binding.is_sparse()).ok_or_else(|| lacks("arrays of descriptors with gaps"))?;
        Ok((*ty, descriptors))
    }

    fn descriptor(&self, kind: Kind, descriptor: &Descriptor) -> Result<(BindingType, Bound<'_>), Problem> {
        let (storage, uniform) =
            (wgpu::BufferBindingType::Storage { read_only: false }, wgpu::BufferBindingType::Uniform);
        let (ty, has_dynamic_offset) = match (kind, descriptor.sampler) {
            (Kind::UNIFORM_BUFFER, _) => (uniform, false),
            (Kind::UNIFORM_BUFFER_DYNAMIC, _) => (uniform, true),
            (Kind::STORAGE_BUFFER, _) => (storage, false),
            (Kind::STORAGE_BUFFER_DYNAMIC, _) => (storage, true),
            (Kind::SAMPLER, Some(id)) => {
                let compares = self.job.test[id].compare.is_some();
                let ty =
                    if compares { wgpu::SamplerBindingType::Comparison } else { wgpu::SamplerBindingType::Filtering };
                return Ok((BindingType::Sampler(ty), Bound::Sampler(&self.samplers[id.0])));
            }
            (Kind::SAMPLED_IMAGE | Kind::STORAGE_IMAGE, _) => return self.image_entry(kind, descriptor),
            _ => return Err(lacks(format_args!("descriptors of the type {kind:?}"))),
        };
        let (buffer, size) =
            (&self.bound(descriptor)?.buffer, NonZeroU64::new(self.job.test.range_of(descriptor).next_multiple_of(4)));
        let bound = Bound::Buffer(wgpu::BufferBinding { buffer, offset: descriptor.offset, size });
        Ok((BindingType::Buffer { ty, has_dynamic_offset, min_binding_size: None }, bound))
    }

    fn bound(&self, descriptor: &Descriptor) -> Result<&super::resources::Mirrored, Problem> {
        descriptor.resource.map(|id| &self.resources[id.0]).ok_or_else(|| Problem::fail("a descriptor has no resource"))
    }

    fn image_entry(&self, kind: Kind, descriptor: &Descriptor) -> Result<(BindingType, Bound<'_>), Problem> {
        let texture = self.bound(descriptor)?.texture()?;
        let view_dimension = convert::view_dimension(texture.shape.view)?;
        let sample_type = match texture.format.numeric() {
            Numeric::Uint => wgpu::TextureSampleType::Uint,
            Numeric::Sint => wgpu::TextureSampleType::Sint,
            _ => wgpu::TextureSampleType::Float { filterable: false },
        };
        let ty = match kind {
            Kind::SAMPLED_IMAGE => {
                BindingType::Texture { sample_type, view_dimension, multisampled: texture.shape.samples > 1 }
            }
            _ => BindingType::StorageTexture {
                access: wgpu::StorageTextureAccess::ReadWrite,
                format: texture.raw.format(),
                view_dimension,
            },
        };
        Ok((ty, Bound::View(texture.view(descriptor.base_mip_level, Use::Descriptor(kind))?)))
    }
}
