//! glslang's command line, with its exit statuses and its choice of streams.

mod flags;

use std::io::{self, IsTerminal};

pub use flags::parse;

use self::flags::{Command, Query};
use super::arguments::cannot_act;
use super::format::Format;
use super::render::{LineFormat, Presenter, Style};
use super::{Arguments, Result, Transcript, batch, depfile, files, help, limits};
use crate::compat::{self, messages};
use crate::diag::{Diagnostic, Severity};
use crate::driver::pipeline::{self, Outcome, Request, Step};
use crate::driver::stack::Stack;
use crate::driver::{Module, Source};
use crate::target::Language;

const COMPILE_FAILED: u8 = 2;
const LINK_FAILED: u8 = 3;
/// The release whose flags and habits these are. Builds such as Mesa's check it.
const GLSLANG_VERSION: &str = "11:16.6.0";

pub fn main(arguments: Arguments, as_glslang: bool) -> Result<u8> {
    let mut command = parse(arguments)?;
    let answer = match command.query {
        Some(Query::Help) => Some(help::glslang()),
        Some(Query::Version) if as_glslang => Some(format!("Glslang Version: {GLSLANG_VERSION}\n{}", help::version())),
        Some(Query::Version) => Some(help::version()),
        Some(Query::BareVersion) => Some(format!("{GLSLANG_VERSION}\n")),
        Some(Query::Limits) => Some(limits::defaults()),
        None => None,
    };
    if let Some(answer) = answer {
        let status = Transcript::saying(&answer).print();
        if command.inputs.is_empty() || command.query == Some(Query::Help) {
            return Ok(status);
        }
    }
    let request = command.checked_request()?;
    for path in &command.limit_files {
        limits::apply_file(path, &mut command.common)?;
    }
    command.common.enable_includes();
    let groups: Vec<&[String]> =
        if request.last_step >= Step::Link { vec![&command.inputs] } else { command.inputs.chunks(1).collect() };
    Ok(batch::run(groups.len(), &command.common.flag_files, &|index, transcript| {
        command.compile(groups[index], &request, transcript)
    }))
}

impl Command {
    fn checked_request(&self) -> Result<Request> {
        let settings = &self.common.options.settings;
        let last_step = match () {
            () if self.preprocess_only => Step::Preprocess,
            () if settings.client.is_spirv() => Step::Generate,
            () if self.link || self.common.reflection.flag().is_some() => Step::Link,
            () => Step::Check,
        };
        let idle = (self.common.flag_needing_compilation())
            .or(self.readable.then_some("-H"))
            .or(self.request.trees.then_some("-i"))
            .or(self.request.builtin_symbols.then_some("--dump-builtin-symbols"));
        if let Some(flag) = idle.filter(|_| self.preprocess_only) {
            return Err(cannot_act(flag, "-E"));
        }
        let writes_module = self.common.output.is_some() || self.format != Format::Binary || self.depfile.is_some();
        let fault = if self.inputs.is_empty() {
            "no input file is given (see --help)"
        } else if self.preprocess_only && self.link {
            "`-E` cannot be used with `-l`"
        } else if last_step < Step::Link && self.reflection_text {
            "`-q` needs `-l`"
        } else if !self.reflection_text && !self.reflection_options.is_empty() {
            "the `--reflect-*` flags of the text listing need `-q`"
        } else if last_step < Step::Link && (settings.prune_io || settings.validate_io) {
            "`--lto` and `--validate-io` need `-l`"
        } else if last_step != Step::Generate && (writes_module || self.disassembly || self.common.validate) {
            "the flags that write, print or validate a module need `-V`, `-G` or `--target-env`, and no `-E`"
        } else if settings.glsl.relaxed_vulkan && !settings.client.is_vulkan() {
            "`-R` needs `-V`"
        } else if settings.bindings.split_samplers.is_some() && !settings.client.is_vulkan() {
            "`--split-samplers` needs `-V`"
        } else {
            let reflection = self.common.reflection.flag().is_some();
            let reflection_text = self.reflection_text.then_some(self.reflection_options);
            return Ok(Request { last_step, reflection, reflection_text, ..self.request.clone() });
        };
        Err(fault.into())
    }

