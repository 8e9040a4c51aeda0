//! Runs shader tests on Vulkan devices and checks what they compute.
//!
//! Describe a [`test::Test`] or read one from a script, and give it to a [`Session`]:
//!
//! ```
//! use shaderproof_harness::test::{Check, Pipeline, Resource, Scalar, Shader, Stage, Test};
//! use shaderproof_harness::{Session, SessionOptions, vk};
//!
//! let mut test = Test::default();
//! let squares = test.add_shader(Shader::glsl(
//!     Stage::Compute,
//!     "#version 450
//!     layout(binding = 0) buffer Numbers { int numbers[]; };
//!     void main() { numbers[gl_WorkGroupID.x] *= numbers[gl_WorkGroupID.x]; }",
//! ));
//! let numbers = test.add_resource(Resource::buffer("numbers", &[2, -3, 4]));
//! test.dispatch(Pipeline::compute(squares).bind(0, 0, vk::DescriptorType::STORAGE_BUFFER, numbers), [3, 1, 1]);
//! test.expect(numbers, Check::equal(Scalar::I32, [4, 9, 16]));
//! Session::open(&SessionOptions::default())?.check(&test)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`run_tests`] runs many [`Case`]s in worker processes, as the `main` of a test target.

mod backend;
mod cli;
mod device;
mod diff;
pub mod formats;
mod layout;
mod module_index;
mod problem;
mod report;
mod runner;
mod session;
pub mod suite;
pub mod test;
mod verify;

pub use ash::vk;
#[doc(hidden)]
pub use cli::main;
pub use cli::run_tests;
pub use device::DeviceInfo;
pub use problem::{Failure, Picture, Problem};
pub use runner::Case;
pub use session::{Api, Compiled, ReadBacks, Session, SessionOptions};
