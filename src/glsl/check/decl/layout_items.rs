//! Reads the names inside `layout(...)`, and sets those that apply to a variable, a block or a member.

use spirv::ImageFormat;

use super::qualifiers::Written;
use super::stage_items::{stage_number, stage_word};
use crate::diag::Code;
use crate::glsl::check::Checker;
use crate::glsl::check::env::Env;
use crate::glsl::check::state::modes::StageModes;
use crate::glsl::check::state::slots::Slots;
use crate::glsl::syntax as ast;
use crate::hir::ModeFlags;
use crate::sema;
use crate::source::Span;
use crate::target::Extension::{self, *};
use crate::target::{Resource, Stage};
use crate::types::{Decoration, DecorationOperands, MatrixOrder, Packing, Scalar};

bitflags::bitflags! {
    /// Layout qualifiers without a value that change what a declaration is.
    #[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
    pub struct Marks: u16 {
        const PUSH_CONSTANT = 1 << 0;
        const SHADER_RECORD = 1 << 1;
        const HIT_OBJECT_RECORD = 1 << 2;
        const PASSTHROUGH = 1 << 3;
        const BINDLESS = 1 << 4;
        const TILE_ATTACHMENT = 1 << 5;
        const DESCRIPTOR_HEAP = 1 << 6;
        const BUFFER_TYPE = 1 << 7;
        /// The format gives only a size, and takes its kind of number from the image.
        const SIZE_FORMAT = 1 << 8;
        /// `bank` or `member_offset`.
        const PUSH_CONSTANT_BANK = 1 << 9;
    }
}

/// The image formats, in the order of their numbers in SPIR-V from 1 on.
const FORMATS: &str = "rgba32f rgba16f r32f rgba8 rgba8_snorm rg32f rg16f r11f_g11f_b10f r16f rgba16 rgb10_a2 rg16 rg8 \
    r16 r8 rgba16_snorm rg16_snorm rg8_snorm r16_snorm r8_snorm rgba32i rgba16i rgba8i r32i rg32i rg16i rg8i r16i r8i \
    rgba32ui rgba16ui rgba8ui r32ui rgb10_a2ui rg32ui rg16ui rg8ui r16ui r8ui r64ui r64i";

/// Offered when a name is unknown.
const COMMON_NAMES: &str = "location binding set std140 std430 scalar push_constant constant_id offset align component \
    row_major column_major local_size_x local_size_y local_size_z local_size_x_id input_attachment_index max_vertices \
    early_fragment_tests buffer_reference buffer_reference_align triangles triangle_strip invocations vertices";

const LOCATIONS: u32 = 0xFFF;
const SETS: u32 = 0x3F;
const BINDINGS: u32 = 0xFFFF;
const STREAMS: u32 = 0xFF;

const BEFORE_RASTER: [Stage; 4] = [Stage::Vertex, Stage::TessControl, Stage::TessEvaluation, Stage::Geometry];

pub fn format_name(format: ImageFormat) -> &'static str {
    FORMATS.split(' ').nth((format as usize).wrapping_sub(1)).unwrap_or("")
}

fn format_named(name: &str) -> Option<ImageFormat> {
    ImageFormat::from_u32(FORMATS.split(' ').position(|known| known == name)? as u32 + 1)
}

impl Written {
    /// Turns `size1x32` and the like into the format for images of `sampled`.
    pub fn resolve_format(&mut self, sampled: Scalar) {
        if self.marks.contains(Marks::SIZE_FORMAT) && sampled.is_integer() {
            let format = &mut self.qualifiers.layout_mut().format;
            let suffix = if sampled.is_signed_integer() { "i" } else { "ui" };
            *format =
                format.and_then(|float| format_named(&[format_name(float).trim_end_matches('f'), suffix].concat()));
        }
        self.marks -= Marks::SIZE_FORMAT;
    }
}

/// The scalar of the images that a format suits.
pub fn format_scalar(format: ImageFormat) -> Scalar {
    match format_name(format) {
        "r64ui" => Scalar::U64,
        "r64i" => Scalar::I64,
        name if name.ends_with("ui") => Scalar::U32,
        name if name.ends_with('i') => Scalar::I32,
        _ => Scalar::F32,
    }
}

fn decorate(written: &mut Written, decoration: spirv::Decoration, literals: &[u32]) {
    let operands = DecorationOperands::Literals(literals.to_vec());
    written.qualifiers.layout_mut().decorations.push(Decoration { number: decoration as u32, operands });
}

/// One name of a layout, lowercased, with the text for messages about it.
pub struct Named<'a> {
    pub name: &'a str,
    pub span: Span,
}

