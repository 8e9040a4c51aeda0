//! Where the members of a block are, according to reflection, the module, the device and OpenGL.

mod command;
mod module;
pub(crate) mod opengl;
mod probe;
mod reflected;
mod shape;
mod table;
#[cfg(test)]
mod tests;

use ash::vk;

pub use command::{command, options as compiler_options};
pub(crate) use module::module_blocks;
pub(crate) use reflected::reflected_blocks;
pub(crate) use shape::{Field, Measure, Measures, Shape};
pub(crate) use table::{Sources, Table};

use crate::test::{Pipeline, ResourceId};

/// How a block reaches a shader.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Binding {
    Uniform,
    Storage,
    PushConstants,
}

impl Binding {
    /// Gives `resource` to the pipeline in this way, at set 0 and binding 0.
    pub fn attach(self, pipeline: Pipeline, resource: ResourceId) -> Pipeline {
        match self {
            Binding::Uniform => pipeline.bind(0, 0, vk::DescriptorType::UNIFORM_BUFFER, resource),
            Binding::Storage => pipeline.bind(0, 0, vk::DescriptorType::STORAGE_BUFFER, resource),
            Binding::PushConstants => pipeline.with_push_constants(resource),
        }
    }
}

/// A block as one source describes it.
#[derive(Clone, Debug)]
pub(crate) struct Block {
    /// The name of its type; empty in a module without names.
    pub name: String,
    pub binding: Binding,
    /// Its set and binding.
    pub slot: Option<(u32, u32)>,
    pub shape: Shape,
}

impl Block {
    /// The same block as another source has it. Where blocks share a binding, their names tell them apart.
    pub fn counterpart<'a>(&self, others: &'a [Block]) -> Option<&'a Block> {
        let placed = others.iter().filter(|other| (other.binding, other.slot) == (self.binding, self.slot));
        placed.min_by_key(|other| (other.name != self.name, other.shape.fields().len() != self.shape.fields().len()))
    }

    /// The measures of the counterpart; none, if there is none.
    pub fn find_in(&self, others: &[Block]) -> Measures {
        self.counterpart(others).map(|other| other.shape.measures()).unwrap_or_default()
    }
}
