//! Random blocks of compressed formats, with their texels, by the Khronos Data Format Specification.

use crate::suite::random::Random;
use crate::test::{Format, Numeric, Scalar};

pub struct Block {
    pub bytes: Vec<u8>,
    /// Row by row. sRGB stays encoded.
    pub texels: Vec<[f64; 4]>,
}

/// One channel of a block.
type Plane = (Vec<u8>, [f64; 16]);

/// The weights of four-bit indices in BC6H and BC7, in 64ths.
const WEIGHTS: [i32; 16] = [0, 4, 9, 13, 17, 21, 26, 30, 34, 38, 43, 47, 51, 55, 60, 64];
const ETC_MODIFIERS: [[i32; 2]; 8] = [[2, 8], [5, 17], [9, 29], [13, 42], [18, 60], [24, 80], [33, 106], [47, 183]];
/// The first rows of EAC's table. The other four modifiers of a row are the complements of these.
const EAC_MODIFIERS: [[i32; 4]; 4] = [[-3, -6, -9, -15], [-3, -7, -10, -13], [-2, -5, -8, -13], [-2, -4, -6, -13]];

pub fn random_block(format: Format, random: &mut Random) -> Block {
    let is_signed = matches!(format.numeric(), Numeric::Snorm | Numeric::Sfloat);
    match format.name().split('_').collect::<Vec<_>>()[..2] {
        ["BC1", channels] => s3tc(random, true, channels == "RGBA"),
        ["BC2", _] => with_alpha(explicit_alpha(random), s3tc(random, false, false)),
        ["BC3", _] => with_alpha(rgtc(random, false), s3tc(random, false, false)),
        ["BC4", _] => of_planes([rgtc(random, is_signed)]),
        ["BC5", _] => of_planes([rgtc(random, is_signed), rgtc(random, is_signed)]),
        ["BC6H", _] => bc6h(random, is_signed),
        ["BC7", _] => bc7(random),
        ["ETC2", "R8G8B8"] => etc(random),
        ["ETC2", _] => with_alpha(eac(random, false), etc(random)),
        ["EAC", "R11"] => of_planes([eac(random, true)]),
        ["EAC", _] => of_planes([eac(random, true), eac(random, true)]),
        _ => void_extent(random, format.block_size().into_iter().product()),
    }
}

/// Takes fields from the low end of a block.
struct Bits(u128);

impl Bits {
    fn take(&mut self, count: u32) -> i32 {
        let field = self.0 & ((1 << count) - 1);
        self.0 >>= count;
        field as i32
    }
}

fn with_alpha((bytes, alpha): Plane, color: Block) -> Block {
    let texels = color.texels.into_iter().zip(alpha).map(|([red, green, blue, _], alpha)| [red, green, blue, alpha]);
    Block { bytes: [bytes, color.bytes].concat(), texels: texels.collect() }
}

fn of_planes<const N: usize>(planes: [Plane; N]) -> Block {
    let texel = |at: usize| [planes[0].1[at], planes.get(1).map_or(0.0, |green| green.1[at]), 0.0, 1.0];
    Block { texels: (0..16).map(texel).collect(), bytes: planes.into_iter().flat_map(|plane| plane.0).collect() }
}

fn mix(from: f64, to: f64, share: f64) -> f64 {
    from + (to - from) * share
}

/// Only BC1 has the mode with three colours and black.
fn s3tc(random: &mut Random, has_modes: bool, is_black_clear: bool) -> Block {
    let word = random.bits();
    let mut bits = Bits(word.into());
    let ends = [(); 2].map(|()| [5, 6, 5].map(|width| f64::from(bits.take(width)) / f64::from((1 << width) - 1)));
    let has_four = !has_modes || word as u16 > (word >> 16) as u16;
    let color = |share| [2, 1, 0].map(|field| mix(ends[0][field], ends[1][field], share));
    let texel = |_| match (bits.take(2), has_four) {
        (3, false) => [0.0, 0.0, 0.0, f64::from(!is_black_clear)],
        (index, _) => {
            let [red, green, blue] =
                color([0.0, 1.0, if has_four { 1.0 / 3.0 } else { 0.5 }, 2.0 / 3.0][index as usize]);
            [red, green, blue, 1.0]
        }
    };
    Block { bytes: word.to_le_bytes().to_vec(), texels: (0..16).map(texel).collect() }
}

fn explicit_alpha(random: &mut Random) -> Plane {
    let word = random.bits();
    (word.to_le_bytes().to_vec(), std::array::from_fn(|at| (word >> (4 * at) & 15) as f64 / 15.0))
}

fn rgtc(random: &mut Random, is_signed: bool) -> Plane {
    let (range, unit, lowest) = if is_signed { (-127..=127, 127.0, -1.0) } else { (0..=255, 255.0, 0.0) };
    let (ends, indices) = ([(); 2].map(|()| random.within(range.clone())), random.bits() >> 16);
    let [from, to] = ends.map(|end| f64::from(end) / unit);
    let texel = |at: usize| match (indices >> (3 * at) & 7, from > to) {
        (0, _) => from,
        (1, _) => to,
        (6, false) => lowest,
        (7, false) => 1.0,
        (index, has_eight) => mix(from, to, (index - 1) as f64 / if has_eight { 7.0 } else { 5.0 }),
    };
    ([&ends.map(|end| end as u8), &indices.to_le_bytes()[..6]].concat(), std::array::from_fn(texel))
}

