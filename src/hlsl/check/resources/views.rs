//! From the values that HLSL sees to the variables that Vulkan binds.
//!
//! Three kinds of node stand for a whole that is rarely needed, and are rewritten once their uses are known:
//!
//! - a *view*, `AddressOf` with an array type: an array of buffers, or an array of arrays of resources;
//! - *contents*, `Convert` to a structure or array: a block or a part of one, with the type that HLSL declares;
//! - a *bundle*, `Construct` of globals: a structure of resources, or a buffer with its second block.

use super::{ObjectKind, Usage, Views};
use crate::base::{HashMap, HashSet, IndexMap, IndexSet, List, Name};
use crate::diag::Code;
use crate::hir::{self, BinaryOp, Expr, ExprId, ExprKind, Opcode, Operand, VariableId};
use crate::hlsl::check::{Access, Checked, Ty, TyKind, Value};
use crate::hlsl::syntax::ast::Ident;
use crate::sema::{self, Root};
use crate::source::Span;
use crate::types::{
    ArrayLength, Decoration, DecorationOperands, Dim, Flags, Image, ImageKind, Layout, Qualifiers, Register, Scalar,
    Storage, Type, TypeId,
};

/// The elements of an array of buffers that may be copied as a whole.
const WHOLE_ARRAY: u32 = 1024;

#[derive(Default)]
pub struct State {
    /// Whether any node may need rewriting.
    pub(super) pending: bool,
    /// The parts of each bundle, by its first operand.
    bundles: HashMap<ExprId, List<ExprId>>,
    /// The counter or 64-bit view of each buffer that may have one, and the buffer's type.
    counters: IndexMap<VariableId, (VariableId, Ty)>,
    /// The counters that a method is known to reach.
    used_counters: IndexSet<VariableId>,
    /// The types of the buffers that count without it being known which global they are.
    aliased_counters: HashSet<Ty>,
    /// The array that stands for a heap, for each type of resource.
    heaps: HashMap<Ty, Value>,
    /// The variables of heaps: for resources, for samplers and for counters.
    heap_variables: [Vec<VariableId>; 3],
    /// The textures and the samplers that are declared with `vk::combinedImageSampler`.
    combined: [IndexSet<VariableId>; 2],
}

/// What attributes say about the variables beside a resource.
#[derive(Clone, Copy, Default)]
pub(super) struct Extras {
    pub counter_binding: Option<u32>,
    /// A texture whose descriptor has a sampler too, or the sampler of such a texture.
    pub is_combined: bool,
}

/// Whether it has the form of a view, contents or bundle.
fn may_stand_for_whole(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::AddressOf(_) | ExprKind::Convert(_) | ExprKind::Construct(_))
}

impl Views<'_, '_> {
    /// The type that a variable needs to be one `resource`, and that of any second variable.
    fn bound_type(&mut self, resource: TypeId) -> (TypeId, Option<TypeId>) {
        match self.tree.cx.types[resource] {
            Type::Handle { block, .. } => (self.tree.cx.types.intern(Type::Struct(block)), None),
            Type::Struct(pair) => {
                let [first, second] = [0, 1].map(|at| self.bound_type(self.tree.cx.types[pair].members[at].ty).0);
                (first, Some(second))
            }
            _ => (resource, None),
        }
    }

    pub(super) fn resource_qualifiers(&mut self, resource: Ty) -> Qualifiers {
        let (bound, _) = self.bound_type(self.tree.shared(resource));
        let block =
            self.tree.cx.types.innermost_struct(bound).and_then(|block| self.tree.cx.types[block].block.clone());
        let mut qualifiers = block.unwrap_or_else(|| Qualifiers::new(Storage::Uniform));
        if let Some(object) = self.tree.object(resource).filter(|object| matches!(object.kind, ObjectKind::Texture(_)))
        {
            qualifiers.precision = self.tree.precision(object.element);
        }
        // Direct3D's barriers order the accesses to every writable resource, coherent or not.
        qualifiers.flags |= match self.tree.object(resource).map(|object| object.kind.usage()) {
            Some(Usage::RasterizerOrdered) => Flags::COHERENT,
            Some(Usage::ReadWrite) => Flags::NONPRIVATE,
            _ => Flags::empty(),
        };
        qualifiers
    }

