//! Collects the capabilities that the written instructions, types and decorations need.

use rspirv::dr::Operand as GrammarOperand;
use rspirv::grammar::INSTRUCTION_TABLE;
use spirv::{BuiltIn, Capability, Decoration, Dim, ExecutionModel, Op, StorageClass};

use super::Emitter;
use crate::base::{HashSet, IndexMap, IndexSet};
use crate::diag::Code;
use crate::ir::{self, InstFlags, Module, Value};
use crate::source::Span;
use crate::target::SpirvVersion;
use crate::types::Scalar;

/// Newer than the `spirv` crate.
const MICROSCALING_CAPABILITIES: [(Scalar, u32); 5] = [
    (Scalar::FloatE2M3, 4228),
    (Scalar::FloatE3M2, 4228),
    (Scalar::FloatE2M1, 4229),
    (Scalar::FloatUE8M0, 4230),
    (Scalar::FloatMxInt8, 4231),
];

#[derive(Default)]
pub(super) struct Needs {
    /// Each with the first place that needs it.
    pub capabilities: IndexMap<u32, Span>,
    pub extensions: IndexSet<String>,
    /// Lists of which any one will do. They are chosen last, so that one already declared serves.
    pub capability_choices: IndexSet<Vec<Capability>>,
    pub extension_choices: IndexSet<Vec<&'static str>>,
    pub models: Vec<ExecutionModel>,
    pub reported: HashSet<String>,
    /// The small scalars that are declared, and those that a storage capability covers.
    pub small_declared: InstFlags,
    pub small_stored: InstFlags,
    looked_up: HashSet<u32>,
    span: Span,
}

impl Needs {
    pub fn new(module: &Module) -> Self {
        let mut needs = Self { extensions: module.extensions.clone(), ..Self::default() };
        needs.require(Capability::Shader);
        needs.capabilities.extend(module.capabilities.iter().map(|&capability| (capability, Span::NONE)));
        if module.vulkan_memory_model {
            needs.require(Capability::VulkanMemoryModel);
        }
        needs
    }

    pub fn require(&mut self, capability: Capability) {
        self.capabilities.entry(capability as u32).or_insert(self.span);
    }

    pub fn extension(&mut self, name: &str) {
        if !self.extensions.contains(name) {
            self.extensions.insert(name.to_owned());
        }
    }

    /// What the grammar asks for an enumerant.
    pub fn operand(&mut self, operand: GrammarOperand) {
        self.any_of(&operand.required_capabilities(), &operand.required_extensions());
    }

