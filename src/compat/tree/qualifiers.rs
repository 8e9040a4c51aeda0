//! The qualifiers that the text shows with the type of a node.

use std::fmt::Write;

use super::Printer;
use crate::base::Name;
use crate::builtins;
use crate::hir::{ExprFlags, ExprId, ExprKind, VariableId};
use crate::target::{Extension, Stage};
use crate::types::layout::Rules;
use crate::types::{Flags, ImageKind, Layout, MatrixOrder, Packing, Precision, Qualifiers, Storage, StructId, Type};

/// An element has its array's look, and a member adds to its structure's.
#[derive(Clone)]
pub(super) struct Look {
    layout: Layout,
    flags: Flags,
    specialized: bool,
    storage: Storage,
    storage_word: &'static str,
    pub precision: Precision,
    pub builtin: Option<&'static str>,
}

/// What a member takes from the block or structure that it is selected from.
const INHERITED: Flags =
    Flags::READONLY.union(Flags::WRITEONLY).union(Flags::COHERENT).union(Flags::VOLATILE).union(Flags::RESTRICT);

const FLAG_WORDS: [(Flags, &str); 25] = [
    (Flags::INVARIANT, "invariant"),
    (Flags::PRECISE, "noContraction"),
    (Flags::CENTROID, "centroid"),
    (Flags::SMOOTH, "smooth"),
    (Flags::FLAT, "flat"),
    (Flags::NOPERSPECTIVE, "noperspective"),
    (Flags::EXPLICIT_INTERPOLATION, "__explicitInterpAMD"),
    (Flags::PER_VERTEX, "pervertexEXT"),
    (Flags::PER_PRIMITIVE, "perprimitiveNV"),
    (Flags::PER_VIEW, "perviewNV"),
    (Flags::PER_TASK, "taskNV"),
    (Flags::PATCH, "patch"),
    (Flags::SAMPLE, "sample"),
    (Flags::COHERENT, "coherent"),
    (Flags::DEVICE_COHERENT, "devicecoherent"),
    (Flags::QUEUE_FAMILY_COHERENT, "queuefamilycoherent"),
    (Flags::WORKGROUP_COHERENT, "workgroupcoherent"),
    (Flags::SUBGROUP_COHERENT, "subgroupcoherent"),
    (Flags::SHADER_CALL_COHERENT, "shadercallcoherent"),
    (Flags::NONPRIVATE, "nonprivate"),
    (Flags::VOLATILE, "volatile"),
    (Flags::NONTEMPORAL, "nontemporal"),
    (Flags::RESTRICT, "restrict"),
    (Flags::READONLY, "readonly"),
    (Flags::WRITEONLY, "writeonly"),
];

impl Look {
    pub fn plain(storage_word: &'static str, precision: Precision) -> Self {
        let (layout, flags, storage) = (Layout::NONE, Flags::empty(), Storage::Local);
        Self { layout, flags, specialized: false, storage, storage_word, precision, builtin: None }
    }

    pub fn precise_if(mut self, precise: bool) -> Self {
        self.flags.set(Flags::PRECISE, precise || self.flags.contains(Flags::PRECISE));
        self
    }

    /// Everything before the type's dimensions. `bindless` is a further word for the layout.
    pub fn write(&self, bindless: &str, text: &mut String) {
        let layout = self.layout_text();
        if !layout.is_empty() {
            let _ = write!(text, "layout({layout}{bindless})");
        }
        let flags = FLAG_WORDS.iter().map(|&(flag, word)| (self.flags.contains(flag), word));
        let last = [
            (self.specialized, "specialization-constant"),
            (self.flags.contains(Flags::NONUNIFORM), "nonuniform"),
            (self.flags.contains(Flags::NULL_INITIALIZED), "null-init"),
            (self.flags.contains(Flags::BY_REFERENCE), "spirv_by_reference"),
            (self.flags.contains(Flags::LITERAL), "spirv_literal"),
            (true, self.storage_word),
        ];
        for (_, word) in flags.chain(last).filter(|&(present, _)| present) {
            let _ = write!(text, " {word}");
        }
    }

