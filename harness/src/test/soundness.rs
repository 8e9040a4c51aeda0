//! Finds the mistakes in a test that would otherwise reach a driver, or exhaust memory.

use std::collections::{HashMap, HashSet};

use ash::vk;

use super::{
    AccelerationStructure, Attachment, Binding, Check, ClearValue, Command, Descriptor, Format, Graphics, Image,
    MAX_RESOURCE_BYTES, MAX_TEST_BYTES, Pipeline, PipelineKind, Rect, Resource, ResourceId, Stage, Test,
};

/// The most commands that a test may run, counting each repetition.
const MAX_COMMANDS: u64 = 10_000_000;

/// The greatest binding number. Drivers allocate for every number below the greatest one used.
const MAX_BINDING: u32 = 65_535;

type Verdict = Result<(), String>;

fn ensure(holds: bool, message: impl FnOnce() -> String) -> Verdict {
    if holds { Ok(()) } else { Err(message()) }
}

impl Resource {
    pub(crate) fn check(&self) -> Verdict {
        let name = &self.name;
        ensure(self.device_size() <= MAX_RESOURCE_BYTES, || {
            format!("'{name}' is larger than the limit of {} MiB for one resource", MAX_RESOURCE_BYTES >> 20)
        })?;
        let Some(image) = self.image else { return Ok(()) };
        ensure(self.format.is_some(), || format!("the type of '{name}' is no image format"))?;
        ensure(!image.size.contains(&0) && image.layers > 0, || format!("the image '{name}' is empty"))?;
        let most_levels = image.size.iter().max().map_or(1, |side| side.ilog2() + 1);
        ensure((1..=most_levels).contains(&image.mip_levels), || {
            format!("'{name}' has {} mip levels, but its size allows 1 to {most_levels}", image.mip_levels)
        })?;
        ensure(image.samples.is_power_of_two() && image.samples <= 64, || {
            format!("'{name}' has {} samples; use 1, 2, 4, 8, 16, 32 or 64", image.samples)
        })?;
        let [width, height, depth] = image.size;
        if let Some(Rect { x, y, width: across, height: down }) = image.resident {
            let plain = (image.view, image.mip_levels, image.samples) == (vk::ImageViewType::TYPE_2D, 1, 1);
            ensure(plain && self.format.is_some_and(Format::is_color), || {
                format!("'{name}' is sparse, so it must be a 2D colour image with one layer, mip level and sample")
            })?;
            ensure(x.saturating_add(across) <= width && y.saturating_add(down) <= height, || {
                format!("the resident texels of '{name}' do not fit into it")
            })?;
        }
        let shaped = match image.view {
            vk::ImageViewType::TYPE_1D => (height, depth, image.layers) == (1, 1, 1),
            vk::ImageViewType::TYPE_1D_ARRAY => (height, depth) == (1, 1),
            vk::ImageViewType::TYPE_2D => (depth, image.layers) == (1, 1),
            vk::ImageViewType::TYPE_2D_ARRAY => depth == 1,
            vk::ImageViewType::TYPE_3D => image.layers == 1,
            vk::ImageViewType::CUBE => (height, depth, image.layers) == (width, 1, 6),
            _ => (height, depth, image.layers % 6) == (width, 1, 0),
        };
        ensure(shaped, || format!("the size and layers of '{name}' do not fit an image of the kind {:?}", image.view))
    }
}

impl Test {
    /// Says what is wrong with the description, if anything is.
    pub(crate) fn check(&self) -> Verdict {
        self.resources.iter().try_for_each(Resource::check)?;
        ensure(self.resources.iter().map(Resource::device_size).sum::<usize>() <= MAX_TEST_BYTES, || {
            format!("the resources are larger than the limit of {} MiB for one test", MAX_TEST_BYTES >> 20)
        })?;
        for (index, structure) in self.structures.iter().enumerate() {
            let AccelerationStructure::Top(instances) = structure else { continue };
            let is_bottom =
                |id: usize| matches!(self.structures[..index].get(id), Some(AccelerationStructure::Bottom(_)));
            ensure(instances.iter().all(|instance| is_bottom(instance.structure.0)), || {
                "an instance must name an earlier bottom-level acceleration structure".to_owned()
            })?;
        }
        self.pipelines.iter().try_for_each(|pipeline| self.check_pipeline(pipeline))?;
        ensure(count(&self.commands) <= MAX_COMMANDS, || {
            format!("the test runs more than the limit of {MAX_COMMANDS} commands")
        })?;
        self.commands.iter().try_for_each(|command| self.check_command(command))
    }

