//! What an application needs to know to use a compiled shader: its resources, inputs, outputs and constants.
//!
//! Offsets and strides come from the same code as the module's decorations, so the two always agree.

mod collect;
mod declarations;
mod format;
#[cfg(feature = "json")]
mod json;
mod lengths;
mod pipeline;
mod resources;

pub(crate) use collect::{reflect, workgroup_size};
pub use format::Format;
pub use pipeline::{Binding, DescriptorType, PipelineLayout, PushConstantRange, SetLayout, vulkan_stage_flags};
pub(crate) use resources::{Sampling, Uses};

pub use crate::types::Scalar;

use crate::target::Stage;

/// The interface of all the stages of one compilation.
#[derive(Clone, PartialEq, Debug, Default)]
#[non_exhaustive]
pub struct Reflection {
    /// In pipeline order.
    pub entry_points: Vec<EntryPoint>,
    /// In the order of declaration, used or not. One that several stages declare alike is listed once.
    pub resources: Vec<Resource>,
    /// In the order of their ids.
    pub specialization_constants: Vec<SpecializationConstant>,
    /// What [`Type::Struct`] and [`Type::Address`] index. A structure is here once for each layout that it has.
    pub structs: Vec<Struct>,
}

/// One stage.
#[derive(Clone, PartialEq, Debug)]
#[non_exhaustive]
pub struct EntryPoint {
    /// Its name in the module.
    pub name: String,
    /// The stage that it runs in.
    pub stage: Stage,
    /// Built-in variables are not listed.
    pub inputs: Vec<Varying>,
    /// Built-in variables are not listed.
    pub outputs: Vec<Varying>,
    /// Before specialization, for the stages that have workgroups.
    pub workgroup_size: Option<[u32; 3]>,
}

/// An input or output of a stage.
#[derive(Clone, PartialEq, Debug)]
#[non_exhaustive]
pub struct Varying {
    /// For a block without an instance name, the block's name.
    pub name: String,
    /// Includes the array of vertices, in the stages that have one.
    pub ty: Type,
    /// `None` where the source gives none, or gives it for each member.
    pub location: Option<u32>,
    /// The first component within the location.
    pub component: u32,
    /// HLSL's semantic with its index, as it is written.
    pub semantic: Option<String>,
}

/// Something that the application binds or sets.
#[derive(Clone, PartialEq, Debug)]
#[non_exhaustive]
pub struct Resource {
    /// For a block without an instance name, the block's name.
    pub name: String,
    /// How it is bound.
    pub kind: ResourceKind,
    /// An outer [`Type::Array`] of a kind that has descriptors is an array of descriptors.
    pub ty: Type,
    /// The descriptor set.
    pub set: Option<u32>,
    /// The binding within the set.
    pub binding: Option<u32>,
    /// The location of a uniform outside a block, in OpenGL.
    pub location: Option<u32>,
    /// The attachment that an input attachment reads.
    pub input_attachment_index: Option<u32>,
    /// The stages whose reachable code names it.
    pub stages: Vec<Stage>,
    /// The stages that a layout must give it to. Beside `stages`, those whose module keeps a use that can never run.
    pub visibility: Vec<Stage>,
    /// What its declaration allows.
    pub access: Access,
    /// The format that the module declares for an image or a texel buffer.
    pub format: Option<Format>,
    /// A module samples this texture, or samples with this sampler. A texture that is only fetched from is not sampled.
    pub sampled: bool,
    /// A module compares depths with this texture or sampler. If none samples with it, its type says so.
    pub comparison: bool,
    /// For the texture of a combined sampler that was split, the sampler's index in [`Reflection::resources`].
    pub split_sampler: Option<usize>,
    /// HLSL's type without array dimensions, such as `RWStructuredBuffer<Particle>` or `cbuffer`.
    pub hlsl_type: Option<String>,
    /// HLSL's `register`, before any shift.
    pub register: Option<Register>,
}

impl Resource {
    /// The type of one descriptor, without the array dimensions around it.
    pub fn element_type(&self) -> &Type {
        let mut ty = &self.ty;
        while let Type::Array { element, .. } = ty {
            ty = element;
        }
        ty
    }

    /// The number of descriptors before specialization. `None` for a run-time array.
    pub fn descriptor_count(&self) -> Option<u32> {
        let (mut ty, mut count) = (&self.ty, 1u32);
        while let Type::Array { element, length, .. } = ty {
            (ty, count) = (element, count.saturating_mul((*length)?));
        }
        Some(count)
    }
}

/// What a shader may do with a resource.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Access {
    /// It is both `readonly` and `writeonly`, so only its size can be asked for.
    None,
    /// It is only read.
    Read,
    /// It is only written.
    Write,
    /// It may be read and written.
    ReadWrite,
}

impl Access {
    fn new(reads: bool, writes: bool) -> Self {
        match (reads, writes) {
            (false, false) => Access::None,
            (true, false) => Access::Read,
            (false, true) => Access::Write,
            (true, true) => Access::ReadWrite,
        }
    }

    fn union(self, other: Access) -> Access {
        Access::new(self.reads() || other.reads(), self.writes() || other.writes())
    }

    /// Whether it may be read.
    pub fn reads(self) -> bool {
        matches!(self, Access::Read | Access::ReadWrite)
    }

