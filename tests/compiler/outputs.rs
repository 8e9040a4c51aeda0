//! An output is whole or untouched, and never replaces an input or another output.

use crate::support::{self, FRAGMENT, Folder, PIXEL, PROGRAM, assert_holds};

crate::tests!(
    a_killed_write_leaves_the_old_module,
    two_inputs_cannot_share_an_output,
    an_output_cannot_be_an_input,
    no_output_is_written_unless_all_can_be,
    links_pipes_and_devices_are_written_through,
    flags_that_cannot_act_are_refused,
    a_depfile_names_standard_input,
);

const VERTEX: &str = "#version 450\nvoid main() { gl_Position = vec4(0); }\n";

fn shell(folder: &Folder, script: &str) -> support::Output {
    support::run(folder.command("sh").args(["-c", script, PROGRAM]), b"")
}

fn a_killed_write_leaves_the_old_module() {
    let shader = |first: u32| {
        let stores: String =
            (first..first + 300).map(|value| format!("data[{}] = {value};\n", value - first)).collect();
        format!("#version 450\nlayout(binding = 0) buffer B {{ int data[]; }};\nvoid main() {{ {stores} }}\n")
    };
    let folder = Folder::with(&[("a.comp", &shader(1000))]);
    folder.succeed("glslc a.comp -o m");
    let old = folder.read("m");
    folder.write("a.comp", shader(2000));
    // The system kills a program that writes past this size.
    let output = shell(&folder, "ulimit -c 0; ulimit -f 1; exec \"$0\" glslc a.comp -o m");
    assert_ne!(output.status, 0);
    assert!(old.len() > 2048 && folder.read("m") == old);
    folder.succeed("glslc a.comp -o m");
    assert!(folder.read("m") != old);
}

/// Runs a command that must be refused with `message`, and must leave every file as it was.
fn refuse(folder: &Folder, line: &str, message: &str) {
    let files = || folder.listing().into_iter().map(|name| (std::fs::read(folder.path(&name)).ok(), name));
    let before: Vec<_> = files().collect();
    let output = folder.run(line);
    assert_eq!(output.status, 1, "{line}");
    assert_holds(&output.stderr, message);
    assert!(files().eq(before), "{line}");
}

fn two_inputs_cannot_share_an_output() {
    let folder = Folder::with(&[("a/x.frag", FRAGMENT), ("b/x.frag", FRAGMENT), ("a.vert", VERTEX), ("a.hlsl", PIXEL)]);
    refuse(&folder, "glslc -c a/x.frag b/x.frag", "`a/x.frag` and `b/x.frag` would both write `x.frag.spv`");
    for line in [
        "-V a.vert a/x.frag -o m",
        "-V a.vert -o m --depfile a/../m",
        "glslc a.vert -o m --reflect-json ./m",
        "dxc -spirv -T ps_6_0 -E Pixel a.hlsl -Fo m -Fc m",
    ] {
        refuse(&folder, line, "two outputs would be written to");
    }
    folder.succeed("-V a.vert a/x.frag -o /dev/null");
    assert_holds(&folder.succeed("-V -l a.vert a/x.frag -o m").stderr, "holds only the last");
    assert_holds(&folder.assembly("m"), "OpEntryPoint Fragment");
}

fn an_output_cannot_be_an_input() {
    let main = format!("{FRAGMENT}#include \"x.h\"\n");
    let folder = Folder::with(&[("a.frag", &main), ("x.h", "\n"), ("a.vert", VERTEX), ("a.i", PIXEL)]);
    folder.write("a.vert.spv", VERTEX);
    folder.write("my.conf", "MaxLights 8\n");
    folder.write("flags", "-spirv -T ps_6_0 -E Pixel");
    assert_eq!(shell(&folder, "ln -s a.frag link").status, 0);
    for line in [
        "glslc a.frag -o a.frag",
        "glslc -E a.frag -o ./a.frag",
        "glslc a.frag -o link",
        "glslc a.frag -o x.h",
        "glslc -MD -MF a.frag a.frag",
        "glslc -c a.frag -fshader-stage=vert a.vert.spv",
        "-V a.vert --reflect-json a.vert",
        "-V a.vert my.conf -o my.conf",
        "dxc -P a.i",
        "dxc @flags a.i -Fo flags",
    ] {
        refuse(&folder, line, "would replace the input");
    }
    assert_eq!(shell(&folder, "\"$0\" -V --stdin -S vert -o a.vert <a.vert").status, 1);
    assert_eq!(folder.text("a.vert"), VERTEX);
}

fn no_output_is_written_unless_all_can_be() {
    let folder = Folder::with(&[("a.frag", FRAGMENT), ("d", "as it was"), ("folder/x", "")]);
    refuse(&folder, "glslc a.frag -MD -MF d -o missing/m", "cannot write `missing/m`");
    refuse(&folder, "glslc a.frag -MD -MF d -o folder", "cannot write `folder`");
    refuse(&folder, "glslc a.frag -o missing/", "cannot write `missing/`");
}

fn links_pipes_and_devices_are_written_through() {
    let folder = Folder::with(&[("a.frag", FRAGMENT), ("out/old", "old")]);
    let module = folder.succeed("glslc a.frag -o -").stdout_bytes;
    let script = "set -e; umask 022; chmod 640 out/old; ln -s out/old link; ln -s out/new dangling; mkfifo pipe
        \"$0\" glslc a.frag -o link; \"$0\" glslc a.frag -o dangling
        cat pipe >piped & \"$0\" glslc a.frag -o pipe; wait
        : >opened; ln opened same; \"$0\" glslc a.frag -o /dev/stdout >opened
        test -L link; test -L dangling; test -p pipe; ls -l out/new out/old | cut -c1-10";
    let output = shell(&folder, script);
    assert_eq!((output.status, output.stdout.as_str()), (0, "-rw-r--r--\n-rw-r-----\n"), "{}", output.stderr);
    for name in ["out/old", "out/new", "piped", "same"] {
        assert!(folder.read(name) == module, "{name}");
    }
}

fn flags_that_cannot_act_are_refused() {
    let folder = Folder::with(&[("a.frag", FRAGMENT), ("a.hlsl", PIXEL)]);
    for (line, message) in [
        ("-E a.frag --reflect-json r", "`--reflect-json` cannot be used with `-E`"),
        ("-E -H a.frag", "`-H` cannot be used with `-E`"),
        ("-l --reflect-all-io-variables a.frag", "need `-q`"),
        ("glslc -E a.frag --reflect-json r", "`--reflect-json` cannot be used with `-E`"),
        ("glslc -M a.frag --spirv-val", "`--spirv-val` cannot be used with `-M`"),
        ("dxc -P a.hlsl --reflect-json r", "`--reflect-json` cannot be used with `-P`"),
        ("dxc -P a.hlsl -Fo m", "`-Fo` cannot be used with `-P`"),
        ("dxc -spirv -T ps_6_0 -E Pixel a.hlsl -Fi text", "`-Fi` needs `-P`"),
    ] {
        refuse(&folder, line, message);
    }
    assert_eq!(folder.succeed("dxc -M a.hlsl -Fo m").stdout, "m: a.hlsl\n");
}

fn a_depfile_names_standard_input() {
    let folder = Folder::with(&[]);
    let flags = ["glslc", "-fshader-stage=frag", "-M", "-"];
    assert_eq!(support::run(folder.command(PROGRAM).args(flags), FRAGMENT.as_bytes()).stdout, "a.spv: <stdin>\n");
}
