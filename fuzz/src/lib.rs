//! What the targets that compile shaders share.

mod mutate;
mod novelty;
mod program;
mod restructure;

pub use mutate::mutate;
pub use program::{compile_program, join};

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use libfuzzer_sys::Corpus;
use shaderproof::{Artifact, DebugInfo, Error, HlslFlavor, Language, Optimization, Options, Source, Stage, TargetEnv};

/// Their number shares no factor with those of the other choices, so that all combinations occur.
const ENVIRONMENTS: [&str; 5] = ["vulkan1.0", "vulkan1.1", "vulkan1.2", "vulkan1.3", "vulkan1.4"];

/// Compiles `data`, and panics if an invalid module comes out. Its length picks the options, so that any shader is a seed.
pub fn compile(data: &[u8], language: Language) -> Corpus {
    let (mut options, environment) = (Options::new(), ENVIRONMENTS[data.len() % ENVIRONMENTS.len()]);
    options.set_source_language(language).set_target_env(TargetEnv::from_name(environment).unwrap());
    options.set_auto_bind_uniforms(true).set_auto_map_locations(true);
    match data.len() % 3 {
        0 => options.set_optimization(Optimization::Performance),
        1 => options.set_debug_info(DebugInfo::NonSemantic),
        _ => &mut options,
    };
    options.set_hlsl_flavor(if data.len().is_multiple_of(2) { HlslFlavor::Dxc } else { HlslFlavor::Glslang });
    let text = String::from_utf8_lossy(data);
    let result = shaderproof::compile(Source::new("fuzz", data).with_stage(guess_stage(&text)), &options);
    judge(result, &text, environment)
}

/// Panics on an internal error, and on a module that `spirv-val` rejects.
fn judge(result: Result<Artifact, Error>, text: &str, environment: &str) -> Corpus {
    // Raw instructions are the author's responsibility.
    let is_ours = !["spirv_", "ext_", "Spirv"].iter().any(|sign| text.contains(sign));
    match result {
        Ok(artifact) => {
            // A process for each module would take most of the time.
            let modules = artifact.modules().iter().filter(|module| is_ours && novelty::is_new(module.words()));
            modules.for_each(|module| validate(&module.to_bytes(), environment));
            Corpus::Keep
        }
        Err(error) => {
            assert!(!is_ours || error.diagnostics().iter().all(|it| it.code != "internal-error"), "{error}");
            // Shaders with errors soon crowd out the rest, and never reach the later steps.
            if std::env::var_os("FUZZ_ACCEPTED_ONLY").is_some() { Corpus::Reject } else { Corpus::Keep }
        }
    }
}

fn guess_stage(text: &str) -> Stage {
    let signs = [
        ("SetMeshOutput", Stage::Mesh),
        ("EmitMeshTasks", Stage::Task),
        ("DispatchMesh", Stage::Task),
        ("patchconstantfunc", Stage::TessControl),
        ("SV_DomainLocation", Stage::TessEvaluation),
        ("reportIntersection", Stage::Intersection),
        ("ignoreIntersection", Stage::AnyHit),
        ("hitAttribute", Stage::ClosestHit),
        ("callableDataIn", Stage::Callable),
        ("rayPayloadIn", Stage::Miss),
        ("local_size", Stage::Compute),
        ("numthreads", Stage::Compute),
        ("EmitVertex", Stage::Geometry),
        ("maxvertexcount", Stage::Geometry),
        ("gl_TessCoord", Stage::TessEvaluation),
        ("gl_TessLevel", Stage::TessControl),
        ("traceRay", Stage::RayGeneration),
        ("gl_Position", Stage::Vertex),
        ("SV_VertexID", Stage::Vertex),
    ];
    signs.into_iter().find(|(sign, _)| text.contains(sign)).map_or(Stage::Fragment, |(_, stage)| stage)
}

fn validate(bytes: &[u8], environment: &str) {
    let folder = PathBuf::from(std::env::var_os("SPIRV_TOOLS").unwrap_or_default());
    let mut command = Command::new(folder.join("spirv-val"));
    command.args(["--target-env", environment, "--scalar-block-layout", "--workgroup-scalar-block-layout"]);
    let child =
        command.args(["--allow-offset-texture-operand", "-"]).stdin(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let mut child = child.expect("spirv-val should be on PATH or in SPIRV_TOOLS");
    child.stdin.take().unwrap().write_all(bytes).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "invalid module: {}", String::from_utf8_lossy(&output.stderr));
}
