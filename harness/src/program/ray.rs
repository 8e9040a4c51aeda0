//! Ray queries, and the calls and variables of ray-tracing pipelines.

use super::Model::Absent;
use super::{Builtin, Declaration, Expr, Kind, Mode, Opaque, Printer, Returns, Spelled, Type, Variable};
use crate::test::{Scalar, Stage, TargetEnv};

const BOOL: Returns = Returns::Vector(Kind::Bool, 1);
const UINT: Returns = Returns::Vector(Kind::Number(Scalar::U32), 1);
const TRIPLE: Returns = Returns::Vector(Kind::Number(Scalar::U32), 3);

macro_rules! builtins {
    ($($name:ident: $glsl:literal, $hlsl:literal, $returns:expr;)*) => {$(
        pub const $name: Builtin = Builtin::new($glsl, $hlsl, $returns, Absent);
    )*};
}

builtins! {
    PROCEED: "rayQueryProceedEXT($0)", "$0.Proceed()", BOOL;
    TERMINATE: "rayQueryTerminateEXT($0)", "$0.Abort()", Returns::Void;
    CONFIRM: "rayQueryConfirmIntersectionEXT($0)", "$0.CommitNonOpaqueTriangleHit()", Returns::Void;
    GENERATE: "rayQueryGenerateIntersectionEXT($0, $1)", "$0.CommitProceduralPrimitiveHit($1)", Returns::Void;
    // 0 for a triangle, and 1 for a box.
    CANDIDATE_TYPE: "rayQueryGetIntersectionTypeEXT($0, false)", "$0.CandidateType()", UINT;
    // 0 for nothing, 1 for a triangle, and 2 for a box.
    COMMITTED_TYPE: "rayQueryGetIntersectionTypeEXT($0, true)", "$0.CommittedStatus()", UINT;
    IS_OPAQUE_BOX: "rayQueryGetIntersectionCandidateAABBOpaqueEXT($0)", "(!$0.CandidateProceduralPrimitiveNonOpaque())", BOOL;
    LAUNCH_INDEX: "gl_LaunchIDEXT", "DispatchRaysIndex()", TRIPLE;
    LAUNCH_SIZE: "gl_LaunchSizeEXT", "DispatchRaysDimensions()", TRIPLE;
    HIT_KIND: "gl_HitKindEXT", "HitKind()", UINT;
    IGNORE: "ignoreIntersectionEXT", "IgnoreHit()", Returns::Void;
    ACCEPT_AND_END: "terminateRayEXT", "AcceptHitAndEndSearch()", Returns::Void;
    // Of the distance, the kind, and the variable of the attributes.
    REPORT: "reportIntersectionEXT($0, $1)", "ReportHit($0, $1, $2)", BOOL;
    // Of the index in the table, and the `Carried::Data`.
    CALL: "executeCallableEXT($0, 1)", "CallShader($0, $1)", Returns::Void;
}

/// The named flags of a ray, from the lowest bit up.
const FLAGS: [(&str, &str); 10] = [
    ("Opaque", "FORCE_OPAQUE"),
    ("NoOpaque", "FORCE_NON_OPAQUE"),
    ("TerminateOnFirstHit", "ACCEPT_FIRST_HIT_AND_END_SEARCH"),
    ("SkipClosestHitShader", "SKIP_CLOSEST_HIT_SHADER"),
    ("CullBackFacingTriangles", "CULL_BACK_FACING_TRIANGLES"),
    ("CullFrontFacingTriangles", "CULL_FRONT_FACING_TRIANGLES"),
    ("CullOpaque", "CULL_OPAQUE"),
    ("CullNoOpaque", "CULL_NON_OPAQUE"),
    ("SkipTriangles", "SKIP_TRIANGLES"),
    ("SkipAABB", "SKIP_PROCEDURAL_PRIMITIVES"),
];

/// The constant that has this one bit.
pub fn flag(bit: u32) -> Expr {
    let ((glsl, hlsl), mut call) = (FLAGS[bit.ilog2() as usize], Spelled::new(Type::UINT));
    if glsl.starts_with("Skip") && !glsl.ends_with("Shader") {
        call.extensions.push("GL_EXT_ray_flags_primitive_culling");
    }
    call.finish(format!("gl_RayFlags{glsl}EXT"), format!("RAY_FLAG_{hlsl}"))
}

/// What a shader can ask about a ray, and from `Distance` on about a hit.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Debug)]
pub enum Property {
    Flags,
    Near,
    WorldOrigin,
    WorldDirection,
    Distance,
    Instance,
    CustomIndex,
    Geometry,
    Primitive,
    ObjectOrigin,
    ObjectDirection,
    ObjectToWorld,
    WorldToObject,
    ObjectToWorldRows,
    WorldToObjectRows,
    /// Only a query has this and the next two.
    TableOffset,
    Barycentrics,
    IsFront,
}

