//! The `#version` line: finding it, checking it, and choosing a version to go on with when it is wrong.

use super::lexer::Kind;
use super::{Preprocessor, Punct};
use crate::diag::Code;
use crate::source::Span;
use crate::target::{Client, Profile, Stage, Version};

struct Line {
    span: Span,
    number: Option<u32>,
    profile: Option<Profile>,
    /// No token comes before it.
    first: bool,
}

impl Preprocessor<'_> {
    /// Decides the version before anything else is read, since the preamble and the lexer depend on it.
    pub(super) fn decide_version(&mut self) {
        if self.lexicon.hlsl {
            self.output.version = Version { number: 500, profile: Profile::None };
            return;
        }
        let settings = &self.input.settings.glsl;
        let line = self.find_version_line();
        if let Some(line) = line.as_ref().filter(|line| line.first) {
            self.output.version_span = line.span;
            self.output.names_profile = line.profile.is_some();
        }
        let default = settings.default_version.unwrap_or(Version { number: 100, profile: Profile::Es });
        self.output.version = match (settings.forced_version, line) {
            (Some(version), _) => version,
            (None, Some(Line { span, number: Some(number), profile, .. })) => self.checked(span, number, profile),
            _ => default,
        };
        if let Some(stage) = self.input.stage {
            self.require_for_stage(stage);
        }
        match self.input.settings.client {
            Client::None => {}
            Client::OpenGl => self.require(330, 310, "SPIR-V for OpenGL"),
            Client::Vulkan { .. } => self.require(140, 310, "SPIR-V for Vulkan"),
        }
        self.allow_continuation();
    }

    /// Looks ahead. Whatever is wrong on the way is reported when it is really read.
    fn find_version_line(&mut self) -> Option<Line> {
        let (lexer, diagnostics) = (self.lexer.clone(), std::mem::take(self.lexicon.diagnostics));
        let first = self.lexer.clone().next(&mut self.lexicon);
        self.lexicon.in_directive = true;
        let mut found = None;
        while found.is_none()
            && let Some(hash) = self.lexer.skip_to_directive(&mut self.lexicon)
        {
            let name = self.next_raw();
            if self.word(name) == Some("version") {
                let (number, profile) = self.version_operands();
                let first = first.is(Punct::Hash) && first.span == hash;
                found = Some(Line { span: hash.to(name.span), number, profile, first });
            }
            self.lexer.skip_line(&mut self.lexicon, None);
        }
        self.lexicon.in_directive = false;
        (self.lexer, *self.lexicon.diagnostics) = (lexer, diagnostics);
        found
    }

    fn version_operands(&mut self) -> (Option<u32>, Option<Profile>) {
        let next = self.next_raw();
        let number = if let Kind::Number(name) = next.kind { self.lexicon.names[name].parse().ok() } else { None };
        if number.is_none() {
            self.error(next.span, Code::BadDirective, "`#version` must be followed by a number, such as 450");
            return (None, None);
        }
        let next = self.next_raw();
        let profile = match self.word(next) {
            Some("es") => Profile::Es,
            Some("core") => Profile::Core,
            Some("compatibility") => Profile::Compatibility,
            _ => {
                if next.kind != Kind::End {
                    self.error(next.span, Code::BadDirective, "the profile must be `core`, `compatibility` or `es`");
                }
                return (number, None);
            }
        };
        self.expect_line_end("#version");
        (number, Some(profile))
    }

    pub(super) fn version_directive(&mut self, span: Span) {
        self.version_operands();
        let message = if span != self.output.version_span {
            "`#version` must come first in a shader, and only once"
        } else if self.output.version.at_least(0, 300) && !self.starts_its_file(span) {
            "in ESSL 300 and later, `#version` must be on the first line, before any comment"
        } else {
            return;
        };
        self.lexicon.relaxable_error(span, Code::MisplacedVersion, message);
    }

    fn starts_its_file(&self, span: Span) -> bool {
        self.input.settings.glsl.forced_version.is_some()
            || self
                .sources
                .extent(span)
                .is_some_and(|(file, range)| file.text[..range.start].bytes().all(|byte| byte == b' ' || byte == b'\t'))
    }

    fn checked(&mut self, span: Span, number: u32, profile: Option<Profile>) -> Version {
        let es = Version::ES.contains(&number);
        let (fault, number) = match profile {
            _ if !es && !Version::DESKTOP.contains(&number) => {
                (Some(format!("there is no version {number}")), if profile == Some(Profile::Es) { 310 } else { 450 })
            }
            Some(_) if number < 150 => (Some("versions before 150 take no profile".into()), number),
            Some(Profile::Es) if !es => {
                (Some(format!("there is no ESSL {number}, only 100, 300, 310 and 320")), number)
            }
            None | Some(Profile::Core | Profile::Compatibility) if es && number > 100 => {
                (Some(format!("version {number} must be written `#version {number} es`")), number)
            }
            _ => (None, number),
        };
        if let Some(fault) = fault {
            self.error(span, Code::Version, fault);
        }
        let mut version = Version::from_number(number);
        if profile == Some(Profile::Compatibility) && version.profile == Profile::Core {
            version.profile = Profile::Compatibility;
            if self.input.settings.client.is_spirv() {
                let message = "SPIR-V has no compatibility profile, so only core features are available";
                self.lexicon.diagnostics.warning(span, Code::Version, message);
            }
        }
        version
    }

    /// Checks a stage that only `#pragma shader_stage` named.
    pub(super) fn check_stage(&mut self) {
        if let (true, Some(stage), false) = (self.input.heeds_pragma, self.output.pragma_stage, self.lexicon.hlsl) {
            self.require_for_stage(stage);
        }
    }

    fn require_for_stage(&mut self, stage: Stage) {
        let (desktop, es) = match stage {
            Stage::Vertex | Stage::Fragment => return,
            Stage::Geometry | Stage::TessControl | Stage::TessEvaluation => (150, 310),
            Stage::Compute => (420, 310),
            Stage::Task | Stage::Mesh => (450, 320),
            _ => (460, 0),
        };
        if !self.output.version.at_least(desktop, es) {
            self.require(desktop, es, &format!("the {} stage", stage.name()));
            // The lowest desktop versions have these stages only by an extension, which would give more errors.
            match stage {
                _ if self.output.version.is_es() => {}
                Stage::TessControl | Stage::TessEvaluation => self.output.version.number = 400,
                Stage::Compute => self.output.version.number = 430,
                _ => {}
            }
        }
    }

    /// Reports a version below these, and goes on as if it were the lowest that will do.
    fn require(&mut self, desktop: u32, es: u32, what: &str) {
        let version = self.output.version;
        if version.at_least(desktop, es) {
            return;
        }
        let span = self.output.version_span;
        let alternative = if es == 0 { String::new() } else { format!(" or ESSL {es}") };
        let diagnostic = self.error(span, Code::Version, format!("{what} needs at least GLSL {desktop}{alternative}"));
        if span.is_none() {
            diagnostic.help("start the shader with a `#version` line, such as `#version 460`");
        }
        self.output.version = Version::from_number(if version.is_es() && es != 0 { es } else { desktop });
    }
}
