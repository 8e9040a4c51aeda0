//! The public API.

use shaderproof::{
    Compiler, Include, IncludeKind, Options, Severity, Source, Stage, TargetEnv, compile, compile_program,
};

use crate::support::{self, FAULTY, FRAGMENT, Folder, PIXEL, assert_holds};

crate::tests!(
    the_library_and_the_program_agree,
    errors_are_data,
    includes_come_only_from_the_callback,
    a_callback_may_borrow_and_stays_on_its_thread,
    a_panic_in_a_callback_reaches_the_caller,
    included_files_are_listed_once,
    glslc_flags_become_options,
    validation_can_use_vulkans_rules,
    syntax_only_gives_the_verdict_and_no_file,
    linked_stages_share_bindings,
    dxc_flags_become_options,
    validation_takes_every_version,
    threads_with_small_stacks_get_the_same_words,
    a_chain_of_specialized_constants_fits_a_small_stack,
    damaged_modules_do_not_crash_the_disassembler,
);

fn the_library_and_the_program_agree() {
    let text = FRAGMENT.replace("0.25", "TINT");
    let mut options = Options::new();
    options.set_target_env(TargetEnv::Vulkan1_2).add_macro_definition("TINT", Some("0.5"));
    let artifact = compile(Source::new("a.frag", text.as_str()), &options).unwrap();
    support::validate(&artifact.to_bytes(), &["--target-env", "vulkan1.2"]).unwrap();
    let output = Folder::with(&[("a.frag", &text)]).succeed("--target-env vulkan1.2 -DTINT=0.5 a.frag -o -");
    assert_eq!(artifact.to_bytes(), output.stdout_bytes);
    assert_eq!(artifact.reflection().entry_points[0].outputs[0].name, "color");
}

fn errors_are_data() {
    let error = compile(Source::new("a.frag", FAULTY), &Options::new()).unwrap_err();
    let [diagnostic] = error.diagnostics() else { panic!("{error}") };
    let location = diagnostic.location.as_ref().unwrap();
    assert_eq!(
        (diagnostic.severity, location.file.as_str(), location.line, location.column),
        (Severity::Error, "a.frag", 3, 23)
    );
    assert_holds(diagnostic.help.as_ref().unwrap(), "color");
    assert!(error.to_string().starts_with("a.frag:3: error: "));
    assert_eq!(
        compile(Source::new("a", FRAGMENT), &Options::new()).unwrap_err().diagnostics()[0].code,
        "unknown-stage"
    );
    assert!(compile_program(Vec::new(), &Options::new()).is_err());
}

fn includes_come_only_from_the_callback() {
    let folder = Folder::with(&[("x.h", "from_disk")]);
    let source = Source::new(folder.path("a.hlsl").to_str().unwrap(), "#include \"x.h\"");
    let mut options = Options::new();
    assert_holds(&shaderproof::preprocess(source.clone(), &options).unwrap_err().to_string(), "no include callback");
    options.set_include_callback(|request| match (request.name, request.kind) {
        ("x.h", IncludeKind::Quoted) => Ok(Include::new("memory/x.h", "#include <y.h>")),
        ("y.h", IncludeKind::Angled) => Ok(Include::new("y.h", format!("\"{}\"", request.includer()))),
        _ => Err("unknown".into()),
    });
    assert_holds(&shaderproof::preprocess(source.clone(), &options).unwrap(), "\n\"memory/x.h\"\n");
    assert_holds(&shaderproof::preprocess(source, options.set_include_folders(&["."])).unwrap(), "from_disk");
}

fn a_callback_may_borrow_and_stays_on_its_thread() {
    // The second nests so deeply that even an optimized build moves to another thread.
    for depth in [0, 60] {
        let condition = format!("{}1{}", "(".repeat(depth), ")".repeat(depth));
        let source = Source::new("a.frag", format!("#version 450\n#if {condition}\n#include <main.h>\n#endif"));
        let (body, mut threads) = (std::rc::Rc::new("void main() {}"), Vec::new());
        let result = Compiler::new(&Options::new())
            .with_include_callback(|request| {
                threads.push(std::thread::current().id());
                Ok(Include::new(request.name, *body))
            })
            .compile(source);
        assert_eq!(result.unwrap().included_files(), ["main.h"]);
        threads.dedup();
        assert_eq!(threads, [std::thread::current().id()]);
    }
}

