//! What a pipeline's descriptors and fixed-function state need, and the commands that run it.

use ash::vk::{self, BlendFactor, DescriptorType as Kind, PrimitiveTopology as Topology};

use super::{Needs, PORTABILITY, Verdict};
use crate::device::interface;
use crate::module::Module;
use crate::test::{Binding, Blend, Command, Graphics, Pipeline, PipelineKind, Scalar, Stage};

const UNIFORM_BUFFERS: &[Kind] = &[Kind::UNIFORM_BUFFER, Kind::UNIFORM_BUFFER_DYNAMIC];
const STORAGE_BUFFERS: &[Kind] = &[Kind::STORAGE_BUFFER, Kind::STORAGE_BUFFER_DYNAMIC];
const TEXEL_BUFFERS: &[Kind] = &[Kind::UNIFORM_TEXEL_BUFFER, Kind::STORAGE_TEXEL_BUFFER];

/// Every stage sees every binding, so the limits for one stage count them all.
const DESCRIPTOR_LIMITS: [(&str, &[Kind]); 8] = [
    ("maxPerStageDescriptorSamplers", &[Kind::SAMPLER, Kind::COMBINED_IMAGE_SAMPLER]),
    ("maxPerStageDescriptorUniformBuffers", UNIFORM_BUFFERS),
    ("maxPerStageDescriptorStorageBuffers", STORAGE_BUFFERS),
    (
        "maxPerStageDescriptorSampledImages",
        &[Kind::SAMPLED_IMAGE, Kind::COMBINED_IMAGE_SAMPLER, Kind::UNIFORM_TEXEL_BUFFER],
    ),
    ("maxPerStageDescriptorStorageImages", &[Kind::STORAGE_IMAGE, Kind::STORAGE_TEXEL_BUFFER]),
    ("maxPerStageDescriptorAccelerationStructures", &[Kind::ACCELERATION_STRUCTURE_KHR]),
    ("maxDescriptorSetUniformBuffersDynamic", &[Kind::UNIFORM_BUFFER_DYNAMIC]),
    ("maxDescriptorSetStorageBuffersDynamic", &[Kind::STORAGE_BUFFER_DYNAMIC]),
];

fn has_stage(pipeline: &Pipeline, stage: Stage) -> bool {
    pipeline.stages.iter().any(|one| one.stage == stage)
}

