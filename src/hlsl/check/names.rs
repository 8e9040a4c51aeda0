//! Declares names and looks them up.

use smallvec::SmallVec;

use super::scope::{Found, ScopeId, ScopeKind, Symbol};
use super::templates::TemplateName;
use super::types::Completion;
use super::{Checked, Checker, Ident, Reported, TyKind, Value, ast, inline_spirv};
use crate::base::Name;
use crate::diag::Code;
use crate::hir::{Expr, ExprKind};
use crate::sema;
use crate::source::Span;
use crate::types::Storage;

/// Past this many errors, no time goes into suggestions.
const SUGGESTED_ERRORS: usize = 20;

impl<'a> Checker<'a> {
    /// Makes a structure, or a member of a buffer, that is declared in a namespace or structure visible outside it too.
    /// Any other declaration of the name takes precedence.
    pub(super) fn leak(&mut self, ident: Ident, symbol: Symbol) {
        let is_function = |scope| matches!(self.scopes.all[scope].kind, ScopeKind::Block | ScopeKind::Auxiliary);
        if !self.tree.is_dxc()
            && !self.scopes.outward(self.scopes.current).any(is_function)
            && self.scopes.find_in(ScopeId::GLOBAL, ident.name, Symbol::is_any).is_empty()
        {
            self.scopes.bind(ScopeId::GLOBAL, ident.name, symbol, Span::NONE);
        }
    }

