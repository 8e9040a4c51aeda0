//! Numbers of each width, as bits in a `u64`. Floats are computed as doubles and rounded once.

use half::f16;

/// In bits. A Boolean has 1, and a pointer or descriptor 64.
pub type Width = u8;

#[inline]
pub fn ones(width: Width) -> u64 {
    u64::MAX >> (64 - width)
}

#[inline]
pub fn signed(bits: u64, width: Width) -> i64 {
    (bits << (64 - width)).cast_signed() >> (64 - width)
}

#[inline]
pub fn float(bits: u64, width: Width) -> f64 {
    match width {
        32 => f32::from_bits(bits as u32).into(),
        64 => f64::from_bits(bits),
        _ => f16::from_bits(bits as u16).to_f64(),
    }
}

/// Rounds to the nearest, and a tie to even.
#[inline]
pub fn float_bits(number: f64, width: Width) -> u64 {
    match width {
        32 => (number as f32).to_bits().into(),
        64 => number.to_bits(),
        _ => half_bits(number),
    }
}

/// Goes through a single that is rounded to odd, since rounding to nearest twice can miss.
fn half_bits(number: f64) -> u64 {
    let single = number as f32;
    let (wide, mut bits) = (f64::from(single), single.to_bits());
    if single.is_finite() && wide != number {
        bits = (bits - u32::from(wide.abs() > number.abs())) | 1;
    }
    f16::from_f32(f32::from_bits(bits)).to_bits().into()
}

/// Rounds an inexact number away from zero, or toward it.
pub fn directed_bits(number: f64, width: Width, away: bool) -> u64 {
    let bits = float_bits(number, width);
    match float(bits, width).abs() {
        nearest if away && nearest < number.abs() => bits + 1,
        nearest if !away && nearest > number.abs() => bits - 1,
        _ => bits,
    }
}

#[test]
fn halves_round_once_and_in_each_direction() {
    let above_a_tie = 1.0 + 2f64.powi(-11) + 2f64.powi(-40);
    assert_eq!(float_bits(above_a_tie, 16), 0x3c01);
    assert_eq!(float_bits(1.0 + 2f64.powi(-11), 16), 0x3c00);
    assert_eq!(directed_bits(above_a_tie, 16, false), 0x3c00);
    assert_eq!(directed_bits(-1.0001, 16, true), 0xbc01);
    assert_eq!(directed_bits(1e9, 16, false), 0x7bff);
}
