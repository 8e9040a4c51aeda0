//! Shaders, as source or as ready SPIR-V.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;

use super::Stage;

const PASSTHROUGH: &str =
    "#version 450\nlayout(location = 0) in vec4 position;\nvoid main() { gl_Position = position; }\n";

/// One module of a test.
#[derive(Clone, PartialEq, Debug)]
pub struct Shader {
    pub name: String,
    pub code: Code,
    /// `None` leaves the choice to the session, whose default is Vulkan 1.0.
    pub target: Option<TargetEnv>,
    /// The line of a script on which its text begins.
    pub first_line: Option<usize>,
    /// Flags of `spirv-opt`, which runs on the module if there are any.
    pub passes: Vec<String>,
}

/// The forms in which a module is given.
#[derive(Clone, PartialEq, Debug)]
pub enum Code {
    Source(Source),
    /// Text for `spirv-as`.
    Assembly(String),
    Words(Vec<u32>),
}

/// Text for shaderproof.
#[derive(Clone, PartialEq, Debug)]
pub struct Source {
    pub dialect: Dialect,
    pub stage: Stage,
    pub text: String,
    /// The function that the module starts in, which keeps its name.
    pub entry: String,
    /// Further flags of the dialect's command line, one argument each.
    pub flags: Vec<String>,
    /// Files for `#include`, by name.
    pub includes: Arc<BTreeMap<String, String>>,
    /// Where other included files are looked for.
    pub folder: Option<PathBuf>,
}

/// A language, and the compiler whose conventions and flags apply.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Dialect {
    /// GLSL, with glslang's flags.
    Glsl,
    /// HLSL, with DXC's flags.
    Hlsl,
    /// HLSL, with glslang's flags.
    GlslangHlsl,
}

impl Shader {
    pub fn new(name: impl Into<String>, code: Code) -> Shader {
        Shader { name: name.into(), code, target: None, first_line: None, passes: Vec::new() }
    }

    /// A shader whose entry point is `main`.
    pub fn source(dialect: Dialect, stage: Stage, text: impl Into<String>) -> Shader {
        let source = Source {
            dialect,
            stage,
            text: text.into(),
            entry: "main".to_owned(),
            flags: Vec::new(),
            includes: Arc::default(),
            folder: None,
        };
        Shader::new(format!("{stage:?}").to_lowercase(), Code::Source(source))
    }

    pub fn glsl(stage: Stage, text: impl Into<String>) -> Shader {
        Shader::source(Dialect::Glsl, stage, text)
    }

    pub fn hlsl(stage: Stage, text: impl Into<String>) -> Shader {
        Shader::source(Dialect::Hlsl, stage, text)
    }

    /// A vertex shader that hands the input at location 0 on as the position.
    pub fn passthrough() -> Shader {
        Shader::glsl(Stage::Vertex, PASSTHROUGH)
    }

    pub fn is_passthrough(&self) -> bool {
        matches!(&self.code, Code::Source(source) if source.text == PASSTHROUGH)
    }

    /// Adds command-line flags to a source, such as `-O` or `-fvk-use-dx-layout`.
    pub fn with_flags(mut self, flags: impl IntoIterator<Item = impl Into<String>>) -> Shader {
        if let Code::Source(source) = &mut self.code {
            source.flags.extend(flags.into_iter().map(Into::into));
        }
        self
    }

    pub fn with_target(self, target: TargetEnv) -> Shader {
        Shader { target: Some(target), ..self }
    }
}

/// The versions of Vulkan and SPIR-V that a module is made for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug, Default)]
pub struct TargetEnv {
    vulkan: u8,
    spirv: u8,
}

impl TargetEnv {
    /// Vulkan 1.`minor`, up to 1.4, with the newest SPIR-V that it takes.
    pub fn vulkan(minor: u8) -> TargetEnv {
        let vulkan = minor.min(4);
        TargetEnv { vulkan, spirv: [0, 3, 5, 6, 6][usize::from(vulkan)] }
    }

    /// SPIR-V 1.`minor`, up to 1.6, with the oldest Vulkan that takes it.
    pub fn spirv(minor: u8) -> TargetEnv {
        let spirv = minor.min(6);
        TargetEnv { vulkan: [0, 1, 1, 1, 1, 2, 3][usize::from(spirv)], spirv }
    }

    /// This target, or the oldest that has `stage`.
    pub(crate) fn for_stage(self, stage: Stage) -> TargetEnv {
        if stage > Stage::Compute { self.max(TargetEnv::spirv(4)) } else { self }
    }

    pub fn vulkan_minor(self) -> u8 {
        self.vulkan
    }

    pub fn spirv_minor(self) -> u8 {
        self.spirv
    }
}

impl FromStr for TargetEnv {
    type Err = String;

    fn from_str(name: &str) -> Result<TargetEnv, String> {
        let minor = |prefix, last| name.strip_prefix(prefix)?.parse().ok().filter(|&minor: &u8| minor <= last);
        let spirv = if name == "vulkan1.1spv1.4" { Some(4) } else { minor("spv1.", 6).or(minor("spirv1.", 6)) };
        spirv.map(TargetEnv::spirv).or(minor("vulkan1.", 4).map(TargetEnv::vulkan)).ok_or_else(|| {
            format!(
                "'{name}' is no target environment: use spv1.0 to spv1.6, vulkan1.0 to vulkan1.4, or vulkan1.1spv1.4"
            )
        })
    }
}

/// The name that SPIRV-Tools know it by.
impl fmt::Display for TargetEnv {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.spirv {
            _ if *self == TargetEnv::vulkan(self.vulkan) => write!(out, "vulkan1.{}", self.vulkan),
            4 => out.write_str("vulkan1.1spv1.4"),
            minor => write!(out, "spv1.{minor}"),
        }
    }
}
