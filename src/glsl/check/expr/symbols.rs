//! What a name in an expression means.

use crate::base::Name;
use crate::builtins::{Environment, variable_names};
use crate::diag::Code;
use crate::glsl::check::{Checker, Symbol};
use crate::hir::{ExprFlags, ExprId, ExprKind, VariableId};
use crate::sema;
use crate::source::Span;
use crate::types::TypeId;

const ERRORS_WITH_HINTS: usize = 100;

impl Checker<'_> {
    pub(super) fn name(&mut self, name: Name, span: Span) -> ExprId {
        if let Some(&Symbol::Variable(variable)) = self.scopes.get(name)
            && !self.is_builtin_name(name)
        {
            self.note_interface_use(name, variable, span);
            return self.use_variable(variable, span);
        }
        let value = self.any_name(name, span);
        self.with_builtin_precision(name, value)
    }

    fn any_name(&mut self, name: Name, span: Span) -> ExprId {
        let symbol = self.lookup_variable(name, span);
        let what = match symbol {
            Some(Symbol::Variable(variable)) => {
                let value = self.use_variable(variable, span);
                return self.adapt_builtin(name, value, span);
            }
            Some(Symbol::Member { variable, index }) => {
                let block = self.use_variable(variable, span);
                return sema::member(self.cx, block, index, span);
            }
            Some(Symbol::Error) => return self.cx.error_expr(TypeId::ERROR, span),
            Some(Symbol::Type(_)) => "a type",
            Some(Symbol::Functions) => "a function",
            Some(Symbol::BlockName) => "the name of a block's type",
            None => return self.undeclared(name, span),
        };
        let message = format!("`{}` is {what}, not a variable", self.text(name));
        self.error(span, Code::NotAValue, message);
        self.stand_in(span)
    }

    #[inline]
    fn use_variable(&mut self, variable: VariableId, span: Span) -> ExprId {
        let value = sema::variable(self.cx, variable, span);
        if self.body.undeclared.contains(&variable) {
            self.cx.exprs[value].flags |= ExprFlags::POISONED;
        }
        value
    }

    /// Reports the name once, and declares it as a `float`.
    fn undeclared(&mut self, name: Name, span: Span) -> ExprId {
        let text = self.text(name);
        let message = format!("`{text}` is not declared");
        let help = match text {
            "gl_VertexID" if self.is_vulkan() => Some("Vulkan has `gl_VertexIndex` in its place".into()),
            "gl_InstanceID" if self.is_vulkan() => Some("Vulkan has `gl_InstanceIndex` in its place".into()),
            "gl_FragColor" | "gl_FragData" => Some("declare an output: `layout(location = 0) out vec4 color;`".into()),
            _ => self.suggestion(
                name,
                |symbol| matches!(symbol, Symbol::Variable(_) | Symbol::Member { .. }),
                variable_names,
            ),
        };
        self.error(span, Code::UndeclaredName, message).help = help;
        let variable = self.cx.temporary(name, TypeId::F32, span);
        self.body.undeclared.insert(variable);
        self.scopes.declare(name, Symbol::Variable(variable));
        self.use_variable(variable, span)
    }

    /// Names the nearest symbol in scope that is `wanted`, or the nearest of the built-in names.
    pub(super) fn suggestion(
        &self,
        wrong: Name,
        wanted: fn(Symbol) -> bool,
        builtin_names: fn(&Environment) -> Vec<&'static str>,
    ) -> Option<String> {
        if !self.gives_hints() {
            return None;
        }
        let is_real = |symbol| !matches!(symbol, Symbol::Variable(id) if self.body.undeclared.contains(&id));
        let symbols = self.scopes.visible().filter(|&(_, &symbol)| wanted(symbol) && is_real(symbol));
        let mut candidates: Vec<&str> = builtin_names(&Environment::new(self.version, self.stage, self.settings));
        candidates.splice(..0, symbols.map(|(name, _)| self.text(name)));
        self.did_you_mean(wrong, candidates.into_iter())
    }

    pub(super) fn did_you_mean<'n>(&self, wrong: Name, candidates: impl Iterator<Item = &'n str>) -> Option<String> {
        let nearest = self.gives_hints().then(|| sema::nearest(self.text(wrong), candidates))??;
        Some(format!("did you mean `{nearest}`?"))
    }

    /// Searching for a hint costs time for each error, and nobody reads that far.
    pub(super) fn gives_hints(&self) -> bool {
        self.cx.diagnostics.error_count() < ERRORS_WITH_HINTS
    }

    /// How a message names the variable or member that `place` is in.
    pub(super) fn place_name(&self, place: ExprId) -> String {
        let name = sema::access_path(self.cx, place).find_map(|step| match self.cx.exprs[step].kind {
            ExprKind::Variable(variable) => Some(self.cx.variables[variable].name),
            ExprKind::Member { base, index } => {
                Some(self.cx.types[self.cx.types.innermost_struct(self.cx.ty(base))?].members[index as usize].name)
            }
            _ => None,
        });
        name.map_or_else(|| "this value".into(), |name| format!("`{}`", self.text(name)))
    }
}
