//! The commands that change resources.

use ash::vk;

use super::pipelines::Draft;
use super::{Action, Reader};
use crate::formats::element::checked_size;
use crate::formats::state::Setting;
use crate::formats::tokens::Tokens;
use crate::formats::{Result, pixels};
use crate::test::{Attachment, ClearValue, Command, Draw, Graphics, Pipeline, PipelineKind, Scalar, Stage};

pub const COMMANDS: &[(&str, Action)] = &[
    ("CLEAR", |reader| reader.clear()),
    ("CLEAR_COLOR", |reader| {
        reader.set_clear(|draft, tokens| tokens.several(byte).map(|color| draft.clear_color = color))
    }),
    ("CLEAR_DEPTH", |reader| {
        reader.set_clear(|draft, tokens| f32::read(tokens).map(|depth| draft.clear_depth = depth))
    }),
    ("CLEAR_STENCIL", |reader| {
        reader.set_clear(|draft, tokens| tokens.count().map(|value| draft.clear_stencil = value))
    }),
    ("CLEAR_IMAGE", |reader| reader.clear_image()),
    ("COPY", |reader| reader.copy()),
    ("EXPECT", |reader| reader.expect()),
    ("EXPECT_PRINTED", |reader| reader.expect_printed()),
    ("EXPECT_TEXT", |reader| reader.expect_text()),
    ("RUN", |reader| reader.run()),
    ("WRITE", |reader| reader.write()),
    ("WRITE_ADDRESS", |reader| reader.write_address()),
];

/// A channel of a colour, from 0 to 255.
pub fn byte(tokens: &mut Tokens) -> Result<f64> {
    let value = tokens.float()?;
    if (0.0..=255.0).contains(&value) { Ok(value) } else { Err(tokens.error(format!("{value} is not from 0 to 255"))) }
}

