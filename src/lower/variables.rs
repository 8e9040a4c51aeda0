//! Global and local variables, and their storage classes.

use spirv::{BuiltIn, Capability, Decoration, StorageClass};

use super::{Form, Lowerer};
use crate::hir::VariableId;
use crate::ir::{InstFlags, Value};
use crate::target::{Extension, SpirvVersion};
use crate::types::{Flags, Storage, Type, TypeId};

impl Lowerer<'_> {
    /// The pointer to a variable, which is declared on first use.
    pub(super) fn variable(&mut self, id: VariableId) -> Value {
        if let Some(known) = self.variables.get(id) {
            return known;
        }
        let (ty, storage) = (self.cx.variables[id].ty, self.cx.variables[id].qualifiers.storage);
        let span = self.ir.span;
        self.locate(self.cx.variables[id].span);
        let pointer = if matches!(storage, Storage::Local | Storage::ParamIn | Storage::ParamOut | Storage::ParamInOut)
        {
            let pointer = self.temporary(ty);
            self.bind_local(id, pointer);
            pointer
        } else {
            let pointer = self.global_variable(id);
            self.variables.insert(id, pointer);
            if self.ir.holds_resource(pointer) {
                self.ir.origins.insert(pointer, id);
            }
            pointer
        };
        self.describe_variable(id, pointer);
        self.ir[pointer].span = std::mem::replace(&mut self.ir.span, span);
        pointer
    }

    pub(super) fn bind_local(&mut self, id: VariableId, pointer: Value) {
        self.body.locals.push(id);
        self.variables.insert(id, pointer);
    }

    /// An unnamed variable of the current function.
    pub(super) fn temporary(&mut self, ty: TypeId) -> Value {
        let lowered = self.ty(ty);
        if self.is_stateful(ty) {
            self.ir.global_variable(StorageClass::Private as u32, lowered, None)
        } else {
            self.ir.local(lowered)
        }
    }

    /// Whether a type holds a ray query or hit object. Those are never copied, and all live in `Private`, so that
    /// one parameter type serves locals and globals.
    pub(super) fn is_stateful(&mut self, ty: TypeId) -> bool {
        let search = || self.cx.types.contains(ty, &|ty| matches!(ty, Type::RayQuery | Type::HitObject { .. }));
        !matches!(self.cx.types[ty], Type::Scalar(_) | Type::Vector(..))
            && *self.stateful_types.entry(ty).or_insert_with(search)
    }

    pub(super) fn variable_form(&self, id: VariableId) -> Form {
        if let Some(form) = super::call::form_among(&self.body.forms, id) {
            return form;
        }
        let variable = &self.cx.variables[id];
        let storage = variable.qualifiers.storage;
        let is_value = matches!(storage, Storage::Local | Storage::Private | Storage::Const)
            || matches!(storage, Storage::ParamIn | Storage::ParamOut | Storage::ParamInOut);
        match self.cx.types.innermost_struct(variable.ty) {
            Some(block) if self.cx.types[block].block.is_some() && !is_value => self.block_form(block, storage),
            _ => Form {
                format: variable.qualifiers.layout().format,
                float_bits: variable.qualifiers.flags.contains(Flags::FLOAT_BITS),
                ..Form::default()
            },
        }
    }

    fn global_variable(&mut self, id: VariableId) -> Value {
        let variable = self.cx.variables[id].clone();
        let (form, storage) = (self.variable_form(id), variable.qualifiers.storage);
        let pointee = self.type_in(variable.ty, form);
        let class = match variable.qualifiers.flags.contains(Flags::TILE_ATTACHMENT) {
            true => StorageClass::TileAttachmentQCOM as u32,
            false => self.storage_class(storage, variable.ty, form),
        };
        let initializer = match variable.initializer {
            _ if variable.qualifiers.flags.contains(Flags::NULL_INITIALIZED) => {
                Some(self.ir.global(spirv::Op::ConstantNull, pointee, &[]))
            }
            Some(default) if class == StorageClass::UniformConstant as u32 => Some(self.constant_operand(default)),
            _ => None,
        };
        let pointer = self.ir.global_variable(class, pointee, initializer);
        let is_constant = match storage {
            Storage::Uniform => class != StorageClass::AtomicCounter as u32,
            Storage::PushConstant | Storage::ShaderRecord => true,
            Storage::Input => !self.is_volatile_builtin(variable.qualifiers.builtin),
            _ => false,
        };
        self.ir[pointer].flags.set(InstFlags::READ_ONLY, is_constant);
        self.ir.needs_legalizing |= storage == Storage::Private && self.ir.has(pointee, InstFlags::RESOURCE);
        if storage == Storage::Shared && form.block.is_some() {
            self.ir.require(Capability::WorkgroupMemoryExplicitLayoutKHR);
            if self.unit.globals.iter().any(|&other| other != id && self.variable_form(other).block == form.block) {
                self.ir.decorate(pointer, Decoration::Aliased, &[]);
            }
        }
        pointer
    }

    /// Whether a built-in input can change while an invocation runs.
    pub(super) fn is_volatile_builtin(&self, builtin: Option<BuiltIn>) -> bool {
        use BuiltIn::*;
        // The entry points of a library share their built-ins and their functions.
        let mut stages = self.unit.entry_points.iter().map(|entry| entry.stage);
        match builtin {
            Some(HelperInvocation) => self.spirv_at_least(SpirvVersion::V1_6),
            Some(RayTmaxKHR) => stages.any(|stage| stage == crate::target::Stage::Intersection),
            Some(SMIDNV | WarpIDNV | SubgroupSize | SubgroupLocalInvocationId)
            | Some(SubgroupEqMask | SubgroupGeMask | SubgroupGtMask | SubgroupLeMask | SubgroupLtMask) => {
                stages.any(|stage| stage.is_ray_tracing() && stage != crate::target::Stage::AnyHit)
            }
            _ => false,
        }
    }

    pub(super) fn block_class(&self, storage: Storage) -> StorageClass {
        let requirements = &self.unit.requirements;
        let has_own_class = self.spirv_at_least(SpirvVersion::V1_3)
            || requirements.storage_buffer_class
            || requirements.variable_pointers
            // Its instructions take no pointer to a buffer of the older kind.
            || self.unit.extensions.contains(Extension::GL_NV_cooperative_vector);
        match storage {
            Storage::Buffer if has_own_class => StorageClass::StorageBuffer,
            Storage::PushConstant => StorageClass::PushConstant,
            Storage::ShaderRecord => StorageClass::ShaderRecordBufferKHR,
            _ => StorageClass::Uniform,
        }
    }

    fn storage_class(&self, storage: Storage, ty: TypeId, form: Form) -> u32 {
        let class = match storage {
            Storage::Spirv(class) => return class,
            Storage::Uniform if form.block.is_none() => self.opaque_class(ty),
            Storage::Uniform | Storage::Buffer | Storage::PushConstant | Storage::ShaderRecord => {
                self.block_class(storage)
            }
            Storage::Input => StorageClass::Input,
            Storage::Output => StorageClass::Output,
            Storage::Shared => StorageClass::Workgroup,
            Storage::TaskPayload => StorageClass::TaskPayloadWorkgroupEXT,
            Storage::RayPayload => StorageClass::RayPayloadKHR,
            Storage::IncomingRayPayload => StorageClass::IncomingRayPayloadKHR,
            Storage::HitAttribute => StorageClass::HitAttributeKHR,
            Storage::CallableData => StorageClass::CallableDataKHR,
            Storage::IncomingCallableData => StorageClass::IncomingCallableDataKHR,
            Storage::HitObjectAttribute { nv: true } => StorageClass::HitObjectAttributeNV,
            Storage::HitObjectAttribute { nv: false } => StorageClass::HitObjectAttributeEXT,
            Storage::TileImage => StorageClass::TileImageEXT,
            _ => StorageClass::Private,
        };
        class as u32
    }

    /// The storage class of a uniform outside any block.
    pub(super) fn opaque_class(&self, ty: TypeId) -> StorageClass {
        match self.cx.types[self.cx.types.innermost(ty)] {
            Type::AtomicCounter => StorageClass::AtomicCounter,
            _ => StorageClass::UniformConstant,
        }
    }

    /// Keeps a declared variable that an application can see.
    pub(super) fn keep_variable(&mut self, id: VariableId) {
        let qualifiers = &self.cx.variables[id].qualifiers;
        let kept = match qualifiers.storage {
            Storage::Const if qualifiers.layout().constant_id.is_some() => self.named_constant(id),
            Storage::Const if self.cx.variables[id].initializer.is_some_and(|value| self.cx.is_specialized(value)) => {
                Some(self.named_constant(id)).filter(|&value| self.ir.is_any_constant(value)).unwrap_or(Value::VOID)
            }
            Storage::Const | Storage::Private | Storage::Local => return,
            _ if qualifiers.layout().heap.is_some() || qualifiers.flags.contains(Flags::SHARES_DESCRIPTOR) => return,
            // An unused built-in would only ask for capabilities, or promise a depth that nothing writes.
            _ if qualifiers.builtin.is_some() && qualifiers.layout().xfb_offset.is_none() => return,
            _ => self.variable(id),
        };
        self.ir.kept.push(kept);
    }
}
