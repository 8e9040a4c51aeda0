//! What each entry point reaches, and whether its stage may do all of it.

use spirv::{ExecutionMode, ExecutionModel, Op, Scope, StorageClass};

use super::Emitter;
use crate::base::{IndexMap, IndexSet};
use crate::diag::Code;
use crate::ir::{EntryPoint, InstFlags, Module, Operands, Value};
use crate::source::Span;
use crate::target::SpirvVersion;

/// What one function refers to.
#[derive(Default)]
pub(super) struct Reach {
    globals: Vec<Value>,
    /// The first place that does each restricted thing.
    restrictions: IndexMap<Restriction, Span>,
    /// The instructions that set a mesh shader's counts.
    mesh_counts: Vec<Value>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Restriction {
    Derivatives,
    Fragment,
    Geometry,
    Barrier,
    SharedMemory,
    WorkgroupScope,
    ShaderCallScope,
    TraceRay,
    Reorder,
    CallShader,
    Intersection,
    AnyHit,
    Mesh,
    Task,
    ReadOutput,
}

impl Restriction {
    /// Whether invocations may be in other subgroups afterwards.
    fn repacks(self) -> bool {
        matches!(self, Self::TraceRay | Self::Reorder | Self::CallShader | Self::Intersection)
    }

    /// The stages that may do this, and how to say so.
    fn rule(self) -> (&'static [ExecutionModel], &'static str) {
        use ExecutionModel::*;
        match self {
            Self::Derivatives => {
                (&[Fragment], "this takes derivatives, which exist only between the fragments of a quad")
            }
            Self::Fragment => (&[Fragment], "only a fragment shader can do this"),
            Self::Geometry => (&[Geometry], "only a geometry shader can emit vertices and primitives"),
            Self::Barrier => (
                &[GLCompute, TessellationControl, TaskNV, TaskEXT, MeshNV, MeshEXT],
                "this synchronizes a workgroup or patch, which this stage does not have",
            ),
            Self::SharedMemory => (WORKGROUP_STAGES, "this uses shared memory, which only workgroups have"),
            Self::WorkgroupScope => {
                (WORKGROUP_STAGES, "this has the scope of a workgroup, which this stage does not have")
            }
            Self::ShaderCallScope => (
                &[RayGenerationKHR, IntersectionKHR, AnyHitKHR, ClosestHitKHR, MissKHR, CallableKHR],
                "this has the scope of a shader call, which only ray-tracing stages have",
            ),
            Self::TraceRay => (
                &[RayGenerationKHR, ClosestHitKHR, MissKHR],
                "only ray-generation, closest-hit and miss shaders can trace rays",
            ),
            Self::Reorder => (&[RayGenerationKHR], "only a ray-generation shader can reorder invocations"),
            Self::CallShader => {
                (&[RayGenerationKHR, ClosestHitKHR, MissKHR, CallableKHR], "this stage cannot run a callable shader")
            }
            Self::Intersection => (&[IntersectionKHR], "only an intersection shader can report a hit"),
            Self::AnyHit => (&[AnyHitKHR], "only an any-hit shader can ignore or accept a hit"),
            Self::Mesh => (&[MeshEXT], "only a mesh shader can set its output counts"),
            Self::ReadOutput => (
                &[Vertex, TessellationControl, TessellationEvaluation, Geometry, Fragment, MeshNV],
                "a mesh shader cannot read its outputs, so keep this value in a variable too",
            ),
            Self::Task => (&[TaskEXT], "only a task shader can launch mesh shaders"),
        }
    }
}

const WORKGROUP_STAGES: &[ExecutionModel] = {
    use ExecutionModel::*;
    &[GLCompute, TaskNV, TaskEXT, MeshNV, MeshEXT]
};

impl Emitter<'_> {
    #[inline]
    pub(super) fn note_use(&mut self, value: Value) {
        let inst = &self.module[value];
        if inst.flags & (InstFlags::GLOBAL | InstFlags::REACHED) == InstFlags::GLOBAL
            && matches!(inst.op(), Op::Variable | Op::UntypedVariableKHR | Op::Function)
        {
            self.note_first_use(value);
        }
    }

    fn note_first_use(&mut self, global: Value) {
        self.module[global].flags |= InstFlags::REACHED;
        self.body.reach.globals.push(global);
        if self.module.storage_class(global) == Some(StorageClass::Workgroup) {
            self.body.reach.restrictions.entry(Restriction::SharedMemory).or_insert(self.span);
        }
    }

    /// What the function that was just written refers to.
    pub(super) fn take_reach(&mut self) -> Reach {
        self.body.reach.globals.iter().for_each(|&global| self.module[global].flags.remove(InstFlags::REACHED));
        std::mem::take(&mut self.body.reach)
    }

