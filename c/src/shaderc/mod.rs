//! libshaderc's C API: the compiler, and the calls that compile.

mod include;
mod kinds;
mod options;
mod result;
mod setters;

use std::ffi::{CStr, c_char, c_int, c_uint};

use shaderproof::{Compiler, Source};

use self::include::Includer;
use self::kinds::Kind;
use self::options::CompileOptions;
use self::result::{CompilationResult, Status};
use crate::raw;

/// The compiler has no state, but a handle has to point to something.
pub struct CompilerHandle {
    _byte: u8,
}

#[unsafe(no_mangle)]
extern "C" fn shaderc_compiler_initialize() -> Box<CompilerHandle> {
    Box::new(CompilerHandle { _byte: 0 })
}

#[unsafe(no_mangle)]
extern "C" fn shaderc_compiler_release(_: Option<Box<CompilerHandle>>) {}

#[derive(Clone, Copy)]
enum Output {
    Binary,
    Assembly,
    Preprocessed,
}

/// The arguments of one call.
struct Job<'a> {
    text: &'a [u8],
    kind: c_int,
    name: Option<&'a CStr>,
    entry_point: String,
    options: &'a CompileOptions,
}

impl Job<'_> {
    fn source(&self, name: &CStr) -> Result<Source, CompilationResult> {
        let source = Source::new(name.to_string_lossy(), self.text).without_stage_from_name();
        match Kind::from_c(self.kind) {
            Some(Kind::Forced(stage)) => Ok(source.with_stage(stage)),
            Some(Kind::Default(stage)) => Ok(source.with_default_stage(stage)),
            Some(Kind::Inferred) => Ok(source),
            Some(Kind::Assembly) => Err(assembly_refused()),
            None => {
                Err(CompilationResult::refusal(Status::InvalidStage, &format!("{} is not a shader kind", self.kind)))
            }
        }
    }

    fn run(&self, output: Output) -> Result<CompilationResult, CompilationResult> {
        let refusal = |message: String| CompilationResult::refusal(Status::CompilationError, &message);
        let name = self.name.ok_or_else(|| refusal("the input file name is null".into()))?;
        let (source, options) = (self.source(name)?, self.options.resolve(&self.entry_point).map_err(refusal)?);
        let mut includer = Includer::new(self.options.callbacks, name);
        let mut compiler = Compiler::new(&options).with_include_callback(|request| includer.find(request));
        if let Output::Preprocessed = output {
            let preprocessed = compiler.preprocess(source)?;
            return Ok(CompilationResult::new(Status::Success, preprocessed.text.as_bytes(), &preprocessed.warnings));
        }
        let artifact = compiler.compile(source)?;
        self.options.check_id_bound(artifact.words()).map_err(refusal)?;
        let bytes = match output {
            Output::Assembly => shaderproof::disassemble(artifact.words())?.into_bytes(),
            _ => bytemuck::cast_slice(artifact.words()).to_vec(),
        };
        Ok(CompilationResult::new(Status::Success, &bytes, artifact.warnings()))
    }
}

fn assembly_refused() -> CompilationResult {
    CompilationResult::refusal(Status::InvalidAssembly, "shaderproof does not read SPIR-V assembly: use spirv-as")
}

macro_rules! compile_functions {
    ($($function:ident => $output:ident,)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $function(
            _: Option<&CompilerHandle>,
            text: *const c_char,
            size: usize,
            kind: c_int,
            name: *const c_char,
            entry_point: *const c_char,
            options: Option<&CompileOptions>,
        ) -> Box<CompilationResult> {
            let defaults = CompileOptions::default();
            let job = Job {
                text: unsafe { raw::slice(text.cast(), size) },
                kind,
                name: unsafe { raw::c_str(name) },
                entry_point: unsafe { raw::string(entry_point) },
                options: options.unwrap_or(&defaults),
            };
            Box::new(match raw::catch_panic(|| job.run(Output::$output)) {
                Ok(Ok(result) | Err(result)) => result,
                Err(message) => CompilationResult::refusal(Status::InternalError, &message),
            })
        }
    )*};
}

compile_functions! {
    shaderc_compile_into_spv => Binary,
    shaderc_compile_into_spv_assembly => Assembly,
    shaderc_compile_into_preprocessed_text => Preprocessed,
}

#[unsafe(no_mangle)]
extern "C" fn shaderc_assemble_into_spv(
    _: Option<&CompilerHandle>,
    _text: *const c_char,
    _size: usize,
    _: Option<&CompileOptions>,
) -> Box<CompilationResult> {
    Box::new(assembly_refused())
}

#[unsafe(no_mangle)]
unsafe extern "C" fn shaderc_get_spv_version(version: *mut c_uint, revision: *mut c_uint) {
    unsafe {
        raw::put(version, 0x01_0600);
        raw::put(revision, 1);
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn shaderc_parse_version_profile(
    text: *const c_char,
    version: *mut c_int,
    profile: *mut c_int,
) -> bool {
    let Some((number, index)) = kinds::parse_version(&unsafe { raw::string(text) }) else { return false };
    unsafe {
        raw::put(version, number);
        raw::put(profile, index);
    }
    true
}
