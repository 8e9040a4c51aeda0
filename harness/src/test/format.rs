//! Vulkan's formats. Everything about one is read off its name.

use std::collections::HashMap;
use std::fmt;
use std::sync::LazyLock;

use ash::vk;
use half::f16;

use super::Scalar;

/// A format of texels or vertices. The harness does not decode a compressed one: it sees a block as a texel of words.
#[derive(Clone, Copy)]
pub struct Format(&'static Description);

struct Description {
    name: String,
    raw: vk::Format,
    components: Vec<Component>,
    size: usize,
    packed: bool,
    /// The texels across and down that one compressed block holds.
    block: Option<[u32; 2]>,
}

/// One field of a texel.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Component {
    pub channel: Channel,
    pub numeric: Numeric,
    /// The position of its lowest bit in the little-endian texel.
    pub shift: u32,
    pub bits: u32,
}

/// What a component holds.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Channel {
    Red,
    Green,
    Blue,
    Alpha,
    Depth,
    Stencil,
    Exponent,
    Unused,
}

/// What a component's bits mean.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Numeric {
    Unorm,
    Snorm,
    Uscaled,
    Sscaled,
    Uint,
    Sint,
    Ufloat,
    Sfloat,
    Srgb,
}

static FORMATS: LazyLock<HashMap<String, Description>> = LazyLock::new(|| {
    let core = vk::Format::R4G4_UNORM_PACK8.as_raw()..=vk::Format::D32_SFLOAT_S8_UINT.as_raw();
    let later = [vk::Format::A4R4G4B4_UNORM_PACK16, vk::Format::A4B4G4R4_UNORM_PACK16];
    let described = core.map(vk::Format::from_raw).chain(later).filter_map(describe);
    let compressed = vk::Format::BC1_RGB_UNORM_BLOCK.as_raw()..=vk::Format::ASTC_12X12_SRGB_BLOCK.as_raw();
    let described = described.chain(compressed.map(vk::Format::from_raw).filter_map(describe_compressed));
    described.map(|description| (description.name.clone(), description)).collect()
});

fn describe(raw: vk::Format) -> Option<Description> {
    let name = match raw {
        vk::Format::A4R4G4B4_UNORM_PACK16 => "A4R4G4B4_UNORM_PACK16".to_owned(),
        vk::Format::A4B4G4R4_UNORM_PACK16 => "A4B4G4R4_UNORM_PACK16".to_owned(),
        _ => format!("{raw:?}"),
    };
    let (mut components, mut fields, mut shift) = (Vec::new(), Vec::new(), 0);
    for part in name.split('_').filter(|part| !part.starts_with("PACK")) {
        let Some(numeric) = Numeric::parse(part) else {
            fields.extend(fields_of(part)?);
            continue;
        };
        for (channel, bits) in fields.drain(..) {
            components.push(Component { channel, numeric, shift, bits });
            shift += bits;
        }
    }
    let packed = name.contains("PACK");
    if packed {
        // A packed format is named from its highest bits down.
        components.iter_mut().for_each(|component| component.shift = shift - component.shift - component.bits);
    }
    Some(Description { name, raw, components, size: shift as usize / 8, packed, block: None })
}

fn describe_compressed(raw: vk::Format) -> Option<Description> {
    let name = format!("{raw:?}").replace('X', "x");
    let parts: Vec<_> = name.split('_').collect();
    let block = match parts[1].split_once('x') {
        Some((across, down)) => [across.parse().ok()?, down.parse().ok()?],
        None => [4, 4],
    };
    let is_short = matches!(parts[..2], ["BC1" | "BC4", _] | ["ETC2", "R8G8B8" | "R8G8B8A1"] | ["EAC", "R11"]);
    let (numeric, words) = (Numeric::parse(parts[parts.len() - 2])?, if is_short { 2u32 } else { 4 });
    let word = |index| Component { channel: Channel::Unused, numeric, shift: 32 * index, bits: 32 };
    let (components, size) = ((0..words).map(word).collect(), 4 * words as usize);
    Some(Description { name, raw, components, size, packed: false, block: Some(block) })
}