    pub(super) fn note_restrictions(&mut self, value: Value) {
        if let Some(restriction) = self.restriction(value) {
            self.body.reach.restrictions.entry(restriction).or_insert(self.span);
            self.body.reach.mesh_counts.extend((restriction == Restriction::Mesh).then_some(value));
        }
    }

    fn restriction(&self, value: Value) -> Option<Restriction> {
        use Op::*;
        let module = &self.module;
        let scope_at = |index| module.id_at(value, index).and_then(|scope| module.constant_u32(scope));
        let is_workgroup = |index| scope_at(index) == Some(Scope::Workgroup as u32);
        let is_shader_call = |index| scope_at(index) == Some(Scope::ShaderCallKHR as u32);
        let is_atomic = |op| {
            (AtomicLoad as u32..=AtomicXor as u32).contains(&(op as u32))
                || matches!(op, AtomicFAddEXT | AtomicFMinEXT | AtomicFMaxEXT)
        };
        Some(match module.op_of(value) {
            DPdx
            | DPdy
            | Fwidth
            | DPdxFine
            | DPdyFine
            | FwidthFine
            | DPdxCoarse
            | DPdyCoarse
            | FwidthCoarse
            | ImageSampleImplicitLod
            | ImageSampleDrefImplicitLod
            | ImageSampleProjImplicitLod
            | ImageSampleProjDrefImplicitLod
            | ImageSparseSampleImplicitLod
            | ImageSparseSampleDrefImplicitLod
            | ImageQueryLod => Restriction::Derivatives,
            Kill
            | TerminateInvocation
            | DemoteToHelperInvocation
            | IsHelperInvocationEXT
            | BeginInvocationInterlockEXT
            | EndInvocationInterlockEXT => Restriction::Fragment,
            ImageRead
                if module.literal_at(module.type_of(module.id_at(value, 0)?), 1)?
                    == spirv::Dim::DimSubpassData as u32 =>
            {
                Restriction::Fragment
            }
            ExtInst if Module::is_interpolation(module.glsl_op(value)?) => Restriction::Fragment,
            EmitVertex | EndPrimitive | EmitStreamVertex | EndStreamPrimitive => Restriction::Geometry,
            ControlBarrier if self.settings.spirv < SpirvVersion::V1_3 || is_workgroup(0) || is_workgroup(1) => {
                Restriction::Barrier
            }
            MemoryBarrier if is_workgroup(0) && self.settings.client.is_vulkan() => Restriction::Barrier,
            MemoryBarrier if is_shader_call(0) => Restriction::ShaderCallScope,
            op if (op == ControlBarrier || is_atomic(op)) && is_shader_call(1) => Restriction::ShaderCallScope,
            // Shared memory is reported as such.
            op if is_atomic(op)
                && is_workgroup(1)
                && self.settings.client.is_vulkan()
                && module.storage_class(module.id_at(value, 0)?) != Some(StorageClass::Workgroup) =>
            {
                Restriction::WorkgroupScope
            }
            TraceRayKHR | TraceNV | TraceRayMotionNV => Restriction::TraceRay,
            HitObjectTraceRayNV | HitObjectTraceRayMotionNV | HitObjectExecuteShaderNV => Restriction::TraceRay,
            HitObjectTraceRayEXT | HitObjectTraceRayMotionEXT | HitObjectExecuteShaderEXT => Restriction::TraceRay,
            ReorderThreadWithHintNV
            | ReorderThreadWithHitObjectNV
            | ReorderThreadWithHintEXT
            | ReorderThreadWithHitObjectEXT
            | HitObjectReorderExecuteShaderEXT
            | HitObjectTraceReorderExecuteEXT
            | HitObjectTraceMotionReorderExecuteEXT => Restriction::Reorder,
            ExecuteCallableKHR | ExecuteCallableNV => Restriction::CallShader,
            ReportIntersectionKHR => Restriction::Intersection,
            IgnoreIntersectionKHR | IgnoreIntersectionNV | TerminateRayKHR | TerminateRayNV => Restriction::AnyHit,
            Load if module.storage_class(module.id_at(value, 0)?)? == StorageClass::Output => Restriction::ReadOutput,
            SetMeshOutputsEXT => Restriction::Mesh,
            EmitMeshTasksEXT => Restriction::Task,
            _ => return None,
        })
    }

