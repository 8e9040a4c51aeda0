//! The operands of comparisons, and of whatever else decides something.

use std::cell::RefCell;
use std::cmp::Ordering;

use super::{Input, Trace, Tracing};
use crate::backend::reference::number::{Width, float, signed};
use crate::backend::reference::value::{Slot, Value};
use crate::module::Id;
use crate::test;

/// How the bits of an operand are read.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Arithmetic {
    Unsigned,
    Signed,
    Float,
}

/// Something that a shader asks about one or two values. Its answers are numbered from 0.
#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Question {
    /// Is the first less, equal or greater? For each answer, whether the comparison holds.
    Comparison(Arithmetic, [bool; 3]),
    /// The same, in a minimum, a maximum or a clamp.
    Bound(Arithmetic),
    /// Which of these is a selector or an index? The last answer is none of them.
    Cases(Vec<u64>),
    /// Which of two conditions hold? The first is bit 0 of the answer.
    Both,
    /// Is it finite, a NaN, or infinite?
    Class,
}

/// What a shader does with an integer, where small ones would show little.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Usage {
    Bits,
    /// It holds a float, or several packed numbers.
    Floats,
}

/// The operands of a question, at one time that it was asked.
#[derive(Clone, Copy, Debug)]
pub struct Sighting {
    pub operands: [test::Value; 2],
    /// For each operand, one input that it depends on.
    pub inputs: [Option<Input>; 2],
}

#[derive(Clone, Debug)]
pub struct Decision {
    pub question: Question,
    /// For each answer that was given.
    pub sightings: Vec<Option<Sighting>>,
}

/// A step that only looks at its operands.
pub enum Watch {
    Question {
        question: Question,
        width: Width,
        seen: RefCell<Vec<Option<[Value; 2]>>>,
        operands: [Slot; 2],
    },
    Usage(Usage, Slot),
    /// With the type that it points to.
    Address(Id, Slot),
}

impl Question {
    pub fn answers(&self) -> usize {
        match self {
            Question::Comparison(..) | Question::Bound(_) | Question::Class => 3,
            Question::Cases(cases) => cases.len() + 1,
            Question::Both => 4,
        }
    }

    fn number(&self, bits: u64, width: Width) -> test::Value {
        match self {
            Question::Comparison(Arithmetic::Float, _) | Question::Bound(Arithmetic::Float) | Question::Class => {
                float(bits, width).into()
            }
            Question::Comparison(Arithmetic::Signed, _) | Question::Bound(Arithmetic::Signed) => {
                signed(bits, width).into()
            }
            _ => bits.into(),
        }
    }

    /// `None` where a NaN is compared.
    fn answer(&self, [a, b]: [u64; 2], width: Width) -> Option<usize> {
        let order = match (self, self.number(a, width), self.number(b, width)) {
            (Question::Cases(cases), ..) => return Some(cases.binary_search(&a).unwrap_or(cases.len())),
            (Question::Both, ..) => return Some((a & 1 | (b & 1) << 1) as usize),
            (Question::Class, a, _) => {
                return Some(usize::from(a.to_f64().is_nan()) + 2 * usize::from(a.to_f64().is_infinite()));
            }
            (_, test::Value::Int(a), test::Value::Int(b)) => a.cmp(&b),
            (_, a, b) => a.to_f64().partial_cmp(&b.to_f64())?,
        };
        [Ordering::Less, Ordering::Equal, Ordering::Greater].iter().position(|&it| it == order)
    }
}

impl Watch {
    pub fn question(question: Question, operands: [Slot; 2], width: Width) -> Watch {
        Watch::Question { seen: RefCell::new(vec![None; question.answers()]), question, width, operands }
    }

    /// `get` reads a register of one lane.
    pub fn look(&self, get: impl Fn(Slot) -> Value, trace: &mut Trace) {
        match *self {
            Watch::Question { ref question, width, ref seen, operands } => {
                let rank = |[a, b]: [Value; 2]| a.origin.or(b.origin).label();
                let values = operands.map(get);
                let answer = question.answer(values.map(|it| it.bits), width);
                if let Some(answer) = answer.filter(|_| values.iter().all(|it| it.is_defined())) {
                    let kept = &mut seen.borrow_mut()[answer];
                    *kept = kept.filter(|&old| rank(old) >= rank(values)).or(Some(values));
                }
            }
            Watch::Usage(usage, slot) => {
                let is_small = |value: Value| (value.bits as i32).unsigned_abs() <= u16::MAX.into();
                let input = trace.tracing.input(get(slot).origin).filter(|_| is_small(get(slot)));
                trace.usages.extend(input.map(|input| (input, usage)));
            }
            Watch::Address(pointee, slot) => {
                trace.addresses.extend(trace.tracing.input(get(slot).origin).map(|it| (it, (get(slot).bits, pointee))));
            }
        }
    }

    pub fn decision(&self, tracing: Tracing) -> Option<Decision> {
        let Watch::Question { question, width, seen, .. } = self else { return None };
        let sighting = |values: [Value; 2]| Sighting {
            operands: values.map(|it| question.number(it.bits, *width)),
            inputs: values.map(|it| tracing.input(it.origin)),
        };
        let seen = seen.borrow();
        seen.iter().any(Option::is_some).then(|| Decision {
            question: question.clone(),
            sightings: seen.iter().map(|values| values.map(sighting)).collect(),
        })
    }
}
