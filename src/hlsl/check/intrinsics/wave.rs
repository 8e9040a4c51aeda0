//! Wave and quad intrinsics, as subgroup operations.

use spirv::{BuiltIn, GroupOperation, Op, Scope};

use super::{Builder, Domain, Form, Formula, Uniform, math};
use crate::hir::{BinaryOp, Operand};
use crate::hlsl::check::{Call, Checked, Checker, Ty, Value};
use crate::hlsl::numeric::Base;
use crate::source::Span;
use crate::target::{SpirvVersion, Stage};

const SUM: [Op; 3] = [Op::GroupNonUniformFAdd, Op::GroupNonUniformIAdd, Op::GroupNonUniformIAdd];
const PRODUCT: [Op; 3] = [Op::GroupNonUniformFMul, Op::GroupNonUniformIMul, Op::GroupNonUniformIMul];
const MIN: [Op; 3] = [Op::GroupNonUniformFMin, Op::GroupNonUniformSMin, Op::GroupNonUniformUMin];
const MAX: [Op; 3] = [Op::GroupNonUniformFMax, Op::GroupNonUniformSMax, Op::GroupNonUniformUMax];
const AND: [Op; 3] = [Op::GroupNonUniformBitwiseAnd; 3];
const OR: [Op; 3] = [Op::GroupNonUniformBitwiseOr; 3];
const XOR: [Op; 3] = [Op::GroupNonUniformBitwiseXor; 3];

pub(super) fn lookup(name: &str) -> Option<Uniform> {
    use Domain::*;
    use Form::*;
    use GroupOperation::{ExclusiveScan, Reduce};
    const BOOL: Domain = Only(Base::Bool);
    let (domain, form, formula): (Domain, Form, Formula) = match name {
        "WaveActiveSum" => (Number, Rows, |c, x| combine(c, SUM, Reduce, x)),
        "WaveActiveProduct" => (Number, Rows, |c, x| combine(c, PRODUCT, Reduce, x)),
        "WaveActiveMin" => (Number, Rows, |c, x| combine(c, MIN, Reduce, x)),
        "WaveActiveMax" => (Number, Rows, |c, x| combine(c, MAX, Reduce, x)),
        "WaveActiveBitAnd" => (Integer, Rows, |c, x| combine(c, AND, Reduce, x)),
        "WaveActiveBitOr" => (Integer, Rows, |c, x| combine(c, OR, Reduce, x)),
        "WaveActiveBitXor" => (Integer, Rows, |c, x| combine(c, XOR, Reduce, x)),
        "WavePrefixSum" => (Number, Rows, |c, x| combine(c, SUM, ExclusiveScan, x)),
        "WavePrefixProduct" => (Number, Rows, |c, x| combine(c, PRODUCT, ExclusiveScan, x)),
        "WaveActiveCountBits" => (BOOL, Sized(1), |c, x| count(c, Reduce, ballot(c, x))),
        "WavePrefixCountBits" => (BOOL, Sized(1), |c, x| count(c, ExclusiveScan, ballot(c, x))),
        "WaveActiveBallot" => (BOOL, Sized(1), ballot),
        "WaveActiveAllTrue" => (BOOL, Sized(1), |c, x| group(c, Op::GroupNonUniformAll, None, x, Ty::BOOL)),
        "WaveActiveAnyTrue" => (BOOL, Sized(1), |c, x| group(c, Op::GroupNonUniformAny, None, x, Ty::BOOL)),
        "WaveActiveAllEqual" => (Any, Components, |c, x| group(c, Op::GroupNonUniformAllEqual, None, x, Ty::BOOL)),
        "WaveMatch" => (Any, Whole, matching_lanes),
        "QuadAny" => (BOOL, Sized(1), |c, x| across_quad(c, BinaryOp::BitOr, x[0])),
        "QuadAll" => (BOOL, Sized(1), |c, x| across_quad(c, BinaryOp::BitAnd, x[0])),
        _ => return None,
    };
    Some(Uniform { arity: 1, domain, form, formula })
}

