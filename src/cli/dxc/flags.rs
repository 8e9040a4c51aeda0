//! Reads DXC's flags.

use crate::cli::arguments::{Arguments, Common, invalid, number, register};
use crate::cli::render::LineFormat;
use crate::cli::{Result, files, help};
use crate::driver::Warnings;
use crate::target::{
    DebugInfo, Denormals, HlslFlavor, HlslLayout, Language, Optimization, RegisterBinding, ResourceClass, SpirvVersion,
    Stage, TargetEnv, WarningAction,
};

/// These ask for what is always so, allow what need not be done, or concern only DXIL and banners.
const WITHOUT_EFFECT: &str = "-nologo -Vd -Ges -Qembed_debug -Qstrip_priv -Qstrip_rootsignature -Qunused-arguments \
    -Zss -Zsb -all-resources-bound -all_resources_bound -res-may-alias -res_may_alias -enable-payload-qualifiers \
    -disable-payload-qualifiers -enable-lifetime-markers -disable-lifetime-markers -ffinite-math-only \
    -Gfa -Gfp -Zs -pack-optimized -pack_optimized -pack-prefix-stable -pack_prefix_stable \
    -flegacy-resource-reservation -fnew-inlining-behavior -fdiagnostics-show-option -fno-diagnostics-show-option \
    -fno-finite-math-only -fspv-reduce-load-size -fspv-fix-func-call-arguments";

#[derive(Default)]
pub struct Command {
    pub common: Common,
    pub inputs: Vec<String>,
    /// Text to print in place of compiling.
    pub answer: Option<String>,
    pub spirv: bool,
    strip_debug: bool,
    /// The entry point's name in the module, where it is not the function's.
    module_entry_point: Option<String>,
    pub assembly_file: Option<String>,
    pub header_file: Option<String>,
    pub header_variable: Option<String>,
    pub preprocess_only: bool,
    pub preprocessed_file: Option<String>,
    /// `-M`
    pub dependencies_only: bool,
    /// `-MD`
    pub dependencies_too: bool,
    pub depfile: Option<String>,
    /// `-Fe`
    pub message_file: Option<String>,
    pub line_format: LineFormat,
    /// `-H`
    pub lists_includes: bool,
    /// Every flag as it was written, without the values that follow it.
    pub given: Vec<String>,
}

/// Replaces each `@FILE` with the words in that file. Double quotes keep spaces in a word, and `#` begins a comment line.
/// Also returns the files.
pub fn with_response_files(mut arguments: Arguments) -> Result<(Arguments, Vec<String>)> {
    let (mut words, mut paths) = (Vec::new(), Vec::new());
    while let Some(word) = arguments.next() {
        let Some(path) = word.strip_prefix('@') else {
            words.push(word);
            continue;
        };
        paths.push(path.to_owned());
        for line in files::read_text(path)?.lines().filter(|line| !line.trim_start().starts_with('#')) {
            let mut is_quoted = false;
            let parts = line.split(|letter: char| {
                is_quoted ^= letter == '"';
                letter.is_whitespace() && !is_quoted
            });
            words.extend(parts.filter(|part| !part.is_empty()).map(|part| part.replace('"', "")));
        }
    }
    Ok((Arguments::new(words), paths))
}

pub fn parse(mut arguments: Arguments) -> Result<Command> {
    let mut command = Command::default();
    let options = &mut command.common.options;
    options.set_source_language(Language::Hlsl).set_hlsl_flavor(HlslFlavor::Dxc);
    options.set_auto_bind_uniforms(true).set_auto_map_locations(true).set_hlsl_io_mapping(true);
    options.set_flow_warnings(true).set_optimization(Optimization::Performance);
    while let Some(word) = arguments.next() {
        // Flags may start with `/`, which paths also do.
        match word.strip_prefix('/').filter(|rest| !rest.contains(['/', '.'])) {
            Some(rest) => command.flag(&format!("-{rest}"), &mut arguments)?,
            None if word.starts_with('-') && word != files::STANDARD_STREAM => command.flag(&word, &mut arguments)?,
            None => command.inputs.push(word),
        }
    }
    command.check_conflicts()?;
    let settings = &mut command.common.options.settings;
    if command.strip_debug {
        settings.output.debug = DebugInfo::default();
    }
    if let Some(name) = command.module_entry_point.take() {
        settings.source_entry_point = Some(settings.entry_point.replace(name).unwrap_or_else(|| "main".into()));
    }
    Ok(command)
}

