//! Runs one invocation of a program on the CPU.

use std::collections::HashMap;
use std::rc::Rc;

use super::data::componentwise;
use super::operators::convert;
use super::{
    Binary, Block, Data, Direction, Expr, Label, Loop, Op, Program, Signature, Stmt, Storage, Unary, Undefined,
    Variable,
};

/// After this many statements and iterations, a program counts as endless.
const BUDGET: u32 = 200_000;

/// The values of variables, by name.
pub type Memory = HashMap<String, Data>;

type Outcome<T> = Result<T, Undefined>;

/// Runs `main`. `memory` has a value for each variable that the pipeline provides, and keeps what the program stores.
pub fn evaluate(program: &Program, memory: &mut Memory) -> Outcome<()> {
    let mut evaluator = Evaluator { program, memory, privates: Memory::new(), locals: Memory::new(), steps: 0 };
    evaluator.block(&program.main).map(drop)
}

/// How a statement ends.
enum Flow {
    Next,
    Break,
    Continue,
    Return(Data),
}

/// A part of a variable.
struct Place<'a> {
    variable: &'a Variable,
    path: Vec<usize>,
    /// Several components of the vector at `path`.
    swizzle: Option<Vec<usize>>,
}

struct Evaluator<'a> {
    program: &'a Program,
    memory: &'a mut Memory,
    privates: Memory,
    locals: Memory,
    steps: u32,
}

fn unset(variable: &Variable) -> Data {
    Data::build(&variable.ty, &mut |_| Data::Unset)
}

fn is_place(expr: &Expr) -> bool {
    match expr.op {
        Op::Variable(_) => true,
        Op::Member(_) | Op::Index | Op::Swizzle(_) => is_place(&expr.operands[0]),
        _ => false,
    }
}

const OUT_OF_BOUNDS: Undefined = Undefined("an index is out of bounds");

impl<'a> Evaluator<'a> {
    fn block(&mut self, block: &'a Block) -> Outcome<Flow> {
        self.count_step()?;
        for stmt in &block.0 {
            match self.stmt(stmt)? {
                Flow::Next => self.count_step()?,
                jump => return Ok(jump),
            }
        }
        Ok(Flow::Next)
    }

    fn count_step(&mut self) -> Outcome<()> {
        self.steps += 1;
        if self.steps < BUDGET { Ok(()) } else { Err(Undefined("a loop does not end")) }
    }

    fn stmt(&mut self, stmt: &'a Stmt) -> Outcome<Flow> {
        match stmt {
            Stmt::Declare(variable, value) => self.declare(variable, value.as_ref())?,
            Stmt::Assign(target, operator, value) => {
                let (place, mut value) = (self.place(target)?, self.value(value)?);
                if let Some(operator) = operator {
                    let operands = [self.load(&place)?, value];
                    value = componentwise(&target.ty, &operands, |x| operator.apply(target.ty.kind(), x[0], x[1]))?;
                }
                self.store(&place, value)?;
            }
            Stmt::Evaluate(expr) => _ = self.value(expr)?,
            Stmt::If(_, condition, accept, reject) => {
                let side = if self.holds(condition)? { accept } else { reject };
                return self.block(side);
            }
            Stmt::Loop(_, form, condition, body) => return self.repeat(form, condition, body),
            Stmt::Switch(selector, cases) => return self.switch(selector, cases),
            Stmt::Scope(block) => return self.block(block),
            Stmt::Break => return Ok(Flow::Break),
            Stmt::Continue => return Ok(Flow::Continue),
            Stmt::Return(None) => return Ok(Flow::Return(Data::Unset)),
            Stmt::Return(Some(value)) => return self.value(value).map(Flow::Return),
        }
        Ok(Flow::Next)
    }

    fn declare(&mut self, variable: &Variable, value: Option<&'a Expr>) -> Outcome<()> {
        let value = value.map_or_else(|| Ok(unset(variable)), |value| self.value(value))?;
        self.locals.insert(variable.name.clone(), value);
        Ok(())
    }

