//! Bind groups and pipelines.

use std::borrow::Cow;
use std::num::NonZeroU64;

use ash::vk::{self, DescriptorType as Kind};
use wgpu::{BindingResource, BindingType, ShaderStages};

use super::execution::Run;
use super::{convert, lacks};
use crate::Problem;
use crate::device::interface;
use crate::test::usage::Use;
use crate::test::{
    Binding, Blend, Code, Descriptor, Graphics, Numeric, Pipeline, PipelineKind, PipelineStage, Stage, Stencil,
};

pub enum Program {
    Compute(wgpu::ComputePipeline),
    Render(wgpu::RenderPipeline),
}

pub struct Prepared {
    pub program: Program,
    pub immediate_size: u32,
    /// Each set's group and dynamic offsets.
    pub groups: Vec<(wgpu::BindGroup, Vec<u32>)>,
}

/// What an entry of a bind group borrows.
enum Bound<'a> {
    Borrowed(BindingResource<'a>),
    View(wgpu::TextureView),
}

impl Run<'_> {
    pub(super) fn pipeline(&self, pipeline: &Pipeline) -> Result<Prepared, Problem> {
        let (visibility, device) = (
            if pipeline.as_graphics().is_some() { ShaderStages::VERTEX_FRAGMENT } else { ShaderStages::COMPUTE },
            &self.gpu.device,
        );
        let modules = pipeline.stages.iter().map(|stage| self.module(stage)).collect::<Result<Vec<_>, _>>()?;
        let sets = 0..pipeline.bindings.iter().map(|binding| binding.set + 1).max().unwrap_or(0);
        let groups = sets.map(|set| self.group(pipeline, set, visibility)).collect::<Result<Vec<_>, _>>()?;
        let layouts: Vec<_> = groups.iter().map(|group| Some(&group.0)).collect();
        let immediate_size = interface::push_constant_size(self.job.test, pipeline, self.job.modules);
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: None,
            bind_group_layouts: &layouts,
            immediate_size,
        });
        let entry = |wanted| {
            pipeline
                .stages
                .iter()
                .zip(&modules)
                .find(|row| row.0.stage == wanted)
                .map(|(stage, module)| (module, &*stage.entry))
        };
        let program = match (&pipeline.kind, entry(Stage::Compute).or(entry(Stage::Vertex))) {
            (PipelineKind::Compute, Some((module, entry))) => {
                Program::Compute(device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                    label: None,
                    layout: Some(&layout),
                    module,
                    entry_point: Some(entry),
                    compilation_options: Default::default(),
                    cache: None,
                }))
            }
            (PipelineKind::Graphics(graphics), Some(vertex)) => {
                Program::Render(self.render_pipeline(graphics, &layout, vertex, entry(Stage::Fragment))?)
            }
            _ => return Err(lacks("this kind of pipeline")),
        };
        Ok(Prepared {
            program,
            immediate_size,
            groups: groups.into_iter().map(|(_, group, offsets)| (group, offsets)).collect(),
        })
    }

    fn module(&self, stage: &PipelineStage) -> Result<wgpu::ShaderModule, Problem> {
        if !matches!(stage.stage, Stage::Vertex | Stage::Fragment | Stage::Compute) {
            return Err(lacks(format_args!("{} shaders", stage.stage.name())));
        }
        let module = &self.job.modules[stage.shader.0];
        if module.minor() < 6 && module.has_capability(spirv::Capability::CooperativeMatrixKHR) {
            return Err(lacks("the full subgroups that cooperative matrices need before SPIR-V 1.6"));
        }
        if !stage.specialization.is_empty() {
            return Err(lacks("specialization constants for modules that are passed through"));
        }
        if stage.stage == Stage::Vertex && !matches!(self.job.test[stage.shader].code, Code::Source(_)) {
            return Err(lacks("Vulkan's direction of y, and only a vertex shader from source can be mirrored"));
        }
        let entry = wgpu::PassthroughShaderEntryPoint { name: Cow::Borrowed(&stage.entry), workgroup_size: (1, 1, 1) };
        let descriptor = wgpu::ShaderModuleDescriptorPassthrough {
            entry_points: vec![entry].into(),
            spirv: Some(Cow::Borrowed(module.words())),
            ..Default::default()
        };
        // SAFETY: only as far as the module is valid, which is why tests run in worker processes.
        Ok(unsafe { self.gpu.device.create_shader_module_passthrough(descriptor) })
    }

    /// wgpu numbers the entries of a group from 0 up, whatever their bindings. Filling each gap with a sampler that no
    /// stage sees keeps those numbers equal to the module's.
    fn group(
        &self,
        pipeline: &Pipeline,
        set: u32,
        visibility: ShaderStages,
    ) -> Result<(wgpu::BindGroupLayout, wgpu::BindGroup, Vec<u32>), Problem> {
        let (device, in_set) =
            (&self.gpu.device, || pipeline.bindings.iter().filter(move |binding| binding.set == set));
        let (mut layout, mut bound, mut offsets) = (Vec::new(), Vec::new(), Vec::new());
        for binding in 0..in_set().map(|binding| binding.binding + 1).max().unwrap_or(0) {
            let filler = (
                BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
                Bound::Borrowed(BindingResource::Sampler(&self.filler)),
            );
            let used = in_set().find(|known| known.binding == binding);
            let (ty, resource) = used.map_or(Ok(filler), |used| self.entry(used))?;
            offsets.extend(used.filter(|_| ty.has_dynamic_offset()).map(|used| used.descriptors[0].dynamic_offset));
            let visibility = if used.is_some() { visibility } else { ShaderStages::NONE };
            layout.push(wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None });
            bound.push(resource);
        }
        let layout =
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &layout });
        let resources = bound.iter().map(|bound| match bound {
            Bound::Borrowed(resource) => resource.clone(),
            Bound::View(view) => BindingResource::TextureView(view),
        });
        let entries: Vec<_> =
            (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
        let group =
            device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout: &layout, entries: &entries });
        Ok((layout, group, offsets))
    }

    fn entry(&self, Binding { kind, descriptors, .. }: &Binding) -> Result<(BindingType, Bound<'_>), Problem> {
        let [descriptor @ Descriptor { array_index: None, .. }] = &descriptors[..] else {
            return Err(lacks("plain arrays of descriptors"));
        };
        let (storage, uniform) =
            (wgpu::BufferBindingType::Storage { read_only: false }, wgpu::BufferBindingType::Uniform);
        let (ty, has_dynamic_offset) = match (*kind, descriptor.sampler) {
            (Kind::UNIFORM_BUFFER, _) => (uniform, false),
            (Kind::UNIFORM_BUFFER_DYNAMIC, _) => (uniform, true),
            (Kind::STORAGE_BUFFER, _) => (storage, false),
            (Kind::STORAGE_BUFFER_DYNAMIC, _) => (storage, true),
            (Kind::SAMPLER, Some(id)) => {
                let compares = self.job.test[id].compare.is_some();
                let ty =
                    if compares { wgpu::SamplerBindingType::Comparison } else { wgpu::SamplerBindingType::Filtering };
                return Ok((BindingType::Sampler(ty), Bound::Borrowed(BindingResource::Sampler(&self.samplers[id.0]))));
            }
            (Kind::SAMPLED_IMAGE | Kind::STORAGE_IMAGE, _) => return self.image_entry(*kind, descriptor),
            _ => return Err(lacks(format_args!("descriptors of the type {kind:?}"))),
        };
        let (buffer, size) =
            (&self.bound(descriptor)?.buffer, NonZeroU64::new(self.job.test.range_of(descriptor).next_multiple_of(4)));
        let resource = BindingResource::Buffer(wgpu::BufferBinding { buffer, offset: descriptor.offset, size });
        Ok((BindingType::Buffer { ty, has_dynamic_offset, min_binding_size: None }, Bound::Borrowed(resource)))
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

    fn render_pipeline(
        &self,
        graphics: &Graphics,
        layout: &wgpu::PipelineLayout,
        (module, entry): (&wgpu::ShaderModule, &str),
        fragment: Option<(&wgpu::ShaderModule, &str)>,
    ) -> Result<wgpu::RenderPipeline, Problem> {
        let (mut attributes, mut buffers, mut targets) = (Vec::new(), Vec::new(), Vec::new());
        for input in &graphics.vertex_inputs {
            let format = convert::vertex_format(input.format.raw())?;
            attributes.push([wgpu::VertexAttribute {
                format,
                offset: input.offset.into(),
                shader_location: input.location,
            }]);
        }
        for (input, attributes) in graphics.vertex_inputs.iter().zip(&attributes) {
            let step_mode = convert::step_mode(input.rate)?;
            buffers.push(Some(wgpu::VertexBufferLayout { array_stride: input.stride.into(), step_mode, attributes }));
        }
        let texture = |id: crate::test::ResourceId| self.resources[id.0].texture().map(|texture| &texture.raw);
        let [color, alpha] = graphics.blend_equations.map(blend);
        let blend =
            graphics.blend.then(|| Ok::<_, Problem>(wgpu::BlendState { color: color?, alpha: alpha? })).transpose()?;
        let write_mask = wgpu::ColorWrites::from_bits_truncate(graphics.color_write_mask.as_raw());
        for color in &graphics.colors {
            let format = color.map(|color| texture(color.resource).map(wgpu::Texture::format)).transpose()?;
            targets.push(format.map(|format| wgpu::ColorTargetState { format, blend, write_mask }));
        }
        let samples =
            graphics.attachments().next().map(|first| texture(first.resource).map(wgpu::Texture::sample_count));
        let fragment = fragment.map(|(module, entry)| wgpu::FragmentState {
            module,
            entry_point: Some(entry),
            compilation_options: Default::default(),
            targets: &targets,
        });
        Ok(self.gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: Some(layout),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(entry),
                compilation_options: Default::default(),
                buffers: &buffers,
            },
            primitive: primitive(graphics)?,
            depth_stencil: graphics
                .depth_stencil
                .map(|id| depth_stencil(graphics, texture(id)?.format()))
                .transpose()?,
            multisample: wgpu::MultisampleState { count: samples.unwrap_or(Ok(1))?, ..Default::default() },
            fragment,
            multiview_mask: None,
            cache: None,
        }))
    }
}

