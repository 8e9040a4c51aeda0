//! Matches what different stages declare.

use super::compare::Meeting;
use super::merge::global_key;
use super::{Linker, block_of, external_name, is_builtin, stage_of, with_storage};
use crate::base::HashMap;
use crate::hir::{Context, Unit, VariableId};
use crate::target::{Language, Stage};
use crate::types::Storage;

pub fn pipeline_position(stage: Stage) -> (u8, Stage) {
    let group = match stage {
        Stage::Fragment => 1,
        _ if stage == Stage::Compute || stage.is_ray_tracing() => 2,
        _ => 0,
    };
    (group, stage)
}

/// Whether the outputs of one stage are the inputs of another, when no stage is between them.
pub fn feeds(producer: Stage, consumer: Stage) -> bool {
    match consumer {
        Stage::Fragment => producer != Stage::Task,
        Stage::TessControl | Stage::TessEvaluation | Stage::Geometry => true,
        _ => false,
    }
}

fn between(first: Stage, second: Stage) -> String {
    format!("the {} and {} stages", first.name(), second.name())
}

impl Linker<'_> {
    /// Only GLSL matches by name: HLSL's stages meet by semantics and registers.
    pub fn match_stages(&mut self, units: &[Unit]) {
        if units.len() < 2 {
            return;
        }
        let by_name = units.iter().filter(|unit| unit.language == Language::Glsl);
        let stages: Vec<_> = by_name.filter_map(|unit| Some((stage_of(unit)?, unit))).collect();
        self.match_resources(&stages);
        for pair in stages.windows(2).filter(|pair| feeds(pair[0].0, pair[1].0)) {
            self.match_varyings(pair[0], pair[1]);
        }
    }

    fn match_resources(&mut self, stages: &[(Stage, &Unit)]) {
        let mut declared = HashMap::default();
        for &(stage, unit) in stages {
            for &id in &unit.globals {
                let storage = self.cx.variables[id].qualifiers.storage;
                if !matches!(storage, Storage::Uniform | Storage::Buffer | Storage::PushConstant) {
                    continue;
                }
                let (first_stage, first) = *declared.entry(global_key(self.cx, id)).or_insert((stage, id));
                if first != id {
                    let meeting = Meeting::Resource { precision_matters: unit.version.is_es() };
                    let pair = [first, id].map(|id| (id, self.cx.variables[id].ty));
                    self.match_variables(pair, meeting, &between(first_stage, stage));
                }
            }
        }
    }

    fn match_varyings(&mut self, producer: (Stage, &Unit), consumer: (Stage, &Unit)) {
        let places = between(producer.0, consumer.0);
        for (output, input) in namesakes(self.cx, producer.1, consumer.1) {
            let pair = [(output, producer.0), (input, consumer.0)].map(|(id, stage)| {
                let variable = &self.cx.variables[id];
                (id, self.cx.types.per_vertex(variable.ty, &variable.qualifiers, stage))
            });
            self.match_variables(pair, Meeting::Varying, &places);
        }
    }
}

/// Each output with the input of the same name. Built-in variables outside blocks match by their meaning instead.
pub fn namesakes(cx: &Context, producer: &Unit, consumer: &Unit) -> Vec<(VariableId, VariableId)> {
    let key = |id: VariableId| (external_name(cx, id), block_of(cx, id).is_some());
    let outputs: HashMap<_, _> =
        with_storage(cx, producer, Storage::Output).into_iter().map(|id| (key(id), id)).collect();
    let inputs = with_storage(cx, consumer, Storage::Input).into_iter().filter(|&id| key(id).1 || !is_builtin(cx, id));
    inputs.filter_map(|input| Some((*outputs.get(&key(input))?, input))).collect()
}
