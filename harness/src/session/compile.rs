//! Turns a shader into words.

use std::path::Path;

use shaderproof::{Artifact, DebugInfo, Include, IncludeRequest, Optimization, Options};

use super::compilers::{Compiler, Refusal};
use super::tools::ToolError;
use super::{SessionOptions, command_line, tools};
use crate::Problem;
use crate::test::{Code, Dialect, Shader, ShaderId, Source, Stage, TargetEnv, Test};

/// A shader as SPIR-V.
#[derive(Clone, Debug)]
pub struct Compiled {
    pub words: Vec<u32>,
    /// All that the compiler produced, for a shader that shaderproof compiled.
    pub artifact: Option<Artifact>,
}

/// What a device wants of a module, beyond the test's own flags.
#[derive(Clone, Copy, Default)]
pub struct Extras {
    pub mirror_y: bool,
    /// `OpLine`, for messages that quote the source.
    pub lines: bool,
}

/// How messages call a shader.
pub fn title(shader: &Shader) -> String {
    let place = shader.first_line.map(|line| format!(" (its line 1 is line {line} of the script)"));
    format!("the shader '{}'{}", shader.name, place.unwrap_or_default())
}

pub fn compile(shader: &Shader, options: &SessionOptions, extras: Extras) -> Result<Compiled, Problem> {
    let target = shader.target.unwrap_or(options.target);
    let message = |what: &str, cause: String| format!("{} {what}:\n{}", title(shader), cause.trim_end());
    let mut compiled = match &shader.code {
        Code::Words(words) => Compiled { words: words.clone(), artifact: None },
        Code::Assembly(text) => {
            let words = with_target_advice(target, |target| assemble(text, target))
                .map_err(|cause| Problem::Mistake(message("does not assemble to a valid module", cause)))?;
            Compiled { words, artifact: None }
        }
        // The passthrough shader is the harness's own, and no part of what is tested.
        Code::Source(source) if options.compilers.is_empty() || shader.is_passthrough() => {
            let attempt = |target| compile_source(&shader.name, source, target, options.optimize, extras);
            let artifact = with_target_advice(target, attempt)
                .map_err(|cause| Problem::Mistake(message("does not compile", cause)))?;
            Compiled { words: artifact.words().to_vec(), artifact: Some(artifact) }
        }
        Code::Source(source) => {
            let compiler = Compiler::choose(&options.compilers, source.dialect).map_err(Problem::Skip)?;
            let words =
                compile_elsewhere(compiler, source, target, options, extras).map_err(|refusal| match refusal {
                    Refusal::Unsupported(reason) => Problem::Skip(reason),
                    Refusal::Failed(cause) => {
                        Problem::fail(message(&format!("does not compile with {compiler}"), cause))
                    }
                })?;
            Compiled { words, artifact: None }
        }
    };
    if !shader.passes.is_empty() {
        compiled.words = tools::optimize(&compiled.words, &shader.passes).map_err(|error| match error {
            ToolError::Missing(cause) => Problem::Skip(cause),
            ToolError::Refused(cause) => Problem::fail(message("does not pass spirv-opt", cause)),
        })?;
    }
    // shaderproof checks its own modules, and other compilers may not.
    let validity = match &shader.code {
        Code::Source(_) if compiled.artifact.is_none() => tools::validate_for_any_device(&compiled.words),
        Code::Source(source) if options.spirv_val => validate_own(source, &compiled.words),
        _ => Ok(()),
    };
    match validity {
        Err(ToolError::Missing(cause)) if options.spirv_val => Err(Problem::Mistake(cause)),
        Err(ToolError::Refused(cause)) => Err(Problem::fail(message("does not pass spirv-val", cause))),
        _ => Ok(compiled),
    }
}

/// The test with an HLSL shader compiled for images of any format, unless it already is. HLSL's element types name no
/// format, though DXC derives one from them, so a script that binds another is right by Direct3D.
pub fn without_implied_formats(test: &Test, shader: ShaderId) -> Option<Test> {
    const FLAG: &str = "-fspv-use-unknown-image-format";
    let mut test = test.clone();
    let Code::Source(source) = &mut test.shaders[shader.0].code else { return None };
    let applies = source.dialect == Dialect::Hlsl && !source.flags.iter().any(|flag| flag == FLAG);
    source.flags.push(FLAG.to_owned());
    applies.then_some(test)
}

/// Refuses a module that a script gives as words, if `spirv-val` is installed and finds it invalid.
pub fn check_given(shader: &Shader) -> Result<(), Problem> {
    let Code::Words(words) = &shader.code else { return Ok(()) };
    tools::objection(words).map_or(Ok(()), |cause| {
        Err(Problem::Mistake(format!("{} does not pass spirv-val:\n{}", title(shader), cause.trim_end())))
    })
}

