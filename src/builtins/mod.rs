//! Tables of GLSL's built-in functions and variables.

use smallvec::SmallVec;

use crate::target::Stage;
use crate::types::{Flags, Precision, Storage, TypeId};

/// A row of the table of built-in functions. The types of a call's arguments say which overload it is.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct FunctionId(u16);

impl FunctionId {
    pub fn name(self) -> &'static str {
        ""
    }

    /// The operation's name in the tree text. `None` prints as a call.
    pub fn tree_name(self) -> Option<&'static str> {
        None
    }

    pub fn has_side_effects(self) -> bool {
        true
    }
}

/// One signature of a built-in function, with concrete types.
#[derive(Clone, Debug)]
pub struct Overload {
    pub function: FunctionId,
    pub result: TypeId,
    pub result_precision: Precision,
    pub parameters: SmallVec<[Parameter; 4]>,
}

#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    pub ty: TypeId,
    /// `ParamIn`, `ParamOut` or `ParamInOut`.
    pub storage: Storage,
    pub precision: Precision,
    /// The memory qualifiers that an argument may have.
    pub flags: Flags,
    /// The argument is never converted.
    pub exact: bool,
}

/// The words of the tree text for a built-in variable.
pub struct VariableText {
    /// Stands in place of `in` or `out`.
    pub storage: Option<&'static str>,
    /// Follows the type.
    pub builtin: &'static str,
}

pub fn variable_text(_name: &str, _stage: Stage, _storage: Storage) -> Option<VariableText> {
    None
}