    /// The one dimension that Vulkan allows an array of resources, or `None` for a single resource.
    fn flat_length(&mut self, ty: Ty, span: Span) -> Checked<Option<ArrayLength>> {
        let TyKind::Array { element, length } = self.tree.kind(ty) else { return Ok(None) };
        let inner = match self.flat_length(element, span)? {
            None => return Ok(Some(length)),
            Some(inner) => self.tree.cx.types.length(inner),
        };
        match (length, inner) {
            (ArrayLength::Runtime, Some(_)) => Ok(Some(length)),
            _ => match self.tree.cx.types.length(length).zip(inner).and_then(|(outer, inner)| outer.checked_mul(inner))
            {
                Some(total) => Ok(Some(ArrayLength::fixed(total))),
                None => self.tree.fail(
                    span,
                    Code::UnsizedArray,
                    "only the first dimension of an array of resources may be unbounded",
                ),
            },
        }
    }

    /// Adds the variables for a resource or an array of them, and gives the value that names it.
    pub(super) fn add_resource(
        &mut self,
        ident: Ident,
        ty: Ty,
        qualifiers: Qualifiers,
        extras: Extras,
    ) -> Checked<Value> {
        let (resource, length) = (self.tree.innermost(ty), self.flat_length(ty, ident.span)?);
        let (mut bound, second) = self.bound_type(self.tree.shared(resource));
        let half = match self.tree.cx.types[bound] {
            Type::Image(image)
                if extras.is_combined && image.kind == ImageKind::Texture && image.dim != Dim::Buffer =>
            {
                bound = self.tree.cx.types.intern(Type::Image(Image { kind: ImageKind::Combined, ..image }));
                Some(0)
            }
            Type::Sampler { .. } if extras.is_combined => Some(1),
            _ => None,
        };
        let mut arrayed = |ty| length.map_or(ty, |length| self.tree.cx.types.array(ty, length));
        let (bound, second) = (arrayed(bound), second.map(arrayed));
        let variable = self.tree.add_global(ident, bound, qualifiers.clone());
        if let Some(half) = half {
            self.tree.views.combined[half].insert(variable);
        }
        if let Some(second) = second {
            let second = if self.is_byte_addressed(resource) {
                let mut view = qualifiers;
                view.flags |= Flags::SHARES_DESCRIPTOR;
                self.tree.add_global(ident, second, view)
            } else {
                self.add_counter(variable, second, extras.counter_binding)
            };
            self.tree.views.counters.insert(variable, (second, resource));
        }
        let place = self.tree.cx.variable_expr(variable, ident.span);
        let expr = match length {
            _ if bound == self.tree.shared(ty) => place,
            None => self.resource_at(variable, None, self.tree.shared(ty), ident.span),
            Some(_) => {
                self.tree.views.pending = true;
                self.tree.cx.expr(ExprKind::AddressOf(place), self.tree.shared(ty), ident.span)
            }
        };
        let access = if expr == place { Access::ReadOnly } else { Access::Computed };
        Ok(Value { expr, ty, access })
    }

    fn is_byte_addressed(&self, buffer: Ty) -> bool {
        self.tree.object(buffer).is_some_and(|object| matches!(object.kind, ObjectKind::ByteAddressBuffer(_)))
    }

    fn add_counter(&mut self, buffer: VariableId, ty: TypeId, binding: Option<u32>) -> VariableId {
        let owner = self.tree.cx.variables[buffer].clone();
        let mut qualifiers = self.tree.block_qualifiers(Storage::Buffer, false);
        // glslang leaves a counter in the default set, wherever its buffer is.
        let inherited = if self.tree.is_dxc() { owner.qualifiers.layout() } else { &Layout::default() };
        let layout = qualifiers.layout_mut();
        (layout.set, layout.binding) = (inherited.set, binding);
        layout.register =
            Some(Register { kind: 'u', index: None, space: inherited.register.and_then(|own| own.space) });
        let name = self.tree.text(owner.name);
        let name = if self.tree.is_dxc() { format!("counter.{name}") } else { format!("{name}@count") };
        let ident = self.tree.made_up(&name, owner.span);
        self.tree.add_global(ident, ty, qualifiers)
    }

