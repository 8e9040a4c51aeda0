//! The stages and the type of each built-in variable in Vulkan.

use spirv::{BuiltIn, Capability, ExecutionModel, Op, StorageClass};

use super::fault::{Checked, Env, Fault};
use super::stages::Stages;
use super::typing::Numeric;
use crate::diag::Code;
use crate::ir::Value;

#[derive(Clone, Copy)]
enum Form {
    Bool,
    /// This many 32-bit components.
    Int(u8),
    Float(u8),
    /// Of any length if it is 0.
    Ints(u32),
    Floats(u32),
    /// Only one declaration in the compiler's tables can have it.
    Fixed,
}

/// The stages that read it, those that write it, its type, and the number of Vulkan's first rule for it.
type Row = (Stages, Stages, Form, u16);

#[rustfmt::skip]
fn row(builtin: BuiltIn) -> Option<Row> {
    use BuiltIn::*;
    use Form::*;
    use Stages as S;
    let (none, all) = (S::empty(), S::all());
    let (patches, last) = (S::TESSELLATION | S::GEOMETRY, S::VERTEX | S::EVALUATION | S::GEOMETRY);
    let (vertices, rays, hit) = (S::VERTEX | patches | S::MESH, S::HITS | S::MISS, S::ANY_HIT | S::CLOSEST_HIT);
    Some(match builtin {
        Position                    => (patches, vertices, Float(4), 4318),
        PointSize                   => (patches, vertices, Float(1), 4314),
        ClipDistance                => (patches | S::FRAGMENT, vertices, Floats(0), 4187),
        CullDistance                => (patches | S::FRAGMENT, vertices, Floats(0), 4196),
        Layer                       => (S::FRAGMENT, last | S::MESH, Int(1), 4272),
        ViewportIndex               => (S::FRAGMENT, last | S::MESH, Int(1), 4404),
        ViewportMaskNV              => (none, last | S::CONTROL | S::MESH_NV, Ints(0), 4409),
        PrimitiveId                 => (patches | S::FRAGMENT | S::HITS, S::GEOMETRY | S::MESH, Int(1), 4330),
        PrimitiveShadingRateKHR     => (none, S::VERTEX | S::GEOMETRY | S::MESH, Int(1), 4484),
        VertexIndex                 => (S::VERTEX, none, Int(1), 4398),
        InstanceIndex               => (S::VERTEX, none, Int(1), 4263),
        BaseVertex                  => (S::VERTEX, none, Int(1), 4184),
        BaseInstance                => (S::VERTEX, none, Int(1), 4181),
        DrawIndex                   => (S::VERTEX | S::TASK | S::MESH, none, Int(1), 4207),
        ViewIndex                   => (!S::COMPUTE, none, Int(1), 4401),
        DeviceIndex                 => (all, none, Int(1), 4205),
        InvocationId                => (S::CONTROL | S::GEOMETRY, none, Int(1), 4257),
        PatchVertices               => (S::TESSELLATION, none, Int(1), 4308),
        TessCoord                   => (S::EVALUATION, none, Float(3), 4387),
        TessLevelOuter              => (S::EVALUATION, S::CONTROL, Floats(4), 4390),
        TessLevelInner              => (S::EVALUATION, S::CONTROL, Floats(2), 4394),
        FragCoord                   => (S::FRAGMENT, none, Float(4), 4210),
        PointCoord                  => (S::FRAGMENT, none, Float(2), 4311),
        FrontFacing                 => (S::FRAGMENT, none, Bool, 4229),
        HelperInvocation            => (S::FRAGMENT, none, Bool, 4239),
        FullyCoveredEXT             => (S::FRAGMENT, none, Bool, 4232),
        SampleId                    => (S::FRAGMENT, none, Int(1), 4354),
        SamplePosition              => (S::FRAGMENT, none, Float(2), 4360),
        SampleMask                  => (S::FRAGMENT, S::FRAGMENT, Ints(0), 4357),
        ShadingRateKHR              => (S::FRAGMENT, none, Int(1), 4490),
        FragSizeEXT                 => (S::FRAGMENT, none, Int(2), 4220),
        FragInvocationCountEXT      => (S::FRAGMENT, none, Int(1), 4217),
        BaryCoordKHR                => (S::FRAGMENT, none, Float(3), 4154),
        BaryCoordNoPerspKHR         => (S::FRAGMENT, none, Float(3), 4160),
        FragDepth                   => (none, S::FRAGMENT, Float(1), 4213),
        FragStencilRefEXT           => (none, S::FRAGMENT, Int(1), 4223),
        NumWorkgroups               => (S::WORKGROUPS, none, Int(3), 4296),
        WorkgroupId                 => (S::WORKGROUPS, none, Int(3), 4422),
        LocalInvocationId           => (S::WORKGROUPS, none, Int(3), 4281),
        GlobalInvocationId          => (S::WORKGROUPS, none, Int(3), 4236),
        LocalInvocationIndex        => (S::WORKGROUPS, none, Int(1), 4284),
        NumSubgroups                => (S::WORKGROUPS, none, Int(1), 4293),
        SubgroupId                  => (S::WORKGROUPS, none, Int(1), 4367),
        SubgroupSize                => (all, none, Int(1), 4382),
        SubgroupLocalInvocationId   => (all, none, Int(1), 4380),
        SubgroupEqMask              => (all, none, Int(4), 4370),
        SubgroupGeMask              => (all, none, Int(4), 4372),
        SubgroupGtMask              => (all, none, Int(4), 4374),
        SubgroupLeMask              => (all, none, Int(4), 4376),
        SubgroupLtMask              => (all, none, Int(4), 4378),
        TileOffsetQCOM              => (S::FRAGMENT | S::COMPUTE, none, Fixed, 10626),
        TileDimensionQCOM           => (S::FRAGMENT | S::COMPUTE, none, Fixed, 10629),
        TileApronSizeQCOM           => (S::FRAGMENT | S::COMPUTE, none, Fixed, 10632),
        CullPrimitiveEXT            => (none, S::MESH_EXT, Bool, 7034),
        PrimitivePointIndicesEXT    => (none, S::MESH_EXT, Int(1), 7041),
        PrimitiveLineIndicesEXT     => (none, S::MESH_EXT, Int(2), 7047),
        PrimitiveTriangleIndicesEXT => (none, S::MESH_EXT, Int(3), 7053),
        PrimitiveCountNV            => (none, S::MESH_NV, Int(1), 4327),
        PrimitiveIndicesNV          => (none, S::MESH_NV, Ints(0), 4338),
        TaskCountNV                 => (none, S::TASK_NV, Int(1), 4384),
        LaunchIdKHR                 => (S::RAYS, none, Int(3), 4266),
        LaunchSizeKHR               => (S::RAYS, none, Int(3), 4269),
        WorldRayOriginKHR           => (rays, none, Float(3), 4431),
        WorldRayDirectionKHR        => (rays, none, Float(3), 4428),
        RayTminKHR                  => (rays, none, Float(1), 4351),
        RayTmaxKHR                  => (rays, none, Float(1), 4348),
        IncomingRayFlagsKHR         => (rays, none, Int(1), 4248),
        CullMaskKHR                 => (rays, none, Int(1), 6735),
        CurrentRayTimeNV            => (rays, none, Float(1), 4942),
        ObjectRayOriginKHR          => (S::HITS, none, Float(3), 4302),
        ObjectRayDirectionKHR       => (S::HITS, none, Float(3), 4299),
        ObjectToWorldKHR            => (S::HITS, none, Fixed, 4305),
        WorldToObjectKHR            => (S::HITS, none, Fixed, 4434),
        InstanceId                  => (S::HITS, none, Int(1), 4254),
        InstanceCustomIndexKHR      => (S::HITS, none, Int(1), 4251),
        RayGeometryIndexKHR         => (S::HITS, none, Int(1), 4345),
        HitKindKHR                  => (hit, none, Int(1), 4242),
        HitTNV                      => (hit, none, Float(1), 4245),
        HitTriangleVertexPositionsKHR => (hit, none, Fixed, 8747),
        _ => return None,
    })
}