fn a_panic_in_a_callback_reaches_the_caller() {
    let panic = std::panic::catch_unwind(|| {
        Compiler::new(&Options::new())
            .with_include_callback(|_| std::panic::resume_unwind(Box::new(7u8)))
            .preprocess(Source::new("a.hlsl", "#include <a>\n#include <b>"))
    });
    assert_eq!(panic.unwrap_err().downcast_ref(), Some(&7u8));
}

fn included_files_are_listed_once() {
    let folder = Folder::with(&[("a.h", "#include <b.h>"), ("b.h", ""), ("unused.h", "")]);
    let options = Options::from_glslc_flags(&["-I", folder.path("").to_str().unwrap()]).unwrap();
    let text = "#version 450\n#include <a.h>\n#include <b.h>\n#if 0\n#include <unused.h>\n#endif\nvoid main() {}";
    let expected = ["a.h", "b.h"].map(|name| folder.path(name).display().to_string());
    assert_eq!(compile(Source::new("a.frag", text), &options).unwrap().included_files(), expected);
    folder.write("b.h", "fault");
    assert_eq!(compile(Source::new("a.frag", text), &options).unwrap_err().included_files(), expected);
}

fn glslc_flags_become_options() {
    let folder = Folder::with(&[("glsl", FRAGMENT), ("hlsl", PIXEL)]);
    for (name, line) in [
        ("glsl", "--target-spv=spv1.4 --target-env=vulkan1.2 -O -fshader-stage=frag"),
        ("hlsl", "-x hlsl -fentry-point=Pixel -fshader-stage=fragment -fauto-bind-uniforms -g"),
    ] {
        let options = Options::from_glslc_flags(&line.split(' ').collect::<Vec<_>>()).unwrap();
        let artifact = compile(Source::new(name, folder.read(name)), &options).unwrap();
        assert_eq!(artifact.to_bytes(), folder.succeed(&format!("glslc {line} {name} -o -")).stdout_bytes, "{line}");
    }
    assert_holds(&Options::from_glslc_flags(&["-fbogus"]).unwrap_err().to_string(), "-fbogus");
}

const FOR_OPENGL: &str = "#version 450\nuniform float size;\nvoid main() { gl_PointSize = size; }";
const FOR_VULKAN: &str = "#version 450\nvoid main() { gl_PointSize = gl_VertexIndex; }";

fn validation_can_use_vulkans_rules() {
    let verdicts = |options: &Options| {
        [FOR_OPENGL, FOR_VULKAN].map(|text| shaderproof::validate(Source::new("a.vert", text), options).is_ok())
    };
    assert_eq!(verdicts(&Options::new()), [true, false]);
    assert_eq!(verdicts(Options::new().set_validate_for_target(true)), [false, true]);
}

fn syntax_only_gives_the_verdict_and_no_file() {
    let folder = Folder::with(&[("gl.vert", FOR_OPENGL), ("vk.vert", FOR_VULKAN), ("a.frag", FRAGMENT)]);
    let output = folder.succeed("glslc -fsyntax-only vk.vert a.frag");
    assert_eq!(output.stdout + &output.stderr, "");
    let output = folder.run("glslc -fsyntax-only gl.vert vk.vert");
    assert_eq!(output.status, 1);
    assert_holds(&output.stderr, "gl.vert:2: error");
    assert_holds(&folder.run("glslc -fsyntax-only vk.vert -o a.spv").stderr, "writes nothing");
    assert_eq!(folder.listing().len(), 3);
}

