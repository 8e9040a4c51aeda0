//! What the shader says of its whole stage: primitives, the workgroup size, and other execution modes.

use crate::consts::Value;
use crate::diag::Code;
use crate::glsl::check::decl::stage_items::StageItem;
use crate::glsl::check::env::Env;
use crate::hir::{ExecutionMode, ModeFlags, Modes, Primitive, Variable, VariableId};
use crate::sema;
use crate::source::Span;
use crate::target::Extension::*;
use crate::target::{Resource, Stage};
use crate::types::{Flags, Qualifiers, Storage, TypeId};

#[derive(Default)]
pub struct StageModes {
    declared: Modes,
    passes_through: bool,
    interlock: Option<spirv::ExecutionMode>,
    tile_rates: [Option<u32>; 3],
    /// The layouts that ask for derivatives in a workgroup.
    derivative_group: Span,
    /// Whether `gl_WorkGroupSize` has been given the sizes so far.
    workgroup_size_is_current: bool,
}

/// Sets `slot`, and says whether it held nothing else.
fn set_once<T: PartialEq + Copy>(slot: &mut Option<T>, value: T) -> bool {
    *slot.get_or_insert(value) == value
}

impl StageModes {
    pub fn declared(&self) -> &Modes {
        &self.declared
    }

    pub fn finish(self) -> Modes {
        self.declared
    }

    /// The layouts that give arrays of inputs or outputs their lengths.
    pub fn shape(&self) -> ([Option<Primitive>; 2], [Option<u32>; 2]) {
        let modes = &self.declared;
        ([modes.input_primitive, modes.output_primitive], [modes.vertices, modes.primitives])
    }

    pub fn set_flags(&mut self, flags: ModeFlags) {
        self.declared.flags |= flags;
    }

    pub fn push(&mut self, mode: ExecutionMode) {
        self.declared.other.push(mode);
    }

    pub fn pass_through(&mut self) {
        self.passes_through = true;
    }

    pub fn per_vertex_length(&self, env: &Env, variable: VariableId) -> Option<(u32, &'static str)> {
        let (variable, modes) = (&env.cx.variables[variable], &self.declared);
        let name = env.text(variable.name);
        let length = match env.stage {
            Stage::Geometry => (vertex_count(modes.input_primitive?)?, "the input primitive"),
            Stage::Fragment => (3, "a triangle"),
            Stage::TessControl => (modes.vertices?, "`layout(vertices)`"),
            _ if name == "gl_PrimitiveIndicesNV" => {
                (modes.primitives?.saturating_mul(vertex_count(modes.output_primitive?)?), "`layout(max_primitives)`")
            }
            _ if variable.qualifiers.flags.contains(Flags::PER_PRIMITIVE) || name.starts_with("gl_Primitive") => {
                (modes.primitives?, "`layout(max_primitives)`")
            }
            _ => (modes.vertices?, "`layout(max_vertices)`"),
        };
        Some(length).filter(|&(length, _)| length > 0)
    }

