//! Acceleration structures, and the statements of a ray-tracing pipeline.

use ash::vk;

use super::Reader;
use super::pipelines::Draft;
use crate::formats::state::read_mask;
use crate::formats::tokens::Tokens;
use crate::formats::{Result, ScriptError};
use crate::test::{AccelerationStructure, Command, Geometry, Instance, PipelineKind, RayTracing, ShaderGroup};

/// Libraries of libraries could otherwise double the groups at each step.
const MAX_GROUPS: usize = 1 << 16;

pub const PIPELINE_FLAGS: [(&str, u32); 1] = [("LIBRARY", vk::PipelineCreateFlags::LIBRARY_KHR.as_raw())];

pub const GEOMETRY_FLAGS: [(&str, u32); 2] = [("OPAQUE", 1), ("NO_DUPLICATE_ANY_HIT", 2)];

pub const INSTANCE_FLAGS: [(&str, u32); 6] = [
    ("TRIANGLE_FACING_CULL_DISABLE", 1),
    ("TRIANGLE_FLIP_FACING", 2),
    ("FORCE_OPAQUE", 4),
    ("FORCE_NO_OPAQUE", 8),
    ("FORCE_OPACITY_MICROMAP_2_STATE", 16),
    ("DISABLE_OPACITY_MICROMAPS", 32),
];

fn rays<'d>(draft: &'d mut Draft, tokens: &Tokens) -> Result<&'d mut RayTracing> {
    match &mut draft.pipeline.kind {
        PipelineKind::RayTracing(rays) => Ok(rays),
        _ => Err(tokens.error("only a ray-tracing pipeline has this")),
    }
}

/// What follows `FLAGS`: the rest of its line, or if that is empty, the lines up to an `END`.
fn flags(tokens: &mut Tokens, bits: &[(&str, u32)]) -> Result<u32> {
    if tokens.peek().is_some() {
        return read_mask(tokens, "", bits);
    }
    let (mut mask, start) = (0, tokens.line);
    while tokens.in_block(start)? {
        mask |= read_mask(tokens, "", bits)?;
    }
    Ok(mask)
}

/// The numbers up to an `END`.
fn floats(tokens: &mut Tokens, start: usize) -> Result<Vec<f32>> {
    let mut all = Vec::new();
    while tokens.in_block(start)? {
        all.push(tokens.float()? as f32);
    }
    Ok(all)
}

fn geometry(tokens: &mut Tokens) -> Result<Geometry> {
    tokens.keyword("GEOMETRY")?;
    let kinds = [("TRIANGLES", (vk::GeometryTypeKHR::TRIANGLES, 9)), ("AABBS", (vk::GeometryTypeKHR::AABBS, 6))];
    let ((kind, each), start) = (tokens.choice("kind of geometry", &kinds)?, tokens.line);
    tokens.skip_lines();
    let flags = if tokens.eat("FLAGS") { flags(tokens, &GEOMETRY_FLAGS)? } else { 0 };
    let numbers = floats(tokens, start)?;
    if numbers.is_empty() || numbers.len() % each != 0 {
        return Err(tokens.error(format!("each primitive has {each} numbers, but there are {}", numbers.len())));
    }
    Ok(Geometry { kind, points: numbers.as_chunks().0.to_vec(), flags: vk::GeometryFlagsKHR::from_raw(flags) })
}

impl<'a> Reader<'a> {
    pub(super) fn acceleration_structure(&mut self) -> Result<()> {
        let top = self.tokens.choice("level", &[("BOTTOM_LEVEL", false), ("TOP_LEVEL", true)])?;
        let (name, start) = (self.accelerations.fresh(&mut self.tokens)?, self.tokens.line);
        let (mut geometries, mut instances) = (Vec::new(), Vec::new());
        while self.tokens.in_block(start)? {
            if top {
                instances.push(self.instance()?);
            } else {
                geometries.push(geometry(&mut self.tokens)?);
            }
        }
        if geometries.iter().any(|geometry| geometry.kind != geometries[0].kind) {
            return Err(self.tokens.error("one structure holds either triangles or boxes"));
        }
        let structure =
            if top { AccelerationStructure::Top(instances) } else { AccelerationStructure::Bottom(geometries) };
        self.accelerations.items.insert(name, self.test.add_structure(structure));
        Ok(())
    }

