//! What each entry point reaches, and whether its stage may do all of it.

use spirv::{Dim, ExecutionMode, ExecutionModel, Field, Op, Scope, StorageClass};

use super::fault::{Checked, Env, Fault};
use super::{modes, scopes};
use crate::base::{IndexMap, IndexSet};
use crate::diag::Code;
use crate::ir::{EntryPoint, Module, Operands, Value};
use crate::source::Span;
use crate::spv::opcodes::{self, Traits};
use crate::target::SpirvVersion;

bitflags::bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq, Debug)]
    pub struct Stages: u16 {
        const VERTEX = 1 << 0;
        const CONTROL = 1 << 1;
        const EVALUATION = 1 << 2;
        const GEOMETRY = 1 << 3;
        const FRAGMENT = 1 << 4;
        const COMPUTE = 1 << 5;
        const TASK_NV = 1 << 6;
        const TASK_EXT = 1 << 7;
        const MESH_NV = 1 << 8;
        const MESH_EXT = 1 << 9;
        const RAY_GENERATION = 1 << 10;
        const INTERSECTION = 1 << 11;
        const ANY_HIT = 1 << 12;
        const CLOSEST_HIT = 1 << 13;
        const MISS = 1 << 14;
        const CALLABLE = 1 << 15;

        const TESSELLATION = Self::CONTROL.bits() | Self::EVALUATION.bits();
        const TASK = Self::TASK_NV.bits() | Self::TASK_EXT.bits();
        const MESH = Self::MESH_NV.bits() | Self::MESH_EXT.bits();
        const WORKGROUPS = Self::COMPUTE.bits() | Self::TASK.bits() | Self::MESH.bits();
        const HITS = Self::INTERSECTION.bits() | Self::ANY_HIT.bits() | Self::CLOSEST_HIT.bits();
        /// Those that may trace rays.
        const TRACERS = Self::RAY_GENERATION.bits() | Self::CLOSEST_HIT.bits() | Self::MISS.bits();
        const RAYS = Self::TRACERS.bits() | Self::HITS.bits() | Self::CALLABLE.bits();
    }
}

impl Stages {
    pub fn of(model: ExecutionModel) -> Self {
        use ExecutionModel::*;
        match model {
            Vertex => Self::VERTEX,
            TessellationControl => Self::CONTROL,
            TessellationEvaluation => Self::EVALUATION,
            Geometry => Self::GEOMETRY,
            Fragment => Self::FRAGMENT,
            GLCompute | Kernel => Self::COMPUTE,
            TaskNV => Self::TASK_NV,
            TaskEXT => Self::TASK_EXT,
            MeshNV => Self::MESH_NV,
            MeshEXT => Self::MESH_EXT,
            RayGenerationKHR => Self::RAY_GENERATION,
            IntersectionKHR => Self::INTERSECTION,
            AnyHitKHR => Self::ANY_HIT,
            ClosestHitKHR => Self::CLOSEST_HIT,
            MissKHR => Self::MISS,
            CallableKHR => Self::CALLABLE,
        }
    }

