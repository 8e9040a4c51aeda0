//! The text of `-q`: what the code of a program names, under the names of OpenGL's interface queries.

mod gl_types;
mod uniforms;
mod varyings;

use std::fmt::Write;

use crate::base::{HashMap, HashSet, IndexMap};
use crate::hir::{Context, ExprKind, Unit, VariableId};
use crate::link::{block_of, stage_of, walk_item};
use crate::reflect::workgroup_size;
use crate::target::{Language, Settings, Stage};
use crate::types::layout::Layouts;
use crate::types::{Packing, Storage, StructId};

/// Every element of an array of structures is an entry, so a short source can ask for any number of them.
const MAX_ENTRIES: usize = 1 << 20;

bitflags::bitflags! {
    /// The `--reflect-*` flags.
    #[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
    pub struct Options: u16 {
        const STRICT_ARRAY_SUFFIX = 1 << 0;
        const BASIC_ARRAY_SUFFIX = 1 << 1;
        const INTERMEDIATE_IO = 1 << 2;
        const SEPARATE_BUFFERS = 1 << 3;
        const ALL_BLOCK_VARIABLES = 1 << 4;
        const UNWRAP_IO_BLOCKS = 1 << 5;
        const ALL_IO_VARIABLES = 1 << 6;
        const SHARED_STD140_UBO = 1 << 7;
        const SHARED_STD140_SSBO = 1 << 8;
    }
}

#[derive(Clone, Copy, Default)]
struct Entry {
    offset: Option<u64>,
    gl_type: u32,
    size: u64,
    index: Option<usize>,
    binding: Option<u32>,
    stages: u16,
    members: Option<u64>,
    array_stride: u64,
    top_level_stride: u64,
}

#[derive(Clone, Copy)]
enum Section {
    Uniforms,
    UniformBlocks,
    BufferVariables,
    BufferBlocks,
    Inputs,
    Outputs,
}

const HEADINGS: &str = "Uniform,Uniform block,Buffer variable,Buffer block,Pipeline input,Pipeline output";

struct Database<'a> {
    cx: &'a Context,
    options: Options,
    vulkan: bool,
    /// HLSL knows a buffer by its variable, and GLSL by its block.
    language: Language,
    sections: [IndexMap<String, Entry>; 6],
    /// The bit of the stage that is being read.
    stage: u16,
    layouts: Layouts,
    member_counts: HashMap<StructId, u64>,
    /// The accesses of this stage that have been listed.
    listed: HashSet<uniforms::Access>,
    /// How many more entries may be visited.
    budget: usize,
}

/// Fails when the text would be too long.
pub fn text(cx: &Context, units: &[Unit], settings: &Settings, options: Options) -> Result<String, String> {
    let mut database = Database {
        cx,
        options,
        vulkan: settings.client.is_vulkan(),
        sections: Default::default(),
        stage: 0,
        language: Language::Glsl,
        layouts: Layouts::default(),
        member_counts: HashMap::default(),
        listed: HashSet::default(),
        budget: MAX_ENTRIES,
    };
    let mut stages: Vec<_> = units.iter().filter_map(|unit| Some((stage_of(unit)?, unit))).collect();
    stages.sort_by_key(|&(stage, _)| stage);
    let ends = match (stages.first(), stages.last()) {
        (Some(first), Some(last)) if options.contains(Options::INTERMEDIATE_IO) => (first.0, last.0),
        _ => (Stage::Vertex, Stage::Fragment),
    };
    for &(stage, unit) in &stages {
        (database.stage, database.language) = (stage.bit(), unit.language);
        database.add_unit(unit, stage == ends.0, stage == ends.1);
    }
    if database.budget == 0 {
        return Err(format!("the reflection has over {MAX_ENTRIES} entries, which is the limit; use --reflect-json"));
    }
    let mut text = database.render();
    for (_, unit) in stages.iter().filter(|(stage, _)| *stage == Stage::Compute) {
        let size = workgroup_size(cx, &unit.entry_points[0].modes);
        for (axis, size) in "XYZ".chars().zip(size).filter(|&(_, size)| size > 1) {
            let _ = writeln!(text, "Local size {axis}: {size}");
        }
        text.push('\n');
    }
    Ok(text)
}

