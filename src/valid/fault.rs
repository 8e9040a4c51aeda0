//! A broken rule, and the ways to state a rule.

use std::ops::Deref;

use crate::diag::{Code, Diagnostic, Diagnostics, Severity};
use crate::ir::Module;
use crate::source::Span;
use crate::target::{Settings, SpirvVersion};

pub struct Fault(Box<Diagnostic>);

/// The rules for one declaration or instruction stop at the first that is broken.
pub type Checked = Result<(), Fault>;

impl Fault {
    #[cold]
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        let (severity, span, message) = (Severity::Error, Span::NONE, message.into());
        let (labels, notes) = (Vec::new(), Vec::new());
        Self(Box::new(Diagnostic { severity, code, span, message, labels, notes, help: None, follow_on: false }))
    }

    pub fn internal(problem: impl std::fmt::Display) -> Self {
        Self::new(Code::InternalError, format!("internal error: {problem}"))
            .help("this is a fault of the compiler, so please report it with the shader and the options")
    }

    /// Gives it a place, unless it has one.
    pub fn or_at(mut self, span: Span) -> Self {
        if self.0.span.is_none() {
            self.0.span = span;
        }
        self
    }

    pub fn code(mut self, code: Code) -> Self {
        self.0.code = code;
        self
    }

    pub fn label(mut self, span: Span, text: &str) -> Self {
        self.0.labels.extend((!span.is_none()).then(|| (span, text.to_owned())));
        self
    }

    pub fn note(mut self, text: impl Into<String>) -> Self {
        self.0.note(text);
        self
    }

    pub fn help(mut self, text: impl Into<String>) -> Self {
        self.0.help(text);
        self
    }

    pub fn is_internal(&self) -> bool {
        self.0.code == Code::InternalError
    }

    pub fn is_of_stage(&self) -> bool {
        self.0.code == Code::WrongStage
    }

    pub fn report(self, diagnostics: &mut Diagnostics) {
        let record = diagnostics.error(self.0.span, self.0.code, "");
        *record = *self.0;
    }
}

/// A module and its target. A `vuid` is the name of one of Vulkan's standalone rules, without `VUID-StandaloneSpirv-`.
#[derive(Clone, Copy)]
pub struct Env<'a> {
    pub module: &'a Module,
    pub settings: &'a Settings,
}

impl Env<'_> {
    pub fn is_vulkan(self) -> bool {
        self.settings.client.is_vulkan()
    }

    pub fn is_before(self, version: SpirvVersion) -> bool {
        self.settings.spirv < version
    }

    /// A rule of SPIR-V itself.
    #[inline]
    pub fn spirv(self, holds: bool, message: &str) -> Checked {
        if holds { Ok(()) } else { Err(Fault::new(Code::NotExpressible, message)) }
    }

    /// A rule of Vulkan alone.
    #[inline]
    pub fn vulkan(self, holds: bool, vuid: &str, message: &str) -> Checked {
        self.both(holds || !self.is_vulkan(), vuid, message)
    }

    /// A rule of Vulkan that OpenGL has too.
    #[inline]
    pub fn both(self, holds: bool, vuid: &str, message: &str) -> Checked {
        self.spirv(holds, message).map_err(|fault| self.cite(fault, vuid))
    }

    #[cold]
    pub fn cite(self, fault: Fault, vuid: &str) -> Fault {
        if self.is_vulkan() { fault.note(format!("Vulkan's rule is VUID-StandaloneSpirv-{vuid}")) } else { fault }
    }
}

impl Deref for Env<'_> {
    type Target = Module;

    fn deref(&self) -> &Module {
        self.module
    }
}
