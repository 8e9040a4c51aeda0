//! Whether a feature exists in this version, profile, stage and API.
//!
//! `feature` is a singular noun phrase, such as "a switch statement". Each `require_*` says whether it is available.

use std::fmt::{Display, Write};

use super::Env;
use super::contents::Contents;
use crate::diag::Code;
use crate::source::Span;
use crate::target::Extension::{self, *};
use crate::target::{Profile, Resource, SpirvVersion, Stage};
use crate::types::TypeId;

impl Env<'_> {
    pub fn is_es(&self) -> bool {
        self.version.is_es()
    }

    pub fn is_vulkan(&self) -> bool {
        self.settings.client.is_vulkan()
    }

    pub fn is_spirv(&self) -> bool {
        self.settings.client.is_spirv()
    }

    pub fn has(&self, extension: Extension) -> bool {
        self.extensions.on.contains(extension)
    }

    pub fn has_any(&self, extensions: &[Extension]) -> bool {
        self.extensions.on.contains_any(extensions)
    }

    /// Needs GLSL `desktop` or ESSL `es`, where zero means never, or else one of `extensions`.
    pub fn require(
        &mut self,
        span: Span,
        feature: impl Display,
        desktop: u32,
        es: u32,
        extensions: &[Extension],
    ) -> bool {
        self.version.at_least(desktop, es)
            || self.require_alternative(span, &feature, if self.is_es() { es } else { desktop }, extensions)
    }

    /// As [`Self::require`], but asks nothing of ESSL.
    pub fn require_on_desktop(
        &mut self,
        span: Span,
        feature: impl Display,
        first: u32,
        extensions: &[Extension],
    ) -> bool {
        self.require(span, feature, first, 1, extensions)
    }

    /// As [`Self::require`], but asks nothing of desktop GLSL.
    pub fn require_on_es(&mut self, span: Span, feature: impl Display, first: u32, extensions: &[Extension]) -> bool {
        self.require(span, feature, 1, first, extensions)
    }

    /// As [`Self::require`], where each profile has its own first version and extensions.
    pub fn require_by_profile(
        &mut self,
        span: Span,
        feature: impl Display,
        desktop: (u32, &[Extension]),
        es: (u32, &[Extension]),
    ) -> bool {
        self.require(span, feature, desktop.0, es.0, if self.is_es() { es.1 } else { desktop.1 })
    }

    pub fn require_extension(&mut self, span: Span, feature: impl Display, extensions: &[Extension]) -> bool {
        self.require_alternative(span, &feature, 0, extensions)
    }

    /// For a feature that this version lacks: it came with version `first`, or comes with `extensions`.
    fn require_alternative(&mut self, span: Span, feature: &dyn Display, first: u32, extensions: &[Extension]) -> bool {
        if extensions.iter().any(|&extension| self.has(extension) && !self.extensions.warns.contains(extension)) {
            return true;
        }
        if let Some(extension) = extensions.iter().find(|&&extension| self.has(extension)) {
            self.warning(span, Code::ExtensionUsed, format!("{feature} uses the extension {}", extension.name()));
            return true;
        }
        let (language, suffix) = if self.is_es() { ("ESSL", " es") } else { ("GLSL", "") };
        let Some((best, others)) = extensions.split_first() else {
            if first == 0 {
                self.error(span, Code::WrongProfile, format!("{feature} is not available in {language}"));
            } else {
                self.error(span, Code::NeedsVersion, format!("{feature} needs {language} {first} or later"))
                    .help(format!("begin the shader with `#version {first}{suffix}`"));
            }
            return false;
        };
        let mut help = format!("add `#extension {} : require`", best.name());
        let message = if first == 0 {
            format!("{feature} needs the extension {}", best.name())
        } else {
            let _ = write!(help, ", or use `#version {first}{suffix}`");
            format!("{feature} needs {language} {first} or the extension {}", best.name())
        };
        let diagnostic = self.relaxable_error(span, Code::NeedsExtension, message).help(help);
        if !others.is_empty() {
            let names: Vec<_> = others.iter().map(|extension| extension.name()).collect();
            diagnostic.note(format!("it also comes with {}", names.join(", ")));
        }
        self.settings.glsl.relaxed_errors
    }

    pub fn require_stage(&mut self, span: Span, feature: impl Display, stages: &[Stage]) -> bool {
        let allowed = stages.contains(&self.stage);
        if !allowed {
            let names: Vec<_> = stages.iter().map(|&stage| stage.name()).collect();
            self.error(span, Code::WrongStage, format!("{feature} is not allowed in {} shaders", self.stage.name()))
                .note(format!("it belongs in {} shaders", names.join(", ")));
        }
        allowed
    }

    pub fn require_vulkan(&mut self, span: Span, feature: impl Display) -> bool {
        if !self.is_vulkan() {
            self.error(span, Code::NeedsVulkan, format!("{feature} exists only in GLSL for Vulkan"))
                .help("compile with `-V`");
        }
        self.is_vulkan()
    }

    pub fn require_spirv(&mut self, span: Span, feature: impl Display) -> bool {
        if !self.is_spirv() {
            self.error(span, Code::NeedsSpirv, format!("{feature} exists only when compiling to SPIR-V"))
                .help("compile with `-V` for Vulkan or `-G` for OpenGL");
        }
        self.is_spirv()
    }

    pub fn forbid_in_vulkan(&mut self, span: Span, feature: impl Display) {
        if self.is_vulkan() && !self.settings.glsl.relaxed_vulkan {
            self.error(span, Code::NotInVulkan, format!("{feature} does not exist in GLSL for Vulkan"));
        }
    }

    pub fn forbid_in_spirv(&mut self, span: Span, feature: impl Display) {
        if self.is_spirv() {
            self.error(span, Code::NotInSpirv, format!("{feature} cannot be compiled to SPIR-V"));
        }
    }

    /// For a feature that is gone from the core profile since `core`, and from ESSL since `es`. Zero means never.
    pub fn forbid_since(&mut self, span: Span, feature: impl Display, core: u32, es: u32, instead: &str) {
        if matches!(self.version.profile, Profile::Core | Profile::Es) && self.version.at_least(core, es) {
            let since = if self.is_es() { format!("ESSL {es}") } else { format!("the core profile of GLSL {core}") };
            self.error(span, Code::RemovedFeature, format!("{feature} was removed in {since}")).help(instead);
        }
    }

    /// Whether `value` is at most the limit that the shader knows as `constant`.
    pub fn check_limit(&mut self, span: Span, what: &str, value: u32, resource: Resource, constant: &str) -> bool {
        let limit = self.settings.limits.get(resource);
        let fits = i64::from(value) <= i64::from(limit);
        if !fits {
            self.error(span, Code::ResourceLimit, format!("{what} is {value}, but {constant} is {limit}"));
        }
        fits
    }

    /// Asks nothing of a shader that is only validated.
    pub fn require_spirv_version(&mut self, span: Span, feature: &str, first: SpirvVersion) {
        if self.is_spirv() && self.settings.spirv < first {
            let vulkan = if first > SpirvVersion::V1_3 { "1.2" } else { "1.1" };
            self.error(span, Code::NeedsSpirvVersion, format!("{feature} needs SPIR-V 1.{} or later", first.minor()))
                .help(format!("compile with `--target-env vulkan{vulkan}`"));
        }
    }

    /// The storage extensions only let 8 and 16-bit values be loaded, stored and converted.
    pub fn require_arithmetic(&mut self, span: Span, feature: impl Display, ty: TypeId) {
        let contents = self.contents(ty);
        let (all, nv) = (GL_EXT_shader_explicit_arithmetic_types, GL_NV_gpu_shader5);
        if contents.contains(Contents::FLOAT16) {
            let extensions = [GL_EXT_shader_explicit_arithmetic_types_float16, all, GL_AMD_gpu_shader_half_float, nv];
            self.require_extension(span, format_args!("{feature} with 16-bit floats"), &extensions);
        }
        if contents.contains(Contents::INT16) {
            let extensions = [GL_EXT_shader_explicit_arithmetic_types_int16, all, GL_AMD_gpu_shader_int16, nv];
            self.require_extension(span, format_args!("{feature} with 16-bit integers"), &extensions);
        }
        if contents.contains(Contents::INT8) {
            let extensions = [GL_EXT_shader_explicit_arithmetic_types_int8, all, nv];
            self.require_extension(span, format_args!("{feature} with 8-bit integers"), &extensions);
        }
    }

    /// Desktop OpenGL accepts precision qualifiers, but gives them no meaning.
    pub fn obeys_precision(&self) -> bool {
        self.is_es() || self.is_vulkan() || self.has(GL_NV_desktop_lowp_mediump)
    }

    /// GLSL 110 keeps the names of functions apart from those of variables.
    pub fn separates_functions(&self) -> bool {
        !self.is_es() && self.version.number == 110
    }
}
