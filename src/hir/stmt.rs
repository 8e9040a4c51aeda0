//! Statements.

use super::{ExprId, StmtId, VariableId};
use crate::source::Span;

#[derive(Clone, Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum StmtKind {
    Block(Vec<StmtId>),
    Expr(ExprId),
    /// The variables of one declaration.
    Declare(smallvec::SmallVec<[Declarator; 1]>),
    /// `if`, then each `else if`: flat, so that a long chain is no deep tree.
    If {
        arms: Vec<IfArm>,
        otherwise: Option<StmtId>,
    },
    Loop(Box<Loop>),
    /// `Case` labels stand among the body's statements, never deeper. Control falls through.
    Switch {
        selector: ExprId,
        body: Vec<StmtId>,
        control: spirv::SelectionControl,
    },
    /// An integer constant of the selector's width, or `None` for `default`.
    Case(Option<ExprId>),
    Break,
    Continue,
    Return(Option<ExprId>),
    Halt(Halt),
}

#[derive(Clone, Copy, Debug)]
pub struct Declarator {
    pub variable: VariableId,
    /// Assigned when the statement runs.
    pub value: Option<ExprId>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub struct IfArm {
    pub condition: ExprId,
    pub body: Option<StmtId>,
    pub control: spirv::SelectionControl,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Loop {
    pub form: LoopForm,
    pub init: Option<StmtId>,
    pub condition: Option<ExprId>,
    pub step: Option<ExprId>,
    pub body: Option<StmtId>,
    pub control: spirv::LoopControl,
    /// The numbers that the bits of `control` take, lowest bit first.
    pub control_parameters: Vec<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum LoopForm {
    For,
    While,
    DoWhile,
}

/// Ways to end or demote an invocation.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Halt {
    /// `OpKill`; from SPIR-V 1.6 on, demotion or termination.
    Discard,
    Demote,
    TerminateInvocation,
    TerminateRay,
    IgnoreIntersection,
}
