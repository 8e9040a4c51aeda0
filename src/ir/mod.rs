//! Structured SSA.
