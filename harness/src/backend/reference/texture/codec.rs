//! Between the bytes of a texel and the four numbers that a shader sees.

use crate::backend::reference::number::{float, float_bits, ones, signed};
use crate::test::{Channel, Component, Format, Numeric};

/// Red, green, blue and alpha: each the bits of a double, or an integer that is extended to 64 bits.
pub type Texel = [u64; 4];

/// The bits and the bias of the exponent that `E5B9G9R9` shares.
const SHARED_MANTISSA: i32 = 9;
const SHARED_BIAS: i32 = 15;

#[derive(Clone, Copy)]
struct Field {
    channel: usize,
    numeric: Numeric,
    shift: usize,
    width: u8,
}

pub struct Codec {
    /// In bytes.
    pub size: usize,
    /// How many of a texel's numbers are stored.
    pub channels: usize,
    pub numeric: Numeric,
    fields: Vec<Field>,
    exponent: Option<Field>,
}

impl Field {
    /// No field spans more than eight bytes.
    fn bytes(self) -> std::ops::Range<usize> {
        self.shift / 8..(self.shift + usize::from(self.width)).div_ceil(8)
    }

    #[inline]
    fn get(self, texel: &[u8]) -> u64 {
        let window = texel[self.bytes()].iter().rev().fold(0, |high, &byte| high << 8 | u64::from(byte));
        window >> (self.shift % 8) & ones(self.width)
    }

    #[inline]
    fn set(self, texel: &mut [u8], bits: u64) {
        let (mut mask, mut bits) = (ones(self.width) << (self.shift % 8), bits << (self.shift % 8));
        for byte in &mut texel[self.bytes()] {
            *byte = *byte & !mask as u8 | (bits & mask) as u8;
            (mask, bits) = (mask >> 8, bits >> 8);
        }
    }

    #[inline]
    fn decode(self, bits: u64) -> u64 {
        let (width, unit) = (self.width, ones(self.width) as f64);
        f64::to_bits(match self.numeric {
            Numeric::Uint => return bits,
            Numeric::Sint => return signed(bits, width).cast_unsigned(),
            Numeric::Srgb if self.channel < 3 => from_srgb(bits as f64 / unit),
            Numeric::Unorm | Numeric::Srgb => bits as f64 / unit,
            Numeric::Snorm => (signed(bits, width) as f64 / (ones(width) >> 1) as f64).max(-1.0),
            Numeric::Uscaled => bits as f64,
            Numeric::Sscaled => signed(bits, width) as f64,
            // The 10 and 11-bit floats are halves without a sign and without their lowest bits.
            Numeric::Ufloat => float(bits << (15 - width), 16),
            Numeric::Sfloat => float(bits, width),
        })
    }

    /// An integer that does not fit saturates.
    #[inline]
    fn encode(self, bits: u64) -> u64 {
        let (width, number, greatest) = (self.width, f64::from_bits(bits), (ones(self.width) >> 1).cast_signed());
        let normalized = |number: f64| (number.clamp(0.0, 1.0) * ones(width) as f64 + 0.5) as u64;
        match self.numeric {
            Numeric::Uint => bits.min(ones(width)),
            Numeric::Sint => bits.cast_signed().clamp(-greatest - 1, greatest).cast_unsigned(),
            Numeric::Srgb if self.channel < 3 => normalized(to_srgb(number)),
            Numeric::Unorm | Numeric::Srgb => normalized(number),
            Numeric::Snorm => ((number.clamp(-1.0, 1.0) * greatest as f64).round() as i64).cast_unsigned(),
            Numeric::Uscaled | Numeric::Sscaled => (number as i64).cast_unsigned(),
            Numeric::Ufloat if number <= 0.0 => 0,
            Numeric::Ufloat if number.is_finite() => float_bits(number.min(65504.0), 16) >> (15 - width),
            Numeric::Ufloat => (float_bits(number, 16) & 0x7fff) >> (15 - width),
            Numeric::Sfloat => float_bits(number, width),
        }
    }
}

