//! SPIR-V words: reading, grammar and disassembly.