impl Needs<'_> {
    pub(super) fn pipeline(&mut self, pipeline: &Pipeline, modules: &[Module]) -> Verdict {
        self.require_if(&[
            (!pipeline.heap.is_empty(), "descriptorHeap"),
            (pipeline.bindings.iter().any(Binding::is_sparse), "descriptorBindingPartiallyBound"),
            (pipeline.binding_groups().any(|group| group.len() > 1), "mutableDescriptorType"),
        ])?;
        match &pipeline.kind {
            PipelineKind::Compute => {}
            PipelineKind::Graphics(graphics) => {
                self.framebuffer(pipeline, graphics)?;
                self.vertices(graphics)?;
                self.rasterization(graphics)?;
            }
            PipelineKind::RayTracing(rays) => {
                let linked = !rays.libraries.is_empty() || rays.flags.contains(vk::PipelineCreateFlags::LIBRARY_KHR);
                self.require_if(&[(true, "rayTracingPipeline"), (linked, "VK_KHR_pipeline_library")])?;
                self.limit("maxRayRecursionDepth", rays.max_recursion_depth)?;
                self.limit("maxRayHitAttributeSize", rays.max_hit_attribute_size)?;
            }
        }
        for stage in &pipeline.stages {
            let Some(program) = interface::program(stage, modules) else { continue };
            self.shader(stage, &program)?;
            self.sizes(stage, &program)?;
            self.matrices(stage, &program)?;
            program.image_accesses().iter().try_for_each(|access| self.image_access(pipeline, &program, access))?;
        }
        pipeline.all_bindings().try_for_each(|binding| self.binding(binding))?;
        self.descriptor_counts(pipeline)?;
        self.limit("maxPushConstantsSize", interface::push_constant_size(self.test, pipeline, modules))
    }

    pub(super) fn command(&mut self, command: &Command) -> Verdict {
        match *command {
            Command::Dispatch { pipeline, groups } => {
                let (each, total) = match |stage| has_stage(&self.test[pipeline], stage) {
                    has if has(Stage::Task) => ("maxTaskWorkGroupCount", Some("maxTaskWorkGroupTotalCount")),
                    has if has(Stage::Mesh) => ("maxMeshWorkGroupCount", Some("maxMeshWorkGroupTotalCount")),
                    _ => ("maxComputeWorkGroupCount", None),
                };
                self.limit_grid(each, total, groups.map(u64::from))
            }
            Command::TraceRays { size, .. } => self
                .limit("maxRayDispatchInvocationCount", size.map(u64::from).into_iter().fold(1, u64::saturating_mul)),
            Command::WriteAddress { .. } => self.require("bufferDeviceAddress"),
            _ => Ok(()),
        }
    }

    fn descriptor_counts(&self, pipeline: &Pipeline) -> Verdict {
        let count = |counts: &dyn Fn(Kind) -> bool| -> usize {
            let groups = pipeline.binding_groups().filter(|group| group.iter().any(|it| counts(it.kind)));
            groups.filter_map(|group| group.iter().map(|it| it.length() as usize).max()).sum()
        };
        DESCRIPTOR_LIMITS
            .iter()
            .try_for_each(|(name, kinds)| self.limit(name, count(&|kind| kinds.contains(&kind))))?;
        let colors = pipeline.as_graphics().map_or(0, |graphics| graphics.colors.len());
        let is_resource = |kind| !matches!(kind, Kind::SAMPLER | Kind::ACCELERATION_STRUCTURE_KHR);
        self.limit("maxPerStageResources", count(&is_resource) + colors)?;
        let inputs = pipeline.inputs().map(|(index, _)| u64::from(index) + 1).max().unwrap_or(0);
        self.limit("maxPerStageDescriptorInputAttachments", inputs)
    }

    fn binding(&mut self, binding: &Binding) -> Verdict {
        self.limit("maxBoundDescriptorSets", u64::from(binding.set) + 1)?;
        self.require_if(&[(binding.kind == Kind::ACCELERATION_STRUCTURE_KHR, "accelerationStructure")])?;
        let kinds = [("Uniform", UNIFORM_BUFFERS), ("Storage", STORAGE_BUFFERS), ("Texel", TEXEL_BUFFERS)];
        let Some((kind, _)) = kinds.into_iter().find(|row| row.1.contains(&binding.kind)) else { return Ok(()) };
        for descriptor in &binding.descriptors {
            let range = self.test.range_of(descriptor);
            match descriptor.resource.and_then(|id| self.test[id].format).filter(|_| kind == "Texel") {
                Some(format) => self.limit("maxTexelBufferElements", range / format.texel_size() as u64)?,
                None => self.limit(&format!("max{kind}BufferRange"), range)?,
            }
            let offsets = descriptor.offset | u64::from(descriptor.dynamic_offset);
            self.limit_alignment(&format!("min{kind}BufferOffsetAlignment"), offsets)?;
        }
        Ok(())
    }

    fn framebuffer(&mut self, pipeline: &Pipeline, graphics: &Graphics) -> Verdict {
        let viewed = |stage| graphics.view_mask != 0 && has_stage(pipeline, stage);
        self.require_if(&[
            (graphics.view_mask != 0, "multiview"),
            (viewed(Stage::Geometry), "multiviewGeometryShader"),
            (viewed(Stage::TessControl), "multiviewTessellationShader"),
            (viewed(Stage::Mesh), "multiviewMeshShader"),
            (graphics.viewports.len() > 1, "multiViewport"),
            (!graphics.feedback.is_empty(), "transformFeedback"),
        ])?;
        let views = if viewed(Stage::Mesh) { "maxMeshMultiviewViewCount" } else { "maxMultiviewViewCount" };
        self.limit(views, u32::BITS - graphics.view_mask.leading_zeros())?;
        let layers = graphics.attachments().filter_map(|it| Some(self.test[it.resource].image?.layers)).min();
        self.limit("maxFramebufferLayers", layers.unwrap_or(1))?;
        self.limit("maxFramebufferWidth", graphics.size[0])?;
        self.limit("maxFramebufferHeight", graphics.size[1])?;
        self.limit("maxColorAttachments", graphics.colors.len())?;
        self.limit("maxViewports", graphics.viewports.len())?;
        for [_, _, width, height, ..] in graphics.effective_viewports() {
            self.limit("maxViewportDimensions[0]", width.abs().ceil() as i64)?;
            self.limit("maxViewportDimensions[1]", height.abs().ceil() as i64)?;
        }
        self.limit(
            "maxTransformFeedbackBuffers",
            graphics.feedback.keys().last().map_or(0, |&last| u64::from(last) + 1),
        )?;
        let blended = graphics.colors.iter().flatten().filter(|_| graphics.blend);
        let mut formats = blended.filter_map(|color| self.test[color.resource].format);
        formats.try_for_each(|format| self.image_format(format, vk::FormatFeatureFlags2::COLOR_ATTACHMENT_BLEND))
    }

    fn vertices(&mut self, graphics: &Graphics) -> Verdict {
        self.limit("maxVertexInputBindings", graphics.vertex_inputs.len())?;
        for input in &graphics.vertex_inputs {
            self.buffer_format(input.format, vk::FormatFeatureFlags2::VERTEX_BUFFER)?;
            self.limit("maxVertexInputAttributes", u64::from(input.location) + 1)?;
            self.limit("maxVertexInputAttributeOffset", input.offset)?;
            self.limit("maxVertexInputBindingStride", input.stride)?;
            let end = u64::from(input.offset) + input.format.texel_size() as u64;
            self.require_portable(&[(end > input.stride.into(), "vertexAttributeAccessBeyondStride")])?;
            if self.has(PORTABILITY) {
                self.limit_alignment("minVertexInputBindingStrideAlignment", input.stride.into())?;
            }
        }
        let (topology, patches) = (format!("{:?}", graphics.topology), graphics.topology == Topology::PATCH_LIST);
        let list_restart = graphics.primitive_restart && topology.contains("LIST");
        self.require_if(&[
            (patches, "tessellationShader"),
            (topology.contains("ADJACENCY"), "geometryShader"),
            (list_restart, "primitiveTopologyListRestart"),
            (list_restart && patches, "primitiveTopologyPatchListRestart"),
            (graphics.indices.is_some_and(|(_, scalar)| matches!(scalar, Scalar::U8 | Scalar::I8)), "indexTypeUint8"),
            (graphics.topology == Topology::POINT_LIST && self.has("largePoints"), "largePoints"),
        ])?;
        self.require_portable(&[(graphics.topology == Topology::TRIANGLE_FAN, "triangleFans")])?;
        if patches { self.limit("maxTessellationPatchSize", graphics.patch_control_points) } else { Ok(()) }
    }

    fn rasterization(&mut self, graphics: &Graphics) -> Verdict {
        let blends = |test: &dyn Fn(&Blend) -> bool| graphics.blend && graphics.blend_equations.iter().any(test);
        let second_source = |factor: BlendFactor| factor.as_raw() >= BlendFactor::SRC1_COLOR.as_raw();
        self.require_if(&[
            (graphics.polygon_mode != vk::PolygonMode::FILL, "fillModeNonSolid"),
            (graphics.line_width != 1.0, "wideLines"),
            (graphics.depth_clamp, "depthClamp"),
            (graphics.depth_bias && graphics.depth_bias_factors[1] != 0.0, "depthBiasClamp"),
            (graphics.depth_bounds_test, "depthBounds"),
            (graphics.logic_op_enable, "logicOp"),
            (blends(&|blend| second_source(blend.source) || second_source(blend.destination)), "dualSrcBlend"),
            (blends(&|blend| blend.op.as_raw() > vk::BlendOp::MAX.as_raw()), "VK_EXT_blend_operation_advanced"),
        ])?;
        let (Blend { source, destination, .. }, [front, back]) = (graphics.blend_equations[0], graphics.stencil);
        let is_constant_alpha = |it| matches!(it, BlendFactor::CONSTANT_ALPHA | BlendFactor::ONE_MINUS_CONSTANT_ALPHA);
        let is_two_sided = graphics.stencil_test && graphics.cull_mode == vk::CullModeFlags::NONE;
        self.require_portable(&[
            (graphics.polygon_mode == vk::PolygonMode::POINT && !graphics.rasterizer_discard, "pointPolygons"),
            (is_two_sided && front.reference != back.reference, "separateStencilMaskRef"),
            (is_constant_alpha(source) || is_constant_alpha(destination), "constantAlphaColorBlendFactors"),
        ])
    }
}
