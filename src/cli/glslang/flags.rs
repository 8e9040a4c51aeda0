//! Reads glslang's flags.

use crate::cli::arguments::{Arguments, Common, invalid, number};
use crate::cli::format::Format;
use crate::cli::{Result, files};
use crate::compat::reflection;
use crate::driver::Warnings;
use crate::driver::pipeline::Request;
use crate::target::{
    BlockBacking, BlockPlacement, Client, DebugInfo, Language, Optimization, ResourceClass, SpirvVersion, Stage,
    TargetEnv, Version,
};

/// A request for information, which needs no input.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Query {
    Help,
    Version,
    BareVersion,
    Limits,
}

#[derive(Default)]
pub struct Command {
    pub common: Common,
    pub inputs: Vec<String>,
    pub limit_files: Vec<String>,
    pub query: Option<Query>,
    pub request: Request,
    pub format: Format,
    pub depfile: Option<String>,
    pub preprocess_only: bool,
    pub link: bool,
    pub reflection_text: bool,
    pub reflection_options: reflection::Options,
    /// `-H`
    pub readable: bool,
    /// `--spirv-dis`
    pub disassembly: bool,
    pub quiet: bool,
    pub silent: bool,
    pub columns: bool,
    pub absolute_paths: bool,
    target: Target,
}

/// These flags may come in any order, so they are combined at the end.
#[derive(Default)]
struct Target {
    vulkan: bool,
    opengl: bool,
    environment: Option<TargetEnv>,
    spirv: Option<SpirvVersion>,
}

pub fn parse(mut arguments: Arguments) -> Result<Command> {
    let mut command = Command::default();
    // glslang numbers each stage alone.
    command.common.options.settings.bindings.per_program = false;
    while let Some(word) = arguments.next() {
        if let Some(name) = word.strip_prefix("--") {
            let name = name.to_ascii_lowercase();
            if let Some(switch) = command.switch(&name) {
                *switch = true;
            } else if let Some(class) = shifted_class(&name) {
                arguments.shifts(&word, class, &mut command.common.options)?;
            } else {
                command.long_flag(&name, &word, &mut arguments)?;
            }
        } else if word.starts_with('-') {
            command.short_flag(&word, &mut arguments)?;
        } else if word.rsplit_once('.').is_some_and(|(_, suffix)| suffix.eq_ignore_ascii_case("conf")) {
            command.limit_files.push(word);
        } else {
            command.inputs.push(word);
        }
    }
    command.combine_target_flags()?;
    Ok(command)
}

fn shifted_class(name: &str) -> Option<ResourceClass> {
    let kind =
        name.strip_prefix("shift-").and_then(|rest| rest.strip_suffix("-binding").or(rest.strip_suffix("-bindings")));
    Some(match (kind, name) {
        (Some("sampler"), _) | (_, "ssb") => ResourceClass::Sampler,
        (Some("texture"), _) | (_, "stb") => ResourceClass::Texture,
        (Some("combined-sampler"), _) | (_, "scsb") => ResourceClass::CombinedSampler,
        (Some("image"), _) | (_, "sib") => ResourceClass::Image,
        (Some("ubo" | "cbuffer"), _) | (_, "sub" | "scb") => ResourceClass::UniformBuffer,
        (Some("ssbo"), _) | (_, "sbb") => ResourceClass::StorageBuffer,
        (Some("uav"), _) | (_, "suavb") => ResourceClass::UnorderedAccess,
        (Some("as"), _) | (_, "sab") => ResourceClass::AccelerationStructure,
        _ => return None,
    })
}

fn reflection_option(name: &str) -> Option<reflection::Options> {
    reflection::Options::from_name(&name.strip_prefix("reflect-")?.replace('-', "_").to_ascii_uppercase())
}

