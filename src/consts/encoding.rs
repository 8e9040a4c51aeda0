//! Conversions between kinds of scalar, and their bit patterns.

use super::Value;
use crate::types::Scalar;

/// A binary floating-point format of at most 16 bits.
#[derive(Clone, Copy)]
struct SmallFloat {
    exponent_bits: u32,
    fraction_bits: u32,
    top: Top,
}

/// What the highest exponent holds.
#[derive(Clone, Copy, PartialEq)]
enum Top {
    InfinityAndNan,
    /// Numbers, except that all ones is NaN.
    OneNan,
    /// Numbers only. What is too large becomes the largest.
    Numbers,
}

/// `floatue8m0_t` is a power of two alone, with this bias.
const SCALE_BIAS: i32 = 127;
/// `floatmxint8_t` counts steps of this size.
const MXINT8_STEP: f64 = 1.0 / 64.0;

impl SmallFloat {
    fn of(scalar: Scalar) -> Option<Self> {
        let (exponent_bits, fraction_bits, top) = match scalar {
            Scalar::F16 => (5, 10, Top::InfinityAndNan),
            Scalar::BFloat16 => (8, 7, Top::InfinityAndNan),
            Scalar::FloatE5M2 => (5, 2, Top::InfinityAndNan),
            Scalar::FloatE4M3 => (4, 3, Top::OneNan),
            Scalar::FloatE2M1 => (2, 1, Top::Numbers),
            Scalar::FloatE2M3 => (2, 3, Top::Numbers),
            Scalar::FloatE3M2 => (3, 2, Top::Numbers),
            _ => return None,
        };
        Some(Self { exponent_bits, fraction_bits, top })
    }

    fn sign_bit(self) -> u64 {
        1 << (self.exponent_bits + self.fraction_bits)
    }

    fn lowest_exponent(self) -> i32 {
        2 - (1 << (self.exponent_bits - 1))
    }

    /// The first magnitude that is not a finite number.
    fn overflow(self) -> u64 {
        match self.top {
            Top::InfinityAndNan => self.sign_bit() - (1 << self.fraction_bits),
            Top::OneNan => self.sign_bit() - 1,
            Top::Numbers => self.sign_bit(),
        }
    }

    /// Rounds once, to nearest and ties to even.
    fn encode(self, value: f64) -> u64 {
        let largest = self.overflow() - u64::from(self.top == Top::Numbers);
        let sign = if value.is_sign_negative() { self.sign_bit() } else { 0 };
        if value.is_nan() {
            return sign | largest | nan_payload(value, self.fraction_bits);
        }
        let exponent = ((value.abs().to_bits() >> 52) as i32 - 1023).max(self.lowest_exponent());
        let steps = libm::scalbn(value.abs(), self.fraction_bits as i32 - exponent).round_ties_even() as u64;
        // The leading one of a normal number carries into the exponent field.
        let magnitude = (((exponent - self.lowest_exponent()) as u64) << self.fraction_bits).saturating_add(steps);
        sign | magnitude.min(largest)
    }

    fn decode(self, bits: u64) -> f64 {
        let magnitude = bits & (self.sign_bit() - 1);
        let value = if magnitude < self.overflow() {
            let binade = (magnitude >> self.fraction_bits).saturating_sub(1);
            let steps = magnitude - (binade << self.fraction_bits);
            libm::scalbn(steps as f64, binade as i32 + self.lowest_exponent() - self.fraction_bits as i32)
        } else if magnitude == self.overflow() && self.top == Top::InfinityAndNan {
            f64::INFINITY
        } else {
            nan_with(magnitude, self.fraction_bits)
        };
        if bits & self.sign_bit() == 0 { value } else { -value }
    }
}

/// The NaN whose fraction starts with the low `fraction_bits` of `bits`. A cast need not keep those.
fn nan_with(bits: u64, fraction_bits: u32) -> f64 {
    f64::from_bits(f64::INFINITY.to_bits() | bits << (64 - fraction_bits) >> 12)
}

