//! Function prototypes and definitions.

use smallvec::SmallVec;

use super::super::{Checker, ast};
use super::{Contents, Symbol};
use crate::base::Name;
use crate::diag::Code;
use crate::hir::{Function, FunctionId, Item, Variable, VariableId};
use crate::source::Span;
use crate::target::Extension::*;
use crate::types::{Flags, Precision, Storage, Type, TypeId};
use ast::StorageWord;

impl Checker<'_> {
    pub fn is_entry_point(&self, function: FunctionId) -> bool {
        self.text(self.cx.functions[function].name) == self.settings.source_entry_point.as_deref().unwrap_or("main")
    }

    pub(super) fn function_declaration(&mut self, syntax: &ast::Function) {
        let name = syntax.name;
        let mut written = self.written(syntax.qualifiers, false);
        let result = self.declared_type(syntax.result);
        let result_precision =
            self.resolve_precision(written.qualifiers.precision, result, self.tree[syntax.result].name.span);
        self.forbid_stage_items(&written);
        if written.storage.is_some()
            || written.has(Flags::INTERPOLATION | Flags::AUXILIARY | Flags::INVARIANT)
            || written.has(Flags::MEMORY) && !matches!(self.cx.types[result], Type::Reference(_))
        {
            self.error(
                name.span,
                Code::MisplacedQualifier,
                "the result of a function can have no qualifier but a precision",
            );
        }
        self.require_sized(result, name.span, "the result of a function");
        if self.member_contents(result).contains(Contents::ARRAY) && syntax.body.is_some() {
            self.require_array_objects(name.span, "a result that holds an array");
        }
        if let Some(span) = syntax.variadic {
            self.error(span, Code::Syntax, "a function cannot take a variable number of arguments");
        }
        if !self.scopes.is_global() {
            self.require_on_es(name.span, "a prototype inside a function", 0, &[]);
        }
        let parameters: Vec<_> = syntax.parameters.iter().filter_map(|parameter| self.parameter(parameter)).collect();
        let is_literal =
            |&parameter: &VariableId| self.cx.variables[parameter].qualifiers.flags.contains(Flags::LITERAL);
        if written.instruction.is_none() && parameters.iter().any(is_literal) {
            self.error(
                name.span,
                Code::MisplacedQualifier,
                "`spirv_literal` is only for a function that is a `spirv_instruction`",
            );
        }
        let types: SmallVec<[_; 4]> = parameters.iter().map(|&parameter| self.cx.variables[parameter].ty).collect();
        let function = Function {
            name: name.name,
            signature: self.signature(name.name, &types),
            span: name.span.to(syntax.end),
            result,
            result_precision,
            result_flags: written.qualifiers.flags,
            parameters,
            body: None,
            control: self.function_attributes(syntax),
            exported: self.settings.no_link,
        };
        let id = self.declare_function(function.clone(), &types, syntax);
        if let Some(instruction) = written.instruction.take() {
            self.declarations.instructions.insert(id, *instruction);
        }
        if let Some(body) = syntax.body {
            self.define_function(id, function, body);
        }
    }

    fn parameter(&mut self, syntax: &ast::Parameter) -> Option<VariableId> {
        let type_span = self.tree[syntax.ty].name.span;
        let mut written = self.written(syntax.qualifiers, true);
        let base =
            if syntax.declarator.is_some() { self.declared_type(syntax.ty) } else { self.resolve_type(syntax.ty) };
        let name =
            syntax.declarator.map_or(ast::Ident { name: Name::EMPTY, span: type_span }, |declarator| declarator.name);
        let (span, ty) =
            (name.span, syntax.declarator.map_or(base, |declarator| self.declarator_type(base, &declarator)));
        if ty == TypeId::VOID {
            self.error(span, Code::MisplacedType, "`void` can only stand for an empty list of parameters");
            return None;
        }
        if let Some((equals, _)) = syntax.declarator.and_then(|declarator| declarator.initializer) {
            self.error(equals, Code::Syntax, "a parameter cannot have a default value")
                .help("write an overload without this parameter");
        }
        self.check_reserved_name(name);
        self.require_sized(ty, span, "a parameter");
        self.require_arithmetic(span, "a parameter", ty);
        self.forbid_stage_items(&written);
        if written.has_layout() || written.has(Flags::INTERPOLATION | Flags::AUXILIARY | Flags::INVARIANT) {
            self.error(
                written.span,
                Code::MisplacedQualifier,
                "a parameter cannot have a layout, an interpolation qualifier or `invariant`",
            );
        }
        let qualifiers = &mut written.qualifiers;
        qualifiers.precision = self.resolve_precision(qualifiers.precision, ty, type_span);
        qualifiers
            .flags
            .set(Flags::CONST, qualifiers.flags.contains(Flags::CONST) || written.storage == Some(StorageWord::Const));
        qualifiers.storage = match written.storage {
            None | Some(StorageWord::In | StorageWord::Const) => Storage::ParamIn,
            Some(StorageWord::Out) => Storage::ParamOut,
            Some(StorageWord::InOut) => Storage::ParamInOut,
            Some(_) => {
                self.error(
                    written.span,
                    Code::MisplacedQualifier,
                    "a parameter can only be `in`, `out`, `inout` or `const`",
                );
                Storage::ParamIn
            }
        };
        let mut resources = Contents::RESOURCE | Contents::RAY_QUERY | Contents::HIT_OBJECT;
        resources.set(Contents::SAMPLER, !self.has(GL_ARB_bindless_texture));
        if qualifiers.storage != Storage::ParamIn && self.contents(ty).intersects(resources) {
            self.error(
                span,
                Code::MisplacedType,
                format!("`{}` cannot be an `out` or `inout` parameter", self.type_name(ty)),
            );
        }
        Some(self.cx.variables.push(Variable {
            name: name.name,
            span,
            ty,
            qualifiers: written.qualifiers,
            initializer: None,
        }))
    }

    fn function_attributes(&mut self, syntax: &ast::Function) -> spirv::FunctionControl {
        use spirv::{ExecutionMode, FunctionControl};
        let (tree, mut control) = (self.tree, FunctionControl::NONE);
        for attribute in &tree[syntax.attributes] {
            let (span, name) = (attribute.name.span, self.text(attribute.name.name));
            let feature = format!("`[[{name}]]`");
            let (extension, mode, hint) = match name {
                "subgroup_uniform_control_flow" => (
                    GL_EXT_subgroup_uniform_control_flow,
                    Some(ExecutionMode::SubgroupUniformControlFlowKHR),
                    FunctionControl::NONE,
                ),
                "maximally_reconverges" => {
                    (GL_EXT_maximal_reconvergence, Some(ExecutionMode::MaximallyReconvergesKHR), FunctionControl::NONE)
                }
                "inline" => (GL_EXT_function_control_attributes, None, FunctionControl::INLINE),
                "noinline" => (GL_EXT_function_control_attributes, None, FunctionControl::DONT_INLINE),
                _ => {
                    self.warning(
                        span,
                        Code::UnknownAttribute,
                        format!("{feature} means nothing on a function, and is ignored"),
                    );
                    continue;
                }
            };
            self.require_extension(span, feature, &[extension]);
            control |= hint;
            if let Some(mode) = mode {
                self.add_mode(mode);
            }
            if control.contains(FunctionControl::INLINE | FunctionControl::DONT_INLINE) {
                self.error(span, Code::ConflictingQualifiers, "a function cannot be both `inline` and `noinline`");
            }
        }
        control
    }

    /// The function that a prototype or definition speaks of, which is added if it is new.
    fn declare_function(&mut self, function: Function, types: &[TypeId], syntax: &ast::Function) -> FunctionId {
        let (name, span) = (ast::Ident { span: syntax.end, ..syntax.name }, syntax.end);
        match self.scopes.get_here(name.name).copied() {
            _ if self.redefines_builtin(name.name, types) => {
                self.error(
                    span,
                    Code::Redefinition,
                    format!("ESSL does not let a shader redefine the built-in function `{}`", self.text(name.name)),
                )
                .help("choose another name");
            }
            // No call could match it, and that needs no further errors.
            None | Some(Symbol::Functions | Symbol::Error) if types.contains(&TypeId::ERROR) => {
                self.scopes.declare(name.name, Symbol::Error)
            }
            None | Some(Symbol::Error) => self.scopes.declare(name.name, Symbol::Functions),
            Some(Symbol::Functions) => {}
            Some(_) if self.separates_functions() => {}
            Some(earlier) => self.report_redefinition(name, earlier),
        }
        let id = match self.find_overload(name.name, types) {
            Some(earlier) => {
                self.check_same_signature(earlier, &function, span);
                self.cx.functions[earlier].control |= function.control;
                self.cx.functions[earlier].result_flags |= function.result_flags;
                earlier
            }
            None => {
                let id = self.cx.functions.push(function);
                self.add_overload(id);
                id
            }
        };
        if syntax.body.is_none() && !self.declarations.prototyped.insert(id) {
            self.require_on_es(span, "a second prototype of a function", 300, &[]);
        }
        id
    }

    fn redefines_builtin(&mut self, name: Name, types: &[TypeId]) -> bool {
        self.clashes_with_builtin_function(name)
            || self.is_es()
                && self
                    .builtin_overloads(name)
                    .iter()
                    .any(|overload| overload.parameters.iter().map(|parameter| parameter.ty).eq(types.iter().copied()))
    }

    fn check_same_signature(&mut self, earlier: FunctionId, function: &Function, span: Span) {
        let old = &self.cx.functions[earlier];
        let qualifiers = |&parameter: &VariableId| -> (Storage, Precision, bool) {
            let qualifiers = &self.cx.variables[parameter].qualifiers;
            (qualifiers.storage, qualifiers.precision, qualifiers.flags.contains(Flags::CONST))
        };
        let differing = old
            .parameters
            .iter()
            .map(qualifiers)
            .zip(function.parameters.iter().map(qualifiers))
            .position(|(old, new)| old != new);
        let message = match differing {
            _ if old.result != function.result => {
                format!(
                    "this function was declared to return `{}`; overloads must differ in their parameters",
                    self.type_name(old.result)
                )
            }
            Some(index) => format!("parameter {} has other qualifiers than in the earlier declaration", index + 1),
            None => return,
        };
        let place = old.span;
        self.error(span, Code::BadRedeclaration, message).label(place, "first declared here");
    }

    fn define_function(&mut self, mut id: FunctionId, function: Function, body: ast::StmtId) {
        let (span, earlier) = (function.span, &self.cx.functions[id]);
        if earlier.body.is_some() || self.declarations.instructions.contains_key(&id) {
            let place = earlier.span;
            self.error(
                span,
                Code::Redefinition,
                format!("`{}` with these parameters is already defined", self.text(function.name)),
            )
            .label(place, "first defined here");
            id = self.cx.functions.push(function);
        } else {
            self.cx.functions[id] =
                Function { control: earlier.control, result_flags: earlier.result_flags, ..function };
        }
        if self.is_entry_point(id) {
            let function = &mut self.cx.functions[id];
            function.exported = false;
            if !function.parameters.is_empty() || function.result != TypeId::VOID {
                self.error(span, Code::BadEntryPoint, "the entry point must take no parameters and return `void`");
            }
            self.declarations.entry_point.get_or_insert(id);
        }
        self.push_scope();
        for index in 0..self.cx.functions[id].parameters.len() {
            let parameter = self.cx.functions[id].parameters[index];
            let Variable { name, span, .. } = self.cx.variables[parameter];
            if name != Name::EMPTY {
                self.declare(ast::Ident { name, span }, Symbol::Variable(parameter));
            }
        }
        self.items.push(Item::Function(id));
        self.cx.functions[id].body = Some(self.function_body(id, body));
        self.pop_scope();
    }
}