fn assemble(text: &str, target: TargetEnv) -> Result<Vec<u32>, String> {
    let words = tools::assemble(text, target).map_err(|error| error.to_string())?;
    tools::objection(&words).map_or(Ok(words), Err)
}

/// shaderproof may use a feature only where the source asks for it.
fn validate_own(source: &Source, words: &[u32]) -> Result<(), ToolError> {
    let has_free_offsets = source.text.contains("GL_EXT_texture_offset_non_const");
    tools::validate(words, if has_free_offsets { &[tools::FREE_OFFSETS] } else { &[] })
}

/// Where `attempt` fails only because `target` is too old, the error ends by naming the oldest Vulkan that will do.
fn with_target_advice<T, E: ToString>(
    target: TargetEnv,
    attempt: impl Fn(TargetEnv) -> Result<T, E>,
) -> Result<T, String> {
    attempt(target).map_err(|error| {
        let newer = (1..=3).map(TargetEnv::vulkan).filter(|&newer| newer > target);
        let Some(oldest) = newer.rev().take_while(|&newer| attempt(newer).is_ok()).last() else {
            return error.to_string();
        };
        format!(
            "{}\nIt needs a newer target than {target}. Add `TARGET_ENV {oldest}` to its SHADER line or \
            `vulkan 1.{}` to [require], or run with `--target-env {oldest}`.",
            error.to_string().trim_end(),
            oldest.vulkan_minor()
        )
    })
}

fn compile_elsewhere(
    compiler: &Compiler,
    source: &Source,
    target: TargetEnv,
    options: &SessionOptions,
    Extras { mirror_y, lines }: Extras,
) -> Result<Vec<u32>, Refusal> {
    if mirror_y && source.stage == Stage::Vertex {
        return Err(Refusal::Unsupported("this API needs vertex shaders that shaderproof has compiled".to_owned()));
    }
    let mut flags = flags(source, target, options.optimize);
    if lines && !flags.iter().any(|flag| flag == "-g" || flag == "-Zi") {
        flags.push(if source.dialect == Dialect::Hlsl { "-Zi" } else { "-g" }.to_owned());
    }
    // Half of the test's time, so that a compiler that hangs is ended and named before the worker is.
    compiler.compile_source(source, &flags, options.timeout / 2)
}

/// A source's flags, in which the run's `-O` takes the place of any level that the script gives.
fn flags(source: &Source, target: TargetEnv, optimize: bool) -> Vec<String> {
    let mut flags = source.command_line(target);
    if optimize {
        flags.retain(|flag| !is_level(flag));
        flags.push(if source.dialect == Dialect::Hlsl { "-O3" } else { "-O" }.to_owned());
    }
    flags
}

/// Whether a flag chooses a level of optimization.
fn is_level(flag: &str) -> bool {
    matches!(flag, "-Od" | "-Os" | "-O" | "-O0" | "-O1" | "-O2" | "-O3")
}

/// Whether a shader's script asks for any optimization of it.
pub fn is_optimized(shader: &Shader) -> bool {
    matches!(&shader.code, Code::Source(source) if !shader.passes.is_empty() || source.flags.iter().any(|it| optimizes(it)))
}

/// The test without the optimization that its script asks for.
pub fn unoptimized(original: &Test) -> Test {
    let mut test = original.clone();
    for shader in &mut test.shaders {
        if let Code::Source(source) = &mut shader.code {
            source.flags.retain(|flag| !optimizes(flag));
            shader.passes.clear();
        }
    }
    test
}

fn optimizes(flag: &str) -> bool {
    is_level(flag) && flag != "-Od"
}

fn names_a_level(flags: &[String]) -> bool {
    flags.iter().any(|flag| flag.starts_with("-O") || flag == "-fcgl")
}

fn inverts_y(flag: &str) -> bool {
    flag.ends_with("invert-y") || flag == "--iy"
}

/// The program and flags with which a user can repeat what [`compile`] does to a source.
pub fn command(shader: &Shader, options: &SessionOptions, mirror_y: bool) -> Option<String> {
    let Code::Source(source) = &shader.code else { return None };
    let mut flags = flags(source, shader.target.unwrap_or(options.target), options.optimize);
    if !options.compilers.is_empty() && !shader.is_passthrough() {
        return Compiler::choose(&options.compilers, source.dialect).ok()?.spell(&flags);
    }
    let is_dxc = source.dialect == Dialect::Hlsl;
    flags.extend((is_dxc && !names_a_level(&flags)).then(|| "-Od".to_owned()));
    let mut source = Source { flags, ..source.clone() };
    if mirror_y {
        source.mirror_y();
    }
    Some(format!("shaderproof {}{}", if is_dxc { "dxc " } else { "" }, command_line::join(&source.flags)))
}