fn linked_stages_share_bindings() {
    let vertex = "#version 450\nuniform Camera { mat4 view; };\nout vec2 uv;\n\
        void main() { uv = vec2(0); gl_Position = view[0]; }";
    let fragment = "#version 450\nuniform sampler2D image;\nuniform Camera { mat4 view; };\nin vec2 uv;\nout vec4 color;\n\
        void main() { color = view * texture(image, uv); }";
    let mut options = Options::new();
    options.set_auto_bind_uniforms(true).set_auto_map_locations(true);
    let artifact =
        compile_program(vec![Source::new("a.frag", fragment), Source::new("a.vert", vertex)], &options).unwrap();
    assert!(artifact.modules().iter().map(|module| module.stage()).eq([Stage::Vertex, Stage::Fragment]));
    let resources = &artifact.reflection().resources;
    let found: Vec<_> = resources.iter().map(|resource| (resource.binding, resource.stages.len())).collect();
    assert_eq!(found, [(Some(0), 2), (Some(1), 1)]);
}

fn dxc_flags_become_options() {
    let options =
        Options::from_dxc_flags(&["-T", "ps_6_0", "-EPixel", "-fvk-t-shift", "4", "0", "-Fo", "unused"]).unwrap();
    let artifact = compile(Source::new("anything", PIXEL), &options).unwrap();
    assert_eq!((artifact.modules()[0].stage(), artifact.reflection().resources[0].binding), (Stage::Fragment, Some(5)));
    assert_holds(&Options::from_dxc_flags(&["-Qnonsense"]).unwrap_err().to_string(), "-Qnonsense");
}

fn validation_takes_every_version() {
    let source = || Source::new("a.frag", "#version 100\nvoid main() { gl_FragColor = vec4(1); }");
    assert!(shaderproof::validate(source(), &Options::new()).unwrap().is_empty());
    assert_holds(&compile(source(), &Options::new()).unwrap_err().to_string(), "ESSL 310");
}

fn threads_with_small_stacks_get_the_same_words() {
    let nested = format!("{}gl_FragCoord.x{}", "(".repeat(100), ")".repeat(100));
    let text = FRAGMENT.replace("0.25", &(nested + &" + gl_FragCoord.y".repeat(5000)));
    let options = Options::new();
    let work = || compile(Source::new("a.frag", text.as_str()), &options).unwrap().words().to_vec();
    let expected = work();
    std::thread::scope(|scope| {
        let spawn = |_| std::thread::Builder::new().stack_size(64 << 10).spawn_scoped(scope, work).unwrap();
        for thread in (0..4).map(spawn).collect::<Vec<_>>() {
            assert!(thread.join().unwrap() == expected);
        }
    });
}

fn a_chain_of_specialized_constants_fits_a_small_stack() {
    let chain = |links: usize| {
        let constants: String = (1..=links).map(|n| format!("const int c{n} = c{} + 1;\n", n - 1)).collect();
        let text = format!(
            "#version 450\nlayout(constant_id = 0) const int c0 = 1;\n{constants}void main() {{ gl_PointSize = c{links}; }}"
        );
        let thread = std::thread::Builder::new().stack_size(128 << 10);
        thread.spawn(|| compile(Source::new("a.vert", text), &Options::new())).unwrap().join().unwrap()
    };
    assert_holds(&shaderproof::disassemble(chain(3000).unwrap().words()).unwrap(), "%c3000 = OpSpecConstantOp");
    assert_holds(&chain(6000).unwrap_err().to_string(), "deeper than the limit of 10000");
}

fn damaged_modules_do_not_crash_the_disassembler() {
    let words = compile(Source::new("a.frag", FRAGMENT), &Options::new()).unwrap().words().to_vec();
    assert!(shaderproof::disassemble(&words[1..]).is_err());
    assert!(shaderproof::disassemble(&[&words[..], &[0]].concat()).is_err());
    let unknown = shaderproof::disassemble(&[&words[..], &[0x2_FFF0, 7]].concat()).unwrap();
    assert_holds(&unknown, "OpUnknown(65520, 2) !0x7");
    for at in 5..words.len() {
        let mut damaged = words.clone();
        damaged[at] ^= if at % 2 == 0 { 0x1_0000 } else { 0x1F };
        if let Ok(text) = shaderproof::disassemble(&damaged) {
            assert!(text.starts_with("; SPIR-V\n"));
        }
    }
}
