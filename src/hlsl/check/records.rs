//! Structures, with their bases and bit-fields, and enumerations.

use super::scope::ScopeId;
use super::scope::{ScopeKind, Symbol};
use super::templates::MemberOrigin;
use super::types::{Enum, Record};
use super::{Base, Checked, Checker, Declaration, Field, Ident, RecordId, Shape, Ty, TyKind, Value, ast};
use crate::base::Name;
use crate::consts;
use crate::diag::Code;
use crate::source::Span;

impl<'a> Checker<'a> {
    /// A structure without members yet, inside the current scope.
    pub(super) fn new_record(&mut self, ident: Ident) -> (RecordId, Ty) {
        let (name, scopes) = (self.qualified(ident.name), &mut self.scopes);
        self.tree
            .new_record(Ident { name, ..ident }, |id| scopes.add(scopes.current, ScopeKind::Record(id), ident.name))
    }

    /// Lets the fields of a structure of the language be named.
    pub(super) fn open_builtin_record(&mut self, ty: Ty) {
        let Some(id) = self.tree.record_of(ty).filter(|&id| self.tree.records[id].scope == ScopeId::EMPTY) else {
            return;
        };
        let record = &mut self.tree.records[id];
        record.scope = self.scopes.add(ScopeId::GLOBAL, ScopeKind::Record(id), record.name);
        for (index, field) in record.fields.iter().enumerate() {
            self.scopes.bind(record.scope, field.declaration.ident.name, Symbol::Field(id, index), Span::NONE);
        }
    }

    pub(super) fn record(&mut self, syntax: &'a ast::Record) -> Checked<Ty> {
        if syntax.specialization.is_some() {
            return self.tree.fail(
                syntax.ident.span,
                Code::NotATemplate,
                "a specialization needs `template<>` before it",
            );
        }
        if let Some(owner) = syntax.owner {
            return self.define_outside_record(&self.syntax[owner], syntax);
        }
        let earlier = match self.scopes.own(self.scopes.current, syntax.ident.name, true) {
            Some((Symbol::Type(ty), span)) if !span.is_none() => self.tree.record_of(ty).map(|id| (id, ty)),
            _ => None,
        };
        let (id, ty) = match earlier {
            Some((id, ty)) if syntax.members.is_none() || self.is_only_declared(id) => (id, ty),
            _ => self.new_record(syntax.ident),
        };
        self.declare(syntax.ident, Symbol::Type(ty));
        self.leak(syntax.ident, Symbol::Type(ty));
        self.define_record(id, syntax);
        Ok(ty)
    }

    /// `struct Outer::Inner { ... }`
    fn define_outside_record(&mut self, owner: &ast::Path, syntax: &'a ast::Record) -> Checked<Ty> {
        let home = self.owner_scope(owner)?;
        let declared = match self.scopes.own(home, syntax.ident.name, true) {
            Some((Symbol::Type(ty), _)) => self.tree.record_of(ty).filter(|&id| self.is_only_declared(id)),
            _ => None,
        };
        let Some(id) = declared else { return self.undeclared(syntax.ident, "structure without a definition") };
        if self.member_origin() != MemberOrigin::Plain {
            let parent = self.member_scope(home);
            self.scopes.set_parent(self.tree.records[id].scope, parent);
        }
        self.define_record(id, syntax);
        Ok(self.tree.intern(TyKind::Record(id)))
    }

    fn is_only_declared(&self, id: RecordId) -> bool {
        let Record { complete, scope, instance, .. } = &self.tree.records[id];
        !complete && instance.is_none() && self.scopes.outward(self.scopes.current).all(|open| open != *scope)
    }

    pub(super) fn define_record(&mut self, id: RecordId, syntax: &'a ast::Record) {
        let Some(members) = &syntax.members else { return };
        let (record, fields) = (
            &mut self.tree.records[id],
            members.iter().filter(|member| matches!(member, ast::Item::Variables(_))).count(),
        );
        record.is_interface = syntax.is_interface;
        record.fields.reserve_exact(fields);
        self.tree.cx.types[record.shared].members.reserve_exact(fields);
        self.within(self.tree.records[id].scope, |checker| {
            let ty = checker.tree.intern(TyKind::Record(id));
            checker.declare(syntax.ident, Symbol::Type(ty));
            for base in &syntax.bases {
                checker.inherit(id, base).ok();
            }
            checker.items(members);
        });
        self.tree.records[id].complete = true;
    }

