//! Which layout qualifiers suit which storage and type, and which ones a declaration must have.

use super::arrays::{dimensions_of, element_count, is_array};
use super::layout_items::{Marks, format_name, format_scalar};
use super::qualifiers::Written;
use crate::diag::Code;
use crate::glsl::check::env::Env;
use crate::glsl::check::env::contents::Contents;
use crate::glsl::check::spelling::{storage_name, type_name};
use crate::glsl::check::state::modes::StageModes;
use crate::glsl::check::state::slots::Slots;
use crate::glsl::syntax as ast;
use crate::hir::Context;
use crate::source::Span;
use crate::target::Extension::*;
use crate::target::{Resource, Stage};
use crate::types::{Dim, Flags, Image, ImageKind, Qualifiers, Storage, Type, TypeId};

/// Reports the layout qualifier `name` if it is `present` where it is not `allowed`.
fn restrict(env: &mut Env, span: Span, name: &str, present: bool, allowed: bool, place: &str) {
    if present && !allowed {
        env.error(span, Code::MisplacedLayout, format!("`layout({name})` can only be on {place}"));
    }
}

/// The rules that need no type, and so hold for defaults too.
pub fn check_layout_storage(env: &mut Env, written: &Written, span: Span) {
    if !written.has_layout() && written.qualifiers.storage != Storage::TileImage {
        return;
    }
    let (storage, layout, marks) = (written.qualifiers.storage, written.qualifiers.layout(), written.marks);
    let (is_output, is_task) = (storage == Storage::Output, written.has(Flags::PER_TASK));
    let is_resource = matches!(storage, Storage::Uniform | Storage::Buffer);
    let has_bytes = is_resource || is_task || storage == Storage::Shared;
    if storage == Storage::Shared {
        env.require_extension(span, "a layout on `shared`", &[GL_EXT_shared_memory_block]);
    }
    if layout.location.or(layout.component).or(layout.index).is_some() {
        require_locations(env, storage, span);
    }
    let (located, blocks) = (layout.location.is_some(), "a uniform or buffer");
    restrict(env, span, "component", layout.component.is_some(), located, "a declaration with a `location`");
    restrict(env, span, "index", layout.index.is_some(), is_output && located, "an output with a `location`");
    restrict(env, span, "binding", layout.binding.is_some(), is_resource || is_task, blocks);
    restrict(env, span, "stream", layout.stream.is_some(), is_output, "an output");
    let feedback = layout.xfb_buffer.or(layout.xfb_offset).or(layout.xfb_stride);
    restrict(env, span, "xfb_...", feedback.is_some(), is_output, "an output");
    restrict(
        env,
        span,
        "std140, row_major, ...",
        layout.packing.is_some() || layout.matrix_order.is_some(),
        has_bytes,
        blocks,
    );
    restrict(env, span, "offset, align", layout.offset.or(layout.align).is_some(), has_bytes, blocks);
    restrict(env, span, "buffer_reference", layout.buffer_reference, storage == Storage::Buffer, "a buffer");
    restrict(
        env,
        span,
        "push_constant",
        marks.contains(Marks::PUSH_CONSTANT),
        storage == Storage::Uniform,
        "a uniform",
    );
    restrict(
        env,
        span,
        "shaderRecordEXT, hitObjectShaderRecordEXT",
        marks.intersects(Marks::SHADER_RECORD | Marks::HIT_OBJECT_RECORD),
        storage == Storage::Buffer,
        "a buffer",
    );
    if marks.intersects(Marks::PUSH_CONSTANT | Marks::SHADER_RECORD) && layout.set.or(layout.binding).is_some() {
        env.error(span, Code::MisplacedLayout, "push constants and shader records have no `set` or `binding`");
    }
    restrict(
        env,
        span,
        "bank, member_offset",
        marks.contains(Marks::PUSH_CONSTANT_BANK),
        marks.contains(Marks::PUSH_CONSTANT),
        "a `push_constant` block",
    );
    restrict(env, span, "set", layout.set.is_some(), storage != Storage::TileImage, blocks);
    restrict(env, span, "location", located, !is_task, "other inputs and outputs than a `taskNV` block");
    if (written.is_heap_block() || marks.contains(Marks::DESCRIPTOR_HEAP)) && layout.set.or(layout.binding).is_some() {
        env.error(span, Code::MisplacedLayout, "what lives in a descriptor heap has no `set` or `binding`");
    }
    if storage == Storage::HitAttribute {
        env.error(span, Code::MisplacedLayout, "a hit attribute cannot have a layout");
    }
    if storage == Storage::TileImage && !located {
        env.error(span, Code::MissingLayout, "a tile image needs `layout(location = N)`");
    }
}

