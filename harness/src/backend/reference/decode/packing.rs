//! Bit casts, and the functions that pack several numbers into one word.

use spirv::GlslStd450Op as Extended;

use super::{Decoded, Decoder, unsupported};
use crate::backend::reference::kernels::{Kernel, float, integer};
use crate::backend::reference::number::Width;
use crate::backend::reference::value::Slot;

impl Decoder<'_> {
    pub(super) fn bitcast(&mut self) -> Decoded {
        let [value] = self.operands()?;
        let (from, to) = (self.width(value[0]), self.scalars(self.ty)?.first().copied().ok_or_else(|| self.invalid())?);
        Ok(match from.cmp(&to) {
            std::cmp::Ordering::Equal => value.to_vec(),
            std::cmp::Ordering::Greater => value.iter().flat_map(|&word| self.cut(word, to)).collect(),
            std::cmp::Ordering::Less => value.chunks((to / from).into()).map(|parts| self.join(parts, to)).collect(),
        })
    }

    /// A word's parts, from the lowest.
    pub(super) fn cut(&mut self, word: Slot, width: Width) -> Vec<Slot> {
        let positions = (0..u64::from(self.width(word))).step_by(width.into());
        let part = |position| {
            let position = self.constant(position, 32);
            self.emit(integer::PART, width, &[word, position])
        };
        positions.map(part).collect()
    }

    fn join(&mut self, parts: &[Slot], width: Width) -> Slot {
        let (mut word, mut position) = (self.constant(0, width), 0);
        for &part in parts {
            let at = self.constant(position % 64, 32);
            word = self.emit(integer::WITH_PART, width, &[word, part, at]);
            position += u64::from(self.width(part));
        }
        word
    }

    pub(super) fn packing(&mut self, op: Extended) -> Decoded {
        use Extended::*;
        // Only the conversions to and from halves ignore the unit.
        let (kernel, width, unit): (Kernel, Width, u16) = match op {
            PackDouble2x32 | UnpackDouble2x32 => return self.bitcast(),
            PackUnorm4x8 => (float::PACK_UNORM, 8, 0xff),
            PackSnorm4x8 => (float::PACK_SNORM, 8, 0x7f),
            PackUnorm2x16 => (float::PACK_UNORM, 16, 0xffff),
            PackSnorm2x16 => (float::PACK_SNORM, 16, 0x7fff),
            UnpackUnorm4x8 => (float::UNPACK_UNORM, 8, 0xff),
            UnpackSnorm4x8 => (float::UNPACK_SNORM, 8, 0x7f),
            UnpackUnorm2x16 => (float::UNPACK_UNORM, 16, 0xffff),
            UnpackSnorm2x16 => (float::UNPACK_SNORM, 16, 0x7fff),
            PackHalf2x16 | UnpackHalf2x16 => (float::CONVERT, 16, 0),
            _ => return Err(unsupported(format_args!("{op:?} of GLSL.std.450"))),
        };
        let [value] = self.operands()?;
        if let [word] = value[..] {
            let unit = self.constant(unit.into(), 32);
            return Ok(self.cut(word, width).into_iter().map(|part| self.emit(kernel, 32, &[part, unit])).collect());
        }
        let unit = self.float(unit.into(), 32);
        let parts: Vec<_> = value.iter().map(|&number| self.emit(kernel, width, &[number, unit])).collect();
        Ok(vec![self.join(&parts, 32)])
    }
}
