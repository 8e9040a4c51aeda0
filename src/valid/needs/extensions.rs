//! Resolves the choices among capabilities and among extensions, once all needs are known.

use spirv::Capability;

use super::{Declarations, Needs};
use crate::diag::Code;
use crate::target::SpirvVersion;
use crate::valid::fault::Fault;
use crate::valid::stages::Stages;

const MATRIX_MAINTENANCE: &str = "GL_EXT_cooperative_matrix_maintenance1";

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

impl Needs<'_> {
    pub fn resolve(mut self, faults: &mut Vec<Fault>) -> Declarations {
        self.compute_with(self.small_declared - self.small_stored);
        self.choose_matrix_conversions();
        for (choices, span) in std::mem::take(&mut self.capability_choices) {
            if !choices.iter().any(|&choice| self.declares(choice)) {
                self.span = span;
                self.require(self.preferred_capability(choices));
            }
        }
        for (number, span) in self.capabilities.clone() {
            self.span = span;
            Capability::from_u32(number).into_iter().for_each(|capability| self.capability_needs(capability));
        }
        // The narrowest choices come first, since what they add may serve the wider ones.
        self.extension_choices.sort_by(|a, _, b, _| a.len().cmp(&b.len()));
        for (choices, span) in std::mem::take(&mut self.extension_choices) {
            if !choices.iter().any(|&choice| self.extensions.contains_key(choice) || self.is_core(choice)) {
                self.span = span;
                self.extension(self.preferred_extension(&choices));
            }
        }
        let mut extensions = std::mem::take(&mut self.extensions);
        extensions.retain(|name, _| !self.is_core(name));
        extensions.sort_keys();
        // A capability has the better name for this error.
        if self.versions.is_empty() {
            extensions.iter().for_each(|(name, &span)| self.version(first_version(name), &format!("`{name}`"), span));
        }
        faults.extend(self.version_faults());
        for (name, &span) in extensions.iter().filter(|(name, _)| !self.is_allowed(name)) {
            // DXC declares this one along with any extension that has strings in its decorations.
            if name != "SPV_GOOGLE_decorate_string" || extensions.len() == 1 {
                let fault =
                    Fault::new(Code::ExtensionNotAllowed, format!("the module needs `{name}`, which is not allowed"));
                faults.push(fault.help(format!("add `-fspv-extension={name}`")).or_at(span));
            }
        }
        self.capabilities.sort_keys();
        Declarations {
            capabilities: self.capabilities.into_keys().collect(),
            extensions: extensions.into_keys().collect(),
        }
    }

    /// Two extensions convert cooperative matrices, and only NVIDIA's has an instruction that transposes them.
    fn choose_matrix_conversions(&mut self) {
        let (old, new) = (Capability::CooperativeMatrixConversionsNV, Capability::CooperativeMatrixConversionsEXT);
        if self.source_uses(MATRIX_MAINTENANCE)
            && let Some(&span) = self.capabilities.get(&(old as u32))
        {
            self.capabilities.insert(new as u32, span);
            if !self.has_transpose_nv {
                self.capabilities.shift_remove(&(old as u32));
            }
        }
    }

    fn capability_needs(&mut self, capability: Capability) {
        let (entry, what) = (capability.entry(), || format!("the capability `{capability:?}`"));
        self.availability(entry, what);
        let version = match capability {
            // It builds on subgroups, which no extension offers.
            _ if entry.capabilities().contains(&Capability::GroupNonUniform) => Some(SpirvVersion::V1_3),
            _ => entry.extensions().map(first_version).min(),
        };
        if let Some(version) = version.filter(|&version| self.env.is_before(version)) {
            self.version(version, &what(), self.span);
        }
        // An extension may build on another. Where a capability names several, as both kinds of ray tracing, any serves.
        let mut implied = entry.capabilities();
        while let Some(first) = implied.first() {
            let extensions: Vec<_> = implied.iter().flat_map(|it| it.entry().extensions()).collect();
            if !extensions.is_empty() {
                self.extension_choices.entry(extensions).or_insert(self.span);
            }
            implied = if implied.len() == 1 { first.entry().capabilities() } else { &[] };
        }
    }

    fn is_core(&self, extension: &str) -> bool {
        promotion(extension).is_some_and(|version| !self.env.is_before(version))
    }

    fn source_uses(&self, extension: &str) -> bool {
        self.env.source.extensions.contains(&extension)
    }

    fn preferred_capability(&self, choices: &[Capability]) -> Capability {
        use Capability::*;
        let wants_old_ballot = self.env.is_before(SpirvVersion::V1_3)
            || (self.source_uses("GL_ARB_shader_ballot") && !self.source_uses("GL_KHR_shader_subgroup_basic"));
        let rank = |&&capability: &&Capability| match capability {
            Kernel | Addresses => 3,
            SubgroupBallotKHR if wants_old_ballot => 0,
            MeshShadingNV if self.source_uses("GL_NV_mesh_shader") => 0,
            CooperativeMatrixConversionsNV if !self.source_uses(MATRIX_MAINTENANCE) => 0,
            PhysicalStorageBufferAddresses | FragmentShaderPixelInterlockEXT => 0,
            RayTracingKHR if self.stages.intersects(Stages::RAYS) => 0,
            RayTracingKHR | RayTracingNV | MeshShadingNV | SubgroupBallotKHR => 2,
            _ => 1,
        };
        choices.iter().min_by_key(rank).copied().unwrap_or(Shader)
    }

    /// The extension that the user allowed and the source named, or else the most widely shared one.
    fn preferred_extension(&self, choices: &[&'static str]) -> &'static str {
        let rank = |name: &&str| {
            let vendor = ["SPV_KHR", "SPV_EXT"].iter().position(|prefix| name.starts_with(prefix)).unwrap_or(2);
            (!self.is_allowed(name), !self.source_uses(&name.replacen("SPV", "GL", 1)), vendor)
        };
        choices.iter().copied().min_by_key(rank).unwrap_or_default()
    }

    fn is_allowed(&self, name: &str) -> bool {
        let allows = |allowed: &String| allowed == name || allowed == "KHR" && name.starts_with("SPV_KHR_");
        // The list does not limit what inline SPIR-V names.
        self.env.settings.hlsl.allowed_extensions.as_ref().is_none_or(|allowed| allowed.iter().any(allows))
            || self.env.extensions.iter().any(|spelled| spelled == name)
    }
}
