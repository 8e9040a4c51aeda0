//! Templates. An instance is made by checking the template's syntax again, with its parameters bound.

use super::scope::{ScopeId, ScopeKind, Symbol};
use super::{Checked, Checker, FunctionRef, Ident, Reported, TemplateArgument, ast};
use crate::base::{Arena, HashMap, Name, define_id, limits};
use crate::consts;
use crate::source::Span;

define_id!(TemplateId);

/// What one instance, or one default argument inside another, counts for in [`Checker::spend`].
pub(super) const INSTANCE_STEPS: usize = 128;

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Instance {
    pub template: TemplateId,
    pub arguments: Vec<TemplateArgument>,
}

#[derive(Debug)]
pub struct Template<'a> {
    pub syntax: &'a ast::Template,
    /// The first declaration, which may have the default arguments.
    first: &'a ast::Template,
    pub scope: ScopeId,
    pub specializations: Vec<&'a ast::Template>,
    /// The members of a structure that are defined outside it.
    outside_members: Vec<&'a ast::Template>,
    instances: Vec<Instance>,
}

#[derive(Debug, Default)]
pub struct Templates<'a> {
    pub all: Arena<TemplateId, Template<'a>>,
    symbols: HashMap<Instance, Symbol>,
    pub functions: HashMap<Instance, FunctionRef>,
    /// How many instances are being made inside one another.
    pub depth: usize,
    /// What asked for the outermost instance that is being checked.
    pub origin: Option<Span>,
    /// The limit on depth has been reported.
    too_deep: bool,
}

fn record_of(template: &ast::Template) -> Option<&ast::Record> {
    match &template.item {
        ast::Item::Variables(ast::Variables {
            specifier: ast::TypeSpecifier { kind: ast::TypeKind::Record(record), .. },
            ..
        }) => Some(record),
        _ => None,
    }
}

fn declarator_of(item: &ast::Item) -> Option<&ast::Declarator> {
    match item {
        ast::Item::Function(function) => Some(&function.declarator),
        ast::Item::Variables(variables) | ast::Item::Typedef(variables) => variables.declarators.first(),
        ast::Item::Template(inner) => declarator_of(&inner.item),
        _ => None,
    }
}

/// The patterns after the name, if the template specializes another.
pub(super) fn specialization_of(template: &ast::Template) -> Option<&[ast::TemplateArgument]> {
    match record_of(template) {
        Some(record) => record.specialization.as_deref(),
        None => declarator_of(&template.item)?.specialization.as_deref(),
    }
}

fn ident_of(template: &ast::Template) -> Option<Ident> {
    record_of(template)
        .map(|record| record.ident)
        .or_else(|| declarator_of(&template.item).map(|declarator| declarator.ident))
}

impl<'a> Checker<'a> {
    pub(super) fn template_ident(&self, id: TemplateId) -> Ident {
        ident_of(self.templates.all[id].syntax).unwrap_or(Ident { name: Name::EMPTY, span: Span::NONE })
    }

    pub(super) fn declare_template(&mut self, syntax: &'a ast::Template) -> Checked<()> {
        let Some(ident) = ident_of(syntax) else {
            return self.fail(
                syntax.span,
                "invalid-template",
                "a template must declare a structure, function, alias or constant",
            );
        };
        let owner = declarator_of(&syntax.item).and_then(|declarator| declarator.owner.as_deref());
        match (&syntax.item, owner) {
            (_, Some(owner)) if owner.last.arguments.is_some() => self.declare_outside_member(syntax, owner),
            (ast::Item::Function(function), _) => {
                let scope = owner.map_or(Ok(self.scopes.current), |owner| self.owner_scope(owner))?;
                self.within(scope, |checker| checker.declare_function_template(syntax, function))
            }
            _ => self.declare_named_template(syntax, ident),
        }
    }