impl std::fmt::Display for Named<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "`layout({})`", self.name)
    }
}

impl Checker<'_> {
    pub(super) fn layout_item(&mut self, written: &mut Written, item: &ast::LayoutItem) {
        let name = self.env.text(item.name.name).to_ascii_lowercase();
        let named = Named { name: &name, span: item.name.span };
        let stage_item = match item.value {
            None if object_word(self.env, &mut self.modes, written, &named) => return,
            None => stage_word(self.env, &named),
            Some(value) if name == "heap_offset" => {
                return written.heap_offset = Some(self.heap_offset(value, named.span));
            }
            Some(value) => {
                let Some(value) = self.layout_value(value, item.is_one_token, &named) else { return };
                if object_number(self.env, &mut self.modes, &mut self.slots, written, &named, value) {
                    return;
                }
                stage_number(self.env, &named, value)
            }
        };
        match stage_item {
            Some(stage_item) => {
                // Within one declaration, the last value counts.
                written.stage_items.retain(|&(earlier, _)| !stage_item.replaces(earlier));
                written.stage_items.push((stage_item, item.name));
            }
            None => report_unknown_layout(self.env, &named, item.value.is_some()),
        }
    }

    fn layout_value(&mut self, value: ast::ExprId, is_one_token: bool, named: &Named) -> Option<u32> {
        let checked = self.expression(value);
        let Some(number) = self.env.cx.constant_integer(checked) else {
            let (poisoned, specialized) = (self.env.cx.is_poisoned(checked), self.env.cx.is_specialized(checked));
            let diagnostic = self.env.error(
                named.span,
                Code::BadLayoutValue,
                format!("the value of {named} must be a constant integer"),
            );
            diagnostic.follow_on(poisoned);
            if specialized && named.name.starts_with("local_size") {
                diagnostic.help(format!("to specialize it, write `{}_id = <constant id>`", named.name));
            }
            return None;
        };
        if number < 0 || number > i32::MAX.into() {
            self.env.error(named.span, Code::BadLayoutValue, format!("the value of {named} cannot be {number}"));
            return None;
        }
        if !(is_one_token && matches!(self.tree[value].kind, ast::ExprKind::Number(_))) {
            require_enhanced_layouts(self.env, named.span, "a layout value that is not a literal");
        }
        Some(number as u32)
    }
}

fn report_unknown_layout(env: &mut Env, named: &Named, has_value: bool) {
    let (name, stage) = (named.name, env.stage.name());
    let candidates = || COMMON_NAMES.split(' ').chain(FORMATS.split(' '));
    let form = if has_value { "with" } else { "without" };
    let message = format!("{stage} shaders have no layout qualifier `{name}` {form} a value");
    let diagnostic = env.error(named.span, Code::UnknownLayout, message);
    if !candidates().any(|known| known == name)
        && let Some(similar) = sema::nearest(name, candidates())
    {
        diagnostic.help(format!("did you mean `{similar}`?"));
    }
}

fn require_enhanced_layouts(env: &mut Env, span: Span, feature: impl std::fmt::Display) {
    env.require_by_profile(span, feature, (440, &[GL_ARB_enhanced_layouts]), (0, &[]));
}

pub fn needs(env: &mut Env, named: &Named, extensions: &[Extension]) {
    env.require_extension(named.span, named, extensions);
}

fn needs_vulkan(env: &mut Env, named: &Named, extensions: &[Extension]) {
    if env.require_vulkan(named.span, named) && !extensions.is_empty() {
        needs(env, named, extensions);
    }
}

/// A name without a value that applies to a variable, block or member.
fn object_word(env: &mut Env, modes: &mut StageModes, written: &mut Written, named: &Named) -> bool {
    let span = named.span;
    let mut packing = |packing| written.qualifiers.layout_mut().packing = Some(packing);
    match named.name {
        "shared" | "packed" if env.is_spirv() && env.settings.glsl.relaxed_vulkan => {}
        "shared" | "packed" => {
            env.forbid_in_spirv(span, named);
            packing(if named.name == "shared" { Packing::Shared } else { Packing::Packed });
        }
        "std140" => packing(Packing::Std140),
        "std430" => {
            let extensions = [GL_ARB_shader_storage_buffer_object, GL_EXT_scalar_block_layout];
            env.require_by_profile(span, named, (430, &extensions), (310, &extensions[1..]));
            packing(Packing::Std430);
        }
        "scalar" => {
            needs_vulkan(env, named, &[GL_EXT_scalar_block_layout]);
            packing(Packing::Scalar);
        }
        "column_major" => written.qualifiers.layout_mut().matrix_order = Some(MatrixOrder::ColumnMajor),
        "row_major" => written.qualifiers.layout_mut().matrix_order = Some(MatrixOrder::RowMajor),
        "push_constant" => {
            needs_vulkan(env, named, &[]);
            written.marks |= Marks::PUSH_CONSTANT;
        }
        "buffer_reference" => {
            needs_vulkan(env, named, &[GL_EXT_buffer_reference]);
            env.requirements.storage_buffer_class = true;
            written.qualifiers.layout_mut().buffer_reference = true;
        }
        _ => return image_format(env, written, named) || extension_word(env, modes, written, named),
    }
    true
}