    fn instance(&mut self) -> Result<Instance> {
        if self.tokens.eat("BLAS_INSTANCE") {
            self.tokens.keyword("USE")?;
            return Ok(Instance::new(*self.accelerations.get(&mut self.tokens)?));
        }
        self.tokens.keyword("BOTTOM_LEVEL_INSTANCE")?;
        let (structure, tokens) = (*self.accelerations.get(&mut self.tokens)?, &mut self.tokens);
        let (mut instance, start) = (Instance::new(structure), tokens.line);
        while tokens.in_block(start)? {
            match tokens.word("a keyword")? {
                "INDEX" => instance.index = tokens.count()?,
                "OFFSET" => instance.table_offset = tokens.count()?,
                "MASK" => instance.mask = tokens.value(crate::test::Scalar::U8)?.to_int() as u8,
                "FLAGS" => instance.flags = vk::GeometryInstanceFlagsKHR::from_raw(flags(tokens, &INSTANCE_FLAGS)?),
                "TRANSFORM" => {
                    let numbers = floats(tokens, tokens.line)?;
                    instance.transform = numbers.try_into().map_err(|_| tokens.error("a transform has 12 numbers"))?;
                }
                other => {
                    return Err(tokens.unknown("keyword", other, ["INDEX", "OFFSET", "MASK", "FLAGS", "TRANSFORM"]));
                }
            }
        }
        Ok(instance)
    }

    pub(super) fn ray_statement(&mut self, keyword: &str, draft: &mut Draft<'a>) -> Result<()> {
        let tokens = &mut self.tokens;
        let state = rays(draft, tokens)?;
        match keyword {
            "MAX_RAY_PAYLOAD_SIZE" => state.max_payload_size = tokens.count()?,
            "MAX_RAY_HIT_ATTRIBUTE_SIZE" => state.max_hit_attribute_size = tokens.count()?,
            "MAX_RAY_RECURSION_DEPTH" => state.max_recursion_depth = tokens.count()?,
            "FLAGS" => {
                state.flags = vk::PipelineCreateFlags::from_raw(flags(tokens, &PIPELINE_FLAGS)?);
            }
            "USE_LIBRARY" => self.use_libraries(draft)?,
            "SHADER_GROUP" => self.shader_group(draft)?,
            _ => {
                let (name, start, mut groups) = (draft.tables.fresh(tokens)?, tokens.line, Vec::new());
                while tokens.in_block(start)? {
                    groups.push((tokens.line, tokens.word("the name of a shader group")?));
                }
                draft.tables.items.insert(name, groups);
            }
        }
        Ok(())
    }

    fn use_libraries(&mut self, draft: &mut Draft<'a>) -> Result<()> {
        while self.tokens.peek().is_some() {
            let name = self.pipelines.known(&mut self.tokens)?;
            let Some(library) = self.pipelines.items.get_mut(name) else { continue };
            if !rays(library, &self.tokens)?.flags.contains(vk::PipelineCreateFlags::LIBRARY_KHR) {
                return Err(self.tokens.error(format!("'{name}' needs FLAGS LIBRARY to be used as one")));
            }
            let id = *library.library.get_or_insert_with(|| self.test.add_pipeline(library.pipeline.clone()));
            rays(draft, &self.tokens)?.libraries.push(id);
            self.tokens.here(self.budget.items::<&str>(library.groups.iter().map(Vec::len).sum()))?;
            draft.groups[1].extend(library.groups.concat());
            if draft.groups[1].len() > MAX_GROUPS {
                return Err(self.tokens.error(format!("the limit for a pipeline is {MAX_GROUPS} shader groups")));
            }
        }
        Ok(())
    }

    fn shader_group(&mut self, draft: &mut Draft<'a>) -> Result<()> {
        draft.groups[0].push(self.tokens.word("a name for the shader group")?);
        let mut members = Vec::new();
        while self.tokens.peek().is_some() {
            let attached = self.attached()?;
            let same =
                |old: &super::pipelines::Attached| old.name == attached.name && old.stage.stage == attached.stage.stage;
            members.push(draft.attached.iter().position(same).unwrap_or_else(|| {
                draft.attached.push(attached);
                draft.attached.len() - 1
            }));
        }
        rays(draft, &self.tokens)?.groups.push(ShaderGroup(members));
        Ok(())
    }

    /// The rest of a `RUN` of a ray-tracing pipeline.
    pub(super) fn trace_rays(&mut self, name: &str) -> Result<()> {
        let (draft, tokens) = (&self.pipelines.items[name], &mut self.tokens);
        let (groups, mut tables) = (draft.groups.concat(), <[Vec<u32>; 4]>::default());
        while !tokens.at_number() {
            let kind = tokens.choice("kind of table", &[("RAYGEN", 0), ("MISS", 1), ("HIT", 2), ("CALL", 3)])?;
            let table = draft.tables.get(tokens)?;
            tokens.here(self.budget.items::<u64>(table.len()))?;
            for &(line, group) in table {
                let index = groups.iter().position(|&known| known == group);
                let unknown = || ScriptError { line, ..tokens.unknown("shader group", group, groups.iter().copied()) };
                tables[kind].push(index.ok_or_else(unknown)? as u32);
            }
        }
        let (size, pipeline) = (tokens.several(Tokens::count)?, self.test.intern(draft.pipeline.clone()));
        self.test.commands.push(Command::TraceRays { pipeline, tables, size });
        Ok(())
    }
}
