//! The description of a test: what every script format and generated family produces, and every back end runs.

mod expect;
mod format;
mod pipeline;
mod resource;
mod scalar;
mod shader;
mod soundness;
pub mod text;
pub mod usage;

use std::time::Duration;

pub use expect::{Check, Comparison, Expectation, Measure, Probe, Rect, Rule, VISIBLE_DISTANCE};
pub use format::{Channel, Component, Format, Numeric};
pub use pipeline::{
    Attachment, Binding, Blend, Descriptor, Graphics, Pipeline, PipelineKind, PipelineStage, RayTracing, ShaderGroup,
    Stencil, VertexInput,
};
pub use resource::{
    AccelerationStructure, Geometry, Image, Instance, MAX_RESOURCE_BYTES, MAX_TEST_BYTES, Resource, Sampler,
};
pub use scalar::{Scalar, Value};
pub use shader::{Code, Dialect, Shader, Source, TargetEnv};
pub use shaderproof::Stage;

use ash::vk;

macro_rules! ids {
    ($($(#[$doc:meta])* $id:ident: $item:ident in $field:ident by $add:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
        pub struct $id(pub usize);

        impl Test {
            #[doc = concat!("Adds an item to `", stringify!($field), "`.")]
            pub fn $add(&mut self, item: $item) -> $id {
                self.$field.push(item);
                $id(self.$field.len() - 1)
            }
        }

        impl std::ops::Index<$id> for Test {
            type Output = $item;
            fn index(&self, id: $id) -> &$item {
                &self.$field[id.0]
            }
        }

        impl std::ops::IndexMut<$id> for Test {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$field[id.0]
            }
        }
    )*};
}

ids! {
    /// An index into [`Test::shaders`].
    ShaderId: Shader in shaders by add_shader;
    /// An index into [`Test::resources`].
    ResourceId: Resource in resources by add_resource;
    /// An index into [`Test::samplers`].
    SamplerId: Sampler in samplers by add_sampler;
    /// An index into [`Test::structures`].
    StructureId: AccelerationStructure in structures by add_structure;
    /// An index into [`Test::pipelines`].
    PipelineId: Pipeline in pipelines by add_pipeline;
}

/// Shaders, the data that they work on, the commands that run them, and what must come out.
#[derive(Clone, Debug, Default)]
pub struct Test {
    /// What the device must offer, beyond what the modules' capabilities and the pipelines' state imply.
    pub requirements: Requirements,
    pub shaders: Vec<Shader>,
    /// Shaders that no pipeline uses. They are compiled, and never reach the device.
    pub unused_shaders: Vec<Shader>,
    pub resources: Vec<Resource>,
    pub samplers: Vec<Sampler>,
    pub structures: Vec<AccelerationStructure>,
    pub pipelines: Vec<Pipeline>,
    pub commands: Vec<Command>,
    /// How long one command may take on the device.
    pub timeout: Option<Duration>,
}

impl Test {
    /// Runs a compute pipeline.
    pub fn dispatch(&mut self, pipeline: Pipeline, groups: [u32; 3]) {
        let pipeline = self.intern(pipeline);
        self.commands.push(Command::Dispatch { pipeline, groups });
    }

    /// Runs a graphics pipeline on its own vertex inputs.
    pub fn draw(&mut self, pipeline: Pipeline, draw: Draw) {
        let pipeline = self.intern(pipeline);
        self.commands.push(Command::Draw { pipeline, draw });
    }

    /// Draws `positions`, in normalized device coordinates, as the only vertex input of a graphics pipeline.
    pub fn draw_positions(&mut self, mut pipeline: Pipeline, topology: vk::PrimitiveTopology, positions: &[[f32; 2]]) {
        let resource = self.add_resource(Resource::buffer(format!("positions{}", self.resources.len()), positions));
        if let Some(graphics) = pipeline.graphics_mut() {
            graphics.topology = topology;
            graphics.indices = None;
            graphics.vertex_inputs = vec![VertexInput::new(0, resource, Format::named("R32G32_SFLOAT"))];
        }
        self.draw(pipeline, Draw::vertices(positions.len() as u32));
    }

    /// Covers the whole framebuffer of a graphics pipeline. See [`Shader::passthrough`].
    pub fn draw_full_screen(&mut self, pipeline: Pipeline) {
        let corners = [[-1.0, 1.0], [-1.0, -1.0], [1.0, 1.0], [1.0, -1.0]];
        self.draw_positions(pipeline, vk::PrimitiveTopology::TRIANGLE_STRIP, &corners);
    }

    /// Checks a resource, as the commands so far have left it.
    pub fn expect(&mut self, resource: ResourceId, check: Check) {
        self.commands.push(Command::Expect(Expectation { resource, check, origin: String::new() }));
    }

