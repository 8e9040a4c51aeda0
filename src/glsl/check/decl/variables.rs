//! Variables, global and local, and their initializers.

use super::arrays::{has_unsized_dimension, is_array, redeclare_array, size_view_dimension};
use super::blocks::choose_storage_class;
use super::defaults::forbid_stage_items;
use super::interface::{check_io_declaration, check_io_variable};
use super::layout_rules::{check_counter_binding, check_layout_object};
use super::qualifiers::{Written, check_invariant, resolve_storage};
use crate::diag::Code;
use crate::glsl::check::Checker;
use crate::glsl::check::builtins::folding::fold_calls_in;
use crate::glsl::check::env::Env;
use crate::glsl::check::env::contents::Contents;
use crate::glsl::check::expr::operators::require_array_values;
use crate::glsl::check::expr::precision::propagate_precision;
use crate::glsl::check::spelling::{storage_name, type_name};
use crate::glsl::check::state::modes::StageModes;
use crate::glsl::check::state::slots::Slots;
use crate::glsl::check::state::symbols::{Symbol, Symbols, check_reserved_name, is_builtin_name};
use crate::glsl::syntax as ast;
use crate::hir::{Declarator, ExprId, ExprKind, StmtId, StmtKind, Variable, VariableId};
use crate::sema;
use crate::source::Span;
use crate::target::Extension::*;
use crate::types::{Dim, Flags, Image, ImageKind, Storage, Type, TypeId};

/// Memory through which one stage hands data to a stage that it starts.
pub fn is_payload(storage: Storage) -> bool {
    use Storage::*;
    matches!(
        storage,
        TaskPayload
            | RayPayload
            | IncomingRayPayload
            | CallableData
            | IncomingCallableData
            | HitAttribute
            | HitObjectAttribute { .. }
    )
}

