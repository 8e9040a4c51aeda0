//! `shaderc_compile_options_t`. Most options are kept as the flags that glslc has for them, so the two cannot disagree.

use std::ffi::c_int;

use shaderproof::{Language, Options};

use super::include::Callbacks;

/// The limits whose defaults in libshaderc are not glslang's. Shaders see them, as in `gl_MaxDrawBuffers`.
const DEFAULT_LIMITS: &str = "-flimit=MaxLights 8 MaxTextureUnits 2 MaxTextureCoords 8 MaxVertexAttribs 16 \
    MaxVaryingFloats 60 MaxVertexTextureImageUnits 16 MaxTextureImageUnits 16 MaxFragmentUniformComponents 1024 \
    MaxDrawBuffers 8 MaxVertexUniformVectors 256 MaxVaryingVectors 15 MaxFragmentUniformVectors 256 \
    MaxComputeUniformComponents 512 MaxGeometryUniformComponents 512 MaxGeometryVaryingComponents 60 \
    MaxFragmentAtomicCounterBuffers 0 MaxAtomicCounterBufferSize 32";

/// What a call of a setter is about. A later call about the same thing replaces it.
#[derive(Clone, PartialEq, Eq)]
pub enum Subject {
    Flag(&'static str),
    Macro(String),
    Limit(c_int),
    /// A shader kind or all, and a uniform kind.
    BindingBase(Option<c_int>, c_int),
    /// A shader kind or all, and a register.
    Register(Option<c_int>, String),
}

/// Some of glslc's words, or why a value is refused. A setter cannot fail, so the compilation reports it.
pub type Flags = Result<Vec<String>, String>;

#[derive(Clone, Default)]
pub struct CompileOptions {
    settings: Vec<(Subject, Flags)>,
    pub is_hlsl: bool,
    pub relaxed_rules: bool,
    pub max_id_bound: Option<u32>,
    pub callbacks: Callbacks,
}

impl CompileOptions {
    pub fn set(&mut self, subject: Subject, flags: Flags) {
        let earlier = self.settings.iter().position(|(other, _)| *other == subject);
        match (earlier, &subject) {
            // In libshaderc a register's first mapping stays.
            (Some(_), Subject::Register(..)) => return,
            (Some(at), _) => _ = self.settings.remove(at),
            (None, _) => {}
        }
        self.settings.push((subject, flags));
    }

    pub fn switch(&mut self, flag: &'static str, on: bool) {
        self.set(Subject::Flag(flag), Ok(on.then(|| flag.into()).into_iter().collect()));
    }

    /// Sets `flag=value`.
    pub fn choose(&mut self, flag: &'static str, value: Result<String, String>) {
        self.set(Subject::Flag(flag), value.map(|value| vec![format!("{flag}={value}")]));
    }

    pub fn resolve(&self, entry_point: &str) -> Result<Options, String> {
        let mut words = vec![DEFAULT_LIMITS];
        for (_, flags) in &self.settings {
            words.extend(flags.as_ref()?.iter().map(String::as_str));
        }
        let mut options = Options::from_glslc_flags(&words).map_err(|error| error.diagnostics()[0].message.clone())?;
        options.set_vulkan_rules_relaxed(self.relaxed_rules);
        options.set_source_language(if self.is_hlsl { Language::Hlsl } else { Language::Glsl });
        // libshaderc calls a GLSL module's entry point `main` whatever it is told, and pipelines rely on that.
        if self.is_hlsl && !entry_point.is_empty() {
            options.set_entry_point(entry_point);
        }
        Ok(options)
    }

    pub fn check_id_bound(&self, module: &[u32]) -> Result<(), String> {
        match (module[3], self.max_id_bound) {
            (bound, Some(most)) if bound > most => {
                Err(format!("the module's id bound, {bound}, passes the maximum of {most}"))
            }
            _ => Ok(()),
        }
    }
}

#[unsafe(no_mangle)]
extern "C" fn shaderc_compile_options_initialize() -> Box<CompileOptions> {
    Box::default()
}

#[unsafe(no_mangle)]
extern "C" fn shaderc_compile_options_clone(options: Option<&CompileOptions>) -> Box<CompileOptions> {
    Box::new(options.cloned().unwrap_or_default())
}

#[unsafe(no_mangle)]
extern "C" fn shaderc_compile_options_release(_: Option<Box<CompileOptions>>) {}
