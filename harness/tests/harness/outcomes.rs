//! What counts as a pass, a failure and a skip.

use crate::support::{Folder, Outcome, failing, finish, own_script, passing, script, skipped, tool};

#[test]
fn a_failure_names_its_line_and_both_values() {
    let folder = Folder::with(&[("good.amber", passing()), ("bad.amber", failing())]);
    folder
        .run("run .")
        .expect(false, &["line 14: 'data'", "byte 0  8         7", "test result: FAILED. 1 passed; 1 failed"]);
}

#[test]
fn a_skip_names_what_is_missing_and_is_no_success_alone() {
    let limited = passing() + "DEVICE_LIMIT maxBoundDescriptorSets 100000\n";
    let folder = Folder::with(&[("extension.amber", skipped()), ("limit.amber", limited), ("plain.amber", passing())]);
    folder.run("run .").expect(
        true,
        &["lacks the extension VK_NONE_such", "limit maxBoundDescriptorSets is", "1 passed; 0 failed; 2 ignored"],
    );
    folder.run("run extension.amber").expect(false, &["no test ran"]);
    folder.run("run . --filter nothing").expect(false, &["no test ran"]);
}

/// A script whose module does nothing, with `preamble` as its first instructions and `types` among its types.
fn assembled(preamble: &str, types: &str) -> String {
    format!(
        "#!amber
SHADER compute shader SPIRV-ASM
OpCapability Shader
{preamble}
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main \"main\"
OpExecutionMode %main LocalSize 1 1 1
%void = OpTypeVoid
{types}
%function = OpTypeFunction %void
%main = OpFunction %void None %function
%entry = OpLabel
OpReturn
OpFunctionEnd
END
PIPELINE compute pipeline
  ATTACH shader
END
RUN pipeline 1 1 1
BUFFER untouched DATA_TYPE int32 DATA 1 END
EXPECT untouched IDX 0 EQ 1
"
    )
}

/// Runs where there is `spirv-as` but no `spirv-val`, so that an invalid module gets further.
#[cfg(unix)]
fn run_unchecked(folder: &Folder, arguments: &str) -> Outcome {
    folder.write_program("spirv-as", &format!("exec '{}' \"$@\"", tool("spirv-as").display()));
    folder.run_with_own_tools(arguments)
}

#[cfg(unix)]
#[test]
fn a_capability_that_no_device_has_is_a_skip() {
    let folder = Folder::with(&[("kernel.amber", assembled("OpCapability Kernel", ""))]);
    run_unchecked(&folder, "run .").expect(false, &["the capability Kernel", "0 failed; 1 ignored"]);
}

#[cfg(unix)]
#[test]
fn validation_errors_fail_a_test() {
    // Declaring a type twice is invalid, and harmless to drivers.
    let folder = Folder::with(&[("twice.amber", assembled("", "%a = OpTypeInt 32 0\n%b = OpTypeInt 32 0"))]);
    let apis: &[&str] = if cfg!(feature = "wgpu") { &["vulkan", "wgpu"] } else { &["vulkan"] };
    for api in apis {
        run_unchecked(&folder, &format!("run . --api {api}")).expect(true, &["1 passed"]);
        run_unchecked(&folder, &format!("run . --api {api} --validate"))
            .expect(false, &["validation error", "1 failed"]);
    }
}

#[test]
fn what_would_crash_a_driver_is_explained() {
    let unbound = passing().replace("BINDING 0", "BINDING 1");
    let folder = Folder::with(&[("unbound.amber", unbound), ("typo.amber", script("data[0] = seven;", 7))]);
    folder.run("run .").expect(
        false,
        &["uses set 0, binding 0, where nothing is bound", "line 3 of the script) does not compile", "seven"],
    );
}

#[test]
fn known_failures_are_tolerated_until_they_pass() {
    let known = "# The driver counts wrongly.\rbad.amber,Fail\r\n".to_owned();
    let folder = Folder::with(&[("bad.amber", failing()), ("known.txt", known)]);
    folder.run("run . --baseline known.txt").expect(true, &["known failure: The driver counts wrongly."]);
    std::fs::write(folder.path("bad.amber"), passing()).unwrap();
    folder.run("run . --baseline known.txt").expect(false, &["unexpected pass"]);
}

#[test]
fn a_drivers_own_file_is_found_by_its_name_and_version() {
    let folder = Folder::with(&[("bad.amber", failing())]);
    let devices = folder.run("devices").text;
    let driver_and_major_version = devices.split_once("   driver ").unwrap().1.split('.').next().unwrap();
    std::fs::create_dir_all(folder.path("expected/drivers")).unwrap();
    let file = format!("expected/drivers/{driver_and_major_version}.txt");
    std::fs::write(folder.path(&file), "# Known.\n*.amber,Fail\n").unwrap();
    folder.run("run . --device 0").expect(true, &["1 known failure"]);
}

#[test]
fn without_a_device_the_harness_says_how_to_get_one() {
    let folder = Folder::with(&[("good.amber", passing())]);
    for arguments in ["run .", "devices"] {
        let nowhere = [("VK_DRIVER_FILES", "none.json"), ("VK_ICD_FILENAMES", "none.json")];
        finish(folder.command(arguments).envs(nowhere)).expect(false, &["no Vulkan device", "mesa-vulkan-drivers"]);
    }
    folder.run("run . --device abacus").expect(false, &["no device matches 'abacus'", "0: "]);
    folder.run("run . --device all").expect(true, &["0 failed"]);
}

#[test]
fn offload_conditions_decide_the_outcome() {
    let original = own_script("offload.test");
    let wrong = original.replace("-3, -3, 99", "-3, -3, 98");
    let folder = Folder::with(&[
        ("a.test", wrong.clone()),
        ("b.test", wrong + "# XFAIL: Vulkan && DXC\n"),
        ("c.test", original.clone() + "# XFAIL: *\n"),
        ("d.test", original.clone() + "# REQUIRES: DirectX\n"),
        ("e.test", original + "# RUN: touch marker\n"),
    ]);
    folder.run("run . -j 1 --json out.json").expect(false, &["element 2", "unexpected pass", "the program touch"]);
    assert_eq!(folder.statuses("out.json"), ["fail", "skip", "fail", "skip", "skip"]);
    assert!(!folder.path("marker").exists());
}

#[test]
fn a_scripts_invalid_module_does_not_reach_the_driver() {
    // Before SPIR-V 1.3, this storage class needs an extension.
    let too_new = assembled("", "%int = OpTypeInt 32 1\n%pointer = OpTypePointer StorageBuffer %int");
    let only_a_header =
        "#!amber\nSHADER compute shader SPIRV-HEX\n03 02 23 07 00 00 01 00 00 00 00 00 01 00 00 00 00 00 00 00\n";
    let folder = Folder::with(&[
        ("words.amber", only_a_header.to_owned() + &too_new[too_new.find("END").unwrap()..]),
        ("assembly.amber", too_new),
        ("known.txt", "*,Fail\n".into()),
    ]);
    let messages = ["does not assemble to a valid module", "Add `TARGET_ENV vulkan1.1`", "does not pass spirv-val"];
    folder.run("run . --baseline known.txt").expect(false, &messages);
}
