//! The inputs and results of a test with many invocations. Each invocation has a row, and each input or check a column.
//!
//! Numbers of up to 32 bits cross one buffer as words, so narrow types need no feature for storage. Those of 64 bits
//! cross a second buffer.

use ash::vk::DescriptorType;

use crate::program::atomic::{Atomic, Cell};
use crate::program::buffer::{BufferType, Form};
use crate::program::builtins::{FLOAT_BITS, FLOAT_FROM_BITS};
use crate::program::indexing::heap;
use crate::program::{Access, Block, Expr, Kind, Program, Reduction, StageBuiltin, Type};
use crate::test::{
    Binding, Check, Command, Descriptor, Pipeline, PipelineId, Probe, Resource, Rule, Scalar, Shader, Test, Value,
};

/// What a result holds until it is written.
pub const UNWRITTEN: u32 = 0x5eed_cafe;

/// The first binding that a table leaves to its test.
pub const FREE_BINDING: u32 = 2;

/// Beyond a few descriptors of any size.
const HEAP_INDEX: u32 = 256;

/// What one invocation must give.
pub enum Expected {
    /// A rule for each component.
    Rules(Vec<Rule>),
    /// The invocation does not come to the check.
    Unreached,
    /// The invocation computes an undefined value, which it must not store.
    Undefined,
}

impl Expected {
    pub fn values(values: impl IntoIterator<Item = impl Into<Value>>) -> Expected {
        Expected::Rules(values.into_iter().map(Rule::equal).collect())
    }

    pub fn value(value: impl Into<Value>) -> Expected {
        Expected::values([value])
    }
}

struct Storage {
    buffer: Expr,
    scalar: Scalar,
    bytes: Vec<u8>,
    probes: Vec<Probe>,
}

impl Storage {
    fn new(name: &str, scalar: Scalar, binding: u32) -> Storage {
        let buffer = Expr::buffer(name, &Type::scalar(scalar), binding, Access::ReadWrite);
        Storage { buffer, scalar, bytes: Vec::new(), probes: Vec::new() }
    }

    /// Appends numbers of the buffer's width, and gives the index of the first.
    fn push(&mut self, scalar: Scalar, values: impl Iterator<Item = Value>) -> usize {
        let first = self.bytes.len() / scalar.size();
        (first..).zip(values).for_each(|(index, value)| scalar.write(&mut self.bytes, index * scalar.size(), value));
        first
    }
}

pub struct Table {
    rows: usize,
    /// The invocation's row, which every function can read.
    pub row: Expr,
    words: Storage,
    wide: Option<Storage>,
    is_in_heap: bool,
}

/// The type in which a number crosses a buffer.
fn widened(kind: Kind) -> Scalar {
    match kind.stored() {
        scalar if scalar.size() >= 4 => scalar,
        Scalar::F16 => Scalar::F32,
        scalar if scalar.is_signed() => Scalar::I32,
        _ => Scalar::U32,
    }
}

/// The index of the workgroup, in a dispatch along x.
pub fn workgroup_index() -> Expr {
    let builtin = StageBuiltin { glsl: "gl_WorkGroupID", semantic: "SV_GroupID" };
    Expr::declared("workgroup", Type::vector(Scalar::U32, 3), builtin).part(0)
}

impl Table {
    /// Each shader must first assign [`Table::row`].
    pub fn new(rows: usize) -> Table {
        Table {
            rows,
            row: Expr::private("row", 0u32),
            words: Storage::new("words", Scalar::U32, 0),
            wide: None,
            is_in_heap: false,
        }
    }

    /// For GLSL, where a pipeline has either heaps or sets. Call it before any column is added.
    pub fn move_to_heap(&mut self) {
        let ty = BufferType::new("words", Form::Structured(Type::UINT), Access::ReadWrite);
        self.words.buffer = ty.elements(&heap("words", &ty.handle(), "").at(HEAP_INDEX));
        self.is_in_heap = true;
    }

    /// With a compute shader whose invocations take the rows in order.
    pub fn compute(workgroups: u32, width: u32) -> (Table, Program) {
        let (table, mut program) = (Table::new((workgroups * width) as usize), Program::compute([width, 1, 1]));
        program.main.assign(&table.row, workgroup_index() * width + Expr::local_index());
        (table, program)
    }

    fn storage(&mut self, scalar: Scalar) -> &mut Storage {
        if scalar.size() == 4 {
            return &mut self.words;
        }
        let element = if scalar.is_float() { Scalar::F64 } else { Scalar::U64 };
        let wide = self.wide.get_or_insert_with(|| Storage::new("wide", element, 1));
        assert_eq!(wide.scalar, element, "a table holds either doubles or 64-bit integers");
        wide
    }

    /// An input of any type, with the components that `values` gives for each row.
    pub fn input(&mut self, ty: &Type, values: impl FnMut(usize) -> Vec<Value>) -> Expr {
        let rows: Vec<_> = (0..self.rows).map(values).collect();
        self.load(ty, &rows, &mut 0)
    }

    fn load(&mut self, ty: &Type, rows: &[Vec<Value>], component: &mut usize) -> Expr {
        let &Type::Scalar(kind) = ty else {
            return Expr::construct(ty, ty.parts().map(|part| self.load(&part, rows, component)).collect::<Vec<_>>());
        };
        let (scalar, row) = (widened(kind), self.row.clone());
        let storage = self.storage(scalar);
        let first = storage.push(scalar, rows.iter().map(|values| values[*component]));
        *component += 1;
        let stored = storage.buffer.at(row + first as u32);
        match kind {
            Kind::Bool => stored.differs(0u32),
            _ if scalar == Scalar::F32 => FLOAT_FROM_BITS.of([stored]).to(kind),
            _ => stored.to(kind),
        }
    }

