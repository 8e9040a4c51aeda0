//! Everything that options and flags decide, as the compiler's parts read it.

use super::{Client, ResourceLimits, SpirvVersion, Version};

#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub client: Client,
    pub spirv: SpirvVersion,
    pub limits: ResourceLimits,
    /// The entry point's name in the module. `None` is `main`.
    pub entry_point: Option<String>,
    /// The entry point's name in the source, where that differs.
    pub source_entry_point: Option<String>,
    /// `#define` (with a value) and `#undef` (without), in order.
    pub macros: Vec<(String, Option<String>)>,
    /// Text that is read before the source, after its `#version`.
    pub preamble: String,
    /// Report errors that only follow from another.
    pub cascading_errors: bool,
    pub flow_warnings: FlowWarnings,
    /// Keep functions that the entry point never calls.
    pub keep_uncalled: bool,
    /// Export every function, and need no entry point.
    pub no_link: bool,
    /// Report inputs that the stage before does not write.
    pub validate_io: bool,
    /// Drop outputs that the next stage does not read.
    pub prune_io: bool,
    pub glsl: GlslSettings,
    pub hlsl: HlslSettings,
    pub bindings: BindingSettings,
    pub output: OutputSettings,
}

bitflags::bitflags! {
    /// The warnings that follow a function's control flow, which are not always wanted.
    #[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
    pub struct FlowWarnings: u8 {
        const UNINITIALIZED = 1 << 0;
        const MISSING_RETURN = 1 << 1;
    }
}

#[derive(Clone, Debug, Default)]
pub struct GlslSettings {
    /// The version of a shader without `#version`. `None` is ESSL 100.
    pub default_version: Option<Version>,
    /// Overrides `#version`.
    pub forced_version: Option<Version>,
    /// `#include` needs no extension line, as with glslc.
    pub implicit_includes: bool,
    /// The value of the macro `VULKAN` or `GL_SPIRV`. `None` is 100.
    pub client_semantics: Option<u32>,
    /// Some errors become warnings (`-r`).
    pub relaxed_errors: bool,
    /// OpenGL's loose uniforms and atomic counters are gathered into blocks for Vulkan (`-R`).
    pub relaxed_vulkan: bool,
    pub default_uniform_block: Option<BlockPlacement>,
    pub atomic_counter_block: Option<BlockPlacement>,
    pub block_backings: Vec<(String, BlockBacking)>,
    /// Blocks are packed by HLSL's rules.
    pub hlsl_offsets: bool,
    /// Sets and bindings may pass the usual bounds.
    pub relaxed_binding_limits: bool,
}

