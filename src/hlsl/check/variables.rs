//! Variables: local, static, shared and constant. Uniforms and resources are in `resources`.

use super::placement::Place;
use super::scope::{ScopeKind, Symbol};
use super::templates::MemberOrigin;
use super::{Access, Checked, Checker, Declaration, Ident, Modifiers, Ty, Value, ast};
use crate::diag::Code;
use crate::hir::{self, Declarator, IfArm, StmtId, StmtKind, VariableId};
use crate::types::{Flags, Qualifiers, Storage};

impl<'a> Checker<'a> {
    pub(super) fn declare_variable(
        &mut self,
        declaration: Declaration<'a>,
        declarator: &'a ast::Declarator,
    ) -> Checked<()> {
        let Declaration { ident, ty, modifiers, .. } = declaration;
        let place = match self.scopes.all[self.scopes.home()].kind {
            ScopeKind::Block => Place::Local,
            ScopeKind::Record(_) if modifiers.contains(Modifiers::STATIC) => Place::StaticMember,
            ScopeKind::Record(_) => Place::Field,
            _ => Place::Global,
        };
        self.tree.check_placement(place, &declaration);
        if let Some(owner) = declarator.owner {
            return self.define_static_member(declaration, &self.syntax[owner]);
        }
        if modifiers.intersects(Modifiers::INOUT) && place == Place::Global && !self.tree.is_dxc() {
            return self.tree.fail(ident.span, Code::MisplacedQualifier, "only a parameter can be `in` or `out`");
        }
        let is_static = modifiers.contains(Modifiers::STATIC);
        let is_plain_local = !is_static && place == Place::Local;
        if self.tree.is_hit_object(self.tree.innermost(ty)) && !(is_plain_local && self.tree.is_hit_object(ty)) {
            let message = "SPIR-V cannot copy a hit object, so one can only be a local variable or a parameter";
            return self.tree.fail(ident.span, Code::NotExpressible, message);
        }
        match (self.scopes.all[self.scopes.home()].kind, declarator.bit_width.map(|width| &self.syntax[width])) {
            (ScopeKind::Record(id), width) if !is_static => self.declare_field(id, declaration, width),
            (_, Some(width)) => {
                self.tree.fail(width.span, Code::BitField, "only a member of a structure can be a bit-field")
            }
            _ if self.tree.plain(ty) == Ty::STRING => self.declare_string(declaration),
            _ if self.tree.innermost(ty) == Ty::VOID => self.require_complete(Ty::VOID, ident.span),
            (ScopeKind::Block, _) => self.declare_local(declaration),
            _ => self.declare_outside_functions(declaration),
        }
    }

    fn declare_string(&mut self, declaration: Declaration<'a>) -> Checked<()> {
        let value = declaration.initializer.map(|text| self.initializer(Ty::STRING, text)).transpose()?;
        let empty = hir::ExprKind::String(crate::base::Name::EMPTY);
        let value = value.unwrap_or_else(|| self.tree.node(empty, Ty::STRING, declaration.ident.span));
        self.declare(declaration.ident, Symbol::Value(value));
        Ok(())
    }

    fn declare_local(&mut self, declaration: Declaration<'a>) -> Checked<()> {
        let Declaration { ident, modifiers, .. } = declaration;
        if modifiers.intersects(Modifiers::GROUPSHARED | Modifiers::EXTERN) && !modifiers.contains(Modifiers::STATIC) {
            self.tree.tolerates(ident.span, "a `groupshared` or `extern` variable should be global");
        }
        let is_static = modifiers.contains(Modifiers::STATIC);
        let storage = match is_static {
            _ if let Some(storage) = self.inline_spirv().spelled_storage(&declaration)? => storage,
            _ if modifiers.contains(Modifiers::GROUPSHARED) => Storage::Shared,
            true => Storage::Private,
            false => Storage::Local,
        };
        let (variable, value) = self.define_variable(declaration, storage)?;
        if self.tree.is_hit_object(declaration.ty) && storage == Storage::Local {
            let value = value.unwrap_or_else(|| self.tree.empty_hit_object(ident.span));
            let place = self.tree.variable(variable, value.ty, Access::Writable, ident.span);
            let record = StmtKind::Expr(self.tree.record_hit_object(place, value, ident.span)?.expr);
            let statements = [self.declare_statement(variable, None, ident), self.tree.statement(record, ident.span)];
            self.body.statements.extend(statements);
            return Ok(());
        }
        let statement = match value {
            Some(value) if is_static && self.tree.cx.is_constant_expression(value.expr) => {
                self.initialize_global(variable, value, ident);
                return Ok(());
            }
            Some(value) if is_static => self.initialize_on_first_pass(variable, value, ident),
            None if self.tree.cx.variables[variable].qualifiers.storage != Storage::Local => return Ok(()),
            _ => self.declare_statement(variable, value, ident),
        };
        self.body.statements.push(statement);
        Ok(())
    }

