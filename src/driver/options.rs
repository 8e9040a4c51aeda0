//! What a caller can choose about a compilation.

use std::fmt;
use std::sync::Arc;

use crate::source::{Include, IncludeCallback, IncludeRequest};
use crate::target::{
    BindingShift, DebugInfo, FlowWarnings, HlslFlavor, HlslLayout, Language, Optimization, ResourceClass,
    SamplerBindings, Settings, SpirvVersion, Stage, TargetEnv, Version,
};

/// The options of a compilation. One value can serve many compilations on many threads.
///
/// The defaults are SPIR-V 1.0 for Vulkan 1.0, names kept, no optimization, and no `#include`.
#[derive(Clone)]
pub struct Options {
    pub(crate) settings: Settings,
    pub(crate) language: Option<Language>,
    pub(crate) stage: Option<Stage>,
    pub(crate) include: Option<IncludeCallback>,
    pub(crate) warnings: Warnings,
    pub(crate) validate_for_target: bool,
}

/// What becomes of warnings.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
#[non_exhaustive]
pub enum Warnings {
    /// They are reported.
    #[default]
    Report,
    /// They are dropped, except those that `#extension NAME : warn` asks for.
    Suppress,
    /// They fail the compilation.
    AsErrors,
}

impl Default for Options {
    fn default() -> Self {
        let mut settings = Settings { client: TargetEnv::default().client(), ..Settings::default() };
        settings.bindings.per_program = true;
        Self {
            settings,
            language: None,
            stage: None,
            include: None,
            warnings: Warnings::Report,
            validate_for_target: false,
        }
    }
}

impl fmt::Debug for Options {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Options").field("language", &self.language).finish_non_exhaustive()
    }
}

