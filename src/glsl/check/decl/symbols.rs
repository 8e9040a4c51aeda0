//! Names in scope: declaring them, and finding them among the shader's own and the built-in ones.

use super::super::{Checker, ast};
use crate::base::Name;
use crate::diag::Code;
use crate::hir::VariableId;
use crate::source::Span;
use crate::target::Extension::GL_EXT_spirv_intrinsics;
use crate::types::{Qualifiers, Storage, Type, TypeId};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Symbol {
    Variable(VariableId),
    /// A member of a block without an instance name.
    Member {
        variable: VariableId,
        index: u32,
    },
    Type(TypeId),
    /// One or more overloads.
    Functions,
    BlockName,
    /// Its declaration had an error, so a use is no further one.
    Error,
}

impl Checker<'_> {
    pub fn push_scope(&mut self) {
        self.scopes.push();
        self.declarations.precisions.push();
    }

    pub fn pop_scope(&mut self) {
        self.scopes.pop();
        self.declarations.precisions.pop();
    }

    /// What a name means here, without counting as a use.
    pub(super) fn lookup(&mut self, name: Name) -> Option<Symbol> {
        if let Some(&symbol) = self.scopes.get(name) {
            return Some(symbol);
        }
        let found = self.builtin_symbol(name)?;
        Some(
            found
                .member
                .map_or(Symbol::Variable(found.variable), |index| Symbol::Member { variable: found.variable, index }),
        )
    }

    /// What a name in an expression means.
    pub fn lookup_variable(&mut self, name: Name, span: Span) -> Option<Symbol> {
        let symbol = self.lookup(name);
        let is_builtin = self.is_builtin_name(name);
        if is_builtin && let Some(&block) = self.declarations.redeclared.left_out.get(&name) {
            self.error(
                span,
                Code::UndeclaredName,
                format!("`{}` was left out when its block was redeclared", self.text(name)),
            )
            .label(block, "add it to this block");
            return Some(Symbol::Error);
        }
        if let Some(Symbol::Variable(variable) | Symbol::Member { variable, .. }) = symbol {
            if is_builtin {
                self.declarations.first_uses.entry(name).or_insert(span);
            }
            self.note_interface_use(name, variable, span);
            if is_builtin && self.is_builtin_variable(name, variable) {
                self.check_builtin_use(name, span);
                self.list_builtin(variable, span);
            }
        }
        symbol
    }

    /// An input or output cannot be qualified further once it is used.
    #[inline]
    pub fn note_interface_use(&mut self, name: Name, variable: VariableId, span: Span) {
        let first_uses = &mut self.declarations.first_uses;
        if matches!(self.cx.variables[variable].qualifiers.storage, Storage::Input | Storage::Output)
            && !first_uses.contains_key(&name)
        {
            first_uses.insert(name, span);
        }
    }

    #[inline]
    pub fn is_builtin_name(&self, name: Name) -> bool {
        self.cx.names.bytes(name).starts_with(b"gl_")
    }

    /// Whether `variable` is, or holds, the built-in `name`, and not the shader's own variable of that name.
    pub(super) fn is_builtin_variable(&mut self, name: Name, variable: VariableId) -> bool {
        self.declarations.listed_builtins.contains(&variable)
            || self.builtin_symbol(name).is_some_and(|found| found.variable == variable)
    }

    /// Makes a built-in variable one of the unit's globals.
    pub(super) fn list_builtin(&mut self, variable: VariableId, span: Span) {
        let is_workgroup_size = self.text(self.cx.variables[variable].name) == "gl_WorkGroupSize";
        if is_workgroup_size {
            self.use_workgroup_size(variable, span);
        }
        if self.cx.variables[variable].qualifiers.storage != Storage::Const
            && self.declarations.listed_builtins.insert(variable)
        {
            self.globals.push(variable);
            self.apply_invariant_all(variable);
            self.size_io_array(variable, span);
        }
    }

    /// GLSL 110 keeps the names of functions apart from those of variables.
    pub fn separates_functions(&self) -> bool {
        !self.is_es() && self.version.number == 110
    }

    /// From ESSL 300 on, no global name may be that of a built-in function.
    pub(super) fn clashes_with_builtin_function(&mut self, name: Name) -> bool {
        self.scopes.is_global() && self.version.at_least(0, 300) && self.is_builtin_function(name)
    }

    /// Binds a name in the current scope, unless it is taken.
    pub(super) fn declare(&mut self, name: ast::Ident, symbol: Symbol) -> bool {
        match self.scopes.get_here(name.name).copied() {
            None | Some(Symbol::Error) if self.clashes_with_builtin_function(name.name) => {
                self.error(
                    name.span,
                    Code::Redefinition,
                    format!("`{}` is the name of a built-in function", self.text(name.name)),
                )
                .help("choose another name");
                return false;
            }
            None | Some(Symbol::Error) => {}
            Some(Symbol::Functions) if self.separates_functions() => {}
            Some(earlier) => {
                self.report_redefinition(name, earlier);
                return false;
            }
        }
        self.scopes.declare(name.name, symbol);
        true
    }

    pub(super) fn report_redefinition(&mut self, name: ast::Ident, earlier: Symbol) {
        let (kind, place) = match earlier {
            Symbol::Variable(variable) => ("a variable", self.cx.variables[variable].span),
            Symbol::Member { variable, index } => {
                let block = self.cx.types.innermost_struct(self.cx.variables[variable].ty);
                ("a member of a block", block.map_or(Span::NONE, |id| self.cx.types[id].members[index as usize].span))
            }
            Symbol::Type(ty) => match self.cx.types[ty] {
                Type::Struct(id) | Type::Reference(id) => ("a type", self.cx.types[id].span),
                _ => ("a type", Span::NONE),
            },
            Symbol::Functions => (
                "a function",
                self.overloads.named(name.name).first().map_or(Span::NONE, |&id| self.cx.functions[id].span),
            ),
            Symbol::BlockName | Symbol::Error => ("a block", Span::NONE),
        };
        let message = format!("`{}` is already the name of {kind} in this scope", self.text(name.name));
        let diagnostic = self.error(name.span, Code::Redefinition, message);
        if !place.is_none() {
            diagnostic.label(place, "first declared here");
        }
    }

    pub(super) fn check_reserved_name(&mut self, name: ast::Ident) {
        let text = self.text(name.name);
        let (is_builtin, has_underscores) =
            (text.starts_with("gl_"), text.as_bytes().array_windows().any(|pair| pair == b"__"));
        if !is_builtin && !has_underscores || self.has(GL_EXT_spirv_intrinsics) {
            return;
        }
        if is_builtin {
            self.error(name.span, Code::ReservedName, "names that begin with `gl_` belong to the language")
                .note("only some built-in variables can be redeclared, and only in some versions");
        } else if self.is_es() && self.version.number < 300 {
            self.error(name.span, Code::ReservedName, "ESSL 100 reserves names that contain `__`");
        } else {
            self.warning(name.span, Code::ReservedName, "names that contain `__` are reserved for the implementation");
        }
    }

    /// The type and qualifiers of a variable, or of a member of a block without an instance name.
    pub(super) fn parts_mut(&mut self, symbol: Symbol) -> Option<(&mut TypeId, &mut Qualifiers)> {
        match symbol {
            Symbol::Variable(variable) => {
                let variable = &mut self.cx.variables[variable];
                Some((&mut variable.ty, &mut variable.qualifiers))
            }
            Symbol::Member { variable, index } => {
                let block = self.cx.types.innermost_struct(self.cx.variables[variable].ty)?;
                let member = self.cx.types[block].members.get_mut(index as usize)?;
                Some((&mut member.ty, &mut member.qualifiers))
            }
            _ => None,
        }
    }

    /// Reports `change` to a name that the shader has already used.
    pub(super) fn forbid_after_use(&mut self, name: ast::Ident, change: &str) {
        if let Some(&first) = self.declarations.first_uses.get(&name.name) {
            self.error(
                name.span,
                Code::AfterUse,
                format!("`{}` cannot be {change} after its first use", self.text(name.name)),
            )
            .label(first, "first used here");
        }
    }
}
