//! From the IR to SPIR-V words. A global is written when something first refers to it.

mod capabilities;
mod code;
mod debug;
mod debug_records;
mod extensions;
mod globals;
mod images;
mod stages;

use spirv::{AddressingModel, Capability, MemoryModel, Op};

use crate::base::{Id, IndexMap, IndexSet, Names};
use crate::diag::{Code, Diagnostics};
use crate::ir::{EntryPoint, InstFlags, Module, Operand, Value, string_words};
use crate::source::{Sources, Span};
use crate::target::{Settings, SpirvVersion};

/// SPIR-V's universal limits.
const MAX_WORDS: usize = 0xFFFF;
const MAX_ID: u32 = 0x3F_FFFF;

/// The module's words. They are of no use if an error was reported.
pub fn emit(
    module: Module,
    settings: &Settings,
    names: &Names,
    sources: &Sources,
    diagnostics: &mut Diagnostics,
) -> Vec<u32> {
    let sections: [Vec<u32>; _] = Default::default();
    let ids = vec![0; module.value_count()];
    let mut emitter = Emitter {
        ids,
        needs: capabilities::Needs::new(&module),
        module,
        settings,
        names,
        sources,
        diagnostics,
        next_id: 1,
        span: Span::NONE,
        sections,
        unfinished_pointers: Vec::new(),
        edge_labels: Vec::new(),
        variable_count: 0,
        reach: IndexMap::default(),
        body: code::BodyState::default(),
        debug: debug::DebugState::default(),
    };
    emitter.write_all();
    emitter.assemble()
}

/// The parts of a module after its memory model, in order.
#[derive(Clone, Copy)]
enum Section {
    Imports,
    EntryPoints,
    Modes,
    Strings,
    Sources,
    Names,
    Annotations,
    Globals,
    Declarations,
    Code,
}

struct Emitter<'a> {
    module: Module,
    settings: &'a Settings,
    names: &'a Names,
    sources: &'a Sources,
    diagnostics: &'a mut Diagnostics,
    /// The id of each value; 0 until it is first referred to.
    ids: Vec<u32>,
    next_id: u32,
    /// Of the instruction being written, for errors.
    span: Span,
    sections: [Vec<u32>; Section::Code as usize + 1],
    /// Device-address types that were declared ahead of their blocks.
    unfinished_pointers: Vec<Value>,
    /// The block that each edge leaves, by its number.
    edge_labels: Vec<u32>,
    variable_count: usize,
    /// Every function referred to so far, with what it uses once it is written.
    reach: IndexMap<Value, stages::Reach>,
    needs: capabilities::Needs,
    body: code::BodyState,
    debug: debug::DebugState,
}

type Words = smallvec::SmallVec<[u32; 16]>;

