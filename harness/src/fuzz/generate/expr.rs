//! Expressions without side effects, and places.

use super::scope::holds;
use super::{Generator, words};
use crate::program::builtins::{ALL, ANY, SELECT, TRANSPOSE};
use crate::program::{Binary, Expr, Kind, Language, Type};
use crate::test::Scalar;

const MAX_CALLS: usize = 3;

impl Generator<'_> {
    /// Of a scalar, a vector or a matrix.
    pub(super) fn expr(&mut self, ty: &Type, depth: usize) -> Expr {
        let Some(depth) = depth.checked_sub(1).filter(|_| !self.random.one_in(8)) else { return self.leaf(ty, 0) };
        let kind = ty.kind();
        let special = match self.random.index(16) {
            0 if self.has("conditional") => {
                Some(self.expr(&Type::BOOL, depth).choose(self.expr(ty, depth), self.expr(ty, depth)))
            }
            1 | 2 => self.pure_call(ty, depth),
            3 if !ty.is_scalar() => Some(self.compose(ty, depth)),
            4 if matches!(ty, Type::Vector(..)) && self.has("select") => Some(SELECT.of([
                self.expr(&ty.with_kind(Kind::Bool), depth),
                self.expr(ty, depth),
                self.expr(ty, depth),
            ])),
            5 if !matches!(ty, Type::Matrix(..)) && self.has("swizzle") => {
                let size = 2 + self.random.index(3);
                let components: Vec<_> = (0..ty.components()).map(|_| self.random.index(size)).collect();
                Some(self.expr(&Type::Vector(kind, size), depth).select_components(&components))
            }
            6 => Some(self.leaf(ty, depth)),
            7 if self.has_rare("subgroups") => self.subgroup_identity(ty),
            8 => self.texture_read(ty, depth),
            _ => None,
        };
        special.unwrap_or_else(|| match *ty {
            Type::Matrix(scalar, vectors, size) => match self.random.index(3) {
                0 => TRANSPOSE.of([self.expr(&Type::Matrix(scalar, size, vectors), depth)]),
                1 => -self.expr(ty, depth),
                _ => self.compose(ty, depth),
            },
            _ if kind == Kind::Bool => self.condition(ty, depth),
            _ if kind.is_float() => self.float(ty, depth),
            _ => self.integer(ty, depth),
        })
    }

    /// Of any type. HLSL allows it only as an initializer, if it is an aggregate.
    pub(super) fn initializer(&mut self, ty: &Type, depth: usize) -> Expr {
        if !ty.is_aggregate() {
            return self.expr(ty, depth);
        }
        self.whole(ty).filter(|_| self.random.one_in(2)).unwrap_or_else(|| {
            let parts: Vec<_> = ty
                .parts()
                .map(|part| self.initializer(&part, depth.min(1) * usize::from(ty.components() < 6)))
                .collect();
            Expr::construct(ty, parts)
        })
    }

    /// Of any type. `None` if it is an aggregate that nothing in scope gives.
    pub(super) fn value(&mut self, ty: &Type, depth: usize) -> Option<Expr> {
        if ty.is_aggregate() { self.whole(ty) } else { Some(self.expr(ty, depth)) }
    }

    fn whole(&mut self, ty: &Type) -> Option<Expr> {
        let called = self.random.one_in(3).then(|| self.pure_call(ty, 1)).flatten();
        let value = called.or_else(|| self.part_of(self.scope.readable(), ty, 1))?;
        let chooses = self.language == Language::Glsl && self.random.one_in(6);
        let other = chooses.then(|| self.part_of(self.scope.readable(), ty, 0)).flatten();
        Some(other.map_or(value.clone(), |other| self.expr(&Type::BOOL, 1).choose(value, other)))
    }

    fn leaf(&mut self, ty: &Type, depth: usize) -> Expr {
        if self.random.one_in(5) {
            return self.constant(ty);
        }
        self.part_of(self.scope.readable(), ty, depth).unwrap_or_else(|| match ty {
            &Type::Scalar(kind) => words::from_word(&self.leaf(&Type::UINT, 0), kind),
            _ => self.compose(ty, 0),
        })
    }

    pub(super) fn constant(&mut self, ty: &Type) -> Expr {
        if self.random.one_in(2) && matches!(ty, Type::Vector(..)) {
            return self.constant(&ty.part(0)).convert(ty);
        }
        Expr::from_data(ty, &self.data(ty))
    }

    /// A vector or a matrix from smaller pieces.
    fn compose(&mut self, ty: &Type, depth: usize) -> Expr {
        if matches!(ty, Type::Matrix(..)) {
            return Expr::construct(ty, ty.parts().map(|part| self.expr(&part, depth.min(1))).collect::<Vec<_>>());
        }
        if self.random.one_in(4) {
            return self.expr(&ty.part(0), depth).convert(ty);
        }
        let (mut pieces, mut left) = (Vec::new(), ty.components());
        while left > 0 {
            let size = 1 + self.random.index(left.min(ty.components() - 1));
            pieces.push(self.expr(&Type::vector(ty.kind(), size), depth));
            left -= size;
        }
        Expr::construct(ty, pieces)
    }

    /// A part of one of `variables`, which can be assigned to if they can. Recent variables are more likely.
    pub(super) fn part_of(&mut self, mut variables: Vec<Expr>, ty: &Type, depth: usize) -> Option<Expr> {
        variables.retain(|variable| holds(&variable.ty, ty));
        let count = Some(variables.len()).filter(|&count| count > 0)?;
        let mut place = variables.swap_remove(self.random.index(count).max(self.random.index(count)));
        while place.ty != *ty {
            let parts: Vec<_> = (0..place.ty.part_count()).filter(|&at| holds(&place.ty.part(at), ty)).collect();
            place = match place.ty {
                Type::Struct(_) => place.part(self.random.pick(&parts)),
                Type::Vector(_, size) if !ty.is_scalar() => {
                    let mut left: Vec<_> = (0..size).collect();
                    let distinct = (0..ty.components()).map(|taken| left.remove(self.random.index(size - taken)));
                    place.select_components(&distinct.collect::<Vec<_>>())
                }
                _ if self.has("indices") && self.random.one_in(3) => place.at(self.below(parts.len() as u32, depth)),
                _ => place.part(self.random.pick(&parts)),
            };
        }
        Some(place)
    }

    /// An integer from 0 to `limit`, exclusive.
    pub(super) fn below(&mut self, limit: u32, depth: usize) -> Expr {
        let number = self.expr(&Type::UINT, depth.saturating_sub(1));
        let bounded = if limit.is_power_of_two() { number & (limit - 1) } else { number % limit };
        if self.random.one_in(4) { bounded.to(Scalar::I32) } else { bounded }
    }

    /// Whether this function may hold one more call.
    pub(super) fn take_call(&mut self) -> bool {
        self.scope.calls += 1;
        self.scope.calls <= MAX_CALLS
    }

    fn pure_call(&mut self, ty: &Type, depth: usize) -> Option<Expr> {
        let callee = self.callees.iter().rfind(|callee| callee.is_pure && callee.signature.result == *ty)?;
        let signature = callee.signature.clone();
        self.take_call().then_some(())?;
        let arguments = signature.parameters.iter().map(|parameter| self.value(&parameter.ty, depth.min(1)));
        Some(Expr::call(&signature, arguments.collect::<Option<Vec<_>>>()?))
    }

    fn condition(&mut self, ty: &Type, depth: usize) -> Expr {
        match self.random.index(10) {
            0 => !self.expr(ty, depth),
            1 | 2 if ty.is_scalar() => {
                let operator = self.random.pick(&[Binary::And, Binary::Or]);
                self.expr(ty, depth).binary(operator, self.expr(ty, depth))
            }
            3 if ty.is_scalar() && self.has("any") => {
                let size = 2 + self.random.index(3);
                self.random.pick(&[ANY, ALL]).of([self.expr(&Type::Vector(Kind::Bool, size), depth)])
            }
            4 => {
                let kind = self.types.kind(self.random);
                self.expr(&ty.with_kind(kind), depth).to(Kind::Bool)
            }
            5 | 6 => {
                let words = ty.with_kind(Scalar::U32);
                let bit = 1u32 << self.random.index(8);
                (self.expr(&words, depth) & bit).differs(0u32)
            }
            _ => {
                let operands = ty.with_kind(self.types.kind(self.random));
                let first = if operands.kind() == Kind::Bool { 4 } else { 0 };
                let operator = self.random.pick(&Binary::COMPARISONS[first..]);
                self.expr(&operands, depth).binary(operator, self.expr(&operands, depth))
            }
        }
    }
}
