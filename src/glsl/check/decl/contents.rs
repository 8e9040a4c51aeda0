//! What a type holds at any depth. The answer for each structure is worked out once.

use std::fmt::Display;

use super::super::Checker;
use crate::source::Span;
use crate::target::Extension::*;
use crate::types::{ArrayLength, Extent, Scalar, Type, TypeId};

bitflags::bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
    pub struct Contents: u32 {
        const BOOL = 1 << 0;
        /// An integer of any width.
        const INTEGER = 1 << 1;
        const DOUBLE = 1 << 2;
        const INT64 = 1 << 3;
        const FLOAT16 = 1 << 4;
        const INT16 = 1 << 5;
        const INT8 = 1 << 6;
        /// `bfloat16_t` and the floats of 8 bits or fewer.
        const EXOTIC_FLOAT = 1 << 7;
        /// Anything that is not opaque.
        const DATA = 1 << 8;
        /// A sampler, texture or image.
        const SAMPLER = 1 << 9;
        const ATOMIC = 1 << 10;
        const ACCELERATION_STRUCTURE = 1 << 11;
        const RAY_QUERY = 1 << 12;
        const HIT_OBJECT = 1 << 13;
        const TENSOR = 1 << 14;
        const REFERENCE = 1 << 15;
        /// A cooperative matrix or vector, or a tensor layout or view.
        const COOPERATIVE = 1 << 16;
        const ARRAY = 1 << 17;
        const STRUCT = 1 << 18;
        const UNSIZED = 1 << 19;
        const SPECIALIZED_SIZE = 1 << 20;
        const LONG_VECTOR = 1 << 21;
        /// A float of 4 or 6 bits, which has no address.
        const SUB_BYTE = 1 << 23;
        /// A long vector whose length is a specialization constant, and which so has no layout.
        const SPECIALIZED_VECTOR = 1 << 24;
        /// The descriptor of a buffer, in a heap.
        const HANDLE = 1 << 22;

        const RESOURCE = Self::SAMPLER.bits() | Self::ATOMIC.bits() | Self::ACCELERATION_STRUCTURE.bits()
            | Self::TENSOR.bits();
        const OPAQUE = Self::RESOURCE.bits() | Self::RAY_QUERY.bits() | Self::HIT_OBJECT.bits() | Self::HANDLE.bits();
    }
}

#[derive(Clone, Copy, Default)]
pub struct Summary {
    contents: Contents,
    depth: usize,
}

fn of_scalar(scalar: Scalar) -> Contents {
    Contents::DATA
        | match scalar {
            Scalar::Bool => Contents::BOOL,
            Scalar::I8 | Scalar::U8 => Contents::INTEGER | Contents::INT8,
            Scalar::I16 | Scalar::U16 => Contents::INTEGER | Contents::INT16,
            Scalar::I32 | Scalar::U32 => Contents::INTEGER,
            Scalar::I64 | Scalar::U64 => Contents::INTEGER | Contents::INT64,
            Scalar::F16 => Contents::FLOAT16,
            Scalar::F32 => Contents::empty(),
            Scalar::F64 => Contents::DOUBLE,
            _ if scalar.bits() < 8 => Contents::EXOTIC_FLOAT | Contents::SUB_BYTE,
            _ => Contents::EXOTIC_FLOAT,
        }
}

