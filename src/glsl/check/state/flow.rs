//! Where the current statement is in its function's control flow.

use super::modes::StageModes;
use crate::diag::Code;
use crate::glsl::check::builtins::{Call, bad_call};
use crate::glsl::check::decl::functions::is_entry_point;
use crate::glsl::check::env::Env;
use crate::hir::{FunctionId, ModeFlags, StmtKind};
use crate::source::Span;

/// Code that some invocations may not run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Construct {
    Branch,
    Loop,
    Switch,
}

#[derive(Default)]
pub struct Flow {
    function: Option<FunctionId>,
    /// Whether the function has had a `return`.
    returned: bool,
    /// The constructs of all kinds around the current statement.
    nesting: u32,
    loops: u32,
    switches: u32,
    /// Whether `beginInvocationInterlockARB` and `endInvocationInterlockARB` have been called.
    interlock: [bool; 2],
}

impl Flow {
    /// `None` outside any function.
    pub fn function(&self) -> Option<FunctionId> {
        self.function
    }

    pub fn enter_function(&mut self, function: FunctionId) {
        (self.function, self.returned) = (Some(function), false);
    }

    pub fn leave_function(&mut self) {
        self.function = None;
    }

    pub fn enter(&mut self, construct: Construct) {
        self.nesting += 1;
        self.loops += u32::from(construct == Construct::Loop);
        self.switches += u32::from(construct == Construct::Switch);
    }

    pub fn leave(&mut self, construct: Construct) {
        self.nesting -= 1;
        self.loops -= u32::from(construct == Construct::Loop);
        self.switches -= u32::from(construct == Construct::Switch);
    }

    pub fn note_return(&mut self) {
        self.returned = true;
    }

    pub fn has_returned(&self) -> bool {
        self.returned
    }

    pub fn is_in_switch(&self) -> bool {
        self.switches > 0
    }

    /// For a call that every invocation must make exactly once.
    pub fn require_top_of_main(&self, env: &mut Env, call: Call) {
        let rule = if self.nesting > 0 {
            "cannot be called in a branch, loop or switch"
        } else if self.function.is_none_or(|function| !is_entry_point(env, function)) {
            "can be called only from the entry point"
        } else if self.returned {
            "cannot be called after a `return`"
        } else {
            return;
        };
        bad_call(env, call, Code::MisplacedCall, rule);
    }

    /// `end` is 0 for the call that begins the critical section, and 1 for the one that ends it.
    pub fn check_interlock(&mut self, env: &mut Env, modes: &mut StageModes, call: Call, end: usize) {
        self.require_top_of_main(env, call);
        modes.set_flags(ModeFlags::INTERLOCKED);
        if std::mem::replace(&mut self.interlock[end], true) {
            bad_call(env, call, Code::MisplacedCall, "can be called only once");
        } else if self.interlock == [false, true] {
            bad_call(env, call, Code::MisplacedCall, "must come after `beginInvocationInterlockARB`");
        }
    }

    pub fn jump(&self, env: &mut Env, kind: StmtKind, span: Span) -> StmtKind {
        let (targets, message) = match kind {
            StmtKind::Break => (self.loops + self.switches, "`break` must be inside a loop or a switch"),
            _ => (self.loops, "`continue` must be inside a loop"),
        };
        if targets == 0 {
            env.error(span, Code::MisplacedJump, message);
        }
        kind
    }
}