/// Reads `-WNAME`, `-Wno-NAME`, `-Werror=NAME` or `-Wno-error=NAME`.
fn warning_flag(word: &str) -> Option<(WarningAction, String)> {
    use WarningAction::*;
    let forms = [("-Wno-error=", KeepAsWarning), ("-Werror=", Error), ("-Wno-", Ignore), ("-W", Enable)];
    let (action, name) = forms.into_iter().find_map(|(prefix, action)| Some((action, word.strip_prefix(prefix)?)))?;
    (name.starts_with(|letter: char| letter.is_lowercase() || letter == '#') && !name.contains('='))
        .then(|| (action, name.into()))
}

/// Reads `BINDING SET`.
fn set_and_binding(flag: &str, arguments: &mut Arguments) -> Result<(u32, u32)> {
    let binding = arguments.number(flag)?;
    Ok((arguments.number(flag)?, binding))
}

impl Command {
    fn switch(&mut self, flag: &str) -> Option<&mut bool> {
        let settings = &mut self.common.options.settings;
        Some(match flag {
            "-spirv" => &mut self.spirv,
            "-P" => &mut self.preprocess_only,
            "-M" => &mut self.dependencies_only,
            "-MD" => &mut self.dependencies_too,
            "-H" | "-Vi" => &mut self.lists_includes,
            "-flegacy-macro-expansion" => &mut settings.hlsl.legacy_macro_expansion,
            "-ignore-line-directives" => &mut settings.hlsl.ignore_line_directives,
            "-Gis" => &mut settings.hlsl.ieee_strict,
            "-enable-16bit-types" => &mut settings.hlsl.native_16bit_types,
            "-fspv-enable-maximal-reconvergence" => &mut settings.hlsl.maximal_reconvergence,
            "-fspv-flatten-resource-arrays" => &mut settings.hlsl.flatten_uniform_arrays,
            "-fspv-preserve-bindings" => &mut settings.output.keep_resources,
            "-fspv-preserve-interface" => &mut settings.hlsl.preserve_interface,
            "-Qstrip_debug" => &mut self.strip_debug,
            "-fspv-reflect" => &mut settings.hlsl.reflect_decorations,
            "-fspv-use-legacy-buffer-matrix-order" => &mut settings.hlsl.legacy_buffer_matrix_order,
            "-fspv-use-unknown-image-format" => &mut settings.output.no_storage_format,
            "-fspv-use-vulkan-memory-model" => &mut settings.hlsl.vulkan_memory_model,
            "-fvk-auto-shift-bindings" => &mut settings.bindings.shift_unregistered,
            "-fvk-support-nonzero-base-instance" => &mut settings.hlsl.relative_instance_id,
            "-fvk-support-nonzero-base-vertex" => &mut settings.hlsl.relative_vertex_id,
            "-fvk-invert-y" => &mut settings.output.invert_y,
            "-fvk-use-dx-position-w" => &mut settings.hlsl.dx_position_w,
            _ => return None,
        })
    }

