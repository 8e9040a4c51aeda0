//! Declarations that an application fills: resources, constant buffers, loose uniforms and push constants.

use super::views::Extras;
use super::{Globals, ObjectKind};
use crate::base::{HashMap, Name};
use crate::diag::Code;
use crate::hir::VariableId;
use crate::hlsl::check::{Access, Checked, Declaration, Ty, TyKind, TypeQualifiers, Value};
use crate::hlsl::syntax::ast::{self, Ident};
use crate::sema;
use crate::source::Span;
use crate::types::{ArrayLength, Dim, Member, Packing, Qualifiers, Register, Storage, StructId, Type};

/// The resources and data members that one global structure may be split into.
const SPLIT_LEAVES: usize = 1 << 16;

#[derive(Default)]
pub struct State {
    /// `$Globals`.
    loose: Option<OpenBlock>,
    /// The set and binding of `[[vk::global_cbuffer_binding]]`.
    loose_binding: Option<(Option<u32>, u32)>,
}

/// A block that gathers separately declared members. Without any it has no variable.
pub struct OpenBlock {
    id: StructId,
    qualifiers: Qualifiers,
    variable: Option<VariableId>,
}

/// The state of splitting one declaration into resources and data.
struct Split<'s> {
    block: &'s mut OpenBlock,
    /// The registers of each letter that are taken so far. Later resources take the numbers that follow.
    letters: HashMap<char, u32>,
}