impl Codec {
    pub fn new(format: Format) -> Codec {
        let field = |it: Component, channel| Field {
            channel,
            numeric: it.numeric,
            shift: it.shift as usize,
            width: it.bits as u8,
        };
        let fields: Vec<_> = format.visible().map(|(component, channel)| field(component, channel)).collect();
        let exponent = format.find(Channel::Exponent).map(|it| field(it, 0));
        Codec { size: format.texel_size(), channels: fields.len(), numeric: fields[0].numeric, fields, exponent }
    }

    pub fn is_integer(&self) -> bool {
        matches!(self.numeric, Numeric::Uint | Numeric::Sint)
    }

    pub fn is_signed(&self) -> bool {
        self.numeric == Numeric::Sint
    }

    /// What the format's numbers lie between, if they are normalized.
    pub fn range(&self) -> Option<(f64, f64)> {
        match self.numeric {
            Numeric::Unorm | Numeric::Srgb => Some((0.0, 1.0)),
            Numeric::Snorm => Some((-1.0, 1.0)),
            _ => None,
        }
    }

    /// A texel of whole numbers, in which the channels that the format lacks are 0, or 1 for alpha.
    pub fn constant(&self, numbers: [u8; 4]) -> Texel {
        std::array::from_fn(|at| {
            let number = if at < self.channels { numbers[at] } else { u8::from(at == 3) };
            if self.is_integer() { number.into() } else { f64::from(number).to_bits() }
        })
    }

    pub fn zero(&self) -> Texel {
        self.constant([0; 4])
    }

    #[inline]
    pub fn decode(&self, bytes: &[u8]) -> Texel {
        let mut texel = [0, 0, 0, if self.is_integer() { 1 } else { 1f64.to_bits() }];
        let scale = self.exponent.map(|it| 2f64.powi(it.get(bytes) as i32 - SHARED_BIAS - SHARED_MANTISSA));
        for field in &self.fields {
            let bits = field.get(bytes);
            texel[field.channel] = scale.map_or_else(|| field.decode(bits), |scale| (bits as f64 * scale).to_bits());
        }
        texel
    }

    pub fn encode(&self, texel: Texel, bytes: &mut [u8]) {
        self.encode_channels(texel, 0xf, bytes);
    }

    /// `mask` has a bit for each channel to change.
    #[inline]
    pub fn encode_channels(&self, texel: Texel, mask: u32, bytes: &mut [u8]) {
        if let Some(exponent) = self.exponent {
            return self.encode_shared(texel, exponent, bytes);
        }
        for field in self.fields.iter().filter(|field| mask >> field.channel & 1 != 0) {
            field.set(bytes, field.encode(texel[field.channel]));
        }
    }

    fn encode_shared(&self, texel: Texel, exponent: Field, bytes: &mut [u8]) {
        let color = texel.map(|bits| f64::from_bits(bits).clamp(0.0, 65408.0));
        let mantissa =
            |number: f64, power: i32| (number / 2f64.powi(power - SHARED_BIAS - SHARED_MANTISSA) + 0.5) as u64;
        let largest = color[..3].iter().copied().fold(0.0, f64::max);
        let power = (0..31).find(|&power| mantissa(largest, power) >> SHARED_MANTISSA == 0).unwrap_or(31);
        exponent.set(bytes, power as u64);
        self.fields.iter().for_each(|field| field.set(bytes, mantissa(color[field.channel], power)));
    }
}

fn from_srgb(encoded: f64) -> f64 {
    if encoded <= 0.04045 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) }
}

fn to_srgb(linear: f64) -> f64 {
    if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}

#[test]
fn every_format_agrees_with_the_description_that_tests_use() {
    for format in Format::all() {
        let codec = Codec::new(format);
        let color = if codec.range().is_some() { [1.0, 0.0, 1.0, 0.0] } else { [3.0, 0.0, 1.0, 1.0] };
        let (bytes, mut again) = (format.encode(color), vec![0; codec.size]);
        let texel = codec.decode(&bytes);
        let numbers = texel.map(|bits| if codec.is_integer() { bits as f64 } else { f64::from_bits(bits) });
        assert_eq!(numbers, format.decode(&bytes), "{format}");
        codec.encode(texel, &mut again);
        assert_eq!(again, bytes, "{format}");
    }
}
