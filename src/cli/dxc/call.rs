//! DXC's flags as `IDxcCompiler3::Compile` takes them: the text comes with the call, and no file is written.

use std::path::PathBuf;

use super::flags::{Command, parse};
use crate::cli::arguments::{Arguments, Common};
use crate::cli::render::{self, LineFormat};
use crate::cli::{Result, depfile};
use crate::driver::{Diagnostic, Options};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DxcOutput {
    Module,
    /// `-P`
    Preprocessed,
    /// `-M`
    Dependencies,
}

pub struct DxcCall {
    pub options: Options,
    pub source_name: String,
    pub include_folders: Vec<PathBuf>,
    pub output: DxcOutput,
    /// Where the caller means to put the output, by `-Fo` or `-Fi`.
    pub output_name: Option<String>,
    /// Likewise for the messages, by `-Fe`.
    pub messages_name: Option<String>,
    /// `-H`
    pub lists_includes: bool,
    line_format: LineFormat,
}

impl Command {
    fn flag_needing_a_program(&self) -> Option<&'static str> {
        let flags = [
            ("-Fc", self.assembly_file.is_some()),
            ("-Fh", self.header_file.is_some()),
            ("-Vn", self.header_variable.is_some()),
            ("-MD", self.dependencies_too),
            ("-MF", self.depfile.is_some()),
            ("-help` or `--version", self.answer.is_some()),
            ("--diagnostics", self.common.style.is_some()),
            ("@FILE", self.inputs.iter().any(|word| word.starts_with('@'))),
        ];
        flags.into_iter().find_map(|(flag, given)| given.then_some(flag)).or(self.common.flag_needing_compilation())
    }
}

/// What the flags say about a compilation, and one of the words that ask for more than a module, if any does.
pub fn parse_for_module(flags: &[String]) -> Result<(Common, Option<String>)> {
    let mut command = parse(flags.into())?;
    command.common.include_folders.push("".into());
    let is_output = |flag: &&str| ["-Fo", "-Fi", "-Fe"].iter().any(|start| flag.starts_with(start));
    let mut given = command.given.iter().map(String::as_str);
    let output = given.find(|flag| is_output(flag) || matches!(*flag, "-P" | "-M" | "-H" | "-Vi"));
    let idle = command.inputs.first().map(String::as_str).or(output).or(command.flag_needing_a_program());
    let idle = idle.map(String::from);
    Ok((command.common, idle))
}

impl DxcCall {
    pub fn parse(words: &[String]) -> Result<Self> {
        let command = parse(Arguments::from(words))?;
        if let Some(flag) = command.flag_needing_a_program() {
            return Err(format!("`{flag}` is only for the command line, not for the library"));
        }
        let output = if command.dependencies_only {
            DxcOutput::Dependencies
        } else if command.preprocess_only {
            DxcOutput::Preprocessed
        } else {
            command.check_target()?;
            command.check_idle_flags()?;
            DxcOutput::Module
        };
        let Command { common, inputs, preprocessed_file, message_file, lists_includes, line_format, .. } = command;
        Ok(Self {
            options: common.options,
            source_name: inputs.into_iter().rfind(|name| !name.is_empty()).unwrap_or_else(|| "hlsl.hlsl".into()),
            include_folders: common.include_folders,
            output,
            output_name: preprocessed_file.filter(|_| output == DxcOutput::Preprocessed).or(common.output),
            messages_name: message_file,
            lists_includes,
            line_format,
        })
    }

    /// One line for each diagnostic, as the command line prints them.
    pub fn messages(&self, diagnostics: &[Diagnostic]) -> String {
        let mut text = String::new();
        for diagnostic in diagnostics {
            render::short(diagnostic, self.line_format, &mut text);
            text.push('\n');
        }
        text
    }

    /// The rule that `-M` asks for.
    pub fn dependencies(&self, included_files: &[String]) -> String {
        let target = depfile::escape(self.output_name.as_ref().unwrap_or(&self.source_name));
        depfile::rule_for_names(&target, std::iter::once(&self.source_name).chain(included_files))
    }
}
