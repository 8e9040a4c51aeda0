//! HLSL's built-in object types: textures, samplers, buffers, streams and the like.

use crate::hlsl::check::Ty;
use crate::types::Dim;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Object {
    pub kind: ObjectKind,
    /// The type argument; `void` for a kind that has none.
    pub element: Ty,
    /// The control points of a patch, the flags of a ray query or the alignment of a pointer. Otherwise 0.
    pub number: u32,
}

/// An object type without its template arguments.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum ObjectKind {
    /// Every `Texture*`, typed `Buffer` and `SubpassInput`.
    Texture(Texture),
    Sampler {
        comparison: bool,
    },
    StructuredBuffer(Usage),
    AppendBuffer,
    ConsumeBuffer,
    ByteAddressBuffer(Usage),
    ConstantBuffer,
    TextureBuffer,
    InputPatch,
    OutputPatch,
    Stream(Topology),
    AccelerationStructure,
    RayQuery {
        /// It has `RAYQUERY_FLAG_ALLOW_OPACITY_MICROMAPS`.
        micromaps: bool,
    },
    HitObject,
    /// `vk::BufferPointer<T, alignment>`.
    BufferPointer,
    /// A part of a Direct3D ray-tracing pipeline, such as a hit group. Vulkan takes those from the application.
    Subobject,
    /// `ResourceDescriptorHeap` or `SamplerDescriptorHeap`.
    Heap {
        samplers: bool,
    },
    /// An element of a heap, which converts to a resource.
    HeapEntry {
        samplers: bool,
    },
    /// `texture.mips` or `texture.sample`, whose element is the texture's type; `chosen` after the first subscript.
    Slices {
        chosen: bool,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Texture {
    pub dim: Dim,
    pub arrayed: bool,
    pub multisampled: bool,
    pub usage: Usage,
    /// Has its own sampler: Direct3D 9's `sampler2D`, and `vk::SampledTexture2D`.
    pub combined: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Usage {
    Read,
    ReadWrite,
    RasterizerOrdered,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Topology {
    Point,
    Line,
    Triangle,
}

/// Whether a template argument is written.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Argument {
    Never,
    Optional,
    Required,
}

impl ObjectKind {
    /// The object type of this name. Those in a namespace are spelled with it: `vk::BufferPointer`.
    pub fn from_name(name: &str) -> Option<ObjectKind> {
        let legacy = |dim| Texture { dim, arrayed: false, multisampled: false, usage: Usage::Read, combined: true };
        let subpass = |multisampled| Texture { multisampled, combined: false, ..legacy(Dim::Subpass) };
        Some(match name {
            "SamplerState" | "sampler" | "sampler_state" => ObjectKind::Sampler { comparison: false },
            "SamplerComparisonState" => ObjectKind::Sampler { comparison: true },
            "sampler1D" => ObjectKind::Texture(legacy(Dim::D1)),
            "sampler2D" => ObjectKind::Texture(legacy(Dim::D2)),
            "sampler3D" => ObjectKind::Texture(legacy(Dim::D3)),
            "samplerCUBE" => ObjectKind::Texture(legacy(Dim::Cube)),
            "texture" => ObjectKind::Texture(Texture { combined: false, ..legacy(Dim::D2) }),
            "SubpassInput" => ObjectKind::Texture(subpass(false)),
            "SubpassInputMS" => ObjectKind::Texture(subpass(true)),
            "AppendStructuredBuffer" => ObjectKind::AppendBuffer,
            "ConsumeStructuredBuffer" => ObjectKind::ConsumeBuffer,
            "ConstantBuffer" => ObjectKind::ConstantBuffer,
            "TextureBuffer" => ObjectKind::TextureBuffer,
            "InputPatch" => ObjectKind::InputPatch,
            "OutputPatch" => ObjectKind::OutputPatch,
            "PointStream" => ObjectKind::Stream(Topology::Point),
            "LineStream" => ObjectKind::Stream(Topology::Line),
            "TriangleStream" => ObjectKind::Stream(Topology::Triangle),
            "RaytracingAccelerationStructure" => ObjectKind::AccelerationStructure,
            "RayQuery" => ObjectKind::RayQuery { micromaps: false },
            "dx::HitObject" => ObjectKind::HitObject,
            "vk::BufferPointer" => ObjectKind::BufferPointer,
            "StateObjectConfig"
            | "GlobalRootSignature"
            | "LocalRootSignature"
            | "SubobjectToExportsAssociation"
            | "RaytracingShaderConfig"
            | "RaytracingPipelineConfig"
            | "RaytracingPipelineConfig1"
            | "TriangleHitGroup"
            | "ProceduralPrimitiveHitGroup" => ObjectKind::Subobject,
            _ => return Self::from_prefixed_name(name),
        })
    }

    fn from_prefixed_name(name: &str) -> Option<ObjectKind> {
        let (usage, combined, rest) = if let Some(rest) = name.strip_prefix("RW") {
            (Usage::ReadWrite, false, rest)
        } else if let Some(rest) = name.strip_prefix("RasterizerOrdered") {
            (Usage::RasterizerOrdered, false, rest)
        } else if let Some(rest) = name.strip_prefix("vk::Sampled").filter(|rest| rest.starts_with("Texture")) {
            (Usage::Read, true, rest)
        } else {
            (Usage::Read, false, name)
        };
        let (dim, arrayed, multisampled) = match rest {
            "StructuredBuffer" => return Some(ObjectKind::StructuredBuffer(usage)),
            "ByteAddressBuffer" => return Some(ObjectKind::ByteAddressBuffer(usage)),
            "Buffer" => (Dim::Buffer, false, false),
            "Texture1D" => (Dim::D1, false, false),
            "Texture1DArray" => (Dim::D1, true, false),
            "Texture2D" => (Dim::D2, false, false),
            "Texture2DArray" => (Dim::D2, true, false),
            "Texture2DMS" => (Dim::D2, false, true),
            "Texture2DMSArray" => (Dim::D2, true, true),
            "Texture3D" => (Dim::D3, false, false),
            "TextureCube" if usage == Usage::Read => (Dim::Cube, false, false),
            "TextureCubeArray" if usage == Usage::Read => (Dim::Cube, true, false),
            _ => return None,
        };
        Some(ObjectKind::Texture(Texture { dim, arrayed, multisampled, usage, combined }))
    }

    /// The name that `from_name` takes, for messages.
    pub fn name(self) -> String {
        let prefix = |usage| match usage {
            Usage::Read => "",
            Usage::ReadWrite => "RW",
            Usage::RasterizerOrdered => "RasterizerOrdered",
        };
        match self {
            ObjectKind::Texture(texture) => {
                let base = match texture.dim {
                    Dim::Buffer => "Buffer",
                    Dim::Subpass => "SubpassInput",
                    Dim::D1 => "Texture1D",
                    Dim::D3 => "Texture3D",
                    Dim::Cube => "TextureCube",
                    _ => "Texture2D",
                };
                let prefix = if texture.combined { "vk::Sampled" } else { prefix(texture.usage) };
                let samples = if texture.multisampled { "MS" } else { "" };
                format!("{prefix}{base}{samples}{}", if texture.arrayed { "Array" } else { "" })
            }
            ObjectKind::Sampler { comparison: false } => "SamplerState".into(),
            ObjectKind::Sampler { comparison: true } => "SamplerComparisonState".into(),
            ObjectKind::StructuredBuffer(usage) => format!("{}StructuredBuffer", prefix(usage)),
            ObjectKind::ByteAddressBuffer(usage) => format!("{}ByteAddressBuffer", prefix(usage)),
            ObjectKind::AppendBuffer => "AppendStructuredBuffer".into(),
            ObjectKind::ConsumeBuffer => "ConsumeStructuredBuffer".into(),
            ObjectKind::Stream(topology) => format!("{topology:?}Stream"),
            ObjectKind::AccelerationStructure => "RaytracingAccelerationStructure".into(),
            ObjectKind::BufferPointer => "vk::BufferPointer".into(),
            ObjectKind::RayQuery { .. } => "RayQuery".into(),
            ObjectKind::HitObject => "dx::HitObject".into(),
            ObjectKind::Heap { .. } => "descriptor heap".into(),
            ObjectKind::HeapEntry { .. } => "descriptor heap entry".into(),
            ObjectKind::Slices { .. } => "texture subscript".into(),
            _ => format!("{self:?}"),
        }
    }

    /// The type argument, which comes first. An optional one is `float4` when it is left out.
    pub fn element_argument(self) -> Argument {
        use ObjectKind::*;
        match self {
            Texture(_) => Argument::Optional,
            Sampler { .. } | ByteAddressBuffer(_) | AccelerationStructure | RayQuery { .. } | HitObject | Subobject => {
                Argument::Never
            }
            _ => Argument::Required,
        }
    }

    pub fn has_element(self) -> bool {
        self.element_argument() != Argument::Never
    }

    /// The number after any type argument: samples, control points, ray flags or an alignment.
    pub fn number_argument(self) -> Argument {
        match self {
            ObjectKind::Texture(Texture { multisampled: true, .. }) | ObjectKind::BufferPointer => Argument::Optional,
            ObjectKind::InputPatch | ObjectKind::OutputPatch | ObjectKind::RayQuery { .. } => Argument::Required,
            _ => Argument::Never,
        }
    }

    /// Whether an application binds it through a descriptor.
    pub fn is_resource(self) -> bool {
        use ObjectKind::*;
        !matches!(self, InputPatch | OutputPatch | Stream(_) | RayQuery { .. } | HitObject | BufferPointer | Subobject)
            && !matches!(self, Heap { .. } | HeapEntry { .. } | Slices { .. })
    }

    /// The letter of the registers that Direct3D binds it to.
    pub fn register_letter(self) -> char {
        match self {
            ObjectKind::Sampler { .. } => 's',
            ObjectKind::ConstantBuffer => 'b',
            _ if self.usage() == Usage::Read => 't',
            _ => 'u',
        }
    }

    pub fn usage(self) -> Usage {
        match self {
            ObjectKind::Texture(Texture { usage, .. })
            | ObjectKind::StructuredBuffer(usage)
            | ObjectKind::ByteAddressBuffer(usage) => usage,
            ObjectKind::AppendBuffer | ObjectKind::ConsumeBuffer => Usage::ReadWrite,
            _ => Usage::Read,
        }
    }
}

impl Texture {
    /// The components that address a texel or a sampling position, with the array layer.
    pub fn coordinates(self) -> u8 {
        self.dim.coordinates() + u8::from(self.arrayed)
    }

    /// Whether it can be sampled, and so has mip levels.
    pub fn is_sampled(self) -> bool {
        self.usage == Usage::Read && !self.multisampled && !matches!(self.dim, Dim::Buffer | Dim::Subpass)
    }
}
