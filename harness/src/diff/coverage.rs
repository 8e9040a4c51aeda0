//! Says how much of a module a search has run.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use spirv::Op;

use crate::backend::reference::Coverage;
use crate::module::{Id, Instruction, Module, string};

/// The ranges of lines that are named for one file.
const SHOWN_RANGES: usize = 40;

/// How many of the branches were taken, and how many there are.
pub(super) fn branches(coverage: &Coverage) -> [usize; 2] {
    [coverage.0.values().filter(|&&taken| taken > 0).count(), coverage.0.len()]
}

/// For each file, the lines with code that never ran. `ran` is the module that `coverage` is of, and `lined` is the same
/// code with line numbers, apart from a wrapper at its end. `None` if no lines are known.
pub(super) fn unreached_lines(ran: &Module, coverage: &Coverage, lined: &Module) -> Option<Vec<(String, String)>> {
    let (own, others) = (blocks(ran), blocks(lined));
    let is_marker = |op: &Op| matches!(op, Op::Line | Op::NoLine | Op::FunctionEnd);
    let last = |block: &[Instruction]| block.iter().rev().map(Instruction::op).find(|op| !is_marker(op));
    if own.len() < others.len() || own.iter().zip(&others).any(|(one, other)| last(one) != last(other)) {
        return None;
    }
    let (reached, possible) = (reached(ran, &own, Some(coverage)), reached(ran, &own, None));
    let (mut files, mut has_lines) = (BTreeMap::<_, BTreeSet<_>>::new(), false);
    for (index, block) in others.iter().enumerate() {
        let mut place = None;
        for instruction in *block {
            match instruction.parts() {
                (Op::Line, &[file, line, ..]) => (place, has_lines) = (Some((file, line)), true),
                (Op::NoLine, _) => place = None,
                (Op::Label | Op::Branch | Op::Phi | Op::Unreachable | Op::FunctionEnd, _) => {}
                _ if reached.contains(&index) || !possible.contains(&index) => {}
                _ => place.into_iter().for_each(|(file, line)| _ = files.entry(file).or_default().insert(line)),
            }
        }
    }
    let name = |file| lined.definition(file).map_or(String::new(), |it| string(&it.operands));
    has_lines.then(|| files.into_iter().map(|(file, lines)| (name(file), ranges(&lines))).collect())
}

/// Each from its label up to the next.
fn blocks(module: &Module) -> Vec<&[Instruction]> {
    let all = module.instructions().chunk_by(|last, next| next.op() != Op::Label && last.op() != Op::FunctionEnd);
    all.filter(|block| block[0].op() == Op::Label).collect()
}

/// The blocks that the taken branches lead to, or that any branches do.
fn reached(module: &Module, blocks: &[&[Instruction]], coverage: Option<&Coverage>) -> HashSet<usize> {
    let index: HashMap<Id, usize> =
        blocks.iter().enumerate().filter_map(|(at, it)| Some((it[0].result?, at))).collect();
    let first_block = |function| module.function(function)?.iter().find(|it| it.op() == Op::Label)?.result;
    let untaken = coverage.iter().flat_map(|it| &it.0).filter(|(_, taken)| **taken == 0);
    let untaken: HashSet<_> = untaken.map(|(branch, _)| (branch.instruction, branch.target)).collect();
    let (mut pending, mut seen) = (Vec::from_iter(first_block(module.entry_points[0].function)), HashSet::new());
    while let Some(label) = pending.pop() {
        for instruction in index.get(&label).filter(|&&at| seen.insert(at)).map_or(&[][..], |&at| blocks[at]) {
            let targets = match instruction.parts() {
                (Op::FunctionCall, &[function, ..]) => first_block(function).into_iter().collect(),
                (Op::Branch, &[target]) => vec![target],
                (Op::BranchConditional, &[_, one, other, ..]) => vec![one, other],
                (Op::Switch, &[_, default, ..]) => module.cases(instruction).map(|it| it.1).chain([default]).collect(),
                _ => continue,
            };
            let position = module.instructions().element_offset(instruction).unwrap_or(0);
            pending.extend(targets.into_iter().filter(|&target| !untaken.contains(&(position, target))));
        }
    }
    seen
}

fn ranges(lines: &BTreeSet<u32>) -> String {
    let lines: Vec<_> = lines.iter().copied().collect();
    let range = |run: &[u32]| if let [first, .., last] = run { format!("{first}-{last}") } else { run[0].to_string() };
    let all: Vec<_> = lines.chunk_by(|one, next| one + 1 == *next).map(range).collect();
    let more = if all.len() > SHOWN_RANGES { format!(" and {} more", all.len() - SHOWN_RANGES) } else { String::new() };
    format!("line{} {}{more}", if lines.len() > 1 { "s" } else { "" }, all[..all.len().min(SHOWN_RANGES)].join(", "))
}
