//! Scripts often store `uint` results in an image of `int32` data, or the reverse. Vulkan leaves that undefined, but
//! the bytes are the same, so the device gets the format that the shaders declare.

use std::borrow::Cow;

use ash::vk::DescriptorType as Kind;

use super::interface::{descriptors, program};
use super::registry::REGISTRY;
use crate::module::{Module, Origin};
use crate::test::usage::{self, Use};
use crate::test::{Format, Test};

/// The test as the device is to see it. Only a resource that is used for storage alone, in one format, can change.
pub fn with_declared_signs<'a>(test: &'a Test, modules: &[Module]) -> Cow<'a, Test> {
    let is_storage = |usage: &Use| matches!(*usage, Use::Descriptor(Kind::STORAGE_IMAGE | Kind::STORAGE_TEXEL_BUFFER));
    let unsigned = |format: Format| format.name().replace("SINT", "UINT");
    let mut seen = Cow::Borrowed(test);
    for (index, (declared, uses)) in declared_formats(test, modules).iter().zip(usage::by_resource(test)).enumerate() {
        if let (&[declared], Some(given)) = (&declared[..], test.resources[index].format)
            && declared != given
            && unsigned(declared) == unsigned(given)
            && uses.iter().all(is_storage)
        {
            seen.to_mut().resources[index].format = Some(declared);
        }
    }
    seen
}

/// For each resource, the different formats of the storage images that it is bound to.
fn declared_formats(test: &Test, modules: &[Module]) -> Vec<Vec<Format>> {
    let mut all = vec![Vec::new(); test.resources.len()];
    for pipeline in &test.pipelines {
        for program in pipeline.stages.iter().filter_map(|stage| program(stage, modules)) {
            for &variable in &program.variables {
                let image = program.module.image(variable.ty).filter(|image| image.storage);
                let Some(&format) = image.and_then(|image| REGISTRY.image_formats.get(&image.format)) else { continue };
                let bound = descriptors(pipeline, program.module, Origin { variable, element: None });
                for resource in bound.filter_map(|descriptor| descriptor.resource) {
                    if !all[resource.0].contains(&format) {
                        all[resource.0].push(format);
                    }
                }
            }
        }
    }
    all
}
