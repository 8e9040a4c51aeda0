//! glslc's command line.

use std::path::Path;

use super::arguments::{Arguments, Common, cannot_act, invalid};
use super::format::Format;
use super::render::{LineFormat, Presenter, Style};
use super::{Result, Transcript, batch, depfile, files, help, limits, outputs};
use crate::base::IndexMap;
use crate::diag::Severity;
use crate::driver::pipeline::{self, Outcome, Step};
use crate::driver::stack::Stack;
use crate::driver::{Source, Warnings};
use crate::target::{DebugInfo, Language, Optimization, ResourceClass, SpirvVersion, Stage, TargetEnv, Version};

/// A file, with the flags that apply from where they stand onward.
#[derive(Clone, Default)]
struct Input {
    path: String,
    stage: Option<Stage>,
    language: Option<Language>,
    entry_point: Option<String>,
}

#[derive(Default)]
struct Command {
    common: Common,
    inputs: Vec<Input>,
    next_input: Input,
    /// Text to print in place of compiling.
    answer: Option<String>,
    spirv: Option<SpirvVersion>,
    format: Format,
    /// `-c` or `-S`: each input has an output of its own.
    separately: bool,
    assembly: bool,
    preprocess_only: bool,
    /// `-fsyntax-only`: everything is checked, and nothing is written.
    check_only: bool,
    /// `-M`
    dependencies_only: bool,
    /// `-MD`
    dependencies_too: bool,
    depfile: Option<String>,
    dependency_target: Option<String>,
}

fn parse(mut arguments: Arguments) -> Result<Command> {
    let mut command = Command::default();
    while let Some(word) = arguments.next() {
        if word.starts_with('-') && word != files::STANDARD_STREAM {
            command.flag(&word, &mut arguments)?;
        } else {
            command.inputs.push(Input { path: word, ..command.next_input.clone() });
        }
    }
    Ok(command)
}

/// What the flags say about a compilation. Those that apply from where they stand count wherever they are.
pub fn parse_common(arguments: Arguments) -> Result<Common> {
    let mut command = parse(arguments)?;
    command.complete_options();
    let (options, input) = (&mut command.common.options, command.next_input);
    (options.stage, options.language, options.settings.entry_point) = (input.stage, input.language, input.entry_point);
    options.validate_for_target = true;
    Ok(command.common)
}

/// As [`parse_common`], and one of the words that ask for more than a module, if any does.
pub fn parse_for_module(flags: &[String]) -> Result<(Common, Option<String>)> {
    let command = parse(flags.into())?;
    let outputs = [
        ("-o", command.common.output.is_some()),
        ("-S", command.assembly),
        ("-E", command.preprocess_only),
        ("-M", command.dependencies_only),
        ("-MD", command.dependencies_too),
        ("-MF", command.depfile.is_some()),
        ("-MT", command.dependency_target.is_some()),
        ("-mfmt", command.format != Format::Binary),
        ("-fsyntax-only", command.check_only),
        ("--help`, `--version` or `--show-limits", command.answer.is_some()),
    ];
    let output = outputs.into_iter().find_map(|(flag, given)| given.then(|| flag.into()));
    Ok((parse_common(flags.into())?, command.inputs.into_iter().next().map(|input| input.path).or(output)))
}

pub fn main(arguments: Arguments) -> Result<u8> {
    let mut command = parse(arguments)?;
    if let Some(answer) = &command.answer {
        return Ok(Transcript::saying(answer).print());
    }
    command.combine_flags()?;
    command.check_batch()?;
    Ok(batch::run(command.inputs.len(), &command.common.flag_files, &|index, transcript| {
        command.compile(&command.inputs[index], transcript)
    }))
}

fn shifted_class(flag: &str) -> Option<ResourceClass> {
    Some(match flag.strip_prefix("-f")?.strip_suffix("-binding-base")? {
        "sampler" => ResourceClass::Sampler,
        "texture" => ResourceClass::Texture,
        "image" => ResourceClass::Image,
        "ubo" | "cbuffer" => ResourceClass::UniformBuffer,
        "ssbo" => ResourceClass::StorageBuffer,
        "uav" => ResourceClass::UnorderedAccess,
        _ => return None,
    })
}

