//! Works out what must be enabled for a test, or names what the device lacks.

use std::collections::BTreeSet;

use ash::vk;

use super::module::ModuleFacts;
use super::{DeviceInfo, capabilities, features};
use crate::Problem;
use crate::test::{
    Binding, Blend, Code, Command, Graphics, Pipeline, PipelineKind, PipelineStage, Scalar, Stage, Test,
};

/// Features whose need no capability shows. They change no result, so they are enabled wherever they exist.
const IMPLICIT: &str = "fragmentStoresAndAtomics vertexPipelineStoresAndAtomics scalarBlockLayout \
    uniformBufferStandardLayout subgroupBroadcastDynamicId maintenance4 \
    fullDrawIndexUint32 shaderStorageImageExtendedFormats shaderUniformBufferArrayDynamicIndexing \
    shaderSampledImageArrayDynamicIndexing shaderStorageBufferArrayDynamicIndexing \
    shaderStorageImageArrayDynamicIndexing";

/// Features that refine another, and are enabled with it wherever they exist.
const COMPANIONS: &[(&str, &str)] = &[
    ("vulkanMemoryModel", "vulkanMemoryModelDeviceScope vulkanMemoryModelAvailabilityVisibilityChains"),
    ("workgroupMemoryExplicitLayout", "workgroupMemoryExplicitLayoutScalarBlockLayout"),
    ("storageBuffer16BitAccess", "uniformAndStorageBuffer16BitAccess"),
    ("storageBuffer8BitAccess", "uniformAndStorageBuffer8BitAccess"),
    ("VK_EXT_shader_atomic_float", "shaderBufferFloat32Atomics shaderSharedFloat32Atomics shaderImageFloat32Atomics"),
    ("VK_EXT_shader_viewport_index_layer", "shaderOutputViewportIndex shaderOutputLayer"),
    ("VK_NV_cooperative_matrix2", "cooperativeMatrixWorkgroupScope cooperativeMatrixFlexibleDimensions"),
    ("VK_KHR_sampler_mirror_clamp_to_edge", "samplerMirrorClampToEdge"),
];

/// The features and extensions to enable. Only extensions begin with `VK_`.
pub type Enabled = BTreeSet<String>;

struct Needs<'a> {
    device: &'a DeviceInfo,
    test: &'a Test,
    enabled: Enabled,
}

/// What to enable for `test`, whose shaders became `modules`. The error is a skip that names what is missing.
pub fn resolve(test: &Test, modules: &[ModuleFacts], device: &DeviceInfo) -> Result<Enabled, Problem> {
    let mut needs = Needs { device, test, enabled: declared(test, device)? };
    needs.prefer(IMPLICIT);
    for pipeline in &test.pipelines {
        needs.pipeline(pipeline)?;
        pipeline.stages.iter().try_for_each(|stage| needs.stage(stage, &modules[stage.shader.0]))?;
    }
    if test.samplers.iter().any(|sampler| sampler.address_modes.contains(&vk::SamplerAddressMode::MIRROR_CLAMP_TO_EDGE))
    {
        needs.require("VK_KHR_sampler_mirror_clamp_to_edge")?;
    }
    if test.resources.iter().filter_map(|resource| resource.image).any(|i| i.view == vk::ImageViewType::CUBE_ARRAY) {
        needs.require("imageCubeArray")?;
    }
    if test.resources.iter().any(|resource| resource.image.is_some_and(|image| image.resident.is_some())) {
        needs.require("sparseResidencyImage2D")?;
    }
    if !test.structures.is_empty() {
        needs.require("accelerationStructure")?;
    }
    for command in test.all_commands() {
        match command {
            Command::Dispatch { groups, .. } => needs.limit_each("maxComputeWorkGroupCount", *groups)?,
            Command::WriteAddress { .. } => needs.require("bufferDeviceAddress")?,
            _ => {}
        }
    }
    Ok(needs.enabled)
}

/// What to enable for the test's own list of requirements.
pub fn declared(test: &Test, device: &DeviceInfo) -> Result<Enabled, Problem> {
    let mut needs = Needs { device, test, enabled: Enabled::new() };
    for name in &test.requirements.features {
        let feature = features::find(name).ok_or_else(|| Problem::fail(format!("'{name}' is no known feature")))?;
        needs.require(feature)?;
    }
    for extension in &test.requirements.extensions {
        needs.require(extension)?;
        needs.prefer(features::main_feature(extension).filter(|name| !is_robustness(name)).unwrap_or(""));
    }
    test.requirements.limits.iter().try_for_each(|(name, value)| needs.limit(name, *value))?;
    Ok(needs.enabled)
}