/// Splits `R5G6B5` into its channels and widths.
fn fields_of(part: &str) -> Option<Vec<(Channel, u32)>> {
    let widths = part.split(char::is_alphabetic).skip(1);
    let letters = part.chars().filter(|letter| letter.is_alphabetic());
    letters.zip(widths).map(|(letter, width)| Some((Channel::parse(letter), width.parse().ok()?))).collect()
}

impl Channel {
    fn parse(letter: char) -> Channel {
        match letter {
            'R' => Channel::Red,
            'G' => Channel::Green,
            'B' => Channel::Blue,
            'A' => Channel::Alpha,
            'D' => Channel::Depth,
            'S' => Channel::Stencil,
            'E' => Channel::Exponent,
            _ => Channel::Unused,
        }
    }

    /// Its place in the vector that a shader reads.
    pub fn index(self) -> Option<usize> {
        match self {
            Channel::Red | Channel::Depth => Some(0),
            Channel::Green => Some(1),
            Channel::Blue => Some(2),
            Channel::Alpha => Some(3),
            Channel::Stencil | Channel::Exponent | Channel::Unused => None,
        }
    }
}

impl Numeric {
    fn parse(word: &str) -> Option<Numeric> {
        Some(match word {
            "UNORM" => Numeric::Unorm,
            "SNORM" => Numeric::Snorm,
            "USCALED" => Numeric::Uscaled,
            "SSCALED" => Numeric::Sscaled,
            "UINT" => Numeric::Uint,
            "SINT" => Numeric::Sint,
            "UFLOAT" => Numeric::Ufloat,
            "SFLOAT" => Numeric::Sfloat,
            "SRGB" => Numeric::Srgb,
            _ => return None,
        })
    }

    fn is_signed(self) -> bool {
        matches!(self, Numeric::Snorm | Numeric::Sscaled | Numeric::Sint | Numeric::Sfloat)
    }
}

impl Component {
    /// The type that holds its bits, when it fills whole bytes.
    pub fn scalar(self) -> Scalar {
        let widths = match self.numeric {
            Numeric::Sfloat => [Scalar::F16, Scalar::F16, Scalar::F32, Scalar::F64],
            numeric if numeric.is_signed() => [Scalar::I8, Scalar::I16, Scalar::I32, Scalar::I64],
            _ => [Scalar::U8, Scalar::U16, Scalar::U32, Scalar::U64],
        };
        widths[self.bits.div_ceil(8).next_power_of_two().trailing_zeros() as usize]
    }

    /// The stored integer that stands for 1.0, for the normalized kinds.
    pub fn unit(self) -> Option<f64> {
        match self.numeric {
            Numeric::Unorm | Numeric::Srgb => Some(((1u64 << self.bits) - 1) as f64),
            Numeric::Snorm => Some(((1u64 << (self.bits - 1)) - 1) as f64),
            _ => None,
        }
    }

    fn bits_in(self, texel: &[u8]) -> u64 {
        let bytes = &texel[(self.shift / 8) as usize..(self.shift + self.bits).div_ceil(8) as usize];
        let window = bytes.iter().rev().fold(0u128, |window, &byte| window << 8 | u128::from(byte));
        (window >> (self.shift % 8)) as u64 & (u64::MAX >> (64 - self.bits))
    }

    fn store(self, texel: &mut [u8], bits: u64) {
        let window = u128::from(bits & (u64::MAX >> (64 - self.bits))) << (self.shift % 8);
        let bytes = &mut texel[(self.shift / 8) as usize..(self.shift + self.bits).div_ceil(8) as usize];
        bytes.iter_mut().zip(window.to_le_bytes()).for_each(|(byte, part)| *byte |= part);
    }

