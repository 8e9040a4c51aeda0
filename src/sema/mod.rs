//! What both checkers share: scopes, places, suggestions, and constructors of nodes that fold constants.

mod access;
mod construct;
mod fold;
mod operators;
mod place;
mod scopes;
mod suggest;

pub use access::{index, member, swizzle, variable};
pub use construct::{construct, convert, zero};
pub use fold::{fold_operation, has_flat_values};
pub use operators::{binary, binary_type, conditional, unary};
pub use place::{Root, WriteFault, access_flags, access_path, place_root, write_fault};
pub use scopes::Scopes;
pub use suggest::nearest;
