//! Finds a template's arguments from the types in a call, and the specialization that fits given ones.

use super::overloads::SetId;
use super::templates::{Instance, TemplateId, specialization_of};
use super::{Call, Checked, Checker, FunctionRef, Numeric, Reported, Shape, TemplateArgument, Ty, TyKind, ast};
use crate::base::Name;

/// The arguments found so far. The first finding for a parameter stands.
struct Findings<'a> {
    parameters: &'a [ast::TemplateParameter],
    arguments: Vec<Option<TemplateArgument>>,
    /// How many patterns were a bare parameter. The fewer, the more specialized.
    bare: usize,
}

impl<'a> Findings<'a> {
    fn new(template: &'a ast::Template, given: &[TemplateArgument]) -> Self {
        let mut arguments: Vec<_> = given.iter().copied().map(Some).collect();
        arguments.resize(arguments.len().max(template.parameters.len()), None);
        Self { parameters: &template.parameters, arguments, bare: 0 }
    }

    fn note(&mut self, name: Name, argument: TemplateArgument) -> bool {
        let index = self.parameters.iter().position(|parameter| parameter.ident.name == name);
        index.map(|index| self.arguments[index].get_or_insert(argument)).is_some()
    }
}

impl<'a> Checker<'a> {
    /// Tells whether the pattern is a bare parameter.
    fn match_type(
        &mut self,
        specifier: &ast::TypeSpecifier,
        dimensions: &[ast::Dimension],
        mut ty: Ty,
        found: &mut Findings,
    ) -> bool {
        for dimension in dimensions {
            let TyKind::Array { element, length } = self.kind(ty) else { return false };
            if let (Some(ast::ExprKind::Name(name)), Some(length)) =
                (dimension.length.as_ref().map(|length| &length.kind), self.cx.types.length(length))
            {
                found.note(*name, TemplateArgument::Integer(length.into()));
            }
            ty = element;
        }
        let ast::TypeKind::Named(path) = &specifier.kind else { return false };
        let Some(patterns) = &path.last.arguments else {
            return !path.is_qualified()
                && found.note(path.last.ident.name, TemplateArgument::Type(ty))
                && dimensions.is_empty();
        };
        for (pattern, argument) in patterns.iter().zip(self.arguments_of(ty, path.last.ident.name)) {
            self.match_argument(pattern, argument, found);
        }
        false
    }

    fn match_argument(
        &mut self,
        pattern: &ast::TemplateArgument,
        argument: TemplateArgument,
        found: &mut Findings,
    ) -> bool {
        match (pattern, argument) {
            (ast::TemplateArgument::Type(name), TemplateArgument::Type(ty)) => {
                self.match_type(&name.specifier, &name.dimensions, ty, found)
            }
            (ast::TemplateArgument::Value(ast::Expr { kind: ast::ExprKind::Name(name), .. }), _) => {
                found.note(*name, argument)
            }
            _ => false,
        }
    }

    /// The arguments that `ty` has as an instance of the template of this name.
    fn arguments_of(&mut self, ty: Ty, template: Name) -> Vec<TemplateArgument> {
        let number = |size: u8| TemplateArgument::Integer(size.into());
        match (self.kind(ty), self.text(template)) {
            (TyKind::Numeric(Numeric { base, shape: Shape::Vector(size) }), "vector") => {
                vec![TemplateArgument::Type(self.scalar(base)), number(size)]
            }
            (TyKind::Numeric(Numeric { base, shape: Shape::Matrix { rows, columns } }), "matrix") => {
                vec![TemplateArgument::Type(self.scalar(base)), number(rows), number(columns)]
            }
            (TyKind::Record(id), _) => match &self.records[id].instance {
                Some(instance) if self.template_ident(instance.template).name == template => instance.arguments.clone(),
                _ => match self.records[id].fields.first().filter(|field| field.is_base) {
                    Some(base) => self.arguments_of(base.declaration.ty, template),
                    None => Vec::new(),
                },
            },
            (TyKind::Object(object), _) => Some(object.element)
                .filter(|&element| element != Ty::VOID)
                .map(TemplateArgument::Type)
                .into_iter()
                .chain([TemplateArgument::Integer(object.number.into())])
                .collect(),
            _ => Vec::new(),
        }
    }

