//! Implicit conversions, by version and extension.

use crate::diag::Code;
use crate::glsl::check::Checker;
use crate::hir::{Expr, ExprId, ExprKind};
use crate::sema;
use crate::source::Span;
use crate::target::Extension::{self, *};
use crate::types::{ArrayLength, Precision, Scalar, Type, TypeId};

const EXPLICIT_TYPES: [Extension; 8] = [
    GL_EXT_shader_explicit_arithmetic_types,
    GL_EXT_shader_explicit_arithmetic_types_int8,
    GL_EXT_shader_explicit_arithmetic_types_int16,
    GL_EXT_shader_explicit_arithmetic_types_int32,
    GL_EXT_shader_explicit_arithmetic_types_int64,
    GL_EXT_shader_explicit_arithmetic_types_float16,
    GL_EXT_shader_explicit_arithmetic_types_float32,
    GL_EXT_shader_explicit_arithmetic_types_float64,
];

/// `bfloat16_t` and the 8-bit floats, which are converted and stored but have no operators.
pub(super) fn is_storage_float(scalar: Scalar) -> bool {
    scalar > Scalar::F64
}

/// The table of `GL_EXT_shader_explicit_arithmetic_types`.
fn widens(from: Scalar, to: Scalar) -> bool {
    match (from.is_integer(), to.is_integer()) {
        _ if from == Scalar::Bool || to == Scalar::Bool || is_storage_float(to) => false,
        (true, true) => from < to,
        (true, false) => from.bits() <= to.bits(),
        (false, true) => false,
        (false, false) => from.bits() < to.bits(),
    }
}