    fn layout_text(&self) -> String {
        let layout = &self.layout;
        let number = |name: &str, value: Option<u32>| value.map(|value| format!(" {name}={value}"));
        let word = |word: Option<&str>| word.map(|word| format!(" {word}"));
        let mut parts = vec![
            number("location", layout.location),
            number("component", layout.component),
            number("index", layout.index),
            number("set", layout.set),
            number("binding", layout.binding),
            number("stream", layout.stream),
            word(
                layout
                    .matrix_order
                    .map(|order| if order == MatrixOrder::RowMajor { "row_major" } else { "column_major" }),
            ),
            word(layout.packing.map(packing_name)),
            number("offset", layout.offset),
            number("align", layout.align),
            layout.format.map(|format| format!(" {}", format_name(format))),
            number("xfb_buffer", layout.xfb_buffer.filter(|_| layout.xfb_offset.is_some())),
            number("xfb_offset", layout.xfb_offset),
            number("xfb_stride", layout.xfb_stride),
        ];
        if parts.iter().any(Option::is_some) {
            parts.push(number("input_attachment_index", layout.input_attachment_index));
        }
        parts.push(word((self.storage == Storage::PushConstant).then_some("push_constant")));
        parts.push(word((self.storage == Storage::ShaderRecord).then_some("shaderRecordNV")));
        parts.into_iter().flatten().collect()
    }
}

impl Printer<'_> {
    fn declared_look(&self, name: Name, qualifiers: &Qualifiers) -> Look {
        let (storage, flags) = (qualifiers.storage, qualifiers.flags);
        let mut layout = qualifiers.layout().clone();
        let has_streams = self.stage == Stage::Geometry && storage == Storage::Output;
        layout.stream = has_streams.then(|| layout.stream.unwrap_or(0));
        let name = &self.cx.names[name];
        let builtin = name
            .starts_with("gl_")
            .then(|| builtins::variable_text(name, self.stage, self.unit.version, storage))
            .flatten();
        Look {
            layout,
            flags,
            specialized: false,
            storage,
            storage_word: builtin.as_ref().and_then(|it| it.storage).unwrap_or_else(|| storage_word(storage, flags)),
            precision: qualifiers.precision,
            builtin: builtin.map(|builtin| builtin.builtin).filter(|word| !word.is_empty()),
        }
    }

    pub(super) fn look_of_variable(&self, id: VariableId) -> Look {
        let (cx, variable) = (self.cx, &self.cx.variables[id]);
        let mut look = self.declared_look(variable.name, &variable.qualifiers);
        let is_qualified = look.layout != Layout::NONE || !look.flags.is_empty();
        match look.storage_word {
            "global" if is_qualified => look.storage_word = "temp",
            "temp" if &cx.names[variable.name] == "tempReturn" => look.storage_word = "global",
            _ => {}
        }
        look.specialized = look.storage == Storage::Const
            && (look.layout.constant_id.is_some()
                || variable.initializer.is_some_and(|value| cx.is_specialized(value)));
        let is_block = cx.types.innermost_struct(variable.ty).is_some_and(|id| cx.types[id].block.is_some());
        let is_interpolated =
            matches!((self.stage, look.storage_word), (Stage::Vertex, "out") | (Stage::Fragment, "in"));
        if is_interpolated
            && matches!(look.storage, Storage::Input | Storage::Output)
            && !is_block
            && !cx.names[variable.name].starts_with("gl_")
        {
            look.flags.set(Flags::SMOOTH, !look.flags.intersects(Flags::INTERPOLATION.difference(Flags::SMOOTH)));
        }
        look
    }

    /// The look of a member in the description of a structure or block that has the look `outer`.
    pub(super) fn look_of_member(&self, id: StructId, index: usize, outer: &Look) -> Look {
        let (types, member) = (&self.cx.types, &self.cx.types[id].members[index]);
        let mut look = self.declared_look(member.name, &member.qualifiers);
        let Some(block) = &types[id].block else {
            if !matches!(types[member.ty], Type::Scalar(_) | Type::Vector(..)) {
                look.layout.packing = outer.layout.packing.filter(|&packing| has_offsets(packing));
            }
            if matches!(types[types.innermost(member.ty)], Type::Matrix { .. } | Type::Struct(_)) {
                look.layout.matrix_order = outer.layout.matrix_order;
            }
            return look;
        };
        look.storage = Storage::Local;
        if block.layout().packing.is_some_and(has_offsets) && !block.layout().buffer_reference {
            let offsets = self.layouts.borrow_mut().of_struct(types, id, Rules::of_block(block));
            look.layout.offset = offsets.offsets.get(index).map(|&offset| offset as u32);
        }
        look
    }

    pub(super) fn look_of(&self, id: ExprId) -> Look {
        let (cx, expr) = (self.cx, &self.cx.exprs[id]);
        let mut look = match expr.kind {
            ExprKind::Variable(variable) => self.look_of_variable(variable),
            ExprKind::Index { base, .. } => Look { storage_word: "temp", ..self.look_of(base) },
            ExprKind::Member { base, index } => match cx.type_of(base) {
                Type::Struct(structure) => {
                    let outer = self.look_of(base);
                    let mut look = self.look_of_member(structure, index as usize, &outer);
                    look.flags |= outer.flags & (INHERITED | Flags::PRECISE);
                    look
                }
                _ => Look::plain("temp", expr.precision),
            },
            ExprKind::Swizzle { base, .. } => {
                Look { flags: self.look_of(base).flags & Flags::PRECISE, ..Look::plain("temp", expr.precision) }
            }
            ExprKind::Call { .. } | ExprKind::Builtin { .. } => Look::plain("global", expr.precision),
            // A call with the conversions of its results has the call's place; a comma has its own.
            ExprKind::Sequence(steps)
                if cx.expr_lists[steps].first().is_some_and(|&it| cx.exprs[it].span.start == expr.span.start) =>
            {
                Look::plain("global", expr.precision)
            }
            _ => Look::plain("temp", expr.precision),
        };
        look.precision = expr.precision;
        look.flags.set(Flags::NONUNIFORM, expr.flags.contains(ExprFlags::NONUNIFORM));
        look.specialized = cx.is_specialized(id);
        if look.specialized {
            look.storage_word = "const";
        }
        look
    }

    /// The layout's word for a texture or image that is a bindless handle.
    pub(super) fn bindless_word(&self, ty: Type, look: &Look) -> &'static str {
        let is_handle =
            look.storage != Storage::Uniform && self.unit.extensions.contains(Extension::GL_ARB_bindless_texture);
        match ty {
            Type::Image(image) if is_handle && image.kind == ImageKind::Storage => " layoutBindlessImage",
            Type::Image(_) if is_handle => " layoutBindlessSampler",
            _ => "",
        }
    }
}

