//! Function templates: their declarations, the deduction of their arguments, and their order among overloads.

use std::rc::Rc;

use super::patterns::{Findings, PatternId};
use super::{Definition, Instance, Template, TemplateId, Templates};
use crate::hlsl::check::functions::Progress;
use crate::hlsl::check::overloads::SetId;
use crate::hlsl::check::{Call, Checked, FunctionRef, Reported, TemplateArgument, Ty, ast};

impl<'a> Templates<'_, 'a> {
    /// Those of the parameters, then that of the result.
    fn signature_patterns(&mut self, definition: Definition<'a>) -> Rc<[PatternId]> {
        self.patterns_of(definition, |checker| {
            let Some(function) = definition.function else { return Vec::new() };
            let parameters = checker.syntax[function.parameters]
                .iter()
                .map(|parameter| (&parameter.specifier, &parameter.declarator));
            (parameters.chain([(&function.result, &function.declarator)]))
                .map(|(specifier, declarator)| {
                    let pattern = checker.templates().type_pattern(specifier, declarator.dimensions);
                    checker.templates().unqualified(pattern)
                })
                .collect()
        })
    }

    /// The current scope is where the template's own names are looked up.
    pub(super) fn declare_function_template(
        &mut self,
        set: SetId,
        syntax: &'a ast::Template,
        function: &'a ast::Function,
    ) -> Checked<()> {
        if syntax.parameters.is_empty() {
            return self.specialize_function(set, function);
        }
        let definition = self.definition(syntax, self.checker.scopes.current);
        let Some(id) = function.body.as_ref().and_then(|_| self.prototype_of(set, definition)) else {
            let id = self.add_template(definition);
            self.checker.overloads.sets[set].templates.push(id);
            return Ok(());
        };
        self.checker.templates.all[id].definition = definition;
        for instance in self.checker.templates.all[id].instances.clone() {
            let earlier = self.checker.templates.functions[&instance];
            if !self.checker.functions[earlier].is_specialization {
                self.define_function_instance(earlier, &instance)?;
            }
        }
        Ok(())
    }

    /// The first template without a body that has the same signature.
    fn prototype_of(&mut self, set: SetId, definition: Definition<'a>) -> Option<TemplateId> {
        let is_const = |definition: Definition| definition.function.map(|function| function.is_const);
        self.checker.overloads.sets[set].templates.clone().into_iter().find(|&id| {
            let earlier = self.checker.templates.all[id].definition;
            earlier.function.is_some_and(|function| function.body.is_none())
                && earlier.syntax.parameters.len() == definition.syntax.parameters.len()
                && is_const(earlier) == is_const(definition)
                && self.signature_patterns(earlier) == self.signature_patterns(definition)
        })
    }

    /// The instance's signature; its body is checked once it is called. `types` go with the function's parameters by
    /// index, in the order in which they are heeded. `None` if the signature fails with the arguments.
    fn deduce_instance(
        &mut self,
        template: TemplateId,
        given: &[TemplateArgument],
        types: &[(usize, Ty)],
    ) -> Option<(FunctionRef, Instance)> {
        let definition = self.checker.templates.all[template].definition;
        let (patterns, mut found) = (self.signature_patterns(definition), Findings::default());
        for &(index, ty) in types {
            let subject = self.fixed(TemplateArgument::Type(ty));
            self.match_pattern(*patterns.get(index)?, subject, &mut found);
        }
        let argument = |index| given.get(index).copied().or_else(|| self.fixed_argument(*found.get(&index)?));
        let arguments: Vec<_> = (0..definition.syntax.parameters.len().max(given.len())).map(argument).collect();
        self.checker.quietly(|checker| {
            let instance = checker.templates().complete_instance(template, &arguments, definition.syntax.span)?;
            Ok((checker.templates().instantiate_function(&instance)?, instance))
        })
    }

    fn instantiate_function(&mut self, instance: &Instance) -> Checked<FunctionRef> {
        if let Some(&function) = self.checker.templates.functions.get(instance) {
            return Ok(function);
        }
        // The first declaration says whether a method is `static`, and has the default arguments.
        let Template { first, definition, .. } = self.checker.templates.all[instance.template];
        let syntax = first.function.ok_or(Reported)?;
        let (scope, name) = (self.bind_parameters(first, &instance.arguments)?, self.instance_name(instance));
        let function = self.checker.deeper(scope, syntax.declarator.ident.span, |checker| {
            let signature = checker.signature(syntax, scope)?;
            Ok(checker.new_function(syntax, signature, name))
        })?;
        if !std::ptr::eq(first.syntax, definition.syntax) {
            self.define_function_instance(function, instance)?;
        }
        self.checker.templates.all[instance.template].instances.push(instance.clone());
        self.checker.templates.functions.insert(instance.clone(), function);
        Ok(function)
    }

    /// Gives an instance of a prototype the body of the template's definition.
    fn define_function_instance(&mut self, function: FunctionRef, instance: &Instance) -> Checked<()> {
        let definition = self.checker.templates.all[instance.template].definition;
        let syntax = definition.function.ok_or(Reported)?;
        let scope = self.bind_parameters(definition, &instance.arguments)?;
        self.checker.deeper(scope, syntax.declarator.ident.span, |checker| {
            let signature = checker.signature(syntax, scope)?;
            checker.redeclare_function(function, syntax, signature)
        })
    }

    /// The instance for a call. The type of a literal counts only where no other argument decides.
    pub fn deduce_function(&mut self, template: TemplateId, call: &Call) -> Option<FunctionRef> {
        let mut types: Vec<_> =
            call.arguments.iter().map(|&argument| self.checker.tree.concrete_type(argument)).enumerate().collect();
        types.sort_by_key(|&(index, ty)| ty != call.arguments[index].ty);
        self.deduce_instance(template, call.template_arguments, &types).map(|deduced| deduced.0)
    }

    /// Those among instances that fit a call equally well whose templates are the most specialized in their first
    /// `count` parameters; all, if there are none such.
    pub fn narrowest_functions(&mut self, tied: &[(FunctionRef, TemplateId)], count: usize) -> Vec<FunctionRef> {
        let patterns = |&(function, id): &(_, TemplateId)| {
            (function, self.signature_patterns(self.checker.templates.all[id].definition))
        };
        let candidates = tied.iter().map(patterns).collect();
        let mut best = self.most_specialized(candidates, count);
        // Several that are equally specialized, and have at most one body, are declarations of one template.
        if best.iter().any(|&function| self.checker.functions[function].has_body()) {
            best.retain(|&function| self.checker.functions[function].has_body());
        } else {
            best.truncate(1);
        }
        if best.is_empty() { tied.iter().map(|one| one.0).collect() } else { best }
    }

    /// `template<> int f<int>(int x) {}`
    fn specialize_function(&mut self, set: SetId, syntax: &'a ast::Function) -> Checked<()> {
        let given = self.defined_arguments(syntax.declarator.specialization.map(|list| &self.checker.syntax[list]))?;
        let signature = self.checker.signature(syntax, self.checker.scopes.current)?;
        let declarations = signature.parameters.iter().chain([&signature.result]);
        let types: Vec<_> =
            declarations.map(|declaration| self.checker.tree.plain(declaration.ty)).enumerate().collect();
        let (mut fitting, mut instances) = (Vec::new(), Vec::new());
        for template in self.checker.overloads.sets[set].templates.clone() {
            let Some((function, instance)) = self.deduce_instance(template, &given, &types) else { continue };
            let own = &self.checker.functions[function];
            let own = own.parameters.iter().map(|parameter| parameter.declaration.ty).chain([own.result.ty]);
            if own.map(|ty| self.checker.tree.plain(ty)).eq(types.iter().map(|typed| typed.1)) {
                fitting.push((function, template));
                instances.push((function, instance));
            }
        }
        let best = self.narrowest_functions(&fitting, types.len()).first().copied();
        let Some((function, instance)) = instances.into_iter().find(|one| Some(one.0) == best) else {
            return self.checker.undeclared(syntax.declarator.ident, "template with this signature");
        };
        if self.checker.functions[function].progress != Progress::Checked
            || self.checker.functions[function].is_specialization
        {
            return self.checker.specialize(function, syntax, signature);
        }
        // Earlier calls keep the template's body.
        let name = self.instance_name(&instance);
        let function = self.checker.new_function(syntax, signature, name);
        self.checker.functions[function].is_specialization = true;
        self.checker.templates.functions.insert(instance, function);
        Ok(())
    }
}
