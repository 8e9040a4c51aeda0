//! Conditions, substitutions, tolerances and FileCheck's directives, without a device.

use crate::formats::{ScriptFormat, Surroundings};
use crate::test::{Command, Test};
use crate::verify::{verify, verify_text};

/// A test with these buffers on line 5, then `yaml` on line 6, and `lines` from line 10. Its last command goes on.
fn script(buffers: &str, yaml: &str, lines: &str) -> String {
    format!(
        "#--- s.hlsl\n\n#--- p.yaml\nShaders: [ {{ Stage: Compute, Entry: main }} ]\nBuffers: [ {buffers} ]\n{yaml}\n\
         #--- end\n# RUN: %dxc_target -Fo %t.o %t/s.hlsl\n# RUN: %offloader %t/p.yaml %t.o {lines}\n"
    )
}

/// What the expectations say of the buffers as the script gives them.
fn verdict(script: &str) -> Result<(), String> {
    let test: Test = ScriptFormat::Offload.parse(script, Surroundings::default()).unwrap().test;
    assert!(test.commands.iter().any(Command::checks_something), "{script}");
    let check = |command: &Command| match command {
        Command::Expect(expectation) => verify(&test, expectation, &test[expectation.resource].data, &[]),
        Command::ExpectText(text) => verify_text(text, |id| &test[id].data),
        _ => Ok(()),
    };
    test.commands.iter().try_for_each(check).map_err(|problem| problem.to_string())
}

#[test]
fn what_would_lose_a_check_is_a_mistake() {
    let (yaml, lines) = (|yaml| script("", yaml, ""), |lines: &str| script("", "", lines));
    let cases = [
        (yaml("Buffers: []"), 6, "the key 'Buffers' is given twice"),
        (script("{ Name: a, Format: Int32, Data: [1], Data: [2] }", "", ""), 5, "the key 'Data' is given twice"),
        (yaml("---\nResults: []"), 7, "a second YAML document"),
        (yaml("DispatchParameters: { DispatchGroupCont: [2, 1, 1] }"), 6, "did you mean 'DispatchGroupCount'?"),
        (yaml("#--- s.hlsl"), 6, "already a part called 's.hlsl'"),
        (lines("\n# REQUIRES: Doble"), 10, "unknown name 'Doble' in a condition; did you mean 'Double'?"),
        (lines("\n# REQUIRES: Vulkan && Teleporter"), 10, "unknown name 'Teleporter'"),
        (lines("\n# UNSUPPORTED: !Teleporter"), 10, "unknown name 'Teleporter'"),
        (lines("\n# XFAIL: vulkan"), 10, "did you mean 'Vulkan'?"),
        (lines("%if Vulcan %{ | FileCheck %s %}"), 9, "did you mean 'Vulkan'?"),
        (lines("\n# RUN: %ofloader %t/p.yaml %t.o"), 10, "did you mean '%offloader'?"),
        (lines("\n# RUN: %{missing} %t/p.yaml"), 10, "unknown substitution '%{missing}'"),
        (lines("%t.other"), 9, "unknown module '%t.other'"),
        (lines("| FileChek %s"), 9, "did you mean 'FileCheck'?"),
        (lines("| FileCheck %s"), 9, "no line has the prefix 'CHECK:'"),
        (lines("| FileCheck %s --check-prefixes=A,B\n# A: x"), 9, "no line has the prefix 'B:'"),
        (lines("| FileCheck %s\n# CHECK: a\n# CHECK-NXT: b"), 11, "did you mean 'NEXT'?"),
        (lines("| FileCheck %s\n# CHECK-NEXT: a"), 10, "needs a match before it"),
        (lines("| FileCheck %s\n# CHECK: {{(}}"), 10, "in '('"),
    ];
    for (text, line, cause) in cases {
        let error = ScriptFormat::Offload.parse(&text, Surroundings::default()).map(drop).expect_err(&text);
        assert!(error.line == line && error.message.contains(cause), "{error}\nfor:\n{text}");
    }
}

