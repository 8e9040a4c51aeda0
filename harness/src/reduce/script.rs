//! Edits of all that a test has besides the text of its shaders.

use std::ops::Range;

use super::reducer::chunks;
use crate::test::{Check, Code, Command, Pipeline, PipelineId, PipelineKind, ResourceId, ShaderId, Test};

/// How many runs of a resource's words are tried as zeros.
const MAX_ZEROED_RUNS: usize = 31;

pub enum Edit {
    Commands(Range<usize>),
    /// One of a command's counts becomes this.
    Count {
        command: usize,
        which: usize,
        new: u32,
    },
    Binding(PipelineId, usize),
    PushConstants(PipelineId),
    Specialization {
        pipeline: PipelineId,
        stage: usize,
        index: usize,
    },
    Flags(ShaderId, Range<usize>),
    Passes(ShaderId, Range<usize>),
    Truncate(ResourceId, usize),
    Zero(ResourceId, Range<usize>),
    Feature(usize),
    Extension(usize),
}

/// Each makes the test smaller.
pub fn edits(test: &Test) -> Vec<Edit> {
    let mut edits: Vec<_> = chunks(test.commands.len()).map(Edit::Commands).collect();
    for (command, mut copy) in test.commands.iter().cloned().enumerate() {
        for (which, &mut old) in counts(&mut copy).into_iter().enumerate() {
            let smaller = [1, old / 2, old.saturating_sub(1)].into_iter().filter(|new| (1..old).contains(new));
            edits.extend(smaller.map(|new| Edit::Count { command, which, new }));
        }
    }
    for (pipeline, it) in (0..).map(PipelineId).zip(&test.pipelines) {
        edits.extend((0..it.bindings.len()).map(|index| Edit::Binding(pipeline, index)));
        edits.extend(it.push_constants.map(|_| Edit::PushConstants(pipeline)));
        for (stage, it) in it.stages.iter().enumerate() {
            edits.extend((0..it.specialization.len()).map(|index| Edit::Specialization { pipeline, stage, index }));
        }
    }
    for (id, shader) in (0..).map(ShaderId).zip(&test.shaders) {
        let count = if let Code::Source(source) = &shader.code { source.flags.len() } else { 0 };
        // A flag may have its value in the next argument.
        let pairs = (2..=count).map(|end| end - 2..end);
        edits.extend(chunks(count).chain(pairs).map(|run| Edit::Flags(id, run)));
        edits.extend(chunks(shader.passes.len()).map(|run| Edit::Passes(id, run)));
    }
    (0..test.resources.len()).for_each(|index| edits.extend(data_edits(test, ResourceId(index))));
    edits.extend((0..test.requirements.features.len()).map(Edit::Feature));
    edits.extend((0..test.requirements.extensions.len()).map(Edit::Extension));
    edits
}

/// The numbers that are checked keep their first values, which show whether they have been written.
fn data_edits(test: &Test, id: ResourceId) -> impl Iterator<Item = Edit> {
    let (data, mut checked) = (&test[id].data, Vec::new());
    for command in &test.commands {
        match command {
            Command::Expect(it) if it.check.other() == Some(id) => checked.push(0..data.len()),
            Command::Expect(it) if it.resource == id => match &it.check {
                Check::Values(probes) => {
                    checked.extend(probes.iter().map(|it| it.offset..it.offset + it.scalar.size()))
                }
                _ => checked.push(0..data.len()),
            },
            _ => {}
        }
    }
    let half = (data.len() / 2).next_multiple_of(16);
    let can_shrink =
        test[id].image.is_none() && (1..data.len()).contains(&half) && checked.iter().all(|it| it.end <= half);
    let runs = chunks(data.len() / 4).take(MAX_ZEROED_RUNS).map(|words| 4 * words.start..4 * words.end);
    let is_free = move |run: &Range<usize>| checked.iter().all(|it| it.end <= run.start || run.end <= it.start);
    let runs = runs.filter(is_free).filter(|run| data[run.clone()].iter().any(|&byte| byte != 0));
    can_shrink.then_some(Edit::Truncate(id, half)).into_iter().chain(runs.map(move |run| Edit::Zero(id, run)))
}

fn counts(command: &mut Command) -> Vec<&mut u32> {
    match command {
        Command::Dispatch { groups, .. } => groups.iter_mut().collect(),
        Command::Draw { draw, .. } => vec![&mut draw.count, &mut draw.instances],
        Command::Repeat { count, .. } => vec![count],
        _ => Vec::new(),
    }
}

