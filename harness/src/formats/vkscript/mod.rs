//! VkScript: the format of VkRunner, as it reads it and as Amber does.

mod buffers;
mod require;
mod types;

use std::collections::HashMap;

use ash::vk;

use super::budget::Budget;
use super::element::Element;
use super::numbers::Tolerance;
use super::state::{self, Setting};
use super::tokens::Tokens;
use super::{Result, Script, ScriptError, Surroundings, hex_words, pixels};
use crate::test::{
    Attachment, Check, ClearValue, Code, Command, Draw, Expectation, Format, Graphics, Image, Pipeline, PipelineKind,
    PipelineStage, Rect, Resource, ResourceId, Scalar, Shader, Stage, TargetEnv, Test, VertexInput,
};
use buffers::Block;
use types::{Layout, attribute};

/// What VkRunner allows for colours and for `~=`, until a script says otherwise.
const VKRUNNER_TOLERANCE: Tolerance = Tolerance::Absolute(0.01);

const STAGES: [(&str, Stage); 6] = [
    ("vertex", Stage::Vertex),
    ("tessellation control", Stage::TessControl),
    ("tessellation evaluation", Stage::TessEvaluation),
    ("geometry", Stage::Geometry),
    ("fragment", Stage::Fragment),
    ("compute", Stage::Compute),
];

const COMMANDS: &str = "clear compute draw patch probe push relative ssbo tolerance ubo uniform";

const GL_TOPOLOGIES: [(&str, vk::PrimitiveTopology); 11] = [
    ("GL_POINTS", vk::PrimitiveTopology::POINT_LIST),
    ("GL_LINES", vk::PrimitiveTopology::LINE_LIST),
    ("GL_LINE_STRIP", vk::PrimitiveTopology::LINE_STRIP),
    ("GL_TRIANGLES", vk::PrimitiveTopology::TRIANGLE_LIST),
    ("GL_TRIANGLE_STRIP", vk::PrimitiveTopology::TRIANGLE_STRIP),
    ("GL_TRIANGLE_FAN", vk::PrimitiveTopology::TRIANGLE_FAN),
    ("GL_LINES_ADJACENCY", vk::PrimitiveTopology::LINE_LIST_WITH_ADJACENCY),
    ("GL_LINE_STRIP_ADJACENCY", vk::PrimitiveTopology::LINE_STRIP_WITH_ADJACENCY),
    ("GL_TRIANGLES_ADJACENCY", vk::PrimitiveTopology::TRIANGLE_LIST_WITH_ADJACENCY),
    ("GL_TRIANGLE_STRIP_ADJACENCY", vk::PrimitiveTopology::TRIANGLE_STRIP_WITH_ADJACENCY),
    ("GL_PATCHES", vk::PrimitiveTopology::PATCH_LIST),
];

/// Whose reading of the format applies, where the two differ.
#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    Amber,
    VkRunner,
}

struct Section<'a> {
    name: String,
    line: usize,
    text: &'a str,
}

struct Reader<'a> {
    surroundings: Surroundings<'a>,
    dialect: Dialect,
    test: Test,
    unsupported: Option<String>,
    stages: Vec<PipelineStage>,
    graphics: Graphics,
    formats: (Format, Option<Format>),
    target: Option<TargetEnv>,
    /// Of the compute shader.
    subgroup_size: Option<u32>,
    /// The current one of each kind of [`Block`].
    layouts: [Layout; 3],
    /// Every buffer is bound to every pipeline, at the end, when all are known.
    bindings: Pipeline,
    /// The size of an element of each buffer, once it has been given a type.
    strides: HashMap<ResourceId, usize>,
    budget: Budget,
    tolerances: Vec<Tolerance>,
    clear: ([f64; 4], f32, u32),
    lines: Vec<usize>,
}

pub fn read(text: &str, surroundings: Surroundings, dialect: Dialect) -> Result<Script> {
    let mut reader = Reader {
        surroundings,
        dialect,
        test: Test::default(),
        unsupported: None,
        stages: Vec::new(),
        graphics: Graphics::new([250, 250]),
        formats: (Format::named("B8G8R8A8_UNORM"), None),
        target: None,
        subgroup_size: None,
        layouts: Block::default_layouts(dialect),
        bindings: Pipeline::new(PipelineKind::Compute),
        strides: HashMap::new(),
        budget: Budget::default(),
        tolerances: Vec::new(),
        clear: ([0.0; 4], 1.0, 0),
        lines: Vec::new(),
    };
    if dialect == Dialect::VkRunner {
        reader.tolerances.push(VKRUNNER_TOLERANCE);
        reader.graphics.depth_compare = vk::CompareOp::LESS;
        for equation in &mut reader.graphics.blend_equations {
            (equation.source, equation.destination) =
                (vk::BlendFactor::SRC_ALPHA, vk::BlendFactor::ONE_MINUS_SRC_ALPHA);
        }
    }
    let mut sections = sections(text)?;
    sections.sort_by_key(|section| (section.name != "require", section.name == "test"));
    sections.iter().try_for_each(|section| reader.section(section))?;
    reader.finish()
}