/// The start of a NaN's fraction. It is never zero, which would make an infinity.
fn nan_payload(nan: f64, fraction_bits: u32) -> u64 {
    match nan.to_bits() << 12 >> (64 - fraction_bits) {
        0 => 1 << (fraction_bits - 1),
        payload => payload,
    }
}

/// The bits of `value` as a `scalar`, in the low end of the result, with zeros above them.
pub fn to_bits(value: Value, scalar: Scalar) -> u64 {
    match (scalar, value) {
        (Scalar::Bool, _) => value.as_bool().into(),
        (Scalar::F64, _) => value.as_f64().to_bits(),
        (Scalar::F32, Value::Int(number)) => (number as f32).to_bits().into(),
        (Scalar::F32, Value::Uint(number)) => (number as f32).to_bits().into(),
        (Scalar::F32, Value::Float(nan)) if nan.is_nan() => {
            nan.to_bits() >> 63 << 31 | 0x7f80_0000 | nan_payload(nan, 23)
        }
        (Scalar::F32, _) => (value.as_f64() as f32).to_bits().into(),
        (Scalar::FloatUE8M0, _) if value.as_f64().is_nan() => 0xff,
        (Scalar::FloatUE8M0, _) => {
            (libm::ilogb(value.as_f64().max(0.0)).clamp(-SCALE_BIAS, SCALE_BIAS) + SCALE_BIAS) as u64
        }
        (Scalar::FloatMxInt8, _) => {
            ((value.as_f64() / MXINT8_STEP).round_ties_even().clamp(-127.0, 127.0) as i8 as u8).into()
        }
        _ => match SmallFloat::of(scalar) {
            Some(format) => format.encode(value.as_f64()),
            None => integer_bits(value, scalar) & u64::MAX >> (64 - scalar.bits()),
        },
    }
}

/// A float beyond an integer's range gives the nearest end of the range, as it does on most devices.
fn integer_bits(value: Value, scalar: Scalar) -> u64 {
    let unused = 64 - scalar.bits();
    match value {
        Value::Float(_) if scalar.is_signed_integer() => {
            value.as_i64().clamp(i64::MIN >> unused, i64::MAX >> unused) as u64
        }
        Value::Float(number) if number >= 0.0 => value.as_u64().min(u64::MAX >> unused),
        _ => value.as_u64(),
    }
}

/// The value that the low bits of `bits` encode.
pub fn from_bits(bits: u64, scalar: Scalar) -> Value {
    let unused = 64 - scalar.bits();
    match scalar {
        Scalar::Bool => Value::Bool(bits != 0),
        Scalar::F64 => Value::Float(f64::from_bits(bits)),
        Scalar::F32 if f32::from_bits(bits as u32).is_nan() => {
            Value::Float(f64::from_bits(bits >> 31 << 63 | nan_with(bits, 23).to_bits()))
        }
        Scalar::F32 => Value::Float(f32::from_bits(bits as u32).into()),
        Scalar::FloatUE8M0 if bits as u8 == 0xff => Value::Float(f64::NAN),
        Scalar::FloatUE8M0 => Value::Float(libm::scalbn(1.0, i32::from(bits as u8) - SCALE_BIAS)),
        Scalar::FloatMxInt8 => Value::Float(f64::from(bits as i8) * MXINT8_STEP),
        _ if scalar.is_signed_integer() => Value::Int((bits << unused) as i64 >> unused),
        _ => match SmallFloat::of(scalar) {
            Some(format) => Value::Float(format.decode(bits)),
            None => Value::Uint(bits << unused >> unused),
        },
    }
}

