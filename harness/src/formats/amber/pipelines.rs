//! `PIPELINE` and `DERIVE_PIPELINE`.

use std::collections::HashMap;

use ash::vk::{self, DescriptorType as Kind};

use super::shaders::STAGES;
use super::{Names, Reader};
use crate::formats::Result;
use crate::formats::budget::Budget;
use crate::formats::element::Element;
use crate::formats::state::{self, Setting};
use crate::formats::tokens::Tokens;
use crate::test::{
    Attachment, Binding, Descriptor, Format, Graphics, Pipeline, PipelineId, PipelineKind, PipelineStage, RayTracing,
    Resource, ResourceId, ShaderId, Stage, VertexInput,
};

const DEFAULT_SIZE: [u32; 2] = [250, 250];

/// More than any device has.
const MAX_COLOR_LOCATION: u32 = 255;

const KEYWORDS: &str = "ATTACH BIND BLEND COMPILE_OPTIONS DEPTH FLAGS FRAMEBUFFER_SIZE INDEX_DATA \
    MAX_RAY_HIT_ATTRIBUTE_SIZE MAX_RAY_PAYLOAD_SIZE MAX_RAY_RECURSION_DEPTH PATCH_CONTROL_POINTS POLYGON_MODE SCISSOR \
    SHADER_BINDING_TABLE SHADER_GROUP SHADER_OPTIMIZATION STATE STENCIL SUBGROUP USE_LIBRARY VERTEX_DATA VIEWPORT";

const BINDABLE: [&str; 6] =
    ["BUFFER", "BUFFER_ARRAY", "SAMPLER", "SAMPLER_ARRAY", "ACCELERATION_STRUCTURE", "ACCELERATION_STRUCTURE_ARRAY"];

// The keywords of each block of state, as `state_block` takes them.
pub const DEPTH_KEYWORDS: [(&str, &str); 6] = [
    ("TEST", "depthTestEnable"),
    ("WRITE", "depthWriteEnable"),
    ("COMPARE_OP", "depthCompareOp"),
    ("CLAMP", "depthClampEnable"),
    ("BOUNDS", "=min minDepthBounds =max maxDepthBounds"),
    ("BIAS", "=constant depthBiasConstantFactor =clamp depthBiasClamp =slope depthBiasSlopeFactor"),
];

pub const STENCIL_KEYWORDS: [(&str, &str); 8] = [
    ("TEST", "stencilTestEnable"),
    ("FAIL_OP", ".failOp"),
    ("PASS_OP", ".passOp"),
    ("DEPTH_FAIL_OP", ".depthFailOp"),
    ("COMPARE_OP", ".compareOp"),
    ("COMPARE_MASK", ".compareMask"),
    ("WRITE_MASK", ".writeMask"),
    ("REFERENCE", ".reference"),
];

pub const BLEND_KEYWORDS: [(&str, &str); 6] = [
    ("SRC_COLOR_FACTOR", "srcColorBlendFactor"),
    ("DST_COLOR_FACTOR", "dstColorBlendFactor"),
    ("COLOR_OP", "colorBlendOp"),
    ("SRC_ALPHA_FACTOR", "srcAlphaBlendFactor"),
    ("DST_ALPHA_FACTOR", "dstAlphaBlendFactor"),
    ("ALPHA_OP", "alphaBlendOp"),
];

/// What a buffer is bound as.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Color,
    DepthStencil,
    Resolve,
    PushConstant,
    Feedback,
    Descriptor(Kind),
}

pub const ROLES: [(&str, Role); 15] = [
    ("color", Role::Color),
    ("depth_stencil", Role::DepthStencil),
    ("resolve", Role::Resolve),
    ("push_constant", Role::PushConstant),
    ("transform_feedback", Role::Feedback),
    ("input_attachment", Role::Descriptor(Kind::INPUT_ATTACHMENT)),
    ("uniform", Role::Descriptor(Kind::UNIFORM_BUFFER)),
    ("storage", Role::Descriptor(Kind::STORAGE_BUFFER)),
    ("uniform_dynamic", Role::Descriptor(Kind::UNIFORM_BUFFER_DYNAMIC)),
    ("storage_dynamic", Role::Descriptor(Kind::STORAGE_BUFFER_DYNAMIC)),
    ("uniform_texel_buffer", Role::Descriptor(Kind::UNIFORM_TEXEL_BUFFER)),
    ("storage_texel_buffer", Role::Descriptor(Kind::STORAGE_TEXEL_BUFFER)),
    ("sampled_image", Role::Descriptor(Kind::SAMPLED_IMAGE)),
    ("storage_image", Role::Descriptor(Kind::STORAGE_IMAGE)),
    ("combined_image_sampler", Role::Descriptor(Kind::COMBINED_IMAGE_SAMPLER)),
];

