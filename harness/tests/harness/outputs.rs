//! An output is whole or untouched, and never takes the place of a user's file.

use std::os::unix::fs::symlink;
use std::process::Command;

use crate::support::{Folder, failing, finish, passing};

#[test]
fn a_wildcard_after_a_flag_overwrites_nothing() {
    let folder = Folder::with(&[("a.amber", passing()), ("b.amber", passing()), ("unnamed", passing())]);
    for flag in ["--json", "--html", "--junit", "--logfile", "--resume"] {
        folder.run(&format!("run {flag} a.amber b.amber")).expect(false, &["a.amber, which looks like a script"]);
    }
    folder.run("run --json unnamed b.amber").expect(false, &["looks like a script"]);
    assert_eq!([folder.read("a.amber"), folder.read("unnamed")], [passing(), passing()]);

    folder.run("run a.amber --json r1.json").expect(true, &[]);
    folder.run("run b.amber --json r2.json").expect(true, &[]);
    let before = folder.read("r1.json");
    for start in ["report --html", "report --junit", "report --json", "baseline -o"] {
        folder
            .run(&format!("{start} r1.json r2.json"))
            .expect(false, &["r1.json, which looks like the results of a run"]);
    }
    assert_eq!(folder.read("r1.json"), before);
}

#[test]
fn a_command_replaces_its_own_earlier_outputs() {
    let folder = Folder::with(&[("a.amber", passing())]);
    for _ in 0..2 {
        folder.run("run . --json new/r.json --html r.html --junit r.xml --logfile r.log").expect(true, &[]);
        folder.run("report new/r.json --json merged.json --html r.html").expect(true, &[]);
    }
    assert_eq!([folder.statuses("new/r.json"), folder.statuses("merged.json")], [["pass"], ["pass"]]);
}

#[test]
fn an_output_is_neither_an_input_nor_another_output() {
    let folder = Folder::with(&[("a.amber", passing()), ("known.txt", "b,Fail\n".into())]);
    symlink("known.txt", folder.path("link.txt")).unwrap();
    symlink("later", folder.path("dangling")).unwrap();
    folder.run("run a.amber --baseline known.txt --junit link.txt").expect(false, &["known.txt, which is an input"]);
    assert_eq!(folder.read("known.txt"), "b,Fail\n");
    for flags in ["--json out --html ./out", "--json new/out --logfile ./new/out", "--json later --junit dangling"] {
        folder.run(&format!("run a.amber {flags}")).expect(false, &["would both write"]);
    }
    folder.run("run a.amber --json r.json --html /dev/null --junit /dev/null").expect(true, &[]);
    folder.run("report r.json --json m.json").expect(true, &[]);
    folder.run("report m.json --json ./m.json").expect(false, &["m.json, which is an input"]);
}

#[test]
fn links_are_followed_and_pipes_get_one_document() {
    let folder = Folder::with(&[("a.amber", passing()), ("real.html", "old".into())]);
    symlink("real.html", folder.path("link.html")).unwrap();
    let pipes = ["pipe.json", "pipe.xml"].map(|name| {
        let path = folder.path(name);
        assert!(Command::new("mkfifo").arg(&path).status().unwrap().success());
        std::thread::spawn(|| std::fs::read_to_string(path).unwrap())
    });
    folder.run("run . --html link.html --json pipe.json --junit pipe.xml").expect(true, &[]);
    assert!(folder.path("link.html").is_symlink() && folder.read("real.html").contains("a.amber"));
    let [json, xml] = pipes.map(|reader| reader.join().unwrap());
    assert_eq!(json.lines().count(), 3);
    assert!(xml.contains("tests=\"1\"") && roxmltree::Document::parse(&xml).is_ok());
    assert_eq!(folder.run("run . --junit /dev/stdout").text.matches("<?xml").count(), 1);
}

#[test]
fn a_write_that_is_killed_leaves_the_old_file() {
    let folder = Folder::with(&[("a.amber", failing())]);
    folder.run("run . --json r.json").expect(false, &[]);
    for flags in ["report r.json --html", "report r.json --junit", "report r.json --json", "baseline r.json -o"] {
        folder.write("out", "old");
        let mut limited = Command::new("sh");
        limited.args([
            "-c",
            &format!("ulimit -f 0; exec \"$0\" {flags} out"),
            env!("CARGO_BIN_EXE_shaderproof-harness"),
        ]);
        finish(limited.current_dir(folder.path(""))).expect(false, &[]);
        assert_eq!(folder.read("out"), "old", "{flags}");
        folder.run(&format!("{flags} out"));
        assert!(folder.read("out").contains("a.amber"), "{flags}");
    }
}
