//! Turns qualifiers into decorations.

use spirv::{BuiltIn, Decoration, Op, StorageClass};

use super::Lowerer;
use crate::hir::{ExprKind, ModeFlags, VariableId};
use crate::ir::{self, InstFlags, Operand, Value, string_words};
use crate::target::{Extension, Stage};
use crate::types::{self, DecorationOperands, Flags, Qualifiers, Scalar, Storage, Type};

/// A variable, or a member of a structure.
type Target = (Value, Option<u32>);

const INTERFACE_FLAGS: [(Flags, Decoration); 5] = [
    (Flags::PATCH, Decoration::Patch),
    (Flags::PER_VERTEX, Decoration::PerVertexKHR),
    (Flags::PER_PRIMITIVE, Decoration::PerPrimitiveEXT),
    (Flags::PER_VIEW, Decoration::PerViewNV),
    (Flags::PER_TASK, Decoration::PerTaskNV),
];

const INTERPOLATION_FLAGS: [(Flags, Decoration); 5] = [
    (Flags::FLAT, Decoration::Flat),
    (Flags::NOPERSPECTIVE, Decoration::NoPerspective),
    (Flags::EXPLICIT_INTERPOLATION, Decoration::ExplicitInterpAMD),
    (Flags::CENTROID, Decoration::Centroid),
    (Flags::SAMPLE, Decoration::Sample),
];

