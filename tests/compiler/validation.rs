//! What users see of the validator, and its page in the manual.

use std::collections::BTreeSet;
use std::fs;

use crate::support::{Folder, assert_holds, root};

crate::tests!(a_broken_rule_is_named_and_leaves_no_module, the_manual_lists_each_rule_that_is_checked);

fn a_broken_rule_is_named_and_leaves_no_module() {
    let source = "#version 450\nlayout(location = 0, component = 2) out float grid[2][3];\nvoid main() {}\n";
    let folder = Folder::with(&[("a.vert", source)]);
    let output = folder.run("-V a.vert -o a.spv --diagnostics=rich");
    let text = output.stdout + &output.stderr;
    assert_ne!(output.status, 0, "{text}");
    assert_holds(&text, "a.vert:2:");
    assert_holds(&text, "VUID-StandaloneSpirv-Execution-10585");
    assert_eq!(folder.listing(), ["a.vert"]);
}

/// Each run of five digits that follows `before`.
fn rule_numbers(text: &str, before: char) -> BTreeSet<String> {
    let runs = text.split(before).filter_map(|rest| rest.split(|it: char| !it.is_ascii_digit()).next());
    runs.filter(|run| run.len() == 5).map(String::from).collect()
}

fn the_manual_lists_each_rule_that_is_checked() {
    let page = fs::read_to_string(root().join("docs/validation.md")).unwrap();
    let table = page.split("\n### ").find(|section| section.starts_with("Checked")).unwrap();
    let paths = fs::read_dir(root().join("src/valid")).unwrap().map(|entry| entry.unwrap().path());
    let code: String = paths
        .filter(|path| path.is_file() && !path.ends_with("tests.rs"))
        .map(|path| fs::read_to_string(path).unwrap())
        .collect();
    let (cited, listed) = (rule_numbers(&code, '-'), rule_numbers(table, ' '));
    assert!(cited.len() > 100, "the rules should be found in the code");
    assert!(cited.is_subset(&listed), "not listed: {:?}", cited.difference(&listed).collect::<Vec<_>>());
}
