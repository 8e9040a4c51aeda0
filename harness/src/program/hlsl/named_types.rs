//! Structures of bit-fields, and enumerations. The evaluator holds a value of either as one integer.

use super::{Feature, Outcome};
use crate::program::{Data, Expr, Opaque, Printer, Type};
use crate::test::{Scalar, Value};

fn named(name: &str) -> Type {
    Type::opaque(Opaque { hlsl: name.to_owned(), ..Opaque::default() })
}

fn wrapped(scalar: Scalar, number: i128) -> Outcome {
    Ok(scalar.round(Value::Int(number)).into())
}

/// Fields that together fill one integer, from its lowest bit.
#[derive(Clone)]
pub struct BitFields {
    pub name: String,
    pub scalar: Scalar,
    pub widths: Vec<u32>,
}

impl BitFields {
    fn define(&self, printer: &mut Printer) {
        let ty = printer.type_name(&Type::scalar(self.scalar));
        let fields: String =
            self.widths.iter().enumerate().map(|(at, width)| format!("{ty} f{at} : {width}; ")).collect();
        printer.global(format!("struct {} {{ {fields}}};", self.name));
    }

    /// A field's lowest bit, and its width.
    fn extent(&self, field: usize) -> (u32, u32) {
        (self.widths[..field].iter().sum(), self.widths[field])
    }

    /// The structure with the bits of an integer.
    pub fn split(&self, word: &Expr) -> Expr {
        let fields = self.clone();
        Feature::new(&named(&self.name), "(($T)$0)", |x| Ok(x[0].clone()))
            .defined_by(move |printer| fields.define(printer))
            .of([word])
    }

    pub fn join(&self, fields: &Expr) -> Expr {
        Feature::new(&Type::scalar(self.scalar), "(($T)$0)", |x| Ok(x[0].clone())).of([fields])
    }

    pub fn read(&self, fields: &Expr, field: usize) -> Expr {
        let (scalar, (first, width)) = (self.scalar, self.extent(field));
        let model = move |x: &[Data]| {
            let bits = x[0].to_int()? >> first & ((1 << width) - 1);
            wrapped(scalar, if scalar.is_signed() { bits - (bits >> (width - 1) << width) } else { bits })
        };
        Feature::new(&Type::scalar(scalar), format!("$0.f{field}"), model).of([fields])
    }

    /// A statement, which `adds` to the field or replaces it.
    pub fn write(&self, fields: &Expr, field: usize, value: &Expr, adds: bool) -> Expr {
        let (scalar, (first, width)) = (self.scalar, self.extent(field));
        let model = move |x: &[Data]| {
            let (word, mask) = (x[1].to_int()?, ((1 << width) - 1) << first);
            let bits = (x[0].to_int()? << first) + if adds { word & mask } else { 0 };
            wrapped(scalar, word & !mask | bits & mask)
        };
        Feature::new(&Type::Void, format!("$1.f{field} {}= $0", if adds { "+" } else { "" }), model).of([value, fields])
    }
}

#[derive(Clone)]
pub struct Enumeration {
    pub name: String,
    pub scalar: Scalar,
    pub is_class: bool,
    /// An enumerator without a number has the one after that of the previous.
    pub numbers: Vec<Option<i128>>,
}

impl Enumeration {
    fn define(&self, printer: &mut Printer) {
        let (name, ty) = (&self.name, printer.type_name(&Type::scalar(self.scalar)));
        let enumerator = |(at, number): (usize, &Option<i128>)| match number {
            Some(number) => format!("{name}{at} = {}", printer.expr(&Expr::constant(self.scalar, Value::Int(*number)))),
            None => format!("{name}{at}"),
        };
        let enumerators = self.numbers.iter().enumerate().map(enumerator).collect::<Vec<_>>().join(", ");
        printer.global(format!("enum {}{name} : {ty} {{ {enumerators} }};", if self.is_class { "class " } else { "" }));
    }

    fn value(&self, pattern: String, model: impl Fn(&[Data]) -> Outcome + 'static) -> Feature {
        let enumeration = self.clone();
        Feature::new(&named(&self.name), pattern, model).defined_by(move |printer| enumeration.define(printer))
    }

    pub fn enumerator(&self, index: usize) -> Expr {
        let number = self.numbers[..=index].iter().fold(-1, |previous, number| number.unwrap_or(previous + 1));
        let (scope, scalar) = (if self.is_class { "$T::" } else { "" }, self.scalar);
        self.value(format!("{scope}{}{index}", self.name), move |_| wrapped(scalar, number)).of([])
    }

    pub fn with_number(&self, number: &Expr) -> Expr {
        self.value("(($T)$0)".to_owned(), |x| Ok(x[0].clone())).of([number])
    }

    pub fn number(&self, value: &Expr) -> Expr {
        Feature::new(&Type::scalar(self.scalar), "(($T)$0)", |x| Ok(x[0].clone())).of([value])
    }

    pub fn is_less(left: &Expr, right: &Expr) -> Expr {
        Feature::new(&Type::BOOL, "($0 < $1)", |x| Ok((x[0].to_int()? < x[1].to_int()?).into())).of([left, right])
    }
}