impl Lowerer<'_> {
    pub(super) fn describe_variable(&mut self, id: VariableId, pointer: Value) {
        let variable = &self.cx.variables[id];
        let (name, ty, qualifiers) = (variable.name, variable.ty, variable.qualifiers.clone());
        self.ir.names.insert(pointer, name);
        self.ir.qualify(pointer, None, qualifiers.flags);
        let pointee = self.ir.pointee(pointer);
        if qualifiers.precision.is_relaxed() && self.ir.can_relax(pointee) {
            self.ir[pointer].flags |= InstFlags::RELAXED;
        }
        let target = (pointer, None);
        match qualifiers.storage {
            Storage::Input | Storage::Output => {
                self.decorate_stage_interface(target, pointee, &qualifiers, qualifiers.storage);
                self.decorate_feedback(pointer, &qualifiers);
            }
            Storage::Uniform | Storage::Buffer => {
                let is_image = matches!(self.cx.types[self.cx.types.innermost(ty)], Type::Image(_));
                let is_tensor = self.ir.op_of(self.ir.innermost(pointee)) == spirv::Op::TypeTensorARM;
                if qualifiers.storage == Storage::Buffer || is_image || is_tensor {
                    self.decorate_memory(target, qualifiers.flags);
                }
                self.decorate_resource(pointer, &qualifiers);
            }
            Storage::Spirv(_) | Storage::TileImage => self.decorate_resource(pointer, &qualifiers),
            // The first ray-tracing extension names payloads by location; its successor, by variable.
            Storage::RayPayload
            | Storage::IncomingRayPayload
            | Storage::CallableData
            | Storage::IncomingCallableData
                if self.unit.extensions.contains(Extension::GL_NV_ray_tracing) =>
            {
                self.decorate_number(target, Decoration::Location, qualifiers.layout().location);
            }
            _ => {}
        }
        self.decorate_address_holder(pointer, pointee, qualifiers.flags);
        self.decorate_as_spelled(target, &qualifiers.layout().decorations);
    }

    /// SPIR-V wants to be told whether the device addresses in a variable may alias.
    pub(super) fn decorate_address_holder(&mut self, pointer: Value, pointee: Value, flags: Flags) {
        let held = self.ir.innermost(pointee);
        if self.ir.op_of(held) == Op::TypePointer
            && self.ir.literal_at(held, 0) == Some(StorageClass::PhysicalStorageBuffer as u32)
        {
            let restricted = flags.contains(Flags::RESTRICT);
            let decoration = if restricted { Decoration::RestrictPointer } else { Decoration::AliasedPointer };
            self.ir.decorate(pointer, decoration, &[]);
        }
    }

    pub(super) fn decorate_struct_member(
        &mut self,
        structure: Value,
        index: u32,
        ty: Value,
        qualifiers: &Qualifiers,
        block: Option<Storage>,
    ) {
        let target = (structure, Some(index));
        if qualifiers.precision.is_relaxed() && self.ir.can_relax(ty) {
            self.decorate_flag(target, Decoration::RelaxedPrecision);
        }
        match block {
            Some(storage @ (Storage::Input | Storage::Output)) => {
                self.decorate_stage_interface(target, ty, qualifiers, storage)
            }
            Some(Storage::Buffer | Storage::ShaderRecord | Storage::Uniform) => {
                self.decorate_memory(target, qualifiers.flags)
            }
            _ => {}
        }
        self.decorate_as_spelled(target, &qualifiers.layout().decorations);
    }

    fn decorate_stage_interface(&mut self, target: Target, ty: Value, qualifiers: &Qualifiers, storage: Storage) {
        let (layout, mut flags) = (qualifiers.layout(), qualifiers.flags);
        match (self.stage, storage) {
            (Stage::Vertex, Storage::Input) | (Stage::Fragment, Storage::Output) => {
                flags -= Flags::INTERPOLATION | Flags::CENTROID | Flags::SAMPLE;
            }
            (Stage::Fragment, Storage::Input) if !flags.contains(Flags::PER_VERTEX) => {
                let interpolates = |scalar: Scalar| !scalar.is_integer() && scalar != Scalar::F64;
                if !self.ir.scalar_of(ty).is_none_or(interpolates) {
                    flags = (flags - Flags::INTERPOLATION) | Flags::FLAT;
                }
            }
            _ => {}
        }
        if matches!(qualifiers.builtin, Some(BuiltIn::TessLevelInner | BuiltIn::TessLevelOuter)) {
            flags |= Flags::PATCH;
        }
        for (flag, decoration) in INTERPOLATION_FLAGS.into_iter().chain(INTERFACE_FLAGS) {
            if flags.contains(flag) {
                self.decorate_flag(target, decoration);
            }
        }
        if flags.contains(Flags::INVARIANT) {
            self.decorate_flag(target, Decoration::Invariant);
        }
        if self.is_volatile_builtin(qualifiers.builtin) && !self.ir.vulkan_memory_model {
            self.decorate_flag(target, Decoration::Volatile);
        }
        self.decorate_number(target, Decoration::BuiltIn, qualifiers.builtin.map(|builtin| builtin as u32));
        let members_are_placed = self.ir.is_decorated(self.ir.innermost(ty), Decoration::Location);
        let places = [Decoration::BuiltIn as u32, Decoration::Location as u32];
        let is_spelled = layout.decorations.iter().any(|decoration| places.contains(&decoration.number));
        if qualifiers.builtin.is_none() && !members_are_placed && !is_spelled {
            self.decorate_number(target, Decoration::Location, layout.location);
            self.decorate_number(target, Decoration::Component, layout.component);
            self.decorate_number(target, Decoration::Index, layout.index);
        }
        if !self.ir.has(self.ir.innermost(ty), InstFlags::BLOCK) {
            self.decorate_number(target, Decoration::Offset, layout.xfb_offset);
        }
    }

    fn decorate_feedback(&mut self, pointer: Value, qualifiers: &Qualifiers) {
        let (layout, unit) = (qualifiers.layout(), self.unit);
        let Some(entry) = unit.entry_points.first().filter(|_| qualifiers.storage == Storage::Output) else { return };
        let has_stream = |&id: &VariableId| self.cx.variables[id].qualifiers.layout().stream.is_some_and(|s| s > 0);
        if self.stage == Stage::Geometry && unit.globals.iter().any(has_stream) {
            self.decorate_number((pointer, None), Decoration::Stream, layout.stream);
        }
        if let Some(buffer) = layout.xfb_buffer.filter(|_| entry.modes.flags.contains(ModeFlags::TRANSFORM_FEEDBACK)) {
            let stride = entry.modes.xfb_strides.iter().find(|&&(other, _)| other == buffer).map(|&(_, stride)| stride);
            self.decorate_number((pointer, None), Decoration::XfbBuffer, Some(buffer));
            self.decorate_number((pointer, None), Decoration::XfbStride, stride.or(layout.xfb_stride));
        }
    }

    fn decorate_resource(&mut self, pointer: Value, qualifiers: &Qualifiers) {
        let (layout, target) = (qualifiers.layout(), (pointer, None));
        self.decorate_number(target, Decoration::DescriptorSet, layout.set);
        self.decorate_number(target, Decoration::Binding, layout.binding);
        self.decorate_number(target, Decoration::InputAttachmentIndex, layout.input_attachment_index);
        if !self.settings.client.is_vulkan() || qualifiers.storage != Storage::Uniform {
            self.decorate_number(target, Decoration::Location, layout.location);
        }
        if self.ir.storage_class(pointer) == Some(StorageClass::AtomicCounter) {
            self.decorate_number(target, Decoration::Offset, layout.offset);
        }
    }

    /// The passes derive `Coherent` and `Volatile`, since a resource may get them from another name for it.
    fn decorate_memory(&mut self, target: Target, flags: Flags) {
        let decorations = [
            (flags.contains(Flags::RESTRICT), Decoration::Restrict),
            (flags.contains(Flags::READONLY), Decoration::NonWritable),
            (flags.contains(Flags::WRITEONLY), Decoration::NonReadable),
        ];
        for (_, decoration) in decorations.into_iter().filter(|&(applies, _)| applies) {
            self.decorate_flag(target, decoration);
        }
    }

    fn decorate_as_spelled(&mut self, (target, member): Target, decorations: &[types::Decoration]) {
        for decoration in decorations {
            let operands = match &decoration.operands {
                DecorationOperands::Literals(literals) => literals.iter().map(|&literal| literal.into()).collect(),
                DecorationOperands::Ids(exprs) => exprs.iter().map(|&expr| self.named_id(expr).into()).collect(),
                DecorationOperands::Strings(names) => {
                    names.iter().flat_map(|&name| string_words(&self.cx.names[name])).map(Operand::Literal).collect()
                }
            };
            let strings = matches!(decoration.operands, DecorationOperands::Strings(_));
            self.ir.add_decoration(target, ir::Decoration { member, number: decoration.number, operands, strings });
        }
    }

    fn named_id(&mut self, expr: crate::hir::ExprId) -> Value {
        match self.cx.exprs[expr].kind {
            ExprKind::Variable(id) if self.cx.variables[id].qualifiers.storage != Storage::Const => self.variable(id),
            _ => self.constant_operand(expr),
        }
    }

    fn decorate_flag(&mut self, (target, member): Target, decoration: Decoration) {
        self.ir.decorate_member(target, member, decoration, &[]);
    }

    fn decorate_number(&mut self, (target, member): Target, decoration: Decoration, number: Option<u32>) {
        if let Some(number) = number {
            self.ir.decorate_member(target, member, decoration, &[number]);
        }
    }
}