/// A shader in a pipeline. Its module is made at the pipeline's end, when its flags are known.
#[derive(Clone)]
pub struct Attached<'a> {
    pub name: &'a str,
    pub stage: PipelineStage,
    pub flags: Vec<String>,
    /// Flags of spirv-opt.
    pub passes: Vec<String>,
}

/// A pipeline, with what later commands need to know of it.
#[derive(Clone)]
pub struct Draft<'a> {
    pub pipeline: Pipeline,
    pub attached: Vec<Attached<'a>>,
    /// From 0 to 255.
    pub clear_color: [f64; 4],
    pub clear_depth: f32,
    pub clear_stencil: u32,
    /// Its own shader groups, and then those of its libraries.
    pub groups: [Vec<&'a str>; 2],
    pub tables: Names<'a, Vec<(usize, &'a str)>>,
    /// Its id, once another pipeline uses it as a library.
    pub library: Option<PipelineId>,
}

impl Draft<'_> {
    fn pay_for_copy(&self, budget: &mut Budget) -> Result<(), String> {
        let tables: usize = self.tables.items.values().map(|table| 1 + table.len()).sum();
        let flags = || self.attached.iter().flat_map(|attached| &attached.flags);
        budget.items::<String>(tables + flags().count() + self.groups.iter().map(Vec::len).sum::<usize>())?;
        budget.items::<u8>(flags().map(String::len).sum())?;
        budget.pipeline(&self.pipeline)
    }

    fn graphics(&mut self, tokens: &Tokens) -> Result<&mut Graphics> {
        self.pipeline.graphics_mut().ok_or_else(|| tokens.error("only a graphics pipeline has this"))
    }
}

impl<'a> Reader<'a> {
    pub(super) fn pipeline(&mut self) -> Result<()> {
        let kind = match self
            .tokens
            .choice("kind of pipeline", &[("compute", 0), ("graphics", 1), ("raytracing", 2), ("ray_tracing", 2)])?
        {
            0 => PipelineKind::Compute,
            1 => PipelineKind::Graphics(Box::new(Graphics::new(DEFAULT_SIZE))),
            _ => PipelineKind::RayTracing(RayTracing { max_recursion_depth: 1, ..RayTracing::default() }),
        };
        let name = self.pipelines.fresh(&mut self.tokens)?;
        let draft = Draft {
            pipeline: Pipeline::new(kind),
            attached: Vec::new(),
            clear_color: [0.0; 4],
            clear_depth: 1.0,
            clear_stencil: 0,
            groups: Default::default(),
            tables: Names { kind: "shader binding table", items: HashMap::new() },
            library: None,
        };
        self.pipeline_body(name, draft)
    }

    pub(super) fn derived_pipeline(&mut self) -> Result<()> {
        let name = self.pipelines.fresh(&mut self.tokens)?;
        self.tokens.keyword("FROM")?;
        let parent = self.pipelines.get(&mut self.tokens)?;
        self.tokens.here(parent.pay_for_copy(&mut self.budget))?;
        let parent = parent.clone();
        self.pipeline_body(
            name,
            Draft { clear_color: [0.0; 4], clear_depth: 1.0, clear_stencil: 0, library: None, ..parent },
        )
    }

