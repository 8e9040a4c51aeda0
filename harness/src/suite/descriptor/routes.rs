//! The routes by which an index, or the resource that it selects, comes to an access.
//!
//! In HLSL the mark of a divergent index stands at the start of the route, and must follow the value. GLSL promises
//! that only for the qualifier of a variable, so on the other routes the mark stands at the end.

use super::{Builder, Container, ELEMENTS};
use crate::program::builtins::MIN;
use crate::program::indexing::NON_UNIFORM;
use crate::program::{Block, Direction, Expr, Language, Storage, Type, Variable};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Indexing {
    /// The same in each workgroup, and not marked.
    Uniform,
    /// Marked at the access.
    Divergent,
    /// Marked before it travels.
    Carried,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Route {
    Constant,
    Direct,
    Signed,
    /// The access is in a branch that only some invocations take at a time.
    Branch,
    Local,
    Arithmetic,
    Global,
    /// A member of a structure that goes through a function.
    Member,
    /// The access is in a function, whose parameter is the index.
    Parameter,
    /// The access is in a function, whose parameter is the resource.
    Argument,
    /// The resource is in a structure that a function returns. Only HLSL has this and the next.
    Returned,
    /// Two sides of a branch each select a constant element.
    Merge,
}

impl Builder<'_> {
    /// `can_pass` says whether GLSL takes the resource as an argument.
    pub(super) fn routes(&self, can_pass: bool) -> Vec<Route> {
        use Route::*;
        let is_hlsl = self.variant.language == Language::Hlsl;
        let mut routes = match self.indexing {
            Indexing::Uniform => vec![Constant, Direct, Signed, Parameter],
            Indexing::Divergent => vec![Direct, Signed, Branch],
            Indexing::Carried => vec![Local, Arithmetic, Global, Member, Parameter],
        };
        routes.extend((is_hlsl || can_pass).then_some(Argument).filter(|_| self.indexing != Indexing::Carried));
        routes.extend([Returned, Merge].into_iter().filter(|_| is_hlsl && self.indexing == Indexing::Carried));
        routes
    }

    pub(super) fn mark(&self, index: &Expr) -> Expr {
        if self.indexing == Indexing::Uniform { index.clone() } else { NON_UNIFORM.of([index]) }
    }

    /// HLSL takes an element of a heap into a variable first.
    pub(super) fn element(&self, block: &mut Block, name: &str, array: &Expr, index: &Expr) -> Expr {
        let is_untyped = self.container == Container::Heap && self.variant.language == Language::Hlsl;
        if is_untyped { block.local(name, array.at(index)) } else { array.at(index) }
    }

    /// Adds a block to `main`, in which `access` gets the element of `array` at `index`.
    pub(super) fn follow(
        &mut self,
        route: Route,
        array: &Expr,
        index: Expr,
        mut access: impl FnMut(&mut Self, &mut Block, &Expr),
    ) {
        let block = &mut Block::default();
        let (plain, handle) = (block.local("plain", &index), array.ty.part(0));
        let (marked, is_nonuniform) = (self.mark(&plain), self.indexing != Indexing::Uniform);
        let mut reach = |builder: &mut Self, block: &mut Block, index: &Expr| {
            let element = builder.element(block, "element", array, index);
            access(builder, block, &element);
        };
        match route {
            Route::Constant => reach(self, block, &index),
            Route::Direct => reach(self, block, &marked),
            Route::Signed => reach(self, block, &self.mark(&plain.to(Type::INT.kind()))),
            Route::Branch => block.repeat("turn", 2u32, |block, turn| {
                block.when((&self.table.row % 2u32).equals(turn), |block| reach(self, block, &marked));
            }),
            Route::Local | Route::Arithmetic | Route::Global | Route::Member => {
                let index = self.carry(block, route, &plain);
                reach(self, block, &index);
            }
            Route::Parameter => {
                let parameter = Variable { is_nonuniform, ..Variable::parameter("index", Type::UINT, Direction::In) };
                let argument = self.variant.language.pick(plain, marked);
                self.call(block, parameter, argument, |builder, block, index| reach(builder, block, index));
            }
            Route::Argument => {
                let element = self.element(block, "element", array, &marked);
                let parameter = Variable { is_nonuniform, ..Variable::parameter("handle", handle, Direction::In) };
                self.call(block, parameter, element, access);
            }
            Route::Returned => {
                let element = self.returned(block, array, &marked);
                access(self, block, &element);
            }
            Route::Merge => {
                let element = block.local("element", array.at(0));
                block.when(plain.equals(1u32), |block| block.assign(&element, array.at(1)));
                access(self, block, &element);
            }
        }
        self.program.main.scope(|scope| *scope = std::mem::take(block));
    }

    fn carry(&mut self, block: &mut Block, route: Route, plain: &Expr) -> Expr {
        let first = self.variant.language.pick(plain.clone(), self.mark(plain));
        let last = match route {
            Route::Local => {
                let local = Variable { is_nonuniform: true, ..Variable::new("index", Type::UINT, Storage::Local) };
                return block.declare(local, Some(first));
            }
            Route::Arithmetic => MIN.of([(first * 3u32 + 1u32) / 3u32, (ELEMENTS as u32).into()]),
            Route::Global => {
                let global = Expr::private("slot", 0u32);
                block.assign(&global, first);
                global
            }
            _ => {
                let ty = Type::structure("Material", [("weight", Type::FLOAT), ("slots", Type::UINT.array(2))]);
                let parameter = Variable::parameter("material", ty.clone(), Direction::InOut);
                let function = self.program.function("shift", Type::UINT, [parameter], |block, [material]| {
                    block.assign(material.member("slots").at(0), material.member("slots").at(1));
                    block.returns(material.member("slots").at(0));
                });
                let material = block.local("material", Expr::filled(&ty, 0));
                block.assign(material.member("slots").at(1), first);
                block.local("index", Expr::call(&function, [material]))
            }
        };
        self.variant.language.pick(self.mark(&last), last)
    }

    fn call(
        &mut self,
        block: &mut Block,
        parameter: Variable,
        argument: Expr,
        body: impl FnOnce(&mut Self, &mut Block, &Expr),
    ) {
        let name = format!("access_by_{}", parameter.name);
        let signature = self.program.function(&name, Type::Void, [parameter], |_, _| {});
        let body = Block::build(|block| body(self, block, &Expr::variable(&signature.parameters[0])));
        self.program.functions.last_mut().expect("it has just been added").body = body;
        block.run(Expr::call(&signature, [argument]));
    }

    fn returned(&mut self, block: &mut Block, array: &Expr, index: &Expr) -> Expr {
        let ty = Type::structure("Found", [("count", Type::UINT), ("resource", array.ty.part(0))]);
        let parameter = Variable::parameter("index", Type::UINT, Direction::In);
        let function = self.program.function("find", ty.clone(), [parameter], |block, [index]| {
            let found = block.unset("found", &ty);
            block.assign(found.member("count"), 1u32);
            block.assign(found.member("resource"), array.at(index));
            block.returns(found);
        });
        block.local("found", Expr::call(&function, [index])).member("resource")
    }
}
