//! Files that users keep, as the first release read or wrote them. Every later release must read them too, so never
//! change a file in `tests/stored/v1`: a new version of a format gets a new folder.

use std::path::Path;

use crate::support::{Folder, Outcome, finish};

/// Runs the program among the stored files. `OUT` stands for a file in `scratch`.
fn run(scratch: &Folder, arguments: &str) -> Outcome {
    let mut command = scratch.command("");
    command.args(arguments.split(' ').map(|word| if word == "OUT" { scratch.path("out") } else { word.into() }));
    finish(command.current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored/v1")))
}

#[test]
fn scripts_with_every_addition_are_still_read() {
    let scratch = Folder::with(&[]);
    run(&scratch, "run scripts --validate --json OUT").expect(true, &["0 failed"]);
    // What needs more than every device has may be skipped, but only after all of it was read.
    for result in scratch.results("out") {
        let may_skip = result["name"] == "scripts/optional.amber";
        assert!(result["status"] == "pass" || may_skip, "{result}");
    }
    assert_eq!(scratch.statuses("out").len(), 4);
}

#[test]
fn a_saved_failure_still_runs_and_a_list_of_known_failures_still_knows_it() {
    let scratch = Folder::with(&[]);
    run(&scratch, "run saved-failure").expect(false, &["1 of 1 values differ", "byte 4  10        9"]);
    run(&scratch, "run saved-failure --baseline known-failures.txt")
        .expect(true, &["known failure: The expected square is wrong on purpose."]);
}

#[test]
fn results_are_still_read_with_every_field() {
    let scratch = Folder::with(&[]);
    run(&scratch, "report results.json --json OUT")
        .expect(false, &["1 crash, 1 fail, 1 known failure, 1 pass, 1 skip, 1 timeout, 1 unexpected pass"]);
    let stored = include_str!("../stored/v1/results.json").lines().skip(1);
    for (stored, merged) in stored.zip(scratch.results("out")) {
        let stored: serde_json::Map<_, _> = serde_json::from_str(stored).unwrap();
        stored.iter().for_each(|(field, value)| assert_eq!(&merged[field], value, "{field}"));
    }
}

#[test]
fn results_of_version_2_are_still_read_with_their_plan() {
    let folder = Folder::with(&[("stored.json", include_str!("../stored/v2/results.json").to_owned())]);
    folder.run("report stored.json --json out.json").expect(false, &["1 fail, 1 flake, 1 pass", "shard 1/3, 3/3"]);
    assert_eq!(folder.header("out.json")["runs"], folder.header("stored.json")["runs"]);
    assert_eq!(folder.results("out.json"), folder.results("stored.json"));
}