    /// `types` go with the function's parameters by index, in the order in which they are heeded.
    fn deduce_instance(
        &mut self,
        template: TemplateId,
        given: &[TemplateArgument],
        types: &[(usize, Ty)],
    ) -> Checked<(Instance, usize, &'a ast::Function)> {
        let syntax = self.templates.all[template].syntax;
        let ast::Item::Function(function) = &syntax.item else { return Err(Reported) };
        let mut found = Findings::new(syntax, given);
        for &(index, ty) in types {
            let parameter = function.parameters.get(index).ok_or(Reported)?;
            found.bare +=
                usize::from(self.match_type(&parameter.specifier, &parameter.declarator.dimensions, ty, &mut found));
        }
        Ok((self.complete_instance(template, &found.arguments, syntax.span)?, found.bare, function))
    }

    /// The instance for a call, and how general the template is; a plain function counts as 0.
    /// A template whose signature fails with these arguments is no candidate.
    pub(super) fn deduce_function(&mut self, template: TemplateId, call: &Call) -> Option<(FunctionRef, usize)> {
        let mut types: Vec<_> =
            call.arguments.iter().map(|&argument| self.concrete_type(argument)).enumerate().collect();
        types.sort_by_key(|&(index, ty)| ty != call.arguments[index].ty);
        self.quietly(|checker| {
            let (instance, bare, syntax) = checker.deduce_instance(template, call.template_arguments, &types)?;
            Ok((checker.instantiate_function(instance, syntax)?, bare + 1))
        })
    }

    /// `template<> int f<int>(int x) {}`
    pub(super) fn specialize_function(&mut self, set: SetId, syntax: &'a ast::Function) -> Checked<()> {
        let given = syntax
            .declarator
            .specialization
            .iter()
            .flatten()
            .map(|argument| self.template_argument(argument))
            .collect::<Checked<Vec<_>>>()?;
        let signature = self.signature(syntax, self.scopes.current)?;
        let types: Vec<_> = signature.parameters.iter().map(|parameter| self.plain(parameter.ty)).enumerate().collect();
        for template in self.overloads.sets[set].templates.clone() {
            let deduced = self.quietly(|checker| checker.deduce_instance(template, &given, &types));
            if let Some((instance, ..)) = deduced.filter(|deduced| deduced.2.parameters.len() == types.len()) {
                let (name, earlier) = (self.instance_name(&instance), self.templates.functions.get(&instance).copied());
                if let Some(earlier) = earlier.filter(|&earlier| !self.functions[earlier].has_body()) {
                    return self.redeclare_function(earlier, syntax, signature);
                }
                let function = self.new_function(syntax, signature, name);
                self.templates.functions.insert(instance, function);
                return Ok(());
            }
        }
        self.undeclared(syntax.declarator.ident, "template with these parameters")
    }

    /// The definition that an instance is made from, and the arguments for that definition's own parameters.
    pub(super) fn choose_specialization(&mut self, instance: &Instance) -> (&'a ast::Template, Vec<TemplateArgument>) {
        let candidates = self.templates.all[instance.template].specializations.clone().into_iter();
        let fitting = candidates
            .filter_map(|syntax| Some((syntax, self.quietly(|checker| checker.fit_specialization(syntax, instance))?)));
        match fitting.min_by_key(|(syntax, (_, bare))| (*bare, syntax.parameters.len())) {
            Some((syntax, (arguments, _))) => (syntax, arguments),
            None => (self.templates.all[instance.template].syntax, instance.arguments.clone()),
        }
    }

    fn fit_specialization(
        &mut self,
        syntax: &'a ast::Template,
        instance: &Instance,
    ) -> Checked<(Vec<TemplateArgument>, usize)> {
        let patterns = specialization_of(syntax).ok_or(Reported)?;
        let mut found = Findings::new(syntax, &[]);
        for (pattern, &argument) in patterns.iter().zip(&instance.arguments) {
            found.bare += usize::from(self.match_argument(pattern, argument, &mut found));
        }
        let arguments: Vec<_> = found.arguments.into_iter().collect::<Option<_>>().ok_or(Reported)?;
        let scope = self.bind_parameters(syntax, self.templates.all[instance.template].scope, &arguments)?;
        let spelled = self.deeper(scope, syntax.span, |checker| {
            patterns.iter().map(|pattern| checker.template_argument(pattern).map(Some)).collect::<Checked<Vec<_>>>()
        })?;
        let fits = self.complete_instance(instance.template, &spelled, syntax.span)? == *instance;
        fits.then_some((arguments, found.bare)).ok_or(Reported)
    }
}
