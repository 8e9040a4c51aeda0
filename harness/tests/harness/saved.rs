//! Saved failures: what they hold, and that they repeat the failure.

use crate::support::{Folder, failing, own_script, own_scripts, passing};

/// The words that Amber does not read.
const ADDITIONS: [&str; 9] =
    ["STATE", "WRITE ", "CLEAR_IMAGE", "EQ_TEXEL", "BETWEEN", "ULPS", "BITS", " OR ", "VIEWPORT INDEX"];

#[track_caller]
fn assert_standard(script: &str) {
    for line in script.lines().map(|line| line.split('#').next().unwrap()) {
        let is_cast = line.starts_with("EXPECT") && line.contains(" AS ");
        let is_binary_image = line.starts_with("IMAGE") && line.contains("FILE");
        let is_addition = ADDITIONS.iter().any(|word| line.contains(word)) && line.trim() != "WRITE on";
        assert!(!is_cast && !is_binary_image && !is_addition, "{line}\nin:\n{script}");
    }
}

#[test]
fn each_saved_failure_runs_alone_and_fails_in_the_same_way() {
    let folder = Folder::with(&[]);
    for path in own_scripts() {
        let name = path.file_name().unwrap().to_str().unwrap();
        let text = own_script(name).replace("FILE TEXT numbers.txt", "DATA 1 -2 16 END");
        // Only what comes after all the real expectations is wrong.
        let text = match path.extension().unwrap().to_str().unwrap() {
            "amber" => text + "BUFFER last DATA_TYPE int32 DATA 1234 END\nEXPECT last IDX 0 EQ 4321\n",
            "test" => text + WRONG_OFFLOAD_RUN,
            _ => text + "ssbo 9 subdata int 0 1234\nprobe ssbo int 9 0 == 4321\n",
        };
        folder.write(name, &text);
    }
    folder
        .run("run . --save-failures saved --json first.json")
        .expect(false, &["saved as saved/images.amber/test.amber"]);
    folder.run("run saved --json second.json").expect(false, &[]);
    let (first, second) = (folder.statuses("first.json"), folder.results("second.json"));
    assert_eq!(first.iter().filter(|status| *status == "fail").count(), second.len());
    for result in second {
        assert!(result["message"].as_str().unwrap().ends_with("4321      1234"), "{result}");
    }
    assert_standard(&folder.read("saved/offload.test/test.amber"));
    // Only an addition reads the stencil bytes that follow the depths.
    assert_standard(&folder.read("saved/depth-stencil-blend.amber/test.amber").replace(" AS uint8 EQ", " EQ"));
}

const WRONG_OFFLOAD_RUN: &str = "#--- last.hlsl
[numthreads(1, 1, 1)] void main() {}
#--- last.yaml
Shaders: [ { Stage: Compute, Entry: main } ]
Buffers: [ { Name: last, Format: Int32, Data: [ 1234 ] }, { Name: wanted, Format: Int32, Data: [ 4321 ] } ]
Results: [ { Result: Last, Rule: BufferExact, Actual: last, Expected: wanted } ]
#--- last
# RUN: %dxc_target -T cs_6_0 -Fo %t.last %t/last.hlsl
# RUN: %offloader %t/last.yaml %t.last
";

#[test]
fn a_saved_failure_holds_the_device_and_the_actual_output() {
    let picture = "#!amber\nIMAGE frame FORMAT R8G8B8A8_UNORM DIM_2D WIDTH 1 HEIGHT 1 DATA 1 2 3 4 END
        EXPECT frame IDX 0 0 SIZE 1 1 EQ_RGB 9 2 3\n";
    let folder = Folder::with(&[("a.amber", failing()), ("b.amber", picture.to_owned())]);
    folder.run("run . --save-failures saved --json out.json").expect(false, &[]);
    let (script, device) = (folder.read("saved/a.amber/test.amber"), &folder.header("out.json")["devices"][0]);
    let [name, driver] = ["name", "driver"].map(|field| device[field].as_str().unwrap());
    assert!(script.starts_with(&format!("#!amber\n# Device: {name}\n# Driver: {driver}, Vulkan 1.")), "{script}");
    assert!(script.contains("# Failure: line 14: 'data': 1 of 1 values differ"), "{script}");
    let bytes = |name: &str| std::fs::read(folder.path(name)).unwrap();
    assert_eq!(bytes("saved/a.amber/data_0.actual.bin"), [7, 0, 0, 0].map(i32::to_ne_bytes).as_flattened());

    assert_eq!(bytes("saved/b.amber/frame_0.actual.bin"), [1, 2, 3, 4]);
    let mut reader = png::Decoder::new(std::io::Cursor::new(bytes("saved/b.amber/actual.png"))).read_info().unwrap();
    let mut pixel = [0; 4];
    reader.next_frame(&mut pixel).unwrap();
    assert_eq!(pixel, [1, 2, 3, 4]);
    assert_standard(&script);
    assert_standard(&folder.read("saved/b.amber/test.amber"));
}

