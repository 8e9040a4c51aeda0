//! What image types, image accesses and arrays of descriptors need.

use spirv::{Capability, Decoration, Dim, ImageFormat, ImageOperands, Kind, Op, StorageClass};

use super::Needs;
use crate::ir::{InstFlags, Value};
use crate::types::Scalar;

impl Needs<'_> {
    pub(super) fn image_type(&mut self, ty: Value) {
        use Capability::*;
        let Some(image) = self.env.image_type(ty) else { return };
        let by_use = |storage, sampled| Some(if image.is_storage { storage } else { sampled });
        let is_multisampled_storage = image.multisampled && image.is_storage && image.dim == Dim::Dim2D;
        let capabilities = [
            match image.dim {
                Dim::Dim1D => by_use(Image1D, Sampled1D),
                Dim::DimRect => by_use(ImageRect, SampledRect),
                Dim::DimBuffer => by_use(ImageBuffer, SampledBuffer),
                Dim::DimCube if image.arrayed => by_use(ImageCubeArray, SampledCubeArray),
                Dim::DimSubpassData => Some(InputAttachment),
                Dim::DimTileImageDataEXT => Some(TileImageColorReadAccessEXT),
                _ => None,
            },
            is_multisampled_storage.then_some(StorageImageMultisample),
            (is_multisampled_storage && image.arrayed).then_some(ImageMSArray),
            match self.env.scalar_of(image.component) {
                Some(Scalar::I64 | Scalar::U64) => Some(Int64ImageEXT),
                Some(Scalar::F16) => Some(Float16ImageAMD),
                _ => None,
            },
        ];
        capabilities.into_iter().flatten().for_each(|capability| self.require(capability));
        self.enumerant(Kind::ImageFormat, image.format as u32, self.span);
    }

    pub(super) fn image_access(&mut self, inst: Value) {
        use Capability::*;
        let Some(image) = self.env.image_of(inst) else { return };
        let (op, mask) = (self.env.op_of(inst), self.env.image_operands(inst));
        self.mask(Kind::ImageOperands, mask.bits(), self.span);
        let is_read = matches!(op, Op::ImageRead | Op::ImageSparseRead);
        let is_gather = matches!(op, Op::ImageGather | Op::ImageSparseGather);
        let lacks_format = image.format == ImageFormat::Unknown && image.dim != Dim::DimSubpassData;
        self.require_if(is_gather && mask.intersects(ImageOperands::BIAS | ImageOperands::LOD), ImageGatherBiasLodAMD);
        self.require_if((is_read || op == Op::ImageWrite) && mask.contains(ImageOperands::LOD), ImageReadWriteLodAMD);
        self.require_if(is_read && lacks_format, StorageImageReadWithoutFormat);
        self.require_if(op == Op::ImageWrite && lacks_format, StorageImageWriteWithoutFormat);
    }

    pub(super) fn descriptor_index(&mut self, chain: Value) {
        use Capability::*;
        let module = self.env.module;
        let (Some(base), Some(index)) = (module.id_at(chain, 0), module.id_at(chain, 1)) else { return };
        if !module.holds_resource(base) || module.is_constant(index) {
            return;
        }
        let element = module.innermost(module.pointee(base));
        if element == module.pointee(base) {
            return;
        }
        let is_buffer = module.storage_class(base) == Some(StorageClass::StorageBuffer)
            || module.is_decorated(element, Decoration::BufferBlock);
        // Only the kinds that Vulkan 1.0 could not index have a capability declared for a uniform index.
        let (uniform, nonuniform) =
            match (module.op_of(element), module.image_type(element).map(|it| (it.dim, it.is_storage))) {
                (Op::TypeStruct, _) if is_buffer => (Shader, StorageBufferArrayNonUniformIndexing),
                (Op::TypeStruct, _) => (Shader, UniformBufferArrayNonUniformIndexing),
                (_, Some((Dim::DimSubpassData, _))) => {
                    (InputAttachmentArrayDynamicIndexing, InputAttachmentArrayNonUniformIndexing)
                }
                (_, Some((Dim::DimBuffer, true))) => {
                    (StorageTexelBufferArrayDynamicIndexing, StorageTexelBufferArrayNonUniformIndexing)
                }
                (_, Some((Dim::DimBuffer, false))) => {
                    (UniformTexelBufferArrayDynamicIndexing, UniformTexelBufferArrayNonUniformIndexing)
                }
                (_, Some((_, true))) => (Shader, StorageImageArrayNonUniformIndexing),
                (_, Some(_)) | (Op::TypeSampler, _) => (Shader, SampledImageArrayNonUniformIndexing),
                _ => return,
            };
        if module.has(chain, InstFlags::NONUNIFORM) {
            self.require(nonuniform);
        } else if self.env.is_vulkan() {
            self.require(uniform);
        }
    }
}