impl Checker<'_> {
    #[inline]
    pub fn contents(&mut self, ty: TypeId) -> Contents {
        match self.cx.types[ty] {
            Type::Scalar(scalar) | Type::Vector(scalar, _) => of_scalar(scalar),
            _ => self.summary(ty).contents,
        }
    }

    /// What the members of the structure hold that `ty` is, or is an array of.
    pub(super) fn member_contents(&mut self, ty: TypeId) -> Contents {
        let Some(id) = self.cx.types.innermost_struct(ty) else { return Contents::empty() };
        self.summary(ty);
        self.declarations.summaries[&id].contents
    }

    /// How deeply arrays and structures nest in a type.
    pub(super) fn type_depth(&mut self, ty: TypeId) -> usize {
        self.summary(ty).depth
    }

    fn summary(&mut self, ty: TypeId) -> Summary {
        let around = |inner: Summary, own| Summary { contents: inner.contents | own, depth: inner.depth + 1 };
        let contents = match self.cx.types[ty] {
            Type::Array { element, length } => {
                let sizing = match length {
                    ArrayLength::Sized(Extent::Specialized { .. }) => Contents::SPECIALIZED_SIZE,
                    _ if self.cx.types.length(length).is_none() => Contents::UNSIZED,
                    _ => Contents::empty(),
                };
                return around(self.summary(element), Contents::ARRAY | sizing);
            }
            Type::Struct(id) => {
                if !self.declarations.summaries.contains_key(&id) {
                    let mut all = Summary::default();
                    for index in 0..self.cx.types[id].members.len() {
                        let member = self.summary(self.cx.types[id].members[index].ty);
                        all = Summary { contents: all.contents | member.contents, depth: all.depth.max(member.depth) };
                    }
                    self.declarations.summaries.insert(id, all);
                }
                return around(self.declarations.summaries[&id], Contents::STRUCT);
            }
            Type::Scalar(scalar) | Type::Vector(scalar, _) | Type::Matrix { scalar, .. } => of_scalar(scalar),
            Type::LongVector { scalar, length: Extent::Specialized { .. } } => {
                of_scalar(scalar) | Contents::LONG_VECTOR | Contents::SPECIALIZED_VECTOR
            }
            Type::LongVector { scalar, .. } => of_scalar(scalar) | Contents::LONG_VECTOR,
            Type::CooperativeMatrix { .. } | Type::CooperativeVector { .. } => Contents::COOPERATIVE | Contents::DATA,
            Type::Image(_) | Type::Sampler { .. } => Contents::SAMPLER,
            Type::AtomicCounter => Contents::ATOMIC,
            Type::AccelerationStructure => Contents::ACCELERATION_STRUCTURE,
            Type::RayQuery => Contents::RAY_QUERY,
            Type::HitObject { .. } => Contents::HIT_OBJECT,
            Type::Reference(_) => Contents::REFERENCE | Contents::DATA,
            Type::Spirv(id) => match spirv::Op::from_u32(self.cx.types[id].opcode) {
                Some(spirv::Op::TypeTensorARM) => Contents::TENSOR,
                Some(spirv::Op::TypeTensorLayoutNV | spirv::Op::TypeTensorViewNV) => {
                    Contents::COOPERATIVE | Contents::DATA
                }
                _ => Contents::empty(),
            },
            Type::Handle { .. } => Contents::HANDLE,
            Type::Error | Type::Void | Type::String => Contents::empty(),
        };
        Summary { contents, depth: 0 }
    }

    /// The storage extensions only let 8 and 16-bit values be loaded, stored and converted.
    pub fn require_arithmetic(&mut self, span: Span, feature: impl Display, ty: TypeId) {
        let contents = self.contents(ty);
        let (all, nv) = (GL_EXT_shader_explicit_arithmetic_types, GL_NV_gpu_shader5);
        if contents.contains(Contents::FLOAT16) {
            let extensions = [GL_EXT_shader_explicit_arithmetic_types_float16, all, GL_AMD_gpu_shader_half_float, nv];
            self.require_extension(span, format_args!("{feature} with 16-bit floats"), &extensions);
        }
        if contents.contains(Contents::INT16) {
            let extensions = [GL_EXT_shader_explicit_arithmetic_types_int16, all, GL_AMD_gpu_shader_int16, nv];
            self.require_extension(span, format_args!("{feature} with 16-bit integers"), &extensions);
        }
        if contents.contains(Contents::INT8) {
            let extensions = [GL_EXT_shader_explicit_arithmetic_types_int8, all, nv];
            self.require_extension(span, format_args!("{feature} with 8-bit integers"), &extensions);
        }
    }
}
