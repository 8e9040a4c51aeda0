//! Operations on scalars. A kernel is a plain function that applies one of them to every active lane.

pub mod combine;
pub mod float;
pub mod integer;

use super::code::Arithmetic;
use super::diagnosis::{Cause, Events};
use super::number::{self, Width};
use super::trace::Rounding;
use super::value::{Mask, Origin, Registers, Site, Value};

pub type Kernel = fn(&mut Alu);

/// The step of an atomic operation or a reduction.
pub type Combine = fn(u64, u64, Width) -> u64;

/// One arithmetic step, about to run.
pub struct Alu<'a> {
    pub op: &'a Arithmetic,
    pub site: Site,
    pub mask: Mask,
    pub registers: &'a mut Registers,
    pub events: &'a mut Events,
    /// Of a traced run.
    pub rounding: Option<&'a mut Rounding>,
}

/// How a kernel sees an operand.
pub trait Input: Copy {
    fn decode(bits: u64, width: Width) -> Self;
}

/// What a kernel may give.
pub trait Output: Sized {
    fn encode(self, width: Width) -> Result<u64, Cause>;

    #[inline]
    fn disturb(self, _: &mut Rounding, _: Width) -> Self {
        self
    }
}

impl Alu<'_> {
    /// The result is undefined if any operand is.
    #[inline]
    pub fn map<const N: usize, I: Input, O: Output>(&mut self, function: impl Fn([I; N]) -> O) {
        let (&Arithmetic { result, width, operands, widths, .. }, site) = (self.op, self.site);
        self.registers.map(result, std::array::from_fn(|at| operands[at]), self.mask, |values: [Value; N]| {
            let origin = values.iter().fold(Origin::DEFINED, |origin, value| origin.or(value.origin));
            let mut result = function(std::array::from_fn(|at| I::decode(values[at].bits, widths[at])));
            if let Some(rounding) = &mut self.rounding {
                result = result.disturb(rounding, width);
            }
            match result.encode(width) {
                Ok(bits) => Value::derived(bits, origin),
                Err(cause) if origin.is_defined() => self.events.undefined(site, cause, origin),
                Err(_) => Value::undefined(origin),
            }
        });
    }

    /// For an operation that only moves or combines the single bits of its first `data` operands. Undefined bits that do
    /// not reach the result do no harm.
    #[inline]
    pub fn bitwise<const N: usize, O: Output>(&mut self, data: usize, function: impl Fn([u64; N]) -> O) {
        let (op, site) = (self.op, self.site);
        self.registers.map(op.result, std::array::from_fn(|at| op.operands[at]), self.mask, |values: [Value; N]| {
            let origin = values.iter().fold(Origin::DEFINED, |origin, value| origin.or(value.origin));
            if origin.is_defined() {
                return match function(values.map(|value| value.bits)).encode(op.width) {
                    Ok(bits) => Value::derived(bits, origin),
                    Err(cause) => self.events.undefined(site, cause, origin),
                };
            }
            let evaluate = |bits: &[u64; 4]| function(std::array::from_fn(|at| bits[at])).encode(op.width).ok();
            partly_defined(op, &values, data, &evaluate)
        });
    }
}

/// Tries the undefined bits both ways. The bits of the result that never change are defined.
#[cold]
fn partly_defined(
    op: &Arithmetic,
    values: &[Value],
    data: usize,
    evaluate: &dyn Fn(&[u64; 4]) -> Option<u64>,
) -> Value {
    let first_of = |values: &[Value]| values.iter().fold(Origin::DEFINED, |origin, value| origin.or(value.origin));
    let (mut low, mut high) = ([0; 4], [0; 4]);
    for (at, value) in values.iter().enumerate() {
        let unknown = if value.is_defined() { 0 } else { !u64::from(value.known) & number::ones(op.widths[at]) };
        (low[at], high[at]) = (value.bits & !unknown, value.bits | unknown);
    }
    let control = first_of(&values[data..]);
    let Some(bits) = evaluate(&low).filter(|_| control.is_defined()) else {
        return Value::undefined(control.or(first_of(values)));
    };
    let difference = |operands: &[u64; 4]| evaluate(operands).map_or(u64::MAX, |other| other ^ bits);
    let (mut changed, mut origin) = (difference(&high), Origin::DEFINED);
    for at in (0..data).filter(|&at| low[at] != high[at]) {
        let mut operands = low;
        operands[at] = high[at];
        let own = difference(&operands);
        changed |= own;
        origin = if own == 0 { origin } else { origin.or(values[at].origin) };
    }
    if changed == 0 {
        Value::new(bits)
    } else {
        Value { bits, origin: origin.or(first_of(values)), known: !changed as u32 }
    }
}

impl Input for u64 {
    #[inline]
    fn decode(bits: u64, _: Width) -> u64 {
        bits
    }
}

impl Input for i64 {
    #[inline]
    fn decode(bits: u64, width: Width) -> i64 {
        number::signed(bits, width)
    }
}

impl Input for f64 {
    #[inline]
    fn decode(bits: u64, width: Width) -> f64 {
        number::float(bits, width)
    }
}

impl Output for u64 {
    #[inline]
    fn encode(self, width: Width) -> Result<u64, Cause> {
        Ok(self & number::ones(width))
    }
}

impl Output for i64 {
    #[inline]
    fn encode(self, width: Width) -> Result<u64, Cause> {
        self.cast_unsigned().encode(width)
    }
}

impl Output for bool {
    #[inline]
    fn encode(self, _: Width) -> Result<u64, Cause> {
        Ok(self.into())
    }
}

impl Output for f64 {
    #[inline]
    fn encode(self, width: Width) -> Result<u64, Cause> {
        Ok(number::float_bits(self, width))
    }

    #[inline]
    fn disturb(self, rounding: &mut Rounding, width: Width) -> f64 {
        rounding.result(self, width)
    }
}

/// The result of a division of floats.
struct Quotient {
    number: f64,
    divisor: f64,
}

impl Output for Quotient {
    #[inline]
    fn encode(self, width: Width) -> Result<u64, Cause> {
        self.number.encode(width)
    }

    #[inline]
    fn disturb(self, rounding: &mut Rounding, width: Width) -> Quotient {
        Quotient { number: rounding.quotient(self.number, self.divisor, width), ..self }
    }
}

impl<T: Output> Output for Result<T, Cause> {
    #[inline]
    fn encode(self, width: Width) -> Result<u64, Cause> {
        self?.encode(width)
    }

    #[inline]
    fn disturb(self, rounding: &mut Rounding, width: Width) -> Self {
        self.map(|result| result.disturb(rounding, width))
    }
}
