//! What each semantic means in each stage.

use spirv::BuiltIn;

use crate::hlsl::numeric::Base;
use crate::target::Stage;

/// A semantic in upper case, with the number at its end apart.
#[derive(Clone, Debug)]
pub struct Semantic {
    pub name: String,
    pub index: u32,
    /// As it is written, or would be with this index.
    pub text: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Meaning {
    /// An ordinary variable with a location.
    User,
    /// A colour attachment.
    Target,
    Builtin(BuiltIn),
    /// Direct3D 9's `VFACE`: 1 for a front face, else -1.
    Facing,
}

/// The type that Vulkan gives a built-in variable.
#[derive(Clone, Copy)]
pub enum Stored {
    Vector(Base, u8),
    Array(Base, u32),
}

impl Semantic {
    pub fn parse(text: &str) -> Semantic {
        let name = text.trim_end_matches(|c: char| c.is_ascii_digit());
        Semantic {
            name: name.to_ascii_uppercase(),
            index: text[name.len()..].parse().unwrap_or(0),
            text: text.to_owned(),
        }
    }

    /// Moves on to the semantic of the next member.
    pub fn advance(&mut self, count: u32) {
        self.index = self.index.saturating_add(count);
        self.text = format!("{}{}", &self.text[..self.name.len()], self.index);
    }

    pub fn is_system_value(&self) -> bool {
        self.name.starts_with("SV_")
    }

