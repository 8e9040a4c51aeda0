//! Shrinks a failing program while it still fails in the same way. The evaluator vouches for each candidate, so none has
//! undefined behaviour.

use std::collections::HashSet;
use std::time::Instant;

use super::trial::Trial;
use super::world::World;
use crate::program::Program;
use crate::program::shrink::{Edit, PASSES};

pub struct Reducer<'a, 'b> {
    trial: Trial<'a>,
    program: Program,
    world: World,
    /// The texts that have been tried.
    seen: HashSet<String>,
    /// How many candidates `fails` takes at once.
    width: usize,
    /// Gives the first of some trials that still fails.
    fails: &'b dyn Fn(&[Trial]) -> Option<usize>,
    deadline: Instant,
}

impl<'a, 'b> Reducer<'a, 'b> {
    pub fn new(
        trial: Trial<'a>,
        width: usize,
        fails: &'b dyn Fn(&[Trial]) -> Option<usize>,
        deadline: Instant,
    ) -> Self {
        let (program, world) = trial.program();
        Reducer { trial, program, world, seen: HashSet::new(), width, fails, deadline }
    }

    pub fn run(mut self) -> Trial<'a> {
        loop {
            let before = self.trial.edits.len();
            PASSES.into_iter().for_each(|pass| self.pass(pass));
            if self.trial.edits.len() == before {
                return self.trial;
            }
        }
    }

    fn pass(&mut self, list: fn(&mut Program) -> Vec<Edit>) {
        let (mut edits, mut next, width) = (list(&mut self.program), 0, self.width);
        while next < edits.len() && Instant::now() < self.deadline {
            let size = self.program.text(self.trial.subject.language).len();
            let viable = (next..edits.len()).filter_map(|at| Some((at, self.candidate(&edits[at], size)?)));
            let mut candidates: Vec<_> = viable.take(width).collect();
            let with =
                |&(at, _): &(usize, _)| Trial { edits: [&self.trial.edits, &edits[at..=at]].concat(), ..self.trial };
            let mut trials: Vec<_> = candidates.iter().map(with).collect();
            match (self.fails)(&trials) {
                Some(first) => {
                    (self.trial, (next, self.program)) = (trials.swap_remove(first), candidates.swap_remove(first));
                    edits = list(&mut self.program);
                }
                None => next = candidates.last().map_or(edits.len(), |(at, _)| at + 1),
            }
        }
    }

    /// The edited program, if it is new, shorter than `size`, and defined.
    fn candidate(&mut self, edit: &Edit, size: usize) -> Option<Program> {
        let program = edit.apply(&self.program, &self.world)?;
        let text = program.text(self.trial.subject.language);
        (text.len() < size && self.seen.insert(text) && self.world.evaluate(&program).is_ok()).then_some(program)
    }
}
