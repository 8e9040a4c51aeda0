//! Declares functions and methods, and checks their bodies.

use super::placement::Place;
use super::tree::Frame;
use super::types::Conversion;
use std::collections::VecDeque;

use super::scope::{ScopeId, ScopeKind, Symbol};
use super::stmt::Body;
use super::templates::{INSTANCE_STEPS, MemberOrigin};
use super::{Access, Checked, Checker, Declaration, Ident, Modifiers, RecordId, Reported, Ty, TyKind, ast};
use crate::base::{HashMap, Name, define_id};
use crate::diag::{Code, Diagnostic};
use crate::hir::{self, FunctionId, StmtKind, VariableId};
use crate::source::Span;
use crate::types::{ArrayLength, Flags, Qualifiers, Storage, Type};

define_id!(FunctionRef);

#[derive(Debug)]
pub struct Function<'a> {
    pub id: FunctionId,
    /// The function's name and attributes, with the type and semantic of its result.
    pub result: Declaration<'a>,
    /// Without `this`.
    pub parameters: Vec<Parameter<'a>>,
    /// The definition, or until then the first declaration.
    pub syntax: &'a ast::Function,
    /// Where names in the body and in default arguments are looked up.
    pub scope: ScopeId,
    /// The structure of a method that is not static, and its first parameter.
    pub this: Option<(RecordId, VariableId)>,
    /// Assumed until the body has been checked.
    pub writes_this: bool,
    /// Declared with `template<>`, so that a template gives it no body.
    pub(super) is_specialization: bool,
    /// What [`Checker::for_implementations`] has made of it.
    pub(super) copies: Vec<FunctionRef>,
    pub(super) progress: Progress,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Progress {
    /// Part of a template: its body is checked only if something calls it.
    Dormant,
    /// Its body is checked as soon as it has one, this deep in instances of templates.
    Wanted {
        depth: usize,
        origin: Option<Span>,
    },
    Checked,
}

#[derive(Clone, Copy, Debug)]
pub struct Parameter<'a> {
    pub declaration: Declaration<'a>,
    pub variable: VariableId,
}

#[derive(Debug, Default)]
pub struct Bodies {
    pending: VecDeque<FunctionRef>,

    pub implementations: HashMap<(FunctionRef, Vec<Ty>), FunctionRef>,
}

impl Function<'_> {
    pub fn has_body(&self) -> bool {
        self.syntax.body.is_some()
    }
}

/// A function's result and parameters, before anything is declared.
pub(super) struct Signature<'a> {
    pub result: Declaration<'a>,
    pub parameters: Vec<Declaration<'a>>,
}

impl<'a> Checker<'a> {
    pub(super) fn declare_function(&mut self, syntax: &'a ast::Function) -> Checked<()> {
        let ident = syntax.declarator.ident;
        let is_local = self.scopes.all[self.scopes.current].kind == ScopeKind::Block;
        if is_local && syntax.body.is_some() {
            return self.tree.fail(
                ident.span,
                Code::MisplacedDeclaration,
                "a function cannot be defined inside another",
            );
        }
        let (home, origin) = match syntax.declarator.owner {
            Some(owner) => (self.owner_scope(&self.syntax[owner])?, self.member_origin()),
            None if is_local => (self.scopes.namespace_around(self.scopes.current), MemberOrigin::Plain),
            None => (self.scopes.current, MemberOrigin::Plain),
        };
        let scope = if origin == MemberOrigin::Plain { home } else { self.member_scope(home) };
        let signature = self.signature(syntax, scope).inspect_err(|_| self.declare_broken(ident))?;
        let set = self.within(home, |checker| checker.overloads().overload_set(ident));
        let key = self.overloads().overload_key(set, syntax, &signature);
        self.within(scope, |checker| match checker.overloads.exact.get(&key) {
            Some(&earlier) if origin == MemberOrigin::Specialized => checker.specialize(earlier, syntax, signature),
            Some(&earlier) if checker.functions[earlier].is_specialization => Ok(()),
            Some(&earlier) => checker.redeclare_function(earlier, syntax, signature),
            None if syntax.declarator.owner.is_some() => checker.tree.fail(
                ident.span,
                Code::UndeclaredName,
                "no such function with these parameters is declared there",
            ),
            None => {
                let function = checker.new_function(syntax, signature, ident.name);
                checker.note_conversion(function);
                checker.overloads().add_overload(key, function);
                checker.inline_spirv().declare_spelled_type(function)
            }
        })
    }

