use std::collections::BTreeMap;
use std::path::PathBuf;

use ash::vk::{self, DescriptorType as Kind};

use super::{Number, Resource};
use crate::test::{self as inner, Code, Descriptor, Dialect, PipelineKind, PipelineStage, Sampler, Stage, TargetEnv};

/// The code of a compute or fragment shader. The command that runs it decides which.
#[derive(Clone, Debug)]
#[must_use]
pub struct Shader {
    inner: inner::Shader,
    entry: String,
    target: Option<String>,
}

impl Shader {
    fn new(inner: inner::Shader) -> Shader {
        Shader { inner, entry: "main".to_owned(), target: None }
    }

    /// GLSL, which takes glslang's flags.
    pub fn glsl(text: impl Into<String>) -> Shader {
        Shader::new(inner::Shader::source(Dialect::Glsl, Stage::Compute, text))
    }

    /// HLSL as DXC means it, which takes DXC's flags. The profile is Shader Model 6.6 unless a flag names another.
    pub fn hlsl(text: impl Into<String>) -> Shader {
        Shader::new(inner::Shader::source(Dialect::Hlsl, Stage::Compute, text))
    }

    /// A module that is already compiled. Flags, an include folder and a target change nothing in it.
    pub fn spirv(words: &[u32]) -> Shader {
        Shader::new(inner::Shader::new("", Code::Words(words.to_vec())))
    }

    /// Starts in this function instead of `main`.
    pub fn with_entry_point(self, name: impl Into<String>) -> Shader {
        Shader { entry: name.into(), ..self }
    }

    /// Adds flags for the compiler, one argument each, such as `-DWIDE=1` or `-fvk-use-dx-layout`.
    pub fn with_flags(self, flags: impl IntoIterator<Item = impl Into<String>>) -> Shader {
        Shader { inner: self.inner.with_flags(flags), ..self }
    }

    /// Lets `#include` find files in a folder.
    pub fn with_include_folder(mut self, folder: impl Into<PathBuf>) -> Shader {
        if let Code::Source(source) = &mut self.inner.code {
            source.folder = Some(folder.into());
        }
        self
    }

    /// Compiles for `vulkan1.0` to `vulkan1.4`, `vulkan1.1spv1.4`, or `spv1.0` to `spv1.6`, instead of Vulkan 1.0.
    pub fn with_target_env(self, name: impl Into<String>) -> Shader {
        Shader { target: Some(name.into()), ..self }
    }

    fn for_stage(&self, stage: Stage) -> Result<inner::Shader, String> {
        let target = self.target.as_deref().map(str::parse::<TargetEnv>).transpose()?;
        let mut shader = inner::Shader { name: stage.name().to_owned(), target, ..self.inner.clone() };
        if let Code::Source(source) = &mut shader.code {
            (source.stage, source.entry) = (stage, self.entry.clone());
        }
        Ok(shader)
    }
}

/// How a sampler reads between texels. Coordinates are clamped to the edge.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Filter {
    /// The nearest texel.
    Nearest,
    /// A blend of the texels around.
    Linear,
}

/// What one descriptor points to.
#[derive(Clone, Debug)]
pub struct Binding {
    kind: Kind,
    resource: Option<Resource>,
    filter: Option<Filter>,
}

impl Binding {
    /// A storage buffer, or a storage image.
    pub fn storage(resource: Resource) -> Binding {
        Binding { kind: Kind::STORAGE_BUFFER, resource: Some(resource), filter: None }
    }

    /// A uniform buffer.
    pub fn uniform(buffer: Resource) -> Binding {
        Binding { kind: Kind::UNIFORM_BUFFER, resource: Some(buffer), filter: None }
    }

    /// An image without a sampler: GLSL's `texture2D`, or HLSL's `Texture2D`.
    pub fn texture(image: Resource) -> Binding {
        Binding { kind: Kind::SAMPLED_IMAGE, resource: Some(image), filter: None }
    }