impl Command {
    fn switch(&mut self, flag: &str) -> Option<&mut bool> {
        let settings = &mut self.common.options.settings;
        Some(match flag {
            "-c" => &mut self.separately,
            "-S" => &mut self.assembly,
            "-E" => &mut self.preprocess_only,
            "-fsyntax-only" => &mut self.check_only,
            "-M" | "-MM" => &mut self.dependencies_only,
            "-MD" | "-MMD" => &mut self.dependencies_too,
            "-fauto-bind-uniforms" => &mut settings.bindings.auto_bindings,
            "-fauto-map-locations" => &mut settings.bindings.auto_locations,
            "-fauto-combined-image-sampler" => &mut settings.hlsl.auto_sampled_textures,
            "-fhlsl-16bit-types" => &mut settings.hlsl.native_16bit_types,
            "-fhlsl-functionality1" | "-fhlsl_functionality1" => &mut settings.hlsl.reflect_decorations,
            "-fhlsl-iomap" => &mut settings.bindings.hlsl_iomap,
            "-fhlsl-offsets" => &mut settings.glsl.hlsl_offsets,
            "-finvert-y" => &mut settings.output.invert_y,
            "-fnan-clamp" => &mut settings.output.nan_clamp,
            "-fpreserve-bindings" => &mut settings.output.keep_resources,
            _ => return None,
        })
    }

    fn flag(&mut self, word: &str, arguments: &mut Arguments) -> Result<()> {
        if let Some(switch) = self.switch(word) {
            *switch = true;
            return Ok(());
        }
        let options = &mut self.common.options;
        match word {
            "-h" | "--help" => self.answer = Some(help::glslc()),
            "--version" => self.answer = Some(help::version()),
            "--show-limits" => self.answer = Some(limits::defaults()),
            "-g" => options.settings.output.debug = options.settings.output.debug.max(DebugInfo::Lines),
            "-gV" => options.settings.output.debug = DebugInfo::NonSemantic,
            "-gVS" => options.settings.output.debug = DebugInfo::NonSemanticWithSource,
            "-O" => options.settings.output.optimization = Optimization::Performance,
            "-Os" => options.settings.output.optimization = Optimization::Size,
            "-O0" => options.settings.output.optimization = Optimization::Default,
            "-w" => options.warnings = Warnings::Suppress,
            "-Werror" if options.warnings == Warnings::Suppress => {}
            "-Werror" => options.warnings = Warnings::AsErrors,
            "-flimit-file" => limits::apply_file(&arguments.value(word)?, &mut self.common)?,
            "-fresource-set-binding" => arguments.resource_sets(word, options)?,
            _ if let Some(class) = shifted_class(word) => arguments.shifts(word, class, options)?,
            _ if word.starts_with("-MF") => self.depfile = Some(arguments.attached(word, "-MF")?),
            _ if word.starts_with("-MT") => self.dependency_target = Some(arguments.attached(word, "-MT")?),
            _ if word.starts_with("-D") => self.common.define(&arguments.attached(word, "-D")?, ""),
            _ if word.starts_with("-U") => self.common.undefine(arguments.attached(word, "-U")?),
            _ if word.starts_with("-I") => self.common.include_folders.push(arguments.attached(word, "-I")?.into()),
            _ if word.starts_with("-o") => self.common.output = Some(arguments.attached(word, "-o")?),
            _ if word.starts_with("-x") => {
                self.next_input.language = Some(match arguments.attached(word, "-x")?.as_str() {
                    "glsl" => Language::Glsl,
                    "hlsl" => Language::Hlsl,
                    other => return Err(invalid("-x", other, "glsl or hlsl")),
                });
            }
            _ => self.flag_with_equals(word, arguments)?,
        }
        Ok(())
    }

