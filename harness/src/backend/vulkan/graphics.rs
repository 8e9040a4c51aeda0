//! Render passes and fixed-function state.

use std::collections::BTreeMap;
use std::ptr::null;

use ash::vk;

use super::execution::Run;
use super::pipelines::Created;
use super::resources::LAYOUT;
use crate::Problem;
use crate::test::usage::Use;
use crate::test::{Attachment, Graphics, Rect, Stencil};

/// What a graphics pipeline renders to.
#[derive(Clone, Copy)]
pub struct Target {
    pub pass: vk::RenderPass,
    pub framebuffer: vk::Framebuffer,
    pub area: vk::Rect2D,
    samples: vk::SampleCountFlags,
}

impl Run<'_> {
    /// `inputs` are the input attachments, by their indices.
    pub(super) fn target(
        &mut self,
        graphics: &Graphics,
        inputs: &BTreeMap<u32, Attachment>,
    ) -> Result<Target, Problem> {
        let mut attachments: Vec<_> = graphics.attachments().collect();
        let written = attachments.len();
        let unused = vk::AttachmentReference { attachment: vk::ATTACHMENT_UNUSED, layout: LAYOUT };
        let mut references = Vec::new();
        for (&index, &input) in inputs {
            let place = attachments.iter().position(|&known| known == input).unwrap_or_else(|| {
                attachments.push(input);
                attachments.len() - 1
            });
            references.resize(index as usize, unused);
            references.push(unused.attachment(place as u32));
        }
        let (mut descriptions, mut views, mut layers) = (Vec::new(), Vec::new(), None::<u32>);
        for attachment in attachments {
            let image = self.resources[attachment.resource.0].image()?;
            views.push(image.view(&mut self.objects, attachment.mip_level, Use::Attachment)?);
            layers = Some(layers.map_or(image.shape.layers, |layers| layers.min(image.shape.layers)));
            // The default operations load and store.
            let description = vk::AttachmentDescription::default().initial_layout(LAYOUT).final_layout(LAYOUT);
            descriptions.push(
                description.format(image.format.raw()).samples(vk::SampleCountFlags::from_raw(image.shape.samples)),
            );
        }
        let views_needed = u32::BITS - graphics.view_mask.leading_zeros();
        if layers.is_some_and(|layers| layers < views_needed) {
            return Err(Problem::fail(format!("the view mask needs attachments of {views_needed} layers")));
        }
        let pass = self.render_pass(graphics, &descriptions, &references)?;
        let [width, height] = graphics.size;
        let info = vk::FramebufferCreateInfo::default().render_pass(pass).attachments(&views);
        let info = info.width(width).height(height).layers(layers.filter(|_| graphics.view_mask == 0).unwrap_or(1));
        // SAFETY: the views match the pass, and are at least this large.
        let framebuffer = unsafe { self.device.raw.create_framebuffer(&info, None) };
        let framebuffer = self.objects.own(framebuffer, ash::Device::destroy_framebuffer)?;
        let samples = descriptions[..written].first().map_or(vk::SampleCountFlags::TYPE_1, |first| first.samples);
        Ok(Target { pass, framebuffer, area: vk::Extent2D { width, height }.into(), samples })
    }

    /// `attachments` begin with [`Graphics::attachments`].
    fn render_pass(
        &mut self,
        graphics: &Graphics,
        attachments: &[vk::AttachmentDescription],
        inputs: &[vk::AttachmentReference],
    ) -> Result<vk::RenderPass, Problem> {
        let mut next = 0..;
        let mut reference = |used: bool| {
            let attachment = if used { next.next() } else { None };
            vk::AttachmentReference { attachment: attachment.unwrap_or(vk::ATTACHMENT_UNUSED), layout: LAYOUT }
        };
        let colors: Vec<_> = graphics.colors.iter().map(|color| reference(color.is_some())).collect();
        let mut targets = graphics.resolves.iter();
        let resolves: Vec<_> =
            graphics.colors.iter().map(|color| reference(color.is_some() && targets.next().is_some())).collect();
        let depth = reference(graphics.depth_stencil.is_some());
        let subpass = vk::SubpassDescription::default().resolve_attachments(&resolves).color_attachments(&colors);
        let subpasses = [subpass.depth_stencil_attachment(&depth).input_attachments(inputs)];
        let mut info = vk::RenderPassCreateInfo::default().attachments(attachments).subpasses(&subpasses);
        let masks = [graphics.view_mask];
        let mut views = vk::RenderPassMultiviewCreateInfo::default().view_masks(&masks);
        if graphics.view_mask != 0 {
            info = info.push_next(&mut views);
        }
        // SAFETY: `info` borrows all that it points to.
        self.objects.own(unsafe { self.device.raw.create_render_pass(&info, None) }, ash::Device::destroy_render_pass)
    }

    /// Records `draw`, with transform feedback on around it if there are buffers for that.
    ///
    /// # Safety
    /// The pipeline of `graphics` is bound inside its render pass.
    pub(super) unsafe fn with_feedback(&self, graphics: &Graphics, draw: impl FnOnce()) {
        if graphics.feedback.is_empty() {
            return draw();
        }
        let api = ash::ext::transform_feedback::Device::new(&self.device.instance.raw, &self.device.raw);
        let (api, commands) = (api.fp(), self.device.commands);
        // SAFETY: the buffers have this usage, and without counters each draw writes from their start.
        unsafe {
            for (&index, resource) in &graphics.feedback {
                let buffer = self.resources[resource.0].buffer;
                (api.cmd_bind_transform_feedback_buffers_ext)(commands, index, 1, &buffer, &0, &vk::WHOLE_SIZE);
            }
            (api.cmd_begin_transform_feedback_ext)(commands, 0, 0, null(), null());
            draw();
            (api.cmd_end_transform_feedback_ext)(commands, 0, 0, null(), null());
        }
    }

    pub(super) fn graphics_pipeline(
        &self,
        graphics: &Graphics,
        stages: &[vk::PipelineShaderStageCreateInfo],
        layout: vk::PipelineLayout,
        target: &Target,
    ) -> Created {
        let (mut buffers, mut attributes) = (Vec::new(), Vec::new());
        for (binding, input) in (0..).zip(&graphics.vertex_inputs) {
            let (format, location) = (input.format.raw(), input.location);
            buffers.push(vk::VertexInputBindingDescription { binding, stride: input.stride, input_rate: input.rate });
            attributes.push(vk::VertexInputAttributeDescription { location, binding, format, offset: input.offset });
        }
        let vertices = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(&buffers)
            .vertex_attribute_descriptions(&attributes);
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default()
            .topology(graphics.topology)
            .primitive_restart_enable(graphics.primitive_restart);
        let tessellation =
            vk::PipelineTessellationStateCreateInfo::default().patch_control_points(graphics.patch_control_points);
        let viewport = |[x, y, width, height, min_depth, max_depth]: [f32; 6]| vk::Viewport {
            x,
            y,
            width,
            height,
            min_depth,
            max_depth,
        };
        let viewports: Vec<_> = graphics.effective_viewports().into_iter().map(viewport).collect();
        let scissor = |Rect { x, y, width, height }| vk::Rect2D {
            offset: vk::Offset2D { x: x as i32, y: y as i32 },
            extent: vk::Extent2D { width, height },
        };
        let scissors: Vec<_> = (0..viewports.len()).map(|index| scissor(graphics.scissor(index))).collect();
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewports(&viewports).scissors(&scissors);
        let multisample = vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(target.samples);
        let blends = vec![blend_state(graphics); graphics.colors.len()];
        let blend = vk::PipelineColorBlendStateCreateInfo::default()
            .attachments(&blends)
            .logic_op_enable(graphics.logic_op_enable)
            .logic_op(graphics.logic_op);
        let (rasterization, depth_stencil) = (rasterization_state(graphics), depth_stencil_state(graphics));
        let info = vk::GraphicsPipelineCreateInfo::default()
            .stages(stages)
            .vertex_input_state(&vertices)
            .input_assembly_state(&assembly)
            .tessellation_state(&tessellation)
            .viewport_state(&viewport)
            .rasterization_state(&rasterization)
            .multisample_state(&multisample)
            .depth_stencil_state(&depth_stencil)
            .color_blend_state(&blend)
            .layout(layout)
            .render_pass(target.pass);
        // SAFETY: `info` borrows all that it points to.
        unsafe { self.device.raw.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None) }
    }
}

