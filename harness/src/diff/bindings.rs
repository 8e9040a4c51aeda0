//! Gives a module seeded buffers, images and samplers.

use std::collections::HashMap;

use ash::vk::{CompareOp, DescriptorType, ImageViewType};
use spirv::{Decoration, Dim, Op, StorageClass};

use super::inputs::Inputs;
use super::interface::{Content, ImageType, Interface, Variable};
use super::{Encoding, Experiment, Output};
use crate::device::registry::REGISTRY;
use crate::module::Editor;
use crate::test::{Binding, Descriptor, Format, Image, Pipeline, Resource, ResourceId, Sampler, Scalar};

const MAX_DESCRIPTORS: u32 = 1024;
const BUFFER_TEXELS: usize = 64;

/// Binds all that the shader uses. Variables get bindings of their own in set 0, since many may share one.
pub(super) fn bind(
    interface: &Interface,
    module: &mut Editor,
    pipeline: &mut Pipeline,
    experiment: &mut Experiment,
    inputs: &mut Inputs,
) -> Result<(), String> {
    let mut binder = Binder { experiment, inputs, resources: HashMap::new() };
    let mut numbers = HashMap::new();
    for variable in &interface.variables {
        match variable.class {
            StorageClass::Input | StorageClass::Output => {}
            StorageClass::PushConstant => {
                pipeline.push_constants = Some(binder.buffer(variable, "push constants", "")?)
            }
            _ if variable.count > MAX_DESCRIPTORS => {
                return Err(format!("{} has over {MAX_DESCRIPTORS} descriptors", variable.name));
            }
            _ => {
                let (binding, kind) = (numbers.len() as u32, descriptor_type(variable));
                let descriptors = (0..variable.count)
                    .map(|element| binder.descriptor(variable, kind, element))
                    .collect::<Result<_, _>>()?;
                pipeline.set_binding(Binding { set: 0, binding, kind, descriptors });
                numbers.insert(variable.id, binding);
            }
        }
    }
    for annotation in &mut module.annotations {
        if let (Op::Decorate, [id, decoration, number]) = (annotation.op(), &mut annotation.operands[..]) {
            match (Decoration::from_u32(*decoration), numbers.get(id)) {
                (Some(Decoration::DescriptorSet), Some(_)) => *number = 0,
                (Some(Decoration::Binding), Some(&new)) => *number = new,
                // Out of the way of those that are used.
                (Some(Decoration::Binding), None) => *number = number.saturating_add(MAX_DESCRIPTORS),
                _ => {}
            }
        }
    }
    Ok(())
}

fn descriptor_type(variable: &Variable) -> DescriptorType {
    match variable.content {
        Content::Data(_) if variable.class == StorageClass::Uniform => DescriptorType::UNIFORM_BUFFER,
        Content::Data(_) => DescriptorType::STORAGE_BUFFER,
        Content::Sampler => DescriptorType::SAMPLER,
        Content::Image(ImageType { dim: Dim::DimBuffer, storage: true, .. }) => DescriptorType::STORAGE_TEXEL_BUFFER,
        Content::Image(ImageType { dim: Dim::DimBuffer, .. }) => DescriptorType::UNIFORM_TEXEL_BUFFER,
        Content::Image(ImageType { storage: true, .. }) => DescriptorType::STORAGE_IMAGE,
        Content::Image(ImageType { combined: true, .. }) => DescriptorType::COMBINED_IMAGE_SAMPLER,
        Content::Image(_) => DescriptorType::SAMPLED_IMAGE,
    }
}

struct Binder<'a> {
    experiment: &'a mut Experiment,
    inputs: &'a mut Inputs,
    /// Variables of one kind at one binding share a resource, as they would in an application.
    resources: HashMap<String, ResourceId>,
}

