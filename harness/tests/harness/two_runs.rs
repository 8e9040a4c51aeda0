//! Comparing runs, repeating tests, and continuing a run.

use crate::support::{Folder, failing, passing, skipped};

/// Runs a folder of scripts, and leaves its results in `NAME.json`.
fn record(folder: &Folder, name: &str, scripts: &[(&str, String)]) {
    scripts.iter().for_each(|(test, text)| folder.write(&format!("{name}/{test}.amber"), text));
    folder.run(&format!("run -C {name} . --json ../{name}.json"));
}

#[test]
fn compare_succeeds_only_if_nothing_became_worse() {
    let folder = Folder::with(&[]);
    record(&folder, "old", &[("a", passing()), ("b", passing()), ("c", failing())]);
    folder.run("compare old.json old.json").expect(true, &["0 of 3 tests changed"]);
    let changes = [
        ("c", Some(passing()), true, "repairs (1):\n  c.amber: fail -> pass"),
        ("d", Some(passing()), true, "new tests (1):\n  d.amber: absent -> pass"),
        ("b", Some(failing()), false, "regressions (1):\n  b.amber: pass -> fail (line 14: "),
        ("d", Some(failing()), false, "regressions (1):\n  d.amber: absent -> fail"),
        ("b", Some(skipped()), false, "passes that became skips (1):\n  b.amber: pass -> skip"),
        ("c", Some(skipped()), false, "failures that changed (1):\n  c.amber: fail -> skip"),
        ("b", None, false, "missing tests (1):\n  b.amber: pass -> absent"),
    ];
    for (number, (test, text, success, message)) in changes.into_iter().enumerate() {
        let mut scripts = vec![("a", passing()), ("b", passing()), ("c", failing())];
        scripts.retain(|script| script.0 != test);
        scripts.extend(text.map(|text| (test, text)));
        record(&folder, &format!("new{number}"), &scripts);
        folder.run(&format!("compare old.json new{number}.json")).expect(success, &[message]);
    }
    folder.truncate("new0.json", 4);
    folder.run("compare old.json new0.json").expect(false, &["new0.json is incomplete"]);
}

#[test]
fn compare_follows_each_device_to_a_new_driver() {
    let results = |version: &str, devices: &[(&str, &str)]| {
        let device =
            |id| format!(r#"{{"id":"{id} mesa-{version}","name":"{id}","driver":"mesa-{version}","vulkan":"1.3"}}"#);
        let header: Vec<_> = devices.iter().map(|row| device(row.0)).collect();
        let header = format!(r#"{{"format":"shaderproof-results","version":1,"devices":[{}]}}"#, header.join(","));
        devices.iter().fold(header, |text, (id, status)| {
            text + &format!(
                "\n{{\"name\":\"t\",\"device\":\"{id} mesa-{version}\",\"status\":\"{status}\",\"seconds\":0}}"
            )
        })
    };
    let folder = Folder::with(&[
        ("old.json", results("25.1", &[("A", "pass"), ("B", "crash")])),
        ("new.json", results("26.0", &[("B", "pass"), ("A", "pass")])),
        ("less.json", results("26.0", &[("A", "pass")])),
    ]);
    folder.run("compare old.json new.json").expect(true, &["B mesa-25.1 -> B mesa-26.0: 1 of 1", "t: crash -> pass"]);
    folder.run("compare old.json less.json").expect(false, &["B mesa-25.1 -> no device", "t: crash -> absent"]);
}

#[test]
#[cfg(unix)]
fn retries_tell_a_flake_from_a_failure_and_hide_neither() {
    use crate::support::emit;
    let folder = Folder::with(&[("a.amber", passing()), ("b.amber", failing()), ("c.amber", passing())]);
    let (wrong, right) = (emit(&folder, "data[0] = 6;"), emit(&folder, "data[0] = 7;"));
    folder.write_program("cc", &format!("if mkdir \"$here/once\"; then {wrong}; else {right}; fi"));
    let command = "run . -j 1 --retries 2 --compiler glslang=./cc --json out.json";
    folder.run(command).expect(false, &["flake: fail, then pass", "1 fail, 1 flake, 1 pass"]);
    assert_eq!(folder.statuses("out.json"), ["fail", "pass", "fail", "fail", "fail", "pass"]);

    folder.run("baseline out.json -o known.txt").expect(true, &[]);
    assert!(folder.read("known.txt").ends_with("\na.amber,Flake\nb.amber,Fail\n"));
    std::fs::remove_dir(folder.path("once")).unwrap();
    folder.run(&format!("{command} --baseline known.txt")).expect(true, &["2 known failure"]);
}

#[test]
fn resuming_runs_only_what_is_missing_and_keeps_earlier_failures() {
    let folder = Folder::with(&[("a.amber", failing()), ("b.amber", passing()), ("c.amber", passing())]);
    folder.run("run . -j 1 --resume out.json").expect(false, &["running 3 tests"]);
    folder.truncate("out.json", 2);
    let cut = folder.read("out.json") + "{\"name\":\"b.am";
    folder.write("out.json", &cut);
    folder.write("a.amber", &passing());

    folder.run("run . --resume out.json --timeout 9").expect(false, &["cannot resume", "timeout = 60.0, not 9.0"]);
    folder.run("run . --resume out.json --skip c").expect(false, &["another list of tests"]);
    folder.run("run . --resume out.json --shard 1/2").expect(false, &["shard 1/1, not 1/2"]);
    folder.run("run . --resume out.json --json copy.json").expect(false, &["running 2 tests"]);
    assert_eq!(folder.read("out.json"), cut);

    folder.run("run . --resume out.json").expect(false, &["running 2 tests", "2 passed; 1 failed"]);
    assert_eq!(folder.statuses("out.json"), ["fail", "pass", "pass"]);
    assert!(!folder.run("report out.json").text.contains("incomplete"));
    folder.run("run . --resume out.json").expect(false, &["running 0 tests", "2 passed; 1 failed"]);
}