fn rasterization_state(graphics: &Graphics) -> vk::PipelineRasterizationStateCreateInfo<'static> {
    let [constant, clamp, slope] = if graphics.depth_bias { graphics.depth_bias_factors } else { [0.0; 3] };
    vk::PipelineRasterizationStateCreateInfo::default()
        .depth_clamp_enable(graphics.depth_clamp)
        .rasterizer_discard_enable(graphics.rasterizer_discard)
        .polygon_mode(graphics.polygon_mode)
        .cull_mode(graphics.cull_mode)
        .front_face(graphics.front_face)
        .depth_bias_enable(graphics.depth_bias)
        .depth_bias_constant_factor(constant)
        .depth_bias_clamp(clamp)
        .depth_bias_slope_factor(slope)
        .line_width(graphics.line_width)
}

fn depth_stencil_state(graphics: &Graphics) -> vk::PipelineDepthStencilStateCreateInfo<'static> {
    let [front, back] = graphics.stencil.map(|face: Stencil| vk::StencilOpState {
        fail_op: face.fail,
        pass_op: face.pass,
        depth_fail_op: face.depth_fail,
        compare_op: face.compare,
        compare_mask: face.compare_mask,
        write_mask: face.write_mask,
        reference: face.reference,
    });
    vk::PipelineDepthStencilStateCreateInfo::default()
        .depth_test_enable(graphics.depth_test)
        .depth_write_enable(graphics.depth_write)
        .depth_compare_op(graphics.depth_compare)
        .depth_bounds_test_enable(graphics.depth_bounds_test)
        .min_depth_bounds(graphics.depth_bounds[0])
        .max_depth_bounds(graphics.depth_bounds[1])
        .stencil_test_enable(graphics.stencil_test)
        .front(front)
        .back(back)
}

fn blend_state(graphics: &Graphics) -> vk::PipelineColorBlendAttachmentState {
    let [color, alpha] = graphics.blend_equations;
    vk::PipelineColorBlendAttachmentState {
        blend_enable: graphics.blend.into(),
        src_color_blend_factor: color.source,
        dst_color_blend_factor: color.destination,
        color_blend_op: color.op,
        src_alpha_blend_factor: alpha.source,
        dst_alpha_blend_factor: alpha.destination,
        alpha_blend_op: alpha.op,
        color_write_mask: graphics.color_write_mask,
    }
}