#[test]
fn an_addition_becomes_standard_comparisons_with_the_same_bounds() {
    // The float after 1.0 is 1.0000001, and the one before it 0.99999994.
    let cases = [
        ("1.0000002", "ULPS 1 EQ 1", "IDX 0 LE 1.0000001"),
        ("0.9999999", "ULPS 1 EQ 1", "IDX 0 GE 0.99999994"),
        ("0.1", "BETWEEN 0 0.1", "IDX 0 LE 0.099999994"),
        ("-0.0", "BITS 0", "DATA_TYPE uint32"),
        ("1", "TOLERANCE 1e-7 EQ 2", "IDX 0 TOLERANCE 1.0e-7 EQ 2.0"),
    ];
    for (value, expectation, written) in cases {
        let script = format!("#!amber\nBUFFER b DATA_TYPE float DATA {value} END\nEXPECT b IDX 0 {expectation}\n");
        let folder = Folder::with(&[("a.amber", script)]);
        folder.run("run a.amber --save-failures saved").expect(false, &["1 failed"]);
        folder.run("run saved").expect(false, &["1 of 1 values differ"]);
        let saved = folder.read("saved/a.amber/test.amber");
        assert!(saved.contains(written), "{saved}");
        assert_standard(&saved);
    }
}

#[test]
fn a_shader_that_does_not_compile_is_saved_as_its_source() {
    let script = passing().replace("data[0] = 7;", "data[0] = SEVEN + eight;");
    let script = script.replace("  BIND", "  COMPILE_OPTIONS shader\n-DSEVEN=7\nEND\n  BIND");
    let folder = Folder::with(&[("a.amber", script)]);
    folder.run("run a.amber --save-failures saved").expect(false, &["`eight`"]);
    let again = folder.run("run saved");
    again.expect(false, &["does not compile", "`eight`"]);
    assert!(!again.text.contains("`SEVEN`"), "{}", again.text);
}

#[cfg(unix)]
#[test]
fn a_saved_failure_names_the_compiler_that_made_its_module() {
    let folder = Folder::with(&[("a.amber", failing())]);
    folder.write_program("other", &crate::support::emit(&folder, "data[0] = 7;"));
    for (flags, command) in [
        ("", "shaderproof -V -S comp --target-env vulkan1.0 --target-env spirv1.0"),
        ("-O", "shaderproof -V -S comp --target-env vulkan1.0 --target-env spirv1.0 -O"),
        ("--compiler glslc=./other", "glslc -fshader-stage=comp --target-env=vulkan1.0 --target-spv=spv1.0"),
    ] {
        folder.run(&format!("run a.amber --save-failures saved {flags}")).expect(false, &["1 of 1 values differ"]);
        let script = folder.read("saved/a.amber/test.amber");
        assert!(script.contains(&format!("\n# {command} shader_0.comp\n")), "{script}");
    }
}

#[cfg(unix)]
#[test]
fn a_generated_shader_that_another_compiler_refuses_is_saved() {
    let (folder, name) = (Folder::with(&[]), "layout.hlsl.cbuffer.32-bit.read.00");
    folder.write_program("other", "echo refused; exit 1");
    folder.run(&format!("conformance {name} --compiler dxc=./other --save-failures saved")).expect(false, &["refused"]);
    assert!(folder.read(&format!("saved/{name}/compute_0.hlsl")).contains("cbuffer"));
}