    fn flag_with_equals(&mut self, word: &str, arguments: &mut Arguments) -> Result<()> {
        let options = &mut self.common.options;
        let (flag, value) = word.split_once('=').unwrap_or_default();
        let wrong = |wanted| invalid(flag, value, wanted);
        match flag {
            "--target-env" => {
                options.set_target_env(
                    TargetEnv::from_name(value).ok_or_else(|| wrong("vulkan1.0 to vulkan1.4, or opengl"))?,
                );
            }
            "--target-spv" => {
                let version = value.strip_prefix("spv").and_then(SpirvVersion::from_name);
                self.spirv = Some(version.ok_or_else(|| wrong("spv1.0 to spv1.6"))?);
            }
            "-std" => {
                let version = Version::from_name(value).ok_or_else(|| wrong("a version such as 450core or 310es"))?;
                options.settings.glsl.forced_version = Some(version);
            }
            "-fshader-stage" => {
                let stage = Stage::from_glslc_name(value).ok_or_else(|| wrong("a stage such as vertex or frag"))?;
                self.next_input.stage = Some(stage);
            }
            "-fentry-point" => self.next_input.entry_point = Some(value.into()),
            "-flimit" => limits::apply(value, options)?,
            "-mfmt" => {
                self.format = match value {
                    "bin" => Format::Binary,
                    "num" => Format::Numbers,
                    "c" => Format::Initializer,
                    _ => return Err(wrong("bin, num or c")),
                };
            }
            _ => self.common.own_flag(word, arguments)?,
        }
        Ok(())
    }