/// For each property: the name in GLSL's queries, that in its pipelines, and that in HLSL.
const PROPERTY_NAMES: [[&str; 3]; 18] = [
    ["RayFlags", "IncomingRayFlagsEXT", "RayFlags"],
    ["RayTMin", "RayTminEXT", "RayTMin"],
    ["WorldRayOrigin", "WorldRayOriginEXT", "WorldRayOrigin"],
    ["WorldRayDirection", "WorldRayDirectionEXT", "WorldRayDirection"],
    ["T", "RayTmaxEXT", "RayT"],
    ["InstanceId", "InstanceID", "InstanceIndex"],
    ["InstanceCustomIndex", "InstanceCustomIndexEXT", "InstanceID"],
    ["GeometryIndex", "GeometryIndexEXT", "GeometryIndex"],
    ["PrimitiveIndex", "PrimitiveID", "PrimitiveIndex"],
    ["ObjectRayOrigin", "ObjectRayOriginEXT", "ObjectRayOrigin"],
    ["ObjectRayDirection", "ObjectRayDirectionEXT", "ObjectRayDirection"],
    ["ObjectToWorld", "ObjectToWorldEXT", "ObjectToWorld4x3"],
    ["WorldToObject", "WorldToObjectEXT", "WorldToObject4x3"],
    ["ObjectToWorld", "ObjectToWorld3x4EXT", "ObjectToWorld3x4"],
    ["WorldToObject", "WorldToObject3x4EXT", "WorldToObject3x4"],
    ["InstanceShaderBindingTableRecordOffset", "", "InstanceContributionToHitGroupIndex"],
    ["Barycentrics", "", "TriangleBarycentrics"],
    ["FrontFace", "", "TriangleFrontFace"],
];

impl Property {
    pub const ALL: [Property; 18] = {
        use Property::*;
        [
            Flags,
            Near,
            WorldOrigin,
            WorldDirection,
            Distance,
            Instance,
            CustomIndex,
            Geometry,
            Primitive,
            ObjectOrigin,
            ObjectDirection,
            ObjectToWorld,
            WorldToObject,
            ObjectToWorldRows,
            WorldToObjectRows,
            TableOffset,
            Barycentrics,
            IsFront,
        ]
    };

    fn ty(self) -> Type {
        use Property::*;
        match self {
            Near | Distance => Type::FLOAT,
            WorldOrigin | WorldDirection | ObjectOrigin | ObjectDirection => Type::vector(Scalar::F32, 3),
            ObjectToWorld | WorldToObject => Type::Matrix(Scalar::F32, 4, 3),
            ObjectToWorldRows | WorldToObjectRows => Type::Matrix(Scalar::F32, 3, 4),
            Barycentrics => Type::vector(Scalar::F32, 2),
            IsFront => Type::BOOL,
            _ => Type::UINT,
        }
    }

    /// GLSL has some indices as signed numbers.
    fn finish(self, call: Spelled, glsl: String, hlsl: String) -> Expr {
        call.finish(if self.ty() == Type::UINT { format!("uint({glsl})") } else { glsl }, hlsl)
    }

    /// Of the committed hit, or else of the candidate.
    pub fn of(self, query: &Expr, is_committed: bool) -> Expr {
        let ([glsl, _, hlsl], mut call) = (PROPERTY_NAMES[self as usize], Spelled::new(self.ty()));
        let query = call.operand(query);
        if self < Property::Distance {
            return self.finish(call, format!("rayQueryGet{glsl}EXT({query})"), format!("{query}.{hlsl}()"));
        }
        let glsl = format!("rayQueryGetIntersection{glsl}EXT({query}, {is_committed})");
        let glsl = if self.ty().part_count() == 3 && self.ty().components() == 12 {
            format!("transpose({glsl})")
        } else {
            glsl
        };
        let prefix = match self {
            _ if is_committed => "Committed",
            Property::Distance => "CandidateTriangle",
            _ => "Candidate",
        };
        self.finish(call, glsl, format!("{query}.{prefix}{hlsl}()"))
    }

    /// In a stage of a pipeline.
    pub fn current(self) -> Expr {
        let [_, glsl, hlsl] = PROPERTY_NAMES[self as usize];
        let suffix = if self == Property::Distance { "Current" } else { "" };
        self.finish(Spelled::new(self.ty()), format!("gl_{glsl}"), format!("{hlsl}{suffix}()"))
    }
}

/// The operands that a query and a pipeline both take.
pub struct Launch {
    pub scene: Expr,
    pub flags: Expr,
    pub mask: Expr,
    pub origin: Expr,
    pub near: Expr,
    pub direction: Expr,
    pub far: Expr,
}