    /// The `resource` that `variable` is, or holds at `index`.
    fn resource_at(&mut self, variable: VariableId, index: Option<ExprId>, resource: TypeId, span: Span) -> ExprId {
        let place = |this: &mut Self, variable, index: Option<ExprId>| {
            let whole = this.tree.cx.variable_expr(variable, span);
            index.map_or(whole, |index| sema::index(this.tree.cx, whole, index, span))
        };
        match (self.tree.cx.types[resource], self.tree.views.counters.get(&variable)) {
            (Type::Struct(pair), Some(&(counter, _))) => {
                let index = index.map(|index| self.tree.cx.once(index));
                let handles = [(variable, 0), (counter, 1)].map(|(variable, member)| {
                    let place = place(self, variable, index);
                    self.tree.cx.expr(ExprKind::AddressOf(place), self.tree.cx.types[pair].members[member].ty, span)
                });
                self.bundle(&handles, &handles, resource, span)
            }
            (Type::Handle { .. }, _) => {
                let place = place(self, variable, index);
                self.tree.cx.expr(ExprKind::AddressOf(place), resource, span)
            }
            _ if self.tree.views.combined[0].contains(&variable) => {
                let combined = vec![Operand::Value(place(self, variable, index))];
                self.tree.cx.instruction(Opcode::Core(spirv::Op::Image as u32), combined, resource, span)
            }
            _ => place(self, variable, index),
        }
    }

    fn bundle(&mut self, operands: &[ExprId], parts: &[ExprId], ty: TypeId, span: Span) -> ExprId {
        self.tree.views.pending = true;
        let [listed, parts] = [operands, parts].map(|list| self.tree.cx.expr_lists.add(list.iter().copied()));
        self.tree.views.bundles.insert(operands[0], parts);
        self.tree.cx.expr(ExprKind::Construct(listed), ty, span)
    }

    /// The parts of a global are left out of its node until they are needed, so that naming it costs nothing.
    pub(super) fn global_bundle(&mut self, parts: &[ExprId], ty: TypeId, span: Span) -> ExprId {
        let key = self.tree.cx.uint(0, span);
        self.bundle(&[key], parts, ty, span)
    }

    /// The structure `record` that `block` has the members of.
    pub(super) fn contents(&mut self, block: ExprId, record: Ty) -> Value {
        let declared = self.tree.shared(record);
        Value::computed(self.tree.object_types().as_declared(block, declared), record)
    }

    /// Push constants and shader records stand for their contents, but can be passed on as a `ConstantBuffer<T>`.
    pub(super) fn special_block_as_buffer(&mut self, contents: Value, buffer: Ty) -> Option<Value> {
        let (place, span) = (self.contents_block(contents.expr)?, self.tree.span_of(contents));
        let Expr { kind: ExprKind::Variable(variable), ty, .. } = self.tree.cx.exprs[place] else { return None };
        let storage = self.tree.cx.variables[variable].qualifiers.storage;
        let (Type::Struct(block), Storage::PushConstant | Storage::ShaderRecord) = (self.tree.cx.types[ty], storage)
        else {
            return None;
        };
        let handle = self.tree.cx.types.intern(Type::Handle { block, storage });
        let handle = self.tree.cx.expr(ExprKind::AddressOf(place), handle, span);
        // The passes give the copy its original's type.
        Some(self.tree.code(span).instruction(spirv::Op::CopyObject, vec![Operand::Value(handle)], buffer))
    }

    /// The handle to a buffer's own block (`part` 0) or to its second block (1).
    pub(super) fn handle_of(&mut self, buffer: Value, part: u32) -> ExprId {
        let span = self.tree.span_of(buffer);
        let is_pair = matches!(self.tree.cx.type_of(buffer.expr), Type::Struct(_));
        let handle = if is_pair { sema::member(self.tree.cx, buffer.expr, part, span) } else { buffer.expr };
        self.resolve(handle);
        handle
    }

