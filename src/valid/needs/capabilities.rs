//! The capabilities that follow from an instruction's operands and types, which the grammar cannot give.

use spirv::{BuiltIn, Capability, Decoration, Field, GroupOperation, Kind, Op, RayFlags, Scope, StorageClass};

use super::Needs;
use crate::ir::{InstFlags, Module, Value};
use crate::source::Span;
use crate::spv::opcodes::{self, Traits};
use crate::target::SpirvVersion;
use crate::types::Scalar;
use crate::valid::scopes;
use crate::valid::stages::Stages;

/// Takes what an instruction's operands and types need.
pub type Need<'a> = fn(&mut Needs<'a>, Value);

impl<'a> Needs<'a> {
    /// Takes what the grammar asks for an opcode, and gives the rest of what each instruction with it may need.
    pub fn opcode(&mut self, op: Op, span: Span) -> Option<Need<'a>> {
        let (entry, traits) = (op.entry(), opcodes::row(op).traits);
        self.span = span;
        self.has_transpose_nv |= op == Op::CooperativeMatrixTransposeNV;
        self.capability_among(entry.capabilities());
        // A capability names the version better than each of its instructions does.
        if entry.capabilities().is_empty() || entry.extensions().next().is_some() {
            self.availability(entry, || format!("`Op{op:?}`"));
        }
        Some(match op {
            Op::TypeInt | Op::TypeFloat => Self::scalar,
            Op::TypeVector => |needs, ty| {
                needs.require_if(!matches!(needs.env.part_count(ty), Some(2..=4)), Capability::LongVectorEXT)
            },
            Op::TypeImage => Self::image_type,
            Op::TypePointer | Op::TypeUntypedPointerKHR | Op::TypeBufferEXT => Self::pointer_type,
            Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV => Self::cooperative_type,
            Op::Variable => Self::variable,
            Op::AccessChain => Self::descriptor_index,
            Op::Load | Op::Store => Self::memory_access,
            Op::ExtInstImport => Self::instruction_set,
            Op::ExtInst => |needs, inst| {
                let interpolates = needs.env.glsl_op(inst).is_some_and(Module::is_interpolation);
                needs.require_if(interpolates, Capability::InterpolationFunction);
            },
            Op::SpecConstantOp => |needs, inst| {
                if needs.env.literal_at(inst, 0) == Some(Op::UConvert as u32) {
                    needs.version(
                        SpirvVersion::V1_4,
                        "an unsigned conversion of a specialization constant",
                        needs.span,
                    );
                }
            },
            Op::Dot => |needs, inst| {
                let scalar = needs.env.scalar_of(needs.env.type_of(inst));
                needs.require_if(scalar == Some(Scalar::BFloat16), Capability::BFloat16DotProductKHR);
            },
            Op::TraceRayKHR | Op::RayQueryInitializeKHR => Self::ray_flags,
            _ if traits.contains(Traits::TEXELS) => Self::image_access,
            _ if traits.contains(Traits::ATOMIC) => Self::atomic,
            _ if traits.contains(Traits::REDUCTION) => Self::reduction,
            _ if traits.contains(Traits::INTEGER_DOT) => Self::integer_dot,
            _ if traits.contains(Traits::SCOPED) => Self::memory_scope,
            _ => return None,
        })
    }

    /// `need` is what [`Self::opcode`] gave.
    #[inline]
    pub fn instruction(&mut self, value: Value, need: Option<Need<'a>>, span: Span) {
        self.span = span;
        if !self.small_declared.is_empty() {
            self.small_scalars(value);
        }
        self.require_if(self.env.has(value, InstFlags::NONUNIFORM), Capability::ShaderNonUniform);
        need.into_iter().for_each(|need| need(self, value));
    }

    /// Small scalars can be loaded, stored and converted with only a storage capability; all else takes this.
    pub fn compute_with(&mut self, small: InstFlags) {
        self.require_if(small.contains(InstFlags::HOLDS_INT8), Capability::Int8);
        self.require_if(small.contains(InstFlags::HOLDS_INT16), Capability::Int16);
        self.require_if(small.contains(InstFlags::HOLDS_FLOAT16), Capability::Float16);
    }

    fn small_scalars(&mut self, value: Value) {
        let module = self.env.module;
        let types = || module[value].ty.into_iter().chain(module.id_operands(value).filter_map(|id| module[id].ty));
        let is_aggregate =
            |ty| matches!(module.op_of(ty), Op::TypeStruct | Op::TypeArray | Op::TypeCooperativeMatrixKHR);
        if !opcodes::has(module.op_of(value), Traits::MOVES) || types().any(is_aggregate) {
            self.compute_with(types().fold(InstFlags::empty(), |flags, ty| flags | module[ty].flags));
        }
        // spirv-val holds a cast of a pointer to the rule for what it points to.
        if module.op_of(value) == Op::Bitcast {
            let pointee = |ty| (module.op_of(ty) == Op::TypePointer).then(|| module.id_operands(ty).last()).flatten();
            self.compute_with(
                types().filter_map(pointee).fold(InstFlags::empty(), |flags, ty| flags | module[ty].flags),
            );
        }
    }

    fn scalar(&mut self, ty: Value) {
        self.small_declared |= self.env[ty].flags & InstFlags::HOLDS_SMALL;
        match (self.env.scalar_of(ty), self.env.op_of(ty), self.env.literal_at(ty, 1)) {
            (Some(Scalar::I64 | Scalar::U64), ..) => self.require(Capability::Int64),
            (Some(Scalar::F64), ..) => self.require(Capability::Float64),
            (_, Op::TypeFloat, Some(encoding)) => self.enumerant(Kind::FPEncoding, encoding, self.span),
            _ => {}
        }
    }

    fn cooperative_type(&mut self, ty: Value) {
        match self.env.scalar_of(ty) {
            Some(Scalar::BFloat16) => self.require(Capability::BFloat16CooperativeMatrixKHR),
            Some(Scalar::FloatE4M3 | Scalar::FloatE5M2) => self.require(Capability::Float8CooperativeMatrixEXT),
            _ => {}
        }
    }

    fn pointer_type(&mut self, ty: Value) {
        let Some(class) = self.env.literal_at(ty, 0) else { return };
        match StorageClass::from_u32(class) {
            // The grammar also offers `SPV_KHR_variable_pointers`, which asks more of a device.
            Some(StorageClass::StorageBuffer) => return self.extension("SPV_KHR_storage_buffer_storage_class"),
            Some(class @ StorageClass::PhysicalStorageBuffer) => {
                self.storage(class, self.env.id_at(ty, 1).unwrap_or(Value::VOID))
            }
            _ => {}
        }
        self.enumerant(Kind::StorageClass, class, self.span);
    }

    fn variable(&mut self, variable: Value) {
        let (pointee, class) = (self.env.pointee(variable), self.env.storage_class(variable));
        self.require_if(self.env.op_of(pointee) == Op::TypeRuntimeArray, Capability::RuntimeDescriptorArray);
        class.into_iter().for_each(|class| self.storage(class, pointee));
    }

    /// What it takes to keep small scalars in a storage class.
    fn storage(&mut self, class: StorageClass, pointee: Value) {
        use Capability::*;
        let module = self.env.module;
        let small = module[pointee].flags & InstFlags::HOLDS_SMALL;
        if small.is_empty() {
            return;
        }
        let block = module.innermost(pointee);
        let (bytes, halves) = match class {
            StorageClass::Uniform if module.is_decorated(block, Decoration::BufferBlock) => {
                (UniformAndStorageBuffer8BitAccess, StorageBuffer16BitAccess)
            }
            StorageClass::Uniform => (UniformAndStorageBuffer8BitAccess, UniformAndStorageBuffer16BitAccess),
            StorageClass::StorageBuffer | StorageClass::PhysicalStorageBuffer => {
                (StorageBuffer8BitAccess, StorageBuffer16BitAccess)
            }
            StorageClass::PushConstant => (StoragePushConstant8, StoragePushConstant16),
            StorageClass::Input | StorageClass::Output => (Int8, StorageInputOutput16),
            StorageClass::Workgroup if module.has(block, InstFlags::BLOCK) => {
                self.compute_with(small);
                (WorkgroupMemoryExplicitLayout8BitAccessKHR, WorkgroupMemoryExplicitLayout16BitAccessKHR)
            }
            _ => return self.compute_with(small),
        };
        self.small_stored |= small;
        self.require_if(small.contains(InstFlags::HOLDS_INT8), bytes);
        self.require_if(small.intersects(InstFlags::HOLDS_INT16 | InstFlags::HOLDS_FLOAT16), halves);
    }

    fn instruction_set(&mut self, set: Value) {
        let name = self.env.text_of(set);
        if name.starts_with("NonSemantic.") {
            self.extension("SPV_KHR_non_semantic_info");
        } else if name.starts_with("SPV_") {
            self.extension(&name);
        }
    }

    fn memory_access(&mut self, inst: Value) {
        let mask = self.env.operands(inst).iter().find_map(|operand| operand.literal());
        mask.into_iter().for_each(|mask| self.mask(Kind::MemoryAccess, mask, self.span));
    }

    fn ray_flags(&mut self, inst: Value) {
        let flags = self.env.field(inst, Field::RayFlags).and_then(|flags| self.env.constant_u32(flags));
        let flags = RayFlags::from_bits_retain(flags.unwrap_or(0));
        let skips = flags.intersects(RayFlags::SKIP_TRIANGLES_KHR | RayFlags::SKIP_AAB_BS_KHR);
        self.require_if(skips, Capability::RayTraversalPrimitiveCullingKHR);
        self.require_if(
            flags.contains(RayFlags::FORCE_OPACITY_MICROMAP2_STATE_EXT),
            Capability::RayTracingOpacityMicromapEXT,
        );
    }

    fn memory_scope(&mut self, inst: Value) {
        let scope = scopes::scope(self.env.module, inst, Field::Memory);
        self.require_if(
            self.env.vulkan_memory_model && scope == Some(Scope::Device),
            Capability::VulkanMemoryModelDeviceScope,
        );
        if scope == Some(Scope::Subgroup) && self.env.is_vulkan() && self.env.is_before(SpirvVersion::V1_3) {
            // "SubgroupVoteKHR-07951": Vulkan 1.0 has subgroups only by an extension.
            self.capability_among(&[Capability::SubgroupVoteKHR, Capability::SubgroupBallotKHR]);
        }
    }

    fn atomic(&mut self, inst: Value) {
        use Capability::*;
        self.memory_scope(inst);
        let (module, op) = (self.env.module, self.env.op_of(inst));
        let Some(ty) = module[inst].ty.or_else(|| module[module.field(inst, Field::Value)?].ty) else { return };
        let by_op = |add, min_max| if op == Op::AtomicFAddEXT { add } else { min_max };
        let computes = matches!(op, Op::AtomicFAddEXT | Op::AtomicFMinEXT | Op::AtomicFMaxEXT);
        let capability = match module.scalar_of(ty) {
            _ if module.op_of(ty) == Op::TypeVector => AtomicFloat16VectorNV,
            Some(Scalar::I64 | Scalar::U64) => Int64Atomics,
            Some(Scalar::F16) if computes => by_op(AtomicFloat16AddEXT, AtomicFloat16MinMaxEXT),
            Some(Scalar::F32) if computes => by_op(AtomicFloat32AddEXT, AtomicFloat32MinMaxEXT),
            Some(Scalar::F64) if computes => by_op(AtomicFloat64AddEXT, AtomicFloat64MinMaxEXT),
            _ => return,
        };
        self.require(capability);
    }

    fn reduction(&mut self, inst: Value) {
        use GroupOperation::*;
        self.require(match self.env.literal_at(inst, 1).and_then(GroupOperation::from_u32) {
            Some(Reduce | InclusiveScan | ExclusiveScan) | None => Capability::GroupNonUniformArithmetic,
            Some(ClusteredReduce) => Capability::GroupNonUniformClustered,
            Some(_) => Capability::GroupNonUniformPartitionedEXT,
        });
    }

    fn integer_dot(&mut self, inst: Value) {
        let (module, ty) = (self.env.module, self.env.operand_type(inst, 0));
        self.require(match (module.part_count(ty), module.scalar_of(ty).map(Scalar::bits)) {
            _ if module.op_of(ty) == Op::TypeInt => Capability::DotProductInput4x8BitPacked,
            (Some(4), Some(8)) => Capability::DotProductInput4x8Bit,
            _ => Capability::DotProductInputAll,
        });
    }

    pub fn decorations(&mut self, target: Value, span: Span) {
        self.span = span;
        for decoration in self.env.module.decorations_of(target) {
            if decoration.strings {
                self.extension("SPV_GOOGLE_decorate_string");
            } else if self.env.is_before(SpirvVersion::V1_2) && decoration.operands.iter().any(|it| it.id().is_some()) {
                self.extension("SPV_GOOGLE_hlsl_functionality1");
            }
            match (Decoration::from_u32(decoration.number), decoration.operands.first().and_then(|it| it.literal())) {
                (Some(Decoration::BuiltIn), Some(builtin)) => self.builtin(builtin),
                _ => self.enumerant(Kind::Decoration, decoration.number, span),
            }
        }
    }

    fn builtin(&mut self, number: u32) {
        let before_geometry = self.stages.intersects(Stages::VERTEX | Stages::TESSELLATION);
        let is_core = !self.env.is_before(SpirvVersion::V1_5);
        let capability = match BuiltIn::from_u32(number) {
            // Lowering asks for these where code touches them.
            Some(BuiltIn::Position | BuiltIn::PointSize | BuiltIn::ClipDistance | BuiltIn::CullDistance) => return,
            Some(BuiltIn::Layer | BuiltIn::ViewportIndex) if before_geometry && !is_core => {
                Capability::ShaderViewportIndexLayerEXT
            }
            Some(BuiltIn::Layer) if before_geometry => Capability::ShaderLayer,
            Some(BuiltIn::ViewportIndex) if before_geometry => Capability::ShaderViewportIndex,
            Some(BuiltIn::ViewportIndex) if self.stages.intersects(Stages::GEOMETRY | Stages::FRAGMENT) => {
                Capability::MultiViewport
            }
            _ => return self.enumerant(Kind::BuiltIn, number, self.span),
        };
        self.require(capability);
    }
}
