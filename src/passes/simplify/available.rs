//! A hash table of the computations that dominate a place. They leave in the reverse order of their coming.

use std::hash::Hasher;

use rustc_hash::FxHasher;
use spirv::Op;

use crate::base::{Id, List};
use crate::ir::{InstFlags, Module, Opcode, Operand, Value};

const FIRST_BUCKETS: usize = 256;

#[derive(Clone, Copy)]
pub(super) struct Key {
    pub opcode: Opcode,
    pub ty: Value,
    pub flags: InstFlags,
    pub time: u32,
    /// Those of an instruction, which must not change while the key is in the table.
    pub operands: List<Operand>,
}

struct Entry {
    key: Key,
    value: Value,
    hash: u32,
    /// The entry before this one in its bucket.
    previous: Link,
}

/// An entry's index plus one, or 0.
type Link = u32;

#[derive(Default)]
pub(super) struct Available {
    entries: Vec<Entry>,
    /// The latest entry of each bucket. Their number is a power of two.
    buckets: Vec<Link>,
}

impl Available {
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn truncate(&mut self, len: usize) {
        while self.entries.len() > len
            && let Some(entry) = self.entries.pop()
        {
            *self.bucket(entry.hash) = entry.previous;
        }
    }

    /// The value that has this key already. If there is none, `value` gets it.
    pub fn find_or_add(&mut self, module: &Module, key: Key, value: Value) -> Option<Value> {
        if self.entries.len() == self.buckets.len() {
            self.grow();
        }
        let (hash, link) = (key.hash(module), self.entries.len() as Link + 1);
        let mut next = *self.bucket(hash);
        while let Some(entry) = next.checked_sub(1).map(|index| &self.entries[index as usize]) {
            if entry.hash == hash && entry.key.is_same(module, &key) {
                return Some(entry.value);
            }
            next = entry.previous;
        }
        let previous = std::mem::replace(self.bucket(hash), link);
        self.entries.push(Entry { key, value, hash, previous });
        None
    }

    fn bucket(&mut self, hash: u32) -> &mut Link {
        let mask = self.buckets.len() - 1;
        &mut self.buckets[hash as usize & mask]
    }

    fn grow(&mut self) {
        self.buckets = vec![0; FIRST_BUCKETS.max(4 * self.buckets.len())];
        for index in 0..self.entries.len() {
            self.entries[index].previous = std::mem::replace(self.bucket(self.entries[index].hash), index as Link + 1);
        }
    }
}

impl Key {
    fn hash(&self, module: &Module) -> u32 {
        let mut hasher = FxHasher::default();
        hasher.write_u32(self.opcode.number() ^ self.time << 16);
        hasher.write_u32(self.time >> 16 ^ self.ty.index() as u32);
        match self.unordered(module) {
            Some(pair) => pair.iter().for_each(|value| hasher.write_usize(value.index())),
            None => module[self.operands].iter().for_each(|operand| hasher.write_u32(operand.bits())),
        }
        hasher.finish() as u32
    }

    fn is_same(&self, module: &Module, other: &Key) -> bool {
        (self.opcode, self.ty, self.flags, self.time) == (other.opcode, other.ty, other.flags, other.time)
            && (module[self.operands] == module[other.operands]
                || self.unordered(module).is_some_and(|pair| Some(pair) == other.unordered(module)))
    }

    /// The sorted operands, if their order does not matter.
    fn unordered(&self, module: &Module) -> Option<[Value; 2]> {
        is_commutative(self.opcode.op()).then_some(())?;
        let [Operand::Id(left), Operand::Id(right)] = module[self.operands] else { return None };
        Some([left.min(right), left.max(right)])
    }
}

fn is_commutative(op: Op) -> bool {
    use Op::*;
    matches!(op, IAdd | IMul | FAdd | FMul | Dot | IEqual | INotEqual)
        || matches!(op, BitwiseAnd | BitwiseOr | BitwiseXor | LogicalAnd | LogicalOr)
}
