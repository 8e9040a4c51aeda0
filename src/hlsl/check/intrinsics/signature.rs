//! Fits a call's arguments to a row of the table. It reports nothing, so that overload resolution can ask too.

use smallvec::SmallVec;

use super::table::{Domain, Form, Intrinsic, Slot};
use crate::hlsl::check::tree::common_shape;
use crate::hlsl::check::{Tree, Ty, TyKind, Value};
use crate::hlsl::numeric::{Base, Numeric, Shape};

/// The types that a row has for one call. `None` is where the row leaves the type open.
pub struct Signature {
    pub parameters: SmallVec<[Option<Ty>; 4]>,
    pub result: Option<Ty>,
}

/// An argument that does not fit, and what the intrinsic takes in its place.
pub struct Misfit {
    pub argument: Value,
    pub wanted: String,
}

fn misfit<T>(argument: Value, wanted: impl Into<String>) -> Result<T, Misfit> {
    Err(Misfit { argument, wanted: wanted.into() })
}

/// With `keeps_literals`, arguments that are all literals make the generic scalar a literal's.
pub fn fit(tree: &mut Tree, row: &Intrinsic, arguments: &[Value], keeps_literals: bool) -> Result<Signature, Misfit> {
    // The arguments that decide the generic scalar, and those that decide the generic shape.
    let (mut scalars, mut shapes) = (SmallVec::<[_; 4]>::new(), SmallVec::<[_; 4]>::new());
    for (slot, &argument) in row.slots().zip(arguments) {
        match (slot, tree.numeric(argument.ty)) {
            (Slot::Other | Slot::Out(Slot::Other), _) => {}
            (_, None) if tree.long_vector(argument.ty).is_some() => return misfit(argument, "at most four components"),
            (_, None) => return misfit(argument, "numbers"),
            (_, Some(numeric)) => {
                fit_size(tree, slot, argument, numeric.shape)?;
                if matches!(slot, Slot::Generic | Slot::Elements(_)) {
                    scalars.push((argument, numeric));
                }
                if matches!(slot, Slot::Generic | Slot::Shaped(_)) {
                    shapes.push((argument, numeric));
                }
            }
        }
    }
    let base = generic_base(tree, row.domain, &scalars)?;
    let base = if keeps_literals { base } else { base.concrete() };
    let shape = generic_shape(tree, row.form, &shapes)?;
    let mut resolve = |slot| match slot {
        Slot::Generic => Some(tree.numeric_type(base, shape)),
        Slot::Shaped(base) => Some(tree.numeric_type(base, shape)),
        Slot::Elements(size) => Some(tree.vector(base, size)),
        Slot::Fixed(base, size) if tree.settings.hlsl.native_16bit_types => Some(tree.vector(base.native(), size)),
        Slot::Fixed(base, size) => Some(tree.vector(base, size)),
        Slot::Void => Some(Ty::VOID),
        _ => None,
    };
    let parameters = row.slots().take(arguments.len()).map(&mut resolve).collect();
    Ok(Signature { parameters, result: resolve(row.result) })
}

/// DXC splats only a true scalar, and cuts a vector down only to another vector.
fn fit_size(tree: &Tree, slot: Slot, argument: Value, shape: Shape) -> Result<(), Misfit> {
    let size = match slot {
        Slot::Elements(size) | Slot::Fixed(_, size) => size,
        Slot::Out(&Slot::Fixed(_, 1)) => 1,
        _ => return Ok(()),
    };
    let fits = match shape {
        Shape::Scalar => true,
        _ if !tree.is_dxc() => shape.count() == 1 || shape.count() >= size,
        Shape::Vector(count) => count == size || size > 1 && count > size,
        Shape::Matrix { .. } => false,
    };
    match size {
        _ if fits => Ok(()),
        1 => misfit(argument, "a scalar"),
        _ => misfit(argument, format!("a vector of {size} components")),
    }
}

