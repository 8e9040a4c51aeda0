//! What a declaration says beside its type.

use super::ExprId;
use crate::base::Name;

#[derive(Clone, Debug, Default)]
pub struct Qualifiers {
    pub storage: Storage,
    pub precision: Precision,
    pub flags: Flags,
    /// The built-in that this variable or member is in SPIR-V.
    pub builtin: Option<spirv::BuiltIn>,
    /// Boxed, since most variables have none.
    layout: Option<Box<Layout>>,
}

impl Qualifiers {
    pub fn new(storage: Storage) -> Self {
        Self { storage, ..Self::default() }
    }

    pub fn layout(&self) -> &Layout {
        self.layout.as_deref().unwrap_or(const { &Layout::NONE })
    }

    pub fn layout_mut(&mut self) -> &mut Layout {
        self.layout.get_or_insert_default()
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub enum Storage {
    /// A function's own variable, or a member of a plain structure.
    #[default]
    Local,
    /// A global of one invocation.
    Private,
    /// A constant or specialization constant: the variable's initializer stands for it.
    Const,
    /// A parameter that is copied in. With [`Flags::CONST`] it is read-only.
    ParamIn,
    ParamOut,
    ParamInOut,
    Input,
    Output,
    /// Uniform blocks, loose uniforms and opaque resources.
    Uniform,
    Buffer,
    PushConstant,
    ShaderRecord,
    Shared,
    TaskPayload,
    RayPayload,
    IncomingRayPayload,
    HitAttribute,
    CallableData,
    IncomingCallableData,
    HitObjectAttribute {
        nv: bool,
    },
    TileImage,
    /// A storage class given by its number.
    Spirv(u32),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Default)]
pub enum Precision {
    #[default]
    None,
    Low,
    Medium,
    High,
}

impl Precision {
    pub fn is_relaxed(self) -> bool {
        matches!(self, Precision::Low | Precision::Medium)
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
    pub struct Flags: u64 {
        /// Read-only, though not a compile-time constant.
        const CONST = 1 << 0;
        const INVARIANT = 1 << 1;
        const PRECISE = 1 << 2;
        const NONUNIFORM = 1 << 3;
        const SMOOTH = 1 << 4;
        const FLAT = 1 << 5;
        const NOPERSPECTIVE = 1 << 6;
        const EXPLICIT_INTERPOLATION = 1 << 7;
        const CENTROID = 1 << 8;
        const SAMPLE = 1 << 9;
        const PATCH = 1 << 10;
        const PER_VERTEX = 1 << 11;
        const PER_PRIMITIVE = 1 << 12;
        const PER_VIEW = 1 << 13;
        const PER_TASK = 1 << 14;
        const COHERENT = 1 << 15;
        const DEVICE_COHERENT = 1 << 16;
        const QUEUE_FAMILY_COHERENT = 1 << 17;
        const WORKGROUP_COHERENT = 1 << 18;
        const SUBGROUP_COHERENT = 1 << 19;
        const SHADER_CALL_COHERENT = 1 << 20;
        const NONPRIVATE = 1 << 21;
        const VOLATILE = 1 << 22;
        const RESTRICT = 1 << 23;
        const READONLY = 1 << 24;
        const WRITEONLY = 1 << 25;
        const NONTEMPORAL = 1 << 26;
        /// A parameter that is the caller's own variable, not a copy.
        const BY_REFERENCE = 1 << 27;
        /// A parameter that becomes a literal operand.
        const LITERAL = 1 << 28;
        /// Initialized to zero with `= {}`.
        const NULL_INITIALIZED = 1 << 29;
        /// The linker gave it binding 0 for want of any other.
        const DEFAULT_BINDING = 1 << 30;
        /// An image that is the current tile of an attachment (`tile_attachmentQCOM`).
        const TILE_ATTACHMENT = 1 << 31;
        /// A second view of another variable's descriptor. It is not reflected, and is declared only if it is used.
        const SHARES_DESCRIPTOR = 1 << 32;
        /// Shared memory or a buffer's member that keeps its 32-bit floats as integers, for an atomic comparison.
        const FLOAT_BITS = 1 << 33;

        const INTERPOLATION = Self::SMOOTH.bits() | Self::FLAT.bits() | Self::NOPERSPECTIVE.bits()
            | Self::EXPLICIT_INTERPOLATION.bits();
        const AUXILIARY = Self::CENTROID.bits() | Self::SAMPLE.bits() | Self::PATCH.bits() | Self::PER_VERTEX.bits();
        const ANY_COHERENT = Self::COHERENT.bits() | Self::DEVICE_COHERENT.bits() | Self::QUEUE_FAMILY_COHERENT.bits()
            | Self::WORKGROUP_COHERENT.bits() | Self::SUBGROUP_COHERENT.bits() | Self::SHADER_CALL_COHERENT.bits();
        /// The memory qualifiers that change how an access is made.
        const ACCESS = Self::ANY_COHERENT.bits() | Self::NONPRIVATE.bits() | Self::VOLATILE.bits()
            | Self::NONTEMPORAL.bits();
        const MEMORY = Self::ACCESS.bits() | Self::RESTRICT.bits() | Self::READONLY.bits() | Self::WRITEONLY.bits();
    }
}

/// The rules that place a block's members.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Packing {
    Shared,
    Packed,
    Std140,
    Std430,
    Scalar,
    /// As `Std140`, but a vector is aligned as its scalar unless it would straddle 16 bytes.
    RelaxedStd140,
    /// As `Std430`, with the same relaxation.
    RelaxedStd430,
    /// Direct3D's constant buffers: 16-byte registers, and no padding after an array's last element.
    DirectXConstant,
    /// Direct3D's structured buffers: packed as in C.
    DirectXStructured,
}

/// In SPIR-V's sense. HLSL's `row_major` is `ColumnMajor`, since its rows are SPIR-V's columns.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub enum MatrixOrder {
    #[default]
    ColumnMajor,
    RowMajor,
    /// As `ColumnMajor`, for a matrix that another member follows within its last register. SPIR-V counts that as
    /// an overlap, unless the matrix is an array of its columns.
    ColumnArray,
}

