//! Builds the test that feeds one shader and collects its outputs.

use std::collections::BTreeMap;
use std::fmt::Write;

use ash::vk::{CompareOp, DescriptorType, PrimitiveTopology};
use spirv::{BuiltIn, Capability, StorageClass};

use super::capture::{self, StageOutput, blank, captured};
use super::inputs::Inputs;
use super::interface::{Interface, Leaf};
use super::{Encoding, Experiment, Output, bindings};
use crate::module::Editor;
use crate::test::{
    Attachment, Code, Draw, Format, Graphics, Image, Pipeline, PipelineKind, PipelineStage, Resource, ResourceId,
    Scalar, Shader, Stage, VertexInput,
};

const SIDE: u32 = 4;
const PIXELS: usize = (SIDE * SIDE) as usize;
const MAX_LOCATIONS: u32 = 128;

pub(super) fn experiment(interface: &Interface, inputs: &mut Inputs, groups: u32) -> Result<Experiment, String> {
    let mut experiment = Experiment::default();
    let (mut module, mut pipeline) = (Editor::new(&interface.module), Pipeline::new(PipelineKind::Compute));
    bindings::bind(interface, &mut module, &mut pipeline, &mut experiment, inputs)?;
    let outputs = stage_outputs(interface)?;
    match interface.stage {
        Stage::Vertex => {
            let binding = pipeline.bindings.len() as u32;
            capture::wrap(&interface.module, &mut module, &outputs, Some(binding));
            pipeline =
                pipeline.bind(0, binding, DescriptorType::STORAGE_BUFFER, capture_buffer(&outputs, &mut experiment));
            pipeline.kind = PipelineKind::Graphics(Box::new(vertex_state(interface, inputs, &mut experiment)?));
        }
        Stage::Fragment => {
            capture::wrap(&interface.module, &mut module, &outputs, None);
            let feeder = experiment.test.add_shader(Shader::glsl(Stage::Vertex, feeder(interface, inputs)?));
            pipeline.stages.push(PipelineStage::new(feeder, Stage::Vertex));
            pipeline.kind = PipelineKind::Graphics(Box::new(fragment_state(&outputs, &mut experiment)?));
        }
        _ => {}
    }
    let test = &mut experiment.test;
    // Seeded indices may be out of range, where only this makes the results the same each time.
    test.requirements.features.push("robustBufferAccess".to_owned());
    let shader = test.add_shader(Shader::new(&interface.entry, Code::Words(module.words())));
    pipeline
        .stages
        .push(PipelineStage { entry: interface.entry.clone(), ..PipelineStage::new(shader, interface.stage) });
    match interface.stage {
        Stage::Compute => test.dispatch(pipeline, [groups, 1, 1]),
        Stage::Vertex => test.draw(pipeline, Draw { first: 3, ..Draw::vertices(1) }),
        _ => test.draw(pipeline, Draw::vertices(3)),
    }
    Ok(experiment)
}