fn require_locations(env: &mut Env, storage: Storage, span: Span) {
    let (separate, explicit) = (GL_ARB_separate_shader_objects, GL_ARB_explicit_attrib_location);
    match (storage, env.stage) {
        (Storage::Input, Stage::Vertex) | (Storage::Output, Stage::Fragment) => true,
        (Storage::Input | Storage::Output, _) => {
            env.require_by_profile(span, "a location between two stages", (410, &[separate]), (310, &[]))
        }
        (Storage::Uniform | Storage::Buffer, _) => {
            env.require_on_desktop(span, "a location on a uniform", 330, &[explicit])
                && env.require_by_profile(
                    span,
                    "a location on a uniform",
                    (430, &[GL_ARB_explicit_uniform_location]),
                    (310, &[]),
                )
        }
        _ => true,
    };
}

/// The rules for a variable, a block or a member of one. Claims its locations and feedback bytes.
pub fn check_layout_type(
    env: &mut Env,
    modes: &mut StageModes,
    slots: &mut Slots,
    written: &Written,
    ty: TypeId,
    span: Span,
    is_member: bool,
) {
    check_layout_storage(env, written, span);
    if ty == TypeId::ERROR {
        return;
    }
    let qualifiers = &written.qualifiers;
    let layout = qualifiers.layout();
    let (element, is_block) = (env.cx.types[env.cx.types.innermost(ty)], is_block(env.cx, ty));
    if layout.location.is_some() {
        check_location(env, slots, qualifiers, ty, span, is_member);
    }
    slots.claim_feedback(env, modes, qualifiers, ty, span);
    if !is_member {
        check_binding(env, written, ty, span);
    }
    restrict(env, span, "offset", layout.offset.is_some(), !is_block, "a member of a block, not the block");
    let only_blocks = written.marks.intersects(Marks::PUSH_CONSTANT | Marks::SHADER_RECORD) || layout.buffer_reference;
    restrict(env, span, "push_constant, buffer_reference, ...", only_blocks, is_block, "a block");
    if written.marks.intersects(Marks::PUSH_CONSTANT | Marks::SHADER_RECORD) && is_array(env.cx, ty) {
        env.error(span, Code::MisplacedLayout, "a push constant or shader record block cannot be an array");
    }
    let image = if let Type::Image(image) = element { Some(image) } else { None };
    check_format(env, qualifiers, image, span);
    let is_subpass = image.is_some_and(|image| image.dim == Dim::Subpass);
    restrict(
        env,
        span,
        "input_attachment_index",
        layout.input_attachment_index.is_some(),
        is_subpass,
        "a subpass input",
    );
    let is_optional = env.has(GL_EXT_optional_input_attachment_index) && !is_array(env.cx, ty);
    if is_subpass && layout.input_attachment_index.is_none() && !is_optional {
        env.error(span, Code::MissingLayout, "a subpass input needs `layout(input_attachment_index = N)`");
    }
    if layout.constant_id.is_some() {
        check_specialization(env, qualifiers.storage, ty, span);
    }
}

pub fn is_block(cx: &Context, ty: TypeId) -> bool {
    cx.types.innermost_struct(ty).is_some_and(|id| cx.types[id].block.is_some())
}

pub fn check_specialization(env: &mut Env, storage: Storage, ty: TypeId, span: Span) -> bool {
    let allowed = storage == Storage::Const && matches!(env.cx.types[ty], Type::Scalar(_));
    restrict(env, span, "constant_id", true, allowed, "a `const` scalar");
    allowed
}