pub fn index_format(graphics: &Graphics) -> Option<wgpu::IndexFormat> {
    graphics
        .indices
        .map(|(_, scalar)| if scalar.size() == 2 { wgpu::IndexFormat::Uint16 } else { wgpu::IndexFormat::Uint32 })
}

fn primitive(graphics: &Graphics) -> Result<wgpu::PrimitiveState, Problem> {
    let topology = convert::topology(graphics.topology)?;
    let strip_index_format = index_format(graphics).filter(|_| topology.is_strip());
    if graphics.rasterizer_discard || (strip_index_format.is_some() && !graphics.primitive_restart) {
        return Err(lacks("rasterizer discard, and indexed strips without primitive restart"));
    }
    Ok(wgpu::PrimitiveState {
        topology,
        strip_index_format,
        front_face: convert::front_face(graphics.front_face)?,
        cull_mode: (graphics.cull_mode != vk::CullModeFlags::NONE)
            .then(|| convert::face(graphics.cull_mode))
            .transpose()?,
        unclipped_depth: graphics.depth_clamp,
        polygon_mode: convert::polygon_mode(graphics.polygon_mode)?,
        conservative: false,
    })
}

fn blend(blend: Blend) -> Result<wgpu::BlendComponent, Problem> {
    let [source, destination] = [blend.source, blend.destination].map(convert::blend_factor);
    Ok(wgpu::BlendComponent { src_factor: source?, dst_factor: destination?, operation: convert::blend_op(blend.op)? })
}

