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

    /// Chooses the device by its index, or by a part of its own or its driver's name.
    #[must_use]
    pub fn with_device(self, selector: impl Into<String>) -> SessionOptions {
        SessionOptions { device: Some(selector.into()), ..self }
    }

    /// Says whether errors of the Khronos validation layer fail a test.
    #[must_use]
    pub fn with_validation(self, validate: bool) -> SessionOptions {
        SessionOptions { validate, ..self }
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
    /// Why it did not pass.
    pub fn check(&mut self, test: &Test) -> Result<(), Error> {
        self.play(test.description()?).map_err(Error)
    }

    /// As [`Session::check`], and reads every resource back.
    ///
    /// # Errors
    /// Why it did not pass.
    pub fn run(&mut self, test: &Test) -> Result<Results, Error> {
        self.play_and_read(test.description()?).map(Results).map_err(Error)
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
