//! Structures, with their bases and bit-fields, and enumerations.

use super::scope::{ScopeKind, Symbol};
use super::templates::MemberOrigin;
use super::types::{BitRange, Completion, Enum, Record};
use super::{Base, Checked, Checker, Declaration, Field, Ident, RecordId, Shape, Ty, TyKind, Value, ast};
use crate::base::{HashSet, Name};
use crate::consts;
use crate::diag::Code;
use crate::source::Span;
use crate::types::{Member, Storage, Struct};

impl<'a> Checker<'a> {
    /// A structure without members yet, inside the current scope.
    pub(super) fn new_record(&mut self, ident: Ident) -> (RecordId, Ty) {
        let (name, id) = (self.qualified(ident.name), RecordId::at(self.records.len()));
        let (shared, _) = self.cx.types.add_struct(Struct { name, span: ident.span, members: Vec::new(), block: None });
        let scope = self.scopes.add(self.scopes.current, ScopeKind::Record(id), ident.name);
        let fields = Vec::new();
        self.records.push(Record {
            name,
            shared,
            fields,
            scope,
            complete: false,
            instance: None,
            completion: Completion::Begun,
            depth: 1,
            leaves: 0,
            parts: 0,
            is_interface: false,
            interfaces: Vec::new(),
        });
        (id, self.intern(TyKind::Record(id)))
    }

    /// A structure that the language itself declares.
    pub fn add_record(&mut self, name: &str, fields: &[(&str, Ty)]) -> Ty {
        let ident = Ident { name: self.cx.names.intern(name), span: Span::NONE };
        let (id, ty) = self.within(super::scope::ScopeId::GLOBAL, |checker| checker.new_record(ident));
        for &(name, ty) in fields {
            let ident = Ident { name: self.cx.names.intern(name), span: Span::NONE };
            self.within(self.records[id].scope, |checker| {
                checker.push_field(id, Declaration::bare(ident, ty), None, false)
            });
        }
        self.records[id].complete = true;
        ty
    }

