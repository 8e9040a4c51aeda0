//! Instances of structures, aliases and constants, with their specializations and the members defined outside them.

use std::rc::Rc;

use super::patterns::{Findings, Pattern, PatternId};
use super::{Definition, INSTANCE_STEPS, Instance, TemplateId, TemplateName, Templates};
use crate::base::Name;
use crate::diag::Code;
use crate::hlsl::check::scope::{ScopeKind, Symbol};
use crate::hlsl::check::types::Completion;
use crate::hlsl::check::{Checked, Ident, RecordId, Reported, TemplateArgument, Ty, TypeQualifiers, ast};
use crate::source::Span;

/// `template<typename T> void S<T>::f() {}`
#[derive(Clone, Copy, Debug)]
pub(super) struct OutsideMember<'a> {
    pub definition: Definition<'a>,
    /// The arguments after `S`.
    pub owner: &'a [ast::TemplateArgument],
}

impl<'a> Templates<'_, 'a> {
    /// The structure, alias or constant that a template gives for the segment's arguments. A structure has no members
    /// until [`Self::define_instance`], since one that is only named may be endless, or wrong.
    pub fn instantiate_segment(&mut self, template: TemplateName, segment: &ast::Segment) -> Checked<Symbol> {
        let span = segment.ident.span;
        let template = match template {
            TemplateName::Declared(id) => id,
            TemplateName::Builtin(name) => {
                return self.checker.builtin_type(Ident { name, span }, segment).map(Symbol::Type);
            }
        };
        let given = self.checker.syntax.arguments_of(segment).unwrap_or_default();
        let given = given.iter().map(|argument| self.template_argument(argument).map(Some));
        let given = given.collect::<Checked<Vec<_>>>()?;
        let instance = self.complete_instance(template, &given, span)?;
        if let Some(&symbol) = self.checker.templates.symbols.get(&instance) {
            return Ok(symbol);
        }
        self.checker.tree.spend(INSTANCE_STEPS, span)?;
        let Definition { record, scope, .. } = self.checker.templates.all[template].definition;
        let symbol = match record {
            Some(record) => {
                let ident = Ident { name: self.instance_name(&instance), span: record.ident.span };
                let (id, ty) = self.checker.within(scope, |checker| checker.new_record(ident));
                (self.checker.tree.records[id].instance, self.checker.tree.records[id].completion) =
                    (Some(instance.clone()), Completion::Deferred);
                Symbol::Type(ty)
            }
            None => self.instantiate_name(&instance, span)?,
        };
        self.checker.templates.symbols.insert(instance, symbol);
        Ok(symbol)
    }

    /// An alias or a constant.
    fn instantiate_name(&mut self, instance: &Instance, span: Span) -> Checked<Symbol> {
        let (definition, arguments) = self.choose_specialization(instance, span)?;
        let (scope, name) =
            (self.bind_parameters(definition, &arguments)?, self.template_ident(instance.template).name);
        self.checker
            .flawless(|checker| checker.deeper(scope, span, |checker| checker.item(&definition.syntax.item)))?;
        self.checker.scopes.find_in(scope, name, Symbol::is_any).first().copied().ok_or(Reported)
    }

    /// Gives members to the structure that `ty` is or is an array of, if it is an instance that still lacks them.
    pub fn define_instance(&mut self, ty: Ty, span: Span) -> Checked<()> {
        let Some(id) = self.checker.tree.record_of(self.checker.tree.innermost(ty)) else { return Ok(()) };
        let instance = match (self.checker.tree.records[id].completion, &self.checker.tree.records[id].instance) {
            (Completion::Deferred, Some(instance)) => instance.clone(),
            (Completion::Failed, _) => {
                let (follows, name) =
                    (self.checker.tree.cx.diagnostics.error_count() > 0, self.checker.tree.type_name(ty));
                self.checker
                    .tree
                    .error(span, Code::IncompleteType, format!("`{name}` has errors in its definition"))
                    .follow_on(follows);
                return Err(Reported);
            }
            _ => return Ok(()),
        };
        self.checker.tree.records[id].completion = Completion::Begun;
        self.checker.flawless(|checker| checker.templates().define_members(id, &instance, span)).inspect_err(|_| {
            // It is made again when it is next named, since these errors may be tried out and forgotten.
            self.checker.tree.records[id].completion = Completion::Failed;
            self.checker.templates.symbols.remove(&instance);
        })
    }

    fn define_members(&mut self, id: RecordId, instance: &Instance, span: Span) -> Checked<()> {
        let (definition, arguments) = self.choose_specialization(instance, span)?;
        let Some(record) = definition.record.filter(|record| record.members.is_some()) else {
            self.checker.tree.records[id].completion = Completion::Deferred;
            return Ok(());
        };
        let scope = self.bind_parameters(definition, &arguments)?;
        self.checker.scopes.set_parent(self.checker.tree.records[id].scope, scope);
        self.checker.deeper(scope, span, |checker| {
            checker.define_record(id, record);
            let template = &mut checker.templates.all[instance.template];
            template.records.push((instance.clone(), definition));
            let members = template.outside_members.clone();
            members
                .into_iter()
                .try_for_each(|member| checker.templates().define_outside_member(member, instance, definition))
        })
    }

    pub(super) fn declare_outside_member(&mut self, template: TemplateId, member: OutsideMember<'a>) -> Checked<()> {
        self.checker.templates.all[template].outside_members.push(member);
        let records = self.checker.templates.all[template].records.clone();
        records.iter().try_for_each(|(instance, from)| self.define_outside_member(member, instance, *from))
    }

    /// Does nothing unless the member belongs to the definition that the instance is made `from`.
    fn define_outside_member(
        &mut self,
        member: OutsideMember<'a>,
        instance: &Instance,
        from: Definition<'a>,
    ) -> Checked<()> {
        let (own, wanted) = (self.argument_patterns(member.definition, member.owner), self.definition_patterns(from));
        let belongs = self.covers(&own, &wanted) && self.covers(&wanted, &own);
        let Some(arguments) = self.deduce_parameters(member.definition, &own, instance).filter(|_| belongs) else {
            return Ok(());
        };
        let scope = self.bind_parameters(member.definition, &arguments)?;
        self.checker.within(scope, |checker| checker.item(&member.definition.syntax.item))
    }

    /// `template<> void S<int>::f() {}`
    pub(super) fn specialize_member(&mut self, item: &'a ast::Item) -> Checked<()> {
        let scope = self.checker.scopes.add(self.checker.scopes.current, ScopeKind::Auxiliary, Name::EMPTY);
        self.checker.templates.specializing = Some(scope);
        self.checker.within(scope, |checker| checker.item(item))
    }

    fn argument_patterns(
        &mut self,
        definition: Definition<'a>,
        arguments: &'a [ast::TemplateArgument],
    ) -> Rc<[PatternId]> {
        self.patterns_of(definition, |checker| {
            arguments.iter().map(|argument| checker.templates().argument_pattern(argument)).collect()
        })
    }

    /// The arguments that a template or one of its specializations is for.
    pub(super) fn definition_patterns(&mut self, definition: Definition<'a>) -> Rc<[PatternId]> {
        match definition.specialization {
            Some(arguments) => self.argument_patterns(definition, arguments),
            None => {
                (0..definition.syntax.parameters.len()).map(|index| self.pattern(Pattern::Parameter(index))).collect()
            }
        }
    }

    /// The arguments for the definition's own parameters, with which its patterns may give the instance's arguments.
    fn deduce_parameters(
        &mut self,
        definition: Definition,
        patterns: &[PatternId],
        instance: &Instance,
    ) -> Option<Vec<TemplateArgument>> {
        let mut found = Findings::default();
        for (&pattern, &argument) in patterns.iter().zip(&instance.arguments) {
            let subject = self.fixed(argument);
            self.match_pattern(pattern, subject, &mut found).then_some(())?;
        }
        (0..definition.syntax.parameters.len()).map(|index| self.fixed_argument(*found.get(&index)?)).collect()
    }

    /// `template<> struct S<int> {};`
    pub(super) fn declare_full_specialization(
        &mut self,
        template: TemplateId,
        definition: Definition<'a>,
        ident: Ident,
    ) -> Checked<()> {
        let instance = self.spelled_instance(definition, template, &[])?;
        let key = self.without_matrix_order(instance);
        let known = self.checker.templates.full_specializations.entry(key).or_insert(definition);
        if known.is_forward() {
            *known = definition;
        } else if !definition.is_forward() && !std::ptr::eq(known.syntax, definition.syntax) {
            let earlier = known.syntax.span;
            self.checker
                .tree
                .error(ident.span, Code::Redefinition, "this specialization is already defined")
                .label(earlier, "defined here");
            return Err(Reported);
        }
        Ok(())
    }

    /// A specialization also serves where `#pragma pack_matrix` has since changed.
    fn without_matrix_order(&mut self, mut instance: Instance) -> Instance {
        for argument in &mut instance.arguments {
            if let TemplateArgument::Type(ty) = argument {
                *ty = self
                    .checker
                    .tree
                    .with_qualifiers(*ty, TypeQualifiers { order: None, ..self.checker.tree.type_qualifiers(*ty) });
            }
        }
        instance
    }

    /// The definition that an instance is made from, and the arguments for that definition's own parameters.
    fn choose_specialization(
        &mut self,
        instance: &Instance,
        span: Span,
    ) -> Checked<(Definition<'a>, Vec<TemplateArgument>)> {
        let key = self.without_matrix_order(instance.clone());
        if let Some(&definition) = self.checker.templates.full_specializations.get(&key) {
            return Ok((definition, Vec::new()));
        }
        let mut fitting = Vec::new();
        for definition in self.likely_specializations(instance) {
            let patterns = self.definition_patterns(definition);
            let Some(arguments) = self.deduce_parameters(definition, &patterns, instance) else { continue };
            if self
                .checker
                .quietly(|checker| checker.templates().spelled_instance(definition, instance.template, &arguments))
                .as_ref()
                == Some(instance)
            {
                fitting.push(((definition, arguments), patterns));
            }
        }
        let spans: Vec<_> = fitting.iter().map(|((definition, _), _)| definition.syntax.span).collect();
        let mut best = self.most_specialized(fitting, usize::MAX);
        best.sort_by_key(|(definition, _)| definition.is_forward());
        match &best[..] {
            [] if spans.is_empty() => {
                Ok((self.checker.templates.all[instance.template].definition, instance.arguments.clone()))
            }
            [_, others @ ..] if others.iter().all(|other| other.0.is_forward()) => Ok(best.swap_remove(0)),
            _ => {
                let name = self.instance_name(instance);
                let message = format!("several specializations fit {} equally well", self.checker.tree.text(name));
                let error = self.checker.tree.error(span, Code::AmbiguousSpecialization, message);
                error.labels.extend(spans.into_iter().take(8).map(|span| (span, "this one fits".to_owned())));
                Err(Reported)
            }
        }
    }

    /// The instance that a specialization is for when its own parameters have these arguments.
    fn spelled_instance(
        &mut self,
        definition: Definition<'a>,
        template: TemplateId,
        arguments: &[TemplateArgument],
    ) -> Checked<Instance> {
        let (scope, span) = (self.bind_parameters(definition, arguments)?, definition.syntax.span);
        let patterns = definition.specialization.unwrap_or_default();
        let spelled = self.checker.deeper(scope, span, |checker| {
            patterns
                .iter()
                .map(|pattern| checker.templates().template_argument(pattern).map(Some))
                .collect::<Checked<Vec<_>>>()
        })?;
        self.complete_instance(template, &spelled, span)
    }
}
