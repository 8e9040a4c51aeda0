//! Coherence and the other memory qualifiers, in both memory models.
//!
//! A resource has the qualifiers of every name for it. The GLSL450 memory model takes them as decorations of the
//! resource, and the Vulkan memory model as operands of each access.

use spirv::StorageClass;
use spirv::{Capability, Decoration, ExecutionModel, ImageOperands, MemoryAccess, MemorySemantics, Op, Scope};

use super::flow::{Direction, Flow, Links};
use crate::ir::{InstFlags, Module, Operand, Operands, Value};
use crate::target::SpirvVersion;
use crate::types::Flags;

/// The qualifiers that make other invocations' writes visible. `volatile` implies `coherent`.
const COHERENT: Flags = Flags::ANY_COHERENT.union(Flags::VOLATILE);

/// Gives each resource the qualifiers of the variables, parameters, members and results that hold it.
pub(super) fn qualify_resources(module: &mut Module) {
    let mut held = Flags::empty();
    for ((target, member), flags) in module.qualifiers.clone() {
        let ty = module.innermost(declared_type(module, target, member));
        if let Some(block) = referent(module, ty) {
            let members = 0..module.part_count(block).unwrap_or(0);
            members.for_each(|member| module.qualify(block, Some(member), flags & COHERENT));
        } else if module.has(ty, InstFlags::RESOURCE) && !is_resource(module, target) {
            held |= flags & Flags::ACCESS;
        }
    }
    if !held.is_empty() {
        let flow = Flow::of(module);
        for flag in held {
            let is_parameter = |&value: &Value| module.op_of(value) == Op::FunctionParameter;
            let parameters = flow.values().filter(is_parameter).filter(|&it| module.is_qualified(it, None, flag));
            let mut holders = flow.declared_with(module, flag);
            holders.extend(parameters.filter_map(|parameter| flow.nodes_of(parameter)));
            for origin in flow.reach(holders, Direction::Backward, Links::COPY).values() {
                if is_resource(module, origin) {
                    module.qualify(origin, None, flag);
                }
            }
        }
    }
    if !module.vulkan_memory_model {
        decorate_declarations(module);
    }
}

fn declared_type(module: &Module, target: Value, member: Option<u32>) -> Value {
    match member {
        Some(member) => module.part_type(target, member),
        None if module.op_of(target) == Op::Function => module.type_of(target),
        None => module.pointee(target),
    }
}

/// The block that a device address of type `ty` points to.
fn referent(module: &Module, ty: Value) -> Option<Value> {
    let is_address = module.op_of(ty) == Op::TypePointer
        && module.literal_at(ty, 0) == Some(StorageClass::PhysicalStorageBuffer as u32);
    module.id_at(ty, 1).filter(|&block| is_address && module.has(block, InstFlags::BLOCK))
}

/// Whether a value is the variable of a resource, or of an array or heap of them.
fn is_resource(module: &Module, value: Value) -> bool {
    matches!(module.op_of(value), Op::Variable | Op::UntypedVariableKHR) && module.holds_resource(value)
}

/// Whether SPIR-V lets a variable or parameter be `Coherent`: it must be a storage image or a storage buffer.
fn is_storage(module: &Module, declaration: Value) -> bool {
    let ty = module.innermost(module.pointee(declaration));
    match module.storage_class(declaration) {
        Some(StorageClass::StorageBuffer) => true,
        Some(StorageClass::Uniform) => module.is_decorated(ty, Decoration::BufferBlock),
        _ if module.op_of(declaration) == Op::UntypedVariableKHR => true,
        _ => {
            module.holds_resource(declaration)
                && module.op_of(ty) == Op::TypeImage
                && module.literal_at(ty, 5) == Some(2)
        }
    }
}

fn decorate_declarations(module: &mut Module) {
    for ((target, member), flags) in module.qualifiers.clone() {
        let is_memory =
            if member.is_some() { module.has(target, InstFlags::BLOCK) } else { is_storage(module, target) };
        for (implied_by, decoration) in [(COHERENT, Decoration::Coherent), (Flags::VOLATILE, Decoration::Volatile)] {
            if is_memory && flags.intersects(implied_by) {
                module.decorate_member(target, member, decoration, &[]);
            }
        }
    }
}

