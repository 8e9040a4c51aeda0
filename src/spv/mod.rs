//! Reads SPIR-V words back, and writes them as text.

mod assembly;
mod grammar;
mod reader;

pub use assembly::{disassemble, quote};
pub use grammar::Grammar;
pub use reader::{Instruction, Module, Operand};

/// A string as SPIR-V packs it: four bytes to a word, with a terminating zero.
pub fn string_words(text: &str) -> impl Iterator<Item = u32> {
    let bytes = text.as_bytes();
    (0..=bytes.len() / 4)
        .map(|word| bytes[word * 4..].iter().take(4).rev().fold(0, |word, &byte| word << 8 | u32::from(byte)))
}