    fn pipeline_body(&mut self, name: &'a str, mut draft: Draft<'a>) -> Result<()> {
        let start = self.tokens.line;
        self.tokens.end_line()?;
        while self.tokens.in_block(start)? {
            self.pipeline_statement(&mut draft)?;
            self.tokens.end_line()?;
        }
        let stage = |one: &Attached<'a>| Ok(PipelineStage { shader: self.module(one)?, ..one.stage.clone() });
        draft.pipeline.stages = draft.attached.iter().map(stage).collect::<Result<_>>()?;
        if let Some(graphics) = draft.pipeline.graphics_mut() {
            if graphics.colors.is_empty() {
                graphics.colors.push(Some(Attachment::new(self.default_framebuffer())));
            }
            for Attachment { resource, mip_level } in graphics.attachments() {
                let full = |side: u32| u32::try_from(u64::from(side) << mip_level.min(32)).unwrap_or(u32::MAX);
                self.shape_attachment(resource, graphics.size.map(full))?;
            }
        }
        self.pipelines.items.insert(name, draft);
        Ok(())
    }

    fn default_framebuffer(&mut self) -> ResourceId {
        *self.buffers.items.entry("framebuffer").or_insert_with(|| {
            let format = Format::named("B8G8R8A8_UNORM");
            let id = self.test.add_resource(Resource::texel_buffer("framebuffer", format, Vec::new()));
            self.elements.insert(id, Element::texel(format));
            id
        })
    }

    fn pipeline_statement(&mut self, draft: &mut Draft<'a>) -> Result<()> {
        let tokens = &mut self.tokens;
        match tokens.word("a keyword")? {
            "ATTACH" => self.attach(draft)?,
            "BIND" => self.bind(draft)?,
            "VERTEX_DATA" => self.vertex_data(draft)?,
            "INDEX_DATA" => self.index_data(draft)?,
            keyword @ ("COMPILE_OPTIONS" | "SHADER_OPTIMIZATION") => {
                self.shader_flags(draft, keyword == "COMPILE_OPTIONS")?
            }
            "SUBGROUP" => self.subgroup(draft)?,
            "FRAMEBUFFER_SIZE" => {
                // Compute pipelines often have one too, where it means nothing.
                let size = tokens.several(Tokens::count)?;
                draft.pipeline.graphics_mut().into_iter().for_each(|graphics| graphics.size = size);
            }
            "POLYGON_MODE" => draft.graphics(tokens)?.polygon_mode = Setting::read(tokens)?,
            "PATCH_CONTROL_POINTS" => draft.graphics(tokens)?.patch_control_points = tokens.count()?,
            "VIEWPORT" => viewport(draft.graphics(tokens)?, tokens)?,
            "SCISSOR" => draft.graphics(tokens)?.scissors.push(tokens.rect()?),
            "DEPTH" => depth(draft.graphics(tokens)?, tokens)?,
            "STENCIL" => stencil(draft.graphics(tokens)?, tokens)?,
            "BLEND" => blend(draft.graphics(tokens)?, tokens)?,
            "STATE" => {
                let name = tokens.word("the name of a state")?;
                if !state::set(draft.graphics(tokens)?, name, tokens)? {
                    return Err(tokens.unknown("state", name, state::NAMES.iter().copied()));
                }
            }
            keyword if KEYWORDS.split_whitespace().any(|known| known == keyword) => {
                self.ray_statement(keyword, draft)?
            }
            keyword => return Err(tokens.unknown("pipeline keyword", keyword, KEYWORDS.split_whitespace())),
        }
        Ok(())
    }

