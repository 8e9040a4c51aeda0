//! Acceleration structures, shader groups and shader binding tables.

use std::collections::{BTreeMap, BTreeSet};

use super::{Writer, float, joined};
use crate::formats::amber::rays::{GEOMETRY_FLAGS, INSTANCE_FLAGS, PIPELINE_FLAGS};
use crate::test::{AccelerationStructure, Command, PipelineId, PipelineKind, Test};

/// The lists of shader groups that each pipeline is run with.
pub type Tables<'a> = BTreeMap<PipelineId, BTreeSet<&'a [u32]>>;

pub fn tables(test: &Test) -> Tables<'_> {
    let mut all = Tables::new();
    for command in test.all_commands() {
        if let Command::TraceRays { pipeline, tables, .. } = command {
            all.entry(*pipeline).or_default().extend(tables.iter().map(Vec::as_slice).filter(|one| !one.is_empty()));
        }
    }
    all
}

pub fn table_name(groups: &[u32]) -> String {
    groups.iter().fold("table".to_owned(), |name, group| name + &format!("_{group}"))
}

/// A `FLAGS` line, unless there are none.
fn flags(mask: u32, bits: &[(&str, u32)]) -> Option<String> {
    (mask != 0).then(|| format!("FLAGS {}", joined(bits.iter().filter(|bit| mask & bit.1 != 0).map(|bit| bit.0))))
}

impl Writer<'_> {
    pub(super) fn structure(&mut self, index: usize, structure: &AccelerationStructure) {
        match structure {
            AccelerationStructure::Bottom(geometries) => {
                line!(self, "ACCELERATION_STRUCTURE BOTTOM_LEVEL structure{index}");
                for geometry in geometries {
                    let points = geometry.points.iter().map(|point| joined(point.map(float)));
                    let lines = flags(geometry.flags.as_raw(), &GEOMETRY_FLAGS).into_iter().chain(points);
                    self.block(&format!("GEOMETRY {:?}", geometry.kind), lines.collect());
                }
            }
            AccelerationStructure::Top(instances) => {
                line!(self, "ACCELERATION_STRUCTURE TOP_LEVEL structure{index}");
                for one in instances {
                    let mut lines = vec![format!("INDEX {}", one.index), format!("OFFSET {}", one.table_offset)];
                    lines.extend(flags(one.flags.as_raw(), &INSTANCE_FLAGS));
                    lines.push(format!("MASK {}", one.mask));
                    lines.extend([
                        "TRANSFORM".to_owned(),
                        format!("  {}", joined(one.transform.map(float))),
                        "END".to_owned(),
                    ]);
                    self.block(&format!("BOTTOM_LEVEL_INSTANCE structure{}", one.structure.0), lines);
                }
            }
        }
        line!(self, "END");
    }

    /// The names of a pipeline's shader groups, by index.
    fn groups(&self, id: PipelineId) -> Vec<String> {
        let PipelineKind::RayTracing(rays) = &self.test[id].kind else { return Vec::new() };
        let own = (0..rays.groups.len()).map(|group| format!("group{}_{group}", id.0));
        own.chain(rays.libraries.iter().flat_map(|&library| self.groups(library))).collect()
    }

    pub(super) fn rays(&mut self, id: PipelineId, tables: &Tables) {
        let pipeline = &self.test[id];
        let PipelineKind::RayTracing(rays) = &pipeline.kind else { return };
        flags(rays.flags.as_raw(), &PIPELINE_FLAGS).iter().for_each(|line| line!(self, "  {line}"));
        line!(self, "  MAX_RAY_RECURSION_DEPTH {}", rays.max_recursion_depth);
        line!(self, "  MAX_RAY_PAYLOAD_SIZE {}", rays.max_payload_size);
        line!(self, "  MAX_RAY_HIT_ATTRIBUTE_SIZE {}", rays.max_hit_attribute_size);
        rays.libraries.iter().for_each(|library| line!(self, "  USE_LIBRARY pipeline{}", library.0));
        let names = self.groups(id);
        for (group, name) in rays.groups.iter().zip(&names) {
            let members = group.0.iter().filter_map(|&index| pipeline.stages.get(index));
            line!(self, "  SHADER_GROUP {name} {}", joined(members.map(|stage| self.typed_shader(stage))));
        }
        for &table in tables.get(&id).into_iter().flatten() {
            let members = table.iter().filter_map(|&group| names.get(group as usize).cloned());
            self.block(&format!("SHADER_BINDING_TABLE {}", table_name(table)), members.collect());
        }
    }
}
