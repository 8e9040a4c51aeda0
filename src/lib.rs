//! A GLSL, ESSL and HLSL compiler that produces diagnostics, reflection and valid SPIR-V.

// In dependency order: a module imports only those above it (see docs/architecture.md).
mod base;

mod source;

mod diag;

mod target;

mod spv;

mod types;

mod consts;

mod builtins;

mod pp;

mod hir;

mod sema;

mod glsl;

mod hlsl;

mod link;

mod reflect;

mod ir;

mod lower;

mod passes;

mod emit;

mod compat;

mod driver;

mod cli;
