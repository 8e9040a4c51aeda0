//! Decides the module's capabilities, and the extensions and SPIR-V version that they take.

use rspirv::dr::Operand as GrammarOperand;
use spirv::Capability;

use super::Emitter;
use crate::diag::Code;
use crate::source::Span;
use crate::target::SpirvVersion;

/// The version in which an extension became part of SPIR-V.
fn promotion(extension: &str) -> Option<SpirvVersion> {
    Some(match extension.strip_prefix("SPV_")? {
        "KHR_16bit_storage"
        | "KHR_device_group"
        | "KHR_multiview"
        | "KHR_shader_draw_parameters"
        | "KHR_storage_buffer_storage_class"
        | "KHR_variable_pointers" => SpirvVersion::V1_3,
        "GOOGLE_decorate_string" | "KHR_float_controls" | "KHR_no_integer_wrap_decoration" => SpirvVersion::V1_4,
        "KHR_8bit_storage"
        | "EXT_descriptor_indexing"
        | "KHR_physical_storage_buffer"
        | "EXT_physical_storage_buffer"
        | "KHR_vulkan_memory_model" => SpirvVersion::V1_5,
        "KHR_non_semantic_info"
        | "KHR_integer_dot_product"
        | "KHR_terminate_invocation"
        | "EXT_demote_to_helper_invocation" => SpirvVersion::V1_6,
        _ => return None,
    })
}

/// The first version in which an extension can be used at all.
fn first_version(extension: &str) -> SpirvVersion {
    match extension.trim_start_matches("SPV_") {
        "KHR_subgroup_rotate"
        | "KHR_vulkan_memory_model"
        | "EXT_shader_subgroup_partitioned"
        | "NV_shader_subgroup_partitioned"
        | "QCOM_cooperative_matrix_conversion" => SpirvVersion::V1_3,
        "KHR_opacity_micromap"
        | "KHR_workgroup_memory_explicit_layout"
        | "EXT_mesh_shader"
        | "EXT_shader_invocation_reorder"
        | "NV_cluster_acceleration_structure"
        | "NV_linear_swept_spheres"
        | "NV_shader_invocation_reorder"
        | "QCOM_image_processing"
        | "QCOM_image_processing2" => SpirvVersion::V1_4,
        _ => SpirvVersion::V1_0,
    }
}

fn first_version_of(capability: Capability) -> SpirvVersion {
    let subgroups = Capability::GroupNonUniform as u32..=Capability::GroupNonUniformQuad as u32;
    if subgroups.contains(&(capability as u32)) || capability == Capability::VulkanMemoryModel {
        return SpirvVersion::V1_3;
    }
    let extensions = GrammarOperand::Capability(capability).required_extensions();
    extensions.into_iter().map(first_version).min().unwrap_or(SpirvVersion::V1_0)
}