impl Database<'_> {
    fn add_unit(&mut self, unit: &Unit, is_first: bool, is_last: bool) {
        let cx = self.cx;
        let section_of = |id: VariableId| match cx.variables[id].qualifiers.storage {
            Storage::Input if is_first => Some(Section::Inputs),
            Storage::Output if is_last => Some(Section::Outputs),
            _ => None,
        };
        let mut covered = HashSet::default();
        for &item in &unit.items {
            walk_item(cx, item, &mut |id, expr| match expr.kind {
                _ if covered.remove(&id) => {}
                ExprKind::Index { .. } | ExprKind::Member { .. } => self.add_access(id, &mut covered),
                ExprKind::Variable(variable) => match section_of(variable) {
                    Some(section) => self.add_varying(unit, variable, section),
                    None => self.add_whole(variable, true),
                },
                _ => {}
            });
        }
        for &id in &unit.globals {
            let block = block_of(cx, id).and_then(|block| cx.types[block].block.as_ref());
            match section_of(id) {
                Some(section) if self.options.contains(Options::ALL_IO_VARIABLES) => {
                    self.add_varying(unit, id, section)
                }
                None if block.is_some_and(|it| {
                    matches!(it.layout().packing, None | Some(Packing::Std140 | Packing::Shared))
                }) =>
                {
                    self.add_whole(id, false);
                }
                _ => {}
            }
        }
        if is_first && self.options.contains(Options::ALL_IO_VARIABLES) {
            self.add_vertex_numbers(unit);
        }
        // glslang counts a stage as using every variable that is listed by then, unless it lists the unused too.
        for section in [Section::Uniforms, Section::BufferVariables] {
            if !self.options.contains(Options::ALL_BLOCK_VARIABLES) {
                self.sections[section as usize].values_mut().for_each(|entry| entry.stages |= self.stage);
            }
        }
        self.listed.clear();
    }

    /// Adds an entry, or the stages and the size of a repeat. Gives its index.
    fn record(&mut self, section: Section, name: &str, entry: Entry) -> usize {
        self.budget = self.budget.saturating_sub(1);
        let entries = &mut self.sections[section as usize];
        match entries.get_full_mut(name) {
            Some((index, _, known)) => {
                known.size = if entry.size > 1 { known.size.max(entry.size) } else { known.size };
                known.stages |= entry.stages;
                index
            }
            None => entries.insert_full(name.to_owned(), entry).0,
        }
    }

    /// The numbers of an array's elements, until the budget is spent.
    fn elements(&self, count: u32) -> std::ops::Range<u64> {
        0..u64::from(count).min(self.budget as u64)
    }

    fn render(&self) -> String {
        let mut text = String::new();
        let or_none = |number: Option<u64>| number.map_or(-1, i128::from);
        for (heading, entries) in HEADINGS.split(',').zip(&self.sections) {
            let _ = writeln!(text, "{heading} reflection:");
            for (name, entry) in entries {
                let Entry { gl_type, size, stages, .. } = *entry;
                let [offset, index, binding] =
                    [entry.offset, entry.index.map(|index| index as u64), entry.binding.map(u64::from)].map(or_none);
                let _ = write!(text, "{name}: offset {offset}, type {gl_type:x}, size {size}, index {index}");
                let _ = write!(text, ", binding {binding}, stages {stages}");
                let counter = entry.members.and_then(|_| entries.get_index_of(&format!("{name}@count")));
                let optional = [
                    ("counter", counter.map(|index| index as u64)),
                    ("numMembers", entry.members),
                    ("arrayStride", Some(entry.array_stride).filter(|&stride| stride != 0)),
                    ("topLevelArrayStride", Some(entry.top_level_stride).filter(|&stride| stride != 0)),
                ];
                for (label, value) in optional.into_iter().filter_map(|(label, value)| Some((label, value?))) {
                    let _ = write!(text, ", {label} {value}");
                }
                text.push('\n');
            }
            text.push('\n');
        }
        text
    }
}
