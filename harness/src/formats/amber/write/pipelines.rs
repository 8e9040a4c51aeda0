//! `PIPELINE`.

use std::fmt::Write;

use ash::vk;

use super::rays::Tables;
use super::{Writer, float, joined, name_in};
use crate::formats::amber::pipelines::{BLEND_KEYWORDS, DEPTH_KEYWORDS, ROLES, Role, STENCIL_KEYWORDS};
use crate::formats::state::{self, Setting};
use crate::test::{Binding, Graphics, PipelineId, PipelineKind, Rect};

/// The states that have a keyword of their own in a pipeline.
const ALONE: [(&str, &str); 2] = [("POLYGON_MODE", "polygonMode"), ("PATCH_CONTROL_POINTS", "patchControlPoints")];

/// The states of a pipeline that differ from AmberScript's defaults, and are not yet written.
struct Changes(Vec<(&'static str, String)>);

impl Changes {
    fn of(graphics: &Graphics) -> Changes {
        // A draw names its topology.
        let defaults = state::values(&Graphics { topology: graphics.topology, ..Graphics::new(graphics.size) });
        let all = state::NAMES.iter().copied().zip(state::values(graphics)).zip(defaults);
        Changes(all.filter(|((_, value), default)| value != default).map(|(state, _)| state).collect())
    }

    fn take(&mut self, name: &str) -> Option<String> {
        self.0.iter().position(|state| state.0 == name).map(|index| self.0.remove(index).1)
    }

    /// A line for each of `keywords` whose state has changed. A state that begins with a dot is one of `face`.
    fn lines(&mut self, keywords: &[(&str, &str)], face: &str) -> Vec<String> {
        let line = |&(keyword, state): &(&str, &str)| {
            let value = self.take(&format!("{}{state}", if state.starts_with('.') { face } else { "" }))?;
            Some(format!("{keyword} {}", if value == "true" { "on" } else { &value }))
        };
        keywords.iter().filter_map(line).collect()
    }
}

impl Writer<'_> {
    /// Nothing is written for a block without lines.
    pub(super) fn block(&mut self, head: &str, lines: Vec<String>) {
        if !lines.is_empty() {
            line!(self, "  {head}\n    {}\n  END", lines.join("\n    "));
        }
    }

    pub(super) fn pipeline(&mut self, id: PipelineId, tables: &Tables) {
        let pipeline = &self.test[id];
        let kind = match pipeline.kind {
            PipelineKind::Compute => "compute",
            PipelineKind::Graphics(_) => "graphics",
            PipelineKind::RayTracing(_) => "raytracing",
        };
        line!(self, "\nPIPELINE {kind} pipeline{}", id.0);
        pipeline.stages.iter().for_each(|stage| self.stage(stage, kind == "raytracing"));
        for one @ Binding { set, binding, .. } in &pipeline.bindings {
            let place = format!("DESCRIPTOR_SET {set} BINDING {binding}");
            if !one.is_sparse() {
                self.binding(one, &place);
                continue;
            }
            for (index, &descriptor) in one.elements() {
                self.binding(
                    &Binding { descriptors: vec![descriptor], ..*one },
                    &format!("{place} ARRAY_INDEX {index}"),
                );
            }
        }
        pipeline.heap.iter().for_each(|one| self.binding(one, &format!("HEAP_INDEX {}", one.binding)));
        if let Some(constants) = pipeline.push_constants {
            line!(self, "  BIND BUFFER {} AS push_constant", self.name(constants));
        }
        match &pipeline.kind {
            PipelineKind::Compute => {}
            PipelineKind::Graphics(graphics) => self.graphics(graphics),
            PipelineKind::RayTracing(_) => self.rays(id, tables),
        }
        line!(self, "END");
    }

    fn binding(&mut self, Binding { kind, descriptors, .. }: &Binding, place: &str) {
        let array = if descriptors.len() > 1 { "_ARRAY" } else { "" };
        let samplers = || descriptors.iter().filter_map(|one| Some(format!("sampler{}", one.sampler?.0)));
        let mut text = match *kind {
            vk::DescriptorType::SAMPLER => format!("SAMPLER{array} {}", joined(samplers())),
            vk::DescriptorType::ACCELERATION_STRUCTURE_KHR => {
                let names = descriptors.iter().filter_map(|one| Some(format!("structure{}", one.structure?.0)));
                format!("ACCELERATION_STRUCTURE{array} {}", joined(names))
            }
            _ => {
                let names = joined(descriptors.iter().filter_map(|one| Some(self.name(one.resource?))));
                let sampler = samplers().next().map(|name| format!(" SAMPLER {name}")).unwrap_or_default();
                format!("BUFFER{array} {names} AS {}{sampler}", name_in(&ROLES, Role::Descriptor(*kind)))
            }
        };
        if *kind == vk::DescriptorType::INPUT_ATTACHMENT {
            let _ = write!(text, " INDEX {}", descriptors[0].input_index);
        }
        let _ = write!(text, " {place}");
        let options: [(&str, i64, Vec<i64>); 4] = [
            ("OFFSET", 0, descriptors.iter().map(|one| one.dynamic_offset.into()).collect()),
            ("DESCRIPTOR_OFFSET", 0, descriptors.iter().map(|one| one.offset as i64).collect()),
            (
                "DESCRIPTOR_RANGE",
                -1,
                descriptors.iter().map(|one| one.range.map_or(-1, |range| range as i64)).collect(),
            ),
            ("BASE_MIP_LEVEL", 0, descriptors.iter().map(|one| one.base_mip_level.into()).collect()),
        ];
        let dynamic = [vk::DescriptorType::UNIFORM_BUFFER_DYNAMIC, vk::DescriptorType::STORAGE_BUFFER_DYNAMIC];
        for (keyword, default, values) in options {
            if values.iter().any(|&value| value != default) || (keyword == "OFFSET" && dynamic.contains(kind)) {
                let _ = write!(text, " {keyword} {}", joined(values));
            }
        }
        line!(self, "  BIND {text}");
    }

    fn graphics(&mut self, graphics: &Graphics) {
        line!(self, "  FRAMEBUFFER_SIZE {}", joined(graphics.size));
        for (location, color) in graphics.colors.iter().enumerate().filter_map(|(at, color)| Some((at, (*color)?))) {
            let level =
                if color.mip_level > 0 { format!(" BASE_MIP_LEVEL {}", color.mip_level) } else { String::new() };
            line!(self, "  BIND BUFFER {} AS color LOCATION {location}{level}", self.name(color.resource));
        }
        let others = graphics
            .resolves
            .iter()
            .map(|id| (id, "resolve"))
            .chain(graphics.depth_stencil.iter().map(|id| (id, "depth_stencil")));
        others.for_each(|(&id, role)| line!(self, "  BIND BUFFER {} AS {role}", self.name(id)));
        for input in &graphics.vertex_inputs {
            let (name, location, format, rate) =
                (self.name(input.resource), input.location, input.format, input.rate.show());
            line!(
                self,
                "  VERTEX_DATA {name} LOCATION {location} FORMAT {format} OFFSET {} STRIDE {} RATE {rate}",
                input.offset,
                input.stride
            );
        }
        graphics.indices.iter().for_each(|&(id, _)| line!(self, "  INDEX_DATA {}", self.name(id)));
        for (index, &id) in &graphics.feedback {
            line!(self, "  BIND BUFFER {} AS transform_feedback INDEX {index}", self.name(id));
        }
        for (index, viewport) in graphics.viewports.iter().enumerate() {
            let [x, y, width, height, least, greatest] = viewport.map(float);
            let index = if index > 0 { format!(" INDEX {index}") } else { String::new() };
            line!(self, "  VIEWPORT{index} {x} {y} SIZE {width} {height} MIN_DEPTH {least} MAX_DEPTH {greatest}");
        }
        for Rect { x, y, width, height } in &graphics.scissors {
            line!(self, "  SCISSOR {x} {y} SIZE {width} {height}");
        }
        self.state(graphics);
    }

    fn state(&mut self, graphics: &Graphics) {
        let mut changes = Changes::of(graphics);
        changes.lines(&ALONE, "").iter().for_each(|line| line!(self, "  {line}"));
        let mut depth = changes.lines(&DEPTH_KEYWORDS, "");
        if graphics.depth_bias && graphics.depth_bias_factors != [0.0; 3] {
            let [constant, clamp, slope] = graphics.depth_bias_factors.map(float);
            depth.push(format!("BIAS constant {constant} clamp {clamp} slope {slope}"));
            changes.0.retain(|state| !state.0.starts_with("depthBias"));
        }
        // Without their test, the bounds do nothing.
        changes.0.retain(|state| graphics.depth_bounds_test || !state.0.ends_with("DepthBounds"));
        self.block("DEPTH", depth);
        for face in ["front", "back"] {
            self.block(&format!("STENCIL {face}"), changes.lines(&STENCIL_KEYWORDS, face));
        }
        // The block turns blending on, and without blending its equations do nothing.
        let equations = changes.lines(&BLEND_KEYWORDS, "");
        if changes.take("blendEnable").is_some() {
            self.block("BLEND", if equations.is_empty() { vec!["COLOR_OP add".to_owned()] } else { equations });
        }
        changes.0.iter().for_each(|(name, value)| line!(self, "  STATE {name} {value}"));
    }
}