    fn decode(self, bits: u64) -> f64 {
        let unused = 64 - self.bits;
        let integer = if self.numeric.is_signed() { (((bits << unused) as i64) >> unused) as f64 } else { bits as f64 };
        match (self.numeric, self.unit()) {
            (Numeric::Sfloat, _) => self.scalar().decode(bits).to_f64(),
            // The 10 and 11-bit floats are halves without a sign and without their lowest bits.
            (Numeric::Ufloat, _) => f16::from_bits((bits << (15 - self.bits)) as u16).to_f64(),
            (_, Some(unit)) => (integer / unit).max(-1.0),
            (_, None) => integer,
        }
    }

    fn encode(self, value: f64) -> u64 {
        let lowest = if self.numeric.is_signed() { -1.0 } else { 0.0 };
        match (self.numeric, self.unit()) {
            (Numeric::Sfloat, _) => self.scalar().to_bits(value.into()),
            (Numeric::Ufloat, _) => u64::from(f16::from_f64(value.max(0.0)).to_bits()) >> (15 - self.bits),
            (_, Some(unit)) => (value.clamp(lowest, 1.0) * unit).round() as i64 as u64,
            (_, None) => value as i128 as u64,
        }
    }
}

impl Format {
    /// The format called `name` in Vulkan, without the `VK_FORMAT_`.
    pub fn parse(name: &str) -> Option<Format> {
        FORMATS.get(name).map(Format)
    }

    /// As [`Format::parse`], for a name written in the program.
    ///
    /// # Panics
    /// If there is no such format.
    pub fn named(name: &str) -> Format {
        Format::parse(name).unwrap_or_else(|| panic!("{name} is no format that the harness knows"))
    }

    /// The format of one to four red, green, blue and alpha numbers of one type.
    pub fn of(scalar: Scalar, count: usize) -> Option<Format> {
        let channels: String = "RGBA".get(..count)?.chars().map(|c| format!("{c}{}", 8 * scalar.size())).collect();
        let numeric = match (scalar.is_float(), scalar.is_signed()) {
            (true, _) => "SFLOAT",
            (false, true) => "SINT",
            (false, false) => "UINT",
        };
        Format::parse(&format!("{channels}_{numeric}"))
    }

    /// Every uncompressed format, in no order.
    pub fn all() -> impl Iterator<Item = Format> {
        FORMATS.values().map(Format).filter(|format| !format.is_compressed())
    }

    /// The formats of BC, ETC2, EAC and ASTC, in no order.
    pub fn compressed() -> impl Iterator<Item = Format> {
        FORMATS.values().map(Format).filter(|format| format.is_compressed())
    }

    pub fn is_compressed(self) -> bool {
        self.0.block.is_some()
    }

    /// The texels across and down that take [`Format::texel_size`] bytes together.
    pub fn block_size(self) -> [u32; 2] {
        self.0.block.unwrap_or([1, 1])
    }

