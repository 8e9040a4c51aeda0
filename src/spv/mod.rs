//! What the compiler knows of each opcode, and a reader and a disassembler for SPIR-V words.

mod assembly;
pub mod opcodes;
mod reader;

pub use assembly::{disassemble, quote};
pub use reader::{Instruction, Module, Operand};

use spirv::ExecutionMode;

/// The kinds of fragment interlock, of which an entry point has at most one.
pub const INTERLOCK_MODES: &[ExecutionMode] = &[
    ExecutionMode::PixelInterlockOrderedEXT,
    ExecutionMode::PixelInterlockUnorderedEXT,
    ExecutionMode::SampleInterlockOrderedEXT,
    ExecutionMode::SampleInterlockUnorderedEXT,
    ExecutionMode::ShadingRateInterlockOrderedEXT,
    ExecutionMode::ShadingRateInterlockUnorderedEXT,
];

/// Each bit of a mask, lowest first, which is the order of their operands.
pub fn bits(mask: u32) -> impl Iterator<Item = u32> {
    std::iter::successors(Some(mask), |rest| Some(rest & rest.wrapping_sub(1)))
        .take_while(|&rest| rest != 0)
        .map(|rest| 1 << rest.trailing_zeros())
}

/// A string as SPIR-V packs it: four bytes to a word, with a terminating zero. An earlier zero ends it.
pub fn string_words(text: &str) -> impl Iterator<Item = u32> {
    let bytes = text.as_bytes().split(|&byte| byte == 0).next().unwrap_or_default();
    (0..=bytes.len() / 4)
        .map(|word| bytes[word * 4..].iter().take(4).rev().fold(0, |word, &byte| word << 8 | u32::from(byte)))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_string_ends_at_its_first_zero() {
        assert_eq!(Vec::from_iter(super::string_words("abcd")), [0x6463_6261, 0]);
        assert_eq!(Vec::from_iter(super::string_words("ab\0cdefgh")), [0x6261]);
    }
}
