//! Cooperative matrices and vectors, and tensors.

use spirv::{Capability, CooperativeMatrixLayout, CooperativeMatrixOperands, Op, TensorAddressingOperands};

use super::{Call, Lowerer};
use crate::builtins::{Recipe, Role};
use crate::ir::{Operand, Operands, Value, ids};
use crate::types::{Scalar, TypeId};

impl Lowerer<'_> {
    fn buffer_operands(&self, call: &Call) -> Operands {
        let place = call.place(Role::Buffer).or(call.place(Role::Array));
        place.map_or_else(Operands::new, |place| self.alignment_operands(&place))
    }

    pub(super) fn cooperative_access(&mut self, call: &Call) -> Value {
        let mut operands = self.listed_operands(call);
        operands.extend(self.buffer_operands(call));
        let layout = call.arguments.get(4).and_then(|_| self.ir.constant_u32(call.value(4)));
        if layout.is_some_and(|layout| layout >= CooperativeMatrixLayout::RowBlockedInterleavedARM as u32) {
            self.ir.require(Capability::CooperativeMatrixLayoutsARM);
        }
        self.run(call, call.opcode(), &operands)
    }

    pub(super) fn matrix_coordinate(&mut self, call: &Call) -> Value {
        self.run(call, Op::CooperativeMatrixGetCoordinateEXT as u32, &ids(&[call.value(0), call.value(1)]))
    }

    /// The flags of those arguments that have signed components.
    fn signedness(&self, call: &Call, flags: &[(usize, CooperativeMatrixOperands)]) -> u32 {
        let is_signed = |at: usize| self.cx.scalar_of(call.sources[at]).is_some_and(Scalar::is_signed_integer);
        flags.iter().filter(|(at, _)| is_signed(*at)).fold(0, |mask, (_, flag)| mask | flag.bits())
    }

    pub(super) fn matrix_product(&mut self, call: &Call) -> Value {
        use CooperativeMatrixOperands as M;
        let accumulator = M::MATRIX_C_SIGNED_COMPONENTS_KHR | M::MATRIX_RESULT_SIGNED_COMPONENTS_KHR;
        let flags = [(0, M::MATRIX_A_SIGNED_COMPONENTS_KHR), (1, M::MATRIX_B_SIGNED_COMPONENTS_KHR), (2, accumulator)];
        let mask = self.signedness(call, &flags) | call.literal();
        let mut operands = ids(&[0, 1, 2].map(|at| call.value(at)));
        operands.extend((mask != 0).then_some(mask.into()));
        self.run(call, Op::CooperativeMatrixMulAddKHR as u32, &operands)
    }

    pub(super) fn vector_product(&mut self, call: &Call) -> Value {
        use CooperativeMatrixOperands as M;
        let mask = self
            .signedness(call, &[(0, M::MATRIX_RESULT_SIGNED_COMPONENTS_KHR), (1, M::MATRIX_B_SIGNED_COMPONENTS_KHR)]);
        let mut operands = self.listed_operands(call);
        operands.extend((mask != 0).then_some(mask.into()));
        self.run(call, call.opcode(), &operands)
    }

    pub(super) fn matrix_transpose(&mut self, call: &Call) -> Value {
        let ty = self.instruction_type(call);
        let result = self.convert_value(call.value(1), ty);
        // A change of signedness comes after the step that changes the shape.
        let reshaped = self.ir.id_at(result, 0).filter(|_| self.ir.op_of(result) == Op::Bitcast).unwrap_or(result);
        self.ir.decorate(reshaped, spirv::Decoration::CooperativeMatrixTransposeEXT, &[]);
        self.deliver(call, result)
    }

    /// A load or store through a tensor layout, with an optional view and functions that decode blocks.
    pub(super) fn addressed_access(&mut self, call: &Call) -> Value {
        let writes = call.function.recipe() == Recipe::TensorStore;
        let object = call.place(Role::Result).map_or(call.value(0), |mut place| self.load(&mut place));
        let mut operands = ids(&[call.value(1), object, call.value(3)]);
        let memory = self.buffer_operands(call);
        operands.extend(if memory.is_empty() { Operands::from_slice(&[Operand::Literal(0)]) } else { memory });
        let optional = 4..call.sources.len();
        let decoders = optional.clone().filter(|&at| self.cx.ty(call.sources[at]) == TypeId::VOID).count();
        let mut mask = TensorAddressingOperands::NONE;
        mask.set(TensorAddressingOperands::TENSOR_VIEW, optional.len() > decoders);
        if decoders > 0 {
            mask |= TensorAddressingOperands::DECODE_FUNC;
            self.ir.require(Capability::CooperativeMatrixBlockLoadsNV);
        }
        if decoders > 1 {
            mask |= TensorAddressingOperands::DECODE_VECTOR_FUNC;
            self.ir.require(Capability::CooperativeMatrixDecodeVectorNV);
        }
        operands.push(mask.bits().into());
        operands.extend(optional.map(|at| call.value(at).into()));
        let op = if writes { Op::CooperativeMatrixStoreTensorNV } else { Op::CooperativeMatrixLoadTensorNV };
        self.run(call, op as u32, &operands)
    }

    pub(super) fn tensor_access(&mut self, call: &Call) -> Value {
        let mut operands: Operands = call.arguments[..3].iter().filter_map(|argument| argument.operand).collect();
        let mask = call.literal();
        if mask != 0 {
            operands.push(mask.into());
            let takes_value = mask & spirv::TensorOperands::OUT_OF_BOUNDS_VALUE_ARM.bits() != 0;
            operands.extend(takes_value.then(|| call.value(4).into()));
        }
        let op = if call.function.recipe() == Recipe::TensorRead { Op::TensorReadARM } else { Op::TensorWriteARM };
        self.run(call, op as u32, &operands)
    }
}
