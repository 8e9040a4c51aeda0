//! Edits that make a program smaller. Each keeps it well typed and well scoped, and may change what it computes: the
//! evaluator must say whether the outcome is still defined.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::walk::Role;
use super::{Block, Expr, Hint, Loop, Op, Program, Signature, Stmt, Type, Unary};

/// Statements and expressions are numbered in the order of the text.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Edit {
    /// Removes the locals, functions and parameters that nothing uses.
    Sweep,
    /// Removes one function if nothing calls it, or else its unused parameters.
    Trim(usize),
    /// Removes these statements, but for declarations that are still used.
    Remove(Range<usize>),
    /// Replaces a statement by the nth of its simpler forms.
    Unwrap(usize, usize),
    /// Moves the first value of a local to its uses.
    Inline(usize),
    /// Keeps nothing but this expression, with stand-ins for its variables.
    Isolate(usize),
    /// Replaces an expression by the nth of its simpler forms.
    Simplify(usize, usize),
}

/// What the shrinker needs to know of a program's inputs and outputs.
pub trait Surroundings {
    /// A small expression whose value the compiler cannot know. Different numbers should give different values.
    fn stand_in(&self, ty: &Type, number: usize) -> Option<Expr>;

    /// A `main` that only shows a value.
    fn show(&self, value: &Expr) -> Option<Block>;
}

/// The most forms that [`Edit::Unwrap`] and [`Edit::Simplify`] choose from.
const FORMS: usize = 8;

/// Ways to list edits, of which the earlier ones remove more.
pub const PASSES: [fn(&mut Program) -> Vec<Edit>; 13] = [
    |_| vec![Edit::Sweep],
    |program| removals(program, 32),
    |program| removals(program, 16),
    |program| removals(program, 8),
    |program| removals(program, 4),
    |_| vec![Edit::Sweep],
    |program| removals(program, 1),
    |program| with_forms(count_stmts(program), Edit::Unwrap),
    |_| vec![Edit::Sweep],
    |program| (0..program.functions.len()).map(Edit::Trim).collect(),
    |program| (0..count_exprs(program)).map(Edit::Isolate).collect(),
    |program| with_forms(count_exprs(program), Edit::Simplify),
    |program| (0..count_stmts(program)).map(Edit::Inline).collect(),
];

fn count_stmts(program: &mut Program) -> usize {
    let mut count = 0;
    program.visit_stmts(&mut |_| count += 1);
    count
}

fn count_exprs(program: &mut Program) -> usize {
    let mut count = 0;
    program.visit_exprs(&mut |_, _| count += 1);
    count
}

/// From the end, since a use comes after its declaration.
fn removals(program: &mut Program, length: usize) -> Vec<Edit> {
    (1..=count_stmts(program)).rev().step_by(length).map(|end| Edit::Remove(end.saturating_sub(length)..end)).collect()
}

fn with_forms(count: usize, edit: fn(usize, usize) -> Edit) -> Vec<Edit> {
    (0..count).flat_map(|at| (0..FORMS).map(move |form| edit(at, form))).collect()
}

impl Edit {
    /// `None` if it does not apply.
    pub fn apply(&self, program: &Program, surroundings: &dyn Surroundings) -> Option<Program> {
        let mut program = program.clone();
        match *self {
            Edit::Sweep => sweep(&mut program),
            Edit::Trim(index) => (index < program.functions.len()).then(|| trim(&mut program, index))?,
            Edit::Remove(ref range) => remove(&mut program, range),
            Edit::Unwrap(at, form) => change_stmt(&mut program, at, |stmt| simpler_stmts(stmt).into_iter().nth(form))?,
            Edit::Inline(at) => inline(&mut program, at)?,
            Edit::Isolate(at) => {
                let mut found = None;
                change_expr(&mut program, at, |expr| found.insert(expr.clone()).clone().into())?;
                let alone = found.filter(|expr| expr.operands.len() > 1 && !is_access(expr))?;
                program.main = surroundings.show(&isolated(&alone, surroundings, &mut 0)?)?;
                program.functions.clear();
            }
            Edit::Simplify(at, form) => {
                change_expr(&mut program, at, |expr| simpler_exprs(expr, surroundings).into_iter().nth(form))?;
            }
        }
        program.bodies().for_each(flatten_scopes);
        Some(program)
    }
}

