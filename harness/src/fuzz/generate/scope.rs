//! What the generator may use and do at one place of a program.

use crate::program::{Expr, Op, Type};

#[derive(Clone, Default)]
pub struct Context {
    /// `None` in `main`.
    pub result: Option<Type>,
    pub is_pure: bool,
    pub nesting: usize,
    pub loops: usize,
    pub may_break: bool,
}

impl Context {
    pub fn main() -> Context {
        Context::default()
    }

    pub fn function(result: Type, is_pure: bool) -> Context {
        Context { result: Some(result), is_pure, ..Context::default() }
    }
}

#[derive(Default)]
pub struct Scope {
    /// Each with whether it may be assigned to.
    variables: Vec<(Expr, bool)>,
    pub context: Context,
    /// In this function. Drivers inline every call, so their number must stay small.
    pub calls: usize,
}

/// What [`Scope::leave`] goes back to.
pub struct Outer(usize, Context);

impl Scope {
    pub fn add(&mut self, variable: Expr, is_writable: bool) {
        self.variables.push((variable, is_writable));
    }

    pub fn enter(&mut self, context: Context) -> Outer {
        Outer(self.variables.len(), std::mem::replace(&mut self.context, context))
    }

    pub fn enter_function(&mut self, context: Context) -> Outer {
        self.calls = 0;
        self.enter(context)
    }

    pub fn leave(&mut self, Outer(variables, context): Outer) {
        self.variables.truncate(variables);
        self.context = context;
    }

    pub fn readable(&self) -> Vec<Expr> {
        self.variables.iter().map(|(variable, _)| variable.clone()).collect()
    }

    pub fn writable(&self) -> Vec<Expr> {
        let is_global = |expr: &Expr| matches!(&expr.op, Op::Variable(variable) if variable.is_global());
        let writable =
            self.variables.iter().filter(|(it, writable)| *writable && !(self.context.is_pure && is_global(it)));
        writable.map(|(variable, _)| variable.clone()).collect()
    }
}

/// Whether `part` is `whole`, or can be selected from it.
pub fn holds(whole: &Type, part: &Type) -> bool {
    match (whole, part) {
        _ if whole == part => true,
        (Type::Vector(kind, size), Type::Vector(other, fewer)) => kind == other && fewer <= size,
        (Type::Struct(_), _) => whole.parts().any(|field| holds(&field, part)),
        _ => whole.part_count() > 0 && holds(&whole.part(0), part),
    }
}
