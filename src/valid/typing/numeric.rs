//! Scalars and vectors, and the operations that relate their sizes.

use spirv::Op;

use super::{OPERAND, OPERAND_LIST, Operation, RESULT, Typed, require};
use crate::ir::{Module, Operand, Value};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Class {
    Bool,
    Signed,
    Unsigned,
    Float,
    /// A float that is not IEEE 754's, such as bfloat16.
    EncodedFloat,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Count {
    Fixed(u32),
    /// A vector whose length is a specialization constant.
    Specialized,
    CooperativeMatrix,
}

/// A scalar, a vector or a cooperative matrix.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Numeric {
    pub class: Class,
    pub bits: u32,
    pub count: Count,
}

impl Numeric {
    pub fn of(module: &Module, ty: Value) -> Option<Self> {
        use Operand::{Id, Literal};
        let (component, count) = match (module.op_of(ty), module.operands(ty)) {
            (Op::TypeVector, &[Id(component), Literal(count)]) => (component, Count::Fixed(count)),
            (Op::TypeVectorIdEXT, &[Id(component), Id(count)]) => {
                (component, module.constant_u32(count).map_or(Count::Specialized, Count::Fixed))
            }
            (Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV, &[Id(component), ..]) => {
                (component, Count::CooperativeMatrix)
            }
            _ => (ty, Count::Fixed(1)),
        };
        let (class, bits) = match (module.op_of(component), module.operands(component)) {
            (Op::TypeFloat, &[Literal(bits)]) => (Class::Float, bits),
            (Op::TypeFloat, &[Literal(bits), _]) => (Class::EncodedFloat, bits),
            (Op::TypeInt, &[Literal(bits), Literal(0)]) => (Class::Unsigned, bits),
            (Op::TypeInt, &[Literal(bits), _]) => (Class::Signed, bits),
            (Op::TypeBool, _) => (Class::Bool, 0),
            _ => return None,
        };
        Some(Self { class, bits, count })
    }

    pub fn is_integer(self) -> bool {
        matches!(self.class, Class::Signed | Class::Unsigned)
    }

    pub fn is_float(self) -> bool {
        matches!(self.class, Class::Float | Class::EncodedFloat)
    }

    pub fn has_float_arithmetic(self) -> bool {
        matches!((self.class, self.count), (Class::Float, _) | (Class::EncodedFloat, Count::CooperativeMatrix))
    }

    pub fn is_scalar(self) -> bool {
        matches!(self.count, Count::Fixed(1))
    }

    pub fn is(self, bits: u32, count: u8) -> bool {
        self.bits == bits && self.components() == Some(count.into())
    }

    pub fn components(self) -> Option<u32> {
        if let Count::Fixed(count) = self.count { Some(count) } else { None }
    }
}

/// The scalar type that a vector or matrix is made of. Any other type is its own.
pub fn component(module: &Module, ty: Value) -> Value {
    match module.op_of(ty) {
        Op::TypeVector | Op::TypeVectorIdEXT | Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV => {
            module.part_type(ty, 0)
        }
        Op::TypeMatrix => module.part_type(module.part_type(ty, 0), 0),
        _ => ty,
    }
}

pub fn constant(it: &Operation) -> Typed {
    let scalar = it.numeric(it.result()?)?;
    require(scalar.is_scalar() && scalar.class != Class::Bool, RESULT)?;
    require(it.operands.len() == scalar.bits.div_ceil(32) as usize, OPERAND_LIST)
}

pub fn change_width(it: &Operation) -> Typed {
    let [source] = it.types()?;
    let (from, to) = (it.numeric(source)?, it.numeric(it.result()?)?);
    let converts = match it.op {
        Op::FConvert => {
            from.is_float() && to.is_float() && component(it.module, source) != component(it.module, it.result()?)
        }
        Op::UConvert => from.is_integer() && to.class == Class::Unsigned && from.bits != to.bits,
        _ => from.is_integer() && to.is_integer() && from.bits != to.bits,
    };
    require(converts && from.count == to.count, OPERAND)
}

pub fn bitcast(it: &Operation) -> Typed {
    let ([source], result) = (it.types()?, it.result()?);
    // `None` where the size is not known.
    let size = |ty: Value| match Numeric::of(it.module, ty) {
        Some(Numeric { class: Class::Bool, .. }) => Err(OPERAND),
        Some(numeric) => Ok(numeric.components().map(|count| u64::from(count) * u64::from(numeric.bits))),
        None => require(it.fits(ty, super::Shape::Pointer), OPERAND).map(|()| None),
    };
    require(size(source)?.zip(size(result)?).is_none_or(|(from, to)| from == to), OPERAND)
}

/// Gives a structure of the low and the high half.
pub fn extended_arithmetic(it: &Operation) -> Typed {
    let [left, right] = it.types()?;
    let class = it.numeric(left)?.class;
    require(
        left == right && (class == Class::Unsigned || class == Class::Signed && it.op == Op::SMulExtended),
        OPERAND,
    )?;
    require(it.module.operands(it.result()?) == [left.into(); 2], RESULT)
}

pub fn linear_algebra(it: &Operation) -> Typed {
    let (module, result) = (it.module, it.result()?);
    let scalar = component(module, result);
    require(it.numeric(scalar)?.is_float(), RESULT)?;
    // Columns and rows. A vector has no columns, and a scalar has no rows either.
    let size = |ty: Value| match module.op_of(ty) {
        _ if component(module, ty) != scalar => Err(OPERAND),
        Op::TypeMatrix => Ok((module.part_count(ty), module.part_count(module.part_type(ty, 0)))),
        _ => Ok((None, module.part_count(ty))),
    };
    let expected = if it.op == Op::Transpose {
        let [matrix] = it.types()?;
        let (columns, rows) = size(matrix)?;
        (rows, columns)
    } else {
        let [left, right] = it.types()?;
        match (it.op, size(left)?, size(right)?) {
            (Op::Dot, (None, _), _) if left == right && left != scalar => (None, None),
            (Op::OuterProduct, (None, rows @ Some(_)), (None, columns @ Some(_))) => (columns, rows),
            (Op::VectorTimesMatrix, (None, inner), (columns @ Some(_), rows)) if inner == rows => (None, columns),
            (Op::MatrixTimesVector, (columns @ Some(_), rows), (None, inner)) if inner == columns => (None, rows),
            (Op::MatrixTimesMatrix, (Some(a), rows), (columns @ Some(_), Some(b))) if a == b => (columns, rows),
            _ => return Err(OPERAND),
        }
    };
    require(size(result)? == expected, RESULT)
}
