//! Templates. An instance is made by checking the template's syntax again, with its parameters bound.

mod functions;
mod instances;
mod patterns;
mod specializations;

use instances::OutsideMember;
pub use patterns::PatternId;

use super::names::is_template;
use super::scope::{ScopeId, ScopeKind, Symbol};
use super::{Checked, Checker, FunctionRef, Ident, Modifiers, Reported, TemplateArgument, TypeQualifiers, ast};
use crate::base::{Arena, HashMap, HashSet, Name, define_id, limits};
use crate::consts;
use crate::diag::Code;
use crate::source::Span;

define_id!(TemplateId);

/// What one instance, or one default argument inside another, counts for in [`Checker::spend`].
pub(super) const INSTANCE_STEPS: usize = 128;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum TemplateName {
    Declared(TemplateId),
    /// `vector`, `Texture2D`, `vk::SpirvType` and their like.
    Builtin(Name),
}

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Instance {
    pub template: TemplateId,
    pub arguments: Vec<TemplateArgument>,
}

/// The text of a template or specialization, and where its names are looked up.
#[derive(Clone, Copy, Debug)]
struct Definition<'a> {
    syntax: &'a ast::Template,
    scope: ScopeId,
    /// What it declares, if that is a structure or a function.
    record: Option<&'a ast::Record>,
    function: Option<&'a ast::Function>,
    /// The patterns after the name, if the template specializes another.
    specialization: Option<&'a [ast::TemplateArgument]>,
}

/// Declares templates, and makes their instances.
pub struct Templates<'c, 'a> {
    checker: &'c mut Checker<'a>,
}

impl<'a> Checker<'a> {
    pub fn templates(&mut self) -> Templates<'_, 'a> {
        Templates { checker: self }
    }
}

impl Definition<'_> {
    fn is_forward(self) -> bool {
        self.record.is_some_and(|record| record.members.is_none())
    }
}

#[derive(Debug)]
struct Template<'a> {
    definition: Definition<'a>,
    /// The first declaration, which may have the default arguments.
    first: Definition<'a>,
    /// The partial ones.
    specializations: specializations::Specializations<'a>,
    outside_members: Vec<OutsideMember<'a>>,
    /// The instances of a function so far.
    instances: Vec<Instance>,
    /// Those of a structure, each with what it is made from.
    records: Vec<(Instance, Definition<'a>)>,
}

/// How a member that is defined outside its structure comes to be there.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum MemberOrigin {
    Plain,
    /// From a definition for every instance of a template.
    Generic,
    /// From one for this instance, which takes precedence.
    Specialized,
}

#[derive(Debug, Default)]
pub struct State<'a> {
    all: Arena<TemplateId, Template<'a>>,
    symbols: HashMap<Instance, Symbol>,
    functions: HashMap<Instance, FunctionRef>,
    full_specializations: HashMap<Instance, Definition<'a>>,
    patterns: patterns::Patterns,
    /// The scope of the latest `template<>` before a member.
    specializing: Option<ScopeId>,
    /// The static members that have such a definition.
    pub specialized_members: HashSet<(ScopeId, Name)>,
    /// How many instances are being made inside one another.
    pub depth: usize,

    /// Where the limit on depth was last reported.
    pub too_deep: Option<Span>,
}

fn record_of<'a>(tree: &'a ast::Tree, template: &ast::Template) -> Option<&'a ast::Record> {
    let ast::Item::Variables(variables) = template.item else { return None };
    if let ast::TypeKind::Record(record) = tree[variables].specifier.kind { Some(&tree[record]) } else { None }
}

/// The declared name, with the path before it and the patterns after it.
fn name_of(tree: &ast::Tree, template: &ast::Template) -> Option<ast::Declarator> {
    match (&template.item, record_of(tree, template)) {
        (ast::Item::Template(inner), _) => name_of(tree, inner),
        (_, Some(&ast::Record { ident, owner, specialization, .. })) => {
            Some(ast::Declarator { owner, specialization, ..ast::Declarator::of(ident) })
        }
        (&ast::Item::Function(function), _) => Some(tree[function].declarator),
        (&(ast::Item::Variables(names) | ast::Item::Typedef(names)), _) => {
            tree[tree[names].declarators].first().copied()
        }
        _ => None,
    }
}

