//! The forms in which a module is written, and what all command lines do with a finished compilation.

use std::borrow::Cow;
use std::fmt::Write as _;
use std::io::Write as _;
use std::process::{Command, Stdio};

use super::arguments::Common;
use super::{Result, Transcript};
use crate::driver::pipeline::{Outcome, Request, Step};
use crate::driver::{Module, Options, Warnings};
use crate::target::Client;

#[derive(Clone, PartialEq, Eq, Default)]
pub enum Format {
    #[default]
    Binary,
    /// Text for `spirv-as`.
    Assembly,
    /// Words with commas between them.
    Numbers,
    /// The same in braces.
    Initializer,
    /// A C header with an array of words that has this name.
    WordArray(String),
    /// A C array of bytes that has this name.
    ByteArray(String),
}

impl Format {
    pub fn encode<'a>(&self, module: &'a Module) -> Result<Cow<'a, [u8]>> {
        let words = || rows(module.words(), 8);
        let text = match self {
            Format::Binary if cfg!(target_endian = "little") => return Ok(bytemuck::cast_slice(module.words()).into()),
            Format::Binary => return Ok(module.to_bytes().into()),
            Format::Assembly => crate::spv::disassemble(module.words())?,
            Format::Numbers => words(),
            Format::Initializer => format!("{{\n{}}}\n", words()),
            Format::WordArray(name) => format!("#pragma once\nconst uint32_t {name}[] = {{\n{}}};\n", words()),
            Format::ByteArray(name) => {
                let bytes: Vec<u32> = module.to_bytes().into_iter().map(u32::from).collect();
                format!("const unsigned char {name}[] = {{\n{}}};\n", rows(&bytes, 2))
            }
        };
        Ok(text.into_bytes().into())
    }
}

fn rows(values: &[u32], digits: usize) -> String {
    let mut text = String::new();
    for (index, value) in values.iter().enumerate() {
        let before = match index {
            0 => "\t",
            _ if index % 8 == 0 => ",\n\t",
            _ => ",",
        };
        let _ = write!(text, "{before}0x{value:0digits$x}");
    }
    text + "\n"
}

impl Common {
    pub fn request(&self, last_step: Step) -> Request {
        Request { last_step, reflection: self.reflection.flag().is_some(), ..Request::default() }
    }

    /// Validates the modules and writes the reflection, where asked. It comes before any module is written.
    pub fn finish(&self, outcome: &Outcome, transcript: &mut Transcript) -> Result<()> {
        if self.validate {
            outcome.modules.iter().try_for_each(|module| validate(module, &self.options, transcript))?;
        }
        outcome.reflection.iter().try_for_each(|reflection| self.reflection.write(reflection, transcript))
    }
}

fn validate(module: &Module, options: &Options, transcript: &mut Transcript) -> Result<()> {
    let settings = &options.settings;
    let environment = match (settings.client, settings.spirv.minor()) {
        (Client::Vulkan { minor: 1 }, 4) => "vulkan1.1spv1.4".into(),
        (Client::Vulkan { minor }, spirv) if spirv <= [0, 3, 5, 6][usize::from(minor.min(3))] => {
            format!("vulkan1.{minor}")
        }
        (Client::OpenGl, 0) => "opengl4.5".into(),
        (_, spirv) => format!("spv1.{spirv}"),
    };
    // Whether a device takes tighter layouts and run-time offsets is a matter of its features, which the shader has asked for.
    let run = |more: &[&str]| {
        let mut command = Command::new("spirv-val");
        command.args(["--target-env", &environment, "--scalar-block-layout", "--workgroup-scalar-block-layout"]);
        command.args(more).arg("-").stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped());
        let mut child = command.spawn()?;
        child.stdin.take().map_or(Ok(()), |mut stdin| stdin.write_all(&module.to_bytes()))?;
        child.wait_with_output()
    };
    let outcome = run(&[]).map(|first| {
        // Older versions lack this flag, and then only print their usage.
        let again = (!first.status.success()).then(|| run(&["--allow-offset-texture-operand"]).ok()).flatten();
        again.filter(|again| again.status.success() || !again.stderr.is_empty()).unwrap_or(first)
    });
    match outcome {
        Ok(output) if output.status.success() => Ok(()),
        Ok(output) => Err(format!("spirv-val rejects the module: {}", String::from_utf8_lossy(&output.stderr).trim())),
        // glslang has the validator built in, so a build that passes the flag need not have the program.
        Err(error) if error.kind() == std::io::ErrorKind::NotFound && options.warnings != Warnings::AsErrors => {
            transcript.stderr += "shaderproof: warning: the module was NOT validated, as spirv-val is not on PATH\n";
            Ok(())
        }
        Err(error) => Err(format!("`--spirv-val` cannot run spirv-val, which SPIRV-Tools installs: {error}")),
    }
}