impl Checker<'_> {
    pub(super) fn variables(&mut self, declaration: &ast::Variables) -> Option<StmtId> {
        let tree = self.tree;
        let type_span = tree[declaration.ty].name.span;
        let mut written = self.written(declaration.qualifiers, false);
        let base = self.declared_type(declaration.ty);
        if declaration.qualifiers.is_empty() {
            written.span = type_span;
        }
        resolve_storage(self.env, &self.symbols, &mut written);
        written.qualifiers.precision =
            self.precisions.resolve_precision(self.env, written.qualifiers.precision, base, type_span);
        check_shared_qualifiers(self.env, &self.symbols, &mut written, base);
        if declaration.declarators.is_empty() {
            empty_declaration(self.env, &mut self.slots, &written, base);
        }
        let mut declarators = smallvec::SmallVec::<[_; 1]>::new();
        for declarator in &tree[declaration.declarators] {
            self.variable(&written, base, declarator).into_iter().for_each(|it| declarators.push(it));
        }
        let span = declarators.first()?.span;
        Some(self.env.cx.stmt(StmtKind::Declare(declarators), span))
    }

    fn variable(&mut self, shared: &Written, base: TypeId, declarator: &ast::Declarator) -> Option<Declarator> {
        let (name, mut written) = (declarator.name, shared.clone());
        let mut ty = self.declarator_type(base, declarator);
        if is_builtin_name(self.env.cx, name.name) && self.redeclare_builtin(declarator, &written, ty) {
            return None;
        }
        forbid_stage_items(self.env, &written);
        check_reserved_name(self.env, name);
        if written.has(Flags::PER_VIEW) {
            ty = size_view_dimension(self.env, ty, false, name.span);
        }
        if declarator.initializer.is_none() {
            self.check_dimensions(ty, &written.qualifiers, name.span, false);
        }
        if self.split_uniform(declarator, &written, ty) || self.gather_uniform(declarator, &written, ty) {
            return None;
        }
        check_storage_of_type(self.env, &written, ty, name.span);
        self.defaults.inherit_output_defaults(self.env, &mut written.qualifiers);
        if matches!(written.qualifiers.storage, Storage::Input | Storage::Output) {
            check_io_variable(self.env, name, &written, ty);
        }
        // The name is not in scope in its own initializer.
        let value = self.declared_value(declarator, &mut written, &mut ty);
        let is_default = matches!(written.qualifiers.storage, Storage::Const | Storage::Uniform);
        let (initializer, value) = if is_default { (value, None) } else { (None, value) };
        let span = declarator.initializer.map_or(name.span, |(equals, _)| equals);
        if is_array(self.env.cx, ty)
            && let Some(&Symbol::Variable(variable)) = self.symbols.get_here(name.name)
        {
            redeclare_variable(self.env, &self.modes, name, variable, &written, ty);
            let earlier = &mut self.env.cx.variables[variable].initializer;
            *earlier = earlier.or(initializer);
            return value.is_some().then_some(Declarator { variable, value, span });
        }
        let qualifiers = written.qualifiers.clone();
        let variable =
            self.env.cx.variables.push(Variable { name: name.name, span: name.span, ty, qualifiers, initializer });
        if !self.symbols.declare(self.env, name, Symbol::Variable(variable)) {
            return None;
        }
        self.place_variable(variable, &mut written);
        (value.is_some() || written.qualifiers.storage == Storage::Local).then_some(Declarator {
            variable,
            value,
            span,
        })
    }

    /// Checks a new variable's layout, and lists it if it is global.
    fn place_variable(&mut self, variable: VariableId, written: &mut Written) {
        let Variable { ty, span, .. } = self.env.cx.variables[variable];
        if self.env.settings.hlsl.auto_sampled_textures
            && matches!(self.env.cx.types[self.env.cx.types.innermost(ty)], Type::Sampler { .. })
        {
            return;
        }
        if self.symbols.is_global() {
            self.globals.push(variable);
            self.globals.note_attachment(self.env, variable);
            self.globals.apply_invariant_all(self.env.cx, variable);
            self.globals.size_io_array(self.env, &self.modes, variable, span);
            check_layout_object(
                self.env,
                &mut self.modes,
                &mut self.slots,
                written,
                self.env.cx.variables[variable].ty,
                span,
            );
            choose_storage_class(self.env, variable, written);
        } else if written.has_layout() {
            check_layout_object(self.env, &mut self.modes, &mut self.slots, written, ty, span);
        }
        if self.env.contents(ty).contains(Contents::ATOMIC) {
            self.slots.place_counter(self.env, &mut written.qualifiers, ty, span);
            self.env.cx.variables[variable].qualifiers = written.qualifiers.clone();
        }
    }

    /// Checks the initializer, which may complete `ty`. A `const` without a constant value becomes a plain variable.
    fn declared_value(
        &mut self,
        declarator: &ast::Declarator,
        written: &mut Written,
        ty: &mut TypeId,
    ) -> Option<ExprId> {
        let plain = if self.symbols.is_global() { Storage::Private } else { Storage::Local };
        let (name, storage) = (declarator.name, written.qualifiers.storage);
        let value = match declarator.initializer {
            Some((equals, value)) => self.checked_initializer(value, written, ty, equals),
            None if storage == Storage::Const => {
                self.env.error(
                    name.span,
                    Code::MissingInitializer,
                    format!("the constant `{}` needs a value", self.env.text(name.name)),
                );
                None
            }
            None => None,
        };
        let is_constant = value.is_some_and(|value| self.env.cx.is_constant_expression(value));
        if storage == Storage::Const && !is_constant {
            written.qualifiers.storage = plain;
            written.qualifiers.flags.set(Flags::CONST, value.is_some() && plain == Storage::Local);
        }
        let value = value?;
        let (span, poisoned) = (declarator.initializer?.0, self.env.cx.is_poisoned(value));
        if written.qualifiers.layout().constant_id.is_some() && self.env.cx.is_specialized(value) {
            self.env.warning(
                span,
                Code::FixedDefault,
                "this default is computed once, and does not follow the other specialization constants",
            );
            let default = self
                .env
                .cx
                .default_value(value)
                .map(|default| self.env.cx.expr(ExprKind::Constant(default), *ty, span));
            return default.or_else(|| sema::zero(self.env.cx, *ty, span));
        }
        match storage {
            Storage::Uniform if self.env.cx.constant(value).is_none() => {
                self.env
                    .error(span, Code::NotConstant, "the initial value of a uniform must be a constant")
                    .follow_on(poisoned);
                return None;
            }
            _ if is_constant => {}
            Storage::Const if plain == Storage::Private => {
                self.env
                    .error(span, Code::NotConstant, "the value of a global constant must be a constant expression")
                    .follow_on(poisoned);
                return None;
            }
            Storage::Const => {
                self.env.require_by_profile(
                    span,
                    "a `const` whose value is not constant",
                    (420, &[GL_ARB_shading_language_420pack]),
                    (0, &[]),
                );
            }
            Storage::Private => {
                let extensions = [GL_EXT_shader_non_constant_global_initializers];
                self.env.require_on_es(span, "a global whose initializer is not constant", 0, &extensions);
            }
            _ => {}
        }
        Some(value)
    }

    fn checked_initializer(
        &mut self,
        value: ast::ExprId,
        written: &mut Written,
        ty: &mut TypeId,
        span: Span,
    ) -> Option<ExprId> {
        let storage = written.qualifiers.storage;
        if self.env.contents(*ty).contains(Contents::ARRAY) {
            require_array_values(self.env, span, "an initializer for an array");
        }
        if matches!(self.tree[value].kind, ast::ExprKind::List(items) if items.is_empty()) {
            return null_initializer(self.env, written, *ty, span);
        }
        let is_list = matches!(self.tree[value].kind, ast::ExprKind::List(_));
        let value = self.initializer(value, *ty, span);
        if storage == Storage::Const {
            fold_calls_in(self.env.cx, value);
        }
        propagate_precision(self.env.cx, value, written.qualifiers.precision);
        let allowed = match storage {
            Storage::Local | Storage::Private | Storage::Const => true,
            Storage::Uniform => self.env.version.at_least(120, 0),
            _ => false,
        };
        if !allowed {
            let diagnostic = self.env.error(
                span,
                Code::MisplacedInitializer,
                format!("a {} variable cannot have an initializer", storage_name(storage)),
            );
            if storage == Storage::Shared {
                diagnostic.help("with GL_EXT_null_initializer, `= {}` sets it to zero");
            }
            return None;
        }
        if self.env.contents(*ty).intersects(Contents::RAY_QUERY | Contents::HIT_OBJECT) {
            self.env.error(
                span,
                Code::MisplacedInitializer,
                format!("`{}` cannot be copied", type_name(self.env.cx, *ty)),
            );
            return None;
        }
        if self.env.contents(self.env.cx.ty(value)).contains(Contents::SPECIALIZED_SIZE) && !is_list {
            self.env.fault(
                &[value],
                span,
                Code::MisplacedInitializer,
                "an array whose size is specialized cannot be an initializer",
            );
        }
        if has_unsized_dimension(self.env.cx, *ty) {
            *ty = self.env.cx.ty(value);
        }
        (!matches!(self.env.cx.exprs[value].kind, ExprKind::Error)).then_some(value)
    }
}

