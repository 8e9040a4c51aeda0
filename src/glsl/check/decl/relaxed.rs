//! Relaxed rules for Vulkan (`-R`): OpenGL's loose uniforms and atomic counters are gathered into blocks.

use super::super::{Checker, ast};
use super::qualifiers::Written;
use super::types::WrittenMember;
use super::{Contents, Symbol};
use crate::base::{HashMap, Name};
use crate::hir::{Variable, VariableId};
use crate::source::Span;
use crate::types::{Flags, Qualifiers, Storage, Struct, StructId, Type, TypeId};

/// The block of loose uniforms, under `None`, and the block of each counter binding.
#[derive(Default)]
pub struct Gathered(HashMap<Option<u32>, (VariableId, StructId, Qualifiers)>);

impl Checker<'_> {
    /// Says whether the declaration has become a member of a block.
    pub(super) fn gather_uniform(&mut self, declarator: &ast::Declarator, written: &Written, ty: TypeId) -> bool {
        let (name, contents) = (declarator.name, self.contents(ty));
        let applies = self.settings.glsl.relaxed_vulkan && self.is_vulkan() && written.qualifiers.storage == Storage::Uniform;
        if !applies || !contents.intersects(Contents::DATA | Contents::ATOMIC) {
            return false;
        }
        if declarator.initializer.is_some() || written.qualifiers.layout().location.is_some() {
            self.warning(name.span, "ignored-qualifier", "in Vulkan a uniform has no location and no initial value, so they are ignored");
        }
        let mut member = WrittenMember { name, ty, written: Written::default() };
        member.written.qualifiers.precision = written.qualifiers.precision;
        let mut binding = None;
        if self.cx.types[self.cx.types.innermost(ty)] == Type::AtomicCounter {
            member.ty = self.with_element(ty, TypeId::U32);
            member.written.qualifiers.flags = Flags::COHERENT | Flags::VOLATILE;
            binding = Some(written.qualifiers.layout().binding.unwrap_or(0));
        }
        let (variable, id, block) = self.gathering_block(binding, name.span);
        member.written.qualifiers.storage = self.cx.variables[variable].qualifiers.storage;
        self.inherit_block_layout(&block, &mut member);
        let index = self.cx.types[id].members.len() as u32;
        self.cx.types[id].members.push(member.finish());
        self.declare(name, Symbol::Member { variable, index });
        true
    }

    /// The same dimensions around another type.
    fn with_element(&mut self, ty: TypeId, new: TypeId) -> TypeId {
        let Type::Array { element, length } = self.cx.types[ty] else { return new };
        let element = self.with_element(element, new);
        self.cx.types.array(element, length)
    }

    fn gathering_block(&mut self, counter_binding: Option<u32>, span: Span) -> (VariableId, StructId, Qualifiers) {
        if let Some(known) = self.declarations.gathered.0.get(&counter_binding) {
            return known.clone();
        }
        let settings = &self.settings.glsl;
        let (placement, usual_name, storage) = match counter_binding {
            Some(_) => (settings.atomic_counter_block.as_ref(), "gl_AtomicCounterBlock", Storage::Buffer),
            None => (settings.default_uniform_block.as_ref(), "gl_DefaultUniformBlock", Storage::Uniform),
        };
        let base_name = placement.map_or(usual_name, |placement| &placement.name);
        let name = self.cx.names.intern(&counter_binding.map_or(base_name.into(), |binding| format!("{base_name}_{binding}")));
        let mut written = Written::default();
        written.qualifiers.storage = storage;
        let layout = written.qualifiers.layout_mut();
        layout.set = placement.map(|placement| placement.set);
        layout.binding = match counter_binding {
            Some(_) if self.settings.bindings.auto_bindings => None,
            Some(binding) => Some(binding),
            None => placement.and_then(|placement| placement.binding),
        };
        let backing_name = self.cx.names.intern(base_name);
        self.apply_block_backing(backing_name, &mut written);
        self.lay_out_block(&mut written, &mut []);
        let qualifiers = written.qualifiers.clone();
        let (id, ty) = self.cx.types.add_struct(Struct { name, span, members: Vec::new(), block: Some(qualifiers.clone()) });
        let variable = self.cx.variables.push(Variable { name: Name::EMPTY, span, ty, qualifiers, initializer: None });
        self.globals.push(variable);
        self.choose_storage_class(variable, &written);
        self.declarations.gathered.0.entry(counter_binding).or_insert((variable, id, written.qualifiers)).clone()
    }
}
