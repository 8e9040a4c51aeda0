//! The `fuzz` command, on the reference device.

use crate::support::Folder;

#[test]
fn each_program_runs_in_both_languages_at_both_levels_and_in_one_shard() {
    let folder = Folder::with(&[]);
    for shard in 1..=2 {
        let arguments = format!("fuzz --device reference --programs 4 --seed 9 --shard {shard}/2 --json {shard}.json");
        folder.run(&arguments).expect(true, &["8 passed"]);
    }
    assert_eq!(folder.results("2.json")[0]["name"], "fuzz.glsl.shaderproof.plain.9.1");
    folder.run("report 1.json 2.json").expect(true, &["16 pass"]);
    folder.run("report 1.json").expect(false, &["2/2"]);
    folder.run("fuzz --device reference fuzz.hlsl.shaderproof.optimized.9.1000").expect(true, &["1 passed"]);
}

#[test]
fn a_run_that_tests_nothing_is_no_success() {
    let folder = Folder::with(&[]);
    folder.run("fuzz --device reference --programs 4 no-such-name").expect(false, &[]);
    folder.run("fuzz --device reference --programs 0").expect(false, &[]);
}

#[cfg(unix)]
#[test]
fn each_fault_is_reduced_and_saved_once() {
    let folder = Folder::with(&[]);
    let complaint = "grep -q switch *.comp && echo 'error: no switches' >&2 || echo 'error: nothing else either' >&2";
    folder.write_program("cc", &format!("{complaint}\nexit 1"));
    let arguments = "fuzz --device reference -O --programs 8 --compiler glslc=./cc --save-failures out --json out.json";
    folder.run(arguments).expect(false, &["2 failed; 6 ignored"]);

    let failures: Vec<_> = folder.results("out.json").into_iter().filter(|it| it["status"] == "fail").collect();
    let message = |failure: &serde_json::Value| failure["message"].as_str().unwrap().to_owned();
    let switch = failures.iter().find(|failure| message(failure).contains("no switches")).unwrap();
    let reduced = message(switch).split_once("The program, reduced:").unwrap().1.to_owned();
    assert!(reduced.contains("switch") && reduced.len() < 500, "{reduced}");
    assert_eq!(std::fs::read_dir(folder.path("out")).unwrap().count(), 2);
    // What was saved is right for a compiler without the fault.
    folder.run("run out --device reference").expect(true, &["2 passed"]);
}
