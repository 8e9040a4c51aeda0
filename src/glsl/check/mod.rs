//! The GLSL checker: one pass over the syntax tree that builds the typed tree.

mod gates;

use super::syntax as ast;
use crate::base::Name;
use crate::diag::Diagnostic;
use crate::hir::{Context, Item, Modes, Requirements, VariableId};
use crate::source::Span;
use crate::target::{ExtensionStates, Settings, Stage, Version};

pub struct Checker<'a> {
    cx: &'a mut Context,
    /// Copy the reference out (`let tree = self.tree;`) to walk it while checking.
    tree: &'a ast::Tree,
    settings: &'a Settings,
    version: Version,
    stage: Stage,
    extensions: ExtensionStates,
    modes: Modes,
    requirements: Requirements,
    items: Vec<Item>,
    globals: Vec<VariableId>,
}

impl Checker<'_> {
    fn error(&mut self, span: Span, code: &'static str, message: impl Into<String>) -> &mut Diagnostic {
        self.cx.diagnostics.error(span, code, message)
    }

    fn warning(&mut self, span: Span, code: &'static str, message: impl Into<String>) -> &mut Diagnostic {
        self.cx.diagnostics.warning(span, code, message)
    }

    /// An error, or with `-r` a warning.
    fn relaxable_error(&mut self, span: Span, code: &'static str, message: impl Into<String>) -> &mut Diagnostic {
        if self.settings.glsl.relaxed_errors {
            self.warning(span, code, message)
        } else {
            self.error(span, code, message)
        }
    }

    fn text(&self, name: Name) -> &str {
        &self.cx.names[name]
    }
}