impl<'a> Templates<'_, 'a> {
    pub fn template_ident(&self, id: TemplateId) -> Ident {
        let name = name_of(self.checker.syntax, self.checker.templates.all[id].definition.syntax);
        name.map_or(Ident { name: Name::EMPTY, span: Span::NONE }, |name| name.ident)
    }

    pub fn declare_template(&mut self, syntax: &'a ast::Template) -> Checked<()> {
        let declared = self.declare_any_template(syntax);
        self.checker.scopes.tick();
        declared
    }

    fn definition(&mut self, syntax: &'a ast::Template, scope: ScopeId) -> Definition<'a> {
        let tree = self.checker.syntax;
        Definition {
            syntax,
            scope: self.checker.scopes.add_for_template(scope),
            record: record_of(tree, syntax),
            function: if let ast::Item::Function(function) = syntax.item { Some(&tree[function]) } else { None },
            specialization: name_of(tree, syntax).and_then(|name| Some(&tree[name.specialization?])),
        }
    }

    fn declare_any_template(&mut self, syntax: &'a ast::Template) -> Checked<()> {
        let tree = self.checker.syntax;
        let Some(ast::Declarator { ident, owner, .. }) = name_of(tree, syntax) else {
            return self.checker.tree.fail(
                syntax.span,
                Code::InvalidTemplate,
                "a template must declare a structure, function, alias or constant",
            );
        };
        let owner = owner.map(|owner| &tree[owner]);
        // Under a second header, the first has already been given its arguments.
        if let Some(owner) = owner.filter(|_| self.checker.member_origin() == MemberOrigin::Plain)
            && let Some((template, arguments)) = self.owner_template(owner)?
        {
            return match syntax.parameters[..] {
                [] => self.specialize_member(&syntax.item),
                _ => {
                    let definition = self.definition(syntax, self.checker.scopes.current);
                    self.declare_outside_member(template, OutsideMember { definition, owner: arguments })
                }
            };
        }
        let home = owner.map_or(Ok(self.checker.scopes.current), |owner| self.checker.owner_scope(owner))?;
        let scope = if owner.is_some() { self.checker.member_scope(home) } else { home };
        match &syntax.item {
            &ast::Item::Function(function) => {
                let set = self.checker.within(home, |checker| checker.overloads().overload_set(ident));
                self.checker.within(scope, |checker| {
                    checker.templates().declare_function_template(set, syntax, &tree[function])
                })
            }
            ast::Item::Template(inner) => {
                self.checker.tree.fail(inner.span, Code::InvalidTemplate, "this `template` is one too many")
            }
            _ => {
                let definition = self.definition(syntax, scope);
                self.checker.within(home, |checker| checker.templates().declare_named_template(definition, ident))
            }
        }
    }

    /// The first template in the path before a member's name, with the arguments after it.
    fn owner_template(&mut self, owner: &ast::Path) -> Checked<Option<(TemplateId, &'a [ast::TemplateArgument])>> {
        let mut scope = owner.absolute.then_some(ScopeId::GLOBAL);
        for segment in self.checker.syntax[owner.qualifiers].iter().chain([&owner.last]) {
            let wanted = if segment.arguments.is_some() { is_template } else { Symbol::is_type_or_namespace };
            match (self.checker.find_from(scope, segment.ident.name, wanted).first(), segment.arguments) {
                (Some(&Symbol::Template(TemplateName::Declared(id))), Some(arguments)) => {
                    return Ok(Some((id, &self.checker.syntax[arguments])));
                }
                (Some(&symbol), _) => scope = Some(self.checker.scope_of(symbol, segment)?),
                (None, _) => return self.checker.undeclared(segment.ident, "namespace or type"),
            }
        }
        Ok(None)
    }

    fn add_template(&mut self, definition: Definition<'a>) -> TemplateId {
        let (specializations, outside_members, instances, records) = Default::default();
        let first = definition;
        self.checker.templates.all.push(Template {
            definition,
            first,
            specializations,
            outside_members,
            instances,
            records,
        })
    }

    fn declare_named_template(&mut self, definition: Definition<'a>, ident: Ident) -> Checked<()> {
        let id = match self.checker.scopes.own(self.checker.scopes.current, ident.name, true) {
            Some((Symbol::Template(TemplateName::Declared(id)), _)) => Some(id),
            _ => None,
        };
        match (id.map(|id| &mut self.checker.templates.all[id]), definition.specialization.is_some()) {
            (Some(_), true) if let (Some(id), []) = (id, &definition.syntax.parameters[..]) => {
                return self.declare_full_specialization(id, definition, ident);
            }
            (Some(template), true) => template.specializations.push(definition),
            (None, true) => return self.checker.undeclared(ident, "template"),
            (Some(template), _) if template.definition.record.is_some() && definition.is_forward() => {}
            (Some(template), _) if template.definition.is_forward() && definition.record.is_some() => {
                template.definition = definition
            }
            _ => {
                let id = self.add_template(definition);
                self.checker.declare(ident, Symbol::Template(TemplateName::Declared(id)));
            }
        }
        Ok(())
    }

    /// Arguments for a function or a built-in template, which may make values of the types at once.
    pub fn defined_arguments(
        &mut self,
        arguments: Option<&'a [ast::TemplateArgument]>,
    ) -> Checked<Vec<TemplateArgument>> {
        let define = |syntax: &'a ast::TemplateArgument| {
            let argument = self.template_argument(syntax)?;
            if let TemplateArgument::Type(ty) = argument {
                self.define_instance(ty, syntax.span())?;
            }
            Ok(argument)
        };
        arguments.unwrap_or_default().iter().map(define).collect()
    }

    fn template_argument(&mut self, argument: &'a ast::TemplateArgument) -> Checked<TemplateArgument> {
        // The parser cannot tell whether a member of a parameter is a type or a value.
        let path = match argument {
            ast::TemplateArgument::Type(name) => self.checker.syntax.bare_path(name),
            ast::TemplateArgument::Value(ast::Expr { kind: ast::ExprKind::Path(path), .. }) => {
                Some(self.checker.syntax[*path])
            }
            ast::TemplateArgument::Value(_) => None,
        };
        let path = path.as_ref().filter(|path| path.last.arguments.is_none());
        let (is_type, span) = (matches!(argument, ast::TemplateArgument::Type(_)), argument.span());
        if let Some(path) = path {
            let wanted = if is_type && !path.is_qualified() { Symbol::is_type_or_namespace } else { Symbol::is_any };
            match self.checker.find_path(path, wanted)?.first() {
                Some(&Symbol::Template(template)) => return Ok(TemplateArgument::Template(template)),
                Some(&Symbol::Type(ty)) => return Ok(TemplateArgument::Type(ty)),
                Some(&symbol) => {
                    let value = self.checker.symbol_value(symbol, path.last.ident)?;
                    return self.checker.tree.require_integer(value, span).map(TemplateArgument::Integer);
                }
                None if let name = self.checker.joined(path)
                    && self.checker.needs_arguments(name) =>
                {
                    return Ok(TemplateArgument::Template(TemplateName::Builtin(name)));
                }
                None => {}
            }
        }
        match argument {
            ast::TemplateArgument::Value(expr) => self.checker.constant_integer(expr).map(TemplateArgument::Integer),
            ast::TemplateArgument::Type(ast::TypeName { specifier, dimensions }) => {
                let ty = self.checker.mentioned_type(specifier)?;
                let (ty, has) = (self.checker.with_dimensions(ty, *dimensions)?, self.checker.tree.type_qualifiers(ty));
                let constant = has.constant || specifier.modifiers.contains(Modifiers::CONST);
                let volatile = has.volatile || specifier.modifiers.contains(Modifiers::VOLATILE);
                Ok(TemplateArgument::Type(
                    self.checker.tree.with_qualifiers(ty, TypeQualifiers { constant, volatile, ..has }),
                ))
            }
        }
    }

    /// A scope where the template's parameters stand for the arguments.
    fn bind_parameters(&mut self, definition: Definition<'a>, arguments: &[TemplateArgument]) -> Checked<ScopeId> {
        let scope = self.checker.scopes.add(definition.scope, ScopeKind::Auxiliary, Name::EMPTY);
        for (parameter, &argument) in definition.syntax.parameters.iter().zip(arguments) {
            self.bind_argument(scope, parameter, argument)?;
        }
        Ok(scope)
    }

    /// Gives the argument as the parameter takes it.
    fn bind_argument(
        &mut self,
        scope: ScopeId,
        parameter: &'a ast::TemplateParameter,
        mut argument: TemplateArgument,
    ) -> Checked<TemplateArgument> {
        let Ident { name, span } = parameter.ident;
        // DXC keeps no matrix order in the argument of a shader's own template.
        if let (TemplateArgument::Type(ty), true) = (&mut argument, self.checker.tree.is_dxc()) {
            let qualifiers = TypeQualifiers { order: None, ..self.checker.tree.type_qualifiers(*ty) };
            *ty = self.checker.tree.with_qualifiers(*ty, qualifiers);
        }
        let symbol = match (&parameter.kind, argument) {
            (ast::ParameterKind::Type, TemplateArgument::Type(ty)) => Symbol::Type(ty),
            (ast::ParameterKind::Template, TemplateArgument::Template(template)) => Symbol::Template(template),
            // The bare name of a template is also a type, inside it or with defaults for all its parameters.
            (ast::ParameterKind::Template, TemplateArgument::Type(ty))
                if let Some((template, _)) = self.as_instance(ty) =>
            {
                argument = TemplateArgument::Template(template);
                Symbol::Template(template)
            }
            (ast::ParameterKind::Value(specifier), TemplateArgument::Integer(number)) => {
                let ty = self.checker.deeper(scope, span, |checker| checker.specified_type(specifier))?;
                if self.checker.tree.numeric(ty).is_none() {
                    return self.checker.tree.fail(
                        span,
                        Code::BadTypeArgument,
                        "a template's parameter must be a type or a number",
                    );
                }
                let value = self.checker.tree.filled(ty, consts::Value::Int(number), span);
                argument = TemplateArgument::Integer(
                    self.checker.tree.constant_of(value).map_or(number, |values| values[0].as_i64()),
                );
                Symbol::Value(value)
            }
            (kind, _) => {
                let wanted = match kind {
                    ast::ParameterKind::Type => "a type",
                    ast::ParameterKind::Value(_) => "a value",
                    ast::ParameterKind::Template => "a template",
                };
                let message = format!("this parameter must be given {wanted}, not {}", self.argument_name(argument));
                return self.checker.tree.fail(span, Code::BadTypeArgument, message);
            }
        };
        self.checker.scopes.bind(scope, name, symbol, span);
        Ok(argument)
    }

    /// Fills the gaps among the arguments with the template's defaults, and converts each to what its parameter takes.
    fn complete_instance(
        &mut self,
        template: TemplateId,
        given: &[Option<TemplateArgument>],
        span: Span,
    ) -> Checked<Instance> {
        let Template { definition, first, .. } = self.checker.templates.all[template];
        let (parameters, mut arguments) = (&definition.syntax.parameters, Vec::new());
        let scope = self.checker.scopes.add(definition.scope, ScopeKind::Auxiliary, Name::EMPTY);
        let origin = self.checker.tree.origin;
        for index in 0..parameters.len().max(given.len()) {
            let default = [first, definition]
                .into_iter()
                .find_map(|owner| Some((owner, owner.syntax.parameters.get(index)?.default.as_ref()?)));
            let (parameter, argument) = match (parameters.get(index), given.get(index).copied().flatten(), default) {
                (Some(parameter), Some(argument), _) => (parameter, argument),
                (Some(parameter), None, Some((owner, default))) => {
                    let scope = self.bind_parameters(owner, &arguments)?;
                    (
                        parameter,
                        self.checker.deeper(scope, span, |checker| checker.templates().template_argument(default))?,
                    )
                }
                _ => {
                    let (ident, count) = (self.template_ident(template), parameters.len());
                    let message = format!(
                        "`{}` takes {count} template arguments, not {}",
                        self.checker.tree.text(ident.name),
                        given.len()
                    );
                    self.checker.tree.error(span, Code::BadTypeArgument, message).label(ident.span, "declared here");
                    return Err(Reported);
                }
            };
            self.checker.tree.origin = origin.or(Some(span));
            let argument = self.bind_argument(scope, parameter, argument);
            self.checker.tree.origin = origin;
            arguments.push(argument?);
        }
        Ok(Instance { template, arguments })
    }

    fn argument_name(&self, argument: TemplateArgument) -> String {
        match argument {
            TemplateArgument::Type(ty) => self.checker.tree.type_name(ty),
            TemplateArgument::Integer(number) => number.to_string(),
            TemplateArgument::Template(TemplateName::Builtin(name)) => self.checker.tree.text(name).to_owned(),
            TemplateArgument::Template(TemplateName::Declared(id)) => {
                self.checker.tree.text(self.template_ident(id).name).to_owned()
            }
        }
    }

    /// A template's name with the arguments, cut short where instances nest.
    pub fn name_with_arguments(&mut self, template: Name, arguments: &[TemplateArgument]) -> Name {
        let spell =
            |&argument| Some(self.argument_name(argument)).filter(|name| name.len() < 200).unwrap_or("...".into());
        let text = format!(
            "{}<{}>",
            self.checker.tree.text(template),
            arguments.iter().map(spell).collect::<Vec<_>>().join(", ")
        );
        self.checker.tree.cx.names.intern(&text)
    }

    fn instance_name(&mut self, instance: &Instance) -> Name {
        self.name_with_arguments(self.template_ident(instance.template).name, &instance.arguments)
    }
}

