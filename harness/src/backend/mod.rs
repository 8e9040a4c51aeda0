//! The APIs that tests run on. All `unsafe` code that talks to Vulkan is in here.

mod copies;
pub mod reference;
pub mod vulkan;
#[cfg(feature = "wgpu")]
pub mod wgpu;

use std::time::Duration;

use self::copies::{Copies, Place};
use crate::Problem;
use crate::device::needs::Enabled;
use crate::module::Module;
use crate::test::{Attachment, ClearValue, Draw, PipelineId, ResourceId, Test};

/// A test that is ready to run.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub test: &'a Test,
    /// One for each shader.
    pub modules: &'a [Module],
    pub enabled: &'a Enabled,
    /// How long to wait for the device, each time.
    pub timeout: Duration,
}

/// One device, reached through one API. It is kept from test to test.
pub trait Backend {
    /// Makes the resources and pipelines of a test.
    fn begin<'a>(&'a mut self, job: Job<'a>) -> Result<Box<dyn Execution + 'a>, Problem>;

    /// The validation errors since the last call.
    fn take_errors(&mut self) -> Vec<String>;

    /// What the reference device saw of the last test. Other devices see nothing.
    fn take_observations(&mut self) -> Option<reference::Observations> {
        None
    }

    /// Whether clip-space y points up, so that positions must be mirrored to give Vulkan's picture.
    fn mirrors_y(&self) -> bool {
        false
    }
}

/// A test in progress. Each command sees all that earlier ones did.
pub trait Execution {
    fn dispatch(&mut self, pipeline: PipelineId, groups: [u32; 3]) -> Result<(), Problem>;
    fn draw(&mut self, pipeline: PipelineId, draw: Draw) -> Result<(), Problem>;
    fn trace_rays(&mut self, pipeline: PipelineId, tables: &[Vec<u32>; 4], size: [u32; 3]) -> Result<(), Problem>;
    fn clear(&mut self, target: Attachment, value: ClearValue) -> Result<(), Problem>;
    fn write(&mut self, resource: ResourceId, offset: usize, bytes: &[u8]) -> Result<(), Problem>;
    fn read(&mut self, resource: ResourceId) -> Result<Vec<u8>, Problem>;
    fn address(&mut self, _resource: ResourceId) -> Result<u64, Problem> {
        Err(Problem::skip("this API gives no device addresses"))
    }
    /// The messages of `debugPrintfEXT` since the last call.
    fn printed(&mut self) -> Result<Vec<String>, Problem> {
        Err(Problem::skip("this API does not hand on what shaders print"))
    }
    /// Waits until every command has run.
    fn finish(&mut self) -> Result<(), Problem>;
}

fn timed_out(limit: Duration) -> Problem {
    Problem::Timeout(format!("the device did not finish in {} s", limit.as_secs_f64()))
}
