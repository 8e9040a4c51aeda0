//! Types and values in which a template's parameters are still open. Matching one against an argument deduces the
//! parameters, and matching one against another tells which is more specialized.

use std::rc::Rc;

use super::{Definition, TemplateName, Templates};
use crate::base::{HashMap, HashSet, Id, IndexSet, List, Name, define_id};
use crate::hlsl::check::names::is_template;
use crate::hlsl::check::resources::ObjectKind;
use crate::hlsl::check::scope::{ScopeId, ScopeKind, Symbol};
use crate::hlsl::check::{Checker, Modifiers, Numeric, Shape, TemplateArgument, Ty, TyKind, TypeQualifiers, ast};
use crate::source::Span;
use crate::types::ArrayLength;

define_id!(PatternId);

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub(super) enum Pattern {
    Parameter(usize),
    Fixed(TemplateArgument),
    Compound(Form, Vec<PatternId>),
    /// Depends on parameters in a way that tells nothing about them, as `typename T::type` and `N + 1` do.
    Opaque,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(super) enum Form {
    Const,
    Volatile,
    /// The element, then the length unless it is `[]`.
    Array {
        sized: bool,
    },
    /// The template, then its arguments.
    Instance,
}

#[derive(Debug, Default)]
pub(super) struct Patterns {
    all: IndexSet<Pattern>,
    /// By the address of a template's syntax, and its scope.
    lists: HashMap<(usize, ScopeId), Rc<[PatternId]>>,
}

/// What each parameter stands for. The first finding for it stands.
pub(super) type Findings = HashMap<usize, PatternId>;

impl<'a> Templates<'_, 'a> {
    pub(super) fn pattern(&mut self, pattern: Pattern) -> PatternId {
        PatternId::new(self.checker.templates.patterns.all.insert_full(pattern).0)
    }

    pub(super) fn fixed(&mut self, argument: TemplateArgument) -> PatternId {
        self.pattern(Pattern::Fixed(argument))
    }

    fn pattern_at(&self, id: PatternId) -> &Pattern {
        &self.checker.templates.patterns.all[id.index()]
    }

    pub(super) fn fixed_argument(&self, id: PatternId) -> Option<TemplateArgument> {
        if let Pattern::Fixed(argument) = *self.pattern_at(id) { Some(argument) } else { None }
    }

    /// The patterns that `read` finds while the definition's parameters are open. They are read once.
    pub(super) fn patterns_of(
        &mut self,
        Definition { syntax, scope, .. }: Definition<'a>,
        read: impl FnOnce(&mut Checker<'a>) -> Vec<PatternId>,
    ) -> Rc<[PatternId]> {
        let key = (std::ptr::from_ref(syntax).addr(), scope);
        if let Some(known) = self.checker.templates.patterns.lists.get(&key) {
            return known.clone();
        }
        let open = self.checker.scopes.add(scope, ScopeKind::Auxiliary, Name::EMPTY);
        for (index, parameter) in syntax.parameters.iter().enumerate() {
            let pattern = self.pattern(Pattern::Parameter(index));
            self.checker.scopes.bind(open, parameter.ident.name, Symbol::Pattern(pattern), parameter.ident.span);
        }
        let Some(list) = self.checker.quietly(|checker| checker.deeper(open, syntax.span, |checker| Ok(read(checker))))
        else {
            return Rc::default();
        };
        self.checker.templates.patterns.lists.entry(key).or_insert(list.into()).clone()
    }

    pub(super) fn argument_pattern(&mut self, argument: &'a ast::TemplateArgument) -> PatternId {
        match (self.checker.quietly(|checker| checker.templates().template_argument(argument)), argument) {
            (Some(known), _) => self.fixed(known),
            (None, ast::TemplateArgument::Type(name)) => self.qualified_pattern(&name.specifier, name.dimensions),
            (None, ast::TemplateArgument::Value(value)) => self.value_pattern(value),
        }
    }

    fn value_pattern(&mut self, value: &'a ast::Expr) -> PatternId {
        if let ast::ExprKind::Name(name) = value.kind
            && let Some((found, _)) = self.checker.scopes.find(name, Symbol::is_any)
            && let Symbol::Pattern(pattern) = found[0]
        {
            return pattern;
        }
        let known = self.checker.quietly(|checker| checker.constant_integer(value));
        self.pattern(known.map_or(Pattern::Opaque, |number| Pattern::Fixed(TemplateArgument::Integer(number))))
    }

    /// With the `const` and `volatile` that only a template's argument keeps.
    fn qualified_pattern(&mut self, specifier: &'a ast::TypeSpecifier, dimensions: List<ast::Dimension>) -> PatternId {
        let mut pattern = self.type_pattern(specifier, dimensions);
        for (modifier, form) in [(Modifiers::VOLATILE, Form::Volatile), (Modifiers::CONST, Form::Const)] {
            if specifier.modifiers.contains(modifier) {
                pattern = self.pattern(Pattern::Compound(form, vec![pattern]));
            }
        }
        pattern
    }

    /// Without the `const` and `volatile` of an alias, which no value has.
    pub(super) fn unqualified(&self, mut pattern: PatternId) -> PatternId {
        while let Pattern::Compound(Form::Const | Form::Volatile, parts) = self.pattern_at(pattern) {
            pattern = parts[0];
        }
        pattern
    }

    pub(super) fn type_pattern(
        &mut self,
        specifier: &'a ast::TypeSpecifier,
        dimensions: List<ast::Dimension>,
    ) -> PatternId {
        let path = self.checker.syntax.type_path(specifier);
        let mut pattern = match (self.checker.quietly(|checker| checker.mentioned_type(specifier)), path) {
            (Some(ty), _) => self.fixed(TemplateArgument::Type(self.checker.tree.plain(ty))),
            (None, Some(path)) if let Some(pattern) = self.path_pattern(&path) => pattern,
            _ => self.pattern(Pattern::Opaque),
        };
        for dimension in self.checker.syntax[dimensions].iter().rev() {
            let length = dimension.length.as_ref().map(|length| self.value_pattern(length));
            let parts = [pattern].into_iter().chain(length).collect();
            pattern = self.pattern(Pattern::Compound(Form::Array { sized: length.is_some() }, parts));
        }
        pattern
    }

    fn path_pattern(&mut self, path: &ast::Path) -> Option<PatternId> {
        let wanted = if path.last.arguments.is_some() { is_template } else { Symbol::is_type_or_namespace };
        let found = self.checker.quietly(|checker| checker.find_path(path, wanted))?.first().copied();
        let template = match found {
            Some(Symbol::Pattern(pattern)) if path.last.arguments.is_none() => return Some(pattern),
            Some(Symbol::Pattern(pattern)) => pattern,
            Some(Symbol::Template(template)) => self.fixed(TemplateArgument::Template(template)),
            Some(_) => return None,
            None => {
                let name = self.checker.joined(path);
                self.fixed(TemplateArgument::Template(TemplateName::Builtin(name)))
            }
        };
        let mut parts = vec![template];
        parts.extend(
            self.checker.syntax.arguments_of(&path.last)?.iter().map(|argument| self.argument_pattern(argument)),
        );
        if let Some(TemplateArgument::Template(TemplateName::Declared(id))) = self.fixed_argument(template)
            && let definition = self.checker.templates.all[id].definition
            && let ast::Item::Typedef(alias) = definition.syntax.item
        {
            return self.alias_pattern(definition, &self.checker.syntax[alias], &parts[1..]);
        }
        Some(self.pattern(Pattern::Compound(Form::Instance, parts)))
    }

    /// An alias is only another spelling, so its parameters can be deduced through it.
    fn alias_pattern(
        &mut self,
        definition: Definition<'a>,
        alias: &'a ast::Variables,
        given: &[PatternId],
    ) -> Option<PatternId> {
        let (syntax, scope) =
            (definition.syntax, self.checker.scopes.add(definition.scope, ScopeKind::Auxiliary, Name::EMPTY));
        self.checker.quietly(|checker| {
            checker.tree.spend(super::INSTANCE_STEPS, syntax.span)?;
            checker.deeper(scope, syntax.span, |checker| {
                for (index, parameter) in syntax.parameters.iter().enumerate() {
                    let pattern = match (given.get(index), &parameter.default) {
                        (Some(&pattern), _) => pattern,
                        (None, Some(default)) => checker.templates().argument_pattern(default),
                        (None, None) => checker.templates().pattern(Pattern::Opaque),
                    };
                    checker.scopes.bind(scope, parameter.ident.name, Symbol::Pattern(pattern), parameter.ident.span);
                }
                let dimensions = checker.syntax[alias.declarators][0].dimensions;
                Ok(checker.templates().qualified_pattern(&alias.specifier, dimensions))
            })
        })
    }

    /// Whether `subject` has the shape of `pattern`. Parameters are found in the parts that match, even if others do
    /// not. The subject's own parameters are like types that nothing else equals.
    pub(super) fn match_pattern(&mut self, pattern: PatternId, subject: PatternId, found: &mut Findings) -> bool {
        let (mut pending, mut seen, mut matches) = (vec![(pattern, subject)], HashSet::default(), true);
        while let Some((pattern, subject)) = pending.pop() {
            matches &= match self.pattern_at(pattern).clone() {
                Pattern::Opaque => true,
                Pattern::Parameter(index) => *found.entry(index).or_insert(subject) == subject,
                Pattern::Fixed(fixed) => {
                    self.fixed_argument(subject).is_some_and(|other| self.roughly(fixed) == self.roughly(other))
                }
                Pattern::Compound(..) if !seen.insert((pattern, subject)) => true,
                Pattern::Compound(form, parts) => {
                    let others = self.parts_as(form, subject, parts[0]);
                    others.map(|others| pending.extend(parts.into_iter().zip(others).rev())).is_some()
                }
            };
        }
        matches
    }

    /// What an argument shares with all that may equal it. A number in a pattern has not yet been converted to its
    /// parameter's type, which has at least 16 bits.
    pub(super) fn roughly(&self, argument: TemplateArgument) -> TemplateArgument {
        match argument {
            TemplateArgument::Integer(number) => TemplateArgument::Integer((number as u16).into()),
            TemplateArgument::Type(ty) => TemplateArgument::Type(self.checker.tree.plain(ty)),
            TemplateArgument::Template(_) => argument,
        }
    }

    /// The parts of `subject`, if it has this form. `first` is the first part of the pattern that asks.
    fn parts_as(&mut self, form: Form, subject: PatternId, first: PatternId) -> Option<Vec<PatternId>> {
        let ty = match self.pattern_at(subject).clone() {
            Pattern::Compound(own, parts) if own == form => return Some(parts),
            Pattern::Compound(Form::Const, parts) if form == Form::Volatile => {
                let inner = self.parts_as(form, parts[0], first)?;
                return Some(vec![self.pattern(Pattern::Compound(Form::Const, inner))]);
            }
            Pattern::Fixed(TemplateArgument::Type(ty)) => ty,
            _ => return None,
        };
        let has = self.checker.tree.type_qualifiers(ty);
        let mut without = |qualifiers| vec![TemplateArgument::Type(self.checker.tree.with_qualifiers(ty, qualifiers))];
        let parts = match form {
            Form::Const => has.constant.then(|| without(TypeQualifiers { constant: false, ..has }))?,
            Form::Volatile => has.volatile.then(|| without(TypeQualifiers { volatile: false, ..has }))?,
            Form::Array { sized } => match self.checker.tree.kind(ty) {
                TyKind::Array { element, length } if sized == (length != ArrayLength::Runtime) => {
                    let length = self
                        .checker
                        .tree
                        .cx
                        .types
                        .length(length)
                        .map(|length| TemplateArgument::Integer(length.into()));
                    [TemplateArgument::Type(element)].into_iter().chain(length).collect()
                }
                _ => return None,
            },
            Form::Instance => self.instance_or_base(ty, self.fixed_argument(first))?,
        };
        Some(parts.into_iter().map(|part| self.fixed(part)).collect())
    }

    /// The template and arguments of `ty` or of a base, where the template is the wanted one.
    fn instance_or_base(&mut self, ty: Ty, wanted: Option<TemplateArgument>) -> Option<Vec<TemplateArgument>> {
        let (mut pending, mut seen) = (vec![ty], HashSet::default());
        while let Some(ty) = pending.pop() {
            if let Some((template, mut arguments)) = self.as_instance(ty)
                && wanted.is_none_or(|wanted| wanted == TemplateArgument::Template(template))
            {
                arguments.insert(0, TemplateArgument::Template(template));
                return Some(arguments);
            }
            let fields = self.checker.tree.record_of(ty).map_or(&[][..], |id| &self.checker.tree.records[id].fields);
            let bases = fields.iter().take_while(|field| field.is_base).map(|field| field.declaration.ty);
            pending.extend(bases.filter(|&base| seen.insert(base)));
        }
        None
    }

    /// The template and the arguments that a type is made from.
    pub(super) fn as_instance(&mut self, ty: Ty) -> Option<(TemplateName, Vec<TemplateArgument>)> {
        let (of_type, number) = (TemplateArgument::Type, |size: u8| TemplateArgument::Integer(size.into()));
        let (name, arguments) = match self.checker.tree.kind(ty) {
            TyKind::Numeric(Numeric { base, shape: Shape::Vector(size) }) => {
                ("vector".to_owned(), vec![of_type(self.checker.tree.scalar(base)), number(size)])
            }
            TyKind::Numeric(Numeric { base, shape: Shape::Matrix { rows, columns } }) => {
                ("matrix".to_owned(), vec![of_type(self.checker.tree.scalar(base)), number(rows), number(columns)])
            }
            TyKind::LongVector { base, length } => (
                "vector".to_owned(),
                vec![of_type(self.checker.tree.scalar(base)), TemplateArgument::Integer(length.into())],
            ),
            TyKind::Object(object) => {
                let element = (object.element != Ty::VOID).then_some(of_type(object.element));
                let number = TemplateArgument::Integer(object.number.into());
                let flags = if let ObjectKind::RayQuery { micromaps } = object.kind { Some(micromaps) } else { None };
                let flags = flags.map(|micromaps| TemplateArgument::Integer(micromaps.into()));
                (object.kind.name(), element.into_iter().chain([number]).chain(flags).collect())
            }
            TyKind::Record(id) if let Some(instance) = &self.checker.tree.records[id].instance => {
                return Some((TemplateName::Declared(instance.template), instance.arguments.clone()));
            }
            _ => {
                return self
                    .checker
                    .inline_spirv()
                    .as_spirv_instance(ty)
                    .map(|(name, arguments)| (TemplateName::Builtin(name), arguments));
            }
        };
        Some((TemplateName::Builtin(self.checker.tree.cx.names.intern(&name)), arguments))
    }

    /// Whether all that `narrow` matches is matched by `wide`.
    pub(super) fn covers(&mut self, wide: &[PatternId], narrow: &[PatternId]) -> bool {
        let mut found = Findings::default();
        self.checker.quietly(|checker| checker.tree.spend(1, Span::NONE)).is_some()
            && wide.iter().zip(narrow).all(|(&wide, &narrow)| self.match_pattern(wide, narrow, &mut found))
    }

    /// The candidates that every other one covers, going by the first `count` patterns of each.
    pub(super) fn most_specialized<T>(&mut self, candidates: Vec<(T, Rc<[PatternId]>)>, count: usize) -> Vec<T> {
        let lists: Vec<_> = candidates.iter().map(|(_, list)| list[..count.min(list.len())].to_vec()).collect();
        let mut is_narrowest =
            |own: usize| (0..lists.len()).all(|other| other == own || self.covers(&lists[other], &lists[own]));
        candidates.into_iter().enumerate().filter(|&(own, _)| is_narrowest(own)).map(|(_, (one, _))| one).collect()
    }
}