impl<'a> Globals<'_, 'a> {
    pub fn declare_global(&mut self, declaration: &Declaration<'a>) -> Checked<Value> {
        if let Some(value) = self.checker.declare_spelled_builtin(declaration)? {
            return Ok(value);
        }
        if self.checker.tree.object(declaration.ty).is_some_and(|object| object.kind == ObjectKind::Subobject) {
            return Ok(Value::computed(
                self.checker.tree.uint(0, declaration.ident.span).expr,
                self.checker.tree.plain(declaration.ty),
            ));
        }
        if let Some(storage) = self.special_storage(declaration) {
            return self.declare_special_block(declaration, storage);
        }
        if let Some(attribute) = self.checker.tree.attribute(declaration.attributes, "vk", "global_cbuffer_binding") {
            let set =
                (attribute.arguments.len() > 1).then(|| self.checker.argument_number(attribute, 1)).transpose()?;
            self.checker.globals.loose_binding = Some((set, self.checker.argument_number(attribute, 0)?));
        }

        let mut block = self.checker.globals.loose.take().unwrap_or_else(|| self.open_loose_block());
        let value = self.declare_in(&mut block, declaration);
        self.checker.globals.loose = Some(block);
        value
    }

    fn open_loose_block(&mut self) -> OpenBlock {
        let mut qualifiers = self.checker.tree.block_qualifiers(Storage::Uniform, true);
        let layout = qualifiers.layout_mut();
        layout.register = Some(Register { kind: 'b', index: None, space: None });
        // glslang aligns the vectors of this one block strictly.
        if !self.checker.tree.is_dxc() && layout.packing == Some(Packing::RelaxedStd140) {
            layout.packing = Some(Packing::Std140);
        }
        let name = self.checker.tree.cx.names.intern(if self.checker.tree.is_dxc() { "$Globals" } else { "$Global" });
        OpenBlock {
            id: self.checker.tree.object_types().add_block(name, Span::NONE, qualifiers.clone()),
            qualifiers,
            variable: None,
        }
    }

    fn finish_loose_uniforms(&mut self) {
        let Some(OpenBlock { id, variable: Some(variable), .. }) = self.checker.globals.loose else { return };
        if let Some((set, binding)) = self.checker.globals.loose_binding {
            let layout = self.checker.tree.cx.variables[variable].qualifiers.layout_mut();
            (layout.set, layout.binding) = (set, Some(binding));
        }
        let bindings = &self.checker.tree.settings.bindings;
        if self.checker.tree.is_dxc() && !bindings.registers.is_empty() && bindings.globals.is_none() {
            let message = "with -fvk-bind-register, global variables need -fvk-bind-globals";
            self.checker.tree.error(self.checker.tree.cx.variables[variable].span, Code::MissingLayout, message);
        }
        self.checker.tree.object_types().place_after_explicit_members(id);
        self.checker.tree.object_types().check_offsets(id);
    }

    /// A `cbuffer` or `tbuffer`. Its members follow through [`Self::declare_in`].
    pub fn open_buffer(&mut self, buffer: &'a ast::Buffer) -> Checked<OpenBlock> {
        let declaration = Declaration {
            modifiers: buffer.modifiers,
            attributes: &self.checker.syntax[buffer.attributes],
            annotations: self.checker.annotations(buffer.annotations),
            ..Declaration::bare(buffer.ident, Ty::VOID)
        };
        let kind = if buffer.is_texture_buffer { ObjectKind::TextureBuffer } else { ObjectKind::ConstantBuffer };
        let special = self.special_storage(&declaration);
        if self.checker.tree.is_dxc() {
            self.checker.tree.check_buffer(&declaration, kind);
        }
        let mut qualifiers = match special {
            Some(storage) => self.checker.tree.block_qualifiers(storage, true),
            None => self.checker.tree.object_types().buffer_qualifiers(kind),
        };
        if special.is_none() {
            self.bind(&declaration, kind, &mut qualifiers)?;
            self.record_user_type(if buffer.is_texture_buffer { "tbuffer" } else { "cbuffer" }, &mut qualifiers);
        }
        let id = self.checker.tree.object_types().add_block(buffer.ident.name, buffer.ident.span, qualifiers.clone());
        Ok(OpenBlock { id, qualifiers, variable: None })
    }

    pub fn close_buffer(&mut self, block: OpenBlock) {
        self.checker.tree.object_types().check_offsets(block.id);
    }

    fn special_storage(&self, declaration: &Declaration<'a>) -> Option<Storage> {
        let has = |name| self.checker.layout_attribute(declaration, name).is_some();
        match () {
            _ if declaration.attributes.is_empty() && declaration.annotations.layout.is_empty() => None,
            _ if has("push_constant") => Some(Storage::PushConstant),
            _ => (has("shader_record_ext") || has("shader_record_nv")).then_some(Storage::ShaderRecord),
        }
    }

    /// A push-constant block or a shader record.
    fn declare_special_block(&mut self, declaration: &Declaration<'a>, storage: Storage) -> Checked<Value> {
        let buffer =
            self.checker.tree.object(declaration.ty).filter(|object| object.kind == ObjectKind::ConstantBuffer);
        let (record, ident) =
            (self.checker.tree.plain(buffer.map_or(declaration.ty, |object| object.element)), declaration.ident);
        if self.checker.tree.record_of(record).is_none() || self.checker.tree.holds_opaque(record) {
            let message = "push constants and shader records must be structures without resources";
            return self.checker.tree.fail(ident.span, Code::ElementType, message);
        }
        let qualifiers = self.checker.tree.block_qualifiers(storage, true);
        let block = self.checker.tree.object_types().block_like(record, qualifiers.clone());
        let ty = self.checker.tree.cx.types.intern(Type::Struct(block));
        let variable = self.checker.tree.add_global(ident, ty, qualifiers);
        let place = self.checker.tree.cx.variable_expr(variable, ident.span);
        Ok(self.checker.tree.views().contents(place, record))
    }

    /// Gives what the member's name stands for.
    pub fn declare_in(&mut self, block: &mut OpenBlock, declaration: &Declaration<'a>) -> Checked<Value> {
        if let Some(initializer) = declaration.initializer.filter(|_| self.checker.tree.is_dxc()) {
            // It has no effect, but it must be right.
            self.checker.initializer(declaration.ty, initializer)?;
        }
        if declaration.initializer.is_some() && !self.is_resource(declaration.ty) {
            let message = format!(
                "Vulkan has no defaults for uniforms, so that of `{}` is ignored",
                self.checker.tree.text(declaration.ident.name)
            );
            self.checker
                .tree
                .warn(declaration.ident.span, Code::IgnoredInitializer, message)
                .help("a constant needs `static const`");
        }
        let stays_whole = self.is_resource(declaration.ty) && !self.checker.tree.settings.hlsl.flatten_uniform_arrays;
        if !stays_whole
            && self.checker.tree.holds_opaque(declaration.ty)
            && self.checker.tree.part_count(declaration.ty) > SPLIT_LEAVES
        {
            let message = format!("a uniform that holds resources may have at most {SPLIT_LEAVES} parts");
            return self.checker.tree.fail(declaration.ident.span, Code::Limit, message);
        }
        self.split(&mut Split { block, letters: Default::default() }, declaration, true)
    }

    fn is_resource(&self, ty: Ty) -> bool {
        self.checker.tree.object(self.checker.tree.innermost(ty)).is_some_and(|object| object.kind.is_resource())
    }

    /// Vulkan has no resources inside structures, so each becomes a global. `whole` is false for such a part.
    fn split(&mut self, split: &mut Split, declaration: &Declaration<'a>, whole: bool) -> Checked<Value> {
        let Declaration { ty, ident, .. } = *declaration;
        let is_sized_array = matches!(self.checker.tree.kind(ty), TyKind::Array { length: ArrayLength::Sized(_), .. });
        if self.is_resource(ty) && !(is_sized_array && self.checker.tree.settings.hlsl.flatten_uniform_arrays) {
            return self.declare_resource(split, declaration);
        }
        if !self.checker.tree.holds_opaque(ty) {
            return self.declare_data(split.block, declaration, whole);
        }
        let name = self.checker.tree.text(ident.name).to_owned();
        let parts: Vec<(String, Ty)> = match self.checker.tree.kind(ty) {
            TyKind::Record(id) => {
                self.checker.tree.unit.requirements.binding_per_element |= self.checker.tree.is_dxc();
                let mut fields = self.checker.tree.records[id].fields.clone();
                fields.dedup_by_key(|field| field.member);
                let part =
                    |field: &Declaration| (format!("{name}.{}", self.checker.tree.text(field.ident.name)), field.ty);
                fields.iter().map(|field| part(&field.declaration)).collect()
            }
            TyKind::Array { element, length: ArrayLength::Sized(length) } => {
                (0..length.value()).map(|at| (format!("{name}[{at}]"), element)).collect()
            }
            _ => {
                return self.checker.tree.fail(
                    ident.span,
                    Code::ElementType,
                    format!("a uniform cannot be a `{}`", self.checker.tree.type_name(ty)),
                );
            }
        };
        let mut values = Vec::with_capacity(parts.len());
        for (name, ty) in parts {
            let part = Declaration { ident: self.checker.tree.made_up(&name, ident.span), ty, ..*declaration };
            values.push(self.split(split, &part, false)?.expr);
        }
        let shared = self.checker.tree.shared(ty);
        let expr = self.checker.tree.views().global_bundle(&values, shared, ident.span);
        Ok(Value::computed(expr, self.checker.tree.plain(ty)))
    }

    fn declare_data(&mut self, block: &mut OpenBlock, declaration: &Declaration<'a>, whole: bool) -> Checked<Value> {
        let Declaration { ident, ty, .. } = *declaration;
        self.checker.tree.refuse_long_vector(ty, "a constant buffer", ident.span)?;
        let is_unsized = |ty| matches!(ty, Type::Array { length: ArrayLength::Runtime, .. });
        if self.checker.tree.cx.types.contains(self.checker.tree.shared(ty), &is_unsized) {
            return self.checker.tree.fail(
                ident.span,
                Code::UnsizedArray,
                "only an array of resources may lack a size",
            );
        }
        let mut qualifiers = self.checker.tree.qualifiers(declaration, block.qualifiers.storage);
        if whole {
            self.checker.inline_spirv().spelled_decorations(declaration.attributes, &mut qualifiers)?;
            let register = self.register_for(declaration, 'c')?.and_then(|register| register.slot);
            let packed = declaration.annotations.packoffset.map(|offset| offset.bytes);
            let offset = self.checker.layout_number(declaration, "offset")?.or(packed);
            let is_loose = self.checker.tree.cx.types[block.id].span.is_none();
            qualifiers.layout_mut().offset =
                offset.or(register.filter(|_| is_loose).map(|(_, at)| at.saturating_mul(16)));
        }
        let variable = block.variable.unwrap_or_else(|| {
            // Tools find DXC's blocks by the variable's name, and glslang's by the type's.
            let name = if self.checker.tree.is_dxc() { self.checker.tree.cx.types[block.id].name } else { Name::EMPTY };
            let ty = self.checker.tree.cx.types.intern(Type::Struct(block.id));
            self.checker.tree.add_global(Ident { name, span: ident.span }, ty, block.qualifiers.clone())
        });
        block.variable = Some(variable);
        let member = Member {
            name: ident.name,
            span: ident.span,
            ty: self.checker.tree.object_types().stored_in(ty, &block.qualifiers),
            qualifiers,
        };
        let index = self.checker.tree.object_types().add_block_member(block.id, member);
        let base = self.checker.tree.cx.variable_expr(variable, ident.span);
        let stored = sema::member(self.checker.tree.cx, base, index, ident.span);
        let declared = self.checker.tree.shared(ty);
        let expr = self.checker.tree.object_types().as_declared(stored, declared);
        Ok(Value {
            expr,
            ty: self.checker.tree.plain(ty),
            access: if expr == stored { Access::ReadOnly } else { Access::Computed },
        })
    }

    /// A matrix order before a structured buffer's type is that of its elements.
    fn with_order_inside(&mut self, ty: Ty) -> Ty {
        match (self.checker.tree.kind(ty), self.checker.tree.type_qualifiers(ty).order) {
            (TyKind::Array { element, length }, Some(_)) => {
                let element = self.with_order_inside(element);
                self.checker.tree.array(element, length)
            }
            (TyKind::Object(object), order @ Some(_))
                if self.checker.tree.numeric(object.element).is_some_and(|numeric| numeric.shape.is_true_matrix()) =>
            {
                let element = self
                    .checker
                    .tree
                    .with_qualifiers(object.element, TypeQualifiers { order, ..TypeQualifiers::default() });
                self.checker.tree.object_of(object.kind, element, object.number)
            }
            _ => self.checker.tree.plain(ty),
        }
    }

    fn declare_resource(&mut self, split: &mut Split, declaration: &Declaration<'a>) -> Checked<Value> {
        let (ident, ty) = (declaration.ident, self.with_order_inside(declaration.ty));
        let Some(object) = self.checker.tree.object(self.checker.tree.innermost(ty)) else {
            return Ok(self.checker.tree.uint(0, ident.span));
        };
        if matches!(object.kind, ObjectKind::Sampler { .. }) && self.checker.tree.settings.hlsl.auto_sampled_textures {
            return Ok(self.checker.tree.temporary(ty, ident.span));
        }
        let resource = self.checker.tree.innermost(ty);
        let mut qualifiers = self.checker.tree.views().resource_qualifiers(resource);
        self.bind(declaration, object.kind, &mut qualifiers)?;
        if let Some(format) = qualifiers.layout().format {
            self.check_format(format, object.element, ident.span)?;
        }
        self.record_user_type(&self.checker.tree.object_name(object), &mut qualifiers);
        let layout = qualifiers.layout_mut();
        if matches!(object.kind, ObjectKind::Texture(shape) if shape.dim == Dim::Subpass) {
            layout.input_attachment_index.get_or_insert(0);
        }
        let elements = if self.checker.tree.is_dxc() {
            self.checker.tree.part_count(ty).clamp(1, u32::MAX as usize) as u32
        } else {
            1
        };
        let earlier = split.letters.values().fold(0, |sum: u32, &count| sum.saturating_add(count));
        layout.binding = layout.binding.map(|binding| binding.saturating_add(earlier));
        if let Some(register) = &mut layout.register {
            let earlier = split.letters.entry(register.kind).or_default();
            register.index = register.index.map(|index| index.saturating_add(*earlier));
            *earlier = earlier.saturating_add(elements);
        }
        let counter_binding = self.checker.layout_number(declaration, "counter_binding")?;
        let is_combined = self.checker.tree.attribute(declaration.attributes, "vk", "combinedimagesampler").is_some();
        self.checker.tree.views().add_resource(ident, ty, qualifiers, Extras { counter_binding, is_combined })
    }

    /// Completes what could only be decided once every declaration and use was known.
    pub fn finish_resources(&mut self) {
        self.finish_loose_uniforms();
        self.checker.tree.views().finish_views();
        self.checker.intrinsics().pass_atomic_destinations();
    }
}