impl Command {
    /// The setting that a long flag without a value turns on.
    fn switch(&mut self, name: &str) -> Option<&mut bool> {
        let settings = &mut self.common.options.settings;
        Some(match name {
            "absolute-path" => &mut self.absolute_paths,
            "auto-map-binding" | "auto-map-bindings" | "amb" => &mut settings.bindings.auto_bindings,
            "auto-map-locations" | "aml" => &mut settings.bindings.auto_locations,
            "auto-sampled-textures" => &mut settings.hlsl.auto_sampled_textures,
            "bindings-per-resource-type" => &mut settings.bindings.per_class,
            "discard-is-terminate" => &mut settings.output.discard_is_terminate,
            "dump-builtin-symbols" => &mut self.request.builtin_symbols,
            "error-column" => &mut self.columns,
            "flatten-uniform-array" | "flatten-uniform-arrays" | "fua" => &mut settings.hlsl.flatten_uniform_arrays,
            "hlsl-dx-position-w" => &mut settings.hlsl.dx_position_w,
            "hlsl-dx9-compatible" => &mut settings.hlsl.dx9_compatible,
            "hlsl-enable-16bit-types" => &mut settings.hlsl.native_16bit_types,
            "hlsl-iomap" | "hlsl-iomapper" | "hlsl-iomapping" => &mut settings.bindings.hlsl_iomap,
            "hlsl-offsets" => &mut settings.glsl.hlsl_offsets,
            "invert-y" | "iy" => &mut settings.output.invert_y,
            "keep-uncalled" | "ku" => &mut settings.keep_uncalled,
            "lto" => &mut settings.prune_io,
            "nan-clamp" => &mut settings.output.nan_clamp,
            "no-link" => &mut settings.no_link,
            "no-storage-format" | "nsf" => &mut settings.output.no_storage_format,
            "quiet" => &mut self.quiet,
            "relax-set-binding-limits" => &mut settings.glsl.relaxed_binding_limits,
            "relaxed-errors" => &mut settings.glsl.relaxed_errors,
            "spirv-dis" => &mut self.disassembly,
            "validate-io" => &mut settings.validate_io,
            _ => return None,
        })
    }

    fn long_flag(&mut self, name: &str, flag: &str, arguments: &mut Arguments) -> Result<()> {
        let settings = &mut self.common.options.settings;
        match name {
            "client" => match arguments.value(flag)?.as_str() {
                "vulkan100" => self.target.vulkan = true,
                "opengl100" => self.target.opengl = true,
                other => return Err(invalid(flag, other, "vulkan100 or opengl100")),
            },
            "define-macro" | "d" => self.common.define(&arguments.value(flag)?, ""),
            "undef-macro" | "u" => self.common.undefine(arguments.value(flag)?),
            "preamble-text" | "p" => settings.preamble += &(arguments.value(flag)? + "\n"),
            "depfile" => self.depfile = Some(arguments.value(flag)?),
            // Messages are always in their most readable form.
            "enhanced-msgs" => {}
            "entry-point" => settings.entry_point = Some(arguments.value(flag)?),
            "source-entrypoint" | "sep" => settings.source_entry_point = Some(arguments.value(flag)?),
            "glsl-version" => {
                let text = arguments.value(flag)?;
                let version =
                    Version::from_name(&text).ok_or_else(|| invalid(flag, &text, "a version such as 450 or 310es"));
                settings.glsl.forced_version = Some(version?);
            }
            "help" => self.query = Some(Query::Help),
            "version" => self.query = Some(Query::Version),
            "resource-set-binding" | "resource-set-bindings" | "rsb" => {
                arguments.resource_sets(flag, &mut self.common.options)?
            }
            "set-atomic-counter-block" | "sacb" => {
                let (name, set) = (arguments.value(flag)?, arguments.number(flag)?);
                settings.glsl.atomic_counter_block = Some(BlockPlacement { name, set, binding: None });
            }
            "set-default-uniform-block" | "sdub" => {
                let (name, set, binding) = (arguments.value(flag)?, arguments.number(flag)?, arguments.number(flag)?);
                settings.glsl.default_uniform_block = Some(BlockPlacement { name, set, binding: Some(binding) });
            }
            "set-block-backing" | "set-block-storage" | "sbs" => {
                let block = arguments.value(flag)?;
                let backing = match arguments.value(flag)?.as_str() {
                    "uniform" => BlockBacking::Uniform,
                    "buffer" => BlockBacking::Buffer,
                    "push_constant" => BlockBacking::PushConstant,
                    other => return Err(invalid(flag, other, "uniform, buffer or push_constant")),
                };
                settings.glsl.block_backings.push((block, backing));
            }
            "stdin" => self.inputs.push(files::STANDARD_STREAM.into()),
            "suppress-warnings" => self.common.options.warnings = Warnings::Suppress,
            "target-env" => self.target_env(&arguments.value(flag)?)?,
            "uniform-base" => settings.bindings.uniform_location_base = arguments.number(flag)?,
            "variable-name" | "vn" => self.format = Format::WordArray(arguments.value(flag)?),
            _ if let Some(option) = reflection_option(name) => self.reflection_options |= option,
            _ => self.common.own_flag(flag, arguments)?,
        }
        Ok(())
    }