impl Checker<'_> {
    pub(super) fn has_explicit_types(&self) -> bool {
        self.has_any(&EXPLICIT_TYPES)
    }

    /// Whether operators work on `scalar`. Some extensions only allow storing and converting a narrow type.
    pub(super) fn has_arithmetic(&self, scalar: Scalar) -> bool {
        let all = self.has_any(&[GL_EXT_shader_explicit_arithmetic_types, GL_NV_gpu_shader5]);
        match scalar {
            Scalar::I8 | Scalar::U8 => all || self.has(GL_EXT_shader_explicit_arithmetic_types_int8),
            Scalar::I16 | Scalar::U16 => {
                all || self.has_any(&[GL_EXT_shader_explicit_arithmetic_types_int16, GL_AMD_gpu_shader_int16])
            }
            Scalar::F16 => {
                all || self.has_any(&[GL_EXT_shader_explicit_arithmetic_types_float16, GL_AMD_gpu_shader_half_float])
            }
            _ => true,
        }
    }

    /// Whether a `from` becomes a `to` without a constructor.
    pub(super) fn converts(&self, from: Scalar, to: Scalar) -> bool {
        use Scalar::*;
        if from == to {
            return true;
        }
        if !self.version.at_least(120, 310) {
            return false;
        }
        if is_storage_float(from) {
            return from != FloatUE8M0 && to.is_float() && to < FloatE2M1 && from.bits() < to.bits();
        }
        if !widens(from, to) {
            return false;
        }
        let keeps_sign = !(from.is_unsigned_integer() && to.is_signed_integer());
        let extended = self.has_explicit_types() || (self.has(GL_NV_gpu_shader5) && to.bits() >= 32 && keeps_sign);
        if self.is_es() {
            let basic = from.bits() == 32 && to.bits() == 32;
            return (extended && (from, to) != (I32, U32)) || (basic && self.has(GL_EXT_shader_implicit_conversions));
        }
        let doubles = self.version.number >= 400 || self.has(GL_ARB_gpu_shader_fp64);
        match (from, to) {
            (I32, U32) => self.version.number >= 400 || self.has_any(&[GL_ARB_gpu_shader5, GL_NV_gpu_shader5]),
            _ if extended => true,
            (_, F64) if !doubles => false,
            (I8 | U8, _) | (U32 | U16, I64) | (U16, I32) => false,
            (I16 | U16, _) => self.has(GL_AMD_gpu_shader_int16),
            (F16, _) => self.has(GL_AMD_gpu_shader_half_float),
            _ => true,
        }
    }

    /// Whether a conversion by constructor exists: a storage-only type converts only within its family.
    pub(super) fn converts_explicitly(&self, from: Scalar, to: Scalar) -> bool {
        let same_family = (from.is_float() && to.is_float()) || (from.is_integer() && to.is_integer());
        let with_bool = from == Scalar::Bool || to == Scalar::Bool;
        (same_family || (self.has_arithmetic(from) && self.has_arithmetic(to)))
            && !(with_bool && (is_storage_float(from) || is_storage_float(to)))
    }

    /// `ty`, with the length that a later declaration or a layout has given it.
    pub fn completed_type(&mut self, ty: TypeId) -> TypeId {
        if let Type::Array { element, length: ArrayLength::Implicit(id) } = self.cx.types[ty]
            && let Some(length) = self.cx.types[id].length
        {
            return self.cx.types.array(element, ArrayLength::fixed(length));
        }
        ty
    }

    pub fn same_type(&mut self, first: TypeId, second: TypeId) -> bool {
        first == second || self.completed_type(first) == self.completed_type(second)
    }

    /// The scalars of two types that differ in nothing else and may convert.
    pub(super) fn scalars_of_same_shape(&self, from: TypeId, to: TypeId) -> Option<(Scalar, Scalar)> {
        let types = &self.cx.types;
        let same_shape = match (types[from], types[to]) {
            (Type::Scalar(_), Type::Scalar(_)) => true,
            (Type::Vector(_, first), Type::Vector(_, second)) => first == second,
            (Type::Matrix { columns, rows, .. }, Type::Matrix { columns: c, rows: r, .. }) => (columns, rows) == (c, r),
            (Type::LongVector { length, .. }, Type::LongVector { length: other, .. }) => length == other,
            _ => false,
        };
        types.scalar_of(from).zip(types.scalar_of(to)).filter(|_| same_shape)
    }

    pub(super) fn type_converts(&self, from: TypeId, to: TypeId) -> bool {
        from == to
            || self
                .scalars_of_same_shape(from, to)
                .is_some_and(|(from, to)| self.converts(from, to) && self.converts_explicitly(from, to))
    }

    /// `value` as a `ty`, if it is one or converts to one implicitly.
    pub fn convert_implicitly(&mut self, value: ExprId, ty: TypeId) -> Option<ExprId> {
        let source = self.cx.ty(value);
        if self.same_type(source, ty) {
            return Some(value);
        }
        let scalar = self.cx.types.scalar_of(ty).filter(|_| self.type_converts(source, ty))?;
        Some(self.convert_scalar(value, scalar, self.cx.exprs[value].span))
    }

    /// `value` with another scalar. A device with only storage for a type has no constants of it.
    pub(super) fn convert_scalar(&mut self, value: ExprId, scalar: Scalar, span: Span) -> ExprId {
        let (from, ty) = (self.cx.scalar_of(value), self.cx.types.with_scalar(self.cx.ty(value), scalar));
        // Shaders count on `double pi = 3.141592653589793;` keeping its digits without the suffix `lf`.
        if (from, scalar) == (Some(Scalar::F32), Scalar::F64) && self.cx.constant(value).is_some() {
            return self.cx.add_expr(Expr { ty, span, precision: Precision::None, ..self.cx.exprs[value] });
        }
        if self.has_arithmetic(scalar) || from == Some(scalar) {
            return sema::convert(self.cx, value, scalar, span);
        }
        self.cx.add_expr(Expr::new(ExprKind::Convert(value), ty, span))
    }

    /// Both operands with one scalar, if either converts to the other's.
    pub(super) fn convert_pair(&mut self, left: ExprId, right: ExprId) -> Option<(ExprId, ExprId)> {
        let (first, second) = (self.cx.scalar_of(left), self.cx.scalar_of(right));
        if first == second {
            return Some((left, right));
        }
        let (first, second) = (first?, second?);
        let scalar = if self.converts(first, second) { second } else { first };
        Some((self.convert_operand(left, scalar)?, self.convert_operand(right, scalar)?))
    }

    /// `value` in its own shape with `scalar`, if it converts implicitly.
    pub(super) fn convert_operand(&mut self, value: ExprId, scalar: Scalar) -> Option<ExprId> {
        if self.cx.scalar_of(value)? == scalar {
            return Some(value);
        }
        let ty = self.cx.types.with_scalar(self.cx.ty(value), scalar);
        self.convert_implicitly(value, ty)
    }

    /// Reports that `value`, in the role that `what` names, is not a `ty`.
    pub fn mismatch(&mut self, value: ExprId, ty: TypeId, span: Span, what: &str) {
        if self.any_untyped(&[value]) || self.cx.types.innermost(ty) == TypeId::ERROR {
            return;
        }
        let (wanted, source) = (self.type_name(ty), self.cx.ty(value));
        let message = format!("{what} must be `{wanted}`, but is {}", self.quoted_type(value));
        let help = match (self.cx.types[source], self.cx.types[ty]) {
            (Type::Vector(_, from), Type::Vector(_, to)) if from > to => {
                Some(format!("select components, as in `.{}`", &"xyzw"[..to.into()]))
            }
            (Type::Scalar(_), Type::Vector(..)) => Some(format!("repeat it with `{wanted}(...)`")),
            _ => self.scalars_of_same_shape(source, ty).map(|_| format!("convert it with `{wanted}(...)`")),
        };
        self.fault(&[value], span, Code::TypeMismatch, message).help = help;
    }
}