impl<'a> Reader<'a> {
    fn graphics_of<'p>(&self, pipeline: &'p Pipeline) -> Result<&'p Graphics> {
        pipeline.as_graphics().ok_or_else(|| self.tokens.error("this needs a graphics pipeline"))
    }

    fn set_clear(&mut self, set: fn(&mut Draft, &mut Tokens) -> Result<()>) -> Result<()> {
        let name = self.pipelines.known(&mut self.tokens)?;
        self.graphics_of(&self.pipelines.items[name].pipeline)?;
        self.pipelines.items.get_mut(name).map_or(Ok(()), |draft| set(draft, &mut self.tokens))
    }

    fn clear(&mut self) -> Result<()> {
        let draft = self.pipelines.get(&mut self.tokens)?;
        let graphics = self.graphics_of(&draft.pipeline)?;
        for &target in graphics.colors.iter().flatten() {
            let value = ClearValue::Color(
                draft.clear_color.map(|channel| channel / pixels::color_unit(self.test[target.resource].format)),
            );
            self.test.commands.push(Command::Clear { target, value });
        }
        let value = ClearValue::DepthStencil(draft.clear_depth, draft.clear_stencil);
        let depth = graphics.depth_stencil.map(|resource| Command::Clear { target: Attachment::new(resource), value });
        self.test.commands.extend(depth);
        Ok(())
    }

    fn clear_image(&mut self) -> Result<()> {
        let (resource, tokens) = (*self.buffers.get(&mut self.tokens)?, &mut self.tokens);
        let target = Attachment { resource, mip_level: tokens.optional_count("BASE_MIP_LEVEL")?.unwrap_or(0) };
        let value = match tokens.choice("kind of value", &[("COLOR", true), ("DEPTH_STENCIL", false)])? {
            true => ClearValue::Color(tokens.several(Tokens::float)?),
            false => ClearValue::DepthStencil(Setting::read(tokens)?, tokens.count()?),
        };
        self.test.commands.push(Command::Clear { target, value });
        Ok(())
    }

    fn write(&mut self) -> Result<()> {
        let resource = *self.buffers.get(&mut self.tokens)?;
        let offset = self.tokens.count_after("IDX")? as usize;
        let bytes = self.element_of(resource)?.read(&mut self.tokens, |tokens| Ok(tokens.peek().is_some()))?;
        self.tokens.here(self.budget.items::<u8>(bytes.len()))?;
        self.test.commands.push(Command::Write { resource, offset, bytes });
        Ok(())
    }

    fn write_address(&mut self) -> Result<()> {
        let of = *self.buffers.get(&mut self.tokens)?;
        self.tokens.keyword("TO")?;
        let to = *self.buffers.get(&mut self.tokens)?;
        let offset = self.tokens.count_after("IDX")? as usize;
        self.test.commands.push(Command::WriteAddress { of, to, offset });
        Ok(())
    }

    fn copy(&mut self) -> Result<()> {
        let from = *self.buffers.get(&mut self.tokens)?;
        self.tokens.keyword("TO")?;
        let to = *self.buffers.get(&mut self.tokens)?;
        self.test.commands.push(Command::Copy { from, to });
        Ok(())
    }

    fn run(&mut self) -> Result<()> {
        // The time of each test is reported anyway.
        self.tokens.eat("TIMED_EXECUTION");
        let name = self.pipelines.known(&mut self.tokens)?;
        let pipeline = self.pipelines.items[name].pipeline.clone();
        match pipeline.kind {
            PipelineKind::RayTracing(_) => self.trace_rays(name),
            PipelineKind::Graphics(_) if !self.tokens.at_number() => {
                match self.tokens.choice(
                    "way to draw",
                    &[("DRAW_ARRAY", None), ("DRAW_RECT", Some(false)), ("DRAW_GRID", Some(true))],
                )? {
                    Some(grid) => self.draw_rect(pipeline, grid),
                    None => self.draw_array(pipeline),
                }
            }
            _ => self.tokens.several(Tokens::count).map(|groups| self.test.dispatch(pipeline, groups)),
        }
    }

    fn draw_rect(&mut self, pipeline: Pipeline, grid: bool) -> Result<()> {
        self.tokens.keyword("POS")?;
        let [x, y] = self.tokens.floats()?;
        self.tokens.keyword("SIZE")?;
        let [width, height] = self.tokens.floats()?;
        let rect = pixels::normalize([x, y, width, height], self.graphics_of(&pipeline)?.size);
        if !grid {
            let patch = pipeline.stages.iter().any(|stage| stage.stage == Stage::TessControl);
            pixels::draw_rect(&mut self.test, pipeline, rect, patch);
            return Ok(());
        }
        self.tokens.keyword("CELLS")?;
        let cells: [u32; 2] = self.tokens.several(Tokens::count)?;
        let count = (cells[0] as usize).saturating_mul(cells[1] as usize);
        self.tokens.here(checked_size(count, 12 * Scalar::F32.size()).and_then(|size| self.budget.data(size)))?;
        pixels::draw_grid(&mut self.test, pipeline, rect, cells);
        Ok(())
    }

    fn draw_array(&mut self, mut pipeline: Pipeline) -> Result<()> {
        let mut graphics = self.graphics_of(&pipeline)?.clone();
        let tokens = &mut self.tokens;
        let mut indexed = tokens.eat("INDEXED");
        tokens.keyword("AS")?;
        graphics.topology = Setting::read(tokens)?;
        indexed |= tokens.eat("INDEXED");
        if indexed && graphics.indices.is_none() {
            return Err(tokens.error("an indexed draw needs INDEX_DATA in the pipeline"));
        }
        graphics.indices = graphics.indices.filter(|_| indexed);

        let per_vertex = graphics.vertex_inputs.iter().find(|input| input.rate == vk::VertexInputRate::VERTEX);
        let available = match graphics.indices {
            Some((indices, scalar)) => Some(self.test[indices].size() / scalar.size()),
            None => per_vertex.map(|input| self.test[input.resource].size().div_ceil(input.stride.max(1) as usize)),
        };
        let first = tokens.optional_count("START_IDX")?.unwrap_or(0);
        let count = tokens.optional_count("COUNT")?.or(available.map(|all| (all as u32).saturating_sub(first)));
        let count = count.ok_or_else(|| tokens.error("a draw without VERTEX_DATA needs START_IDX and COUNT"))?;
        let end = count as usize + if indexed { 0 } else { first as usize };
        if let Some(all) = available.filter(|&all| end > all) {
            return Err(tokens.error(format!("the draw reaches past the {all} items that its buffer has")));
        }
        let first_instance = tokens.optional_count("START_INSTANCE")?.unwrap_or(0);
        let instances = tokens.optional_count("INSTANCE_COUNT")?.unwrap_or(1);
        pipeline.kind = PipelineKind::Graphics(Box::new(graphics));
        self.test.draw(pipeline, Draw { first, count, first_instance, instances });
        Ok(())
    }
}