    /// A sampler alone.
    pub fn sampler(filter: Filter) -> Binding {
        Binding { kind: Kind::SAMPLER, resource: None, filter: Some(filter) }
    }

    /// An image with its sampler: GLSL's `sampler2D`.
    pub fn combined(image: Resource, filter: Filter) -> Binding {
        Binding { kind: Kind::COMBINED_IMAGE_SAMPLER, resource: Some(image), filter: Some(filter) }
    }

    fn add_to(&self, test: &mut inner::Test, (set, binding): (u32, u32)) -> inner::Binding {
        let resource = self.resource.map(|resource| resource.0);
        let is_image = resource.is_some_and(|id| test[id].image.is_some());
        let kind = if self.kind == Kind::STORAGE_BUFFER && is_image { Kind::STORAGE_IMAGE } else { self.kind };
        let sampler = self.filter.map(|filter| {
            let filter = if filter == Filter::Linear { vk::Filter::LINEAR } else { vk::Filter::NEAREST };
            let address_modes = [vk::SamplerAddressMode::CLAMP_TO_EDGE; 3];
            let sampler = Sampler { mag_filter: filter, min_filter: filter, address_modes, ..Sampler::default() };
            let known = test.samplers.iter().position(|known| *known == sampler);
            known.map_or_else(|| test.add_sampler(sampler), inner::SamplerId)
        });
        let descriptors = vec![Descriptor { resource, sampler, ..Descriptor::default() }];
        inner::Binding { set, binding, kind, descriptors }
    }
}

/// A shader with all that is bound to it.
#[derive(Clone, Debug)]
#[must_use]
pub struct Pipeline {
    shader: Shader,
    bindings: BTreeMap<(u32, u32), Binding>,
    push_constants: Option<Resource>,
    constants: BTreeMap<u32, Vec<u8>>,
}

impl Pipeline {
    /// A pipeline with nothing bound.
    pub fn new(shader: Shader) -> Pipeline {
        Pipeline { shader, bindings: BTreeMap::new(), push_constants: None, constants: BTreeMap::new() }
    }

    /// Binds a descriptor, in place of any with the same numbers.
    pub fn bind(mut self, set: u32, binding: u32, descriptor: Binding) -> Pipeline {
        self.bindings.insert((set, binding), descriptor);
        self
    }

    /// Pushes what a buffer holds when the pipeline runs.
    pub fn with_push_constants(self, buffer: Resource) -> Pipeline {
        Pipeline { push_constants: Some(buffer), ..self }
    }

    /// Sets a specialization constant. A Boolean one takes a `u32`.
    pub fn specialize<T: Number>(mut self, id: u32, value: T) -> Pipeline {
        self.constants.insert(id, T::bytes(&[value]));
        self
    }

    /// Adds its shader and samplers to `test`.
    pub(super) fn add_to(&self, test: &mut inner::Test, kind: PipelineKind) -> Result<inner::Pipeline, String> {
        let stage = if kind == PipelineKind::Compute { Stage::Compute } else { Stage::Fragment };
        let stage = PipelineStage {
            entry: self.shader.entry.clone(),
            specialization: self.constants.clone().into_iter().collect(),
            ..PipelineStage::new(intern(test, self.shader.for_stage(stage)?), stage)
        };
        let bindings = self.bindings.iter().map(|(&place, binding)| binding.add_to(test, place)).collect();
        let push_constants = self.push_constants.map(|buffer| buffer.0);
        Ok(inner::Pipeline { stages: vec![stage], bindings, push_constants, ..inner::Pipeline::new(kind) })
    }
}

/// A shader that runs twice is compiled once.
pub(super) fn intern(test: &mut inner::Test, shader: inner::Shader) -> inner::ShaderId {
    let known = test.shaders.iter().position(|known| *known == shader);
    known.map_or_else(|| test.add_shader(shader), inner::ShaderId)
}
