//! Image types and image instructions, read by name.

use spirv::{Dim, Field, ImageFormat, ImageOperands, Op};

use super::{Module, Operand, Value};
use crate::spv::opcodes::{self, Traits};

#[derive(Clone, Copy, Debug)]
pub struct ImageType {
    /// The scalar type of a texel's components.
    pub component: Value,
    pub dim: Dim,
    pub arrayed: bool,
    pub multisampled: bool,
    /// It is read through a sampler, or fetched from.
    pub is_sampled: bool,
    /// It is read or written directly. With neither this nor `is_sampled`, the use is left open.
    pub is_storage: bool,
    pub format: ImageFormat,
}

impl ImageType {
    /// The coordinates of a place in one layer.
    pub fn plane_coordinates(self) -> u32 {
        match self.dim {
            Dim::Dim1D | Dim::DimBuffer => 1,
            Dim::Dim3D | Dim::DimCube => 3,
            _ => 2,
        }
    }
}

impl Module {
    /// Describes an image type, or the image of a sampled-image type.
    pub fn image_type(&self, ty: Value) -> Option<ImageType> {
        use Operand::{Id, Literal};
        match (self.op_of(ty), self.operands(ty)) {
            (Op::TypeSampledImage, &[Id(image)]) => self.image_type(image),
            (
                Op::TypeImage,
                &[Id(component), Literal(dim), _, Literal(arrayed), Literal(ms), Literal(sampled), Literal(format), ..],
            ) => Some(ImageType {
                component,
                dim: Dim::from_u32(dim)?,
                arrayed: arrayed == 1,
                multisampled: ms == 1,
                is_sampled: sampled == 1,
                is_storage: sampled == 2,
                format: ImageFormat::from_u32(format)?,
            }),
            _ => None,
        }
    }

    /// The type of the image that is an instruction's first operand.
    pub fn image_of(&self, inst: Value) -> Option<ImageType> {
        self.image_type(self[self.id_at(inst, 0)?].ty?)
    }

    /// Where an instruction that reads or writes an image has its mask of optional operands, if it has any.
    pub fn image_operands_position(&self, inst: Value) -> Option<usize> {
        let op = self.op_of(inst);
        opcodes::has(op, Traits::TEXELS).then(|| op.entry().position(Field::ImageOperands))?
    }

    pub fn image_operands(&self, inst: Value) -> ImageOperands {
        let mask = self.image_operands_position(inst).and_then(|position| self.literal_at(inst, position));
        ImageOperands::from_bits_retain(mask.unwrap_or(0))
    }

    /// The first operand that belongs to one bit of the mask.
    pub fn image_operand(&self, inst: Value, bit: ImageOperands) -> Option<Value> {
        let mask = Some(self.image_operands(inst)).filter(|mask| mask.contains(bit))?;
        let earlier = ImageOperands::from_bits_retain(mask.bits() & (bit.bits() - 1));
        let entries = earlier.iter().filter_map(|bit| spirv::Kind::ImageOperands.entry(bit.bits()));
        let skipped: usize = entries.map(|entry| entry.operands().len()).sum();
        self.id_at(inst, self.image_operands_position(inst)? + 1 + skipped)
    }
}
