//! The public API, and the pipeline behind it and the command lines.

mod compiler;
mod generate;
pub(crate) mod message;
mod options;
pub(crate) mod pipeline;
mod relay;
mod resource_uses;
pub(crate) mod stack;
mod warnings;

pub use compiler::{Compiler, Preprocessed};
pub use message::{Diagnostic, Error, Label, Location};
pub use options::{Options, Warnings};

use crate::reflect::Reflection;
use crate::target::{Language, Stage};

/// One shader's name and text.
#[derive(Clone, Debug)]
pub struct Source {
    pub(crate) name: String,
    pub(crate) bytes: Vec<u8>,
    pub(crate) stage: Option<Stage>,
    pub(crate) default_stage: Option<Stage>,
    pub(crate) suffix_gives_stage: bool,
    pub(crate) language: Option<Language>,
}

impl Source {
    /// `content` is UTF-8, or UTF-16 with a byte-order mark. `name` appears in messages, and its suffixes give the
    /// stage and language where nothing else does: `a.frag`, `a.frag.glsl`, `a.frag.hlsl`.
    pub fn new(name: impl Into<String>, content: impl Into<Vec<u8>>) -> Self {
        Self {
            name: name.into(),
            bytes: content.into(),
            stage: None,
            default_stage: None,
            suffix_gives_stage: true,
            language: None,
        }
    }

    /// Sets the stage, whatever the name and the options say.
    #[must_use]
    pub fn with_stage(self, stage: Stage) -> Self {
        Self { stage: Some(stage), ..self }
    }

    /// Sets the stage for the case that neither the options nor a `#pragma shader_stage` give one.
    #[must_use]
    pub fn with_default_stage(self, stage: Stage) -> Self {
        Self { default_stage: Some(stage), ..self }
    }

    /// Keeps the name's suffix from giving the stage, for a name that is only a label.
    #[must_use]
    pub fn without_stage_from_name(self) -> Self {
        Self { suffix_gives_stage: false, ..self }
    }

    /// Sets the language, whatever the name and the options say.
    #[must_use]
    pub fn with_language(self, language: Language) -> Self {
        Self { language: Some(language), ..self }
    }

    /// What a file's suffixes say. They may be in either case.
    pub(crate) fn classify(name: &str) -> (Option<Stage>, Language) {
        let mut suffixes = name.rsplit('.').take(name.matches('.').count());
        let last = suffixes.next().unwrap_or_default();
        let hlsl = last.eq_ignore_ascii_case("hlsl");
        let stage = if hlsl || last.eq_ignore_ascii_case("glsl") { suffixes.next() } else { Some(last) };
        (stage.and_then(Stage::from_suffix), if hlsl { Language::Hlsl } else { Language::Glsl })
    }
}

/// The SPIR-V of one stage.
#[derive(Clone, Debug)]
pub struct Module {
    pub(crate) stage: Stage,
    pub(crate) words: Vec<u32>,
}

impl Module {
    /// The stage of the module's entry point; for an HLSL library, of its first.
    pub fn stage(&self) -> Stage {
        self.stage
    }

    /// The module, as `vkCreateShaderModule` takes it.
    pub fn words(&self) -> &[u32] {
        &self.words
    }

    /// The module as a `.spv` file holds it.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.words.iter().flat_map(|word| word.to_le_bytes()).collect()
    }
}

/// What a successful compilation gives.
#[derive(Clone, Debug)]
pub struct Artifact {
    modules: Vec<Module>,
    reflection: Reflection,
    warnings: Vec<Diagnostic>,
    included_files: Vec<String>,
}

impl Artifact {
    /// One module for each stage, in pipeline order. There is at least one.
    pub fn modules(&self) -> &[Module] {
        &self.modules
    }

    /// The words of the first module, which after [`compile`] is the only one.
    pub fn words(&self) -> &[u32] {
        self.modules[0].words()
    }

    /// The first module as a `.spv` file holds it.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.modules[0].to_bytes()
    }

    /// The bindings, offsets, inputs and outputs of all stages. They always agree with the modules.
    pub fn reflection(&self) -> &Reflection {
        &self.reflection
    }

    /// The warnings, in source order.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// The name of each file that the include callback gave, once, in the order of first use. With
    /// [`Options::set_include_folders`] these are paths, for a build to watch.
    pub fn included_files(&self) -> &[String] {
        &self.included_files
    }
}

/// Compiles one shader to SPIR-V.
///
/// # Errors
/// When the shader is not valid. The error holds every diagnostic.
pub fn compile(source: Source, options: &Options) -> Result<Artifact, Error> {
    compile_program(vec![source], options)
}

/// Compiles and links several shaders. Sources of one stage become one module, and the stages are matched with each
/// other and share their automatic bindings.
///
/// # Errors
/// When a shader is not valid, or the shaders do not link.
pub fn compile_program(sources: Vec<Source>, options: &Options) -> Result<Artifact, Error> {
    Compiler::new(options).compile_program(sources)
}

/// Checks a shader without linking it or making SPIR-V, and returns its warnings. GLSL is checked by OpenGL's rules
/// for source text, so every version is allowed and the target environment plays no part. After
/// [`Options::set_validate_for_target`], the verdict is that of [`compile`] instead.
///
/// # Errors
/// When the shader is not valid.
pub fn validate(source: Source, options: &Options) -> Result<Vec<Diagnostic>, Error> {
    Compiler::new(options).validate(source)
}

/// Runs only the preprocessor, and returns the text that it leaves.
///
/// # Errors
/// When a directive or a macro call is wrong.
pub fn preprocess(source: Source, options: &Options) -> Result<String, Error> {
    Ok(Compiler::new(options).preprocess(source)?.text)
}

/// Writes a module as the text that `spirv-as` reads.
///
/// # Errors
/// When the words are not a SPIR-V module.
pub fn disassemble(words: &[u32]) -> Result<String, Error> {
    crate::spv::disassemble(words).map_err(Error::usage)
}
