//! The scopes and the memory semantics of barriers, atomics and group operations.

use spirv::{Field, MemorySemantics as Semantics, Op, Scope};

use super::fault::{Checked, Env};
use crate::ir::{Module, Value};
use crate::spv::opcodes::{self, Traits};

const ORDERS: Semantics = Semantics::ACQUIRE.union(Semantics::RELEASE).union(Semantics::ACQUIRE_RELEASE);
const STORAGE: Semantics = Semantics::UNIFORM_MEMORY
    .union(Semantics::WORKGROUP_MEMORY)
    .union(Semantics::IMAGE_MEMORY)
    .union(Semantics::OUTPUT_MEMORY);
const OF_VULKAN_MODEL: Semantics =
    Semantics::OUTPUT_MEMORY.union(Semantics::MAKE_AVAILABLE).union(Semantics::MAKE_VISIBLE).union(Semantics::VOLATILE);

/// `Field::Execution` or `Field::Memory`, if the instruction has it as a constant.
pub fn scope(module: &Module, inst: Value, field: Field) -> Option<Scope> {
    Scope::from_u32(module.constant_u32(module.field(inst, field)?)?)
}

pub fn check(env: Env, inst: Value) -> Checked {
    let op = env.op_of(inst);
    for field in [Field::Execution, Field::Memory, Field::Semantics, Field::Equal, Field::Unequal] {
        let is_constant = env.field(inst, field).is_none_or(|operand| env.is_any_constant(operand));
        env.spirv(is_constant, "a scope and memory semantics must be constants")?;
    }
    if let Some(number) = env.field(inst, Field::Execution).and_then(|scope| env.constant_u32(scope)) {
        let scope = Scope::from_u32(number);
        let is_split = matches!(op, Op::ControlBarrierArriveEXT | Op::ControlBarrierWaitEXT);
        let vuid = if is_split { "OpControlBarrierArriveEXT-13553" } else { "None-04636" };
        let message = "only a workgroup or a subgroup can execute this together";
        env.vulkan(matches!(scope, Some(Scope::Workgroup | Scope::Subgroup)), vuid, message)?;
        let is_subgroup = scope == Some(Scope::Subgroup) || !op.entry().name().starts_with("GroupNonUniform");
        env.vulkan(is_subgroup, "None-04642", "a group operation must have the scope of a subgroup")?;
    }
    if let Some(number) = env.field(inst, Field::Memory).and_then(|scope| env.constant_u32(scope)) {
        let scope = Scope::from_u32(number);
        env.spirv(scope.is_some(), "this is no scope")?;
        env.vulkan(scope != Some(Scope::CrossDevice), "None-04638", "Vulkan has no scope wider than a device")?;
        let message = "the scope of a queue family needs the Vulkan memory model";
        env.spirv(scope != Some(Scope::QueueFamily) || env.vulkan_memory_model, message)?;
    }
    let semantics = |field| env.field(inst, field).and_then(|it| env.constant_u32(it)).map(Semantics::from_bits_retain);
    let [main, unequal] = [semantics(Field::Semantics).or(semantics(Field::Equal)), semantics(Field::Unequal)];
    main.iter().chain(&unequal).try_for_each(|&semantics| check_semantics(env, inst, semantics))?;
    main.zip(unequal).map_or(Ok(()), |(equal, unequal)| check_unequal(env, equal, unequal))
}

fn acquires(semantics: Semantics) -> bool {
    semantics.intersects(Semantics::ACQUIRE | Semantics::ACQUIRE_RELEASE)
}

fn releases(semantics: Semantics) -> bool {
    semantics.intersects(Semantics::RELEASE | Semantics::ACQUIRE_RELEASE)
}

fn check_semantics(env: Env, inst: Value, it: Semantics) -> Checked {
    let (op, is_ordered) = (env.op_of(inst), it.intersects(ORDERS));
    env.spirv(
        env.vulkan_memory_model || !it.intersects(OF_VULKAN_MODEL),
        "these semantics need the Vulkan memory model",
    )?;
    env.both((it & ORDERS).bits().count_ones() <= 1, "MemorySemantics-10865", "semantics can have only one order")?;
    env.vulkan(
        !it.contains(Semantics::SEQUENTIALLY_CONSISTENT),
        "MemorySemantics-10866",
        "Vulkan has no sequential consistency",
    )?;
    match op {
        Op::AtomicStore => env.both(!acquires(it), "MemorySemantics-10867", "an atomic store cannot acquire")?,
        Op::AtomicLoad => env.both(!releases(it), "MemorySemantics-10868", "an atomic load cannot release")?,
        Op::MemoryBarrier => {
            env.vulkan(is_ordered, "MemorySemantics-10869", "a memory barrier must acquire or release")?
        }
        Op::ControlBarrierArriveEXT => {
            env.vulkan(!acquires(it), "MemorySemantics-13556", "arriving at a barrier cannot acquire")?
        }
        Op::ControlBarrierWaitEXT => {
            env.vulkan(!releases(it), "MemorySemantics-13557", "waiting at a barrier cannot release")?
        }
        _ => {}
    }
    let names_storage = it.intersects(STORAGE);
    env.vulkan(
        names_storage || !is_ordered,
        "MemorySemantics-10870",
        "semantics that acquire or release must name a kind of storage",
    )?;
    env.vulkan(
        is_ordered || !names_storage,
        "MemorySemantics-10871",
        "semantics that name a kind of storage must acquire or release",
    )?;
    env.both(
        releases(it) || !it.contains(Semantics::MAKE_AVAILABLE),
        "MemorySemantics-10872",
        "only a release can make writes available",
    )?;
    env.both(
        acquires(it) || !it.contains(Semantics::MAKE_VISIBLE),
        "MemorySemantics-10873",
        "only an acquire can make writes visible",
    )?;
    let may_be_volatile = opcodes::has(op, Traits::ATOMIC);
    env.both(
        may_be_volatile || !it.contains(Semantics::VOLATILE),
        "MemorySemantics-13551",
        "a barrier cannot be volatile",
    )?;
    let is_alone = scope(env.module, inst, Field::Memory) == Some(Scope::Invocation);
    env.vulkan(
        !(is_alone && is_ordered),
        "None-04641",
        "nothing can be acquired or released in the scope of one invocation",
    )
}

fn check_unequal(env: Env, equal: Semantics, unequal: Semantics) -> Checked {
    env.both(!releases(unequal), "UnequalMemorySemantics-10875", "a failed comparison cannot release")?;
    let (added, message) =
        (unequal - equal, "a failed comparison cannot have stronger semantics than a successful one");
    env.both(acquires(equal) || !acquires(unequal), "UnequalMemorySemantics-10876", message)?;
    env.vulkan(!added.intersects(STORAGE), "UnequalMemorySemantics-10877", message)?;
    env.vulkan(!added.contains(Semantics::MAKE_VISIBLE), "UnequalMemorySemantics-10878", message)?;
    let agrees = !(equal ^ unequal).contains(Semantics::VOLATILE);
    env.both(agrees, "UnequalMemorySemantics-10879", "both outcomes of a comparison must be volatile, or neither")
}
