//! Atomic operations and barriers.

use spirv::{Capability, MemorySemantics, Op, Scope};

use super::{Call, Lowerer};
use crate::builtins::{Check, Recipe, Role};
use crate::ir::{Operand, Value, Values, ids};
use crate::target::Stage;
use crate::types::{Flags, Type};

// SPV_EXT_split_barrier gives the instructions of SPV_INTEL_split_barrier new names.
const SPLIT_BARRIER: &str = "SPV_EXT_split_barrier";

impl Lowerer<'_> {
    /// The scope of an operation that names none.
    fn widest_scope(&mut self) -> Value {
        let scope = if self.ir.vulkan_memory_model { Scope::QueueFamily } else { Scope::Device };
        self.ir.uint(scope as u32)
    }

    /// One operand for each pair of storage semantics and semantics among the arguments.
    fn given_semantics(&mut self, call: &Call, further: MemorySemantics) -> Values {
        let join = |(storage, semantics)| {
            let [storage, semantics] = [storage, semantics].map(|word| self.ir.constant_u32(word).unwrap_or(0));
            self.ir.uint(storage | semantics | further.bits())
        };
        call.with_role(Role::StorageSemantics).zip(call.with_role(Role::Semantics)).map(join).collect()
    }

    /// Vulkan has each scope only in the stages where it means something.
    fn check_scopes(&mut self, call: &Call) {
        let waits = call.function.recipe() == Recipe::Barrier && call.opcode() != Op::MemoryBarrier as u32;
        for (index, scope) in call.with_role(Role::Scope).enumerate() {
            let is_ordered =
                call.with_role(Role::Semantics).any(|semantics| self.ir.constant_u32(semantics) != Some(0));
            let fault = match self.ir.constant_u32(scope).map(Scope::from_u32) {
                Some(None | Some(Scope::CrossDevice)) => "is given a number that is no `gl_Scope` constant",
                Some(Some(scope)) if waits && index == 0 && !matches!(scope, Scope::Workgroup | Scope::Subgroup) => {
                    "can wait only for a workgroup or a subgroup"
                }
                Some(Some(Scope::Workgroup)) if !self.stage.has_workgroups() && self.stage != Stage::TessControl => {
                    "cannot have workgroup scope in this stage"
                }
                Some(Some(Scope::ShaderCallKHR)) if !self.stage.is_ray_tracing() => {
                    "has shader-call scope only in ray tracing"
                }
                Some(Some(Scope::Invocation)) if is_ordered => "cannot acquire or release at invocation scope",
                _ => continue,
            };
            if self.settings.client.is_vulkan() {
                self.unsupported(format!("`{}` {fault}", call.function.name()));
            }
        }
    }

    pub(super) fn atomic(&mut self, call: &Call) -> Value {
        self.check_scopes(call);
        let op = Op::from_u32(call.opcode()).unwrap_or(Op::AtomicLoad);
        let mut data: Values = call.with_role(Role::Value).collect();
        let pointer = match call.find(Role::Coordinate) {
            Some(coordinate) => self.atomic_texel(call, data.remove(0), coordinate),
            None => call.value(0),
        };
        if call.place(Role::Memory).is_some_and(|place| place.swizzle.is_some()) {
            self.unsupported("an atomic operation cannot work on a swizzle");
        }
        let is_volatile = self.ir.vulkan_memory_model && self.target_flags(call).contains(Flags::VOLATILE);
        let further = if is_volatile { MemorySemantics::VOLATILE } else { MemorySemantics::RELAXED };
        let mut semantics = self.given_semantics(call, further);
        semantics.resize(if op == Op::AtomicCompareExchange { 2 } else { 1 }, self.ir.uint(further.bits()));
        let mut operands = ids(&[pointer, call.find(Role::Scope).unwrap_or_else(|| self.widest_scope())]);
        // The instruction takes the new value before the one that it compares.
        operands.extend(semantics.into_iter().chain(data.into_iter().rev()).map(Operand::Id));
        let is_counter = self.cx.type_of(call.sources[0]) == Type::AtomicCounter;
        let opcode = match op {
            // The counters that relaxed rules put in a block are stepped as any other memory is.
            Op::AtomicIIncrement | Op::AtomicIDecrement if !is_counter => {
                operands.push(self.ir.uint(if op == Op::AtomicIIncrement { 1 } else { u32::MAX }).into());
                Op::AtomicIAdd
            }
            _ => op,
        };
        if is_counter && !matches!(op, Op::AtomicLoad | Op::AtomicIIncrement | Op::AtomicIDecrement) {
            self.ir.require(Capability::AtomicStorageOps);
        }
        let old = self.run(call, opcode as u32, &operands);
        if op != Op::AtomicIDecrement {
            return old;
        }
        let one = self.ir.uint(1);
        self.ir.binary(Op::ISub, Value::U32, old, one)
    }

    fn atomic_texel(&mut self, call: &Call, image: Value, coordinate: Value) -> Value {
        let pointer = self.texel_pointer(image, coordinate, call.find(Role::Sample));
        if self.ir.op_of(call.ty) == Op::TypeVector {
            self.ir[pointer].ty = Some(self.ir.pointer_type(spirv::StorageClass::Image as u32, call.ty));
        }
        pointer
    }

    pub(super) fn barrier(&mut self, call: &Call) -> Value {
        self.check_scopes(call);
        let mut operands = ids(&call.with_role(Role::Scope).collect::<Values>());
        operands.extend(self.given_semantics(call, MemorySemantics::RELAXED).into_iter().map(Operand::Id));
        if operands.is_empty() {
            operands = self.listed_operands(call);
            if operands[0] == self.ir.uint(Scope::Device as u32).into() {
                operands[0] = self.widest_scope().into();
            }
        }
        if call.function.check() == Check::Barrier && self.stage == Stage::TessControl {
            let (scope, semantics) = match self.ir.vulkan_memory_model {
                true => (Scope::Workgroup, MemorySemantics::OUTPUT_MEMORY | MemorySemantics::ACQUIRE_RELEASE),
                false => (Scope::Invocation, MemorySemantics::RELAXED),
            };
            (operands[1], operands[2]) = (self.ir.uint(scope as u32).into(), self.ir.uint(semantics.bits()).into());
        }
        if !matches!(Op::from_u32(call.opcode()), Some(Op::ControlBarrier | Op::MemoryBarrier)) {
            self.ir.require_extension(SPLIT_BARRIER);
            if !self.stage.has_workgroups() {
                self.unsupported("a split barrier needs a compute, task or mesh shader");
            }
        }
        self.ir.effect_op(call.opcode(), &operands)
    }
}
