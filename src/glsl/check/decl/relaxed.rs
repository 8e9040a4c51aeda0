//! Relaxed rules for Vulkan (`-R`): OpenGL's loose uniforms and atomic counters are gathered into blocks.

use super::arrays::outer_length;
use super::blocks::{apply_block_backing, choose_storage_class, inherit_block_layout};
use super::qualifiers::Written;
use super::types::WrittenMember;
use crate::base::{HashMap, Name};
use crate::diag::Code;
use crate::glsl::check::Checker;
use crate::glsl::check::env::Env;
use crate::glsl::check::env::contents::Contents;
use crate::glsl::check::state::globals::Globals;
use crate::glsl::check::state::symbols::Symbol;
use crate::glsl::syntax as ast;
use crate::hir::{Context, Declarator, ExprId, Item, StmtKind, Variable, VariableId};
use crate::sema;
use crate::source::Span;
use crate::types::{Flags, Precision, Qualifiers, Storage, Struct, StructId, Type, TypeId};

/// The block of loose uniforms, under `None`, and the block of each counter binding.
#[derive(Default)]
pub struct Gathered(HashMap<Option<u32>, (VariableId, StructId, Qualifiers)>);

/// The most parts that one structure with resources is split into.
const MOST_PARTS: usize = 1 << 14;

impl Checker<'_> {
    /// Vulkan has no structures that hold resources. Each resource becomes a uniform such as `lights[0].shadow`, the
    /// data goes into the default block, and the name stands for a read-only global that is put together from them.
    pub(super) fn split_uniform(&mut self, declarator: &ast::Declarator, written: &Written, ty: TypeId) -> bool {
        let (name, contents) = (declarator.name, self.env.contents(ty));
        let is_mixed = contents.contains(Contents::STRUCT) && contents.intersects(Contents::RESOURCE);
        if !is_mixed || !self.env.is_vulkan() || written.qualifiers.storage != Storage::Uniform {
            return false;
        }
        if !self.env.settings.glsl.relaxed_vulkan {
            if !contents.contains(Contents::DATA) {
                self.env
                    .error(
                        name.span,
                        Code::NotInVulkan,
                        "in Vulkan, a uniform structure cannot hold samplers or images",
                    )
                    .help("declare each on its own, or compile with `-R`");
            }
            return false;
        }
        if contents.intersects(Contents::ATOMIC | Contents::UNSIZED | Contents::SPECIALIZED_SIZE)
            || self.env.cx.types.component_count(ty) > MOST_PARTS
        {
            let message = format!(
                "a structure that holds resources needs a fixed size of at most {MOST_PARTS} parts, and no counters"
            );
            self.env.error(name.span, Code::Limit, message);
            return false;
        }
        let data_type = without_resources(self.env, ty);
        let (block, index) =
            self.add_to_block(WrittenMember { name, ty: data_type, written: Written::default() }, None);
        let block = self.env.cx.variable_expr(block, name.span);
        let data = sema::member(self.env.cx, block, index, name.span);
        let path = self.env.text(name.name).to_owned();
        let value = assemble(self.env, &mut self.globals, ty, data, path, Precision::None, name.span);
        let mut qualifiers = Qualifiers::new(Storage::Private);
        qualifiers.flags = Flags::CONST;
        let variable = self.env.cx.variables.push(Variable {
            name: name.name,
            span: name.span,
            ty,
            qualifiers,
            initializer: None,
        });
        self.symbols.declare(self.env, name, Symbol::Variable(variable));
        self.globals.push(variable);
        let declarators = vec![Declarator { variable, value: Some(value), span: name.span }];
        self.items.push(Item::Initialize(self.env.cx.stmt(StmtKind::Declare(declarators.into()), name.span)));
        self.env.requirements.legalize = true;
        true
    }

    /// Says whether the declaration has become a member of a block.
    pub(super) fn gather_uniform(&mut self, declarator: &ast::Declarator, written: &Written, ty: TypeId) -> bool {
        let (name, contents) = (declarator.name, self.env.contents(ty));
        let applies = self.env.settings.glsl.relaxed_vulkan
            && self.env.is_vulkan()
            && written.qualifiers.storage == Storage::Uniform;
        if !applies || !contents.intersects(Contents::DATA | Contents::ATOMIC) {
            return false;
        }
        if declarator.initializer.is_some() || written.qualifiers.layout().location.is_some() {
            self.env.warning(
                name.span,
                Code::IgnoredQualifier,
                "in Vulkan a uniform has no location and no initial value, so they are ignored",
            );
        }
        let mut member = WrittenMember { name, ty, written: Written::default() };
        member.written.qualifiers.precision = written.qualifiers.precision;
        let mut binding = None;
        if self.env.cx.types[self.env.cx.types.innermost(ty)] == Type::AtomicCounter {
            member.ty = with_element(self.env.cx, ty, TypeId::U32);
            member.written.qualifiers.flags = Flags::COHERENT | Flags::VOLATILE;
            binding = Some(written.qualifiers.layout().binding.unwrap_or(0));
        }
        let (variable, index) = self.add_to_block(member, binding);
        self.symbols.declare(self.env, name, Symbol::Member { variable, index });
        true
    }

    fn add_to_block(&mut self, mut member: WrittenMember, counter_binding: Option<u32>) -> (VariableId, u32) {
        let (variable, id, block) = self.gathering_block(counter_binding, member.name.span);
        member.written.qualifiers.storage = self.env.cx.variables[variable].qualifiers.storage;
        inherit_block_layout(self.env, &self.defaults, &block, &mut member);
        let index = self.env.cx.types[id].members.len() as u32;
        self.env.cx.types[id].members.push(member.finish());
        (variable, index)
    }

    fn gathering_block(&mut self, counter_binding: Option<u32>, span: Span) -> (VariableId, StructId, Qualifiers) {
        if let Some(known) = self.gathered.0.get(&counter_binding) {
            return known.clone();
        }
        let settings = &self.env.settings.glsl;
        let (placement, usual_name, storage) = match counter_binding {
            Some(_) => (settings.atomic_counter_block.as_ref(), "gl_AtomicCounterBlock", Storage::Buffer),
            None => (settings.default_uniform_block.as_ref(), "gl_DefaultUniformBlock", Storage::Uniform),
        };
        let base_name = placement.map_or(usual_name, |placement| &placement.name);
        let name = self
            .env
            .cx
            .names
            .intern(&counter_binding.map_or(base_name.into(), |binding| format!("{base_name}_{binding}")));
        let mut written = Written::default();
        written.qualifiers.storage = storage;
        let layout = written.qualifiers.layout_mut();
        layout.set = placement.map(|placement| placement.set);
        layout.binding = match counter_binding {
            Some(_) if self.env.settings.bindings.auto_bindings => None,
            Some(binding) => Some(binding),
            None => placement.and_then(|placement| placement.binding),
        };
        let backing_name = self.env.cx.names.intern(base_name);
        apply_block_backing(self.env, backing_name, &mut written);
        self.lay_out_block(&mut written, &mut []);
        let qualifiers = written.qualifiers.clone();
        let (id, ty) =
            self.env.cx.types.add_struct(Struct { name, span, members: Vec::new(), block: Some(qualifiers.clone()) });
        let variable =
            self.env.cx.variables.push(Variable { name: Name::EMPTY, span, ty, qualifiers, initializer: None });
        self.globals.push(variable);
        choose_storage_class(self.env, variable, &written);
        self.gathered.0.entry(counter_binding).or_insert((variable, id, written.qualifiers)).clone()
    }
}

