//! What the checker remembers. Each component keeps its fields private, and takes the [`super::Env`] to report a fault.

pub mod builtins;
pub mod defaults;
pub mod extents;
pub mod flow;
pub mod functions;
pub mod globals;
pub mod modes;
pub mod precisions;
pub mod slots;
pub mod symbols;
