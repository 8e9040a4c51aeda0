//! Calls of functions, methods and overloaded operators.

use smallvec::SmallVec;

use super::associated::Associated;
use super::intrinsics::Values;
use super::overloads::{SetId, Sets, sets_of};
use super::scope::{Found, ScopeId, ScopeKind, Symbol};
use super::templates::INSTANCE_STEPS;
use super::tree::Loan;
use super::{
    Access, Call, Checked, Checker, FunctionRef, Ident, Modifiers, Numeric, Parameter, Reported, Ty, TyKind, Value, ast,
};
use crate::base::Name;
use crate::diag::Code;
use crate::hir::ExprKind;
use crate::source::Span;
use crate::types::Storage;

/// How many default arguments may call for one another.
const DEFAULT_DEPTH: usize = 64;

impl<'a> Checker<'a> {
    pub(super) fn call(&mut self, callee: &'a ast::Expr, arguments: &'a [ast::Expr]) -> Checked<Value> {
        let (syntax, span) = (self.syntax, callee.span);
        let (callee, is_enclosed) = match callee.kind {
            ast::ExprKind::Comma(list) if syntax[list].len() == 1 => (&syntax[list][0], true),
            _ => (callee, false),
        };
        let (found, name, path) = match callee.kind {
            ast::ExprKind::Name(name) => (self.callable_named(name), name, None),
            ast::ExprKind::Path(path) => {
                let path = &syntax[path];
                (self.find_path(path, Symbol::is_any)?, self.joined(path), Some(path))
            }
            ast::ExprKind::Member(object, member) => {
                return self.method_call(&syntax[object], &syntax.path(member, span), arguments);
            }
            _ => {
                let callee = self.expr(callee)?;
                return self.call_value(callee, arguments, span);
            }
        };
        match found.first() {
            None | Some(Symbol::Functions(_)) => {}
            Some(&Symbol::Type(ty)) => {
                self.templates().define_instance(ty, span)?;
                return self.constructor(ty, arguments, span);
            }
            Some(&symbol) => {
                let callee = self.symbol_value(symbol, Ident { name, span })?;
                return self.call_value(callee, arguments, span);
            }
        }
        let template_arguments =
            self.templates().defined_arguments(path.and_then(|path| syntax.arguments_of(&path.last)))?;
        let sets = sets_of(&found);
        let arguments = self.call_arguments(&sets, arguments)?;
        let call = Call { name, template_arguments: &template_arguments, arguments: &arguments, span };
        self.call_by_name(sets, &call, is_enclosed || path.is_some_and(ast::Path::is_qualified))
    }

    /// glslang takes a list in braces as an argument. It needs a function without overloads to give it a type.
    fn call_arguments(&mut self, sets: &[SetId], arguments: &'a [ast::Expr]) -> Checked<Values> {
        let is_list = |argument: &ast::Expr| matches!(argument.kind, ast::ExprKind::List(_));
        let function = match sets.first().map(|&set| &self.overloads.sets[set].functions[..]) {
            Some(&[only]) if !self.tree.is_dxc() && arguments.iter().any(is_list) => only,
            _ => return self.exprs(arguments),
        };
        let check = |(at, argument): (usize, &'a ast::Expr)| match self.functions[function].parameters.get(at) {
            Some(parameter) if is_list(argument) => self.initializer(parameter.declaration.ty, argument),
            _ => self.expr(argument),
        };
        arguments.iter().enumerate().map(check).collect()
    }

    /// A variable that cannot be called does not hide a function, as in `float length = length(v)`.
    fn callable_named(&self, name: Name) -> Found {
        let found = self.scopes.find(name, Symbol::is_any).map(|found| found.0).unwrap_or_default();
        let ty = match found.first() {
            Some(&(Symbol::Variable(_, ty, _) | Symbol::Value(Value { ty, .. }))) => ty,
            Some(&Symbol::Field(record, index)) => self.tree.records[record].fields[index].declaration.ty,
            _ => return found,
        };
        let has_operator =
            |(record, name)| !self.scopes.find_in(self.tree.records[record].scope, name, Symbol::is_any).is_empty();
        if self.tree.record_of(ty).zip(self.tree.cx.names.find("operator()")).is_some_and(has_operator) {
            return found;
        }
        self.scopes.find(name, |symbol| matches!(symbol, Symbol::Functions(_))).map(|found| found.0).unwrap_or_default()
    }

