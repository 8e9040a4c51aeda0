//! A hang, a crash or an interruption costs as little as it can.

use std::fs::File;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crate::support::{Folder, emit, passing, script};

#[test]
fn an_endless_shader_costs_one_test() {
    // Some drivers cut loops short, so the dispatch is endless too.
    let endless =
        script("while (data[1] == 0) data[2]++;", 0).replace("RUN pipeline 1 1 1", "RUN pipeline 65535 65535 1");
    let folder = Folder::with(&[
        ("a.amber", passing()),
        ("b.amber", endless + "SET ENGINE_DATA fence_timeout_ms 500\n"),
        ("c.amber", passing()),
    ]);
    folder
        .run("run . -j 1 --json out.json")
        .expect(false, &["timeout: the device did not finish", "2 passed; 1 failed"]);
    assert_eq!(folder.statuses("out.json"), ["pass", "timeout", "pass"]);
}

#[test]
fn a_test_whose_worker_was_lost_is_saved() {
    // No single wait for the device is long, so the worker cannot report the time-out itself.
    let endless = passing().replace("RUN pipeline 1 1 1", "REPEAT 9000000\nRUN pipeline 1000 1 1\nEND");
    let folder = Folder::with(&[("long.amber", endless)]);
    folder
        .run("run . --timeout 5 --save-failures saved --json out.json")
        .expect(false, &["timeout: no result in 5 s", "saved as saved/long.amber/test.amber"]);
    assert!(folder.read("saved/long.amber/test.amber").contains("REPEAT 9000000"));
    assert!(folder.path("saved/long.amber/shader_0.spv").is_file());
    assert_eq!(folder.results("out.json")[0]["sources"][0]["name"], "shader");
}

/// A run of three scripts, whose one worker is held in the middle of the second: that script is a pipe.
struct HeldRun {
    folder: Folder,
    runner: Child,
    worker: String,
    _pipe: File,
}

fn held_run(flags: &str) -> HeldRun {
    let folder = Folder::with(&[("a.amber", passing()), ("c.amber", passing())]);
    assert!(Command::new("mkfifo").arg(folder.path("b.amber")).status().unwrap().success());
    let mut command = folder.command(&format!("run . -j 1 --json out.json {flags}"));
    let runner = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    // This returns once the worker has opened the other end.
    let _pipe = File::options().write(true).open(folder.path("b.amber")).unwrap();
    let processes = std::fs::read_dir("/proc").unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut children = processes.filter(|id| status(id).is_some_and(|(_, parent)| parent == runner.id()));
    HeldRun { worker: children.next().unwrap(), folder, runner, _pipe }
}

/// Whether a process is still running, and its parent.
fn status(id: &str) -> Option<(bool, u32)> {
    let text = std::fs::read_to_string(format!("/proc/{id}/stat")).ok()?;
    let mut fields = text.rsplit_once(") ")?.1.split(' ');
    Some((fields.next()? != "Z", fields.next()?.parse().ok()?))
}

#[test]
fn a_killed_worker_costs_one_test() {
    let mut run = held_run("");
    assert!(Command::new("sh").args(["-c", "kill -KILL $0", &run.worker]).status().unwrap().success());
    assert!(!run.runner.wait().unwrap().success());
    assert_eq!(run.folder.statuses("out.json"), ["pass", "crash", "pass"]);
    assert!(run.folder.read("out.json").contains("SIGKILL"));
}

#[test]
fn a_worker_that_hangs_outside_the_device_is_ended() {
    let mut run = held_run("--timeout 10");
    assert!(!run.runner.wait().unwrap().success());
    assert_eq!(run.folder.statuses("out.json"), ["pass", "timeout", "pass"]);
    assert_eq!(status(&run.worker), None);
}

#[test]
fn an_interrupted_run_keeps_its_results_and_leaves_no_worker() {
    let mut run = held_run("");
    run.runner.kill().unwrap();
    run.runner.wait().unwrap();
    run.folder.run("report out.json").expect(false, &[": 1 pass", "2 of 3 planned tests (b.amber, c.amber)"]);
    let ended = (0..6000).any(|_| {
        std::thread::sleep(Duration::from_millis(10));
        !status(&run.worker).is_some_and(|(running, _)| running)
    });
    assert!(ended, "the worker outlived its runner");
}

/// Two tests that run at the same time. The compiler ends the worker of `victim.amber` once, and then does `other` for
/// `other.amber`.
fn lost_in_company(other: &str) -> Folder {
    let folder = Folder::with(&[("other.amber", passing()), ("victim.amber", script("/* victim */", 7))]);
    let program = format!(
        r#"await() {{ until [ -e "$here/$1" ]; do sleep 0.05; done; }}
        if ! grep -q victim ./*.comp; then
            touch "$here/began"; await lost; {other}
        elif [ ! -e "$here/lost" ]; then
            await began; touch "$here/lost"; kill -KILL $PPID; exit
        fi
        {}"#,
        emit(&folder, "data[0] = 7;")
    );
    folder.write_program("cc", &program);
    folder
}

#[test]
fn a_test_that_is_lost_beside_the_culprit_is_cleared_by_running_alone() {
    let folder = lost_in_company("kill -KILL $PPID; exit");
    folder
        .run("run . -j 2 --compiler glslang=./cc --json out.json")
        .expect(false, &["1 crash, 1 pass", "victim.amber: lost beside another test, and passed alone"]);
    let results = folder.results("out.json");
    assert_eq!(folder.statuses("out.json"), ["crash", "pass"]);
    assert_eq!(results[0]["name"], "other.amber");
    assert!(results[1]["lost"].as_str().unwrap().contains("SIGKILL"));
}

#[test]
fn a_loss_that_no_test_explains_is_a_flake() {
    let folder = lost_in_company(":");
    folder.run("run . -j 2 --compiler glslang=./cc").expect(false, &["flake: crash, then pass", "1 flake, 1 pass"]);
}