    fn add_template(&mut self, syntax: &'a ast::Template) -> TemplateId {
        let (specializations, outside_members, instances) = Default::default();
        let scope = self.scopes.current;
        self.templates.all.push(Template { syntax, first: syntax, scope, specializations, outside_members, instances })
    }

    fn declare_named_template(&mut self, syntax: &'a ast::Template, ident: Ident) -> Checked<()> {
        let is_forward = |template| record_of(template).is_some_and(|record| record.members.is_none());
        let specializes = specialization_of(syntax).is_some();
        match self.scopes.own(self.scopes.current, ident.name, true) {
            Some((Symbol::Template(id), _)) if specializes => self.templates.all[id].specializations.push(syntax),
            _ if specializes => return self.undeclared(ident, "template"),
            Some((Symbol::Template(_), _)) if is_forward(syntax) => {}
            Some((Symbol::Template(id), _)) if is_forward(self.templates.all[id].syntax) => {
                self.templates.all[id].syntax = syntax
            }
            _ => {
                let id = self.add_template(syntax);
                self.declare(ident, Symbol::Template(id));
            }
        }
        Ok(())
    }

    fn declare_function_template(&mut self, syntax: &'a ast::Template, function: &'a ast::Function) -> Checked<()> {
        let set = self.overload_set(function.declarator.ident);
        if syntax.parameters.is_empty() {
            return self.specialize_function(set, function);
        }
        // A definition completes the first prototype that has as many parameters of both kinds.
        let is_prototype = |&id: &TemplateId| {
            let earlier = self.templates.all[id].syntax;
            matches!(&earlier.item, ast::Item::Function(prototype)
                if prototype.body.is_none() && prototype.parameters.len() == function.parameters.len())
                && earlier.parameters.len() == syntax.parameters.len()
        };
        let prototype = self.overloads.sets[set].templates.iter().copied().find(is_prototype);
        let Some(id) = prototype.filter(|_| function.body.is_some()) else {
            let id = self.add_template(syntax);
            self.overloads.sets[set].templates.push(id);
            return Ok(());
        };
        self.templates.all[id].syntax = syntax;
        for instance in self.templates.all[id].instances.clone() {
            let (earlier, scope) = (
                self.templates.functions[&instance],
                self.bind_parameters(syntax, self.scopes.current, &instance.arguments)?,
            );
            let signature = self.within(scope, |checker| checker.signature(function, scope))?;
            if !self.functions[earlier].has_body() {
                self.within(scope, |checker| checker.redeclare_function(earlier, function, signature))?;
            }
        }
        Ok(())
    }

    /// `template<typename T> void S<T>::f() {}`
    fn declare_outside_member(&mut self, syntax: &'a ast::Template, owner: &'a ast::Path) -> Checked<()> {
        if syntax.parameters.is_empty() {
            return self.item(&syntax.item);
        }
        let Some(&Symbol::Template(id)) = self.find_path(owner, super::names::is_template)?.first() else {
            return self.undeclared(owner.last.ident, "template");
        };
        self.templates.all[id].outside_members.push(syntax);
        self.templates.all[id]
            .instances
            .clone()
            .iter()
            .try_for_each(|instance| self.define_outside_member(syntax, instance))
    }

    fn define_outside_member(&mut self, syntax: &'a ast::Template, instance: &Instance) -> Checked<()> {
        let scope = self.bind_parameters(syntax, self.templates.all[instance.template].scope, &instance.arguments)?;
        self.within(scope, |checker| checker.item(&syntax.item))
    }

    pub(super) fn template_arguments(&mut self, segment: &'a ast::Segment) -> Checked<Vec<TemplateArgument>> {
        segment.arguments.iter().flatten().map(|argument| self.template_argument(argument)).collect()
    }