/// The value as a `scalar`: integers wrap, floats round to nearest, and a float becomes an integer toward zero.
#[inline]
pub fn convert(value: Value, scalar: Scalar) -> Value {
    match (value, scalar) {
        (Value::Float(_), Scalar::F64) | (Value::Int(_), Scalar::I64) => value,
        (Value::Float(number), Scalar::F32) if !number.is_nan() => Value::Float((number as f32).into()),
        _ => from_bits(to_bits(value, scalar), scalar),
    }
}

/// A result of arithmetic on `scalar`s. As [`convert`], except that a 32-bit float keeps its further digits.
pub fn round(value: Value, scalar: Scalar) -> Value {
    match value {
        Value::Float(_) if scalar == Scalar::F32 => value,
        _ => convert(value, scalar),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SMALL: [Scalar; 8] = {
        use Scalar::*;
        [F16, BFloat16, FloatE5M2, FloatE4M3, FloatE2M1, FloatE2M3, FloatE3M2, FloatUE8M0]
    };

    #[test]
    fn every_small_float_survives_a_round_trip() {
        for scalar in SMALL {
            for bits in 0..1u64 << scalar.bits() {
                let value = from_bits(bits, scalar);
                assert_eq!(to_bits(value, scalar), bits, "{scalar:?}");
            }
        }
    }

    #[test]
    fn a_nan_keeps_its_bits() {
        for bits in [0x7fc0_0000, 0x7f80_0001, 0xffff_ffff] {
            assert_eq!(to_bits(from_bits(bits, Scalar::F32), Scalar::F32), bits);
        }
    }

    #[test]
    fn small_floats_round_to_nearest_even() {
        let half = |value| to_bits(Value::Float(value), Scalar::F16);
        assert_eq!([half(1.0), half(0.1), half(65504.0), half(65520.0)], [0x3c00, 0x2e66, 0x7bff, 0x7c00]);
        assert_eq!([half(2049.0), half(2051.0), half(2049.000001)], [0x6800, 0x6802, 0x6801]);
        assert_eq!([half(6e-8), half(2e-8), half(-0.0), half(f64::NAN)], [1, 0, 0x8000, 0x7e00]);
        assert_eq!(to_bits(Value::Float(2.7), Scalar::BFloat16), 0x402d);
        assert_eq!(to_bits(Value::Float(448.0), Scalar::FloatE4M3), 0x7e);
        assert_eq!(to_bits(Value::Float(1000.0), Scalar::FloatE4M3), 0x7f);
        assert_eq!(to_bits(Value::Float(f64::NEG_INFINITY), Scalar::FloatE5M2), 0xfc);
    }

    #[test]
    fn microscaling_floats_saturate() {
        let rounded = |value, scalar| convert(Value::Float(value), scalar).as_f64();
        assert_eq!([10.0, -1e9, 2.5, 0.25].map(|value| rounded(value, Scalar::FloatE2M1)), [6.0, -6.0, 2.0, 0.0]);
        assert_eq!([rounded(100.0, Scalar::FloatE2M3), rounded(100.0, Scalar::FloatE3M2)], [7.5, 28.0]);
        assert_eq!([3.9, 1.0, 0.3].map(|value| rounded(value, Scalar::FloatUE8M0)), [2.0, 1.0, 0.25]);
        assert_eq!([0.51, -5.0].map(|value| rounded(value, Scalar::FloatMxInt8)), [33.0 / 64.0, -127.0 / 64.0]);
    }

    #[test]
    fn integers_wrap_and_floats_truncate() {
        assert_eq!(convert(Value::Int(200), Scalar::I8), Value::Int(-56));
        assert_eq!(convert(Value::Int(-1), Scalar::U16), Value::Uint(0xffff));
        assert_eq!(convert(Value::Float(-2.9), Scalar::I32), Value::Int(-2));
        assert_eq!(convert(Value::Float(1e20), Scalar::I32), Value::Int(i32::MAX.into()));
        assert_eq!(convert(Value::Int(16_777_217), Scalar::F32), Value::Float(16_777_216.0));
    }
}
