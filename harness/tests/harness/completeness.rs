//! No test and no failure goes missing, within a run or when runs are merged.

use serde_json::json;

use crate::support::{Folder, failing, passing, script};

fn three_passing() -> Folder {
    Folder::with(&[("a.amber", passing()), ("b.amber", passing()), ("c.amber", passing())])
}

#[test]
fn results_record_the_plan_the_shard_the_settings_and_the_end() {
    let folder = three_passing();
    folder.run("run . --shard 1/2 -O --timeout 90 --target-env vulkan1.1 --json out.json").expect(true, &[]);
    let run = &folder.header("out.json")["runs"][0];
    assert_eq!((&run["tests"], &run["shard"]), (&json!(["a.amber", "c.amber"]), &json!({ "index": 1, "count": 2 })));
    let settings = ["optimize", "timeout", "target_env"].map(|name| run["settings"][name].clone());
    assert_eq!(settings, [json!(true), json!(90.0), json!("vulkan1.1")]);
    assert!(run["devices"][0].as_str().unwrap().ends_with(" vulkan1.1 -O"));
    assert!(folder.read("out.json").ends_with("\n{\"end\":true}\n"));
}

#[test]
fn a_run_that_did_not_end_is_incomplete_in_every_form() {
    let folder = three_passing();
    folder.run("run . -j 1 --json out.json").expect(true, &[]);
    folder.run("report out.json").expect(true, &["3 pass"]);
    folder.truncate("out.json", 4);
    folder.run("report out.json").expect(false, &["3 pass", "did not reach its end"]);
    folder.truncate("out.json", 2);
    let missing = "2 of 3 planned tests (b.amber, c.amber)";
    folder.run("report out.json --json merged.json --junit out.xml --html out.html").expect(false, &[missing]);
    folder.run("report merged.json").expect(false, &["did not reach its end", missing]);
    assert!(folder.read("out.html").contains(missing));
    let xml = folder.read("out.xml");
    let document = roxmltree::Document::parse(&xml).unwrap();
    assert!(document.descendants().find(|node| node.has_tag_name("error")).unwrap().text().unwrap().contains(missing));

    // The same run, done again, makes up for it.
    folder.run("run . --json again.json").expect(true, &[]);
    folder.run("report out.json again.json").expect(true, &["3 pass"]);
}

#[test]
fn a_missing_shard_is_named() {
    let folder = three_passing();
    for shard in 1..=3 {
        folder.run(&format!("run . --shard {shard}/3 --json {shard}.json")).expect(true, &[]);
    }
    folder.run("report 1.json 2.json 3.json").expect(true, &["3 pass"]);
    folder.run("report 1.json 3.json 3.json --json merged.json").expect(false, &["shard 2/3"]);
    folder.run("report merged.json").expect(false, &["shard 2/3"]);
    folder.run("report merged.json 2.json").expect(true, &["3 pass"]);
    folder.run("report 1.json --allow-missing-shards").expect(true, &["1 pass"]);

    // A shard of another list of tests is no substitute.
    folder.run("run c.amber a.amber b.amber --shard 2/3 --json other.json").expect(true, &[]);
    folder.run("report 1.json other.json 3.json").expect(false, &["shard 2/3"]);
}

#[test]
fn a_test_with_two_outcomes_is_a_flake_in_either_order() {
    let folder = Folder::with(&[("a.amber", failing())]);
    folder.run("run . --json bad.json").expect(false, &[]);
    folder.write("a.amber", &passing());
    folder.run("run . --json good.json").expect(true, &[]);
    folder.run("report good.json bad.json").expect(false, &["flake a.amber"]);
    folder.run("report bad.json good.json --json merged.json --junit out.xml").expect(false, &["flake a.amber"]);
    folder.run("report merged.json").expect(false, &[": 1 flake"]);
    assert!(folder.read("out.xml").contains("<failure message=\"flake: fail, then pass\">"));
}

#[test]
fn only_a_listed_flake_may_both_fail_and_pass() {
    let lists = [("fail.txt", "a.amber,Fail".to_owned()), ("flake.txt", "a.amber,Flake".to_owned())];
    let folder = Folder::with(&lists);
    folder.write("a.amber", &failing());
    folder.run("run . --json fail.json --baseline fail.txt").expect(true, &[]);
    folder.run("run . --json flake.json --baseline flake.txt").expect(true, &[]);
    folder.write("a.amber", &passing());
    folder.run("run . --json good.json").expect(true, &[]);
    folder.run("report fail.json good.json").expect(false, &["flake a.amber"]);
    folder.run("report flake.json good.json").expect(true, &["1 known failure"]);
}

#[test]
#[cfg(target_os = "linux")]
fn names_that_are_not_utf8_stay_apart() {
    use std::os::unix::ffi::OsStrExt;
    let folder = Folder::with(&[("a\\xFF.amber", passing()), ("a\n.amber", passing())]);
    for (name, text) in [(b"a\xFE.amber", passing()), (b"a\xFF.amber", failing())] {
        std::fs::write(folder.path("").join(std::ffi::OsStr::from_bytes(name)), text).unwrap();
    }
    folder.run("run . --save-failures saved").expect(false, &["---- a\\xFF.amber ----", "3 passed; 1 failed"]);
}

#[test]
#[cfg(unix)]
fn lock_files_and_resource_forks_are_no_tests() {
    let folder =
        Folder::with(&[("a.amber", passing()), ("._a.amber", "\0\u{5}\u{16}".into()), ("~$a.amber", "".into())]);
    std::os::unix::fs::symlink("user@host.1234", folder.path(".#a.amber")).unwrap();
    assert_eq!(folder.run("run . --list").text, "a.amber: test\n");
    // A link to a script that is gone is a test that would be lost.
    std::os::unix::fs::symlink("gone.amber", folder.path("b.amber")).unwrap();
    folder.run("run .").expect(false, &["cannot read ./b.amber"]);
}

#[test]
fn a_shader_that_no_pipeline_uses_must_still_compile() {
    let spare =
        |body: &str| format!("{}SHADER compute spare GLSL\n#version 450\nvoid main() {{ {body} }}\nEND\n", passing());
    let folder = Folder::with(&[("good.amber", spare("")), ("bad.amber", spare("typo;"))]);
    folder.run("run .").expect(false, &["the shader 'spare'", "does not compile", "1 passed; 1 failed"]);
}

#[test]
fn each_saved_failure_has_its_own_folder_and_is_no_new_test() {
    let long = format!("{0}/{0}.amber", "x".repeat(150));
    let names = ["a/b.amber", "a_b.amber", "a b.amber", "_a_b.amber", &long];
    let files: Vec<_> = names.into_iter().zip(1..).map(|(name, expected)| (name, script("", expected))).collect();
    let folder = Folder::with(&files);
    for _ in 0..2 {
        folder.run("run . --save-failures saved").expect(false, &["0 passed; 5 failed"]);
    }
    let differences = [1, 2, 3, 4, 5].map(|expected| format!("byte 0  {expected} "));
    folder.run("run saved").expect(false, &differences.each_ref().map(String::as_str));
}