    fn declare_outside_functions(&mut self, declaration: Declaration<'a>) -> Checked<()> {
        let Declaration { ident, modifiers, attributes, .. } = declaration;
        let id = self.tree.attribute(attributes, "vk", "constant_id").or(self.tree.attribute(
            attributes,
            "layout",
            "constant_id",
        ));
        if let Some(id) = self.attribute_number(id)? {
            return self.declare_specialization_constant(declaration, id);
        }
        let is_builtin = ["ext_builtin_input", "ext_builtin_output"]
            .iter()
            .any(|name| self.tree.attribute(attributes, "vk", name).is_some());
        // DXC takes a `const` global for a uniform with a default, and glslang for a constant.
        let is_constant = !self.tree.is_dxc()
            && modifiers & (Modifiers::CONST | Modifiers::UNIFORM) == Modifiers::CONST
            && declaration.initializer.is_some();
        let storage = if let Some(value) = self.inline_spirv().declare_spelled_resource(&declaration)? {
            self.declare(ident, Symbol::Value(value));
            return Ok(());
        } else if let Some(storage) = self.inline_spirv().spelled_storage(&declaration)? {
            storage
        } else if modifiers.contains(Modifiers::GROUPSHARED) {
            Storage::Shared
        } else if (modifiers.contains(Modifiers::STATIC) || is_constant) && !is_builtin {
            Storage::Private
        } else {
            self.require_complete(self.tree.innermost(declaration.ty), ident.span)?;
            let value = self.globals().declare_global(&declaration)?;
            self.declare(ident, Symbol::Value(value));
            return Ok(());
        };
        if let (variable, Some(value)) = self.define_variable(declaration, storage)? {
            self.initialize_global(variable, value, ident);
        }
        Ok(())
    }

    /// Declares the variable, and gives the value that is still to be stored in it. A constant has none.
    fn define_variable(
        &mut self,
        mut declaration: Declaration<'a>,
        storage: Storage,
    ) -> Checked<(VariableId, Option<Value>)> {
        let Declaration { ident, modifiers, mut initializer, .. } = declaration;
        if let Some(ignored) = initializer.take_if(|_| storage == Storage::Shared) {
            self.tree.warn(
                ignored.span,
                Code::IgnoredInitializer,
                "a `groupshared` variable cannot be initialized; this is ignored",
            );
        }
        let is_const = modifiers.contains(Modifiers::CONST);
        // A variable is visible in its own initializer, though glslang looks past it to an outer one.
        let sees_itself = !is_const
            && self.scopes.find(ident.name, Symbol::is_any).is_none()
            && self.tree.leaf_count(declaration.ty) > 0;
        let early = sees_itself.then(|| self.bind_variable(&declaration, storage)).transpose()?;
        let value = initializer.map(|initializer| self.initializer(declaration.ty, initializer));
        if let Some(Ok(value)) = value {
            declaration.ty = self.tree.with_qualifiers(value.ty, self.tree.type_qualifiers(declaration.ty));
        }
        let value = value.transpose()?;
        let is_fixed = is_const && value.is_some_and(|value| self.tree.cx.is_constant_expression(value.expr));
        let variable = early
            .map_or_else(|| self.bind_variable(&declaration, if is_fixed { Storage::Const } else { storage }), Ok)?;
        if is_fixed {
            self.tree.cx.variables[variable].initializer = value.map(|value| value.expr);
            return Ok((variable, None));
        }
        if storage == Storage::Private && value.is_none() && !self.tree.holds_opaque(declaration.ty) {
            self.tree.cx.variables[variable].qualifiers.flags |= Flags::NULL_INITIALIZED;
        }
        Ok((variable, value))
    }

    fn bind_variable(&mut self, declaration: &Declaration<'a>, storage: Storage) -> Checked<VariableId> {
        let Declaration { ident, ty, modifiers, .. } = *declaration;
        self.require_complete(ty, ident.span)?;
        let is_const = modifiers.contains(Modifiers::CONST);
        let mut qualifiers = self.tree.qualifiers(declaration, storage);
        qualifiers.flags.set(Flags::CONST, is_const);
        self.inline_spirv().spelled_decorations(declaration.attributes, &mut qualifiers)?;
        self.inline_spirv().require_for_type(ty);
        let name = if storage == Storage::Local { ident.name } else { self.qualified(ident.name) };
        let variable = self.tree.add_variable(Ident { name, ..ident }, ty, qualifiers);
        self.declare(ident, Symbol::Variable(variable, ty, if is_const { Access::ReadOnly } else { Access::Writable }));
        Ok(variable)
    }

