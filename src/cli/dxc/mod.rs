//! DXC's command line, for `-spirv`.

mod call;
mod conflicts;
mod flags;

use std::path::Path;

pub use call::{DxcCall, DxcOutput, parse_for_module};
pub use flags::parse;

use self::flags::{Command, with_response_files};
use super::arguments::{Arguments, cannot_act};
use super::format::Format;
use super::render::Style;
use super::{Result, Transcript, batch, depfile, files, glslc};
use crate::driver::pipeline::{self, Outcome, Step};
use crate::driver::stack::Stack;

pub fn main(arguments: Arguments) -> Result<u8> {
    let (arguments, flag_files) = with_response_files(arguments)?;
    let mut command = parse(arguments)?;
    if let Some(answer) = &command.answer {
        return Ok(Transcript::saying(answer).print());
    }
    let compiles = !command.preprocess_only && !command.dependencies_only;
    if command.inputs.len() != 1 {
        return Err(format!("exactly one input file is needed, not {} (see --help)", command.inputs.len()));
    } else if compiles {
        command.check_target()?;
    }
    command.check_idle_flags()?;
    command.common.include_folders.push(".".into());
    command.common.enable_includes();
    let last_step = if compiles { Step::Generate } else { Step::Preprocess };
    Ok(batch::run(1, &flag_files, &|_, transcript| command.compile(last_step, transcript)))
}

impl Command {
    fn compile(&self, last_step: Step, transcript: &mut Transcript) -> Result<Outcome> {
        let source = files::read_source(&self.inputs[0])?;
        let outcome = pipeline::run(vec![source], &self.common.options, &self.common.request(last_step), Stack::Usual);
        // A file is no terminal, whatever stderr is.
        let style = self.common.style.or(self.message_file.as_ref().map(|_| Style::Short));
        let succeeded = glslc::report(&outcome, style, self.line_format, transcript);
        if let Some(path) = &self.message_file {
            let messages = std::mem::take(&mut transcript.stderr);
            transcript.write(path, messages.as_bytes());
        }
        if self.lists_includes {
            for (file, depth) in outcome.cx.sources.inclusions() {
                transcript.say(&format!("; Opening file [{}], stack top [{}]\n", file.name, depth - 1));
            }
        }
        if succeeded {
            self.common.finish(&outcome, transcript)?;
            self.write(&outcome, transcript)?;
        }
        Ok(outcome)
    }

    fn check_target(&self) -> Result<()> {
        if !self.spirv {
            Err("only SPIR-V can be written, not DXIL: add `-spirv`".into())
        } else if self.common.options.settings.hlsl.shader_model.is_none() {
            Err("a profile is needed, such as `-T ps_6_0`".into())
        } else {
            Ok(())
        }
    }

    /// Refuses flags that ask for a file which would not be written.
    fn check_idle_flags(&self) -> Result<()> {
        if self.preprocessed_file.is_some() && !self.preprocess_only {
            return Err("`-Fi` needs `-P`".into());
        } else if !self.preprocess_only && !self.dependencies_only {
            return Ok(());
        }
        // In a depfile, `-Fo` and `-Fh` name the target.
        let names_target = self.depfile_path().is_some();
        let idle = (self.common.flag_needing_compilation())
            .or(self.assembly_file.as_ref().map(|_| "-Fc"))
            .or(self.common.output.as_ref().filter(|_| !names_target).map(|_| "-Fo"))
            .or(self.header_file.as_ref().filter(|_| !names_target).map(|_| "-Fh"));
        idle.map_or(Ok(()), |flag| Err(cannot_act(flag, if self.preprocess_only { "-P" } else { "-M" })))
    }

    fn beside_input(&self, suffix: &str) -> String {
        Path::new(&self.inputs[0]).with_extension(suffix).to_string_lossy().into_owned()
    }

    fn depfile_path(&self) -> Option<String> {
        (self.depfile.clone())
            .or_else(|| self.dependencies_too.then(|| self.beside_input("d")))
            .or_else(|| self.dependencies_only.then(|| files::STANDARD_STREAM.into()))
    }

    fn write(&self, outcome: &Outcome, transcript: &mut Transcript) -> Result<()> {
        if let Some(path) = self.depfile_path() {
            let target = self.common.output.as_ref().or(self.header_file.as_ref()).unwrap_or(&self.inputs[0]);
            transcript.write(&path, depfile::rule(&depfile::escape(target), &outcome.cx.sources).as_bytes());
        }
        if let Some(module) = outcome.modules.first() {
            let entry_point = self.common.options.settings.entry_point.as_deref().unwrap_or("main");
            let variable = self.header_variable.clone().unwrap_or_else(|| format!("g_{entry_point}"));
            let outputs = [
                (&self.assembly_file, Format::Assembly),
                (&self.header_file, Format::ByteArray(variable)),
                (&self.common.output, Format::Binary),
            ];
            if outputs.iter().all(|(path, _)| path.is_none()) {
                transcript.write(files::STANDARD_STREAM, &Format::Assembly.encode(module)?);
            }
            for (path, format) in outputs {
                if let Some(path) = path {
                    transcript.write(path, &format.encode(module)?);
                }
            }
        } else if self.preprocess_only {
            let path = self.preprocessed_file.clone().unwrap_or_else(|| self.beside_input("i"));
            transcript.write(&path, outcome.units[0].text.as_bytes());
        }
        Ok(())
    }
}
