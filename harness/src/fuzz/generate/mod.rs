//! Makes random programs that have no undefined behaviour, and one exact result on every device.
//!
//! Each program leaves out a random half of what the generator can write. That is swarm testing: rare combinations
//! become common, and one frequent fault does not hide the others.

mod expr;
mod floats;
mod integers;
mod scope;
mod stmt;
mod subgroups;
mod textures;
mod types;
pub mod words;

use std::rc::Rc;

use scope::{Context, Scope};
use types::Types;

use super::world::{INVOCATIONS, World};
use crate::program::texture::Texture;
use crate::program::{Block, Direction, Expr, Function, Language, Program, Signature, Type, Variable};
use crate::suite::random::Random;
use crate::test::Scalar;

struct Callee {
    signature: Rc<Signature>,
    /// It writes nothing but its locals, so the order of evaluation around a call does not matter.
    is_pure: bool,
}

struct Generator<'a> {
    random: &'a mut Random,
    language: Language,
    /// Seeds the choice of what this program leaves out.
    swarm: u64,
    types: Types,
    world: World,
    scope: Scope,
    callees: Vec<Callee>,
    /// A private word, which sums up the values that the program has shown.
    hash: Expr,
    texture: Option<Texture>,
    names: usize,
}

/// The same seed and language always give the same program.
pub fn generate(seed: &str, language: Language) -> (Program, World) {
    let mut random = Random::new(seed);
    loop {
        let (program, world) = attempt(&mut random, language);
        // Nested loops and calls can take too long.
        if world.evaluate(&program).is_ok() {
            return (program, world);
        }
    }
}

pub(super) fn attempt(random: &mut Random, language: Language) -> (Program, World) {
    let (swarm, types, world) = (random.bits(), Types::new(random, language), World::new(|| random.bits() as u32));
    let (scope, hash) = (Scope::default(), Expr::private("hash", 0u32));
    let mut generator =
        Generator { random, language, swarm, types, world, scope, callees: Vec::new(), hash, texture: None, names: 0 };
    generator.globals();
    let mut program = Program::compute([INVOCATIONS as u32, 1, 1]);
    for _ in 0..generator.random.index(4) {
        program.functions.push(generator.function());
    }
    program.main = generator.main();
    (program, generator.world)
}

impl Generator<'_> {
    /// Whether this program may hold a feature.
    fn has(&self, feature: &str) -> bool {
        Random::new(&format!("{}{feature}", self.swarm)).below(5) < 3
    }

    /// As [`Generator::has`], for one program in five.
    fn has_rare(&self, feature: &str) -> bool {
        Random::new(&format!("{}{feature}", self.swarm)).one_in(5)
    }

    /// One of the choices that this program may hold, or else the first.
    fn choose<T: Copy>(&mut self, choices: &[(&str, T)]) -> T {
        let allowed: Vec<T> = choices.iter().filter(|(name, _)| self.has(name)).map(|&(_, choice)| choice).collect();
        if allowed.is_empty() { choices[0].1 } else { self.random.pick(&allowed) }
    }

    fn name(&mut self, prefix: char) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    fn globals(&mut self) {
        self.scope.add(self.world.inputs.clone(), false);
        if self.has("uniforms") {
            let ty = Type::vector(self.random.pick(&[Scalar::I32, Scalar::U32, Scalar::F32]), 4).array(3);
            let data = self.data(&ty);
            self.scope.add(self.world.add_uniform("table", &ty, data), false);
        }
        if self.has_rare("texture") {
            // Every type holds these numbers.
            self.texture = Some(self.world.add_texture(&mut |_| (self.random.below(16) as f32).into()));
        }
        for ty in [Type::UINT, Type::INT, Type::BOOL] {
            if self.has_rare("specialization") {
                let (name, default, data) = (self.name('c'), self.data(&ty), self.data(&ty));
                self.scope.add(self.world.add_specialization(&name, Expr::from_data(&ty, &default), data), false);
            }
        }
        for _ in 0..self.random.index(3) {
            let (name, ty) = (self.name('g'), self.types.any(self.random));
            let value = Expr::from_data(&ty, &self.data(&ty));
            self.scope.add(Expr::private(&name, value), true);
        }
    }

    fn function(&mut self) -> Function {
        let is_pure = self.random.one_in(2);
        let is_void = !is_pure && self.random.one_in(3);
        let result = if is_void { Type::Void } else { self.types.any(self.random) };
        let outer = self.scope.enter_function(Context::function(result.clone(), is_pure));
        let (mut parameters, mut body) = (Vec::new(), Block::default());
        for _ in 0..1 + self.random.index(3) {
            let directions = [Direction::In, Direction::InOut, Direction::Out];
            let direction = if is_pure { Direction::In } else { self.random.pick(&directions) };
            let parameter = Rc::new(Variable::parameter(&self.name('p'), self.types.any(self.random), direction));
            let expr = Expr::variable(&parameter);
            if direction == Direction::Out {
                self.fill(&mut body, &expr);
            }
            self.scope.add(expr, true);
            parameters.push(parameter);
        }
        let length = 2 + self.random.index(4);
        self.statements(&mut body, length);
        if !is_void {
            self.finish(&mut body);
        }
        self.scope.leave(outer);
        let signature = Rc::new(Signature { name: self.name('f'), result, parameters, is_nonuniform: false });
        self.callees.push(Callee { signature: signature.clone(), is_pure });
        Function { signature, body }
    }

    fn main(&mut self) -> Block {
        let mut main = Block::default();
        self.scope.enter_function(Context::main());
        // Invocations differ from the start, so control flow diverges.
        self.scope.add(Expr::local_index(), false);
        let own_input = main.local(&self.name('v'), self.world.inputs.at(Expr::local_index()));
        self.scope.add(own_input, true);
        if self.has("state") {
            let ty = self.types.packed(self.random);
            let state = self.world.add_output("state", &ty, &mut |kind| types::value(kind, self.random).into());
            self.scope.add(state, true);
        }
        if self.has_rare("shared") {
            let scratch = self.world.add_shared("scratch", &self.types.any(self.random));
            self.fill(&mut main, &scratch);
            self.scope.add(scratch, true);
        }
        for index in 0..self.callees.len() {
            self.statements(&mut main, 2);
            self.call_statement(&mut main, index);
        }
        let length = 4 + self.random.index(6);
        self.statements(&mut main, length);
        for variable in self.scope.writable() {
            self.show(&mut main, &variable);
        }
        main.assign(&self.world.output, &self.hash);
        main
    }
}