impl Launch {
    /// The patterns of the operands before the table's, and of those after them.
    fn operands(&self, call: &mut Spelled) -> (String, String) {
        let mut list = |exprs: &[&Expr]| exprs.iter().map(|expr| call.operand(expr)).collect::<Vec<_>>().join(", ");
        (list(&[&self.scene, &self.flags, &self.mask]), list(&[&self.origin, &self.near, &self.direction, &self.far]))
    }

    /// A statement.
    pub fn start(&self, query: &Expr) -> Expr {
        let mut call = Spelled::new(Type::Void);
        let ((head, ray), query) = (self.operands(&mut call), call.operand(query));
        let hlsl = format!("{{ RayDesc ray = {{ {ray} }}; {query}.TraceRayInline({head}, ray); }}");
        call.finish(format!("rayQueryInitializeEXT({query}, {head}, {ray})"), hlsl)
    }

    /// A statement. `table` has the offset and the stride of the hit groups, and the index of the miss shader.
    pub fn trace(&self, table: [&Expr; 3], payload: &Expr) -> Expr {
        let mut call = Spelled::new(Type::Void);
        let (head, ray) = self.operands(&mut call);
        let (table, payload) = (table.map(|expr| call.operand(expr)).join(", "), call.operand(payload));
        let hlsl = format!("{{ RayDesc ray = {{ {ray} }}; TraceRay({head}, {table}, ray, {payload}); }}");
        call.finish(format!("traceRayEXT({head}, {table}, {ray}, 0)"), hlsl)
    }
}

/// HLSL has some flags in the type, which it adds to those of each ray.
pub fn query_type(hlsl_flags: u32) -> Type {
    Type::opaque(Opaque { glsl: "rayQueryEXT".to_owned(), hlsl: format!("RayQuery<{hlsl_flags}>"), extensions: &[] })
}

/// An acceleration structure in set 0.
pub fn scene(name: &str, binding: u32) -> Expr {
    let (glsl, hlsl) = ("accelerationStructureEXT".to_owned(), "RaytracingAccelerationStructure".to_owned());
    Expr::declared(name, Type::opaque(Opaque { glsl, hlsl, extensions: &[] }), Scene(binding))
}

struct Scene(u32);

impl Declaration for Scene {
    fn declare(&self, variable: &Variable, printer: &mut Printer) {
        let (binding, declarator) = (self.0, printer.declarator(&variable.ty, &variable.name));
        printer.global(printer.pick(
            format!("layout(binding = {binding}) uniform {declarator};"),
            format!("{declarator} : register(t{binding});"),
        ));
    }
}

/// A structure that the stages of a pipeline hand to each other. In HLSL the incoming ones are parameters of `main`, in
/// the order of their first use.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Carried {
    Payload,
    IncomingPayload,
    Data,
    IncomingData,
    Attributes,
}

impl Declaration for Carried {
    fn declare(&self, variable: &Variable, printer: &mut Printer) {
        let declarator = printer.declarator(&variable.ty, &variable.name);
        let storage = match self {
            Carried::Payload => "layout(location = 0) rayPayloadEXT",
            Carried::IncomingPayload => "layout(location = 0) rayPayloadInEXT",
            Carried::Data => "layout(location = 1) callableDataEXT",
            Carried::IncomingData => "layout(location = 1) callableDataInEXT",
            Carried::Attributes => "hitAttributeEXT",
        };
        match self {
            _ if printer.is_glsl() => printer.global(format!("{storage} {declarator};")),
            Carried::IncomingPayload | Carried::IncomingData => printer.parameter(format!("inout {declarator}")),
            Carried::Attributes if printer.stage != Stage::Intersection => printer.parameter(declarator),
            _ => printer.global(format!("static {declarator};")),
        }
    }
}

impl Mode {
    /// What a shader needs for ray queries, or to be a stage of a ray-tracing pipeline.
    pub fn rays(stage: Stage) -> Mode {
        let target = TargetEnv::vulkan(2);
        if !(Stage::RayGeneration..=Stage::Callable).contains(&stage) {
            return Mode { extensions: &["GL_EXT_ray_query"], target, ..Mode::default() };
        }
        let hlsl = format!("[shader(\"{stage:?}\")]").to_lowercase();
        Mode { hlsl, extensions: &["GL_EXT_ray_tracing"], target, ..Mode::default() }
    }

    /// Lets GLSL's rays skip all triangles or all boxes.
    pub fn primitive_culling() -> Mode {
        let extensions = &["GL_EXT_ray_flags_primitive_culling"];
        Mode { glsl: "layout(primitive_culling);".to_owned(), extensions, ..Mode::default() }
    }
}