/// An HLSL `register(kind index, space)`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Register {
    /// `b`, `t`, `s` or `u`: as written, or as the resource's type implies.
    pub kind: char,
    pub index: Option<u32>,
    pub space: Option<u32>,
}

/// A decoration that is passed to SPIR-V as it is.
#[derive(Clone, PartialEq, Debug)]
pub struct Decoration {
    pub number: u32,
    pub operands: DecorationOperands,
}

#[derive(Clone, PartialEq, Debug)]
pub enum DecorationOperands {
    Literals(Vec<u32>),
    /// Constants, or variables by their `Variable` expressions.
    Ids(Vec<ExprId>),
    Strings(Vec<Name>),
}

/// How a uniform or buffer lives in a descriptor heap instead of having a binding.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Heap {
    /// An array that is the whole heap, whatever length its type has.
    Descriptors { stride: Option<u32> },
    /// A block of descriptors and data. `offset` is a `uint`: a constant expression or a push constant.
    Structured { samplers: bool, offset: Option<ExprId> },
}

#[derive(Clone, PartialEq, Debug)]
pub struct Layout {
    pub packing: Option<Packing>,
    pub matrix_order: Option<MatrixOrder>,
    pub location: Option<u32>,
    pub component: Option<u32>,
    pub index: Option<u32>,
    pub set: Option<u32>,
    pub binding: Option<u32>,
    pub register: Option<Register>,
    pub offset: Option<u32>,
    pub align: Option<u32>,
    pub format: Option<spirv::ImageFormat>,
    pub input_attachment_index: Option<u32>,
    pub constant_id: Option<u32>,
    pub stream: Option<u32>,
    pub xfb_buffer: Option<u32>,
    pub xfb_offset: Option<u32>,
    pub xfb_stride: Option<u32>,
    pub buffer_reference: bool,
    pub buffer_reference_align: Option<u32>,
    pub heap: Option<Heap>,
    /// The bytes that a descriptor in a heap takes, where the shader says so.
    pub descriptor_size: Option<u32>,
    pub decorations: Vec<Decoration>,
    /// For reflection: the type of a resource as HLSL spells it.
    pub hlsl_type: Option<Name>,
    /// For reflection: HLSL's semantic of an input or output.
    pub semantic: Option<Name>,
}

impl Layout {
    pub const NONE: Layout = Layout {
        packing: None,
        matrix_order: None,
        location: None,
        component: None,
        index: None,
        set: None,
        binding: None,
        register: None,
        offset: None,
        align: None,
        format: None,
        input_attachment_index: None,
        constant_id: None,
        stream: None,
        xfb_buffer: None,
        xfb_offset: None,
        xfb_stride: None,
        buffer_reference: false,
        buffer_reference_align: None,
        heap: None,
        descriptor_size: None,
        decorations: Vec::new(),
        hlsl_type: None,
        semantic: None,
    };
}

impl Default for Layout {
    fn default() -> Self {
        Self::NONE
    }
}
