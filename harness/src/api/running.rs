//! The public side of sessions and cases.

use std::fmt;
use std::path::Path;
use std::time::Duration;

use super::{Error, Number, Resource, Test};
use crate::session::ReadBacks;
use crate::{Case, Session, SessionOptions};

impl SessionOptions {
    /// The first discrete GPU, else an integrated one, else any device; no validation; 60 seconds for each wait.
    pub fn new() -> SessionOptions {
        SessionOptions::default()
    }

    /// Chooses the device by its index, or by a part of its own or its driver's name. `reference` is the harness's own
    /// interpreter, which needs no driver and fails a test that has undefined behaviour.
    #[must_use]
    pub fn with_device(self, selector: impl Into<String>) -> SessionOptions {
        SessionOptions { device: Some(selector.into()), ..self }
    }

    /// Says whether errors of the Khronos validation layer fail a test.
    #[must_use]
    pub fn with_validation(self, validate: bool) -> SessionOptions {
        SessionOptions { validate, ..self }
    }

    /// Sets the size of the reference device's subgroups: a power of two from 4 to 128, and otherwise 32. No other device
    /// opens with it.
    #[must_use]
    pub fn with_subgroup_size(self, size: u32) -> SessionOptions {
        SessionOptions { subgroup_size: Some(size), ..self }
    }

    /// Sets after how many instructions of one workgroup the reference device calls a loop endless. The default is 100
    /// million.
    #[must_use]
    pub fn with_instruction_budget(self, budget: u64) -> SessionOptions {
        SessionOptions { budget, ..self }
    }

    /// Sets how long to wait for the device, each time.
    #[must_use]
    pub fn with_timeout(self, timeout: Duration) -> SessionOptions {
        SessionOptions { timeout, ..self }
    }
}

impl Session {
    /// Opens a device.
    ///
    /// # Errors
    /// When there is no such device. The message says how to get one.
    pub fn open(options: &SessionOptions) -> Result<Session, Error> {
        Session::new(options).map_err(Error::fail)
    }

    /// The name that the driver gives the device.
    pub fn device_name(&self) -> &str {
        &self.device().name
    }

    /// Whether the device has a Vulkan feature that the harness knows, such as `shaderInt16`.
    pub fn has_feature(&self, name: &str) -> bool {
        self.device().has_feature(name)
    }

    /// `subgroupSize`, or an integer member of `VkPhysicalDeviceLimits` such as `maxComputeWorkGroupSize[0]`. `None`
    /// for a name that the harness does not know.
    pub fn limit(&self, name: &str) -> Option<i64> {
        self.device().limit(name)
    }

    /// Runs a test, up to the first expectation that does not hold.
    ///
    /// # Errors
    /// Why it did not pass. A wrong result ends with whose fault it is, as the reference device sees it.
    pub fn check(&mut self, test: &Test) -> Result<(), Error> {
        let test = test.description()?;
        self.with_triage(|session| session.play(test)).map_err(Error)
    }

    /// How many SPIR-V instructions the last test executed, over all its invocations. Only the reference device counts them.
    pub fn executed_instructions(&self) -> Option<u64> {
        self.observations().map(|observations| observations.instructions)
    }

    /// As [`Session::check`], and reads every resource back.
    ///
    /// # Errors
    /// Why it did not pass.
    pub fn run(&mut self, test: &Test) -> Result<Results, Error> {
        let test = test.description()?;
        self.with_triage(|session| session.play_and_read(test)).map(Results).map_err(Error)
    }
}

impl fmt::Debug for Session {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Session({})", self.device_name())
    }
}

/// What each resource held at the end of a test.
#[derive(Clone, Debug)]
pub struct Results(ReadBacks);

impl Results {
    /// The bytes of a resource as numbers, without any that are left over. A multisampled image has none.
    pub fn numbers<T: Number>(&self, resource: Resource) -> Vec<T> {
        T::numbers(&self.0[resource.0])
    }
}

impl Case {
    /// A case that calls `body` with the session of a worker.
    pub fn new(
        name: impl Into<String>,
        body: impl Fn(&mut Session) -> Result<(), Error> + Send + Sync + 'static,
    ) -> Case {
        Case::with_body(name, move |session| body(session).map_err(|error| error.0))
    }

    /// A case for each script in some files and folders, named by its path.
    ///
    /// # Errors
    /// When a path cannot be read.
    pub fn scripts(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Vec<Case>, Error> {
        Case::find_scripts(paths, None).map_err(Error::fail)
    }

    /// The generated tests of `shaderproof-harness conformance`.
    pub fn conformance() -> Vec<Case> {
        crate::suite::cases()
    }
}
