//! What the script formats mean on a device, beyond the passing scripts in `shaders/harness`.

use crate::support::{Folder, finish, own_script, passing};

#[test]
fn a_script_that_checks_nothing_is_no_pass() {
    let instead = |text: &str| passing().replace("EXPECT data IDX 0 EQ 7\n", text);
    let offload = own_script("offload-filecheck.test").replace("| FileCheck %s --check-prefixes=CHECK,", "\n#");
    let folder = Folder::with(&[
        ("a.amber", instead("")),
        ("b.amber", instead("REPEAT 0\nEXPECT data IDX 0 EQ 1\nEND\n")),
        ("c.amber", instead("EXPECT data EQ_BUFFER data\n")),
        ("d.shader_test", "[test]\nclear\n".to_owned()),
        ("e.test", offload),
    ]);
    folder.run("run . --json out.json").expect(false, &["checks nothing"]);
    for result in folder.results("out.json") {
        assert_eq!(result["message"], "the script ran, but it checks nothing: add an expectation", "{result}");
        assert_eq!(result["status"], "skip");
    }
}

#[test]
fn a_shader_that_needs_a_newer_target_says_which() {
    let elect = "#extension GL_KHR_shader_subgroup_basic : require\nlayout";
    let subgroups = passing().replace("layout", elect).replace("= 7;", "= subgroupElect() ? 7 : 0;");
    let folder = Folder::with(&[("a.amber", subgroups.clone()), ("wrong.amber", passing().replace("= 7;", "= x;"))]);
    folder.run("run a.amber").expect(false, &["a newer target than vulkan1.0", "`TARGET_ENV vulkan1.1`"]);
    folder.run("run a.amber --target-env vulkan1.1").expect(true, &["1 passed"]);
    folder.write("a.amber", &subgroups.replace("GLSL", "GLSL TARGET_ENV vulkan1.1"));
    folder.run("run a.amber").expect(true, &["1 passed"]);
    assert!(!folder.run("run wrong.amber").text.contains("newer target"));
}

#[test]
fn vkrunner_requirements_are_those_of_the_device() {
    let requiring = |line: &str| own_script("vkrunner.shader_test").replace("vulkan 1.1.0", line);
    let folder = Folder::with(&[
        ("a.shader_test", requiring("vulkan 1.99")),
        ("b.shader_test", requiring("subgroup_size 1024")),
        ("c.shader_test", requiring("vulkan 1.1.0\nrobustBufferAccess")),
    ]);
    folder.run("run . -j 1 --json out.json").expect(true, &["and the test needs 1.99", "1024"]);
    assert_eq!(folder.statuses("out.json"), ["skip", "skip", "pass"]);
}

#[test]
fn a_wrong_check_line_fails_with_the_text_around_it() {
    let wrong = own_script("offload-filecheck.test").replace("Counters: [ 1, 2 ]", "Counters: [ 2, 1 ]");
    let folder = Folder::with(&[("a.test", wrong)]);
    let message = ["'CHECK:       Counters: [ 2, 1 ]' has no match", "- Name: Words", "Counters: [ 1, 2 ]"];
    folder.run("run a.test --save-failures saved").expect(false, &message);
    folder.run("run saved").expect(false, &message);
}

/// The graphics test with `rules`, which compares its two pixels by two with a golden image.
fn with_golden_image(rules: &str) -> String {
    let script = own_script("offload-graphics.test").replace("Data: [ 3, 0, 0, 0 ]", "Data: [ 0.25, 0, 0, 0 ]");
    let script =
        script.replace("  - { Result: Halves", "#").replace("#--- end", &format!("#--- rules.yaml\n{rules}\n#--- end"));
    let flag = if rules.is_empty() { "" } else { "-rules %t/rules.yaml" };
    script.replace("%t-pixel.o\n", "%t-pixel.o -r Output -o %t/Output.png\n")
        + &format!("# RUN: imgdiff %t/Output.png %goldenimage_dir/halves.png {flag}\n# REQUIRES: goldenimage\n")
}

/// The upper left pixel is 64 255 0 on the device, and the lower left one 128 0 0.
fn write_golden_image(folder: &Folder, red: u16) {
    let mut encoder = png::Encoder::new(std::fs::File::create(folder.path("halves.png")).unwrap(), 2, 2);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_depth(png::BitDepth::Sixteen);
    let pixels = [64, 255, 0, 0, 0, 0, red, 0, 0, 0, 0, 0].map(|byte: u16| (byte * 257).to_be_bytes());
    encoder.write_header().unwrap().write_image_data(pixels.as_flattened()).unwrap();
}

#[test]
fn a_golden_image_is_compared_by_its_rules() {
    let folder = Folder::with(&[
        ("plain.test", with_golden_image("")),
        ("lax.test", with_golden_image("- { Type: PixelPercent, Val: 25 }")),
        ("strict.test", with_golden_image("- { Type: Furthest, Val: 100 }\n- { Type: PixelPercent, Val: 24 }")),
    ]);
    let run = |arguments| finish(folder.command(arguments).env("GOLDENIMAGE_DIR", folder.path("")));
    finish(folder.command("run plain.test").env_remove("GOLDENIMAGE_DIR"))
        .expect(false, &["GOLDENIMAGE_DIR", "1 ignored"]);
    run("run plain.test").expect(false, &["cannot read", "halves.png"]);
    write_golden_image(&folder, 129);
    run("run .").expect(true, &["3 passed"]);
    write_golden_image(&folder, 160);
    let message = ["the greatest colour distance is", "visibly different pixels is 25.0000, and at most 24"];
    run("run . --save-failures saved").expect(false, &[&message[..], &["1 passed; 2 failed"]].concat());
    folder.run("run saved").expect(false, &message);
}