    fn call_value(&mut self, callee: Value, arguments: &'a [ast::Expr], span: Span) -> Checked<Value> {
        let arguments = self.exprs(arguments)?;
        self.overloaded_operator("()", callee, &arguments, span).unwrap_or_else(|| {
            self.tree.fail(
                span,
                Code::NotCallable,
                format!("a value of type `{}` cannot be called", self.tree.type_name(callee.ty)),
            )
        })
    }

    fn names_a_method(&self, name: Name) -> bool {
        let found = self.scopes.find(name, |symbol| matches!(symbol, Symbol::Functions(_)));
        found.is_some_and(|found| matches!(self.scopes.all[found.1].kind, ScopeKind::Record(_)))
    }

    fn call_by_name(&mut self, named: Sets, call: &Call, is_qualified: bool) -> Checked<Value> {
        let is_open = !is_qualified && (named.is_empty() || !self.names_a_method(call.name));
        // In DXC an intrinsic that fits wins over any function but a method, even an exact one.
        if is_open && !named.is_empty() && self.tree.is_dxc() && self.intrinsics().fits(call) {
            let call = Call { template_arguments: &[], ..*call };
            return self.intrinsics().call_intrinsic(&call).unwrap_or(Err(Reported));
        }
        let global = self.scopes.own(ScopeId::GLOBAL, call.name, false).map(|own| own.0);
        let beside_intrinsics =
            named.iter().all(|&set| matches!(global, Some(Symbol::Functions(other)) if other == set));
        let associated = if is_open { self.associated(call) } else { Associated::default() };
        let (sets, choice) = self.choose_with(&named, associated, call);
        if sets.is_empty() {
            let ident = Ident { name: call.name, span: call.span };
            return self.intrinsics().call_intrinsic(call).unwrap_or_else(|| self.undeclared(ident, "function"));
        }
        if (choice.best.is_empty() || choice.cost > 0 && beside_intrinsics && !self.tree.is_dxc())
            && self.quietly(|checker| checker.intrinsics().call_intrinsic(call).unwrap_or(Err(Reported))).is_some()
            && let Some(result) = self.intrinsics().call_intrinsic(call)
        {
            return result;
        }
        let function = self.overloads().chosen(&choice, &sets, call)?;
        let this = self.functions[function].this.map(|_| self.this(call.span)).transpose()?;
        self.call_function(function, this, call.arguments, call.span)
    }

    fn method_call(&mut self, object: &'a ast::Expr, path: &ast::Path, arguments: &'a [ast::Expr]) -> Checked<Value> {
        let (ident, object) = (path.last.ident, self.expr(object)?);
        let object = self.tree.views().object_contents(object).unwrap_or(object);
        let sets = match self.tree.kind(object.ty) {
            TyKind::Object(_) => None,
            TyKind::Record(id) => Some(sets_of(&self.find_member(id, path)?)),
            _ => return self.no_member(object.ty, ident, None),
        };
        if sets.as_ref().is_some_and(Sets::is_empty) {
            let callee = self.member_access(object, path)?;
            return self.call_value(callee, arguments, ident.span);
        }
        let given = self.syntax.arguments_of(&path.last);
        let (template_arguments, arguments) = (self.templates().defined_arguments(given)?, self.exprs(arguments)?);
        let call =
            Call { name: ident.name, template_arguments: &template_arguments, arguments: &arguments, span: ident.span };
        match sets {
            Some(sets) => self.call_among(&sets, Some(object), &call),
            None => self.intrinsics().call_method(object, &call),
        }
    }

    fn call_among(&mut self, sets: &[SetId], object: Option<Value>, call: &Call) -> Checked<Value> {
        let choice = self.overloads().choose(sets, call, object);
        let function = self.overloads().chosen(&choice, sets, call)?;
        self.call_function(function, object, call.arguments, call.span)
    }

