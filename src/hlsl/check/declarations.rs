//! The declarations of a file, namespace, structure or block.

use super::overloads::sets_of;
use super::placement::Place;
use super::scope::{ScopeId, ScopeKind, Symbol};
use super::{Checked, Checker, Declaration, Ident, Modifiers, Ty, TypeQualifiers, Value, ast};
use crate::base::{Name, limits};
use crate::diag::Code;

impl<'a> Checker<'a> {
    /// The bodies of methods and of template instances are checked after the outermost declaration around them.
    pub(super) fn global_items(&mut self, items: &'a [ast::Item]) {
        for item in items {
            if self.tree.cx.diagnostics.error_count() >= limits::ERRORS {
                return;
            }
            self.item(item).ok();
            self.check_pending_bodies();
        }
    }

    pub(super) fn items(&mut self, items: &'a [ast::Item]) {
        for item in items {
            self.item(item).ok();
        }
    }

    pub(super) fn item(&mut self, item: &'a ast::Item) -> Checked<()> {
        let syntax = self.syntax;
        match *item {
            ast::Item::Variables(variables) => self.variables(&syntax[variables]),
            ast::Item::Typedef(names) => {
                let names = &syntax[names];
                let ty = self.mentioned_type(&names.specifier);
                self.each_declaration(names, ty, &mut Self::declare_alias)
            }
            ast::Item::Function(function) => self.declare_function(&syntax[function])?,
            ast::Item::Buffer(ref buffer) => self.buffer(buffer)?,
            ast::Item::Namespace(ident, ref items) => self.namespace(ident, items)?,
            ast::Item::NamespaceAlias(ident, path) => match self.find_namespace(&syntax[path])? {
                Some(scope) => self.declare(ident, Symbol::Namespace(scope)),
                None => return self.undeclared(syntax[path].last.ident, "namespace"),
            },
            ast::Item::UsingNamespace(path) => self.use_namespace(&syntax[path])?,
            ast::Item::Group(ref items) => self.items(items),
            ast::Item::Using(path) => self.use_name(&syntax[path])?,
            ast::Item::Template(ref template) => self.templates().declare_template(template)?,
            ast::Item::StaticAssert { condition, message } => {
                let condition = &syntax[condition];
                if self.constant_integer(condition)? == 0 {
                    let reason = message.map(|text| format!(": {}", self.tree.text(text))).unwrap_or_default();
                    return self.tree.fail(
                        condition.span,
                        Code::StaticAssertion,
                        format!("this assertion fails{reason}"),
                    );
                }
            }
        }
        Ok(())
    }

    /// A name whose declaration fails is still declared, so that its uses are not reported too.
    fn each_declaration(
        &mut self,
        variables: &'a ast::Variables,
        ty: Checked<Ty>,
        declare: &mut dyn FnMut(&mut Self, Declaration<'a>, &'a ast::Declarator) -> Checked<()>,
    ) {
        for declarator in &self.syntax[variables.declarators] {
            let declaration =
                ty.and_then(|ty| self.declaration(variables.attributes, &variables.specifier, ty, declarator));
            if declaration.and_then(|declaration| declare(self, declaration, declarator)).is_err() {
                self.declare_broken(declarator.ident);
            }
        }
    }

    pub(super) fn declare_broken(&mut self, ident: Ident) {
        if self.scopes.own(self.scopes.current, ident.name, false).is_none() {
            self.declare(ident, Symbol::Broken);
        }
    }

    pub(super) fn is_auto(&self, specifier: &ast::TypeSpecifier) -> bool {
        self.syntax.type_path(specifier).is_some_and(|path| self.tree.cx.names.bytes(path.last.ident.name) == b"auto")
    }

    pub(super) fn variables(&mut self, variables: &'a ast::Variables) {
        if !self.is_auto(&variables.specifier) {
            let ty = self.specified_type(&variables.specifier);
            return self.each_declaration(variables, ty, &mut |checker, mut declaration, declarator| {
                if let Some(initializer) = declaration.initializer.filter(|_| checker.tree.is_interface(declaration.ty))
                {
                    let value = checker.previewed(initializer)?;
                    declaration.ty =
                        checker.implementation(checker.tree.plain(declaration.ty), value, initializer.span)?;
                }
                let declaration = checker.sized_by_use(declaration, std::ptr::from_ref(declarator).addr());
                checker.declare_variable(declaration, declarator)
            });
        }
        for declarator in &self.syntax[variables.declarators] {
            let declaration = self
                .deduced_type(declarator)
                .and_then(|ty| self.declaration(variables.attributes, &variables.specifier, ty, declarator));
            if declaration.and_then(|declaration| self.declare_variable(declaration, declarator)).is_err() {
                self.declare_broken(declarator.ident);
            }
        }
    }

    /// The type of an `auto` variable.
    fn deduced_type(&mut self, declarator: &'a ast::Declarator) -> Checked<Ty> {
        let Some(initializer) = declarator.initializer else {
            return self.tree.fail(
                declarator.ident.span,
                Code::MissingInitializer,
                "an `auto` variable needs an initializer",
            );
        };
        self.previewed(&self.syntax[initializer]).map(|value| self.tree.concrete_type(value))
    }

