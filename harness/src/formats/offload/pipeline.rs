//! The YAML part of an offload test: its stages, and the command that runs them.

use std::collections::HashMap;

use super::buffers::{Buffer, specialization};
use super::yaml::Node;
use super::{rays, results};
use crate::formats::budget::Budget;
use crate::formats::{Refusal, Result};
use crate::test::{
    Code, Pipeline, PipelineKind, PipelineStage, ResourceId, SamplerId, Shader, Stage, StructureId, Test,
};

/// `None` is a stage of a ray-tracing pipeline.
const STAGES: [(&str, Option<Stage>); 14] = [
    ("Compute", Some(Stage::Compute)),
    ("Vertex", Some(Stage::Vertex)),
    ("Hull", Some(Stage::TessControl)),
    ("Domain", Some(Stage::TessEvaluation)),
    ("Geometry", Some(Stage::Geometry)),
    ("Pixel", Some(Stage::Fragment)),
    ("Amplification", Some(Stage::Task)),
    ("Mesh", Some(Stage::Mesh)),
    ("RayGeneration", None),
    ("Intersection", None),
    ("AnyHit", None),
    ("ClosestHit", None),
    ("Miss", None),
    ("Callable", None),
];

/// Adds one run of the suite's runner to a test.
pub struct Reader<'a> {
    pub test: &'a mut Test,
    pub budget: &'a mut Budget,
    pub buffers: HashMap<&'a str, Buffer<'a>>,
    /// The buffers in the order of the file.
    pub declared: Vec<Buffer<'a>>,
    /// The counters of each buffer that has any, by its first resource.
    pub counters: HashMap<ResourceId, Vec<ResourceId>>,
    pub samplers: HashMap<&'a str, SamplerId>,
    /// Each top-level acceleration structure, or array of them.
    pub scenes: HashMap<&'a str, Vec<StructureId>>,
}

impl<'a> Reader<'a> {
    pub fn new(test: &'a mut Test, budget: &'a mut Budget) -> Reader<'a> {
        // Direct3D defines accesses out of bounds, and these tests rely on that.
        test.requirements.features = vec!["robustBufferAccess".to_owned()];
        let (buffers, declared, counters, samplers, scenes) = Default::default();
        Reader { test, budget, buffers, declared, counters, samplers, scenes }
    }

    /// `shaders` are the modules of the stages, in the order of `Shaders`.
    pub fn pipeline(&mut self, root: &'a Node, shaders: Vec<Shader>) -> Result<(), Refusal> {
        let stages = self.stages(root.need("Shaders")?, shaders)?;
        root.only(
            "Shaders Buffers Samplers AccelerationStructures DescriptorSets Results DispatchParameters PushConstants \
            RuntimeSettings Bindings StencilState",
        )?;
        root.list("Buffers")?.iter().try_for_each(|node| self.buffer(node))?;
        root.list("Samplers")?.iter().try_for_each(|node| self.sampler(node))?;
        root.get("AccelerationStructures").map_or(Ok(()), |node| rays::read(self, node))?;

        let has = |wanted| stages.iter().any(|stage| stage.stage == wanted);
        let (draws, computes) = (has(Stage::Vertex), has(Stage::Compute));
        let keys = if draws { "VertexCount InstanceCount FirstVertex FirstInstance" } else { "DispatchGroupCount" };
        root.get("DispatchParameters").map(|node| node.only(keys)).transpose()?;
        let kind = match root.get("Bindings").or(root.get("StencilState")) {
            Some(node) if computes => return Err(node.error("only a graphics pipeline has this").into()),
            _ if computes => PipelineKind::Compute,
            _ => PipelineKind::Graphics(Box::new(self.graphics(root)?)),
        };
        let mut pipeline = Pipeline { stages, ..Pipeline::new(kind) };
        self.descriptor_sets(&mut pipeline, root.list("DescriptorSets")?)?;
        pipeline.push_constants = self.push_constants(root.list("PushConstants")?)?;
        match pipeline.as_graphics().filter(|_| draws).map(|graphics| self.draw(root, graphics)).transpose()? {
            Some(draw) => self.test.draw(pipeline, draw),
            None => self.test.dispatch(pipeline, groups(root)?),
        }
        root.here(self.test.commands.last().map_or(Ok(()), |run| self.test.check_step(run)))?;
        Ok(root.list("Results")?.iter().try_for_each(|node| results::read(self, node))?)
    }

    fn stages(&mut self, list: &Node, shaders: Vec<Shader>) -> Result<Vec<PipelineStage>, Refusal> {
        let nodes = list.items()?;
        let kinds = nodes.iter().map(|node| node.need("Stage")?.choice("stage", &STAGES));
        let Some(kinds) = kinds.collect::<Result<Option<Vec<_>>>>()? else {
            return Err(Refusal::Unsupported(
                "the harness does not run this format's ray-tracing pipelines".to_owned(),
            ));
        };
        if nodes.len() != shaders.len() || nodes.is_empty() {
            let (wanted, given) = (nodes.len(), shaders.len());
            return Err(list
                .error(format!("Shaders has {wanted} entries, and %offloader gets {given} modules"))
                .into());
        }
        let mut stages = Vec::new();
        for ((node, stage), mut shader) in nodes.iter().zip(kinds).zip(shaders) {
            let entry =
                node.only("Stage Entry DispatchSize SpecializationConstants")?.need("Entry")?.text()?.to_owned();
            if let Code::Source(source) = &mut shader.code {
                node.here(self.budget.items::<u8>(source.text.len()))?;
                (source.stage, source.entry) = (stage, entry.clone());
            }
            let specialization =
                node.list("SpecializationConstants")?.iter().map(specialization).collect::<Result<_>>()?;
            stages.push(PipelineStage {
                entry,
                specialization,
                ..PipelineStage::new(self.test.add_shader(shader), stage)
            });
        }
        Ok(stages)
    }
}

/// Older tests give the number of workgroups with their shader.
fn groups(root: &Node) -> Result<[u32; 3]> {
    let older = root.list("Shaders")?.iter().find_map(|stage| stage.get("DispatchSize"));
    let groups = root.get("DispatchParameters").and_then(|node| node.get("DispatchGroupCount")).or(older);
    match groups.map(|node| node.items().map(|items| (node, items))).transpose()? {
        None => Ok([1; 3]),
        Some((_, [x, y, z])) => Ok([x.count()?, y.count()?, z.count()?]),
        Some((node, _)) => Err(node.error("a dispatch has three sizes")),
    }
}
