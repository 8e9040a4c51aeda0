//! Types, one level at a time.

use spirv::{Dim, Op, StorageClass};

use super::{Id, Instruction, Module};
use crate::test::Scalar;

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Type<'a> {
    Bool,
    Int {
        bits: u32,
        signed: bool,
    },
    /// Without an encoding, it is IEEE 754's.
    Float {
        bits: u32,
        encoding: Option<u32>,
    },
    Vector {
        component: Id,
        count: u32,
    },
    Matrix {
        column: Id,
        count: u32,
    },
    /// The length is a constant; a run-time array has none.
    Array {
        element: Id,
        length: Option<Id>,
    },
    Struct(&'a [Id]),
    /// `class` is `None` if it is newer than the grammar, and `pointee` if the pointer is untyped.
    Pointer {
        class: Option<StorageClass>,
        pointee: Option<Id>,
    },
    Image(ImageType),
    Sampler,
    SampledImage(Id),
    AccelerationStructure,
    /// All but the component are constants.
    CooperativeMatrix {
        component: Id,
        scope: Id,
        rows: Id,
        columns: Id,
        usage: Id,
    },
    /// Any other type, or no type at all.
    Other,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub struct ImageType {
    pub sampled_type: Id,
    pub dim: Dim,
    pub depth: bool,
    pub arrayed: bool,
    pub multisampled: bool,
    /// It is used without a sampler.
    pub storage: bool,
    /// The number of its `ImageFormat`, where 0 is `Unknown`.
    pub format: u32,
}

impl<'a> Type<'a> {
    pub(super) fn of(instruction: &'a Instruction) -> Type<'a> {
        match instruction.parts() {
            (Op::TypeBool, _) => Type::Bool,
            (Op::TypeInt, &[bits, signed]) => Type::Int { bits, signed: signed != 0 },
            (Op::TypeFloat, &[bits, ref rest @ ..]) => Type::Float { bits, encoding: rest.first().copied() },
            (Op::TypeVector, &[component, count]) => Type::Vector { component, count },
            (Op::TypeMatrix, &[column, count]) => Type::Matrix { column, count },
            (Op::TypeArray, &[element, length]) => Type::Array { element, length: Some(length) },
            (Op::TypeRuntimeArray, &[element]) => Type::Array { element, length: None },
            (Op::TypeStruct, members) => Type::Struct(members),
            (Op::TypePointer | Op::TypeUntypedPointerKHR, &[class, ref rest @ ..]) => {
                Type::Pointer { class: StorageClass::from_u32(class), pointee: rest.first().copied() }
            }
            (Op::TypeImage, &[sampled_type, dim, depth, arrayed, multisampled, sampled, format, ..]) => {
                let (depth, arrayed, multisampled, storage) =
                    (depth == 1, arrayed == 1, multisampled == 1, sampled == 2);
                let image = |dim| ImageType { sampled_type, dim, depth, arrayed, multisampled, storage, format };
                Dim::from_u32(dim).map(image).map_or(Type::Other, Type::Image)
            }
            (Op::TypeSampler, _) => Type::Sampler,
            (Op::TypeSampledImage, &[image]) => Type::SampledImage(image),
            (Op::TypeAccelerationStructureKHR, _) => Type::AccelerationStructure,
            (Op::TypeCooperativeMatrixKHR, &[component, scope, rows, columns, usage]) => {
                Type::CooperativeMatrix { component, scope, rows, columns, usage }
            }
            _ => Type::Other,
        }
    }

    /// How a number is stored. A float with an encoding of its own counts as an unsigned integer.
    pub fn scalar(self) -> Option<Scalar> {
        use Scalar::{F16, F32, F64, I8, I16, I32, I64, U8, U16, U32, U64};
        let (bits, kinds): (_, &[Scalar]) = match self {
            Type::Float { bits, encoding: None } => (bits, &[F16, F32, F64]),
            Type::Int { bits, signed: true } => (bits, &[I8, I16, I32, I64]),
            Type::Int { bits, .. } | Type::Float { bits, .. } => (bits, &[U8, U16, U32, U64]),
            _ => return None,
        };
        kinds.iter().copied().find(|kind| 8 * kind.size() == bits as usize)
    }

    /// The types that a value of it holds.
    pub(super) fn parts(self) -> Vec<Id> {
        match self {
            Type::Vector { component: part, .. }
            | Type::Matrix { column: part, .. }
            | Type::Array { element: part, .. }
            | Type::SampledImage(part) => vec![part],
            Type::Struct(members) => members.to_vec(),
            _ => Vec::new(),
        }
    }
}

impl Module {
    pub fn ty(&self, id: Id) -> Type<'_> {
        self.definition(id).map_or(Type::Other, Type::of)
    }

    /// The type of a value; 0, which is [`Type::Other`], if it has none.
    pub fn type_of(&self, value: Id) -> Id {
        self.definition(value).and_then(|it| it.result_type).unwrap_or(0)
    }

    /// A type with every array dimension taken off.
    pub fn innermost(&self, mut ty: Id) -> Id {
        while let Type::Array { element, .. } = self.ty(ty) {
            ty = element;
        }
        ty
    }

    /// The component of a vector; any other type itself.
    pub fn component(&self, ty: Id) -> Type<'_> {
        match self.ty(ty) {
            Type::Vector { component, .. } => self.ty(component),
            other => other,
        }
    }

    /// The image in an image, a sampled image, or an array of either.
    pub fn image(&self, ty: Id) -> Option<ImageType> {
        let ty = self.innermost(ty);
        match self.ty(if let Type::SampledImage(image) = self.ty(ty) { image } else { ty }) {
            Type::Image(image) => Some(image),
            _ => None,
        }
    }
}