/// Whether a feature changes what an out-of-bounds access does.
pub fn is_robustness(feature: &str) -> bool {
    feature.starts_with("robust")
}

/// Nothing in a module says that its blocks are packed more tightly than the standard layouts allow.
fn asks_for_scalar_layout(code: &Code) -> bool {
    let Code::Source(source) = code else { return false };
    let flags = ["-fvk-use-scalar-layout", "-fvk-use-dx-layout"];
    source.text.contains("GL_EXT_scalar_block_layout") || source.flags.iter().any(|flag| flags.contains(&&**flag))
}

impl Needs<'_> {
    fn has(&self, name: &str) -> bool {
        if name.starts_with("VK_") { self.device.has_extension(name) } else { self.device.has_feature(name) }
    }

    fn require(&mut self, name: &str) -> Result<(), Problem> {
        if self.enabled.contains(name) {
            return Ok(());
        }
        if !self.has(name) {
            let kind = if name.starts_with("VK_") { "extension" } else { "feature" };
            return Err(Problem::skip(format!("{} lacks the {kind} {name}", self.device.subject)));
        }
        self.enable(name);
        Ok(())
    }

    fn require_if(&mut self, wanted: &[(bool, &str)]) -> Result<(), Problem> {
        wanted.iter().filter(|row| row.0).try_for_each(|row| self.require(row.1))
    }

    /// Enables those of some names that the device has.
    fn prefer(&mut self, names: &str) {
        for name in names.split_whitespace() {
            if self.has(name) {
                self.enable(name);
            }
        }
    }

    fn enable(&mut self, name: &str) {
        if self.enabled.insert(name.to_owned()) {
            features::dependencies(name).for_each(|other| self.prefer(other));
            COMPANIONS.iter().filter(|row| row.0 == name).for_each(|row| self.prefer(row.1));
        }
    }

    fn limit(&self, name: &str, wanted: i64) -> Result<(), Problem> {
        let actual = self.device.limit(name).ok_or_else(|| Problem::fail(format!("'{name}' is no known limit")))?;
        if if name.starts_with("min") { actual <= wanted } else { actual >= wanted } {
            return Ok(());
        }
        Err(Problem::skip(format!("the device's limit {name} is {actual}, and the test needs {wanted}")))
    }

    fn limit_each(&self, name: &str, wanted: [u32; 3]) -> Result<(), Problem> {
        (0..3).try_for_each(|axis| self.limit(&format!("{name}[{axis}]"), wanted[axis].into()))
    }

    fn stage(&mut self, stage: &PipelineStage, module: &ModuleFacts) -> Result<(), Problem> {
        self.version(module)?;
        module.capabilities.iter().try_for_each(|&capability| self.capability(capability, stage.stage))?;
        let extensions = module.extensions.iter().filter_map(|name| capabilities::for_extension(name));
        extensions.chain(module.features.iter().copied()).try_for_each(|name| self.require(name))?;
        for &size in &module.workgroup_sizes {
            self.limit_each("maxComputeWorkGroupSize", size)?;
            let invocations = size.iter().fold(1i64, |count, &side| count.saturating_mul(side.into()));
            self.limit("maxComputeWorkGroupInvocations", invocations)?;
        }
        let [least, greatest] = self.device.subgroup_size_range;
        if let Some(size) = stage.subgroup_size.filter(|size| !(least..=greatest).contains(size)) {
            return Err(Problem::skip(format!("the device has subgroups of {least} to {greatest}, not of {size}")));
        }
        let flag = |flag| stage.flags.contains(flag);
        let before_raster = stage.stage < Stage::Fragment;
        self.require_if(&[
            (stage.subgroup_size.is_some(), "subgroupSizeControl"),
            (flag(vk::PipelineShaderStageCreateFlags::ALLOW_VARYING_SUBGROUP_SIZE), "subgroupSizeControl"),
            (flag(vk::PipelineShaderStageCreateFlags::REQUIRE_FULL_SUBGROUPS), "computeFullSubgroups"),
            (module.writes_images && stage.stage == Stage::Fragment, "fragmentStoresAndAtomics"),
            (module.writes_images && before_raster, "vertexPipelineStoresAndAtomics"),
            (stage.stage == Stage::Task, "taskShader"),
            (asks_for_scalar_layout(&self.test[stage.shader].code), "scalarBlockLayout"),
        ])
    }

    fn version(&mut self, module: &ModuleFacts) -> Result<(), Problem> {
        let (spirv, vulkan) = (module.spirv_minor, self.device.vulkan[1]);
        match spirv {
            0..=3 => Ok(()),
            4 => self.require("VK_KHR_spirv_1_4"),
            5 if vulkan >= 2 => Ok(()),
            6 if vulkan >= 3 => Ok(()),
            _ => Err(Problem::skip(format!("the device has Vulkan 1.{vulkan}, which does not take SPIR-V 1.{spirv}"))),
        }
    }

    fn capability(&mut self, number: u32, stage: Stage) -> Result<(), Problem> {
        let name = spirv::Capability::from_u32(number).map_or(number.to_string(), |known| format!("{known:?}"));
        let choices = match capabilities::for_capability(&name) {
            Some("") => return Ok(()),
            Some(choices) => choices,
            // A test that lists extensions vouches for what the harness does not know.
            None if !self.test.requirements.extensions.is_empty() => return Ok(()),
            None => return Err(Problem::skip(format!("no known Vulkan feature enables the capability {name}"))),
        };
        if !choices.split_whitespace().any(|choice| self.has(choice)) {
            let choices = choices.split_whitespace().collect::<Vec<_>>().join(" or ");
            return Err(Problem::skip(format!("{} lacks {choices}, for the capability {name}", self.device.subject)));
        }
        self.prefer(choices);
        let in_stage = features::names::SUBGROUP_STAGES.split_whitespace().nth(stage as usize);
        in_stage.filter(|_| name.starts_with("GroupNonUniform")).map_or(Ok(()), |feature| self.require(feature))
    }

    fn pipeline(&mut self, pipeline: &Pipeline) -> Result<(), Problem> {
        pipeline.all_bindings().try_for_each(|binding| self.binding(binding))?;
        self.require_if(&[(!pipeline.heap.is_empty(), "descriptorHeap")])?;
        self.require_if(&[
            (pipeline.bindings.iter().any(Binding::is_sparse), "descriptorBindingPartiallyBound"),
            (pipeline.binding_groups().any(|group| group.len() > 1), "mutableDescriptorType"),
        ])?;
        self.descriptor_counts(pipeline)?;
        if let Some(last) = pipeline.inputs().map(|(index, _)| index).max() {
            self.limit("maxPerStageDescriptorInputAttachments", i64::from(last) + 1)?;
        }
        if let Some(constants) = pipeline.push_constants {
            self.limit("maxPushConstantsSize", self.test[constants].size() as i64)?;
        }
        match &pipeline.kind {
            PipelineKind::Compute => Ok(()),
            PipelineKind::Graphics(graphics) => {
                let viewed = |stage| graphics.view_mask != 0 && pipeline.stages.iter().any(|one| one.stage == stage);
                self.graphics(graphics)?;
                self.require_if(&[
                    (viewed(Stage::Geometry), "multiviewGeometryShader"),
                    (viewed(Stage::TessControl), "multiviewTessellationShader"),
                    (viewed(Stage::Mesh), "multiviewMeshShader"),
                ])
            }
            PipelineKind::RayTracing(rays) => {
                let linked = !rays.libraries.is_empty() || rays.flags.contains(vk::PipelineCreateFlags::LIBRARY_KHR);
                self.require_if(&[(true, "rayTracingPipeline"), (linked, "VK_KHR_pipeline_library")])
            }
        }
    }

    fn descriptor_counts(&self, pipeline: &Pipeline) -> Result<(), Problem> {
        use vk::DescriptorType as Kind;
        let limits: [(&str, &[Kind]); 5] = [
            ("Samplers", &[Kind::SAMPLER, Kind::COMBINED_IMAGE_SAMPLER]),
            ("UniformBuffers", &[Kind::UNIFORM_BUFFER, Kind::UNIFORM_BUFFER_DYNAMIC]),
            ("StorageBuffers", &[Kind::STORAGE_BUFFER, Kind::STORAGE_BUFFER_DYNAMIC]),
            ("SampledImages", &[Kind::SAMPLED_IMAGE, Kind::COMBINED_IMAGE_SAMPLER, Kind::UNIFORM_TEXEL_BUFFER]),
            ("StorageImages", &[Kind::STORAGE_IMAGE, Kind::STORAGE_TEXEL_BUFFER]),
        ];
        limits.into_iter().try_for_each(|(name, kinds)| {
            let bindings = pipeline.bindings.iter().filter(|binding| kinds.contains(&binding.kind));
            let count: usize = bindings.map(|binding| binding.descriptors.len()).sum();
            if count == 0 { Ok(()) } else { self.limit(&format!("maxPerStageDescriptor{name}"), count as i64) }
        })
    }

    fn binding(&self, binding: &Binding) -> Result<(), Problem> {
        self.limit("maxBoundDescriptorSets", i64::from(binding.set) + 1)?;
        let kind = match binding.kind {
            vk::DescriptorType::UNIFORM_BUFFER | vk::DescriptorType::UNIFORM_BUFFER_DYNAMIC => "Uniform",
            vk::DescriptorType::STORAGE_BUFFER | vk::DescriptorType::STORAGE_BUFFER_DYNAMIC => "Storage",
            _ => return Ok(()),
        };
        for descriptor in &binding.descriptors {
            self.limit(&format!("max{kind}BufferRange"), self.test.range_of(descriptor) as i64)?;
            let offsets = descriptor.offset | u64::from(descriptor.dynamic_offset);
            if offsets != 0 {
                self.limit(&format!("min{kind}BufferOffsetAlignment"), 1 << offsets.trailing_zeros())?;
            }
        }
        Ok(())
    }

    fn graphics(&mut self, graphics: &Graphics) -> Result<(), Problem> {
        use vk::PrimitiveTopology as Topology;
        self.limit("maxFramebufferWidth", graphics.size[0].into())?;
        self.limit("maxFramebufferHeight", graphics.size[1].into())?;
        self.limit("maxColorAttachments", graphics.colors.len() as i64)?;
        self.limit("maxViewports", graphics.viewports.len() as i64)?;
        for input in &graphics.vertex_inputs {
            self.limit("maxVertexInputAttributes", i64::from(input.location) + 1)?;
            self.limit("maxVertexInputBindingStride", input.stride.into())?;
        }
        let topology = format!("{:?}", graphics.topology);
        let patches = graphics.topology == Topology::PATCH_LIST;
        if patches {
            self.require("tessellationShader")?;
            self.limit("maxTessellationPatchSize", graphics.patch_control_points.into())?;
        }
        let list_restart = graphics.primitive_restart && topology.contains("LIST");
        let second_source = |factor: vk::BlendFactor| factor.as_raw() >= vk::BlendFactor::SRC1_COLOR.as_raw();
        let blends = |test: &dyn Fn(&Blend) -> bool| graphics.blend && graphics.blend_equations.iter().any(test);
        self.require_if(&[
            (topology.contains("ADJACENCY"), "geometryShader"),
            (list_restart, "primitiveTopologyListRestart"),
            (list_restart && patches, "primitiveTopologyPatchListRestart"),
            (graphics.indices.is_some_and(|(_, scalar)| matches!(scalar, Scalar::U8 | Scalar::I8)), "indexTypeUint8"),
            (graphics.polygon_mode != vk::PolygonMode::FILL, "fillModeNonSolid"),
            (graphics.view_mask != 0, "multiview"),
            (graphics.viewports.len() > 1, "multiViewport"),
            (!graphics.feedback.is_empty(), "transformFeedback"),
            (graphics.line_width != 1.0, "wideLines"),
            (graphics.topology == Topology::POINT_LIST && self.has("largePoints"), "largePoints"),
            (graphics.depth_clamp, "depthClamp"),
            (graphics.depth_bias && graphics.depth_bias_factors[1] != 0.0, "depthBiasClamp"),
            (graphics.depth_bounds_test, "depthBounds"),
            (graphics.logic_op_enable, "logicOp"),
            (blends(&|blend| second_source(blend.source) || second_source(blend.destination)), "dualSrcBlend"),
            (blends(&|blend| blend.op.as_raw() > vk::BlendOp::MAX.as_raw()), "VK_EXT_blend_operation_advanced"),
        ])
    }
}
