//! Structured SSA.
//!
//! An instruction is a SPIR-V opcode with operands. Types, constants and global variables are instructions too,
//! and are written to the module only if something reaches them. Control flow is a tree of blocks, so it keeps the
//! structure that SPIR-V demands.
//!
//! A handle, which is a resource or a pointer to one, *floats*: it stands in no block, equal ones are the same
//! [`Value`], and it is computed anew in each block that uses it. So a handle never crosses control flow.

mod builder;
pub mod debug;
mod dominators;
mod effects;
mod flow;
mod globals;
mod handles;
mod images;
#[cfg(test)]
mod parse;
mod phis;
mod qualifiers;
mod text;
mod uses;
mod verify;

pub use builder::Builder;
pub use debug::{DebugScope, Note};
pub use flow::*;
pub use images::ImageType;
#[cfg(test)]
pub use parse::{Parsed, parse};
pub use phis::PhiInputs;
pub use uses::Uses;
pub use verify::{Verifier, verify};

use std::ops::{Index, IndexMut};

use hashbrown::HashTable;
use smallvec::SmallVec;
use spirv::Op;

use crate::base::{Arena, HashMap, Id, IdMap, IndexMap, IndexSet, List, Lists, Name, define_id};
use crate::hir::VariableId;
use crate::source::Span;
pub use crate::spv::opcodes::Effect;
pub use crate::spv::string_words;
use crate::target::{Language, Version};
use crate::types::Flags;

