//! Adds the steps that a traced run has besides the shader's own.

use spirv::{Decoration, GlslStd450Op as Extended, Op as Opcode};

use super::{Decoded, Decoder};
use crate::backend::reference::code::Op;
use crate::backend::reference::trace::{Arithmetic, Input, Question, Usage, Watch};
use crate::backend::reference::value::{Origin, Slot};
use crate::module::{Id, Type};

/// The first elements of a table that a search tries to reach, each by itself.
const WATCHED_ELEMENTS: u64 = 64;

/// How far a constant is followed back to the specialization constants that it is made of.
const MAX_DEPTH: u32 = 8;

impl Decoder<'_> {
    fn is_traced(&self) -> bool {
        self.setting.tracing.is_some()
    }

    fn ask(&mut self, question: &Question, operands: [Slot; 2]) {
        if self.is_traced() {
            self.push(Op::Watch(Box::new(Watch::question(question.clone(), operands, self.width(operands[0])))));
        }
    }

    /// Asks about each component of two of the instruction's operands.
    fn ask_each(&mut self, question: &Question, [first, second]: [usize; 2]) -> Decoded<()> {
        let (first, second) = (self.operand(first)?, self.operand(second)?);
        first.iter().zip(second.iter()).for_each(|(&a, &b)| self.ask(question, [a, b]));
        Ok(())
    }

    fn note_usage(&mut self, usage: Usage, operand: usize) -> Decoded<()> {
        self.operand(operand)?.iter().for_each(|&slot| self.push(Op::Watch(Box::new(Watch::Usage(usage, slot)))));
        Ok(())
    }

    pub(super) fn watch_operation(&mut self, op: Opcode) -> Decoded<()> {
        use Opcode::*;
        match op {
            _ if !self.is_traced() => Ok(()),
            LogicalAnd | LogicalOr => self.ask_each(&Question::Both, [0, 1]),
            IsNan | IsInf => self.ask_each(&Question::Class, [0, 0]),
            BitwiseAnd => self.note_usage(Usage::Bits, 0).and(self.note_usage(Usage::Bits, 1)),
            ShiftRightLogical | ShiftRightArithmetic | BitFieldUExtract | BitFieldSExtract | BitCount => {
                self.note_usage(Usage::Bits, 0)
            }
            Bitcast if matches!(self.module.component(self.ty), Type::Float { .. }) => {
                self.note_usage(Usage::Floats, 0)
            }
            _ => comparison(op).map_or(Ok(()), |question| self.ask_each(&question, [0, 1])),
        }
    }

    pub(super) fn watch_extended(&mut self, op: Extended) -> Decoded<()> {
        use Extended::*;
        let bound = Question::Bound(match op {
            UMin | UMax | UClamp => Arithmetic::Unsigned,
            SMin | SMax | SClamp => Arithmetic::Signed,
            _ => Arithmetic::Float,
        });
        match op {
            _ if !self.is_traced() => Ok(()),
            Step => self.ask_each(&Question::Comparison(Arithmetic::Float, [true, true, false]), [0, 1]),
            FMin | NMin | UMin | SMin | FMax | NMax | UMax | SMax => self.ask_each(&bound, [0, 1]),
            FClamp | NClamp | UClamp | SClamp => self.ask_each(&bound, [0, 1]).and(self.ask_each(&bound, [0, 2])),
            SmoothStep => self.ask_each(&bound, [2, 0]).and(self.ask_each(&bound, [2, 1])),
            UnpackHalf2x16 | UnpackUnorm4x8 | UnpackSnorm4x8 | UnpackUnorm2x16 | UnpackSnorm2x16 => {
                self.note_usage(Usage::Floats, 0)
            }
            FindILsb | FindUMsb | FindSMsb => self.note_usage(Usage::Bits, 0),
            _ => Ok(()),
        }
    }

    pub(super) fn watch_both(&mut self, a: Slot, b: Slot) {
        self.ask(&Question::Both, [a, b]);
    }

    /// `cases` are in order.
    pub(super) fn watch_cases(&mut self, selector: Slot, cases: impl Iterator<Item = u64>) {
        if self.is_traced() && self.width(selector) > 1 {
            self.ask(&Question::Cases(cases.collect()), [selector; 2]);
        }
    }

    pub(super) fn watch_index(&mut self, index: Slot, length: u64) {
        self.watch_cases(index, 0..length.min(WATCHED_ELEMENTS));
    }

    /// `result` is that of the instruction at hand, which may have turned an integer into a pointer.
    pub(super) fn watch_address(&mut self, result: &[Slot]) {
        if let (Type::Pointer { pointee: Some(pointee), .. }, &[slot], true) =
            (self.module.ty(self.ty), result, self.is_traced())
        {
            self.push(Op::Watch(Box::new(Watch::Address(pointee, slot))));
        }
    }

    /// Specialization has answered the comparisons within a constant, so they are asked where it is first used.
    pub(super) fn watch_constant(&mut self, definition: (Opcode, &[u32])) -> Decoded<()> {
        let (Opcode::SpecConstantOp, &[op, a, b]) = definition else { return Ok(()) };
        let question = match Opcode::from_u32(op) {
            Some(Opcode::LogicalAnd | Opcode::LogicalOr) => Some(Question::Both),
            op => op.and_then(comparison),
        };
        if let Some(question) = question
            && let (&[a], &[b]) = (&self.value(a)?[..], &self.value(b)?[..])
        {
            self.ask(&question, [a, b]);
        }
        Ok(())
    }

    /// The label of a constant that specialization can change.
    pub(super) fn constant_label(&self, id: Id) -> Origin {
        self.label_within(id, MAX_DEPTH)
    }

    fn label_within(&self, id: Id, depth: u32) -> Origin {
        let (Some(tracing), Some(definition)) = (self.setting.tracing, self.module.definition(id)) else {
            return Origin::DEFINED;
        };
        match (self.module.decoration((id, None), Decoration::SpecId), definition.parts()) {
            (Some(number), _) => tracing.label(Input::Constant(number)),
            (_, (Opcode::SpecConstantOp, [_, operands @ ..])) if depth > 0 => {
                operands.iter().take(3).fold(Origin::DEFINED, |origin, &it| origin.or(self.label_within(it, depth - 1)))
            }
            _ => Origin::DEFINED,
        }
    }
}

fn comparison(op: Opcode) -> Option<Question> {
    use Arithmetic::{Float, Signed, Unsigned};
    use Opcode::*;
    let holds = match op {
        IEqual | FOrdEqual | FUnordEqual => [false, true, false],
        INotEqual | FOrdNotEqual | FUnordNotEqual => [true, false, true],
        ULessThan | SLessThan | FOrdLessThan | FUnordLessThan => [true, false, false],
        ULessThanEqual | SLessThanEqual | FOrdLessThanEqual | FUnordLessThanEqual => [true, true, false],
        UGreaterThan | SGreaterThan | FOrdGreaterThan | FUnordGreaterThan => [false, false, true],
        UGreaterThanEqual | SGreaterThanEqual | FOrdGreaterThanEqual | FUnordGreaterThanEqual => [false, true, true],
        _ => return None,
    };
    let arithmetic = match op {
        ULessThan | ULessThanEqual | UGreaterThan | UGreaterThanEqual => Unsigned,
        IEqual | INotEqual | SLessThan | SLessThanEqual | SGreaterThan | SGreaterThanEqual => Signed,
        _ => Float,
    };
    Some(Question::Comparison(arithmetic, holds))
}