    fn inherit(&mut self, id: RecordId, &ast::Base { ref path, is_dependent }: &'a ast::Base) -> Checked<()> {
        let (span, is_bare) = (path.last.ident.span, !path.is_qualified() && path.last.arguments.is_none());
        let is_unknown = is_bare && self.quietly(|checker| checker.path_type(path)).is_none();
        if is_unknown && self.tree.tolerates(span, "no type has this name, so it is ignored as a base") {
            return Ok(());
        }
        let ty = self.path_type(path)?;
        self.templates().define_instance(ty, span)?;
        let Some(base) = self.tree.record_of(ty) else {
            return self.tree.fail(
                span,
                Code::InvalidBase,
                format!("`{}` is not a structure, so it cannot be a base", self.tree.type_name(ty)),
            );
        };
        if self.tree.records[base].is_interface && self.tree.records[base].complete {
            self.tree.records[id].interfaces.push(base);
        } else {
            if self.tree.is_dxc() && self.tree.origin.is_none() && !self.tree.records[id].fields.is_empty() {
                return self.tree.fail(
                    span,
                    Code::InvalidBase,
                    "a structure has only one base that is not an interface",
                );
            }
            self.require_complete(ty, span)?;
            self.tree.require_shallow(self.tree.type_depth(ty), span)?;
            self.tree.records[id].converts_as =
                self.tree.records[id].converts_as.or(self.tree.records[base].converts_as);
            let (scope, import) = (&mut self.scopes.all[self.tree.records[id].scope], self.tree.records[base].scope);
            scope.imports.push(import);
            scope.dependent_bases.extend(is_dependent.then_some(import));
            self.tree.push_field(id, Declaration::bare(Ident { name: Name::EMPTY, span }, ty), None, true);
        }
        Ok(())
    }

    pub(super) fn declare_field(
        &mut self,
        id: RecordId,
        declaration: Declaration<'a>,
        width: Option<&'a ast::Expr>,
    ) -> Checked<()> {
        let Declaration { ident, ty, .. } = declaration;
        if self.tree.records[id].is_interface {
            return self.tree.fail(ident.span, Code::MisplacedDeclaration, "an interface can only have methods");
        }
        self.require_complete(ty, ident.span)?;
        self.tree.require_shallow(self.tree.type_depth(ty), ident.span)?;
        if let Some(initializer) = declaration.initializer
            && !self.tree.tolerates(initializer.span, "the initializer of a member is ignored")
        {
            return self.tree.fail(
                initializer.span,
                Code::MisplacedInitializer,
                "only a `static` member can have an initializer",
            );
        }
        let width = width.map(|width| self.expr(width)).transpose()?.or_else(|| self.named_width(&declaration));
        let width = width.map(|width| self.bit_width(ty, ident, width)).transpose()?;
        let offset = self.attribute_number(self.tree.attribute(declaration.attributes, "vk", "offset"))?;
        let declaration = Declaration { initializer: None, ..declaration };
        let (decorations, spelled_offset) = self.inline_spirv().member_decorations(id, &declaration)?;
        self.declare(ident, Symbol::Field(id, self.tree.records[id].fields.len()));
        self.tree.push_field(id, declaration, width, false);
        let (offset, members) =
            (offset.or(spelled_offset), &mut self.tree.cx.types[self.tree.records[id].shared].members);
        if let Some(member) = members.last_mut().filter(|_| offset.is_some() || !decorations.is_empty()) {
            let layout = member.qualifiers.layout_mut();
            (layout.offset, layout.decorations) = (offset, decorations);
        }
        Ok(())
    }

