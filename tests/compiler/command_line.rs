//! Flags, output files and the forms of diagnostics.

use crate::support::{self, FAULTY, FRAGMENT, Folder, PIXEL, PROGRAM, assert_holds};

crate::tests!(
    wrong_flags_are_refused_by_name,
    every_flag_in_the_help_is_known,
    target_flags_set_the_version,
    text_formats_hold_the_same_words,
    disassembly_assembles_to_the_same_module,
    a_failed_compile_leaves_no_file,
    glslc_names_its_outputs,
    stages_come_from_flags_pragmas_and_suffixes,
    depfiles_list_every_include,
    conf_files_set_limits,
    many_files_speak_in_order,
    binding_flags_move_resources,
    warnings_can_be_dropped_or_fatal,
    flow_warnings_are_off_until_asked_for,
    spirv_val_decides_the_status,
    json_diagnostics_trace_macros_and_includes,
);

fn folder() -> Folder {
    Folder::with(&[("a.frag", FRAGMENT), ("bad.frag", FAULTY), ("a.hlsl", PIXEL)])
}

fn wrong_flags_are_refused_by_name() {
    let folder = folder();
    for (line, message) in [
        ("-Z a.frag", "`-Z` is not a known flag"),
        ("a.frag -o", "`-o` needs a value"),
        ("-o a.spv a.frag", "need `-V`"),
        ("-q a.frag", "`-q` needs `-l`"),
        ("-V -G a.frag", "both Vulkan and OpenGL"),
        ("--target-env vulkan9 a.frag", "not `vulkan9`"),
        ("-V --stb many a.frag", "`--stb` takes a number"),
        ("-V a.hlsl", "which stage `a.hlsl` is for"),
        ("-V", "no input file"),
        ("glslc -mfmt=wgsl a.frag", "not `wgsl`"),
        ("glslc a.frag bad.frag", "need `-c`"),
        ("glslc -MF a.d a.frag", "need `-M` or `-MD`"),
        ("dxc -T ps_6_0 a.hlsl", "add `-spirv`"),
        ("dxc -spirv a.hlsl", "a profile is needed"),
        ("dxc -spirv -T px_6_0 a.hlsl", "not `px_6_0`"),
        ("dxc -spirv -T ps_6_0 -Oconfig=x a.hlsl", "`-Oconfig=x` is not a known flag"),
    ] {
        let output = folder.run(line);
        assert_eq!(output.status, 1, "{line}");
        assert_holds(&output.stderr, message);
    }
}

fn every_flag_in_the_help_is_known() {
    let folder = Folder::with(&[]);
    for program in ["glslang", "glslc", "dxc"] {
        let help = folder.succeed(&format!("{program} --help")).stdout;
        let rows = help.lines().filter_map(|line| line.strip_prefix("  ")).filter(|row| row.starts_with('-'));
        let words = rows.flat_map(|row| row.split("  ").next().unwrap().split([' ', ',']));
        let flags: Vec<_> = words.filter(|word| word.starts_with('-') && !word.contains(['[', '\''])).collect();
        assert!(flags.len() > 30, "{help}");
        for flag in flags {
            let output =
                folder.run(&format!("{program} {}", flag.replace("KIND", "texture").replace("NAME", "conversion")));
            assert!(!output.stderr.contains("not a known flag"), "{program} {flag}");
        }
    }
}

fn target_flags_set_the_version() {
    let folder = folder();
    for (line, minor) in [
        ("-V a.frag -o m", 0),
        ("--target-env vulkan1.1 a.frag -o m", 3),
        ("--target-env spirv1.4 --target-env vulkan1.1 a.frag -o m", 4),
        ("--target-env vulkan1.4 -V a.frag -o m", 6),
        ("glslc --target-spv=spv1.4 --target-env=vulkan1.2 a.frag -o m", 4),
        ("dxc /spirv /Tps_6_0 /E Pixel -fspv-target-env=vulkan1.2 a.hlsl /Fo m", 5),
    ] {
        folder.succeed(line);
        assert_eq!(support::words(&folder.read("m"))[1], 0x10000 | minor << 8, "{line}");
    }
}

fn hexadecimals(text: &str) -> Vec<u32> {
    let digits = text.split("0x").skip(1).map(|rest| rest.split(|c: char| !c.is_ascii_hexdigit()).next().unwrap());
    digits.map(|digits| u32::from_str_radix(digits, 16).unwrap()).collect()
}

