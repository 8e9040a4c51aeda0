//! The typed tree that both languages produce. It is shaped like the source, with every conversion explicit.

mod build;
mod expr;
mod modes;
mod operation;
mod stmt;
mod unit;
mod visit;

pub use expr::*;
pub use modes::*;
pub use operation::*;
pub use stmt::*;
pub use unit::*;
pub use visit::Node;

pub use crate::consts::{BinaryOp, UnaryOp};
pub use crate::types::ExprId;

use crate::base::{Arena, HashMap, Lists, Names, define_id};
use crate::consts::{Constant, Constants};
use crate::diag::Diagnostics;
use crate::source::Sources;
use crate::types::Types;

define_id!(StmtId);
define_id!(VariableId);
define_id!(FunctionId);
define_id!(InstructionId);
define_id!(OperationId);

/// What all units of one compilation share, so that linking needs no translation of handles.
#[derive(Default, Debug)]
pub struct Context {
    pub names: Names,
    pub sources: Sources,
    pub diagnostics: Diagnostics,
    pub types: Types,
    pub constants: Constants,
    pub exprs: Arena<ExprId, Expr>,
    pub expr_lists: Lists<ExprId>,
    pub stmts: Arena<StmtId, Stmt>,
    pub instructions: Arena<InstructionId, Instruction>,
    pub operations: Arena<OperationId, Operation>,
    pub variables: Arena<VariableId, Variable>,
    pub functions: Arena<FunctionId, Function>,
    /// What [`ExprFlags::SPECIALIZED`] operations give before any specialization.
    pub defaults: HashMap<ExprId, Constant>,
}