fn has_offsets(packing: Packing) -> bool {
    !matches!(packing, Packing::Shared | Packing::Packed)
}

fn storage_word(storage: Storage, flags: Flags) -> &'static str {
    match storage {
        Storage::Local | Storage::Private | Storage::ParamIn if flags.contains(Flags::CONST) => "const (read only)",
        Storage::Local => "temp",
        Storage::Private => "global",
        Storage::Const => "const",
        Storage::ParamIn | Storage::Input => "in",
        Storage::ParamOut | Storage::Output => "out",
        Storage::ParamInOut => "inout",
        Storage::Uniform | Storage::PushConstant => "uniform",
        Storage::Buffer | Storage::ShaderRecord => "buffer",
        Storage::Shared => "shared",
        Storage::TaskPayload => "taskPayloadSharedEXT",
        Storage::RayPayload => "rayPayloadNV",
        Storage::IncomingRayPayload => "rayPayloadInNV",
        Storage::HitAttribute => "hitAttributeNV",
        Storage::CallableData => "callableDataNV",
        Storage::IncomingCallableData => "callableDataInNV",
        Storage::HitObjectAttribute { nv: true } => "hitObjectAttributeNV",
        Storage::HitObjectAttribute { nv: false } => "hitObjectAttributeEXT",
        Storage::TileImage => "tileImageEXT",
        Storage::Spirv(_) => "spirv_storage_class",
    }
}

fn packing_name(packing: Packing) -> &'static str {
    match packing {
        Packing::Shared => "shared",
        Packing::Packed => "packed",
        Packing::Std140 | Packing::RelaxedStd140 | Packing::DirectXConstant => "std140",
        Packing::Std430 | Packing::RelaxedStd430 => "std430",
        Packing::Scalar | Packing::DirectXStructured => "scalar",
    }
}

/// GLSL spells SPIR-V's `Rgba8Snorm` as `rgba8_snorm`.
fn format_name(format: spirv::ImageFormat) -> String {
    match format {
        spirv::ImageFormat::R11fG11fB10f => "r11f_g11f_b10f".into(),
        _ => format!("{format:?}").to_lowercase().replace("snorm", "_snorm").replace("10a2", "10_a2"),
    }
}
