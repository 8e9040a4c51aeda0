//! Keeps the modules in their layers.

use std::collections::HashMap;
use std::path::Path;

/// From the bottom up. A module may import only those in earlier layers.
const LAYERS: &[&[&str]] = &[
    &["problem"],
    &["test"],
    &["module", "program", "verify"],
    &["device"],
    &["backend", "formats"],
    &["session"],
    &["layout", "report"],
    &["runner"],
    &["suite"],
    &["api", "diff", "fuzz", "reduce"],
    &["cli"],
];

/// Without comments and unit tests.
fn code_of(path: &Path) -> String {
    let text = std::fs::read_to_string(path).unwrap();
    let lines = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
    lines.filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n")
}

fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|word| !word.is_empty())
}

/// The first name of each path that follows `crate::`, also within braces.
fn imports(code: &str) -> Vec<&str> {
    let mut names = Vec::new();
    for rest in code.split("crate::").skip(1) {
        names.extend(words(rest).next());
        let mut depth = 0;
        for (at, letter) in rest.char_indices() {
            depth += i32::from(letter == '{') - i32::from(letter == '}');
            match (depth, letter) {
                (..=0, _) => break,
                (1, ',') if !rest[at + 1..].trim_start().starts_with('}') => names.extend(words(&rest[at..]).next()),
                _ => {}
            }
        }
    }
    names
}

#[test]
fn a_module_imports_only_from_lower_layers() {
    assert_eq!(imports("use crate::{a::{b, c}, d,\n}; crate::e::f(g, h)"), ["a", "d", "e"]);
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let root = code_of(&source.join("lib.rs"));
    // `crate::Session` is an import of `session`.
    let mut owners = HashMap::new();
    for path in root.split(';').filter_map(|statement| statement.split_once("use ")) {
        let module = words(path.1).next().unwrap();
        owners.extend(words(path.1).map(|name| (name, module)));
    }
    let layer = |module: &str| {
        let found = LAYERS.iter().position(|layer| layer.contains(&module));
        found.unwrap_or_else(|| panic!("give the module '{module}' its place in LAYERS"))
    };
    let (mut faults, mut checked) = (Vec::new(), 0);
    for entry in walkdir::WalkDir::new(&source) {
        let path = entry.unwrap().into_path();
        let module = words(path.strip_prefix(&source).unwrap().to_str().unwrap()).next().unwrap_or("");
        let is_test = path.iter().skip(source.iter().count()).any(|part| part == "tests" || part == "tests.rs");
        if path.extension().is_none_or(|suffix| suffix != "rs") || is_test || ["lib", "main"].contains(&module) {
            continue;
        }
        for name in imports(&code_of(&path)) {
            let imported = owners.get(name).copied().unwrap_or(name);
            checked += 1;
            if imported != module && layer(imported) >= layer(module) {
                faults.push(format!("{} imports {imported}", path.display()));
            }
        }
    }
    assert!(checked > 100, "only {checked} imports were found");
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