fn image_format(env: &mut Env, written: &mut Written, named: &Named) -> bool {
    use ImageFormat::*;
    let sized = match named.name {
        "size1x8" => Some(R8),
        "size1x16" => Some(R16f),
        "size1x32" => Some(R32f),
        "size2x32" => Some(Rg32f),
        "size4x32" => Some(Rgba32f),
        _ => None,
    };
    let Some(format) = sized.or_else(|| format_named(named.name)) else { return false };
    written.marks.set(Marks::SIZE_FORMAT, sized.is_some());
    let in_es = matches!(format as u32, 1..=5)
        || matches!(format, Rgba32i | Rgba16i | Rgba8i | R32i | Rgba32ui | Rgba16ui | Rgba8ui | R32ui | R64i | R64ui);
    env.require_by_profile(
        named.span,
        named,
        (420, &[GL_ARB_shader_image_load_store]),
        (if in_es { 310 } else { 0 }, &[]),
    );
    written.qualifiers.layout_mut().format = Some(format);
    true
}

fn extension_word(env: &mut Env, modes: &mut StageModes, written: &mut Written, named: &Named) -> bool {
    let stage = env.stage;
    let (extension, mark) = match named.name {
        "shaderrecordnv" if stage.is_ray_tracing() => (GL_NV_ray_tracing, Marks::SHADER_RECORD),
        "shaderrecordext" if stage.is_ray_tracing() => (GL_EXT_ray_tracing, Marks::SHADER_RECORD),
        "hitobjectshaderrecordnv" if stage.is_ray_tracing() => {
            (GL_NV_shader_invocation_reorder, Marks::HIT_OBJECT_RECORD)
        }
        "hitobjectshaderrecordext" if stage.is_ray_tracing() => {
            (GL_EXT_shader_invocation_reorder, Marks::HIT_OBJECT_RECORD)
        }
        "bindless_sampler" | "bindless_image" | "bound_sampler" | "bound_image" => {
            (GL_ARB_bindless_texture, Marks::BINDLESS)
        }
        "tile_attachmentqcom" => (GL_QCOM_tile_shading, Marks::TILE_ATTACHMENT),
        "descriptor_heap" if env.is_vulkan() => (GL_EXT_descriptor_heap, Marks::DESCRIPTOR_HEAP),
        "buffer_type" if env.is_vulkan() => (GL_EXT_structured_descriptor_heap, Marks::BUFFER_TYPE),
        "passthrough" if stage == Stage::Geometry => {
            decorate(written, spirv::Decoration::PassthroughNV, &[]);
            modes.pass_through();
            (GL_NV_geometry_shader_passthrough, Marks::PASSTHROUGH)
        }
        "viewport_relative" if BEFORE_RASTER.contains(&stage) => {
            decorate(written, spirv::Decoration::ViewportRelativeNV, &[]);
            (GL_NV_viewport_array2, Marks::empty())
        }
        "override_coverage" if stage == Stage::Fragment => {
            decorate(written, spirv::Decoration::OverrideCoverageNV, &[]);
            (GL_NV_sample_mask_override_coverage, Marks::empty())
        }
        _ => return false,
    };
    needs(env, named, &[extension]);
    written.marks |= mark;
    true
}

/// `Some(value)` if it is below `end`.
fn below(env: &mut Env, named: &Named, value: u32, end: u32) -> Option<u32> {
    if value >= end {
        env.error(named.span, Code::BadLayoutValue, format!("{named} must be less than {end}, but is {value}"));
    }
    (value < end).then_some(value)
}

pub fn power_of_two(env: &mut Env, named: &Named, value: u32) -> Option<u32> {
    if !value.is_power_of_two() {
        env.error(named.span, Code::BadLayoutValue, format!("{named} must be a power of 2, but is {value}"));
    }
    value.is_power_of_two().then_some(value)
}