    /// Reports what the entry point's stage cannot do, and gives the variables that it reaches.
    pub(super) fn check_stage(&mut self, entry: &EntryPoint, modes: &mut Vec<(u32, Operands)>) -> IndexSet<Value> {
        let mut reached = IndexSet::from_iter([entry.function]);
        let mut restrictions = IndexMap::default();
        let (mut next, mut mesh_counts) = (0, Vec::new());
        while let Some(&value) = reached.get_index(next) {
            if let Some(reach) = self.reach.get(&value) {
                reached.extend(&reach.globals);
                mesh_counts.extend(&reach.mesh_counts);
                for (&restriction, &span) in &reach.restrictions {
                    restrictions.entry(restriction).or_insert(span);
                }
            }
            next += 1;
        }
        for (restriction, span) in restrictions {
            let (stages, mut message) = restriction.rule();
            if restriction == Restriction::Derivatives && WORKGROUP_STAGES.contains(&entry.model) {
                if group_for_derivatives(modes) {
                    continue;
                }
                message = "this takes derivatives, so the workgroup's size must be a multiple of four";
            }
            if !stages.contains(&entry.model) {
                self.diagnostics
                    .error(span, Code::WrongStage, message)
                    .label(self.span, "reached from this entry point");
            } else if restriction.repacks()
                && modes.iter().any(|(mode, _)| *mode == ExecutionMode::MaximallyReconvergesKHR as u32)
            {
                let message = "this may regroup invocations, so the entry point cannot have maximal reconvergence";
                self.diagnostics.error(span, Code::NotExpressible, message);
            }
        }
        mesh_counts.into_iter().for_each(|counts| self.check_mesh_counts(counts, modes));
        reached.retain(|&value| self.module.op_of(value) != Op::Function);
        self.check_single_variables(&reached);
        reached
    }

    /// Optimization may have made a count a constant, so the checkers cannot tell this.
    fn check_mesh_counts(&mut self, counts: Value, modes: &[(u32, Operands)]) {
        let limits = [(ExecutionMode::OutputVertices, "vertices"), (ExecutionMode::OutputPrimitivesEXT, "primitives")];
        for (at, (limit, what)) in limits.into_iter().enumerate() {
            let most =
                modes.iter().find(|(mode, _)| *mode == limit as u32).and_then(|(_, most)| most.first()?.literal());
            let count = self.module.id_at(counts, at).and_then(|count| self.module.constant_u32(count));
            if let Some((count, most)) = count.zip(most).filter(|(count, most)| count > most) {
                let message = format!("this asks for {count} {what}, and the mesh shader has room for {most}");
                self.diagnostics.error(self.module[counts].span, Code::MeshOutput, message);
            }
        }
    }

    /// Some storage classes have room for only one variable in each entry point.
    fn check_single_variables(&mut self, variables: &IndexSet<Value>) {
        let classes = [
            (StorageClass::PushConstant, "block of push constants"),
            (StorageClass::HitAttributeKHR, "type of hit attributes"),
            (StorageClass::IncomingRayPayloadKHR, "incoming ray payload"),
            (StorageClass::IncomingCallableDataKHR, "incoming callable data"),
            (StorageClass::TaskPayloadWorkgroupEXT, "task payload"),
        ];
        // That extension gives each bank of push constants a block.
        let has_banks = self.needs.capabilities.contains_key(&(spirv::Capability::PushConstantBanksNV as u32));
        for (class, what) in classes.into_iter().skip(has_banks.into()) {
            let mut spans = variables
                .iter()
                .filter(|&&it| self.module.storage_class(it) == Some(class))
                .map(|&it| self.module[it].span);
            if let (Some(first), Some(second)) = (spans.next(), spans.next()) {
                self.diagnostics
                    .error(second, Code::NotExpressible, format!("an entry point can use only one {what}"))
                    .label(first, "it also uses this one");
            }
        }
    }
}

/// Makes sure that a workgroup's invocations are grouped into quads, and says whether its size allows that.
fn group_for_derivatives(modes: &mut Vec<(u32, Operands)>) -> bool {
    let [quads, linear] =
        [ExecutionMode::DerivativeGroupQuadsKHR, ExecutionMode::DerivativeGroupLinearKHR].map(|m| m as u32);
    if modes.iter().any(|(mode, _)| [quads, linear].contains(mode)) {
        return true;
    }
    let size = modes.iter().find(|(mode, _)| *mode == ExecutionMode::LocalSize as u32);
    let [x, y, z] = [0, 1, 2].map(|axis| size.and_then(|(_, size)| size.get(axis)?.literal()).unwrap_or(2));
    modes.push((if x % 2 == 0 && y % 2 == 0 { quads } else { linear }, Operands::new()));
    x.wrapping_mul(y).wrapping_mul(z) % 4 == 0
}
