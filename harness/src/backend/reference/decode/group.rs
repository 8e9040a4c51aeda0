//! Subgroup operations and derivatives.

use spirv::{GroupOperation, Op as Opcode};

use super::{Decoded, Decoder, unsupported};
use crate::backend::reference::code::{GroupAction as Action, GroupOp, Op, Shuffle, Slots};
use crate::backend::reference::kernels::{Combine, combine, float, integer};
use crate::backend::reference::value::Slot;
use crate::module::Type;

fn vote(combine: Combine, cluster: Option<usize>) -> Action {
    Action::Reduce { combine, identity: 0, operation: GroupOperation::Reduce, cluster }
}

impl Decoder<'_> {
    pub(super) fn group(&mut self, op: Opcode) -> Decoded {
        use Opcode::*;
        let name = format!("{op:?}");
        // Vulkan has these only for subgroups, and the older forms name no scope.
        if name.starts_with("GroupNonUniform") && !matches!(op, GroupNonUniformQuadAllKHR | GroupNonUniformQuadAnyKHR) {
            self.words = self.words.get(1..).unwrap_or_default();
        }
        let action = match op {
            GroupNonUniformElect => return self.run_group(Action::Elect, Slots::default()),
            GroupNonUniformAllEqual | SubgroupAllEqualKHR => return self.all_equal(),
            GroupNonUniformAll | SubgroupAllKHR => vote(combine::AND, None),
            GroupNonUniformAny | SubgroupAnyKHR => vote(combine::OR, None),
            GroupNonUniformQuadAllKHR => vote(combine::AND, Some(4)),
            GroupNonUniformQuadAnyKHR => vote(combine::OR, Some(4)),
            GroupNonUniformBallot | SubgroupBallotKHR => Action::Ballot,
            GroupNonUniformInverseBallot => Action::BallotBit(None),
            GroupNonUniformBallotBitExtract => Action::BallotBit(Some(self.scalar(1)?)),
            GroupNonUniformBallotBitCount => Action::BallotCount(self.group_operation()?),
            GroupNonUniformBallotFindLSB => Action::BallotLowest,
            GroupNonUniformBallotFindMSB => Action::BallotHighest,
            GroupNonUniformBroadcastFirst | SubgroupFirstInvocationKHR => Action::First,
            GroupNonUniformBroadcast | SubgroupReadInvocationKHR => {
                Action::Shuffle(Shuffle::Broadcast, self.scalar(1)?)
            }
            GroupNonUniformShuffle => Action::Shuffle(Shuffle::Index, self.scalar(1)?),
            GroupNonUniformShuffleXor => Action::Shuffle(Shuffle::Xor, self.scalar(1)?),
            GroupNonUniformShuffleUp => Action::Shuffle(Shuffle::Up, self.scalar(1)?),
            GroupNonUniformShuffleDown => Action::Shuffle(Shuffle::Down, self.scalar(1)?),
            GroupNonUniformQuadBroadcast => Action::Shuffle(Shuffle::QuadBroadcast, self.scalar(1)?),
            GroupNonUniformQuadSwap => Action::Shuffle(Shuffle::Xor, self.constant(self.literal(1)? % 3 + 1, 32)),
            GroupNonUniformRotateKHR => Action::Shuffle(Shuffle::Rotate(self.cluster(2)?), self.scalar(1)?),
            _ => {
                let width = self.scalars(self.ty)?.first().copied().ok_or_else(|| self.invalid())?;
                let (combine, identity) =
                    combine::of(op, width).ok_or_else(|| unsupported(format_args!("Op{name}")))?;
                Action::Reduce { combine, identity, operation: self.group_operation()?, cluster: self.cluster(1)? }
            }
        };
        let [values] = self.operands()?;
        self.run_group(action, values)
    }

    /// Takes it off the operands.
    fn group_operation(&mut self) -> Decoded<GroupOperation> {
        use GroupOperation::{ClusteredReduce, ExclusiveScan, InclusiveScan, Reduce};
        let Some(operation @ (Reduce | InclusiveScan | ExclusiveScan | ClusteredReduce)) =
            GroupOperation::from_u32(self.word(0)?)
        else {
            return Err(unsupported("partitioned subgroup operations"));
        };
        self.words = &self.words[1..];
        Ok(operation)
    }

    fn cluster(&self, at: usize) -> Decoded<Option<usize>> {
        match self.words.get(at).map(|_| self.literal(at)).transpose()? {
            Some(size) if !size.is_power_of_two() => Err(self.invalid()),
            size => Ok(size.map(|size| size.min(1 << 16) as usize)),
        }
    }

    fn run_group(&mut self, action: Action, values: Slots) -> Decoded {
        let results = self.allocate_for(self.ty)?;
        if results.is_empty() {
            return Err(self.invalid());
        }
        self.push_group(action, &results, values);
        Ok(results)
    }

    fn push_group(&mut self, action: Action, results: &[Slot], values: Slots) {
        self.code.needs_helpers = true;
        self.push(Op::Group(Box::new(GroupOp { action, results: results.into(), values })));
    }

    fn all_equal(&mut self) -> Decoded {
        let ([own], ty) = (self.operands()?, self.module.type_of(self.word(0)?));
        let first = self.allocate_for(ty)?;
        self.push_group(Action::First, &first, own.clone());
        let equal = if matches!(self.module.component(ty), Type::Float { .. }) { float::EQUAL } else { integer::EQUAL };
        let each: Vec<_> = own.iter().zip(first).map(|(&own, first)| self.emit(equal, 1, &[own, first])).collect();
        let all = self.fold(integer::AND, &each);
        self.run_group(vote(combine::AND, None), [all].into())
    }

    pub(super) fn derivatives(&mut self, op: Opcode) -> Decoded {
        use Opcode::*;
        let ([value], is_coarse) = (self.operands()?, matches!(op, DPdxCoarse | DPdyCoarse | FwidthCoarse));
        Ok(match op {
            DPdx | DPdxFine | DPdxCoarse => self.derivative(&value, 1, is_coarse),
            DPdy | DPdyFine | DPdyCoarse => self.derivative(&value, 2, is_coarse),
            _ => {
                let [along_x, along_y] = [1, 2].map(|axis| {
                    self.derivative(&value, axis, is_coarse)
                        .into_iter()
                        .map(|it| self.apply(float::ABS, [it]))
                        .collect::<Vec<_>>()
                });
                self.zip(float::ADD, &along_x, &along_y)
            }
        })
    }

    pub(super) fn derivative(&mut self, vector: &[Slot], axis: usize, is_coarse: bool) -> Vec<Slot> {
        self.code.needs_helpers = true;
        let component = |&value: &Slot| {
            let result = self.register(self.width(value));
            self.push(Op::Derivative { result, value, axis, is_coarse });
            result
        };
        vector.iter().map(component).collect()
    }
}
