//! All that the library offers, apart from `run_tests`. The types here wrap the crate's own, which are free to change,
//! and none shows a type of another crate.

mod error;
mod number;
mod pipeline;
mod running;
mod test;

pub use error::Error;
pub use number::{Number, Tolerance};
pub use pipeline::{Binding, Filter, Pipeline, Shader};
pub use running::Results;
pub use test::{Resource, Test};
