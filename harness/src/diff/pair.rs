//! Two modules with the resources that they share. It turns inputs into a test for each.

use std::collections::HashMap;

use super::constants::{self, ConstantPool, Specialization};
use super::inputs::{Inputs, Patch, Reach, Seeder};
use super::interface::Interface;
use super::launch::{self, Launch};
use super::plan::{Plan, Shape};
use super::stages::{self, Rig};
use super::{Settings, Side};
use crate::backend::reference::trace::{Input, Trace};
use crate::test::{Command, Scalar, Shader, Test, Value};

/// With these, a run-time array is as if zeros followed it, and so is an image.
const ROBUSTNESS: [&str; 2] = ["robustBufferAccess", "robustImageAccess"];

pub(super) struct Pair {
    pub interfaces: [Interface; 2],
    pub plan: Plan,
    pub constants: ConstantPool,
    pub seeder: Seeder,
    rigs: [Rig; 2],
    groups: u32,
    /// Of the workgroups, for each specialization so far.
    sizes: HashMap<Specialization, Option<[u32; 3]>>,
}

impl Pair {
    pub fn new(interfaces: [Interface; 2], sides: &[Side; 2], settings: Settings) -> Result<Pair, String> {
        let mut plan = Plan::new(&interfaces);
        let mut rig = |side: usize| {
            stages::rig(&interfaces, side, &mut plan).map_err(|cause| format!("{}: {cause}", sides[side].name))
        };
        let (rigs, constants) = ([rig(0)?, rig(1)?], ConstantPool::new(&interfaces));
        let (seeder, groups, sizes) = (Seeder::new(settings.seed), settings.groups, HashMap::new());
        Ok(Pair { interfaces, plan, constants, seeder, rigs, groups, sizes })
    }

    /// `None` if the specialization does not suit the modules.
    pub fn experiment(&mut self, inputs: &Inputs) -> Option<Experiment> {
        let specialization = self.constants.specialization(inputs);
        let size = (*self.sizes.entry(specialization.clone()).or_insert_with(|| {
            let [first, second] = self.interfaces.each_ref().map(|it| constants::specialized_size(it, &specialization));
            second.and(first)
        }))?;
        let launch = Launch::new(inputs, self.groups, size, &mut self.seeder.random(inputs.round, "launch"));
        let resources = self.seeder.resources(&self.plan, inputs, &launch);
        let mut test = Test { resources, samplers: self.seeder.samplers(&self.plan, inputs.round), ..Test::default() };
        test.requirements.features = ROBUSTNESS.map(str::to_owned).into();
        Some(Experiment { test, launch, specialization })
    }

