//! Wave and quad intrinsics, as subgroup operations.

use spirv::{BuiltIn, GroupOperation};

use super::{Builder, Domain, Form, Formula, Intrinsics, Uniform};
use crate::hir::{BinaryOp, Combiner, Operation, SubgroupOp};
use crate::hlsl::check::{Call, Checked, Ty, Value};
use crate::hlsl::numeric::Base;
use crate::target::SpirvVersion;

pub(super) fn lookup(name: &str) -> Option<Uniform> {
    use Domain::*;
    use Form::*;
    use GroupOperation::{ExclusiveScan, Reduce};
    const BOOL: Domain = Only(Base::Bool);
    let (domain, form, formula): (Domain, Form, Formula) = match name {
        "WaveActiveSum" => (Number, Rows, |c, x| combine(c, Combiner::Sum, Reduce, x)),
        "WaveActiveProduct" => (Number, Rows, |c, x| combine(c, Combiner::Product, Reduce, x)),
        "WaveActiveMin" => (Number, Rows, |c, x| combine(c, Combiner::Min, Reduce, x)),
        "WaveActiveMax" => (Number, Rows, |c, x| combine(c, Combiner::Max, Reduce, x)),
        "WaveActiveBitAnd" => (Integer, Rows, |c, x| combine(c, Combiner::And, Reduce, x)),
        "WaveActiveBitOr" => (Integer, Rows, |c, x| combine(c, Combiner::Or, Reduce, x)),
        "WaveActiveBitXor" => (Integer, Rows, |c, x| combine(c, Combiner::Xor, Reduce, x)),
        "WavePrefixSum" => (Number, Rows, |c, x| combine(c, Combiner::Sum, ExclusiveScan, x)),
        "WavePrefixProduct" => (Number, Rows, |c, x| combine(c, Combiner::Product, ExclusiveScan, x)),
        "WaveActiveCountBits" => (BOOL, Sized(1), |c, x| count(c, Reduce, ballot(c, x))),
        "WavePrefixCountBits" => (BOOL, Sized(1), |c, x| count(c, ExclusiveScan, ballot(c, x))),
        "WaveActiveBallot" => (BOOL, Sized(1), ballot),
        "WaveActiveAllTrue" => (BOOL, Sized(1), |c, x| group(c, SubgroupOp::All, x, Ty::BOOL)),
        "WaveActiveAnyTrue" => (BOOL, Sized(1), |c, x| group(c, SubgroupOp::Any, x, Ty::BOOL)),
        "WaveActiveAllEqual" => (Any, Components, |c, x| group(c, SubgroupOp::AllEqual, x, Ty::BOOL)),
        "WaveMatch" => (Any, Whole, matching_lanes),
        "QuadAny" => (BOOL, Sized(1), |c, x| across_quad(c, BinaryOp::BitOr, x[0])),
        "QuadAll" => (BOOL, Sized(1), |c, x| across_quad(c, BinaryOp::BitAnd, x[0])),
        _ => return None,
    };
    Some(Uniform { arity: 1, domain, form, formula })
}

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
        code.binary(op, x, group(code, SubgroupOp::QuadSwap, &[x, code.uint(direction)], Ty::BOOL))
    })
}

impl Intrinsics<'_, '_> {
    pub(super) fn wave_intrinsic(&mut self, name: &str, call: &Call) -> Checked<Option<Value>> {
        let builtin = match name {
            "WaveGetLaneCount" => BuiltIn::SubgroupSize,
            "WaveGetLaneIndex" => BuiltIn::SubgroupLocalInvocationId,
            "GetGroupWaveCount" => BuiltIn::NumSubgroups,
            "GetGroupWaveIndex" => BuiltIn::SubgroupId,
            _ => return self.wave_operation(name, call),
        };
        let [] = self.tree.arguments(call)?;
        Ok(Some(self.stage_io().builtin_input(builtin, Ty::UINT, call.span)))
    }

    fn wave_operation(&mut self, name: &str, call: &Call) -> Checked<Option<Value>> {
        Ok(Some(match name {
            "WaveIsFirstLane" => {
                let [] = self.tree.arguments(call)?;
                group(&self.tree.code(call.span), SubgroupOp::Elect, &[], Ty::BOOL)
            }
            "IsHelperLane" => {
                let [] = self.tree.arguments(call)?;
                self.stage_io().is_helper_lane(call.span)
            }
            "WaveReadLaneFirst" => {
                let [value] = self.tree.arguments(call)?;
                self.read_other_lane(call, SubgroupOp::BroadcastFirst, value, None)?
            }
            "WaveReadLaneAt" | "QuadReadLaneAt" => self.read_lane_at(call, name == "QuadReadLaneAt")?,
            "QuadReadAcrossX" => self.read_across(call, 0)?,
            "QuadReadAcrossY" => self.read_across(call, 1)?,
            "QuadReadAcrossDiagonal" => self.read_across(call, 2)?,
            "WaveMultiPrefixSum" => self.partitioned_prefix(call, Combiner::Sum, Domain::Number)?,
            "WaveMultiPrefixProduct" => self.partitioned_prefix(call, Combiner::Product, Domain::Number)?,
            "WaveMultiPrefixBitAnd" | "WaveMultiPrefixAnd" => {
                self.partitioned_prefix(call, Combiner::And, Domain::Integer)?
            }
            "WaveMultiPrefixBitOr" | "WaveMultiPrefixOr" => {
                self.partitioned_prefix(call, Combiner::Or, Domain::Integer)?
            }
            "WaveMultiPrefixBitXor" | "WaveMultiPrefixXor" => {
                self.partitioned_prefix(call, Combiner::Xor, Domain::Integer)?
            }
            "WaveMultiPrefixCountBits" => {
                let mask = self.tree.vector(Base::U32, 4);
                let [bit, mask] = self.tree.typed_arguments(call, [Ty::BOOL, mask])?;
                let code = self.tree.code(call.span);
                count(&code, GroupOperation::ExclusiveScan, code.binary(BinaryOp::BitAnd, ballot(&code, &[bit]), mask))
            }
            _ => return Ok(None),
        }))
    }

    fn read_across(&mut self, call: &Call, direction: u32) -> Checked<Value> {
        let [value] = self.tree.arguments(call)?;
        let direction = self.tree.uint(direction, call.span);
        self.read_other_lane(call, SubgroupOp::QuadSwap, value, Some(direction))
    }

    fn read_lane_at(&mut self, call: &Call, in_quad: bool) -> Checked<Value> {
        let [value, lane] = self.tree.arguments(call)?;
        let mut lane = self.tree.convert(lane, Ty::UINT)?;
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

    fn partitioned_prefix(&mut self, call: &Call, combiner: Combiner, domain: Domain) -> Checked<Value> {
        let [value, mask] = self.tree.arguments(call)?;
        let value = self.unify(call, &[value], domain, Form::Whole)?;
        let mask = self.tree.convert_to_vector(mask, Base::U32, 4)?;
        let code = self.tree.code(call.span);
        let mask = code.once(mask);
        Ok(code
            .by_rows(&value, &|x| combine(&code, combiner, GroupOperation::PartitionedExclusiveScanEXT, &[x[0], mask])))
    }
}
