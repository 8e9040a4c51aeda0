//! Each operation runs on a cell of each invocation's own, and then on cells that many invocations contend for. What is
//! checked there does not depend on their order.

use crate::program::atomic::{Atomic, Cell};
use crate::program::ordering::{Scope, Semantics, barrier, fence};
use crate::program::{Access, Block, Expr, Kind, Mode, Reduction, Type};
use crate::suite::cells::{Cells, Place};
use crate::suite::operands;
use crate::suite::random::Random;
use crate::suite::table::{Expected, FREE_BINDING, Table};
use crate::suite::variant::Variant;
use crate::test::{Check, Probe, Rule, Scalar, Test, Value};

const ROWS: usize = 128;

/// The cells that the invocations share for one operation.
const CONTENDED: usize = 4;

#[derive(Clone, Copy)]
pub struct Subject {
    pub place: Place,
    pub scalar: Scalar,
    pub atomics: &'static [Atomic],
    /// The operations state their scope, under the Vulkan memory model.
    pub is_scoped: bool,
}

/// The life of one cell.
struct Change {
    label: String,
    first: Value,
    last: Value,
}

struct Builder<'a> {
    random: &'a mut Random,
    table: Table,
    cells: Cells,
    kind: Kind,
    semantics: Option<Semantics>,
    changes: Vec<Change>,
}

pub fn test(subject: Subject, variant: Variant, random: &mut Random) -> Test {
    let Subject { place, scalar, atomics, is_scoped } = subject;
    let (workgroups, scope) = if place.is_hidden() { (1, Scope::Workgroup) } else { (4, Scope::Device) };
    let (table, mut program) = Table::compute(workgroups, ROWS as u32 / workgroups);
    program.modes.extend(is_scoped.then(Mode::vulkan_memory_model));
    let count = atomics.len() * (ROWS + CONTENDED);
    let access = if place.is_hidden() { Access::Coherent } else { Access::ReadWrite };
    let cells = Cells::new("cells", place, scalar, count, FREE_BINDING).with_access(access);
    let semantics = is_scoped.then(|| Semantics::relaxed(scope));
    let mut builder = Builder { random, table, cells, kind: scalar.into(), semantics, changes: Vec::new() };
    let body = Block::build(|block| {
        for &atomic in atomics {
            block.scope(|block| builder.alone(block, atomic));
            block.scope(|block| builder.contended(block, atomic));
        }
    });

    let (Builder { table, cells, changes, .. }, mut test) = (builder, Test::default());
    let firsts: Vec<_> = changes.iter().map(|change| change.first).collect();
    let mut bound = Vec::from_iter(cells.add_to(&mut test, &firsts));
    if place.is_hidden() {
        let copy = Cells::new("copy", Place::Buffer, scalar, count, FREE_BINDING + 1);
        bound.extend(copy.add_to(&mut test, &firsts));
        let transfer = |block: &mut Block, from: &Cells, to: &Cells| {
            block.repeat("round", count.div_ceil(ROWS) as u32, |block, round| {
                let index = block.local("index", round * ROWS as u32 + &table.row);
                block.when(index.less(count as u32), |block| to.at(&index).store(block, &from.at(&index).load()));
            });
        };
        let wait = |block: &mut Block| {
            let fence = fence(Scope::Device, Some(place.class()));
            [fence.clone(), barrier(), fence].into_iter().for_each(|call| block.run(call));
        };
        transfer(&mut program.main, &copy, &cells);
        wait(&mut program.main);
        program.main.0.extend(body.0);
        wait(&mut program.main);
        transfer(&mut program.main, &cells, &copy);
    } else {
        program.main.0.extend(body.0);
    }
    let (checked, _) = *bound.last().expect("a resource holds the results");
    table.dispatch(&mut test, variant.shader(&program), workgroups, bound.into_iter().map(|(_, binding)| binding));
    let probe = |(at, change): (usize, Change)| {
        Probe::new(at * scalar.size(), scalar, Rule::equal(change.last)).with_label(change.label)
    };
    test.expect(checked, Check::Values(changes.into_iter().enumerate().map(probe).collect()));
    test
}