fn change_stmt(program: &mut Program, at: usize, mut change: impl FnMut(&mut Stmt) -> Option<Stmt>) -> Option<()> {
    let (mut numbers, mut outcome) = (0.., None);
    program.visit_stmts(&mut |stmt| {
        if numbers.next() == Some(at) {
            outcome = change(stmt).map(|new| *stmt = new);
        }
    });
    outcome
}

fn change_expr(program: &mut Program, at: usize, mut change: impl FnMut(&Expr) -> Option<Expr>) -> Option<()> {
    let (mut numbers, mut outcome) = (0.., None);
    program.visit_exprs(&mut |expr, role| {
        if numbers.next() == Some(at) && role == Role::Value {
            outcome = change(expr).map(|new| *expr = new);
        }
    });
    outcome
}

/// An empty scope stands for a removed statement. No two locals of a function share a name, so no scope is needed.
fn flatten_scopes(block: &mut Block) {
    for mut stmt in std::mem::take(&mut block.0) {
        stmt.blocks().into_iter().for_each(flatten_scopes);
        match stmt {
            Stmt::Scope(inner) => block.0.extend(inner.0),
            _ => block.push(stmt),
        }
    }
}

fn nothing() -> Stmt {
    Stmt::Scope(Block::default())
}

/// The variables and functions that are named, each with whether it is assigned to.
fn uses(program: &mut Program) -> HashMap<String, bool> {
    let mut uses = HashMap::<_, bool>::new();
    program.visit_exprs(&mut |expr, role| match &expr.op {
        Op::Variable(variable) => *uses.entry(variable.name.clone()).or_default() |= role == Role::Place,
        Op::Call(signature) => _ = uses.insert(signature.name.clone(), false),
        _ => {}
    });
    uses
}

fn remove(program: &mut Program, range: &Range<usize>) {
    let (mut next, mut declared) = (0, HashSet::new());
    for body in program.bodies() {
        let result = body.0.pop_if(|last| matches!(last, Stmt::Return(Some(_))));
        remove_from(body, range, &mut next, &mut declared);
        next += usize::from(result.is_some());
        body.0.extend(result);
    }
    remove_unused_locals(program, &|name| declared.contains(name));
}

/// Removes the statements that lie wholly in `range`. A declaration stays, and its name is added to `declared`.
fn remove_from(block: &mut Block, range: &Range<usize>, next: &mut usize, declared: &mut HashSet<String>) {
    for stmt in &mut block.0 {
        let number = *next;
        *next += 1;
        stmt.blocks().into_iter().for_each(|inner| remove_from(inner, range, next, declared));
        match stmt {
            _ if !range.contains(&number) || (*next > range.end && range.len() > 1) => {}
            Stmt::Declare(variable, _) => _ = declared.insert(variable.name.clone()),
            _ => *stmt = nothing(),
        }
    }
}

fn remove_unused_locals(program: &mut Program, may_go: &dyn Fn(&str) -> bool) {
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        let uses = uses(program);
        program.visit_stmts(&mut |stmt| {
            if matches!(stmt, Stmt::Declare(it, _) if may_go(&it.name) && !uses.contains_key(&it.name)) {
                (*stmt, has_changed) = (nothing(), true);
            }
        });
    }
}

fn sweep(program: &mut Program) {
    remove_unused_locals(program, &|_| true);
    (0..program.functions.len()).rev().for_each(|index| trim(program, index));
}

fn trim(program: &mut Program, index: usize) {
    let (uses, old) = (uses(program), program.functions[index].signature.clone());
    if !uses.contains_key(&old.name) {
        program.functions.remove(index);
        return;
    }
    let kept: Vec<_> = (0..old.parameters.len()).filter(|&at| uses.contains_key(&old.parameters[at].name)).collect();
    let parameters = kept.iter().map(|&at| old.parameters[at].clone()).collect();
    let new = Rc::new(Signature { name: old.name.clone(), result: old.result.clone(), parameters, ..*old });
    program.visit_exprs(&mut |expr, _| {
        if matches!(&expr.op, Op::Call(called) if called.name == new.name) {
            *expr = Expr::call(&new, kept.iter().map(|&at| &expr.operands[at]));
        }
    });
    program.functions[index].signature = new;
}

fn has_effects(expr: &Expr) -> bool {
    expr.contains(&|it| matches!(it.op, Op::Call(_) | Op::Unary(Unary::Step { .. })))
}