    /// Checks one command and its pipeline, for a reader that knows the command's line.
    pub(crate) fn check_step(&self, command: &Command) -> Verdict {
        command.pipeline().map_or(Ok(()), |id| self.check_pipeline(&self[id]))?;
        self.check_command(command)
    }

    fn check_pipeline(&self, pipeline: &Pipeline) -> Verdict {
        pipeline.bindings.iter().try_for_each(|binding| self.check_binding(binding))?;
        pipeline.binding_groups().try_for_each(check_sparse_array)?;
        self.check_heap(pipeline)?;
        let has = |stage| pipeline.stages.iter().any(|attached| attached.stage == stage);
        let only = |allowed: &dyn Fn(Stage) -> bool| match pipeline.stages.iter().find(|s| !allowed(s.stage)) {
            Some(stranger) => Err(format!("a {:?} shader does not belong in this kind of pipeline", stranger.stage)),
            None => Ok(()),
        };
        self.check_inputs(pipeline)?;
        match &pipeline.kind {
            PipelineKind::Compute => {
                only(&|stage| stage == Stage::Compute)?;
                ensure(pipeline.stages.len() == 1, || "a compute pipeline needs exactly one shader".to_owned())
            }
            PipelineKind::Graphics(graphics) => {
                only(&|stage| stage <= Stage::Fragment || stage >= Stage::Task)?;
                ensure(has(Stage::Vertex) != has(Stage::Mesh), || {
                    "a graphics pipeline needs either a vertex shader or a mesh shader".to_owned()
                })?;
                ensure(has(Stage::TessControl) == has(Stage::TessEvaluation), || {
                    "tessellation needs both a control shader and an evaluation shader".to_owned()
                })?;
                ensure(graphics.feedback.is_empty() || (has(Stage::Vertex) && graphics.view_mask == 0), || {
                    "transform feedback works neither with mesh shaders nor with multiview".to_owned()
                })?;
                self.check_attachments(graphics)
            }
            PipelineKind::RayTracing(_) => only(&|stage| (Stage::RayGeneration..=Stage::Callable).contains(&stage)),
        }
    }

    fn image(&self, id: ResourceId) -> Result<(Format, Image), String> {
        self[id]
            .as_image()
            .ok_or_else(|| format!("'{}' is used as an image, but has no size and format", self[id].name))
    }

    fn check_level(&self, Attachment { resource, mip_level }: Attachment) -> Result<Image, String> {
        let (_, image) = self.image(resource)?;
        ensure(mip_level < image.mip_levels, || format!("'{}' has no mip level {mip_level}", self[resource].name))?;
        Ok(image)
    }

    /// Checks that an attachment covers the framebuffer.
    fn check_cover(&self, attachment: Attachment, graphics: &Graphics) -> Result<Image, String> {
        let image = self.check_level(attachment)?;
        let [width, height, _] = image.level_size(attachment.mip_level);
        ensure(width >= graphics.size[0] && height >= graphics.size[1], || {
            format!("'{}' is smaller than the framebuffer", self[attachment.resource].name)
        })?;
        Ok(image)
    }

    fn check_inputs(&self, pipeline: &Pipeline) -> Verdict {
        let mut seen = HashMap::new();
        pipeline.inputs().try_for_each(|(index, input)| {
            let graphics = pipeline.as_graphics().ok_or("only a graphics pipeline has input attachments")?;
            let view = self.check_cover(input, graphics)?.view;
            ensure(matches!(view, vk::ImageViewType::TYPE_2D | vk::ImageViewType::TYPE_2D_ARRAY), || {
                format!("'{}' is an input attachment, so it must be a 2D image", self[input.resource].name)
            })?;
            ensure(*seen.entry(index).or_insert(input) == input, || {
                format!("two images are the input attachment {index}")
            })
        })
    }

    fn check_attachments(&self, graphics: &Graphics) -> Verdict {
        ensure(!graphics.size.contains(&0), || "the framebuffer is empty".to_owned())?;
        let mut samples = None;
        for attachment in graphics.attachments() {
            let (id, name) = (attachment.resource, &self[attachment.resource].name);
            let image = self.check_cover(attachment, graphics)?;
            ensure(self.image(id)?.0.is_color() != (graphics.depth_stencil == Some(id)), || {
                format!("the format of '{name}' does not fit this kind of attachment")
            })?;
            let wanted = if graphics.resolves.contains(&id) { 1 } else { *samples.get_or_insert(image.samples) };
            ensure(image.samples == wanted, || format!("'{name}' has {} samples, not {wanted}", image.samples))?;
        }
        ensure(graphics.resolves.len() <= graphics.colors.iter().flatten().count(), || {
            "there are more resolve targets than colour attachments".to_owned()
        })
    }

