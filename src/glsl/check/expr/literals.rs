//! Numbers and strings.

use super::stand_in;
use crate::base::Name;
use crate::consts::{Value, convert};
use crate::diag::Code;
use crate::glsl::check::env::Env;
use crate::hir::{ExprId, ExprKind};
use crate::pp::{self, Number, NumberValue, Suffix};
use crate::source::Span;
use crate::target::Extension::*;
use crate::target::Language;
use crate::types::{Scalar, Type};

pub fn number(env: &mut Env, text: Name, span: Span) -> ExprId {
    let number = match pp::number(env.text(text), Language::Glsl) {
        Ok(number) => number,
        Err(message) => {
            env.error(span, Code::BadLiteral, message);
            return stand_in(env.cx, span);
        }
    };
    let scalar = literal_scalar(env, number, span);
    let value = match number.value {
        NumberValue::Int(value) => {
            // Narrower literals wrap, as their constructors do.
            if number.overflow || (scalar.bits() < 64 && value > u32::MAX.into()) {
                let message = format!("`{}` does not fit in {} bits", env.text(text), scalar.bits());
                env.error(span, Code::BadLiteral, message);
            }
            Value::Uint(value)
        }
        NumberValue::Float(value) => {
            if number.lacks_point {
                env.error(span, Code::BadLiteral, "a floating-point literal needs a point or an exponent");
            }
            Value::Float(if env.is_es() { flush_to_range(value, scalar) } else { value })
        }
    };
    env.cx.scalar(value, scalar, span)
}

fn literal_scalar(env: &mut Env, number: Number, span: Span) -> Scalar {
    let all = GL_EXT_shader_explicit_arithmetic_types;
    let signed = matches!(number.suffix, Suffix::Long | Suffix::Short);
    match number.suffix {
        Suffix::None if matches!(number.value, NumberValue::Int(_)) => Scalar::I32,
        Suffix::None => Scalar::F32,
        Suffix::Unsigned => {
            env.require(span, "an unsigned literal", 130, 300, &[]);
            Scalar::U32
        }
        Suffix::Float => {
            if !env.settings.glsl.relaxed_errors || env.is_es() {
                env.require(span, "the suffix `f`", 120, 300, &[]);
            }
            Scalar::F32
        }
        Suffix::Double => {
            let extensions = [GL_ARB_gpu_shader_fp64, GL_ARB_vertex_attrib_64bit, GL_NV_gpu_shader5];
            env.require(span, "a `double` literal", 400, 0, if env.is_es() { &[] } else { &extensions });
            Scalar::F64
        }
        Suffix::Half => {
            let extensions = [GL_EXT_shader_explicit_arithmetic_types_float16, all, GL_AMD_gpu_shader_half_float];
            env.require_extension(span, "a `float16_t` literal", &extensions);
            Scalar::F16
        }
        Suffix::Microscaling(scalar) => {
            let extension = match scalar {
                Scalar::FloatE2M1 => GL_EXT_float_e2m1,
                Scalar::FloatE2M3 => GL_EXT_float_e2m3,
                Scalar::FloatE3M2 => GL_EXT_float_e3m2,
                Scalar::FloatUE8M0 => GL_EXT_float_ue8m0,
                _ => GL_EXT_float_mxint8,
            };
            env.require_extension(span, "this suffix", &[extension]);
            scalar
        }
        Suffix::Long | Suffix::UnsignedLong | Suffix::LongLong | Suffix::UnsignedLongLong => {
            let extensions =
                [GL_EXT_shader_explicit_arithmetic_types_int64, all, GL_ARB_gpu_shader_int64, GL_NV_gpu_shader5];
            env.require_extension(span, "a 64-bit integer literal", &extensions);
            Scalar::I64.to_integer(signed)
        }
        Suffix::Short | Suffix::UnsignedShort => {
            let extensions = [GL_EXT_shader_explicit_arithmetic_types_int16, all, GL_AMD_gpu_shader_int16];
            env.require_extension(span, "a 16-bit integer literal", &extensions);
            Scalar::I16.to_integer(signed)
        }
    }
}

pub fn string(env: &mut Env, text: Name, span: Span) -> ExprId {
    env.require_extension(span, "a string", &[GL_EXT_debug_printf, GL_EXT_spirv_intrinsics, GL_EXT_abort]);
    let ty = env.cx.types.intern(Type::String);
    env.cx.expr(ExprKind::String(text), ty, span)
}

/// In ESSL, a literal that is too large is infinite, and one that is too small is zero.
fn flush_to_range(value: f64, scalar: Scalar) -> f64 {
    match convert(Value::Float(value), scalar).as_f64() {
        stored if stored.is_infinite() => stored,
        stored if stored < f32::MIN_POSITIVE.into() => 0.0,
        _ => value,
    }
}