fn has_form(env: Env, ty: Value, form: Form) -> bool {
    let numeric = Numeric::of(env.module, ty);
    let is_array = |length, element| {
        env.op_of(ty) == Op::TypeArray
            && (length == 0 || env.part_count(ty) == Some(length))
            && has_form(env, env.part_type(ty, 0), element)
    };
    match form {
        Form::Bool => ty == Value::BOOL,
        Form::Int(count) => numeric.is_some_and(|it| it.is_integer() && it.is(32, count)),
        Form::Float(count) => numeric.is_some_and(|it| it.is_float() && it.is(32, count)),
        Form::Ints(length) => is_array(length, Form::Int(1)),
        Form::Floats(length) => is_array(length, Form::Float(1)),
        Form::Fixed => true,
    }
}

/// `user` is the stage, if its code names the variable.
/// `types` are the declaration's type and, where it may be an array of vertices or primitives, its element.
pub fn check(
    env: Env,
    builtin: BuiltIn,
    user: Option<ExecutionModel>,
    class: StorageClass,
    types: &[Value],
) -> Checked {
    let is_of_opengl = builtin == BuiltIn::VertexId || builtin.entry().capabilities() == [Capability::Kernel];
    env.vulkan(!is_of_opengl, "BuiltIn-04668", "Vulkan does not have this built-in")?;
    let Some((readers, writers, form, rule)) = row(builtin).filter(|_| env.is_vulkan()) else { return Ok(()) };
    let (stages, role) = if class == StorageClass::Input { (readers, "an input") } else { (writers, "an output") };
    let fault = if user.is_some_and(|model| !stages.has(model)) {
        Fault::new(Code::WrongStage, format!("this stage does not have the built-in `{builtin:?}` as {role}"))
    } else if !types.iter().any(|&ty| has_form(env, ty, form)) {
        Fault::new(Code::NotExpressible, format!("the built-in `{builtin:?}` cannot have this type"))
    } else {
        return Ok(());
    };
    Err(fault.note(format!("Vulkan's rules for it begin at VUID-{builtin:?}-{builtin:?}-{rule:05}")))
}