    pub(super) fn within<T>(&mut self, scope: ScopeId, action: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.scopes.current, scope);
        let result = action(self);
        self.scopes.current = outer;
        result
    }

    pub(super) fn in_block<T>(&mut self, action: impl FnOnce(&mut Self) -> T) -> T {
        let block = self.scopes.open_block();
        let result = self.within(block.scope, action);
        self.scopes.close_block(block);
        result
    }

    /// Declares a name in the current scope, where it must be new.
    pub(super) fn declare(&mut self, ident: Ident, symbol: Symbol) {
        if ident.name == Name::EMPTY {
            return;
        }
        if self.scopes.current == ScopeId::GLOBAL && self.tree.is_dxc() && !matches!(symbol, Symbol::Broken) {
            let alias_of = if let Symbol::Type(ty) = symbol { self.tree.numeric(ty) } else { None };
            self.tree.check_global_name(ident, alias_of).ok();
        }
        match (self.scopes.bind(self.scopes.current, ident.name, symbol, ident.span), symbol) {
            (None | Some((Symbol::Broken, _)), _) | (_, Symbol::Broken) => {}
            (Some((Symbol::Type(earlier), _)), Symbol::Type(ty)) if earlier == ty => {}
            // A name that has leaked out of its scope has no place, and gives way.
            (Some((_, earlier)), _) if earlier.is_none() => {}
            (Some((first, earlier)), _) if !self.tree.is_dxc() && self.is_member(first) && self.is_member(symbol) => {
                self.scopes.bind(self.scopes.current, ident.name, first, earlier);
                self.tree.warn(
                    ident.span,
                    Code::Redefinition,
                    "an earlier member has this name, so this one cannot be named",
                );
            }
            (Some((_, earlier)), _) => {
                let message = format!("`{}` is already declared in this scope", self.tree.text(ident.name));
                self.tree.error(ident.span, Code::Redefinition, message).label(earlier, "declared here");
            }
        }
    }

    /// Whether it is a member of a structure, or of the block of global variables.
    fn is_member(&self, symbol: Symbol) -> bool {
        match symbol {
            Symbol::Value(value) if let ExprKind::Member { base, .. } = self.tree.cx.exprs[value.expr].kind => self
                .tree
                .cx
                .types
                .innermost_struct(self.tree.cx.ty(base))
                .is_some_and(|block| self.tree.cx.types[block].span.is_none()),
            _ => matches!(symbol, Symbol::Field(..)),
        }
    }

    /// The name with those of the namespaces and structures around the current scope.
    pub(super) fn qualified(&mut self, name: Name) -> Name {
        let outward = self.scopes.outward(self.scopes.current).map(|scope| self.scopes.all[scope].name);
        let mut parts: SmallVec<[&str; 4]> =
            outward.filter(|&part| part != Name::EMPTY).map(|part| self.tree.text(part)).collect();
        if parts.is_empty() || name == Name::EMPTY {
            return name;
        }
        parts.reverse();
        parts.push(self.tree.text(name));
        let text = parts.join("::");
        drop(parts);
        self.tree.cx.names.intern(&text)
    }

    /// The path as one name, by which the built-in ones are known: `vk::RawBufferLoad`.
    pub(super) fn joined(&mut self, path: &ast::Path) -> Name {
        if path.qualifiers.is_empty() {
            return path.last.ident.name;
        }
        self.joined_segments(self.syntax[path.qualifiers].iter().chain([&path.last]))
    }

    fn joined_segments<'s>(&mut self, segments: impl IntoIterator<Item = &'s ast::Segment>) -> Name {
        let parts = segments.into_iter().map(|segment| self.tree.text(segment.ident.name));
        let text = parts.skip_while(|&part| part == "hlsl").collect::<SmallVec<[_; 4]>>().join("::");
        self.tree.cx.names.intern(&text)
    }

    /// The scope that the qualifiers of a path name; `None` without any, or for a namespace of built-in names.
    pub(super) fn qualifier_scope(&mut self, path: &ast::Path) -> Checked<Option<ScopeId>> {
        let (mut scope, qualifiers) = (path.absolute.then_some(ScopeId::GLOBAL), &self.syntax[path.qualifiers]);
        let mut segments = qualifiers;
        if let [namespace, template, rest @ ..] = segments
            && self.tree.text(namespace.ident.name) == "vk"
            && let name = self.joined_segments([namespace, template])
            && inline_spirv::is_type_name(self.tree.text(name))
        {
            (scope, segments) = (Some(self.scope_of(Symbol::Template(TemplateName::Builtin(name)), template)?), rest);
        }
        for segment in segments {
            let wanted = if segment.arguments.is_some() { is_template } else { Symbol::is_type_or_namespace };
            let found = self.find_from(scope, segment.ident.name, wanted);
            self.require_one_meaning(&found, segment.ident)?;
            let Some(&symbol) = found.first() else {
                let is_builtin = matches!(self.tree.text(qualifiers[0].ident.name), "vk" | "dx" | "hlsl" | "HitObject");
                return if is_builtin { Ok(None) } else { self.undeclared(segment.ident, "namespace or type") };
            };
            scope = Some(self.scope_of(symbol, segment)?);
        }
        Ok(scope)
    }

    pub(super) fn scope_of(&mut self, symbol: Symbol, segment: &ast::Segment) -> Checked<ScopeId> {
        if let Symbol::Namespace(scope) = symbol {
            return Ok(scope);
        }
        let ty = self.symbol_type(symbol, segment)?;
        self.templates().define_instance(ty, segment.ident.span)?;
        match self.tree.kind(ty) {
            TyKind::Record(id) if self.tree.records[id].completion == Completion::Deferred => {
                self.require_complete(ty, segment.ident.span).and(Err(Reported))
            }
            TyKind::Record(id) => Ok(self.tree.records[id].scope),
            TyKind::Enum(id) => Ok(self.tree.enums[id].scope),
            _ => self.tree.fail(
                segment.ident.span,
                Code::UnknownMember,
                format!("`{}` has no members", self.tree.type_name(ty)),
            ),
        }
    }

    pub(super) fn find_from(&self, scope: Option<ScopeId>, name: Name, wanted: fn(Symbol) -> bool) -> Found {
        match scope {
            Some(scope) => self.scopes.find_in(scope, name, wanted),
            None => self.scopes.find(name, wanted).map(|found| found.0).unwrap_or_default(),
        }
    }

    /// Empty if the shader declares no such name.
    pub(super) fn find_path(&mut self, path: &ast::Path, wanted: fn(Symbol) -> bool) -> Checked<Found> {
        let ident = path.last.ident;
        let found = if path.is_qualified() {
            self.qualifier_scope(path)?.map_or_else(Found::new, |scope| self.scopes.find_in(scope, ident.name, wanted))
        } else {
            self.find_from(None, ident.name, wanted)
        };
        self.require_one_meaning(&found, ident).map(|()| found)
    }

    #[inline]
    fn require_one_meaning(&mut self, found: &[Symbol], ident: Ident) -> Checked<()> {
        if !found.iter().skip(1).any(|other| other.conflicts_with(found[0])) {
            return Ok(());
        }
        let message = format!("`{}` has several meanings here", self.tree.text(ident.name));
        let help = "qualify it with its namespace or its structure, or with `::` for a global";
        self.tree.error(ident.span, Code::AmbiguousName, message).help = Some(help.to_owned());
        Err(Reported)
    }

    pub(super) fn undeclared<T>(&mut self, ident: Ident, what: &str) -> Checked<T> {
        let broken = self.scopes.find(ident.name, |symbol| matches!(symbol, Symbol::Broken)).is_some();
        let follows = broken || self.syntax.skipped_names.contains(&ident.name);
        let suggests = !follows && !self.is_quiet && self.tree.cx.diagnostics.error_count() < SUGGESTED_ERRORS;
        let (text, visible) = (self.tree.text(ident.name), if suggests { self.scopes.visible() } else { Vec::new() });
        let others = visible.into_iter().filter(|&name| name != ident.name).map(|name| self.tree.text(name));
        let builtins = super::intrinsics::names().filter(|_| suggests && what == "function");
        let help = match glsl_equivalent(text) {
            Some(equivalent) => Some(format!("that is GLSL's name; HLSL's is `{equivalent}`")),
            None => sema::nearest(text, others.chain(builtins.map(|name| -> &str { name })))
                .map(|nearest| format!("did you mean `{nearest}`?")),
        };
        let message = format!("there is no {what} named `{text}`");
        self.tree.error(ident.span, Code::UndeclaredName, message).follow_on(follows).help = help;
        Err(Reported)
    }

    pub(super) fn name_value(&mut self, ident: Ident) -> Checked<Value> {
        let Some((found, scope)) = self.scopes.find(ident.name, Symbol::is_any) else {
            return if self.tree.text(ident.name) == "this" { self.this(ident.span) } else { self.builtin_name(ident) };
        };
        self.require_one_meaning(&found, ident)?;
        if let Symbol::Variable(id, ..) = found[0]
            && self.body.scope.is_some_and(|body| scope < body)
            && self.scopes.all[scope].kind == ScopeKind::Block
            && !matches!(self.tree.cx.variables[id].qualifiers.storage, Storage::Const | Storage::Private)
        {
            return self.tree.fail(
                ident.span,
                Code::EnclosingLocal,
                "a method cannot use a variable of the function around it",
            );
        }
        self.symbol_value(found[0], ident)
    }

    pub(super) fn path_value(&mut self, path: &ast::Path) -> Checked<Value> {
        let ident = path.last.ident;
        match self.find_path(path, Symbol::is_any)?.first() {
            Some(&Symbol::Template(template)) if path.last.arguments.is_some() => {
                let symbol = self.templates().instantiate_segment(template, &path.last)?;
                self.symbol_value(symbol, ident)
            }
            Some(&symbol) => self.symbol_value(symbol, ident),
            None => {
                let name = self.joined(path);
                self.builtin_name(Ident { name, ..ident })
            }
        }
    }

    fn builtin_name(&mut self, ident: Ident) -> Checked<Value> {
        self.intrinsics().builtin_value(ident.name, ident.span).unwrap_or_else(|| self.undeclared(ident, "variable"))
    }

    pub(super) fn symbol_value(&mut self, symbol: Symbol, ident: Ident) -> Checked<Value> {
        let what = match symbol {
            Symbol::Variable(id, ty, access) => return Ok(self.tree.variable(id, ty, access, ident.span)),
            Symbol::Value(value) => return Ok(self.mention(value, ident)),
            Symbol::Field(owner, index) => {
                let this = self.this(ident.span)?;
                return self.inherited_field(this, owner, index, ident);
            }
            Symbol::Broken | Symbol::Pattern(_) => return Err(Reported),
            Symbol::Functions(_) => "a function, which must be called",
            Symbol::Type(_) => "a type, not a value",
            Symbol::Template(_) => "a template, not a value",
            Symbol::Namespace(_) => "a namespace, not a value",
        };
        self.tree.fail(ident.span, Code::NotAValue, format!("`{}` is {what}", self.tree.text(ident.name)))
    }

    /// A named expression, placed where the name stands.
    fn mention(&mut self, value: Value, ident: Ident) -> Value {
        let node = self.tree.cx.exprs[value.expr];
        let has_identity =
            matches!(node.kind, ExprKind::Once(_) | ExprKind::OncePlace(_)) || self.tree.cx.is_specialized(value.expr);
        if has_identity {
            value
        } else {
            Value { expr: self.tree.cx.add_expr(Expr { span: ident.span, ..node }), ..value }
        }
    }
}

pub(super) fn is_template(symbol: Symbol) -> bool {
    matches!(symbol, Symbol::Template(_) | Symbol::Pattern(_))
}

fn glsl_equivalent(name: &str) -> Option<&'static str> {
    Some(match name {
        "vec2" => "float2",
        "vec3" => "float3",
        "vec4" => "float4",
        "mat3" => "float3x3",
        "mat4" => "float4x4",
        "mix" => "lerp",
        "fract" => "frac",
        "inversesqrt" => "rsqrt",
        "dFdx" => "ddx",
        "dFdy" => "ddy",
        _ => return None,
    })
}