fn sections(text: &str) -> Result<Vec<Section<'_>>> {
    let (mut sections, mut offset, mut start) = (Vec::<Section>::new(), 0, 0);
    for (line, whole) in (1..).zip(text.split_inclusive('\n')) {
        offset += whole.len();
        let code = whole.split('#').next().unwrap_or(whole).trim();
        let header = code.strip_prefix('[').and_then(|open| open.strip_suffix(']'));
        let is_name = |name: &&str| name.chars().all(|letter| letter.is_ascii_lowercase() || letter == ' ');
        match (header.filter(is_name).filter(|name| !sections.is_empty() || !name.is_empty()), sections.last_mut()) {
            (Some(name), _) if whole.starts_with('[') || name.len() > 3 => {
                sections.push(Section { name: name.split_whitespace().collect::<Vec<_>>().join(" "), line, text: "" });
                start = offset;
            }
            (_, Some(section)) => section.text = &text[start..offset],
            (_, None) if code.is_empty() => {}
            (_, None) => return Err(ScriptError { line, message: "expected a section, such as [test]".to_owned() }),
        }
    }
    if sections.is_empty() {
        return Err(ScriptError { line: 1, message: "the script is empty".to_owned() });
    }
    Ok(sections)
}

impl Reader<'_> {
    fn section(&mut self, section: &Section) -> Result<()> {
        let tokens = &mut Tokens::new(section.text, section.line + 1);
        tokens.vkrunner_floats = self.dialect == Dialect::VkRunner;
        let statement = match &*section.name {
            "comment" => return Ok(()),
            "indices" => return self.indices(tokens),
            "vertex data" => return self.vertex_data(tokens),
            "require" => Self::requirement,
            "test" => Self::command,
            _ => return self.shader(section),
        };
        while tokens.skip_lines() {
            let (line, pipelines) = (tokens.line, self.test.pipelines.len());
            statement(self, tokens)?;
            tokens.here(self.test.pipelines[pipelines..].iter().try_for_each(|new| self.budget.pipeline(new)))?;
            tokens.end_line()?;
            self.lines.resize(self.test.commands.len(), line);
        }
        Ok(())
    }

    fn shader(&mut self, Section { name, line, text }: &Section) -> Result<()> {
        let header = Tokens::new("", *line);
        let (stage, form) = name.split_once(" shader").unwrap_or_default();
        let stage = STAGES.iter().find(|row| row.0 == stage).map(|row| row.1);
        let mut shader = match (stage, form) {
            (Some(stage), "") => Shader::glsl(stage, *text),
            (Some(Stage::Vertex), " passthrough") => Shader::passthrough(),
            (Some(_), " spirv") => Shader::new(name, Code::Assembly((*text).to_owned())),
            (Some(_), " spirv hex" | " binary") => Shader::new(name, Code::Words(header.here(hex_words(text))?)),
            _ => {
                let known =
                    ["require", "test", "indices", "vertex data", "vertex shader", "fragment shader", "compute shader"];
                return Err(header.unknown("section", name, known));
            }
        };
        (shader.first_line, shader.target) = (Some(line + 1), self.target);
        if let Code::Source(source) = &mut shader.code {
            source.folder = self.surroundings.folder.map(Into::into);
        }
        if self.stages.iter().any(|known| Some(known.stage) == stage) {
            return Err(header.error("there is already a shader for this stage"));
        }
        let shader = self.test.add_shader(shader);
        let subgroup_size = self.subgroup_size.filter(|_| stage == Some(Stage::Compute));
        self.stages.extend(stage.map(|stage| PipelineStage { subgroup_size, ..PipelineStage::new(shader, stage) }));
        Ok(())
    }

    fn indices(&mut self, tokens: &mut Tokens) -> Result<()> {
        // The width decides which index restarts a primitive.
        let scalar = if self.dialect == Dialect::VkRunner { Scalar::U16 } else { Scalar::U32 };
        let data = Element::vector(scalar, 1).read(tokens, |tokens| Ok(tokens.skip_lines()))?;
        self.graphics.indices = Some((self.test.add_resource(Resource::buffer("indices", &data)), scalar));
        Ok(())
    }

    fn vertex_data(&mut self, tokens: &mut Tokens) -> Result<()> {
        tokens.skip_lines();
        let mut columns = Vec::new();
        while let Some(header) = tokens.next() {
            let wrong =
                || tokens.error(format!("'{header}' is neither location/FORMAT nor location/GL type/GLSL type"));
            let (location, format) = attribute(header).ok_or_else(wrong)?;
            columns.push((location, format, Element::texel(format), Vec::new()));
        }
        while tokens.skip_lines() {
            for (_, _, element, values) in &mut columns {
                element.fields.iter().try_for_each(|field| tokens.value(field.1).map(|value| values.push(value)))?;
            }
            tokens.end_line()?;
        }
        for (location, format, element, values) in columns {
            let data = tokens.here(element.generate(values.len() / element.fields.len(), |index| values[index]))?;
            let resource = self.test.add_resource(Resource::buffer(format!("attribute {location}"), &data));
            let input = VertexInput { stride: element.stride() as u32, ..VertexInput::new(location, resource, format) };
            self.graphics.vertex_inputs.push(input);
        }
        Ok(())
    }

    fn command(&mut self, tokens: &mut Tokens) -> Result<()> {
        let mut name = tokens.word("a command")?.to_owned();
        if name == "tessellation" {
            name = format!("{name} {}", tokens.word("'control' or 'evaluation'")?);
        }
        if let Some(&(_, stage)) = STAGES.iter().find(|row| row.0 == name).filter(|_| tokens.eat("entrypoint")) {
            let entry = tokens.word("the name of an entry point")?;
            self.stages
                .iter_mut()
                .filter(|known| known.stage == stage)
                .for_each(|known| known.entry = entry.to_owned());
            return Ok(());
        }
        match &*name {
            "clear" => self.clear(tokens)?,
            "compute" => {
                let stages = self.stages.iter().filter(|known| known.stage == Stage::Compute).cloned().collect();
                self.test.dispatch(
                    Pipeline { stages, ..Pipeline::new(PipelineKind::Compute) },
                    tokens.several(Tokens::count)?,
                );
            }
            "draw" if tokens.eat("rect") => self.draw_rect(tokens)?,
            "draw" => self.draw_arrays(tokens)?,
            "patch" => {
                tokens.keyword("parameter")?;
                self.graphics.patch_control_points = tokens.count_after("vertices")?;
            }
            "probe" if tokens.eat("ssbo") => self.probe_buffer(tokens)?,
            "probe" => self.probe_pixels(tokens, false)?,
            "relative" => tokens.keyword("probe").and_then(|()| self.probe_pixels(tokens, true))?,
            "ssbo" => self.buffer(tokens, Block::Storage)?,
            "ubo" => self.buffer(tokens, Block::Uniform)?,
            "uniform" if tokens.eat("ubo") => self.buffer(tokens, Block::Uniform)?,
            "uniform" | "push" => self.buffer(tokens, Block::Push)?,
            "tolerance" => self.tolerances = tokens.tolerances()?,
            _ if state::set(&mut self.graphics, &name, tokens)? => {}
            _ => return Err(tokens.unknown("command", &name, COMMANDS.split(' ').chain(state::NAMES.iter().copied()))),
        }
        Ok(())
    }

    /// The colour attachment. Both attachments are made on first use.
    fn framebuffer(&mut self, tokens: &Tokens) -> Result<ResourceId> {
        if let Some(Some(color)) = self.graphics.colors.first() {
            return Ok(color.resource);
        }
        let image = Image::flat(self.graphics.size[0], self.graphics.size[1]);
        let mut attachment = |name, format| {
            let resource = Resource::image(name, format, image, Vec::new());
            tokens.here(resource.check()).map(|()| self.test.add_resource(resource))
        };
        let color = attachment("framebuffer", self.formats.0)?;
        self.graphics.depth_stencil =
            self.formats.1.map(|format| attachment("depth and stencil", format)).transpose()?;
        self.graphics.colors = vec![Some(Attachment::new(color))];
        Ok(color)
    }

    fn clear(&mut self, tokens: &mut Tokens) -> Result<()> {
        match tokens.next() {
            Some("color") => self.clear.0 = tokens.several(Tokens::float)?,
            Some("depth") => self.clear.1 = Setting::read(tokens)?,
            Some("stencil") => self.clear.2 = tokens.count()?,
            Some(other) => return Err(tokens.unknown("clear value", other, ["color", "depth", "stencil"])),
            None => {
                let color = (self.framebuffer(tokens)?, ClearValue::Color(self.clear.0));
                let depth =
                    self.graphics.depth_stencil.map(|id| (id, ClearValue::DepthStencil(self.clear.1, self.clear.2)));
                let clear = |(resource, value)| Command::Clear { target: Attachment::new(resource), value };
                self.test.commands.extend([color].into_iter().chain(depth).map(clear));
            }
        }
        Ok(())
    }

    fn graphics_pipeline(&self, graphics: Graphics) -> Pipeline {
        let stages = self.stages.iter().filter(|known| known.stage != Stage::Compute).cloned().collect();
        Pipeline { stages, ..Pipeline::new(PipelineKind::Graphics(Box::new(graphics))) }
    }

    fn draw_rect(&mut self, tokens: &mut Tokens) -> Result<()> {
        self.framebuffer(tokens)?;
        let (mut ortho, patch) = (tokens.eat("ortho"), tokens.eat("patch"));
        ortho |= tokens.eat("ortho");
        let rect = tokens.floats()?;
        let rect = if ortho { pixels::normalize(rect, self.graphics.size) } else { rect };
        let pipeline = self.graphics_pipeline(self.graphics.clone());
        pixels::draw_rect(&mut self.test, pipeline, rect, patch);
        Ok(())
    }

    fn draw_arrays(&mut self, tokens: &mut Tokens) -> Result<()> {
        tokens.keyword("arrays")?;
        self.framebuffer(tokens)?;
        let (mut indexed, instanced) = (tokens.eat("indexed"), tokens.eat("instanced"));
        indexed |= tokens.eat("indexed");
        if indexed && self.graphics.indices.is_none() {
            return Err(tokens.error("an indexed draw needs an [indices] section"));
        }
        let topology = match GL_TOPOLOGIES.iter().find(|row| tokens.eat(row.0)) {
            Some(row) => row.1,
            None => Setting::read(tokens)?,
        };
        let [first, count] = tokens.several(Tokens::count)?;
        let instances = if instanced && tokens.at_number() { tokens.count()? } else { 1 };
        let indices = self.graphics.indices.filter(|_| indexed);
        let pipeline = self.graphics_pipeline(Graphics { topology, indices, ..self.graphics.clone() });
        self.test.draw(pipeline, Draw { first, count, first_instance: 0, instances });
        Ok(())
    }

    fn expect(&mut self, line: usize, resource: ResourceId, check: Check) {
        self.test.commands.push(Command::Expect(Expectation { resource, check, origin: format!("line {line}") }));
    }

    fn probe_pixels(&mut self, tokens: &mut Tokens, relative: bool) -> Result<()> {
        let (line, resource, size) = (tokens.line, self.framebuffer(tokens)?, self.graphics.size);
        let (all, area) = (tokens.eat("all"), tokens.eat("rect"));
        let channels = tokens.choice("colour format", &[("rgb", 3), ("rgba", 4)])?;
        let pair = |tokens: &mut Tokens| {
            let numbers: [f32; 2] = tokens.floats()?;
            Ok([0, 1].map(|axis| (numbers[axis] * if relative { size[axis] as f32 } else { 1.0 }) as u32))
        };
        let [x, y] = if all { [0, 0] } else { pair(tokens)? };
        let [width, height] = match (all, area) {
            (true, _) => size,
            (_, true) => pair(tokens)?,
            _ => [1, 1],
        };
        let mut color = [None; 4];
        color[..channels].iter_mut().try_for_each(|channel| tokens.float().map(|value| *channel = Some(value)))?;
        let check = pixels::expect_color(self.formats.0, Rect { x, y, width, height }, color, &self.tolerances);
        self.expect(line, resource, check);
        Ok(())
    }

    fn finish(mut self) -> Result<Script> {
        let line = self.lines.last().copied().unwrap_or(1);
        for pipeline in &mut self.test.pipelines {
            self.budget.pipeline(&self.bindings).map_err(|message| ScriptError { line, message })?;
            pipeline.bindings.clone_from(&self.bindings.bindings);
            pipeline.push_constants = self.bindings.push_constants;
        }
        for (command, &line) in self.test.commands.iter().zip(&self.lines) {
            self.test.check_step(command).map_err(|message| ScriptError { line, message })?;
        }
        self.test.check().map_err(|message| ScriptError { line, message })?;
        let test = if self.unsupported.is_some() { Test::default() } else { self.test };
        Ok(Script { test, unsupported: self.unsupported, expected_failure: None })
    }
}
