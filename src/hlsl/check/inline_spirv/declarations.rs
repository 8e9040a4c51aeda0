//! The storage classes and decorations of variables and members.

use spirv::StorageClass;

use super::InlineSpirv;
use crate::diag::Code;
use crate::hlsl::check::resources::ObjectKind;
use crate::hlsl::check::{Access, Checked, Declaration, Modifiers, RecordId, TyKind, Value, ast};
use crate::sema::{self, Root};
use crate::types::{Decoration, DecorationOperands, Flags, Qualifiers, Storage};

impl<'a> InlineSpirv<'_, 'a> {
    fn read_decorations(&mut self, attributes: &'a [ast::Attribute]) -> Checked<Vec<Decoration>> {
        let mut decorations = Vec::new();
        for name in ["ext_decorate", "ext_decorate_id", "ext_decorate_string"] {
            for attribute in self.checker.vulkan_attributes(attributes, name) {
                let number = self.checker.argument_number(attribute, 0)?;
                let rest = 1..attribute.arguments.len();
                let operands = match name {
                    "ext_decorate" => {
                        DecorationOperands::Literals(self.checker.literal_operands(&attribute.arguments[rest])?)
                    }
                    "ext_decorate_id" => {
                        let id = |at| self.checker.constant_argument(&attribute.arguments[at]).map(|value| value.expr);
                        DecorationOperands::Ids(rest.map(id).collect::<Checked<_>>()?)
                    }
                    _ => DecorationOperands::Strings(
                        rest.map(|at| self.checker.attribute_string(attribute, at)).collect::<Checked<_>>()?,
                    ),
                };
                decorations.push(Decoration { number, operands });
            }
        }
        Ok(decorations)
    }

    /// Adds the decorations that `vk::ext_decorate` and its siblings spell out.
    pub fn spelled_decorations(
        &mut self,
        attributes: &'a [ast::Attribute],
        qualifiers: &mut Qualifiers,
    ) -> Checked<()> {
        if attributes.is_empty() {
            return Ok(());
        }
        self.require_from_attributes(attributes)?;
        for decoration in self.read_decorations(attributes)? {
            qualifiers.layout_mut().decorations.push(decoration);
        }
        Ok(())
    }

    /// The decorations of a structure's member, and apart from them its `Offset`, which the layout must know.
    /// Those of a member with a semantic or a built-in belong to the stage's variable.
    pub fn member_decorations(
        &mut self,
        record: RecordId,
        member: &Declaration<'a>,
    ) -> Checked<(Vec<Decoration>, Option<u32>)> {
        if member.attributes.is_empty() && self.checker.inline_spirv.type_requirements.is_empty() {
            return Ok((Vec::new(), None));
        }
        let whole = self.checker.tree.intern(TyKind::Record(record));
        self.inherit_requirements(whole, member.ty);
        self.attach_requirements(whole, member.attributes)?;
        let is = |one: &Decoration, kind: spirv::Decoration| one.number == kind as u32;
        let mut decorations = self.read_decorations(member.attributes)?;
        if member.annotations.semantic.is_some() || decorations.iter().any(|one| is(one, spirv::Decoration::BuiltIn)) {
            return Ok((Vec::new(), None));
        }
        if decorations.iter().any(|one| matches!(one.operands, DecorationOperands::Ids(_))) {
            return self.checker.tree.fail(
                member.ident.span,
                Code::BadAttribute,
                "a member cannot have a decoration that takes ids",
            );
        }
        // SPIR-V has these only for variables. Each that holds a pointer is marked as aliased, which is safe for both.
        decorations
            .retain(|one| !is(one, spirv::Decoration::AliasedPointer) && !is(one, spirv::Decoration::RestrictPointer));
        let offset = decorations.extract_if(.., |one| is(one, spirv::Decoration::Offset)).last();
        let offset = offset.and_then(|one| match one.operands {
            DecorationOperands::Literals(literals) => literals.first().copied(),
            _ => None,
        });
        Ok((decorations, offset))
    }

    fn spelled_class(&mut self, declaration: &Declaration<'a>) -> Checked<Option<u32>> {
        self.checker.attribute_number(self.checker.tree.attribute(declaration.attributes, "vk", "ext_storage_class"))
    }

    /// What `vk::ext_storage_class` asks for a variable that is no resource.
    pub fn spelled_storage(&mut self, declaration: &Declaration<'a>) -> Checked<Option<Storage>> {
        use StorageClass::*;
        let Some(number) = self.spelled_class(declaration)? else { return Ok(None) };
        let is_builtin = |name| self.checker.tree.attribute(declaration.attributes, "vk", name).is_some();
        let fault = match StorageClass::from_u32(number) {
            _ if is_builtin("ext_builtin_input") || is_builtin("ext_builtin_output") => {
                "a built-in has its own storage class"
            }
            _ if declaration.modifiers.contains(Modifiers::GROUPSHARED) => "`groupshared` is a storage class too",
            Some(Function) if self.checker.body.scope.is_some() => return Ok(Some(Storage::Local)),
            Some(Function) => "only a local variable can have this storage class",
            Some(Private) => return Ok(Some(Storage::Private)),
            Some(Workgroup) => return Ok(Some(Storage::Shared)),
            Some(UniformConstant | Uniform | StorageBuffer | PushConstant | ShaderRecordBufferKHR) => {
                "only a global resource, buffer or push constant can have this storage class"
            }
            Some(PhysicalStorageBuffer | Image | Generic) => "only a pointer can have this storage class",
            _ => return Ok(Some(Storage::Spirv(number))),
        };
        self.checker.tree.fail(declaration.ident.span, Code::StorageClass, fault)
    }

    /// A global that an application binds, where inline SPIR-V gives its type or its storage class.
    pub fn declare_spelled_resource(&mut self, declaration: &Declaration<'a>) -> Checked<Option<Value>> {
        let Declaration { ident, ty, modifiers, .. } = *declaration;
        let (class, element) = (self.spelled_class(declaration)?, self.checker.tree.innermost(ty));
        let is_bound = !modifiers.intersects(Modifiers::STATIC | Modifiers::GROUPSHARED);
        let is_tile = class == Some(StorageClass::TileAttachmentQCOM as u32);
        if !is_bound || class.is_some_and(|class| class != StorageClass::UniformConstant as u32 && !is_tile) {
            return Ok(None);
        }
        let value = match self.checker.tree.kind(element) {
            TyKind::Object(_) if class.is_some() => self.checker.globals().declare_global(declaration)?,
            TyKind::Spelled(_) if class.is_some() || self.checker.tree.holds_opaque(element) => {
                let mut qualifiers = Qualifiers::new(Storage::Uniform);
                self.checker.globals().bind(declaration, ObjectKind::AccelerationStructure, &mut qualifiers)?;
                self.require_for_type(ty);
                let variable = self.checker.tree.add_variable(ident, ty, qualifiers);
                self.checker.tree.variable(variable, ty, Access::ReadOnly, ident.span)
            }
            _ => return Ok(None),
        };
        if let Some(Root::Variable(variable)) = sema::place_root(self.checker.tree.cx, value.expr) {
            self.checker.tree.cx.variables[variable].qualifiers.flags.set(Flags::TILE_ATTACHMENT, is_tile);
        }
        Ok(Some(value))
    }
}