/// The rules for the qualifiers and type that all variables of one declaration share.
fn check_shared_qualifiers(env: &mut Env, symbols: &Symbols, written: &mut Written, ty: TypeId) {
    let (span, storage) = (written.span, written.qualifiers.storage);
    if written.has(Flags::INVARIANT) {
        check_invariant(env, storage, span);
    }
    if written.instruction.is_some() {
        env.error(span, Code::MisplacedQualifier, "`spirv_instruction` can only be on a function");
    }
    if !symbols.is_global() || ty == TypeId::ERROR {
        return;
    }
    let element = env.cx.types.innermost(ty);
    if let Type::Image(image) = env.cx.types[element] {
        written.resolve_format(image.sampled);
    }
    let is_memory =
        matches!(env.cx.types[element], Type::Image(Image { kind: ImageKind::Storage, .. }) | Type::Reference(_))
            && storage != Storage::TileImage
            || env.contents(element) == Contents::TENSOR;
    let is_shared_access = storage == Storage::Uniform && written.qualifiers.flags & Flags::MEMORY == Flags::NONPRIVATE;
    if written.has(Flags::MEMORY) && !is_memory && !is_shared_access && storage != Storage::Buffer {
        env.error(span, Code::MisplacedQualifier, "memory qualifiers are for images, buffers and buffer references");
    }
    match storage {
        Storage::Buffer => {
            env.error(span, Code::MisplacedQualifier, "`buffer` can only declare a block")
                .help("write `buffer Name { ... };`");
        }
        Storage::Input | Storage::Output => check_io_declaration(env, written, ty),
        Storage::Private if written.qualifiers.layout().constant_id.is_some() => {
            env.error(span, Code::NeedsQualifier, "a specialization constant must be `const`");
            written.qualifiers.storage = Storage::Const;
        }
        _ if env.is_spirv() && written.has(Flags::INTERPOLATION | Flags::AUXILIARY) => {
            env.warning(span, Code::IgnoredQualifier, "only inputs and outputs are interpolated");
            written.qualifiers.flags -= Flags::INTERPOLATION | Flags::AUXILIARY;
        }
        _ => {}
    }
}

/// A declaration without a name: of a structure, or of where the next atomic counter goes.
fn empty_declaration(env: &mut Env, slots: &mut Slots, written: &Written, ty: TypeId) {
    let layout = written.qualifiers.layout();
    forbid_stage_items(env, written);
    if env.cx.types[ty] == Type::AtomicCounter
        && let Some(binding) = layout.binding
    {
        if check_counter_binding(env, binding, written.span)
            && let Some(offset) = layout.offset
        {
            slots.set_next_counter_offset(binding, offset);
        }
    } else if is_array(env.cx, ty) {
        env.error(written.span, Code::Syntax, "this array type needs a name to declare");
    } else if written.has_layout() && !layout.buffer_reference {
        env.warning(written.span, Code::UselessLayout, "this layout has no effect, since no variable is declared");
    }
}

