//! Which variables have been set, at the current point of a walk through a function.

use crate::base::{HashMap, HashSet, IndexMap};
use crate::hir::VariableId;
use crate::source::Span;

pub struct UnsetRead {
    pub variable: VariableId,
    pub span: Span,
    /// No path sets the variable first.
    pub is_certain: bool,
}

/// Names the conditions under which the current point is reached. Two points with one guard are reached together.
type Guard = u32;

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Unset,
    /// Set on some paths. A read under any other guard may be reached only by those, so it is let be.
    Partly(Guard),
    Set,
}

struct Tracked {
    state: State,
    /// The loops around its declaration.
    loops: usize,
}

struct Loop {
    guard: Guard,
    /// Conditional reads of unset variables, which are right if the rest of the loop sets them for a later round.
    doubtful: Vec<UnsetRead>,
}

/// A choice between paths, of which those that go on are merged at its end.
pub struct Fork {
    guard: Guard,
    jumps: usize,
    paths: usize,
    /// For each variable that was unset before, how many of the paths surely set it.
    set_on: IndexMap<VariableId, usize>,
}

/// Where a loop, a `switch` or one path of a fork began.
pub struct Mark {
    changed: usize,
    written: usize,
}

#[derive(Default)]
pub struct Assignments {
    variables: HashMap<VariableId, Tracked>,
    /// The variables that have left [`State::Unset`] on the current path.
    changed: Vec<VariableId>,
    /// The same for every path so far.
    written: Vec<VariableId>,
    /// Those that something sets without reading them first.
    initialized: HashSet<VariableId>,
    loops: Vec<Loop>,
    guard: Guard,
    guards: Guard,
    jumps: usize,
    reads: IndexMap<VariableId, UnsetRead>,
}

impl Assignments {
    pub fn declare(&mut self, variable: VariableId) {
        self.variables.insert(variable, Tracked { state: State::Unset, loops: self.loops.len() });
    }

    /// Whether no variable is being followed, so that reads and writes do not matter.
    pub fn is_idle(&self) -> bool {
        self.variables.is_empty()
    }

    /// Stops following a variable that is set for the rest of its life.
    pub fn forget(&mut self, variable: VariableId) {
        self.variables.remove(&variable);
    }

    #[inline]
    pub fn read(&mut self, variable: VariableId, span: Span) {
        let Some(&Tracked { state, loops }) = self.variables.get(&variable) else { return };
        let read = UnsetRead { variable, span, is_certain: state == State::Unset };
        match (state, self.loops.get_mut(loops)) {
            (State::Unset, Some(outermost)) if outermost.guard != self.guard => outermost.doubtful.push(read),
            _ if state == State::Unset || state == State::Partly(self.guard) => self.report(read),
            _ => {}
        }
    }

    pub fn write(&mut self, variable: VariableId) {
        if self.variables.contains_key(&variable) {
            self.initialized.insert(variable);
            self.change(variable, State::Set);
        }
    }

    /// A `break`, `continue`, `return` or the like: what follows its fork is conditional.
    pub fn jump(&mut self) {
        self.jumps += 1;
    }

    /// What follows is reached only under some condition.
    pub fn begin_path(&mut self) -> Mark {
        self.guards += 1;
        self.guard = self.guards;
        self.mark()
    }

    pub fn fork(&self) -> Fork {
        Fork { guard: self.guard, jumps: self.jumps, paths: 0, set_on: IndexMap::default() }
    }

    /// Takes back what the path has set, and notes it in `fork` if the path goes on.
    pub fn end_path(&mut self, fork: &mut Fork, start: Mark, goes_on: bool) {
        fork.paths += usize::from(goes_on);
        for variable in self.changed.drain(start.changed..) {
            let Some(tracked) = self.variables.get_mut(&variable) else { continue };
            let state = std::mem::replace(&mut tracked.state, State::Unset);
            if goes_on {
                *fork.set_on.entry(variable).or_default() += usize::from(state != State::Partly(self.guard));
            }
        }
    }

    pub fn merge(&mut self, fork: Fork) {
        if self.jumps == fork.jumps {
            self.guard = fork.guard;
        } else {
            self.begin_path();
        }
        for (variable, paths) in fork.set_on {
            // In a loop, an earlier round may have taken the path that sets it.
            let outlives_round = self.variables[&variable].loops < self.loops.len();
            self.change(
                variable,
                if paths == fork.paths || outlives_round { State::Set } else { State::Partly(self.guard) },
            );
        }
    }

    pub fn mark(&self) -> Mark {
        Mark { changed: self.changed.len(), written: self.written.len() }
    }

    pub fn begin_loop(&mut self) -> Mark {
        self.loops.push(Loop { guard: self.guard, doubtful: Vec::new() });
        self.mark()
    }

    pub fn end_loop(&mut self, start: Mark) {
        for read in self.loops.pop().into_iter().flat_map(|ended| ended.doubtful) {
            if !self.initialized.contains(&read.variable) {
                self.report(read);
            }
        }
        self.assume_set_since(start);
    }

    /// Takes as set whatever any path since `start` has set.
    pub fn assume_set_since(&mut self, start: Mark) {
        let written: HashSet<_> = self.written.drain(start.written..).collect();
        for variable in written {
            self.change(variable, State::Set);
        }
        self.written.truncate(start.written);
        self.written.extend(&self.changed[start.changed..]);
    }

    /// The first of each variable's reads that may find it unset.
    pub fn into_reads(self) -> Vec<UnsetRead> {
        self.reads.into_values().collect()
    }

    fn change(&mut self, variable: VariableId, state: State) {
        if let Some(tracked) = self.variables.get_mut(&variable)
            && std::mem::replace(&mut tracked.state, state) == State::Unset
        {
            self.changed.push(variable);
            self.written.push(variable);
        }
    }

    fn report(&mut self, read: UnsetRead) {
        self.reads.entry(read.variable).or_insert(read);
    }
}
