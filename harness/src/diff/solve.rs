//! Proposes values of one input that would give a question the wanted answer.

use super::constants::ConstantPool;
use super::goals::Goal;
use crate::backend::reference::trace::{Arithmetic, Question, Sighting};
use crate::suite::random::Random;
use crate::test::{Scalar, Value};

/// Takes an operand to be a smooth function of the input, and follows its secants. Where that shows no way, it takes the
/// operand to be some of the input's bits.
pub(super) struct Solver<'a> {
    goal: &'a Goal,
    /// Which operand depends on the input.
    operand: usize,
    /// An integer that holds a float counts as that.
    scalar: Scalar,
    /// The input's first value, and the operand's then.
    start: [Value; 2],
    /// Values of the input, each with how far the operand was from its target.
    points: Vec<[f64; 2]>,
    last: Option<Value>,
}

impl<'a> Solver<'a> {
    /// Without its `value`, the input is taken to be the operand itself.
    pub fn new(goal: &'a Goal, operand: usize, scalar: Scalar, value: Option<Value>) -> Solver<'a> {
        let start = [value.unwrap_or(scalar.round(goal.sighting.operands[operand])), goal.sighting.operands[operand]];
        let mut solver = Solver { goal, operand, scalar, start, points: Vec::new(), last: None };
        solver.points.extend(value.map(|value| [value.to_f64(), solver.error(&goal.sighting)]));
        solver
    }

    /// What the operand should be.
    fn target(&self, sighting: &Sighting) -> Value {
        let (Goal { question, answer, .. }, other) = (self.goal, sighting.operands[1 - self.operand]);
        let direction = (*answer as i8 - 1) * if self.operand == 0 { 1 } else { -1 };
        match (question, other) {
            (Question::Cases(cases), _) => {
                cases.get(*answer).copied().or(cases.last().map(|it| it.wrapping_add(1))).unwrap_or(0).into()
            }
            (Question::Class, _) => [1.0, f64::NAN, f64::INFINITY][*answer].into(),
            (Question::Both, _) => (answer >> self.operand & 1 != 0).into(),
            (_, Value::Int(other)) => Value::Int(other + i128::from(direction)),
            (_, Value::Float(0.0)) => (f64::from(direction) / 8.0).into(),
            (_, Value::Float(other)) => (other + f64::from(direction) * other.abs() / 16.0).into(),
        }
    }

    fn error(&self, sighting: &Sighting) -> f64 {
        let is_signed =
            !matches!(self.goal.question, Question::Cases(_) | Question::Comparison(Arithmetic::Unsigned, _));
        match (sighting.operands[self.operand], self.target(sighting)) {
            // An unsigned difference that has wrapped around is a small negative one.
            (Value::Int(own), Value::Int(target)) if !is_signed && own.max(target) >> 32 == 0 => {
                f64::from((own - target) as i32)
            }
            (own, target) => own.to_f64() - target.to_f64(),
        }
    }

    /// What the run with the last proposal has shown.
    pub fn observe(&mut self, sighting: Option<&Sighting>) {
        let point = self.last.zip(sighting).map(|(value, sighting)| [value.to_f64(), self.error(sighting)]);
        self.points.extend(point.filter(|point| point.iter().all(|it| it.is_finite())));
    }

    /// `None` if it has no idea.
    pub fn propose(&mut self, constants: &ConstantPool, random: &mut Random) -> Option<Value> {
        let ([input, operand], target) = (self.start, self.target(&self.goal.sighting));
        let proposal = match (self.last, &self.points[..], input, operand) {
            (None, ..) if input.to_f64() == operand.to_f64() || self.goal.question == Question::Class => target,
            (None, _, Value::Int(input), Value::Int(operand)) => Value::Int(input + target.to_int() - operand),
            (None, ..) => self.away(input.to_f64() + target.to_f64() - operand.to_f64(), input),
            (Some(last), &[.., [x0, f0], [x1, f1]], ..) if f0 != f1 && x0 != x1 && last.to_f64() == x1 => {
                self.away(x1 - f1 * (x1 - x0) / (f1 - f0), last)
            }
            (Some(last), &[[x, _]], ..) if last.to_f64() == x => self.away(1.5 * x + 0.25, last),
            (_, _, Value::Int(input), Value::Int(operand)) => {
                let shifts: Vec<_> = constants.integers.iter().copied().filter(|it| (1..32).contains(it)).collect();
                let shift = if shifts.is_empty() || random.one_in(4) {
                    random.pick(&[0, 8, 16, 24])
                } else {
                    random.pick(&shifts)
                };
                Value::Int(match random.below(4) {
                    0 => input ^ i128::from(random.pick(&constants.integers)),
                    _ => input ^ (operand ^ target.to_int()) << shift,
                })
            }
            _ => return None,
        };
        let proposal = self.scalar.round(proposal);
        let is_sane = proposal.to_f64().is_finite() || self.goal.question == Question::Class;
        let is_new = self.last.replace(proposal) != Some(proposal);
        (is_sane && is_new).then_some(proposal)
    }

    /// A value of the input's type. An integer is rounded away from `from`, so that it moves.
    fn away(&self, number: f64, from: Value) -> Value {
        match self.scalar.is_float() {
            true => number.into(),
            false if (number - number.round()).abs() < 1e-6 => Value::Int(number.round() as i128),
            false => Value::Int(if number > from.to_f64() { number.ceil() } else { number.floor() } as i128),
        }
    }
}