fn stencil_face(face: Stencil) -> Result<wgpu::StencilFaceState, Problem> {
    let [fail, depth_fail, pass] = [face.fail, face.depth_fail, face.pass].map(convert::stencil_op);
    Ok(wgpu::StencilFaceState {
        compare: convert::compare(face.compare)?,
        fail_op: fail?,
        depth_fail_op: depth_fail?,
        pass_op: pass?,
    })
}

fn depth_stencil(graphics: &Graphics, format: wgpu::TextureFormat) -> Result<wgpu::DepthStencilState, Problem> {
    let mut stencil = wgpu::StencilState::default();
    if graphics.stencil_test {
        let [front, back] = graphics.stencil;
        if (front.reference, front.compare_mask, front.write_mask)
            != (back.reference, back.compare_mask, back.write_mask)
        {
            return Err(lacks("a stencil reference and masks for each face"));
        }
        let (read_mask, write_mask) = (front.compare_mask, front.write_mask);
        stencil = wgpu::StencilState { front: stencil_face(front)?, back: stencil_face(back)?, read_mask, write_mask };
    }
    let [constant, clamp, slope_scale] = if graphics.depth_bias { graphics.depth_bias_factors } else { [0.0; 3] };
    if constant.fract() != 0.0 {
        return Err(lacks("a depth bias that is no integer"));
    }
    Ok(wgpu::DepthStencilState {
        format,
        depth_write_enabled: Some(graphics.depth_test && graphics.depth_write),
        depth_compare: Some(convert::compare(if graphics.depth_test {
            graphics.depth_compare
        } else {
            vk::CompareOp::ALWAYS
        })?),
        stencil,
        bias: wgpu::DepthBiasState { constant: constant as i32, slope_scale, clamp },
    })
}
