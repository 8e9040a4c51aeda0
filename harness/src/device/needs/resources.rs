//! What buffers, images and samplers need, and the formats for what is done with them.

use ash::vk::{self, DescriptorType as Kind, FormatFeatureFlags2 as Feature};
use spirv::Dim;

use super::{Needs, Verdict};
use crate::Problem;
use crate::device::interface::descriptors;
use crate::module::{Access, ImageAccess, Program, Type};
use crate::test::usage::{self, Use};
use crate::test::{Format, Pipeline, Resource, Sampler};

fn require_format(format: Format, has: Feature, wanted: Feature) -> Verdict {
    if has.contains(wanted) {
        return Ok(());
    }
    Err(Problem::skip(format!("the device lacks {:?} for the format {format}", wanted & !has)))
}

fn filters(sampler: &Sampler) -> bool {
    let is_linear = [sampler.min_filter, sampler.mag_filter].contains(&vk::Filter::LINEAR);
    sampler.compare.is_none() && (is_linear || sampler.mipmap_mode == vk::SamplerMipmapMode::LINEAR)
}

impl Needs<'_> {
    pub(super) fn image_format(&self, format: Format, wanted: Feature) -> Verdict {
        require_format(format, self.device.formats.get(&format.raw()).map_or(Feature::empty(), |it| it.image), wanted)
    }

    pub(super) fn buffer_format(&self, format: Format, wanted: Feature) -> Verdict {
        require_format(format, self.device.formats.get(&format.raw()).map_or(Feature::empty(), |it| it.buffer), wanted)
    }

    pub(super) fn resources(&mut self) -> Verdict {
        let test = self.test;
        for (resource, uses) in test.resources.iter().zip(usage::by_resource(test)) {
            self.limit("maxMemoryAllocationSize", resource.device_size())?;
            uses.into_iter().try_for_each(|usage| self.usage(resource, usage))?;
        }
        self.limit("maxSamplerAllocationCount", test.samplers.len())?;
        for sampler in &test.samplers {
            let mirrors_once = sampler.address_modes.contains(&vk::SamplerAddressMode::MIRROR_CLAMP_TO_EDGE);
            self.require_if(&[(mirrors_once, "VK_KHR_sampler_mirror_clamp_to_edge")])?;
            self.require_portable(&[
                (sampler.compare.is_some(), "mutableComparisonSamplers"),
                (sampler.lod_bias != 0.0, "samplerMipLodBias"),
            ])?;
            self.limit("maxSamplerLodBias", sampler.lod_bias.abs().ceil() as i64)?;
        }
        self.require_if(&[(!test.structures.is_empty(), "accelerationStructure")])
    }

    fn usage(&mut self, resource: &Resource, usage: Use) -> Verdict {
        let Some(format) = resource.format else { return Ok(()) };
        let wanted = match usage {
            Use::Descriptor(Kind::UNIFORM_TEXEL_BUFFER) => {
                return self.buffer_format(format, Feature::UNIFORM_TEXEL_BUFFER);
            }
            Use::Descriptor(Kind::STORAGE_TEXEL_BUFFER) => {
                return self.buffer_format(format, Feature::STORAGE_TEXEL_BUFFER);
            }
            Use::Descriptor(Kind::STORAGE_IMAGE) => Feature::STORAGE_IMAGE,
            _ if usage.is_in_framebuffer() && format.is_color() => Feature::COLOR_ATTACHMENT,
            _ if usage.is_in_framebuffer() => Feature::DEPTH_STENCIL_ATTACHMENT,
            _ if usage.is_image() => Feature::SAMPLED_IMAGE,
            _ => return Ok(()),
        };
        self.image_format(format, wanted)?;
        self.image_format(format, Feature::TRANSFER_SRC | Feature::TRANSFER_DST)?;
        let Some(image) = resource.image else { return Ok(()) };
        self.require_if(&[
            (image.view == vk::ImageViewType::CUBE_ARRAY, "imageCubeArray"),
            (image.resident.is_some(), "sparseResidencyImage2D"),
            (image.samples > 1 && wanted == Feature::STORAGE_IMAGE, "shaderStorageImageMultisample"),
            (format.name().starts_with("A4"), "VK_EXT_4444_formats"),
        ])?;
        self.require_portable(&[(image.samples > 1 && image.layers > 1, "multisampleArrayImage")])
    }

    pub(super) fn image_access(&mut self, pipeline: &Pipeline, program: &Program, access: &ImageAccess) -> Verdict {
        let (module, test) = (program.module, self.test);
        let samplers = access.samplers.iter().flat_map(|&origin| descriptors(pipeline, module, origin));
        let is_filtered = samplers.filter_map(|descriptor| descriptor.sampler).any(|id| filters(&test[id]));
        for &origin in &access.images {
            let Some(ty) = module.image(origin.variable.ty) else { continue };
            let is_buffer = ty.dim == Dim::DimBuffer;
            let lacks_format = ty.format == spirv::ImageFormat::Unknown as u32 && ty.dim != Dim::DimSubpassData;
            let wanted = match access.access {
                _ if access.compares => Feature::SAMPLED_IMAGE_DEPTH_COMPARISON,
                Access::Sample | Access::Gather if is_filtered => Feature::SAMPLED_IMAGE_FILTER_LINEAR,
                Access::Read if lacks_format => Feature::STORAGE_READ_WITHOUT_FORMAT,
                Access::Write if lacks_format => Feature::STORAGE_WRITE_WITHOUT_FORMAT,
                Access::Atomic if is_buffer => Feature::STORAGE_TEXEL_BUFFER_ATOMIC,
                Access::Atomic => Feature::STORAGE_IMAGE_ATOMIC,
                _ => continue,
            };
            for resource in descriptors(pipeline, module, origin).filter_map(|it| Some(&test[it.resource?])) {
                let Some(format) = resource.format else { continue };
                if is_buffer { self.buffer_format(format, wanted) } else { self.image_format(format, wanted) }?;
                if access.access == Access::Atomic && resource.image.is_some_and(|image| image.resident.is_some()) {
                    self.sparse_atomics(module.ty(ty.sampled_type))?;
                }
            }
        }
        Ok(())
    }

    /// Each kind of atomic operation on images that is enabled has a second feature for sparse ones.
    fn sparse_atomics(&mut self, ty: Type) -> Verdict {
        let prefix = match ty {
            Type::Float { .. } => "shaderImageFloat32Atomic",
            Type::Int { bits: 64, .. } => "shaderImageInt64Atomic",
            _ => return Ok(()),
        };
        let plain = self.enabled.iter().filter(|name| name.starts_with(prefix));
        let sparse: Vec<_> = plain.map(|name| name.replace("shader", "sparse")).collect();
        sparse.iter().try_for_each(|name| self.require(name))
    }
}