    fn short_flag(&mut self, word: &str, arguments: &mut Arguments) -> Result<()> {
        let options = &mut self.common.options;
        let settings = &mut options.settings;
        match word {
            "-C" => settings.cascading_errors = true,
            "-D" => options.language = Some(Language::Hlsl),
            "-E" => self.preprocess_only = true,
            "-H" => self.readable = true,
            "-O" => settings.output.optimization = Optimization::Performance,
            "-Os" => settings.output.optimization = Optimization::Size,
            "-Od" => settings.output.optimization = Optimization::None,
            "-R" => settings.glsl.relaxed_vulkan = true,
            "-S" => {
                let name = arguments.value(word)?;
                let stage =
                    Stage::from_suffix(&name).ok_or_else(|| invalid(word, &name, "a stage such as vert or frag"));
                options.stage = Some(stage?);
            }
            "-c" => self.query = Some(Query::Limits),
            "-d" => settings.glsl.default_version = Some(Version::from_number(110)),
            "-dumpversion" | "-dumpfullversion" => self.query = Some(Query::BareVersion),
            "-e" => settings.entry_point = Some(arguments.value(word)?),
            "-fhlsl_functionality1" => settings.hlsl.reflect_decorations = true,
            "-g" => settings.output.debug = settings.output.debug.max(DebugInfo::Lines),
            "-g0" => settings.output.debug = DebugInfo::Stripped,
            "-gV" => settings.output.debug = DebugInfo::NonSemantic,
            "-gVS" => settings.output.debug = DebugInfo::NonSemanticWithSource,
            "-h" => self.query = Some(Query::Help),
            "-i" => self.request.trees = true,
            "-l" => self.link = true,
            "-o" => self.common.output = Some(arguments.value(word)?),
            "-q" => self.reflection_text = true,
            "-r" => settings.glsl.relaxed_errors = true,
            "-s" => self.silent = true,
            // Several files always use all cores.
            "-t" => {}
            "-v" => self.query = Some(Query::Version),
            "-w" => options.warnings = Warnings::Suppress,
            "-x" if self.format == Format::Binary => self.format = Format::Numbers,
            "-x" => {}
            "-m" => return Err("`-m` tests glslang itself for memory leaks, and is not supported".into()),
            _ => self.flag_with_attached_value(word, arguments)?,
        }
        Ok(())
    }

    fn flag_with_attached_value(&mut self, word: &str, arguments: &mut Arguments) -> Result<()> {
        let settings = &mut self.common.options.settings;
        let (flag, rest) = word.split_at_checked(2).unwrap_or((word, ""));
        match flag {
            "-D" => self.common.define(rest, ""),
            "-U" => self.common.undefine(arguments.attached(word, flag)?),
            "-I" => self.common.include_folders.push(arguments.attached(word, flag)?.into()),
            "-P" => settings.preamble += &(arguments.attached(word, flag)? + "\n"),
            "-V" | "-G" if rest.bytes().all(|byte| byte.is_ascii_digit()) => {
                *(if flag == "-V" { &mut self.target.vulkan } else { &mut self.target.opengl }) = true;
                if !rest.is_empty() {
                    settings.glsl.client_semantics = Some(number(rest, flag)?);
                }
            }
            "-u" => {
                let (name, location) = rest.rsplit_once(':').ok_or_else(|| invalid(flag, rest, "NAME:LOCATION"))?;
                settings.bindings.uniform_locations.push((name.into(), number(location, flag)?));
            }
            _ => self.common.own_flag(word, arguments)?,
        }
        Ok(())
    }

    fn target_env(&mut self, name: &str) -> Result<()> {
        if let Some(version) = name.strip_prefix("spirv").and_then(SpirvVersion::from_name) {
            self.target.spirv = Some(version);
            return Ok(());
        }
        let wanted = "vulkan1.0 to vulkan1.4, opengl, or spirv1.0 to spirv1.6";
        let environment = TargetEnv::from_name(name).ok_or_else(|| invalid("--target-env", name, wanted))?;
        *(if environment == TargetEnv::OpenGl4_5 { &mut self.target.opengl } else { &mut self.target.vulkan }) = true;
        self.target.environment = Some(environment);
        Ok(())
    }

    fn combine_target_flags(&mut self) -> Result<()> {
        let (Target { vulkan, opengl, environment, spirv }, options) = (&self.target, &mut self.common.options);
        match environment {
            _ if *vulkan && *opengl => return Err("the flags ask for both Vulkan and OpenGL".into()),
            Some(environment) => options.set_target_env(*environment),
            None if *opengl => options.set_target_env(TargetEnv::OpenGl4_5),
            None => options,
        };
        if !(*vulkan || *opengl || self.readable || spirv.is_some()) {
            options.settings.client = Client::None;
        }
        options.settings.spirv = spirv.unwrap_or(options.settings.spirv);
        Ok(())
    }
}
