//! What a row of the table of intrinsics says. Each family's file has its rows.

use spirv::BuiltIn;

use super::{Builder, Intrinsics, atomic, bits, control, hit_objects, math, matrix, rays, stages, vulkan, wave};
use crate::hir::BinaryOp;
use crate::hlsl::check::{Call, Checked, Value};
use crate::hlsl::numeric::Base;

const FAMILIES: [&[Intrinsic]; 10] = [
    math::ROWS,
    matrix::ROWS,
    bits::ROWS,
    control::ROWS,
    atomic::ROWS,
    wave::ROWS,
    rays::ROWS,
    hit_objects::ROWS,
    stages::ROWS,
    vulkan::ROWS,
];

/// One form of an intrinsic. The forms of one name are neighbours.
pub struct Intrinsic {
    pub name: &'static str,
    pub parameters: &'static [Slot],
    pub result: Slot,
    /// The scalars and the shapes that the generic type may have.
    pub domain: Domain,
    pub form: Form,
    /// The first shader model that has it.
    pub model: (u8, u8),
    pub takes_template_arguments: bool,
    pub long_vectors: LongVectors,
    pub operation: Operation,
}

/// The type of a parameter or result. Most follow from one generic type, which the arguments decide.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Slot {
    Generic,
    /// The generic shape, with this scalar.
    Shaped(Base),
    /// This many of the generic scalar.
    Elements(u8),
    Fixed(Base, u8),
    /// Any scalar, vector or matrix, as it is.
    Number,
    /// The operation checks the argument, or decides the result.
    Other,
    Void,
    /// A place that the operation converts to and writes.
    Out(&'static Slot),
    Optional(&'static Slot),
    /// Any number of further arguments.
    Rest,
}

pub const T: Slot = Slot::Generic;
pub const ELEMENT: Slot = Slot::Elements(1);
pub const BOOLS: Slot = Slot::Shaped(Base::Bool);
pub const BOOL: Slot = Slot::Fixed(Base::Bool, 1);
pub const INT: Slot = Slot::Fixed(Base::I32, 1);
pub const UINT: Slot = Slot::Fixed(Base::U32, 1);
pub const UINT4: Slot = Slot::Fixed(Base::U32, 4);
pub const FLOAT: Slot = Slot::Fixed(Base::F32, 1);
pub const FLOAT3: Slot = Slot::Fixed(Base::F32, 3);
pub const NUMBER: Slot = Slot::Number;
pub const OTHER: Slot = Slot::Other;
pub const VOID: Slot = Slot::Void;

/// The scalars that an intrinsic computes in. Arguments of other kinds are converted, except where it says so.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Domain {
    Any,
    /// Integers and floats.
    Arithmetic,
    Integer,
    /// DXC converts no float.
    OnlyInteger,
    /// Floats of up to 32 bits.
    Float,
    /// As `Float` in DXC. glslang keeps doubles.
    Real,
    /// Floats of any width.
    Wide,
    /// DXC takes only doubles, and glslang any float.
    Double,
    /// Numbers of this width. DXC converts no others.
    Bits(u32),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Any,
    /// A scalar or a vector.
    Vector,
    Matrix,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LongVectors {
    Refused,
    /// Each component of the result depends only on those at its position.
    Elementwise,
    /// The results for the pieces are combined by this operator.
    Reduced(BinaryOp),
}

pub type Formula = fn(&Builder, &[Value]) -> Value;

/// What a call becomes, once its arguments are converted.
#[derive(Clone, Copy)]
pub enum Operation {
    /// The formula sees a matrix one row at a time.
    Rows(Formula),
    /// The formula sees one scalar at a time.
    Components(Formula),
    Whole(Formula),
    /// One that needs the component's state, or may fail.
    Check(fn(&mut Intrinsics, &Call) -> Checked<Value>),
    /// Reads a built-in variable.
    Input(BuiltIn),
    /// Vulkan has no counterpart.
    Missing,
}

pub const fn row(name: &'static str, parameters: &'static [Slot], result: Slot, operation: Operation) -> Intrinsic {
    let long_vectors = match operation {
        Operation::Rows(_) | Operation::Components(_) => LongVectors::Elementwise,
        _ => LongVectors::Refused,
    };
    let (domain, form) = (Domain::Any, Form::Any);
    Intrinsic {
        name,
        parameters,
        result,
        domain,
        form,
        model: (5, 0),
        takes_template_arguments: false,
        long_vectors,
        operation,
    }
}

impl Intrinsic {
    pub const fn over(self, domain: Domain) -> Self {
        Self { domain, ..self }
    }

    pub const fn of(self, form: Form) -> Self {
        Self { form, ..self }
    }

    /// From Shader Model 6.`minor` on.
    pub const fn since(self, minor: u8) -> Self {
        Self { model: (6, minor), ..self }
    }

    pub const fn templated(self) -> Self {
        Self { takes_template_arguments: true, ..self }
    }

    pub const fn elementwise(self) -> Self {
        Self { long_vectors: LongVectors::Elementwise, ..self }
    }

    pub const fn reduced_by(self, op: BinaryOp) -> Self {
        Self { long_vectors: LongVectors::Reduced(op), ..self }
    }

    /// The least and the most arguments.
    pub fn arity(&self) -> (usize, usize) {
        let least = self.parameters.iter().take_while(|slot| !matches!(slot, Slot::Optional(_) | Slot::Rest)).count();
        (least, if self.parameters.last() == Some(&Slot::Rest) { usize::MAX } else { self.parameters.len() })
    }

    /// The slot of each argument in turn.
    pub fn slots(&self) -> impl Iterator<Item = Slot> {
        let listed = self.parameters.iter().map(|&slot| match slot {
            Slot::Optional(&inner) => inner,
            Slot::Rest => Slot::Other,
            other => other,
        });
        listed.chain(std::iter::repeat(Slot::Other))
    }
}

/// The forms of the intrinsic of this name; none if there is no such.
pub fn find(name: &str) -> &'static [Intrinsic] {
    let forms_in = |family: &&'static [Intrinsic]| {
        let rows = &family[family.iter().position(|row| row.name == name)?..];
        Some(&rows[..rows.iter().take_while(|row| row.name == name).count()])
    };
    FAMILIES.iter().find_map(forms_in).unwrap_or_default()
}

pub fn names() -> impl Iterator<Item = &'static str> {
    FAMILIES.iter().flat_map(|family| family.iter().map(|row| row.name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_can_be_found() {
        for name in names() {
            assert_eq!(find(name).len(), names().filter(|&other| other == name).count(), "{name}");
        }
    }

    #[test]
    fn a_generic_result_has_a_parameter_that_decides_it() {
        let has_shape = |slot: &Slot| matches!(slot, Slot::Generic | Slot::Shaped(_));
        let has_scalar = |slot: &Slot| matches!(slot, Slot::Generic | Slot::Elements(_));
        for row in FAMILIES.iter().copied().flatten() {
            assert!(!has_shape(&row.result) || row.parameters.iter().any(has_shape), "{}", row.name);
            assert!(!has_scalar(&row.result) || row.parameters.iter().any(has_scalar), "{}", row.name);
        }
    }
}
