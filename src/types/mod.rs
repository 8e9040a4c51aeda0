//! Interned types, qualifiers and the layout engine.
//!
//! Layout, storage and precision are no part of a type's identity.

mod image;
mod interface;
pub mod layout;
mod locations;
mod qualifiers;
mod scalar;
mod store;

pub use image::*;
pub use locations::{Claim, Clash, Locations};
pub use qualifiers::*;
pub use scalar::Scalar;
pub use store::Types;

use crate::base::{Name, define_id};
use crate::source::Span;

define_id!(TypeId);
define_id!(StructId);
define_id! {
    /// An array whose length comes from its use or from a later declaration.
    ImplicitId
}
define_id! {
    /// An expression of the typed tree. A type holds one where a specialization constant sizes it.
    ExprId
}
define_id!(SpirvTypeId);

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Type {
    /// The type of what could not be checked.
    Error,
    Void,
    Scalar(Scalar),
    /// Two to four components.
    Vector(Scalar, u8),
    /// Two to four column vectors of two to four `rows`, as in SPIR-V. The scalar need not be a float.
    Matrix {
        scalar: Scalar,
        columns: u8,
        rows: u8,
    },
    Array {
        element: TypeId,
        length: ArrayLength,
    },
    /// A structure or an interface block.
    Struct(StructId),
    Image(Image),
    Sampler {
        shadow: bool,
    },
    AtomicCounter,
    AccelerationStructure,
    RayQuery,
    /// `hitObjectEXT`, or with `nv` `hitObjectNV`.
    HitObject {
        nv: bool,
    },
    /// A string literal, for `debugPrintf` and instruction operands.
    String,
    /// A 64-bit device address of a block (`buffer_reference`).
    Reference(StructId),
    /// Names a uniform or storage block, so that locals, parameters and structures can hold a buffer.
    /// The passes resolve each use to one variable.
    Handle {
        block: StructId,
        storage: Storage,
    },
    /// `usage` is absent for the first NV extension's matrices.
    CooperativeMatrix {
        scalar: Scalar,
        scope: Extent,
        rows: Extent,
        columns: Extent,
        usage: Option<Extent>,
    },
    /// `coopvecNV`.
    CooperativeVector {
        scalar: Scalar,
        length: Extent,
    },
    /// A `vector<T, N>` whose length is not a literal from two to four.
    LongVector {
        scalar: Scalar,
        length: Extent,
    },
    /// Any other SPIR-V type, spelled out: `spirv_type`, tensors, tensor layouts and views.
    Spirv(SpirvTypeId),
}

/// A number in a type.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Extent {
    Fixed(u32),
    /// Equal types need equal `expr`s, so a checker uses one node for each specialization constant.
    Specialized {
        expr: ExprId,
        default: u32,
    },
}

impl Extent {
    /// The number before any specialization.
    pub fn value(self) -> u32 {
        match self {
            Extent::Fixed(value) | Extent::Specialized { default: value, .. } => value,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum ArrayLength {
    Sized(Extent),
    /// Written `[]`. Every expression that names the array shares the declaration's [`Implicit`].
    Implicit(ImplicitId),
    /// Known only on the device.
    Runtime,
}

impl ArrayLength {
    pub const fn fixed(length: u32) -> Self {
        ArrayLength::Sized(Extent::Fixed(length))
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Implicit {
    /// One more than the highest constant index so far.
    pub used: u32,
    pub dynamically_indexed: bool,
    /// Set by a redeclaration, a layout or the linker. One that stays `None` after linking is a run-time array.
    pub length: Option<u32>,
}

#[derive(Clone, Debug)]
pub struct Struct {
    pub name: Name,
    pub span: Span,
    pub members: Vec<Member>,
    /// For an interface block, its qualifiers with the defaults filled in: storage, packing and matrix order.
    pub block: Option<Qualifiers>,
}

#[derive(Clone, Debug)]
pub struct Member {
    pub name: Name,
    pub span: Span,
    pub ty: TypeId,
    /// In a block, with what the member inherits from the block.
    pub qualifiers: Qualifiers,
}

/// A type given by its SPIR-V instruction.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct SpirvType {
    pub opcode: u32,
    pub operands: Vec<TypeOperand>,
    /// Size and alignment in a buffer, where it may be in one.
    pub size_and_alignment: Option<(u32, u32)>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum TypeOperand {
    Literal(u32),
    Type(TypeId),
    /// What a pointer points to, with the layout that it has there.
    Pointee(TypeId, Option<layout::Rules>),
    /// The id of a 32-bit unsigned constant.
    Number(Extent),
    /// The id of a boolean constant.
    Bool(bool),
    /// The id of any constant expression.
    Constant(ExprId),
}