    /// The `BITS` of `uint field : BITS`, where that is a constant and not a semantic.
    fn named_width(&mut self, declaration: &Declaration) -> Option<Value> {
        let is_integer = self
            .tree
            .numeric(declaration.ty)
            .is_some_and(|numeric| numeric.shape == Shape::Scalar && !numeric.base.is_float());
        let ident = declaration.annotations.semantic.filter(|_| is_integer && self.tree.is_2021())?;
        let symbol =
            self.scopes.find(ident.name, |symbol| matches!(symbol, Symbol::Variable(..) | Symbol::Value(_)))?.0[0];
        self.symbol_value(symbol, ident).ok().filter(|&value| self.tree.integer_of(value).is_some())
    }

    fn bit_width(&mut self, ty: Ty, ident: Ident, width: Value) -> Checked<u32> {
        let Some(numeric) =
            self.tree.numeric(ty).filter(|numeric| numeric.shape == Shape::Scalar && !numeric.base.is_float())
        else {
            return self.tree.fail(
                ident.span,
                Code::BitField,
                format!("a bit-field must be an integer, not `{}`", self.tree.type_name(ty)),
            );
        };
        let (span, most) = (self.tree.span_of(width), numeric.base.scalar().bits());
        let width = u32::try_from(self.tree.require_integer(width, span)?).unwrap_or(u32::MAX);
        if width > most || width == 0 && ident.name != Name::EMPTY {
            return self.tree.fail(
                span,
                Code::BitField,
                format!("a bit-field of `{numeric}` must be from 1 to {most} bits wide"),
            );
        }
        Ok(width)
    }

    pub(super) fn enumeration(&mut self, syntax: &'a ast::Enum) -> Checked<Ty> {
        let (mut underlying, is_natural) = (Base::I32, syntax.underlying.is_none() && !syntax.scoped);
        if let Some(specifier) = &syntax.underlying {
            let ty = self.specified_type(specifier)?;
            match self.tree.numeric(ty) {
                Some(numeric) if numeric.shape == Shape::Scalar && !numeric.base.is_float() => {
                    underlying = numeric.base
                }
                _ => {
                    return self.tree.fail(
                        specifier.span,
                        Code::InvalidBase,
                        "an enumeration must be based on an integer",
                    );
                }
            }
        }
        let id = match self.scopes.own(self.scopes.current, syntax.ident.name, true) {
            Some((Symbol::Type(ty), _))
                if let TyKind::Enum(id) = self.tree.kind(ty)
                    && self.tree.enums[id].underlying == underlying
                    && (self.tree.enums[id].is_empty || syntax.enumerators.is_empty()) =>
            {
                id
            }
            _ => {
                let scope = self.scopes.add(self.scopes.current, ScopeKind::Auxiliary, Name::EMPTY);
                let name = self.qualified(syntax.ident.name);
                self.tree.enums.push(Enum { name, underlying, scope, is_natural, is_empty: true, values: Vec::new() })
            }
        };
        self.tree.enums[id].is_empty &= syntax.enumerators.is_empty();
        let (ty, scope, mut next) = (self.tree.intern(TyKind::Enum(id)), self.tree.enums[id].scope, 0);
        self.declare(syntax.ident, Symbol::Type(ty));
        for (ident, value) in &syntax.enumerators {
            let given =
                value.as_ref().and_then(|value| self.within(scope, |checker| checker.constant_integer(value)).ok());
            let number = given.unwrap_or(next);
            self.tree.enums[id].is_natural &= number >= 0;
            let symbol = Symbol::Value(self.tree.filled(ty, consts::Value::Int(number), ident.span));
            self.within(if syntax.scoped { scope } else { self.scopes.current }, |checker| {
                checker.declare(*ident, symbol)
            });
            self.scopes.bind(scope, ident.name, symbol, ident.span);
            self.tree.enums[id].values.push(number);
            next = number.wrapping_add(1);
        }
        Ok(ty)
    }
}

impl Field<'_> {
    /// Whether it is a bit-field without a name.
    pub fn is_padding(&self) -> bool {
        self.bits.is_some() && self.declaration.ident.name == Name::EMPTY
    }
}
