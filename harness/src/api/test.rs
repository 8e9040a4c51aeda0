use super::pipeline::intern;
use super::{Error, Number, Pipeline, Tolerance};
use crate::formats::{ScriptFormat, Surroundings};
use crate::test::{
    self as inner, Attachment, Check, Format, Graphics, Image, PipelineKind, PipelineStage, Probe, ResourceId, Rule,
    Stage,
};

/// A buffer or an image. It belongs to the [`Test`] that made it, and to that test's clones: using it with another
/// panics or names the wrong resource.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Resource(pub(super) ResourceId);

/// Resources, and the commands and expectations that follow one another on them.
///
/// A mistake in the description, such as an unknown format, fails the test when it runs. What the shaders need of the
/// device is worked out from their modules.
#[derive(Clone, Debug, Default)]
pub struct Test {
    inner: inner::Test,
    mistake: Option<String>,
}

impl Test {
    /// A test that does nothing yet.
    pub fn new() -> Test {
        Test::default()
    }

    /// Reads AmberScript that names no file. More commands and expectations can follow its own.
    ///
    /// # Errors
    /// The line and cause of the first mistake.
    pub fn from_amber(text: &str) -> Result<Test, Error> {
        let script = ScriptFormat::Amber.parse(text, Surroundings::default());
        Ok(Test { inner: script.map_err(|error| Error::fail(error.to_string()))?.test, mistake: None })
    }

    /// The first buffer or image with this name.
    pub fn resource(&self, name: &str) -> Option<Resource> {
        self.inner.resources.iter().position(|resource| resource.name == name).map(|index| Resource(ResourceId(index)))
    }

    /// Adds a buffer that holds `numbers`. Messages call it `name`.
    pub fn buffer<T: Number>(&mut self, name: &str, numbers: &[T]) -> Resource {
        Resource(self.inner.add_resource(inner::Resource::buffer(name, &T::bytes(numbers))))
    }

    /// Adds a 2D image in one of Vulkan's formats, such as `R8G8B8A8_UNORM`. `numbers` are its bytes, row by row
    /// from the top, or none for an image of zeros.
    pub fn image<T: Number>(&mut self, name: &str, format: &str, [width, height]: [u32; 2], numbers: &[T]) -> Resource {
        let (known, image) = (Format::parse(format), Some(Image::flat(width, height)));
        let mut resource = inner::Resource { name: name.to_owned(), data: Vec::new(), format: known, image };
        let (size, given) = (resource.size(), size_of_val(numbers));
        if known.is_none() {
            self.note(format!("'{name}' has the unknown format '{format}'"));
        } else if given != 0 && given != size {
            self.note(format!("'{name}' has {size} bytes, but is given {given}"));
        }
        resource.data = T::bytes(numbers);
        Resource(self.inner.add_resource(resource))
    }

    /// Enables a Vulkan feature that no module shows the need for, such as `robustBufferAccess`. A device that lacks it
    /// skips the test.
    pub fn require_feature(&mut self, name: &str) {
        self.inner.requirements.features.push(name.to_owned());
    }

    /// Runs a compute shader in this many workgroups.
    pub fn dispatch(&mut self, pipeline: &Pipeline, groups: [u32; 3]) {
        match pipeline.add_to(&mut self.inner, PipelineKind::Compute) {
            Ok(pipeline) => self.inner.dispatch(pipeline, groups),
            Err(mistake) => self.note(mistake),
        }
    }

    /// Runs a fragment shader, which has no inputs but built-in ones, for each pixel of `targets`. They are images of
    /// one size, and take the output locations from 0 up.
    pub fn draw_full_screen(&mut self, pipeline: &Pipeline, targets: &[Resource]) {
        let Some(Image { size: [width, height, _], .. }) = targets.first().and_then(|first| self.inner[first.0].image)
        else {
            return self.note("a draw needs an image to draw to".to_owned());
        };
        let colors = targets.iter().map(|target| Some(Attachment::new(target.0))).collect();
        let graphics = Graphics { colors, ..Graphics::new([width, height]) };
        let vertex = PipelineStage::new(intern(&mut self.inner, inner::Shader::passthrough()), Stage::Vertex);
        match pipeline.add_to(&mut self.inner, PipelineKind::Graphics(Box::new(graphics))) {
            Ok(pipeline) => self.inner.draw_full_screen(pipeline.with_stage(vertex)),
            Err(mistake) => self.note(mistake),
        }
    }

    /// Expects a resource, as the commands so far have left it, to begin with `numbers`. A NaN stands for every NaN.
    pub fn expect<T: Number>(&mut self, resource: Resource, numbers: &[T]) {
        self.expect_each(resource, numbers, |number| Rule::equal(number.value()));
    }

    /// As [`Test::expect`], within a tolerance.
    pub fn expect_near<T: Number>(&mut self, resource: Resource, numbers: &[T], tolerance: Tolerance) {
        self.expect_each(resource, numbers, |number| tolerance.around(number.value().to_f64()));
    }

    fn expect_each<T: Number>(&mut self, resource: Resource, numbers: &[T], rule: impl Fn(T) -> Rule) {
        let probe = |(index, &number)| {
            Probe::new(index * size_of::<T>(), T::SCALAR, rule(number)).with_label(format!("number {index}"))
        };
        self.inner.expect(resource.0, Check::Values(numbers.iter().enumerate().map(probe).collect()));
    }

    fn note(&mut self, mistake: String) {
        self.mistake.get_or_insert(mistake);
    }

    pub(super) fn description(&self) -> Result<&inner::Test, Error> {
        self.mistake.as_ref().map_or(Ok(&self.inner), |mistake| Err(Error::fail(mistake)))
    }
}