    fn check_heap(&self, pipeline: &Pipeline) -> Verdict {
        use vk::DescriptorType as Kind;
        let computes_with_heaps = pipeline.kind == PipelineKind::Compute && pipeline.bindings.is_empty();
        pipeline.heap.iter().try_for_each(|Binding { binding: index, kind, descriptors, .. }| {
            ensure(computes_with_heaps, || {
                "a pipeline uses sets or heaps, and only a compute pipeline uses heaps".to_owned()
            })?;
            ensure(*index <= MAX_BINDING, || format!("the limit for a heap index is {MAX_BINDING}"))?;
            let barred = [Kind::COMBINED_IMAGE_SAMPLER, Kind::UNIFORM_BUFFER_DYNAMIC, Kind::STORAGE_BUFFER_DYNAMIC];
            ensure(!barred.contains(kind), || format!("a heap holds no descriptor of the type {kind:?}"))?;
            let sound = descriptors.iter().try_for_each(|one| self.check_descriptor(*kind, one));
            sound.map_err(|cause| format!("heap index {index}: {cause}"))
        })
    }

    fn check_binding(&self, binding: &Binding) -> Verdict {
        let sound = ensure(binding.binding <= MAX_BINDING, || format!("the limit for a binding is {MAX_BINDING}"))
            .and_then(|()| ensure(!binding.descriptors.is_empty(), || "it has no descriptor".to_owned()))
            .and_then(|()| binding.descriptors.iter().try_for_each(|one| self.check_descriptor(binding.kind, one)));
        sound.map_err(|cause| format!("set {}, binding {}: {cause}", binding.set, binding.binding))
    }

    fn check_descriptor(&self, kind: vk::DescriptorType, descriptor: &Descriptor) -> Verdict {
        use vk::DescriptorType as Kind;
        if matches!(kind, Kind::SAMPLER | Kind::COMBINED_IMAGE_SAMPLER) {
            ensure(descriptor.sampler.is_some(), || "it needs a sampler".to_owned())?;
        }
        let resource = || descriptor.resource.ok_or("it needs a buffer or an image");
        match kind {
            Kind::SAMPLER => Ok(()),
            Kind::ACCELERATION_STRUCTURE_KHR => {
                let top = descriptor.structure.is_some_and(|id| matches!(self[id], AccelerationStructure::Top(_)));
                ensure(top, || "it needs a top-level acceleration structure".to_owned())
            }
            Kind::SAMPLED_IMAGE | Kind::STORAGE_IMAGE | Kind::COMBINED_IMAGE_SAMPLER | Kind::INPUT_ATTACHMENT => {
                self.check_level(Attachment { resource: resource()?, mip_level: descriptor.base_mip_level }).map(drop)
            }
            _ => {
                let buffer = &self[resource()?];
                let texels = matches!(kind, Kind::UNIFORM_TEXEL_BUFFER | Kind::STORAGE_TEXEL_BUFFER);
                ensure(!texels || buffer.format.is_some(), || format!("'{}' has no texel format", buffer.name))?;
                let range = self.range_of(descriptor);
                let end = descriptor.offset.saturating_add(descriptor.dynamic_offset.into()).saturating_add(range);
                ensure(range > 0 && end <= buffer.size() as u64, || {
                    format!("the range is empty or leaves '{}', which has {} bytes", buffer.name, buffer.size())
                })
            }
        }
    }

    fn check_readable(&self, id: ResourceId) -> Verdict {
        ensure(self[id].image.is_none_or(|image| image.samples == 1), || {
            format!("'{}' is multisampled, so it has no bytes to read; resolve it first", self[id].name)
        })
    }

    fn check_comparable(&self, id: ResourceId) -> Verdict {
        self.check_readable(id)?;
        ensure(!self[id].format.is_some_and(Format::is_compressed), || {
            format!("'{}' is compressed, so only a shader can read its texels", self[id].name)
        })
    }

