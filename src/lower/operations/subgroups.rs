//! Operations across the invocations of a subgroup.

use spirv::{Op, Scope};

use crate::hir::{Combiner, SubgroupOp};
use crate::ir::{Opcode, Operand, Operands, Value, ids};
use crate::lower::Lowerer;
use crate::types::Scalar;

impl Lowerer<'_> {
    pub(super) fn subgroup_operation(&mut self, op: SubgroupOp, arguments: &[Value], ty: Value) -> Value {
        let (op, group) = match op {
            SubgroupOp::Partition => return self.ir.op(Op::GroupNonUniformPartitionEXT, ty, &ids(arguments)),
            SubgroupOp::Elect => (Op::GroupNonUniformElect, None),
            SubgroupOp::All => (Op::GroupNonUniformAll, None),
            SubgroupOp::Any => (Op::GroupNonUniformAny, None),
            SubgroupOp::AllEqual => (Op::GroupNonUniformAllEqual, None),
            SubgroupOp::Ballot => (Op::GroupNonUniformBallot, None),
            SubgroupOp::BitCount(group) => (Op::GroupNonUniformBallotBitCount, Some(group)),
            SubgroupOp::Combine(combiner, group) => {
                (combining_opcode(combiner, self.ir.scalar_of(ty).unwrap_or(Scalar::U32)), Some(group))
            }
            SubgroupOp::BroadcastFirst => (Op::GroupNonUniformBroadcastFirst, None),
            SubgroupOp::Shuffle => (Op::GroupNonUniformShuffle, None),
            SubgroupOp::QuadBroadcast => (Op::GroupNonUniformQuadBroadcast, None),
            SubgroupOp::QuadSwap => (Op::GroupNonUniformQuadSwap, None),
        };
        let operands: Operands = group.map(|group| (group as u32).into()).into_iter().chain(ids(arguments)).collect();
        self.across_subgroup(op.into(), ty, &operands)
    }

    /// An instruction whose first operand is the scope of a subgroup.
    pub(in crate::lower) fn across_subgroup(&mut self, opcode: Opcode, ty: Value, rest: &[Operand]) -> Value {
        let scope = self.ir.uint(Scope::Subgroup as u32);
        self.ir.op(opcode, ty, &[&[scope.into()], rest].concat())
    }
}

fn combining_opcode(combiner: Combiner, scalar: Scalar) -> Op {
    use Op::*;
    match combiner {
        Combiner::Sum => scalar.select(GroupNonUniformFAdd, GroupNonUniformIAdd, GroupNonUniformIAdd),
        Combiner::Product => scalar.select(GroupNonUniformFMul, GroupNonUniformIMul, GroupNonUniformIMul),
        Combiner::Min => scalar.select(GroupNonUniformFMin, GroupNonUniformSMin, GroupNonUniformUMin),
        Combiner::Max => scalar.select(GroupNonUniformFMax, GroupNonUniformSMax, GroupNonUniformUMax),
        Combiner::And => GroupNonUniformBitwiseAnd,
        Combiner::Or => GroupNonUniformBitwiseOr,
        Combiner::Xor => GroupNonUniformBitwiseXor,
    }
}