define_id! {
    /// An instruction, and its result if it has one.
    Value
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Operand {
    Id(Value),
    Literal(u32),
}

pub type Operands = SmallVec<[Operand; 6]>;
pub type Values = SmallVec<[Value; 4]>;

impl From<Value> for Operand {
    fn from(value: Value) -> Self {
        Operand::Id(value)
    }
}

impl From<u32> for Operand {
    fn from(literal: u32) -> Self {
        Operand::Literal(literal)
    }
}

impl Operand {
    pub fn id(self) -> Option<Value> {
        if let Operand::Id(value) = self { Some(value) } else { None }
    }

    /// For a hash.
    pub fn bits(self) -> u32 {
        match self {
            Operand::Id(value) => value.index() as u32,
            Operand::Literal(literal) => literal,
        }
    }

    pub fn literal(self) -> Option<u32> {
        if let Operand::Literal(literal) = self { Some(literal) } else { None }
    }
}

pub fn ids(values: &[Value]) -> Operands {
    let mut operands = Operands::with_capacity(values.len());
    values.iter().for_each(|&value| operands.push(Operand::Id(value)));
    operands
}

/// A SPIR-V opcode, which may be newer than the grammar if it comes from inline SPIR-V.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[repr(Rust, packed(2))]
pub struct Opcode {
    /// `Op::Nop` for one that the grammar lacks.
    known: Op,
    number: u16,
}

impl From<Op> for Opcode {
    fn from(op: Op) -> Self {
        Self { known: op, number: op as u16 }
    }
}

impl From<u32> for Opcode {
    fn from(number: u32) -> Self {
        Self { known: Op::from_u32(number).unwrap_or(Op::Nop), number: number as u16 }
    }
}

impl Opcode {
    pub fn op(self) -> Op {
        self.known
    }

    pub fn number(self) -> u32 {
        self.number.into()
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Inst {
    pub opcode: Opcode,
    pub flags: InstFlags,
    /// `None` for a type, and for an instruction without a result.
    pub ty: Option<Value>,
    pub operands: List<Operand>,
    pub span: Span,
    pub scope: Option<DebugScope>,
}

impl Inst {
    pub fn op(&self) -> Op {
        self.opcode.known
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
    pub struct InstFlags: u16 {
        const RELAXED = 1 << 0;
        /// Contributes to a `precise` value.
        const PRECISE = 1 << 1;
        const NONUNIFORM = 1 << 2;
        const VOLATILE = 1 << 3;
        /// Stands at module scope.
        const GLOBAL = 1 << 4;
        const FLOATING = 1 << 5;
        /// A type that is or holds a resource, or a pointer to one.
        const RESOURCE = 1 << 6;
        /// A structure that is an interface block.
        const BLOCK = 1 << 7;
        /// A variable that nothing writes.
        const READ_ONLY = 1 << 8;
        /// A type that is or holds the small scalar.
        const HOLDS_INT8 = 1 << 9;
        const HOLDS_INT16 = 1 << 10;
        const HOLDS_FLOAT16 = 1 << 11;
        /// An instruction in a block that has an entry in [`Module::decorations`].
        const DECORATED = 1 << 14;

        const DECORATIONS = Self::RELAXED.bits() | Self::PRECISE.bits() | Self::NONUNIFORM.bits();
        const HOLDS_SMALL = Self::HOLDS_INT8.bits() | Self::HOLDS_INT16.bits() | Self::HOLDS_FLOAT16.bits();
    }
}

#[derive(Clone, Debug)]
pub struct Decoration {
    pub member: Option<u32>,
    pub number: u32,
    pub operands: SmallVec<[Operand; 2]>,
    /// The operands are strings, which take another instruction.
    pub strings: bool,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub name: Name,
    /// The name that tells overloads apart.
    pub linkage_name: Name,
    pub span: Span,
    pub scope: Option<DebugScope>,
    pub result: Value,
    pub control: spirv::FunctionControl,
    pub parameters: Vec<Value>,
    pub locals: Vec<Value>,
    /// `None` for an imported function.
    pub body: Option<Block>,
    /// Its calls are not valid SPIR-V.
    pub must_inline: bool,
}

#[derive(Clone, Debug)]
pub struct EntryPoint {
    pub model: spirv::ExecutionModel,
    pub name: Name,
    pub function: Value,
    pub modes: Vec<(u32, Operands)>,
    /// Variables that are listed even if no code reaches them.
    pub interface: Vec<Value>,
}

#[derive(Debug, Default)]
pub struct Module {
    insts: Arena<Value, Inst>,
    operand_lists: Lists<Operand>,
    /// Each with its hash, so that growing reads no instruction.
    interned: HashTable<(Value, u32)>,
    glsl_set: Option<Value>,
    edges: u32,
    pub functions: IndexMap<Value, Function>,
    pub entry_points: Vec<EntryPoint>,
    /// Globals and functions that are written even if no entry point reaches them.
    pub kept: Vec<Value>,
    pub names: IdMap<Value, Name>,
    pub member_names: HashMap<Value, Vec<(Name, Span)>>,
    pub decorations: HashMap<Value, Vec<Decoration>>,
    /// By declaration and member; see [`Module::qualify`].
    pub qualifiers: IndexMap<(Value, Option<u32>), Flags>,
    /// Beyond those that the instructions imply.
    pub capabilities: IndexSet<u32>,
    pub extensions: IndexSet<String>,
    pub vulkan_memory_model: bool,
    /// A condition that decides a `precise` value is `precise` too.
    pub precise_conditions: bool,
    /// Holds something that only the passes can make valid.
    pub needs_legalizing: bool,
    /// The source spells out instructions, types, decorations or modes.
    pub has_inline_spirv: bool,
    /// Inline SPIR-V has a type that is a pointer.
    pub has_pointer_values: bool,
    /// Only a gather may have a texel offset that is computed at run time.
    pub constant_offsets_only: bool,
    /// The variables that are combined samplers and must be split, each with the variable of its sampler.
    pub split_samplers: Vec<(Value, Option<Value>)>,
    /// For reflection, the declaration behind each variable that is a resource.
    pub origins: HashMap<Value, VariableId>,
    pub source: SourceInfo,
    pub debug: debug::DebugTables,
}

#[derive(Debug, Default)]
pub struct SourceInfo {
    pub language: Language,
    pub version: Version,
    pub extensions: Vec<&'static str>,
}

impl Module {
    /// A new instruction that stands nowhere yet.
    #[inline]
    pub fn create(&mut self, opcode: Opcode, ty: Option<Value>, operands: &[Operand], flags: InstFlags) -> Value {
        let operands = self.operand_lists.add(operands.iter().copied());
        self.insts.push(Inst { opcode, flags, ty, operands, span: Span::NONE, scope: None })
    }

    /// A new instruction like `old`, which stands nowhere yet.
    #[inline]
    pub fn duplicate(&mut self, old: Value) -> Value {
        let inst = self[old];
        let new = self.insts.push(Inst { operands: self.operand_lists.duplicate(inst.operands), ..inst });
        if inst.flags.contains(InstFlags::DECORATED) {
            self.copy_decorations(old, new);
        }
        new
    }

    /// Makes room for about this many more instructions.
    pub fn reserve(&mut self, instructions: usize) {
        self.insts.reserve(instructions);
        self.operand_lists.reserve(instructions * 2);
    }

    /// Whether any instruction that was ever made passes `test`.
    pub fn has_any(&self, test: impl Fn(&Inst) -> bool) -> bool {
        self.insts.iter().any(|(_, inst)| test(inst))
    }

    pub fn values(&self) -> impl Iterator<Item = Value> + use<> {
        self.insts.ids()
    }

    pub fn value_count(&self) -> usize {
        self.insts.len()
    }

    #[inline]
    pub fn operands(&self, value: Value) -> &[Operand] {
        &self.operand_lists[self[value].operands]
    }

    #[inline]
    pub fn operand_at(&self, inst: Inst, index: usize) -> Operand {
        self.operand_lists[inst.operands][index]
    }

    #[inline]
    pub fn operands_mut(&mut self, value: Value) -> &mut [Operand] {
        &mut self.operand_lists[self.insts[value].operands]
    }

    pub fn set_operands(&mut self, value: Value, operands: &[Operand]) {
        let list = self[value].operands;
        if operands.len() <= list.len() {
            let list = list.slice(0, operands.len());
            self.operand_lists[list].copy_from_slice(operands);
            self[value].operands = list;
        } else {
            self[value].operands = self.operand_lists.add(operands.iter().copied());
        }
    }

    #[inline]
    pub fn set_operand(&mut self, value: Value, index: usize, operand: Value) {
        self.operands_mut(value)[index] = operand.into();
    }

    /// Makes an instruction another one with the same type, for all its uses.
    pub fn reshape(&mut self, value: Value, op: Op, operands: &[Operand]) {
        self[value].opcode = op.into();
        self.set_operands(value, operands);
    }

    pub fn id_operands(&self, value: Value) -> impl Iterator<Item = Value> {
        self.operands(value).iter().filter_map(|operand| operand.id())
    }

    #[inline]
    pub fn id_at(&self, value: Value, index: usize) -> Option<Value> {
        self.operands(value).get(index)?.id()
    }

    #[inline]
    pub fn literal_at(&self, value: Value, index: usize) -> Option<u32> {
        self.operands(value).get(index)?.literal()
    }

    /// The operand that the grammar knows by this name, if it is a value.
    pub fn field(&self, inst: Value, field: spirv::Field) -> Option<Value> {
        self.id_at(inst, self.op_of(inst).entry().position(field)?)
    }

    pub fn operand_type(&self, inst: Value, index: usize) -> Value {
        self.id_at(inst, index).map_or(Value::VOID, |operand| self.type_of(operand))
    }

    #[inline]
    pub fn op_of(&self, value: Value) -> Op {
        self[value].op()
    }

    #[inline]
    pub fn has(&self, value: Value, flags: InstFlags) -> bool {
        self[value].flags.intersects(flags)
    }

    /// The type of a value. What has none, after an error, counts as `void`.
    #[inline]
    pub fn type_of(&self, value: Value) -> Value {
        self[value].ty.unwrap_or(Value::VOID)
    }

    pub fn decorate(&mut self, target: Value, decoration: spirv::Decoration, literals: &[u32]) {
        self.decorate_member(target, None, decoration, literals);
    }

    pub fn decorate_member(&mut self, on: Value, member: Option<u32>, decoration: spirv::Decoration, literals: &[u32]) {
        let operands = literals.iter().map(|&literal| literal.into()).collect();
        self.add_decoration(on, Decoration { member, number: decoration as u32, operands, strings: false });
    }

    pub fn add_decoration(&mut self, target: Value, decoration: Decoration) {
        let is_declaration = matches!(self.op_of(target), Op::Variable | Op::FunctionParameter);
        if !is_declaration && !self.has(target, InstFlags::GLOBAL | InstFlags::FLOATING) {
            self[target].flags |= InstFlags::DECORATED;
        }
        self.decorations.entry(target).or_default().push(decoration);
    }

    pub fn copy_decorations(&mut self, from: Value, to: Value) {
        for decoration in self.decorations_of(from).to_vec() {
            self.add_decoration(to, decoration);
        }
    }

    pub fn decorations_of(&self, target: Value) -> &[Decoration] {
        self.decorations.get(&target).map_or(&[], Vec::as_slice)
    }

    pub fn is_decorated(&self, target: Value, decoration: spirv::Decoration) -> bool {
        self.decorations_of(target).iter().any(|found| found.number == decoration as u32)
    }

    pub fn require(&mut self, capability: spirv::Capability) {
        self.capabilities.insert(capability as u32);
    }

    pub fn require_extension(&mut self, name: &str) {
        self.extensions.insert(name.to_owned());
    }

    pub fn new_edge(&mut self) -> Edge {
        self.edges += 1;
        Edge(self.edges)
    }

    /// The value behind any copies, which are there to be decorated.
    pub fn uncopied(&self, mut value: Value) -> Value {
        while let (Op::CopyObject, Some(original)) = (self.op_of(value), self.id_at(value, 0)) {
            value = original;
        }
        value
    }

    /// Whether a call may give this argument to this parameter. A pointer must be to a whole variable or resource.
    pub fn can_pass(&self, argument: Value, parameter: Value) -> bool {
        use spirv::StorageClass::{PhysicalStorageBuffer, UniformConstant};
        let is_whole = matches!(self.op_of(argument), Op::Variable | Op::FunctionParameter)
            || matches!(self.storage_class(argument), None | Some(UniformConstant | PhysicalStorageBuffer));
        is_whole && self[argument].ty == self[parameter].ty
    }

    /// The variable or other pointer that a chain of accesses starts from.
    #[inline]
    pub fn root(&self, mut pointer: Value) -> Value {
        while let (Op::AccessChain | Op::CopyObject, Some(base)) = (self.op_of(pointer), self.id_at(pointer, 0)) {
            pointer = base;
        }
        pointer
    }
}

impl Index<Value> for Module {
    type Output = Inst;

    fn index(&self, value: Value) -> &Inst {
        &self.insts[value]
    }
}

impl Index<List<Operand>> for Module {
    type Output = [Operand];

    fn index(&self, list: List<Operand>) -> &[Operand] {
        &self.operand_lists[list]
    }
}

impl IndexMut<Value> for Module {
    fn index_mut(&mut self, value: Value) -> &mut Inst {
        &mut self.insts[value]
    }
}