    /// Lets the rules for conversions know an `operator T()`.
    fn note_conversion(&mut self, function: FunctionRef) {
        let Function { id, result, syntax, this, writes_this, .. } = self.functions[function];
        let Some((owner, _)) = this.filter(|_| syntax.is_conversion) else { return };
        let (result, record) = (self.tree.plain(result.ty), &mut self.tree.records[owner]);
        record.conversions.retain(|known| known.function != function);
        record.conversions.push(Conversion { function, id, result, writes_this });
        record.converts_as = Some(owner);
    }

    /// Replaces what a template gave an instance.
    pub(super) fn specialize(
        &mut self,
        function: FunctionRef,
        syntax: &'a ast::Function,
        signature: Signature<'a>,
    ) -> Checked<()> {
        let own = &mut self.functions[function];
        let was_specialization = std::mem::replace(&mut own.is_specialization, true);
        if was_specialization || own.progress == Progress::Checked {
            return self.redeclare_function(function, syntax, signature);
        }
        self.require_agreement(function, syntax, &signature, false)?;
        self.adopt_definition(function, syntax, signature);
        Ok(())
    }

    /// The scope that the `S` of `S::name` stands for.
    pub(super) fn owner_scope(&mut self, owner: &ast::Path) -> Checked<ScopeId> {
        let wanted =
            if owner.last.arguments.is_some() { super::names::is_template } else { Symbol::is_type_or_namespace };
        match self.find_path(owner, wanted)?.first() {
            Some(&symbol) => self.scope_of(symbol, &owner.last),
            None => self.undeclared(owner.last.ident, "namespace or type"),
        }
    }

