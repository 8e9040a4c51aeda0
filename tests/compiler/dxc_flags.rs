//! The flags that only DXC's command line has.

use crate::support::{Folder, PIXEL, assert_holds};

crate::tests!(
    warnings_are_controlled_by_name,
    flags_come_from_files,
    flags_in_conflict_are_refused,
    messages_take_each_form,
    includes_are_listed
);

fn warnings_are_controlled_by_name() {
    let cut = "float2 cut(float3 v) { return v; }\n";
    let quiet = format!("#pragma dxc diagnostic push\n#pragma dxc diagnostic ignored \"-Wconversion\"\n{cut}");
    let popped = format!("{quiet}#pragma dxc diagnostic pop\nfloat first(float3 v) {{ return v; }}\n");
    let [loud, quiet, popped] = [cut, &quiet, &popped].map(|text| format!("{text}{PIXEL}"));
    let folder = Folder::with(&[("loud.hlsl", &loud), ("quiet.hlsl", &quiet), ("popped.hlsl", &popped)]);
    let run = |rest: &str| folder.run(&format!("dxc -spirv -T ps_6_0 -E Pixel -WX -Fo m {rest}"));
    for (rest, status) in [
        ("loud.hlsl", 1),
        ("loud.hlsl -Wno-conversion", 0),
        ("loud.hlsl -Wno-conversion -Wconversion", 1),
        ("loud.hlsl -Wno-effects-syntax", 1),
        ("loud.hlsl -Wno-error=conversion", 0),
        ("quiet.hlsl", 0),
    ] {
        assert_eq!(run(rest).status, status, "{rest}");
    }
    assert_eq!(folder.run("dxc -spirv -T ps_6_0 -E Pixel -Werror=conversion loud.hlsl").status, 1);
    folder.write("macro.hlsl", format!("#define A 1\n#define A 2\n{PIXEL}"));
    assert_eq!((run("macro.hlsl").status, run("macro.hlsl -Wno-macro-redefined").status), (1, 0));
    let errors = run("popped.hlsl").stderr;
    assert!(errors.contains("popped.hlsl:5:") && !errors.contains("popped.hlsl:3:"), "{errors}");
}

fn flags_come_from_files() {
    let shader = "float4 main(float4 used : A, float4 idle : B) : SV_Target { return used * (SCALE); }";
    let flags = "# for every shader\r\n-spirv -T ps_6_0 -O3 -Zss\r\n-D \"SCALE=1 + 2\"\r\n";
    let folder = Folder::with(&[("a.hlsl", shader), ("flags", flags)]);
    folder.succeed("dxc @flags a.hlsl -Fo m -Zi -Qstrip_debug");
    let text = folder.assembly("m");
    assert!(text.contains("OpConstant %float 3") && !text.contains("in.var.B") && !text.contains("OpLine"), "{text}");
    folder.succeed("dxc @flags a.hlsl -Fo m -fspv-preserve-interface");
    assert_holds(&folder.assembly("m"), "in.var.B");
    assert_holds(&folder.run("dxc @missing a.hlsl").stderr, "cannot read `missing`");
}

fn flags_in_conflict_are_refused() {
    let folder = Folder::with(&[("a.hlsl", PIXEL)]);
    for (flags, message) in [
        ("-Zpr -Zpc", "`-Zpr` and `-Zpc` cannot be used together"),
        ("-Zs -Zi", "`-Zi` and `-Zs`"),
        ("-fvk-t-shift 1 0 -fvk-bind-register t1 0 1 1", "`-fvk-bind-register` and `-fvk-t-shift`"),
        ("-fvk-t-shift -1 0", "not `-1`"),
        ("-enable-16bit-types", "needs Shader Model 6.2"),
        ("-denorm ftz", "needs Shader Model 6.2"),
        ("-fvk-invert-y", "is only for vertex"),
        ("-fspv-extension=mesh", "not `mesh`"),
        ("-encoding utf32", "not `utf32`"),
        ("-T ms_6_0", "not `ms_6_0`"),
        ("-T ps_5_2", "not `ps_5_2`"),
    ] {
        let output = folder.run(&format!("dxc -spirv -T ps_6_0 -E Pixel a.hlsl {flags}"));
        assert_eq!(output.status, 1, "{flags}");
        assert_holds(&output.stderr, message);
    }
}

fn messages_take_each_form() {
    let folder = Folder::with(&[("a.hlsl", "#line 50 \"b.h\"\nfloat4 main() : SV_Target { return x; }\n")]);
    let run = |flags: &str| folder.run(&format!("dxc -spirv -T ps_6_0 a.hlsl {flags}"));
    for (flags, start) in [
        ("-fdiagnostics-format=clang", "b.h:50:36: error: "),
        ("-fdiagnostics-format=msvc", "b.h(50,36): error: "),
        ("-fdiagnostics-format=vi", "b.h +50:36: error: "),
        ("-ignore-line-directives", "a.hlsl:2:36: error: "),
    ] {
        assert!(run(flags).stderr.starts_with(start), "{flags}");
    }
    let output = run("-Fe log");
    assert_eq!((output.status, output.stderr.as_str()), (1, ""));
    assert_eq!(folder.text("log"), run("").stderr);
}

fn includes_are_listed() {
    let folder = Folder::with(&[("a.hlsl", "#include \"x.h\"\n"), ("x.h", "#include \"y.h\"\n"), ("y.h", PIXEL)]);
    let listing = folder.succeed("dxc -spirv -T ps_6_0 -E Pixel a.hlsl -Vi -Fo m").stdout;
    assert_eq!(listing, "; Opening file [x.h], stack top [0]\n; Opening file [y.h], stack top [1]\n");
}