    /// Reads the name of a shader, and its `TYPE` if it has several.
    pub(super) fn attached(&mut self) -> Result<Attached<'a>> {
        let name = self.shaders.known(&mut self.tokens)?;
        let stage = if self.tokens.eat("TYPE") {
            self.tokens.choice("stage", &STAGES)?
        } else {
            self.shaders.items[name].stage
        };
        let stage =
            stage.ok_or_else(|| self.tokens.error(format!("'{name}' is a multi shader, so it needs a TYPE")))?;
        Ok(Attached { name, stage: PipelineStage::new(ShaderId(0), stage), flags: Vec::new(), passes: Vec::new() })
    }

    fn attach(&mut self, draft: &mut Draft<'a>) -> Result<()> {
        let mut attached = self.attached()?;
        if self.tokens.eat("ENTRY_POINT") {
            attached.stage.entry = self.tokens.word("the name of an entry point")?.to_owned();
        }
        while self.tokens.eat("SPECIALIZE") {
            let id = self.tokens.count()?;
            self.tokens.keyword("AS")?;
            let (scalar, mut bytes) = (self.tokens.choice("scalar type", &super::buffers::SCALARS)?, Vec::new());
            scalar.write(&mut bytes, 0, self.tokens.value(scalar)?);
            attached.stage.specialization.retain(|constant| constant.0 != id);
            attached.stage.specialization.push((id, bytes));
        }
        let traces = (Stage::RayGeneration..=Stage::Callable).contains(&attached.stage.stage);
        let replaced =
            |old: &Attached| old.stage.stage == attached.stage.stage && (!traces || old.name == attached.name);
        match draft.attached.iter().position(replaced) {
            Some(index) => draft.attached[index] = attached,
            None => draft.attached.push(attached),
        }
        Ok(())
    }

    fn attached_in<'d>(&mut self, draft: &'d mut Draft<'a>) -> Result<&'d mut Attached<'a>> {
        let name = self.shaders.known(&mut self.tokens)?;
        let attached = draft.attached.iter_mut().find(|attached| attached.name == name);
        attached.ok_or_else(|| self.tokens.error(format!("the shader '{name}' is not attached to this pipeline")))
    }

    /// Flags for the compiler, or passes of spirv-opt.
    fn shader_flags(&mut self, draft: &mut Draft<'a>, are_flags: bool) -> Result<()> {
        let (attached, start) = (self.attached_in(draft)?, self.tokens.line);
        while self.tokens.in_block(start)? {
            let flag = self.tokens.word("a flag")?;
            // Anything else would name a file for spirv-opt to read or write.
            if !(are_flags || flag.starts_with("--") || matches!(flag, "-O" | "-Os")) {
                return Err(self.tokens.error(format!("'{flag}' is no pass of spirv-opt: write --NAME, -O or -Os")));
            }
            if are_flags { &mut attached.flags } else { &mut attached.passes }.push(flag.to_owned());
        }
        Ok(())
    }

    fn subgroup(&mut self, draft: &mut Draft<'a>) -> Result<()> {
        use vk::PipelineShaderStageCreateFlags as Flags;
        let (stage, start) = (&mut self.attached_in(draft)?.stage, self.tokens.line);
        let [least, greatest] = self.surroundings.device.map_or([1; 2], |device| device.subgroup_size_range);
        let keywords = [
            ("FULLY_POPULATED", Some(Flags::REQUIRE_FULL_SUBGROUPS)),
            ("VARYING_SIZE", Some(Flags::ALLOW_VARYING_SUBGROUP_SIZE)),
            ("REQUIRED_SIZE", None),
        ];
        while self.tokens.in_block(start)? {
            match self.tokens.choice("keyword", &keywords)? {
                Some(flag) => {
                    stage.flags = if self.tokens.switch()? { stage.flags | flag } else { stage.flags & !flag }
                }
                None if self.tokens.eat("MIN") => stage.subgroup_size = Some(least),
                None if self.tokens.eat("MAX") => stage.subgroup_size = Some(greatest),
                None => stage.subgroup_size = Some(self.tokens.count()?),
            }
        }
        Ok(())
    }

    fn bind(&mut self, draft: &mut Draft<'a>) -> Result<()> {
        let what = self.tokens.choice("thing to bind", &BINDABLE.map(|name| (name, name)))?;
        let mut descriptors: Vec<Descriptor> = Vec::new();
        let more =
            |tokens: &Tokens| tokens.peek().is_some_and(|word| !["AS", "DESCRIPTOR_SET", "HEAP_INDEX"].contains(&word));
        while descriptors.is_empty() || (what.ends_with("_ARRAY") && more(&self.tokens)) {
            descriptors.push(match what {
                "BUFFER" | "BUFFER_ARRAY" => (*self.buffers.get(&mut self.tokens)?).into(),
                "SAMPLER" | "SAMPLER_ARRAY" => (*self.samplers.get(&mut self.tokens)?).into(),
                _ => (*self.accelerations.get(&mut self.tokens)?).into(),
            });
        }
        let kind = match descriptors[0] {
            Descriptor { resource: Some(resource), .. } => {
                self.tokens.keyword("AS")?;
                match self.tokens.choice("role", &ROLES)? {
                    Role::Descriptor(kind) => kind,
                    role => return self.bind_fixed(draft, role, resource),
                }
            }
            Descriptor { sampler: Some(_), .. } => Kind::SAMPLER,
            _ => Kind::ACCELERATION_STRUCTURE_KHR,
        };
        if kind == Kind::COMBINED_IMAGE_SAMPLER {
            self.tokens.keyword("SAMPLER")?;
            let sampler = *self.samplers.get(&mut self.tokens)?;
            descriptors.iter_mut().for_each(|descriptor| descriptor.sampler = Some(sampler));
        }
        if kind == Kind::INPUT_ATTACHMENT {
            let first = self.tokens.count_after("INDEX")?;
            descriptors.iter_mut().zip(0..).for_each(|(one, offset)| one.input_index = first.saturating_add(offset));
        }
        if let Some(binding) = self.tokens.optional_count("HEAP_INDEX")? {
            descriptor_options(&mut descriptors, &mut self.tokens)?;
            draft.pipeline.heap.push(Binding { set: 0, binding, kind, descriptors });
            return Ok(());
        }
        let (set, binding) = (self.tokens.count_after("DESCRIPTOR_SET")?, self.tokens.count_after("BINDING")?);
        descriptor_options(&mut descriptors, &mut self.tokens)?;
        let binding = Binding { set, binding, kind, descriptors };
        let add = if binding.is_sparse() { Pipeline::add_elements } else { Pipeline::set_binding };
        add(&mut draft.pipeline, binding);
        Ok(())
    }

    fn bind_fixed(&mut self, draft: &mut Draft<'a>, role: Role, resource: ResourceId) -> Result<()> {
        let tokens = &mut self.tokens;
        match role {
            Role::Color => {
                let location = tokens.count_after("LOCATION")?;
                if location > MAX_COLOR_LOCATION {
                    return Err(tokens.error(format!("the limit for a colour location is {MAX_COLOR_LOCATION}")));
                }
                let mip_level = tokens.optional_count("BASE_MIP_LEVEL")?.unwrap_or(0);
                let colors = &mut draft.graphics(tokens)?.colors;
                colors.resize(colors.len().max(location as usize + 1), None);
                colors[location as usize] = Some(Attachment { resource, mip_level });
            }
            Role::DepthStencil => draft.graphics(tokens)?.depth_stencil = Some(resource),
            Role::Resolve => draft.graphics(tokens)?.resolves.push(resource),
            Role::Feedback => _ = draft.graphics(tokens)?.feedback.insert(tokens.count_after("INDEX")?, resource),
            Role::PushConstant | Role::Descriptor(_) => draft.pipeline.push_constants = Some(resource),
        }
        Ok(())
    }

    fn vertex_data(&mut self, draft: &mut Draft<'a>) -> Result<()> {
        let (resource, tokens) = (*self.buffers.get(&mut self.tokens)?, &mut self.tokens);
        let (location, element) = (tokens.count_after("LOCATION")?, &self.elements[&resource]);
        let (mut format, mut offset, mut stride, mut rate) = (None, 0, None, vk::VertexInputRate::VERTEX);
        while let Some(keyword) = tokens.next() {
            match keyword {
                "FORMAT" => format = Some(tokens.format()?),
                "OFFSET" => offset = tokens.count()?,
                "STRIDE" => stride = Some(tokens.count()?),
                "RATE" => rate = Setting::read(tokens)?,
                _ => return Err(tokens.unknown("keyword", keyword, ["FORMAT", "OFFSET", "STRIDE", "RATE"])),
            }
        }
        let stride = stride.unwrap_or(format.map_or(element.stride(), |format| Element::texel(format).stride()) as u32);
        let format =
            format.or(element.format).ok_or_else(|| tokens.error("a buffer of this type needs a FORMAT here"))?;
        let inputs = &mut draft.graphics(tokens)?.vertex_inputs;
        inputs.retain(|input| input.location != location);
        inputs.push(VertexInput { location, resource, format, offset, stride, rate });
        Ok(())
    }

    fn index_data(&mut self, draft: &mut Draft<'a>) -> Result<()> {
        let resource = *self.buffers.get(&mut self.tokens)?;
        let scalar = self.elements[&resource].fields[0].1;
        if scalar.is_float() || scalar.size() > 4 {
            return Err(self.tokens.error("indices are integers of 8, 16 or 32 bits"));
        }
        draft.graphics(&self.tokens)?.indices = Some((resource, scalar));
        Ok(())
    }
}