impl Checker<'_> {
    pub fn member_origin(&self) -> MemberOrigin {
        match self.scopes.current {
            scope if self.templates.specializing == Some(scope) => MemberOrigin::Specialized,
            scope if self.scopes.all[scope].kind == ScopeKind::Auxiliary => MemberOrigin::Generic,
            _ => MemberOrigin::Plain,
        }
    }

    /// Where a member of `home` that is defined here looks names up: first among the parameters of its template.
    pub fn member_scope(&mut self, home: ScopeId) -> ScopeId {
        if self.member_origin() == MemberOrigin::Plain {
            return home;
        }
        let (scope, parameters) = (self.scopes.add(home, ScopeKind::Auxiliary, Name::EMPTY), self.scopes.current);
        self.scopes.all[scope].imports.push(parameters);
        self.scopes.all[scope].horizon = self.scopes.horizon();
        scope
    }

    pub fn require_template_depth(&mut self, depth: usize, span: Span) -> Checked<()> {
        if depth <= limits::TEMPLATE_DEPTH {
            return Ok(());
        }
        if self.templates.too_deep.replace(span).is_none() || self.tree.cx.diagnostics.error_count() == 0 {
            let message = format!("templates are instantiated deeper than the limit of {}", limits::TEMPLATE_DEPTH);
            self.tree.error(span, Code::Limit, message);
        }
        Err(Reported)
    }

    /// Runs `action` in `scope`, one instance deeper and outside any function.
    pub fn deeper<T>(
        &mut self,
        scope: ScopeId,
        span: Span,
        action: impl FnOnce(&mut Self) -> Checked<T>,
    ) -> Checked<T> {
        self.require_template_depth(self.templates.depth + 1, span)?;
        let (body, frame) = (std::mem::take(&mut self.body), std::mem::take(&mut self.tree.frame));
        let origin = self.tree.origin;
        self.tree.origin = origin.or(Some(span));
        self.templates.depth += 1;
        let result = self.within(scope, action);
        self.templates.depth -= 1;
        (self.body, self.tree.frame, self.tree.origin) = (body, frame, origin);
        result
    }
}
