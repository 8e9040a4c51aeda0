//! The packed tables, as the build script wrote them.

use spirv::{BuiltIn, GlslStd450Op, Op};

use super::function::{Check, Formal, Function, Operand, Recipe, Role, Row, Traits};
use super::gate::{Conditions, Gate, Versions};
use super::pattern::{Element, Family, Number, Pattern, Sampled, Shapes, Size, Words};
use super::variables::{Kind, Variable, VariableName};
use crate::target::{Extension, Resource};
use crate::types::{Precision, Scalar};

/// The start and length of a run in one of the arrays, or in `TEXT`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Run(u16, u8);

impl Run {
    pub fn range(self) -> std::ops::Range<usize> {
        usize::from(self.0)..usize::from(self.0) + usize::from(self.1)
    }

    pub fn text(self) -> &'static str {
        &TEXT[self.range()]
    }
}

/// A scalar's bit in a row's mask.
pub const fn bit(scalar: Scalar) -> u32 {
    1 << scalar as u32
}

/// The indices of the items called `name`, in an array that is sorted by name.
pub fn named<T>(items: &[T], name: &str, name_of: impl Fn(&T) -> Run) -> std::ops::Range<usize> {
    let start = items.partition_point(|item| name_of(item).text() < name);
    start..start + items[start..].iter().take_while(|item| name_of(item).text() == name).count()
}

include!(concat!(env!("OUT_DIR"), "/builtins.rs"));