fn descriptor_options(descriptors: &mut [Descriptor], tokens: &mut Tokens) -> Result<()> {
    type Setter = fn(&mut Descriptor, u32);
    let options: [(&str, Setter); 5] = [
        ("ARRAY_INDEX", |descriptor, value| descriptor.array_index = Some(value)),
        ("OFFSET", |descriptor, value| descriptor.dynamic_offset = value),
        ("DESCRIPTOR_OFFSET", |descriptor, value| descriptor.offset = value.into()),
        ("DESCRIPTOR_RANGE", |descriptor, value| descriptor.range = (value != u32::MAX).then_some(value.into())),
        ("BASE_MIP_LEVEL", |descriptor, value| descriptor.base_mip_level = value),
    ];
    while tokens.peek().is_some() {
        let (set, mut value) = (tokens.choice("keyword", &options)?, 0);
        for (index, descriptor) in descriptors.iter_mut().enumerate() {
            if index == 0 || tokens.at_number() {
                value = if tokens.eat("-1") { u32::MAX } else { tokens.count()? };
            }
            set(descriptor, value);
        }
    }
    Ok(())
}

fn viewport(graphics: &mut Graphics, tokens: &mut Tokens) -> Result<()> {
    let index = tokens.optional_count("INDEX")?.unwrap_or(0) as usize;
    let [x, y] = tokens.floats()?;
    tokens.keyword("SIZE")?;
    let ([width, height], mut depths) = (tokens.floats()?, [0.0, 1.0]);
    while tokens.peek().is_some() {
        let end = tokens.choice("keyword", &[("MIN_DEPTH", 0), ("MAX_DEPTH", 1)])?;
        depths[end] = Setting::read(tokens)?;
    }
    let (viewport, count) = ([x, y, width, height, depths[0], depths[1]], graphics.viewports.len());
    match graphics.viewports.get_mut(index) {
        Some(old) => *old = viewport,
        None if index == count => graphics.viewports.push(viewport),
        None => return Err(tokens.error(format!("the viewport {count} must come before this one"))),
    }
    Ok(())
}