    /// The value of an initializer that the declaration will check again, and give its warnings then.
    pub(super) fn previewed(&mut self, initializer: &'a ast::Expr) -> Checked<Value> {
        self.quietly(|checker| checker.expr(initializer)).map_or_else(|| self.expr(initializer), Ok)
    }

    fn declare_alias(&mut self, declaration: Declaration<'a>, _: &'a ast::Declarator) -> Checked<()> {
        self.tree.check_placement(Place::Alias, &declaration);
        let constant = declaration.modifiers.contains(Modifiers::CONST);
        let volatile =
            declaration.modifiers.contains(Modifiers::VOLATILE) || self.tree.type_qualifiers(declaration.ty).volatile;
        let ty = self.tree.with_qualifiers(
            declaration.ty,
            TypeQualifiers { constant, volatile, ..self.tree.type_qualifiers(declaration.ty) },
        );
        if let Some(id) = self.tree.record_of(ty).filter(|&id| self.tree.records[id].name == Name::EMPTY) {
            self.tree.records[id].name = declaration.ident.name;
            self.tree.cx.types[self.tree.records[id].shared].name = declaration.ident.name;
        }
        self.declare(declaration.ident, Symbol::Type(ty));
        self.inline_spirv().attach_requirements(ty, declaration.attributes)
    }

    fn require_namespace_scope(&mut self, ident: Ident, what: &str) -> Checked<()> {
        if self.scopes.all[self.scopes.current].kind == ScopeKind::Namespace {
            return Ok(());
        }
        self.tree.fail(
            ident.span,
            Code::MisplacedDeclaration,
            format!("{what} cannot be declared in a function or structure"),
        )
    }

    fn buffer(&mut self, buffer: &'a ast::Buffer) -> Checked<()> {
        let is_local = self.scopes.all[self.scopes.current].kind == ScopeKind::Block;
        if !(is_local && self.tree.tolerates(buffer.ident.span, "this buffer is declared in a function")) {
            self.require_namespace_scope(buffer.ident, "a buffer")?;
        }
        let mut block = self.globals().open_buffer(buffer);
        for item in &buffer.members {
            match *item {
                ast::Item::Variables(variables)
                    if let variables = &self.syntax[variables]
                        && !variables.specifier.modifiers.intersects(Modifiers::STATIC | Modifiers::GROUPSHARED) =>
                {
                    let ty = self.specified_type(&variables.specifier);
                    self.each_declaration(variables, ty, &mut |checker, declaration, declarator| {
                        let member = checker.sized_by_use(declaration, std::ptr::from_ref(declarator).addr());
                        checker.require_complete(checker.tree.innermost(member.ty), member.ident.span)?;
                        checker.tree.check_placement(Place::BufferMember, &member);
                        let block = block.as_mut().map_err(|reported| *reported)?;
                        let symbol = Symbol::Value(checker.globals().declare_in(block, &member)?);
                        checker.declare(member.ident, symbol);
                        checker.leak(member.ident, symbol);
                        Ok(())
                    });
                }
                _ => self.item(item).unwrap_or_default(),
            }
        }
        block.map(|block| self.globals().close_buffer(block))
    }

    fn namespace(&mut self, ident: Ident, items: &'a [ast::Item]) -> Checked<()> {
        self.require_namespace_scope(ident, "a namespace")?;
        let scope = match self.scopes.own(self.scopes.current, ident.name, true) {
            Some((Symbol::Namespace(scope), _)) => scope,
            _ if ident.name == Name::EMPTY => self.scopes.current,
            _ => {
                let scope = self.scopes.add(self.scopes.current, ScopeKind::Namespace, ident.name);
                self.declare(ident, Symbol::Namespace(scope));
                scope
            }
        };
        self.within(scope, |checker| checker.global_items(items));
        Ok(())
    }

    fn find_namespace(&mut self, path: &ast::Path) -> Checked<Option<ScopeId>> {
        let found = self.find_path(path, |symbol| matches!(symbol, Symbol::Namespace(_)))?;
        Ok(if let Some(&Symbol::Namespace(scope)) = found.first() { Some(scope) } else { None })
    }

    fn use_namespace(&mut self, path: &ast::Path) -> Checked<()> {
        match self.find_namespace(path)? {
            Some(scope) => self.scopes.use_namespace(scope),
            _ if self.tree.text(path.last.ident.name) == "dx" => self.tree.uses_dx = true,
            _ if matches!(self.tree.text(path.last.ident.name), "hlsl" | "vk") => {}
            _ => return self.undeclared(path.last.ident, "namespace"),
        }
        Ok(())
    }

    fn use_name(&mut self, path: &ast::Path) -> Checked<()> {
        let found = self.find_path(path, Symbol::is_any)?;
        match found.first() {
            Some(Symbol::Functions(_)) => {
                sets_of(&found).into_iter().for_each(|set| self.overloads().import_overloads(path.last.ident, set));
            }
            Some(&symbol) => self.declare(path.last.ident, symbol),
            None => return self.undeclared(path.last.ident, "declaration"),
        }
        Ok(())
    }
}
