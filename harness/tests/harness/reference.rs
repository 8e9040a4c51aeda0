//! The reference device on the command line, and triage.

use shaderproof_harness::{Binding, Pipeline, Session, SessionOptions, Shader, Test};

use crate::support::{Folder, failing, finish, passing, script};

fn without_drivers(folder: &Folder, arguments: &str) -> crate::support::Outcome {
    finish(folder.command(arguments).envs([("VK_DRIVER_FILES", "none.json"), ("VK_ICD_FILENAMES", "none.json")]))
}

fn racy() -> String {
    script("data[0] += 1;", 9).replace("RUN pipeline 1", "RUN pipeline 2")
}

#[test]
fn it_needs_no_driver_and_is_never_chosen_unasked() {
    let folder = Folder::with(&[("a.amber", passing())]);
    without_drivers(&folder, "run . --device reference").expect(true, &["reference-", "1 pass"]);
    without_drivers(&folder, "run .").expect(false, &["`--device reference` needs no driver"]);
    folder.run("devices").expect(true, &["0: ", "reference: "]);
    assert!(!folder.run("run . --device all").text.contains("reference"));
}

#[test]
fn what_it_lacks_is_a_skip_that_names_it() {
    let folder = Folder::with(&[("a.amber", passing() + "DEVICE_FEATURE geometryShader\n")]);
    folder.run("run . --device reference").expect(false, &["lacks the feature geometryShader"]);
}

#[test]
fn its_options_are_honoured_or_refused() {
    let sized = script("data[0] = int(gl_SubgroupSize);", 128).replace(
        "GLSL\n#version 450",
        "GLSL TARGET_ENV vulkan1.1\n#version 450\n#extension GL_KHR_shader_subgroup_basic : require",
    );
    let folder = Folder::with(&[("a.amber", sized)]);
    folder.run("run . --device reference --subgroup-size 128").expect(true, &["subgroup-128: 1 pass"]);
    folder.run("run . --device reference --subgroup-size 24").expect(false, &["a power of two from 4 to 128"]);
    folder.run("run . --device reference --validate").expect(false, &["cannot watch the reference device"]);
    folder.run("run . --subgroup-size 8").expect(false, &["only the reference device"]);
    folder.run("run . --coverage").expect(false, &["only the reference device"]);
}

#[test]
fn coverage_names_the_branches_that_no_invocation_took() {
    let body = "if (data[1] > 0)\ndata[2] = 1;\nswitch (data[1]) { case -1: case 5: break; case 0: data[0] = 7; }";
    let folder = Folder::with(&[("a.amber", script(body, 7))]);
    let missed =
        ["a.amber: 2 of 5 taken", "never true in 'shader', line 5 of the script", "never case -1, 5", "never default"];
    folder.run("run . --device reference --coverage --json r.json").expect(true, &missed);
    let branches = &folder.results("r.json")[0]["branches"];
    assert_eq!(
        (&branches[1]["arm"], &branches[1]["line"], &branches[1]["taken"]),
        (&"false".into(), &3.into(), &1.into())
    );
}

#[test]
fn triage_is_in_every_form_of_report() {
    let folder =
        Folder::with(&[("race.amber", racy()), ("wrong.amber", failing()), ("broken.amber", script("oops", 0))]);
    let verdicts = [
        "since the reference device finds undefined behaviour: a data race",
        "since the reference device fails the test too",
    ];
    folder.run("run . -j1 --json r.json --junit r.xml --html r.html").expect(false, &verdicts);
    folder.run("run . --format json").expect(false, &verdicts);
    assert!(["r.xml", "r.html"].iter().all(|file| verdicts.iter().all(|verdict| folder.read(file).contains(verdict))));
    let blames: Vec<_> =
        folder.results("r.json").iter().map(|it| it["triage"]["blame"].as_str().map(str::to_owned)).collect();
    assert_eq!(blames, [None, Some("shader".to_owned()), Some("compiler-or-expectation".to_owned())]);
}

#[cfg(unix)]
#[test]
fn a_second_compiler_tells_the_compiler_from_the_expectation() {
    let folder = Folder::with(&[("right.amber", passing()), ("wrong.amber", failing())]);
    folder.write_program("cc", &crate::support::emit(&folder, "data[0] = 6;"));
    folder
        .run("run right.amber --compiler glslang=./cc")
        .expect(false, &["the compiler's fault", "modules of shaderproof pass"]);
    let both = "run wrong.amber --compiler shaderproof --compiler glslang=./cc";
    folder.run(both).expect(false, &["the expectation's fault", "also with the modules of glslang"]);
}

/// Lavapipe has no budget of instructions, so this loop outlasts a short time limit, or ends early with a wrong value.
#[test]
fn a_test_that_hangs_the_device_gets_a_verdict_too() {
    let folder = Folder::with(&[("a.amber", script("while (data[1] == 0) data[2]++;", 7))]);
    folder
        .run("run . --timeout 3 --instruction-budget 1000")
        .expect(false, &["the shader's fault", "a loop has not ended"]);
}

#[test]
fn the_library_counts_instructions_and_triages() {
    let shader = Shader::glsl(
        "#version 450\nlayout(binding = 0) buffer B { uint b[]; };\nvoid main() { b[gl_WorkGroupID.x] = 3; }",
    );
    let test = |groups, expected: &[u32]| {
        let mut test = Test::new();
        let buffer = test.buffer("b", &[0u32; 4]);
        test.dispatch(&Pipeline::new(shader.clone()).bind(0, 0, Binding::storage(buffer)), [groups, 1, 1]);
        test.expect(buffer, expected);
        test
    };
    let mut session = Session::open(&SessionOptions::new().with_device("reference")).unwrap();
    session.check(&test(4, &[3; 4])).unwrap();
    // Two access chains, a load, a store and a return.
    assert_eq!(session.executed_instructions(), Some(4 * 5));
    let mut real = Session::open(&SessionOptions::new()).unwrap();
    assert!(
        real.check(&test(2, &[3; 4])).unwrap_err().to_string().contains("triage: the compiler's or the expectation's")
    );
    assert_eq!(real.executed_instructions(), None);
}