    pub fn has(self, model: ExecutionModel) -> bool {
        self.intersects(Self::of(model))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Restriction {
    Derivatives,
    Fragment,
    Interlock,
    Geometry,
    Barrier,
    WorkgroupBarrier,
    SplitBarrier,
    WorkgroupScope,
    ShaderCallScope,
    TraceRay,
    HitObject,
    Reorder,
    CallShader,
    Intersection,
    AnyHit,
    Mesh,
    Task,
    ReadOutput,
    WriteHitAttribute,
    Storage(StorageClass),
}

/// The stages that may do something, Vulkan's name for the rule if SPIR-V does not have it, and how to say so.
type Rule = (Stages, Option<&'static str>, &'static str);

impl Restriction {
    /// Whether invocations may be in other subgroups afterwards.
    fn repacks(self) -> bool {
        matches!(self, Self::TraceRay | Self::Reorder | Self::CallShader | Self::Intersection)
    }

    fn rule(self, env: Env) -> Option<Rule> {
        use Stages as S;
        let barriers = S::WORKGROUPS | S::CONTROL;
        let no_workgroup = "this synchronizes a workgroup or patch, which this stage does not have";
        Some(match self {
            Self::Derivatives => {
                (S::FRAGMENT, None, "this takes derivatives, which exist only between the fragments of a quad")
            }
            Self::Fragment | Self::Interlock => (S::FRAGMENT, None, "only a fragment shader can do this"),
            Self::Geometry => (S::GEOMETRY, None, "only a geometry shader can emit vertices and primitives"),
            Self::Barrier => (barriers, None, no_workgroup),
            Self::WorkgroupBarrier => (barriers, Some("None-04637"), no_workgroup),
            Self::SplitBarrier => {
                (S::COMPUTE, Some("SplitBarrierEXT-13552"), "only a compute shader can split a barrier")
            }
            Self::WorkgroupScope if !env.is_vulkan() => return None,
            Self::WorkgroupScope => {
                let stages = if env.vulkan_memory_model { barriers } else { S::WORKGROUPS };
                (stages, Some("None-07321"), "this has the scope of a workgroup, which this stage does not have")
            }
            Self::ShaderCallScope => {
                (S::RAYS, Some("None-04640"), "this has the scope of a shader call, which only ray-tracing stages have")
            }
            Self::TraceRay => (S::TRACERS, None, "only ray-generation, closest-hit and miss shaders can trace rays"),
            Self::HitObject => (S::TRACERS, None, "only ray-generation, closest-hit and miss shaders have hit objects"),
            Self::Reorder => (S::RAY_GENERATION, None, "only a ray-generation shader can reorder invocations"),
            Self::CallShader => (S::TRACERS | S::CALLABLE, None, "this stage cannot run a callable shader"),
            Self::Intersection => (S::INTERSECTION, None, "only an intersection shader can report a hit"),
            Self::AnyHit => (S::ANY_HIT, None, "only an any-hit shader can ignore or accept a hit"),
            Self::Mesh => (S::MESH_EXT, None, "only a mesh shader can set its output counts"),
            Self::Task => (S::TASK_EXT, None, "only a task shader can launch mesh shaders"),
            Self::ReadOutput => (
                !S::MESH_EXT,
                Some("MeshEXT-07107"),
                "a mesh shader cannot read its outputs, so keep this value in a variable too",
            ),
            Self::WriteHitAttribute => {
                (S::INTERSECTION, Some("HitAttributeKHR-04703"), "only an intersection shader can write hit attributes")
            }
            Self::Storage(class) => return storage_rule(class),
        })
    }
}

fn storage_rule(class: StorageClass) -> Option<Rule> {
    use Stages as S;
    use StorageClass::*;
    Some(match class {
        Output => (!(S::COMPUTE | S::RAYS), Some("None-04644"), "this stage has no outputs"),
        Workgroup => (S::WORKGROUPS, Some("None-04645"), "this uses shared memory, which only workgroups have"),
        TileImageEXT => (S::FRAGMENT, Some("None-08720"), "only a fragment shader has tile images"),
        TileAttachmentQCOM => {
            (S::FRAGMENT | S::COMPUTE, Some("TileShadingQCOM-10686"), "this stage has no tile attachments")
        }
        RayPayloadKHR => (S::TRACERS, Some("RayPayloadKHR-04698"), "this stage has no outgoing ray payload"),
        IncomingRayPayloadKHR => (
            S::ANY_HIT | S::CLOSEST_HIT | S::MISS,
            Some("IncomingRayPayloadKHR-04699"),
            "this stage has no incoming ray payload",
        ),
        HitAttributeKHR => (S::HITS, Some("HitAttributeKHR-04701"), "this stage has no hit attributes"),
        CallableDataKHR => {
            (S::TRACERS | S::CALLABLE, Some("CallableDataKHR-04704"), "this stage has no outgoing callable data")
        }
        IncomingCallableDataKHR => {
            (S::CALLABLE, Some("IncomingCallableDataKHR-04705"), "this stage has no incoming callable data")
        }
        ShaderRecordBufferKHR => {
            (S::RAYS, Some("ShaderRecordBufferKHR-07119"), "only ray-tracing stages have a shader record")
        }
        HitObjectAttributeNV | HitObjectAttributeEXT => (S::TRACERS, None, "this stage has no hit objects"),
        TaskPayloadWorkgroupEXT => (S::TASK_EXT | S::MESH_EXT, None, "only task and mesh shaders have a task payload"),
        _ => return None,
    })
}

/// What one function refers to.
#[derive(Default)]
pub struct Reach {
    /// Variables and functions.
    globals: Vec<Value>,
    /// The first place that does each restricted thing.
    restrictions: IndexMap<Restriction, Span>,
}

impl Reach {
    pub fn add_global(&mut self, env: Env, global: Value, span: Span) {
        if matches!(env.op_of(global), Op::Variable | Op::UntypedVariableKHR | Op::Function) {
            self.globals.push(global);
            let class = env.storage_class(global).filter(|&class| storage_rule(class).is_some());
            class.into_iter().for_each(|class| self.restrict(Restriction::Storage(class), span));
        }
    }

    pub fn restrict(&mut self, restriction: Restriction, span: Span) {
        self.restrictions.entry(restriction).or_insert(span);
    }
}

/// Whether the instructions with one opcode are for some stages only.
#[derive(Clone, Copy)]
pub enum Restricted {
    Never,
    Always(Restriction),
    ByOperands(fn(Env, Value) -> Option<Restriction>),
}

pub fn restricted(op: Op) -> Restricted {
    use Op::*;
    fn is_in(env: Env, access: Value, class: StorageClass) -> bool {
        env.id_at(access, 0).and_then(|pointer| env.pointer_parts(pointer)).is_some_and(|it| it.0 == class as u32)
    }
    Restricted::ByOperands(match op {
        Load => |env, inst| is_in(env, inst, StorageClass::Output).then_some(Restriction::ReadOutput),
        Store => |env, inst| is_in(env, inst, StorageClass::HitAttributeKHR).then_some(Restriction::WriteHitAttribute),
        ImageRead => |env, inst| (env.image_of(inst)?.dim == Dim::DimSubpassData).then_some(Restriction::Fragment),
        ExtInst => |env, inst| Module::is_interpolation(env.glsl_op(inst)?).then_some(Restriction::Fragment),
        ControlBarrier | MemoryBarrier => scope_restriction,
        _ if opcodes::has(op, Traits::ATOMIC) => scope_restriction,
        _ => return restriction(op).map_or(Restricted::Never, Restricted::Always),
    })
}

fn restriction(op: Op) -> Option<Restriction> {
    use Op::*;
    Some(match op {
        Kill
        | TerminateInvocation
        | DemoteToHelperInvocation
        | IsHelperInvocationEXT
        | ColorAttachmentReadEXT
        | DepthAttachmentReadEXT
        | StencilAttachmentReadEXT => Restriction::Fragment,
        BeginInvocationInterlockEXT | EndInvocationInterlockEXT => Restriction::Interlock,
        EmitVertex | EndPrimitive | EmitStreamVertex | EndStreamPrimitive => Restriction::Geometry,
        ControlBarrierArriveEXT | ControlBarrierWaitEXT => Restriction::SplitBarrier,
        TraceRayKHR
        | TraceNV
        | TraceMotionNV
        | TraceRayMotionNV
        | HitObjectTraceRayNV
        | HitObjectTraceRayMotionNV
        | HitObjectExecuteShaderNV
        | HitObjectTraceRayEXT
        | HitObjectTraceRayMotionEXT
        | HitObjectExecuteShaderEXT => Restriction::TraceRay,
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
        SetMeshOutputsEXT => Restriction::Mesh,
        EmitMeshTasksEXT => Restriction::Task,
        _ if opcodes::has(op, Traits::DERIVATIVE) => Restriction::Derivatives,
        _ if opcodes::row(op).effect != opcodes::Effect::Changes => return None,
        _ => {
            let reorders =
                [spirv::Capability::ShaderInvocationReorderNV, spirv::Capability::ShaderInvocationReorderEXT];
            op.entry().capabilities().iter().any(|it| reorders.contains(it)).then_some(Restriction::HitObject)?
        }
    })
}

fn scope_restriction(env: Env, inst: Value) -> Option<Restriction> {
    let [execution, memory] = [Field::Execution, Field::Memory].map(|field| scopes::scope(env.module, inst, field));
    // Shared memory is reported as such.
    let is_shared =
        env.field(inst, Field::Pointer).and_then(|it| env.storage_class(it)) == Some(StorageClass::Workgroup);
    match (execution, memory) {
        (_, Some(Scope::ShaderCallKHR)) => Some(Restriction::ShaderCallScope),
        (_, Some(Scope::Workgroup)) if !is_shared && env.is_vulkan() => Some(Restriction::WorkgroupScope),
        (Some(Scope::Workgroup), _) => Some(Restriction::WorkgroupBarrier),
        (Some(_), _) if env.is_before(SpirvVersion::V1_3) => Some(Restriction::Barrier),
        _ => None,
    }
}

/// Reports what the entry point's stage cannot do, adds the mode that its derivatives need, and gives the variables
/// and functions that it reaches.
pub fn check(
    env: Env,
    functions: &IndexMap<Value, Reach>,
    entry: &mut EntryPoint,
    faults: &mut Vec<Fault>,
) -> IndexSet<Value> {
    let mut reached = IndexSet::from_iter([entry.function]);
    let (mut whole, mut next) = (Reach::default(), 0);
    while let Some(&value) = reached.get_index(next) {
        if let Some(reach) = functions.get(&value) {
            reached.extend(&reach.globals);
            reach.restrictions.iter().for_each(|(&restriction, &span)| whole.restrict(restriction, span));
        }
        next += 1;
    }
    for (restriction, span) in whole.restrictions {
        faults.extend(check_restriction(env, entry, restriction).err().map(|fault| fault.or_at(span)));
    }
    reached
}

fn check_restriction(env: Env, entry: &mut EntryPoint, restriction: Restriction) -> Checked {
    let Some((stages, mut vuid, mut message)) = restriction.rule(env) else { return Ok(()) };
    if restriction == Restriction::Derivatives && Stages::WORKGROUPS.has(entry.model) {
        if group_for_derivatives(env, entry) {
            return Ok(());
        }
        message = "this takes derivatives, so the workgroup's size must be a multiple of four";
    }
    if (restriction, entry.model) == (Restriction::WorkgroupScope, ExecutionModel::TessellationControl) {
        vuid = Some("ExecutionModel-07320");
        message = "in this stage, the scope of a workgroup needs the Vulkan memory model";
    }
    if !stages.has(entry.model) {
        let fault = Fault::new(Code::WrongStage, message);
        let fault = fault.label(env.functions[&entry.function].span, "reached from this entry point");
        return Err(vuid.into_iter().fold(fault, |fault, vuid| env.cite(fault, vuid)));
    }
    let is_ordered = modes::INTERLOCKS.iter().any(|&mode| modes::has(entry, mode));
    env.spirv(
        restriction != Restriction::Interlock || is_ordered,
        "the entry point does not say what kind of interlock this is",
    )?;
    let reconverges = modes::has(entry, ExecutionMode::MaximallyReconvergesKHR);
    let message = "this may regroup invocations, so the entry point cannot have maximal reconvergence";
    env.both(!(restriction.repacks() && reconverges), "MaximallyReconvergesKHR-09565", message)
}

/// Makes sure that a workgroup's invocations are grouped into quads, and says whether its size allows that.
fn group_for_derivatives(env: Env, entry: &mut EntryPoint) -> bool {
    use ExecutionMode::{DerivativeGroupLinearKHR as Linear, DerivativeGroupQuadsKHR as Quads};
    if modes::has(entry, Quads) || modes::has(entry, Linear) {
        return true;
    }
    let [x, y, z] = modes::workgroup_size(env, entry).map(|size| size.unwrap_or(2));
    entry.modes.push((if x % 2 == 0 && y % 2 == 0 { Quads } else { Linear } as u32, Operands::new()));
    x.wrapping_mul(y).wrapping_mul(z) % 4 == 0
}
