//! The types of a program.

use std::rc::Rc;

use super::Placement;
use crate::test::Scalar;

/// The type of one component.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Kind {
    Bool,
    Number(Scalar),
}

#[derive(Clone, PartialEq, Debug)]
pub enum Type {
    Void,
    Scalar(Kind),
    Vector(Kind, usize),
    /// The number of vectors, then their size. An index selects a vector: GLSL's column, and HLSL's row.
    Matrix(Scalar, usize, usize),
    /// Without a length, it is as long as its buffer or binding.
    Array(Rc<Type>, Option<usize>),
    Struct(Rc<Struct>),
    Opaque(Rc<Opaque>),
}

#[derive(Clone, PartialEq, Debug)]
pub struct Struct {
    pub name: String,
    pub fields: Vec<Field>,
}

#[derive(Clone, PartialEq, Debug)]
pub struct Field {
    pub name: String,
    pub ty: Type,
    pub placement: Placement,
}

/// A type that only built-in operations look into, such as a texture, by its name in each language.
#[derive(Clone, PartialEq, Debug, Default)]
pub struct Opaque {
    pub glsl: String,
    pub hlsl: String,
    /// GLSL's.
    pub extensions: &'static [&'static str],
}

impl From<Scalar> for Kind {
    fn from(scalar: Scalar) -> Kind {
        Kind::Number(scalar)
    }
}

impl Kind {
    /// Booleans cross buffers as unsigned integers.
    pub fn stored(self) -> Scalar {
        if let Kind::Number(scalar) = self { scalar } else { Scalar::U32 }
    }

    pub fn is_float(self) -> bool {
        self.stored().is_float()
    }

    pub fn is_integer(self) -> bool {
        self != Kind::Bool && !self.is_float()
    }

    /// As in the names of tests.
    pub fn name(self) -> String {
        if let Kind::Number(scalar) = self { format!("{scalar:?}").to_lowercase() } else { "bool".to_owned() }
    }
}

impl Type {
    pub const BOOL: Type = Type::Scalar(Kind::Bool);
    pub const INT: Type = Type::Scalar(Kind::Number(Scalar::I32));
    pub const UINT: Type = Type::Scalar(Kind::Number(Scalar::U32));
    pub const FLOAT: Type = Type::Scalar(Kind::Number(Scalar::F32));

    pub fn scalar(kind: impl Into<Kind>) -> Type {
        Type::Scalar(kind.into())
    }

    /// A scalar, for a size of 1.
    pub fn vector(kind: impl Into<Kind>, size: usize) -> Type {
        if size == 1 { Type::scalar(kind) } else { Type::Vector(kind.into(), size) }
    }

    pub fn array(&self, length: usize) -> Type {
        Type::Array(Rc::new(self.clone()), Some(length))
    }

    pub fn runtime_array(&self) -> Type {
        Type::Array(Rc::new(self.clone()), None)
    }

    pub fn structure(name: &str, fields: impl IntoIterator<Item = (impl Into<String>, Type)>) -> Type {
        let fields = fields
            .into_iter()
            .map(|(name, ty)| Field { name: name.into(), ty, placement: Placement::default() })
            .collect();
        Type::Struct(Rc::new(Struct { name: name.to_owned(), fields }))
    }

    pub fn opaque(opaque: Opaque) -> Type {
        Type::Opaque(Rc::new(opaque))
    }

    /// Of a scalar, a vector or a matrix.
    pub fn try_kind(&self) -> Option<Kind> {
        match *self {
            Type::Scalar(kind) | Type::Vector(kind, _) => Some(kind),
            Type::Matrix(scalar, ..) => Some(scalar.into()),
            _ => None,
        }
    }

    #[track_caller]
    pub fn kind(&self) -> Kind {
        self.try_kind().unwrap_or_else(|| panic!("{self:?} has no single kind of component"))
    }

    /// The same shape, with other components.
    #[track_caller]
    pub fn with_kind(&self, kind: impl Into<Kind>) -> Type {
        match (self, kind.into()) {
            (Type::Scalar(_), kind) => Type::Scalar(kind),
            (&Type::Vector(_, size), kind) => Type::Vector(kind, size),
            (&Type::Matrix(_, vectors, size), Kind::Number(scalar)) => Type::Matrix(scalar, vectors, size),
            (_, kind) => panic!("{self:?} cannot hold {kind:?}"),
        }
    }

    pub fn is_scalar(&self) -> bool {
        matches!(self, Type::Scalar(_))
    }

    /// Whether it is an array or a structure.
    pub fn is_aggregate(&self) -> bool {
        matches!(self, Type::Array(..) | Type::Struct(_))
    }

    /// How many parts an index or a member name can select: 0 for a scalar, and where the length is not known.
    pub fn part_count(&self) -> usize {
        match self {
            &Type::Vector(_, count) | &Type::Matrix(_, count, _) | &Type::Array(_, Some(count)) => count,
            Type::Struct(structure) => structure.fields.len(),
            _ => 0,
        }
    }

    #[track_caller]
    pub fn part(&self, index: usize) -> Type {
        match self {
            &Type::Vector(kind, _) => Type::Scalar(kind),
            &Type::Matrix(scalar, _, size) => Type::vector(scalar, size),
            Type::Array(element, _) => Type::clone(element),
            Type::Struct(structure) => structure.fields[index].ty.clone(),
            _ => panic!("{self:?} has no parts"),
        }
    }

    pub fn parts(&self) -> impl Iterator<Item = Type> {
        (0..self.part_count()).map(|index| self.part(index))
    }

    /// The number of scalars in it.
    pub fn components(&self) -> usize {
        if self.is_scalar() { 1 } else { self.parts().map(|part| part.components()).sum() }
    }
}