fn check_location(env: &mut Env, slots: &mut Slots, qualifiers: &Qualifiers, ty: TypeId, span: Span, is_member: bool) {
    let layout = qualifiers.layout();
    if let Some(component) = layout.component {
        check_component(env, component, ty, span);
    }
    match qualifiers.storage {
        Storage::Input | Storage::Output if is_block(env.cx, ty) => {
            env.require_on_desktop(span, "a location on a block", 440, &[GL_ARB_enhanced_layouts]);
        }
        Storage::Output | Storage::TileImage if env.stage == Stage::Fragment => {
            let end = layout.location.unwrap_or(0).saturating_add(element_count(env.cx, ty));
            env.check_limit(
                span,
                "the number of color outputs that this needs",
                end,
                Resource::MaxDrawBuffers,
                "gl_MaxDrawBuffers",
            );
        }
        Storage::Uniform | Storage::Buffer if is_block(env.cx, ty) => {
            env.error(span, Code::MisplacedLayout, "a uniform or buffer block has no location").help("use `binding`");
        }
        storage @ (Storage::Local | Storage::Private | Storage::Const | Storage::Shared | Storage::TaskPayload) => {
            env.error(span, Code::MisplacedLayout, format!("a {} variable has no location", storage_name(storage)));
        }
        _ => {}
    }
    slots.claim_locations(env, qualifiers, ty, span, is_member);
}

fn check_component(env: &mut Env, component: u32, ty: TypeId, span: Span) {
    let element = env.cx.types.innermost(ty);
    let (Type::Scalar(scalar) | Type::Vector(scalar, _)) = env.cx.types[element] else {
        return restrict(env, span, "component", true, false, "scalars, vectors and arrays of them");
    };
    let width = scalar.bits().div_ceil(32);
    if component + width * u32::from(env.cx.types.vector_size(element)) > 4 {
        let message =
            format!("`{}` does not fit in a location from component {component} on", type_name(env.cx, element));
        env.error(span, Code::BadLayoutValue, message);
    } else if !component.is_multiple_of(width) {
        env.error(span, Code::BadLayoutValue, "a 64-bit value must start at component 0 or 2");
    }
}

fn check_binding(env: &mut Env, written: &Written, ty: TypeId, span: Span) {
    let (layout, element) = (written.qualifiers.layout(), env.cx.types[env.cx.types.innermost(ty)]);
    let is_opaque = !matches!(element, Type::Struct(_)) && env.contents(ty).intersects(Contents::RESOURCE);
    let Some(binding) = layout.binding else {
        let is_descriptor = matches!(written.qualifiers.storage, Storage::Uniform | Storage::Buffer)
            && written.marks.difference(Marks::TILE_ATTACHMENT).is_empty()
            && !layout.buffer_reference
            && !env.has(GL_EXT_descriptor_heap)
            && (is_block(env.cx, ty) && env.is_spirv() || is_opaque && env.is_vulkan());
        if !env.settings.bindings.auto_bindings && (is_descriptor || element == Type::AtomicCounter) {
            env.error(span, Code::MissingLayout, "this resource needs `layout(binding = N)`")
                .help("add one, or have bindings assigned with `--auto-map-bindings`");
        }
        return;
    };
    let takes_binding = is_opaque || is_block(env.cx, ty) || matches!(element, Type::Spirv(_));
    restrict(env, span, "binding", true, takes_binding, "a block, a sampler, an image or an atomic counter");
    match element {
        Type::Image(_) if !env.is_vulkan() => {
            let (end, resource) =
                (binding.saturating_add(element_count(env.cx, ty)), Resource::MaxCombinedTextureImageUnits);
            env.check_limit(
                span,
                "the number of texture units that this needs",
                end,
                resource,
                "gl_MaxCombinedTextureImageUnits",
            );
        }
        Type::AtomicCounter => drop(check_counter_binding(env, binding, span)),
        _ => {}
    }
}

