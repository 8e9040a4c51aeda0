//! The built-in functions that leave results in their last operands.

use super::Model::{self, Absent, Each, Float, Integer};
use super::Returns::{Like, Void};
use super::{Builtin, Data, Expr, Operation, Printer, Type, Undefined};
use crate::test::{Scalar, Value};

/// A function, and a model for each of its outputs. All the models get only the other operands.
#[derive(Clone, Copy)]
pub struct WithOutputs(Builtin, &'static [Model]);

/// The exponent is an integer in GLSL, and a float in HLSL. Direct3D drops the sign of a negative operand.
pub const FREXP: WithOutputs = WithOutputs(
    Builtin::new("frexp($0, $1)", "frexp($0, $1)", Like(0), Float(|x| Some(x[0] / exponent(x[0]).exp2()))),
    &[Float(|x| Some(exponent(x[0])))],
);
pub const MODF: WithOutputs = WithOutputs(
    Builtin::new("modf($0, $1)", "modf($0, $1)", Like(0), Float(|x| Some(x[0].fract()))),
    &[Float(|x| Some(x[0].trunc()))],
);
pub const ADD_CARRY: WithOutputs = WithOutputs(
    Builtin::new("uaddCarry($0, $1, $2)", "", Like(0), Integer(|x, _| Some(x[0] + x[1]))),
    &[Integer(|x, _| Some((x[0] + x[1]) >> 32))],
);
pub const SUBTRACT_BORROW: WithOutputs = WithOutputs(
    Builtin::new("usubBorrow($0, $1, $2)", "", Like(0), Integer(|x, _| Some(x[0] - x[1]))),
    &[Integer(|x, _| Some((x[0] < x[1]).into()))],
);
pub const UNSIGNED_PRODUCT: WithOutputs =
    WithOutputs(Builtin::new("umulExtended($0, $1, $2, $3)", "", Void, Absent), HIGH_AND_LOW);
pub const SIGNED_PRODUCT: WithOutputs =
    WithOutputs(Builtin::new("imulExtended($0, $1, $2, $3)", "", Void, Absent), HIGH_AND_LOW);
/// Of a double that is not 0, its low word and its high word.
pub const DOUBLE_TO_WORDS: WithOutputs = WithOutputs(
    Builtin::new("", "asuint($0, $1, $2)", Void, Absent),
    &[Each(|x| Some(Scalar::F64.to_bits(x[0]).into())), Each(|x| Some(Value::from(Scalar::F64.to_bits(x[0]) >> 32)))],
);

const HIGH_AND_LOW: &[Model] = &[Integer(|x, _| Some((x[0] * x[1]) >> 32)), Integer(|x, _| Some(x[0] * x[1]))];

fn exponent(number: f64) -> f64 {
    if number == 0.0 { 0.0 } else { number.abs().log2().floor() + 1.0 }
}

impl WithOutputs {
    pub fn of(self, operands: impl IntoIterator<Item = impl Into<Expr>>) -> Expr {
        Expr::apply(self, operands)
    }

    pub fn output_count(self) -> usize {
        self.1.len()
    }
}

impl Operation for WithOutputs {
    fn result(&self, operands: &[Expr]) -> Type {
        self.0.result(operands)
    }

    fn print(&self, call: &Expr, printer: &mut Printer) -> String {
        self.0.print(call, printer)
    }

    fn evaluate(&self, call: &Expr, operands: &[Data]) -> Result<Data, Undefined> {
        if call.ty == Type::Void {
            Ok(Data::Unset)
        } else {
            self.0.evaluate(call, &operands[..operands.len() - self.1.len()])
        }
    }

    fn outputs(&self, call: &Expr, operands: &[Data]) -> Result<Vec<Data>, Undefined> {
        let inputs = operands.len() - self.1.len();
        let output = |(&model, place): (&Model, &Expr)| {
            Builtin { model, ..self.0 }.evaluate(&Expr { ty: place.ty.clone(), ..call.clone() }, &operands[..inputs])
        };
        self.1.iter().zip(&call.operands[inputs..]).map(output).collect()
    }
}
