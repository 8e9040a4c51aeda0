//! Qualifiers that stand alone: defaults for later declarations, modes of the stage, and `invariant x;`.

use super::super::{Checker, ast};
use super::Symbol;
use super::layout_items::{Marks, StageItem};
use super::qualifiers::Written;
use crate::base::List;
use crate::consts::Value;
use crate::diag::Code;
use crate::hir::{ExecutionMode, ModeFlags, Primitive, Variable, VariableId};
use crate::sema;
use crate::source::Span;
use crate::target::Extension::*;
use crate::target::{Resource, Stage};
use crate::types::{Flags, Layout, MatrixOrder, Packing, Precision, Qualifiers, Storage, TypeId};

#[derive(Default)]
pub struct Defaults {
    /// For uniform, buffer and shared blocks.
    blocks: [(Option<Packing>, MatrixOrder); 3],
    pub stream: u32,
    pub xfb_buffer: u32,
    pub invariant_all: bool,
    pub passes_through: bool,
    interlock: Option<spirv::ExecutionMode>,
    tile_rates: [Option<u32>; 3],
    /// The layouts that ask for derivatives in a workgroup.
    derivative_group: Span,
    /// Whether `gl_WorkGroupSize` has been given the sizes so far.
    workgroup_size_is_current: bool,
}

fn block_kind(storage: Storage) -> Option<usize> {
    [Storage::Uniform, Storage::Buffer, Storage::Shared].iter().position(|&kind| kind == storage)
}

/// Sets `slot`, and says whether it held nothing else.
fn set_once<T: PartialEq + Copy>(slot: &mut Option<T>, value: T) -> bool {
    *slot.get_or_insert(value) == value
}