    /// A system value that the stage does not produce or consume passes through it as an ordinary variable.
    pub fn meaning(&self, stage: Stage, is_input: bool, dx9: bool) -> Meaning {
        use Stage::*;
        let (reads, writes) = (|only| is_input && stage == only, |only| !is_input && stage == only);
        let in_vertex_record = if is_input { stage != Vertex } else { stage != Fragment };
        let reaches_rasterizer = !is_input && matches!(stage, Vertex | TessEvaluation | Geometry | Mesh);
        let name = match self.name.as_str() {
            "POSITION" if dx9 && writes(Vertex) => "POSITION",
            "VPOS" if dx9 && reads(Fragment) => "POSITION",
            "COLOR" if dx9 => "TARGET",
            "DEPTH" if dx9 => "DEPTH",
            "PSIZE" if dx9 && writes(Vertex) => return Meaning::Builtin(BuiltIn::PointSize),
            "VFACE" if dx9 && reads(Fragment) => return Meaning::Facing,
            name => name.strip_prefix("SV_").unwrap_or(""),
        };
        Meaning::Builtin(match name {
            "TARGET" if writes(Fragment) => return Meaning::Target,
            "POSITION" if reads(Fragment) => BuiltIn::FragCoord,
            "POSITION" if in_vertex_record => BuiltIn::Position,
            "CLIPDISTANCE" if in_vertex_record => BuiltIn::ClipDistance,
            "CULLDISTANCE" if in_vertex_record => BuiltIn::CullDistance,
            "VERTEXID" if reads(Vertex) => BuiltIn::VertexIndex,
            "INSTANCEID" if reads(Vertex) => BuiltIn::InstanceIndex,
            "STARTVERTEXLOCATION" if reads(Vertex) => BuiltIn::BaseVertex,
            "STARTINSTANCELOCATION" if reads(Vertex) => BuiltIn::BaseInstance,
            "PRIMITIVEID" if is_input && stage != Vertex || writes(Geometry) || writes(Mesh) => BuiltIn::PrimitiveId,
            "RENDERTARGETARRAYINDEX" if reads(Fragment) || reaches_rasterizer => BuiltIn::Layer,
            "VIEWPORTARRAYINDEX" if reads(Fragment) || reaches_rasterizer => BuiltIn::ViewportIndex,
            "SHADINGRATE" if reads(Fragment) => BuiltIn::ShadingRateKHR,
            "SHADINGRATE" if reaches_rasterizer && stage != TessEvaluation => BuiltIn::PrimitiveShadingRateKHR,
            "CULLPRIMITIVE" if writes(Mesh) => BuiltIn::CullPrimitiveEXT,
            "VIEWID" if is_input && stage != Compute => BuiltIn::ViewIndex,
            "OUTPUTCONTROLPOINTID" if reads(TessControl) => BuiltIn::InvocationId,
            "GSINSTANCEID" if reads(Geometry) => BuiltIn::InvocationId,
            "DOMAINLOCATION" if reads(TessEvaluation) => BuiltIn::TessCoord,
            "TESSFACTOR" if writes(TessControl) || reads(TessEvaluation) => BuiltIn::TessLevelOuter,
            "INSIDETESSFACTOR" if writes(TessControl) || reads(TessEvaluation) => BuiltIn::TessLevelInner,
            "ISFRONTFACE" if reads(Fragment) => BuiltIn::FrontFacing,
            "SAMPLEINDEX" if reads(Fragment) => BuiltIn::SampleId,
            "COVERAGE" if stage == Fragment => BuiltIn::SampleMask,
            "INNERCOVERAGE" if reads(Fragment) => BuiltIn::FullyCoveredEXT,
            "BARYCENTRICS" if reads(Fragment) => BuiltIn::BaryCoordKHR,
            "DEPTH" | "DEPTHGREATEREQUAL" | "DEPTHLESSEQUAL" if writes(Fragment) => BuiltIn::FragDepth,
            "STENCILREF" if writes(Fragment) => BuiltIn::FragStencilRefEXT,
            _ if !is_input || !stage.has_workgroups() => return Meaning::User,
            "DISPATCHTHREADID" => BuiltIn::GlobalInvocationId,
            "GROUPID" => BuiltIn::WorkgroupId,
            "GROUPTHREADID" => BuiltIn::LocalInvocationId,
            "GROUPINDEX" => BuiltIn::LocalInvocationIndex,
            _ => return Meaning::User,
        })
    }
}

/// The built-in that `[[vk::builtin("name")]]` names.
pub fn builtin_named(name: &str) -> Option<BuiltIn> {
    Some(match name {
        "PointSize" => BuiltIn::PointSize,
        "HelperInvocation" => BuiltIn::HelperInvocation,
        "BaseVertex" => BuiltIn::BaseVertex,
        "BaseInstance" => BuiltIn::BaseInstance,
        "DrawIndex" => BuiltIn::DrawIndex,
        "DeviceIndex" => BuiltIn::DeviceIndex,
        "ViewportMaskNV" => BuiltIn::ViewportMaskNV,
        _ => return None,
    })
}

/// Of the built-ins that `[[vk::builtin]]` names, those that no stage writes.
pub fn is_only_read(builtin: BuiltIn) -> bool {
    use BuiltIn::*;
    matches!(builtin, HelperInvocation | BaseVertex | BaseInstance | DrawIndex | DeviceIndex)
}

pub fn stored_type(builtin: BuiltIn) -> Stored {
    use BuiltIn::*;
    match builtin {
        Position | FragCoord => Stored::Vector(Base::F32, 4),
        TessCoord | BaryCoordKHR | BaryCoordNoPerspKHR => Stored::Vector(Base::F32, 3),
        PointSize | FragDepth => Stored::Vector(Base::F32, 1),
        GlobalInvocationId | WorkgroupId | LocalInvocationId => Stored::Vector(Base::U32, 3),
        FrontFacing | HelperInvocation | FullyCoveredEXT | CullPrimitiveEXT => Stored::Vector(Base::Bool, 1),
        TessLevelOuter => Stored::Array(Base::F32, 4),
        TessLevelInner => Stored::Array(Base::F32, 2),
        SampleMask | ViewportMaskNV => Stored::Array(Base::U32, 1),
        _ => Stored::Vector(Base::U32, 1),
    }
}

/// Whether a stage that reads several vertices has this built-in for each of them.
pub fn is_per_vertex(builtin: BuiltIn) -> bool {
    matches!(builtin, BuiltIn::Position | BuiltIn::PointSize | BuiltIn::ClipDistance | BuiltIn::CullDistance)
}
