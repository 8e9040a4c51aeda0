//! What a run prints.

use std::process::Stdio;

use serde_json::Value;

use crate::support::{Folder, failing, finish, passing, skipped};

fn two_families() -> Folder {
    Folder::with(&[
        ("tests/images/a.amber", passing()),
        ("tests/images/deeper/b.amber", passing()),
        ("tests/math/c.amber", failing()),
        ("tests/math/d.amber", skipped()),
        ("tests/math/e.amber", skipped()),
    ])
}

/// The words of each of the last lines.
fn last_lines(text: &str, count: usize) -> Vec<String> {
    let lines: Vec<_> = text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    lines[lines.len() - count..].to_vec()
}

#[test]
fn the_default_names_no_passing_test_and_ends_with_a_table_by_family() {
    let folder = two_families();
    let outcome = folder.run("run tests --json out.json");
    outcome.expect(false, &["---- tests/math/c.amber ----", "tests/math/d.amber and 1 more: "]);
    assert!(!outcome.text.contains("a.amber"), "{}", outcome.text);
    let table = ["family pass fail skip", "tests/images 2 0 0", "tests/math 0 1 2"];
    assert_eq!(last_lines(&outcome.text, 3), table);
    assert_eq!(last_lines(&folder.run("report out.json").text, 3), table);

    let outcome = folder.run("conformance language.operation.add.i32");
    assert_eq!(last_lines(&outcome.text, 2), ["family pass fail skip", "language 4 0 0"]);
}

#[test]
fn many_failures_stay_short_unless_all_are_asked_for() {
    let folder = Folder::with(&[]);
    (0..300).for_each(|number| folder.write(&format!("{number}.amber"), "#!amber\nWRONG\n"));
    let short = folder.run("run .");
    short.expect(false, &["300 failed", "20 of 300 are explained"]);
    assert!(short.text.lines().count() < 150, "{}", short.text);
    assert_eq!(folder.run("run . --format pretty").text.matches("unknown command 'WRONG'").count(), 300);
}

#[test]
fn libtests_formats_have_every_test() {
    let folder = two_families();
    folder.run("run tests --format pretty").expect(
        false,
        &["test tests/images/a.amber ... ok\n", "c.amber ... FAILED\n", "d.amber ... ignored (", "2 passed; 1 failed"],
    );
    folder.run("run tests -q -j 1").expect(false, &["running 5 tests\n..Fii\n"]);
    folder.run("run tests --logfile log --color always").expect(false, &[]);
    assert!(folder.read("log").contains("a.amber ... \u{1b}[32mok"));

    let output = folder.command("run tests -j 1 --format json").output().unwrap().stdout;
    let events: Vec<Value> = serde_json::Deserializer::from_slice(&output).into_iter().map(Result::unwrap).collect();
    let ends: Vec<_> = events.iter().map(|event| &event["event"]).filter(|event| *event != "started").collect();
    assert_eq!(ends, ["ok", "ok", "failed", "ignored", "ignored", "failed"]);
    assert_eq!(events.last().unwrap()["passed"], 2);
}

#[test]
fn a_reader_that_has_gone_is_no_panic_and_costs_no_result() {
    let folder = Folder::with(&[("a.amber", passing()), ("b.amber", passing())]);
    let commands = [
        ("run . --format pretty --json out.json", true),
        ("run .", false),
        ("conformance --list", true),
        ("report out.json", true),
        ("compare out.json out.json", true),
        ("baseline out.json", true),
        ("devices -v", true),
    ];
    for (arguments, success) in commands {
        let writer = std::io::pipe().unwrap().1;
        let outcome = finish(folder.command(arguments).stdout(Stdio::from(writer)));
        assert!(!outcome.text.contains("panicked"), "{arguments}: {}", outcome.text);
        // Another test's child may hold the reading end for a moment, and then the run is an ordinary one.
        assert!(outcome.success || !success, "{arguments}: {}", outcome.text);
    }
    assert_eq!(folder.statuses("out.json"), ["pass", "pass"]);
}
