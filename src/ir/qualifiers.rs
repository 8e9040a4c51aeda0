//! The qualifiers of declarations from which the passes derive decorations and operands.

use super::{Module, Value};
use crate::types::Flags;

impl Module {
    /// Records `precise` and the memory qualifiers of a variable, a parameter, a function's result or a member.
    pub fn qualify(&mut self, target: Value, member: Option<u32>, flags: Flags) {
        let flags = flags & (Flags::PRECISE | Flags::ACCESS);
        if !flags.is_empty() {
            *self.qualifiers.entry((target, member)).or_default() |= flags;
        }
    }

    pub fn qualifiers_of(&self, target: Value, member: Option<u32>) -> Flags {
        self.qualifiers.get(&(target, member)).copied().unwrap_or_default()
    }

    pub fn is_qualified(&self, target: Value, member: Option<u32>, flags: Flags) -> bool {
        self.qualifiers_of(target, member).intersects(flags)
    }
}