    fn repeat(&mut self, form: &'a Loop, condition: &'a Expr, body: &'a Block) -> Outcome<Flow> {
        if let Loop::For(counter, first, _) = form {
            self.declare(counter, Some(first))?;
        }
        let mut goes_on = matches!(form, Loop::DoWhile) || self.holds(condition)?;
        while goes_on {
            match self.block(body)? {
                Flow::Break => break,
                Flow::Next | Flow::Continue => {}
                jump => return Ok(jump),
            }
            if let Loop::For(_, _, step) = form {
                self.value(step)?;
            }
            goes_on = self.holds(condition)?;
        }
        Ok(Flow::Next)
    }

    fn switch(&mut self, selector: &'a Expr, cases: &'a [(Label, Block)]) -> Outcome<Flow> {
        let selected = Label::Case(self.value(selector)?.to_int()? as i32);
        let position = |wanted: Label| cases.iter().position(|(label, _)| *label == wanted);
        for (_, body) in &cases[position(selected).or(position(Label::Default)).unwrap_or(cases.len())..] {
            match self.block(body)? {
                Flow::Next => {}
                Flow::Break => break,
                jump => return Ok(jump),
            }
        }
        Ok(Flow::Next)
    }

    fn holds(&mut self, condition: &'a Expr) -> Outcome<bool> {
        Ok(self.value(condition)?.to_int()? != 0)
    }

    fn value(&mut self, expr: &'a Expr) -> Outcome<Data> {
        let (ty, operands) = (&expr.ty, &*expr.operands);
        if is_place(expr) {
            let place = self.place(expr)?;
            return self.load(&place);
        }
        match &expr.op {
            Op::Constant(value) => Ok(Data::Scalar(*value)),
            Op::Conditional => {
                let side = if self.holds(&operands[0])? { 1 } else { 2 };
                self.value(&operands[side])
            }
            Op::Binary(operator @ (Binary::And | Binary::Or)) => {
                let left = self.holds(&operands[0])?;
                if left == (*operator == Binary::Or) { Ok(left.into()) } else { self.value(&operands[1]) }
            }
            Op::Unary(operator @ Unary::Step { postfix, .. }) => {
                let place = self.place(&operands[0])?;
                let old = [self.load(&place)?];
                let new = componentwise(ty, &old, |x| operator.apply(ty.kind(), x[0]))?;
                self.store(&place, new.clone())?;
                Ok(if *postfix { old[0].clone() } else { new })
            }
            Op::Call(signature) => self.call(signature, operands),
            _ => {
                let values = operands.iter().map(|operand| self.value(operand)).collect::<Outcome<Vec<_>>>()?;
                if let Op::Operation(operation) = &expr.op {
                    for (output, place) in
                        operation.outputs(expr, &values)?.into_iter().rev().zip(operands.iter().rev())
                    {
                        let place = self.place(place)?;
                        self.store(&place, output)?;
                    }
                }
                compute(expr, values)
            }
        }
    }

    /// Arguments are copied in from left to right, and out when the function has returned.
    fn call(&mut self, signature: &Rc<Signature>, arguments: &'a [Expr]) -> Outcome<Data> {
        let function = self.program.functions.iter().find(|function| function.signature.name == signature.name);
        let function = function.ok_or(Undefined("a function is missing"))?;
        let (mut frame, mut outputs) = (Memory::new(), Vec::new());
        for (parameter, argument) in signature.parameters.iter().zip(arguments) {
            let value = match parameter.direction() {
                Direction::In => self.value(argument)?,
                direction => {
                    let place = self.place(argument)?;
                    let value = if direction == Direction::Out { unset(parameter) } else { self.load(&place)? };
                    outputs.push((place, &parameter.name));
                    value
                }
            };
            frame.insert(parameter.name.clone(), value);
        }
        let caller = std::mem::replace(&mut self.locals, frame);
        let flow = self.block(&function.body)?;
        let frame = std::mem::replace(&mut self.locals, caller);
        for (place, name) in outputs {
            self.store(&place, frame[name].clone())?;
        }
        Ok(if let Flow::Return(result) = flow { result } else { Data::Unset })
    }