impl Builder<'_> {
    fn any(&mut self) -> Value {
        operands::any(self.kind, self.random)
    }

    /// The same number but for its lowest or its highest bit.
    fn near(&mut self, value: Value) -> Value {
        let scalar = self.kind.stored();
        scalar.decode(scalar.to_bits(value) ^ self.random.pick(&[1, 1 << (8 * scalar.size() - 1)]))
    }

    fn input(&mut self, mut value: impl FnMut(usize) -> Value) -> Expr {
        self.table.input(&Type::Scalar(self.kind), |row| vec![value(row)])
    }

    /// The cell that the next changes begin with, counted on by `offset`.
    fn cell(&self, offset: Expr) -> Cell {
        self.cells.at(offset + self.changes.len() as u32)
    }

    /// Gives the first value, what a comparison expects, the operand, and the last value.
    fn draw(&mut self, atomic: Atomic) -> [Value; 4] {
        let (first, operand) = match atomic {
            Atomic::Combine(Reduction::Add) => {
                let pair = operands::to_combine(Reduction::Add, self.kind, 2, self.random);
                (pair[0], pair[1])
            }
            _ => (self.any(), self.any()),
        };
        let compared = if self.random.one_in(2) { first } else { self.near(first) };
        let last = match atomic {
            Atomic::Combine(reduction) => reduction.apply(self.kind, first, operand),
            Atomic::CompareExchange if compared != first => first,
            Atomic::Load => first,
            _ => operand,
        };
        [first, compared, operand, last]
    }

    fn alone(&mut self, block: &mut Block, atomic: Atomic) {
        let (cell, name) = (self.cell(self.table.row.clone()), atomic.name());
        let rows: Vec<_> = (0..ROWS).map(|_| self.draw(atomic)).collect();
        let columns = match atomic {
            Atomic::Load => 0..0,
            Atomic::CompareExchange => 1..3,
            _ => 2..3,
        };
        let operands: Vec<_> = columns.map(|column| self.input(|row| rows[row][column])).collect();
        let old = (atomic != Atomic::Store).then(|| block.unset("old", &cell.ty()));
        block.run(cell.atomic(atomic, &operands, old.as_ref(), self.semantics));
        if let Some(old) = old {
            self.table.check(block, &format!("the result of {name}"), old, |row| Expected::value(rows[row][0]));
        }
        let change = |(row, &[first, .., last]): (usize, &[Value; 4])| Change {
            label: format!("{name}, row {row}"),
            first,
            last,
        };
        self.changes.extend(rows.iter().enumerate().map(change));
    }

    fn contended(&mut self, block: &mut Block, atomic: Atomic) {
        let (cell, label) = (self.cell(&self.table.row % CONTENDED as u32), format!("contended {}", atomic.name()));
        let Atomic::Combine(reduction) = atomic else { return self.race(block, atomic, &cell, &label) };
        let lists =
            [(); CONTENDED].map(|()| operands::to_combine(reduction, self.kind, 1 + ROWS / CONTENDED, self.random));
        let operand = self.input(|row| lists[row % CONTENDED][1 + row / CONTENDED]);
        block.run(cell.atomic(atomic, &[operand], None, self.semantics));
        for list in lists {
            let last = list[1..].iter().fold(list[0], |sum, &operand| reduction.apply(self.kind, sum, operand));
            self.changes.push(Change { label: label.clone(), first: list[0], last });
        }
    }

    /// All invocations try to replace a cell's first value by one other value.
    fn race(&mut self, block: &mut Block, atomic: Atomic, cell: &Cell, label: &str) {
        let firsts = [(); CONTENDED].map(|()| self.any());
        let lasts = firsts.map(|first| if atomic == Atomic::Load { first } else { self.near(first) });
        let [first, last] = [firsts, lasts].map(|values| self.input(|row| values[row % CONTENDED]));
        let old = block.local("old", &last);
        let (operands, winners) = match atomic {
            Atomic::Load => (Vec::new(), ROWS),
            Atomic::CompareExchange => (vec![first.clone(), last], CONTENDED),
            Atomic::Store => (vec![last], 0),
            _ => (vec![last], CONTENDED),
        };
        block.run(cell.atomic(atomic, &operands, (atomic != Atomic::Store).then_some(&old), self.semantics));
        if atomic == Atomic::CompareExchange {
            // Once more without a result, which is another function in HLSL. No cell has its first value any longer.
            block.run(cell.atomic(atomic, &[first.clone(), Expr::filled(&old.ty, 1)], None, self.semantics));
        }
        self.table.sum(
            block,
            &format!("those that see the first value in a {label}"),
            old.equals(first),
            winners as u32,
        );
        let change = |(first, last)| Change { label: label.to_owned(), first, last };
        self.changes.extend(firsts.into_iter().zip(lasts).map(change));
    }
}
