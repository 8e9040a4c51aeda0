//! Seeded inputs. What the first module is given, the second is given too, byte for byte.

use std::collections::{HashMap, HashSet};

use super::interface::{Interface, Leaf};
use crate::suite::random::Random;
use crate::test::{Format, MAX_RESOURCE_BYTES, Numeric, Scalar, Value};

#[derive(Clone, Copy)]
pub(super) struct Round {
    pub number: u32,
    /// Signed integers may be negative.
    pub signed: bool,
}

pub(super) struct Inputs {
    seed: u64,
    round: Round,
    buffers: HashMap<String, Vec<u8>>,
    /// The bindings that either module compares depths with.
    pub comparing: HashSet<(u32, u32)>,
}

impl Inputs {
    pub fn new(seed: u64, round: Round, interfaces: &[Interface]) -> Inputs {
        let variables = interfaces.iter().flat_map(|interface| &interface.variables);
        let comparing = variables.filter(|variable| variable.compares).map(|variable| variable.slot).collect();
        Inputs { seed, round, buffers: HashMap::new(), comparing }
    }

    pub fn source(&self, key: &str) -> Source {
        Source { random: Random::new(&format!("{} {} {key}", self.seed, self.round.number)), signed: self.round.signed }
    }

    /// Padding holds numbers too, so that a member read from the wrong place shows.
    pub fn buffer(&mut self, key: &str, leaves: &[Leaf]) -> Result<Vec<u8>, String> {
        let numbers = || leaves.iter().map(|leaf| (leaf.offset, leaf.scalar.unwrap_or(Scalar::U32)));
        let size = numbers().map(|(offset, scalar)| offset.saturating_add(scalar.size())).max().unwrap_or(4);
        if size > MAX_RESOURCE_BYTES / 16 {
            return Err(format!("a buffer of {size} bytes passes the limit of {}", MAX_RESOURCE_BYTES / 16));
        }
        let mut source = self.source(key);
        let bytes = self.buffers.entry(key.to_owned()).or_default();
        let known = bytes.len();
        (known..size.next_multiple_of(16))
            .step_by(4)
            .for_each(|at| Scalar::F32.write(bytes, at, source.number(Scalar::F32)));
        numbers()
            .filter(|&(offset, _)| offset >= known)
            .for_each(|(at, scalar)| scalar.write(bytes, at, source.number(scalar)));
        Ok(bytes.clone())
    }
}

pub(super) struct Source {
    random: Random,
    signed: bool,
}

impl Source {
    /// Floats are sixteenths other than 0, so that sums and products are exact and quotients finite.
    pub fn number(&mut self, scalar: Scalar) -> Value {
        let sign = if scalar.is_signed() && self.signed && self.random.one_in(2) { -1 } else { 1 };
        match scalar.is_float() {
            true => Value::Float(f64::from(sign * self.random.within(1..=31)) / 16.0),
            false => Value::Int((sign * self.random.within(0..=3)).into()),
        }
    }

    pub fn texels(&mut self, format: Format, count: usize) -> Vec<u8> {
        let mut channel = || match format.numeric() {
            Numeric::Uint => f64::from(self.random.below(100)),
            Numeric::Sint => f64::from(self.random.within(-50..=50)),
            _ => f64::from(self.random.below(256)) / 256.0,
        };
        (0..count).flat_map(|_| format.encode([(); 4].map(|()| channel()))).collect()
    }
}