    fn any_of(&mut self, capabilities: &[Capability], extensions: &[&'static str]) {
        match capabilities {
            _ if capabilities.iter().any(|&given| matches!(given, Capability::Shader | Capability::Matrix)) => {}
            [] => {}
            &[only] => self.require(only),
            _ => _ = self.capability_choices.insert(capabilities.to_vec()),
        }
        // The subgroup masks need their extension only with its own capability, which then brings it along.
        if !extensions.is_empty() && !capabilities.contains(&Capability::GroupNonUniformBallot) {
            self.extension_choices.insert(extensions.to_vec());
        }
    }

    fn opcode(&mut self, number: u32) {
        if self.looked_up.insert(number)
            && let Some(grammar) = INSTRUCTION_TABLE.lookup_opcode(number)
        {
            self.any_of(grammar.capabilities, grammar.extensions);
        }
    }

    /// For an instruction that needs a capability.
    pub fn has_seen(&self, op: Op) -> bool {
        self.looked_up.contains(&(op as u32))
    }

    /// Small scalars can be loaded, stored and converted with only a storage capability; all else takes this.
    pub fn compute_with(&mut self, small: InstFlags) {
        let table = [
            (InstFlags::HOLDS_INT8, Capability::Int8),
            (InstFlags::HOLDS_INT16, Capability::Int16),
            (InstFlags::HOLDS_FLOAT16, Capability::Float16),
        ];
        table.into_iter().filter(|row| small.contains(row.0)).for_each(|row| self.require(row.1));
    }
}

impl Emitter<'_> {
    pub(super) fn instruction_needs(&mut self, value: Value) {
        let inst = self.module[value];
        let between = |first: Op, last: Op| (first as u32..=last as u32).contains(&inst.opcode.number());
        self.needs.span = self.span;
        if !self.needs.small_declared.is_empty() {
            self.small_scalar_needs(value);
        }
        if inst.flags.contains(InstFlags::NONUNIFORM) {
            self.needs.require(Capability::ShaderNonUniform);
        }
        match inst.op() {
            Op::TypeInt | Op::TypeFloat => self.scalar_needs(value),
            Op::TypeVector if !matches!(self.module.part_count(value), Some(2..=4)) => {
                self.needs.require(Capability::LongVectorEXT)
            }
            Op::TypeImage => self.image_type_needs(value),
            Op::TypePointer | Op::TypeUntypedPointerKHR | Op::TypeBufferEXT => self.pointer_type_needs(value),
            Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV => self.cooperative_type_needs(value),
            Op::Variable => self.variable_needs(value),
            Op::ImageTexelPointer => self.require_atomic_format(value),
            Op::AccessChain => self.descriptor_index_needs(value),
            Op::ExtInstImport => self.instruction_set_needs(value),
            Op::ExtInst if self.module.glsl_op(value).is_some_and(Module::is_interpolation) => {
                self.needs.require(Capability::InterpolationFunction);
            }
            Op::Dot if self.module.scalar_of(self.module.type_of(value)) == Some(Scalar::BFloat16) => {
                self.needs.require(Capability::BFloat16DotProductKHR);
            }
            Op::TraceRayKHR => self.ray_flag_needs(value, 1),
            Op::RayQueryInitializeKHR => self.ray_flag_needs(value, 2),
            Op::ControlBarrier => self.scope_needs(value, 1),
            Op::MemoryBarrier => self.scope_needs(value, 0),
            Op::AtomicFAddEXT | Op::AtomicFMinEXT | Op::AtomicFMaxEXT => return self.atomic_needs(value),
            _ if between(Op::AtomicLoad, Op::AtomicXor) => self.atomic_needs(value),
            _ if between(Op::GroupNonUniformIAdd, Op::GroupNonUniformLogicalXor) => return self.reduction_needs(value),
            _ if between(Op::SDot, Op::SUDotAccSat) => self.integer_dot_needs(value),
            _ => self.image_access_needs(value),
        }
        self.needs.opcode(inst.opcode.number());
    }

    pub(super) fn operand_type(&self, value: Value, index: usize) -> Value {
        self.module.id_at(value, index).map_or(Value::VOID, |operand| self.module.type_of(operand))
    }

    fn small_scalar_needs(&mut self, value: Value) {
        let module = &self.module;
        let types = || module[value].ty.into_iter().chain(module.id_operands(value).filter_map(|id| module[id].ty));
        let only_moves = matches!(module.op_of(value), Op::Load | Op::Store | Op::CopyObject)
            || matches!(module.op_of(value), Op::SConvert | Op::UConvert | Op::FConvert);
        let is_aggregate =
            |ty| matches!(module.op_of(ty), Op::TypeStruct | Op::TypeArray | Op::TypeCooperativeMatrixKHR);
        if !only_moves || types().any(is_aggregate) {
            self.needs.compute_with(types().fold(InstFlags::empty(), |flags, ty| flags | module[ty].flags));
        }
    }

    fn scalar_needs(&mut self, ty: Value) {
        self.needs.small_declared |= self.module[ty].flags & InstFlags::HOLDS_SMALL;
        match self.module.scalar_of(ty) {
            Some(Scalar::I64 | Scalar::U64) => self.needs.require(Capability::Int64),
            Some(Scalar::F64) => self.needs.require(Capability::Float64),
            Some(Scalar::BFloat16) => self.needs.require(Capability::BFloat16TypeKHR),
            Some(Scalar::FloatE4M3 | Scalar::FloatE5M2) => self.needs.require(Capability::Float8EXT),
            Some(scalar) => {
                if let Some(&(_, capability)) = MICROSCALING_CAPABILITIES.iter().find(|row| row.0 == scalar) {
                    self.needs.capabilities.insert(capability, self.span);
                    self.needs.extension("SPV_EXT_ocp_microscaling_types");
                }
            }
            _ => {}
        }
    }

