//! Integer expressions. Each operand that could make a result undefined is first brought into range.

use super::Generator;
use crate::program::builtins::{
    ABS, CLAMP, COUNT_BITS, EXTRACT_BITS, FLOAT_BITS, HIGHEST_BIT, INSERT_BITS, LOWEST_BIT, MAX, MIN, REVERSE_BITS,
    SIGN,
};
use crate::program::{Binary, Expr, Kind, Language, Type};
use crate::test::Scalar;

#[rustfmt::skip]
const OPERATORS: [(&str, Binary); 10] = [
    ("+", Binary::Add), ("-", Binary::Subtract), ("*", Binary::Multiply), ("/", Binary::Divide),
    ("%", Binary::Remainder), ("&", Binary::BitAnd), ("|", Binary::BitOr), ("^", Binary::BitXor),
    ("<<", Binary::ShiftLeft), (">>", Binary::ShiftRight),
];

impl Generator<'_> {
    pub(super) fn integer(&mut self, ty: &Type, depth: usize) -> Expr {
        let scalar = ty.kind().stored();
        match self.random.index(16) {
            0 if self.has("negation") => -self.expr(ty, depth),
            1 if self.has("complement") => !self.expr(ty, depth),
            2 | 3 => self.converted_integer(ty, depth),
            4 if self.has("min") => self.random.pick(&[MIN, MAX]).of([self.expr(ty, depth), self.expr(ty, depth)]),
            5 if scalar.is_signed() && self.has("abs") => self.random.pick(&[ABS, SIGN]).of([self.expr(ty, depth)]),
            6 if self.has("clamp") => {
                let low = self.expr(ty, 0);
                CLAMP.of([self.expr(ty, depth), low.clone(), MAX.of([low, self.expr(ty, 0)])])
            }
            7 if scalar.size() == 4 && self.has("bits") => {
                self.random.pick(&[COUNT_BITS, REVERSE_BITS, LOWEST_BIT, HIGHEST_BIT]).of([self.expr(ty, depth)])
            }
            8 if scalar.size() == 4 && self.language == Language::Glsl && self.has("fields") => self.field(ty, depth),
            _ => {
                let (operator, right) = self.operator_with_operand(ty, depth);
                let mut left = self.expr(ty, depth);
                if operator == Binary::Remainder && scalar.is_signed() {
                    left = left & Expr::constant(scalar, u64::MAX >> (65 - 8 * scalar.size()));
                }
                left.binary(operator, right)
            }
        }
    }

    /// An operator, and a right operand with which it is defined, unless it is a remainder of a negative number.
    pub(super) fn operator_with_operand(&mut self, ty: &Type, depth: usize) -> (Binary, Expr) {
        let (operator, kind) = (self.choose(&OPERATORS), ty.kind());
        let ty = &if self.random.one_in(4) { Type::Scalar(kind) } else { ty.clone() };
        let (width, is_constant) = (kind.stored().size() as u32 * 8, self.random.one_in(2));
        let number = |value: u32| Expr::constant(kind, value);
        let right = match operator {
            Binary::ShiftLeft | Binary::ShiftRight if is_constant => number(self.random.below(width)),
            Binary::ShiftLeft | Binary::ShiftRight => self.expr(ty, depth) & number(width - 1),
            Binary::Divide if is_constant && kind.stored().is_signed() && self.random.one_in(3) => {
                Expr::constant(kind, -self.random.within(2..=17))
            }
            Binary::Divide | Binary::Remainder if is_constant => number(1 + self.random.below(17)),
            Binary::Divide | Binary::Remainder => (self.expr(ty, depth) & number(63)) + number(1),
            _ => self.expr(ty, depth),
        };
        (operator, right)
    }

    fn converted_integer(&mut self, ty: &Type, depth: usize) -> Expr {
        let (from, to) = (self.types.kind(self.random), ty.kind().stored());
        let value = self.expr(&ty.with_kind(from), depth);
        match from {
            // The sum is never zero.
            Kind::Number(Scalar::F32) if self.random.one_in(4) => FLOAT_BITS.of([value + 0.5f32]).to(to),
            _ if from.is_float() && to.size() == 1 => value.to(Scalar::I32).to(to),
            _ if from.is_float() && !to.is_signed() => ABS.of([value]).to(to),
            _ => value.to(to),
        }
    }

    fn field(&mut self, ty: &Type, depth: usize) -> Expr {
        let [offset, count] = if self.random.one_in(2) {
            let offset = self.random.within(0..=31);
            [offset.into(), self.random.within(0..=32 - offset).into()]
        } else {
            [(); 2].map(|()| self.below(17, 0).to(Scalar::I32))
        };
        if self.random.one_in(2) {
            EXTRACT_BITS.of([self.expr(ty, depth), offset, count])
        } else {
            INSERT_BITS.of([self.expr(ty, depth), self.expr(ty, depth), offset, count])
        }
    }
}
