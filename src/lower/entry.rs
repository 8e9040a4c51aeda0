//! Entry points and their execution modes.

use spirv::{BuiltIn, Capability, Decoration, ExecutionMode as Mode, ExecutionModel, Op};

use super::Lowerer;
use crate::hir::{self, DepthLayout, Item, ModeFlags, Modes, Primitive, Spacing, Winding};
use crate::ir::{self, InstFlags, Operand, Operands, Value, ids};
use crate::target::{Denormals, Extension, SpirvVersion, Stage};
use crate::types::{Qualifiers, Scalar, Storage};

type ModeList = Vec<(u32, Operands)>;

const FLAG_MODES: [(ModeFlags, Mode); 7] = [
    (ModeFlags::PIXEL_CENTER_INTEGER, Mode::PixelCenterInteger),
    (ModeFlags::EARLY_FRAGMENT_TESTS, Mode::EarlyFragmentTests),
    (ModeFlags::POST_DEPTH_COVERAGE, Mode::PostDepthCoverage),
    (ModeFlags::POINT_MODE, Mode::PointMode),
    (ModeFlags::TRANSFORM_FEEDBACK, Mode::Xfb),
    (ModeFlags::DERIVATIVE_GROUP_QUADS, Mode::DerivativeGroupQuadsKHR),
    (ModeFlags::DERIVATIVE_GROUP_LINEAR, Mode::DerivativeGroupLinearKHR),
];

