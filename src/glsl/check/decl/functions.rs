//! Function prototypes and definitions.

use smallvec::SmallVec;

use super::arrays::require_sized;
use super::defaults::forbid_stage_items;
use crate::base::Name;
use crate::diag::Code;
use crate::glsl::check::Checker;
use crate::glsl::check::env::Env;
use crate::glsl::check::env::contents::Contents;
use crate::glsl::check::expr::operators::require_array_values;
use crate::glsl::check::spelling::{signature, type_name};
use crate::glsl::check::state::symbols::{Symbol, check_reserved_name};
use crate::glsl::syntax as ast;
use crate::hir::{Function, FunctionId, Item, Variable, VariableId};
use crate::target::Extension::*;
use crate::types::{Flags, Storage, Type, TypeId};
use ast::StorageWord;

impl Checker<'_> {
    pub(super) fn function_declaration(&mut self, syntax: &ast::Function) {
        let name = syntax.name;
        let mut written = self.written(syntax.qualifiers, false);
        let result = self.declared_type(syntax.result);
        let result_precision = self.precisions.resolve_precision(
            self.env,
            written.qualifiers.precision,
            result,
            self.tree[syntax.result].name.span,
        );
        forbid_stage_items(self.env, &written);
        if written.storage.is_some()
            || written.has(Flags::INTERPOLATION | Flags::AUXILIARY | Flags::INVARIANT)
            || written.has(Flags::MEMORY) && !matches!(self.env.cx.types[result], Type::Reference(_))
        {
            self.env.error(
                name.span,
                Code::MisplacedQualifier,
                "the result of a function can have no qualifier but a precision",
            );
        }
        require_sized(self.env, result, name.span, "the result of a function");
        if self.env.member_contents(result).contains(Contents::ARRAY) && syntax.body.is_some() {
            require_array_values(self.env, name.span, "a result that holds an array");
        }
        if let Some(span) = syntax.variadic {
            self.env.error(span, Code::Syntax, "a function cannot take a variable number of arguments");
        }
        if !self.symbols.is_global() {
            self.env.require_on_es(name.span, "a prototype inside a function", 0, &[]);
        }
        let parameters: Vec<_> = syntax.parameters.iter().filter_map(|parameter| self.parameter(parameter)).collect();
        let is_literal =
            |&parameter: &VariableId| self.env.cx.variables[parameter].qualifiers.flags.contains(Flags::LITERAL);
        if written.instruction.is_none() && parameters.iter().any(is_literal) {
            self.env.error(
                name.span,
                Code::MisplacedQualifier,
                "`spirv_literal` is only for a function that is a `spirv_instruction`",
            );
        }
        let types: SmallVec<[_; 4]> = parameters.iter().map(|&parameter| self.env.cx.variables[parameter].ty).collect();
        let function = Function {
            name: name.name,
            signature: signature(self.env.cx, name.name, &types),
            span: name.span.to(syntax.end),
            result,
            result_precision,
            result_flags: written.qualifiers.flags,
            parameters,
            body: None,
            control: self.function_attributes(syntax),
            exported: self.env.settings.no_link,
        };
        let id = self.functions.declare_function(self.env, &mut self.symbols, function.clone(), &types, syntax);
        if let Some(instruction) = written.instruction.take() {
            self.functions.set_instruction(id, *instruction);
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
            self.env.error(span, Code::MisplacedType, "`void` can only stand for an empty list of parameters");
            return None;
        }
        if let Some((equals, _)) = syntax.declarator.and_then(|declarator| declarator.initializer) {
            self.env
                .error(equals, Code::Syntax, "a parameter cannot have a default value")
                .help("write an overload without this parameter");
        }
        check_reserved_name(self.env, name);
        require_sized(self.env, ty, span, "a parameter");
        self.env.require_arithmetic(span, "a parameter", ty);
        forbid_stage_items(self.env, &written);
        if written.has_layout() || written.has(Flags::INTERPOLATION | Flags::AUXILIARY | Flags::INVARIANT) {
            self.env.error(
                written.span,
                Code::MisplacedQualifier,
                "a parameter cannot have a layout, an interpolation qualifier or `invariant`",
            );
        }
        let qualifiers = &mut written.qualifiers;
        qualifiers.precision = self.precisions.resolve_precision(self.env, qualifiers.precision, ty, type_span);
        qualifiers
            .flags
            .set(Flags::CONST, qualifiers.flags.contains(Flags::CONST) || written.storage == Some(StorageWord::Const));
        qualifiers.storage = match written.storage {
            None | Some(StorageWord::In | StorageWord::Const) => Storage::ParamIn,
            Some(StorageWord::Out) => Storage::ParamOut,
            Some(StorageWord::InOut) => Storage::ParamInOut,
            Some(_) => {
                self.env.error(
                    written.span,
                    Code::MisplacedQualifier,
                    "a parameter can only be `in`, `out`, `inout` or `const`",
                );
                Storage::ParamIn
            }
        };
        let mut resources = Contents::RESOURCE | Contents::RAY_QUERY | Contents::HIT_OBJECT;
        resources.set(Contents::SAMPLER, !self.env.has(GL_ARB_bindless_texture));
        if qualifiers.storage != Storage::ParamIn && self.env.contents(ty).intersects(resources) {
            self.env.error(
                span,
                Code::MisplacedType,
                format!("`{}` cannot be an `out` or `inout` parameter", type_name(self.env.cx, ty)),
            );
        }
        Some(self.env.cx.variables.push(Variable {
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
            let (span, name) = (attribute.name.span, self.env.text(attribute.name.name));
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
                    self.env.warning(
                        span,
                        Code::UnknownAttribute,
                        format!("{feature} means nothing on a function, and is ignored"),
                    );
                    continue;
                }
            };
            self.env.require_extension(span, feature, &[extension]);
            control |= hint;
            if let Some(mode) = mode {
                self.modes.add_mode(mode);
            }
            if control.contains(FunctionControl::INLINE | FunctionControl::DONT_INLINE) {
                self.env.error(span, Code::ConflictingQualifiers, "a function cannot be both `inline` and `noinline`");
            }
        }
        control
    }

    fn define_function(&mut self, mut id: FunctionId, function: Function, body: ast::StmtId) {
        let (span, earlier) = (function.span, &self.env.cx.functions[id]);
        if earlier.body.is_some() || self.functions.instruction(id).is_some() {
            let place = earlier.span;
            self.env
                .error(
                    span,
                    Code::Redefinition,
                    format!("`{}` with these parameters is already defined", self.env.text(function.name)),
                )
                .label(place, "first defined here");
            id = self.env.cx.functions.push(function);
        } else {
            self.env.cx.functions[id] =
                Function { control: earlier.control, result_flags: earlier.result_flags, ..function };
        }
        if is_entry_point(self.env, id) {
            let function = &mut self.env.cx.functions[id];
            function.exported = false;
            if !function.parameters.is_empty() || function.result != TypeId::VOID {
                self.env.error(span, Code::BadEntryPoint, "the entry point must take no parameters and return `void`");
            }
            self.functions.set_entry_point(id);
        }
        self.push_scope();
        for index in 0..self.env.cx.functions[id].parameters.len() {
            let parameter = self.env.cx.functions[id].parameters[index];
            let Variable { name, span, .. } = self.env.cx.variables[parameter];
            if name != Name::EMPTY {
                self.symbols.declare(self.env, ast::Ident { name, span }, Symbol::Variable(parameter));
            }
        }
        self.items.push(Item::Function(id));
        self.env.cx.functions[id].body = Some(self.function_body(id, body));
        self.pop_scope();
    }
}

pub fn is_entry_point(env: &Env, function: FunctionId) -> bool {
    env.text(env.cx.functions[function].name) == env.settings.source_entry_point.as_deref().unwrap_or("main")
}