fn group(code: &Builder, op: Op, operation: Option<GroupOperation>, arguments: &[Value], ty: Ty) -> Value {
    let mut operands = vec![Operand::Number(Scope::Subgroup as u32)];
    operands.extend(operation.map(|operation| Operand::Literal(operation as u32)));
    operands.extend(arguments.iter().map(|argument| Operand::Value(argument.expr)));
    code.instruction(op, operands, ty)
}

fn combine(code: &Builder, ops: [Op; 3], operation: GroupOperation, x: &[Value]) -> Value {
    group(code, math::for_kind(code.base(x[0]), ops), Some(operation), x, x[0].ty)
}

fn ballot(code: &Builder, x: &[Value]) -> Value {
    group(code, Op::GroupNonUniformBallot, None, x, code.vector_type(Base::U32, 4))
}

fn count(code: &Builder, operation: GroupOperation, lanes: Value) -> Value {
    group(code, Op::GroupNonUniformBallotBitCount, Some(operation), &[lanes], Ty::UINT)
}

fn matching_lanes(code: &Builder, x: &[Value]) -> Value {
    let lanes = |part| code.core(Op::GroupNonUniformPartitionEXT, &[part], code.vector_type(Base::U32, 4));
    code.reduce(BinaryOp::BitAnd, &code.components(x[0]).into_iter().map(lanes).collect::<Vec<_>>())
}

fn across_quad(code: &Builder, op: BinaryOp, x: Value) -> Value {
    (0..2).fold(x, |x, direction| {
        let x = code.once(x);
        code.binary(op, x, group(code, Op::GroupNonUniformQuadSwap, None, &[x, code.uint(direction)], Ty::BOOL))
    })
}