impl Emitter<'_> {
    fn write_all(&mut self) {
        self.begin_debug_info();
        let entry_points = std::mem::take(&mut self.module.entry_points);
        for entry in &entry_points {
            self.begin_entry_point(entry);
        }
        let kept = std::mem::take(&mut self.module.kept);
        for &value in &kept {
            self.id(value);
        }
        let mut written = 0;
        while let Some((&function, _)) = self.reach.get_index(written) {
            self.reach[written] = self.function(function);
            written += 1;
        }
        for entry in &entry_points {
            self.entry_point(entry, &kept);
        }
        if entry_points.is_empty() {
            self.needs.require(Capability::Linkage);
        }
        self.finish_pointers();
        if self.next_id > MAX_ID {
            self.over_limit(&format!("{MAX_ID} ids in a module"));
        }
    }

    fn begin_entry_point(&mut self, entry: &EntryPoint) {
        self.needs.models.push(entry.model);
        self.span = self.module.functions[&entry.function].span;
        self.needs.operand(rspirv::dr::Operand::ExecutionModel(entry.model));
        self.id(entry.function);
        // The workgroup's size must come before any cooperative matrix that spans the workgroup.
        for constant in entry.modes.iter().flat_map(|(_, operands)| operands).filter_map(|operand| operand.id()) {
            self.id(constant);
        }
    }

    fn entry_point(&mut self, entry: &EntryPoint, kept: &[Value]) {
        self.span = self.module.functions[&entry.function].span;
        let mut modes = entry.modes.clone();
        let mut variables: IndexSet<Value> = self.check_stage(entry, &mut modes);
        variables.extend(&entry.interface);
        let is_only_entry = self.needs.models.len() == 1;
        // A file may declare push constants for each of its functions, and an interface has room for one block.
        let is_push_constant = |value| self.module.storage_class(value) == Some(spirv::StorageClass::PushConstant);
        let has_choice = kept.iter().filter(|&&value| is_push_constant(value)).count() > 1;
        let belongs = |value| self.module.op_of(value) == Op::Variable && !(has_choice && is_push_constant(value));
        variables.extend(kept.iter().filter(|&&value| is_only_entry && belongs(value)));
        let function = self.id(entry.function);
        let mut words = Words::from_slice(&[entry.model as u32, function]);
        words.extend(string_words(&self.names[entry.name]));
        for variable in variables {
            use spirv::StorageClass::{Input, Output};
            let is_stage_io = matches!(self.module.storage_class(variable), Some(Input | Output));
            if is_stage_io || self.settings.spirv >= SpirvVersion::V1_4 {
                words.push(self.id(variable));
            }
        }
        self.write(Section::EntryPoints, Op::EntryPoint as u32, &words);
        for (mode, operands) in modes {
            self.mode_needs(mode);
            let has_ids = operands.iter().any(|operand| operand.id().is_some());
            let mut words = Words::from_slice(&[function, mode]);
            words.extend(operands.iter().map(|&operand| self.word(operand)));
            if has_ids {
                self.require_version(SpirvVersion::V1_2, "an execution mode that takes a constant");
            }
            self.write(Section::Modes, if has_ids { Op::ExecutionModeId } else { Op::ExecutionMode } as u32, &words);
        }
        self.describe_entry_point(entry);
    }

    fn assemble(mut self) -> Vec<u32> {
        let (capabilities, extensions) = self.resolve_needs();
        let version = 1 << 16 | u32::from(self.settings.spirv.minor()) << 8;
        let mut words = Vec::with_capacity(256);
        words.extend([spirv::MAGIC_NUMBER, version, 0, self.next_id, 0]);
        for &capability in &capabilities {
            append(&mut words, Op::Capability as u32, &[capability]);
        }
        for extension in extensions {
            append(&mut words, Op::Extension as u32, &string_words(&extension).collect::<Words>());
        }
        let has = |capability: Capability| capabilities.contains(&(capability as u32));
        let addressing = match has(Capability::PhysicalStorageBufferAddresses) {
            true => AddressingModel::PhysicalStorageBuffer64,
            false => AddressingModel::Logical,
        };
        let model = if has(Capability::VulkanMemoryModel) { MemoryModel::Vulkan } else { MemoryModel::GLSL450 };
        append(
            &mut self.sections[Section::Imports as usize],
            Op::MemoryModel as u32,
            &[addressing as u32, model as u32],
        );
        // The code is most of a large module, so it stays in its own memory and the rest goes in front.
        let [front @ .., mut code] = self.sections;
        let (parts, length) = (|| [&words].into_iter().chain(&front), code.len());
        let start = parts().map(Vec::len).sum();
        code.resize(start + length, 0);
        code.copy_within(..length, start);
        parts().fold(0, |at, part| {
            code[at..at + part.len()].copy_from_slice(part);
            at + part.len()
        });
        code
    }

    fn new_id(&mut self) -> u32 {
        self.next_id += 1;
        self.next_id - 1
    }

    /// The id of a value. A global is written first if it is new, and a floating value is computed here.
    #[inline]
    fn id(&mut self, value: Value) -> u32 {
        self.ids.get(value.index()).copied().filter(|&id| id != 0).unwrap_or_else(|| self.first_id(value))
    }

    fn first_id(&mut self, value: Value) -> u32 {
        let flags = self.module[value].flags;
        if flags.contains(InstFlags::FLOATING) {
            return self.materialize(value);
        }
        if self.ids.len() <= value.index() {
            self.ids.resize(self.module.value_count(), 0);
        }
        let id = self.new_id();
        self.ids[value.index()] = id;
        if flags.contains(InstFlags::GLOBAL) {
            self.global(value);
        }
        id
    }

    fn word(&mut self, operand: Operand) -> u32 {
        match operand {
            Operand::Id(value) => self.id(value),
            Operand::Literal(literal) => literal,
        }
    }

    fn write(&mut self, section: Section, opcode: u32, operands: &[u32]) {
        if operands.len() >= MAX_WORDS {
            return self.over_limit(&format!("{MAX_WORDS} words in one instruction"));
        }
        append(&mut self.sections[section as usize], opcode, operands);
    }

    fn over_limit(&mut self, limit: &str) {
        self.diagnostics.error(self.span, Code::Limit, format!("this passes SPIR-V's limit of {limit}"));
    }

    fn require_version(&mut self, version: SpirvVersion, what: &str) {
        if self.settings.spirv < version && self.needs.reported.insert(what.to_owned()) {
            let (needed, target) = (version.minor(), self.settings.spirv.minor());
            let vulkan = [0, 1, 1, 1, 2, 2, 3][usize::from(needed)];
            self.diagnostics
                .error(
                    self.span,
                    Code::NeedsSpirvVersion,
                    format!("{what} needs SPIR-V 1.{needed}, but the target is 1.{target}"),
                )
                .help(format!("compile for the environment `vulkan1.{vulkan}` or later"));
        }
    }
}

fn append(words: &mut Vec<u32>, opcode: u32, operands: &[u32]) {
    words.push((operands.len() as u32 + 1) << 16 | opcode);
    words.extend_from_slice(operands);
}
