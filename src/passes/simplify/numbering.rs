//! Value numbering: finds the earlier instruction that dominates this one and gives the same result.
//!
//! A read of memory that can change also carries the time of the last write that could have changed it.

use spirv::{Op, StorageClass};

use crate::base::{HashMap, IndexMap};
use crate::ir::{Effect, InstFlags, Module, Opcode, Operands, Value};
use crate::spv::opcodes::{self, Traits};

#[derive(PartialEq, Eq, Hash)]
struct Key {
    opcode: Opcode,
    ty: Value,
    flags: InstFlags,
    time: u32,
    operands: Operands,
}

#[derive(Default)]
pub(super) struct Numbering {
    available: IndexMap<Key, Value>,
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
    pub fn enter(&self) -> usize {
        self.available.len()
    }

    pub fn leave(&mut self, scope: usize) {
        self.available.truncate(scope);
    }

    pub fn forget_memory(&mut self) {
        self.clock += 1;
        self.any_write = self.clock;
    }

    /// Notes that `condition` is `constant` in the code that is dominated by this place.
    pub fn assume(&mut self, condition: Value, constant: Value) {
        self.available.entry(Key::of_condition(condition)).or_insert(constant);
    }

    pub fn assumed(&self, condition: Value) -> Option<Value> {
        self.available.get(&Key::of_condition(condition)).copied()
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
        let (opcode, mut operands) = (module[inst].opcode, Operands::from_slice(module.operands(inst)));
        if is_commutative(module.op_of(inst)) {
            operands.sort_unstable_by_key(|operand| operand.id());
        }
        // Neither precision nor `precise` changes what a load or a pointer gives.
        let is_memory = matches!(module.op_of(inst), Op::Load | Op::AccessChain);
        let flags = module[inst].flags & if is_memory { InstFlags::NONUNIFORM } else { InstFlags::all() };
        Some(*self.available.entry(Key { opcode, ty, flags, time, operands }).or_insert(inst)).filter(|&it| it != inst)
    }

    /// When what an instruction observes may last have changed. `None` if it may change at any time.
    fn last_change(&mut self, module: &Module, inst: Value) -> Option<u32> {
        let op = module.op_of(inst);
        if op == Op::Load {
            let root = module.root(module.id_at(inst, 0)?);
            if is_own_variable(module, root) {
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
        if is_own_variable(module, root) {
            self.writes.insert(root, self.clock);
            let (ty, operands) = (module.type_of(value), Operands::from_slice(&[pointer.into()]));
            let load = Key { opcode: Op::Load.into(), ty, flags: InstFlags::empty(), time: self.clock, operands };
            self.available.insert(load, value);
        } else if matches!(module.storage_class(root), Some(StorageClass::Function | StorageClass::Private)) {
            self.any_write = self.clock;
        } else {
            self.outside_write = self.clock;
        }
    }
}

impl Key {
    fn of_condition(condition: Value) -> Key {
        let operands = Operands::from_slice(&[condition.into()]);
        Key { opcode: Op::BranchConditional.into(), ty: Value::BOOL, flags: InstFlags::empty(), time: 0, operands }
    }
}

fn is_own_variable(module: &Module, root: Value) -> bool {
    module.op_of(root) == Op::Variable
        && matches!(module.storage_class(root), Some(StorageClass::Function | StorageClass::Private))
}

fn is_commutative(op: Op) -> bool {
    use Op::*;
    matches!(op, IAdd | IMul | FAdd | FMul | Dot | IEqual | INotEqual)
        || matches!(op, BitwiseAnd | BitwiseOr | BitwiseXor | LogicalAnd | LogicalOr)
}