#[test]
fn other_platforms_and_other_programs_are_no_mistake() {
    let read = |lines| ScriptFormat::Offload.parse(&script("", "", lines), Surroundings::default()).unwrap();
    let runs = read("\n# XFAIL: NV-Issue-320, AppleM7 || Intel-Gen-10\n# UNSUPPORTED: Metal && !Teleporter");
    assert_eq!((runs.unsupported, runs.expected_failure), (None, None));
    assert_eq!(read("\n# XFAIL: host-arm64").expected_failure.is_some(), cfg!(target_arch = "aarch64"));
    let skips = [
        ("\n# REQUIRES: DirectX && Teleporter", "the test requires DirectX && Teleporter"),
        ("\n# REQUIRES: SM_6_10", "the test requires SM_6_10"),
        ("| grep Data", "needs the program grep"),
        ("| FileCheck %s\n# CHECK: [[#N + 1]]", "a numeric expression"),
    ];
    for (lines, reason) in skips {
        assert!(read(lines).unsupported.unwrap().contains(reason), "{lines}");
    }
}

#[test]
fn tolerances_are_those_of_the_suites_runner() {
    let accepts = |format: &str, actual: &str, expected: &str, options: &str| {
        let buffers = format!(
            "{{ Name: a, Format: {format}, Data: [{actual}] }}, {{ Name: e, Format: {format}, Data: [{expected}] }}"
        );
        let results =
            format!("Results: [ {{ Result: r, Rule: BufferFloatULP, ULPT: 0, Actual: a, Expected: e, {options} }} ]");
        verdict(&script(&buffers, &results, "")).is_ok()
    };
    assert!(accepts("Float32", "0", "1e-40", "") && accepts("Float64", "-0.0", "-1e-310", "DenormMode: Any"));
    assert!(!accepts("Float32", "-0.0", "1e-40", ""));
    assert!(
        !accepts("Float32", "0", "1e-40", "DenormMode: FTZ")
            && !accepts("Float32", "0", "1e-40", "DenormMode: Preserve")
    );
    assert!(!accepts("Float16", "0", "0x0010", ""));
    let near_zero = |actual, expected| accepts("Float32", actual, expected, "ZeroTolerance: 1");
    assert!(near_zero("1.25", "0.5") && near_zero("0.75", "1.5") && near_zero("-0.75", "-1.5"));
    assert!(!near_zero("1.25", "1.5") && !near_zero("0.25", "1.5") && !near_zero("1.75", "0.5"));
}

#[test]
fn each_directive_of_filecheck_holds_and_fails() {
    let buffers = "{ Name: a, Format: Int32, Data: [1, 2, 1] }, { Name: b, Format: Float16, Data: [0x3c00] }";
    let holds = |checks: &str| {
        let lines = format!("| FileCheck %s\n# CHECK{}", checks.replace(';', "\n# CHECK"));
        verdict(&script(buffers, "", &lines)).is_ok()
    };
    let pairs = [
        (":  Data:\t[ 1,  2, 1 ]", ": Data: [ 1, 2 ]"),
        (": Name: a;: Name: b", ": Name: b;: Name: a"),
        (": Name: a;-NEXT: Int32", ": Name: a;-NEXT: Data"),
        (": Data;-SAME: 2", ": Int32;-SAME: Data"),
        (": Name: a;-NOT: Float16;: Name: b", ": Name: a;-NOT: Int32;: Name: b"),
        (": 0x3C00;-NOT: Data", ": Int32;-NOT: Data"),
        ("-DAG: Name: b;-DAG: Name: a;: 0x3C00", "-DAG: Name: b;-DAG: Name: a;: Int32"),
        ("-DAG: Name;-DAG: Name", "-DAG: Name;-DAG: Name;-DAG: Name"),
        ("-COUNT-2: Data", "-COUNT-3: Data"),
        ("-LABEL: Name: a;: 1 ];-LABEL: Name: b;: 0x3C00", "-LABEL: Name: a;: 0x3C00;-LABEL: Name: b"),
        (": [ {{[0-9], [0-9]}}, 1 ]{{$}}", ": [ {{[0-9]}} ]"),
        (": [ [[N:[0-9]+]], 2;-SAME: , [[N]] ]", ": [ 1, [[N:[0-9]+]];-SAME: , [[N]] ]"),
        (": [ 1;-NOT{LITERAL}: {{.}}", ": Name: a;-EMPTY:"),
    ];
    for (right, wrong) in pairs {
        assert!(holds(right), "{right}");
        assert!(!holds(wrong), "{wrong}");
    }
}
