//! Saves a test as a folder that runs alone: an AmberScript, its modules and its data, with the sources beside them.

use std::fmt::Write;
use std::path::Path;

use ash::vk;

use super::buffers::SCALARS;
use super::expect::COMPARISONS;
use super::pipelines::{ROLES, Role};
use super::shaders::STAGES;
use crate::device::needs::Enabled;
use crate::formats::state::{self, Setting};
use crate::test::{
    AccelerationStructure, Attachment, Binding, Check, ClearValue, Code, Command, Comparison, Dialect, Expectation,
    Graphics, PipelineId, PipelineKind, PipelineStage, Probe, Rect, Resource, ResourceId, Rule, Sampler, Scalar,
    ShaderId, Stage, TargetEnv, Test,
};

/// Adds a line to the script.
macro_rules! line {
    ($writer:expr, $($text:tt)*) => {{
        let text = format!($($text)*);
        $writer.script += &(text + "\n");
    }};
}

type Verdict = Result<(), String>;

struct Writer<'a> {
    test: &'a Test,
    folder: &'a Path,
    script: String,
}

/// Writes `test.amber` and its files into `folder`. `modules` are the words of the test's shaders, as far as they
/// compiled, and `enabled` is what they needed of the device.
pub fn save(test: &Test, modules: &[Vec<u32>], enabled: &Enabled, target: TargetEnv, folder: &Path) -> Verdict {
    std::fs::create_dir_all(folder).map_err(|error| format!("cannot make {}: {error}", folder.display()))?;
    let mut writer = Writer { test, folder, script: "#!amber\n".to_owned() };
    for name in enabled {
        line!(writer, "DEVICE_{} {name}", if name.starts_with("VK_") { "EXTENSION" } else { "FEATURE" });
    }
    for (name, value) in &test.requirements.limits {
        line!(writer, "DEVICE_LIMIT {name} {value}");
    }
    (0..test.shaders.len()).try_for_each(|index| writer.shader(ShaderId(index), modules.get(index), target))?;
    (0..test.resources.len()).try_for_each(|index| writer.resource(ResourceId(index)))?;
    test.samplers.iter().enumerate().for_each(|(index, sampler)| writer.sampler(index, sampler));
    test.structures.iter().enumerate().for_each(|(index, structure)| writer.structure(index, structure));
    (0..test.pipelines.len()).for_each(|index| writer.pipeline(PipelineId(index)));
    let (before, mut helpers) = (std::mem::take(&mut writer.script), String::new());
    test.commands.iter().try_for_each(|command| writer.command(command, &mut helpers))?;
    writer.file("test.amber", format!("{before}{helpers}\n{}", writer.script).as_bytes())
}

