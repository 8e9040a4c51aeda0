//! Builds the pipeline that feeds one shader and collects its outputs.

use std::collections::BTreeMap;
use std::rc::Rc;

use ash::vk::{CompareOp, DescriptorType, PrimitiveTopology};
use spirv::{BuiltIn, Capability, StorageClass};

use super::capture::{self, Capture, StageOutput, captured};
use super::interface::{Interface, Leaf};
use super::plan::{Layout, Plan, Shape};
use super::{bindings, feeder};
use crate::module::Editor;
use crate::test::{
    Attachment, Code, Format, Graphics, Pipeline, PipelineKind, PipelineStage, ResourceId, Scalar, Shader, ShaderId,
    Stage, VertexInput,
};
use crate::{Session, SessionOptions};

const MAX_LOCATIONS: u32 = 128;

/// The shader that is compared. A fragment shader's feeder follows it.
pub(super) const SUBJECT: ShaderId = ShaderId(0);

/// What stays the same in every run of one module.
pub(super) struct Rig {
    pub shaders: Vec<Shader>,
    /// Its last stage is the subject.
    pub pipeline: Pipeline,
}

pub(super) fn rig(interfaces: &[Interface; 2], side: usize, plan: &mut Plan) -> Result<Rig, String> {
    let interface = &interfaces[side];
    let (mut module, mut pipeline) = (Editor::new(&interface.module), Pipeline::new(PipelineKind::Compute));
    bindings::bind((interfaces, side), plan, &mut module, &mut pipeline)?;
    let (outputs, binding, mut feeder) = (stage_outputs(interface)?, pipeline.bindings.len() as u32, None);
    if located_inputs(interface).any(|(_, leaf, _)| leaf.location >= MAX_LOCATIONS) {
        return Err(format!("an input lies past location {MAX_LOCATIONS}"));
    }
    match interface.stage {
        Stage::Vertex => {
            let (buffer, offsets) = capture_buffer(interfaces, &outputs, plan)?;
            capture::wrap(&interface.module, &mut module, &outputs, Some(Capture { binding, offsets }));
            pipeline = pipeline.bind(0, binding, DescriptorType::STORAGE_BUFFER, buffer);
            pipeline.kind = PipelineKind::Graphics(Box::new(vertex_state(interfaces, side, plan)?));
        }
        Stage::Fragment => {
            capture::wrap(&interface.module, &mut module, &outputs, None);
            let layout = input_layout(interfaces, |leaf, scalar| (feeder::offset_of(leaf), captured(scalar)));
            feeder = Some(compile_vertex_shader(feeder::source(interface, binding, layout.size().max(32))?)?);
            let corners = plan.store("corners", "", false, || Shape::Corners(layout));
            pipeline = pipeline.bind(0, binding, DescriptorType::UNIFORM_BUFFER, corners);
            pipeline.stages.push(PipelineStage::new(ShaderId(1), Stage::Vertex));
            pipeline.kind = PipelineKind::Graphics(Box::new(fragment_state(&outputs, plan)?));
        }
        _ => {}
    }
    let entry = interface.entry.clone();
    let subject = Shader::new(&entry, Code::Words(module.words()));
    pipeline.stages.push(PipelineStage { entry, ..PipelineStage::new(SUBJECT, interface.stage) });
    Ok(Rig { shaders: [subject].into_iter().chain(feeder).collect(), pipeline })
}

fn compile_vertex_shader(text: String) -> Result<Shader, String> {
    let session = Session::new(&SessionOptions::new().with_device(crate::device::REFERENCE))?;
    let compiled = session.compile(&Shader::glsl(Stage::Vertex, text));
    let words = compiled.map_err(|problem| format!("no vertex shader can feed it: {problem}"))?.words;
    Ok(Shader::new("feeder", Code::Words(words)))
}

fn stage_outputs(interface: &Interface) -> Result<Vec<StageOutput<'_>>, String> {
    // Blocks of built-ins declare these even where the module may not touch them.
    let is_usable = |leaf: &Leaf| match leaf.builtin {
        Some(BuiltIn::ClipDistance) => interface.module.has_capability(Capability::ClipDistance),
        Some(BuiltIn::CullDistance) => interface.module.has_capability(Capability::CullDistance),
        Some(BuiltIn::SampleMask | BuiltIn::FragStencilRefEXT) => false,
        _ => leaf.pointee.is_none(),
    };
    let leaves = interface.leaves(StorageClass::Output).filter(|(_, leaf)| is_usable(leaf));
    let outputs: Vec<StageOutput> =
        leaves.filter_map(|(variable, leaf)| Some((variable, leaf, leaf.scalar?))).collect();
    let is_placed = |output: &StageOutput| output.1.builtin.is_some() || output.1.location < MAX_LOCATIONS;
    outputs
        .iter()
        .all(is_placed)
        .then_some(outputs)
        .ok_or_else(|| format!("an output lies past location {MAX_LOCATIONS}"))
}