fn text_formats_hold_the_same_words() {
    let folder = folder();
    folder.succeed("-V a.frag");
    let words = support::words(&folder.read("frag.spv"));
    for (line, start) in [
        ("-V -x a.frag -o m", "\t0x07230203,"),
        ("-V -x --vn code a.frag -o m", "#pragma once\nconst uint32_t code[] = {\n"),
        ("glslc -mfmt=num a.frag -o m", "\t0x07230203,"),
        ("glslc -mfmt=c a.frag -o m", "{\n"),
    ] {
        folder.succeed(line);
        assert!(folder.text("m").starts_with(start), "{line}");
        assert_eq!(hexadecimals(&folder.text("m")), words, "{line}");
    }
    folder.succeed("dxc -spirv -T ps_6_0 -E Pixel a.hlsl -Fo m -Fh m.h");
    assert!(folder.text("m.h").starts_with("const unsigned char g_Pixel[] = {"));
    assert!(hexadecimals(&folder.text("m.h")).into_iter().eq(folder.read("m").into_iter().map(u32::from)));
    let piped = support::run(folder.command(PROGRAM).args("-V --stdin -S frag -o -".split(' ')), FRAGMENT.as_bytes());
    assert_eq!(support::words(&piped.stdout_bytes), words);
}

fn disassembly_assembles_to_the_same_module() {
    let shader = r#"#version 460
        #extension GL_EXT_shader_explicit_arithmetic_types : require
        #extension GL_EXT_debug_printf : require
        layout(constant_id = 3) const int count = -2;
        layout(binding = 0) buffer Data { float f[count + 6]; double d; float16_t h[2]; int64_t l; int16_t s; } data;
        layout(binding = 1) uniform sampler2D image;
        void main() {
            data.f[0] = 0.1; data.f[1] = -1.0 / 0.0; data.f[2] = 1e-42; data.f[3] = sin(data.f[0]) * -0.0;
            data.d = 1e300lf; data.h[0] = 0.333hf; data.h[1] = 0.000001hf; data.s = -5s;
            switch (int(data.l)) { case -1: data.l = -5000000000l; break; case 7: debugPrintfEXT("a \"b\" \\ c"); }
            data.f[1] += textureLodOffset(image, vec2(0), 1.0, ivec2(1, -1)).x;
        }"#;
    let folder = Folder::with(&[("a.comp", shader)]);
    let text = folder.succeed("--target-env vulkan1.1 --spirv-dis a.comp -o m").stdout;
    assert_holds(&text, "ConstOffset");
    let assembled =
        support::run(support::tool("spirv-as").args("--target-env vulkan1.1 -o - -".split(' ')), text.as_bytes());
    assert_eq!(assembled.status, 0, "{}", assembled.stderr);
    // The assembler numbers ids afresh, so compare what SPIRV-Tools makes of both after doing the same to ours.
    let canonical = |module: &[u8]| {
        let text = support::run(support::tool("spirv-dis").args(["--raw-id", "-"]), module).stdout_bytes;
        support::run(support::tool("spirv-as").args("--target-env vulkan1.1 -o - -".split(' ')), &text).stdout_bytes
    };
    assert!(assembled.stdout_bytes.len() > 1000);
    assert_eq!(canonical(&folder.read("m")), canonical(&assembled.stdout_bytes));
    assert_holds(
        &folder.succeed("-H --target-env vulkan1.1 a.comp -o m").stdout,
        "\n                              Capability Shader\n",
    );
}

fn a_failed_compile_leaves_no_file() {
    let folder = folder();
    folder.write("old.spv", "as it was");
    let before = folder.listing();
    for line in ["-V bad.frag -o old.spv --depfile d", "-V bad.frag", "glslc -MD -c bad.frag", "-V a.frag -o a.frag/m"]
    {
        assert_ne!(folder.run(line).status, 0, "{line}");
    }
    assert_eq!((folder.listing(), folder.text("old.spv").as_str()), (before.clone(), "as it was"));
    folder.succeed("-V a.frag -o old.spv");
    assert_eq!(folder.listing(), before);
}

fn glslc_names_its_outputs() {
    let marked = format!("{FRAGMENT}#pragma shader_stage(fragment)\n");
    let folder = Folder::with(&[("in/a.frag", FRAGMENT), ("in/b.glsl", &marked)]);
    for line in ["glslc in/a.frag", "glslc -c in/a.frag in/b.glsl", "glslc -S in/a.frag"] {
        folder.succeed(line);
    }
    assert_eq!(folder.listing(), ["a.frag.spv", "a.frag.spvasm", "a.spv", "b.spv", "in"]);
    assert_eq!(folder.text("a.frag.spvasm"), folder.assembly("a.spv"));
}