fn name_in<T: PartialEq>(table: &[(&'static str, T)], value: T) -> &'static str {
    table.iter().find(|row| row.1 == value).map_or("", |row| row.0)
}

/// A name that is unique, and safe in a script and as a file name.
fn identifier(name: &str, index: usize) -> String {
    format!("{}_{index}", name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_"))
}

fn joined<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(" ")
}

impl Writer<'_> {
    fn file(&self, name: &str, bytes: &[u8]) -> Verdict {
        let path = self.folder.join(name);
        shaderproof::cli::write_whole(&path, bytes).map_err(|error| format!("cannot write {}: {error}", path.display()))
    }

    fn name(&self, id: ResourceId) -> String {
        identifier(&self.test[id].name, id.0)
    }

    fn shader_name(&self, id: ShaderId) -> String {
        identifier(&self.test[id].name, id.0)
    }

    fn shader(&mut self, id: ShaderId, words: Option<&Vec<u32>>, target: TargetEnv) -> Verdict {
        let (shader, name) = (&self.test[id], self.shader_name(id));
        if let Code::Source(source) = &shader.code {
            let (program, suffix) = match source.dialect {
                Dialect::Glsl => ("shaderproof", source.stage.suffix()),
                Dialect::GlslangHlsl => ("shaderproof", "hlsl"),
                Dialect::Hlsl => ("shaderproof dxc", "hlsl"),
            };
            self.file(&format!("{name}.{suffix}"), source.text.as_bytes())?;
            line!(
                self,
                "\n# {program} {} {name}.{suffix}",
                joined(source.command_line(shader.target.unwrap_or(target)))
            );
        }
        if let Some(words) = words {
            self.file(&format!("{name}.spv"), bytemuck::cast_slice(words))?;
        }
        line!(self, "SHADER multi {name} SPIRV-BIN FILE {name}.spv");
        Ok(())
    }

    fn resource(&mut self, id: ResourceId) -> Verdict {
        let (resource @ Resource { data, format, image, .. }, name) = (&self.test[id], self.name(id));
        let indexed =
            self.test.pipelines.iter().filter_map(|pipeline| pipeline.as_graphics()?.indices).find(|row| row.0 == id);
        let scalar = indexed.map_or(Scalar::U8, |row| row.1);
        let mut text = match (format, image) {
            (Some(format), Some(image)) => {
                use vk::ImageViewType as View;
                let ([width, height, depth], mut more) = (image.size, String::new());
                let dimension = match image.view {
                    View::TYPE_1D | View::TYPE_1D_ARRAY => format!("DIM_1D WIDTH {width}"),
                    View::TYPE_3D => format!("DIM_3D WIDTH {width} HEIGHT {height} DEPTH {depth}"),
                    View::CUBE | View::CUBE_ARRAY => format!("DIM_CUBE WIDTH {width} HEIGHT {height}"),
                    _ => format!("DIM_2D WIDTH {width} HEIGHT {height}"),
                };
                let layered = [View::TYPE_1D_ARRAY, View::TYPE_2D_ARRAY, View::CUBE_ARRAY].contains(&image.view);
                let options = [
                    ("LAYERS", image.layers, layered),
                    ("MIP_LEVELS", image.mip_levels, false),
                    ("SAMPLES", image.samples, false),
                ];
                for (keyword, value, _) in options.into_iter().filter(|row| row.2 || (row.1 > 1 && row.0 != "LAYERS")) {
                    let _ = write!(more, " {keyword} {value}");
                }
                if let Some(Rect { x, y, width, height }) = image.resident {
                    let _ = write!(more, " RESIDENT {x} {y} SIZE {width} {height}");
                }
                format!("IMAGE {name} FORMAT {format} {dimension}{more}")
            }
            (Some(format), None) => format!("BUFFER {name} FORMAT {format}"),
            _ => format!(
                "BUFFER {name} DATA_TYPE {} SIZE {}",
                name_in(&SCALARS, scalar),
                resource.size() / scalar.size()
            ),
        };
        if !data.is_empty() {
            self.file(&format!("{name}.bin"), data)?;
            let _ = write!(text, " FILE BINARY {name}.bin");
        }
        line!(self, "{text}");
        Ok(())
    }

    fn sampler(&mut self, index: usize, sampler: &Sampler) {
        let [u, v, w] = sampler.address_modes.map(|mode| mode.show());
        let (magnified, minified) = (sampler.mag_filter.show(), sampler.min_filter.show());
        line!(self, "SAMPLER sampler{index} MAG_FILTER {magnified} MIN_FILTER {minified} \\");
        line!(self, "  ADDRESS_MODE_U {u} ADDRESS_MODE_V {v} ADDRESS_MODE_W {w} \\");
        let rare = [
            (sampler.mipmap_mode == vk::SamplerMipmapMode::LINEAR).then(|| "MIPMAP_MODE linear".to_owned()),
            (sampler.lod_bias != 0.0).then(|| format!("LOD_BIAS {:?}", sampler.lod_bias)),
            sampler.compare.map(|op| format!("COMPARE on COMPARE_OP {}", op.show())),
            sampler.unnormalized.then(|| "UNNORMALIZED_COORDS".to_owned()),
        ];
        let (border, rare) = (sampler.border_color.show(), joined(rare.into_iter().flatten()));
        line!(self, "  BORDER_COLOR {border} MIN_LOD {:?} MAX_LOD {:?} {rare}", sampler.min_lod, sampler.max_lod);
    }

    fn structure(&mut self, index: usize, structure: &AccelerationStructure) {
        match structure {
            AccelerationStructure::Bottom(geometries) => {
                line!(self, "ACCELERATION_STRUCTURE BOTTOM_LEVEL structure{index}");
                for geometry in geometries {
                    let points = joined(geometry.points.as_flattened());
                    line!(
                        self,
                        "  GEOMETRY {:?}\n    FLAGS {}\n    {points}\n  END",
                        geometry.kind,
                        geometry.flags.as_raw()
                    );
                }
            }
            AccelerationStructure::Top(instances) => {
                line!(self, "ACCELERATION_STRUCTURE TOP_LEVEL structure{index}");
                for one in instances {
                    let (structure, flags) = (one.structure.0, one.flags.as_raw());
                    line!(
                        self,
                        "  BOTTOM_LEVEL_INSTANCE structure{structure} INDEX {} OFFSET {}",
                        one.index,
                        one.table_offset
                    );
                    line!(self, "    MASK {} TRANSFORM {} END FLAGS {flags}\n  END", one.mask, joined(one.transform));
                }
            }
        }
        line!(self, "END");
    }

    fn pipeline(&mut self, id: PipelineId) {
        let pipeline = &self.test[id];
        let kind = match pipeline.kind {
            PipelineKind::Compute => "compute",
            PipelineKind::Graphics(_) => "graphics",
            PipelineKind::RayTracing(_) => "raytracing",
        };
        line!(self, "\nPIPELINE {kind} pipeline{}", id.0);
        pipeline.stages.iter().for_each(|stage| self.stage(stage));
        for one @ Binding { set, binding, .. } in &pipeline.bindings {
            self.binding(one, &format!("DESCRIPTOR_SET {set} BINDING {binding}"));
        }
        pipeline.heap.iter().for_each(|one| self.binding(one, &format!("HEAP_INDEX {}", one.binding)));
        if let Some(constants) = pipeline.push_constants {
            line!(self, "  BIND BUFFER {} AS push_constant", self.name(constants));
        }
        match &pipeline.kind {
            PipelineKind::Compute => {}
            PipelineKind::Graphics(graphics) => self.graphics(graphics),
            PipelineKind::RayTracing(_) => self.rays(id),
        }
        line!(self, "END");
    }

    fn typed_shader(&self, stage: &PipelineStage) -> String {
        format!("{} TYPE {}", self.shader_name(stage.shader), name_in(&STAGES, Some::<Stage>(stage.stage)))
    }

    fn stage(&mut self, stage: &PipelineStage) {
        use vk::PipelineShaderStageCreateFlags as Flags;
        let constant = |(id, bytes): &(u32, Vec<u8>)| {
            let bits = bytes.iter().rev().fold(0u64, |bits, &byte| bits << 8 | u64::from(byte));
            format!(" SPECIALIZE {id} AS uint{} {bits}", 8 * bytes.len())
        };
        let constants: String = stage.specialization.iter().map(constant).collect();
        line!(self, "  ATTACH {} ENTRY_POINT {}{constants}", self.typed_shader(stage), stage.entry);
        let subgroup = [
            stage.flags.contains(Flags::REQUIRE_FULL_SUBGROUPS).then(|| "FULLY_POPULATED on".to_owned()),
            stage.flags.contains(Flags::ALLOW_VARYING_SUBGROUP_SIZE).then(|| "VARYING_SIZE on".to_owned()),
            stage.subgroup_size.map(|size| format!("REQUIRED_SIZE {size}")),
        ];
        if subgroup.iter().any(Option::is_some) {
            line!(
                self,
                "  SUBGROUP {}\n    {}\n  END",
                self.shader_name(stage.shader),
                joined(subgroup.into_iter().flatten())
            );
        }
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
        for (keyword, _, values) in
            options.into_iter().filter(|(_, default, values)| values.iter().any(|v| v != default))
        {
            let _ = write!(text, " {keyword} {}", joined(values));
        }
        line!(self, "  BIND {text}");
    }

    fn graphics(&mut self, graphics: &Graphics) {
        line!(self, "  FRAMEBUFFER_SIZE {}", joined(graphics.size));
        for (location, color) in graphics.colors.iter().enumerate().filter_map(|(at, color)| Some((at, (*color)?))) {
            let name = self.name(color.resource);
            line!(self, "  BIND BUFFER {name} AS color LOCATION {location} BASE_MIP_LEVEL {}", color.mip_level);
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
        for (index, [x, y, width, height, least, greatest]) in graphics.viewports.iter().enumerate() {
            let depths = format!("MIN_DEPTH {least:?} MAX_DEPTH {greatest:?}");
            line!(self, "  VIEWPORT INDEX {index} {x:?} {y:?} SIZE {width:?} {height:?} {depths}");
        }
        let defaults = state::values(&Graphics { topology: graphics.topology, ..Graphics::new(graphics.size) });
        for ((name, value), _) in state::NAMES
            .iter()
            .zip(state::values(graphics))
            .zip(defaults)
            .filter(|((_, value), default)| value != default)
        {
            line!(self, "  STATE {name} {value}");
        }
    }

    /// The names of a pipeline's shader groups, by index.
    fn groups(&self, id: PipelineId) -> Vec<String> {
        let PipelineKind::RayTracing(rays) = &self.test[id].kind else { return Vec::new() };
        let own = (0..rays.groups.len()).map(|group| format!("group{}_{group}", id.0));
        own.chain(rays.libraries.iter().flat_map(|&library| self.groups(library))).collect()
    }

    fn rays(&mut self, id: PipelineId) {
        let pipeline = &self.test[id];
        let PipelineKind::RayTracing(rays) = &pipeline.kind else { return };
        line!(self, "  FLAGS {}\n  MAX_RAY_RECURSION_DEPTH {}", rays.flags.as_raw(), rays.max_recursion_depth);
        line!(self, "  MAX_RAY_PAYLOAD_SIZE {}", rays.max_payload_size);
        line!(self, "  MAX_RAY_HIT_ATTRIBUTE_SIZE {}", rays.max_hit_attribute_size);
        rays.libraries.iter().for_each(|library| line!(self, "  USE_LIBRARY pipeline{}", library.0));
        for (group, name) in rays.groups.iter().zip(self.groups(id)) {
            let members = group.0.iter().filter_map(|&index| pipeline.stages.get(index));
            line!(self, "  SHADER_GROUP {name} {}", joined(members.map(|stage| self.typed_shader(stage))));
        }
    }

    /// `helpers` gathers the declarations that commands need, which cannot stand inside a loop.
    fn command(&mut self, command: &Command, helpers: &mut String) -> Verdict {
        let helper = format!("helper{}", helpers.len());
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
                let (groups, mut named) = (self.groups(*pipeline), String::new());
                let _ = writeln!(helpers, "DERIVE_PIPELINE {helper} FROM pipeline{}", pipeline.0);
                for (kind, table) in
                    ["RAYGEN", "MISS", "HIT", "CALL"].iter().zip(tables).filter(|row| !row.1.is_empty())
                {
                    let members = joined(table.iter().filter_map(|&group| groups.get(group as usize)));
                    let _ = writeln!(helpers, "  SHADER_BINDING_TABLE {kind}_table\n    {members}\n  END");
                    let _ = write!(named, " {kind} {kind}_table");
                }
                *helpers += "END\n";
                line!(self, "RUN {helper}{named} {}", joined(size));
            }
            &Command::Clear { target, value } => self.clear(target, value),
            Command::Write { resource, offset, bytes } => {
                line!(self, "WRITE {} IDX {offset} AS uint8 {}", self.name(*resource), joined(bytes));
            }
            &Command::WriteAddress { of, to, offset } => {
                line!(self, "WRITE_ADDRESS {} TO {} IDX {offset}", self.name(of), self.name(to));
            }
            &Command::Copy { from, to } => line!(self, "COPY {} TO {}", self.name(from), self.name(to)),
            Command::Expect(expectation) => self.expectation(expectation),
            Command::ExpectPrinted { messages, .. } => {
                line!(self, "EXPECT_PRINTED {}", joined(messages.iter().map(|message| format!("\"{message}\""))));
            }
            Command::Repeat { count, commands } => {
                line!(self, "REPEAT {count}");
                commands.iter().try_for_each(|command| self.command(command, helpers))?;
                line!(self, "END");
            }
        }
        Ok(())
    }

    fn clear(&mut self, Attachment { resource, mip_level }: Attachment, value: ClearValue) {
        let value = match value {
            ClearValue::Color(color) => format!("COLOR {}", joined(color)),
            ClearValue::DepthStencil(depth, stencil) => format!("DEPTH_STENCIL {depth} {stencil}"),
        };
        line!(self, "CLEAR_IMAGE {} BASE_MIP_LEVEL {mip_level} {value}", self.name(resource));
    }

    fn expectation(&mut self, Expectation { resource, check, .. }: &Expectation) {
        let (name, other) = (self.name(*resource), check.other().map(|id| self.name(id)).unwrap_or_default());
        match check {
            Check::Values(probes) => {
                for Probe { offset, scalar, rule, label } in probes {
                    let comment =
                        if label.is_empty() { String::new() } else { format!("  # {}", label.replace('\n', " ")) };
                    line!(
                        self,
                        "EXPECT {name} IDX {offset} AS {} {}{comment}",
                        name_in(&SCALARS, *scalar),
                        clause(rule, *scalar)
                    );
                }
            }
            Check::Pixels { rect, color, tolerance } => {
                let color = joined(color.map(|channel| channel.map_or("*".to_owned(), |value| value.to_string())));
                let place = format!("IDX {} {} SIZE {} {}", rect.x, rect.y, rect.width, rect.height);
                line!(self, "EXPECT {name} {place} EQ_TEXEL {color} TOLERANCE {}", joined(tolerance));
            }
            Check::SameBytes(_) => line!(self, "EXPECT {name} EQ_BUFFER {other}"),
            Check::SameRecords { stride, .. } => {
                line!(self, "EXPECT {name} EQ_UNORDERED_BUFFER {other} STRIDE {stride}")
            }
            Check::RootMeanSquare { fields, tolerance, .. } => {
                let scalar = name_in(&SCALARS, fields.first().map_or(Scalar::U8, |field| field.1));
                line!(self, "EXPECT {name} RMSE_BUFFER {other} TOLERANCE {tolerance} AS {scalar}");
            }
            Check::Histogram { tolerance, .. } => {
                line!(self, "EXPECT {name} EQ_HISTOGRAM_EMD_BUFFER {other} TOLERANCE {tolerance} AS vec4<uint8>");
            }
        }
    }
}

fn clause(rule: &Rule, scalar: Scalar) -> String {
    match *rule {
        Rule::Compare(Comparison::Equal, value) if scalar == Scalar::F64 => format!("ULPS 0 EQ {value}"),
        Rule::Compare(comparison, value) => format!("{} {}", name_in(&COMPARISONS, comparison), scalar.round(value)),
        Rule::Bits(bits) => format!("BITS {bits:#x}"),
        Rule::Near { value, .. } if !value.is_finite() => format!("EQ {value:?}"),
        Rule::Near { value, tolerance } => format!("BETWEEN {:?} {:?}", value - tolerance, value + tolerance),
        Rule::Ulps { value, ulps } => format!("ULPS {} EQ {value:?}", ulps.min(u32::MAX.into())),
        Rule::Between(least, greatest) => format!("BETWEEN {least:?} {greatest:?}"),
        Rule::AnyOf(ref rules) => rules.iter().map(|rule| clause(rule, scalar)).collect::<Vec<_>>().join(" OR "),
    }
}
