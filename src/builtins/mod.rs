//! Tables of GLSL's built-in functions and variables.

/// A row of the table of built-in functions. The types of a call's arguments say which overload it is.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct FunctionId(u16);