fn stages_come_from_flags_pragmas_and_suffixes() {
    let plain = "#version 450\nvoid main() {}\n";
    let marked = format!("{plain}#pragma shader_stage(compute)\n");
    let folder = Folder::with(&[("a.vert", plain), ("a.frag.glsl", plain), ("b.vert", &marked), ("a.hlsl", PIXEL)]);
    for (line, model) in [
        ("-V a.frag.glsl", "Fragment"),
        ("-V -S comp a.vert", "GLCompute"),
        ("glslc a.vert", "Vertex"),
        ("glslc b.vert", "GLCompute"),
        ("glslc -fshader-stage=fragment b.vert", "Fragment"),
        ("glslc -fshader-stage=frag -fentry-point=Pixel a.hlsl", "Fragment"),
    ] {
        folder.succeed(&format!("{line} -o m"));
        assert_holds(&folder.assembly("m"), &format!("OpEntryPoint {model} "));
    }
}

fn depfiles_list_every_include() {
    let folder = folder();
    folder.write(
        "b.frag",
        format!("{FRAGMENT}#extension GL_GOOGLE_include_directive : require\n#include <x.h>\n#include <x.h>\n"),
    );
    folder.write("b.hlsl", format!("{PIXEL}#include <x.h>\n"));
    folder.write("lib/x.h", "#include \"y.h\"\n");
    folder.write("lib/y.h", "");
    folder.succeed("-V -DA -Ilib b.frag -o m --depfile d");
    assert_eq!(folder.text("d"), "m: b.frag lib/x.h lib/y.h\n");
    folder.succeed("glslc -I lib -MD b.frag -o m");
    assert_eq!(folder.text("m.d"), "m: b.frag lib/x.h lib/y.h\n");
    assert_eq!(folder.succeed("glslc -I lib -M -MT goal b.frag").stdout, "goal: b.frag lib/x.h lib/y.h\n");
    folder.succeed("dxc -spirv -T ps_6_0 -E Pixel -I lib b.hlsl -Fo m -MD -MF d");
    assert_eq!(folder.text("d"), "m: b.hlsl lib/x.h lib/y.h\n");
}

fn conf_files_set_limits() {
    let folder = Folder::with(&[("a.comp", "#version 450\nlayout(local_size_x = 512) in;\nvoid main() {}\n")]);
    let defaults = folder.succeed("-c").stdout;
    folder.write("same.conf", &defaults);
    folder.write("small.conf", defaults.replace("MaxComputeWorkGroupSizeX 1024\n", "MaxComputeWorkGroupSizeX 256\r\n"));
    folder.write("wrong.conf", "MaxNonsense 1");
    folder.succeed("a.comp same.conf");
    assert_eq!(folder.run("a.comp small.conf").status, 2);
    assert_eq!(folder.run("glslc -flimit-file small.conf a.comp").status, 1);
    assert_holds(&folder.run("a.comp wrong.conf").stderr, "wrong.conf: `MaxNonsense` is not the name of a limit");
}

fn many_files_speak_in_order() {
    let folder = Folder::with(&[]);
    let names: Vec<String> = (0..24).map(|index| format!("s{index}.frag")).collect();
    for (index, name) in names.iter().enumerate() {
        // Earlier files take longer.
        let functions: String = (index * 20..480).map(|n| format!("float f{n}() {{ return 1.0; }}\n")).collect();
        folder.write(name, format!("{}{functions}", if index == 23 { FRAGMENT } else { FAULTY }));
    }
    let output = folder.run(&names.join(" "));
    assert_eq!(output.status, 2);
    assert!(output.stdout.lines().filter(|line| line.ends_with(".frag")).eq(&names[..23]), "{}", output.stdout);
    assert_eq!(folder.run(&format!("glslc -c {}", names.join(" "))).status, 1);
    assert!(folder.path("s23.frag.spv").exists());
}

fn binding_flags_move_resources() {
    let folder = folder();
    for (line, set, binding) in [
        ("-V -S frag -e Pixel --stb 10 a.hlsl -o m", 0, 11),
        ("-V -S frag -e Pixel --shift-texture-binding vert 10 a.hlsl -o m", 0, 1),
        ("-V -S frag -e Pixel --stb frag 10 1 20 0 a.hlsl -o m", 0, 21),
        ("-V -S frag -e Pixel --rsb frag t1 2 7 a.hlsl -o m", 2, 7),
        ("-V -S frag -e Pixel --rsb 3 a.hlsl -o m", 3, 1),
        ("glslc -fshader-stage=frag -fentry-point=Pixel -ftexture-binding-base fragment 4 a.hlsl -o m", 0, 5),
        ("dxc -spirv -T ps_6_0 -E Pixel -fvk-t-shift 100 all a.hlsl -Fo m", 0, 101),
        ("dxc -spirv -T ps_6_0 -E Pixel -fvk-bind-register t1 0 8 3 a.hlsl -Fo m", 3, 8),
    ] {
        let reflection: serde_json::Value =
            serde_json::from_str(&folder.succeed(&format!("{line} --reflect-json -")).stdout).unwrap();
        let image = &reflection["resources"][0];
        assert_eq!((image["set"].as_i64(), image["binding"].as_i64()), (Some(set), Some(binding)), "{line}");
        assert_holds(&folder.assembly("m"), &format!("%image Binding {binding}\n"));
    }
}

