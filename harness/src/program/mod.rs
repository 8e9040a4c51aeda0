//! Typed shader programs, which the conformance families and the fuzzer build. A program prints as GLSL or HLSL, and an
//! evaluator says what it computes. Nothing here uses the compiler.
//!
//! A global is declared, and an extension required, when the printer meets its first use. The model is open in two
//! places: an [`Operation`] is any built-in function or method, and a [`Declaration`] is any variable that the pipeline
//! provides.

pub mod address;
pub mod atomic;
mod blocks;
pub mod buffer;
pub mod builtins;
mod controls;
mod data;
mod declarations;
mod evaluate;
mod expr;
pub mod fragment;
pub mod geometry;
pub mod hlsl;
pub mod indexing;
pub mod inexact;
pub mod interface;
mod operation;
mod operators;
pub mod ordering;
pub mod outputs;
pub mod packing;
mod precision;
pub mod primitives;
mod print;
pub mod ray;
mod reduction;
pub mod sampling;
pub mod shrink;
pub mod sparse;
mod spelled;
mod stmt;
pub mod subgroup;
#[cfg(test)]
mod tests;
pub mod texture;
mod types;
mod variable;
mod walk;
pub mod workgroup;

use std::rc::Rc;

pub use blocks::{BlockClass, PackedBlock, Placement};
pub use controls::FloatControl;
pub use data::{Data, Undefined};
pub use declarations::{Access, Buffer, Shared, Specialization, StageBuiltin, Uniform};
pub use evaluate::{Memory, evaluate};
pub(crate) use expr::{Expr, Op};
pub use operation::{Builtin, Model, Operation, Returns};
pub use operators::{Binary, Unary};
pub use precision::{Inexact, Tolerance};
pub use print::{Language, Printer};
pub use reduction::Reduction;
pub use spelled::Spelled;
pub use stmt::{Block, Hint, Label, Loop, Stmt};
pub use types::{Field, Kind, Opaque, Struct, Type};
pub use variable::{Declaration, Direction, Storage, Variable};

use crate::test::{Shader, Stage, TargetEnv};

/// One shader, whose entry point is `main`.
#[derive(Clone)]
pub struct Program {
    pub stage: Stage,
    pub modes: Vec<Mode>,
    /// Each calls only earlier ones.
    pub functions: Vec<Function>,
    pub main: Block,
    /// What a tessellation control shader does once for each patch, after `main` has run for all its points.
    pub per_patch: Block,
}

/// A fact about the whole stage: a line of its own in GLSL, and an attribute of `main` in HLSL. Either may be empty.
#[derive(Clone, Default)]
pub struct Mode {
    /// One that begins with `[[` is an attribute of `main` too.
    pub glsl: String,
    pub hlsl: String,
    /// GLSL's.
    pub extensions: &'static [&'static str],
    /// HLSL's.
    pub flags: &'static [&'static str],
    /// The oldest that has it.
    pub target: TargetEnv,
}

#[derive(Clone)]
pub struct Function {
    pub signature: Rc<Signature>,
    pub body: Block,
}

/// What a call knows of a function.
pub struct Signature {
    pub name: String,
    pub result: Type,
    pub parameters: Vec<Rc<Variable>>,
    /// Of its result, as for a [`Variable`].
    pub is_nonuniform: bool,
}

impl Mode {
    pub fn workgroup([x, y, z]: [u32; 3]) -> Mode {
        Mode {
            glsl: format!("layout(local_size_x = {x}, local_size_y = {y}, local_size_z = {z}) in;"),
            hlsl: format!("[numthreads({x}, {y}, {z})]"),
            ..Mode::default()
        }
    }
}

impl Program {
    pub fn new(stage: Stage) -> Program {
        Program { stage, modes: Vec::new(), functions: Vec::new(), main: Block::default(), per_patch: Block::default() }
    }

    pub fn compute(workgroup: [u32; 3]) -> Program {
        Program { modes: vec![Mode::workgroup(workgroup)], ..Program::new(Stage::Compute) }
    }

    /// Adds a function, whose `body` gets the parameters. See [`Variable::parameter`] and [`Expr::call`].
    pub fn function<const N: usize>(
        &mut self,
        name: &str,
        result: Type,
        parameters: [Variable; N],
        body: impl FnOnce(&mut Block, [Expr; N]),
    ) -> Rc<Signature> {
        let parameters = parameters.map(Rc::new);
        let body = Block::build(|block| body(block, parameters.each_ref().map(Expr::variable)));
        let signature =
            Rc::new(Signature { name: name.to_owned(), result, parameters: parameters.into(), is_nonuniform: false });
        self.functions.push(Function { signature: signature.clone(), body });
        signature
    }

    pub fn text(&self, language: Language) -> String {
        Printer::new(language, self.stage).program(self).text
    }

    /// With the flags and the target that its types and operations need.
    pub fn shader(&self, language: Language, optimized: bool) -> Shader {
        let printed = Printer::new(language, self.stage).program(self);
        let shader = match language {
            Language::Glsl => Shader::glsl(self.stage, printed.text).with_flags(optimized.then_some("-O")),
            Language::Hlsl => {
                Shader::hlsl(self.stage, printed.text).with_flags([if optimized { "-O3" } else { "-Od" }])
            }
        };
        shader.with_flags(printed.flags.iter().flat_map(|flag| flag.split(' '))).with_target(printed.target)
    }
}

impl Expr {
    pub fn text(&self, language: Language) -> String {
        Printer::new(language, Stage::Compute).expr(self)
    }
}