    fn declare_specialization_constant(&mut self, declaration: Declaration<'a>, id: u32) -> Checked<()> {
        let Declaration { ident, ty, .. } = declaration;
        let value = declaration.initializer.map(|initializer| self.initializer(ty, initializer)).transpose()?;
        let Some(value) =
            value.filter(|&value| self.tree.numeric(ty).is_some() && matches!(self.tree.constant_of(value), Some([_])))
        else {
            return self.tree.fail(
                ident.span,
                Code::SpecializationConstant,
                "a specialization constant must be a scalar with a constant default",
            );
        };
        let modifiers = declaration.modifiers | Modifiers::CONST;
        let variable = self.bind_variable(&Declaration { modifiers, ..declaration }, Storage::Const)?;
        self.tree.cx.variables[variable].qualifiers.layout_mut().constant_id = Some(id);
        self.tree.cx.variables[variable].initializer = Some(value.expr);
        Ok(())
    }

    /// `const int S::member = 1;`
    fn define_static_member(&mut self, declaration: Declaration<'a>, owner: &ast::Path) -> Checked<()> {
        let (ident, scope) = (declaration.ident, self.owner_scope(owner)?);
        let (origin, key) = (self.member_origin(), (scope, ident.name));
        let Some(initializer) = declaration.initializer.filter(|_| !self.templates.specialized_members.contains(&key))
        else {
            return Ok(());
        };
        let (variable, ty, access) = match self.scopes.own(scope, ident.name, false) {
            Some((Symbol::Variable(variable, ty, access), _)) => (Some(variable), ty, access),
            Some((Symbol::Value(generic), _)) if origin == MemberOrigin::Specialized => {
                (None, generic.ty, Access::ReadOnly)
            }
            _ => return self.undeclared(ident, "static member"),
        };
        self.templates.specialized_members.extend((origin == MemberOrigin::Specialized).then_some(key));
        let inside = self.member_scope(scope);
        let value = self.within(inside, |checker| checker.initializer(ty, initializer))?;
        if access == Access::ReadOnly && self.tree.constant_of(value).is_some() {
            self.scopes.bind(scope, ident.name, Symbol::Value(value), ident.span);
        }
        match variable.filter(|&variable| self.tree.cx.variables[variable].qualifiers.storage != Storage::Const) {
            Some(variable) => {
                self.tree.cx.variables[variable].qualifiers.flags -= Flags::NULL_INITIALIZED;
                self.initialize_global(variable, value, ident);
            }
            None if self.tree.constant_of(value).is_none() => {
                return self.tree.fail(
                    initializer.span,
                    Code::NotConstant,
                    "this member is already a constant, so this must be one",
                );
            }
            None => {}
        }
        Ok(())
    }

    fn declare_statement(&mut self, variable: VariableId, value: Option<Value>, ident: Ident) -> StmtId {
        let declarator = Declarator { variable, value: value.map(|value| value.expr), span: ident.span };
        self.tree.statement(StmtKind::Declare([declarator].into()), ident.span)
    }

    fn initialize_global(&mut self, variable: VariableId, value: Value, ident: Ident) {
        let statement = self.declare_statement(variable, Some(value), ident);
        self.tree.unit.items.push(hir::Item::Initialize(statement));
    }

    /// `if (pending) { variable = value; pending = false; }`
    fn initialize_on_first_pass(&mut self, variable: VariableId, value: Value, ident: Ident) -> StmtId {
        let (span, text) = (ident.span, format!("{}.pending", self.tree.text(ident.name)));
        let name = self.tree.cx.names.intern(&text);
        let flag = self.tree.add_variable(Ident { name, span }, Ty::BOOL, Qualifiers::new(Storage::Private));
        let [yes, no] = [true, false].map(|value| self.tree.boolean(value, span));
        self.initialize_global(flag, yes, ident);
        let (pending, target) = (
            self.tree.variable(flag, Ty::BOOL, Access::Writable, span),
            self.tree.variable(variable, value.ty, Access::Writable, span),
        );
        let steps = [self.tree.store(target, value, span), self.tree.store(pending, no, span)];
        let steps = self.tree.sequence(&steps, span);
        let body = Some(self.tree.statement(StmtKind::Expr(steps.expr), span));
        let arm = IfArm { condition: pending.expr, body, control: spirv::SelectionControl::NONE, span };
        self.tree.statement(StmtKind::If { arms: vec![arm], otherwise: None }, span)
    }
}
