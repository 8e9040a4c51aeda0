//! Operations in which lanes see each other: those of subgroups, and derivatives.

use spirv::GroupOperation;

use super::Machine;
use crate::backend::reference::code::{GroupAction, GroupOp, Leaf, Position, Shuffle};
use crate::backend::reference::diagnosis::{Cause, Stop};
use crate::backend::reference::kernels::Combine;
use crate::backend::reference::number::{float, float_bits, signed};
use crate::backend::reference::value::{Mask, Origin, Slot, Value, first_lanes, has_lane, lanes};

impl Machine<'_, '_> {
    pub(super) fn group(&mut self, op: &GroupOp) {
        let first = self.subgroup.mask.trailing_zeros() as usize;
        let pairs = op.results.iter().copied().zip(op.values.iter().copied());
        match op.action {
            GroupAction::Elect => self.each(op.results[0], |_, lane| Value::new((lane == first).into())),
            GroupAction::Ballot => self.ballot(op),
            GroupAction::First => pairs.for_each(|(result, value)| self.each(result, |it, _| it.get(value, first))),
            GroupAction::Shuffle(kind, operand) => pairs.for_each(|(result, value)| {
                self.each(result, |it, lane| {
                    it.source(kind, operand, lane).map_or_else(|it| it, |from| it.get(value, from))
                });
            }),
            GroupAction::Reduce { combine, identity, operation, cluster } => {
                pairs.for_each(|(result, value)| self.reduce([result, value], (combine, identity), operation, cluster));
            }
            _ => self.each(op.results[0], |it, lane| it.inspect_ballot(op, lane)),
        }
    }

    fn ballot(&mut self, op: &GroupOp) {
        let (mut ballot, mut origins) = (0 as Mask, [Origin::DEFINED; 4]);
        for lane in lanes(self.subgroup.mask) {
            let vote = self.get(op.values[0], lane);
            ballot |= Mask::from(vote.bits) << lane;
            origins[lane / 32] = origins[lane / 32].or(vote.origin);
        }
        for (word, (&result, origin)) in op.results.iter().zip(origins).enumerate() {
            self.each(result, |_, _| Value::derived(u64::from((ballot >> (32 * word)) as u32), origin));
        }
    }

    fn inspect_ballot(&mut self, op: &GroupOp, lane: usize) -> Value {
        let size = self.subgroup.size;
        let words = op.values.iter().take(size.div_ceil(32)).map(|&slot| self.get(slot, lane));
        let (ballot, origin) = words.rev().fold((0 as Mask, Origin::DEFINED), |(high, origin), word| {
            (high << 32 | Mask::from(word.bits), origin.or(word.origin))
        });
        let ballot = ballot & first_lanes(size);
        let count = |lanes| u64::from((ballot & first_lanes(lanes)).count_ones());
        let bits = match op.action {
            GroupAction::BallotBit(Some(index)) => match self.get(index, lane) {
                index if !index.is_defined() => return index,
                Value { bits, .. } if bits >= size as u64 => {
                    return self.undefined(Cause::Index { index: bits.cast_signed(), length: size as u64 });
                }
                Value { bits, .. } => has_lane(ballot, bits as usize).into(),
            },
            GroupAction::BallotBit(None) => has_lane(ballot, lane).into(),
            GroupAction::BallotCount(GroupOperation::InclusiveScan) => count(lane + 1),
            GroupAction::BallotCount(GroupOperation::ExclusiveScan) => count(lane),
            GroupAction::BallotCount(_) => count(size),
            _ if ballot == 0 && origin.is_defined() => return self.undefined(Cause::EmptyBallot),
            GroupAction::BallotLowest => ballot.trailing_zeros().into(),
            _ => ballot.checked_ilog2().unwrap_or(0).into(),
        };
        Value::derived(bits, origin)
    }

