//! Pipelines: stages, what is bound to them, and fixed-function state.

use std::collections::BTreeMap;
use std::ops::Range;

use ash::vk;

use super::{Format, Rect, ResourceId, SamplerId, Scalar, ShaderId, Stage, StructureId};

/// Shaders with everything that is bound to them.
#[derive(Clone, PartialEq, Debug)]
pub struct Pipeline {
    pub stages: Vec<PipelineStage>,
    /// In order of set and binding. Only those of a sparse array share their numbers, one for each kind in it.
    pub bindings: Vec<Binding>,
    /// The descriptors in heaps. `binding` is the first one's index among those of its size, and `set` is 0.
    pub heap: Vec<Binding>,
    pub push_constants: Option<ResourceId>,
    pub kind: PipelineKind,
}

/// What a pipeline does, with the state that only this kind has.
#[derive(Clone, PartialEq, Debug)]
pub enum PipelineKind {
    Compute,
    Graphics(Box<Graphics>),
    RayTracing(RayTracing),
}

impl Pipeline {
    pub fn new(kind: PipelineKind) -> Pipeline {
        Pipeline { stages: Vec::new(), bindings: Vec::new(), heap: Vec::new(), push_constants: None, kind }
    }

    pub fn compute(shader: ShaderId) -> Pipeline {
        Pipeline::new(PipelineKind::Compute).with_stage(PipelineStage::new(shader, Stage::Compute))
    }

    /// Renders `size` pixels to `colors`, which take the locations from 0 up.
    pub fn graphics(vertex: ShaderId, fragment: ShaderId, size: [u32; 2], colors: &[ResourceId]) -> Pipeline {
        let mut graphics = Graphics::new(size);
        graphics.colors = colors.iter().map(|&resource| Some(Attachment::new(resource))).collect();
        Pipeline::new(PipelineKind::Graphics(Box::new(graphics)))
            .with_stage(PipelineStage::new(vertex, Stage::Vertex))
            .with_stage(PipelineStage::new(fragment, Stage::Fragment))
    }

    pub fn with_stage(mut self, stage: PipelineStage) -> Pipeline {
        self.stages.push(stage);
        self
    }

    /// Binds a resource, a sampler, a `(resource, sampler)` pair or an acceleration structure.
    pub fn bind(mut self, set: u32, binding: u32, kind: vk::DescriptorType, item: impl Into<Descriptor>) -> Pipeline {
        self.set_binding(Binding { set, binding, kind, descriptors: vec![item.into()] });
        self
    }

    pub fn with_push_constants(self, resource: ResourceId) -> Pipeline {
        Pipeline { push_constants: Some(resource), ..self }
    }

    /// Adds a binding, in place of any with the same numbers.
    pub fn set_binding(&mut self, new: Binding) {
        self.bindings.splice(self.place_of(&new), [new]);
    }

    /// Adds descriptors to a sparse array, which may hold several kinds. Each has its [`Descriptor::array_index`].
    pub fn add_elements(&mut self, new: Binding) {
        let place = self.place_of(&new);
        match self.bindings[place.clone()].iter_mut().find(|old| old.kind == new.kind) {
            Some(old) => old.descriptors.extend(new.descriptors),
            None => self.bindings.insert(place.end, new),
        }
    }

    /// Where the bindings with the same numbers are, or would be.
    fn place_of(&self, binding: &Binding) -> Range<usize> {
        let start = self.bindings.partition_point(|old| old.numbers() < binding.numbers());
        start..self.bindings.partition_point(|old| old.numbers() <= binding.numbers())
    }

    /// The bindings, grouped by their numbers. A group of several is an array of mutable descriptors.
    pub fn binding_groups(&self) -> impl Iterator<Item = &[Binding]> {
        self.bindings.chunk_by(|one, other| one.numbers() == other.numbers())
    }

    /// Those in sets, then those in heaps.
    pub fn all_bindings(&self) -> impl Iterator<Item = &Binding> {
        self.bindings.iter().chain(&self.heap)
    }

    /// The descriptors that are input attachments.
    pub fn inputs(&self) -> impl Iterator<Item = (u32, Attachment)> {
        let bindings = self.bindings.iter().filter(|binding| binding.kind == vk::DescriptorType::INPUT_ATTACHMENT);
        bindings.flat_map(|binding| &binding.descriptors).filter_map(|one| {
            Some((one.input_index, Attachment { resource: one.resource?, mip_level: one.base_mip_level }))
        })
    }

    pub fn as_graphics(&self) -> Option<&Graphics> {
        match &self.kind {
            PipelineKind::Graphics(graphics) => Some(graphics),
            _ => None,
        }
    }

    pub fn graphics_mut(&mut self) -> Option<&mut Graphics> {
        match &mut self.kind {
            PipelineKind::Graphics(graphics) => Some(graphics),
            _ => None,
        }
    }
}

