//! Built-in functions and methods.

use super::data::componentwise;
use super::{Data, Expr, Kind, Language, Printer, Type, Undefined};
use crate::test::{Rule, Scalar, Value};

/// A built-in function or method, or a whole group of them. See [`Expr::apply`].
pub trait Operation {
    fn result(&self, operands: &[Expr]) -> Type;

    /// The text of `call`, which must need no parentheses around it, unless its type is `Void`.
    fn print(&self, call: &Expr, printer: &mut Printer) -> String;

    /// What `call` gives for the values of its operands. An operation whose result depends on other invocations or on
    /// the device leaves this out, and its family has a model of its own.
    fn evaluate(&self, _call: &Expr, _operands: &[Data]) -> Result<Data, Undefined> {
        Err(Undefined("an operation has no model"))
    }

    /// What `call` leaves in its last operands, which are places.
    fn outputs(&self, _call: &Expr, _operands: &[Data]) -> Result<Vec<Data>, Undefined> {
        Ok(Vec::new())
    }

    /// What each scalar of `call` may be on a device.
    fn allowed(&self, call: &Expr, operands: &[Data]) -> Result<Vec<Rule>, Undefined> {
        Ok(self.evaluate(call, operands)?.values()?.into_iter().map(Rule::equal).collect())
    }
}

/// An operation as a row of a table.
#[derive(Clone, Copy)]
pub struct Builtin {
    /// Patterns for [`Printer::expand`]. An empty one means that the language lacks the operation.
    pub glsl: &'static str,
    pub hlsl: &'static str,
    /// GLSL's.
    pub extensions: &'static [&'static str],
    pub returns: Returns,
    pub model: Model,
}

/// How the type of a result follows from the operands.
#[derive(Clone, Copy)]
pub enum Returns {
    Void,
    /// That of this operand.
    Like(usize),
    /// The shape of the first operand, with these components.
    Each(Kind),
    /// A component of the first operand.
    Component,
    Vector(Kind, usize),
    Other(fn(&[Expr]) -> Type),
}

/// What an operation computes. `None` is an undefined result.
#[derive(Clone, Copy)]
pub enum Model {
    Absent,
    /// Of each component, given the first operand's type. The result is wrapped.
    Integer(fn(&[i128], Scalar) -> Option<i128>),
    /// Of each component.
    Float(fn(&[f64]) -> Option<f64>),
    /// Of each component, for numbers of any type.
    Each(fn(&[Value]) -> Option<Value>),
    /// All components of the result, from all those of each operand.
    Whole(WholeModel),
}

type WholeModel = fn(&Expr, &[Vec<Value>]) -> Option<Vec<Value>>;

impl Builtin {
    pub const fn new(glsl: &'static str, hlsl: &'static str, returns: Returns, model: Model) -> Builtin {
        Builtin { glsl, hlsl, extensions: &[], returns, model }
    }

    pub const fn requiring(self, extensions: &'static [&'static str]) -> Builtin {
        Builtin { extensions, ..self }
    }

    pub fn of(self, operands: impl IntoIterator<Item = impl Into<Expr>>) -> Expr {
        Expr::apply(self, operands)
    }

    /// Of one without operands.
    pub fn value(self) -> Expr {
        self.of([0u32; 0])
    }

    /// For messages.
    pub fn name(self, language: Language) -> &'static str {
        language.pick(self.glsl, self.hlsl).split('(').next().unwrap_or_default()
    }
}

impl Operation for Builtin {
    fn result(&self, operands: &[Expr]) -> Type {
        match self.returns {
            Returns::Void => Type::Void,
            Returns::Like(index) => operands[index].ty.clone(),
            Returns::Each(kind) => operands[0].ty.with_kind(kind),
            Returns::Component => Type::Scalar(operands[0].ty.kind()),
            Returns::Vector(kind, size) => Type::vector(kind, size),
            Returns::Other(result) => result(operands),
        }
    }

    fn print(&self, call: &Expr, printer: &mut Printer) -> String {
        let pattern = printer.pick(self.glsl, self.hlsl);
        assert!(!pattern.is_empty(), "this language lacks {}{}", self.glsl, self.hlsl);
        self.extensions.iter().for_each(|extension| printer.extension(extension));
        printer.expand(pattern, call)
    }

    fn evaluate(&self, call: &Expr, operands: &[Data]) -> Result<Data, Undefined> {
        let outside = Undefined("an operand is outside its function's domain");
        match self.model {
            Model::Absent => Err(Undefined("an operation has no model")),
            Model::Integer(model) => componentwise(&call.ty, operands, |values| {
                let numbers: Vec<_> = values.iter().map(|value| value.to_int()).collect();
                model(&numbers, call.operands[0].ty.kind().stored()).map(Value::Int).ok_or(outside)
            }),
            Model::Float(model) => componentwise(&call.ty, operands, |values| {
                model(&values.iter().map(|value| value.to_f64()).collect::<Vec<_>>()).map(Value::Float).ok_or(outside)
            }),
            Model::Each(model) => componentwise(&call.ty, operands, |values| model(values).ok_or(outside)),
            Model::Whole(model) => {
                let operands = operands.iter().map(Data::values).collect::<Result<Vec<_>, _>>()?;
                Data::exact(&call.ty, model(call, &operands).ok_or(outside)?)
            }
        }
    }
}
