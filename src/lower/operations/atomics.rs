//! Atomic operations and barriers.

use spirv::{MemorySemantics, Op, Scope, StorageClass};

use crate::hir::{AtomicOp, Barrier};
use crate::ir::{Operand, Operands, Value, Values, ids};
use crate::lower::{Lowerer, Place};
use crate::types::Scalar;

pub(in crate::lower) struct AtomicAccess {
    pub op: Op,
    pub pointer: Value,
    /// By default, all invocations that can reach the memory.
    pub scope: Option<Value>,
    /// For each outcome. By default, relaxed.
    pub semantics: Values,
    pub value: Option<Value>,
    pub comparand: Option<Value>,
}

pub(super) fn opcode(op: AtomicOp, scalar: Scalar, compares: bool) -> Op {
    match op {
        AtomicOp::Add => scalar.select(Op::AtomicFAddEXT, Op::AtomicIAdd, Op::AtomicIAdd),
        AtomicOp::Subtract => Op::AtomicISub,
        AtomicOp::Min => scalar.select(Op::AtomicFMinEXT, Op::AtomicSMin, Op::AtomicUMin),
        AtomicOp::Max => scalar.select(Op::AtomicFMaxEXT, Op::AtomicSMax, Op::AtomicUMax),
        AtomicOp::And => Op::AtomicAnd,
        AtomicOp::Or => Op::AtomicOr,
        AtomicOp::Xor => Op::AtomicXor,
        AtomicOp::Exchange if compares => Op::AtomicCompareExchange,
        AtomicOp::Exchange => Op::AtomicExchange,
    }
}

impl Lowerer<'_> {
    /// The scope of all invocations on the device. In the Vulkan memory model, `Device` would need a further feature.
    pub(in crate::lower) fn device_scope(&self) -> Scope {
        if self.ir.vulkan_memory_model { Scope::QueueFamily } else { Scope::Device }
    }

    pub(in crate::lower) fn atomic_pointer(&mut self, place: &mut Place) -> Value {
        if !place.has_pointer() {
            self.unsupported("an atomic operation cannot work on a swizzle");
        }
        self.pointer(place)
    }

    /// A pointer to one texel. The emitter replaces the image with its variable.
    pub(in crate::lower) fn texel_pointer(&mut self, image: Value, coordinate: Value, sample: Option<Value>) -> Value {
        let texel = self.ir.part_type(self.ir.type_of(image), 0);
        let ty = self.ir.pointer_type(StorageClass::Image as u32, texel);
        let sample = sample.unwrap_or_else(|| self.ir.uint(0));
        self.ir.op(Op::ImageTexelPointer, ty, &[image.into(), coordinate.into(), sample.into()])
    }

    /// Gives the old value, which has the type `ty`.
    pub(in crate::lower) fn access_atomically(&mut self, access: AtomicAccess, ty: Value) -> Value {
        let AtomicAccess { op, pointer, scope, mut semantics, value, comparand } = access;
        if ty == Value::F32 && self.ir.pointee(pointer) == Value::U32 {
            return self.access_float_bits(AtomicAccess { semantics, ..access });
        }
        if ty == Value::F32 && comparand.is_some() {
            self.unsupported("a float in a matrix cannot be compared atomically");
        }
        let default = match self.ir.storage_class(pointer) {
            Some(StorageClass::Workgroup | StorageClass::TaskPayloadWorkgroupEXT) => Scope::Workgroup,
            _ => self.device_scope(),
        };
        let mut operands = ids(&[pointer, scope.unwrap_or_else(|| self.ir.uint(default as u32))]);
        semantics.resize(1 + usize::from(comparand.is_some()), self.ir.uint(MemorySemantics::RELAXED.bits()));
        operands.extend(semantics.into_iter().chain(value).chain(comparand).map(Operand::Id));
        self.ir.add(op.into(), (ty != Value::VOID).then_some(ty), &operands)
    }

    /// SPIR-V compares only integers atomically, so a float that is compared is kept as its bits.
    fn access_float_bits(&mut self, access: AtomicAccess) -> Value {
        if !matches!(access.op, Op::AtomicExchange | Op::AtomicCompareExchange) {
            self.unsupported("floats that are compared atomically cannot take atomic arithmetic as well");
        }
        let [value, comparand] = [access.value, access.comparand]
            .map(|operand| operand.map(|float| self.ir.unary(Op::Bitcast, Value::U32, float)));
        let old = self.access_atomically(AtomicAccess { value, comparand, ..access }, Value::U32);
        self.ir.unary(Op::Bitcast, Value::F32, old)
    }

    pub(in crate::lower) fn barrier(&mut self, barrier: Barrier) -> Value {
        use MemorySemantics as Semantics;
        let has_model = self.ir.vulkan_memory_model;
        let (waits, scope, semantics) = match barrier {
            Barrier::Patch if has_model => {
                (true, Scope::Workgroup, Semantics::ACQUIRE_RELEASE | Semantics::OUTPUT_MEMORY)
            }
            Barrier::Patch => (true, Scope::Invocation, Semantics::RELAXED),
            Barrier::Memory { shared, resources, waits } => {
                let mut semantics = Semantics::ACQUIRE_RELEASE;
                semantics.set(Semantics::WORKGROUP_MEMORY, shared);
                semantics.set(Semantics::UNIFORM_MEMORY | Semantics::IMAGE_MEMORY, resources);
                // Accesses to a resource that is not coherent leave this to the barrier.
                semantics.set(Semantics::MAKE_AVAILABLE | Semantics::MAKE_VISIBLE, resources && has_model);
                (waits, if resources { self.device_scope() } else { Scope::Workgroup }, semantics)
            }
        };
        let numbers = waits.then_some(Scope::Workgroup as u32).into_iter().chain([scope as u32, semantics.bits()]);
        let operands: Operands = numbers.map(|number| self.ir.uint(number).into()).collect();
        self.ir.effect_op(if waits { Op::ControlBarrier } else { Op::MemoryBarrier }, &operands)
    }
}
