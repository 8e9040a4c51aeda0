//! How a test uses each of its resources.

use ash::vk;

use super::{Command, Graphics, Pipeline, ResourceId, Test};

/// One way in which a pipeline uses a resource.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Use {
    Descriptor(vk::DescriptorType),
    Attachment,
    Vertices,
    Indices,
    /// Transform feedback writes it.
    Feedback,
    /// Shaders reach it through its device address.
    Addressed,
}

impl Use {
    pub fn is_image(self) -> bool {
        use vk::DescriptorType as Kind;
        let plain = [Kind::SAMPLED_IMAGE, Kind::STORAGE_IMAGE, Kind::COMBINED_IMAGE_SAMPLER];
        self.is_in_framebuffer() || plain.map(Use::Descriptor).contains(&self)
    }

    pub fn is_in_framebuffer(self) -> bool {
        matches!(self, Use::Attachment | Use::Descriptor(vk::DescriptorType::INPUT_ATTACHMENT))
    }

    pub fn writes(self) -> bool {
        use vk::DescriptorType as Kind;
        let storage =
            [Kind::STORAGE_IMAGE, Kind::STORAGE_BUFFER, Kind::STORAGE_BUFFER_DYNAMIC, Kind::STORAGE_TEXEL_BUFFER];
        matches!(self, Use::Attachment | Use::Feedback) || storage.map(Use::Descriptor).contains(&self)
    }
}

/// The resources that a pipeline uses on the device.
pub fn uses(pipeline: &Pipeline) -> impl Iterator<Item = (ResourceId, Use)> {
    let bound = pipeline.all_bindings().flat_map(|binding| {
        binding.descriptors.iter().filter_map(|descriptor| Some((descriptor.resource?, Use::Descriptor(binding.kind))))
    });
    bound.chain(pipeline.as_graphics().into_iter().flat_map(fixed_function_uses))
}

fn fixed_function_uses(graphics: &Graphics) -> impl Iterator<Item = (ResourceId, Use)> {
    let attachments = graphics.attachments().map(|attachment| (attachment.resource, Use::Attachment));
    let vertices = graphics.vertex_inputs.iter().map(|input| (input.resource, Use::Vertices));
    let feedback = graphics.feedback.values().map(|&resource| (resource, Use::Feedback));
    attachments.chain(vertices).chain(feedback).chain(graphics.indices.map(|(resource, _)| (resource, Use::Indices)))
}

/// For each resource, the different ways in which it is used. One that is cleared counts as an attachment.
pub fn by_resource(test: &Test) -> Vec<Vec<Use>> {
    let mut all = vec![Vec::new(); test.resources.len()];
    let commanded = test.all_commands().into_iter().filter_map(|command| match command {
        Command::Clear { target, .. } => Some((target.resource, Use::Attachment)),
        Command::WriteAddress { of, .. } => Some((*of, Use::Addressed)),
        _ => None,
    });
    // A heap holds the addresses of its buffers.
    let heaps = test.pipelines.iter().filter(|pipeline| !pipeline.heap.is_empty());
    let addressed =
        heaps.flat_map(uses).filter(|(_, usage)| !usage.is_image()).map(|(resource, _)| (resource, Use::Addressed));
    for (resource, usage) in test.pipelines.iter().flat_map(uses).chain(commanded).chain(addressed) {
        if !all[resource.0].contains(&usage) {
            all[resource.0].push(usage);
        }
    }
    all
}
