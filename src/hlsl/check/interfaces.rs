//! Interfaces. SPIR-V has no dynamic dispatch, so a parameter or variable whose type is an interface takes the type of
//! the structure that it is given.

use super::functions::Signature;
use super::{Checked, Checker, Declaration, FunctionRef, RecordId, Ty, Value};
use crate::base::HashSet;
use crate::diag::Code;
use crate::source::Span;

impl<'a> Checker<'a> {
    pub(super) fn is_interface(&self, ty: Ty) -> bool {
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

    /// The type of a variable that is declared with an interface and initialized with `value`.
    pub(super) fn implementation(&mut self, interface: Ty, value: Value, span: Span) -> Checked<Ty> {
        if self.type_cost(value.ty, interface).is_some() {
            return Ok(value.ty);
        }
        let message = format!("`{}` does not implement `{}`", self.type_name(value.ty), self.type_name(interface));
        self.fail(span, Code::TypeMismatch, message)
    }

    /// The copy of a function whose parameters have the types of these arguments where it has interfaces.
    pub(super) fn for_implementations(&mut self, function: FunctionRef, arguments: &[Value]) -> FunctionRef {
        let parameters = &self.functions[function].parameters;
        if !parameters.iter().any(|parameter| self.is_interface(parameter.declaration.ty)) {
            return function;
        }
        let type_at = |(at, parameter): (usize, &super::Parameter)| match arguments.get(at) {
            Some(argument) if self.is_interface(parameter.declaration.ty) => argument.ty,
            _ => parameter.declaration.ty,
        };
        let key = (function, parameters.iter().enumerate().map(type_at).collect::<Vec<_>>());
        if let Some(&known) = self.bodies.implementations.get(&key) {
            return known;
        }
        let (signature, own) = (self.retyped_signature(function, &key.1), &self.functions[function]);
        let (syntax, name) = (own.syntax, own.result.ident.name);
        // As an instance of a template does, it has a scope of its own and is checked once it is called.
        let scope = self.scopes.add(own.scope, super::scope::ScopeKind::Auxiliary, crate::base::Name::EMPTY);
        let copy = self.within(scope, |checker| checker.new_function(syntax, signature, name));
        self.functions[function].copies.push(copy);
        *self.bodies.implementations.entry(key).or_insert(copy)
    }

    pub(super) fn retyped_signature(&self, function: FunctionRef, types: &[Ty]) -> Signature<'a> {
        let function = &self.functions[function];
        let parameters = function.parameters.iter().zip(types);
        let parameters = parameters.map(|(parameter, &ty)| Declaration { ty, ..parameter.declaration }).collect();
        Signature { result: function.result, parameters }
    }
}