/// A source with its included files and without its macros. `target` is for one that names none.
pub fn preprocessed(shader: &Shader, target: TargetEnv) -> Option<String> {
    let Code::Source(source) = &shader.code else { return None };
    let options = compiler_options(source, shader.target.unwrap_or(target), false, Extras::default()).ok()?;
    shaderproof::preprocess(shaderproof::Source::new(&shader.name, source.text.as_str()), &options).ok()
}

fn compile_source(
    name: &str,
    source: &Source,
    target: TargetEnv,
    optimize: bool,
    extras: Extras,
) -> Result<Artifact, shaderproof::Error> {
    let options = compiler_options(source, target, optimize, extras)?;
    shaderproof::compile(shaderproof::Source::new(name, source.text.as_str()), &options)
}

fn compiler_options(
    source: &Source,
    target: TargetEnv,
    optimize: bool,
    Extras { mirror_y, lines }: Extras,
) -> Result<Options, shaderproof::Error> {
    let flags = source.command_line(target);
    let mut options = match source.dialect {
        Dialect::Hlsl => Options::from_dxc_flags(&flags)?,
        Dialect::Glsl | Dialect::GlslangHlsl => Options::from_glslang_flags(&flags)?,
    };
    if lines {
        options.set_debug_info(DebugInfo::Lines);
    }
    if optimize {
        options.set_optimization(Optimization::Performance);
    } else if !names_a_level(&flags) {
        // DXC's flags optimize by default, and the driver should see the shader as it was written.
        options.set_optimization(Optimization::Default);
    }
    if mirror_y && source.stage == Stage::Vertex {
        options.set_invert_y(!flags.iter().any(|flag| inverts_y(flag)));
    }
    let (includes, folder) = (source.includes.clone(), source.folder.clone());
    options.set_include_callback(move |request: &IncludeRequest| {
        let beside = Path::new(request.includer()).with_file_name(request.name);
        let names = [beside.to_string_lossy().into_owned(), request.name.to_owned()];
        let content = |name: &String| {
            let stored = includes.get(name.trim_start_matches("./")).map(|text| text.clone().into_bytes());
            stored.or_else(|| crate::formats::read_file(&folder.as_ref()?.join(name)).ok())
        };
        let found = names.iter().find_map(|name| Some(Include::new(name, content(name)?)));
        found.ok_or_else(|| "it is neither among the test's files nor beside the script".to_owned())
    });
    Ok(options)
}

impl Source {
    /// Turns over the positions of a vertex shader, by adding or removing the flag for that.
    pub(crate) fn mirror_y(&mut self) {
        if self.stage == Stage::Vertex && self.flags.extract_if(.., |flag| inverts_y(flag)).count() == 0 {
            self.flags.push(if self.dialect == Dialect::Hlsl { "-fvk-invert-y" } else { "--invert-y" }.to_owned());
        }
    }

    /// All the flags that compile it, for the command line of its dialect.
    pub(crate) fn command_line(&self, target: TargetEnv) -> Vec<String> {
        let target = target.for_stage(self.stage);
        let (vulkan, spirv, entry) = (target.vulkan_minor(), target.spirv_minor(), &self.entry);
        let suffix = self.stage.suffix();
        let glslang = format!("-V -S {suffix} --target-env vulkan1.{vulkan} --target-env spirv1.{spirv}");
        let defaults = match self.dialect {
            Dialect::Glsl if entry == "main" => glslang,
            Dialect::Glsl => format!("{glslang} -e {entry} --source-entrypoint main"),
            Dialect::GlslangHlsl => format!("{glslang} -D -e {entry}"),
            Dialect::Hlsl => {
                let env = if spirv == 4 { "vulkan1.1spirv1.4".to_owned() } else { format!("vulkan1.{vulkan}") };
                let own = |prefix: &str| self.flags.iter().any(|flag| flag.starts_with(prefix));
                let defaults = [
                    ("-spirv", "-spirv".to_owned()),
                    ("-T", format!("-T {}_6_6", profile(self.stage))),
                    ("-E", format!("-E {entry}")),
                    ("-fspv-target-env", format!("-fspv-target-env={env}")),
                ];
                defaults.into_iter().filter(|row| !own(row.0)).map(|row| row.1 + " ").collect()
            }
        };
        defaults.split_whitespace().map(str::to_owned).chain(self.flags.iter().cloned()).collect()
    }
}

/// How the name of a stage's profile begins, for DXC.
pub fn profile(stage: Stage) -> &'static str {
    match stage {
        Stage::Vertex => "vs",
        Stage::TessControl => "hs",
        Stage::TessEvaluation => "ds",
        Stage::Geometry => "gs",
        Stage::Fragment => "ps",
        Stage::Compute => "cs",
        Stage::Task => "as",
        Stage::Mesh => "ms",
        _ => "lib",
    }
}