fn inline(program: &mut Program, at: usize) -> Option<()> {
    let (uses, mut found) = (uses(program), None);
    change_stmt(program, at, |stmt| {
        let Stmt::Declare(variable, Some(value)) = stmt else { return None };
        found = Some((variable.name.clone(), value.clone()));
        (uses.get(&variable.name) == Some(&false) && !has_effects(value) && !value.ty.is_aggregate()).then(nothing)
    })?;
    let (name, value) = found?;
    program.visit_exprs(&mut |expr, _| {
        if matches!(&expr.op, Op::Variable(variable) if variable.name == name) {
            *expr = value.clone();
        }
    });
    Some(())
}

/// `block` without the jumps that leave it for the construct around it.
fn without_jumps(block: &Block, breaks: bool, continues: bool) -> Block {
    let mut block = block.clone();
    block.0.retain(|stmt| !(breaks && matches!(stmt, Stmt::Break) || continues && matches!(stmt, Stmt::Continue)));
    for stmt in block.0.iter_mut().filter(|stmt| !matches!(stmt, Stmt::Loop(..))) {
        let breaks = breaks && !matches!(stmt, Stmt::Switch(..));
        stmt.blocks().into_iter().for_each(|inner| *inner = without_jumps(inner, breaks, continues));
    }
    block
}

fn simpler_stmts(stmt: &mut Stmt) -> Vec<Stmt> {
    match stmt.clone() {
        Stmt::If(_, condition, accept, reject) => vec![
            Stmt::Scope(accept.clone()),
            Stmt::Scope(reject.clone()),
            Stmt::Evaluate(condition.clone()),
            Stmt::If(Hint::None, condition.clone(), accept.clone(), reject.clone()),
            Stmt::If(Hint::None, !condition, reject, accept),
        ],
        Stmt::Loop(_, form, condition, body) => {
            let mut once = without_jumps(&body, true, true);
            if let Loop::For(counter, first, _) = &form {
                once.0.insert(0, Stmt::Declare(counter.clone(), Some(first.clone())));
            }
            vec![Stmt::Scope(once), Stmt::Loop(Hint::None, form, condition, body)]
        }
        Stmt::Switch(selector, cases) => {
            let alone = cases.iter().map(|(_, body)| Stmt::Scope(without_jumps(body, true, false)));
            let without = |index| Stmt::Switch(selector.clone(), [&cases[..index], &cases[index + 1..]].concat());
            alone.chain((0..cases.len()).filter(|_| cases.len() > 1).map(without)).collect()
        }
        Stmt::Assign(place, Some(_), value) if place.ty == value.ty => vec![Stmt::Assign(place, None, value)],
        _ => Vec::new(),
    }
}

fn simpler_exprs(expr: &Expr, surroundings: &dyn Surroundings) -> Vec<Expr> {
    if matches!(expr.op, Op::Constant(_)) || expr.ty.try_kind().is_none() {
        return Vec::new();
    }
    let mut forms = vec![Expr::filled(&expr.ty, 0), Expr::filled(&expr.ty, 1)];
    forms.extend(surroundings.stand_in(&expr.ty, 0));
    // The outermost expressions inside it that can stand in its place.
    let mut inner: Vec<&Expr> = expr.operands.iter().rev().collect();
    while let Some(part) = inner.pop() {
        if part.ty == expr.ty {
            forms.extend((!matches!(part.op, Op::Constant(_))).then(|| part.clone()));
            continue;
        }
        if part.ty.is_scalar() && !matches!(expr.ty, Type::Matrix(..)) && !matches!(part.op, Op::Constant(_)) {
            forms.extend((!Rc::ptr_eq(&part.operands, &expr.operands[0].operands)).then(|| part.convert(&expr.ty)));
        }
        inner.extend(part.operands.iter().rev());
    }
    forms
}

/// Whether it reads a variable, or a part of one.
fn is_access(expr: &Expr) -> bool {
    match expr.op {
        Op::Variable(_) | Op::Call(_) => true,
        Op::Member(_) | Op::Index | Op::Swizzle(_) => is_access(&expr.operands[0]),
        _ => false,
    }
}

fn isolated(expr: &Expr, surroundings: &dyn Surroundings, stand_ins: &mut usize) -> Option<Expr> {
    if matches!(expr.ty, Type::Opaque(_)) {
        return Some(expr.clone());
    }
    if is_access(expr) || matches!(expr.op, Op::Unary(Unary::Step { .. })) {
        *stand_ins += 1;
        return surroundings.stand_in(&expr.ty, *stand_ins - 1);
    }
    let operands = expr.operands.iter().map(|operand| isolated(operand, surroundings, stand_ins));
    Some(Expr { operands: operands.collect::<Option<_>>()?, ..expr.clone() })
}