    fn flag(&mut self, word: &str, arguments: &mut Arguments) -> Result<()> {
        self.given.push(word.into());
        if let Some(switch) = self.switch(word) {
            *switch = true;
            return Ok(());
        }
        let options = &mut self.common.options;
        let settings = &mut options.settings;
        match word {
            "-help" | "--help" | "-h" | "-?" => self.answer = Some(help::dxc()),
            "--version" | "-version" => self.answer = Some(help::version()),
            "-Od" | "-O0" | "-fcgl" => settings.output.optimization = Optimization::None,
            "-O1" | "-O2" | "-O3" => settings.output.optimization = Optimization::Performance,
            "-Zi" => settings.output.debug = settings.output.debug.max(DebugInfo::Lines),
            "-Zpr" | "-Zpc" => settings.hlsl.row_major = word == "-Zpr",
            "-WX" | "-Werror" => options.warnings = Warnings::AsErrors,
            "-no-warnings" | "-w" => options.warnings = Warnings::Suppress,
            "-fvk-use-dx-layout" => settings.hlsl.layout = HlslLayout::DirectX,
            "-fvk-use-gl-layout" => settings.hlsl.layout = HlslLayout::OpenGl,
            // Either of the other two wins over it, in any order.
            "-fvk-use-scalar-layout" if settings.hlsl.layout != HlslLayout::default() => {}
            "-fvk-use-scalar-layout" => settings.hlsl.layout = HlslLayout::Scalar,
            "-fvk-b-shift" => self.shift(word, ResourceClass::UniformBuffer, arguments)?,
            "-fvk-t-shift" => self.shift(word, ResourceClass::Texture, arguments)?,
            "-fvk-s-shift" => self.shift(word, ResourceClass::Sampler, arguments)?,
            "-fvk-u-shift" => self.shift(word, ResourceClass::UnorderedAccess, arguments)?,
            "-fvk-bind-globals" => settings.bindings.globals = Some(set_and_binding(word, arguments)?),
            "-fvk-bind-resource-heap" => settings.bindings.heaps[0] = Some(set_and_binding(word, arguments)?),
            "-fvk-bind-sampler-heap" => settings.bindings.heaps[1] = Some(set_and_binding(word, arguments)?),
            "-fvk-bind-counter-heap" => settings.bindings.heaps[2] = Some(set_and_binding(word, arguments)?),
            "-fvk-stage-io-order=decl" => settings.hlsl.alphabetical_locations = false,
            "-fvk-stage-io-order=alpha" => settings.hlsl.alphabetical_locations = true,
            "-fvk-bind-register" => {
                let name = arguments.value(word)?;
                let (kind, index) = register(&name).ok_or_else(|| invalid(word, &name, "a register such as t0"))?;
                let (space, binding, set) = (arguments.number(word)?, arguments.number(word)?, arguments.number(word)?);
                settings.bindings.registers.push(RegisterBinding {
                    stage: None,
                    kind,
                    index,
                    space: Some(space),
                    set,
                    binding,
                });
            }
            "-auto-binding-space" => settings.bindings.default_sets.push((None, arguments.number(word)?)),
            "-rootsig-define" | "-force-rootsig-ver" | "-validator-version" => drop(arguments.value(word)?),
            _ if WITHOUT_EFFECT.split(' ').any(|flag| flag == word) => {}
            _ if let Some(flag) = warning_flag(word) => settings.hlsl.warning_flags.push(flag),
            _ => self.flag_with_value(word, arguments)?,
        }
        Ok(())
    }

    fn flag_with_value(&mut self, word: &str, arguments: &mut Arguments) -> Result<()> {
        const FLAGS: [&str; 15] = [
            "-denorm",
            "-encoding",
            "-Fe",
            "-T",
            "-E",
            "-D",
            "-U",
            "-I",
            "-HV",
            "-Fo",
            "-Fc",
            "-Fh",
            "-Fi",
            "-Vn",
            "-MF",
        ];
        let Some(flag) = FLAGS.into_iter().find(|flag| word.starts_with(flag)) else {
            return self.flag_with_equals(word, arguments);
        };
        // Programs often pass a flag and its value as one word, with the space: `-T ps_6_0`.
        let value = if word == flag { arguments.value(flag)? } else { word[flag.len()..].trim_start().into() };
        let settings = &mut self.common.options.settings;
        match flag {
            "-T" => self.profile(&value).ok_or_else(|| invalid(flag, &value, "a profile such as ps_6_0 or lib_6_3"))?,
            "-E" => settings.entry_point = Some(value),
            "-D" => self.common.define(&value, "1"),
            "-U" => self.common.undefine(value),
            "-I" => self.common.include_folders.push(value.into()),
            "-HV" => {
                settings.hlsl.language_version = Some(match value.as_str() {
                    "2016" | "2017" | "2018" | "2021" => number(&value, flag)?,
                    // The number that DXC gives to the version in the making.
                    "202x" => 2029,
                    _ => return Err(invalid(flag, &value, "2016, 2017, 2018, 2021 or 202x")),
                });
            }
            "-denorm" => {
                settings.hlsl.denormals = match value.as_str() {
                    "any" => None,
                    "preserve" => Some(Denormals::Preserve),
                    "ftz" => Some(Denormals::FlushToZero),
                    _ => return Err(invalid(flag, &value, "any, preserve or ftz")),
                };
            }
            "-encoding" if value.eq_ignore_ascii_case("utf8") => {}
            "-encoding" => return Err(invalid(flag, &value, "utf8 (a byte-order mark tells UTF-16 sources apart)")),
            "-Fe" => self.message_file = Some(value),
            "-Fo" => self.common.output = Some(value),
            "-Fc" => self.assembly_file = Some(value),
            "-Fh" => self.header_file = Some(value),
            "-Fi" => self.preprocessed_file = Some(value),
            "-Vn" => self.header_variable = Some(value),
            _ => self.depfile = Some(value),
        }
        Ok(())
    }