    pub(super) fn template_argument(&mut self, argument: &'a ast::TemplateArgument) -> Checked<TemplateArgument> {
        match argument {
            ast::TemplateArgument::Type(name) => self.named_type(name).map(TemplateArgument::Type),
            // The parser cannot tell that a member of a parameter is a type.
            ast::TemplateArgument::Value(ast::Expr { kind: ast::ExprKind::Path(path), .. })
                if let Some(Symbol::Type(_)) = self.find_path(path, Symbol::is_any)?.first() =>
            {
                self.path_type(path).map(TemplateArgument::Type)
            }
            ast::TemplateArgument::Value(expr) => self.constant_integer(expr).map(TemplateArgument::Integer),
        }
    }

    /// A scope in `parent` where the template's parameters stand for the arguments.
    pub(super) fn bind_parameters(
        &mut self,
        syntax: &'a ast::Template,
        parent: ScopeId,
        arguments: &[TemplateArgument],
    ) -> Checked<ScopeId> {
        let scope = self.scopes.add(parent, ScopeKind::Auxiliary, Name::EMPTY);
        for (parameter, &argument) in syntax.parameters.iter().zip(arguments) {
            let Ident { name, span } = parameter.ident;
            let symbol = match (&parameter.value_type, argument) {
                (None, TemplateArgument::Type(ty)) => Symbol::Type(ty),
                (Some(specifier), TemplateArgument::Integer(number)) => {
                    let ty = self.within(scope, |checker| checker.specified_type(specifier))?;
                    Symbol::Value(self.filled(ty, consts::Value::Int(number), span))
                }
                (kind, _) => {
                    let wanted = if kind.is_some() { "a value, not a type" } else { "a type, not a value" };
                    return self.fail(span, "template-arguments", format!("this parameter must be given {wanted}"));
                }
            };
            self.scopes.bind(scope, name, symbol, span);
        }
        Ok(scope)
    }

    /// Fills the gaps among the arguments with the template's defaults.
    pub(super) fn complete_instance(
        &mut self,
        template: TemplateId,
        given: &[Option<TemplateArgument>],
        span: Span,
    ) -> Checked<Instance> {
        let Template { syntax, first, scope, .. } = self.templates.all[template];
        let mut arguments = Vec::new();
        for index in 0..syntax.parameters.len().max(given.len()) {
            let default = [first, syntax]
                .into_iter()
                .find_map(|owner| Some((owner, owner.parameters.get(index)?.default.as_ref()?)));
            arguments.push(match (given.get(index).copied().flatten(), default) {
                (Some(argument), _) if index < syntax.parameters.len() => argument,
                (None, Some((owner, default))) => {
                    let scope = self.bind_parameters(owner, scope, &arguments)?;
                    self.deeper(scope, span, |checker| checker.template_argument(default))?
                }
                _ => {
                    let (ident, count) = (self.template_ident(template), syntax.parameters.len());
                    let message =
                        format!("'{}' takes {count} template arguments, not {}", self.text(ident.name), given.len());
                    self.error(span, "template-arguments", message).label(ident.span, "declared here");
                    return Err(Reported);
                }
            });
        }
        Ok(Instance { template, arguments })
    }

    pub(super) fn require_template_depth(&mut self, depth: usize, span: Span) -> Checked<()> {
        if depth <= limits::TEMPLATE_DEPTH {
            return Ok(());
        }
        if !std::mem::replace(&mut self.templates.too_deep, true) || self.cx.diagnostics.error_count() == 0 {
            let message = format!("templates are instantiated deeper than the limit of {}", limits::TEMPLATE_DEPTH);
            self.error(span, "limit-exceeded", message);
        }
        Err(Reported)
    }

    /// Runs `action` in `scope`, one instance deeper and outside any function.
    pub(super) fn deeper<T>(
        &mut self,
        scope: ScopeId,
        span: Span,
        action: impl FnOnce(&mut Self) -> Checked<T>,
    ) -> Checked<T> {
        self.require_template_depth(self.templates.depth + 1, span)?;
        let body = std::mem::take(&mut self.body);
        let origin = self.templates.origin;
        self.templates.origin = origin.or(Some(span));
        self.templates.depth += 1;
        let result = self.within(scope, action);
        self.templates.depth -= 1;
        (self.body, self.templates.origin) = (body, origin);
        result
    }

