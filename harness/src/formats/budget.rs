//! Bounds the memory that a short script can ask for.

use crate::test::{Descriptor, MAX_TEST_BYTES, Pipeline, PipelineKind, PipelineStage, ShaderGroup, VertexInput};

/// The most bytes for all that a test holds beside its resources' contents.
const MAX_DESCRIPTION_BYTES: usize = 1 << 29;

/// What a script has asked for so far. A reader spends on whatever can be much larger than its text.
#[derive(Default)]
pub struct Budget {
    data: usize,
    description: usize,
}

impl Budget {
    /// Spends on the contents of resources.
    pub fn data(&mut self, bytes: usize) -> Result<(), String> {
        self.data = self.data.saturating_add(bytes);
        within(self.data, MAX_TEST_BYTES, "the resources")
    }

    /// Spends on `count` items of the description.
    pub fn items<T>(&mut self, count: usize) -> Result<(), String> {
        self.description = self.description.saturating_add(count.saturating_mul(size_of::<T>()));
        within(self.description, MAX_DESCRIPTION_BYTES, "the shaders, types, pipelines, commands and expected values")
    }

    /// Spends on a copy of a pipeline's lists.
    pub fn pipeline(&mut self, pipeline: &Pipeline) -> Result<(), String> {
        // A binding takes about as much as a descriptor.
        self.items::<Descriptor>(pipeline.all_bindings().map(|binding| 1 + binding.descriptors.len()).sum())?;
        for stage in &pipeline.stages {
            self.items::<PipelineStage>(1 + stage.specialization.len())?;
            self.items::<u8>(stage.entry.len())?;
        }
        match &pipeline.kind {
            PipelineKind::Compute => Ok(()),
            PipelineKind::Graphics(graphics) => {
                let bound = graphics.vertex_inputs.len() + graphics.feedback.len() + graphics.viewports.len();
                self.items::<VertexInput>(
                    bound + graphics.scissors.len() + graphics.colors.len() + graphics.resolves.len(),
                )
            }
            PipelineKind::RayTracing(rays) => {
                let members: usize = rays.groups.iter().map(|group| 1 + group.0.len()).sum();
                self.items::<ShaderGroup>(members + rays.libraries.len())
            }
        }
    }
}

fn within(spent: usize, limit: usize, what: &str) -> Result<(), String> {
    if spent <= limit {
        return Ok(());
    }
    Err(format!("{what} are larger than the limit of {} MiB for one test", limit >> 20))
}
