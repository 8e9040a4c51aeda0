//! Runs one pass on each case of a file in the IR's text form.
//!
//! A case is a `#` line that says what it shows, the input, a line `=>`, and the functions that the pass must leave.
//! Each input may use the declarations of `prelude.ir`.

use super::*;
use crate::base::HashMap;
use crate::target::SpirvVersion;

fn test(cases: &str, pass: impl Fn(&mut Builder)) {
    for case in format!("\n{cases}").split("\n# ").skip(1) {
        let (title, rest) = case.split_once('\n').unwrap();
        let (input, expected) = rest.split_once("=>").unwrap();
        let ir::Parsed { module, names } = ir::parse(&format!("{}{input}", include_str!("prelude.ir")));
        let mut ir = Builder::new(module);
        ir::verify(&ir).unwrap_or_else(|problem| panic!("the input of `{title}`: {problem}"));
        pass(&mut ir);
        ir::verify(&ir).unwrap_or_else(|problem| panic!("the output of `{title}`: {problem}"));
        let output =
            String::from_iter(ir.functions.keys().map(|&id| ir.function_text(id).with_names(&names).to_string()));
        let output = renumber(&output);
        assert!(output.trim() == expected.trim(), "`{title}` gives\n{output}");
    }
}

/// Numbers the unnamed values and the edges in the order in which they appear.
fn renumber(text: &str) -> String {
    let mut numbers = HashMap::<char, HashMap<&str, usize>>::default();
    let renumbered = text.split_inclusive([' ', '\n', ')']).map(|piece| {
        let word = piece.trim_end_matches([' ', '\n', ')']);
        let Some(sign) = word.chars().next().filter(|sign| "%@".contains(*sign) && word[1..].parse::<u32>().is_ok())
        else {
            return piece.to_owned();
        };
        let known = numbers.entry(sign).or_default();
        let next = known.len() + 1;
        format!("{sign}{}{}", known.entry(word).or_insert(next), &piece[word.len()..])
    });
    renumbered.collect()
}

#[test]
fn text_is_read_as_it_is_written() {
    test(include_str!("text.ir"), |_| {});
}

#[test]
fn inlining() {
    test(include_str!("inline.ir"), |ir| assert!(inline::run(ir, Inlining::Profitable).is_ok()));
}

#[test]
fn splitting() {
    test(include_str!("split.ir"), |ir| _ = split::run(ir, &Variables::of(ir), Scope::All));
}

#[test]
fn forwarding() {
    test(include_str!("forward.ir"), |ir| _ = forward::run(ir, &Variables::of(ir)));
}

#[test]
fn promotion() {
    test(include_str!("promote.ir"), |ir| _ = promote::run(ir, &Variables::of(ir), Scope::All));
}

#[test]
fn simplification() {
    test(include_str!("simplify.ir"), simplify::run);
}

#[test]
fn dead_code() {
    test(include_str!("dead_code.ir"), |ir| dead_code::run(ir, Scope::All));
}

#[test]
fn constant_loop_phis() {
    test(include_str!("invariants.ir"), |ir| _ = invariants::run(ir));
}

#[test]
fn unrolling() {
    test(include_str!("unroll.ir"), |ir| {
        let mut budget = Unrolling::Profitable.budget(ir);
        unroll::run(ir, Unrolling::Profitable, &mut budget);
        ir::verify(ir).unwrap();
        simplify::run(ir);
    });
}

#[test]
fn reshaping_branches() {
    test(include_str!("branches.ir"), |ir| branches::run(ir, SpirvVersion::V1_0));
}

#[test]
fn merging_handles() {
    test(include_str!("handles.ir"), handles::run);
}
