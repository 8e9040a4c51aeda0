//! What image types and accesses need, and the formats that Vulkan refuses for an access.

use rspirv::dr::Operand as GrammarOperand;
use spirv::{Capability, Dim, ImageFormat, ImageOperands, Op};

use super::Emitter;
use crate::diag::Code;
use crate::ir::Value;
use crate::types::Scalar;

impl Emitter<'_> {
    pub(super) fn image_type_needs(&mut self, ty: Value) {
        use Capability::*;
        let [dim, _, arrayed, multisampled, sampled, format] =
            [1, 2, 3, 4, 5, 6].map(|index| self.module.literal_at(ty, index).unwrap_or(0));
        let (arrayed, is_storage) = (arrayed == 1, sampled == 2);
        let by_use = |storage, sampled| Some(if is_storage { storage } else { sampled });
        let is_multisampled_storage = multisampled == 1 && is_storage && dim == Dim::Dim2D as u32;
        let capabilities = [
            match Dim::from_u32(dim) {
                Some(Dim::Dim1D) => by_use(Image1D, Sampled1D),
                Some(Dim::DimRect) => by_use(ImageRect, SampledRect),
                Some(Dim::DimBuffer) => by_use(ImageBuffer, SampledBuffer),
                Some(Dim::DimCube) if arrayed => by_use(ImageCubeArray, SampledCubeArray),
                Some(Dim::DimSubpassData) => Some(InputAttachment),
                Some(Dim::DimTileImageDataEXT) => Some(TileImageColorReadAccessEXT),
                _ => None,
            },
            is_multisampled_storage.then_some(StorageImageMultisample),
            (is_multisampled_storage && arrayed).then_some(ImageMSArray),
            match self.module.scalar_of(self.module.part_type(ty, 0)) {
                Some(Scalar::I64 | Scalar::U64) => Some(Int64ImageEXT),
                Some(Scalar::F16) => Some(Float16ImageAMD),
                _ => None,
            },
        ];
        capabilities.into_iter().flatten().for_each(|capability| self.needs.require(capability));
        if let Some(format) = ImageFormat::from_u32(format).filter(|_| format != 0) {
            self.needs.operand(GrammarOperand::ImageFormat(format));
        }
    }

    pub(super) fn image_access_needs(&mut self, value: Value) {
        use Capability::*;
        let Some(position) = self.module.image_operands_position(value) else { return };
        let mask = ImageOperands::from_bits_retain(self.module.literal_at(value, position).unwrap_or(0));
        let (op, image) = (self.module.op_of(value), self.operand_type(value, 0));
        let is_read = matches!(op, Op::ImageRead | Op::ImageSparseRead);
        let is_gather = matches!(op, Op::ImageGather | Op::ImageSparseGather);
        let lacks_format = self.format_of(image) == Some(ImageFormat::Unknown)
            && self.module.literal_at(image, 1) != Some(Dim::DimSubpassData as u32);
        let table = [
            (mask.intersects(ImageOperands::OFFSET | ImageOperands::CONST_OFFSETS), ImageGatherExtended),
            (mask.contains(ImageOperands::MIN_LOD), MinLod),
            (is_gather && mask.intersects(ImageOperands::BIAS | ImageOperands::LOD), ImageGatherBiasLodAMD),
            ((is_read || op == Op::ImageWrite) && mask.contains(ImageOperands::LOD), ImageReadWriteLodAMD),
            (is_read && lacks_format, StorageImageReadWithoutFormat),
            (op == Op::ImageWrite && lacks_format, StorageImageWriteWithoutFormat),
        ];
        table.into_iter().filter(|row| row.0).for_each(|row| self.needs.require(row.1));
        self.require_matching_sign(image);
    }

    pub(super) fn require_atomic_format(&mut self, pointer: Value) {
        use ImageFormat::*;
        let is_vector = self.module.op_of(self.module.pointee(pointer)) == Op::TypeVector;
        let format = self.format_of(self.operand_type(pointer, 0));
        if self.settings.client.is_vulkan()
            && !is_vector
            && !matches!(format, None | Some(R32f | R32i | R32ui | R64i | R64ui))
        {
            let message = "an atomic operation on a texel needs the format r32f, r32i, r32ui, r64i or r64ui";
            self.diagnostics.error(self.span, Code::NotExpressible, message);
        }
    }

    /// HLSL may declare a format of the other signedness, which is valid until a texel is read or written.
    fn require_matching_sign(&mut self, image: Value) {
        use ImageFormat::*;
        let is_signed = match self.format_of(image) {
            Some(R64i) => true,
            Some(format) if format as u32 >= Rgba32i as u32 => (format as u32) < Rgba32ui as u32,
            _ => return,
        };
        let texel = self.module.scalar_of(self.module.part_type(image, 0));
        if self.settings.client.is_vulkan() && texel.is_some_and(|texel| texel.is_signed_integer() != is_signed) {
            let message = "this accesses an image whose format and element type differ in signedness";
            self.diagnostics.error(self.span, Code::NotExpressible, message);
        }
    }

    fn format_of(&self, image: Value) -> Option<ImageFormat> {
        self.module.literal_at(image, 6).and_then(ImageFormat::from_u32)
    }
}
