//! What a generated program reads and writes, and the test that runs it.
//!
//! An invocation writes only its own element of a buffer, so programs are free of races and the evaluator can run one
//! invocation at a time. Every type in a buffer is one that all layouts pack without padding.

use std::collections::HashSet;

use ash::vk::DescriptorType;

use super::generate::words;
use crate::program::shrink::Surroundings;
use crate::program::texture::{self, Shape, Texture, TextureType, Usage};
use crate::program::{
    Access, Block, Buffer, Data, Declaration, Expr, Kind, Language, Memory, Op, Printer, Program, Shared,
    Specialization, Type, Undefined, Uniform, Variable, evaluate,
};
use crate::test::{Check, Format, Image, Pipeline, Probe, Resource, Rule, Sampler, Scalar, Test};

pub const INVOCATIONS: usize = 8;
const INPUTS: usize = 16;
/// Of the texture.
pub const SIDE: i32 = 4;

/// An invocation's own element of an array. Only `main` can reach it.
struct Own<D> {
    array: D,
    length: Option<usize>,
}

impl<D: Declaration> Declaration for Own<D> {
    fn declare(&self, variable: &Variable, printer: &mut Printer) {
        let ty = Type::Array(variable.ty.clone().into(), self.length);
        self.array.declare(&Variable { ty, ..variable.clone() }, printer);
    }