impl Checker<'_> {
    /// The packing and matrix order of a block that names none.
    pub(super) fn block_defaults(&self, storage: Storage) -> Option<(Packing, MatrixOrder)> {
        let (packing, order) = self.declarations.defaults.blocks[block_kind(storage)?];
        let initial = match storage {
            Storage::Uniform | Storage::Buffer if !self.is_spirv() => Packing::Shared,
            Storage::Uniform => Packing::Std140,
            _ => Packing::Std430,
        };
        Some((packing.unwrap_or(initial), order))
    }

    /// Gives an output the current stream and feedback buffer, unless it names its own.
    pub(super) fn inherit_output_defaults(&self, qualifiers: &mut Qualifiers) {
        let defaults = &self.declarations.defaults;
        if qualifiers.storage != Storage::Output {
            return;
        }
        if self.stage == Stage::Geometry {
            qualifiers.layout_mut().stream.get_or_insert(defaults.stream);
        }
        if qualifiers.layout().xfb_offset.or(qualifiers.layout().xfb_stride).is_some() {
            qualifiers.layout_mut().xfb_buffer.get_or_insert(defaults.xfb_buffer);
        }
    }

    pub(super) fn qualifier_statement(&mut self, list: List<ast::Qualifier>, names: &[ast::Ident]) {
        let mut written = self.written(list, false);
        if names.is_empty() {
            let only_intrinsics =
                self.tree[list].iter().all(|qualifier| matches!(qualifier.kind, ast::QualifierKind::Spirv(..)));
            self.resolve_storage(&mut written);
            if !only_intrinsics {
                self.default_qualifiers(&written);
            }
            return;
        }
        self.forbid_stage_items(&written);
        for &name in names {
            match self.lookup(name.name) {
                None if written.qualifiers.layout().buffer_reference => {
                    self.resolve_storage(&mut written);
                    self.declare_reference(name, &written.qualifiers);
                }
                // `uniform Light;` declares nothing.
                Some(Symbol::Type(_) | Symbol::Error) if !written.has(Flags::INVARIANT | Flags::PRECISE) => {}
                Some(Symbol::Error) => {}
                Some(symbol @ (Symbol::Variable(_) | Symbol::Member { .. })) => self.requalify(name, symbol, &written),
                _ => {
                    self.error(
                        name.span,
                        Code::UndeclaredName,
                        format!("there is no variable `{}` to qualify", self.text(name.name)),
                    );
                }
            }
        }
    }

    /// `invariant x;`, `precise x;`, or `layout(constant_id = 1) gl_MaxLights;`.
    fn requalify(&mut self, name: ast::Ident, symbol: Symbol, written: &Written) {
        let (Symbol::Variable(variable) | Symbol::Member { variable, .. }) = symbol else { return };
        let (flags, layout) = (written.qualifiers.flags, written.qualifiers.layout());
        let is_builtin = self.is_builtin_name(name.name);
        if !(Flags::INVARIANT | Flags::PRECISE).contains(flags)
            || written.storage.is_some()
            || written.qualifiers.precision != Precision::None
            || *layout != (Layout { constant_id: layout.constant_id, ..Layout::NONE })
            || flags.is_empty() && layout.constant_id.is_none()
        {
            self.error(
                name.span,
                Code::BadRedeclaration,
                "only `invariant` and `precise` can be added to an existing variable",
            )
            .help("to declare a new variable, give it a type");
            return;
        }
        self.forbid_after_use(name, "qualified");
        let storage = self.cx.variables[variable].qualifiers.storage;
        if flags.contains(Flags::INVARIANT) {
            self.check_invariant(storage, name.span);
        }
        if let Some(id) = layout.constant_id {
            let ty = self.cx.variables[variable].ty;
            if self.check_specialization(storage, ty, name.span) {
                self.cx.variables[variable].qualifiers.layout_mut().constant_id = Some(id);
                self.globals.extend(is_builtin.then_some(variable));
                self.enable_opacity_micromaps(variable);
            }
        }
        if let Some((_, qualifiers)) = self.parts_mut(symbol) {
            qualifiers.flags |= flags;
        }
        if is_builtin && self.is_builtin_variable(name.name, variable) {
            self.list_builtin(variable, name.span);
        }
    }

    pub(super) fn make_all_outputs_invariant(&mut self) {
        if std::mem::replace(&mut self.declarations.defaults.invariant_all, true) {
            return;
        }
        for index in 0..self.globals.len() {
            self.apply_invariant_all(self.globals[index]);
        }
    }

    pub(super) fn apply_invariant_all(&mut self, variable: VariableId) {
        let Variable { ty, qualifiers, .. } = &mut self.cx.variables[variable];
        if !self.declarations.defaults.invariant_all || qualifiers.storage != Storage::Output {
            return;
        }
        match self.cx.types.innermost_struct(*ty).filter(|&id| self.cx.types[id].block.is_some()) {
            Some(id) => {
                self.cx.types[id].members.iter_mut().for_each(|member| member.qualifiers.flags |= Flags::INVARIANT)
            }
            None => qualifiers.flags |= Flags::INVARIANT,
        }
    }

    /// For a declaration with a type, where a layout of the whole stage has no place.
    pub(super) fn forbid_stage_items(&mut self, written: &Written) {
        for &(item, word) in &written.stage_items {
            let name = self.text(word.name);
            let help = match item {
                StageItem::Depth(_) => format!("write `layout({name}) out float gl_FragDepth;`"),
                StageItem::Stencil(_) => format!("write `layout({name}) out int gl_FragStencilRefARB;`"),
                _ if item.is_coordinate_convention() => format!("write `layout({name}) in vec4 gl_FragCoord;`"),
                _ => "give it a declaration of its own, without a type, such as `layout(...) in;`".into(),
            };
            self.error(word.span, Code::MisplacedLayout, format!("`layout({name})` cannot be on this declaration"))
                .help(help);
        }
    }

    fn default_qualifiers(&mut self, written: &Written) {
        let (span, qualifiers) = (written.span, &written.qualifiers);
        let (storage, layout) = (qualifiers.storage, qualifiers.layout());
        for &(item, word) in &written.stage_items {
            self.stage_item(item, word, storage);
        }
        if written.stage_items.iter().any(|(item, _)| *item == StageItem::PrimitiveCulling) {
            return;
        }
        if written.has(Flags::AUXILIARY | Flags::INTERPOLATION | Flags::MEMORY)
            || qualifiers.precision != Precision::None && self.obeys_precision()
        {
            self.error(span, Code::MisplacedQualifier, "only a layout can be made a default");
        }
        self.check_layout_storage(written, span);
        if storage == Storage::Uniform && layout.packing == Some(Packing::Std430) && self.is_vulkan() {
            self.require_extension(span, "`std430` for uniform blocks", &[GL_EXT_scalar_block_layout]);
        }
        if let Some(kind) = block_kind(storage) {
            let (packing, order) = &mut self.declarations.defaults.blocks[kind];
            (*packing, *order) = (layout.packing.or(*packing), layout.matrix_order.unwrap_or(*order));
        } else if storage == Storage::Output {
            let defaults = &mut self.declarations.defaults;
            defaults.stream = layout.stream.unwrap_or(defaults.stream);
            defaults.xfb_buffer = layout.xfb_buffer.unwrap_or(defaults.xfb_buffer);
            if let Some(stride) = layout.xfb_stride {
                self.set_feedback_stride(self.declarations.defaults.xfb_buffer, stride, span);
            }
        } else if storage != Storage::Input {
            self.error(
                span,
                Code::MisplacedQualifier,
                "qualifiers without a type need `in`, `out`, `uniform`, `buffer` or `shared`",
            );
            return;
        }
        let numbers = [
            layout.offset,
            layout.align,
            layout.binding,
            layout.location,
            layout.component,
            layout.index,
            layout.xfb_offset,
            layout.constant_id,
        ];
        if numbers.iter().any(Option::is_some)
            || layout.buffer_reference
            || written.marks.intersects(Marks::PUSH_CONSTANT | Marks::SHADER_RECORD)
        {
            self.error(span, Code::MisplacedLayout, "this layout cannot be a default")
                .help("put it on a variable or block");
        }
    }

    fn stage_item(&mut self, item: StageItem, word: ast::Ident, storage: Storage) {
        let wanted = match item {
            StageItem::Primitive(Primitive::LineStrip | Primitive::TriangleStrip) => Storage::Output,
            StageItem::Primitive(Primitive::Points) if storage == Storage::Output => Storage::Output,
            StageItem::Primitive(_) if self.stage == Stage::Mesh => Storage::Output,
            StageItem::Vertices(_) | StageItem::Primitives(_) | StageItem::Blend(_) => Storage::Output,
            StageItem::PrimitiveCulling => Storage::Private,
            StageItem::Depth(_) | StageItem::Stencil(_) | StageItem::Views(_) => storage,
            _ => Storage::Input,
        };
        if storage != wanted {
            let word_of_storage = match wanted {
                Storage::Input => " in",
                Storage::Output => " out",
                _ => "",
            };
            let message = format!("expected `layout({}){word_of_storage};`", self.text(word.name));
            self.error(word.span, Code::MisplacedLayout, message);
        } else if !self.set_mode(item, storage, word.span) {
            let message = format!("`layout({})` contradicts an earlier layout", self.text(word.name));
            self.error(word.span, Code::ConflictingLayout, message);
        }
    }

    /// Says whether the item agrees with what is already set.
    pub(super) fn set_mode(&mut self, item: StageItem, storage: Storage, span: Span) -> bool {
        let modes = &mut self.modes;
        if matches!(item, StageItem::LocalSize(..) | StageItem::LocalSizeId(..)) && modes.local_size_span.is_none() {
            modes.local_size_span = span;
        }
        match item {
            StageItem::Primitive(_) | StageItem::Vertices(_) | StageItem::Primitives(_) => {
                return self.set_shape(item, storage, span);
            }
            StageItem::Spacing(spacing) => return set_once(&mut modes.spacing, spacing),
            StageItem::Winding(winding) => return set_once(&mut modes.winding, winding),
            StageItem::Invocations(count) => return set_once(&mut modes.invocations, count),
            StageItem::Depth(depth) => return set_once(&mut modes.depth, depth),
            StageItem::Views(count) => return set_once(&mut modes.views, count),
            StageItem::LocalSize(axis, size) => {
                self.declarations.defaults.workgroup_size_is_current = false;
                self.check_workgroup_limit(axis, size, span);
                return set_once(&mut self.modes.local_size[axis], size);
            }
            StageItem::LocalSizeId(axis, id) => {
                self.declarations.defaults.workgroup_size_is_current = false;
                return set_once(&mut modes.local_size_ids[axis], id);
            }
            StageItem::Interlock(mode) => {
                let agrees = set_once(&mut self.declarations.defaults.interlock, mode);
                self.add_mode(mode);
                return agrees;
            }
            StageItem::Flag(flags) => {
                modes.flags |= flags;
                if flags.intersects(ModeFlags::DERIVATIVE_GROUP_QUADS | ModeFlags::DERIVATIVE_GROUP_LINEAR) {
                    self.declarations.defaults.derivative_group = span;
                    return !modes
                        .flags
                        .contains(ModeFlags::DERIVATIVE_GROUP_QUADS | ModeFlags::DERIVATIVE_GROUP_LINEAR);
                }
            }
            StageItem::Blend(equations) => modes.blend_equations |= equations,
            StageItem::Mode(mode) | StageItem::Stencil(mode) => drop(self.add_mode(mode)),
            StageItem::TileRate(axis, rate) => {
                let literals = &mut self.add_mode(spirv::ExecutionMode::TileShadingRateQCOM).literals;
                literals.resize(3, 1);
                literals[axis] = rate;
                return set_once(&mut self.declarations.defaults.tile_rates[axis], rate);
            }
            StageItem::PrimitiveCulling => {
                self.requirements.capabilities.push(spirv::Capability::RayTraversalPrimitiveCullingKHR as u32);
            }
        }
        true
    }

    /// Sets one of the layouts that give arrays of inputs or outputs their lengths.
    fn set_shape(&mut self, item: StageItem, storage: Storage, span: Span) -> bool {
        let modes = &mut self.modes;
        let before = (modes.input_primitive, modes.output_primitive, modes.vertices, modes.primitives);
        let agrees = match item {
            StageItem::Primitive(primitive) if storage == Storage::Input => {
                set_once(&mut modes.input_primitive, primitive)
            }
            StageItem::Primitive(primitive) => set_once(&mut modes.output_primitive, primitive),
            StageItem::Vertices(count) => set_once(&mut modes.vertices, count),
            StageItem::Primitives(count) => set_once(&mut modes.primitives, count),
            _ => true,
        };
        let is_new = before != (modes.input_primitive, modes.output_primitive, modes.vertices, modes.primitives);
        if is_new && (storage == Storage::Input) == (self.stage == Stage::Geometry) {
            self.fit_per_vertex_arrays(span);
        }
        agrees
    }

    /// The entry for an execution mode, which is added if it is new.
    pub(super) fn add_mode(&mut self, mode: spirv::ExecutionMode) -> &mut ExecutionMode {
        let (other, mode) = (&mut self.modes.other, mode as u32);
        match other.iter().position(|known| known.mode == mode) {
            Some(index) => &mut other[index],
            None => other.push_mut(ExecutionMode { mode, literals: Vec::new(), ids: Vec::new() }),
        }
    }

    fn check_workgroup_limit(&mut self, axis: usize, size: u32, span: Span) {
        use Resource::*;
        let (resources, constant) = match (self.stage, self.has(GL_NV_mesh_shader)) {
            (Stage::Mesh, true) => (
                [MaxMeshWorkGroupSizeX_NV, MaxMeshWorkGroupSizeY_NV, MaxMeshWorkGroupSizeZ_NV],
                "gl_MaxMeshWorkGroupSizeNV",
            ),
            (Stage::Mesh, false) => {
                ([MaxMeshWorkGroupSizeX_EXT, MaxMeshWorkGroupSizeY_EXT, MaxMeshWorkGroupSizeZ_EXT], "the limit")
            }
            (Stage::Task, true) => (
                [MaxTaskWorkGroupSizeX_NV, MaxTaskWorkGroupSizeY_NV, MaxTaskWorkGroupSizeZ_NV],
                "gl_MaxTaskWorkGroupSizeNV",
            ),
            (Stage::Task, false) => {
                ([MaxTaskWorkGroupSizeX_EXT, MaxTaskWorkGroupSizeY_EXT, MaxTaskWorkGroupSizeZ_EXT], "the limit")
            }
            _ => (
                [MaxComputeWorkGroupSizeX, MaxComputeWorkGroupSizeY, MaxComputeWorkGroupSizeZ],
                "gl_MaxComputeWorkGroupSize",
            ),
        };
        self.check_limit(span, "this workgroup size", size, resources[axis], constant);
    }

    /// Gives `gl_WorkGroupSize` the sizes so far. Each one with an id becomes a specialization constant.
    pub(super) fn use_workgroup_size(&mut self, variable: VariableId, span: Span) {
        if self.modes.local_size == [None; 3] && self.modes.local_size_ids == [None; 3] {
            self.error(
                span,
                Code::MissingLayout,
                "`gl_WorkGroupSize` has no value before the workgroup size is declared",
            )
            .help("put `layout(local_size_x = N) in;` above this line");
        }
        if std::mem::replace(&mut self.declarations.defaults.workgroup_size_is_current, true) {
            return;
        }
        let (span, ty) = (Span::NONE, self.cx.variables[variable].ty);
        let sizes = self.modes.local_size.map(|size| size.unwrap_or(1));
        let value = if self.modes.local_size_ids == [None; 3] {
            self.cx.constant_expr(sizes.map(|size| Value::Uint(size.into())), ty, span)
        } else {
            let components = [0, 1, 2].map(|axis| {
                let size = self.cx.uint(sizes[axis], span);
                let Some(id) = self.modes.local_size_ids[axis] else { return size };
                let mut qualifiers = Qualifiers::new(Storage::Const);
                qualifiers.layout_mut().constant_id = Some(id);
                let name = crate::base::Name::EMPTY;
                let constant = self.cx.variables.push(Variable {
                    name,
                    span,
                    ty: TypeId::U32,
                    qualifiers,
                    initializer: Some(size),
                });
                *self.modes.local_size_exprs[axis].get_or_insert(self.cx.variable_expr(constant, span))
            });
            sema::construct(self.cx, ty, &components, span)
        };
        self.cx.variables[variable].initializer = Some(value);
        self.modes.workgroup_size = Some(variable);
    }

    /// A geometry shader that passes its inputs through emits the primitive that it was given.
    pub(super) fn imply_passthrough_modes(&mut self) {
        let Some(input) = self.modes.input_primitive.filter(|_| self.declarations.defaults.passes_through) else {
            return;
        };
        let (output, vertices) = match input {
            Primitive::Points => (Primitive::Points, 1),
            Primitive::Lines | Primitive::LinesAdjacency => (Primitive::LineStrip, 2),
            _ => (Primitive::TriangleStrip, 3),
        };
        self.modes.output_primitive.get_or_insert(output);
        self.modes.vertices.get_or_insert(vertices);
    }

    pub(super) fn check_derivative_groups(&mut self) {
        let (flags, span) = (self.modes.flags, self.declarations.defaults.derivative_group);
        let (quads, linear) =
            (flags.contains(ModeFlags::DERIVATIVE_GROUP_QUADS), flags.contains(ModeFlags::DERIVATIVE_GROUP_LINEAR));
        let [x, y, z] = self.modes.local_size.map(|size| u64::from(size.unwrap_or(1)));
        let message = match () {
            _ if !quads && !linear && self.stage.has_workgroups() && self.has(GL_KHR_compute_shader_derivatives) => {
                "GL_KHR_compute_shader_derivatives needs `layout(derivative_group_quadsKHR) in;` or the linear form"
            }
            _ if self.modes.local_size_ids != [None; 3] => return,
            _ if quads && (x % 2 != 0 || y % 2 != 0) => {
                "derivatives in quads need an even `local_size_x` and `local_size_y`"
            }
            _ if linear && (x % 4) * (y % 4) * (z % 4) % 4 != 0 => {
                "linear derivatives need a multiple of 4 invocations in a workgroup"
            }
            _ => return,
        };
        let diagnostic = self.error(self.tree.end, Code::ConflictingLayout, message);
        if !span.is_none() {
            diagnostic.label(span, "asked for here");
        }
    }
}
