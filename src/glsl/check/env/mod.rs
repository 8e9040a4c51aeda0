//! What every rule may use: the typed tree, the shader's dialect, and a way to report a fault.

pub mod contents;
mod gates;

use self::contents::Summary;
use crate::base::{HashMap, Name};
use crate::builtins::Environment;
use crate::diag::{Code, Diagnostic};
use crate::hir::{Context, ExprId, Requirements};
use crate::source::Span;
use crate::target::{ExtensionStates, Settings, Stage, Version};
use crate::types::StructId;
use crate::types::layout::Layouts;

/// It knows no names and no declarations, so a rule that takes only this cannot depend on where it is applied.
pub struct Env<'a> {
    pub cx: &'a mut Context,
    pub settings: &'a Settings,
    pub version: Version,
    pub stage: Stage,
    pub extensions: ExtensionStates,
    /// What the module will have to declare.
    pub requirements: Requirements,
    pub layouts: Layouts,
    summaries: HashMap<StructId, Summary>,
    member_indices: HashMap<StructId, HashMap<Name, u32>>,
}

impl<'a> Env<'a> {
    pub fn new(cx: &'a mut Context, version: Version, stage: Stage, settings: &'a Settings) -> Self {
        Self {
            cx,
            settings,
            version,
            stage,
            extensions: Default::default(),
            requirements: Default::default(),
            layouts: Default::default(),
            summaries: Default::default(),
            member_indices: Default::default(),
        }
    }

    pub fn environment(&self) -> Environment {
        Environment::new(self.version, self.stage, self.settings)
    }

    /// An error about `operands`.
    pub fn fault(
        &mut self,
        operands: &[ExprId],
        span: Span,
        code: Code,
        message: impl Into<String>,
    ) -> &mut Diagnostic {
        let follows = operands.iter().any(|&operand| self.cx.is_poisoned(operand));
        self.error(span, code, message).follow_on(follows)
    }

    pub fn error(&mut self, span: Span, code: Code, message: impl Into<String>) -> &mut Diagnostic {
        self.cx.diagnostics.error(span, code, message)
    }

    pub fn warning(&mut self, span: Span, code: Code, message: impl Into<String>) -> &mut Diagnostic {
        self.cx.diagnostics.warning(span, code, message)
    }

    /// An error, or with `-r` a warning.
    pub fn relaxable_error(&mut self, span: Span, code: Code, message: impl Into<String>) -> &mut Diagnostic {
        if self.settings.glsl.relaxed_errors {
            self.warning(span, code, message)
        } else {
            self.error(span, code, message)
        }
    }

    pub fn text(&self, name: Name) -> &str {
        &self.cx.names[name]
    }
}
