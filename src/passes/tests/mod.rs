//! Runs one pass on each case of a file in the IR's text form.
//!
//! A case is a `#` line that says what it shows, the input, a line `=>`, and the functions that the pass must leave.
//! Each input may use the declarations of `prelude.ir`.

use spirv::Op;

use super::*;
use crate::base::HashMap;
use crate::target::SpirvVersion;

fn parse(input: &str) -> ir::Parsed {
    ir::parse(&format!("{}{input}", include_str!("prelude.ir")))
}

fn count(module: &Module, op: Op) -> usize {
    let mut count = 0;
    for body in module.functions.values().filter_map(|function| function.body.as_ref()) {
        body.each_inst(&mut |inst| count += usize::from(module.op_of(inst) == op));
    }
    count
}

fn test(cases: &str, pass: impl Fn(&mut Builder)) {
    for case in format!("\n{cases}").split("\n# ").skip(1) {
        let (title, rest) = case.split_once('\n').unwrap();
        let (input, expected) = rest.split_once("=>").unwrap();
        let ir::Parsed { module, names } = parse(input);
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
fn inlining_weighs_the_size_against_the_calls() {
    let calls_left = |size: usize, calls: usize, inlining| {
        let calls = String::from_iter((0..calls).map(|call| format!("%call{call} = FunctionCall void %work\n")));
        let body = "Store %shared 1u\n".repeat(size);
        let text = format!("function %main void {{\n{calls}Return\n}}\nfunction %work void {{\n{body}Return\n}}");
        let mut ir = Builder::new(parse(&text).module);
        assert!(inline::run(&mut ir, inlining).is_ok());
        count(&ir, Op::FunctionCall)
    };
    assert_eq!(calls_left(200, 4, Inlining::Profitable), 0);
    assert_eq!(calls_left(200, 40, Inlining::Profitable), 40);
    assert_eq!(calls_left(20, 100, Inlining::Profitable), 0);
    // Each copy is small, but together they would make the module nearly forty times as large.
    assert_eq!(calls_left(60, 100, Inlining::Profitable), 100);
    assert_eq!(calls_left(200, 1, Inlining::Shrinking), 0);
    assert_eq!(calls_left(20, 2, Inlining::Shrinking), 2);
}

#[test]
fn unifying_returns() {
    test(include_str!("returns.ir"), |ir| returns::run(ir, Scope::All));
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
fn numbering_keeps_its_scopes_while_its_table_grows() {
    let sums = |prefix| String::from_iter((1..=700).map(|n| format!("%{prefix}{n} = IAdd u32 %n {n}u\n")));
    let (inside, after, again) = (sums("inside"), sums("after"), sums("again"));
    let head = "function %main void {\n%c = FunctionParameter bool\n%n = FunctionParameter u32";
    let text = format!("{head}\nif %c {{\n{inside}next @1\n}} else {{\nnext @2\n}}\n{after}{again}Return\n}}");
    let mut ir = Builder::new(parse(&text).module);
    simplify::run(&mut ir);
    assert_eq!(count(&ir, Op::IAdd), 1400);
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

#[test]
fn joining_extractions() {
    test(include_str!("extractions.ir"), |ir| composites::join_extractions(ir));
}

#[test]
fn unsigned_indices() {
    test(include_str!("indices.ir"), |ir| indices::run(ir));
}

#[test]
fn legal_operands() {
    test(include_str!("legal.ir"), |ir| {
        ir.constant_offsets_only = true;
        assert!(legal::finish(ir).is_empty());
    });
}

#[test]
fn deriving_guarantees() {
    test(include_str!("guarantees.ir"), |ir| guarantees::derive(ir, SpirvVersion::V1_0));
}

#[test]
fn the_passes_repeat_while_one_makes_work_for_another() {
    test(include_str!("pipeline.ir"), |ir| {
        let (settings, own) = (Settings::default(), std::mem::replace(ir, Builder::new(Module::new())));
        let mut pipeline = Pipeline { ir: own, settings: &settings, has_variables: true };
        assert!(pipeline.optimize(Inlining::Profitable, Unrolling::Profitable).is_ok());
        *ir = pipeline.ir;
    });
}

#[test]
fn splitting_samplers() {
    test(include_str!("samplers.ir"), |ir| {
        let variable = |op| ir.values().find(|&it| ir.op_of(it) == Op::Variable && ir.op_of(ir.pointee(it)) == op);
        ir.split_samplers = vec![(variable(Op::TypeSampledImage).unwrap(), variable(Op::TypeSampler))];
        assert!(samplers::run(ir).is_ok());
    });
}