/// An `int` stands in for each resource, so that the offsets are those that glslang gives.
fn without_resources(env: &mut Env, ty: TypeId) -> TypeId {
    let element = match env.cx.types.innermost_struct(ty) {
        _ if !env.contents(ty).intersects(Contents::RESOURCE) => return ty,
        None => TypeId::I32,
        Some(id) => {
            let mut definition = env.cx.types[id].clone();
            for member in &mut definition.members {
                member.ty = without_resources(env, member.ty);
            }
            env.cx.types.add_struct(definition).1
        }
    };
    with_element(env.cx, ty, element)
}

/// A value of type `ty`, from its `data` and a new uniform for each resource under `path`.
fn assemble(
    env: &mut Env,
    globals: &mut Globals,
    ty: TypeId,
    data: ExprId,
    path: String,
    precision: Precision,
    span: Span,
) -> ExprId {
    if !env.contents(ty).intersects(Contents::RESOURCE) {
        return data;
    }
    let parts: Vec<_> = match env.cx.types[ty] {
        Type::Array { element, .. } => (0..outer_length(env.cx, ty).unwrap_or(0))
            .map(|position| {
                let index = env.cx.uint(position, span);
                let data = sema::index(env.cx, data, index, span);
                assemble(env, globals, element, data, format!("{path}[{position}]"), precision, span)
            })
            .collect(),
        Type::Struct(id) => (env.cx.types[id].members.clone().into_iter().zip(0..))
            .map(|(member, index)| {
                let data = sema::member(env.cx, data, index, span);
                let path = format!("{path}.{}", env.text(member.name));
                assemble(env, globals, member.ty, data, path, member.qualifiers.precision, span)
            })
            .collect(),
        _ => {
            let (name, mut qualifiers) = (env.cx.names.intern(&path), Qualifiers::new(Storage::Uniform));
            qualifiers.precision = precision;
            let variable = env.cx.variables.push(Variable { name, span, ty, qualifiers, initializer: None });
            globals.push(variable);
            return env.cx.variable_expr(variable, span);
        }
    };
    sema::construct(env.cx, ty, &parts, span)
}

/// The same dimensions around another type.
fn with_element(cx: &mut Context, ty: TypeId, new: TypeId) -> TypeId {
    let Type::Array { element, length } = cx.types[ty] else { return new };
    let element = with_element(cx, element, new);
    cx.types.array(element, length)
}