    fn cooperative_type_needs(&mut self, ty: Value) {
        let scope = self.module.id_at(ty, 1).and_then(|scope| self.module.constant_u32(scope));
        if scope.is_some_and(|scope| scope != spirv::Scope::Subgroup as u32 && scope != spirv::Scope::Workgroup as u32)
        {
            let message = "the scope of a cooperative matrix must be a subgroup or a workgroup";
            self.diagnostics.error(self.span, Code::NotExpressible, message);
        }
        match self.module.scalar_of(ty) {
            Some(Scalar::BFloat16) => self.needs.require(Capability::BFloat16CooperativeMatrixKHR),
            Some(Scalar::FloatE4M3 | Scalar::FloatE5M2) => self.needs.require(Capability::Float8CooperativeMatrixEXT),
            _ => {}
        }
    }

    fn pointer_type_needs(&mut self, ty: Value) {
        use StorageClass::*;
        match self.module.literal_at(ty, 0).and_then(StorageClass::from_u32) {
            None
            | Some(
                UniformConstant | Input | Uniform | Output | Workgroup | Private | Function | PushConstant | Image,
            ) => {}
            Some(StorageBuffer) => self.needs.extension("SPV_KHR_storage_buffer_storage_class"),
            Some(class) => {
                self.needs.operand(GrammarOperand::StorageClass(class));
                if class == PhysicalStorageBuffer {
                    self.storage_needs(class, self.module.id_at(ty, 1).unwrap_or(Value::VOID));
                }
            }
        }
    }

    fn variable_needs(&mut self, variable: Value) {
        let (pointee, class) = (self.module.pointee(variable), self.module.storage_class(variable));
        if self.module.op_of(pointee) == Op::TypeRuntimeArray {
            self.needs.require(Capability::RuntimeDescriptorArray);
        }
        class.into_iter().for_each(|class| self.storage_needs(class, pointee));
    }

    /// What it takes to keep small scalars in a storage class.
    pub(super) fn storage_needs(&mut self, class: StorageClass, pointee: Value) {
        use Capability::*;
        let small = self.module[pointee].flags & InstFlags::HOLDS_SMALL;
        if small.is_empty() {
            return;
        }
        let block = self.module.innermost(pointee);
        let (bytes, halves) = match class {
            StorageClass::Uniform if self.module.is_decorated(block, Decoration::BufferBlock) => {
                (UniformAndStorageBuffer8BitAccess, StorageBuffer16BitAccess)
            }
            StorageClass::Uniform => (UniformAndStorageBuffer8BitAccess, UniformAndStorageBuffer16BitAccess),
            StorageClass::StorageBuffer | StorageClass::PhysicalStorageBuffer => {
                (StorageBuffer8BitAccess, StorageBuffer16BitAccess)
            }
            StorageClass::PushConstant => (StoragePushConstant8, StoragePushConstant16),
            StorageClass::Input | StorageClass::Output => (Int8, StorageInputOutput16),
            StorageClass::Workgroup if self.module.has(block, InstFlags::BLOCK) => {
                self.needs.compute_with(small);
                (WorkgroupMemoryExplicitLayout8BitAccessKHR, WorkgroupMemoryExplicitLayout16BitAccessKHR)
            }
            _ => return self.needs.compute_with(small),
        };
        self.needs.small_stored |= small;
        if small.contains(InstFlags::HOLDS_INT8) {
            self.needs.require(bytes);
        }
        if small.intersects(InstFlags::HOLDS_INT16 | InstFlags::HOLDS_FLOAT16) {
            self.needs.require(halves);
        }
    }

    fn instruction_set_needs(&mut self, set: Value) {
        let name = self.module.text_of(set);
        if name.starts_with("NonSemantic.") {
            self.needs.extension("SPV_KHR_non_semantic_info");
        } else if name.starts_with("SPV_") {
            self.needs.extension(&name);
        }
    }

