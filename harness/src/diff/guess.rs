//! Values to try for an input.

use std::collections::HashMap;

use super::constants::ConstantPool;
use super::style::{self, fraction, sign};
use crate::backend::reference::trace::{Input, Usage};
use crate::suite::random::Random;
use crate::test::{Scalar, Value};

const MAX_REMEMBERED: usize = 12;

/// For each input, the values that have decided something.
#[derive(Default)]
pub(super) struct Memory(HashMap<Input, Vec<Value>>);

impl Memory {
    pub fn remember(&mut self, input: Input, value: Value, random: &mut Random) {
        let values = self.0.entry(input).or_default();
        match values.contains(&value) {
            true => {}
            false if values.len() < MAX_REMEMBERED => values.push(value),
            false => values[random.index(MAX_REMEMBERED)] = value,
        }
    }

    /// One of them, or a number close by, which may lie between two thresholds.
    pub fn recall(&self, input: Input, random: &mut Random) -> Option<Value> {
        Some(match random.pick(self.0.get(&input)?) {
            Value::Float(number) if random.one_in(2) => {
                (number * (1.0 + sign(random) * 0.5f64.powi(random.pick(&[8, 15, 18])))).into()
            }
            value => value,
        })
    }
}

/// One of the shaders' own constants or a neighbour, an edge of the type, or a random number of any size.
pub(super) fn any(scalar: Scalar, constants: &ConstantPool, random: &mut Random) -> Value {
    if scalar.is_float() {
        let constant = random.pick(&constants.floats);
        return Value::Float(match random.below(8) {
            0 => constant,
            1 => constant * (0.5 + fraction(random)),
            2 => random.pick(&[0.0, 0.0, 1.0, -1.0, 0.5]),
            3 => f64::from(random.within(-9..=9)) / 2.0,
            4 => sign(random) * fraction(random) * 10f64.powi(random.within(-4..=4)),
            5 => f64::from(random.pick(&[2, 4, 8, 16, 32, 64])),
            _ => fraction(random) * random.pick(&[1.0, 1.0, -1.0, 4.0]),
        });
    }
    let (constant, bits) = (random.pick(&constants.integers), 8 * scalar.size() as u32);
    scalar.round(match random.below(10) {
        0 | 1 => constant.into(),
        2 => constant.wrapping_add(random.pick(&[-1, 1])).into(),
        3 => (1u64 << random.below(bits)).into(),
        4 => random.bits().into(),
        5 => random.pick(&[-1, -1, -2, i64::MIN >> (64 - bits), i64::MAX >> (64 - bits)]).into(),
        6 => random.within(-40..=200).into(),
        7 => style::for_usage(Usage::Floats, scalar, random),
        _ => random.within(0..=8).into(),
    })
}

/// One that is likely in range, wherever it is used.
pub(super) fn mild(scalar: Scalar, random: &mut Random) -> Value {
    match scalar.is_float() {
        true => (fraction(random) * random.pick(&[1.0, 1.0, 0.0, 0.01, 16.0])).into(),
        false => random.pick(&[0, 0, 0, 1, 1, 1, 2, 4, 16, 1024]).into(),
    }
}