/// One entry point of a pipeline.
#[derive(Clone, PartialEq, Debug)]
pub struct PipelineStage {
    pub shader: ShaderId,
    pub stage: Stage,
    pub entry: String,
    /// Specialization constants by id, each with its bytes.
    pub specialization: Vec<(u32, Vec<u8>)>,
    pub flags: vk::PipelineShaderStageCreateFlags,
    pub subgroup_size: Option<u32>,
}

impl PipelineStage {
    /// The entry point `main`, not specialized.
    pub fn new(shader: ShaderId, stage: Stage) -> PipelineStage {
        let flags = vk::PipelineShaderStageCreateFlags::empty();
        PipelineStage {
            shader,
            stage,
            entry: "main".to_owned(),
            specialization: Vec::new(),
            flags,
            subgroup_size: None,
        }
    }
}

/// A descriptor, or an array of them.
#[derive(Clone, PartialEq, Debug)]
pub struct Binding {
    pub set: u32,
    pub binding: u32,
    pub kind: vk::DescriptorType,
    pub descriptors: Vec<Descriptor>,
}

impl Binding {
    fn numbers(&self) -> (u32, u32) {
        (self.set, self.binding)
    }

    /// Whether its descriptors name their own places, and leave the others unbound.
    pub fn is_sparse(&self) -> bool {
        self.descriptors.iter().any(|descriptor| descriptor.array_index.is_some())
    }

    /// Each descriptor with its index in the array.
    pub fn elements(&self) -> impl Iterator<Item = (u32, &Descriptor)> {
        (0..).zip(&self.descriptors).map(|(index, descriptor)| (descriptor.array_index.unwrap_or(index), descriptor))
    }

    /// The length of an array that holds all its descriptors.
    pub fn length(&self) -> u32 {
        self.elements().map(|(index, _)| index.saturating_add(1)).max().unwrap_or(0)
    }
}

/// What one descriptor points to. Its binding's kind says which fields count.
#[derive(Clone, Copy, PartialEq, Debug, Default)]
pub struct Descriptor {
    pub resource: Option<ResourceId>,
    pub sampler: Option<SamplerId>,
    pub structure: Option<StructureId>,
    pub offset: u64,
    /// `None` is the rest of the buffer.
    pub range: Option<u64>,
    pub dynamic_offset: u32,
    pub base_mip_level: u32,
    /// The `input_attachment_index` of an input attachment.
    pub input_index: u32,
    /// Its place in a sparse array.
    pub array_index: Option<u32>,
}

impl From<ResourceId> for Descriptor {
    fn from(resource: ResourceId) -> Descriptor {
        Descriptor { resource: Some(resource), ..Descriptor::default() }
    }
}

impl From<SamplerId> for Descriptor {
    fn from(sampler: SamplerId) -> Descriptor {
        Descriptor { sampler: Some(sampler), ..Descriptor::default() }
    }
}

impl From<(ResourceId, SamplerId)> for Descriptor {
    fn from((resource, sampler): (ResourceId, SamplerId)) -> Descriptor {
        Descriptor { sampler: Some(sampler), ..resource.into() }
    }
}

impl From<StructureId> for Descriptor {
    fn from(structure: StructureId) -> Descriptor {
        Descriptor { structure: Some(structure), ..Descriptor::default() }
    }
}

/// One mip level of an image.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Attachment {
    pub resource: ResourceId,
    pub mip_level: u32,
}

impl Attachment {
    pub fn new(resource: ResourceId) -> Attachment {
        Attachment { resource, mip_level: 0 }
    }
}

/// Where a vertex attribute comes from.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct VertexInput {
    pub location: u32,
    pub resource: ResourceId,
    pub format: Format,
    pub offset: u32,
    pub stride: u32,
    pub rate: vk::VertexInputRate,
}

impl VertexInput {
    /// One tightly packed value for each vertex.
    pub fn new(location: u32, resource: ResourceId, format: Format) -> VertexInput {
        let stride = format.texel_size() as u32;
        VertexInput { location, resource, format, offset: 0, stride, rate: vk::VertexInputRate::VERTEX }
    }
}

/// The attachments, inputs and fixed-function state of a graphics pipeline.
#[derive(Clone, PartialEq, Debug)]
pub struct Graphics {
    /// The width and height of the framebuffer.
    pub size: [u32; 2],
    /// By location.
    pub colors: Vec<Option<Attachment>>,
    /// Where each multisampled colour is resolved to.
    pub resolves: Vec<ResourceId>,
    pub depth_stencil: Option<ResourceId>,
    pub vertex_inputs: Vec<VertexInput>,
    pub indices: Option<(ResourceId, Scalar)>,
    pub topology: vk::PrimitiveTopology,
    pub primitive_restart: bool,
    pub patch_control_points: u32,
    /// The buffers of transform feedback, by their `xfb_buffer`.
    pub feedback: BTreeMap<u32, ResourceId>,
    /// x, y, width, height, least and greatest depth of each. Without any, it is the whole framebuffer, from 0 to 1.
    pub viewports: Vec<[f32; 6]>,
    /// By viewport. One that is missing is the whole framebuffer.
    pub scissors: Vec<Rect>,
    pub polygon_mode: vk::PolygonMode,
    pub cull_mode: vk::CullModeFlags,
    pub front_face: vk::FrontFace,
    pub line_width: f32,
    /// The layers that multiview renders to, a bit each; 0 is no multiview.
    pub view_mask: u32,
    pub rasterizer_discard: bool,
    pub depth_test: bool,
    pub depth_write: bool,
    pub depth_compare: vk::CompareOp,
    pub depth_clamp: bool,
    pub depth_bias: bool,
    /// The constant factor, the clamp and the slope factor.
    pub depth_bias_factors: [f32; 3],
    pub depth_bounds_test: bool,
    pub depth_bounds: [f32; 2],
    pub stencil_test: bool,
    /// For front and back faces.
    pub stencil: [Stencil; 2],
    pub blend: bool,
    /// For colour and for alpha.
    pub blend_equations: [Blend; 2],
    pub color_write_mask: vk::ColorComponentFlags,
    pub logic_op_enable: bool,
    pub logic_op: vk::LogicOp,
}

