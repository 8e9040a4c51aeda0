//! Reads atomic operations and barriers off the arguments of GLSL's functions.

use spirv::{Capability, Op, Scope};

use super::{Call, Lowerer};
use crate::builtins::{Check, Recipe, Role};
use crate::hir::Barrier;
use crate::ir::{Operand, Value, Values, ids};
use crate::lower::operations::AtomicAccess;
use crate::target::Stage;
use crate::types::Type;

// SPV_EXT_split_barrier gives the instructions of SPV_INTEL_split_barrier new names.
const SPLIT_BARRIER: &str = "SPV_EXT_split_barrier";

impl Lowerer<'_> {
    /// One operand for each pair of storage semantics and semantics among the arguments.
    fn given_semantics(&mut self, call: &Call) -> Values {
        let join = |(storage, semantics)| {
            let [storage, semantics] = [storage, semantics].map(|word| self.ir.constant_u32(word).unwrap_or(0));
            self.ir.uint(storage | semantics)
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

    pub(super) fn atomic_builtin(&mut self, call: &Call) -> Value {
        self.check_scopes(call);
        let listed = Op::from_u32(call.opcode()).unwrap_or(Op::AtomicLoad);
        let mut data: Values = call.with_role(Role::Value).collect();
        let pointer = match call.find(Role::Coordinate) {
            Some(coordinate) => self.atomic_texel(call, data.remove(0), coordinate),
            None => call.value(0),
        };
        let is_counter = self.cx.type_of(call.sources[0]) == Type::AtomicCounter;
        let (op, value) = match listed {
            // The counters that relaxed rules put in a block are stepped as any other memory is.
            Op::AtomicIIncrement if !is_counter => (Op::AtomicIAdd, Some(self.ir.uint(1))),
            Op::AtomicIDecrement if !is_counter => (Op::AtomicIAdd, Some(self.ir.uint(u32::MAX))),
            _ => (listed, data.pop()),
        };
        if is_counter && !matches!(op, Op::AtomicLoad | Op::AtomicIIncrement | Op::AtomicIDecrement) {
            self.ir.require(Capability::AtomicStorageOps);
        }
        let (scope, semantics, comparand) = (call.find(Role::Scope), self.given_semantics(call), data.pop());
        let old = self.access_atomically(AtomicAccess { op, pointer, scope, semantics, value, comparand }, call.ty);
        if listed != Op::AtomicIDecrement {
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

    pub(super) fn barrier_builtin(&mut self, call: &Call) -> Value {
        if call.function.check() == Check::Barrier && self.stage == Stage::TessControl {
            return self.barrier(Barrier::Patch);
        }
        self.check_scopes(call);
        let mut operands = ids(&call.with_role(Role::Scope).collect::<Values>());
        operands.extend(self.given_semantics(call).into_iter().map(Operand::Id));
        if operands.is_empty() {
            operands = self.listed_operands(call);
            if operands[0] == self.ir.uint(Scope::Device as u32).into() {
                let scope = self.device_scope();
                operands[0] = self.ir.uint(scope as u32).into();
            }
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
