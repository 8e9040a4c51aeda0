//! Other compilers. Shell scripts stand in for them.

use crate::support::{Folder, emit, finish, passing, script};

/// A shader that gives 1 as shaderproof compiles it, in a script that expects the 7 of the stand-in's module.
fn glsl() -> String {
    script("data[0] = 1;", 7)
}

fn hlsl() -> String {
    let (start, rest) = ("#!amber\nSHADER compute shader HLSL\n[numthreads(1, 1, 1)] void main() {}\n", glsl());
    format!("{start}{}", &rest[rest.find("END").unwrap()..])
}

fn with_options(script: &str, keyword: &str, flags: &str) -> String {
    script.replace("  BIND", &format!("  {keyword} shader\n{flags}\nEND\n  BIND"))
}

/// `cc` notes its arguments in the file `log`.
fn with_stand_in(files: &[(&str, String)]) -> Folder {
    let folder = Folder::with(files);
    folder.write_program("cc", &format!("echo \"$@\" >> \"$here/log\"\n{}", emit(&folder, "data[0] = 7;")));
    folder
}

#[test]
fn each_language_goes_to_the_compiler_that_takes_it_or_is_a_skip() {
    let folder = with_stand_in(&[("glsl.amber", glsl()), ("hlsl.amber", hlsl())]);
    folder.run("run .").expect(false, &["2 failed"]);
    folder.run("run . --compiler glslang=./cc").expect(true, &["hlsl.amber: no named compiler takes HLSL", "1 passed"]);
    folder.run("run . --compiler dxc=./cc").expect(true, &["glsl.amber: no named compiler takes GLSL", "1 passed"]);
    folder.run("run . --compiler glslc=./cc --compiler dxc=./cc --json out.json").expect(true, &["dxc glslc: 2 pass"]);
    assert_eq!(folder.header("out.json")["runs"][0]["settings"]["compilers"][0], "glslc (stand-in 1.0)");
    folder.run("conformance language.operation.add.i32.hlsl --compiler glslang=./cc").expect(false, &["2 ignored"]);
}

#[test]
fn each_compiler_gets_flags_in_its_own_spelling() {
    let glsl = with_options(&glsl(), "COMPILE_OPTIONS", "-DFAST=1 --amb");
    let folder =
        with_stand_in(&[("glsl.amber", glsl), ("hlsl.amber", with_options(&hlsl(), "COMPILE_OPTIONS", "-Od"))]);
    let expected = [
        ("glslang", "-V -S comp --target-env vulkan1.1 --target-env spirv1.3 -DFAST=1 --amb -Os -I"),
        ("glslc", "-fshader-stage=comp --target-env=vulkan1.1 --target-spv=spv1.3 -DFAST=1 -fauto-bind-uniforms -O -I"),
        ("dxc", "-spirv -T cs_6_6 -E main -fspv-target-env=vulkan1.1 -O3 -I"),
    ];
    for (name, flags) in expected {
        folder.run(&format!("run . -O --target-env vulkan1.1 --compiler {name}=./cc")).expect(true, &["1 passed"]);
        let log = folder.read("log");
        assert!(log.lines().last().unwrap().starts_with(flags), "{log}");
    }
}

#[test]
fn a_compiler_finds_the_scripts_virtual_files() {
    let folder = Folder::with(&[("a.amber", glsl().replace("SHADER", "VIRTUAL_FILE lib/a.h\nmarker\nEND\nSHADER"))]);
    folder.write_program("cc", &format!("grep marker lib/a.h || exit\n{}", emit(&folder, "data[0] = 7;")));
    folder.run("run . --compiler glslang=./cc").expect(true, &["1 passed"]);
}

#[test]
fn a_script_cannot_have_a_compiler_write_elsewhere() {
    let folder = with_stand_in(&[
        ("a.amber", with_options(&glsl(), "COMPILE_OPTIONS", "--depfile other")),
        ("b.amber", with_options(&hlsl(), "COMPILE_OPTIONS", "-Fc other")),
        ("c.amber", glsl().replace("SHADER", "VIRTUAL_FILE ../other\ntext\nEND\nSHADER")),
    ]);
    folder.run("run . --compiler glslang=./cc --compiler dxc=./cc").expect(false, &["0 failed; 3 ignored"]);
    assert!(!folder.path("log").exists());
}

#[test]
fn a_compiler_that_refuses_dies_or_hangs_is_the_one_blamed() {
    let folder = Folder::with(&[("a.amber", glsl()), ("known.txt", "a.amber,Fail\n".into())]);
    let programs = [
        ("echo 'ERROR: 0:3: no such thing'; exit 2", "does not compile with glslang:\nERROR: 0:3: no such thing"),
        ("kill -KILL $$", "glslang wrote no module (signal: 9"),
        ("exit 0", "glslang wrote no module (exit status: 0)"),
        ("exec sleep 600", "glslang did not finish in 5 s"),
    ];
    for (number, (body, message)) in programs.into_iter().enumerate() {
        folder.write_program(&format!("cc{number}"), body);
        folder
            .run(&format!("run . --timeout 10 --compiler glslang=./cc{number}"))
            .expect(false, &[message, ": 1 fail"]);
    }
    folder.run("run . --compiler glslang=./cc0 --baseline known.txt").expect(true, &["1 known failure"]);
}

#[test]
fn a_wrong_choice_of_compilers_stops_the_run_at_once() {
    let folder = with_stand_in(&[("a.amber", glsl())]);
    folder.run("run . --compiler fxc").expect(false, &["expected glslang, glslc or dxc"]);
    folder.run("run . --compiler dxc=./none").expect(false, &["error: cannot run ./none"]);
    let three = "run . --compiler glslang=./cc --compiler glslc=./cc --compiler glslang=./cc";
    folder.run(three).expect(false, &["take the same language"]);
}

