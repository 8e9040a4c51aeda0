//! The fields and bases of structures.

use super::Tree;
use super::types::{BitRange, Completion, Record};
use crate::base::HashSet;
use crate::hlsl::check::scope::ScopeId;
use crate::hlsl::check::{Base, Checked, Declaration, Field, Ident, RecordId, Ty, TyKind, Value};
use crate::source::Span;
use crate::types::{Member, Storage, Struct};

impl<'a> Tree<'a> {
    /// A structure without members yet. `scope` makes the scope for them.
    pub fn new_record(&mut self, ident: Ident, scope: impl FnOnce(RecordId) -> ScopeId) -> (RecordId, Ty) {
        let (Ident { name, span }, id) = (ident, RecordId::at(self.records.len()));
        let (shared, _) = self.cx.types.add_struct(Struct { name, span, members: Vec::new(), block: None });
        self.records.push(Record {
            name,
            shared,
            fields: Vec::new(),
            scope: scope(id),
            complete: false,
            instance: None,
            completion: Completion::Begun,
            depth: 1,
            leaves: 0,
            parts: 0,
            has_long_vector: false,
            is_interface: false,
            interfaces: Vec::new(),
            conversions: Vec::new(),
            converts_as: None,
        });
        (id, self.intern(TyKind::Record(id)))
    }

    /// A structure that the language itself declares. It gets a scope once the source names it or a member.
    pub fn add_record(&mut self, name: &str, fields: &[(&str, Ty)]) -> Ty {
        let ident = self.made_up(name, Span::NONE);
        let (id, ty) = self.new_record(ident, |_| ScopeId::EMPTY);
        for &(name, ty) in fields {
            let ident = self.made_up(name, Span::NONE);
            self.push_field(id, Declaration::bare(ident, ty), None, false);
        }
        self.records[id].complete = true;
        ty
    }

    pub fn push_field(&mut self, id: RecordId, declaration: Declaration<'a>, width: Option<u32>, is_base: bool) {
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

        let leaves = if field.is_padding() { 0 } else { self.leaf_count(ty) };
        let (depth, parts) = (self.type_depth(ty) + 1, self.part_count(ty));
        let has_long_vector = self.holds_long_vector(ty);
        let record = &mut self.records[id];
        record.has_long_vector |= has_long_vector;
        record.depth = record.depth.max(depth);
        record.leaves = record.leaves.saturating_add(leaves);
        record.parts = record.parts.saturating_add(parts);
        record.fields.push(field);
    }

    pub fn is_interface(&self, ty: Ty) -> bool {
        self.record_of(ty).is_some_and(|id| self.records[id].is_interface)
    }

    /// Whether a structure, or one of its bases, names the interface.
    pub(super) fn implements(&self, record: RecordId, interface: RecordId) -> bool {
        let (mut pending, mut seen) = (vec![record], HashSet::default());
        while let Some(record) = pending.pop() {
            let record = &self.records[record];
            let bases = record.fields.iter().take_while(|field| field.is_base);
            let bases = bases.filter_map(|field| self.record_of(field.declaration.ty));
            pending.extend(bases.chain(record.interfaces.iter().copied()).filter(|&base| seen.insert(base)));
        }
        seen.contains(&interface)
    }

    /// Where a bit-field starts, if it fits in the member that the previous one is in.
    pub fn shared_bit_offset(&self, id: RecordId, ty: Ty, width: u32) -> Option<u32> {
        let (previous, scalar) = (self.records[id].fields.last()?, self.numeric(ty)?.base.scalar());
        let end = previous.bits.map(|bits| bits.offset + bits.width)?;
        (self.numeric(previous.declaration.ty)?.base.scalar() == scalar && end + width <= scalar.bits()).then_some(end)
    }

    /// The type of the member that a field begins.
    pub fn storage_type(&mut self, field: Field) -> Ty {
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
    pub fn named_fields(&self, id: RecordId) -> Vec<usize> {
        let fields = &self.records[id].fields;
        (0..fields.len()).filter(|&index| !fields[index].is_padding()).collect()
    }

    pub fn field(&mut self, value: Value, index: usize, span: Span) -> Value {
        let Some(id) = self.record_of(value.ty) else { return value };
        let (field, member) = (self.records[id].fields[index], self.member_with_field(value, index, span));
        field.bits.map_or(member, |range| self.bit_field(member, range, field.declaration.ty, span))
    }

    /// A field, or for a bit-field the whole integer that it lies in.
    pub(super) fn member_with_field(&mut self, value: Value, index: usize, span: Span) -> Value {
        let Some(id) = self.record_of(value.ty) else { return value };
        let fields = &self.records[id].fields;
        let field = fields[index];
        let first = fields[..=index].iter().rev().take_while(|other| other.member == field.member).last();
        let ty = self.storage_type(first.copied().unwrap_or(field));
        self.member(value, field.member, ty, span)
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

    pub fn as_base(&mut self, value: Value, base: RecordId, span: Span) -> Option<Value> {
        let record = self.record_of(value.ty)?;
        let path = if record == base { Vec::new() } else { self.path_to_base(record, base)? };
        Some(path.into_iter().fold(value, |part, index| self.field(part, index, span)))
    }
}
