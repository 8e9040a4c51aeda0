//! Scalars, vectors and matrices, and how their names are spelled.

use std::fmt::{self, Write};

use crate::types::Scalar;

/// A kind of scalar. Where two meet in an operation, the later one wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub enum Base {
    Bool,
    /// An integer without a suffix, which takes the type of what it meets.
    LiteralInt,
    Min12Int,
    Min16Int,
    Min16Uint,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    /// A float without a suffix, which takes the type of the float that it meets.
    LiteralFloat,
    Min10Float,
    Min16Float,
    F16,
    /// `half` without native 16-bit types: a `float` by another name.
    Half,
    F32,
    F64,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Shape {
    Scalar,
    /// One to four components.
    Vector(u8),
    /// One to four of each, in HLSL's sense.
    Matrix {
        rows: u8,
        columns: u8,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Numeric {
    pub base: Base,
    pub shape: Shape,
}

impl Base {
    pub const COUNT: usize = Base::F64 as usize + 1;

    pub fn scalar(self) -> Scalar {
        match self {
            Base::Bool => Scalar::Bool,
            Base::I16 => Scalar::I16,
            Base::U16 => Scalar::U16,
            Base::I32 | Base::Min12Int | Base::Min16Int => Scalar::I32,
            Base::U32 | Base::Min16Uint => Scalar::U32,
            Base::I64 | Base::LiteralInt => Scalar::I64,
            Base::U64 => Scalar::U64,
            Base::F16 => Scalar::F16,
            Base::F32 | Base::Half | Base::Min10Float | Base::Min16Float => Scalar::F32,
            Base::F64 | Base::LiteralFloat => Scalar::F64,
        }
    }

    pub fn is_float(self) -> bool {
        self >= Base::LiteralFloat
    }

    pub fn is_integer(self) -> bool {
        self != Base::Bool && !self.is_float()
    }

    pub fn is_literal(self) -> bool {
        matches!(self, Base::LiteralInt | Base::LiteralFloat)
    }

    pub fn is_minimum_precision(self) -> bool {
        matches!(self, Base::Min12Int | Base::Min16Int | Base::Min16Uint | Base::Min10Float | Base::Min16Float)
    }

    /// What a literal becomes when nothing else decides.
    pub fn concrete(self) -> Base {
        match self {
            Base::LiteralInt => Base::I32,
            Base::LiteralFloat => Base::F32,
            other => other,
        }
    }

    /// What the base is with native 16-bit types.
    pub fn native(self) -> Base {
        match self {
            Base::Min12Int | Base::Min16Int => Base::I16,
            Base::Min16Uint => Base::U16,
            Base::Min10Float | Base::Min16Float | Base::Half => Base::F16,
            other => other,
        }
    }

    pub fn unsigned(self) -> Option<Base> {
        match self {
            Base::Min12Int | Base::Min16Int | Base::Min16Uint => Some(Base::Min16Uint),
            Base::I16 | Base::U16 => Some(Base::U16),
            Base::I32 | Base::U32 => Some(Base::U32),
            Base::I64 | Base::U64 => Some(Base::U64),
            _ => None,
        }
    }

    fn from_name(text: &str) -> Option<Base> {
        Some(match text {
            "bool" => Base::Bool,
            "int" | "int32_t" => Base::I32,
            "uint" | "dword" | "uint32_t" | "int8_t4_packed" | "uint8_t4_packed" => Base::U32,
            "float" | "float32_t" => Base::F32,
            "half" => Base::Half,
            "double" | "float64_t" => Base::F64,
            "float16_t" => Base::F16,
            "int16_t" => Base::I16,
            "uint16_t" => Base::U16,
            "int64_t" => Base::I64,
            "uint64_t" => Base::U64,
            "min10float" => Base::Min10Float,
            "min16float" => Base::Min16Float,
            "min12int" => Base::Min12Int,
            "min16int" => Base::Min16Int,
            "min16uint" => Base::Min16Uint,
            _ => return None,
        })
    }

    pub fn name(self) -> &'static str {
        match self {
            Base::Bool => "bool",
            Base::LiteralInt | Base::I32 => "int",
            Base::Min12Int => "min12int",
            Base::Min16Int => "min16int",
            Base::Min16Uint => "min16uint",
            Base::I16 => "int16_t",
            Base::U16 => "uint16_t",
            Base::U32 => "uint",
            Base::I64 => "int64_t",
            Base::U64 => "uint64_t",
            Base::LiteralFloat | Base::F32 => "float",
            Base::Min10Float => "min10float",
            Base::Min16Float => "min16float",
            Base::F16 => "float16_t",
            Base::Half => "half",
            Base::F64 => "double",
        }
    }
}

impl Shape {
    pub const COUNT: usize = 21;

    /// Below [`Self::COUNT`].
    pub fn index(self) -> usize {
        usize::from(match self {
            Shape::Scalar => 0,
            Shape::Vector(size) => size,
            Shape::Matrix { rows, columns } => rows * 4 + columns,
        })
    }

    /// The number of components.
    pub fn count(self) -> u8 {
        match self {
            Shape::Scalar => 1,
            Shape::Vector(size) => size,
            Shape::Matrix { rows, columns } => rows * columns,
        }
    }

    /// Whether the typed tree has it as a matrix, and not as a vector or scalar.
    pub fn is_true_matrix(self) -> bool {
        matches!(self, Shape::Matrix { rows: 2.., columns: 2.. })
    }
}

impl Numeric {
    /// Reads a name such as `uint`, `float3` or `half4x4`.
    pub fn from_name(text: &str) -> Option<Numeric> {
        let (stem, shape) = match *text.as_bytes() {
            [.., rows @ b'1'..=b'4', b'x', columns @ b'1'..=b'4'] => {
                (&text[..text.len() - 3], Shape::Matrix { rows: rows - b'0', columns: columns - b'0' })
            }
            [.., size @ b'1'..=b'4'] => (&text[..text.len() - 1], Shape::Vector(size - b'0')),
            _ => (text, Shape::Scalar),
        };
        Some(Numeric { base: Base::from_name(stem)?, shape })
    }
}

impl fmt::Display for Numeric {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let digit = |size| char::from(b'0' + size);
        out.write_str(self.base.name())?;
        match self.shape {
            Shape::Scalar => Ok(()),
            Shape::Vector(size) => out.write_char(digit(size)),
            Shape::Matrix { rows, columns } => write!(out, "{rows}x{columns}"),
        }
    }
}
