//! Shader modules and pipelines.

use std::borrow::Cow;

use ash::vk;
use wgpu::ShaderStages;

use super::execution::Run;
use super::{convert, lacks};
use crate::Problem;
use crate::device::interface;
use crate::test::{Blend, Code, Graphics, Pipeline, PipelineKind, PipelineStage, Stage, Stencil};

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