    /// Makes an experiment's test run one of the modules.
    pub fn select<'a>(&self, experiment: &'a mut Experiment, side: usize) -> &'a Test {
        let (Experiment { test, launch, specialization }, rig) = (experiment, &self.rigs[side]);
        (test.shaders, test.pipelines, test.commands) = (rig.shaders.clone(), Vec::new(), Vec::new());
        for (to, store) in self.plan.ids().zip(&self.plan.stores).take(test.resources.len()) {
            let addresses = store.addresses.iter().filter(|(_, of)| of.0 < test.resources.len());
            test.commands.extend(addresses.map(|(&offset, &of)| Command::WriteAddress { of, to, offset }));
        }
        let mut pipeline = rig.pipeline.clone();
        pipeline.stages.last_mut().into_iter().for_each(|subject| subject.specialization = specialization.clone());
        launch.run(self.interfaces[side].stage, pipeline, test);
        test
    }

    /// The shaders of one side, if `twin` were its module. That must have the same interface.
    pub fn shaders_with(&mut self, side: usize, twin: Interface) -> Option<Vec<Shader>> {
        let original = std::mem::replace(&mut self.interfaces[side], twin);
        let rig = stages::rig(&self.interfaces, side, &mut self.plan);
        self.interfaces[side] = original;
        rig.ok().filter(|rig| rig.pipeline == self.rigs[side].pipeline).map(|rig| rig.shaders)
    }

    /// The input that a trace's label stands for, with its type, if a search may change it.
    pub fn resolve(&self, label: Input) -> Option<(Input, Scalar)> {
        let (id, byte) = match label {
            Input::Constant(id) => return Some((label, self.constants.specializable.get(&id)?.scalar)),
            Input::BuiltIn(built_in, component) => return Some((label, launch::scalar_of(built_in, component)?)),
            Input::PushConstants(byte) => (self.plan.push_constants?, byte),
            Input::Resource(id, byte) => (id, byte),
        };
        let store = self.plan.stores.get(id.0)?;
        let offset = match &store.shape {
            Shape::Image(..) => byte,
            Shape::Corners(_) => byte & !15,
            Shape::Buffer(layout) => layout.cell_at(byte)?.0,
            Shape::Captured(_) | Shape::Attachment(..) => return None,
        };
        let is_address = store.addresses.range(offset.saturating_sub(4)..=offset).next().is_some();
        Some((Input::Resource(id, offset), store.scalar_at(offset).filter(|_| !is_address)?))
    }

    /// `None` where it differs from place to place.
    pub fn value(&mut self, inputs: &Inputs, input: Input) -> Option<Value> {
        match (inputs.patches.get(&input), input) {
            (Some(patch), _) => (patch.reach != Reach::Half).then_some(patch.value),
            (None, Input::Resource(id, offset)) => self.seeder.seeded(&self.plan, inputs.round, id, offset),
            (None, Input::Constant(id)) => Some(self.constants.specializable.get(&id)?.default),
            (None, _) => None,
        }
    }

    /// Takes in what a run has shown about integers. The value says whether one of them has become an address.
    pub fn learn(&mut self, trace: &Trace, side: usize, test: &Test) -> bool {
        for &(label, usage) in &trace.usages {
            if let Some((input, _)) = self.resolve(label).filter(|(_, scalar)| !scalar.is_float()) {
                self.seeder.learn(&self.plan, input, usage);
            }
        }
        let known = self.plan.stores.len();
        for (&label, &(address, pointee)) in &trace.addresses {
            let Some((Input::Resource(id, offset), scalar)) = self.resolve(label) else { continue };
            // An index may have been added, but only the address itself has its high word.
            let stored = Scalar::U64.read(&test[id].data, offset & !7).map(|it| it.to_int() as u64);
            let is_whole = scalar.size() == 8 || stored.is_some_and(|it| it >> 32 != 0 && it >> 32 == address >> 32);
            if is_whole && !scalar.is_float() && stored.is_some() {
                // An address that cannot be seeded stays a number, and its runs are discarded.
                _ = self.plan.add_address(&self.interfaces[side], (id, offset & !7), pointee, 1);
            }
        }
        self.plan.stores.len() > known
    }

    /// What a search has set, for people.
    pub fn describe(&self, inputs: &Inputs) -> Vec<String> {
        let line = |(&input, patch): (&Input, &Patch)| {
            let name = match input {
                Input::Constant(id) => self.constants.specializable.get(&id)?.name.clone(),
                Input::BuiltIn(built_in, component) => format!("{built_in:?}[{component}] up to"),
                Input::Resource(id, offset) => match self.plan[id].shape.layout() {
                    Some(layout) => join(&self.plan[id].name, &layout.cells.get(&offset)?.name),
                    None => format!("channel {offset} of {}", self.plan[id].name),
                },
                Input::PushConstants(_) => return None,
            };
            let (_, scalar) = self.resolve(input)?;
            let sign = if matches!(input, Input::BuiltIn(..)) { "" } else { " =" };
            Some(format!("{name}{sign} {}", scalar.show(scalar.round(patch.value))))
        };
        inputs.patches.iter().filter_map(line).collect()
    }
}

/// The name of a member of a block, which may have none itself.
pub(super) fn join(block: &str, member: &str) -> String {
    format!("{block}{member}").trim_start_matches('.').to_owned()
}

/// The resources of one set of inputs, for either module.
pub(super) struct Experiment {
    pub test: Test,
    launch: Launch,
    specialization: Specialization,
}