#[derive(Clone, Debug)]
pub struct BlockPlacement {
    pub name: String,
    pub set: u32,
    pub binding: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum BlockBacking {
    Uniform,
    Buffer,
    PushConstant,
}

/// Whose conventions HLSL follows where glslang and DXC differ.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
#[non_exhaustive]
pub enum HlslFlavor {
    /// As `glslang -D` and glslc.
    #[default]
    Glslang,
    /// As `dxc -spirv`.
    Dxc,
}

/// How HLSL buffers are laid out.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
#[non_exhaustive]
pub enum HlslLayout {
    /// std140 and std430, with vectors aligned as scalars unless they would straddle 16 bytes.
    #[default]
    Relaxed,
    /// Direct3D's packing.
    DirectX,
    /// Strict std140 and std430.
    OpenGl,
    /// Everything aligned as its scalars.
    Scalar,
}

#[derive(Clone, Debug, Default)]
pub struct HlslSettings {
    pub flavor: HlslFlavor,
    /// The language year, such as 2021. `None` is the flavor's default.
    pub language_version: Option<u32>,
    /// Major and minor, from a profile such as `ps_6_0`.
    pub shader_model: Option<(u8, u8)>,
    /// A `lib_6_x` profile: each function with `[shader(...)]` is an entry point.
    pub library: bool,
    pub layout: HlslLayout,
    /// Matrices are `row_major` unless they say otherwise.
    pub row_major: bool,
    pub native_16bit_types: bool,
    pub dx9_compatible: bool,
    /// `SV_Position.w` in a pixel shader is the reciprocal of Vulkan's.
    pub dx_position_w: bool,
    /// `SV_VertexID` leaves out the draw's first vertex, as in Direct3D.
    pub relative_vertex_id: bool,
    /// `SV_InstanceID` leaves out the draw's first instance, as in Direct3D.
    pub relative_instance_id: bool,
    /// Inputs and outputs take their locations in the order of their semantics.
    pub alphabetical_locations: bool,
    /// `Gather*` with four offsets means what `textureGatherOffsets` does.
    pub glsl_gather_offsets: bool,
    /// Semantics and counter buffers are recorded as decorations.
    pub reflect_decorations: bool,
    /// Inputs and outputs stay in the module even if nothing uses them.
    pub preserve_interface: bool,
    /// The `-W` flags in order, each with DXC's name of a warning.
    pub warning_flags: Vec<(WarningAction, String)>,
    /// The operands of `##` are expanded first, as in FXC.
    pub legacy_macro_expansion: bool,
    pub ignore_line_directives: bool,
    /// What 32-bit arithmetic does with denormal numbers. `None` leaves it to the device.
    pub denormals: Option<Denormals>,
    /// Every operation is `precise`.
    pub ieee_strict: bool,
    /// Entry points get the execution mode `MaximallyReconvergesKHR`.
    pub maximal_reconvergence: bool,
    /// Matrices in raw buffers are loaded and stored row by row.
    pub legacy_buffer_matrix_order: bool,
    /// The module uses the Vulkan memory model.
    pub vulkan_memory_model: bool,
    pub flatten_uniform_arrays: bool,
    /// Textures become combined samplers, and samplers go.
    pub auto_sampled_textures: bool,
    /// The SPIR-V extensions that may be used. `None` is all.
    pub allowed_extensions: Option<Vec<String>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum WarningAction {
    Enable,
    Ignore,
    Error,
    /// Not an error, even where other warnings are.
    KeepAsWarning,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Denormals {
    Preserve,
    FlushToZero,
}

/// The kinds of resource whose bindings can be shifted.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[non_exhaustive]
pub enum ResourceClass {
    /// Samplers; register `s`.
    Sampler,
    /// Textures; register `t`.
    Texture,
    /// Combined image samplers.
    CombinedSampler,
    /// Storage images.
    Image,
    /// Uniform blocks; register `b`.
    UniformBuffer,
    /// Storage blocks.
    StorageBuffer,
    /// Unordered access views; register `u`.
    UnorderedAccess,
    /// Acceleration structures.
    AccelerationStructure,
}

#[derive(Clone, Copy, Debug)]
pub struct BindingShift {
    pub class: ResourceClass,
    /// `None` is every stage.
    pub stage: Option<super::Stage>,
    /// `None` is every set.
    pub set: Option<u32>,
    pub amount: i32,
}

/// `register(kind index, space)` goes to `set` and `binding`.
#[derive(Clone, Debug)]
pub struct RegisterBinding {
    pub stage: Option<super::Stage>,
    pub kind: char,
    pub index: u32,
    pub space: Option<u32>,
    pub set: u32,
    pub binding: u32,
}

#[derive(Clone, Debug, Default)]
pub struct BindingSettings {
    pub auto_bindings: bool,
    pub auto_locations: bool,
    /// HLSL resources are classed by their register letter.
    pub hlsl_iomap: bool,
    /// Each class of resource counts its automatic bindings from 0.
    pub per_class: bool,
    /// Automatic bindings and locations agree between the linked stages: the same name gets the same number.
    pub per_program: bool,
    /// The set and binding of HLSL's `$Globals` block.
    pub globals: Option<(u32, u32)>,
    /// The set and binding of HLSL's heaps: of resources, of samplers and of counters.
    pub heaps: [Option<(u32, u32)>; 3],
    /// Under DXC's conventions, shifts also move the resources that have no register.
    pub shift_unregistered: bool,
    pub shifts: Vec<BindingShift>,
    pub registers: Vec<RegisterBinding>,
    /// The set of resources that name none, for one stage or all.
    pub default_sets: Vec<(Option<super::Stage>, u32)>,
    pub uniform_location_base: u32,
    pub uniform_locations: Vec<(String, u32)>,
    /// Combined samplers are split, and their samplers are bound in this way.
    pub split_samplers: Option<SamplerBindings>,
}

/// Where the sampler of a combined sampler goes when it is split. It stays in its set, and the texture keeps its binding.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum SamplerBindings {
    /// The lowest binding that is free in all shaders of the compilation. Compile a pipeline's stages together.
    Free,
    /// The texture's binding plus this, so stages that are compiled apart agree. It is an error if that is taken.
    Offset(u32),
}

/// How much the compiler optimizes.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
#[non_exhaustive]
pub enum Optimization {
    /// GLSL is left as written. HLSL is legalized, and loses what it does not use.
    #[default]
    Default,
    /// Only what makes HLSL legal; every declared resource and operation stays.
    None,
    /// Inlining, SSA promotion, folding, common subexpressions and dead code.
    Performance,
    /// As `Performance`, but inlines only where the module gets smaller.
    Size,
}

/// How much debug information a module holds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug, Default)]
#[non_exhaustive]
pub enum DebugInfo {
    /// Not even names.
    Stripped,
    /// Names.
    #[default]
    Names,
    /// Names, source text and `OpLine`.
    Lines,
    /// `NonSemantic.Shader.DebugInfo.100`.
    NonSemantic,
    /// `NonSemantic.Shader.DebugInfo.100` with the source text.
    NonSemanticWithSource,
}

#[derive(Clone, Debug, Default)]
pub struct OutputSettings {
    pub optimization: Optimization,
    pub debug: DebugInfo,
    /// Resources stay in the module even if nothing uses them.
    pub keep_resources: bool,
    /// The position's y is negated on the way out.
    pub invert_y: bool,
    /// `min`, `max` and `clamp` prefer the operand that is not NaN.
    pub nan_clamp: bool,
    /// Storage images whose format is only implied get `Unknown`.
    pub no_storage_format: bool,
    /// `discard` ends the invocation even where demotion is available.
    pub discard_is_terminate: bool,
}