    pub(super) fn block_of(&mut self, buffer: Value, part: u32) -> ExprId {
        let handle = self.handle_of(buffer, part);
        let block = self.dereference(handle, self.tree.span_of(buffer));
        if part == 1 {
            match sema::place_root(self.tree.cx, block) {
                Some(Root::Variable(counter)) => self.tree.views.used_counters.insert(counter),
                _ => self.tree.views.aliased_counters.insert(buffer.ty),
            };
        }
        block
    }

    /// A buffer in a form that may be used several times, and that still shows which global it is.
    pub(super) fn buffer_once(&mut self, buffer: Value) -> Value {
        self.resolve(buffer.expr);
        if self.bundled(buffer.expr, 0).is_some() { buffer } else { self.tree.once(buffer) }
    }

    pub(super) fn dereference(&mut self, handle: ExprId, span: Span) -> ExprId {
        match (self.tree.cx.exprs[handle].kind, self.tree.cx.type_of(handle)) {
            (ExprKind::AddressOf(place), _) => place,
            (_, Type::Handle { block, .. } | Type::Reference(block)) => {
                let ty = self.tree.cx.types.intern(Type::Struct(block));
                self.tree.cx.expr(ExprKind::Deref(handle), ty, span)
            }
            _ => handle,
        }
    }

    /// The resource of type `ty` at `index` in a descriptor heap.
    pub(super) fn heap_resource(&mut self, index: Value, ty: Ty, samplers: bool) -> Value {
        let span = self.tree.span_of(index);
        let heap = self.tree.views.heaps.get(&ty).copied().or_else(|| {
            let ident =
                self.tree.made_up(if samplers { "SamplerDescriptorHeap" } else { "ResourceDescriptorHeap" }, span);
            let (array, qualifiers) = (self.tree.array(ty, ArrayLength::Runtime), self.resource_qualifiers(ty));
            let first = self.tree.unit.globals.len();
            let heap = self.add_resource(ident, array, qualifiers, Extras::default()).ok()?;
            let second = if self.is_byte_addressed(ty) { 0 } else { 2 };
            for (variable, kind) in self.tree.unit.globals.drain(first..).zip([usize::from(samplers), second]) {
                self.tree.views.heap_variables[kind].push(variable);
                let layout = self.tree.cx.variables[variable].qualifiers.layout_mut();
                (layout.set, layout.binding) = self.tree.settings.bindings.heaps[kind].unzip();
            }
            Some(heap)
        });
        let Some(heap) = heap else { return index };
        self.tree.views.heaps.insert(ty, heap);
        Value::computed(sema::index(self.tree.cx, heap.expr, index.expr, span), ty)
    }

    fn bundle_parts(&self, bundle: ExprId) -> Option<&[ExprId]> {
        let ExprKind::Construct(operands) = self.tree.cx.exprs[bundle].kind else { return None };
        Some(&self.tree.cx.expr_lists[*self.tree.views.bundles.get(self.tree.cx.expr_lists[operands].first()?)?])
    }

    fn bundled(&self, bundle: ExprId, at: usize) -> Option<ExprId> {
        self.bundle_parts(bundle)?.get(at).copied()
    }

    fn contents_block(&self, expr: ExprId) -> Option<ExprId> {
        match (self.tree.cx.exprs[expr].kind, self.tree.cx.type_of(expr)) {
            (ExprKind::Convert(block), Type::Struct(_) | Type::Array { .. }) => Some(block),
            _ => None,
        }
    }

    /// A view's variable, the index that its subscripts so far give, and its own element and length.
    fn view(&self, expr: ExprId) -> Option<(VariableId, Option<ExprId>, TypeId, Option<u32>)> {
        let (ExprKind::AddressOf(place), Type::Array { element, length }) =
            (self.tree.cx.exprs[expr].kind, self.tree.cx.type_of(expr))
        else {
            return None;
        };
        let Root::Variable(variable) = sema::place_root(self.tree.cx, place)? else { return None };
        let outer = if let ExprKind::Index { index, .. } = self.tree.cx.exprs[place].kind { Some(index) } else { None };
        Some((variable, outer, element, self.tree.cx.types.length(length)))
    }

