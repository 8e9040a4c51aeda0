//! The commands of a test.

use std::collections::HashMap;

use super::rays::table_name;
use super::{Verdict, Writer, float, joined};
use crate::formats::pixels::color_unit;
use crate::test::{Attachment, ClearValue, Command, PipelineId, ResourceId, Test};

/// For each image, a pipeline that has it as its first colour attachment. AmberScript clears through a pipeline.
pub type Clearing = HashMap<ResourceId, PipelineId>;

pub fn clearing_pipelines(test: &Test) -> Clearing {
    let first_color = |index: usize| test.pipelines[index].as_graphics()?.colors.iter().flatten().next();
    (0..test.pipelines.len()).filter_map(|index| Some((first_color(index)?.resource, PipelineId(index)))).collect()
}

impl Writer<'_> {
    pub(super) fn commands(&mut self, mut commands: &[Command], clearing: &Clearing) -> Verdict {
        while let Some(command) = commands.first() {
            let count = self
                .clear_pipeline(commands, clearing)
                .map_or_else(|| self.command(command, clearing).map(|()| 1), Ok)?;
            commands = &commands[count..];
        }
        Ok(())
    }

    /// Writes a `CLEAR` if that does just what the first commands do. Returns how many those are.
    fn clear_pipeline(&mut self, commands: &[Command], clearing: &Clearing) -> Option<usize> {
        let Command::Clear { target: first, value: ClearValue::Color(color) } = commands[0] else { return None };
        let id = *clearing.get(&first.resource)?;
        let (graphics, pipeline) = (self.test[id].as_graphics()?, format!("pipeline{}", id.0));
        let unit = |target: Attachment| color_unit(self.test[target.resource].format);
        let bytes = color.map(|channel| (channel * unit(first)).round().clamp(0.0, 255.0));
        let mut rest = commands.iter();
        for &wanted in graphics.colors.iter().flatten() {
            let color = ClearValue::Color(bytes.map(|byte| byte / unit(wanted)));
            rest.next().filter(
                |next| matches!(next, &&Command::Clear { target, value } if (target, value) == (wanted, color)),
            )?;
        }
        if let Some(wanted) = graphics.depth_stencil.map(Attachment::new) {
            let &Command::Clear { target, value: ClearValue::DepthStencil(depth, stencil) } = rest.next()? else {
                return None;
            };
            (target == wanted)
                .then(|| line!(self, "CLEAR_DEPTH {pipeline} {}\nCLEAR_STENCIL {pipeline} {stencil}", float(depth)))?;
        }
        line!(self, "CLEAR_COLOR {pipeline} {}\nCLEAR {pipeline}", joined(bytes));
        Some(commands.len() - rest.len())
    }

    fn command(&mut self, command: &Command, clearing: &Clearing) -> Verdict {
        match command {
            Command::Dispatch { pipeline, groups } => line!(self, "RUN pipeline{} {}", pipeline.0, joined(groups)),
            &Command::Draw { pipeline, draw } => {
                let graphics = self.test[pipeline].as_graphics().ok_or("a draw has no graphics pipeline")?;
                let indexed = if graphics.indices.is_some() { " INDEXED" } else { "" };
                line!(self, "RUN pipeline{} DRAW_ARRAY AS {:?}{indexed} \\", pipeline.0, graphics.topology);
                line!(
                    self,
                    "  START_IDX {} COUNT {} START_INSTANCE {} INSTANCE_COUNT {}",
                    draw.first,
                    draw.count,
                    draw.first_instance,
                    draw.instances
                );
            }
            Command::TraceRays { pipeline, tables, size } => {
                let used = ["RAYGEN", "MISS", "HIT", "CALL"].iter().zip(tables).filter(|row| !row.1.is_empty());
                let named = joined(used.map(|(kind, table)| format!("{kind} {}", table_name(table))));
                line!(self, "RUN pipeline{} {named} {}", pipeline.0, joined(size));
            }
            &Command::Clear { target, value } => self.clear_image(target, value),
            Command::Write { resource, offset, bytes } => {
                line!(self, "WRITE {} IDX {offset} AS uint8 {}", self.name(*resource), joined(bytes));
            }
            &Command::WriteAddress { of, to, offset } => {
                line!(self, "WRITE_ADDRESS {} TO {} IDX {offset}", self.name(of), self.name(to));
            }
            &Command::Copy { from, to } => line!(self, "COPY {} TO {}", self.name(from), self.name(to)),
            Command::Expect(expectation) => self.expectation(expectation),
            Command::ExpectText(expectation) => self.text_expectation(expectation),
            Command::ExpectPrinted { messages, .. } => {
                line!(self, "EXPECT_PRINTED {}", joined(messages.iter().map(|message| format!("\"{message}\""))));
            }
            Command::Repeat { count, commands } => {
                line!(self, "REPEAT {count}");
                self.commands(commands, clearing)?;
                line!(self, "END");
            }
        }
        Ok(())
    }

    fn clear_image(&mut self, Attachment { resource, mip_level }: Attachment, value: ClearValue) {
        let value = match value {
            ClearValue::Color(color) => format!("COLOR {}", joined(color)),
            ClearValue::DepthStencil(depth, stencil) => format!("DEPTH_STENCIL {depth} {stencil}"),
        };
        line!(self, "CLEAR_IMAGE {} BASE_MIP_LEVEL {mip_level} {value}", self.name(resource));
    }
}