/// Gives each access the operands that the qualifiers of its resource ask for.
pub(super) fn qualify_accesses(module: &mut Module, version: SpirvVersion) {
    let in_both_models = Flags::NONTEMPORAL | Flags::VOLATILE;
    if !module.vulkan_memory_model && !module.qualifiers.values().any(|flags| flags.intersects(in_both_models)) {
        return;
    }
    let mut insts = Vec::new();
    let bodies = module.functions.values().filter_map(|function| function.body.as_ref());
    bodies.for_each(|body| body.each_inst(&mut |inst| insts.push(inst)));
    for inst in insts {
        if let Some((position, writes)) = memory_operands_position(module.op_of(inst)) {
            add_memory_operands(module, inst, position, writes);
        } else if let Some(position) = module.image_operands_position(inst) {
            add_image_operands(module, inst, position, version);
        } else if is_atomic(module.op_of(inst)) && qualifiers_of(module, inst).contains(Flags::VOLATILE) {
            make_atomic_volatile(module, inst);
        }
    }
}

/// The qualifiers of the declarations that the first operand of `access` leads back through.
fn qualifiers_of(module: &Module, access: Value) -> Flags {
    let (mut flags, mut next) = (Flags::empty(), module.id_at(access, 0));
    flags.set(Flags::VOLATILE, module.has(access, InstFlags::VOLATILE));
    while let Some(value) = next {
        flags |= module.qualifiers_of(value, None);
        next = match module.op_of(value) {
            Op::AccessChain | Op::CopyObject | Op::ImageTexelPointer | Op::SampledImage | Op::Image => {
                module.id_at(value, 0)
            }
            Op::Load if module.holds_resource(value) => module.id_at(value, 0),
            Op::UntypedAccessChainKHR => module.id_at(value, 1),
            _ => None,
        };
        if let (Op::AccessChain, Some(base)) = (module.op_of(value), next) {
            let mut ty = module.pointee(base);
            for index in module.id_operands(value).skip(1).map(|index| module.constant_u32(index).unwrap_or(0)) {
                flags |= module.qualifiers_of(ty, Some(index));
                ty = module.part_type(ty, index);
            }
        }
    }
    let is_workgroup = module.id_at(access, 0).and_then(|it| module.storage_class(it)) == Some(StorageClass::Workgroup);
    match () {
        () if module.vulkan_memory_model => flags,
        // Shared memory cannot take the decoration that a resource does.
        () if is_workgroup && !is_atomic(module.op_of(access)) => flags & Flags::VOLATILE,
        () => flags & Flags::NONTEMPORAL,
    }
}

/// Where an instruction has its memory operands, and whether it writes.
fn memory_operands_position(op: Op) -> Option<(usize, bool)> {
    use Op::*;
    Some(match op {
        Load => (1, false),
        Store => (2, true),
        CooperativeVectorLoadNV => (2, false),
        CooperativeMatrixLoadKHR | CooperativeMatrixLoadNV | CooperativeMatrixLoadTensorNV => (3, false),
        CooperativeVectorStoreNV | CooperativeMatrixStoreTensorNV => (3, true),
        CooperativeMatrixStoreKHR | CooperativeMatrixStoreNV => (4, true),
        _ => return None,
    })
}

fn add_memory_operands(module: &mut Module, inst: Value, position: usize, writes: bool) {
    use StorageClass::{PhysicalStorageBuffer, StorageBuffer, Uniform, Workgroup};
    let flags = qualifiers_of(module, inst);
    let mut mask = MemoryAccess::from_bits_retain(module.literal_at(inst, position).unwrap_or(0));
    // Inline SPIR-V may have said all this itself.
    let is_spelled = mask.contains(MemoryAccess::NON_PRIVATE_POINTER);
    let class = module.id_at(inst, 0).and_then(|pointer| module.storage_class(pointer));
    let is_shared = module.vulkan_memory_model
        && !is_spelled
        && matches!(class, Some(Uniform | StorageBuffer | PhysicalStorageBuffer | Workgroup));
    let scope = match class {
        Some(Workgroup) if is_shared => Some(Scope::Workgroup),
        _ if is_shared => scope_of(module, flags),
        _ => None,
    };
    let direction = if writes { MemoryAccess::MAKE_POINTER_AVAILABLE } else { MemoryAccess::MAKE_POINTER_VISIBLE };
    let wanted = [
        (flags.contains(Flags::VOLATILE), MemoryAccess::VOLATILE),
        (flags.contains(Flags::NONTEMPORAL), MemoryAccess::NONTEMPORAL),
        (scope.is_some(), direction | MemoryAccess::NON_PRIVATE_POINTER),
        (is_shared && flags.contains(Flags::NONPRIVATE), MemoryAccess::NON_PRIVATE_POINTER),
    ];
    mask.extend(wanted.into_iter().filter(|row| row.0).map(|row| row.1));
    let scope_position = position + 1 + usize::from(mask.contains(MemoryAccess::ALIGNED));
    set_mask(module, inst, position, mask.bits(), scope.map(|scope| (scope_position, scope)));
}

