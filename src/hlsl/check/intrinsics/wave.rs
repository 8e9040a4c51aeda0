//! Wave and quad intrinsics, as subgroup operations.

use spirv::GroupOperation::{ExclusiveScan, Reduce};
use spirv::{BuiltIn, GroupOperation};

use super::table::Domain::{Arithmetic, Integer, OnlyInteger};
use super::table::Operation::{Check, Components, Input, Rows, Whole};
use super::table::{BOOL, BOOLS, Intrinsic, OTHER, T, UINT, UINT4, row};
use super::{Builder, Intrinsics};
use crate::hir::Combiner::{And, Max, Min, Or, Product, Sum, Xor};
use crate::hir::{BinaryOp, Combiner, Operation, SubgroupOp};
use crate::hlsl::check::{Call, Checked, Ty, Value};
use crate::hlsl::numeric::Base;
use crate::target::SpirvVersion;

#[rustfmt::skip]
pub const ROWS: &[Intrinsic] = &[
    row("WaveActiveSum", &[T], T, Rows(|c, x| combine(c, Sum, Reduce, x))).over(Arithmetic).since(0),
    row("WaveActiveProduct", &[T], T, Rows(|c, x| combine(c, Product, Reduce, x))).over(Arithmetic).since(0),
    row("WaveActiveMin", &[T], T, Rows(|c, x| combine(c, Min, Reduce, x))).over(Arithmetic).since(0),
    row("WaveActiveMax", &[T], T, Rows(|c, x| combine(c, Max, Reduce, x))).over(Arithmetic).since(0),
    row("WaveActiveBitAnd", &[T], T, Rows(|c, x| combine(c, And, Reduce, x))).over(OnlyInteger).since(0),
    row("WaveActiveBitOr", &[T], T, Rows(|c, x| combine(c, Or, Reduce, x))).over(OnlyInteger).since(0),
    row("WaveActiveBitXor", &[T], T, Rows(|c, x| combine(c, Xor, Reduce, x))).over(OnlyInteger).since(0),
    row("WavePrefixSum", &[T], T, Rows(|c, x| combine(c, Sum, ExclusiveScan, x))).over(Arithmetic).since(0),
    row("WavePrefixProduct", &[T], T, Rows(|c, x| combine(c, Product, ExclusiveScan, x))).over(Arithmetic).since(0),
    row("WaveMultiPrefixSum", &[T, UINT4], T, Whole(|c, x| prefix(c, Sum, x))).over(Arithmetic).elementwise().since(5),
    row("WaveMultiPrefixProduct", &[T, UINT4], T,
        Whole(|c, x| prefix(c, Product, x))).over(Arithmetic).elementwise().since(5),
    row("WaveMultiPrefixBitAnd", &[T, UINT4], T, Whole(|c, x| prefix(c, And, x))).over(Integer).elementwise().since(5),
    row("WaveMultiPrefixBitOr", &[T, UINT4], T, Whole(|c, x| prefix(c, Or, x))).over(Integer).elementwise().since(5),
    row("WaveMultiPrefixBitXor", &[T, UINT4], T, Whole(|c, x| prefix(c, Xor, x))).over(Integer).elementwise().since(5),
    row("WaveMultiPrefixAnd", &[T, UINT4], T, Whole(|c, x| prefix(c, And, x))).over(Integer).elementwise().since(5),
    row("WaveMultiPrefixOr", &[T, UINT4], T, Whole(|c, x| prefix(c, Or, x))).over(Integer).elementwise().since(5),
    row("WaveMultiPrefixXor", &[T, UINT4], T, Whole(|c, x| prefix(c, Xor, x))).over(Integer).elementwise().since(5),
    row("QuadReadAcrossX", &[T], T, Rows(|c, x| swap(c, x[0], 0))).since(0),
    row("QuadReadAcrossY", &[T], T, Rows(|c, x| swap(c, x[0], 1))).since(0),
    row("QuadReadAcrossDiagonal", &[T], T, Rows(|c, x| swap(c, x[0], 2))).since(0),
    row("WaveMultiPrefixCountBits", &[BOOL, UINT4], UINT, Whole(count_in_partition)).since(5),
    row("WaveActiveCountBits", &[BOOL], UINT, Whole(|c, x| count(c, Reduce, ballot(c, x)))).since(0),
    row("WavePrefixCountBits", &[BOOL], UINT, Whole(|c, x| count(c, ExclusiveScan, ballot(c, x)))).since(0),
    row("WaveActiveBallot", &[BOOL], UINT4, Whole(ballot)).since(0),
    row("WaveActiveAllTrue", &[BOOL], BOOL, Whole(|c, x| group(c, SubgroupOp::All, x, Ty::BOOL))).since(0),
    row("WaveActiveAnyTrue", &[BOOL], BOOL, Whole(|c, x| group(c, SubgroupOp::Any, x, Ty::BOOL))).since(0),
    row("WaveActiveAllEqual", &[T], BOOLS, Components(|c, x| group(c, SubgroupOp::AllEqual, x, Ty::BOOL))).since(0),
    row("WaveMatch", &[T], UINT4, Whole(matching_lanes)).reduced_by(BinaryOp::BitAnd).since(5),
    row("WaveIsFirstLane", &[], BOOL, Whole(|c, x| group(c, SubgroupOp::Elect, x, Ty::BOOL))).since(0),
    row("WaveReadLaneFirst", &[T], T, Check(|it, call| it.read_first(call))).elementwise().since(0),
    row("WaveReadLaneFirst", &[OTHER], OTHER, Check(|it, call| it.read_first(call))).since(0),
    row("WaveReadLaneAt", &[T, UINT], T, Check(|it, call| it.read_lane_at(call, false))).elementwise().since(0),
    row("WaveReadLaneAt", &[OTHER, UINT], OTHER, Check(|it, call| it.read_lane_at(call, false))).since(0),
    row("QuadReadLaneAt", &[T, UINT], T, Check(|it, call| it.read_lane_at(call, true))).elementwise().since(0),
    row("QuadAny", &[BOOL], BOOL, Whole(|c, x| across_quad(c, BinaryOp::BitOr, x[0]))).since(7),
    row("QuadAll", &[BOOL], BOOL, Whole(|c, x| across_quad(c, BinaryOp::BitAnd, x[0]))).since(7),
    row("WaveGetLaneCount", &[], UINT, Input(BuiltIn::SubgroupSize)).since(0),
    row("WaveGetLaneIndex", &[], UINT, Input(BuiltIn::SubgroupLocalInvocationId)).since(0),
    row("GetGroupWaveCount", &[], UINT, Input(BuiltIn::NumSubgroups)).since(10),
    row("GetGroupWaveIndex", &[], UINT, Input(BuiltIn::SubgroupId)).since(10),
    row("IsHelperLane", &[], BOOL, Check(|it, call| Ok(it.stage_io().is_helper_lane(call.span)))).since(6),
];