    /// `None` unless an operand is a structure for which the operator is declared.
    #[inline]
    pub(super) fn overloaded_operator(
        &mut self,
        symbol: &str,
        first: Value,
        rest: &[Value],
        span: Span,
    ) -> Option<Checked<Value>> {
        let is_record = |operand: &Value| self.tree.record_of(operand.ty).is_some();
        if is_record(&first) || rest.iter().any(is_record) {
            self.declared_operator(symbol, first, rest, span)
        } else {
            None
        }
    }

    fn declared_operator(&mut self, symbol: &str, first: Value, rest: &[Value], span: Span) -> Option<Checked<Value>> {
        let name = self.tree.cx.names.find(&format!("operator{symbol}"))?;
        let call = Call { name, template_arguments: &[], arguments: rest, span };
        let members = self
            .tree
            .record_of(first.ty)
            .map(|id| sets_of(&self.scopes.find_in(self.tree.records[id].scope, name, Symbol::is_any)));
        if let Some(sets) = members.filter(|sets| !sets.is_empty()) {
            return Some(self.call_among(&sets, Some(first), &call));
        }
        let call = Call { arguments: &[&[first], rest].concat(), ..call };
        let found = self.scopes.find_outward(ScopeId::GLOBAL, name, Symbol::is_any);
        let named = found.map(|found| sets_of(&found.0)).unwrap_or_default();
        let Associated { declared, built_in } = self.associated(&call);
        let sets = self.candidates(&named, &declared.into_iter().chain(built_in).collect());
        (!sets.is_empty()).then(|| self.call_among(&sets, None, &call))
    }

    /// Converts the arguments and adds the defaults. `this` is ignored unless the function has one.
    pub(super) fn call_function(
        &mut self,
        function: FunctionRef,
        this: Option<Value>,
        arguments: &[Value],
        span: Span,
    ) -> Checked<Value> {
        let function = self.for_implementations(function, arguments);
        self.deduce_result(function, span)?;
        if !self.body.is_unevaluated {
            self.want_body(function, Some(span));
        }
        let mut loans = SmallVec::<[_; 4]>::new();
        if let (Some((record, _)), Some(object)) = (self.functions[function].this, this) {
            let Some(object) = self.tree.as_base(object, record, span) else {
                return self.tree.fail(
                    span,
                    Code::NoObject,
                    format!("this method does not belong to `{}`", self.tree.type_name(object.ty)),
                );
            };
            loans.push((self.tree.pass_object(object, self.functions[function].writes_this, span)?, true));
        }
        for index in 0..self.functions[function].parameters.len() {
            let parameter = self.functions[function].parameters[index];
            let argument = match arguments.get(index) {
                Some(&argument) => argument,
                None => self.default_argument(function, parameter, span)?,
            };
            let storage = self.tree.cx.variables[parameter.variable].qualifiers.storage;
            loans.push((self.pass(argument, parameter, storage, span)?, storage != Storage::ParamIn));
        }
        let (mut before, mut passed, mut after) = (Vec::new(), Values::new(), Vec::new());
        let has_setup = loans.iter().any(|(loan, _)| !loan.before.is_empty());
        for (mut loan, is_place) in loans {
            before.append(&mut loan.before);
            // Setting one argument up must not overtake the evaluation of an earlier one.
            if has_setup && !is_place {
                loan.place = self.tree.once(loan.place);
                before.push(loan.place);
            }
            passed.push(loan.place);
            after.append(&mut loan.after);
        }
        let result = self.invoke(function, &passed, span)?;
        Ok(self.tree.between(before, result, after, span))
    }

    fn invoke(&mut self, function: FunctionRef, passed: &[Value], span: Span) -> Checked<Value> {
        let callee = &self.functions[function];
        let (id, result) = (callee.id, callee.result);
        if !result.attributes.is_empty()
            && let Some(result) = self.inline_spirv().call_declared_instruction(function, passed, span)
        {
            return result;
        }
        if self.tree.record_of(result.ty).is_some() {
            self.require_complete(result.ty, span)?;
        }
        let arguments = self.tree.cx.expr_lists.add(passed.iter().map(|value| value.expr));
        Ok(self.tree.node(ExprKind::Call { function: id, arguments }, result.ty, span))
    }

