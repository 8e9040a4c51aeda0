//! Value numbering: finds the earlier instruction that dominates this one and gives the same result.
//!
//! A read of memory that can change also carries the time of the last write that could have changed it.

use spirv::{Op, StorageClass};

use super::available::{Available, Key};
use crate::base::{HashMap, IndexMap};
use crate::ir::{Effect, InstFlags, Module, Value};
use crate::spv::opcodes::{self, Traits};

#[derive(Default)]
pub(super) struct Numbering {
    available: Available,
    /// The conditions whose truth is known here, the latest last.
    assumed: IndexMap<Value, bool>,
    /// Counts writes.
    clock: u32,
    /// When something last happened that may have changed any memory.
    any_write: u32,
    /// When memory outside the invocation's own variables was last written.
    outside_write: u32,
    /// When each own variable was last written.
    writes: HashMap<Value, u32>,
    read_only_buffers: HashMap<Value, bool>,
}

impl Numbering {
    /// Begins code that does not dominate what follows it. Hand the result to [`Self::leave`].
    pub fn enter(&self) -> (usize, usize) {
        (self.available.len(), self.assumed.len())
    }

    pub fn leave(&mut self, (available, assumed): (usize, usize)) {
        self.available.truncate(available);
        while self.assumed.len() > assumed {
            self.assumed.pop();
        }
    }

    pub fn forget_memory(&mut self) {
        self.clock += 1;
        self.any_write = self.clock;
    }

    /// Notes the truth of `condition` in the code that is dominated by this place.
    pub fn assume(&mut self, condition: Value, truth: bool) {
        self.assumed.entry(condition).or_insert(truth);
    }

    pub fn assumed(&self, condition: Value) -> Option<bool> {
        self.assumed.get(&condition).copied()
    }

    pub fn find_or_add(&mut self, module: &Module, inst: Value) -> Option<Value> {
        let time = match module.effect(inst) {
            Effect::Pure => 0,
            Effect::Observes if module.op_of(inst) == Op::Phi => 0,
            Effect::Observes => self.last_change(module, inst)?,
            Effect::Changes => {
                self.note_write(module, inst);
                return None;
            }
        };
        let ty = module[inst].ty.filter(|_| !module.has(inst, InstFlags::DECORATED))?;
        // Neither precision nor `precise` changes what a load or a pointer gives.
        let is_memory = matches!(module.op_of(inst), Op::Load | Op::AccessChain);
        let flags = module[inst].flags & if is_memory { InstFlags::NONUNIFORM } else { InstFlags::all() };
        let key = Key { opcode: module[inst].opcode, ty, flags, time, operands: module[inst].operands };
        self.available.find_or_add(module, key, inst)
    }

    /// When what an instruction observes may last have changed. `None` if it may change at any time.
    fn last_change(&mut self, module: &Module, inst: Value) -> Option<u32> {
        let op = module.op_of(inst);
        if op == Op::Load {
            let root = module.root(module.id_at(inst, 0)?);
            if module.is_own_variable(root) {
                return Some(self.any_write.max(self.writes.get(&root).copied().unwrap_or(0)));
            }
            let is_fixed = *self.read_only_buffers.entry(root).or_insert_with(|| module.is_read_only_buffer(root));
            is_fixed.then_some(())?;
        } else if !matches!(op, Op::ImageFetch | Op::ImageQuerySize | Op::ImageQuerySizeLod | Op::ImageQueryLevels) {
            opcodes::has(op, Traits::EXPLICIT_LOD).then_some(())?;
        }
        // An application may bind the same memory as something that the shader writes.
        Some(self.any_write.max(self.outside_write))
    }

    fn note_write(&mut self, module: &Module, inst: Value) {
        let (Op::Store, Some(pointer), Some(value)) =
            (module.op_of(inst), module.id_at(inst, 0), module.id_at(inst, 1))
        else {
            return self.forget_memory();
        };
        let root = module.root(pointer);
        self.clock += 1;
        if module.is_own_variable(root) {
            self.writes.insert(root, self.clock);
            let (ty, operands) = (module.type_of(value), module[inst].operands.slice(0, 1));
            let load = Key { opcode: Op::Load.into(), ty, flags: InstFlags::empty(), time: self.clock, operands };
            self.available.find_or_add(module, load, value);
        } else if matches!(module.storage_class(root), Some(StorageClass::Function | StorageClass::Private)) {
            self.any_write = self.clock;
        } else {
            self.outside_write = self.clock;
        }
    }
}
