//! The results that Vulkan allows, where it allows more than one.

use super::{Binary, Block, Builtin, Data, Expr, Memory, Op, Operation, Printer, Program, Shared, Type, Undefined};
use crate::test::{Rule, Scalar};

/// How far a float may be from the true result.
#[derive(Clone, Copy)]
pub enum Tolerance {
    Ulps(u64),
    Absolute(f64),
    /// This share of the result.
    Relative(f64),
    /// This share of the result, or of 1 for a smaller one: a bound for precision that is inherited from a formula.
    Inherited(f64),
}

impl Tolerance {
    /// Correctly rounded, in either direction.
    pub const ROUNDED: Tolerance = Tolerance::Ulps(1);
    /// Vulkan's 2.5 ULP, counted from the nearest float.
    pub const QUOTIENT: Tolerance = Tolerance::Ulps(3);

    fn rule(self, value: f64) -> Rule {
        match self {
            Tolerance::Ulps(ulps) => Rule::Ulps { value, ulps },
            Tolerance::Absolute(tolerance) => Rule::Near { value, tolerance },
            Tolerance::Relative(share) => Rule::Near { value, tolerance: share * value.abs() },
            Tolerance::Inherited(share) => Rule::Near { value, tolerance: share * value.abs().max(1.0) },
        }
    }
}

/// A function whose model gives the true result, which a device need only come near. The evaluator refuses it.
#[derive(Clone, Copy)]
pub struct Inexact(pub Builtin, pub Tolerance);

impl Inexact {
    pub fn of(self, operands: impl IntoIterator<Item = impl Into<Expr>>) -> Expr {
        Expr::apply(self, operands)
    }
}

impl Operation for Inexact {
    fn result(&self, operands: &[Expr]) -> Type {
        self.0.result(operands)
    }

    fn print(&self, call: &Expr, printer: &mut Printer) -> String {
        self.0.print(call, printer)
    }

    fn allowed(&self, call: &Expr, operands: &[Data]) -> Result<Vec<Rule>, Undefined> {
        let in_doubles = Expr { ty: call.ty.with_kind(Scalar::F64), ..call.clone() };
        let values = self.0.evaluate(&in_doubles, operands)?.values()?;
        Ok(values.into_iter().map(|value| self.1.rule(value.to_f64())).collect())
    }
}

impl Block {
    /// The value of `expr` after these statements. Neither may need anything of a pipeline.
    pub fn value_of(&self, expr: &Expr) -> Result<Data, Undefined> {
        let mut program = Program { main: self.clone(), ..Program::compute([1; 3]) };
        program.main.assign(Expr::declared("result", expr.ty.clone(), Shared), expr);
        let mut memory = Memory::from([("result".to_owned(), Data::Unset)]);
        super::evaluate(&program, &mut memory).map(|()| memory["result"].clone())
    }

    /// As [`Block::value_of`], with a rule for each scalar. Only the outermost operation may be inexact.
    pub fn allowed(&self, expr: &Expr) -> Result<Vec<Rule>, Undefined> {
        let operands = || expr.operands.iter().map(|operand| self.value_of(operand)).collect::<Result<Vec<_>, _>>();
        let arithmetic = |result: fn(f64, f64) -> f64, tolerance: Tolerance| {
            let operands = operands()?;
            let in_doubles = expr.ty.with_kind(Scalar::F64);
            let results =
                super::data::componentwise(&in_doubles, &operands, |x| Ok(result(x[0].to_f64(), x[1].to_f64()).into()));
            Ok(results?.values()?.into_iter().map(|value| tolerance.rule(value.to_f64())).collect())
        };
        let exact = || Ok(self.value_of(expr)?.values()?.into_iter().map(Rule::equal).collect());
        match (&expr.op, expr.ty.try_kind().map(|kind| kind.stored())) {
            (Op::Operation(operation), _) => operation.allowed(expr, &operands()?),
            (Op::Binary(Binary::Multiply), Some(scalar)) if scalar.is_float() => {
                exact().or_else(|_: Undefined| arithmetic(|a, b| a * b, Tolerance::ROUNDED))
            }
            // Vulkan asks no more of a double than of a float.
            (Op::Binary(Binary::Divide), Some(Scalar::F64)) => arithmetic(|a, b| a / b, Tolerance::Inherited(4e-7)),
            (Op::Binary(Binary::Divide), Some(Scalar::F16 | Scalar::F32)) => {
                arithmetic(|a, b| a / b, Tolerance::QUOTIENT)
            }
            _ => exact(),
        }
    }
}
