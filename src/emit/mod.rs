//! From the IR to SPIR-V words. A global is written when something first refers to it.

mod code;
mod debug;
mod debug_records;
mod debug_scopes;
mod globals;

use spirv::{AddressingModel, Capability, MemoryModel, Op};

use crate::base::{Id, Names};
use crate::ir::{DebugScope, EntryPoint, InstFlags, Module, Operand, Value, string_words};
use crate::source::{Sources, Span};
use crate::target::Settings;
use crate::valid::Valid;

/// The limits of SPIR-V's binary form.
const MAX_WORDS: usize = 0xFFFF;
const MAX_ID: u32 = 0x3F_FFFF;

/// A valid module that the binary form has no room for.
pub struct TooLarge {
    pub span: Span,
    pub limit: String,
}

pub fn emit(valid: Valid, settings: &Settings, names: &Names, sources: &Sources) -> Result<Vec<u32>, TooLarge> {
    let (module, capabilities, extensions) = valid.into_parts();
    let mut emitter = Emitter {
        ids: vec![0; module.value_count()],
        module,
        settings,
        names,
        sources,
        only_moved: only_moved(&capabilities),
        too_large: None,
        next_id: 1,
        span: Span::NONE,
        scope: None,
        sections: Default::default(),
        unfinished_pointers: Vec::new(),
        open_types: 0,
        edge_labels: Vec::new(),
        functions: Vec::new(),
        body: code::BodyState::default(),
        debug: debug::DebugState::default(),
    };
    emitter.write_all();
    emitter.too_large.take().map_or_else(|| Ok(emitter.assemble(&capabilities, &extensions)), Err)
}

fn only_moved(capabilities: &[u32]) -> InstFlags {
    let small = [
        (Capability::Int8, InstFlags::HOLDS_INT8),
        (Capability::Int16, InstFlags::HOLDS_INT16),
        (Capability::Float16, InstFlags::HOLDS_FLOAT16),
    ];
    small.into_iter().filter(|&(capability, _)| !capabilities.contains(&(capability as u32))).map(|row| row.1).collect()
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
    /// The small scalars that the module may load, store and convert, and use in no other way.
    only_moved: InstFlags,
    too_large: Option<TooLarge>,
    /// The id of each value; 0 until it is first referred to.
    ids: Vec<u32>,
    next_id: u32,
    /// Of the instruction being written.
    span: Span,
    scope: Option<DebugScope>,
    sections: [Vec<u32>; Section::Code as usize + 1],
    /// Device-address types that were declared ahead of their blocks.
    unfinished_pointers: Vec<Value>,
    /// How many types have an id, and wait for their parts to be written.
    open_types: usize,
    /// The block that each edge leaves, by its number.
    edge_labels: Vec<u32>,
    /// Every function referred to so far.
    functions: Vec<Value>,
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
        for value in std::mem::take(&mut self.module.kept) {
            self.id(value);
        }
        let mut written = 0;
        while let Some(&function) = self.functions.get(written) {
            self.function(function);
            written += 1;
        }
        entry_points.iter().for_each(|entry| self.entry_point(entry));
        if self.next_id > MAX_ID {
            self.over_limit(format!("{MAX_ID} ids in a module"));
        }
    }

    fn begin_entry_point(&mut self, entry: &EntryPoint) {
        self.span = self.module.functions[&entry.function].span;
        self.id(entry.function);
        // The workgroup's size must come before any cooperative matrix that spans the workgroup.
        for constant in entry.modes.iter().flat_map(|(_, operands)| operands).filter_map(|operand| operand.id()) {
            self.id(constant);
        }
    }

    fn entry_point(&mut self, entry: &EntryPoint) {
        self.span = self.module.functions[&entry.function].span;
        let function = self.id(entry.function);
        let mut words = Words::from_slice(&[entry.model as u32, function]);
        words.extend(string_words(&self.names[entry.name]));
        words.extend(entry.interface.iter().map(|&variable| self.id(variable)));
        self.write(Section::EntryPoints, Op::EntryPoint as u32, &words);
        for &(mode, ref operands) in &entry.modes {
            let has_ids = operands.iter().any(|operand| operand.id().is_some());
            let mut words = Words::from_slice(&[function, mode]);
            words.extend(operands.iter().map(|&operand| self.word(operand)));
            self.write(Section::Modes, if has_ids { Op::ExecutionModeId } else { Op::ExecutionMode } as u32, &words);
        }
        self.describe_entry_point(entry);
    }

    fn assemble(mut self, capabilities: &[u32], extensions: &[String]) -> Vec<u32> {
        let version = 1 << 16 | u32::from(self.settings.spirv.minor()) << 8;
        let mut words = Vec::with_capacity(256);
        words.extend([spirv::MAGIC_NUMBER, version, 0, self.next_id, 0]);
        for &capability in capabilities {
            append(&mut words, Op::Capability as u32, &[capability]);
        }
        for extension in extensions {
            append(&mut words, Op::Extension as u32, &string_words(extension).collect::<Words>());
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
            return self.over_limit(format!("{MAX_WORDS} words in one instruction"));
        }
        append(&mut self.sections[section as usize], opcode, operands);
    }

    fn over_limit(&mut self, limit: String) {
        self.too_large.get_or_insert(TooLarge { span: self.span, limit });
    }
}

fn append(words: &mut Vec<u32>, opcode: u32, operands: &[u32]) {
    words.push((operands.len() as u32 + 1) << 16 | opcode);
    words.extend_from_slice(operands);
}