fn generic_shape(tree: &Tree, form: Form, arguments: &[(Value, Numeric)]) -> Result<Shape, Misfit> {
    let mut common = Shape::Scalar;
    for &(argument, Numeric { shape, .. }) in arguments {
        let is_matrix = if tree.is_dxc() { matches!(shape, Shape::Matrix { .. }) } else { shape.is_true_matrix() };
        match (form, shape) {
            (Form::Vector, _) if is_matrix => return misfit(argument, "scalars and vectors"),
            (Form::Matrix, Shape::Vector(_)) => return misfit(argument, "a matrix"),
            _ => {}
        }
        let Some(both) = (if tree.is_dxc() { smallest_shape(common, shape) } else { common_shape(common, shape) })
        else {
            return misfit(argument, "a shape that goes with the other arguments");
        };
        common = both;
    }
    Ok(match (form, common) {
        (Form::Vector, Shape::Matrix { .. }) => Shape::Vector(common.count()),
        (Form::Matrix, Shape::Scalar) => Shape::Matrix { rows: 1, columns: 1 },
        _ => common,
    })
}

/// Unlike an operator, an intrinsic in DXC cuts each dimension down by itself, and never mixes vectors with matrices.
fn smallest_shape(left: Shape, right: Shape) -> Option<Shape> {
    match (left, right) {
        (Shape::Scalar, shape) | (shape, Shape::Scalar) => Some(shape),
        (Shape::Vector(left), Shape::Vector(right)) => Some(Shape::Vector(left.min(right))),
        (Shape::Matrix { rows, columns }, Shape::Matrix { rows: other_rows, columns: other_columns }) => {
            Some(Shape::Matrix { rows: rows.min(other_rows), columns: columns.min(other_columns) })
        }
        _ => None,
    }
}

/// The scalar that the intrinsic computes in. It may be a literal's.
pub fn generic_base(tree: &Tree, domain: Domain, arguments: &[(Value, Numeric)]) -> Result<Base, Misfit> {
    let is_enum = |argument: Value| matches!(tree.kind(argument.ty), TyKind::Enum(_));
    if tree.is_dxc() {
        for &(argument, Numeric { base, .. }) in arguments {
            if let Some(wanted) = refusal(domain, base) {
                return misfit(argument, wanted);
            }
        }
        let is_countless = |&(argument, numeric): &(Value, Numeric)| is_enum(argument) || numeric.base == Base::Bool;
        if domain == Domain::Arithmetic && arguments.iter().all(is_countless) {
            return Ok(Base::F32);
        }
    }
    let common = arguments.iter().map(|argument| argument.1.base).reduce(|left, right| tree.common_base(left, right));
    let values = || arguments.iter().filter_map(|argument| tree.integer_of(argument.0));
    let common = match common.unwrap_or(Base::I32) {
        Base::LiteralInt if values().all(|value| i32::try_from(value).is_ok()) => Base::LiteralInt,
        Base::LiteralInt if values().all(|value| u32::try_from(value).is_ok()) => Base::U32,
        Base::LiteralInt => Base::I64,
        base => base,
    };
    Ok(admitted(domain, common, tree.is_dxc()))
}

/// What DXC wants in place of a scalar that it does not convert.
fn refusal(domain: Domain, base: Base) -> Option<String> {
    match domain {
        Domain::Double => (base != Base::F64).then(|| "doubles".to_owned()),
        Domain::OnlyInteger => (!base.is_integer()).then(|| "integers".to_owned()),
        Domain::Bits(_) if base.is_literal() => None,
        Domain::Bits(bits) => (base == Base::Bool || base.is_minimum_precision() || base.scalar().bits() != bits)
            .then(|| format!("integers or floats of {bits} bits")),
        _ => None,
    }
}

fn admitted(domain: Domain, base: Base, is_dxc: bool) -> Base {
    use Domain::*;
    match domain {
        Arithmetic | Integer | OnlyInteger if base == Base::Bool => Base::I32,
        Integer if is_dxc && (base.is_float() || base.is_minimum_precision()) => Base::I32,
        Integer | OnlyInteger if base.is_float() => Base::U32,
        Integer | OnlyInteger | Bits(_) => base.concrete(),
        Float | Real | Wide | Double if !base.is_float() => Base::F32,
        Float if base == Base::F64 => Base::F32,
        Real if base == Base::F64 && is_dxc => Base::F32,
        _ => base,
    }
}