    fn view_element(&mut self, view: ExprId, mut index: ExprId, span: Span) -> Option<ExprId> {
        let (variable, outer, element, length) = self.view(view)?;
        if let Some((outer, length)) = outer.zip(length) {
            let [outer, inner] = [outer, index].map(|index| sema::convert(self.tree.cx, index, Scalar::U32, span));
            let length = self.tree.cx.uint(length, span);
            let first = sema::binary(self.tree.cx, BinaryOp::Multiply, outer, length, span);
            index = sema::binary(self.tree.cx, BinaryOp::Add, first, inner, span);
        }
        if !matches!(self.tree.cx.types[element], Type::Array { .. }) {
            return Some(self.resource_at(variable, Some(index), element, span));
        }
        let whole = self.tree.cx.variable_expr(variable, span);
        let place = sema::index(self.tree.cx, whole, index, span);
        Some(self.tree.cx.expr(ExprKind::AddressOf(place), element, span))
    }

    /// Rewrites an element or member of a view, contents or bundle as what it names.
    fn resolve(&mut self, expr: ExprId) {
        let Expr { span, ty, .. } = self.tree.cx.exprs[expr];
        let resolved = match self.tree.cx.exprs[expr].kind {
            ExprKind::Member { base, index } => {
                self.resolve(base);
                let member = self.contents_block(base).map(|block| sema::member(self.tree.cx, block, index, span));
                member
                    .map(|member| self.tree.object_types().as_declared(member, ty))
                    .or_else(|| self.bundled(base, index as usize))
            }
            ExprKind::Index { base, index } => {
                self.resolve(base);
                let at = self.tree.cx.constant_integer(index).and_then(|at| usize::try_from(at).ok());
                let element = self.contents_block(base).map(|array| sema::index(self.tree.cx, array, index, span));
                let element = element.map(|element| self.tree.object_types().as_declared(element, ty));
                element.or_else(|| self.bundled(base, at?)).or_else(|| self.view_element(base, index, span))
            }
            _ => None,
        };
        if let Some(resolved) = resolved {
            self.tree.cx.exprs[expr] = Expr { span, ..self.tree.cx.exprs[resolved] };
        }
    }

    /// Spells out a view, contents or bundle that is used as a whole.
    fn expand(&mut self, expr: ExprId) {
        let span = self.tree.cx.exprs[expr].span;
        let parts: Vec<_> = if let Some(block) = self.contents_block(expr) {
            let block = self.tree.cx.once_place(block);
            let types: Vec<_> = match self.tree.cx.type_of(expr) {
                Type::Struct(id) => self.tree.cx.types[id].members.iter().map(|member| member.ty).collect(),
                Type::Array { element, length } => {
                    vec![element; self.tree.cx.types.length(length).unwrap_or(0) as usize]
                }
                _ => return,
            };
            let part = |(at, ty)| {
                let index = self.tree.cx.uint(at, span);
                let stored = match self.tree.cx.type_of(block) {
                    Type::Struct(_) => sema::member(self.tree.cx, block, at, span),
                    _ => sema::index(self.tree.cx, block, index, span),
                };
                let part = self.tree.object_types().as_declared(stored, ty);
                self.expand(part);
                part
            };
            (0..).zip(types).map(part).collect()
        } else if let Some((.., length)) = self.view(expr) {
            let Some(length) = length.filter(|&length| length <= WHOLE_ARRAY) else {
                self.tree
                    .error(span, Code::WholeResourceArray, "this array of resources is too long to be copied")
                    .help("index it here, and pass on the one element");
                return;
            };
            let mut element = |at| {
                let index = self.tree.cx.uint(at, span);
                self.view_element(expr, index, span).inspect(|&element| self.expand(element))
            };
            (0..length).filter_map(&mut element).collect()
        } else if let Some(parts) = self.bundle_parts(expr).map(<[_]>::to_vec) {
            parts.iter().for_each(|&part| self.expand(part));
            parts
        } else {
            return;
        };
        self.tree.cx.exprs[expr].kind = ExprKind::Construct(self.tree.cx.expr_lists.add(parts));
    }

