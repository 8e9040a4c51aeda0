//! Input past a limit gets an error that names it, and no input crashes the compiler.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use shaderproof::{Include, Language, Options, Source, compile, preprocess};

use crate::support::assert_holds;

crate::tests!(
    runaway_preprocessing_names_its_limit,
    a_guarded_header_counts_once,
    floods_of_errors_are_cut_short,
    random_directives_never_crash,
    preprocessed_text_is_a_fixed_point,
);

fn options() -> Options {
    let mut options = Options::new();
    options.set_include_callback(|request| Ok(Include::new(request.name, format!("#include \"{}\"", request.name))));
    options
}

fn runaway_preprocessing_names_its_limit() {
    let doubling = |first: &str, step: &str| -> String {
        let steps = (1..=40).map(|n| format!("#define M{n}{}\n", step.replace('@', &format!("M{}", n - 1))));
        format!("#define M0{first}\n{}M40(a)", steps.collect::<String>())
    };
    for (text, limit) in [
        ("#if 1\n".repeat(1000), "`#if` directives are nested deeper than the limit of 256"),
        (format!("#if {}", "(".repeat(1000)), "nested deeper than the limit of 256"),
        (format!("#define F(x) x\n{}a{}", "F(".repeat(1000), ")".repeat(1000)), "macro calls are nested deeper"),
        ("#include \"self\"".into(), "`#include` is nested deeper than the limit of 200"),
        (doubling("(x) x", "(x) @(x x x x)"), "macros expand to more than the limit"),
        (doubling("(x) x", "(x) @(x##x)"), "longer than the limit of 1024"),
        (
            format!("#define F(x, y) {}\n{}", "x ".repeat(3000), "F(,)".repeat(3000)),
            "macros expand to more than the limit",
        ),
        ("a".repeat(1025), "longer than the limit of 1024"),
    ] {
        let error = preprocess(Source::new("a.frag", format!("#version 450\n{text}")), &options()).unwrap_err();
        assert_holds(&error.to_string(), limit);
    }
}

fn a_guarded_header_counts_once() {
    let header = format!("// Licence\n#ifndef H\n#define H\n/*{}*/ content\n#endif // H\n", " ".repeat(1 << 20));
    let mut options = Options::new();
    options.set_include_callback(move |request| Ok(Include::new(request.name, header.as_str())));
    let text = preprocess(Source::new("a.frag.hlsl", "#include \"h\"\n".repeat(300)), &options).unwrap();
    assert_eq!(text.matches("content").count(), 1);
}

fn floods_of_errors_are_cut_short() {
    let error = preprocess(Source::new("a.frag", "@\n".repeat(20_000)), &options()).unwrap_err();
    assert_eq!(error.diagnostics().len(), 1001);
    assert_holds(&error.diagnostics()[1000].message, "the limit of 1000");
}

/// Runs `test` on seeded random texts made of `pieces`, which have `|` between them.
fn for_random_text(pieces: &'static str, test: impl Fn(&str, Language)) {
    let piece = proptest::sample::select(pieces.split('|').collect::<Vec<_>>());
    let config = Config { cases: 400, failure_persistence: None, ..Config::default() };
    let mut runner = TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let outcome = runner.run(&(proptest::collection::vec(piece, 0..60), any::<bool>()), |(pieces, hlsl)| {
        let (language, version) = if hlsl { (Language::Hlsl, "") } else { (Language::Glsl, "#version 450\n") };
        test(&format!("{version}{}", pieces.concat()), language);
        Ok(())
    });
    outcome.unwrap();
}

fn random_directives_never_crash() {
    let pieces = "\n|\n| | |A|B|F|F(|x|(|)|)|,|#|##|...|__VA_ARGS__|\\\n|\\|\"|'|/*|*/|//|1|0x|.|e+|-|/|%|<<|?|:|é|defined|\
        __LINE__|__FILE__|_Pragma(|__has_include(|\n#define A |\n#define B |\n#define F(x) |\n#define F(x,...) |\
        \n#undef |\n#if |\n#ifdef |\n#elif |\n#else|\n#endif|\n#line |\n#include |\n#pragma |\n#extension |\n#version ";
    for_random_text(pieces, |text, language| {
        if let Err(error) = compile(Source::new("a.frag", text).with_language(language), &options()) {
            assert!(!error.diagnostics().is_empty());
        }
    });
}

fn preprocessed_text_is_a_fixed_point() {
    let pieces = "\n| | |A|B|F(+)|F(1)|F(.)|+|-|<|=|.|1|e|/ |(|)|\n#define A +\n|\n#define B\n|\n#define F(x) x\n";
    for_random_text(pieces, |text, language| {
        let tokens = |text: &str| preprocess(Source::new("a.frag", text).with_language(language), &Options::new());
        if let Ok(once) = tokens(text) {
            assert_eq!(tokens(&once).unwrap().replace(' ', ""), once.replace(' ', ""));
        }
    });
}