impl Checker<'_> {
    pub(super) fn wave_intrinsic(&mut self, name: &str, call: &Call) -> Checked<Option<Value>> {
        let builtin = match name {
            "WaveGetLaneCount" => BuiltIn::SubgroupSize,
            "WaveGetLaneIndex" => BuiltIn::SubgroupLocalInvocationId,
            "GetGroupWaveCount" => BuiltIn::NumSubgroups,
            "GetGroupWaveIndex" => BuiltIn::SubgroupId,
            _ => return self.wave_operation(name, call),
        };
        let [] = self.arguments(call)?;
        Ok(Some(self.builtin_input(builtin, Ty::UINT, call.span)))
    }

    fn wave_operation(&mut self, name: &str, call: &Call) -> Checked<Option<Value>> {
        Ok(Some(match name {
            "WaveIsFirstLane" => {
                let [] = self.arguments(call)?;
                group(&self.code(call.span), Op::GroupNonUniformElect, None, &[], Ty::BOOL)
            }
            "IsHelperLane" => {
                let [] = self.arguments(call)?;
                self.is_helper_lane(call.span)
            }
            "WaveReadLaneFirst" => {
                let [value] = self.arguments(call)?;
                self.read_other_lane(call, Op::GroupNonUniformBroadcastFirst, value, None)?
            }
            "WaveReadLaneAt" | "QuadReadLaneAt" => self.read_lane_at(call, name == "QuadReadLaneAt")?,
            "QuadReadAcrossX" => self.read_across(call, 0)?,
            "QuadReadAcrossY" => self.read_across(call, 1)?,
            "QuadReadAcrossDiagonal" => self.read_across(call, 2)?,
            "WaveMultiPrefixSum" => self.partitioned_prefix(call, SUM, Domain::Number)?,
            "WaveMultiPrefixProduct" => self.partitioned_prefix(call, PRODUCT, Domain::Number)?,
            "WaveMultiPrefixBitAnd" | "WaveMultiPrefixAnd" => self.partitioned_prefix(call, AND, Domain::Integer)?,
            "WaveMultiPrefixBitOr" | "WaveMultiPrefixOr" => self.partitioned_prefix(call, OR, Domain::Integer)?,
            "WaveMultiPrefixBitXor" | "WaveMultiPrefixXor" => self.partitioned_prefix(call, XOR, Domain::Integer)?,
            "WaveMultiPrefixCountBits" => {
                let mask = self.vector(Base::U32, 4);
                let [bit, mask] = self.typed_arguments(call, [Ty::BOOL, mask])?;
                let code = self.code(call.span);
                count(&code, GroupOperation::ExclusiveScan, code.binary(BinaryOp::BitAnd, ballot(&code, &[bit]), mask))
            }
            _ => return Ok(None),
        }))
    }

    /// Before SPIR-V 1.6 the built-in variable does not follow `discard`.
    pub fn is_helper_lane(&mut self, span: Span) -> Value {
        match self.stage {
            Some(stage) if stage != Stage::Fragment => self.boolean(false, span),
            _ if self.settings.spirv >= SpirvVersion::V1_6 => {
                self.builtin_input(BuiltIn::HelperInvocation, Ty::BOOL, span)
            }
            _ => self.code(span).instruction(Op::IsHelperInvocationEXT, Vec::new(), Ty::BOOL),
        }
    }

    fn read_across(&mut self, call: &Call, direction: u32) -> Checked<Value> {
        let [value] = self.arguments(call)?;
        let direction = self.uint(direction, call.span);
        self.read_other_lane(call, Op::GroupNonUniformQuadSwap, value, Some(direction))
    }

    fn read_lane_at(&mut self, call: &Call, in_quad: bool) -> Checked<Value> {
        let [value, lane] = self.arguments(call)?;
        let mut lane = self.convert(lane, Ty::UINT)?;
        // Before SPIR-V 1.5 a quad broadcast takes only a constant lane.
        if in_quad && (self.integer_of(lane).is_some() || self.settings.spirv >= SpirvVersion::V1_5) {
            return self.read_other_lane(call, Op::GroupNonUniformQuadBroadcast, value, Some(lane));
        }
        if in_quad {
            let own = self.builtin_input(BuiltIn::SubgroupLocalInvocationId, Ty::UINT, call.span);
            let code = self.code(call.span);
            lane = code.or(code.binary(BinaryOp::BitAnd, own, code.uint(!3)), lane);
        }
        self.read_other_lane(call, Op::GroupNonUniformShuffle, value, Some(lane))
    }

    fn read_other_lane(&mut self, call: &Call, op: Op, value: Value, lane: Option<Value>) -> Checked<Value> {
        let value = self.concrete(value);
        let is_numeric = self.numeric(value.ty).is_some();
        let parts = if is_numeric { vec![value] } else { self.flatten(value)? };
        for &part in &parts {
            self.numeric_argument(call, part)?;
        }
        let code = self.code(call.span);
        let lane = lane.map(|lane| code.once(lane));
        let read = |x: &[Value]| group(&code, op, None, &x.iter().copied().chain(lane).collect::<Vec<_>>(), x[0].ty);
        let parts: Vec<_> = parts.into_iter().map(|part| code.by_rows(&[part], &read)).collect();
        if is_numeric { Ok(parts[0]) } else { self.assemble(value.ty, &parts, call.span) }
    }

    fn partitioned_prefix(&mut self, call: &Call, ops: [Op; 3], domain: Domain) -> Checked<Value> {
        let [value, mask] = self.arguments(call)?;
        let value = self.unify(call, &[value], domain, Form::Whole)?;
        let mask = self.convert_to_vector(mask, Base::U32, 4)?;
        let code = self.code(call.span);
        let mask = code.once(mask);
        Ok(code.by_rows(&value, &|x| combine(&code, ops, GroupOperation::PartitionedExclusiveScanEXT, &[x[0], mask])))
    }
}
