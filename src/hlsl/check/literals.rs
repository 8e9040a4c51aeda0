//! Literals and constant expressions.

use super::{Base, Checked, Checker, Reported, Ty, Value, ast};
use crate::base::Name;
use crate::consts;
use crate::diag::Code;
use crate::pp::{self, NumberValue, Suffix};
use crate::sema::{self, WriteFault};
use crate::source::Span;
use crate::target::Language;
use crate::types::Storage;

impl<'a> Checker<'a> {
    pub(super) fn number_literal(&mut self, text: Name, span: Span) -> Checked<Value> {
        let number = match pp::number(self.text(text), Language::Hlsl) {
            Ok(number) => number,
            Err(message) => return self.fail(span, Code::BadLiteral, message),
        };
        let (value, base) = match number.value {
            NumberValue::Int(_) if number.overflow => {
                return self.fail(span, Code::BadLiteral, "this integer does not fit in 64 bits");
            }
            NumberValue::Int(value) => (consts::Value::Uint(value), integer_base(value, number.suffix)),
            NumberValue::Float(value) => (consts::Value::Float(value), self.float_base(number.suffix)),
        };
        let ty = self.scalar(base);
        let literal = self.filled(ty, value, span);
        // HLSL 202x types its literals as C does.
        Ok(match base {
            _ if self.settings.hlsl.language_version.is_none_or(|year| year <= 2021) => literal,
            Base::LiteralInt if number.radix == 10 && value.as_u64() > i32::MAX as u64 => {
                self.with_base(literal, Base::I64)
            }
            _ => self.concrete(literal),
        })
    }

    /// The rows of a table, such as `float2(0.5, 1.0)`, need no node for each literal.
    pub(super) fn literal_vector(&mut self, ty: Ty, arguments: &[ast::Expr], span: Span) -> Option<Value> {
        let super::TyKind::Numeric(numeric) = self.kind(ty) else { return None };
        if numeric.base != Base::F32
            || !matches!(numeric.shape, super::Shape::Vector(size @ 2..) if arguments.len() == usize::from(size))
        {
            return None;
        }
        let mut values = [consts::Value::Float(0.0); 4];
        for (value, argument) in values.iter_mut().zip(arguments) {
            let ast::ExprKind::Number(text) = argument.kind else { return None };
            let NumberValue::Float(number) = pp::short_decimal(self.cx.names.bytes(text))?.value else { return None };
            *value = consts::Value::Float((number as f32).into());
        }
        Some(self.constant(ty, &values[..arguments.len()], span))
    }

    fn float_base(&self, suffix: Suffix) -> Base {
        match suffix {
            Suffix::Half if self.settings.hlsl.native_16bit_types => Base::F16,
            Suffix::Half => Base::Half,
            Suffix::Float => Base::F32,
            Suffix::Double => Base::F64,
            _ => Base::LiteralFloat,
        }
    }

    /// The type that a literal takes when nothing else decides. Any other value keeps its type.
    pub fn concrete_type(&mut self, value: Value) -> Ty {
        let Some(numeric) = self.numeric(value.ty).filter(|numeric| numeric.base.is_literal()) else { return value.ty };
        let base =
            match self.constant_of(value).and_then(<[_]>::first) {
                Some(&consts::Value::Int(number)) if i32::try_from(number).is_err() => {
                    if u32::try_from(number).is_ok() { Base::U32 } else { Base::I64 }
                }
                _ => numeric.base.concrete(),
            };
        self.numeric_type(base, numeric.shape)
    }

    pub fn concrete(&mut self, value: Value) -> Value {
        let ty = self.concrete_type(value);
        match self.numeric(ty) {
            Some(numeric) if ty != value.ty => self.with_base(value, numeric.base),
            _ => value,
        }
    }

    /// As [`Self::concrete`], except that a constant may stay a literal.
    pub(super) fn concrete_unless_constant(&mut self, value: Value) -> Value {
        if self.constant_of(value).is_some() { value } else { self.concrete(value) }
    }

    pub fn constant_integer(&mut self, expr: &'a ast::Expr) -> Checked<i64> {
        let value = self.expr(expr)?;
        self.require_integer(value, expr.span)
    }

    /// Takes a boolean too, and a float without a fraction.
    pub fn require_integer(&mut self, value: Value, span: Span) -> Checked<i64> {
        match self.constant_of(value).filter(|_| self.numeric(value.ty).is_some()) {
            Some(&[consts::Value::Float(number)]) if number.fract() != 0.0 => {
                self.fail(span, Code::NotAnInteger, format!("an integer is needed here, and {number} is not one"))
            }
            Some(&[number]) => Ok(number.as_i64()),
            None if self.cx.is_specialized(value.expr) => {
                self.fail(span, Code::NotConstant, "a specialization constant cannot be used here")
            }
            _ => {
                let is_uniform = sema::write_fault(self.cx, value.expr) == Some(WriteFault::Storage(Storage::Uniform));
                let error =
                    self.error(span, Code::NotConstant, "an integer that is known at compile time is needed here");
                error.help = is_uniform.then(|| "this is a uniform; a global constant needs `static const`".to_owned());
                Err(Reported)
            }
        }
    }

    pub fn constant_u32(&mut self, expr: &'a ast::Expr) -> Checked<u32> {
        let number = self.constant_integer(expr)?;
        u32::try_from(number)
            .or_else(|_| self.fail(expr.span, Code::OutOfRange, format!("{number} is not from 0 to {}", u32::MAX)))
    }

    /// The one argument of an attribute such as `[[vk::offset(16)]]`, if the attribute is there.
    pub(super) fn attribute_number(&mut self, attribute: Option<&'a ast::Attribute>) -> Checked<Option<u32>> {
        match attribute.map(|attribute| (attribute.arguments.as_slice(), attribute.span)) {
            None => Ok(None),
            Some(([argument], _)) => self.constant_u32(argument).map(Some),
            Some((_, span)) => self.fail(span, Code::BadAttribute, "this attribute takes one number"),
        }
    }
}

fn integer_base(value: u64, suffix: Suffix) -> Base {
    match suffix {
        Suffix::Short => Base::I16,
        Suffix::UnsignedShort => Base::U16,
        Suffix::Unsigned if u32::try_from(value).is_ok() => Base::U32,
        Suffix::Unsigned | Suffix::UnsignedLong => Base::U64,
        _ if i64::try_from(value).is_err() => Base::U64,
        Suffix::Long => Base::I64,
        _ => Base::LiteralInt,
    }
}
