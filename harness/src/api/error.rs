use std::fmt;

use crate::Problem;

/// Why a test did not pass, or could not begin. It prints as the message that a report shows.
#[derive(Clone)]
pub struct Error(pub(super) Problem);

impl Error {
    /// A failure, for a [`Case`](crate::Case) that checks results by itself.
    pub fn fail(message: impl Into<String>) -> Error {
        Error(Problem::fail(message))
    }

    /// Says that a [`Case`](crate::Case) does not apply to this device.
    pub fn skip(reason: impl Into<String>) -> Error {
        Error(Problem::skip(reason))
    }

    /// Whether the test only needs something that the device lacks.
    pub fn is_skip(&self) -> bool {
        matches!(self.0, Problem::Skip(_))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}

/// The message as it is, so that `unwrap` shows a table of differences as one.
impl fmt::Debug for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

impl std::error::Error for Error {}
