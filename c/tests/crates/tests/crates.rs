use hassle_rs::{Dxc, DxcIncludeHandler, HassleError, compile_hlsl};
use shaderc::{CompileOptions, Compiler, Error, ResolvedInclude, ShaderKind};

const GLSL: &str = "#version 450\n#include <size.h>\nvoid main() { gl_PointSize = SIZE * GAIN; }";
const HLSL: &str = "#include \"size.h\"\nfloat4 Pixel() : SV_Target { return SIZE * GAIN; }";
const HEADER: &str = "#define SIZE 2.5";

fn holds_float(module: &[u32], value: f32) -> bool {
    module[0] == 0x0723_0203 && module.contains(&value.to_bits())
}

/// Runs `work` on many threads at once, each with its own gain.
fn on_threads(work: impl Fn(f32) + Sync) {
    std::thread::scope(|scope| {
        for gain in 1..=16u8 {
            let work = &work;
            scope.spawn(move || work(gain.into()));
        }
    });
}

fn options(gain: &str) -> CompileOptions<'static> {
    let mut options = CompileOptions::new().unwrap();
    options.add_macro_definition("GAIN", Some(gain));
    options.set_include_callback(|name, _, _, _| {
        Ok(ResolvedInclude { resolved_name: name.into(), content: HEADER.into() })
    });
    options
}

#[test]
fn shaderc_compiles_from_many_threads() {
    let compiler = Compiler::new().unwrap();
    on_threads(|gain| {
        let options = options(&gain.to_string());
        let artifact = compiler.compile_into_spirv(GLSL, ShaderKind::Vertex, "a.vert", "main", Some(&options)).unwrap();
        assert!(holds_float(artifact.as_binary(), 2.5 * gain));
    });
}

#[test]
fn shaderc_gives_text_and_errors() {
    let compiler = Compiler::new().unwrap();
    let text = compiler.preprocess(GLSL, "a.vert", "main", Some(&options("3"))).unwrap().as_text();
    assert!(text.contains("2.5 * 3"), "{text}");
    match compiler.compile_into_spirv(GLSL, ShaderKind::Vertex, "a.vert", "main", Some(&options("gain"))) {
        // The backticks also show that this is not the real libshaderc.
        Err(Error::CompilationError(1, text)) => assert!(text.starts_with("a.vert:3: error: `gain`"), "{text}"),
        other => panic!("{:?}", other.err()),
    }
    assert!(matches!(compiler.assemble("OpCapability Shader", None), Err(Error::InvalidAssembly(_))));
}

/// The crate keeps a callback's panic in a thread-local, so this holds only if callbacks run on the caller's thread.
#[test]
#[should_panic(expected = "from the callback")]
fn shaderc_passes_on_a_callbacks_panic() {
    let mut options = CompileOptions::new().unwrap();
    options.set_include_callback(|_, _, _, _| panic!("from the callback"));
    _ = Compiler::new().unwrap().compile_into_spirv(GLSL, ShaderKind::Vertex, "a.vert", "main", Some(&options));
}

struct Headers;

impl DxcIncludeHandler for Headers {
    fn load_source(&mut self, path: String) -> Option<String> {
        (path == "./size.h").then(|| HEADER.into())
    }
}

#[test]
fn hassle_compiles_from_many_threads() {
    on_threads(|gain| {
        // Each thread opens and closes the library.
        let dxc = Dxc::new(None).unwrap();
        let (compiler, library) = (dxc.create_compiler().unwrap(), dxc.create_library().unwrap());
        let (text, value) = (library.create_blob_with_encoding_from_str(HLSL).unwrap(), gain.to_string());
        let defines = [("GAIN", Some(value.as_str()))];
        let result = compiler.compile(&text, "a.hlsl", "Pixel", "ps_6_0", &["-spirv"], Some(&mut Headers), &defines);
        let module = result.map_err(|(_, status)| status).unwrap().get_result().unwrap();
        assert!(holds_float(module.as_slice(), 2.5 * gain));
    });
}

#[test]
fn hassle_gives_text_and_errors() {
    let dxc = Dxc::new(None).unwrap();
    let (compiler, library) = (dxc.create_compiler().unwrap(), dxc.create_library().unwrap());
    let text = library.create_blob_with_encoding_from_str(HLSL).unwrap();
    let result = compiler.preprocess(&text, "a.hlsl", &[], Some(&mut Headers), &[("GAIN", None)]);
    let text =
        library.get_blob_as_string(&result.map_err(|(_, status)| status).unwrap().get_result().unwrap()).unwrap();
    assert!(text.contains("2.5 * 1"), "{text}");

    let shader = "float4 main() : SV_Target { return gain; }";
    let module = compile_hlsl("a.hlsl", shader, "main", "ps_6_0", &["-spirv"], &[("gain", Some("1"))]).unwrap();
    let listing = compiler.disassemble(&library.create_blob_with_encoding(&module).unwrap().into()).unwrap();
    assert!(library.get_blob_as_string(&listing.into()).unwrap().contains("OpEntryPoint Fragment"));
    match compile_hlsl("a.hlsl", shader, "main", "ps_6_0", &["-spirv"], &[]) {
        Err(HassleError::CompileError(text)) => assert!(text.starts_with("a.hlsl:1:36: error:"), "{text}"),
        other => panic!("{other:?}"),
    }
}