    /// An unsigned input.
    pub fn numbers(&mut self, mut number: impl FnMut(usize) -> u32) -> Expr {
        self.input(&Type::UINT, |row| vec![number(row).into()])
    }

    /// A Boolean input.
    pub fn conditions(&mut self, mut holds: impl FnMut(usize) -> bool) -> Expr {
        self.input(&Type::BOOL, |row| vec![holds(row).into()])
    }

    /// One word for all invocations, which no compiler can fold.
    pub fn uniform(&mut self, number: u32) -> Expr {
        let index = self.words.push(Scalar::U32, [number.into()].into_iter());
        self.words.buffer.at(index as u32)
    }

    /// Expects the sum of an unsigned or Boolean `term`, over the invocations that come here.
    pub fn sum(&mut self, block: &mut Block, label: &str, term: Expr, expected: u32) {
        self.words
            .probes
            .push(Probe::new(self.words.bytes.len(), Scalar::U32, Rule::equal(expected)).with_label(label));
        let sum = Cell::Place(self.uniform(0));
        block.run(sum.atomic(Atomic::Combine(Reduction::Add), &[term.to(Scalar::U32)], None, None));
    }

    /// The place of a result, which must end as `rule` says, or else stay [`UNWRITTEN`].
    pub fn output(&mut self, label: &str, scalar: Scalar, rule: impl Fn(usize) -> Option<Rule>) -> Expr {
        let (rows, row) = (self.rows, self.row.clone());
        let storage = self.storage(scalar);
        let first = storage.push(storage.scalar, std::iter::repeat_n(UNWRITTEN.into(), rows));
        for row in 0..rows {
            let (read_as, rule) = rule(row).map_or((storage.scalar, Rule::equal(UNWRITTEN)), |rule| (scalar, rule));
            let probe = Probe::new((first + row) * scalar.size(), read_as, rule);
            storage.probes.push(probe.with_label(format!("{label}, row {row}")));
        }
        storage.buffer.at(row + first as u32)
    }

    /// Evaluates `value` once, and stores each of its scalars.
    pub fn check(&mut self, block: &mut Block, label: &str, value: Expr, expected: impl FnMut(usize) -> Expected) {
        let expected: Vec<_> = (0..self.rows).map(expected).collect();
        let is_undefined = |row: usize| matches!(expected[row], Expected::Undefined);
        let is_defined = (0..self.rows).any(is_undefined).then(|| self.conditions(|row| !is_undefined(row)));
        block.scope(|block| {
            let scalars = block.local("result", value).scalars();
            for (component, value) in scalars.iter().enumerate() {
                let label = if scalars.len() > 1 { format!("{label}[{component}]") } else { label.to_owned() };
                let scalar = widened(value.ty.kind());
                let place = self.output(&label, scalar, |row| match &expected[row] {
                    Expected::Rules(rules) => Some(rules[component].clone()),
                    _ => None,
                });
                let stored = if scalar == Scalar::F32 { FLOAT_BITS.of([value.to(scalar)]) } else { value.to(scalar) }
                    .convert(&place.ty);
                let unwritten = Expr::filled(&place.ty, UNWRITTEN);
                block.assign(place, is_defined.as_ref().map_or(stored.clone(), |it| it.choose(&stored, unwritten)));
            }
        });
    }

    /// Binds the table to `pipeline`, runs the command that `run` makes of that, and expects the results.
    pub fn finish(self, test: &mut Test, mut pipeline: Pipeline, run: impl FnOnce(PipelineId) -> Command) {
        let (mut resources, first) = (Vec::new(), if self.is_in_heap { HEAP_INDEX } else { 0 });
        for ((index, name), storage) in
            (first..).zip(["words", "wide"]).zip([&self.words].into_iter().chain(&self.wide))
        {
            // A buffer cannot be empty.
            let resource = test.add_resource(Resource::buffer(name, &[&storage.bytes[..], &[0; 8]].concat()));
            self.bind(&mut pipeline, binding(index, DescriptorType::STORAGE_BUFFER, resource));
            resources.push(resource);
        }
        let command = run(test.add_pipeline(pipeline));
        test.commands.push(command);
        for (resource, storage) in resources.into_iter().zip([self.words].into_iter().chain(self.wide)) {
            if !storage.probes.is_empty() {
                test.expect(resource, Check::Values(storage.probes));
            }
        }
    }

    /// Adds a compute pipeline with the test's other bindings, and runs it.
    pub fn dispatch(
        self,
        test: &mut Test,
        shader: Shader,
        workgroups: u32,
        bindings: impl IntoIterator<Item = Binding>,
    ) {
        let mut pipeline = Pipeline::compute(test.add_shader(shader));
        bindings.into_iter().for_each(|binding| self.bind(&mut pipeline, binding));
        self.finish(test, pipeline, |pipeline| Command::Dispatch { pipeline, groups: [workgroups, 1, 1] });
    }

    fn bind(&self, pipeline: &mut Pipeline, binding: Binding) {
        if self.is_in_heap { pipeline.heap.push(binding) } else { pipeline.set_binding(binding) }
    }
}

/// One descriptor in set 0.
pub fn binding(binding: u32, kind: DescriptorType, item: impl Into<Descriptor>) -> Binding {
    Binding { set: 0, binding, kind, descriptors: vec![item.into()] }
}