    /// The template's name with the arguments, cut short where instances nest.
    pub(super) fn instance_name(&mut self, instance: &Instance) -> Name {
        let spell = |argument: &TemplateArgument| match *argument {
            TemplateArgument::Type(ty) => {
                Some(self.type_name(ty)).filter(|name| name.len() < 200).unwrap_or_else(|| "...".to_owned())
            }
            TemplateArgument::Integer(number) => number.to_string(),
        };
        let arguments = instance.arguments.iter().map(spell).collect::<Vec<_>>().join(", ");
        let text = format!("{}<{arguments}>", self.text(self.template_ident(instance.template).name));
        self.cx.names.intern(&text)
    }

    /// The structure, alias or constant that a template gives for the segment's arguments.
    pub(super) fn instantiate_segment(&mut self, template: TemplateId, segment: &'a ast::Segment) -> Checked<Symbol> {
        let given: Vec<_> = self.template_arguments(segment)?.into_iter().map(Some).collect();
        let (span, errors) = (segment.ident.span, self.cx.diagnostics.error_count());
        let instance = self.complete_instance(template, &given, span)?;
        if let Some(&symbol) = self.templates.symbols.get(&instance) {
            return Ok(symbol);
        }
        self.spend(INSTANCE_STEPS, span)?;
        let (syntax, arguments) = self.choose_specialization(&instance);
        let scope = self.bind_parameters(syntax, self.templates.all[template].scope, &arguments)?;
        let symbol = self.deeper(scope, span, |checker| match record_of(syntax) {
            Some(record) => checker.instantiate_record(&instance, record, span),
            None => {
                let name = checker.template_ident(template).name;
                checker.item(&syntax.item)?;
                checker.scopes.find_in(scope, name, Symbol::is_any).first().copied().ok_or(Reported)
            }
        });
        // A faulty instance is made again, since its errors may have been tried out and forgotten.
        if self.cx.diagnostics.error_count() > errors {
            self.templates.symbols.remove(&instance);
            return Err(Reported);
        }
        self.templates.symbols.insert(instance, symbol?);
        symbol
    }

    fn instantiate_record(&mut self, instance: &Instance, syntax: &'a ast::Record, span: Span) -> Checked<Symbol> {
        let name = self.instance_name(instance);
        if syntax.members.is_none() {
            return self.fail(span, "incomplete-type", format!("{} is declared but not defined", self.text(name)));
        }
        let (id, ty) = self.new_record(Ident { name, span: syntax.ident.span });
        self.records[id].instance = Some(instance.clone());
        self.templates.symbols.insert(instance.clone(), Symbol::Type(ty));
        self.define_record(id, syntax);
        if syntax.specialization.is_none() {
            self.templates.all[instance.template].instances.push(instance.clone());
            for member in self.templates.all[instance.template].outside_members.clone() {
                self.define_outside_member(member, instance)?;
            }
        }
        Ok(Symbol::Type(ty))
    }

    /// The instance's signature. Its body is checked once it is called.
    pub(super) fn instantiate_function(
        &mut self,
        instance: Instance,
        syntax: &'a ast::Function,
    ) -> Checked<FunctionRef> {
        if let Some(&function) = self.templates.functions.get(&instance) {
            return Ok(function);
        }
        let Template { syntax: template, scope, .. } = self.templates.all[instance.template];
        let (scope, name) =
            (self.bind_parameters(template, scope, &instance.arguments)?, self.instance_name(&instance));
        let function = self.deeper(scope, syntax.declarator.ident.span, |checker| {
            let signature = checker.signature(syntax, scope)?;
            Ok(checker.new_function(syntax, signature, name))
        })?;
        self.templates.all[instance.template].instances.push(instance.clone());
        self.templates.functions.insert(instance, function);
        Ok(function)
    }
}