    fn check_command(&self, command: &Command) -> Verdict {
        let has = |pipeline: &Pipeline, stage| pipeline.stages.iter().any(|attached| attached.stage == stage);
        match command {
            &Command::Dispatch { pipeline, .. } => {
                ensure(has(&self[pipeline], Stage::Compute) || has(&self[pipeline], Stage::Mesh), || {
                    "only a compute or mesh pipeline runs in workgroups".to_owned()
                })
            }
            &Command::Draw { pipeline, .. } => {
                ensure(has(&self[pipeline], Stage::Vertex), || {
                    "only a pipeline with a vertex shader draws".to_owned()
                })?;
                let topology = self[pipeline].as_graphics().map(|graphics| graphics.topology);
                let patches = topology == Some(vk::PrimitiveTopology::PATCH_LIST);
                ensure(patches == has(&self[pipeline], Stage::TessControl), || {
                    "patches are drawn with tessellation shaders, and those draw only patches".to_owned()
                })
            }
            Command::TraceRays { pipeline, tables, .. } => {
                let traces = matches!(self[*pipeline].kind, PipelineKind::RayTracing(_));
                ensure(traces && !tables[0].is_empty(), || {
                    "tracing rays needs a ray-tracing pipeline and a ray generation table".to_owned()
                })
            }
            &Command::Clear { target, value } => {
                self.check_level(target)?;
                ensure(self.image(target.resource)?.0.is_color() == matches!(value, ClearValue::Color(_)), || {
                    format!("the clear value does not fit the format of '{}'", self[target.resource].name)
                })
            }
            Command::Write { resource, offset, bytes } => {
                self.check_readable(*resource)?;
                ensure(offset.saturating_add(bytes.len()) <= self[*resource].size(), || {
                    format!("the write passes the end of '{}'", self[*resource].name)
                })
            }
            &Command::WriteAddress { of, to, offset } => {
                ensure(self[of].image.is_none(), || format!("'{}' is an image, which has no address", self[of].name))?;
                self.check_readable(to)?;
                ensure(offset.saturating_add(size_of::<u64>()) <= self[to].size(), || {
                    format!("the address passes the end of '{}'", self[to].name)
                })
            }
            &Command::Copy { from, to } => {
                self.check_readable(from).and(self.check_readable(to))?;
                ensure(self[from].size() <= self[to].size(), || {
                    format!("'{}' does not fit into '{}'", self[from].name, self[to].name)
                })
            }
            Command::Expect(expectation) => {
                self.check_comparable(expectation.resource)?;
                expectation.check.other().map_or(Ok(()), |other| self.check_comparable(other))?;
                match expectation.check {
                    Check::Pixels { .. } => self.image(expectation.resource).map(drop),
                    Check::LooksLike { other, .. } => {
                        ensure(self.image(expectation.resource)? == self.image(other)?, || {
                            "images are compared by their looks only if they have one format and size".to_owned()
                        })
                    }
                    _ => Ok(()),
                }
            }
            Command::ExpectText(text) => text.resources().try_for_each(|id| self.check_readable(id)),
            Command::ExpectPrinted { .. } => Ok(()),
            Command::Repeat { commands, .. } => commands.iter().try_for_each(|command| self.check_command(command)),
        }
    }
}

/// `group` are the bindings with one set and number.
fn check_sparse_array(group: &[Binding]) -> Verdict {
    use vk::DescriptorType as Kind;
    if group.len() == 1 && !group[0].is_sparse() {
        return Ok(());
    }
    let (mut taken, mut elements) = (HashSet::new(), group.iter().flat_map(Binding::elements));
    let barred = [Kind::UNIFORM_BUFFER_DYNAMIC, Kind::STORAGE_BUFFER_DYNAMIC, Kind::INPUT_ATTACHMENT];
    let sound = elements.try_for_each(|(index, _)| {
        ensure(index <= MAX_BINDING, || format!("the limit for an index is {MAX_BINDING}"))?;
        ensure(taken.insert(index), || format!("two descriptors have the index {index}"))
    });
    let sound = sound.and(ensure(group.iter().all(|binding| !barred.contains(&binding.kind)), || {
        "a sparse array holds neither dynamic buffers nor input attachments".to_owned()
    }));
    sound.map_err(|cause| format!("set {}, binding {}: {cause}", group[0].set, group[0].binding))
}

fn count(commands: &[Command]) -> u64 {
    let runs = |command: &Command| match command {
        Command::Repeat { count: times, commands } => count(commands).max(1).saturating_mul((*times).into()),
        _ => 1,
    };
    commands.iter().map(runs).fold(0, u64::saturating_add)
}
