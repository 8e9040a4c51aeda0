//! What builds and editors rely on when the program stands in for glslang, glslc or DXC.

use crate::support::{self, FAULTY, FRAGMENT, Folder, Output, PIXEL, assert_holds};

crate::tests!(
    links_take_each_programs_flags,
    links_never_replace_another_program,
    cmake_builds_with_vulkan_glslc,
    mesa_reads_the_glslang_version,
    dxvk_probes_flags_with_version,
    ffmpeg_tells_the_programs_apart,
    llama_cpp_probes_extensions,
    editors_parse_glslang_lines,
    editors_parse_compiler_lines,
    scripts_read_exit_statuses,
    scripts_read_the_right_stream,
);

fn linked() -> Folder {
    let folder = Folder::with(&[("good.frag", FRAGMENT), ("bad.frag", FAULTY), ("good.hlsl", PIXEL)]);
    folder.succeed("install-links bin");
    folder
}

fn run(folder: &Folder, line: &str) -> Output {
    let (program, flags) = line.split_once(' ').unwrap();
    support::run(folder.command(folder.path("bin").join(program)).args(flags.split(' ')), b"")
}

fn links_take_each_programs_flags() {
    let folder = linked();
    for line in [
        "glslang -V good.frag -o out.spv",
        "glslangValidator -V good.frag -o out.spv",
        "glslc good.frag -o out.spv",
        "dxc -spirv -T ps_6_0 -E Pixel good.hlsl -Fo out.spv",
    ] {
        folder.write("out.spv", "");
        assert_eq!(run(&folder, line).status, 0, "{line}");
        support::validate(&folder.read("out.spv"), &["--target-env", "vulkan1.0"]).unwrap();
    }
    folder.succeed("install-links bin");
}

fn links_never_replace_another_program() {
    let name = format!("bin/glslc{}", std::env::consts::EXE_SUFFIX);
    let folder = Folder::with(&[(&name, "the real one")]);
    assert_holds(&folder.run("install-links bin").stderr, "is another program");
    assert_eq!(folder.text(&name), "the real one");
}

fn cmake_builds_with_vulkan_glslc() {
    let folder = linked();
    folder.write("tint.h", "#define TINT 0.25\n");
    folder.write("lit.frag", FRAGMENT.replace("0.25", "TINT").replace("450\n", "450\n#include \"tint.h\"\n"));
    // FindVulkan defines its targets only if it finds headers and a library, of which this project uses nothing.
    folder.write("include/vulkan/vulkan.h", "");
    let project = "cmake_minimum_required(VERSION 3.21)
        project(shaders NONE)
        find_package(Vulkan REQUIRED)
        add_custom_command(OUTPUT lit.spv DEPFILE lit.d
            COMMAND Vulkan::glslc -MD -MF lit.d -o lit.spv ${CMAKE_SOURCE_DIR}/lit.frag)
        add_custom_command(OUTPUT good.spv COMMAND Vulkan::glslangValidator -V -o good.spv ${CMAKE_SOURCE_DIR}/good.frag)
        add_custom_target(shaders ALL DEPENDS lit.spv good.spv)";
    folder.write("CMakeLists.txt", project);
    let cmake = |flags: &[&str]| {
        let output = support::run(folder.command("cmake").env("VULKAN_SDK", folder.path("")).args(flags), b"");
        assert_eq!(output.status, 0, "{}{}", output.stdout, output.stderr);
    };
    cmake(&["-S", ".", "-B", "build", "-DVulkan_LIBRARY=unused"]);
    assert_holds(&folder.text("build/CMakeCache.txt"), &format!("{}", folder.path("bin/glslc").display()));
    cmake(&["--build", "build"]);
    assert_holds(&folder.assembly("build/lit.spv"), " 0.25");
    assert_holds(&folder.assembly("build/good.spv"), " 0.25");

    folder.write("tint.h", "#define TINT 0.75\n");
    let later = std::time::SystemTime::now() + std::time::Duration::from_secs(5);
    std::fs::File::options().write(true).open(folder.path("tint.h")).unwrap().set_modified(later).unwrap();
    cmake(&["--build", "build"]);
    assert_holds(&folder.assembly("build/lit.spv"), " 0.75");
}