    /// What is wrong with the flags taken together.
    fn conflict(&self) -> Option<&'static str> {
        let names = [&self.common.output, &self.depfile, &self.dependency_target];
        let describes_dependencies = self.depfile.is_some() || self.dependency_target.is_some();
        let asks_for_output = self.common.output.is_some()
            || self.format != Format::Binary
            || self.assembly
            || self.preprocess_only
            || self.dependencies_too;
        Some(match self.inputs.len() {
            0 => "no input file is given (see --help)",
            _ if self.check_only && asks_for_output => {
                "`-fsyntax-only` writes nothing, so it cannot be used with `-o`, `-S`, `-E`, `-M`, `-MD` or `-mfmt`"
            }
            2.. if !self.separately => "several files need `-c`, which compiles each to a module of its own",
            2.. if names.iter().any(|name| name.is_some()) => "`-o`, `-MF` and `-MT` need one input",
            2.. if self.common.reflection.flag().is_some() => {
                "`--reflect-json` and the files of structures need one input"
            }
            _ if self.format != Format::Binary && (self.assembly || self.preprocess_only) => {
                "`-mfmt` cannot be used with `-S` or `-E`"
            }
            _ if self.dependencies_only && self.dependencies_too => "`-M` and `-MD` cannot be used together",
            _ if describes_dependencies && !self.dependencies_only && !self.dependencies_too => {
                "`-MF` and `-MT` need `-M` or `-MD`"
            }
            _ => return None,
        })
    }

    fn combine_flags(&mut self) -> Result<()> {
        self.preprocess_only |= self.dependencies_only;
        self.separately |= self.assembly || self.preprocess_only || self.check_only;
        if let Some(conflict) = self.conflict() {
            return Err(conflict.into());
        }
        if let Some(flag) = self.common.flag_needing_compilation().filter(|_| self.preprocess_only) {
            return Err(cannot_act(flag, if self.dependencies_only { "-M" } else { "-E" }));
        }
        if self.assembly {
            self.format = Format::Assembly;
        }
        // Flags after the last file are taken to mean the files that had none before them.
        for input in &mut self.inputs {
            input.stage = input.stage.or(self.next_input.stage.filter(|_| Source::classify(&input.path).0.is_none()));
            input.language = input.language.or(self.next_input.language);
            input.entry_point = input.entry_point.take().or_else(|| self.next_input.entry_point.clone());
        }
        self.common.enable_includes();
        self.complete_options();
        Ok(())
    }

    /// Applies glslc's defaults, and the flags whose order does not matter.
    fn complete_options(&mut self) {
        let settings = &mut self.common.options.settings;
        settings.spirv = self.spirv.unwrap_or(settings.spirv);
        settings.glsl.implicit_includes = true;
        settings.glsl.default_version = Some(Version::from_number(110));
        if settings.output.optimization != Optimization::Default && settings.output.debug == DebugInfo::Names {
            settings.output.debug = DebugInfo::Stripped;
        }
    }

    /// Several inputs are compiled at once, so their outputs are compared before any is written.
    fn check_batch(&self) -> Result<()> {
        if self.inputs.len() == 1 || self.preprocess_only || self.check_only {
            return Ok(());
        }
        let mut makers = IndexMap::default();
        for input in &self.inputs {
            let output = self.default_output(input);
            if let Some(other) = makers.insert(output.clone(), input.path.as_str()) {
                return Err(format!(
                    "`{other}` and `{}` would both write `{output}`: compile each with its own `-o`",
                    input.path
                ));
            }
        }
        let depfiles: Vec<_> =
            makers.keys().filter(|_| self.dependencies_too).map(|output| format!("{output}.d")).collect();
        outputs::check_distinct(makers.keys().chain(&depfiles).map(String::as_str), makers.values().copied())
    }

    /// Where the module goes when `-o` does not say: always into the current folder.
    fn default_output(&self, input: &Input) -> String {
        if !self.separately || input.path == files::STANDARD_STREAM {
            return if self.assembly { "a.spvasm" } else { "a.spv" }.into();
        }
        let path = Path::new(&input.path);
        let has_stage_suffix = path.extension().and_then(|suffix| Stage::from_suffix(suffix.to_str()?)).is_some();
        let stem = if has_stage_suffix { path.file_name() } else { path.file_stem() }.unwrap_or_default();
        format!("{}.{}", stem.display(), if self.assembly { "spvasm" } else { "spv" })
    }

    fn compile(&self, input: &Input, transcript: &mut Transcript) -> Result<Outcome> {
        let source = Source { stage: input.stage, language: input.language, ..files::read_source(&input.path)? };
        let mut options = self.common.options.clone();
        if source.language.unwrap_or(Source::classify(&input.path).1) == Language::Hlsl {
            options.settings.entry_point.clone_from(&input.entry_point);
        }
        let request = self.common.request(if self.preprocess_only { Step::Preprocess } else { Step::Generate });
        let outcome = pipeline::run(vec![source], &options, &request, Stack::Usual);
        if report(&outcome, self.common.style, LineFormat::Glslc, transcript) {
            self.write(input, &outcome, transcript)?;
        }
        Ok(outcome)
    }

    fn write(&self, input: &Input, outcome: &Outcome, transcript: &mut Transcript) -> Result<()> {
        self.common.finish(outcome, transcript)?;
        if self.check_only {
            return Ok(());
        }
        let given = self.common.output.as_deref();
        let output = given.filter(|_| !self.dependencies_only).map_or_else(|| self.default_output(input), String::from);
        let target = self.dependency_target.clone().unwrap_or_else(|| depfile::escape(&output));
        let rule = || depfile::rule(&target, &outcome.cx.sources);
        if self.dependencies_only {
            transcript.write(self.depfile.as_deref().or(given).unwrap_or(files::STANDARD_STREAM), rule().as_bytes());
            return Ok(());
        }
        if self.dependencies_too {
            transcript.write(&self.depfile.clone().unwrap_or(format!("{output}.d")), rule().as_bytes());
        }
        match outcome.modules.first() {
            Some(module) => transcript.write(&output, &self.format.encode(module)?),
            None => transcript.write(given.unwrap_or(files::STANDARD_STREAM), outcome.units[0].text.as_bytes()),
        }
        Ok(())
    }
}

/// Puts diagnostics on stderr as a C compiler does, and says whether the compilation succeeded.
pub fn report(outcome: &Outcome, style: Option<Style>, format: LineFormat, transcript: &mut Transcript) -> bool {
    if outcome.diagnostics().next().is_some() {
        let presenter = Presenter::new(style, &std::io::stderr());
        transcript.stderr += &presenter.show(outcome.diagnostics(), &outcome.cx, format);
        let counts = [Severity::Warning, Severity::Error].into_iter().filter_map(|severity| {
            let count = outcome.diagnostics().filter(|record| record.severity == severity).count();
            (count > 0).then(|| format!("{count} {}{}", severity.name(), if count == 1 { "" } else { "s" }))
        });
        if presenter.style != Style::Json {
            transcript.stderr += &format!("{} generated.\n", counts.collect::<Vec<_>>().join(" and "));
        }
    }
    transcript.status = u8::from(outcome.failed_in.is_some());
    outcome.failed_in.is_none()
}