/// A name with a value that applies to a variable, block or member.
fn object_number(
    env: &mut Env,
    modes: &mut StageModes,
    slots: &mut Slots,
    written: &mut Written,
    named: &Named,
    value: u32,
) -> bool {
    let span = named.span;
    let unbounded = env.settings.glsl.relaxed_binding_limits;
    let explicit = [GL_ARB_explicit_attrib_location, GL_ARB_separate_shader_objects];
    let layout = written.qualifiers.layout_mut();
    match named.name {
        "location" => {
            env.require_by_profile(span, named, (330, &explicit), (300, &[]));
            layout.location = below(env, named, value, LOCATIONS);
        }
        "binding" => {
            env.require_by_profile(span, named, (420, &[GL_ARB_shading_language_420pack]), (310, &[]));
            layout.binding = below(env, named, value, if unbounded { u32::MAX } else { BINDINGS });
        }
        "set" => {
            if value != 0 {
                env.require_vulkan(span, "a descriptor set other than 0");
            }
            layout.set = below(env, named, value, if unbounded { u32::MAX } else { SETS });
        }
        "offset" => {
            if !env.is_spirv() {
                env.require_by_profile(
                    span,
                    named,
                    (420, &[GL_ARB_enhanced_layouts, GL_ARB_shader_atomic_counters]),
                    (310, &[]),
                );
            }
            layout.offset = Some(value);
        }
        "align" => {
            if !env.is_spirv() {
                require_enhanced_layouts(env, span, named);
            }
            layout.align = power_of_two(env, named, value);
        }
        "component" => {
            require_enhanced_layouts(env, span, named);
            layout.component = below(env, named, value, 4);
        }
        "constant_id" => {
            env.require_spirv(span, named);
            slots.claim_constant_id(env, value, span);
            layout.constant_id = Some(value);
        }
        "input_attachment_index" => {
            needs_vulkan(env, named, &[]);
            layout.input_attachment_index = Some(value);
        }
        "buffer_reference_align" => {
            needs(env, named, &[GL_EXT_buffer_reference]);
            layout.buffer_reference_align = power_of_two(env, named, value);
        }
        "index" if env.stage == Stage::Fragment => {
            env.require_by_profile(span, named, (330, &explicit), (310, &[GL_EXT_blend_func_extended]));
            layout.index = below(env, named, value, 2);
        }
        "stream" if env.stage == Stage::Geometry => {
            env.require(span, named, 150, 0, &[]);
            layout.stream = below(env, named, value, STREAMS);
        }
        "xfb_buffer" | "xfb_offset" | "xfb_stride" => feedback_number(env, modes, written, named, value),
        _ => return extension_number(env, written, named, value),
    }
    true
}

fn extension_number(env: &mut Env, written: &mut Written, named: &Named, value: u32) -> bool {
    match named.name {
        "descriptor_stride" => {
            needs(env, named, &[GL_EXT_descriptor_heap]);
            written.descriptor_stride = power_of_two(env, named, value);
        }
        "descriptor_size" => {
            needs(env, named, &[GL_EXT_structured_descriptor_heap]);
            written.qualifiers.layout_mut().descriptor_size = power_of_two(env, named, value);
        }
        "bank" | "member_offset" => {
            needs_vulkan(env, named, &[GL_NV_push_constant_bank]);
            let decoration =
                if named.name == "bank" { spirv::Decoration::BankNV } else { spirv::Decoration::MemberOffsetNV };
            decorate(written, decoration, &[value]);
            written.marks |= Marks::PUSH_CONSTANT_BANK;
        }
        "secondary_view_offset" if BEFORE_RASTER.contains(&env.stage) => {
            needs(env, named, &[GL_NV_stereo_view_rendering]);
            decorate(written, spirv::Decoration::SecondaryViewportRelativeNV, &[value]);
        }
        _ => return false,
    }
    true
}

fn feedback_number(env: &mut Env, modes: &mut StageModes, written: &mut Written, named: &Named, value: u32) {
    env.require_stage(named.span, named, &BEFORE_RASTER);
    require_enhanced_layouts(env, named.span, named);
    modes.set_flags(ModeFlags::TRANSFORM_FEEDBACK);
    let layout = written.qualifiers.layout_mut();
    match named.name {
        "xfb_buffer" => {
            below(env, named, value, env.settings.limits.get(Resource::MaxTransformFeedbackBuffers).max(0) as u32);
            layout.xfb_buffer = Some(value);
        }
        "xfb_offset" => layout.xfb_offset = Some(value),
        _ => {
            let (resource, constant) =
                (Resource::MaxTransformFeedbackInterleavedComponents, "gl_MaxTransformFeedbackInterleavedComponents");
            env.check_limit(
                named.span,
                "the number of components in this stride",
                value.div_ceil(4),
                resource,
                constant,
            );
            layout.xfb_stride = Some(value);
        }
    }
}