    pub fn name(self) -> &'static str {
        &self.0.name
    }

    pub fn raw(self) -> vk::Format {
        self.0.raw
    }

    /// The components, in the order of the name.
    pub fn components(self) -> &'static [Component] {
        &self.0.components
    }

    /// Whether the components are bit-fields of one integer.
    pub fn is_packed(self) -> bool {
        self.0.packed
    }

    /// The bytes of one texel: for a format with both depth and stencil, of the depth alone.
    pub fn texel_size(self) -> usize {
        match self.find(Channel::Depth) {
            Some(depth) => depth.scalar().size(),
            None => self.0.size,
        }
    }

    pub fn has_depth(self) -> bool {
        self.find(Channel::Depth).is_some()
    }

    pub fn has_stencil(self) -> bool {
        self.find(Channel::Stencil).is_some()
    }

    pub fn is_color(self) -> bool {
        !self.has_depth() && !self.has_stencil()
    }

    /// What the bits of its first component mean.
    pub fn numeric(self) -> Numeric {
        self.components()[0].numeric
    }

    /// Whether shaders read it as integers.
    pub fn is_integer(self) -> bool {
        matches!(self.numeric(), Numeric::Uint | Numeric::Sint)
    }

    pub fn find(self, channel: Channel) -> Option<Component> {
        self.components().iter().copied().find(|component| component.channel == channel)
    }

    /// The red, green, blue and alpha of a texel, as a shader reads them, except that sRGB stays encoded.
    pub fn decode(self, texel: &[u8]) -> [f64; 4] {
        let scale = self.find(Channel::Exponent).map(|exponent| (exponent.bits_in(texel) as f64 - 24.0).exp2());
        let mut color = [0.0, 0.0, 0.0, 1.0];
        for (component, index) in self.visible() {
            let bits = component.bits_in(texel);
            color[index] = scale.map_or_else(|| component.decode(bits), |scale| bits as f64 * scale);
        }
        color
    }

    /// The texel nearest to `color`: the inverse of [`Format::decode`].
    pub fn encode(self, color: [f64; 4]) -> Vec<u8> {
        let mut texel = vec![0; self.texel_size()];
        let scale = self.find(Channel::Exponent).map(|field| {
            let largest = color[..3].iter().fold(0.0f64, |largest, &value| largest.max(value));
            let exponent = (largest.log2().floor() + 16.0).clamp(0.0, 31.0);
            field.store(&mut texel, exponent as u64);
            (exponent - 24.0).exp2()
        });
        for (component, index) in self.visible() {
            let mantissa = scale.map(|scale| (color[index] / scale).round().min(511.0) as u64);
            component.store(&mut texel, mantissa.unwrap_or_else(|| component.encode(color[index])));
        }
        texel
    }

    /// Replaces one channel of a texel. The format has no shared exponent.
    pub(crate) fn set_channel(self, texel: &mut [u8], channel: usize, value: f64) {
        if let Some((component, _)) = self.visible().find(|&(_, index)| index == channel) {
            component.store(texel, component.encode(value));
        }
    }

    /// The components that a shader sees, with their places in its vector.
    pub(crate) fn visible(self) -> impl Iterator<Item = (Component, usize)> {
        let alone = self.components().len() == 1;
        self.components().iter().filter_map(move |&c| Some((c, c.channel.index().or(alone.then_some(0))?)))
    }
}

impl PartialEq for Format {
    fn eq(&self, other: &Format) -> bool {
        self.raw() == other.raw()
    }
}

impl Eq for Format {}

impl fmt::Debug for Format {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.name())
    }
}

impl fmt::Display for Format {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.name())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn texels_decode_as_the_specification_lays_them_out() {
        assert_eq!(Format::named("B8G8R8A8_UNORM").decode(&[255, 0, 51, 0]), [0.2, 0.0, 1.0, 0.0]);
        assert_eq!(Format::named("R5G6B5_UNORM_PACK16").decode(&0xf800u16.to_le_bytes()), [1.0, 0.0, 0.0, 1.0]);
        assert_eq!(Format::named("A2B10G10R10_SINT_PACK32").decode(&0x4000_03ffu32.to_le_bytes()), [-1., 0., 0., 1.]);
        assert_eq!(Format::named("B10G11R11_UFLOAT_PACK32").decode(&0x3c0u32.to_le_bytes()), [1.0, 0.0, 0.0, 1.0]);
        assert_eq!(Format::named("R8_SNORM").decode(&[0x80])[0], -1.0);
        assert_eq!(Format::named("D24_UNORM_S8_UINT").decode(&[255, 255, 255, 7])[0], 1.0);
    }

    #[test]
    fn compressed_formats_know_their_blocks() {
        assert_eq!(Format::compressed().count(), 54);
        let block = |name| (Format::named(name).block_size(), Format::named(name).texel_size());
        assert_eq!(block("BC4_SNORM_BLOCK"), ([4, 4], 8));
        assert_eq!(block("ETC2_R8G8B8A8_SRGB_BLOCK"), ([4, 4], 16));
        assert_eq!(block("ASTC_10x6_UNORM_BLOCK"), ([10, 6], 16));
    }

    #[test]
    fn every_format_reads_back_what_was_written() {
        assert_eq!(Format::all().count(), 132);
        for format in Format::all() {
            let color = format.decode(&format.encode([1.0, 0.0, 1.0, 1.0]));
            assert_eq!(color[..2], [1.0, 0.0], "{format}");
        }
    }
}