#[test]
fn diff_takes_the_same_compilers_and_shows_their_messages() {
    let source = |value| {
        format!(
            "#version 450\nlayout(binding = 0) buffer Data {{ int data[]; }};\nvoid main() {{ data[0] = {value}; }}\n"
        )
    };
    let hlsl = "RWStructuredBuffer<int> data;\n[numthreads(1, 1, 1)] void main() { data[0] = 7; }\n";
    let folder = with_stand_in(&[("same.comp", source(7)), ("other.comp", source(8)), ("same.comp.hlsl", hlsl.into())]);
    for against in ["glslang=./cc", "glslc=./cc", "./cc"] {
        folder.run(&format!("diff same.comp --against {against}")).expect(true, &["1 equal"]);
    }
    folder.run("diff other.comp --against glslc=./cc").expect(false, &["8 from shaderproof, 7 from glslc"]);
    folder
        .run("diff same.comp same.comp.hlsl --against dxc=./cc")
        .expect(false, &["no named compiler takes GLSL", "1 equal, 0 different, 1 inconclusive"]);
    folder.run("diff same.comp same.comp.hlsl --against dxc=./cc --allow-inconclusive").expect(true, &["1 equal"]);
    assert!(folder.read("log").contains("-spirv -T cs_6_6 same.comp.hlsl -Fo "));
    folder.write_program("refuses", "echo 'line 3: no such thing' >&2; exit 1");
    folder
        .run("diff same.comp --against glslang=./refuses")
        .expect(false, &["does not compile it:\nline 3: no such thing"]);
}

#[test]
fn shader_optimization_runs_spirv_opt_or_is_a_skip() {
    // The pass fixes the constant at its default of 7, so that the script's 9 has no effect.
    let specialized = script("data[0] = value;", 7)
        .replace("void main", "layout(constant_id = 0) const int value = 7;\nvoid main")
        .replace("ATTACH shader", "ATTACH shader SPECIALIZE 0 AS int32 9");
    let optimized = |script: &str, passes| with_options(script, "SHADER_OPTIMIZATION", passes);
    let folder = Folder::with(&[
        ("frozen.amber", optimized(&specialized, "--freeze-spec-const")),
        ("other.amber", optimized(&specialized, "--strip-debug")),
        ("unknown.amber", optimized(&passing(), "--no-such-pass")),
        ("file.amber", optimized(&passing(), "-o other")),
    ]);
    folder.run("run frozen.amber").expect(true, &["1 passed"]);
    folder.run("run .").expect(false, &["7         9", "--no-such-pass", "'-o' is no pass of spirv-opt", "3 failed"]);
    finish(folder.command("run frozen.amber").env("SPIRV_TOOLS", "none"))
        .expect(false, &["cannot run spirv-opt", "1 ignored"]);
}

#[test]
fn an_invalid_module_fails_even_if_the_driver_would_pass_it() {
    let folder = with_stand_in(&[("a.amber", glsl())]);
    let run = || folder.run_with_own_tools("run a.amber --compiler glslang=./cc");
    run().expect(true, &["warning: spirv-val is not installed"]);
    folder.write_program("spirv-val", "cat > /dev/null");
    assert!(run().success && !run().text.contains("warning"));
    folder.write_program("spirv-val", "cat > /dev/null; echo 'error: a broken rule' >&2; exit 1");
    run().expect(false, &["does not pass spirv-val:\nerror: a broken rule"]);
}

#[test]
fn a_validator_that_is_too_old_accuses_no_one() {
    let folder = with_stand_in(&[("a.amber", glsl())]);
    folder
        .write_program("spirv-val", "cat > /dev/null; echo 'error: line 2: Invalid capability operand: 5116'; exit 1");
    folder.run_with_own_tools("run a.amber --compiler glslang=./cc").expect(true, &["1 passed"]);
    folder.run_with_own_tools("run a.amber --spirv-val").expect(false, &["spirv-val is too old for this module"]);
    folder.write_program("spirv-val", "cat > /dev/null; echo 'USAGE: spirv-val'; exit 1");
    folder.run_with_own_tools("run a.amber --compiler glslang=./cc").expect(true, &["1 passed"]);
}

#[test]
fn the_validator_gets_a_features_flag_only_when_it_asks() {
    let (folder, flag) = (with_stand_in(&[("a.amber", glsl())]), "--allow-offset-texture-operand");
    let asks = format!("case \"$*\" in *{flag}*) ;; *) echo 'error: use {flag}'; exit 1; esac");
    folder.write_program("spirv-val", &format!("cat > /dev/null; echo \"$@\" >> \"$here/calls\"; {asks}"));
    folder.run_with_own_tools("run a.amber --compiler glslang=./cc").expect(true, &["1 passed"]);
    assert_eq!(folder.read("calls").lines().map(|call| call.contains(flag)).collect::<Vec<_>>(), [false, true]);
}

#[test]
fn undefined_behaviour_that_only_another_compilers_module_has_is_not_laid_on_the_shader_alone() {
    let unset = "int unset; data[0] = unset;";
    let folder = Folder::with(&[("clean.amber", passing()), ("unset.amber", script(unset, 7))]);
    folder.write_program("cc", &emit(&folder, unset));
    let run = |file| folder.run(&format!("run {file} --device reference --compiler glslang=./cc"));
    run("clean.amber").expect(false, &["the compiler's or the shader's fault, since shaderproof's unoptimized"]);
    run("unset.amber").expect(false, &["triage: the shader's fault"]);
}