    fn place(&mut self, expr: &'a Expr) -> Outcome<Place<'a>> {
        if let Op::Variable(variable) = &expr.op {
            return Ok(Place { variable, path: Vec::new(), swizzle: None });
        }
        let mut place = self.place(expr.operands.first().ok_or(Undefined("a value is assigned to"))?)?;
        let mut selected = match &expr.op {
            Op::Member(index) => vec![*index],
            Op::Swizzle(components) => components.to_vec(),
            Op::Index => vec![self.value(&expr.operands[1])?.to_int()?.try_into().map_err(|_| OUT_OF_BOUNDS)?],
            _ => return Err(Undefined("a value is assigned to")),
        };
        if let Some(earlier) = place.swizzle.take() {
            let through = |&index: &usize| earlier.get(index).copied().ok_or(OUT_OF_BOUNDS);
            selected = selected.iter().map(through).collect::<Outcome<_>>()?;
        }
        match selected[..] {
            [index] => place.path.push(index),
            _ => place.swizzle = Some(selected),
        }
        Ok(place)
    }

    /// What `place` names, but for its swizzle.
    fn locate(&mut self, place: &Place<'a>) -> Outcome<&mut Data> {
        let name = &place.variable.name;
        let memory = match &place.variable.storage {
            Storage::Private(first) => {
                if !self.privates.contains_key(name) {
                    let first = self.value(first)?;
                    self.privates.insert(name.clone(), first);
                }
                &mut self.privates
            }
            Storage::Declared(_) => &mut *self.memory,
            _ => &mut self.locals,
        };
        let whole = memory.get_mut(name).ok_or(Undefined("a variable is missing"))?;
        place.path.iter().try_fold(whole, |data, &index| match data {
            Data::Parts(parts) => parts.get_mut(index).ok_or(OUT_OF_BOUNDS),
            _ => Err(OUT_OF_BOUNDS),
        })
    }

    fn load(&mut self, place: &Place<'a>) -> Outcome<Data> {
        let data = self.locate(place)?;
        Ok(place.swizzle.as_ref().map_or_else(|| data.clone(), |components| swizzled(data, components)))
    }

    fn store(&mut self, place: &Place<'a>, value: Data) -> Outcome<()> {
        match (self.locate(place)?, &place.swizzle) {
            (Data::Parts(parts), Some(components)) => {
                components.iter().zip(value.parts()).for_each(|(&index, part)| parts[index] = part.clone());
            }
            (data, _) => *data = value,
        }
        Ok(())
    }
}

fn swizzled(vector: &Data, components: &[usize]) -> Data {
    match components {
        &[index] => vector.parts()[index].clone(),
        _ => components.iter().map(|&index| vector.parts()[index].clone()).collect(),
    }
}

/// An expression that needs nothing but the values of all its operands.
fn compute(expr: &Expr, values: Vec<Data>) -> Outcome<Data> {
    let ty = &expr.ty;
    match &expr.op {
        Op::Member(index) => Ok(values[0].parts()[*index].clone()),
        Op::Index => {
            let index = usize::try_from(values[1].to_int()?).ok();
            index.and_then(|index| values[0].parts().get(index).cloned()).ok_or(OUT_OF_BOUNDS)
        }
        Op::Swizzle(components) => Ok(swizzled(&values[0], components)),
        Op::Unary(operator) => componentwise(ty, &values, |x| operator.apply(ty.kind(), x[0])),
        Op::Binary(operator) => componentwise(ty, &values, |x| operator.apply(expr.operands[0].ty.kind(), x[0], x[1])),
        Op::Construct if ty.is_aggregate() => Ok(Data::Parts(values)),
        Op::Construct => componentwise(ty, &[Data::Parts(values)], |x| convert(ty.kind(), x[0])),
        Op::Operation(operation) => operation.evaluate(expr, &values),
        Op::Constant(_) | Op::Variable(_) | Op::Conditional | Op::Call(_) => unreachable!("`value` handles these"),
    }
}
