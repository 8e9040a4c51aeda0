//! Literals and constant expressions.

use super::{Base, Checked, Checker, Ty, Value, ast};
use crate::base::{HashMap, Name};
use crate::consts;
use crate::diag::Code;
use crate::hir::Expr;
use crate::pp::{self, NumberValue, Suffix};
use crate::source::Span;
use crate::target::Language;

/// What each short number has been read as. A few of them make up most literals, and none is worth a warning.
pub type Literals = HashMap<Name, (Expr, Ty)>;

impl<'a> Checker<'a> {
    pub(super) fn number_literal(&mut self, text: Name, span: Span) -> Checked<Value> {
        if self.tree.cx.names.bytes(text).len() > pp::SHORT_NUMBER {
            return self.read_number(text, span);
        } else if let Some(&(node, ty)) = self.literals.get(&text) {
            return Ok(Value::computed(self.tree.cx.exprs.push(Expr { span, ..node }), ty));
        }
        let value = self.read_number(text, span)?;
        if self.tree.constant_of(value).is_some() {
            self.literals.insert(text, (self.tree.cx.exprs[value.expr], value.ty));
        }
        Ok(value)
    }

    fn read_number(&mut self, text: Name, span: Span) -> Checked<Value> {
        let number = match pp::number(self.tree.text(text), Language::Hlsl) {
            Ok(number) => number,
            Err(message) => return self.tree.fail(span, Code::BadLiteral, message),
        };
        let (value, base) = match number.value {
            NumberValue::Int(_) if number.overflow => {
                return self.tree.fail(span, Code::BadLiteral, "this integer does not fit in 64 bits");
            }
            NumberValue::Int(value) => (consts::Value::Uint(value), self.integer_base(value, &number, span)),
            NumberValue::Float(value) => (consts::Value::Float(value), self.float_base(number.suffix)),
        };
        let ty = self.tree.scalar(base);
        let literal = self.tree.filled(ty, value, span);
        // HLSL 202x types its literals as C does.
        Ok(match base {
            _ if self.tree.settings.hlsl.language_version.is_none_or(|year| year <= 2021) => literal,
            Base::LiteralInt if number.radix == 10 && value.as_u64() > i32::MAX as u64 => {
                self.tree.with_base(literal, Base::I64)
            }
            _ => self.tree.concrete(literal),
        })
    }

    fn integer_base(&mut self, value: u64, number: &pp::Number, span: Span) -> Base {
        let is_narrow = self.tree.is_dxc() && self.tree.settings.hlsl.language_version.is_none_or(|year| year <= 2021);
        let base = match number.suffix {
            _ if !is_narrow => return wide_integer_base(value, number.suffix),
            Suffix::None => return Base::LiteralInt,
            Suffix::Unsigned | Suffix::UnsignedLong => Base::U32,
            Suffix::Long if number.radix == 10 || value <= i32::MAX as u64 => Base::I32,
            Suffix::Long => Base::U32,
            suffix => return wide_integer_base(value, suffix),
        };
        if value > if base == Base::I32 { i32::MAX as u64 } else { u32::MAX.into() } {
            self.tree
                .warn(span, Code::NarrowLiteral, "this literal is cut down to 32 bits")
                .help("before HLSL 202x, only the suffixes `ll` and `ull` give 64 bits");
        }
        base
    }

    fn float_base(&self, suffix: Suffix) -> Base {
        match suffix {
            Suffix::Half if self.tree.settings.hlsl.native_16bit_types => Base::F16,
            Suffix::Half if self.tree.is_dxc() => Base::F32,
            Suffix::Half => Base::Half,
            Suffix::Float => Base::F32,
            Suffix::Double => Base::F64,
            _ => Base::LiteralFloat,
        }
    }

    pub(super) fn constant_integer(&mut self, expr: &'a ast::Expr) -> Checked<i64> {
        let value = self.expr(expr)?;
        self.tree.require_integer(value, expr.span)
    }

    pub(super) fn constant_u32(&mut self, expr: &'a ast::Expr) -> Checked<u32> {
        let number = self.constant_integer(expr)?;
        u32::try_from(number)
            .or_else(|_| self.tree.fail(expr.span, Code::OutOfRange, format!("{number} is not from 0 to {}", u32::MAX)))
    }
}

/// As in C, where a `long` has 64 bits.
fn wide_integer_base(value: u64, suffix: Suffix) -> Base {
    match suffix {
        Suffix::Short => Base::I16,
        Suffix::UnsignedShort => Base::U16,
        Suffix::Unsigned if u32::try_from(value).is_ok() => Base::U32,
        Suffix::Unsigned | Suffix::UnsignedLong | Suffix::UnsignedLongLong => Base::U64,
        _ if i64::try_from(value).is_err() => Base::U64,
        Suffix::Long | Suffix::LongLong => Base::I64,
        _ => Base::LiteralInt,
    }
}
