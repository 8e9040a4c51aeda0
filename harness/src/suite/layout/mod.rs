//! The `layout` family: seeded random blocks, read and written on the device.
//!
//! A model of the packing rules places each member. The device must touch those bytes, and reflection and the module
//! must report those offsets. One more test checks the model against OpenGL.

mod generate;
mod model;
mod source;
#[cfg(test)]
mod struct_tests;

use ash::vk;

use super::random::Random;
use crate::layout::{self, Binding, Block, Shape, Sources};
use crate::program::{Language, Program};
use crate::test::{Check, Dialect, Pipeline, Probe, Resource, Rule, Scalar, Shader, TargetEnv, Test, Value};
use crate::{Case, Problem, Session};
use generate::{Declaration, Widths};
use model::Packing;

/// The tests for each kind of block, set of widths and direction.
const SEEDS: u32 = 12;
/// The elements that a run-time array is given.
const RUNTIME_LENGTH: u32 = 3;
/// What fills the bytes that belong to no member.
const PADDING: u8 = 0xcd;

/// A way to declare a block.
#[derive(Clone, Copy)]
struct Kind {
    name: &'static str,
    dialect: Dialect,
    binding: Binding,
    packing: Packing,
    /// A GLSL qualifier, or a flag of DXC's.
    selector: &'static str,
}

const KINDS: [Kind; 15] = {
    use Binding::{PushConstants, Storage, Uniform};
    use Dialect::{Glsl, Hlsl};
    const fn kind(
        dialect: Dialect,
        name: &'static str,
        binding: Binding,
        packing: Packing,
        selector: &'static str,
    ) -> Kind {
        Kind { name, dialect, binding, packing, selector }
    }
    [
        kind(Glsl, "uniform-std140", Uniform, Packing::Std140, "std140"),
        kind(Glsl, "uniform-scalar", Uniform, Packing::Scalar, "scalar"),
        kind(Glsl, "buffer-std140", Storage, Packing::Std140, "std140"),
        kind(Glsl, "buffer-std430", Storage, Packing::Std430, "std430"),
        kind(Glsl, "buffer-scalar", Storage, Packing::Scalar, "scalar"),
        kind(Glsl, "push-constant", PushConstants, Packing::Std430, "push_constant"),
        kind(Hlsl, "cbuffer", Uniform, Packing::RelaxedStd140, ""),
        kind(Hlsl, "cbuffer-dx", Uniform, Packing::Registers, "-fvk-use-dx-layout"),
        kind(Hlsl, "cbuffer-gl", Uniform, Packing::Std140, "-fvk-use-gl-layout"),
        kind(Hlsl, "cbuffer-scalar", Uniform, Packing::C, "-fvk-use-scalar-layout"),
        kind(Hlsl, "structured", Storage, Packing::RelaxedStd430, ""),
        kind(Hlsl, "structured-dx", Storage, Packing::C, "-fvk-use-dx-layout"),
        kind(Hlsl, "structured-gl", Storage, Packing::Std430, "-fvk-use-gl-layout"),
        kind(Hlsl, "structured-scalar", Storage, Packing::C, "-fvk-use-scalar-layout"),
        kind(Hlsl, "push-constant", PushConstants, Packing::RelaxedStd430, ""),
    ]
};

impl Kind {
    fn language(self) -> Language {
        if self.dialect == Dialect::Glsl { Language::Glsl } else { Language::Hlsl }
    }
}

#[derive(Clone, Copy)]
struct Spec {
    kind: Kind,
    widths: Widths,
    writes: bool,
    seed: u32,
}

pub fn cases() -> impl Iterator<Item = Case> {
    let mut specs = Vec::new();
    for kind in KINDS {
        for widths in [Widths::Plain, Widths::Wide, Widths::Small] {
            for writes in [false, true].into_iter().filter(|&writes| !writes || kind.binding == Binding::Storage) {
                let seeds = if widths == Widths::Plain { 2 * SEEDS } else { SEEDS };
                specs.extend((0..seeds).map(|seed| Spec { kind, widths, writes, seed }));
            }
        }
    }
    let generated =
        specs.clone().into_iter().map(|spec| Case::with_body(spec.name(), move |session| spec.run(session)));
    generated.chain([Case::with_body("layout.opengl", move |_| opengl_agrees(&specs))])
}

/// A test of the model and of the machine's OpenGL driver. It stands apart, since it says nothing of the Vulkan device.
fn opengl_agrees(specs: &[Spec]) -> Result<(), Problem> {
    let opengl_has_it = |spec: &&Spec| {
        spec.kind.dialect == Dialect::Glsl && spec.kind.packing != Packing::Scalar && spec.widths != Widths::Small
    };
    let (mut answers, mut refusal) = (0, String::new());
    for spec in specs.iter().filter(opengl_has_it) {
        let (declaration, block, _, program) = spec.generate();
        let text = program.text(Language::Glsl);
        if declaration.misleads_mesa() {
            continue;
        }
        match layout::opengl::measure(&text, &block) {
            Ok(reported) => {
                let title = format!("the machine's OpenGL driver disagrees with the model about {}", spec.name());
                agree(&title, &block, vec![("model", Ok(block.shape.measures())), ("OpenGL", Ok(reported))], &text)?;
                answers += 1;
            }
            Err(reason) => refusal = reason,
        }
    }
    if answers == 0 { Err(Problem::skip(refusal)) } else { Ok(()) }
}

fn agree(title: &str, block: &Block, sources: Sources, source: &str) -> Result<(), Problem> {
    let table = layout::Table::new(block, sources);
    if table.disagreements() == 0 { Ok(()) } else { Err(Problem::fail(format!("{title}\n{table}\n{source}"))) }
}

