//! What a name in an expression means.

use super::precision::with_builtin_precision;
use super::stand_in;
use crate::base::Name;
use crate::diag::Code;
use crate::glsl::check::Checker;
use crate::glsl::check::builtins::variables::{adapt_builtin, check_builtin_use};
use crate::glsl::check::state::symbols::{Symbol, is_builtin_name, is_builtin_variable, lookup};
use crate::hir::{Context, ExprId, ExprKind};
use crate::sema;
use crate::source::Span;
use crate::types::TypeId;

const ERRORS_WITH_HINTS: usize = 100;

impl Checker<'_> {
    pub(super) fn name(&mut self, name: Name, span: Span) -> ExprId {
        if let Some(&Symbol::Variable(variable)) = self.symbols.get(name)
            && !is_builtin_name(self.env.cx, name)
        {
            self.globals.note_interface_use(self.env.cx, name, variable, span);
            return self.symbols.use_variable(self.env.cx, variable, span);
        }
        let value = self.any_name(name, span);
        with_builtin_precision(self.env, name, value)
    }

    fn any_name(&mut self, name: Name, span: Span) -> ExprId {
        let symbol = self.lookup_variable(name, span);
        let what = match symbol {
            Some(Symbol::Variable(variable)) => {
                let value = self.symbols.use_variable(self.env.cx, variable, span);
                return adapt_builtin(self.env, name, value, span);
            }
            Some(Symbol::Member { variable, index }) => {
                let block = self.symbols.use_variable(self.env.cx, variable, span);
                return sema::member(self.env.cx, block, index, span);
            }
            Some(Symbol::Error) => return self.env.cx.error_expr(TypeId::ERROR, span),
            Some(Symbol::Type(_)) => "a type",
            Some(Symbol::Functions(_)) => "a function",
            Some(Symbol::BlockName) => "the name of a block's type",
            None => return self.symbols.report_undeclared(self.env, name, span),
        };
        let message = format!("`{}` is {what}, not a variable", self.env.text(name));
        self.env.error(span, Code::NotAValue, message);
        stand_in(self.env.cx, span)
    }

    /// What a name in an expression means.
    fn lookup_variable(&mut self, name: Name, span: Span) -> Option<Symbol> {
        let symbol = lookup(self.env, &self.symbols, &mut self.builtins, name);
        let is_builtin = is_builtin_name(self.env.cx, name);
        if is_builtin && let Some(block) = self.redeclared.block_without(name) {
            self.env
                .error(
                    span,
                    Code::UndeclaredName,
                    format!("`{}` was left out when its block was redeclared", self.env.text(name)),
                )
                .label(block, "add it to this block");
            return Some(Symbol::Error);
        }
        if let Some(Symbol::Variable(variable) | Symbol::Member { variable, .. }) = symbol {
            if is_builtin {
                self.globals.note_use(name, span);
            }
            self.globals.note_interface_use(self.env.cx, name, variable, span);
            if is_builtin && is_builtin_variable(self.env, &mut self.builtins, &self.globals, name, variable) {
                check_builtin_use(self.env, &self.modes, name, span);
                self.globals.list_builtin(self.env, &mut self.modes, variable, span);
            }
        }
        symbol
    }
}

pub fn did_you_mean<'n>(cx: &Context, wrong: Name, candidates: impl Iterator<Item = &'n str>) -> Option<String> {
    let nearest = gives_hints(cx).then(|| sema::nearest(&cx.names[wrong], candidates))??;
    Some(format!("did you mean `{nearest}`?"))
}

/// Searching for a hint costs time for each error, and nobody reads that far.
pub fn gives_hints(cx: &Context) -> bool {
    cx.diagnostics.error_count() < ERRORS_WITH_HINTS
}

/// How a message names the variable or member that `place` is in.
pub fn place_name(cx: &Context, place: ExprId) -> String {
    let name = sema::access_path(cx, place).find_map(|step| match cx.exprs[step].kind {
        ExprKind::Variable(variable) => Some(cx.variables[variable].name),
        ExprKind::Member { base, index } => {
            Some(cx.types[cx.types.innermost_struct(cx.ty(base))?].members[index as usize].name)
        }
        _ => None,
    });
    name.map_or_else(|| "this value".into(), |name| format!("`{}`", &cx.names[name]))
}
