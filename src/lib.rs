//! A GLSL, ESSL and HLSL compiler that produces diagnostics, reflection and valid SPIR-V.

// Some settings and reports are reached only through flags.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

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

mod lint;

mod glsl;

mod hlsl;

mod link;

pub mod reflect;

mod ir;

mod lower;

mod passes;

mod valid;

mod emit;

mod compat;

mod driver;

mod files;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;

pub use diag::Severity;
pub use driver::{
    Artifact, Compiler, Diagnostic, Error, Label, Location, Module, Options, Preprocessed, Source, Warnings, compile,
    compile_program, disassemble, preprocess, validate,
};
pub use source::{Include, IncludeKind, IncludeRequest};
pub use target::{
    DebugInfo, HlslFlavor, HlslLayout, Language, Optimization, ResourceClass, SamplerBindings, SpirvVersion, Stage,
    TargetEnv,
};

#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct LibraryManual;