impl Binder<'_> {
    fn descriptor(&mut self, variable: &Variable, kind: DescriptorType, element: u32) -> Result<Descriptor, String> {
        let key = format!("{kind:?} {:?} {element}", variable.slot);
        let subscript = if variable.count > 1 { format!("[{element}]") } else { String::new() };
        let compares = self.inputs.comparing.contains(&variable.slot);
        let sampler = Sampler { compare: compares.then_some(CompareOp::LESS), ..Sampler::default() };
        Ok(match variable.content {
            Content::Data(_) => self.buffer(variable, &key, &subscript)?.into(),
            Content::Sampler => self.experiment.test.add_sampler(sampler).into(),
            Content::Image(ty) => {
                let resource = self.image(ty, compares, &key, &format!("{}{subscript}", variable.name))?;
                (resource, self.experiment.test.add_sampler(sampler)).into()
            }
        })
    }

    fn buffer(&mut self, variable: &Variable, key: &str, subscript: &str) -> Result<ResourceId, String> {
        let data = self.inputs.buffer(key, variable.leaves())?;
        let test = &mut self.experiment.test;
        let resource = *self
            .resources
            .entry(key.to_owned())
            .or_insert_with(|| test.add_resource(Resource::buffer::<u8>(key, &[])));
        test[resource].data = data;
        for leaf in variable.leaves().iter().filter(|_| variable.class == StorageClass::StorageBuffer) {
            let scalar = leaf.scalar.unwrap_or(Scalar::U32);
            let (key, name) =
                (format!("{key} {} {scalar:?}", leaf.offset), format!("{}{subscript}{}", variable.name, leaf.name));
            self.experiment.outputs.push(Output {
                key,
                name,
                resource,
                offset: leaf.offset,
                encoding: Encoding::Plain(scalar),
            });
        }
        Ok(resource)
    }

    fn image(&mut self, ty: ImageType, compares: bool, key: &str, name: &str) -> Result<ResourceId, String> {
        let format = texel_format(ty, compares).ok_or_else(|| format!("{name} has a format that cannot be seeded"))?;
        let key = format!("{key} {:?} {} {}", ty.dim, ty.arrayed, format.name());
        if let Some(&known) = self.resources.get(&key) {
            return Ok(known);
        }
        let shape = image_shape(ty);
        let count = shape.map_or(BUFFER_TEXELS, |shape| shape.texels_before(shape.mip_levels));
        let data = self.inputs.source(&key).texels(format, count);
        let resource = self.experiment.test.add_resource(match shape {
            Some(shape) => Resource::image(name, format, shape, data),
            None => Resource::texel_buffer(name, format, data),
        });
        for (texel, channel) in
            (0..count).flat_map(|texel| (0..4).map(move |channel| (texel, channel))).filter(|_| ty.storage)
        {
            let (key, name) = (format!("{key} {texel} {channel}"), format!("{name}, texel {texel}, channel {channel}"));
            let (offset, encoding) = (texel * format.texel_size(), Encoding::Channel(format, channel));
            self.experiment.outputs.push(Output { key, name, resource, offset, encoding });
        }
        self.resources.insert(key, resource);
        Ok(resource)
    }
}

/// `None` for a texel buffer.
fn image_shape(ty: ImageType) -> Option<Image> {
    let (plain, arrayed, size) = match ty.dim {
        Dim::Dim1D => (ImageViewType::TYPE_1D, ImageViewType::TYPE_1D_ARRAY, [8, 1, 1]),
        Dim::Dim3D => (ImageViewType::TYPE_3D, ImageViewType::TYPE_3D, [8, 4, 4]),
        Dim::DimCube => (ImageViewType::CUBE, ImageViewType::CUBE_ARRAY, [4, 4, 1]),
        Dim::DimBuffer => return None,
        _ => (ImageViewType::TYPE_2D, ImageViewType::TYPE_2D_ARRAY, [8, 4, 1]),
    };
    let image = Image::new(if ty.arrayed { arrayed } else { plain }, size);
    Some(image.with_layers(image.layers * if ty.arrayed { 3 } else { 1 }).with_mip_levels(if ty.storage {
        1
    } else {
        3
    }))
}

fn texel_format(ty: ImageType, compares: bool) -> Option<Format> {
    if compares && !ty.storage && ty.scalar.is_float() && ty.dim != Dim::DimBuffer {
        return Format::parse("D32_SFLOAT");
    }
    REGISTRY.image_formats.get(&ty.format).copied().or_else(|| Format::of(ty.scalar, 4))
}