    fn descriptor_index_needs(&mut self, chain: Value) {
        use Capability::*;
        let module = &self.module;
        let (Some(base), Some(index)) = (module.id_at(chain, 0), module.id_at(chain, 1)) else { return };
        if module.is_constant(index) || !module.holds_resource(base) {
            return;
        }
        let element = module.innermost(module.pointee(base));
        if element == module.pointee(base) {
            return;
        }
        let image = if module.op_of(element) == Op::TypeSampledImage { module.part_type(element, 0) } else { element };
        let (dim, is_storage) =
            (module.literal_at(image, 1).and_then(Dim::from_u32), module.literal_at(image, 5) == Some(2));
        let is_buffer = module.storage_class(base) == Some(StorageClass::StorageBuffer)
            || module.is_decorated(element, Decoration::BufferBlock);
        // Only the kinds that Vulkan 1.0 could not index have a capability declared for a uniform index.
        let (uniform, nonuniform) = match (module.op_of(image), dim) {
            (Op::TypeStruct, _) if is_buffer => (Shader, StorageBufferArrayNonUniformIndexing),
            (Op::TypeStruct, _) => (Shader, UniformBufferArrayNonUniformIndexing),
            (Op::TypeImage, Some(Dim::DimSubpassData)) => {
                (InputAttachmentArrayDynamicIndexing, InputAttachmentArrayNonUniformIndexing)
            }
            (Op::TypeImage, Some(Dim::DimBuffer)) if is_storage => {
                (StorageTexelBufferArrayDynamicIndexing, StorageTexelBufferArrayNonUniformIndexing)
            }
            (Op::TypeImage, Some(Dim::DimBuffer)) => {
                (UniformTexelBufferArrayDynamicIndexing, UniformTexelBufferArrayNonUniformIndexing)
            }
            (Op::TypeImage, _) if is_storage => (Shader, StorageImageArrayNonUniformIndexing),
            (Op::TypeImage | Op::TypeSampler, _) => (Shader, SampledImageArrayNonUniformIndexing),
            _ => return,
        };
        if module.has(chain, InstFlags::NONUNIFORM) {
            self.needs.require(nonuniform);
        } else if self.settings.client.is_vulkan() {
            self.needs.require(uniform);
        }
    }

    fn ray_flag_needs(&mut self, value: Value, index: usize) {
        let flags = self.module.id_at(value, index).and_then(|flags| self.module.constant_u32(flags));
        let flags = spirv::RayFlags::from_bits_retain(flags.unwrap_or(0));
        if flags.intersects(spirv::RayFlags::SKIP_TRIANGLES_KHR | spirv::RayFlags::SKIP_AAB_BS_KHR) {
            self.needs.require(Capability::RayTraversalPrimitiveCullingKHR);
        }
        if flags.contains(spirv::RayFlags::FORCE_OPACITY_MICROMAP2_STATE_EXT) {
            self.needs.require(Capability::RayTracingOpacityMicromapEXT);
        }
    }

    fn scope_needs(&mut self, value: Value, index: usize) {
        let scope = self.module.id_at(value, index).and_then(|scope| self.module.constant_u32(scope));
        if self.module.vulkan_memory_model && scope == Some(spirv::Scope::Device as u32) {
            self.needs.require(Capability::VulkanMemoryModelDeviceScope);
        }
    }

    fn atomic_needs(&mut self, value: Value) {
        use Capability::*;
        self.scope_needs(value, 1);
        let (op, Some(pointer)) = (self.module.op_of(value), self.module.id_at(value, 0)) else { return };
        if let Some(StorageClass::Function | StorageClass::Private | StorageClass::Input | StorageClass::Output) =
            self.module.storage_class(pointer)
        {
            let message =
                "an atomic operation needs memory that invocations share: a buffer, an image or a shared variable";
            self.diagnostics.error(self.span, Code::NotExpressible, message);
        }
        let ty = self.module[value].ty.unwrap_or_else(|| self.module.pointee(pointer));
        let by_op = |add, min_max| if op == Op::AtomicFAddEXT { add } else { min_max };
        let computes = matches!(op, Op::AtomicFAddEXT | Op::AtomicFMinEXT | Op::AtomicFMaxEXT);
        let capability = match self.module.scalar_of(ty) {
            _ if self.module.op_of(ty) == Op::TypeVector => AtomicFloat16VectorNV,
            Some(Scalar::I64 | Scalar::U64) => Int64Atomics,
            Some(Scalar::F16) if computes => by_op(AtomicFloat16AddEXT, AtomicFloat16MinMaxEXT),
            Some(Scalar::F32) if computes => by_op(AtomicFloat32AddEXT, AtomicFloat32MinMaxEXT),
            Some(Scalar::F64) if computes => by_op(AtomicFloat64AddEXT, AtomicFloat64MinMaxEXT),
            _ => return,
        };
        self.needs.require(capability);
        if op == Op::AtomicFAddEXT {
            self.needs.extension("SPV_EXT_shader_atomic_float_add");
        }
    }

