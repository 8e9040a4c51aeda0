//! The generated conformance tests.

use crate::Case;

/// Every conformance test, by its stable name. A test is generated only when it runs.
pub fn cases() -> Vec<Case> {
    Vec::new()
}
