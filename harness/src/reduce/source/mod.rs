//! Shrinks GLSL and HLSL by their syntax alone. The compiler then refuses what makes no sense.

mod expressions;
mod names;
mod statements;
mod tokens;

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};

use self::tokens::{Edit, Text};
use super::reducer::{Attempt, chunks, shrink};

/// Those that remove the most come first.
const PASSES: [fn(&Text) -> Vec<Edit>; 9] = [
    statements::removals,
    statements::mentions,
    statements::unwrappings,
    names::inlined_functions,
    expressions::simplifications,
    names::inlined_variables,
    names::parameters,
    expressions::shortenings,
    statements::trimmings,
];

/// Offers `keep` ever smaller versions of `source`, each derived from the last that it kept.
pub fn reduce(source: &str, entry: &str, mut keep: impl FnMut(&str) -> Attempt) {
    let mut text = Text::new(tokens::tokens(source));
    let printed = text.print();
    if printed != source && keep(&printed) != Attempt::Kept {
        return reduce_lines(source, keep);
    }
    let (mut tried, hasher) = (HashSet::new(), RandomState::new());
    let mut attempt = |text: &mut Text, edit: &Edit| {
        let Some(new) = text.edited(edit).filter(|new| new.weight() < text.weight()) else { return Attempt::Refused };
        let printed = new.print();
        let outcome = if tried.insert(hasher.hash_one(&printed)) { keep(&printed) } else { Attempt::Refused };
        outcome.then(|| *text = new)
    };
    loop {
        let before = text.weight();
        for pass in PASSES {
            shrink(&mut text, |text| vec![names::unused_functions(text, entry)], &mut attempt);
            shrink(&mut text, pass, &mut attempt);
        }
        if text.weight() == before {
            return;
        }
    }
}

/// For a failure that depends on comments or spacing.
fn reduce_lines(source: &str, mut keep: impl FnMut(&str) -> Attempt) {
    let mut lines: Vec<_> = source.split_inclusive('\n').collect();
    let list = |lines: &Vec<&str>| chunks(lines.len()).collect();
    let mut attempt = |lines: &mut Vec<&str>, run: &std::ops::Range<usize>| {
        keep(&[&lines[..run.start], &lines[run.end..]].concat().concat()).then(|| _ = lines.drain(run.clone()))
    };
    while shrink(&mut lines, list, &mut attempt) {}
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The smallest version that shaderproof compiles and whose text and module still show a fault.
    fn smallest(source: &str, shows: fn(&str, &[u32]) -> bool) -> String {
        let (options, mut best) = (shaderproof::Options::from_glslang_flags(&["-S", "comp"]).unwrap(), String::new());
        reduce(source, "main", |text| {
            let module = shaderproof::compile(shaderproof::Source::new("shader", text), &options);
            let outcome = if module.is_ok_and(|it| shows(text, it.words())) { Attempt::Kept } else { Attempt::Refused };
            outcome.then(|| best = text.to_owned())
        });
        best.split_whitespace().collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn calls_loops_and_variables_around_an_operation_go() {
        let source = "#version 450
            layout(binding = 0, std430) buffer Data { int a, b; float unused[4]; } data; // A comment.
            int spare(int x) { return x * 3; }
            int scale(int by, int x) { return (x + by) >> 2; }
            void store(int value) { data.b = value; }
            void main() {
                int sum = spare(data.a), other = 5;
                for (int i = 0; i < 4; ++i) { if (sum > other) { sum--; } else store(scale(i, data.a) ^ sum); }
            }";
        let found = smallest(source, |_, words| words.contains(&(5 << 16 | spirv::Op::ShiftRightArithmetic as u32)));
        assert!(
            found.len() < 90 && ["scale", "spare", "data", "for", "if"].iter().all(|it| !found.contains(it)),
            "{found}"
        );
    }

    #[test]
    fn broken_text_is_no_trouble() {
        for source in
            ["", "}{)(", "if", "for (", "do", "a = ", "f(,,) { return }", "x ? : ;", "[", "é \"#\\", "a b() {"]
        {
            reduce(source, "main", |text| if text.len() >= source.len() { Attempt::Kept } else { Attempt::Refused });
        }
    }

    #[test]
    fn a_failure_in_a_comment_is_reduced_by_lines() {
        assert_eq!(
            smallest("#version 450\nint a;\n// Here.\nvoid main() {}\n", |text, _| text.contains("Here")),
            "#version 450 // Here. void main() {}"
        );
    }
}
