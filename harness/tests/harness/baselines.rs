//! Lists of known failures: what they excuse, and how they are made.

use crate::support::{Folder, failing, own_scripts, passing, script, skipped};

#[test]
fn no_baseline_excuses_a_mistake_in_a_script() {
    let folder = Folder::with(&[
        ("syntax.amber", passing().replace("EXPECT", "EXPCET")),
        ("shader.amber", script("data[0] = ;", 7)),
        ("unbound.amber", passing().replace("BINDING 0", "BINDING 1")),
        ("wrong.amber", failing()),
    ]);
    for status in ["Fail", "Flake"] {
        folder.write("known.txt", &format!("*,{status}\n"));
        folder.run("run . --baseline known.txt --json out.json").expect(false, &["3 fail, 1 known failure"]);
    }
    folder.run("baseline out.json -o new.txt").expect(false, &["syntax.amber is left out"]);
    assert_eq!(folder.read("new.txt").matches(",Fail").count(), 1);
}

#[test]
fn xfail_excuses_no_mistake_in_a_script() {
    let path = own_scripts().into_iter().find(|path| path.ends_with("offload.test")).unwrap();
    let original = std::fs::read_to_string(path).unwrap() + "# XFAIL: *\n";
    let folder = Folder::with(&[
        ("shader.test", original.replace("void main", "vodi main")),
        ("yaml.test", original.replace("Buffers:", "Buffers: [")),
    ]);
    folder.run("run .").expect(false, &["0 passed; 2 failed"]);
}

#[test]
fn a_baseline_written_from_results_makes_the_same_run_pass() {
    let files = [("a,1.amber", failing()), ("#b.amber", failing()), ("c.amber", passing()), ("d.amber", skipped())];
    let folder = Folder::with(&files);
    folder.write("old.txt", "# It counts wrongly.\na,1.amber,Fail\nc.amber,Fail\n");
    folder.run("run . --baseline old.txt --json out.json").expect(false, &[]);
    folder.run("baseline out.json -o new.txt").expect(true, &[]);
    let written = folder.read("new.txt");
    assert_eq!(written.split_once('\n').unwrap().1, "\n\"#b.amber\",Fail\n\n# It counts wrongly.\na,1.amber,Fail\n");
    assert_eq!(folder.run("baseline out.json").text, written);
    folder.run("run . --baseline new.txt").expect(true, &["2 known failure, 1 pass, 1 skip"]);

    folder.run("run . -O --json optimized.json").expect(false, &[]);
    folder.run("baseline out.json optimized.json").expect(false, &["choose with --device"]);
    folder.run("baseline out.json optimized.json --device=-O").expect(true, &["-O.\n", "a,1.amber,Fail"]);
    folder.truncate("out.json", 2);
    folder.run("baseline out.json").expect(false, &["incomplete"]);
}

#[test]
fn every_status_of_deqp_runner_is_read() {
    let excusing = ["Fail", "ExpectedFail", "Flake", "KnownFlake", "UnexpectedImprovement(Fail)", "Fail,0.125"];
    let others =
        ["Pass", "Warn", "Skip", "Missing", "UnexpectedPass", "UnexpectedImprovement(Pass)", "Crash", "Timeout"];
    let (folder, mut list) = (Folder::with(&[]), String::new());
    for (number, status) in excusing.iter().chain(&others).enumerate() {
        folder.write(&format!("{number:02}.amber"), &failing());
        list += &format!("{number:02}.amber,{status}\n");
    }
    folder.write("good.amber", &passing());
    folder.write("results.csv", &(list + "good.amber,Fail\ngood.amber,UnexpectedImprovement(Pass),1e-3\n"));
    folder.run("run . -j 1 --baseline results.csv --json out.json").expect(false, &["8 fail, 6 known failure, 1 pass"]);
    assert!(folder.results("out.json")[..6].iter().all(|result| result["known"].is_string()));
    folder.write("results.csv", "good.amber,Fine\n");
    folder.run("run . --baseline results.csv").expect(false, &["results.csv:1: expected a name"]);
}

#[test]
fn the_default_baselines_can_be_turned_off() {
    let folder = Folder::with(&[("a.amber", failing()), ("b.amber", failing()), ("own.txt", "b.amber,Fail\n".into())]);
    let devices = folder.run("devices").text;
    let driver = devices.split_once("   driver ").unwrap().1.split('.').next().unwrap();
    folder.write(&format!("expected/drivers/{driver}.txt"), "a.amber,Fail\n");
    folder.run("run . --device 0 --baseline own.txt").expect(true, &["2 known failure"]);
    folder
        .run("run . --device 0 --baseline own.txt --no-default-baselines")
        .expect(false, &["1 fail, 1 known failure"]);
}