    /// Whether it may be written.
    pub fn writes(self) -> bool {
        matches!(self, Access::Write | Access::ReadWrite)
    }
}

/// HLSL's `register(t3, space1)`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[non_exhaustive]
pub struct Register {
    /// `b`, `t`, `s` or `u`.
    pub letter: char,
    /// The number after the letter.
    pub index: u32,
    /// 0 where none is written.
    pub space: u32,
}

/// Vulkan's descriptor types, and what is passed without a descriptor.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[non_exhaustive]
pub enum ResourceKind {
    /// A uniform block or constant buffer.
    UniformBuffer,
    /// A buffer block, or a structured or byte-address buffer.
    StorageBuffer,
    /// A sampler without an image.
    Sampler,
    /// An image without a sampler.
    SampledImage,
    /// An image with its sampler.
    CombinedImageSampler,
    /// An image that is loaded from and stored to.
    StorageImage,
    /// A buffer that is read as texels.
    UniformTexelBuffer,
    /// A buffer that is read and written as texels.
    StorageTexelBuffer,
    /// A subpass input.
    InputAttachment,
    /// What rays are traced against.
    AccelerationStructure,
    /// The push constant block.
    PushConstants,
    /// The data of a shader binding table's record.
    ShaderRecord,
    /// OpenGL's `atomic_uint`.
    AtomicCounter,
    /// Any other uniform outside a block.
    Uniform,
}

impl ResourceKind {
    /// Whether a shader can write such a resource, unless it is declared otherwise.
    fn is_storage(self) -> bool {
        matches!(self, Self::StorageBuffer | Self::StorageImage | Self::StorageTexelBuffer | Self::AtomicCounter)
    }
}

/// A constant that the application may set when it makes a pipeline.
#[derive(Clone, PartialEq, Debug)]
#[non_exhaustive]
pub struct SpecializationConstant {
    /// Its `constant_id`.
    pub id: u32,
    /// A workgroup size is called `local_size_x`, `local_size_y` or `local_size_z`.
    pub name: String,
    /// Its type.
    pub scalar: Scalar,
    /// The bits of the value that it has unless it is set.
    pub default_bits: u64,
}

/// A type with its layout. Strides are in bytes, and `None` outside a buffer.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
#[non_exhaustive]
pub enum Type {
    /// In a buffer, a boolean is a 32-bit integer.
    Scalar(Scalar),
    /// A vector and the number of its components.
    Vector(Scalar, u32),
    /// A matrix of floats as SPIR-V sees it, where HLSL's rows are the columns. Other matrices are arrays of vectors.
    #[non_exhaustive]
    Matrix {
        /// The type of a component.
        scalar: Scalar,
        /// The number of column vectors.
        columns: u32,
        /// The components of a column.
        rows: u32,
        /// Between columns, or with `row_major` between rows.
        stride: Option<u64>,
        /// The components of a row are next to each other.
        row_major: bool,
    },
    /// An array.
    #[non_exhaustive]
    Array {
        /// The type of an element.
        element: Box<Type>,
        /// Before specialization; `None` for a run-time array.
        length: Option<u32>,
        /// The id of the specialization constant whose value is the length.
        length_constant: Option<u32>,
        /// The ids of all specialization constants that the length is computed from.
        length_depends_on: Vec<u32>,
        /// Between elements.
        stride: Option<u64>,
    },
    /// An index into [`Reflection::structs`].
    Struct(usize),
    /// The 64-bit device address of the block at this index of [`Reflection::structs`].
    Address(usize),
    /// A texture, a storage image or a texel buffer.
    #[non_exhaustive]
    Image {
        /// Its shape.
        dimension: Dimension,
        /// What a shader reads from it.
        scalar: Scalar,
        /// It has layers.
        arrayed: bool,
        /// It has several samples for each texel.
        multisampled: bool,
        /// It is sampled with a depth comparison.
        depth: bool,
    },
    /// A sampler, an acceleration structure, or another handle.
    Opaque,
}

/// The shape of an image.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[non_exhaustive]
pub enum Dimension {
    /// A row of texels.
    D1,
    /// Also rectangles and attachments.
    D2,
    /// A volume.
    D3,
    /// Six faces.
    Cube,
    /// A buffer of texels.
    Buffer,
}

/// A structure or block.
#[derive(Clone, PartialEq, Debug, Default)]
#[non_exhaustive]
pub struct Struct {
    /// The name of the type.
    pub name: String,
    /// In a buffer, where its last member ends. A run-time array counts as empty.
    pub size: Option<u64>,
    /// In the order of declaration.
    pub members: Vec<Member>,
}

/// A member of a [`Struct`].
#[derive(Clone, PartialEq, Debug)]
#[non_exhaustive]
pub struct Member {
    /// Its name.
    pub name: String,
    /// Its type.
    pub ty: Type,
    /// In a buffer, the bytes from the start of the structure.
    pub offset: Option<u64>,
    /// In a block of inputs or outputs.
    pub location: Option<u32>,
}

/// Why shaders have no common [`PipelineLayout`], or a block cannot be declared on the CPU.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct LayoutError(String);

impl std::fmt::Display for LayoutError {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for LayoutError {}
