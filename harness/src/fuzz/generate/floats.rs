//! Float expressions whose results are exact. See [`words`](super::words).

use super::Generator;
use super::words::float_bound;
use crate::program::builtins::{
    ABS, CEIL, CLAMP, CROSS, DOT, FLOOR, FMA, FRACT, MAX, MIN, MIX, PRODUCT, ROUND_EVEN, SIGN, STEP, TRUNC,
};
use crate::program::{Binary, Expr, Kind, Type};
use crate::test::Scalar;

impl Generator<'_> {
    pub(super) fn float(&mut self, ty: &Type, depth: usize) -> Expr {
        match self.random.index(12) {
            0 => -self.expr(ty, depth),
            1 if self.has("abs") => self.random.pick(&[ABS, SIGN]).of([self.expr(ty, depth)]),
            2 if self.has("min") => {
                self.random.pick(&[MIN, MAX, STEP]).of([self.expr(ty, depth), self.expr(ty, depth)])
            }
            3 | 4 => self.converted_float(ty, depth),
            5 if self.has("mix") => {
                let weight = Expr::filled(ty, self.random.pick(&[0.0, 0.25, 0.5, 1.0]));
                FLOOR.of([MIX.of([self.expr(ty, depth), self.expr(ty, depth), weight])])
            }
            _ => {
                let large = self.large_float(ty, depth);
                self.bounded(large)
            }
        }
    }

    /// A whole number of at most four times the square of the bound.
    fn large_float(&mut self, ty: &Type, depth: usize) -> Expr {
        let (scalar, size, inner) = (ty.kind().stored(), ty.components(), 2 + self.random.index(3));
        let operator = self.random.pick(&[Binary::Add, Binary::Subtract, Binary::Multiply]);
        let has_matrices = size > 1 && self.has("matrices");
        let (form, column) = (self.random.index(12), self.random.index(2));
        let mut of = |ty: &Type| self.expr(ty, depth.min(if matches!(ty, Type::Matrix(..)) { 1 } else { depth }));
        let (matrix, vector) = (|vectors, size| Type::Matrix(scalar, vectors, size), Type::vector(scalar, inner));
        match form {
            0 => FMA.of([of(ty), of(ty), of(ty)]),
            1 => of(ty).binary(operator, of(ty)) - of(ty),
            2 | 3 if size == 1 => DOT.of([of(&vector), of(&vector)]),
            2 if size == 3 => CROSS.of([of(ty), of(ty)]),
            3 => of(ty).binary(operator, of(&Type::scalar(scalar))),
            4 if has_matrices => PRODUCT.of([of(&matrix(inner, size)), of(&vector)]),
            5 if has_matrices => PRODUCT.of([of(&vector), of(&matrix(size, inner))]),
            6 if has_matrices => PRODUCT.of([of(&matrix(inner, size)), of(&matrix(2, inner))]).part(column),
            7 if has_matrices => of(&matrix(2, size)).binary(operator, of(&matrix(2, size))).part(column),
            _ => of(ty).binary(operator, of(ty)),
        }
    }

    /// Brings a large whole number within the bound, by steps that a compiler cannot regroup with those around them.
    fn bounded(&mut self, large: Expr) -> Expr {
        let (ty, bound) = (large.ty.clone(), f64::from(float_bound(large.ty.kind())));
        let scaled = |divisor: f64| &large * Expr::constant(ty.kind(), 1.0 / divisor);
        let clamped = |value| CLAMP.of([value, Expr::filled(&ty, -bound), Expr::filled(&ty, bound)]);
        match self.random.index(4) {
            0 => FRACT.of([scaled(16.0)]) * Expr::constant(ty.kind(), 16),
            1 => clamped(self.random.pick(&[FLOOR, CEIL, TRUNC, ROUND_EVEN]).of([scaled(4.0)])),
            _ => clamped(large.clone()),
        }
    }

    fn converted_float(&mut self, ty: &Type, depth: usize) -> Expr {
        let (from, to) = (self.types.kind(self.random), ty.kind());
        let value = self.expr(&ty.with_kind(from), depth);
        let mask = Expr::constant(from, float_bound(to) / 2);
        match from {
            Kind::Bool => value.to(to),
            _ if from.is_float() && to == Scalar::F16.into() => self.bounded(value.to(to)),
            _ if from.is_float() => value.to(to),
            _ if from.stored().is_signed() && self.random.one_in(2) => (value | !mask).to(to),
            _ => (value & mask).to(to),
        }
    }
}
