//! The scripts in the manual do what it says.

use std::path::Path;

use crate::support::{Folder, tool};

fn read(name: &str) -> String {
    std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(name)).unwrap().replace("\r\n", "\n")
}

/// The fenced blocks of a page that name `language`.
fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    page.split("```").skip(1).step_by(2).filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
}

#[test]
fn the_first_test_passes_and_then_fails_as_its_page_says() {
    let page = read("../docs/first-test.md");
    let ([script], [edit], [failure], [instructions]) = (
        &blocks(&page, "amber")[..],
        &blocks(&page, "diff")[..],
        &blocks(&page, "text")[..],
        &blocks(&page, "spirv")[..],
    ) else {
        panic!("the page has other blocks than this test knows");
    };
    assert_eq!(*script, read("examples/scripts/gather.amber"));
    let folder = Folder::with(&[("gather.amber", (*script).to_owned())]);
    folder.run("run gather.amber --validate").expect(true, &["1 passed"]);

    let (before, after) = edit.strip_prefix('-').unwrap().split_once("\n+").unwrap();
    folder.write("gather.amber", &script.replace(before, after.trim_end()));
    folder.run("run gather.amber --validate --html report.html --save-failures failures").expect(false, &[failure]);
    folder.run("run failures/gather.amber").expect(false, &[failure.lines().nth(3).unwrap()]);
    for file in page.lines().filter_map(|line| line.strip_prefix("| `")?.split_once('`')).map(|row| row.0) {
        assert!(folder.path("failures/gather.amber").join(file).is_file(), "{file}");
    }

    let mut disassembler = std::process::Command::new(tool("spirv-dis"));
    let module = crate::support::finish(disassembler.arg(folder.path("failures/gather.amber/gather_1.spv")));
    // The numbers of the ids may change.
    let plain = |text: &str| {
        let is_id = |word: &str| word.strip_prefix('%').is_some_and(|id| id.parse::<u32>().is_ok());
        text.split_whitespace().filter(|word| !is_id(word)).collect::<Vec<_>>().join(" ")
    };
    instructions.lines().for_each(|line| assert!(plain(&module.text).contains(&plain(line)), "{}", module.text));
}

#[test]
fn the_examples_of_the_formats_pass() {
    let page = read("../docs/scripts.md");
    let folder = Folder::with(&[
        ("a.amber", blocks(&page, "amber").concat()),
        ("b.vkscript", blocks(&page, "vkscript").concat()),
        ("c.shader_test", blocks(&page, "vkscript").concat()),
    ]);
    folder.run("run .").expect(true, &["3 passed"]);
}