    /// The lane that a shuffle reads, or else its undefined result.
    fn source(&mut self, kind: Shuffle, slot: Slot, lane: usize) -> Result<usize, Value> {
        let (operand, mask) = (self.get(slot, lane), self.subgroup.mask);
        if !operand.is_defined() {
            return Err(Value::undefined(operand.origin));
        }
        let peers = match kind {
            Shuffle::Broadcast | Shuffle::Rotate(_) => mask,
            Shuffle::QuadBroadcast => mask & 0xf << (lane & !3),
            _ => 0,
        };
        if let Some(other) = lanes(peers).map(|peer| self.get(slot, peer).bits).find(|&bits| bits != operand.bits) {
            return Err(self.undefined(Cause::DivergentLane(operand.bits, other)));
        }
        let (own, operand) = (lane as i64, i64::from(operand.bits as u32));
        let source = match kind {
            Shuffle::Broadcast | Shuffle::Index => operand,
            Shuffle::Xor => own ^ operand,
            Shuffle::Up => own - operand,
            Shuffle::Down => own + operand,
            Shuffle::QuadBroadcast if operand >= 4 => {
                return Err(self.undefined(Cause::Index { index: operand, length: 4 }));
            }
            Shuffle::QuadBroadcast => (own & !3) + operand,
            Shuffle::Rotate(cluster) => {
                let within = cluster.unwrap_or(self.subgroup.size) as i64 - 1;
                (own + operand) & within | own & !within
            }
        };
        let is_active = (0..self.subgroup.size as i64).contains(&source) && has_lane(mask, source as usize);
        if is_active { Ok(source as usize) } else { Err(self.undefined(Cause::InactiveLane(source))) }
    }

    fn reduce(
        &mut self,
        [result, value]: [Slot; 2],
        step: (Combine, u64),
        operation: GroupOperation,
        cluster: Option<usize>,
    ) {
        let (size, width, (combine, identity)) = (self.subgroup.size, self.width(value), step);
        let cluster = cluster.unwrap_or(size);
        if cluster > size {
            let undefined = self.undefined(Cause::Index { index: cluster as i64 - 1, length: size as u64 });
            return self.each(result, |_, _| undefined);
        }
        for first in (0..size).step_by(cluster) {
            let (mask, mut total) = (self.subgroup.mask & first_lanes(cluster) << first, None::<Value>);
            for lane in lanes(mask) {
                let (own, before) = (self.get(value, lane), total.unwrap_or(Value::new(identity)));
                let add = |old: Value| Value::derived(combine(old.bits, own.bits, width), old.origin.or(own.origin));
                let after = total.map_or(own, add);
                self.set(result, lane, if operation == GroupOperation::ExclusiveScan { before } else { after });
                total = Some(after);
            }
            if let (GroupOperation::Reduce | GroupOperation::ClusteredReduce, Some(total)) = (operation, total) {
                self.subgroup.registers.fill(result, mask, total);
            }
        }
    }

    pub(super) fn derivative(&mut self, result: Slot, value: Slot, axis: usize, is_coarse: bool) {
        let (mask, width) = (self.subgroup.mask, self.width(value));
        self.each(result, |it, lane| {
            if mask >> (lane & !3) & 0xf != 0xf {
                return it.undefined(Cause::Derivative);
            }
            let first = if is_coarse { lane & !3 } else { lane & !axis };
            let (from, to) = (it.get(value, first), it.get(value, first | axis));
            let difference = float(to.bits, width) - float(from.bits, width);
            Value::derived(float_bits(difference, width), from.origin.or(to.origin))
        });
    }

    pub(super) fn interpolate(&mut self, results: &[Slot], pointer: Slot, at: Position<Slot>) -> Result<(), Stop> {
        let Some(fragments) = self.fragments else { return Ok(()) };
        for lane in lanes(self.subgroup.mask) {
            let pointer = self.get(pointer, lane);
            let mut origin = pointer.origin;
            let mut number = |slot: Slot, decode: fn(u64, u8) -> f64| {
                origin = origin.or(self.get(slot, lane).origin);
                decode(self.get(slot, lane).bits, self.width(slot))
            };
            let at = match at {
                Position::Centroid => Position::Centroid,
                Position::Sample(index) => Position::Sample(number(index, |bits, width| signed(bits, width) as f64)),
                Position::Offset(offset) => Position::Offset(offset.map(|slot| number(slot, float))),
            };
            for (offset, &result) in (0..).zip(results) {
                let value = match origin {
                    origin if origin.is_defined() => {
                        fragments.interpolate(lane, self.register(pointer, Leaf { offset, width: 0 })?, at)
                    }
                    origin => Value::undefined(origin),
                };
                self.set(result, lane, value.loaded_at(self.site));
            }
        }
        Ok(())
    }
}