fn warnings_can_be_dropped_or_fatal() {
    let folder = Folder::with(&[("a.frag", &format!("{FRAGMENT}#define TWO__PARTS\n"))]);
    assert_holds(&folder.succeed("glslc a.frag").stderr, "a.frag:4: warning: ");
    assert_eq!(folder.succeed("glslc -w a.frag").stderr, "");
    assert_eq!(folder.succeed("-w a.frag").stdout, "");
    assert_eq!(folder.run("glslc -Werror a.frag -o m").status, 1);
    assert!(!folder.path("m").exists());
}

fn flow_warnings_are_off_until_asked_for() {
    let glsl = format!("{FRAGMENT}float f(bool b) {{ float x; if (b) return x; }}\n");
    let folder = Folder::with(&[("a.frag", &glsl), ("a.hlsl", "float4 main() : SV_Target { float x; return x; }")]);
    for (line, warnings) in [
        ("-V a.frag", 0),
        ("glslc a.frag", 0),
        ("-V -Wall a.frag", 2),
        ("glslc -Wreturn-type a.frag", 1),
        ("glslc -Wall -Wno-uninitialized a.frag", 1),
        ("dxc -spirv -T ps_6_0 a.hlsl", 1),
        ("dxc -spirv -T ps_6_0 -Wno-uninitialized a.hlsl", 0),
    ] {
        assert_eq!(folder.succeed(line).stderr.to_lowercase().matches("warning:").count(), warnings, "{line}");
    }
}

fn spirv_val_decides_the_status() {
    // An instruction that names an extension is not checked for types, and this one adds floats as integers.
    let shader = "#version 450\n#extension GL_EXT_spirv_intrinsics : require\n\
        spirv_instruction(extensions = [\"SPV_KHR_shader_clock\"], id = 128) float add(float a, float b);\n\
        void main() { gl_FragDepth = add(1.0, 2.0); }\n";
    let folder = Folder::with(&[("a.frag", FRAGMENT), ("b.frag", shader)]);
    let tools = std::env::var_os("SPIRV_TOOLS").or_else(|| std::env::var_os("PATH")).unwrap();
    let run = |name: &str, path: &std::ffi::OsStr| {
        support::run(folder.command(PROGRAM).env("PATH", path).args(["-V", "--spirv-val", name, "-o", "m"]), b"")
    };
    assert_holds(&run("b.frag", &tools).stderr, "spirv-val rejects the module");
    assert!(!folder.path("m").exists());
    let valid = run("a.frag", &tools);
    assert_eq!((valid.status, valid.stderr.as_str()), (0, "a.frag\n"));
    assert_holds(&run("a.frag", folder.path("").as_os_str()).stderr, "warning: the module was NOT validated");

    #[cfg(unix)]
    {
        // An old version prints its usage for a flag that it lacks. A copy can be run at once, unlike a file just written.
        let old =
            "#!/bin/sh\ncase \"$*\" in *--allow-offset*) echo usage; exit 1;; esac\nwhile read -r _; do :; done\n";
        std::fs::write(folder.path("old"), old).unwrap();
        assert!(folder.command("install").args(["old", "spirv-val"]).status().unwrap().success());
        assert_eq!(run("a.frag", folder.path("").as_os_str()).status, 0);
    }
}

fn json_diagnostics_trace_macros_and_includes() {
    let main = "#version 450\n#define BAD colour\n#include \"x.h\"\nvoid main() {}\n";
    let folder = Folder::with(&[("a.frag", main), ("x.h", "\nfloat f() { return BAD; }\n")]);
    let record: serde_json::Value =
        serde_json::from_str(&folder.run("glslc --diagnostics=json a.frag").stderr).unwrap();
    let place = |file, line, column, end| serde_json::json!({ "file": file, "line": line, "column": column, "end_line": line, "end_column": end });
    assert_eq!((&record["version"], &record["severity"]), (&1.into(), &"error".into()));
    assert_eq!(record["location"], place("x.h", 2, 20, 23));
    let labels = serde_json::json!([
        { "location": place("a.frag", 2, 13, 19), "message": "from the macro `BAD`" },
        { "location": place("a.frag", 3, 10, 15), "message": "included from here" },
    ]);
    assert_eq!(record["labels"], labels);
}
