//! Runs shader tests on Vulkan devices and checks what they compute.
//!
//! Describe a [`Test`], and give it to a [`Session`]:
//!
//! ```
//! use shaderproof_harness::{Binding, Pipeline, Session, SessionOptions, Shader, Test};
//!
//! let shader = Shader::glsl(
//!     "#version 450
//!     layout(binding = 0) buffer Numbers { int numbers[]; };
//!     void main() { numbers[gl_WorkGroupID.x] *= numbers[gl_WorkGroupID.x]; }",
//! );
//! let mut test = Test::new();
//! let numbers = test.buffer("numbers", &[2, -3, 4]);
//! test.dispatch(&Pipeline::new(shader).bind(0, 0, Binding::storage(numbers)), [3, 1, 1]);
//! test.expect(numbers, &[4, 9, 16]);
//! Session::open(&SessionOptions::new())?.check(&test)?;
//! # Ok::<(), shaderproof_harness::Error>(())
//! ```
//!
//! That covers compute shaders, and fragment shaders over a whole image. For anything else, write AmberScript and
//! use [`Test::from_amber`] or [`Case::scripts`]. [`run_tests`] runs many [`Case`]s in worker processes, as the `main`
//! of a test target.

#![warn(missing_docs, unnameable_types)]

mod api;
mod backend;
mod cli;
mod device;
mod diff;
mod formats;
mod fuzz;
mod layout;
mod module;
mod problem;
mod program;
mod reduce;
mod report;
mod runner;
mod session;
mod suite;
mod test;
mod verify;

pub use api::{Binding, Error, Filter, Number, Pipeline, Resource, Results, Shader, Test, Tolerance};
#[doc(hidden)]
pub use cli::main;
pub use cli::run_tests;
use device::DeviceInfo;
#[doc(hidden)]
pub use formats::read_as_every_format;
use problem::{Failure, Picture, Problem};
pub use runner::Case;
use session::Api;
pub use session::{Session, SessionOptions};