impl Lowerer<'_> {
    pub(super) fn entry_point(&mut self, entry: &hir::EntryPoint) {
        let Some(id) = entry.function.filter(|_| !self.settings.no_link) else { return };
        self.stage = entry.stage;
        self.used_builtins.clear();
        let mut modes = ModeList::new();
        let is_sized_by_tiles = entry.modes.other.iter().any(|other| other.mode == Mode::TileShadingRateQCOM as u32);
        if entry.stage.has_workgroups() && !is_sized_by_tiles {
            modes.push(self.workgroup_size(&entry.modes));
        }
        let function = self.function(id);
        self.ir.functions[&function].linkage_name = entry.name;
        self.pending_functions.retain(|pending| pending.0 != id);
        let initializer = |item: &Item| if let Item::Initialize(stmt) = *item { Some(stmt) } else { None };
        let prologue: Vec<_> = self.unit.items.iter().filter_map(initializer).collect();
        self.function_body((id, Vec::new()), &prologue);
        self.lower_pending_functions();
        // A built-in input that nothing reads would only ask for capabilities.
        let is_builtin_input =
            |qualifiers: &Qualifiers| qualifiers.builtin.is_some() && qualifiers.storage == Storage::Input;
        let mut interface = entry.interface.clone();
        interface.retain(|&id| self.unit.requirements.legalize || !is_builtin_input(&self.cx.variables[id].qualifiers));
        let interface = interface.into_iter().map(|variable| self.variable(variable)).collect();
        self.stage_modes(&entry.modes, &mut modes);
        for mode in &entry.modes.other {
            let mut operands: Operands = mode.literals.iter().map(|&literal| literal.into()).collect();
            operands.extend(mode.ids.iter().map(|&id| Operand::Id(self.constant_operand(id))));
            if !modes.contains(&(mode.mode, operands.clone())) {
                modes.push((mode.mode, operands));
            }
        }
        if self.settings.hlsl.ieee_strict {
            self.preserve_special_floats(&mut modes);
        }
        if let Some(denormals) = self.settings.hlsl.denormals {
            let mode = if denormals == Denormals::Preserve { Mode::DenormPreserve } else { Mode::DenormFlushToZero };
            modes.push((mode as u32, Operands::from_slice(&[32.into()])));
        }
        let model = self.execution_model();
        self.ir.entry_points.push(ir::EntryPoint { model, name: entry.name, function, modes, interface });
    }

    /// Without this mode, a driver may assume that there is no NaN, no infinity and no negative zero.
    fn preserve_special_floats(&self, modes: &mut ModeList) {
        let used = self.ir.values().filter(|&value| self.ir.op_of(value) == Op::TypeFloat);
        for bits in used.filter_map(|ty| self.ir.literal_at(ty, 0)) {
            let mode = (Mode::SignedZeroInfNanPreserve as u32, Operands::from_slice(&[bits.into()]));
            if !modes.contains(&mode) {
                modes.push(mode);
            }
        }
    }

    fn execution_model(&mut self) -> ExecutionModel {
        let extensions = &self.unit.extensions;
        let is_nv_mesh = extensions.contains(Extension::GL_NV_mesh_shader)
            || self.ir.capabilities.contains(&(Capability::MeshShadingNV as u32));
        if self.stage.is_ray_tracing()
            && extensions.contains(Extension::GL_NV_ray_tracing)
            && !extensions.contains(Extension::GL_EXT_ray_tracing)
        {
            self.ir.require(Capability::RayTracingNV);
        }
        match self.stage {
            Stage::Vertex => ExecutionModel::Vertex,
            Stage::TessControl => ExecutionModel::TessellationControl,
            Stage::TessEvaluation => ExecutionModel::TessellationEvaluation,
            Stage::Geometry => ExecutionModel::Geometry,
            Stage::Fragment => ExecutionModel::Fragment,
            Stage::Compute => ExecutionModel::GLCompute,
            Stage::RayGeneration => ExecutionModel::RayGenerationKHR,
            Stage::Intersection => ExecutionModel::IntersectionKHR,
            Stage::AnyHit => ExecutionModel::AnyHitKHR,
            Stage::ClosestHit => ExecutionModel::ClosestHitKHR,
            Stage::Miss => ExecutionModel::MissKHR,
            Stage::Callable => ExecutionModel::CallableKHR,
            Stage::Task if is_nv_mesh => ExecutionModel::TaskNV,
            Stage::Task => ExecutionModel::TaskEXT,
            Stage::Mesh if is_nv_mesh => ExecutionModel::MeshNV,
            Stage::Mesh => ExecutionModel::MeshEXT,
        }
    }

    /// The mode that sets the workgroup's size. Also gives `gl_WorkGroupSize` its value.
    fn workgroup_size(&mut self, modes: &Modes) -> (u32, Operands) {
        let defaults = modes.local_size.map(|size| size.unwrap_or(1));
        let sizes = [0, 1, 2].map(|axis| match (modes.local_size_exprs[axis], modes.local_size_ids[axis]) {
            (Some(expr), _) => {
                let size = self.constant_operand(expr);
                self.ir.specializing = true;
                let size = self.convert_value(size, Value::U32);
                self.ir.specializing = false;
                size
            }
            (_, Some(id)) => self.spec_constant(Scalar::U32, defaults[axis].into(), id),
            _ => self.ir.uint(defaults[axis]),
        });
        if defaults.into_iter().try_fold(1u32, u32::checked_mul).is_none() {
            self.locate(modes.local_size_span);
            self.unsupported("the workgroup has more invocations than a 32-bit number can count");
        }
        let ty = self.ir.vector_type(Value::U32, 3);
        let is_fixed = sizes.iter().all(|&size| self.ir.is_constant(size));
        let size = match is_fixed {
            true => self.ir.construct(ty, &sizes),
            false => self.ir.create(Op::SpecConstantComposite.into(), Some(ty), &ids(&sizes), InstFlags::GLOBAL),
        };
        let is_size = |id: &hir::VariableId| self.cx.variables[*id].qualifiers.builtin == Some(BuiltIn::WorkgroupSize);
        let variables = self.unit.globals.iter().copied().filter(is_size).chain(modes.workgroup_size);
        variables.for_each(|variable| self.variables.insert(variable, size));
        if !is_fixed && self.spirv_at_least(SpirvVersion::V1_6) {
            return (Mode::LocalSizeId as u32, ids(&sizes));
        }
        if !is_fixed {
            self.ir.decorate(size, Decoration::BuiltIn, &[BuiltIn::WorkgroupSize as u32]);
            self.ir.kept.push(size);
        }
        (Mode::LocalSize as u32, defaults.map(Operand::Literal).into_iter().collect())
    }

    fn stage_modes(&mut self, modes: &Modes, list: &mut ModeList) {
        let mut plain: Vec<Mode> =
            FLAG_MODES.iter().filter(|row| modes.flags.contains(row.0)).map(|row| row.1).collect();
        let mut numbered =
            [(Mode::OutputVertices, modes.vertices), (Mode::OutputPrimitivesEXT, modes.primitives)].to_vec();
        match self.stage {
            Stage::Fragment => self.fragment_modes(modes, &mut plain),
            Stage::Geometry => numbered.push((Mode::Invocations, modes.invocations.or(Some(1)))),
            _ => {}
        }
        plain.extend(modes.input_primitive.and_then(input_mode));
        plain.extend(modes.output_primitive.and_then(|primitive| output_mode(primitive, self.stage)));
        plain.extend(modes.spacing.map(|spacing| match spacing {
            Spacing::Equal => Mode::SpacingEqual,
            Spacing::FractionalEven => Mode::SpacingFractionalEven,
            Spacing::FractionalOdd => Mode::SpacingFractionalOdd,
        }));
        plain.extend(modes.winding.map(|winding| match winding {
            Winding::Clockwise => Mode::VertexOrderCw,
            Winding::CounterClockwise => Mode::VertexOrderCcw,
        }));
        list.extend(plain.into_iter().map(|mode| (mode as u32, Operands::new())));
        for (mode, number) in numbered {
            list.extend(number.map(|number| (mode as u32, Operands::from_slice(&[number.into()]))));
        }
    }

    fn fragment_modes(&self, modes: &Modes, list: &mut Vec<Mode>) {
        let is_upper = self.settings.client.is_vulkan() || modes.flags.contains(ModeFlags::ORIGIN_UPPER_LEFT);
        list.push(if is_upper { Mode::OriginUpperLeft } else { Mode::OriginLowerLeft });
        if self.used_builtins.contains(&BuiltIn::FragDepth) {
            list.push(Mode::DepthReplacing);
        }
        if self.used_builtins.contains(&BuiltIn::FragStencilRefEXT) {
            list.push(Mode::StencilRefReplacingEXT);
        }
        list.extend(match modes.depth {
            Some(DepthLayout::Greater) => Some(Mode::DepthGreater),
            Some(DepthLayout::Less) => Some(Mode::DepthLess),
            Some(DepthLayout::Unchanged) => Some(Mode::DepthUnchanged),
            Some(DepthLayout::Any) | None => None,
        });
    }

    /// The members of `gl_PerVertex` need their capabilities only where code touches them.
    pub(super) fn use_builtin(&mut self, builtin: BuiltIn) {
        self.used_builtins.insert(builtin);
        let capability = match (builtin, self.stage) {
            (BuiltIn::ClipDistance, _) => Capability::ClipDistance,
            (BuiltIn::CullDistance, _) => Capability::CullDistance,
            (BuiltIn::PointSize, Stage::Geometry) => Capability::GeometryPointSize,
            (BuiltIn::PointSize, Stage::TessControl | Stage::TessEvaluation) => Capability::TessellationPointSize,
            _ => return,
        };
        self.ir.require(capability);
    }
}

fn input_mode(primitive: Primitive) -> Option<Mode> {
    Some(match primitive {
        Primitive::Points => Mode::InputPoints,
        Primitive::Lines => Mode::InputLines,
        Primitive::LinesAdjacency => Mode::InputLinesAdjacency,
        Primitive::Triangles => Mode::Triangles,
        Primitive::TrianglesAdjacency => Mode::InputTrianglesAdjacency,
        Primitive::Quads => Mode::Quads,
        Primitive::Isolines => Mode::Isolines,
        Primitive::LineStrip | Primitive::TriangleStrip => return None,
    })
}

fn output_mode(primitive: Primitive, stage: Stage) -> Option<Mode> {
    Some(match (primitive, stage) {
        (Primitive::Points, Stage::Geometry | Stage::Mesh) => Mode::OutputPoints,
        (Primitive::LineStrip, Stage::Geometry) => Mode::OutputLineStrip,
        (Primitive::TriangleStrip, Stage::Geometry) => Mode::OutputTriangleStrip,
        (Primitive::Lines, Stage::Mesh) => Mode::OutputLinesEXT,
        (Primitive::Triangles, Stage::Mesh) => Mode::OutputTrianglesEXT,
        _ => return None,
    })
}