/// The stencil test for one face.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Stencil {
    pub fail: vk::StencilOp,
    pub pass: vk::StencilOp,
    pub depth_fail: vk::StencilOp,
    pub compare: vk::CompareOp,
    pub compare_mask: u32,
    pub write_mask: u32,
    pub reference: u32,
}

/// A blend equation.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Blend {
    pub source: vk::BlendFactor,
    pub destination: vk::BlendFactor,
    pub op: vk::BlendOp,
}

impl Graphics {
    /// Filled triangle strips, with no attachment and every test off.
    pub fn new(size: [u32; 2]) -> Graphics {
        let keep = vk::StencilOp::KEEP;
        let stencil = Stencil {
            fail: keep,
            pass: keep,
            depth_fail: keep,
            compare: vk::CompareOp::ALWAYS,
            compare_mask: u32::MAX,
            write_mask: u32::MAX,
            reference: 0,
        };
        let replace = Blend { source: vk::BlendFactor::ONE, destination: vk::BlendFactor::ZERO, op: vk::BlendOp::ADD };
        Graphics {
            size,
            colors: Vec::new(),
            resolves: Vec::new(),
            depth_stencil: None,
            vertex_inputs: Vec::new(),
            indices: None,
            topology: vk::PrimitiveTopology::TRIANGLE_STRIP,
            primitive_restart: false,
            patch_control_points: 3,
            feedback: BTreeMap::new(),
            viewports: Vec::new(),
            scissors: Vec::new(),
            polygon_mode: vk::PolygonMode::FILL,
            cull_mode: vk::CullModeFlags::NONE,
            front_face: vk::FrontFace::COUNTER_CLOCKWISE,
            line_width: 1.0,
            view_mask: 0,
            rasterizer_discard: false,
            depth_test: false,
            depth_write: false,
            depth_compare: vk::CompareOp::ALWAYS,
            depth_clamp: false,
            depth_bias: false,
            depth_bias_factors: [0.0; 3],
            depth_bounds_test: false,
            depth_bounds: [0.0; 2],
            stencil_test: false,
            stencil: [stencil; 2],
            blend: false,
            blend_equations: [replace; 2],
            color_write_mask: vk::ColorComponentFlags::RGBA,
            logic_op_enable: false,
            logic_op: vk::LogicOp::CLEAR,
        }
    }

    /// Never empty.
    pub fn effective_viewports(&self) -> Vec<[f32; 6]> {
        let whole = [0.0, 0.0, self.size[0] as f32, self.size[1] as f32, 0.0, 1.0];
        if self.viewports.is_empty() { vec![whole] } else { self.viewports.clone() }
    }

    /// The pixels of the framebuffer that a viewport may write.
    pub fn scissor(&self, viewport: usize) -> Rect {
        let [width, height] = self.size;
        let rect = self.scissors.get(viewport).copied().unwrap_or(Rect { x: 0, y: 0, width, height });
        let (x, y) = (rect.x.min(width), rect.y.min(height));
        Rect { x, y, width: rect.width.min(width - x), height: rect.height.min(height - y) }
    }

    /// The colour attachments, then the resolve targets, then the depth and stencil attachment.
    pub fn attachments(&self) -> impl Iterator<Item = Attachment> {
        let others = self.resolves.iter().chain(&self.depth_stencil).map(|&resource| Attachment::new(resource));
        self.colors.iter().flatten().copied().chain(others)
    }
}

/// The shader groups of a ray-tracing pipeline.
#[derive(Clone, PartialEq, Debug, Default)]
pub struct RayTracing {
    pub groups: Vec<ShaderGroup>,
    /// Pipelines whose groups follow this one's own.
    pub libraries: Vec<super::PipelineId>,
    pub flags: vk::PipelineCreateFlags,
    pub max_recursion_depth: u32,
    pub max_payload_size: u32,
    pub max_hit_attribute_size: u32,
}

/// Indices into [`Pipeline::stages`]: one general shader, or the shaders of a hit.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct ShaderGroup(pub Vec<usize>);