    fn reduction_needs(&mut self, value: Value) {
        use spirv::GroupOperation::{self, *};
        self.needs.require(match self.module.literal_at(value, 1).and_then(GroupOperation::from_u32) {
            Some(Reduce | InclusiveScan | ExclusiveScan) | None => Capability::GroupNonUniformArithmetic,
            Some(ClusteredReduce) => Capability::GroupNonUniformClustered,
            Some(_) => Capability::GroupNonUniformPartitionedEXT,
        });
    }

    fn integer_dot_needs(&mut self, value: Value) {
        let ty = self.operand_type(value, 0);
        self.needs.require(match (self.module.part_count(ty), self.module.scalar_of(ty).map(Scalar::bits)) {
            _ if self.module.op_of(ty) == Op::TypeInt => Capability::DotProductInput4x8BitPacked,
            (Some(4), Some(8)) => Capability::DotProductInput4x8Bit,
            _ => Capability::DotProductInputAll,
        });
    }

    pub(super) fn mode_needs(&mut self, mode: u32) {
        use spirv::ExecutionMode::{self, LocalSize, OriginUpperLeft};
        self.needs.span = self.span;
        if let Some(mode) = ExecutionMode::from_u32(mode).filter(|mode| !matches!(mode, LocalSize | OriginUpperLeft)) {
            self.needs.operand(GrammarOperand::ExecutionMode(mode));
        }
    }

    pub(super) fn decoration_needs(&mut self, decoration: &ir::Decoration) {
        use Decoration::*;
        self.needs.span = self.span;
        match Decoration::from_u32(decoration.number) {
            None | Some(Offset | Location | Binding | DescriptorSet | Block | BufferBlock | ArrayStride) => {}
            Some(MatrixStride | ColMajor | RowMajor | RelaxedPrecision | Flat | NonWritable | SpecId) => {}
            Some(BuiltIn) => {
                let builtin =
                    decoration.operands.first().and_then(|operand| spirv::BuiltIn::from_u32(operand.literal()?));
                builtin.into_iter().for_each(|builtin| self.builtin_needs(builtin));
            }
            Some(other) => self.needs.operand(GrammarOperand::Decoration(other)),
        }
    }

    fn builtin_needs(&mut self, builtin: BuiltIn) {
        use ExecutionModel::{Fragment, Geometry, TessellationControl, TessellationEvaluation, Vertex};
        let in_stage = |stages: &[ExecutionModel]| self.needs.models.iter().any(|model| stages.contains(model));
        let before_geometry = in_stage(&[Vertex, TessellationControl, TessellationEvaluation]);
        let is_core = self.settings.spirv >= SpirvVersion::V1_5;
        let capability = match builtin {
            // Lowering asks for these where code touches them.
            BuiltIn::Position | BuiltIn::PointSize | BuiltIn::ClipDistance | BuiltIn::CullDistance => return,
            BuiltIn::Layer | BuiltIn::ViewportIndex if before_geometry && !is_core => {
                Capability::ShaderViewportIndexLayerEXT
            }
            BuiltIn::Layer if before_geometry => Capability::ShaderLayer,
            BuiltIn::ViewportIndex if before_geometry => Capability::ShaderViewportIndex,
            BuiltIn::ViewportIndex if in_stage(&[Geometry, Fragment]) => Capability::MultiViewport,
            _ => return self.needs.operand(GrammarOperand::BuiltIn(builtin)),
        };
        self.needs.require(capability);
    }
}
