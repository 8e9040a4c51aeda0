//! A compute shader in which each workgroup is one full subgroup. An invocation takes its row from its lane, so nothing
//! depends on how a device maps invocations to lanes.

use super::play_with_full_subgroups;
use crate::program::subgroup::LANE;
use crate::program::{Block, Expr, Kind, Language, Mode, Program, Type};
use crate::suite::random::Random;
use crate::suite::table::{Expected, Table, workgroup_index};
use crate::suite::variant::Variant;
use crate::test::{Test, Value};
use crate::{Problem, Session};

const SUBGROUPS: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Flow {
    Uniform,
    /// The checks stand in a branch that only some lanes take.
    Divergent,
}

/// One invocation, as a model sees it.
#[derive(Clone, Copy)]
pub struct Lane {
    pub row: usize,
    pub index: usize,
    pub size: usize,
    /// A bit for each active lane of its subgroup.
    pub active: u128,
}

impl Lane {
    /// The row of another lane, if that is active.
    pub fn row_of(self, index: usize) -> Option<usize> {
        (index < self.size && self.active >> index & 1 == 1).then(|| self.row - self.index + index)
    }

    /// The rows of the active lanes in a range.
    pub fn rows(self, indices: std::ops::Range<usize>) -> impl Iterator<Item = usize> {
        indices.filter_map(move |index| self.row_of(index))
    }

    pub fn peers(self) -> impl Iterator<Item = usize> {
        self.rows(0..self.size)
    }

    pub fn cluster(self, size: usize) -> std::ops::Range<usize> {
        let first = self.index / size * size;
        first..first + size
    }
}

/// The bits below `count`.
pub fn first_bits(count: usize) -> u128 {
    u128::MAX.checked_shr(128 - count as u32).unwrap_or(0)
}

/// A value in the shader, and its components in each row.
pub struct Input {
    pub expr: Expr,
    pub values: Vec<Vec<Value>>,
}

impl Input {
    /// Of a scalar.
    pub fn number(&self, row: usize) -> usize {
        self.values[row][0].to_int() as usize
    }
}

pub struct Lanes<'a> {
    pub size: usize,
    pub random: &'a mut Random,
    pub table: Table,
    pub program: Program,
    pub test: Test,
    pub body: Block,
    variant: Variant,
    /// The active lanes of each subgroup, in divergent flow.
    masks: Option<Vec<u128>>,
    inputs: usize,
}

impl Lanes<'_> {
    pub fn new(variant: Variant, size: u32, random: &mut Random) -> Lanes<'_> {
        let (table, mut program) = (Table::new(SUBGROUPS * size as usize), Program::compute([size, 1, 1]));
        program.main.assign(&table.row, workgroup_index() * size + LANE.value());
        let (test, body, masks, inputs) = Default::default();
        Lanes { size: size as usize, random, table, program, test, body, variant, masks, inputs }
    }

    pub fn language(&self) -> Language {
        self.variant.language
    }

    pub fn rows(&self) -> usize {
        SUBGROUPS * self.size
    }

    /// Lets only some lanes run the checks, in runs of `together`. Only maximal reconvergence promises that all of those
    /// are active at once.
    pub fn diverge(&mut self, together: usize) {
        let runs = (self.size / together).max(1);
        let mut mask = |subgroup: usize| {
            let odd_one = self.random.index(runs);
            let is_active = |&run: &usize| match subgroup {
                0 => run > 0,
                1 => run == odd_one,
                2 => run != odd_one,
                _ => run == odd_one || self.random.one_in(2),
            };
            (0..runs).filter(is_active).map(|run| first_bits(together) << (run * together)).sum()
        };
        self.masks = Some((0..SUBGROUPS).map(&mut mask).collect());
        self.program.modes.push(Mode::maximal_reconvergence());
    }

    pub fn lane(&self, row: usize) -> Lane {
        let active = self.masks.as_ref().map_or(u128::MAX, |masks| masks[row / self.size]) & first_bits(self.size);
        Lane { row, index: row % self.size, size: self.size, active }
    }

    /// A scalar and a vector, which operations on this kind of component are tried with.
    pub fn shapes(&mut self, kind: Kind) -> [Type; 2] {
        self.program.modes.push(Mode::subgroup_type(kind));
        [Type::Scalar(kind), Type::vector(kind, 2 + self.random.index(3))]
    }

    /// `column` gives one component for all lanes of a subgroup, whose number it gets. Inactive lanes load it too, so
    /// an operation that takes them in goes wrong.
    pub fn input(&mut self, ty: &Type, mut column: impl FnMut(&mut Random, usize) -> Vec<Value>) -> Input {
        let mut values = vec![Vec::new(); self.rows()];
        for (subgroup, lanes) in values.chunks_mut(self.size).enumerate() {
            for _ in 0..ty.components() {
                lanes.iter_mut().zip(column(self.random, subgroup)).for_each(|(lane, value)| lane.push(value));
            }
        }
        self.inputs += 1;
        let loaded = self.table.input(ty, |row| values[row].clone());
        Input { expr: self.program.main.local(&format!("input{}", self.inputs), loaded), values }
    }

    /// Every component of every lane is drawn anew.
    pub fn varying(&mut self, ty: &Type, mut draw: impl FnMut(&mut Random) -> Value) -> Input {
        let size = self.size;
        self.input(ty, |random, _| (0..size).map(|_| draw(random)).collect())
    }

    /// All lanes of a subgroup have the same value.
    pub fn uniform(&mut self, ty: &Type, mut draw: impl FnMut(&mut Random) -> Value) -> Input {
        let size = self.size;
        self.input(ty, |random, _| vec![draw(random); size])
    }

    /// `model` gives the components for an active lane, or `None` where they are undefined.
    pub fn check(&mut self, label: &str, value: Expr, model: impl Fn(Lane) -> Option<Vec<Value>>) {
        let lanes: Vec<_> = (0..self.rows()).map(|row| self.lane(row)).collect();
        self.table.check(&mut self.body, label, value, |row| match lanes[row].row_of(lanes[row].index) {
            Some(_) => model(lanes[row]).map_or(Expected::Undefined, Expected::values),
            None => Expected::Unreached,
        });
    }

    pub fn check_scalar<T: Into<Value>>(&mut self, label: &str, value: Expr, model: impl Fn(Lane) -> T) {
        self.check(label, value, |lane| Some(vec![model(lane).into()]));
    }

    pub fn play(mut self, session: &mut Session) -> Result<(), Problem> {
        match &self.masks {
            Some(masks) => {
                let is_active = self.table.conditions(|row| masks[row / self.size] >> (row % self.size) & 1 == 1);
                self.program.main.when(is_active, |block| *block = self.body);
            }
            None => self.program.main.0.extend(self.body.0),
        }
        self.table.dispatch(&mut self.test, self.variant.shader(&self.program), SUBGROUPS as u32, []);
        play_with_full_subgroups(session, self.test)
    }
}