/// A second declaration of an array adds a size, and must not say anything else that is new.
fn redeclare_variable(
    env: &mut Env,
    modes: &StageModes,
    name: ast::Ident,
    variable: VariableId,
    written: &Written,
    ty: TypeId,
) {
    let (old, new) = (&env.cx.variables[variable].qualifiers, &written.qualifiers);
    let agrees = old.storage == new.storage
        && old.flags.contains(new.flags)
        && (!written.has_layout() || old.layout() == new.layout());
    if !agrees && is_array(env.cx, env.cx.variables[variable].ty) {
        let message = format!("`{}` was declared with other qualifiers", env.text(name.name));
        let earlier = env.cx.variables[variable].span;
        env.error(name.span, Code::BadRedeclaration, message).label(earlier, "first declared here");
    }
    redeclare_array(env, modes, name, Symbol::Variable(variable), ty);
}

/// Which types can live in which storage.
fn check_storage_of_type(env: &mut Env, written: &Written, ty: TypeId, span: Span) {
    let (storage, contents) = (written.qualifiers.storage, env.contents(ty));
    let is_own = matches!(storage, Storage::Local | Storage::Private);
    let is_attachment =
        matches!(env.cx.types[env.cx.types.innermost(ty)], Type::Image(Image { dim: Dim::TileAttachment, .. }));
    let mut resources = Contents::RESOURCE;
    resources.set(Contents::SAMPLER, !env.has(GL_ARB_bindless_texture) || env.is_spirv());
    let allowed = match storage {
        Storage::Spirv(_) => true,
        _ if contents.contains(Contents::HANDLE) => false,
        _ if is_attachment || storage == Storage::TileImage => is_attachment && storage == Storage::TileImage,
        _ if contents.intersects(resources) => storage == Storage::Uniform,
        _ if contents.contains(Contents::HIT_OBJECT | Contents::STRUCT) => false,
        _ if contents.intersects(Contents::RAY_QUERY | Contents::HIT_OBJECT) => is_own,
        _ if is_payload(storage) && contents.contains(Contents::LONG_VECTOR) => false,
        Storage::Const => !contents.contains(Contents::REFERENCE),
        _ => is_own || !contents.intersects(Contents::COOPERATIVE | Contents::SUB_BYTE),
    };
    if !allowed {
        let message = format!("a {} variable cannot have the type `{}`", storage_name(storage), type_name(env.cx, ty));
        let diagnostic = env.error(span, Code::MisplacedType, message);
        if contents.intersects(resources) && !is_attachment {
            diagnostic.help("make it a `uniform`, or a parameter");
        }
    }
    if storage == Storage::Uniform && contents.contains(Contents::DATA) {
        check_loose_uniform(env, written, span);
    }
    if !matches!(storage, Storage::Uniform | Storage::Buffer) {
        env.require_arithmetic(span, "a variable", ty);
    }
    if storage == Storage::Const && is_array(env.cx, ty) {
        require_array_values(env, span, "a constant array");
    }
}

fn check_loose_uniform(env: &mut Env, written: &Written, span: Span) {
    if env.is_vulkan() {
        env.error(span, Code::NotInVulkan, "in GLSL for Vulkan, a uniform that holds data must be in a block")
            .help("put it in `layout(binding = N) uniform Name { ... };`, or compile with `-R`");
    } else if env.is_spirv() && written.qualifiers.layout().location.is_none() && !env.settings.bindings.auto_locations
    {
        env.error(
            span,
            Code::MissingLayout,
            "in SPIR-V for OpenGL, a uniform outside a block needs `layout(location = N)`",
        )
        .help("add one, or have locations assigned with `--auto-map-locations`");
    }
}

/// `= {}`.
fn null_initializer(env: &mut Env, written: &mut Written, ty: TypeId, span: Span) -> Option<ExprId> {
    env.require_extension(span, "`= {}`", &[GL_EXT_null_initializer]);
    let contents = env.contents(ty);
    let addresses_tensor =
        contents.contains(Contents::COOPERATIVE) && env.cx.types.contains(ty, &|ty| matches!(ty, Type::Spirv(_)));
    if addresses_tensor || contents.intersects(Contents::UNSIZED | Contents::OPAQUE | Contents::REFERENCE) {
        env.error(span, Code::MisplacedInitializer, format!("`{}` has no null value", type_name(env.cx, ty)));
        return None;
    }
    match written.qualifiers.storage {
        // A local in a loop must become zero each time round.
        Storage::Const | Storage::Local if sema::has_flat_values(env.cx, ty) => {
            return sema::zero(env.cx, ty, span);
        }
        Storage::Shared | Storage::Private | Storage::Local => written.qualifiers.flags |= Flags::NULL_INITIALIZED,
        storage => {
            env.error(
                span,
                Code::MisplacedInitializer,
                format!("a {} variable of this type cannot be set to zero", storage_name(storage)),
            );
        }
    }
    None
}
