//! Reads SPIR-V words back, and writes them as text.

mod assembly;
mod grammar;
mod reader;

pub use assembly::{disassemble, quote};
pub use grammar::Grammar;
pub use reader::{Instruction, Module, Operand};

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