pub fn edited(original: &Test, edit: &Edit) -> Test {
    let mut test = original.clone();
    match *edit {
        Edit::Commands(ref run) => _ = test.commands.drain(run.clone()),
        Edit::Count { command, which, new } => *counts(&mut test.commands[command]).swap_remove(which) = new,
        Edit::Binding(pipeline, index) => _ = test[pipeline].bindings.remove(index),
        Edit::PushConstants(pipeline) => test[pipeline].push_constants = None,
        Edit::Specialization { pipeline, stage, index } => {
            _ = test[pipeline].stages[stage].specialization.remove(index)
        }
        Edit::Flags(id, ref run) => {
            if let Code::Source(source) = &mut test[id].code {
                source.flags.drain(run.clone());
            }
        }
        Edit::Passes(id, ref run) => _ = test[id].passes.drain(run.clone()),
        Edit::Truncate(id, size) => test[id].data.truncate(size),
        Edit::Zero(id, ref run) => test[id].data[run.clone()].fill(0),
        Edit::Feature(index) => _ = test.requirements.features.remove(index),
        Edit::Extension(index) => _ = test.requirements.extensions.remove(index),
    }
    pruned(test)
}

/// Without the pipelines, shaders, resources and samplers that no command needs.
pub fn pruned(mut test: Test) -> Test {
    let Test { shaders, resources, samplers, pipelines, commands, .. } = &mut test;
    // A library is used by another pipeline.
    if pipelines.iter().all(|it| !matches!(&it.kind, PipelineKind::RayTracing(rays) if !rays.libraries.is_empty())) {
        compact(pipelines, Uses::of(commands, &mut []).pipelines);
    }
    let uses = Uses::of(commands, pipelines);
    compact(shaders, uses.shaders);
    compact(resources, uses.resources);
    compact(samplers, uses.samplers);
    test
}

/// Keeps the items that `uses` name, and gives those their new places.
fn compact<T>(items: &mut Vec<T>, uses: Vec<&mut usize>) {
    let mut used: Vec<_> = uses.iter().map(|index| **index).collect();
    used.sort_unstable();
    used.dedup();
    uses.into_iter().for_each(|index| *index = used.partition_point(|other| other < index));
    let mut indices = 0..;
    items.retain(|_| indices.next().is_some_and(|index| used.binary_search(&index).is_ok()));
}

/// Every place that holds an id.
#[derive(Default)]
struct Uses<'a> {
    pipelines: Vec<&'a mut usize>,
    shaders: Vec<&'a mut usize>,
    resources: Vec<&'a mut usize>,
    samplers: Vec<&'a mut usize>,
}

impl<'a> Uses<'a> {
    fn of(commands: &'a mut [Command], pipelines: &'a mut [Pipeline]) -> Uses<'a> {
        let mut uses = Uses::default();
        commands.iter_mut().for_each(|command| uses.command(command));
        pipelines.iter_mut().for_each(|pipeline| uses.pipeline(pipeline));
        uses
    }

    fn add(&mut self, resources: impl IntoIterator<Item = &'a mut ResourceId>) {
        self.resources.extend(resources.into_iter().map(|id| &mut id.0));
    }

    fn command(&mut self, command: &'a mut Command) {
        match command {
            Command::Dispatch { pipeline, .. }
            | Command::Draw { pipeline, .. }
            | Command::TraceRays { pipeline, .. } => {
                self.pipelines.push(&mut pipeline.0);
            }
            Command::Clear { target, .. } => self.add([&mut target.resource]),
            Command::Write { resource, .. } => self.add([resource]),
            Command::WriteAddress { of: from, to, .. } | Command::Copy { from, to } => self.add([from, to]),
            Command::Expect(expectation) => {
                self.add([&mut expectation.resource].into_iter().chain(expectation.check.other_mut()))
            }
            Command::ExpectText(text) => {
                self.add(text.lines.iter_mut().flat_map(|line| &mut line.numbers).flat_map(|it| &mut it.resources));
            }
            Command::ExpectPrinted { .. } => {}
            Command::Repeat { commands, .. } => commands.iter_mut().for_each(|command| self.command(command)),
        }
    }

    fn pipeline(&mut self, Pipeline { stages, bindings, heap, push_constants, kind }: &'a mut Pipeline) {
        self.shaders.extend(stages.iter_mut().map(|stage| &mut stage.shader.0));
        self.add(push_constants);
        for descriptor in bindings.iter_mut().chain(heap).flat_map(|binding| &mut binding.descriptors) {
            self.add(&mut descriptor.resource);
            self.samplers.extend(descriptor.sampler.as_mut().map(|id| &mut id.0));
        }
        if let PipelineKind::Graphics(graphics) = kind {
            self.add(graphics.colors.iter_mut().flatten().map(|color| &mut color.resource));
            self.add(
                graphics.resolves.iter_mut().chain(&mut graphics.depth_stencil).chain(graphics.feedback.values_mut()),
            );
            self.add(graphics.vertex_inputs.iter_mut().map(|input| &mut input.resource));
            self.add(graphics.indices.as_mut().map(|(id, _)| id));
        }
    }
}