/// A buffer with a word for each output of either module, and where `outputs` are in it.
fn capture_buffer(
    interfaces: &[Interface; 2],
    outputs: &[StageOutput],
    plan: &mut Plan,
) -> Result<(ResourceId, Vec<usize>), String> {
    let (mut layout, mut offsets) = (Layout::default(), BTreeMap::new());
    let key = |&(_, leaf, scalar): &StageOutput| (leaf.stage_key(), scalar.is_float());
    for output @ (variable, leaf, scalar) in [stage_outputs(&interfaces[0])?, stage_outputs(&interfaces[1])?].concat() {
        let next = 4 * offsets.len();
        let offset = *offsets.entry(key(&output)).or_insert(next);
        layout.add(offset, captured(scalar), format!("{}{}", variable.name, leaf.name), None);
    }
    let buffer = plan.store("captured", "", true, || Shape::Captured(Rc::new(layout)));
    Ok((buffer, outputs.iter().map(|output| offsets[&key(output)]).collect()))
}

/// The inputs of the stage that have locations.
fn located_inputs(interface: &Interface) -> impl Iterator<Item = StageOutput<'_>> {
    let leaves = interface.leaves(StorageClass::Input).filter(|(_, leaf)| leaf.builtin.is_none());
    leaves.filter_map(|(variable, leaf)| Some((variable, leaf, leaf.scalar?)))
}

/// `place` gives the offset and the type with which an input is stored.
fn input_layout(interfaces: &[Interface; 2], place: impl Fn(&Leaf, Scalar) -> (usize, Scalar)) -> Rc<Layout> {
    let mut layout = Layout::default();
    let inputs = interfaces.iter().flat_map(located_inputs);
    for (variable, leaf, scalar) in inputs.filter(|(_, leaf, _)| leaf.location < MAX_LOCATIONS) {
        let (offset, stored) = place(leaf, scalar);
        layout.add(offset, stored, format!("{}{}", variable.name, leaf.name), leaf.is_diagonal);
    }
    Rc::new(layout)
}

fn vertex_state(interfaces: &[Interface; 2], side: usize, plan: &mut Plan) -> Result<Graphics, String> {
    let offset =
        |leaf: &Leaf, scalar: Scalar| 16 * leaf.location as usize + leaf.component as usize * scalar.size().min(4);
    let layout = input_layout(interfaces, |leaf, scalar| (offset(leaf, scalar), scalar));
    let resource = plan.store("attributes", "", false, || Shape::Buffer(layout));
    let mut inputs = BTreeMap::new();
    for (_, leaf, scalar) in located_inputs(&interfaces[side]) {
        // Three or four 64-bit components are one attribute that takes two locations.
        let spills = scalar.size() == 8 && leaf.name.ends_with(['z', 'w']);
        let format = Format::of(scalar, if scalar.size() == 8 && !spills { 2 } else { 4 });
        let location = leaf.location.saturating_sub(spills.into());
        let input = VertexInput::new(location, resource, format.ok_or("a vertex input has no format")?);
        inputs.insert(location, VertexInput { stride: 0, offset: 16 * location, ..input });
    }
    let (topology, vertex_inputs) = (PrimitiveTopology::POINT_LIST, inputs.into_values().collect());
    Ok(Graphics { topology, vertex_inputs, rasterizer_discard: true, ..Graphics::new([1, 1]) })
}

/// Depth is always written, so that it shows which fragments were discarded.
fn fragment_state(outputs: &[StageOutput], plan: &mut Plan) -> Result<Graphics, String> {
    let depth = || Shape::Attachment(Format::named("D32_SFLOAT"), [Some("the depth".to_owned()), None, None, None]);
    let mut graphics = Graphics {
        topology: PrimitiveTopology::TRIANGLE_LIST,
        depth_stencil: Some(plan.store("depth", "depth", true, depth)),
        depth_test: true,
        depth_write: true,
        depth_compare: CompareOp::ALWAYS,
        ..Graphics::new([1, 1])
    };
    for &(variable, leaf, scalar) in outputs.iter().filter(|output| output.1.builtin.is_none()) {
        let format = Format::of(captured(scalar), 4).ok_or("an output has no format")?;
        let key = format!("location {} {}", leaf.location, format.name());
        let id = plan.store(&key, &variable.name, true, || Shape::Attachment(format, Default::default()));
        if let Shape::Attachment(_, names) = &mut plan.stores[id.0].shape {
            names[leaf.component as usize % 4].get_or_insert(format!("{}{}", variable.name, leaf.name));
        }
        let location = leaf.location as usize;
        graphics.colors.resize(graphics.colors.len().max(location + 1), None);
        graphics.colors[location] = Some(Attachment::new(id));
    }
    Ok(graphics)
}