/// Reads a block whose keywords each stand for a list of the states that [`state::set`] knows. In a list, `=word` is a
/// word of the script, and `.state` is that state of each of `faces`.
fn state_block(graphics: &mut Graphics, tokens: &mut Tokens, keywords: &[(&str, &str)], faces: &[&str]) -> Result<()> {
    let start = tokens.line;
    while tokens.in_block(start)? {
        for name in tokens.choice("keyword", keywords)?.split_whitespace() {
            match (name.strip_prefix('='), name.strip_prefix('.')) {
                (Some(label), _) => tokens.keyword(label)?,
                (_, Some(member)) => {
                    let before = *tokens;
                    for face in faces {
                        *tokens = before;
                        state::set(graphics, &format!("{face}.{member}"), tokens)?;
                    }
                }
                _ => drop(state::set(graphics, name, tokens)?),
            }
        }
    }
    Ok(())
}

fn depth(graphics: &mut Graphics, tokens: &mut Tokens) -> Result<()> {
    state_block(graphics, tokens, &DEPTH_KEYWORDS, &[])?;
    graphics.depth_bias = graphics.depth_bias_factors != [0.0; 3];
    Ok(())
}

fn stencil(graphics: &mut Graphics, tokens: &mut Tokens) -> Result<()> {
    let both = ["front", "back"];
    let faces = tokens.choice("face", &[("front", &both[..1]), ("back", &both[1..]), ("front_and_back", &both[..])])?;
    state_block(graphics, tokens, &STENCIL_KEYWORDS, faces)
}

fn blend(graphics: &mut Graphics, tokens: &mut Tokens) -> Result<()> {
    graphics.blend = true;
    state_block(graphics, tokens, &BLEND_KEYWORDS, &[])
}
