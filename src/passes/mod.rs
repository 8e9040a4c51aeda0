//! Legalization and optimization of the IR.