fn mesa_reads_the_glslang_version() {
    let folder = linked();
    for line in ["glslang --version", "glslangValidator --version"] {
        let text = run(&folder, line).stdout;
        assert!(text.starts_with("Glslang Version: 11:16.6.0\nshaderproof "), "{text}");
    }
    assert!(folder.succeed("--version").stdout.starts_with("shaderproof "));
}

fn dxvk_probes_flags_with_version() {
    let folder = linked();
    assert_eq!(run(&folder, "glslang --quiet --version").status, 0);
    assert_eq!(run(&folder, "glslang --version --depfile x").status, 0);
    assert!(!folder.path("x").exists());
}

fn ffmpeg_tells_the_programs_apart() {
    let folder = linked();
    assert_eq!((run(&folder, "glslc -v").status, run(&folder, "glslang -v").status), (1, 0));
}

fn llama_cpp_probes_extensions() {
    let folder = linked();
    let probe = |name: &str| {
        folder.write("probe.comp", format!("#version 460\n#extension {name} : require\nvoid main() {{}}\n"));
        run(&folder, "glslc -o - -fshader-stage=compute --target-env=vulkan1.3 probe.comp")
    };
    assert_holds(&probe("GL_KHR_not_invented_yet").stderr, "extension not supported: GL_KHR_not_invented_yet");
    let output = probe("GL_KHR_cooperative_matrix");
    assert_eq!((output.status, output.stderr.as_str()), (0, ""));
    support::validate(&output.stdout_bytes, &["--target-env", "vulkan1.3"]).unwrap();
}

fn editors_parse_glslang_lines() {
    let folder = linked();
    let text = run(&folder, "glslang -C bad.frag").stdout;
    assert!(text.starts_with("bad.frag\nERROR: 0:3: 'colour' : "), "{text}");
    assert_holds(&text, " compilation errors.  No code generated.\n");
    assert_holds(&run(&folder, "glslang -l bad.frag").stderr, "\nERROR: bad.frag:3: 'colour' : ");
    assert_holds(&run(&folder, "glslang -l --error-column bad.frag").stderr, "\nERROR: bad.frag:3:23: 'colour' : ");
    folder.write("warns.frag", format!("{FRAGMENT}#define TWO__PARTS\n"));
    let output = run(&folder, "glslang warns.frag");
    assert_eq!(output.status, 0);
    assert_holds(&output.stdout, "\nWARNING: 0:4: 'TWO__PARTS' : ");
}

fn editors_parse_compiler_lines() {
    let folder = linked();
    let text = run(&folder, "glslc -c bad.frag").stderr;
    assert!(text.starts_with("bad.frag:3: error: ") && text.ends_with("\n1 error generated.\n"), "{text}");
    folder.write("bad.hlsl", "float4 main() : SV_Target {\n  return colour;\n}\n");
    let text = run(&folder, "dxc -spirv -T ps_6_0 bad.hlsl").stderr;
    assert!(text.starts_with("bad.hlsl:2:10: error: "), "{text}");
}

fn scripts_read_exit_statuses() {
    let folder = linked();
    folder.write("no_main.frag", "#version 450\n");
    for (line, status) in [
        ("glslang good.frag", 0),
        ("glslang --no-such-flag good.frag", 1),
        ("glslang absent.frag", 1),
        ("glslang -V bad.frag", 2),
        ("glslang -V no_main.frag", 3),
        ("glslc bad.frag", 1),
        ("glslc no_main.frag", 1),
    ] {
        assert_eq!(run(&folder, line).status, status, "{line}");
    }
}

fn scripts_read_the_right_stream() {
    let folder = linked();
    let (validating, linking) = (run(&folder, "glslang bad.frag"), run(&folder, "glslang -l bad.frag"));
    assert!(validating.stdout.contains("ERROR") && validating.stderr.is_empty(), "{validating:?}");
    assert!(linking.stderr.contains("ERROR") && linking.stdout.is_empty(), "{linking:?}");
    let quiet = run(&folder, "glslang -V --quiet good.frag");
    assert_eq!((quiet.stdout + &quiet.stderr).as_str(), "");
}