    /// Every command once, those inside loops included.
    pub(crate) fn all_commands(&self) -> Vec<&Command> {
        let mut all: Vec<_> = self.commands.iter().collect();
        let mut next = 0;
        while let Some(&command) = all.get(next) {
            if let Command::Repeat { commands, .. } = command {
                all.extend(commands);
            }
            next += 1;
        }
        all
    }

    /// How many bytes of its buffer a descriptor covers.
    pub(crate) fn range_of(&self, descriptor: &Descriptor) -> u64 {
        let size = descriptor.resource.map_or(0, |resource| self[resource].size() as u64);
        let start = descriptor.offset.saturating_add(descriptor.dynamic_offset.into());
        descriptor.range.unwrap_or(size.saturating_sub(start))
    }

    /// The id of an equal pipeline, which is added if it is new.
    pub fn intern(&mut self, pipeline: Pipeline) -> PipelineId {
        // Repeats are nearly always recent, and a bounded search keeps long scripts linear.
        let recent = self.pipelines.iter().enumerate().rev().take(16).find(|(_, known)| **known == pipeline);
        match recent {
            Some((index, _)) => PipelineId(index),
            None => self.add_pipeline(pipeline),
        }
    }
}

/// What a test needs of a device. A device that lacks any of it skips the test.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Requirements {
    /// Members of Vulkan's feature structures, such as `shaderInt16`, or Boolean properties.
    pub features: Vec<String>,
    /// Device extensions, or the core versions that took them in.
    pub extensions: Vec<String>,
    pub instance_extensions: Vec<String>,
    /// Members of `VkPhysicalDeviceLimits` with a value that they must reach: at most it for a name that begins
    /// with `min`, otherwise at least it.
    pub limits: Vec<(String, i64)>,
}

/// One step of a test.
#[derive(Clone, Debug)]
pub enum Command {
    /// Runs a compute pipeline, or a graphics pipeline that has a mesh shader.
    Dispatch {
        pipeline: PipelineId,
        groups: [u32; 3],
    },
    Draw {
        pipeline: PipelineId,
        draw: Draw,
    },
    /// `tables` lists the shader groups of the ray generation, miss, hit and callable tables.
    TraceRays {
        pipeline: PipelineId,
        tables: [Vec<u32>; 4],
        size: [u32; 3],
    },
    /// Fills one mip level of an image.
    Clear {
        target: Attachment,
        value: ClearValue,
    },
    /// Replaces some bytes of a resource.
    Write {
        resource: ResourceId,
        offset: usize,
        bytes: Vec<u8>,
    },
    /// Stores the 64-bit device address of one buffer in another.
    WriteAddress {
        of: ResourceId,
        to: ResourceId,
        offset: usize,
    },
    /// Copies the bytes of one resource over those of another.
    Copy {
        from: ResourceId,
        to: ResourceId,
    },
    Expect(Expectation),
    ExpectText(text::TextExpectation),
    /// Since the last such command, shaders have printed exactly these messages, in any order.
    ExpectPrinted {
        messages: Vec<String>,
        /// Where it was written.
        origin: String,
    },
    Repeat {
        count: u32,
        commands: Vec<Command>,
    },
}

impl Command {
    /// Whether it can find a result wrong.
    pub(crate) fn checks_something(&self) -> bool {
        match self {
            Command::Expect(Expectation { resource, check, .. }) => match check {
                Check::Values(probes) => !probes.is_empty(),
                Check::Pixels { rect, color, .. } => rect.width > 0 && rect.height > 0 && *color != [None; 4],
                _ => check.other() != Some(*resource),
            },
            Command::ExpectText(_) | Command::ExpectPrinted { .. } => true,
            Command::Repeat { count, commands } => *count > 0 && commands.iter().any(Command::checks_something),
            _ => false,
        }
    }

    /// The pipeline that it runs.
    pub(crate) fn pipeline(&self) -> Option<PipelineId> {
        match *self {
            Command::Dispatch { pipeline, .. }
            | Command::Draw { pipeline, .. }
            | Command::TraceRays { pipeline, .. } => Some(pipeline),
            _ => None,
        }
    }
}

/// The range of a draw. With indices, it takes the first `count` of them and adds `first` to each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Draw {
    pub first: u32,
    pub count: u32,
    pub first_instance: u32,
    pub instances: u32,
}

impl Draw {
    /// One instance of the first `count` vertices.
    pub fn vertices(count: u32) -> Draw {
        Draw { first: 0, count, first_instance: 0, instances: 1 }
    }
}

/// What an image is filled with.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ClearValue {
    /// Red, green, blue and alpha, as a shader would read them.
    Color([f64; 4]),
    DepthStencil(f32, u32),
}