    pub(super) fn finish_views(&mut self) {
        if self.tree.views.pending {
            let is_whole = |cx: &hir::Context, ty| matches!(cx.types[ty], Type::Struct(_) | Type::Array { .. });
            // A base that is older than its part has already been resolved.
            for expr in self.tree.made_exprs() {
                if let ExprKind::Member { base, .. } | ExprKind::Index { base, .. } = self.tree.cx.exprs[expr].kind
                    && (base > expr || may_stand_for_whole(&self.tree.cx.exprs[base]))
                {
                    self.resolve(expr);
                }
            }
            let wholes =
                self.tree.unit_exprs_where(|expr| may_stand_for_whole(expr) && is_whole(self.tree.cx, expr.ty));
            wholes.into_iter().for_each(|expr| self.expand(expr));
        }
        let [resources, samplers, counters] = std::mem::take(&mut self.tree.views.heap_variables);
        self.pair_combined_samplers();
        let dropped = self.finish_counters();
        self.tree
            .unit
            .globals
            .extend([resources, samplers, counters].into_iter().flatten().filter(|heap| !dropped.contains(heap)));
    }

    /// A sampler with the binding of a combined texture is that texture's own.
    fn pair_combined_samplers(&mut self) {
        let [textures, samplers] = &self.tree.views.combined;
        let binding = |variable: &hir::Variable| {
            let layout = variable.qualifiers.layout();
            let set = layout.set.or(layout.register?.space).unwrap_or(0);
            Some((set, layout.binding.or(layout.register?.index)?))
        };
        let taken: HashSet<_> =
            textures.iter().filter_map(|&texture| binding(&self.tree.cx.variables[texture])).collect();
        for &sampler in samplers {
            let is_paired = binding(&self.tree.cx.variables[sampler]).is_some_and(|binding| taken.contains(&binding));
            self.tree.cx.variables[sampler].qualifiers.flags.set(Flags::SHARES_DESCRIPTOR, is_paired);
        }
    }

    /// Takes out the counters that no method can reach, since each would claim a binding, and gives them.
    fn finish_counters(&mut self) -> HashSet<VariableId> {
        let views = std::mem::take(&mut self.tree.views);
        let (mut dropped, mut late) = (HashSet::default(), IndexSet::default());
        for (&buffer, &(counter, ty)) in &views.counters {
            let on_demand =
                self.tree.object(ty).is_some_and(|object| matches!(object.kind, ObjectKind::StructuredBuffer(_)));
            let is_view = self.is_byte_addressed(ty);
            if (on_demand || is_view || !self.tree.is_dxc())
                && !views.used_counters.contains(&counter)
                && !views.aliased_counters.contains(&ty)
            {
                dropped.insert(counter);
                continue;
            }
            if on_demand && self.tree.is_dxc() {
                late.insert(counter);
            }
            if is_view {
                for variable in [buffer, counter] {
                    let operands = DecorationOperands::Literals(Vec::new());
                    let decoration = Decoration { number: spirv::Decoration::Aliased as u32, operands };
                    self.tree.cx.variables[variable].qualifiers.layout_mut().decorations.push(decoration);
                }
            } else if self.tree.settings.hlsl.reflect_decorations {
                let operands = DecorationOperands::Ids(vec![self.tree.cx.variable_expr(counter, Span::NONE)]);
                let decoration = Decoration { number: spirv::Decoration::CounterBuffer as u32, operands };
                self.tree.cx.variables[buffer].qualifiers.layout_mut().decorations.push(decoration);
            }
        }
        // DXC numbers the counters of `RWStructuredBuffer`s after all declarations, in the order of their use.
        self.tree.unit.globals.retain(|global| !dropped.contains(global));
        self.tree
            .unit
            .globals
            .sort_by_cached_key(|global| late.contains(global).then(|| views.used_counters.get_index_of(global)));
        if !dropped.is_empty() {
            let tree = &mut *self.tree;
            tree.made_exprs().for_each(|expr| {
                let Expr { kind: ExprKind::AddressOf(place), ty, span, .. } = tree.cx.exprs[expr] else {
                    return;
                };
                if matches!(sema::place_root(tree.cx, place), Some(Root::Variable(root)) if dropped.contains(&root)) {
                    let undefined = tree.cx.temporary(Name::EMPTY, ty, span);
                    tree.cx.exprs[expr].kind = ExprKind::Variable(undefined);
                }
            });
        }
        dropped
    }
}