/// `arguments` are the value and the selector, as far as `op` takes them.
fn group(code: &Builder, op: SubgroupOp, arguments: &[Value], ty: Ty) -> Value {
    let [value, selector] = [0, 1].map(|at| arguments.get(at).map(|argument| argument.expr));
    code.operation(Operation::Subgroup { op, value, selector }, ty)
}

fn combine(code: &Builder, combiner: Combiner, operation: GroupOperation, x: &[Value]) -> Value {
    group(code, SubgroupOp::Combine(combiner, operation), x, x[0].ty)
}

fn ballot(code: &Builder, x: &[Value]) -> Value {
    group(code, SubgroupOp::Ballot, x, code.vector_type(Base::U32, 4))
}

fn count(code: &Builder, operation: GroupOperation, lanes: Value) -> Value {
    group(code, SubgroupOp::BitCount(operation), &[lanes], Ty::UINT)
}

fn matching_lanes(code: &Builder, x: &[Value]) -> Value {
    let lanes = |part| group(code, SubgroupOp::Partition, &[part], code.vector_type(Base::U32, 4));
    code.reduce(BinaryOp::BitAnd, &code.components(x[0]).into_iter().map(lanes).collect::<Vec<_>>())
}

fn across_quad(code: &Builder, op: BinaryOp, x: Value) -> Value {
    (0..2).fold(x, |x, direction| {
        let x = code.once(x);
        code.binary(op, x, swap(code, x, direction))
    })
}

fn swap(code: &Builder, x: Value, direction: u32) -> Value {
    group(code, SubgroupOp::QuadSwap, &[x, code.uint(direction)], x.ty)
}

/// An exclusive scan within the partition whose mask is the second argument.
fn prefix(code: &Builder, combiner: Combiner, x: &[Value]) -> Value {
    let mask = code.once(x[1]);
    code.by_rows(&x[..1], &|x| combine(code, combiner, GroupOperation::PartitionedExclusiveScanEXT, &[x[0], mask]))
}

fn count_in_partition(code: &Builder, x: &[Value]) -> Value {
    count(code, ExclusiveScan, code.binary(BinaryOp::BitAnd, ballot(code, &x[..1]), x[1]))
}

impl Intrinsics<'_, '_> {
    fn read_first(&mut self, call: &Call) -> Checked<Value> {
        self.read_other_lane(call, SubgroupOp::BroadcastFirst, call.arguments[0], None)
    }

    fn read_lane_at(&mut self, call: &Call, in_quad: bool) -> Checked<Value> {
        let [value, mut lane] = self.tree.arguments(call)?;
        // Before SPIR-V 1.5 a quad broadcast takes only a constant lane.
        if in_quad && (self.tree.integer_of(lane).is_some() || self.tree.settings.spirv >= SpirvVersion::V1_5) {
            return self.read_other_lane(call, SubgroupOp::QuadBroadcast, value, Some(lane));
        }
        if in_quad {
            let own = self.stage_io().builtin_input(BuiltIn::SubgroupLocalInvocationId, Ty::UINT, call.span);
            let code = self.tree.code(call.span);
            lane = code.or(code.binary(BinaryOp::BitAnd, own, code.uint(!3)), lane);
        }
        self.read_other_lane(call, SubgroupOp::Shuffle, value, Some(lane))
    }

    fn read_other_lane(&mut self, call: &Call, op: SubgroupOp, value: Value, lane: Option<Value>) -> Checked<Value> {
        let value = self.tree.concrete(value);
        let is_numeric = self.tree.numeric(value.ty).is_some();
        let parts = if is_numeric { vec![value] } else { self.tree.flatten(value)? };
        for &part in &parts {
            self.tree.numeric_argument(call, part)?;
        }
        let code = self.tree.code(call.span);
        let lane = lane.map(|lane| code.once(lane));
        let read = |x: &[Value]| group(&code, op, &x.iter().copied().chain(lane).collect::<Vec<_>>(), x[0].ty);
        let parts: Vec<_> = parts.into_iter().map(|part| code.by_rows(&[part], &read)).collect();
        if is_numeric { Ok(parts[0]) } else { self.tree.assemble(value.ty, &parts, call.span) }
    }
}