    fn default_argument(&mut self, function: FunctionRef, parameter: Parameter<'a>, span: Span) -> Checked<Value> {
        let Some(default) = parameter.declaration.initializer else {
            return self.tree.fail(span, Code::NoMatchingOverload, "this call lacks an argument");
        };
        if self.body.default_depth >= DEFAULT_DEPTH {
            let follows = self.tree.cx.diagnostics.error_count() > 0;
            self.tree
                .error(default.span, Code::Recursion, "this default argument depends on itself")
                .follow_on(follows);
            return Err(Reported);
        }
        self.tree.spend(self.body.default_depth.min(1) * INSTANCE_STEPS, span)?;
        let (this, scope) = (self.tree.frame.this.take(), self.body.scope.take());
        self.body.default_depth += 1;
        let value = self
            .within(self.functions[function].scope, |checker| checker.initializer(parameter.declaration.ty, default));
        self.body.default_depth -= 1;
        (self.tree.frame.this, self.body.scope) = (this, scope);
        value
    }

    fn pass(&mut self, argument: Value, parameter: Parameter, storage: Storage, span: Span) -> Checked<Loan> {
        let ty = self.tree.plain(parameter.declaration.ty);
        if storage == Storage::ParamIn {
            return Ok(Loan { before: Vec::new(), place: self.tree.convert(argument, ty)?, after: Vec::new() });
        }
        if self.tree.is_hit_object(ty) && !parameter.declaration.modifiers.contains(Modifiers::OUT) {
            let (before, place) = self.tree.hit_object_place(argument)?;
            return Ok(Loan { before, place, after: Vec::new() });
        }
        let reads = storage == Storage::ParamInOut;
        // An instruction may only read through its pointer.
        let is_reference = self.tree.attribute(parameter.declaration.attributes, "vk", "ext_reference").is_some();
        if is_reference
            && argument.access == Access::ReadOnly
            && argument.ty == ty
            && self.tree.is_place(argument)
            && !self.tree.cx.is_constant_expression(argument.expr)
        {
            return Ok(Loan { before: Vec::new(), place: argument, after: Vec::new() });
        }
        // A resource may be named by an `inout` parameter though it cannot be assigned to.
        if argument.access != Access::Writable && (is_reference || self.tree.holds_opaque(ty)) && reads {
            let (place, value) = (self.tree.temporary(ty, span), self.tree.convert(argument, ty)?);
            return Ok(Loan { before: vec![self.tree.store(place, value, span)], place, after: Vec::new() });
        }
        let (given, wanted) = (self.tree.leaf_count(argument.ty), self.tree.leaf_count(ty));
        if self.tree.is_dxc() && self.tree.numeric(ty).is_some() && given > wanted {
            let message = format!(
                "an `out` parameter of type `{}` cannot fill `{}`",
                self.tree.type_name(ty),
                self.tree.type_name(argument.ty)
            );
            return self.tree.fail(self.tree.span_of(argument), Code::TypeMismatch, message);
        }
        let mut loan = self.tree.lend(argument, reads, span)?;
        loan.place = self.part_passed(loan.place, ty, reads, span).unwrap_or(loan.place);
        if self.tree.shared(loan.place.ty) == self.tree.shared(ty) {
            return Ok(loan);
        }
        let (target, copy) = (self.tree.once_place(loan.place), self.tree.temporary(ty, span));
        if reads {
            let value = self.tree.convert(target, ty)?;
            loan.before.push(self.tree.store(copy, value, span));
        }
        let result = self.tree.convert(copy, target.ty)?;
        loan.after.insert(0, self.tree.store(target, result, span));
        Ok(Loan { place: copy, ..loan })
    }

    /// The base, or the first components, that a smaller parameter stands for. An `out` scalar fills the whole.
    fn part_passed(&mut self, place: Value, ty: Ty, reads: bool, span: Span) -> Option<Value> {
        if let Some(base) = self.tree.record_of(ty) {
            return self.tree.as_base(place, base, span);
        }
        let (from, to) = (self.tree.numeric(place.ty)?, self.tree.numeric(ty)?.shape);
        let is_part = to.count() < from.shape.count() && (to.count() > 1 || reads);
        let part = is_part.then(|| self.tree.convert_numeric(place, Numeric { shape: to, ..from }, span))?;
        self.tree.is_place(part).then_some(part)
    }
}