fn stage_outputs(interface: &Interface) -> Result<Vec<StageOutput<'_>>, String> {
    // Blocks of built-ins declare these even where the module may not touch them.
    let is_usable = |leaf: &Leaf| match leaf.builtin {
        Some(BuiltIn::ClipDistance) => interface.module.has_capability(Capability::ClipDistance),
        Some(BuiltIn::CullDistance) => interface.module.has_capability(Capability::CullDistance),
        Some(BuiltIn::SampleMask | BuiltIn::FragStencilRefEXT) => false,
        _ => true,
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

fn capture_buffer(outputs: &[StageOutput], experiment: &mut Experiment) -> ResourceId {
    let mut data = vec![0; 4];
    let resource = ResourceId(experiment.test.resources.len());
    for (&(variable, leaf, scalar), offset) in outputs.iter().zip((0..).step_by(4)) {
        captured(scalar).write(&mut data, offset, blank(scalar).into());
        let (key, name) = (leaf.stage_key(), format!("{}{}", variable.name, leaf.name));
        experiment.outputs.push(Output { key, name, resource, offset, encoding: Encoding::Plain(captured(scalar)) });
    }
    experiment.test.add_resource(Resource::buffer("captured outputs", &data))
}

/// The scalar at each location and component of the stage's inputs.
fn located_inputs(interface: &Interface) -> BTreeMap<u32, BTreeMap<u32, Scalar>> {
    let mut locations = BTreeMap::<_, BTreeMap<_, _>>::new();
    for (_, leaf) in interface.leaves(StorageClass::Input).filter(|(_, leaf)| leaf.builtin.is_none()) {
        locations.entry(leaf.location).or_default().extend(leaf.scalar.map(|scalar| (leaf.component, scalar)));
    }
    locations
}

fn vertex_state(interface: &Interface, inputs: &Inputs, experiment: &mut Experiment) -> Result<Graphics, String> {
    let mut graphics =
        Graphics { topology: PrimitiveTopology::POINT_LIST, rasterizer_discard: true, ..Graphics::new([1, 1]) };
    for (location, components) in located_inputs(interface) {
        let Some(&scalar) = components.values().next() else { continue };
        let format =
            Format::of(scalar, if scalar.size() == 8 { 2 } else { 4 }).ok_or("a vertex input has no format")?;
        let (mut source, mut data) = (inputs.source(&format!("location {location}")), Vec::new());
        (0..4).for_each(|index| scalar.write(&mut data, index * scalar.size(), source.number(scalar)));
        let resource = experiment.test.add_resource(Resource::buffer(format!("location {location}"), &data));
        graphics.vertex_inputs.push(VertexInput { stride: 0, ..VertexInput::new(location, resource, format) });
    }
    Ok(graphics)
}

/// A vertex shader that covers the target, and gives each input of the fragment shader seeded values.
fn feeder(interface: &Interface, inputs: &Inputs) -> Result<String, String> {
    let (mut declarations, mut body) = (String::new(), String::new());
    for (location, components) in located_inputs(interface) {
        for (component, scalar) in components {
            let mut source = inputs.source(&format!("location {location} component {component}"));
            let [a, b, c] = [(); 3].map(|()| source.number(scalar));
            let kind = if scalar.is_float() {
                "float"
            } else if scalar.is_signed() {
                "int"
            } else {
                "uint"
            };
            let (ty, name) = (format!("{kind}{}_t", scalar.size() * 8), format!("v{location}_{component}"));
            _ = writeln!(declarations, "layout(location = {location}, component = {component}) out {ty} {name};");
            _ = writeln!(body, "    {name} = {ty}(vec3({a}, {b}, {c})[gl_VertexIndex]);");
        }
    }
    if declarations.lines().count() > 4 * MAX_LOCATIONS as usize {
        return Err(format!("its inputs take over {MAX_LOCATIONS} locations"));
    }
    Ok(format!(
        "#version 450\n#extension GL_EXT_shader_explicit_arithmetic_types : require\n{declarations}void main() {{\n{body}    \
         gl_Position = vec4(gl_VertexIndex == 1 ? 3 : -1, gl_VertexIndex == 2 ? 3 : -1, 0.25, 1);\n}}\n"
    ))
}

fn fragment_state(outputs: &[StageOutput], experiment: &mut Experiment) -> Result<Graphics, String> {
    let mut graphics = Graphics { topology: PrimitiveTopology::TRIANGLE_LIST, ..Graphics::new([SIDE; 2]) };
    for &(variable, leaf, scalar) in outputs {
        let is_depth = leaf.builtin == Some(BuiltIn::FragDepth);
        let format = if is_depth { Format::parse("D32_SFLOAT") } else { Format::of(captured(scalar), 4) }
            .ok_or("an output has no format")?;
        let image = || {
            Resource::image(
                &variable.name,
                format,
                Image::flat(SIDE, SIDE),
                format.encode([blank(scalar); 4]).repeat(PIXELS),
            )
        };
        let resource = if is_depth {
            (graphics.depth_test, graphics.depth_write, graphics.depth_compare) = (true, true, CompareOp::ALWAYS);
            *graphics.depth_stencil.get_or_insert_with(|| experiment.test.add_resource(image()))
        } else {
            let location = leaf.location as usize;
            graphics.colors.resize(graphics.colors.len().max(location + 1), None);
            graphics.colors[location]
                .get_or_insert_with(|| Attachment::new(experiment.test.add_resource(image())))
                .resource
        };
        for pixel in 0..PIXELS {
            let (x, y) = (pixel as u32 % SIDE, pixel as u32 / SIDE);
            let (key, name) =
                (format!("{} {pixel}", leaf.stage_key()), format!("{}{} at ({x}, {y})", variable.name, leaf.name));
            let (offset, encoding) =
                (pixel * format.texel_size(), Encoding::Channel(format, leaf.component as usize % 4));
            experiment.outputs.push(Output { key, name, resource, offset, encoding });
        }
    }
    Ok(graphics)
}