    fn read(&self, path: &str) -> Result<Source> {
        let mut source = files::read_source(path)?;
        let (stage, language) = Source::classify(path);
        source.stage = self.common.options.stage.or(stage);
        if source.stage.is_none() && !self.preprocess_only {
            return Err(format!(
                "nothing says which stage `{}` is for: use -S, or a suffix such as `.frag`",
                source.name
            ));
        }
        let options = &self.common.options;
        if options.settings.hlsl.flatten_uniform_arrays && options.language.unwrap_or(language) != Language::Hlsl {
            return Err("`--flatten-uniform-arrays` is only for HLSL".into());
        }
        if self.absolute_paths && path != files::STANDARD_STREAM {
            let absolute = std::path::absolute(path).map_err(|error| format!("cannot locate `{path}`: {error}"))?;
            source.name = absolute.to_string_lossy().into();
        }
        Ok(source)
    }

    fn compile(&self, paths: &[String], request: &Request, transcript: &mut Transcript) -> Result<Outcome> {
        let sources = paths.iter().map(|path| self.read(path)).collect::<Result<_>>()?;
        let outcome = pipeline::run(sources, &self.common.options, request, Stack::Usual);
        self.report(&outcome, request.last_step, transcript);
        transcript.say(&outcome.reflection_text);
        match outcome.failed_in {
            Some(step) => {
                transcript.status = if step == Step::Link { LINK_FAILED } else { COMPILE_FAILED };
                if request.last_step == Step::Generate && self.is_chatty() {
                    transcript.say("No SPIR-V was written.\n");
                }
            }
            None if request.last_step == Step::Preprocess => transcript.say(&outcome.units[0].text),
            None => self.write(&outcome, transcript)?,
        }
        Ok(outcome)
    }

    /// Whether to say more than was asked for.
    fn is_chatty(&self) -> bool {
        !self.quiet && !self.silent && matches!(self.common.style, None | Some(Style::Short))
    }

    /// Messages and trees go to stdout when glslang only validates, and otherwise to stderr.
    fn report(&self, outcome: &Outcome, last_step: Step, transcript: &mut Transcript) {
        let to_stdout = last_step == Step::Check;
        let mut text = String::new();
        for unit in &outcome.units {
            let tree = if last_step == Step::Preprocess { "" } else { &unit.text };
            let messages = self.messages(&unit.diagnostics, outcome, to_stdout, true);
            if self.is_chatty() && (last_step >= Step::Link || to_stdout && messages.len() + tree.len() > 0) {
                text.extend([&unit.name, "\n"]);
            }
            text.extend([&messages, tree]);
        }
        text +=
            &self.messages(&outcome.program_diagnostics, outcome, to_stdout, outcome.failed_in == Some(Step::Generate));
        text += &outcome.linked_trees;
        if to_stdout { transcript.say(&text) } else { transcript.stderr += &text }
    }

    fn messages(&self, records: &[Diagnostic], outcome: &Outcome, to_stdout: bool, counted: bool) -> String {
        let mut text = String::new();
        if records.is_empty() || self.silent {
            return text;
        }
        let stream: &dyn IsTerminal = if to_stdout { &io::stdout() } else { &io::stderr() };
        let presenter = Presenter::new(self.common.style, stream);
        if presenter.style != Style::Short {
            return presenter.show(records.iter(), &outcome.cx, LineFormat::Glslc);
        }
        let style = messages::Style { file_names: !to_stdout || self.absolute_paths, columns: self.columns };
        records.iter().for_each(|record| messages::line(record, &outcome.cx.sources, style, &mut text));
        let errors = records.iter().filter(|record| record.severity == Severity::Error).count();
        if counted && errors > 0 {
            messages::count(errors, &mut text);
        }
        text
    }

    fn write(&self, outcome: &Outcome, transcript: &mut Transcript) -> Result<()> {
        self.common.finish(outcome, transcript)?;
        let path_of =
            |module: &Module| self.common.output.clone().unwrap_or_else(|| format!("{}.spv", module.stage().suffix()));
        // With `-l`, `-o` takes the last stage of the linked program, as in glslang. Without, a clash is refused.
        let skipped =
            if self.link && self.common.output.is_some() { outcome.modules.len().saturating_sub(1) } else { 0 };
        if skipped > 0 && self.is_chatty() {
            transcript.stderr += "WARNING: -o names one file for several stages, so it holds only the last\n";
        }
        let written = &outcome.modules[skipped..];
        if let Some(path) = &self.depfile {
            let rule = |module| depfile::rule(&depfile::escape(&path_of(module)), &outcome.cx.sources);
            transcript.write(path, written.iter().map(rule).collect::<String>().as_bytes());
        }
        for module in written {
            transcript.write(&path_of(module), &self.format.encode(module)?);
        }
        for module in &outcome.modules {
            if self.readable {
                transcript.say(&compat::listing::text(module.words())?);
            }
            if self.disassembly {
                transcript.stdout.extend_from_slice(&Format::Assembly.encode(module)?);
            }
        }
        Ok(())
    }
}