    fn flag_with_equals(&mut self, word: &str, arguments: &mut Arguments) -> Result<()> {
        let options = &mut self.common.options;
        let (flag, value) = word.split_once('=').unwrap_or_default();
        match (flag, value) {
            ("-fspv-target-env", "vulkan1.1spirv1.4") => {
                options.set_target_env(TargetEnv::Vulkan1_1).set_target_spirv(SpirvVersion::V1_4);
            }
            // Vulkan 1.2 is the environment that takes SPIR-V 1.5.
            ("-fspv-target-env", "universal1.5") => _ = options.set_target_env(TargetEnv::Vulkan1_2),
            ("-fdiagnostics-format", _) => {
                self.line_format = match value {
                    "clang" => LineFormat::Clang,
                    "msvc" | "msvc-fallback" => LineFormat::Msvc,
                    "vi" => LineFormat::Vi,
                    _ => return Err(invalid(flag, value, "clang, msvc or vi")),
                };
            }
            ("-fspv-extension", _) if value != "KHR" && !value.starts_with("SPV_") => {
                return Err(invalid(flag, value, "KHR, or a name such as SPV_EXT_mesh_shader"));
            }
            ("-fspv-target-env", _) => {
                let environment =
                    TargetEnv::from_name(value).filter(|&environment| environment != TargetEnv::OpenGl4_5);
                options.set_target_env(
                    environment.ok_or_else(|| invalid(flag, value, "vulkan1.0 to vulkan1.4, or universal1.5"))?,
                );
            }
            ("-fspv-extension", _) => {
                options.settings.hlsl.allowed_extensions.get_or_insert_default().push(value.into())
            }
            ("-fspv-entrypoint-name", _) => self.module_entry_point = Some(value.into()),
            ("-fspv-debug", _) => {
                let level = match value {
                    "file" | "source" | "line" | "tool" => DebugInfo::Lines,
                    "vulkan" | "rich" => DebugInfo::NonSemantic,
                    "vulkan-with-source" | "rich-with-source" => DebugInfo::NonSemanticWithSource,
                    _ => {
                        return Err(invalid(
                            flag,
                            value,
                            "line, source, file, tool, rich, rich-with-source, vulkan or vulkan-with-source",
                        ));
                    }
                };
                options.set_debug_info(options.settings.output.debug.max(level));
            }
            _ => self.common.own_flag(word, arguments)?,
        }
        Ok(())
    }

    fn profile(&mut self, name: &str) -> Option<()> {
        let (kind, model) = name.split_once('_')?;
        let (major, minor) = model.split_once('_')?;
        let model = (major.parse().ok()?, if (kind, minor) == ("lib", "x") { 9 } else { minor.parse().ok()? });
        let options = &mut self.common.options;
        options.stage = match kind {
            "vs" => Some(Stage::Vertex),
            "hs" => Some(Stage::TessControl),
            "ds" => Some(Stage::TessEvaluation),
            "gs" => Some(Stage::Geometry),
            "ps" => Some(Stage::Fragment),
            "cs" => Some(Stage::Compute),
            "ms" => Some(Stage::Mesh),
            "as" => Some(Stage::Task),
            "lib" => None,
            _ => return None,
        };
        options.settings.hlsl.library = options.stage.is_none();
        options.settings.hlsl.shader_model = Some(model);
        let least = match kind {
            "ms" | "as" => (6, 5),
            "lib" => (6, 1),
            _ => (4, 0),
        };
        (matches!(model, (4 | 5, 0 | 1) | (6, 0..=10)) && model >= least).then_some(())
    }

    /// Reads `AMOUNT SPACE`, where the space may be `all`.
    fn shift(&mut self, flag: &str, class: ResourceClass, arguments: &mut Arguments) -> Result<()> {
        let amount: i32 = arguments.number(flag)?;
        if amount < 0 {
            return Err(invalid(flag, &amount.to_string(), "a shift of 0 or more"));
        }
        let space = if arguments.take("all") { None } else { Some(arguments.number(flag)?) };
        self.common.options.add_binding_shift(class, space, amount);
        Ok(())
    }
}
