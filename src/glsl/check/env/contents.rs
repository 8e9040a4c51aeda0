//! What a type holds at any depth. The answer for each structure is worked out once.

use super::Env;
use crate::base::Name;
use crate::types::{ArrayLength, Extent, Scalar, StructId, Type, TypeId};

/// Structures with more members are searched through a table.
const FEW_MEMBERS: usize = 16;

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

impl Env<'_> {
    /// For a structure whose members have been replaced.
    pub fn forget_struct(&mut self, id: StructId) {
        self.summaries.remove(&id);
    }

    #[inline]
    pub fn contents(&mut self, ty: TypeId) -> Contents {
        match self.cx.types[ty] {
            Type::Scalar(scalar) | Type::Vector(scalar, _) => of_scalar(scalar),
            _ => self.summary(ty).contents,
        }
    }

    /// What the members of the structure hold that `ty` is, or is an array of.
    pub fn member_contents(&mut self, ty: TypeId) -> Contents {
        let Some(id) = self.cx.types.innermost_struct(ty) else { return Contents::empty() };
        self.summary(ty);
        self.summaries[&id].contents
    }

    /// How deeply arrays and structures nest in a type.
    pub fn type_depth(&mut self, ty: TypeId) -> usize {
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
                if !self.summaries.contains_key(&id) {
                    let mut all = Summary::default();
                    for index in 0..self.cx.types[id].members.len() {
                        let member = self.summary(self.cx.types[id].members[index].ty);
                        all = Summary { contents: all.contents | member.contents, depth: all.depth.max(member.depth) };
                    }
                    self.summaries.insert(id, all);
                }
                return around(self.summaries[&id], Contents::STRUCT);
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

    pub fn member_index(&mut self, id: StructId, name: Name) -> Option<u32> {
        let members = &self.cx.types[id].members;
        if members.len() <= FEW_MEMBERS {
            return members.iter().position(|member| member.name == name).map(|index| index as u32);
        }
        let table = || members.iter().map(|member| member.name).zip(0..).collect();
        self.member_indices.entry(id).or_insert_with(table).get(&name).copied()
    }
}
