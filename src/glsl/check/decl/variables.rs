//! Variables, global and local, and their initializers.

use super::super::{Checker, ast};
use super::qualifiers::Written;
use super::spelling::storage_name;
use super::{Contents, Symbol};
use crate::diag::Code;
use crate::glsl::check::builtins::fold_calls_in;
use crate::hir::{Declarator, ExprId, ExprKind, StmtId, StmtKind, Variable, VariableId};
use crate::sema;
use crate::source::Span;
use crate::target::Extension::*;
use crate::types::{Dim, Flags, Image, ImageKind, Storage, Type, TypeId};

/// Memory through which one stage hands data to a stage that it starts.
pub(super) fn is_payload(storage: Storage) -> bool {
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
        self.resolve_storage(&mut written);
        written.qualifiers.precision = self.resolve_precision(written.qualifiers.precision, base, type_span);
        self.check_shared_qualifiers(&mut written, base);
        if declaration.declarators.is_empty() {
            self.empty_declaration(&written, base);
        }
        let mut declarators = smallvec::SmallVec::<[_; 1]>::new();
        for declarator in &tree[declaration.declarators] {
            self.variable(&written, base, declarator).into_iter().for_each(|it| declarators.push(it));
        }
        let span = declarators.first()?.span;
        Some(self.cx.stmt(StmtKind::Declare(declarators), span))
    }

    /// The rules for the qualifiers and type that all variables of one declaration share.
    fn check_shared_qualifiers(&mut self, written: &mut Written, ty: TypeId) {
        let (span, storage) = (written.span, written.qualifiers.storage);
        if written.has(Flags::INVARIANT) {
            self.check_invariant(storage, span);
        }
        if written.instruction.is_some() {
            self.error(span, Code::MisplacedQualifier, "`spirv_instruction` can only be on a function");
        }
        if !self.scopes.is_global() || ty == TypeId::ERROR {
            return;
        }
        let element = self.cx.types.innermost(ty);
        if let Type::Image(image) = self.cx.types[element] {
            written.resolve_format(image.sampled);
        }
        let is_memory =
            matches!(self.cx.types[element], Type::Image(Image { kind: ImageKind::Storage, .. }) | Type::Reference(_))
                && storage != Storage::TileImage
                || self.contents(element) == Contents::TENSOR;
        let is_shared_access =
            storage == Storage::Uniform && written.qualifiers.flags & Flags::MEMORY == Flags::NONPRIVATE;
        if written.has(Flags::MEMORY) && !is_memory && !is_shared_access && storage != Storage::Buffer {
            self.error(
                span,
                Code::MisplacedQualifier,
                "memory qualifiers are for images, buffers and buffer references",
            );
        }
        match storage {
            Storage::Buffer => {
                self.error(span, Code::MisplacedQualifier, "`buffer` can only declare a block")
                    .help("write `buffer Name { ... };`");
            }
            Storage::Input | Storage::Output => self.check_io_declaration(written, ty),
            Storage::Private if written.qualifiers.layout().constant_id.is_some() => {
                self.error(span, Code::NeedsQualifier, "a specialization constant must be `const`");
                written.qualifiers.storage = Storage::Const;
            }
            _ if self.is_spirv() && written.has(Flags::INTERPOLATION | Flags::AUXILIARY) => {
                self.warning(span, Code::IgnoredQualifier, "only inputs and outputs are interpolated");
                written.qualifiers.flags -= Flags::INTERPOLATION | Flags::AUXILIARY;
            }
            _ => {}
        }
    }

    /// A declaration without a name: of a structure, or of where the next atomic counter goes.
    fn empty_declaration(&mut self, written: &Written, ty: TypeId) {
        let layout = written.qualifiers.layout();
        self.forbid_stage_items(written);
        if self.cx.types[ty] == Type::AtomicCounter
            && let Some(binding) = layout.binding
        {
            if self.check_counter_binding(binding, written.span)
                && let Some(offset) = layout.offset
            {
                self.set_next_counter_offset(binding, offset);
            }
        } else if self.is_array(ty) {
            self.error(written.span, Code::Syntax, "this array type needs a name to declare");
        } else if written.has_layout() && !layout.buffer_reference {
            self.warning(written.span, Code::UselessLayout, "this layout has no effect, since no variable is declared");
        }
    }

    fn variable(&mut self, shared: &Written, base: TypeId, declarator: &ast::Declarator) -> Option<Declarator> {
        let (name, mut written) = (declarator.name, shared.clone());
        let mut ty = self.declarator_type(base, declarator);
        if self.is_builtin_name(name.name) && self.redeclare_builtin(declarator, &written, ty) {
            return None;
        }
        self.forbid_stage_items(&written);
        self.check_reserved_name(name);
        if written.has(Flags::PER_VIEW) {
            ty = self.size_view_dimension(ty, false, name.span);
        }
        if declarator.initializer.is_none() {
            self.check_dimensions(ty, &written.qualifiers, name.span, false);
        }
        if self.split_uniform(declarator, &written, ty) || self.gather_uniform(declarator, &written, ty) {
            return None;
        }
        self.check_storage_of_type(&written, ty, name.span);
        self.inherit_output_defaults(&mut written.qualifiers);
        if matches!(written.qualifiers.storage, Storage::Input | Storage::Output) {
            self.check_io_variable(name, &written, ty);
        }
        // The name is not in scope in its own initializer.
        let value = self.declared_value(declarator, &mut written, &mut ty);
        let is_default = matches!(written.qualifiers.storage, Storage::Const | Storage::Uniform);
        let (initializer, value) = if is_default { (value, None) } else { (None, value) };
        let span = declarator.initializer.map_or(name.span, |(equals, _)| equals);
        if self.is_array(ty)
            && let Some(&Symbol::Variable(variable)) = self.scopes.get_here(name.name)
        {
            self.redeclare_variable(name, variable, &written, ty);
            let earlier = &mut self.cx.variables[variable].initializer;
            *earlier = earlier.or(initializer);
            return value.is_some().then_some(Declarator { variable, value, span });
        }
        let qualifiers = written.qualifiers.clone();
        let variable =
            self.cx.variables.push(Variable { name: name.name, span: name.span, ty, qualifiers, initializer });
        if !self.declare(name, Symbol::Variable(variable)) {
            return None;
        }
        self.place_variable(variable, &mut written);
        (value.is_some() || written.qualifiers.storage == Storage::Local).then_some(Declarator {
            variable,
            value,
            span,
        })
    }

    /// A second declaration of an array adds a size, and must not say anything else that is new.
    fn redeclare_variable(&mut self, name: ast::Ident, variable: VariableId, written: &Written, ty: TypeId) {
        let (old, new) = (&self.cx.variables[variable].qualifiers, &written.qualifiers);
        let agrees = old.storage == new.storage
            && old.flags.contains(new.flags)
            && (!written.has_layout() || old.layout() == new.layout());
        if !agrees && self.is_array(self.cx.variables[variable].ty) {
            let message = format!("`{}` was declared with other qualifiers", self.text(name.name));
            let earlier = self.cx.variables[variable].span;
            self.error(name.span, Code::BadRedeclaration, message).label(earlier, "first declared here");
        }
        self.redeclare_array(name, Symbol::Variable(variable), ty);
    }

    /// Checks a new variable's layout, and lists it if it is global.
    fn place_variable(&mut self, variable: VariableId, written: &mut Written) {
        let Variable { ty, span, .. } = self.cx.variables[variable];
        if self.settings.hlsl.auto_sampled_textures
            && matches!(self.cx.types[self.cx.types.innermost(ty)], Type::Sampler { .. })
        {
            return;
        }
        if self.scopes.is_global() {
            self.globals.push(variable);
            self.apply_invariant_all(variable);
            self.size_io_array(variable, span);
            self.check_layout_object(written, self.cx.variables[variable].ty, span);
            self.choose_storage_class(variable, written);
        } else if written.has_layout() {
            self.check_layout_object(written, ty, span);
        }
        if self.contents(ty).contains(Contents::ATOMIC) {
            self.place_counter(&mut written.qualifiers, ty, span);
            self.cx.variables[variable].qualifiers = written.qualifiers.clone();
        }
    }

    /// Which types can live in which storage.
    fn check_storage_of_type(&mut self, written: &Written, ty: TypeId, span: Span) {
        let (storage, contents) = (written.qualifiers.storage, self.contents(ty));
        let is_own = matches!(storage, Storage::Local | Storage::Private);
        let is_attachment =
            matches!(self.cx.types[self.cx.types.innermost(ty)], Type::Image(Image { dim: Dim::TileAttachment, .. }));
        let mut resources = Contents::RESOURCE;
        resources.set(Contents::SAMPLER, !self.has(GL_ARB_bindless_texture) || self.is_spirv());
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
            let message = format!("a {} variable cannot have the type `{}`", storage_name(storage), self.type_name(ty));
            let diagnostic = self.error(span, Code::MisplacedType, message);
            if contents.intersects(resources) && !is_attachment {
                diagnostic.help("make it a `uniform`, or a parameter");
            }
        }
        if storage == Storage::Uniform && contents.contains(Contents::DATA) {
            self.check_loose_uniform(written, span);
        }
        if !matches!(storage, Storage::Uniform | Storage::Buffer) {
            self.require_arithmetic(span, "a variable", ty);
        }
        if storage == Storage::Const && self.is_array(ty) {
            self.require_array_objects(span, "a constant array");
        }
    }

    fn check_loose_uniform(&mut self, written: &Written, span: Span) {
        if self.is_vulkan() {
            self.error(span, Code::NotInVulkan, "in GLSL for Vulkan, a uniform that holds data must be in a block")
                .help("put it in `layout(binding = N) uniform Name { ... };`, or compile with `-R`");
        } else if self.is_spirv()
            && written.qualifiers.layout().location.is_none()
            && !self.settings.bindings.auto_locations
        {
            self.error(
                span,
                Code::MissingLayout,
                "in SPIR-V for OpenGL, a uniform outside a block needs `layout(location = N)`",
            )
            .help("add one, or have locations assigned with `--auto-map-locations`");
        }
    }

    /// Checks the initializer, which may complete `ty`. A `const` without a constant value becomes a plain variable.
    fn declared_value(
        &mut self,
        declarator: &ast::Declarator,
        written: &mut Written,
        ty: &mut TypeId,
    ) -> Option<ExprId> {
        let plain = if self.scopes.is_global() { Storage::Private } else { Storage::Local };
        let (name, storage) = (declarator.name, written.qualifiers.storage);
        let value = match declarator.initializer {
            Some((equals, value)) => self.checked_initializer(value, written, ty, equals),
            None if storage == Storage::Const => {
                self.error(
                    name.span,
                    Code::MissingInitializer,
                    format!("the constant `{}` needs a value", self.text(name.name)),
                );
                None
            }
            None => None,
        };
        let is_constant = value.is_some_and(|value| self.cx.is_constant_expression(value));
        if storage == Storage::Const && !is_constant {
            written.qualifiers.storage = plain;
            written.qualifiers.flags.set(Flags::CONST, value.is_some() && plain == Storage::Local);
        }
        let value = value?;
        let (span, poisoned) = (declarator.initializer?.0, self.cx.is_poisoned(value));
        if written.qualifiers.layout().constant_id.is_some() && self.cx.is_specialized(value) {
            self.warning(
                span,
                Code::FixedDefault,
                "this default is computed once, and does not follow the other specialization constants",
            );
            let default =
                self.cx.default_value(value).map(|default| self.cx.expr(ExprKind::Constant(default), *ty, span));
            return default.or_else(|| sema::zero(self.cx, *ty, span));
        }
        match storage {
            Storage::Uniform if self.cx.constant(value).is_none() => {
                self.error(span, Code::NotConstant, "the initial value of a uniform must be a constant")
                    .follow_on(poisoned);
                return None;
            }
            _ if is_constant => {}
            Storage::Const if plain == Storage::Private => {
                self.error(span, Code::NotConstant, "the value of a global constant must be a constant expression")
                    .follow_on(poisoned);
                return None;
            }
            Storage::Const => {
                self.require_by_profile(
                    span,
                    "a `const` whose value is not constant",
                    (420, &[GL_ARB_shading_language_420pack]),
                    (0, &[]),
                );
            }
            Storage::Private => {
                let extensions = [GL_EXT_shader_non_constant_global_initializers];
                self.require_on_es(span, "a global whose initializer is not constant", 0, &extensions);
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
        if self.contents(*ty).contains(Contents::ARRAY) {
            self.require_array_objects(span, "an initializer for an array");
        }
        if matches!(self.tree[value].kind, ast::ExprKind::List(items) if items.is_empty()) {
            return self.null_initializer(written, *ty, span);
        }
        let is_list = matches!(self.tree[value].kind, ast::ExprKind::List(_));
        let value = self.initializer(value, *ty, span);
        if storage == Storage::Const {
            fold_calls_in(self.cx, value);
        }
        self.propagate_precision(value, written.qualifiers.precision);
        let allowed = match storage {
            Storage::Local | Storage::Private | Storage::Const => true,
            Storage::Uniform => self.version.at_least(120, 0),
            _ => false,
        };
        if !allowed {
            let diagnostic = self.error(
                span,
                Code::MisplacedInitializer,
                format!("a {} variable cannot have an initializer", storage_name(storage)),
            );
            if storage == Storage::Shared {
                diagnostic.help("with GL_EXT_null_initializer, `= {}` sets it to zero");
            }
            return None;
        }
        if self.contents(*ty).intersects(Contents::RAY_QUERY | Contents::HIT_OBJECT) {
            self.error(span, Code::MisplacedInitializer, format!("`{}` cannot be copied", self.type_name(*ty)));
            return None;
        }
        if self.contents(self.cx.ty(value)).contains(Contents::SPECIALIZED_SIZE) && !is_list {
            self.fault(
                &[value],
                span,
                Code::MisplacedInitializer,
                "an array whose size is specialized cannot be an initializer",
            );
        }
        if self.has_unsized_dimension(*ty) {
            *ty = self.cx.ty(value);
        }
        (!matches!(self.cx.exprs[value].kind, ExprKind::Error)).then_some(value)
    }

    /// `= {}`.
    fn null_initializer(&mut self, written: &mut Written, ty: TypeId, span: Span) -> Option<ExprId> {
        self.require_extension(span, "`= {}`", &[GL_EXT_null_initializer]);
        let contents = self.contents(ty);
        let addresses_tensor =
            contents.contains(Contents::COOPERATIVE) && self.cx.types.contains(ty, &|ty| matches!(ty, Type::Spirv(_)));
        if addresses_tensor || contents.intersects(Contents::UNSIZED | Contents::OPAQUE | Contents::REFERENCE) {
            self.error(span, Code::MisplacedInitializer, format!("`{}` has no null value", self.type_name(ty)));
            return None;
        }
        match written.qualifiers.storage {
            // A local in a loop must become zero each time round.
            Storage::Const | Storage::Local if sema::has_flat_values(self.cx, ty) => {
                return sema::zero(self.cx, ty, span);
            }
            Storage::Shared | Storage::Private | Storage::Local => written.qualifiers.flags |= Flags::NULL_INITIALIZED,
            storage => {
                self.error(
                    span,
                    Code::MisplacedInitializer,
                    format!("a {} variable of this type cannot be set to zero", storage_name(storage)),
                );
            }
        }
        None
    }
}