pub fn check_counter_binding(env: &mut Env, binding: u32, span: Span) -> bool {
    let what = "the number of counter bindings that this needs";
    env.check_limit(span, what, binding + 1, Resource::MaxAtomicCounterBindings, "gl_MaxAtomicCounterBindings")
}

fn check_format(env: &mut Env, qualifiers: &Qualifiers, image: Option<Image>, span: Span) {
    let image = image
        .filter(|image| image.kind == ImageKind::Storage && !matches!(image.dim, Dim::Subpass | Dim::TileAttachment));
    let access = qualifiers.flags & (Flags::READONLY | Flags::WRITEONLY);
    match (qualifiers.layout().format, image) {
        (Some(format), None) => {
            restrict(env, span, format_name(format), true, env.has(GL_ARB_bindless_texture), "an image")
        }
        (Some(format), Some(image)) => {
            let name = format_name(format);
            if format_scalar(format) != image.sampled && !(image.sampled.is_float() && format_scalar(format).is_float())
            {
                let message = format!("the format `{name}` does not suit `{}`", ast::spell_image(image));
                env.error(span, Code::MisplacedLayout, message)
                    .note("formats that end in `i` are for `iimage`, in `ui` for `uimage`");
            }
            if env.is_es() && access.is_empty() && !matches!(name, "r32f" | "r32i" | "r32ui" | "r64i" | "r64ui") {
                env.error(
                    span,
                    Code::NeedsQualifier,
                    format!("in ESSL, an `{name}` image must be `readonly` or `writeonly`"),
                );
            }
        }
        (None, Some(_)) if !access.contains(Flags::WRITEONLY) && !env.has(GL_ARB_bindless_texture) => {
            let extensions = [GL_EXT_shader_image_load_formatted];
            env.require_by_profile(
                span,
                "a readable image without a format such as `layout(rgba8)`",
                (0, &extensions),
                (0, &[]),
            );
        }
        (None, _) => {}
    }
}

/// The rules for a whole variable or block.
pub fn check_layout_object(
    env: &mut Env,
    modes: &mut StageModes,
    slots: &mut Slots,
    written: &Written,
    ty: TypeId,
    span: Span,
) {
    check_layout_type(env, modes, slots, written, ty, span, false);
    let (qualifiers, layout) = (&written.qualifiers, written.qualifiers.layout());
    let is_placed = |qualifiers: &Qualifiers| {
        qualifiers.layout().location.is_some()
            || qualifiers.builtin.is_some()
            || !qualifiers.layout().decorations.is_empty()
    };
    if matches!(qualifiers.storage, Storage::Input | Storage::Output)
        && env.is_spirv()
        && !env.settings.bindings.auto_locations
    {
        let first = env.cx.types.innermost_struct(ty).and_then(|id| env.cx.types[id].members.first());
        if !is_placed(qualifiers)
            && !written.has(Flags::PER_TASK)
            && !first.is_some_and(|first| is_placed(&first.qualifiers))
        {
            env.error(span, Code::MissingLayout, "in SPIR-V, each input and output needs `layout(location = N)`")
                .help("add one, or have locations assigned with `--auto-map-locations`");
        }
    }
    if matches!(qualifiers.storage, Storage::Uniform | Storage::Buffer)
        && env.is_vulkan()
        && dimensions_of(env.cx, ty).count() > 1
    {
        env.error(span, Code::NotInVulkan, "in Vulkan, an array of resources can have only one dimension")
            .help("declare one dimension, and compute the index: `row * columns + column`");
    }
    if matches!(qualifiers.storage, Storage::Uniform | Storage::Buffer) && !is_block(env.cx, ty) {
        let is_counter = env.cx.types[env.cx.types.innermost(ty)] == Type::AtomicCounter;
        let of_blocks = layout.packing.is_some() || layout.matrix_order.is_some() || layout.align.is_some();
        restrict(env, span, "std140, row_major, align, ...", of_blocks, false, "a block or its members");
        restrict(env, span, "offset", layout.offset.is_some(), is_counter, "a member of a block, or an atomic counter");
        restrict(env, span, "location", layout.location.is_some(), !is_counter, "other uniforms than atomic counters");
    }
}
