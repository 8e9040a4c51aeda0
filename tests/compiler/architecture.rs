//! Keeps the modules in their layers.

use std::fs;

use crate::support::root;

crate::tests!(a_module_imports_only_those_above_it, the_compiler_itself_never_touches_the_system);

/// The top-level modules in the order of `lib.rs`, each with the code of its files, unit tests left out.
fn modules() -> Vec<(String, Vec<(String, String)>)> {
    let library = fs::read_to_string(root().join("src/lib.rs")).unwrap();
    let names =
        library.lines().filter_map(|line| line.trim_start_matches("pub ").strip_prefix("mod ")?.strip_suffix(';'));
    let files = |name| {
        let paths =
            walkdir::WalkDir::new(root().join("src").join(name)).into_iter().map(|entry| entry.unwrap().into_path());
        let code =
            paths.filter(|path| path.extension().is_some_and(|suffix| suffix == "rs") && !path.ends_with("tests.rs"));
        code.map(|path| {
            let text = fs::read_to_string(&path).unwrap();
            let lines = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
            (
                path.display().to_string(),
                lines.filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n"),
            )
        })
        .collect()
    };
    let modules: Vec<_> = names.map(|name| (name.to_owned(), files(name))).collect();
    assert!(modules.len() > 15, "lib.rs should list the modules");
    modules
}

/// The first names of the paths that follow `crate::`, braces opened.
fn imports(code: &str) -> Vec<&str> {
    let mut names = Vec::new();
    for rest in code.split("crate::").skip(1) {
        let mut depth = 0;
        let mut starts = vec![0];
        for (at, character) in rest.char_indices() {
            depth += i32::from(character == '{') - i32::from(character == '}');
            match depth {
                ..=0 => break,
                1 if matches!(character, '{' | ',') => starts.push(at + 1),
                _ => {}
            }
        }
        let is_word = |character: char| character.is_alphanumeric() || character == '_';
        names.extend(starts.into_iter().filter_map(|at| rest[at..].trim_start().split(|c| !is_word(c)).next()));
    }
    names
}

fn a_module_imports_only_those_above_it() {
    assert_eq!(imports("use crate::{a::{b, c}, d}; crate::e::f()"), ["", "a", "d", "e"]);
    let modules = modules();
    let rank = |name: &str| modules.iter().position(|(module, _)| module == name);
    let mut faults = Vec::new();
    for (name, files) in &modules {
        for (path, code) in files {
            for import in imports(code).into_iter().filter(|import| import != name) {
                // Only the driver knows that there are two languages.
                let crosses_languages = matches!(import, "glsl" | "hlsl") && rank(name) < rank("compat");
                if rank(import) > rank(name) || crosses_languages {
                    faults.push(format!("{path} imports {import}"));
                }
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

fn the_compiler_itself_never_touches_the_system() {
    for (_, files) in modules().into_iter().filter(|(name, _)| name != "cli" && name != "files") {
        for (path, code) in files {
            for forbidden in ["std::fs", "std::env", "std::process", "println!", "static mut"] {
                assert!(!code.contains(forbidden), "{path} uses {forbidden}");
            }
        }
    }
}