fn add_image_operands(module: &mut Module, inst: Value, position: usize, version: SpirvVersion) {
    let (flags, op) = (qualifiers_of(module, inst), module.op_of(inst));
    let mut mask = ImageOperands::from_bits_retain(module.literal_at(inst, position).unwrap_or(0));
    let is_shared = matches!(op, Op::ImageRead | Op::ImageSparseRead | Op::ImageWrite)
        && !mask.contains(ImageOperands::NON_PRIVATE_TEXEL);
    let scope = if is_shared { scope_of(module, flags) } else { None };
    let writes = op == Op::ImageWrite;
    let direction = if writes { ImageOperands::MAKE_TEXEL_AVAILABLE } else { ImageOperands::MAKE_TEXEL_VISIBLE };
    let wanted = [
        (is_shared && flags.contains(Flags::VOLATILE), ImageOperands::VOLATILE_TEXEL),
        (version >= SpirvVersion::V1_6 && flags.contains(Flags::NONTEMPORAL), ImageOperands::NONTEMPORAL),
        (scope.is_some(), direction | ImageOperands::NON_PRIVATE_TEXEL),
        (is_shared && flags.contains(Flags::NONPRIVATE), ImageOperands::NON_PRIVATE_TEXEL),
    ];
    mask.extend(wanted.into_iter().filter(|row| row.0).map(|row| row.1));
    // No other parameter of a read or write follows the scope.
    set_mask(module, inst, position, mask.bits(), scope.map(|scope| (usize::MAX, scope)));
}

/// Sets the mask of optional operands at `position`, and inserts a scope among their parameters.
fn set_mask(module: &mut Module, inst: Value, position: usize, mask: u32, scope: Option<(usize, Scope)>) {
    if mask == module.literal_at(inst, position).unwrap_or(0) || module.operands(inst).len() < position {
        return;
    }
    let mut operands = Operands::from_slice(module.operands(inst));
    operands.resize(operands.len().max(position + 1), Operand::Literal(0));
    operands[position] = mask.into();
    if let Some((position, scope)) = scope {
        operands.insert(position.min(operands.len()), module.uint(scope as u32).into());
        if scope == Scope::Device {
            module.require(Capability::VulkanMemoryModelDeviceScope);
        }
    }
    module.set_operands(inst, &operands);
}

/// The widest scope that `flags` ask for. Where a stage lacks a scope, a wider one gives all that was asked for.
fn scope_of(module: &Module, flags: Flags) -> Option<Scope> {
    use ExecutionModel::*;
    let is_in = |models: &[ExecutionModel]| module.entry_points.iter().all(|entry| models.contains(&entry.model));
    let scopes = [
        (Flags::DEVICE_COHERENT, Scope::Device),
        (Flags::COHERENT | Flags::VOLATILE | Flags::QUEUE_FAMILY_COHERENT, Scope::QueueFamily),
        (Flags::SHADER_CALL_COHERENT, Scope::ShaderCallKHR),
        (Flags::WORKGROUP_COHERENT, Scope::Workgroup),
        (Flags::SUBGROUP_COHERENT, Scope::Subgroup),
    ];
    let scope = scopes.into_iter().find(|&(any, _)| flags.intersects(any))?.1;
    let exists = match scope {
        Scope::Workgroup => is_in(&[GLCompute, TessellationControl, TaskNV, TaskEXT, MeshNV, MeshEXT]),
        Scope::ShaderCallKHR => {
            is_in(&[RayGenerationKHR, IntersectionKHR, AnyHitKHR, ClosestHitKHR, MissKHR, CallableKHR])
        }
        _ => true,
    };
    Some(if exists { scope } else { Scope::QueueFamily })
}

fn is_atomic(op: Op) -> bool {
    use Op::*;
    matches!(op, AtomicLoad | AtomicStore | AtomicExchange | AtomicCompareExchange)
        || matches!(
            op,
            AtomicIIncrement | AtomicIDecrement | AtomicIAdd | AtomicISub | AtomicAnd | AtomicOr | AtomicXor
        )
        || matches!(
            op,
            AtomicSMin | AtomicUMin | AtomicSMax | AtomicUMax | AtomicFAddEXT | AtomicFMinEXT | AtomicFMaxEXT
        )
}

fn make_atomic_volatile(module: &mut Module, atomic: Value) {
    let mut operands = Operands::from_slice(module.operands(atomic));
    let outcomes = if module.op_of(atomic) == Op::AtomicCompareExchange { 2 } else { 1 };
    for operand in operands.iter_mut().skip(2).take(outcomes) {
        if let Some(semantics) = operand.id().and_then(|semantics| module.constant_u32(semantics)) {
            *operand = module.uint(semantics | MemorySemantics::VOLATILE.bits()).into();
        }
    }
    module.set_operands(atomic, &operands);
}