    /// Says whether the item agrees with what is already set.
    pub fn set_mode(&mut self, env: &mut Env, item: StageItem, storage: Storage, span: Span) -> bool {
        let modes = &mut self.declared;
        if matches!(item, StageItem::LocalSize(..) | StageItem::LocalSizeId(..)) && modes.local_size_span.is_none() {
            modes.local_size_span = span;
        }
        match item {
            StageItem::Primitive(primitive) if storage == Storage::Input => {
                return set_once(&mut modes.input_primitive, primitive);
            }
            StageItem::Primitive(primitive) => return set_once(&mut modes.output_primitive, primitive),
            StageItem::Vertices(count) => return set_once(&mut modes.vertices, count),
            StageItem::Primitives(count) => return set_once(&mut modes.primitives, count),
            StageItem::Spacing(spacing) => return set_once(&mut modes.spacing, spacing),
            StageItem::Winding(winding) => return set_once(&mut modes.winding, winding),
            StageItem::Invocations(count) => return set_once(&mut modes.invocations, count),
            StageItem::Depth(depth) => return set_once(&mut modes.depth, depth),
            StageItem::Views(count) => return set_once(&mut modes.views, count),
            StageItem::LocalSize(axis, size) => {
                self.workgroup_size_is_current = false;
                check_workgroup_limit(env, axis, size, span);
                return set_once(&mut self.declared.local_size[axis], size);
            }
            StageItem::LocalSizeId(axis, id) => {
                self.workgroup_size_is_current = false;
                return set_once(&mut modes.local_size_ids[axis], id);
            }
            StageItem::Interlock(mode) => {
                let agrees = set_once(&mut self.interlock, mode);
                self.add_mode(mode);
                return agrees;
            }
            StageItem::Flag(flags) => {
                modes.flags |= flags;
                if flags.intersects(ModeFlags::DERIVATIVE_GROUP_QUADS | ModeFlags::DERIVATIVE_GROUP_LINEAR) {
                    self.derivative_group = span;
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
                return set_once(&mut self.tile_rates[axis], rate);
            }
            StageItem::PrimitiveCulling => {
                env.requirements.capabilities.push(spirv::Capability::RayTraversalPrimitiveCullingKHR as u32);
            }
        }
        true
    }

    /// The entry for an execution mode, which is added if it is new.
    pub fn add_mode(&mut self, mode: spirv::ExecutionMode) -> &mut ExecutionMode {
        let (other, mode) = (&mut self.declared.other, mode as u32);
        match other.iter().position(|known| known.mode == mode) {
            Some(index) => &mut other[index],
            None => other.push_mut(ExecutionMode { mode, literals: Vec::new(), ids: Vec::new() }),
        }
    }

    /// Gives `gl_WorkGroupSize` the sizes so far. Each one with an id becomes a specialization constant.
    pub fn use_workgroup_size(&mut self, env: &mut Env, variable: VariableId, span: Span) {
        if self.declared.local_size == [None; 3] && self.declared.local_size_ids == [None; 3] {
            env.error(
                span,
                Code::MissingLayout,
                "`gl_WorkGroupSize` has no value before the workgroup size is declared",
            )
            .help("put `layout(local_size_x = N) in;` above this line");
        }
        if std::mem::replace(&mut self.workgroup_size_is_current, true) {
            return;
        }
        let (span, ty) = (Span::NONE, env.cx.variables[variable].ty);
        let sizes = self.declared.local_size.map(|size| size.unwrap_or(1));
        let value = if self.declared.local_size_ids == [None; 3] {
            env.cx.constant_expr(sizes.map(|size| Value::Uint(size.into())), ty, span)
        } else {
            let components = [0, 1, 2].map(|axis| {
                let size = env.cx.uint(sizes[axis], span);
                let Some(id) = self.declared.local_size_ids[axis] else { return size };
                let mut qualifiers = Qualifiers::new(Storage::Const);
                qualifiers.layout_mut().constant_id = Some(id);
                let name = crate::base::Name::EMPTY;
                let constant = env.cx.variables.push(Variable {
                    name,
                    span,
                    ty: TypeId::U32,
                    qualifiers,
                    initializer: Some(size),
                });
                *self.declared.local_size_exprs[axis].get_or_insert(env.cx.variable_expr(constant, span))
            });
            sema::construct(env.cx, ty, &components, span)
        };
        env.cx.variables[variable].initializer = Some(value);
        self.declared.workgroup_size = Some(variable);
    }

    /// A geometry shader that passes its inputs through emits the primitive that it was given.
    pub fn imply_passthrough_modes(&mut self) {
        let Some(input) = self.declared.input_primitive.filter(|_| self.passes_through) else {
            return;
        };
        let (output, vertices) = match input {
            Primitive::Points => (Primitive::Points, 1),
            Primitive::Lines | Primitive::LinesAdjacency => (Primitive::LineStrip, 2),
            _ => (Primitive::TriangleStrip, 3),
        };
        self.declared.output_primitive.get_or_insert(output);
        self.declared.vertices.get_or_insert(vertices);
    }

    pub fn check_derivative_groups(&self, env: &mut Env, end: Span) {
        let (flags, span) = (self.declared.flags, self.derivative_group);
        let (quads, linear) =
            (flags.contains(ModeFlags::DERIVATIVE_GROUP_QUADS), flags.contains(ModeFlags::DERIVATIVE_GROUP_LINEAR));
        let [x, y, z] = self.declared.local_size.map(|size| u64::from(size.unwrap_or(1)));
        let message = match () {
            _ if !quads && !linear && env.stage.has_workgroups() && env.has(GL_KHR_compute_shader_derivatives) => {
                "GL_KHR_compute_shader_derivatives needs `layout(derivative_group_quadsKHR) in;` or the linear form"
            }
            _ if self.declared.local_size_ids != [None; 3] => return,
            _ if quads && (x % 2 != 0 || y % 2 != 0) => {
                "derivatives in quads need an even `local_size_x` and `local_size_y`"
            }
            _ if linear && (x % 4) * (y % 4) * (z % 4) % 4 != 0 => {
                "linear derivatives need a multiple of 4 invocations in a workgroup"
            }
            _ => return,
        };
        let diagnostic = env.error(end, Code::ConflictingLayout, message);
        if !span.is_none() {
            diagnostic.label(span, "asked for here");
        }
    }

    pub fn set_feedback_stride(&mut self, env: &mut Env, buffer: u32, stride: u32, span: Span) {
        match self.declared.xfb_strides.iter().find(|&&(known, _)| known == buffer) {
            None => self.declared.xfb_strides.push((buffer, stride)),
            Some(&(_, earlier)) if earlier != stride => {
                env.error(
                    span,
                    Code::ConflictingLayout,
                    format!("feedback buffer {buffer} already has a stride of {earlier}"),
                );
            }
            Some(_) => {}
        }
    }
}

fn vertex_count(primitive: Primitive) -> Option<u32> {
    match primitive {
        Primitive::Points => Some(1),
        Primitive::Lines => Some(2),
        Primitive::Triangles => Some(3),
        Primitive::LinesAdjacency => Some(4),
        Primitive::TrianglesAdjacency => Some(6),
        _ => None,
    }
}

fn check_workgroup_limit(env: &mut Env, axis: usize, size: u32, span: Span) {
    use Resource::*;
    let (resources, constant) = match (env.stage, env.has(GL_NV_mesh_shader)) {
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
    env.check_limit(span, "this workgroup size", size, resources[axis], constant);
}
