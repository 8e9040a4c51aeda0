//! Reads SPIR-V words back, and writes them as text.

mod assembly;
mod grammar;
mod reader;

pub use assembly::{disassemble, quote};
pub use grammar::Grammar;
pub use reader::{Instruction, Module, Operand};