    pub(super) fn record(&mut self, syntax: &'a ast::Record) -> Checked<Ty> {
        if syntax.specialization.is_some() {
            return self.fail(syntax.ident.span, Code::NotATemplate, "a specialization needs `template<>` before it");
        }
        if let Some(owner) = &syntax.owner {
            return self.define_outside_record(owner, syntax);
        }
        let earlier = match self.scopes.own(self.scopes.current, syntax.ident.name, true) {
            Some((Symbol::Type(ty), span)) if !span.is_none() => self.record_of(ty).map(|id| (id, ty)),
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
    fn define_outside_record(&mut self, owner: &'a ast::Path, syntax: &'a ast::Record) -> Checked<Ty> {
        let home = self.owner_scope(owner)?;
        let declared = match self.scopes.own(home, syntax.ident.name, true) {
            Some((Symbol::Type(ty), _)) => self.record_of(ty).filter(|&id| self.is_only_declared(id)),
            _ => None,
        };
        let Some(id) = declared else { return self.undeclared(syntax.ident, "structure without a definition") };
        if self.member_origin() != MemberOrigin::Plain {
            self.scopes.all[self.records[id].scope].parent = Some(self.member_scope(home));
        }
        self.define_record(id, syntax);
        Ok(self.intern(TyKind::Record(id)))
    }

    fn is_only_declared(&self, id: RecordId) -> bool {
        let Record { complete, scope, instance, .. } = &self.records[id];
        !complete && instance.is_none() && self.scopes.outward(self.scopes.current).all(|open| open != *scope)
    }

    pub(super) fn define_record(&mut self, id: RecordId, syntax: &'a ast::Record) {
        let Some(members) = &syntax.members else { return };
        self.records[id].is_interface = syntax.is_interface;
        self.within(self.records[id].scope, |checker| {
            let ty = checker.intern(TyKind::Record(id));
            checker.declare(syntax.ident, Symbol::Type(ty));
            for base in &syntax.bases {
                checker.inherit(id, base).ok();
            }
            checker.items(members);
        });
        self.records[id].complete = true;
    }

    fn inherit(&mut self, id: RecordId, path: &'a ast::Path) -> Checked<()> {
        let (span, is_bare) = (path.last.ident.span, !path.is_qualified() && path.last.arguments.is_none());
        let is_unknown = is_bare && self.quietly(|checker| checker.path_type(path)).is_none();
        if is_unknown && self.tolerates(span, "no type has this name, so it is ignored as a base") {
            return Ok(());
        }
        let ty = self.path_type(path)?;
        self.define_instance(ty, span)?;
        let Some(base) = self.record_of(ty) else {
            return self.fail(
                span,
                Code::InvalidBase,
                format!("`{}` is not a structure, so it cannot be a base", self.type_name(ty)),
            );
        };
        if self.records[base].is_interface && self.records[base].complete {
            self.records[id].interfaces.push(base);
        } else {
            self.require_complete(ty, span)?;
            self.require_shallow(self.type_depth(ty), span)?;
            self.scopes.all[self.records[id].scope].imports.push(self.records[base].scope);
            self.push_field(id, Declaration::bare(Ident { name: Name::EMPTY, span }, ty), None, true);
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
        if self.records[id].is_interface {
            return self.fail(ident.span, Code::MisplacedDeclaration, "an interface can only have methods");
        }
        self.require_complete(ty, ident.span)?;
        self.require_shallow(self.type_depth(ty), ident.span)?;
        if let Some(initializer) = declaration.initializer
            && !self.tolerates(initializer.span, "the initializer of a member is ignored")
        {
            return self.fail(
                initializer.span,
                Code::MisplacedInitializer,
                "only a `static` member can have an initializer",
            );
        }
        let width = width.map(|width| self.expr(width)).transpose()?.or_else(|| self.named_width(&declaration));
        let width = width.map(|width| self.bit_width(ty, ident, width)).transpose()?;
        let offset = self.attribute_number(self.attribute(declaration.attributes, "vk", "offset"))?;
        let declaration = Declaration { initializer: None, ..declaration };
        let (decorations, spelled_offset) = self.member_decorations(id, &declaration)?;
        self.push_field(id, declaration, width, false);
        let (offset, members) = (offset.or(spelled_offset), &mut self.cx.types[self.records[id].shared].members);
        if let Some(member) = members.last_mut().filter(|_| offset.is_some() || !decorations.is_empty()) {
            let layout = member.qualifiers.layout_mut();
            (layout.offset, layout.decorations) = (offset, decorations);
        }
        Ok(())
    }

    /// The `BITS` of `uint field : BITS`, where that is a constant and not a semantic.
    fn named_width(&mut self, declaration: &Declaration) -> Option<Value> {
        let is_integer = self
            .numeric(declaration.ty)
            .is_some_and(|numeric| numeric.shape == Shape::Scalar && !numeric.base.is_float());
        let ident = declaration.annotations.semantic.filter(|_| is_integer && self.is_2021())?;
        let symbol =
            self.scopes.find(ident.name, |symbol| matches!(symbol, Symbol::Variable(..) | Symbol::Value(_)))?.0[0];
        self.symbol_value(symbol, ident).ok().filter(|&value| self.integer_of(value).is_some())
    }

    fn bit_width(&mut self, ty: Ty, ident: Ident, width: Value) -> Checked<u32> {
        let Some(numeric) =
            self.numeric(ty).filter(|numeric| numeric.shape == Shape::Scalar && !numeric.base.is_float())
        else {
            return self.fail(
                ident.span,
                Code::BitField,
                format!("a bit-field must be an integer, not `{}`", self.type_name(ty)),
            );
        };
        let (span, most) = (self.span_of(width), numeric.base.scalar().bits());
        let width = u32::try_from(self.require_integer(width, span)?).unwrap_or(u32::MAX);
        if width > most || width == 0 && ident.name != Name::EMPTY {
            return self.fail(
                span,
                Code::BitField,
                format!("a bit-field of `{numeric}` must be from 1 to {most} bits wide"),
            );
        }
        Ok(width)
    }

    /// Where a bit-field starts, if it fits in the member that the previous one is in.
    fn shared_bit_offset(&self, id: RecordId, ty: Ty, width: u32) -> Option<u32> {
        let (previous, scalar) = (self.records[id].fields.last()?, self.numeric(ty)?.base.scalar());
        let end = previous.bits.map(|bits| bits.offset + bits.width)?;
        (self.numeric(previous.declaration.ty)?.base.scalar() == scalar && end + width <= scalar.bits()).then_some(end)
    }

    fn push_field(&mut self, id: RecordId, declaration: Declaration<'a>, width: Option<u32>, is_base: bool) {
        let (Declaration { ident, ty, .. }, shared) = (declaration, self.records[id].shared);
        let offset = width.and_then(|width| self.shared_bit_offset(id, ty, width));
        let bits = match (width, offset) {
            (Some(0), None) => return,
            // A width of zero uses up the rest of the member.
            (Some(0), Some(offset)) => {
                self.numeric(ty).map(|numeric| BitRange { offset, width: numeric.base.scalar().bits() - offset })
            }
            _ => width.map(|width| BitRange { offset: offset.unwrap_or(0), width }),
        };
        let member = self.cx.types[shared].members.len() as u32 - u32::from(offset.is_some());
        let field = Field { declaration, member, bits, is_base };
        if offset.is_none() {
            let (ty, qualifiers) = (self.storage_type(field), self.qualifiers(&declaration, Storage::Local));
            let member = Member { name: ident.name, span: ident.span, ty: self.shared(ty), qualifiers };
            self.cx.types[shared].members.push(member);
        }
        self.declare(ident, Symbol::Field(id, self.records[id].fields.len()));
        let leaves = if field.is_padding() { 0 } else { self.leaf_count(ty) };
        let (depth, parts) = (self.type_depth(ty) + 1, self.part_count(ty));
        let record = &mut self.records[id];
        record.depth = record.depth.max(depth);
        record.leaves = record.leaves.saturating_add(leaves);
        record.parts = record.parts.saturating_add(parts);
        record.fields.push(field);
    }

    /// The type of the member that a field begins.
    fn storage_type(&mut self, field: Field) -> Ty {
        match self.numeric(field.declaration.ty).filter(|_| field.bits.is_some()) {
            Some(numeric) => self.scalar(if numeric.base == Base::Bool { Base::U32 } else { numeric.base }),
            None => self.plain(field.declaration.ty),
        }
    }

    /// The types of the shared structure's members.
    pub fn member_types(&mut self, id: RecordId) -> Vec<Ty> {
        let firsts = self.records[id].fields.iter().filter(|field| field.bits.is_none_or(|bits| bits.offset == 0));
        firsts.copied().collect::<Vec<_>>().into_iter().map(|field| self.storage_type(field)).collect()
    }

    /// The fields that hold a value.
    pub(super) fn named_fields(&self, id: RecordId) -> Vec<usize> {
        let fields = &self.records[id].fields;
        (0..fields.len()).filter(|&index| !fields[index].is_padding()).collect()
    }

    pub fn field(&mut self, value: Value, index: usize, span: Span) -> Value {
        let Some(id) = self.record_of(value.ty) else { return value };
        let fields = &self.records[id].fields;
        let field = fields[index];
        let first = fields[..=index].iter().rev().take_while(|other| other.member == field.member).last();
        let ty = self.storage_type(first.copied().unwrap_or(field));
        let member = self.member(value, field.member, ty, span);
        field.bits.map_or(member, |range| self.bit_field(member, range, field.declaration.ty, span))
    }

    /// A structure from a value for each of its [`Self::named_fields`].
    pub(super) fn record_from_fields(&mut self, id: RecordId, values: &[(usize, Value)], span: Span) -> Checked<Value> {
        let types = self.member_types(id);
        let mut members = vec![None; types.len()];
        for &(index, value) in values {
            let Field { member, bits, .. } = self.records[id].fields[index];
            let slot = &mut members[member as usize];
            *slot = Some(match bits {
                None => value,
                Some(range) => {
                    let word = slot.unwrap_or_else(|| self.zero(types[member as usize], span));
                    self.insert_bits(word, value, range, span)?
                }
            });
        }
        let members = members.into_iter().zip(types).map(|(member, ty)| member.unwrap_or_else(|| self.zero(ty, span)));
        let (members, ty) = (members.collect::<Vec<_>>(), self.intern(TyKind::Record(id)));
        Ok(self.construct(ty, &members, span))
    }

    /// The fields that lead from a structure to one of its bases; none if they are the same.
    pub(super) fn path_to_base(&self, from: RecordId, to: RecordId) -> Option<Vec<usize>> {
        let (mut pending, mut seen) = (vec![(from, Vec::new())], HashSet::default());
        while let Some((record, path)) = pending.pop() {
            if record == to {
                return Some(path);
            }
            for (index, field) in self.records[record].fields.iter().take_while(|field| field.is_base).enumerate() {
                let base = self.record_of(field.declaration.ty).filter(|&base| seen.insert(base));
                pending.extend(base.map(|base| (base, [&path[..], &[index]].concat())));
            }
        }
        None
    }

    pub(super) fn as_base(&mut self, value: Value, base: RecordId, span: Span) -> Option<Value> {
        let record = self.record_of(value.ty)?;
        let path = if record == base { Vec::new() } else { self.path_to_base(record, base)? };
        Some(path.into_iter().fold(value, |part, index| self.field(part, index, span)))
    }

    pub(super) fn enumeration(&mut self, syntax: &'a ast::Enum) -> Checked<Ty> {
        let mut underlying = Base::I32;
        if let Some(specifier) = &syntax.underlying {
            let ty = self.specified_type(specifier)?;
            match self.numeric(ty) {
                Some(numeric) if numeric.shape == Shape::Scalar && !numeric.base.is_float() => {
                    underlying = numeric.base
                }
                _ => return self.fail(specifier.span, Code::InvalidBase, "an enumeration must be based on an integer"),
            }
        }
        let id = match self.scopes.own(self.scopes.current, syntax.ident.name, true) {
            Some((Symbol::Type(ty), _))
                if let TyKind::Enum(id) = self.kind(ty)
                    && self.enums[id].underlying == underlying
                    && (self.enums[id].is_empty || syntax.enumerators.is_empty()) =>
            {
                id
            }
            _ => {
                let scope = self.scopes.add(self.scopes.current, ScopeKind::Auxiliary, Name::EMPTY);
                let name = self.qualified(syntax.ident.name);
                self.enums.push(Enum { name, underlying, scope, is_empty: true })
            }
        };
        self.enums[id].is_empty &= syntax.enumerators.is_empty();
        let (ty, scope, mut next) = (self.intern(TyKind::Enum(id)), self.enums[id].scope, 0);
        self.declare(syntax.ident, Symbol::Type(ty));
        for (ident, value) in &syntax.enumerators {
            let given =
                value.as_ref().and_then(|value| self.within(scope, |checker| checker.constant_integer(value)).ok());
            let number = given.unwrap_or(next);
            let symbol = Symbol::Value(self.filled(ty, consts::Value::Int(number), ident.span));
            self.within(if syntax.scoped { scope } else { self.scopes.current }, |checker| {
                checker.declare(*ident, symbol)
            });
            self.scopes.bind(scope, ident.name, symbol, ident.span);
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