    fn spell(&self, variable: &Variable, printer: &mut Printer) -> String {
        format!("{}[{}]", variable.name, printer.expr(&Expr::local_index()))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Binding {
    Input(u32, DescriptorType),
    /// Its data has a part for each invocation.
    Output(u32),
    Specialization(u32),
    Texture(u32),
    Sampler(u32),
    Shared,
}

struct Global {
    expr: Expr,
    binding: Binding,
    data: Data,
}

pub struct World {
    /// Random words.
    pub inputs: Expr,
    /// One word for each invocation.
    pub output: Expr,
    globals: Vec<Global>,
}

fn name_of(expr: &Expr) -> Option<&str> {
    if let Op::Variable(variable) = &expr.op { Some(&variable.name) } else { None }
}

impl World {
    pub fn new(mut word: impl FnMut() -> u32) -> World {
        // The first input is negative in every width, since most faults of signedness show only then.
        let data = (0..INPUTS).map(|index| (word() | if index == 0 { 0x8080_8080 } else { 0 }).into()).collect();
        let array = Buffer { binding: 0, access: Access::Read };
        let inputs = Expr::declared("inputs", Type::UINT.array(INPUTS), Unsized(array));
        let binding = Binding::Input(0, DescriptorType::STORAGE_BUFFER);
        let globals = vec![Global { expr: inputs.clone(), binding, data }];
        let mut world = World { output: inputs.clone(), inputs, globals };
        world.output = world.add_output("outputs", &Type::UINT, &mut |_| 0.into());
        world
    }

    fn add(&mut self, expr: Expr, binding: Binding, data: Data) -> Expr {
        self.globals.push(Global { expr: expr.clone(), binding, data });
        expr
    }

    fn next_number(&self) -> u32 {
        self.globals.len() as u32
    }

    pub fn add_output(&mut self, name: &str, ty: &Type, scalar: &mut dyn FnMut(Kind) -> Data) -> Expr {
        let binding = self.next_number();
        let own = Own { array: Buffer { binding, access: Access::ReadWrite }, length: None };
        self.add(
            Expr::declared(name, ty.clone(), own),
            Binding::Output(binding),
            Data::build(&ty.array(INVOCATIONS), scalar),
        )
    }

    pub fn add_uniform(&mut self, name: &str, ty: &Type, data: Data) -> Expr {
        let binding = self.next_number();
        let expr = Expr::declared(name, ty.clone(), Uniform { binding });
        self.add(expr, Binding::Input(binding, DescriptorType::UNIFORM_BUFFER), data)
    }

    pub fn add_specialization(&mut self, name: &str, default: Expr, data: Data) -> Expr {
        let id = self.next_number();
        self.add(
            Expr::declared(name, default.ty.clone(), Specialization { id, default }),
            Binding::Specialization(id),
            data,
        )
    }

    pub fn add_shared(&mut self, name: &str, ty: &Type) -> Expr {
        let expr = Expr::declared(name, ty.clone(), Own { array: Shared, length: Some(INVOCATIONS) });
        self.add(expr, Binding::Shared, Data::build(ty, &mut |_| Data::Unset))
    }

    /// Of floats, with one level, and a sampler that repeats.
    pub fn add_texture(&mut self, scalar: &mut dyn FnMut(Kind) -> Data) -> Texture {
        let binding = self.next_number();
        let texture = TextureType::new(Shape::Flat, Scalar::F32, Usage::Sampled).bind("image", binding);
        let texels = Data::build(&texture.ty.texel().array((SIDE * SIDE) as usize), scalar);
        self.add(texture.image.clone(), Binding::Texture(binding), texels);
        let sampler = texture::sampler("nearest", texture::sampler_type(false), binding + 1);
        texture.with_sampler(self.add(sampler, Binding::Sampler(binding + 1), Data::Unset))
    }

    /// The memory of each invocation at its end.
    pub fn evaluate(&self, program: &Program) -> Result<Vec<Memory>, Undefined> {
        let run = |invocation: usize| {
            let first = |global: &Global| match global.binding {
                Binding::Output(_) => global.data.parts()[invocation].clone(),
                _ => global.data.clone(),
            };
            let named = |expr: &Expr, data| Some((name_of(expr)?.to_owned(), data));
            let mut memory: Memory = self.globals.iter().filter_map(|it| named(&it.expr, first(it))).collect();
            memory.extend(named(&Expr::local_index(), (invocation as u32).into()));
            evaluate(program, &mut memory)?;
            // A device may store anything for a value that was never set.
            let mut outputs = self.globals.iter().filter(|global| matches!(global.binding, Binding::Output(_)));
            outputs.try_for_each(|global| memory[global.name()].values().map(drop))?;
            Ok(memory)
        };
        (0..INVOCATIONS).map(run).collect()
    }

    /// Binds what the program uses, and expects what the evaluator gives.
    pub fn test(&self, program: &Program, language: Language, optimized: bool) -> Result<Test, Undefined> {
        let memories = self.evaluate(program)?;
        let mut used = HashSet::from(["outputs".to_owned()]);
        program.clone().visit_exprs(&mut |expr, _| used.extend(name_of(expr).map(str::to_owned)));

        let mut test = Test::default();
        let mut pipeline = Pipeline::compute(test.add_shader(program.shader(language, optimized)));
        let mut checks = Vec::new();
        for global in self.globals.iter().filter(|global| used.contains(global.name())) {
            let mut buffer = || Ok(test.add_resource(Resource::buffer(global.name(), &global.bytes()?)));
            match global.binding {
                Binding::Input(binding, kind) => pipeline = pipeline.bind(0, binding, kind, buffer()?),
                Binding::Output(binding) => {
                    let resource = buffer()?;
                    pipeline = pipeline.bind(0, binding, DescriptorType::STORAGE_BUFFER, resource);
                    checks.push((resource, global.check(&memories)?));
                }
                Binding::Specialization(id) => pipeline.stages[0].specialization.push((id, global.bytes()?)),
                Binding::Texture(binding) => {
                    let (format, shape) = (Format::named("R32G32B32A32_SFLOAT"), Image::flat(SIDE as u32, SIDE as u32));
                    let image = test.add_resource(Resource::image(global.name(), format, shape, global.bytes()?));
                    pipeline = pipeline.bind(0, binding, DescriptorType::SAMPLED_IMAGE, image);
                }
                Binding::Sampler(binding) => {
                    pipeline = pipeline.bind(0, binding, DescriptorType::SAMPLER, test.add_sampler(Sampler::default()));
                }
                Binding::Shared => {}
            }
        }
        test.dispatch(pipeline, [1, 1, 1]);
        checks.into_iter().for_each(|(resource, check)| test.expect(resource, check));
        Ok(test)
    }
}

/// Declares an array without its length, as a storage buffer must be in HLSL.
struct Unsized(Buffer);

impl Declaration for Unsized {
    fn declare(&self, variable: &Variable, printer: &mut Printer) {
        self.0.declare(&Variable { ty: variable.ty.part(0).runtime_array(), ..variable.clone() }, printer);
    }
}

impl Global {
    fn name(&self) -> &str {
        name_of(&self.expr).expect("a global is a variable")
    }

    /// All its numbers are of one type. A texture holds floats.
    fn scalar(&self) -> Scalar {
        self.expr.scalars().first().map_or(Scalar::F32, |first| first.ty.kind().stored())
    }

    fn bytes(&self) -> Result<Vec<u8>, Undefined> {
        let (mut bytes, scalar) = (Vec::new(), self.scalar());
        for (index, value) in self.data.values()?.into_iter().enumerate() {
            scalar.write(&mut bytes, index * scalar.size(), value);
        }
        Ok(bytes)
    }

    fn check(&self, memories: &[Memory]) -> Result<Check, Undefined> {
        let (mut probes, scalar) = (Vec::new(), self.scalar());
        for (invocation, memory) in memories.iter().enumerate() {
            for value in memory[self.name()].values()? {
                let probe = Probe::new(probes.len() * scalar.size(), scalar, Rule::equal(value));
                probes.push(probe.with_label(format!("invocation {invocation}")));
            }
        }
        Ok(Check::Values(probes))
    }
}

impl Surroundings for World {
    fn stand_in(&self, ty: &Type, number: usize) -> Option<Expr> {
        let word = self.inputs.at((number % INPUTS) as u32);
        matches!(ty, Type::Scalar(_) | Type::Vector(..)).then(|| words::from_word(&word, ty.kind()).convert(ty))
    }

    fn show(&self, value: &Expr) -> Option<Block> {
        value.ty.try_kind()?;
        Some(Block::build(|main| {
            let value = if value.ty.is_scalar() { value.clone() } else { main.local("value", value) };
            main.assign(&self.output, words::digest(&value.scalars()));
        }))
    }
}
