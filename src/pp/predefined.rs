//! Predefined macros. They are looked up by name when a name first appears, so they cost nothing at start-up.

use super::Preprocessor;
use super::define::Meaning;
use crate::target::{Client, Extension, Profile, Stage};

pub(super) fn may_be_predefined(name: &[u8]) -> bool {
    matches!(name, [b'G', b'L', b'_', ..] | [b'_', b'_' | b'P', ..] | b"VULKAN")
}

impl Preprocessor<'_> {
    pub(super) fn predefined(&self, name: &str) -> Meaning {
        let value = match name {
            "__LINE__" => return Meaning::Line,
            "__FILE__" => return Meaning::File,
            "__COUNTER__" if self.lexicon.hlsl => return Meaning::Counter,
            "_Pragma" if self.lexicon.hlsl => return Meaning::Pragma,
            "__has_feature" | "__has_extension" if self.follows_c() => return Meaning::HasFeature,
            _ if self.follows_c() => self.dxc_macro(name),
            _ => self.glslang_macro(name),
        };
        value.map_or(Meaning::None, Meaning::Constant)
    }

    fn glslang_macro(&self, name: &str) -> Option<u32> {
        let (version, settings) = (self.output.version, self.input.settings);
        let semantics = settings.glsl.client_semantics.unwrap_or(100);
        let defined = match name {
            "__VERSION__" => return Some(version.number),
            "VULKAN" => return settings.client.is_vulkan().then_some(semantics),
            "GL_SPIRV" => return (settings.client == Client::OpenGl).then_some(semantics),
            "GL_ES" => version.is_es(),
            "GL_FRAGMENT_PRECISION_HIGH" => version.at_least(130, 100),
            "GL_core_profile" => version.at_least(150, 0),
            "GL_compatibility_profile" => version.profile == Profile::Compatibility,
            _ => match Extension::from_name(name) {
                Some(Extension::GL_ARB_bindless_texture) if settings.client.is_spirv() => false,
                Some(extension) => {
                    let (desktop, es) = first_versions(extension);
                    version.at_least(desktop, es)
                }
                None => !version.is_es() && self.input.stage.is_some_and(|stage| name == stage_macro(stage)),
            },
        };
        defined.then_some(1)
    }

    fn dxc_macro(&self, name: &str) -> Option<u32> {
        let settings = self.input.settings;
        let (major, minor) = settings.hlsl.shader_model.unwrap_or((6, 0));
        Some(match name {
            "__hlsl_dx_compiler" | "__spirv__" | "__SPIRV_MAJOR_VERSION__" | "__DXC_VERSION_MAJOR" => 1,
            "__DXC_VERSION_MINOR" => 8,
            "__DXC_VERSION_RELEASE" | "__DXC_VERSION_COMMITS" => 0,
            "__SPIRV_MINOR_VERSION__" => settings.spirv.minor().into(),
            "__HLSL_VERSION" => settings.hlsl.language_version.unwrap_or(2021),
            "__HLSL_ENABLE_16_BIT" if settings.hlsl.native_16bit_types => 1,
            "__SHADER_TARGET_MAJOR" => major.into(),
            "__SHADER_TARGET_MINOR" => minor.into(),
            "__SHADER_TARGET_STAGE" => DXC_STAGES.iter().find(|row| row.0 == self.input.stage).map_or(6, |row| row.2),
            _ => DXC_STAGES.iter().find(|row| Some(row.1) == name.strip_prefix("__SHADER_STAGE_"))?.2,
        })
    }
}

const DXC_STAGES: [(Option<Stage>, &str, u32); 9] = [
    (Some(Stage::Fragment), "PIXEL", 0),
    (Some(Stage::Vertex), "VERTEX", 1),
    (Some(Stage::Geometry), "GEOMETRY", 2),
    (Some(Stage::TessControl), "HULL", 3),
    (Some(Stage::TessEvaluation), "DOMAIN", 4),
    (Some(Stage::Compute), "COMPUTE", 5),
    (None, "LIBRARY", 6),
    (Some(Stage::Mesh), "MESH", 13),
    (Some(Stage::Task), "AMPLIFICATION", 14),
];

fn stage_macro(stage: Stage) -> &'static str {
    match stage {
        Stage::Vertex => "GL_VERTEX_SHADER",
        Stage::TessControl => "GL_TESSELLATION_CONTROL_SHADER",
        Stage::TessEvaluation => "GL_TESSELLATION_EVALUATION_SHADER",
        Stage::Geometry => "GL_GEOMETRY_SHADER",
        Stage::Fragment => "GL_FRAGMENT_SHADER",
        Stage::Compute => "GL_COMPUTE_SHADER",
        Stage::RayGeneration => "GL_RAY_GENERATION_SHADER_EXT",
        Stage::Intersection => "GL_INTERSECTION_SHADER_EXT",
        Stage::AnyHit => "GL_ANY_HIT_SHADER_EXT",
        Stage::ClosestHit => "GL_CLOSEST_HIT_SHADER_EXT",
        Stage::Miss => "GL_MISS_SHADER_EXT",
        Stage::Callable => "GL_CALLABLE_SHADER_EXT",
        Stage::Task => "GL_TASK_SHADER_EXT",
        Stage::Mesh => "GL_MESH_SHADER_EXT",
    }
}

/// The first desktop and ES versions that define an extension's macro. Zero means none.
fn first_versions(extension: Extension) -> (u32, u32) {
    use Extension::*;
    let name = extension.name();
    match extension {
        GL_ANDROID_extension_pack_es31a
        | GL_EXT_YUV_target
        | GL_EXT_blend_func_extended
        | GL_EXT_conservative_depth
        | GL_EXT_frag_depth
        | GL_EXT_geometry_point_size
        | GL_EXT_geometry_shader
        | GL_EXT_gpu_shader5
        | GL_EXT_primitive_bounding_box
        | GL_EXT_shader_implicit_conversions
        | GL_EXT_shader_io_blocks
        | GL_EXT_shader_texture_lod
        | GL_EXT_shadow_samplers
        | GL_EXT_tessellation_point_size
        | GL_EXT_tessellation_shader
        | GL_EXT_texture_buffer
        | GL_EXT_texture_cube_map_array => (0, 100),
        _ if name.starts_with("GL_OES_") => (0, 100),
        GL_EXT_descriptor_heap
        | GL_EXT_fragment_shading_rate
        | GL_EXT_shader_integer_mix
        | GL_EXT_shader_non_constant_global_initializers
        | GL_EXT_split_barrier
        | GL_EXT_structured_descriptor_heap
        | GL_EXT_terminate_invocation
        | GL_KHR_blend_equation_advanced => (110, 100),
        _ if name.starts_with("GL_GOOGLE_") || name.starts_with("GL_QCOM_") => (110, 100),
        GL_EXT_device_group
        | GL_EXT_maximal_reconvergence
        | GL_EXT_multiview
        | GL_EXT_null_initializer
        | GL_EXT_subgroup_uniform_control_flow
        | GL_NV_shader_sm_builtins => (140, 310),
        _ if name.starts_with("GL_ARM_tensors") => (460, 0),
        GL_EXT_nontemporal_keyword => (460, 320),
        GL_EXT_optional_input_attachment_index => (140, 300),
        GL_EXT_texture_offset_non_const => (130, 300),
        GL_NV_shader_noperspective_interpolation => (0, 300),
        GL_OVR_multiview | GL_OVR_multiview2 => (330, 300),
        _ => (110, 0),
    }
}