/// A block with one subset, whose low `width` bits are `mode`. Gives its bytes and the rest of its bits.
fn bptc(random: &mut Random, mode: u128, width: u32) -> (Vec<u8>, Bits) {
    let word = (u128::from(random.bits()) << 64 | u128::from(random.bits())) << width | mode;
    (word.to_le_bytes().to_vec(), Bits(word >> width))
}

/// The first index lacks its highest bit.
fn bptc_texels<const N: usize>(mut bits: Bits, ends: [[i32; 2]; N]) -> impl Iterator<Item = [i32; N]> {
    (0..16).map(move |at| {
        let weight = WEIGHTS[bits.take(if at == 0 { 3 } else { 4 }) as usize];
        ends.map(|[from, to]| (from * (64 - weight) + to * weight + 32) >> 6)
    })
}

/// In the mode whose ends have ten bits each.
fn bc6h(random: &mut Random, is_signed: bool) -> Block {
    let (bytes, mut bits) = bptc(random, 3, 5);
    let mut end = || match (bits.take(10), is_signed) {
        (0, _) => 0,
        (1023, false) => 0xffff,
        (field, false) => field << 6 | 32,
        (field, true) => {
            let number = field << 22 >> 22;
            number.signum() * if number.abs() >= 511 { 0x7fff } else { number.abs() << 6 | 32 }
        }
    };
    let [from, to] = [(); 2].map(|()| [(); 3].map(|()| end()));
    let half = |number: i32| {
        let magnitude = Scalar::F16.decode(((number.abs() * 31) >> (6 - u32::from(is_signed))) as u64).to_f64();
        magnitude * f64::from(number.signum())
    };
    let texels = bptc_texels(bits, [0, 1, 2].map(|channel| [from[channel], to[channel]]));
    Block { bytes, texels: texels.map(|[red, green, blue]| [half(red), half(green), half(blue), 1.0]).collect() }
}

/// In mode 6, where each end has seven bits a channel and one more for all.
fn bc7(random: &mut Random) -> Block {
    let (bytes, mut bits) = bptc(random, 1 << 6, 7);
    let fields = [(); 4].map(|()| [bits.take(7), bits.take(7)]);
    let lowest = [bits.take(1), bits.take(1)];
    let texels = bptc_texels(bits, fields.map(|pair| [0, 1].map(|end| pair[end] << 1 | lowest[end])));
    Block { bytes, texels: texels.map(|texel| texel.map(|byte| f64::from(byte) / 255.0)).collect() }
}

/// In the mode where each half of the block has a colour of its own. Texels are numbered column by column.
fn etc(random: &mut Random) -> Block {
    let word = random.bits() & !(1 << 33);
    let field = |shift: usize, width: u32| (word >> shift & ((1 << width) - 1)) as usize;
    let texel = |at: usize| {
        let (x, y) = (at % 4, at / 4);
        let half = if field(32, 1) == 1 { y / 2 } else { x / 2 };
        let modifier = ETC_MODIFIERS[field(37 - 3 * half, 3)][field(4 * x + y, 1)] * [1, -1][field(16 + 4 * x + y, 1)];
        let channel =
            |shift: usize| f64::from((17 * field(shift - 4 * half, 4) as i32 + modifier).clamp(0, 255)) / 255.0;
        [channel(60), channel(52), channel(44), 1.0]
    };
    Block { bytes: word.to_be_bytes().to_vec(), texels: (0..16).map(texel).collect() }
}

/// Of eleven bits if it `is_wide`, and else of eight.
fn eac(random: &mut Random, is_wide: bool) -> Plane {
    let (base, factor, row, indices) =
        (random.within(0..=255), random.within(1..=15), random.index(4), random.bits() >> 16);
    let texel = |at: usize| {
        let index = (indices >> (45 - 3 * (at % 4 * 4 + at / 4)) & 7) as usize;
        let modifier = if index < 4 { EAC_MODIFIERS[row][index] } else { !EAC_MODIFIERS[row][index - 4] };
        let (number, unit) =
            if is_wide { (8 * (base + modifier * factor) + 4, 2047) } else { (base + modifier * factor, 255) };
        f64::from(number.clamp(0, unit)) / f64::from(unit)
    };
    ([&[base as u8, (factor << 4) as u8 | row as u8], &indices.to_be_bytes()[2..]].concat(), std::array::from_fn(texel))
}

/// ASTC's block of one colour.
fn void_extent(random: &mut Random, texels: u32) -> Block {
    let color = [(); 4].map(|()| random.bits() as u8);
    let bytes = [0xfc, 0xfd].into_iter().chain([0xff; 6]).chain(color.into_iter().flat_map(|byte| [byte; 2]));
    Block { bytes: bytes.collect(), texels: vec![color.map(|byte| f64::from(byte) / 255.0); texels as usize] }
}
