//! Interfaces. SPIR-V has no dynamic dispatch, so a parameter or variable whose type is an interface takes the type of
//! the structure that it is given.

use super::functions::Signature;
use super::{Checked, Checker, Declaration, FunctionRef, Ty, Value};
use crate::diag::Code;
use crate::source::Span;

impl<'a> Checker<'a> {
    /// The type of a variable that is declared with an interface and initialized with `value`.
    pub(super) fn implementation(&mut self, interface: Ty, value: Value, span: Span) -> Checked<Ty> {
        if self.tree.type_cost(value.ty, interface).is_some() {
            return Ok(value.ty);
        }
        let message =
            format!("`{}` does not implement `{}`", self.tree.type_name(value.ty), self.tree.type_name(interface));
        self.tree.fail(span, Code::TypeMismatch, message)
    }

    /// The copy of a function whose parameters have the types of these arguments where it has interfaces.
    pub(super) fn for_implementations(&mut self, function: FunctionRef, arguments: &[Value]) -> FunctionRef {
        let parameters = &self.functions[function].parameters;
        if !parameters.iter().any(|parameter| self.tree.is_interface(parameter.declaration.ty)) {
            return function;
        }
        let type_at = |(at, parameter): (usize, &super::Parameter)| match arguments.get(at) {
            Some(argument) if self.tree.is_interface(parameter.declaration.ty) => argument.ty,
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