impl Emitter<'_> {
    pub(super) fn resolve_needs(&mut self) -> (Vec<u32>, Vec<String>) {
        self.needs.compute_with(self.needs.small_declared - self.needs.small_stored);
        for choices in std::mem::take(&mut self.needs.capability_choices) {
            if !choices.iter().any(|&choice| self.declares(choice)) {
                self.needs.require(self.preferred_capability(&choices));
            }
        }
        let maintained = self.adopt_matrix_maintenance();
        for index in 1..self.needs.capabilities.len() {
            if let Some((&number, &span)) = self.needs.capabilities.get_index(index)
                && let Some(capability) = Capability::from_u32(number)
                && !maintained.contains(&capability)
            {
                self.capability_needs(capability, span);
            }
        }
        let mut choices: Vec<_> = std::mem::take(&mut self.needs.extension_choices).into_iter().collect();
        choices.sort_by_key(Vec::len);
        for choices in choices {
            if !choices.iter().any(|&choice| self.needs.extensions.contains(choice) || self.is_core(choice)) {
                self.needs.extension(self.preferred_extension(&choices));
            }
        }
        let mut extensions: Vec<String> =
            self.needs.extensions.iter().filter(|name| !self.is_core(name)).cloned().collect();
        extensions.sort();
        self.check_allowed(&extensions);
        // A capability has the better place for this error, but the `spirv` crate does not know them all.
        if self.diagnostics.error_count() == 0 {
            extensions.iter().for_each(|name| self.require_version(first_version(name), &format!("`{name}`")));
        }
        let mut capabilities: Vec<u32> = self.needs.capabilities.keys().copied().collect();
        capabilities.sort();
        (capabilities, extensions)
    }

    /// `SPV_EXT_cooperative_matrix_maintenance1` shares two of NVIDIA's capabilities, and has its own for conversions.
    /// Gives those that it serves.
    fn adopt_matrix_maintenance(&mut self) -> &'static [Capability] {
        use Capability::*;
        const CONVERSIONS: u32 = 5429;
        const SHARED: [Capability; 2] = [CooperativeMatrixReductionsNV, CooperativeMatrixPerElementOperationsNV];
        if !self.source_uses("GL_EXT_cooperative_matrix_maintenance1") {
            return &[];
        }
        let needs = &mut self.needs;
        if let Some(&span) = needs.capabilities.get(&(CooperativeMatrixConversionsNV as u32)) {
            needs.capabilities.insert(CONVERSIONS, span);
            if !needs.has_seen(spirv::Op::CooperativeMatrixTransposeNV) {
                needs.capabilities.shift_remove(&(CooperativeMatrixConversionsNV as u32));
            }
        }
        if SHARED.map(|it| it as u32).iter().chain([&CONVERSIONS]).any(|it| needs.capabilities.contains_key(it)) {
            needs.extension("SPV_EXT_cooperative_matrix_maintenance1");
        }
        &SHARED
    }

    fn capability_needs(&mut self, capability: Capability, span: Span) {
        self.span = if span.is_none() { self.span } else { span };
        let version = first_version_of(capability);
        if self.settings.spirv < version {
            self.require_version(version, &format!("the capability `{capability:?}`"));
        }
        if self.settings.client.is_vulkan() && matches!(capability, Capability::SampledRect | Capability::ImageRect) {
            self.diagnostics
                .error(self.span, Code::NotExpressible, "Vulkan has no rectangle textures")
                .help("use a 2D texture, with `texelFetch` or a sampler that has unnormalized coordinates");
        }
        // An extension's capability may build on another extension's.
        for implied in implied_capabilities(capability) {
            let extensions = GrammarOperand::Capability(implied).required_extensions();
            if !extensions.is_empty() {
                self.needs.extension_choices.insert(extensions);
            }
        }
    }

    fn is_core(&self, extension: &str) -> bool {
        promotion(extension).is_some_and(|version| self.settings.spirv >= version)
    }

    fn declares(&self, wanted: Capability) -> bool {
        let mut declared = self.needs.capabilities.keys().filter_map(|&number| Capability::from_u32(number));
        declared.any(|capability| implied_capabilities(capability).contains(&wanted))
    }

    fn source_uses(&self, extension: &str) -> bool {
        self.module.source.extensions.contains(&extension)
    }

    fn preferred_capability(&self, choices: &[Capability]) -> Capability {
        use Capability::*;
        let wants_old_ballot = self.settings.spirv < SpirvVersion::V1_3
            || (self.source_uses("GL_ARB_shader_ballot") && !self.source_uses("GL_KHR_shader_subgroup_basic"));
        let is_ray_tracing = |&model: &spirv::ExecutionModel| {
            (spirv::ExecutionModel::RayGenerationKHR as u32..=spirv::ExecutionModel::CallableKHR as u32)
                .contains(&(model as u32))
        };
        let rank = |&&capability: &&Capability| match capability {
            Kernel | Addresses => 3,
            SubgroupBallotKHR if wants_old_ballot => 0,
            MeshShadingNV if self.source_uses("GL_NV_mesh_shader") => 0,
            PhysicalStorageBufferAddresses | FragmentShaderPixelInterlockEXT => 0,
            RayTracingKHR if self.needs.models.iter().any(is_ray_tracing) => 0,
            RayTracingKHR | RayTracingNV | MeshShadingNV | SubgroupBallotKHR => 2,
            _ => 1,
        };
        choices.iter().min_by_key(rank).copied().unwrap_or(Shader)
    }

    /// The extension that the source named or the user allowed, or else the most widely shared one.
    fn preferred_extension(&self, choices: &[&'static str]) -> &'static str {
        let allowed = self.settings.hlsl.allowed_extensions.as_ref();
        let rank = |name: &&str| {
            let is_barred = allowed.is_some_and(|allowed| !allowed.iter().any(|allowed| allowed == name));
            let vendor = ["SPV_KHR", "SPV_EXT"].iter().position(|prefix| name.starts_with(prefix)).unwrap_or(2);
            (is_barred, !self.source_uses(&name.replacen("SPV", "GL", 1)), vendor)
        };
        choices.iter().copied().min_by_key(rank).unwrap_or_default()
    }

    fn check_allowed(&mut self, extensions: &[String]) {
        let Some(allowed) = &self.settings.hlsl.allowed_extensions else { return };
        let allows_all_khr = allowed.iter().any(|name| name == "KHR");
        let is_allowed = |name: &String| {
            allowed.contains(name)
                || (allows_all_khr && name.starts_with("SPV_KHR_"))
                || (name == "SPV_GOOGLE_decorate_string" && extensions.len() > 1)
        };
        for name in extensions.iter().filter(|name| !is_allowed(name)) {
            self.diagnostics
                .error(self.span, Code::ExtensionNotAllowed, format!("the module needs `{name}`, which is not allowed"))
                .help(format!("add `-fspv-extension={name}`"));
        }
    }
}

/// A capability, and all that declaring it declares.
fn implied_capabilities(capability: Capability) -> Vec<Capability> {
    let mut all = vec![capability];
    let mut next = 0;
    while let Some(&known) = all.get(next) {
        all.extend(GrammarOperand::Capability(known).required_capabilities());
        next += 1;
    }
    all
}