/// Declares setters that store their argument in one field of the settings.
macro_rules! setters {
    ($($(#[$doc:meta])* $name:ident($type:ty) => $($field:ident).+;)*) => {$(
        $(#[$doc])*
        pub fn $name(&mut self, value: $type) -> &mut Self {
            self.$($field).+ = value.into();
            self
        }
    )*};
}

impl Options {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    setters! {
        /// The language of every source. Otherwise a name that ends in `.hlsl` means HLSL, and any other GLSL.
        set_source_language(Language) => language;
        /// The stage of each source that has none of its own. It comes before the source's name.
        set_stage(Stage) => stage;
        /// Overrides the SPIR-V version that [`Options::set_target_env`] chose. Call it afterwards.
        set_target_spirv(SpirvVersion) => settings.spirv;
        /// How much to optimize.
        set_optimization(Optimization) => settings.output.optimization;
        /// How much debug information a module holds.
        set_debug_info(DebugInfo) => settings.output.debug;
        /// What becomes of warnings.
        set_warnings(Warnings) => warnings;
        /// Makes [`validate`](crate::validate) apply the target environment's rules, such as Vulkan's.
        set_validate_for_target(bool) => validate_for_target;
        /// Text that is read before each source, after its `#version`.
        set_preamble(&str) => settings.preamble;
        /// Gives a binding to each resource that lacks one.
        set_auto_bind_uniforms(bool) => settings.bindings.auto_bindings;
        /// Gives a location to each input and output that lacks one.
        set_auto_map_locations(bool) => settings.bindings.auto_locations;
        /// Splits each combined sampler into a texture and a sampler, for wgpu.
        set_split_samplers(SamplerBindings) => settings.bindings.split_samplers;
        /// Negates the position's y on the way out.
        set_invert_y(bool) => settings.output.invert_y;
        /// Makes `min`, `max` and `clamp` prefer the operand that is not NaN.
        set_nan_clamp(bool) => settings.output.nan_clamp;
        /// Gathers OpenGL's loose uniforms and atomic counters into blocks.
        set_vulkan_rules_relaxed(bool) => settings.glsl.relaxed_vulkan;
        /// Packs GLSL blocks by HLSL's rules.
        set_hlsl_offsets(bool) => settings.glsl.hlsl_offsets;
        /// Classes HLSL resources by their register letter when shifting bindings.
        set_hlsl_io_mapping(bool) => settings.bindings.hlsl_iomap;
        /// Whose conventions HLSL follows where glslang and DXC differ.
        set_hlsl_flavor(HlslFlavor) => settings.hlsl.flavor;
        /// The HLSL language year, such as 2021.
        set_hlsl_version(u32) => settings.hlsl.language_version;
        /// How HLSL buffers are laid out.
        set_hlsl_layout(HlslLayout) => settings.hlsl.layout;
        /// Makes HLSL matrices `row_major` unless they say otherwise.
        set_hlsl_row_major(bool) => settings.hlsl.row_major;
        /// Makes `half` and the minimum-precision types 16 bits wide.
        set_hlsl_16bit_types(bool) => settings.hlsl.native_16bit_types;
        /// Gives HLSL's `Gather*` with four offsets the meaning of `textureGatherOffsets`, not Direct3D's.
        set_hlsl_glsl_gather_offsets(bool) => settings.hlsl.glsl_gather_offsets;
    }

    /// Warns of a variable that may be read before it is set, and of a function that may end without a result.
    pub fn set_flow_warnings(&mut self, wanted: bool) -> &mut Self {
        self.settings.flow_warnings.set(FlowWarnings::all(), wanted);
        self
    }

    /// Where the module will run. This also picks that environment's newest SPIR-V version.
    pub fn set_target_env(&mut self, env: TargetEnv) -> &mut Self {
        self.settings.client = env.client();
        self.set_target_spirv(env.spirv_version())
    }

    /// The entry point's name in the module, and for HLSL the function to compile. The default is `main`.
    pub fn set_entry_point(&mut self, name: &str) -> &mut Self {
        self.settings.entry_point = Some(name.into());
        self
    }

    /// The HLSL shader model, such as 6.2.
    pub fn set_hlsl_shader_model(&mut self, major: u8, minor: u8) -> &mut Self {
        self.settings.hlsl.shader_model = Some((major, minor));
        self
    }

    /// Overrides each GLSL source's `#version`. 100, 300, 310 and 320 are ESSL; the rest are the core profile.
    pub fn set_forced_version(&mut self, number: u32) -> &mut Self {
        self.settings.glsl.forced_version = Some(Version::from_number(number));
        self
    }

    /// Acts as `#define name value`. With no value, the macro is empty.
    pub fn add_macro_definition(&mut self, name: &str, value: Option<&str>) -> &mut Self {
        self.settings.macros.push((name.into(), Some(value.unwrap_or("").into())));
        self
    }

    /// Adds `amount` to the bindings of one class of resource, in one descriptor set or in all.
    pub fn add_binding_shift(&mut self, class: ResourceClass, set: Option<u32>, amount: i32) -> &mut Self {
        self.settings.bindings.shifts.push(BindingShift { class, stage: None, set, amount });
        self
    }

    /// Sets a limit by its name in a `.conf` file, such as `MaxDrawBuffers`.
    ///
    /// # Errors
    /// When no limit has that name.
    pub fn set_limit(&mut self, name: &str, value: i32) -> Result<&mut Self, super::Error> {
        let Some((resource, _)) = crate::target::Resource::all().find(|&(_, known)| known == name) else {
            return Err(super::Error::usage(format!("`{name}` is not the name of a limit")));
        };
        self.settings.limits.set(resource, value);
        Ok(self)
    }

    /// Answers each `#include`, which then needs no `#extension` line. The callback runs on the thread that asked for
    /// the compilation. For one that borrows, see [`Compiler`](crate::Compiler).
    pub fn set_include_callback(
        &mut self,
        callback: impl Fn(&IncludeRequest) -> Result<Include, String> + Send + Sync + 'static,
    ) -> &mut Self {
        self.include = Some(Arc::new(callback));
        self.settings.glsl.implicit_includes = true;
        self
    }
}