    /// The parameters are looked up in `scope`.
    pub(super) fn signature(&mut self, syntax: &'a ast::Function, scope: ScopeId) -> Checked<Signature<'a>> {
        let result = if self.is_auto(&syntax.result) { Ok(Ty::VOID) } else { self.specified_type(&syntax.result) };
        let result = result.and_then(|ty| self.declaration(syntax.attributes, &syntax.result, ty, &syntax.declarator));
        let written = &self.syntax[syntax.parameters];
        let mut parameters = Vec::with_capacity(written.len());
        self.within(scope, |checker| parameters.extend(written.iter().filter_map(|one| checker.parameter(one).ok())));
        if let Ok(result) = &result {
            self.tree.check_placement(Place::Result, result);
        }
        let has_default = |parameter: &&ast::Parameter| parameter.declarator.initializer.is_some();
        if let Some(late) = written.iter().skip_while(|first| !has_default(first)).find(|late| !has_default(late)) {
            let message = "this parameter needs a default, since an earlier one has one";
            return self.tree.fail(late.declarator.ident.span, Code::MissingDefault, message);
        }
        if parameters.len() == written.len() { Ok(Signature { result: result?, parameters }) } else { Err(Reported) }
    }

    fn parameter(&mut self, syntax: &'a ast::Parameter) -> Checked<Declaration<'a>> {
        let ty = self.specified_type(&syntax.specifier)?;
        let declaration = self.declaration(syntax.attributes, &syntax.specifier, ty, &syntax.declarator)?;
        self.tree.check_placement(Place::Parameter, &declaration);
        if !matches!(self.tree.kind(declaration.ty), TyKind::Record(_) | TyKind::String)
            && self.tree.object(self.tree.innermost(ty)).is_none()
        {
            self.require_complete(declaration.ty, syntax.specifier.span)?;
        }
        Ok(declaration)
    }

    fn parameter_qualifiers(&self, declaration: &Declaration) -> Qualifiers {
        let (modifiers, has) =
            (declaration.modifiers, |name| self.tree.attribute(declaration.attributes, "vk", name).is_some());
        let is_query = self.tree.cx.types[self.tree.shared(self.tree.innermost(declaration.ty))] == Type::RayQuery
            || self.tree.is_hit_object(declaration.ty);
        let is_alias = is_query || modifiers.contains(Modifiers::GROUPSHARED) || has("ext_reference");
        let storage = match modifiers & Modifiers::INOUT {
            _ if is_alias => Storage::ParamInOut,
            Modifiers::INOUT => Storage::ParamInOut,
            Modifiers::OUT => Storage::ParamOut,
            _ => Storage::ParamIn,
        };
        let mut qualifiers = self.tree.qualifiers(declaration, storage);
        let is_mesh_data =
            modifiers.intersects(Modifiers::VERTICES | Modifiers::INDICES | Modifiers::PRIMITIVES | Modifiers::PAYLOAD);
        let is_unsized = matches!(self.tree.kind(declaration.ty), TyKind::Array { length: ArrayLength::Runtime, .. });
        qualifiers.flags.set(Flags::BY_REFERENCE, is_alias || is_mesh_data || is_unsized);
        qualifiers.flags.set(Flags::CONST, modifiers.contains(Modifiers::CONST) && storage == Storage::ParamIn);
        qualifiers.flags.set(Flags::LITERAL, has("ext_literal"));
        qualifiers
    }

    /// A function in the current scope that no name stands for yet. `name` is what the module calls it.
    pub(super) fn new_function(
        &mut self,
        syntax: &'a ast::Function,
        signature: Signature<'a>,
        name: Name,
    ) -> FunctionRef {
        let Signature { result, parameters } = signature;
        let this = match self.scopes.all[self.scopes.home()].kind {
            ScopeKind::Record(id) if !result.modifiers.contains(Modifiers::STATIC) => {
                Some((id, self.this_parameter(id, result.ident.span)))
            }
            _ => None,
        };
        let parameters: Vec<Parameter> = (parameters.into_iter())
            .map(|declaration| {
                let qualifiers = self.parameter_qualifiers(&declaration);
                Parameter {
                    declaration,
                    variable: self.tree.add_variable(declaration.ident, declaration.ty, qualifiers),
                }
            })
            .collect();
        let variables =
            this.map(|this| this.1).into_iter().chain(parameters.iter().map(|parameter| parameter.variable));
        let ident = Ident { name: self.qualified(name), span: result.ident.span };
        let types = parameters.iter().map(|parameter| parameter.declaration.ty);
        let id = self.tree.new_shared_function(ident, types, result.ty, variables.collect());
        self.tree.cx.functions[id].result_flags = self.tree.qualifiers(&result, Storage::Local).flags;
        let scope = self.scopes.current;
        let is_instance = self.scopes.outward(scope).any(|scope| self.scopes.all[scope].kind == ScopeKind::Auxiliary);
        let is_generic = parameters.iter().any(|parameter| self.tree.is_interface(parameter.declaration.ty));
        let function = Function {
            id,
            result,
            parameters,
            syntax,
            scope,
            this,
            writes_this: true,
            is_specialization: false,
            copies: Vec::new(),
            progress: Progress::Dormant,
        };
        let function = self.functions.push(function);
        if !is_instance && !is_generic {
            self.want_body(function, None);
        }
        function
    }

    fn this_parameter(&mut self, record: RecordId, span: Span) -> VariableId {
        let (ty, name) = (self.tree.intern(TyKind::Record(record)), self.tree.cx.names.intern("this"));
        let mut qualifiers = Qualifiers::new(Storage::ParamInOut);
        qualifiers.flags |= Flags::BY_REFERENCE;
        self.tree.add_variable(Ident { name, span }, ty, qualifiers)
    }

    pub(super) fn redeclare_function(
        &mut self,
        function: FunctionRef,
        syntax: &'a ast::Function,
        signature: Signature<'a>,
    ) -> Checked<()> {
        let is_second_body = self.functions[function].has_body() && syntax.body.is_some();
        self.require_agreement(function, syntax, &signature, is_second_body)?;
        if syntax.body.is_some() {
            self.adopt_definition(function, syntax, signature);
        }
        Ok(())
    }

    /// Whether a further declaration says what the earlier one did.
    fn require_agreement(
        &mut self,
        function: FunctionRef,
        syntax: &ast::Function,
        signature: &Signature,
        is_second_body: bool,
    ) -> Checked<()> {
        let earlier = &self.functions[function];
        let result = |syntax: &ast::Function, ty| (!self.is_auto(&syntax.result)).then(|| self.tree.plain(ty));
        let is_out = |declaration: &Declaration| declaration.modifiers.contains(Modifiers::OUT);
        let mut pairs = earlier.parameters.iter().zip(&signature.parameters);
        let fault = if is_second_body {
            Some("already has a body")
        } else if result(earlier.syntax, earlier.result.ty) != result(syntax, signature.result.ty) {
            Some("is already declared with these parameters and another result")
        } else {
            pairs
                .any(|(old, new)| is_out(&old.declaration) != is_out(new))
                .then_some("is already declared with other `out` parameters")
        };
        if let Some(fault) = fault {
            let (Ident { name, span }, first) = (signature.result.ident, earlier.result.ident.span);
            let message = format!("`{}` {fault}", self.tree.text(name));
            self.tree.error(span, Code::Redefinition, message).label(first, "declared here");
            return Err(Reported);
        }
        Ok(())
    }

    /// The definition's names and semantics replace the prototype's. Default arguments stay.
    fn adopt_definition(&mut self, function: FunctionRef, syntax: &'a ast::Function, signature: Signature<'a>) {
        for (index, new) in signature.parameters.into_iter().enumerate() {
            let mut qualifiers = self.parameter_qualifiers(&new);
            let Parameter { declaration, variable } = &mut self.functions[function].parameters[index];
            *declaration = Declaration { initializer: new.initializer.or(declaration.initializer), ..new };
            let variable = &mut self.tree.cx.variables[*variable];
            qualifiers.flags |= variable.qualifiers.flags & (Flags::PRECISE | Flags::COHERENT);
            (variable.name, variable.span, variable.qualifiers) = (new.ident.name, new.ident.span, qualifiers);
        }
        let flags = self.tree.qualifiers(&signature.result, Storage::Local).flags;
        let entry = &mut self.functions[function];
        self.tree.cx.functions[entry.id].result_flags |= flags;
        let attributes =
            if syntax.attributes.is_empty() { entry.result.attributes } else { &self.syntax[syntax.attributes] };
        entry.result = Declaration { attributes, ..signature.result };
        (entry.syntax, entry.scope) = (syntax, self.scopes.current);
        self.tree.cx.functions[entry.id].span = entry.result.ident.span;
        if entry.progress != Progress::Dormant {
            self.bodies.pending.push_back(function);
        }
        for copy in self.functions[function].copies.clone() {
            let types: Vec<_> =
                self.functions[copy].parameters.iter().map(|parameter| parameter.declaration.ty).collect();
            self.adopt_definition(copy, syntax, self.retyped_signature(function, &types));
        }
    }

    /// `origin` is the call that needs an instance of a template.
    pub(super) fn want_body(&mut self, function: FunctionRef, origin: Option<Span>) {
        let origin = self.tree.origin.or(origin);
        if self.functions[function].progress == Progress::Dormant {
            self.functions[function].progress = Progress::Wanted { depth: self.templates.depth + 1, origin };
            self.bodies.pending.push_back(function);
        }
    }

    pub(super) fn check_pending_bodies(&mut self) {
        while let Some(function) = self.next_pending_body() {
            let Function { progress: Progress::Wanted { depth, origin }, syntax, scope, .. } = self.functions[function]
            else {
                continue;
            };
            let Some(block) = &syntax.body else { continue };
            self.functions[function].progress = Progress::Checked;
            if origin.is_some_and(|span| {
                self.require_template_depth(depth, span).and_then(|()| self.tree.spend(INSTANCE_STEPS, span)).is_err()
            }) {
                continue;
            }
            (self.templates.depth, self.tree.origin) = (depth, origin);
            self.within(scope, |checker| checker.in_block(|checker| checker.check_body(function, block)));
            (self.templates.depth, self.tree.origin) = (0, None);
        }
    }

    fn next_pending_body(&mut self) -> Option<FunctionRef> {
        for (function, span) in std::mem::take(&mut self.tree.called_conversions) {
            self.want_body(function, Some(span));
        }
        self.bodies.pending.pop_front()
    }

    /// Checks the body of a function that is declared `auto` at once, since a call needs the type of its result.
    pub(super) fn deduce_result(&mut self, function: FunctionRef, span: Span) -> Checked<()> {
        let Function { id, syntax, scope, progress, .. } = self.functions[function];
        if !self.is_auto(&syntax.result) || self.tree.cx.functions[id].body.is_some() {
            return Ok(());
        }
        let Some(block) = syntax.body.as_ref().filter(|_| progress != Progress::Checked) else {
            return self.tree.fail(
                span,
                Code::IncompleteType,
                "the result of this function is `auto`, and is not yet known here",
            );
        };
        self.tree.spend(INSTANCE_STEPS, span)?;
        self.functions[function].progress = Progress::Checked;
        let check = |checker: &mut Self| {
            checker.in_block(|checker| checker.check_body(function, block));
            Ok(())
        };
        self.flawless(|checker| checker.deeper(scope, span, check)).inspect_err(|_| {
            // It is checked again, since these errors may be tried out and forgotten.
            self.functions[function].progress = progress;
            self.tree.cx.functions[id].body = None;
            self.tree.unit.items.retain(|item| !matches!(item, hir::Item::Function(other) if *other == id));
        })
    }

    fn report_missing_return(&mut self, result: &Declaration, has_return: bool, end: Span) -> &mut Diagnostic {
        let (name, ty) = (self.tree.text(result.ident.name), self.tree.type_name(result.ty));
        let fault = if has_return { "can come to its end without a `return`" } else { "has no `return`" };
        let message = format!("`{name}` must return `{ty}`, but {fault}");
        match self.tree.is_demoted("return-type") {
            true => self.tree.warn(end, Code::MissingReturn, message),
            false => self.tree.error(end, Code::MissingReturn, message),
        }
    }

    fn check_body(&mut self, function: FunctionRef, block: &'a ast::Block) {
        let Function { id, mut result, this, syntax, .. } = self.functions[function];
        let declared = (!self.is_auto(&syntax.result)).then(|| self.tree.plain(result.ty));
        let errors = self.tree.cx.diagnostics.error_count();
        let this = this.map(|(record, variable)| (variable, self.tree.intern(TyKind::Record(record))));
        let outer = std::mem::take(&mut self.body);
        let outer_frame =
            std::mem::replace(&mut self.tree.frame, Frame { function: Some(id), this, ..Frame::default() });
        (self.body.scope, self.body.result) = (Some(self.scopes.current), declared);
        self.body.deduces_result = declared.is_none();

        self.inline_spirv().require_from_attributes(result.attributes).ok();
        for at in 0..self.functions[function].parameters.len() {
            let Parameter { declaration, variable } = self.functions[function].parameters[at];
            if matches!(self.tree.kind(declaration.ty), TyKind::Record(_) | TyKind::String) {
                self.require_complete(declaration.ty, declaration.ident.span).ok();
            }
            // An `in` hit object is the caller's own, since it cannot be copied.
            let is_lent = self.tree.is_hit_object(declaration.ty) && !declaration.modifiers.contains(Modifiers::OUT);
            let access = if declaration.modifiers.contains(Modifiers::CONST) || is_lent {
                Access::ReadOnly
            } else {
                Access::Writable
            };
            self.declare(declaration.ident, Symbol::Variable(variable, declaration.ty, access));
        }
        let statements = &self.syntax[block.statements];
        let statements = self.statements().check_all(statements);
        let Frame { writes_this, stray_indices, .. } = std::mem::replace(&mut self.tree.frame, outer_frame);
        let Body { has_return, exhaustive, result: returned, .. } = std::mem::replace(&mut self.body, outer);
        if let (None, Some(ty)) = (declared, returned) {
            (result.ty, self.functions[function].result.ty) = (ty, ty);
            (self.tree.cx.functions[id].result, self.tree.cx.functions[id].result_precision) =
                (self.tree.shared(ty), self.tree.precision(ty));
        }
        self.functions[function].writes_this = writes_this;
        self.note_conversion(function);
        let is_flawed = self.tree.cx.diagnostics.error_count() > errors || !self.syntax.skipped_names.is_empty();
        let body = self.tree.statement(StmtKind::Block(statements), result.ident.span);
        let may_lack_result = match self.tree.is_dxc() {
            true => self.follow_control(body, &exhaustive, stray_indices) && !(is_flawed && has_return),
            false => !has_return,
        };
        if self.tree.plain(result.ty) != Ty::VOID
            && self.require_complete(result.ty, result.ident.span).is_ok()
            && may_lack_result
        {
            self.report_missing_return(&result, has_return, block.end).follow_on(is_flawed);
        }
        let keeps_calls = self.tree.attribute(result.attributes, "", "noinline").is_some();
        let shared = &mut self.tree.cx.functions[id];
        shared.body = Some(body);
        shared.control.set(spirv::FunctionControl::DONT_INLINE, keeps_calls);
        shared.exported = result.modifiers.contains(Modifiers::EXPORT) && self.tree.settings.hlsl.library;
        self.tree.unit.items.push(hir::Item::Function(id));
    }
}