/// One number of the block.
struct Cell {
    steps: Vec<u32>,
    offset: usize,
    scalar: Scalar,
    /// What it holds, or is set to, if the shader touches it.
    tag: Option<u32>,
}

impl Spec {
    fn name(&self) -> String {
        let (dialect, widths) =
            (super::dialect_name(self.kind.dialect), ["32-bit", "wide", "small"][self.widths as usize]);
        format!(
            "layout.{dialect}.{}.{widths}.{}.{:02}",
            self.kind.name,
            if self.writes { "write" } else { "read" },
            self.seed
        )
    }

    /// The block as it is declared and as the model lays it out, its numbers, and the shader.
    fn generate(&self) -> (Declaration, Block, Vec<Cell>, Program) {
        let mut random = Random::new(&self.name());
        let declaration = Declaration::random(self.kind, self.widths, &mut random);
        let shape = declaration.shape(self.kind);
        let cells = cells(&declaration, &shape, self.kind, &mut random);
        let program = source::program(self, &declaration, &cells, &mut random);
        let slot = (self.kind.binding != Binding::PushConstants).then_some((0, 0));
        let block = Block { name: "Block".into(), binding: self.kind.binding, slot, shape };
        (declaration, block, cells, program)
    }

    fn run(&self, session: &mut Session) -> Result<(), Problem> {
        let (_, block, cells, program) = self.generate();
        let (text, shader) = (program.text(self.kind.language()), self.shader(&program));
        let test = self.test(shader.clone(), &block.shape, &cells);
        // Playing the test fails in the same way, and keeps its source for the reports.
        let compiled = session.compile(&shader).inspect_err(|_| _ = session.play(&test))?;
        let mut sources = vec![("model", Ok(block.shape.measures()))];
        // Another compiler gives only a module.
        let reflected = compiled.artifact.map(|it| ("reflection", layout::reflected_blocks(it.reflection())));
        for (name, blocks) in reflected.into_iter().chain([("module", layout::module_blocks(&compiled.words))]) {
            sources.push((name, Ok(block.find_in(&blocks.map_err(Problem::fail)?))));
        }
        let on_paper = agree("the layouts disagree", &block, sources, &text);
        // The device's verdict comes second since a table says more, but a failure there is saved either way.
        let on_device = session.play(&test);
        on_paper.and(on_device)
    }

    fn shader(&self, program: &Program) -> Shader {
        // Vulkan 1.1 relaxes the alignment of vectors, and has the storage class that small types need.
        let minor = u8::from(self.kind.dialect == Dialect::Hlsl || self.widths == Widths::Small);
        program.shader(self.kind.language(), false).with_target(TargetEnv::vulkan(minor))
    }

    fn test(&self, shader: Shader, shape: &Shape, cells: &[Cell]) -> Test {
        let mut bytes = vec![PADDING; (shape.size(RUNTIME_LENGTH) as usize).next_multiple_of(4)];
        let value = |cell: &Cell| Value::from(cell.tag.unwrap_or(0));
        for cell in cells {
            cell.scalar.write(&mut bytes, cell.offset, if self.writes { 0.into() } else { value(cell) });
        }
        let mut test = Test::default();
        if matches!(self.kind.packing, Packing::Scalar | Packing::Registers | Packing::C) {
            test.requirements.features.push("scalarBlockLayout".into());
        }
        let block = test.add_resource(Resource::buffer("block", &bytes));
        let results = test.add_resource(Resource::buffer("results", &vec![0u32; cells.len() + 1]));
        let pipeline =
            Pipeline::compute(test.add_shader(shader)).bind(0, 1, vk::DescriptorType::STORAGE_BUFFER, results);
        test.dispatch(self.kind.binding.attach(pipeline, block), [1; 3]);

        let label = |cell: &Cell| shape.path(&cell.steps);
        if self.writes {
            let mut is_padding = vec![true; bytes.len()];
            cells.iter().for_each(|cell| is_padding[cell.offset..][..cell.scalar.size()].fill(false));
            let members = cells
                .iter()
                .map(|cell| Probe::new(cell.offset, cell.scalar, Rule::equal(value(cell))).with_label(label(cell)));
            let padding = (0..bytes.len()).filter(|&at| is_padding[at]);
            let padding = padding.map(|at| Probe::new(at, Scalar::U8, Rule::equal(PADDING)).with_label("padding"));
            test.expect(block, Check::Values(members.chain(padding).collect()));
        } else {
            let read = cells.iter().filter(|cell| cell.tag.is_some()).zip(1..);
            let probes = read.map(|(cell, slot)| {
                Probe::new(4 * slot, Scalar::U32, Rule::equal(value(cell))).with_label(label(cell))
            });
            test.expect(results, Check::Values(probes.collect()));
        }
        test
    }
}

/// Every number of the block. The shader touches those that reveal an offset or a stride, and some others.
fn cells(declaration: &Declaration, shape: &Shape, kind: Kind, random: &mut Random) -> Vec<Cell> {
    let telling = shape.telling_scalars();
    let mut next = 1;
    let cell = |(steps, offset, scalar): (Vec<u32>, u64, Scalar)| {
        let touched = telling.contains(&steps) || random.one_in(12);
        let tag = match touched {
            true if declaration.is_boolean(kind, &steps) => Some(1),
            true => {
                // Every type holds the numbers up to 127 exactly.
                next = next % 126 + 2;
                Some(next)
            }
            false => None,
        };
        Cell { steps, offset: offset as usize, scalar, tag }
    };
    shape.scalars(RUNTIME_LENGTH).into_iter().map(cell).collect()
}
