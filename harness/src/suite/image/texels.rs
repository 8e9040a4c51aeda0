//! What a shader reads from a texel, and what it stores in one, by Vulkan's rules for converting them.

use crate::suite::random::Random;
use crate::test::{Component, Format, Numeric, Probe, Rule, Scalar, Value};

/// The least normal 16-bit float. A device may flush what is smaller.
const LEAST_NORMAL: f64 = 1.0 / 16384.0;

/// The components of the vector that a shader reads.
pub fn scalar_of(format: Format) -> Scalar {
    match (format.numeric(), format.components()[0].bits) {
        (Numeric::Uint, 64) => Scalar::U64,
        (Numeric::Sint, 64) => Scalar::I64,
        (Numeric::Uint, _) => Scalar::U32,
        (Numeric::Sint, _) => Scalar::I32,
        _ => Scalar::F32,
    }
}

/// The linear value of one in sRGB's encoding.
pub fn linear(encoded: f64) -> f64 {
    if encoded <= 0.04045 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) }
}

/// The texels of a format, whose every bit is random, as far as each device must read them alike. The first ones have
/// the extremes.
pub fn random_texels(format: Format, count: usize, random: &mut Random) -> Vec<Vec<u8>> {
    let is_float = matches!(format.numeric(), Numeric::Sfloat | Numeric::Ufloat);
    let is_certain = |number: &f64| match *number {
        _ if format.has_depth() => (LEAST_NORMAL..=1.0).contains(number),
        number => !is_float || number == 0.0 || (number.is_finite() && number.abs() >= LEAST_NORMAL),
    };
    let mut texel = |index: usize| {
        let extremes = [0x00, 0xff, 0x80, 0x7f].get(index).map(|&byte| vec![byte; format.texel_size()]);
        let others = std::iter::repeat_with(|| (0..format.texel_size()).map(|_| random.bits() as u8).collect());
        let mut candidates = extremes.into_iter().chain(others).map(|mut texel: Vec<u8>| {
            // The model computes with doubles.
            if scalar_of(format).size() == 8 {
                texel[..2].fill(0);
            }
            texel
        });
        let channels = if format.is_color() { 4 } else { 1 };
        candidates.find(|texel| format.decode(texel)[..channels].iter().all(is_certain)).expect("they never end")
    };
    (0..count).map(&mut texel).collect()
}

fn component(format: Format, channel: usize) -> Option<Component> {
    format.visible().find(|row| row.1 == channel).map(|row| row.0)
}

/// A number as a shader holds it.
pub fn value(format: Format, number: f64) -> Value {
    if format.is_integer() { Value::Int(number as i128) } else { Value::Float(number) }
}

/// The rules for the first `channels` components that a shader reads.
pub fn read(format: Format, texel: &[u8], channels: usize) -> Vec<Rule> {
    let rule = |(channel, number): (usize, f64)| match component(format, channel).and_then(Component::unit) {
        None => Rule::equal(value(format, number)),
        // Vulkan gives this conversion no precision, so the result need only be nearest to its own code.
        Some(unit) if format.numeric() == Numeric::Srgb && channel < 3 => {
            Rule::Between(linear(number - 0.5 / unit), linear(number + 0.5 / unit))
        }
        Some(unit) => Rule::Near { value: number, tolerance: (0.25 / unit).max(f32::EPSILON.into()) },
    };
    format.decode(texel).into_iter().enumerate().take(channels).map(rule).collect()
}

/// The probes of a texel at `offset`, where a shader has stored `color`. A normalized number is clamped, and may then
/// round either way. Any other must fit the format.
pub fn stored(format: Format, color: [f64; 4], offset: usize) -> Vec<Probe> {
    let rounded = |ups: usize| {
        let channel = |channel: usize| {
            let Some(unit) = component(format, channel).and_then(Component::unit) else { return color[channel] };
            let steps = color[channel] * unit;
            (if ups >> channel & 1 == 1 { steps.ceil() } else { steps.floor() }) / unit
        };
        format.encode([0, 1, 2, 3].map(channel))
    };
    let texels: Vec<_> = (0..16).map(rounded).collect();
    let scalar = if format.is_packed() { Scalar::U32 } else { format.components()[0].scalar() };
    let probe = |at: usize| {
        let mut values: Vec<Value> = Vec::new();
        for value in texels.iter().filter_map(|texel| scalar.read(texel, at)) {
            // The two least numbers of a signed format both mean -1.
            let is_lowest = format.numeric() == Numeric::Snorm && value.to_int() == 1 - (1 << (8 * scalar.size() - 1));
            let meant = [value].into_iter().chain(is_lowest.then(|| Value::Int(value.to_int() - 1)));
            values.extend(meant.filter(|value| !values.contains(value)).collect::<Vec<_>>());
        }
        Probe::new(offset + at, scalar, Rule::AnyOf(values.into_iter().map(Rule::equal).collect()))
    };
    (0..format.texel_size()).step_by(scalar.size()).map(probe).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn allowed(format: &str, color: [f64; 4]) -> String {
        format!("{:?}", stored(Format::named(format), color, 0).iter().map(|probe| &probe.rule).collect::<Vec<_>>())
    }

    fn any_of(numbers: &[i32]) -> String {
        format!("{:?}", [Rule::AnyOf(numbers.iter().map(|&number| Rule::equal(number)).collect())])
    }

    #[test]
    fn a_normalized_store_may_round_either_way_and_is_clamped() {
        assert_eq!(allowed("R8_UNORM", [0.5; 4]), any_of(&[127, 128]));
        assert_eq!(allowed("R8_UNORM", [1.5; 4]), any_of(&[255]));
        assert_eq!(allowed("R8_SNORM", [-3.0; 4]), any_of(&[-127, -128]));
    }

    #[test]
    fn the_curve_of_srgb_meets_known_values() {
        assert_eq!([0.0, 1.0].map(linear), [0.0, 1.0]);
        assert!((linear(0.5) - 0.214_041).abs() < 1e-6 && (linear(0.02) - 0.001_548).abs() < 1e-6);
    }
}
