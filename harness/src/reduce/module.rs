//! Shrinks a module that has no source. `spirv-opt` validates each version, and clears away what an edit has left unused.

use std::collections::HashSet;
use std::time::Instant;

use spirv::Op;

use super::reducer::{Attempt, chunks, shrink};
use crate::module::{Editor, Id, Instruction, Module, Type};
use crate::session::tools::{self, ToolError};

const CLEANUP: [&str; 4] =
    ["--eliminate-dead-branches", "--merge-blocks", "--eliminate-dead-code-aggressive", "--eliminate-dead-const"];
const SIMPLIFICATIONS: [&str; 4] =
    ["--strip-nonsemantic", "--inline-entry-points-exhaustive", "--ssa-rewrite", "--eliminate-dead-members"];

enum Edit {
    /// By their places in the code.
    Remove(Vec<usize>),
    /// The uses of a value get another one.
    Replace(Id, Substitute),
    Pass(&'static str),
}

#[derive(Clone, Copy)]
enum Substitute {
    Zero,
    True,
    Operand(Id),
}

/// Why a module cannot be reduced, if it cannot.
pub fn obstacle(words: &[u32]) -> Option<ToolError> {
    tools::optimize(words, &[]).err()
}

/// Offers `keep` ever smaller versions of a module, each derived from the last that it kept.
pub fn reduce(words: &[u32], deadline: Instant, mut keep: impl FnMut(&[u32]) -> Attempt) {
    let Some(mut module) = Module::read(words).ok().filter(|_| obstacle(words).is_none()) else { return };
    let mut attempt = |module: &mut Module, edit: &Edit| {
        if Instant::now() > deadline {
            return Attempt::OutOfTime;
        }
        let Some(new) = edited(module, edit).filter(|new| weight(new) < weight(module)) else {
            return Attempt::Refused;
        };
        keep(new.words()).then(|| *module = new)
    };
    while [passes, removals, replacements].map(|list| shrink(&mut module, list, &mut attempt)) != [false; 3] {}
}

/// A constant that takes the place of an operation is no smaller in words.
fn weight(module: &Module) -> [usize; 2] {
    [module.instructions().len() - module.declarations().count(), module.words().len()]
}

fn passes(_: &Module) -> Vec<Edit> {
    SIMPLIFICATIONS.map(Edit::Pass).into()
}

fn removals(module: &Module) -> Vec<Edit> {
    let code = Editor::new(module).code;
    let used: HashSet<_> = code.iter().flat_map(|it| &it.operands).collect();
    let has_effect = |it: &Instruction| match it.op() {
        Op::Store | Op::CopyMemory | Op::ImageWrite | Op::ControlBarrier | Op::MemoryBarrier => true,
        op => {
            (op == Op::FunctionCall || it.name().starts_with("Atomic"))
                && it.result.is_none_or(|id| !used.contains(&id))
        }
    };
    let effects: Vec<_> = (0..code.len()).filter(|&at| has_effect(&code[at])).collect();
    chunks(effects.len()).map(|run| Edit::Remove(effects[run].to_vec())).collect()
}

fn replacements(module: &Module) -> Vec<Edit> {
    let mut edits = Vec::new();
    for instruction in Editor::new(module).code.iter().rev() {
        let (Some(id), Some(ty)) = (instruction.result, instruction.result_type) else { continue };
        let is_boolean = module.ty(ty) == Type::Bool;
        let is_number = module.component(ty).scalar().is_some() && !matches!(module.ty(ty), Type::Pointer { .. });
        if (is_boolean || is_number) && !matches!(instruction.op(), Op::Function | Op::FunctionParameter) {
            let operands =
                instruction.ids().into_iter().filter(|&it| module.type_of(it) == ty).map(Substitute::Operand);
            let constants = [Substitute::Zero].into_iter().chain(is_boolean.then_some(Substitute::True));
            edits.extend(constants.chain(operands).map(|substitute| Edit::Replace(id, substitute)));
        }
    }
    edits
}

fn edited(module: &Module, edit: &Edit) -> Option<Module> {
    let (mut editor, mut passes) = (Editor::new(module), Vec::from(CLEANUP));
    match *edit {
        Edit::Remove(ref places) => places.iter().rev().for_each(|&at| _ = editor.code.remove(at)),
        Edit::Replace(old, substitute) => {
            let new = match substitute {
                Substitute::Zero => editor.intern(Op::ConstantNull, Some(module.type_of(old)), &[]),
                Substitute::True => editor.intern(Op::ConstantTrue, Some(module.type_of(old)), &[]),
                Substitute::Operand(id) => id,
            };
            for user in editor.code.iter_mut().filter(|it| it.ids().contains(&old)) {
                user.operands.iter_mut().filter(|word| **word == old).for_each(|word| *word = new);
            }
        }
        Edit::Pass(pass) => passes.insert(0, pass),
    }
    let passes: Vec<_> = passes.into_iter().map(str::to_owned).collect();
    Module::read(&tools::optimize(&editor.words(), &passes).ok()?).ok()
}
